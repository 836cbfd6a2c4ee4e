//! Finds what rays hit, sixteen at a time.
//!
//! A [`Builder`] takes shapes in `f64` and makes a [`Geometry`], which answers two questions about a
//! packet of [`Rays`]: what each hits first, and whether it hits anything. The kernel knows nothing
//! of materials: a hit returns the [`Tag`] that its shape was given.
//!
//! Coordinates should be centred on the region of interest and scaled so that it is about one unit
//! across. Within that, nothing here has a tolerance to tune: each hit bounds its own error.

mod bounds;
mod builder;
mod bvh;
mod geometry;
mod hit;
mod instance;
pub mod lanes;
mod local;
mod precise;
mod ray;
mod shape;
mod vector;

pub use bounds::Bounds;
pub use builder::{Builder, Primitive, Skipped};
pub use geometry::{Geometry, Stack};
pub use hit::{Hits, INHERIT, Tag};
pub use instance::Placement;
pub use ray::{FAR, Rays};
pub use shape::{Cone, SmoothTriangle, Sphere, Triangle};
pub use vector::{Vector, Vectors};
