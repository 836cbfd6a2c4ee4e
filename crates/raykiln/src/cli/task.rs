//! State shared by still and animated renders.

use raykiln::{Diagnostic, ImageFormat, Options, Output, Settings};

use crate::cli::args::RenderArgs;
use crate::cli::console::{self, DelayedProgressBar};
use crate::cli::files;

/// The options of one `render` command, and its checked outputs.
pub struct RenderTask<'a> {
    pub args: &'a RenderArgs,
    pub output: Output,
    pub stats_file: Option<Output>,
}

impl RenderTask<'_> {
    pub fn format(&self) -> Result<ImageFormat, Diagnostic> {
        self.args
            .image
            .input
            .job
            .as_ref()
            .map_or_else(|| files::format_of(&self.output), |job| Ok(job.format))
    }

    pub fn outputs(&self) -> Vec<&Output> {
        [&self.output].into_iter().chain(&self.stats_file).collect()
    }

    pub fn settings(&self, scene: Settings) -> Settings {
        self.args.overrides().apply(scene)
    }

    pub fn options(&self, format: ImageFormat) -> Options<'static> {
        Options {
            simd: self.args.image.simd.unwrap_or_default(),
            floats: format.holds_floats(),
            shorts: self.args.has_16_bits(),
            ..Options::default()
        }
    }

    pub fn progress_bar(&self, length: u64) -> Option<DelayedProgressBar> {
        if self.args.quiet { None } else { DelayedProgressBar::new(length) }
    }

    pub fn status(&self, line: &str) {
        if !self.args.quiet {
            console::status(line, self.outputs().iter().any(|output| output.is_stream()));
        }
    }
}
