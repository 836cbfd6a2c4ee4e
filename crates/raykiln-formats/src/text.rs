//! The text of a file, or of a part of one.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Diagnostic;

/// Whole lines of a file.
#[derive(Debug)]
pub struct Text<'a> {
    /// The file.
    pub path: Arc<Path>,
    /// What they hold.
    pub text: Cow<'a, str>,
    pub(crate) lines_before: usize,
}

impl<'a> Text<'a> {
    /// A text from the start of its file.
    pub fn new(path: Arc<Path>, text: impl Into<Cow<'a, str>>) -> Self {
        Self { path, text: text.into(), lines_before: 0 }
    }

    /// The same text, borrowing nothing.
    pub fn into_owned(self) -> Text<'static> {
        Text { path: self.path, text: self.text.into_owned().into(), lines_before: self.lines_before }
    }

    /// An error about the file as a whole.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::new(&self.path, message)
    }

    /// An error about a line of a whole file, counted from 1.
    pub fn error_on(&self, line: u32, message: impl Display) -> Diagnostic {
        let start = breaks(&self.text).take((line as usize).saturating_sub(1)).last().map_or(0, |at| at + 1);
        self.error_at(start..self.text.len(), message)
    }

    /// An error about some bytes of the text.
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        let line = 1 + self.lines_before + count_breaks(&self.text[..span.start]);
        self.error(message).marking(&self.text, line, span)
    }
}

/// The last byte of each line break, which is LF, CR or both.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"))
}

/// How many [`breaks`] there are, far faster than by finding each.
pub fn count_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// The path of a file that another names, perhaps in Windows' way.
pub fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}
