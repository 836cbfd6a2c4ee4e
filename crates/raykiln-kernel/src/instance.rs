//! Instancing: a primitive that refers to a shared geometry through a transform.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::DAffine3;

use crate::lanes::{Floats, Words};
use crate::object_space::{ObjectSpace, ObjectSpaces};
use crate::{Bounds, Geometry, Hits, Rays, Tag, VERTEX_ATTRIBUTES};

/// The transform and the bounds of one instance.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    space: ObjectSpace<f64>,
    bounds: Bounds,
}

impl Placement {
    /// Returns `None` if the geometry is empty or the transform is singular.
    pub fn new(geometry: &Geometry, parent_from_object: DAffine3) -> Option<Self> {
        let bounds = geometry.bounds().transformed(&parent_from_object);
        (!bounds.is_empty()).then_some(Self { space: ObjectSpace::new(parent_from_object)?, bounds })
    }
}

#[derive(Debug)]
pub struct Instance {
    pub geometry: Arc<Geometry>,
    pub space: ObjectSpace<f32>,
}

impl Instance {
    /// Returns the instance and its bounds. Without a placement the bounds are empty, so no ray reaches the
    /// instance.
    pub fn new(geometry: &Arc<Geometry>, placement: Option<Placement>) -> (Self, Bounds) {
        let (space, bounds) =
            placement.map_or((ObjectSpace::default(), Bounds::EMPTY), |it| (it.space.narrow(), it.bounds));
        (Self { geometry: Arc::clone(geometry), space }, bounds)
    }

    /// Traverses the shared geometry in object space, and transforms the hits to the parent space.
    #[simd]
    pub fn intersect<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        tag: Tag,
        stack: &mut [u32],
    ) -> Hits<S> {
        let space = self.space.splat(rays.token());
        let (local, scale) = space.rays(rays);
        let mut hits = self.geometry.packet_hits::<S, ANY>(&local, stack);
        to_parent::<S, ANY>(&mut hits, &local, scale, &space, Words::splat(rays.token(), tag));
        if ANY {
            hits.distance = rays.start;
        }
        hits
    }
}

/// Transforms the hits of the `local` rays out of the instances that have these `tags`. With `ANY`, only sets the tags.
#[inline(always)]
pub fn to_parent<S: Simd, const ANY: bool>(
    hits: &mut Hits<S>,
    local: &Rays<Floats<S>>,
    scale: Floats<S>,
    space: &ObjectSpaces<Floats<S>>,
    tags: Words<S>,
) {
    let inherits = hits.inherit_tag();
    hits.tag = inherits.select(hits.tag & VERTEX_ATTRIBUTES | tags, hits.tag);
    if !ANY && hits.mask.any_true() {
        hits.tag_depth = inherits.select(Words::splat(local.token(), 0), hits.tag_depth + 1);
        // An offset from the surface shrinks by the factor by which the transform lengthens the normal.
        let normal = space.outer_normal(hits.normal);
        let outer_step = (hits.normal.length_squared() / normal.length_squared()).sqrt();
        hits.extent = hits.magnitude(local) * outer_step;
        hits.normal = normal;
        hits.distance /= scale;
    }
}
