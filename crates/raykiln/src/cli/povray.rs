//! `raykiln povray`.

use raykiln::PovJob;

use crate::cli::args::{ImageArgs, InputArgs, RenderArgs};
use crate::cli::compat::PovrayArgs;
use crate::cli::{Failure, check, console, render};

pub fn run(args: &PovrayArgs) -> Result<(), Failure> {
    let (flags, words): (Vec<_>, Vec<_>) = args.words.iter().cloned().partition(|word| word == "--confine");
    let job = PovJob::from_words(&words)?;
    let confine = !flags.is_empty();
    job.warnings.iter().for_each(console::report);
    let output = job.output.clone();
    let threads = job.threads;
    let input = InputArgs { paths: vec![job.input.clone()], job: Some(job), confine, ..InputArgs::default() };
    if output.is_some() {
        render::run(&RenderArgs {
            image: ImageArgs { input, threads, ..ImageArgs::default() },
            output,
            ..RenderArgs::default()
        })
    } else {
        check::run(&input, None)
    }
}
