//! The text of a file, or of a part of one.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Diagnostic;

/// Whole lines of a file: all of them, or one block.
#[derive(Debug)]
pub struct Text<'a> {
    /// The file's path.
    pub path: Arc<Path>,
    /// The text of the lines.
    pub text: Cow<'a, str>,
    pub(crate) lines_before: usize,
}

impl<'a> Text<'a> {
    /// A text that starts at the first line of its file.
    pub fn new(path: Arc<Path>, text: impl Into<Cow<'a, str>>) -> Self {
        Self { path, text: text.into(), lines_before: 0 }
    }

    /// Copies the text if it is borrowed.
    pub fn into_owned(self) -> Text<'static> {
        Text { path: self.path, text: self.text.into_owned().into(), lines_before: self.lines_before }
    }

    /// An error about the file as a whole.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::new(&self.path, message)
    }

    /// An error about a line, counted from 1. The text must be the whole file.
    pub fn error_on(&self, line: u32, message: impl Display) -> Diagnostic {
        let start = breaks(&self.text).take((line as usize).saturating_sub(1)).last().map_or(0, |at| at + 1);
        self.error_at(start..self.text.len(), message)
    }

    /// An error about `part`, which must be a slice of the text.
    pub(crate) fn error_in(&self, part: &str, message: impl Display) -> Diagnostic {
        self.error_at(self.span(part), message)
    }

    /// The offsets of `part`, which must be a slice of the text.
    pub(crate) fn span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    /// An error about a span of bytes in the text.
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        let line = 1 + self.lines_before + count_breaks(&self.text[..span.start]);
        self.error(message).marking(&self.text, line, span)
    }
}

/// The offset of the last byte of each line break, which is LF, CR or CRLF.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"))
}

/// Counts the [`breaks`], much faster than iterating over them.
pub fn count_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns.count()
}

/// Resolves a name relative to the file that contains it. Backslashes count as path separators.
pub fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}
