//! The `raykiln` program. It is part of the library so that the Python package can run it too.

mod animation;
mod args;
mod check;
mod commands;
mod compare;
mod compat;
mod console;
mod convert;
mod explain;
mod files;
mod frame_names;
mod frame_sink;
mod input;
mod manual;
mod povray;
mod render;
mod resume;
mod shards;
mod stage;
mod stats;
mod task;
mod values;
#[cfg(feature = "viewer")]
mod viewer;

use std::ffi::OsString;

use clap::Parser;
use raykiln::{Diagnostic, RenderError, SaveError};

use crate::cli::args::{ImageArgs, RenderArgs};
use crate::cli::commands::{Command, Program};

/// The error that ended a command.
enum Failure {
    File(Diagnostic),
    Other(String),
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

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::OverwritesInput(diagnostic) | SaveError::File(diagnostic) => diagnostic.into(),
            SaveError::Render(error) => error.into(),
        }
    }
}

/// Runs a command line whose first argument is the program's name, and returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let mut failure_status = 1;
    let outcome = match Program::parse_from(compat::normalized(arguments)).command {
        Command::Render(args) => render::run(&args),
        Command::View(args) => view(args),
        Command::Explain(args) => explain::run(&args),
        Command::Compare(args) => {
            failure_status = 2;
            match compare::run(&args) {
                Ok(false) => return 1,
                outcome => outcome.map(drop),
            }
        }
        Command::Cs510(args) => render::run(&args.into()),
        Command::Phong(args) => match RenderArgs::from(args) {
            RenderArgs { image, output: None, .. } => view(image),
            args => render::run(&args),
        },
        Command::Povray(args) => povray::run(&args),
        Command::Merge(args) => shards::merge(&args),
        Command::Check(args) => check::run(&args.input, args.size),
        Command::Convert(args) => convert::run(&args),
        Command::Schema => console::print(&|writer| writeln!(writer, "{}", raykiln::schema())),
        Command::Completions { shell } => console::print(&|writer| manual::write_completions(shell, writer)),
        Command::Man => console::print(&manual::write_page),
    };
    match outcome {
        Ok(()) => return 0,
        Err(Failure::File(diagnostic)) => console::report(&diagnostic),
        Err(Failure::Other(message)) => console::error(&message),
    }
    failure_status
}

#[cfg_attr(not(feature = "viewer"), expect(clippy::needless_pass_by_value))]
fn view(args: ImageArgs) -> Result<(), Failure> {
    let command = if args.is_keller_window { "raykiln phong" } else { "raykiln render" };
    let no_window = |cause: &str| {
        Failure::Other(format!("{cause}; to write an image, use `{command} -o image.png FILE`"))
    };
    cfg_select! {
        feature = "viewer" => viewer::run(args, no_window),
        _ => Err(no_window("raykiln was built without the `viewer` feature, so it cannot open a window")),
    }
}
