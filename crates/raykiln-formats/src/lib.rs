//! Reads and writes scenes, and writes pictures. Nothing here renders.

mod classic;
mod diagnostic;
mod encode;
mod load;
mod native;
mod output;
mod text;
mod tokens;

pub use diagnostic::{Diagnostic, Severity};
pub use encode::ImageFormat;
pub use load::{Format, Loaded, load, load_as};
pub use native::{NativeFiles, Notation, save_scene, schema};
pub use output::{Output, Staged, Writer, save};
