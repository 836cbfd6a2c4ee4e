//! raykiln's own format, in TOML or JSON.
//!
//! `raykiln_spec` defines the keys, and drives the parser, the serializer and the JSON Schema. Each module here
//! converts one subject between those keys and the scene, in both directions. `read` and `write` are the entry
//! points.

mod animation;
mod arrays;
mod camera;
mod environment;
mod figure;
mod file;
mod fitted;
mod framing;
mod keyframes;
mod lengths;
mod light;
mod material;
mod object;
mod present;
mod printer;
mod read;
mod recipe;
mod reframe;
mod settings;
mod shape;
mod sidecars;
mod stage;
pub(crate) mod table;
mod texture;
mod transform;
mod world;
mod write;

pub use animation::{Animation, Pose};
pub use figure::Labels;
pub(crate) use material::is_textured;
pub(crate) use present::{stage_model, stage_scene};
pub(crate) use read::read;
pub use reframe::{AutoCamera, PlacedCamera};
pub use stage::Stage;
pub use write::{NativeFiles, camera_document, camera_table, save_scene};

/// The version of the format that this release reads and writes.
const VERSION: u32 = 1;

/// The two notations of a native scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// TOML, which is easier to edit.
    Toml,
    /// JSON, which is easier to generate.
    Json,
}

impl Notation {
    /// The notation that a path's extension names.
    pub fn of(path: &std::path::Path) -> Result<Self, crate::Diagnostic> {
        match crate::format::extension(path).as_str() {
            "toml" => Ok(Self::Toml),
            "json" => Ok(Self::Json),
            _ => Err(crate::Diagnostic::new(
                path,
                "unsupported file format; a scene's extension must be `toml` or `json`",
            )),
        }
    }
}

/// The error for a part of a scene that no keys can describe.
fn unwritable(what: &str) -> std::io::Error {
    std::io::Error::other(format!("the native format cannot hold {what}"))
}

/// Rounds a derived number to 14 digits of `magnitude`, which removes the rounding errors of deriving it.
fn rounded(number: f64, magnitude: f64) -> f64 {
    let digits = 13.0 - (magnitude.log10() - number.abs().log10()).floor().max(0.0);
    if digits < 0.0 || number == 0.0 {
        0.0
    } else {
        format!("{number:.*e}", digits as usize).parse().unwrap_or(number)
    }
}
