//! Text, as the outlines of a font's glyphs.

mod font;
mod outline;

pub use font::{Font, TextLayout};
pub use outline::Outline;
