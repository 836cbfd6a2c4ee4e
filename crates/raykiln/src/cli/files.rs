//! Writing a command's files, all or none.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use raykiln::{Diagnostic, ImageFormat, Output, Staged, Writer};

use crate::cli::Failure;

/// Writes the contents of one file.
pub type Contents<'a> = &'a dyn Fn(&mut dyn Writer) -> io::Result<()>;

/// Set by Ctrl-C, once any file has been begun.
pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The format that an output's extension names. A stream with none gets PNG.
pub fn format_of(output: &Output) -> Result<ImageFormat, Diagnostic> {
    ImageFormat::of(output.path()).or_else(|error| output.file().map_or(Ok(ImageFormat::Png), |_| Err(error)))
}

/// Refuses to write over an input, or to write two things to one place.
pub fn refuse_clashes(outputs: &[&Output], inputs: &[PathBuf]) -> Result<(), Diagnostic> {
    let mut taken: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for output in outputs {
        let place = output.file().unwrap_or(output.path()).to_owned();
        if taken.contains(&place) {
            return Err(Diagnostic::new(output.path(), "this command already reads or writes that file"));
        }
        taken.push(place);
    }
    Ok(())
}

/// Writes each file in turn, and replaces older ones only once all are written.
pub fn write(files: &[(&Output, Contents)]) -> Result<(), Failure> {
    hear_interrupts(files.iter().map(|it| it.0));
    commit(files.iter().map(|(output, contents)| output.stage(contents)).collect::<Result<_, _>>()?)
}

/// Until this, Ctrl-C just ends the program. After it, it must let staged files be removed.
pub fn hear_interrupts<'a>(mut outputs: impl Iterator<Item = &'a Output>) {
    if outputs.all(|output| output.file().is_some()) {
        _ = ctrlc::try_set_handler(|| INTERRUPTED.store(true, Relaxed));
    }
}

pub fn commit(staged: Vec<Staged>) -> Result<(), Failure> {
    if INTERRUPTED.load(Relaxed) {
        return Err(Failure::Interrupted);
    }
    Ok(staged.into_iter().try_for_each(Staged::commit)?)
}
