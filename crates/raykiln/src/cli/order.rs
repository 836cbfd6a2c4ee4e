//! What a single picture and a film have in common.

use raykiln::{Diagnostic, ImageFormat, Options, Output, Pass, Settings};

use crate::cli::args::RenderArgs;
use crate::cli::console::{self, LateBar};
use crate::cli::files;

/// A command's options, and where its work goes.
pub struct Order<'a> {
    pub args: &'a RenderArgs,
    pub output: Output,
    pub stats: Option<Output>,
}

impl Order<'_> {
    pub fn format(&self) -> Result<ImageFormat, Diagnostic> {
        self.args
            .picture
            .input
            .job
            .as_ref()
            .map_or_else(|| files::format_of(&self.output), |job| Ok(job.format))
    }

    pub fn outputs(&self) -> Vec<&Output> {
        [&self.output].into_iter().chain(&self.stats).collect()
    }

    pub fn settings(&self, scene: Settings) -> Settings {
        Settings { pass: self.args.pass.unwrap_or(Pass::Color), ..self.args.picture.settings(scene) }
    }

    pub fn options(&self, format: ImageFormat) -> Options<'static> {
        Options {
            simd: self.args.picture.simd.unwrap_or_default(),
            floats: format.holds_floats(),
            ..Options::default()
        }
    }

    pub fn refuse_lost_alpha(&self, settings: &Settings, format: ImageFormat) -> Result<(), Diagnostic> {
        if settings.transparent && !format.holds_alpha() {
            return Err(Diagnostic::new(
                self.output.path(),
                "this format cannot be transparent; use PNG, TIFF, TGA or EXR",
            ));
        }
        Ok(())
    }

    pub fn bar(&self, length: u64) -> Option<LateBar> {
        if self.args.quiet { None } else { LateBar::new(length) }
    }

    pub fn say(&self, line: &str) {
        if !self.args.quiet {
            console::say(line, self.outputs().iter().any(|output| output.file().is_none()));
        }
    }
}
