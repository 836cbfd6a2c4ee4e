//! Turns a [`Scene`](raykiln_scene::Scene) into a picture.
//!
//! [`Prepared::new`] does the work that every view shares. [`Prepared::render`] then cuts a picture
//! into tiles, and each thread samples, traces and develops one tile at a time.

mod bands;
mod explain;
mod eye;
mod film;
mod level;
mod pass;
mod prepare;
mod probe;
mod random;
mod raster;
mod render;
mod sample;
mod texture;
mod trace;

pub use bands::TakeRows;
pub use explain::{Explanation, Hit, Ray, RayKind, Sample, Terms, Visibility};
pub use level::SimdLevel;
pub use prepare::{Degenerate, Prepared, Rig};
pub use probe::Probe;
pub use render::{Options, Progress, RenderError, Rendered};
pub use trace::RayCounts;
