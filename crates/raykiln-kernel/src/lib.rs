//! SIMD ray queries: BVH construction and traversal, shape intersection, instancing and CSG, on packets of 16 rays.
//!
//! A [`Builder`] takes shapes in `f64` and makes a [`Geometry`]. An [`Isa`] then runs queries on packets of
//! [`Rays`]: the closest hit ([`Isa::intersect`]), any hit ([`Isa::occluded`]) or all hits ([`Isa::for_each_hit`]).
//! The kernel knows nothing about materials: a hit returns the [`Tag`] that its shape was given.
//!
//! Center the coordinates on the region of interest, and scale them so that the region is about one unit across.
//! There is then no epsilon to tune, because each hit carries its own error bound.

mod builder;
mod bvh;
mod csg;
mod extent;
mod geometry;
mod hit;
mod huge_pages;
mod id;
mod instance;
mod isa;
pub mod lanes;
mod object_space;
mod precise;
mod presplit;
mod primitive;
mod query;
mod ray;
mod select;
mod shape;
mod vector;

pub use builder::{Builder, Skipped};
pub use csg::{CsgFilter, CsgNode};
pub use geometry::Geometry;
pub use hit::{CUTTER, Hits, INHERIT, ONE_SIDED, TRANSPARENT, Tag, VERTEX_ATTRIBUTES};
pub use instance::Placement;
pub use isa::{Isa, SimdLevel};
pub use precise::Shape;
pub use primitive::Primitive;
pub use query::{ObjectFrames, PacketExtents, Projected, ShadingNormals, Stack, TriangleHits};
pub use ray::{BUNDLE, END_GAP, FAR, Rays};
use raykiln_scene::Bounds;
pub use select::{Outline, PrimitiveKey, Selected};
pub use shape::*;
pub use vector::{Vector, Vectors};
