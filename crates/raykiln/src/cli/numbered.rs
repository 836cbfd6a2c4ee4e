//! The names of a film's pictures.

use std::fmt;
use std::path::{Path, PathBuf};

pub struct Numbered {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    /// The number replaces the last run of `#` in the file's name, if it has one.
    pub fn from_pattern(path: &Path) -> Option<Self> {
        let (start, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
        let before = start.trim_end_matches('#');
        Some(Self {
            folder: path.with_file_name(""),
            before: before.into(),
            digits: 1 + start.len() - before.len(),
            after: after.into(),
        })
    }

    /// The number follows the stem and a `gap`.
    pub fn after_stem(path: &Path, gap: &str, digits: usize) -> Self {
        let [stem, extension] =
            [path.file_stem(), path.extension()].map(|it| it.unwrap_or_default().display());
        Self {
            folder: path.with_file_name(""),
            before: format!("{stem}{gap}"),
            digits,
            after: format!(".{extension}"),
        }
    }

    pub fn path(&self, number: u32) -> PathBuf {
        let Self { folder, before, digits, after } = self;
        folder.join(format!("{before}{number:0digits$}{after}"))
    }
}

impl fmt::Display for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.folder.join([&*self.before, &"#".repeat(self.digits), &self.after].concat()).display().fmt(f)
    }
}
