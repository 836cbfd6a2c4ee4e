//! `raykiln render`. The `cs510`, `phong` and `povray` commands also run through this module.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use raykiln::{
    Destination, Diagnostic, Engine, ImageFormat, Loaded, Metadata, MovieFormat, Options, Output, Pass,
    Progress,
};

use crate::cli::args::RenderArgs;
use crate::cli::frame_names::FrameNames;
use crate::cli::stats::{Phase, Stats};
use crate::cli::task::RenderTask;
use crate::cli::{Failure, animation, console, files, frame_sink, input, shards};

pub fn run(args: &RenderArgs) -> Result<(), Failure> {
    let mut stats = Stats::start();
    let input = &args.image.input;
    if args.pass.len() > 1 && !args.pass.contains(&Pass::Color) {
        return Err(Failure::Other("a list of passes must include `color`, which is the main layer".into()));
    }
    let output = Output::check(&args.output.clone().unwrap_or_else(|| default_name(args)))?;
    let mut task =
        RenderTask { args, output, stats_file: args.stats.as_deref().map(Output::check).transpose()? };
    if let Some(movie) = MovieFormat::of(task.output.path()) {
        movie.check(task.output.path())?;
    } else if args.shard.is_none() {
        task.format().map_err(|error| {
            if animation::is_requested(args) {
                frame_sink::unsupported_format(error.file())
            } else {
                Diagnostic::new(
                    error.file(),
                    format_args!("{}, and an animation's `mp4`, `webm`, `gif` or `apng`", error.message()),
                )
            }
        })?;
    }
    if let Some(image) = input.paths.get(1).filter(|path| ImageFormat::of(path).is_ok()) {
        return Err(Diagnostic::new(
            image,
            "this image is given as an input; to make it the output, put `-o` before it",
        )
        .into());
    }
    input::start_threads(args.image.threads, true)?;

    let loaded = input::load_frame(input, args.image.size, animation::first_requested(args))?;
    // A model and its texture often have the same stem, so the default name could overwrite the texture.
    if args.output.is_none() && files::is_among(&task.output, &loaded.inputs()) {
        let stem = task.output.path().file_stem().unwrap_or_default().display().to_string();
        task.output = Output::check(format!("{stem}-render.png").as_ref())?;
    }
    files::check_conflicts(&task.outputs(), &loaded.inputs())?;
    let camera = loaded.scene.camera;
    if task.settings(loaded.scene.settings).engine == Engine::Raster
        && camera.lens_radius > 0.0
        && args.overrides().pass.is_none()
    {
        console::warning("depth of field cannot be rasterized, so the camera rays are traced instead");
    }
    stats.lap(Phase::Read);
    match animation::first_frame(&task, &loaded) {
        Some(first) => animation::run(&task, loaded, first, stats),
        None if args.animation.resume || args.animation.fps.is_some() => {
            Err(Failure::Other("`--resume` and `--fps` apply only to an animation; give `--frames`".into()))
        }
        None => {
            if FrameNames::from_pattern(task.output.path()).is_some() && input.job.is_none() {
                console::warning(
                    "this is a still image, so the `#` in its name is not replaced; for an animation, give `--frames` or `--turntable`",
                );
            }
            render_still(&task, loaded, stats)
        }
    }
}

fn render_still(
    task @ RenderTask { args, output, .. }: &RenderTask,
    loaded: Loaded,
    mut stats: Stats,
) -> Result<(), Failure> {
    let settings = task.settings(loaded.scene.settings);
    let camera = args.image.camera(loaded.scene.camera, settings.size);
    let format = if args.shard.is_some() { shards::format_of(output.path())? } else { task.format()? };
    let part = args
        .shard
        .map(|shard| shards::label(shard, &loaded, &args.image.input.stage, &camera, &settings))
        .transpose()?;
    let metadata = Metadata { gamma: loaded.gamma, part, digest: None, dpi: args.dpi };
    Destination { metadata, ..Destination::new(output, format) }.check(&settings)?;

    let mut prepared = input::prepare(&loaded)?;
    // Free the scene first, so that the BVH can reuse its memory.
    drop(loaded);
    prepared.build_hierarchy_for(&camera, &settings);
    stats.lap(Phase::Build);

    let bar = task.progress_bar(settings.size.area());
    let show = |progress: Progress| {
        bar.iter().for_each(|bar| bar.show(progress.done));
        ControlFlow::Continue(())
    };
    let on_progress = bar.is_some().then_some(&show as _);
    let options = &Options { shard: args.shard, on_progress, ..task.options(format) };
    // `run` has already checked the output against the inputs.
    let destination = Destination { metadata, ..files::destination(output, format) };
    let rendered = raykiln::render_to_file(&prepared, &camera, &settings, options, &destination)?;
    stats.add_render(rendered.rays, rendered.render_end);
    drop(bar);
    let stats_file = task
        .stats_file
        .as_ref()
        .map(|output| files::stage(output, |writer| stats.write_json(writer)))
        .transpose()?;
    files::commit([rendered.file].into_iter().chain(stats_file).collect())?;
    let part = args.shard.map(|shard| format!("part {shard} of ")).unwrap_or_default();
    task.status(&format!("{}: {part}{}, {}", output.path().display(), settings.size, stats.summary()));
    Ok(())
}

/// Returns the default output name. Each shard gets its own name, so that parts overwrite neither one another
/// nor the merged image.
fn default_name(args: &RenderArgs) -> PathBuf {
    let whole = default_output(&args.image.input.paths[0]);
    let part = args.shard.filter(|_| !animation::is_requested(args));
    part.map(|shard| whole.with_extension(format!("part-{}-of-{}.png", shard.number(), shard.count())))
        .unwrap_or(whole)
}

pub fn default_output(input: &Path) -> PathBuf {
    let mut name = input.file_stem().filter(|&stem| stem != "-").unwrap_or("stdin".as_ref()).to_owned();
    name.push(".png");
    name.into()
}
