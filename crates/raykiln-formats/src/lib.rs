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

pub use diagnostic::{Diagnostic, Severity};
pub use encode::ImageFormat;
pub use format::Format;
pub use load::{LoadOptions, Loaded, load, load_with};
pub use native::{NativeFiles, Notation, save_scene, schema};
pub use output::{Output, Staged, Writer, save};
