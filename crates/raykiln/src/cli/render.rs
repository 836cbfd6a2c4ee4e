//! `raykiln render`, which the commands that stand in for other programs also come to.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use std::time::Instant;

use raykiln::{
    Camera, Diagnostic, Engine, ImageFormat, Options, Output, Pass, Prepared, RayCounts, Rendered, Settings,
};

use crate::args::RenderArgs;
use crate::console::{self, LateBar};
use crate::files::{self, Contents};
use crate::{Failure, input};

pub fn run(args: &RenderArgs) -> Result<(), Failure> {
    let mut clock = Clock::start();
    let output =
        Output::check(&args.output.clone().unwrap_or_else(|| default_output(&args.picture.input.paths[0])))?;
    let format = args
        .picture
        .input
        .job
        .as_ref()
        .map_or_else(|| ImageFormat::of(output.path()), |job| Ok(job.format))
        .or_else(|error| output.file().map_or(Ok(ImageFormat::Png), |_| Err(error)))?;
    let stats = args.stats.as_deref().map(Output::check).transpose()?;
    let outputs: Vec<_> = [&output].into_iter().chain(&stats).collect();
    if let Some(picture) = args.picture.input.paths.get(1).filter(|path| ImageFormat::of(path).is_ok()) {
        return Err(Diagnostic::new(
            picture,
            "this is given as an input; to name the picture, put `-o` before it",
        )
        .into());
    }
    input::start_threads(args.picture.threads, true)?;

    let loaded = input::load(&args.picture.input, args.picture.size)?;
    files::refuse_clashes(&outputs, &loaded.files)?;
    let settings =
        Settings { pass: args.pass.unwrap_or(Pass::Color), ..args.picture.settings(loaded.scene.settings) };
    let camera = args.picture.camera(loaded.scene.camera, settings.size);
    if settings.engine == Engine::Raster && camera.lens_radius > 0.0 && settings.pass == Pass::Color {
        console::warning("the rays of a lens share no origin, so they are traced");
    }
    if settings.transparent && !format.holds_alpha() {
        return Err(Diagnostic::new(
            output.path(),
            "this format cannot be transparent; use PNG, TIFF, TGA or EXR",
        )
        .into());
    }
    let read = clock.lap();

    let mut prepared = input::prepare(&loaded)?;
    // The hierarchy can then have the memory that the scene had.
    drop(loaded);
    prepared.build_hierarchy_for(&camera, &settings);
    let build = clock.lap();

    let Rendered { picture, rays } = trace(&prepared, &camera, &settings, format, args)?;
    let render = clock.lap();

    let seconds = || [read, build, render, clock.0.elapsed().as_secs_f64()];
    let write_picture: Contents = &|writer| format.encode(&picture, writer);
    let write_stats: Contents = &|writer| writeln!(writer, "{:#}", statistics(seconds(), rays));
    files::write(&Vec::from_iter(outputs.iter().copied().zip([write_picture, write_stats])))?;

    if !args.quiet {
        let (path, rays) = (output.path().display(), indicatif::HumanCount(rays.total()));
        let line = format!("{path}: {}, {rays} rays, {:.3} s", picture.size, seconds().iter().sum::<f64>());
        console::say(&line, outputs.iter().any(|output| output.file().is_none()));
    }
    Ok(())
}

pub fn default_output(input: &Path) -> PathBuf {
    let mut name = input.file_stem().filter(|&stem| stem != "-").unwrap_or("stdin".as_ref()).to_owned();
    name.push(".png");
    name.into()
}

fn trace(
    scene: &Prepared,
    camera: &Camera,
    settings: &Settings,
    format: ImageFormat,
    args: &RenderArgs,
) -> Result<Rendered, Failure> {
    let bar = if args.quiet { None } else { LateBar::new(settings.size.area()) };
    let show = |progress| {
        bar.iter().for_each(|bar| bar.show(progress));
        ControlFlow::Continue(())
    };
    let on_progress = bar.is_some().then_some(&show as _);
    let options = Options {
        simd: args.picture.simd.unwrap_or_default(),
        floats: format.holds_floats(),
        on_progress,
        ..Options::default()
    };
    Ok(scene.render(camera, settings, &options)?)
}

fn statistics([read, build, render, write]: [f64; 4], rays: RayCounts) -> serde_json::Value {
    let RayCounts { eye, eye_hit, reflect, refract, shadow } = rays;
    serde_json::json!({
        "seconds": { "read": read, "build": build, "render": render, "write": write },
        "rays": { "eye": eye, "eye_hit": eye_hit, "reflect": reflect, "refract": refract, "shadow": shadow },
    })
}

struct Clock(Instant);

impl Clock {
    fn start() -> Self {
        Self(Instant::now())
    }

    /// The seconds since the last lap.
    fn lap(&mut self) -> f64 {
        std::mem::replace(&mut self.0, Instant::now()).elapsed().as_secs_f64()
    }
}
