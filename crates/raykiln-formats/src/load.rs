//! From paths to a scene: tells the formats apart, and pairs up CS510's two files.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use raykiln_scene::Scene;

use crate::Diagnostic;
use crate::classic::{cs510, gems, nff};
use crate::diagnostic::one_of;
use crate::native;
use crate::text::{Bytes, Text};
use crate::tokens::{Syntax, Tokens};

/// A scene format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// raykiln's own, in TOML or JSON.
    Native,
    /// The ray tracer of Graphics Gems IV.
    Gems,
    /// The CS510 lab's `.view` and `.scene` pair.
    Cs510,
    /// The Neutral File Format.
    Nff,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Native, Self::Gems, Self::Cs510, Self::Nff];

    /// Its name, as `--format` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Gems => "gems",
            Self::Cs510 => "cs510",
            Self::Nff => "nff",
        }
    }

    /// By the extension, or failing that by the first word.
    fn detect(file: &Text) -> Result<Self, Diagnostic> {
        let (tokens, gems_word) =
            (Tokens::new(file, Syntax::HASH_COMMENTS), Tokens::new(file, gems::SYNTAX).peek());
        let is_among =
            |word: &str, keywords: &[&str]| keywords.iter().any(|it| it.eq_ignore_ascii_case(word));
        match extension(&file.path).as_str() {
            "toml" | "json" => Ok(Self::Native),
            "nff" => Ok(Self::Nff),
            _ if tokens.peek().starts_with(['[', '{'])
                || (tokens.rest_of_line().contains('=') && !tokens.peek().starts_with('%')) =>
            {
                Ok(Self::Native)
            }
            "view" | "scene"
                if !is_among(gems_word, gems::KEYWORDS) || cs510::is_view_keyword(tokens.peek()) =>
            {
                Ok(Self::Cs510)
            }
            _ if is_among(gems_word, gems::KEYWORDS) || tokens.peek().starts_with('%') => Ok(Self::Gems),
            _ if is_among(tokens.peek(), nff::KEYWORDS) => Ok(Self::Nff),
            _ if cs510::is_view_keyword(tokens.peek()) || tokens.at_number() => Ok(Self::Cs510),
            _ => {
                let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
                Err(tokens.unexpected(
                    format_args!("the first word of a scene in the format {}", one_of(&names)),
                    "",
                ))
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A scene and what was learned in reading it.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// Its format.
    pub format: Format,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// What may not be as its author meant.
    pub warnings: Vec<Diagnostic>,
}

/// Reads the scene in a file of any format. Given half of a CS510 pair, it finds the other by name.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Diagnostic> {
    load_as(path.as_ref(), None, None)
}

/// As [`load`], with the other half of a CS510 pair or the format given. The path `-` is standard input.
pub fn load_as(path: &Path, twin: Option<&Path>, format: Option<Format>) -> Result<Loaded, Diagnostic> {
    let bytes = Bytes::read(path)?;
    let file = non_empty(&bytes)?;
    let format = format.map_or_else(|| Format::detect(&file), Ok)?;
    let (mut files, mut warnings) = (vec![path.to_owned()], Vec::new());
    let scene = match (format, twin) {
        (Format::Cs510, _) => {
            let is_model = is_cs510_model(&file);
            let twin = twin.map_or_else(
                || find_twin(path, if is_model { "view" } else { "scene" }),
                |it| Ok(it.to_owned()),
            )?;
            let twin_bytes = Bytes::read(&twin)?;
            let other = non_empty(&twin_bytes)?;
            if is_cs510_model(&other) == is_model {
                let missing = if is_model { "view" } else { "scene" };
                return Err(other.error(format_args!(
                    "a CS510 pair is a view and a scene, but this is no {missing} file"
                )));
            }
            files.push(twin);
            if is_model {
                cs510::read(&other, &file, &mut warnings)
            } else {
                cs510::read(&file, &other, &mut warnings)
            }
        }
        (_, Some(twin)) => Err(Diagnostic::new(
            twin,
            format_args!("this is a second input, but a scene in the {format} format is one file"),
        )),
        (Format::Native, None) => native::read(file, &mut files, &mut warnings),
        (Format::Gems, None) => gems::read(&file, &mut warnings),
        (Format::Nff, None) => nff::read(&file, &mut warnings),
    }?;
    Ok(Loaded { scene, format, files, warnings })
}

fn non_empty(bytes: &Bytes) -> Result<Text<'_>, Diagnostic> {
    let file = bytes.decode();
    if file.text.trim_start().is_empty() { Err(file.error("the file is empty")) } else { Ok(file) }
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase()
}

/// The first word decides, unless it is a mistake.
fn is_cs510_model(file: &Text) -> bool {
    let tokens = Tokens::new(file, Syntax::HASH_COMMENTS);
    tokens.at_number() || (extension(&file.path) == "scene" && !cs510::is_view_keyword(tokens.peek()))
}

fn find_twin(path: &Path, extension: &str) -> Result<PathBuf, Diagnostic> {
    let (initial, rest) = extension.split_at(1);
    let spellings = [extension.to_owned(), extension.to_uppercase(), initial.to_uppercase() + rest];
    spellings.iter().map(|it| path.with_extension(it)).find(|twin| twin.exists()).ok_or_else(|| {
        let twin = if path == Path::new("-") {
            format!("{extension} file")
        } else {
            path.with_extension(extension).display().to_string()
        };
        Diagnostic::new(
            path,
            format_args!("a CS510 scene is a pair of files, but there is no {twin}; name both"),
        )
    })
}
