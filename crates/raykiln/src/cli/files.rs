//! Writing a command's output files: either all of them are written, or none.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use raykiln::{Destination, Diagnostic, ImageFormat, MovieFormat, Output, Staged, Writer};

use crate::cli::Failure;

/// Writes the contents of one file.
pub type Contents<'a> = &'a dyn Fn(&mut dyn Writer) -> io::Result<()>;

/// The temporary files that the Ctrl-C handler must delete. The handler waits while this list is locked.
static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Returns the format given by an output's extension. A stream without a known extension gets PNG.
pub fn format_of(output: &Output) -> Result<ImageFormat, Diagnostic> {
    ImageFormat::of(output.path()).or_else(|error| output.file().map_or(Ok(ImageFormat::Png), |_| Err(error)))
}

/// Fails if an output would overwrite an input or another output.
pub fn check_conflicts(outputs: &[&Output], inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    match Output::first_conflict(outputs, inputs) {
        Some(output) => Err(Diagnostic::new(output.path(), "this command already reads or writes that file")),
        None => Ok(()),
    }
}

/// Returns true if an output is one of `files`, whether or not the file exists yet.
pub fn is_among(output: &Output, files: &[PathBuf]) -> bool {
    let resolve = |path: &PathBuf| {
        let missing =
            || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(missing)
    };
    files.iter().filter_map(resolve).any(|path| output.file() == Some(&path))
}

/// Hashes the program's version, the options and the files' contents. Paths are excluded because they differ
/// between machines.
pub fn digest(options: &str, files: &[PathBuf]) -> Result<u32, Diagnostic> {
    let mut digest = crc32fast::hash(format!("{} {options}", env!("CARGO_PKG_VERSION")).as_bytes());
    for path in files {
        let contents = std::fs::read(path).map_err(|error| Diagnostic::new(path, error))?;
        digest = digest.wrapping_add(crc32fast::hash(&contents));
    }
    Ok(digest)
}

/// Writes each file in turn, and replaces existing files only after every write has succeeded.
pub fn write(files: &[(&Output, Contents)]) -> Result<(), Failure> {
    commit(files.iter().map(|(output, contents)| stage(output, contents)).collect::<Result<_, _>>()?)
}

/// Installs the handler that deletes temporary files on an interrupt. Returns false if the handler cannot be
/// installed, which happens when the program starts with a signal ignored, as under `nohup`.
fn install_interrupt_handler() -> bool {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    *IS_INSTALLED.get_or_init(|| ctrlc::try_set_handler(clean_up_and_exit).is_ok())
}

/// A destination for `render_to_file` that leaves no temporary file behind if the program is interrupted.
pub fn destination(output: &Output, format: ImageFormat) -> Destination<'_> {
    Destination {
        temporary_files: Some(&TEMPORARY_FILES),
        buffered: !install_interrupt_handler(),
        ..Destination::new(output, format)
    }
}

pub fn stage(
    output: &Output,
    contents: impl FnOnce(&mut dyn Writer) -> io::Result<()>,
) -> Result<Staged<'_>, Diagnostic> {
    install_interrupt_handler();
    let mut temporary_files = temporary_files();
    output.stage_telling(move |path| temporary_files.push(path.to_owned()), contents)
}

pub fn commit(staged: Vec<Staged>) -> Result<(), Failure> {
    let mut temporary_files = temporary_files();
    staged.into_iter().try_for_each(Staged::commit)?;
    temporary_files.retain(|path| path.exists());
    Ok(())
}

fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Exits without waiting for the render to stop, because a single ray can take arbitrarily long.
fn clean_up_and_exit() {
    let temporary_files = temporary_files();
    temporary_files.iter().for_each(|path| _ = std::fs::remove_file(path));
    MovieFormat::abort_encoders();
    std::process::exit(130);
}
