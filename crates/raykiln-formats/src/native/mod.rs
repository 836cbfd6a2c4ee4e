//! raykiln's own format, in TOML or JSON.
//!
//! `spec` says what a file may hold, and so drives both the parser and the JSON Schema. `read` gives
//! that its meaning, and `write` says any scene in it.

mod file;
mod read;
mod spec;
mod write;

pub use read::{Animation, Pose, read_camera};
pub(crate) use read::{read, stage};
pub use write::{NativeFiles, camera_table, save_scene};

/// The version of the format that this release reads and writes.
const VERSION: u32 = 1;

/// The two ways to write a native scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// For people.
    Toml,
    /// For programs.
    Json,
}

impl Notation {
    /// The notation that a path's extension names.
    pub fn of(path: &std::path::Path) -> Result<Self, crate::Diagnostic> {
        match crate::format::extension(path).as_str() {
            "toml" => Ok(Self::Toml),
            "json" => Ok(Self::Json),
            _ => Err(crate::Diagnostic::new(path, "a scene's extension must be `toml` or `json`")),
        }
    }
}

/// The JSON Schema of the native format, by which editors check and complete either notation.
pub fn schema() -> String {
    // Draft 7 is the latest that the common TOML and JSON language servers all follow.
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}", generator.into_root_schema_for::<spec::Document>().as_value())
}
