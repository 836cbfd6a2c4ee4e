//! A text file in memory.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::Diagnostic;

/// The bytes that one thread reads at a time.
#[cfg(unix)]
const PIECE: usize = 1 << 21;

/// The bytes of a file, or of standard input for the path `-`.
pub struct Bytes {
    /// The file.
    pub path: Arc<Path>,
    bytes: Vec<u8>,
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Bytes {
    pub(crate) fn of_text(path: &Path, text: &str) -> Self {
        Self { path: path.into(), bytes: text.into() }
    }

    /// The bytes alone.
    pub fn into_vec(self) -> Vec<u8> {
        self.bytes
    }

    /// An error about the file as a whole.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::new(&self.path, message)
    }

    /// The text of its first `length` bytes.
    pub fn decode_start(&self, length: usize) -> Text<'_> {
        Text { path: Arc::clone(&self.path), text: encoding_rs::UTF_8.decode(&self.bytes[..length]).0 }
    }
    /// Reads a file that the user names.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut piped = Vec::new();
        let bytes = if path == Path::new("-") {
            std::io::stdin().read_to_end(&mut piped).map(|_| piped)
        } else {
            read(path)
        };
        Ok(Self { path: path.into(), bytes: bytes.map_err(|error| Diagnostic::new(path, error))? })
    }

    /// Reads a file that a scene names. A device or a pipe is refused, since it may never end.
    pub fn read_file(path: &Path) -> std::io::Result<Self> {
        if !path.metadata()?.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        Ok(Self { path: path.into(), bytes: read(path)? })
    }

    /// UTF-8, or whatever a byte-order mark says.
    pub fn decode(&self) -> Text<'_> {
        self.decode_start(self.bytes.len())
    }
}

/// Most of the time that a large file takes goes to faulting in memory, which threads can share.
fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    #[cfg(unix)]
    if let Ok(length @ PIECE..) = usize::try_from(path.metadata()?.len()) {
        use std::os::unix::fs::FileExt;

        use rayon::prelude::*;
        let (file, mut bytes) = (
            std::fs::File::open(path)?,
            bytemuck::try_zeroed_vec(length).map_err(|()| std::io::ErrorKind::OutOfMemory)?,
        );
        bytes
            .par_chunks_mut(PIECE)
            .enumerate()
            .try_for_each(|(at, piece)| file.read_exact_at(piece, (at * PIECE) as u64))?;
        return Ok(bytes);
    }
    std::fs::read(path)
}

/// The text of a file.
#[derive(Debug)]
pub struct Text<'a> {
    /// The file.
    pub path: Arc<Path>,
    /// What it holds.
    pub text: Cow<'a, str>,
}

impl Text<'_> {
    /// The same text, borrowing nothing.
    pub fn into_owned(self) -> Text<'static> {
        Text { path: self.path, text: self.text.into_owned().into() }
    }
    /// An error about the file as a whole.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::new(&self.path, message)
    }

    /// An error about some bytes of the text.
    pub fn error_at(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        self.error(message).marking(&self.text, span)
    }
}

/// The path of a file that another names, perhaps in Windows' way.
pub fn beside(file: &Path, name: &str) -> std::path::PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}
