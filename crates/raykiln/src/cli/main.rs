//! The `raykiln` program.

mod args;
mod check;
mod console;
mod convert;
mod files;
mod input;
mod povray;
mod render;

use std::process::ExitCode;

use clap::Parser;
use raykiln::{Diagnostic, Output, RenderError};

use crate::args::{Command, Program};

/// Why a command stopped.
enum Failure {
    File(Diagnostic),
    Other(String),
    Interrupted,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::File(diagnostic)
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        Self::Other(error.to_string())
    }
}

fn main() -> ExitCode {
    let outcome = match Program::parse_from(args::words()).command {
        Command::Render(args) => render::run(&args),
        Command::Cs510(args) => render::run(&args.into()),
        Command::Phong(args) => render::run(&args.into()),
        Command::Povray(args) => povray::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Schema => {
            files::write(&[(&Output::stdout(), &|writer| writeln!(writer, "{}", raykiln::schema()))])
        }
    };
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Interrupted) => return ExitCode::from(130),
        Err(Failure::File(diagnostic)) => console::report(&diagnostic),
        Err(Failure::Other(message)) => console::error(&message),
    }
    ExitCode::FAILURE
}
