//! Detects a file's format.

use crate::classic::{cs510, gems, keller, nff};
use crate::format::{Format, extension};
use crate::input::{Input, PROBE_LENGTH};
use crate::model::{obj, stl};
use crate::tokens::{Result, Syntax, Tokens};

impl Format {
    /// Detects the format from the extension, or else from the start of the file.
    pub(crate) fn detect(Input { start: bytes, length, .. }: &Input) -> Result<Self> {
        let file = &bytes.decode_start(bytes.len().min(PROBE_LENGTH));
        let mut tokens = Tokens::new(file, Syntax::HASH_COMMENTS);
        let gems_word = Tokens::new(file, gems::SYNTAX).peek();
        let word = tokens.peek();
        let line = tokens.rest_of_line();
        let is_among =
            |word: &str, keywords: &[&str]| keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        // NFF has keywords in common with Keller's format and with OBJ, but only NFF has `from`.
        let has_view = || {
            file.text.split(['\n', '\r']).any(|line| {
                line.split('#')
                    .next()
                    .unwrap_or_default()
                    .split_whitespace()
                    .any(|word| is_among(word, &["from"]))
            })
        };
        Ok(match extension(&file.path).as_str() {
            "toml" | "json" => Self::Native,
            "nff" => Self::Nff,
            "pov" => Self::Pov,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "gltf" | "glb" => Self::Gltf,
            "xyz" | "xyzrgb" | "xyzn" | "extxyz" | "pts" | "asc" | "csv" => Self::Xyz,
            "view" | "scene" if !is_among(gems_word, gems::KEYWORDS) || cs510::is_view_keyword(word) => {
                Self::Cs510
            }
            _ if bytes.starts_with(b"glTF") || (word.starts_with('{') && file.text.contains("\"asset\"")) => {
                Self::Gltf
            }
            _ if is_pov(&file.text, word, line) => Self::Pov,
            _ if word == "ply" => Self::Ply,
            _ if word == "solid"
                || stl::binary_count(bytes, *length).is_some_and(|count| count == length / 50 - 1) =>
            {
                Self::Stl
            }
            _ if is_among(gems_word, gems::KEYWORDS) && !line.contains('=') || word.starts_with('%') => {
                Self::Gems
            }
            _ if word.starts_with(['[', '{']) || line.contains('=') => Self::Native,
            _ if is_among(word, nff::KEYWORDS) && has_view() => Self::Nff,
            _ if is_among(word, keller::KEYWORDS) => Self::Keller,
            _ if is_among(word, obj::KEYWORDS) => Self::Obj,
            _ if cs510::is_view_keyword(word) || tokens.at_number() => Self::Cs510,
            _ => {
                let names = Vec::from_iter(Self::ALL.iter().map(|format| format.name())).join(", ");
                tokens.word();
                return Err(
                    tokens.error(format_args!("unsupported file format; the supported formats are {names}"))
                );
            }
        })
    }
}

/// Returns true for a POV-Ray directive, a C-style comment or a word before a brace, which no other format has.
fn is_pov(text: &str, word: &str, line: &str) -> bool {
    let opens_block = word.starts_with(char::is_alphabetic)
        && line.split_once('{').is_some_and(|parts| !parts.0.trim().contains([' ', '=', '(']));
    opens_block
        || ["//", "/*", "#version ", "#include \"", "#declare "]
            .iter()
            .any(|start| text.trim_start().starts_with(start))
}
