//! Reads and writes scenes, and writes pictures. Nothing here renders.

mod classic;
mod decode;
mod diagnostic;
mod encode;
mod format;
mod journal;
mod load;
mod model;
mod native;
mod output;
mod text;
mod tokens;

pub use decode::load_picture;
pub use diagnostic::{Diagnostic, Severity};
pub use encode::ImageFormat;
pub use format::Format;
pub use load::{LoadOptions, Loaded};
pub use native::{NativeFiles, Notation, camera_table, save_scene, schema};
pub use output::{Output, Staged, Writer, save, save_new};

/// What a reader in another crate needs.
pub mod reading {
    pub use crate::decode::Layer;
    pub use crate::diagnostic::did_you_mean;
    pub use crate::journal::Journal;
    pub use crate::load::load;
    pub use crate::text::{Bytes, Text};
}
