//! Renders a [`Scene`](raykiln_scene::Scene).
//!
//! [`Prepared::new`] does the work that all views share. [`Prepared::render`] then splits the image into tiles. For each
//! tile, `antialias` places the samples, `wavefront` traces their paths in bundles, an `integrator` shades the hits, and
//! `film` converts the result to pixels. `denoise` can filter the whole image before that last step.

mod antialias;
mod bands;
mod bsdf;
mod camera;
#[cfg(test)]
mod chi_square;
mod denoise;
mod effects;
mod explain;
mod film;
mod integrator;
mod interaction;
mod light;
mod material;
mod medium;
mod options;
mod output;
mod pass;
mod prepare;
mod probe;
mod raster;
mod render;
mod sampler;
mod shadow;
mod texture;
mod view;
mod visibility;
mod wavefront;

pub use bands::TakeRows;
pub use explain::record::*;
pub use options::{Options, Progress, RenderError};
pub use prepare::{Degenerate, Prepared, Rig};
pub use probe::Probe;
pub use raykiln_kernel::SimdLevel;
pub use render::Rendered;
pub use visibility::Projected;
pub use wavefront::RayCounts;
