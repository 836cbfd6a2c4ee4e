//! What a packet of rays has found.

use fearless_simd::prelude::*;

use crate::lanes::{Floats, Mask, Words};
use crate::shape::Crossing;
use crate::{Rays, Vector, Vectors};

/// The caller's name for a shape, which comes back with each hit on it.
pub type Tag = u32;

/// The tag of a shape that takes the tag of the instance that it is seen through.
pub const INHERIT: Tag = Tag::MAX;

/// A bound on the error of a hit, relative to the magnitudes that went into it: 16 roundings.
const RELATIVE_ERROR: f32 = 8.0 * f32::EPSILON;

/// The nearest hit of each ray. Lanes outside `mask` mean nothing.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// The rays that hit.
    pub mask: Mask<S>,
    /// How far along the ray.
    pub distance: Floats<S>,
    /// Perpendicular to the true surface, on its outward side. Of any length.
    pub normal: Vectors<S>,
    /// The normal to shade with, on either side. Of any length, zero included.
    pub shading_normal: Vectors<S>,
    /// The tag of the shape.
    pub tag: Words<S>,
    /// Tells apart the shapes and instances of a geometry.
    pub primitive: Words<S>,
    /// The size of what was hit, as far as it bears on the error.
    pub(crate) extent: Floats<S>,
}

impl<S: Simd> Hits<S> {
    /// No hits: somewhere for a search to put them.
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self::on(Crossing::new(Mask::splat(simd, false), zero, Vector::uniform(zero)), 0, 0.0)
    }

    /// Readies for a search.
    #[inline(always)]
    pub(crate) fn reset(&mut self, rays: &Rays<Floats<S>>) {
        (self.mask, self.distance) = (Mask::splat(rays.token(), false), rays.end);
        self.primitive = Words::splat(rays.token(), 0);
    }

    /// The hits that a crossing of one shape makes.
    #[inline(always)]
    pub(crate) fn on(crossing: Crossing<Floats<S>>, tag: Tag, extent: f32) -> Self {
        let Crossing { mask, distance, normal, shading_normal } = crossing;
        let simd = mask.token();
        let (tag, primitive) = (Words::splat(simd, tag), Words::splat(simd, 0));
        Self { mask, distance, normal, shading_normal, tag, primitive, extent: Floats::splat(simd, extent) }
    }

    /// Takes the hits on `primitive` that are nearer than those so far. A tie goes to the primitive
    /// that was added first, so that coincident surfaces never speckle.
    #[inline(always)]
    pub(crate) fn keep_nearer(&mut self, found: &Self, primitive: u32) {
        let wins_tie = found.distance.simd_eq(self.distance) & self.primitive.simd_gt(primitive);
        let nearer = found.mask & (found.distance.simd_lt(self.distance) | wins_tie);
        if nearer.any_true() {
            self.mask |= nearer;
            self.distance = nearer.select(found.distance, self.distance);
            self.normal = Vector::select(nearer, found.normal, self.normal);
            self.shading_normal = Vector::select(nearer, found.shading_normal, self.shading_normal);
            self.tag = nearer.select(found.tag, self.tag);
            self.primitive = nearer.select(Words::splat(nearer.token(), primitive), self.primitive);
            self.extent = nearer.select(found.extent, self.extent);
        }
    }

    /// The sum of the magnitudes that were rounded on the way to each hit.
    #[inline(always)]
    pub(crate) fn magnitude(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        self.extent + rays.origin.magnitude() + self.distance.abs()
    }

    /// How far from its surface each hit may lie. A ray that leaves from this far off the surface,
    /// heading away, cannot hit it again by rounding.
    #[inline(always)]
    pub fn error(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        self.magnitude(rays) * RELATIVE_ERROR
    }
}
