//! Reading and preparing a scene, with their warnings, for every command.

use raykiln::{Color, Diagnostic, Frame, LoadOptions, Loaded, PovOptions, Prepared, Size, World};

use crate::cli::args::InputArgs;
use crate::cli::{Failure, console};

/// `joins` makes this thread one of them.
pub fn start_threads(count: Option<u16>, joins: bool) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0).into());
    let pool = if joins { pool.use_current_thread() } else { pool };
    pool.build_global().map_err(|error| Failure::Other(format!("cannot start the threads: {error}")))
}

pub fn load(args: &InputArgs, size: Option<Size>) -> Result<Loaded, Diagnostic> {
    load_frame(args, size, None)
}

pub fn load_frame(args: &InputArgs, size: Option<Size>, frame: Option<Frame>) -> Result<Loaded, Diagnostic> {
    load_silently(args, size, frame).inspect(|loaded| announce(loaded, |_| true))
}

/// Shows what a scene has printed, and those of its warnings that are news.
pub fn announce(loaded: &Loaded, mut is_news: impl FnMut(&Diagnostic) -> bool) {
    if !loaded.printed.is_empty() {
        console::say(loaded.printed.trim_end(), true);
    }
    loaded.warnings.iter().filter(|warning| is_news(warning)).for_each(console::report);
}

pub fn load_silently(
    args: &InputArgs,
    size: Option<Size>,
    frame: Option<Frame>,
) -> Result<Loaded, Diagnostic> {
    let twin = args.paths.get(1).map(AsRef::as_ref);
    let options = LoadOptions {
        twin,
        format: args.format,
        size,
        library: &args.library,
        frame,
        ..LoadOptions::default()
    };
    let mut loaded = match &args.job {
        Some(job) => raykiln::load_pov(
            &job.input,
            &PovOptions { frame: frame.or(job.options.frame), ..job.options.clone() },
        )?,
        None => raykiln::load_with(&args.paths[0], &options)?,
    };
    loaded.files.extend(args.job.iter().flat_map(|job| job.files.clone()));
    Ok(loaded)
}

pub fn prepare(loaded: &Loaded) -> Result<Prepared, Diagnostic> {
    let prepared = Prepared::without_hierarchy(&loaded.scene)
        .map_err(|invalid| Diagnostic::new(&loaded.files[0], invalid))?;
    warn_if_degenerate(&prepared);
    warn_if_blank(loaded);
    Ok(prepared)
}

pub fn warn_if_degenerate(prepared: &Prepared) {
    if let Some(degenerate) = prepared.degenerate() {
        let first =
            degenerate.first.as_ref().map(|(file, line)| format!(", the first at {}:{line}", file.display()));
        let shapes = console::counted(degenerate.count, "degenerate shape");
        console::warning(&format!("skipped {shapes}{}", first.unwrap_or_default()));
    }
}

pub fn warn_if_blank(loaded: &Loaded) {
    let file = &loaded.files[0];
    if loaded.scene.objects.is_empty() {
        console::report(&Diagnostic::new(file, "the scene has no shapes").into_warning());
    }
    let is_dark = loaded.scene.lights.is_empty() && loaded.scene.world == World::default();
    if is_dark && loaded.scene.materials.iter().all(|material| material.emission == Color::ZERO) {
        console::report(
            &Diagnostic::new(file, "the scene has no light, so its picture is black").into_warning(),
        );
    }
}
