//! Builds the shapes of scientific figures from a scene's spheres, cones, meshes and CSG nodes. This crate reads no
//! files and does not render.

mod arrow;
mod assembly;
mod cell;
mod cut;
mod isosurface;
#[cfg(test)]
mod measure;
mod text;
mod tube;

pub use arrow::{Arrow, ArrowStyle, arrows};
pub use assembly::{Assembly, Colored};
pub use cell::Cell;
pub use cut::cut;
pub use isosurface::{Grid, Isosurface};
pub use text::{Font, Outline, TextLayout};
pub use tube::{TubePoint, TubeStyle, Tubes};

/// Linear RGB and an alpha.
pub type Rgba = glam::Vec4;

/// The limits on the input to this crate.
pub mod limits {
    /// The points of one set of tubes, or the arrows of one set.
    pub const POINTS: usize = 20_000_000;
    /// The samples of a 3D array.
    pub const SAMPLES: usize = 1 << 28;
    /// The triangles of an isosurface.
    pub const TRIANGLES: usize = 30_000_000;
    /// The characters of one text.
    pub const CHARACTERS: usize = 10_000;
    /// The points of the outlines of one text, after their curves are flattened.
    pub const OUTLINE_POINTS: usize = 1_000_000;
}

/// Why a shape cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input exceeds one of the [`limits`].
    #[error("there are more {what} than the limit of {limit}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// An array is too thin to have any cells.
    #[error("the array needs at least 2 samples along each axis, but its shape is {0:?}")]
    ThinGrid([usize; 3]),
    /// An array's length is not the product of its shape.
    #[error("there are {count} numbers, but the shape is {shape:?}")]
    WrongLength {
        /// The length.
        count: usize,
        /// The shape.
        shape: [usize; 3],
    },
    /// A grid's transform cannot be inverted.
    #[error("the grid has no volume")]
    FlatGrid,
    /// A font cannot be parsed.
    #[error("this is not a TrueType or OpenType font ({0})")]
    BadFont(String),
    /// A font lacks a character.
    #[error("the font has no glyph for {:?} (U+{:04X})", .0, u32::from(*.0))]
    MissingGlyph(char),
}

impl Error {
    /// Returns an error if `count` is above `limit`.
    pub fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooMany { what, limit }) }
    }
}
