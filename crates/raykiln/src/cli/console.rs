//! What the program says. A closed pipe is no reason to fail, so write errors are dropped.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use raykiln::Diagnostic;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Prints a result on standard output, or beside it when that carries a file.
pub fn say(line: &str, stdout_is_taken: bool) {
    _ = if stdout_is_taken {
        writeln!(std::io::stderr(), "{line}")
    } else {
        writeln!(std::io::stdout(), "{line}")
    };
}

pub fn report(diagnostic: &Diagnostic) {
    _ = writeln!(anstream::stderr(), "{}", diagnostic.styled());
}

pub fn error(message: &str) {
    complain("error", AnsiColor::BrightRed.on_default().bold(), message);
}

pub fn warning(message: &str) {
    complain("warning", AnsiColor::Yellow.on_default().bold(), message);
}

fn complain(severity: &str, style: Style, message: &str) {
    _ = writeln!(anstream::stderr(), "{style}{severity}{style:#}: {message}");
}

/// "1 sphere", "2 spheres".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A progress bar that appears once the work has proved long, and leaves no trace.
pub struct LateBar {
    bar: ProgressBar,
    started: Instant,
}

impl LateBar {
    /// `None` unless someone is watching.
    pub fn new(length: u64) -> Option<Self> {
        let style = std::io::stderr()
            .is_terminal()
            .then(|| ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left"))?;
        Some(Self { bar: ProgressBar::new(length).with_style(style.ok()?), started: Instant::now() })
    }

    pub fn show(&self, done: u64) {
        if self.started.elapsed() > PATIENCE {
            self.bar.set_position(done);
        }
    }
}

impl Drop for LateBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
