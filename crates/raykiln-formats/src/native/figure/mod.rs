//! Reads the shapes of scientific figures. They become ordinary spheres, cones and meshes, and are written as those.

mod assemblies;
mod isosurface;
mod labels;
mod text;

pub use assemblies::{arrows, cell, tubes};
pub use isosurface::isosurface;
pub use labels::Labels;
pub use text::{Fonts, text, unlit};

use super::file::At;
use crate::tokens::Result;

/// The value of a key that the table `at` must have.
fn required<'a, T>(value: &'a Option<T>, key: &str, at: At) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| at.error(format_args!("this needs `{key}`")))
}
