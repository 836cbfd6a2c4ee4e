//! The `raykiln` program.

mod args;
mod check;
mod compare;
mod console;
mod convert;
mod explain;
mod files;
mod input;
mod povray;
mod render;
mod values;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;

use clap::Parser;
use raykiln::{Diagnostic, Output, RenderError};

use crate::args::{Command, PictureArgs, Program, RenderArgs};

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
    let mut on_failure = ExitCode::FAILURE;
    let outcome = match Program::parse_from(args::words()).command {
        Command::Render(args) => render::run(&args),
        Command::View(args) => view(args),
        Command::Explain(args) => explain::run(&args),
        Command::Compare(args) => {
            on_failure = ExitCode::from(2);
            match compare::run(&args) {
                Ok(false) => return ExitCode::FAILURE,
                outcome => outcome.map(drop),
            }
        }
        Command::Cs510(args) => render::run(&args.into()),
        Command::Phong(args) => match RenderArgs::from(args) {
            RenderArgs { picture, output: None, .. } => view(picture),
            args => render::run(&args),
        },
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
    on_failure
}

#[cfg_attr(not(feature = "viewer"), expect(clippy::needless_pass_by_value))]
fn view(args: PictureArgs) -> Result<(), Failure> {
    let command = if args.is_window { "raykiln phong" } else { "raykiln render" };
    let no_window = |cause: &str| {
        Failure::Other(format!("{cause}; to write a picture, use `{command} -o picture.png FILE`"))
    };
    #[cfg(feature = "viewer")]
    return viewer::run(args, no_window);
    #[cfg(not(feature = "viewer"))]
    Err(no_window("this raykiln was built without its `viewer` feature, so it has no window"))
}
