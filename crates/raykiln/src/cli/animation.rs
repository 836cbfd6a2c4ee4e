//! `raykiln render` for animations. One thread writes each frame while the others render the next.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use raykiln::{
    AnimatedScene, Destination, Diagnostic, Frame, ImageFormat, Loaded, Metadata, MovieFormat, Output,
};
use rayon::prelude::*;

use crate::cli::args::RenderArgs;
use crate::cli::console::counted;
use crate::cli::frame_names::FrameNames;
use crate::cli::frame_sink::FrameSink;
use crate::cli::resume::Fingerprint;
use crate::cli::stats::{Phase, Stats};
use crate::cli::task::RenderTask;
use crate::cli::{Failure, console, files, input};

/// Returns true if the command line has an option that requests an animation.
pub fn is_requested(args: &RenderArgs) -> bool {
    args.animation.frames.is_some() || args.animation.turntable
}

/// Returns the first frame, if the command line specifies the frames.
pub fn first_requested(args: &RenderArgs) -> Option<Frame> {
    // With `--turntable`, a single number is a frame count, because a one-frame turntable would be useless.
    let ends = |[first, last]: [u32; 2]| {
        if args.animation.turntable && first == last { [first.min(1), last] } else { [first, last] }
    };
    args.animation
        .frames
        .map(ends)
        .map(Frame::first_of)
        .or_else(|| args.image.input.job.as_ref()?.options.frame)
}

/// Returns the first frame to render, or `None` for a still image.
pub fn first_frame(RenderTask { args, output, .. }: &RenderTask, loaded: &Loaded) -> Option<Frame> {
    let keyframe_range = loaded.animation.as_ref().map(|animation| animation.ends());
    let is_movie = MovieFormat::of(output.path()).is_some();
    let is_animation = args.animation.turntable
        || is_movie
        || (keyframe_range.is_some() && FrameNames::from_pattern(output.path()).is_some());
    let default_range = if args.animation.turntable { [1, AnimatedScene::TURNTABLE] } else { [1, 1] };
    first_requested(args)
        .or_else(|| is_animation.then(|| Frame::first_of(keyframe_range.unwrap_or(default_range))))
}

pub fn run(
    task @ RenderTask { args, .. }: &RenderTask,
    loaded: Loaded,
    first: Frame,
    mut stats: Stats,
) -> Result<(), Failure> {
    let sink = FrameSink::new(task, first.ends)?;
    let settings = task.settings(loaded.scene.settings);
    let format = if let FrameSink::Movie(_) = sink { ImageFormat::Png } else { task.format()? };
    let metadata = Metadata { gamma: loaded.gamma, dpi: args.dpi, ..Metadata::default() };
    Destination { metadata, ..Destination::new(&task.output, format) }.check(&settings)?;
    if args.dpi.is_some() && matches!(sink, FrameSink::Movie(_)) {
        let message = "only numbered images can store the dpi of an animation";
        return Err(Diagnostic::new(task.output.path(), message).into());
    }
    if args.has_16_bits() && (matches!(sink, FrameSink::Movie(_)) || !format.holds_shorts()) {
        let message = "only numbered PNG images can store an animation in 16 bits";
        return Err(Diagnostic::new(task.output.path(), message).into());
    }
    let mut numbers = args
        .image
        .input
        .job
        .as_ref()
        .map_or_else(|| (first.ends[0]..=first.ends[1]).collect(), |job| job.frames.clone());
    if let Some(shard) = args.shard {
        numbers = shard.of(numbers.into_iter()).collect();
    }
    let frames_in_shard = numbers.len();
    if loaded.reads_clock && !loaded.files[0].is_file() {
        let message =
            "this scene uses the clock and is reloaded for each frame, so it must be a regular file";
        return Err(Diagnostic::new(&loaded.files[0], message).into());
    }
    let mut fingerprint = None;
    if let FrameSink::Numbered(names) = &sink {
        fingerprint = Fingerprint::new(args, &loaded, first)?;
        // A scene that reads the clock may include different files in each frame.
        let fingerprint_of = |number| {
            let frame = Frame { number, ..first };
            let reload = || input::load_silently(&args.image.input, args.image.size, Some(frame)).ok();
            if loaded.reads_clock { Fingerprint::new(args, &reload()?, frame).ok()? } else { fingerprint }
        };
        let is_finished = |number, path: &Path| {
            path.exists() && fingerprint_of(number).is_some_and(|current| current.matches(path))
        };
        numbers.retain(|&number| !(args.animation.resume && is_finished(number, &names.path(number))));
    }
    let frames: Vec<_> = numbers.iter().map(|&number| Frame { number, ..first }).collect();
    let outputs = sink.outputs(task, &numbers)?;
    check_conflicts(task, &outputs, &loaded, &frames)?;
    loaded.blank_warnings().iter().for_each(console::report);
    let fingerprint = Arc::new(Mutex::new(fingerprint));
    let scene = animated_scene(args, loaded, Arc::clone(&fingerprint))?;
    input::warn_if_degenerate(&scene.still().scene);

    std::thread::scope(|scope| {
        let (sender, images) = mpsc::sync_channel(1);
        let writer = scope.spawn(|| sink.write(task, format, &outputs, numbers.len(), images));
        let bar = task.progress_bar(numbers.len() as u64);
        let options = task.options(format);
        for (done, &frame) in (1..).zip(&frames) {
            let mut state = scene.frame(frame)?;
            state.settings = task.settings(state.settings);
            state.camera = args.image.camera(state.camera, state.settings.size);
            let state = if args.animation.turntable { scene.turned(state, frame.phase()) } else { state };
            stats.lap(Phase::Build);
            let rendered = state.render(&options)?;
            stats.add_render(rendered.rays, Instant::now());
            let digest = fingerprint.lock().ok().and_then(|fingerprint| Some((*fingerprint)?.digest));
            if sender.send((rendered.picture, Metadata { digest, ..metadata })).is_err() {
                break;
            }
            stats.lap(Phase::Write);
            bar.iter().for_each(|bar| bar.show(done));
        }
        drop(sender);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;

    if let Some(stats_file) = &task.stats_file {
        files::write(&[(stats_file, &|writer| stats.write_json(writer))])?;
    }
    let name = if let FrameSink::Numbered(names) = sink {
        names.to_string()
    } else {
        task.output.path().display().to_string()
    };
    let skipped = if frames_in_shard > numbers.len() {
        format!(" ({} already rendered)", frames_in_shard - numbers.len())
    } else {
        String::new()
    };
    task.status(&format!(
        "{name}: {}{skipped}, {}, {}",
        counted(numbers.len(), "frame"),
        settings.size,
        stats.summary()
    ));
    Ok(())
}

/// Prepares the scene. Reloading it for a frame updates `fingerprint`, and prints only warnings not yet
/// reported.
fn animated_scene(
    args: &RenderArgs,
    loaded: Loaded,
    fingerprint: Arc<Mutex<Option<Fingerprint>>>,
) -> Result<AnimatedScene, Diagnostic> {
    let args = args.clone();
    let reported = Mutex::new(HashSet::<_>::from_iter(loaded.warnings.iter().map(Diagnostic::to_string)));
    AnimatedScene::new(loaded, move |frame| {
        let is_new = |warning: &Diagnostic| {
            reported.lock().is_ok_and(|mut reported| reported.insert(warning.to_string()))
        };
        let loaded = input::load_silently(&args.image.input, args.image.size, Some(frame))?;
        input::print_messages(&loaded, is_new);
        if let Ok(mut fingerprint) = fingerprint.lock() {
            *fingerprint = Fingerprint::new(&args, &loaded, frame)?;
        }
        Ok(loaded)
    })
}

/// Fails, before any frame is written, if an output would overwrite a file that any frame reads.
fn check_conflicts(
    task: &RenderTask,
    outputs: &[Output],
    loaded: &Loaded,
    frames: &[Frame],
) -> Result<(), Diagnostic> {
    let outputs = Vec::from_iter(task.stats_file.iter().chain(outputs));
    let mut inputs = loaded.inputs();
    if loaded.reads_clock && outputs.iter().any(|output| output.file().is_some_and(Path::exists)) {
        let image = &task.args.image;
        // Load errors are ignored here, and reported when the frame is rendered.
        let files_of =
            |&frame| input::load_silently(&image.input, image.size, Some(frame)).map(|loaded| loaded.files);
        inputs.extend(
            frames
                .par_iter()
                .flat_map_iter(|frame| files_of(frame).unwrap_or_default())
                .collect::<HashSet<PathBuf>>(),
        );
    }
    files::check_conflicts(&outputs, &inputs)
}
