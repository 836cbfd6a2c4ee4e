//! Loading and preparing a scene, and reporting its warnings. Shared by all commands.

use raykiln::{Diagnostic, Frame, LoadOptions, Loaded, PovOptions, Prepared, Size};

use crate::cli::args::InputArgs;
use crate::cli::{Failure, console};

/// Starts the global thread pool. With `use_current_thread`, the calling thread is one of its workers.
pub fn start_threads(count: Option<u16>, use_current_thread: bool) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0).into());
    let pool = if use_current_thread { pool.use_current_thread() } else { pool };
    pool.build_global().map_err(|error| Failure::Other(format!("cannot start the threads: {error}")))
}

pub fn load(args: &InputArgs, size: Option<Size>) -> Result<Loaded, Diagnostic> {
    load_frame(args, size, None)
}

pub fn load_frame(args: &InputArgs, size: Option<Size>, frame: Option<Frame>) -> Result<Loaded, Diagnostic> {
    load_silently(args, size, frame).inspect(|loaded| print_messages(loaded, |_| true))
}

/// Prints the scene's debug output, and the warnings for which `is_new` returns true.
pub fn print_messages(loaded: &Loaded, mut is_new: impl FnMut(&Diagnostic) -> bool) {
    if !loaded.printed.is_empty() {
        console::status(loaded.printed.trim_end(), true);
    }
    loaded.warnings.iter().filter(|warning| is_new(warning)).for_each(console::report);
}

pub fn load_silently(
    args: &InputArgs,
    size: Option<Size>,
    frame: Option<Frame>,
) -> Result<Loaded, Diagnostic> {
    let twin = args.paths.get(1).map(AsRef::as_ref);
    let stage = args.stage.stage()?;
    let options = LoadOptions {
        twin,
        format: args.format,
        size,
        stage: stage.as_ref(),
        library: &args.library,
        confine: args.confine,
        frame,
        ..LoadOptions::default()
    };
    let mut loaded = match &args.job {
        Some(job) => raykiln::load_pov(
            &job.input,
            &PovOptions { frame: frame.or(job.options.frame), confine: args.confine, ..job.options.clone() },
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
    loaded.blank_warnings().iter().for_each(console::report);
    Ok(prepared)
}

pub fn warn_if_degenerate(prepared: &Prepared) {
    prepared.degenerate().iter().for_each(|degenerate| console::warning(&degenerate.to_string()));
}
