//! Hit records, their error bounds, and tie-breaking between coincident surfaces.

use std::ops::{BitAnd, BitOr, BitXor};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{self, Floats, Mask, Words};
use crate::shape::Intersection;
use crate::{PrimitiveKey, Rays, Vector, Vectors};

/// A value that the caller attaches to a shape, and that every hit on the shape returns. Among coincident surfaces,
/// the one with the lowest tag wins.
pub type Tag = u32;

/// A shape with this tag takes the tag of the enclosing instance. [`VERTEX_ATTRIBUTES`] may be added, and is kept.
pub const INHERIT: Tag = !VERTEX_ATTRIBUTES;

/// The tag bit of a triangle that [`Hits::for_each_triangle`] should report. Such
/// triangles may look different although their tags are equal, so a tie between them goes to the first one added.
pub const VERTEX_ATTRIBUTES: Tag = 1 << 30;

/// The tag bit of a transparent surface. It is the highest bit, so a floor wins the tie with glass that stands on
/// it. Where two transparent solids with the same tag touch, the surface through which the ray exits wins.
pub const TRANSPARENT: Tag = 1 << 31;

/// The tag bit of a surface whose back face loses every tie. A caller that skips back faces therefore finds the
/// other of two back-to-back faces. A [`CsgFilter`](crate::CsgFilter) clears this bit.
pub const ONE_SIDED: Tag = 1 << 29;

/// The tag bit of a CSG operand whose surface takes the tag of the operand that it cuts. If that operand has the
/// bit too, the surface keeps its own tag, without the bit.
pub const CUTTER: Tag = 1 << 28;

/// The error bound of a hit, relative to the magnitudes in its computation: 16 roundings.
const RELATIVE_ERROR: f32 = 8.0 * f32::EPSILON;

/// The closest hit of each ray in a packet. Lanes outside `mask` hold arbitrary values.
///
/// A hit is thin. Shading fetches the rest on demand, with [`Hits::shading_normals`], [`Hits::object_frames`] and
/// [`Hits::for_each_triangle`].
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// The rays that hit.
    pub mask: Mask<S>,
    /// The distance along the ray.
    pub distance: Floats<S>,
    /// The geometric normal, pointing outward. Not normalized.
    pub normal: Vectors<S>,
    /// On a triangle, the barycentric coordinates of the second and the third vertex.
    pub barycentrics: [Floats<S>; 2],
    /// The tag of the shape.
    pub tag: Words<S>,
    /// The id of the shape within the innermost geometry.
    pub(crate) primitive: Words<S>,
    /// The path of instances to that geometry, with the outermost in the lowest bits. Each level holds an instance's
    /// index plus one in [`Primitives::instance_bits`](crate::primitive::Primitives::instance_bits) bits, and zero ends
    /// the path. Inner levels that do not fit are dropped, and traced again if shading needs them.
    pub(crate) instance: Words<S>,
    /// The number of instances between the outermost geometry and the one that supplied the tag.
    pub(crate) tag_depth: Words<S>,
    /// The size of the primitive, as a term of the error bound.
    pub(crate) extent: Floats<S>,
}

impl<S: Simd> Hits<S> {
    /// An empty record for a query to fill.
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        let none = Intersection::new(Mask::splat(simd, false), zero, Vector::uniform(zero));
        Self::new(none, zero.to_bits(), zero.to_bits(), zero)
    }

    /// Clears the record before a traversal.
    #[inline(always)]
    pub(crate) fn reset(&mut self, rays: &Rays<Floats<S>>) {
        (self.mask, self.distance) = (Mask::splat(rays.token(), false), rays.end);
    }

    /// The rays that still need traversal. With `ANY`, a ray is finished at its first hit.
    #[inline(always)]
    pub(crate) fn unfinished<const ANY: bool>(&self, rays: &Rays<Floats<S>>) -> Mask<S> {
        if ANY { rays.active & !self.mask } else { rays.active }
    }

    /// The hit record for an intersection with one shape.
    #[inline(always)]
    pub(crate) fn new(
        hit: Intersection<Floats<S>>,
        primitive: Words<S>,
        tag: Words<S>,
        extent: Floats<S>,
    ) -> Self {
        let Intersection { mask, distance, normal, barycentrics } = hit;
        let zero = Words::splat(mask.token(), 0);
        Self { mask, distance, normal, barycentrics, tag, primitive, instance: zero, tag_depth: zero, extent }
    }

    /// Merges in the hits `found` wherever they are closer. With `ANY`, only updates the mask and
    /// the tag, for hits before the ray's end. Returns true if any hit was accepted.
    #[inline(always)]
    pub(crate) fn record<const ANY: bool>(&mut self, rays: &Rays<Floats<S>>, found: &Self) -> bool {
        if ANY {
            let blocked = found.mask & found.distance.simd_le(self.distance);
            (self.mask, self.tag) = (self.mask | blocked, blocked.select(found.tag, self.tag));
            return blocked.any_true();
        }
        let mut nearer = found.mask & found.distance.simd_lt(self.distance);
        // Where the distances differ only by rounding, the tags decide, which prevents z-fighting.
        let gap = (found.distance - self.distance).abs();
        let candidates = found.mask
            & self.mask
            & gap.simd_le(Self::tie_window(self.distance))
            & tie_matters(found.tag, self.tag).simd_ne(0);
        if candidates.any_true() {
            let (ties, wins) = self.break_ties(rays, Self { mask: candidates, ..*found });
            nearer = ties.select(wins, nearer);
        }
        if nearer.any_true() {
            self.set_where(nearer, found);
        }
        nearer.any_true()
    }

    /// Replaces the `chosen` lanes by those of another record.
    #[inline(always)]
    pub fn set_where(&mut self, chosen: Mask<S>, other: &Self) {
        self.mask = self.mask & !chosen | other.mask & chosen;
        self.distance = chosen.select(other.distance, self.distance);
        self.normal = Vector::select(chosen, other.normal, self.normal);
        self.barycentrics[0] = chosen.select(other.barycentrics[0], self.barycentrics[0]);
        self.barycentrics[1] = chosen.select(other.barycentrics[1], self.barycentrics[1]);
        self.tag = chosen.select(other.tag, self.tag);
        self.primitive = chosen.select(other.primitive, self.primitive);
        self.instance = chosen.select(other.instance, self.instance);
        self.tag_depth = chosen.select(other.tag_depth, self.tag_depth);
        self.extent = chosen.select(other.extent, self.extent);
    }

    /// Replaces one `lane` by the hit in the lane `source` of another record.
    #[inline(always)]
    pub(crate) fn set_lane(&mut self, lane: usize, other: &Self, source: usize) {
        self.mask |= lanes::only(self.mask.token(), lane);
        self.distance[lane] = other.distance[source];
        self.normal.x[lane] = other.normal.x[source];
        self.normal.y[lane] = other.normal.y[source];
        self.normal.z[lane] = other.normal.z[source];
        self.barycentrics[0][lane] = other.barycentrics[0][source];
        self.barycentrics[1][lane] = other.barycentrics[1][source];
        self.tag[lane] = other.tag[source];
        self.primitive[lane] = other.primitive[source];
        self.instance[lane] = other.instance[source];
        self.tag_depth[lane] = other.tag_depth[source];
        self.extent[lane] = other.extent[source];
    }

    /// The primitive that the ray in one lane hit.
    #[inline(always)]
    pub fn key(&self, lane: usize) -> PrimitiveKey {
        PrimitiveKey { instance: self.instance[lane], primitive: self.primitive[lane] }
    }

    /// Returns the lanes where `candidate` ties with the recorded hit, and the lanes where it would win a tie.
    #[simd]
    #[inline(never)]
    fn break_ties(&self, rays: &Rays<Floats<S>>, candidate: Self) -> (Mask<S>, Mask<S>) {
        let gap = (candidate.distance - self.distance).abs();
        let ties = (gap * 2.0).simd_le(candidate.distance_error(rays).max(self.distance_error(rays)));
        // Between equal tags, the surface through which the ray exits a transparent solid wins, and else the first added.
        let exits = candidate.normal.dot(rays.direction).simd_gt(0.0);
        let sides_differ =
            (self.tag & TRANSPARENT).simd_ne(0) & (exits ^ self.normal.dot(rays.direction).simd_gt(0.0));
        let wins_equal = sides_differ.select(exits, candidate.primitive.simd_lt(self.primitive));
        let wins = candidate.tag.simd_eq(self.tag).select(wins_equal, candidate.tag.simd_lt(self.tag));
        let wins = (wins | self.are_backs(rays)) & !candidate.are_backs(rays);
        (candidate.mask & ties, wins)
    }

    /// The hits on the back face of a [`ONE_SIDED`] surface.
    #[inline(always)]
    pub fn are_backs(&self, rays: &Rays<Floats<S>>) -> Mask<S> {
        self.are_one_sided() & self.normal.dot(rays.direction).simd_gt(0.0)
    }

    /// The hits on either face of a [`ONE_SIDED`] surface.
    #[inline(always)]
    pub fn are_one_sided(&self) -> Mask<S> {
        self.mask & (self.tag & ONE_SIDED).simd_ne(0) & !self.inherit_tag()
    }

    /// The hits whose tag has the [`VERTEX_ATTRIBUTES`] bit.
    #[inline(always)]
    pub fn with_vertex_attributes(&self) -> Mask<S> {
        self.mask & (self.tag & VERTEX_ATTRIBUTES).simd_ne(0)
    }

    /// The lanes whose tag is [`INHERIT`], with or without [`VERTEX_ATTRIBUTES`].
    #[inline(always)]
    pub(crate) fn inherit_tag(&self) -> Mask<S> {
        (self.tag & INHERIT).simd_eq(INHERIT)
    }

    /// A cheap upper bound on the gap between a hit at `distance` and any hit that ties with it.
    #[inline(always)]
    pub(crate) fn tie_window(distance: Floats<S>) -> Floats<S> {
        (distance.abs() + 1.0) * 1e-3
    }

    /// The sum of the magnitudes that were rounded in computing each hit.
    #[inline(always)]
    pub(crate) fn magnitude(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        self.extent + rays.origin.max_abs() + self.distance.abs()
    }

    /// A bound on the distance from each hit point to the true surface. A ray that starts this far off the surface
    /// and heads away cannot self-intersect.
    #[inline(always)]
    pub fn error(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        self.magnitude(rays) * RELATIVE_ERROR
    }

    /// A bound on the error of `distance`.
    #[inline(always)]
    pub fn distance_error(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        let secant = self.normal.length() / self.normal.dot(rays.direction).abs();
        self.error(rays) * secant.simd_lt(1e6).select(secant, Floats::splat(rays.token(), 1e6))
    }
}

/// Returns zero if it makes no difference which of two surfaces with these tags wins a tie.
#[inline(always)]
pub fn tie_matters<T>(one: T, other: T) -> T
where
    T: Copy + BitXor<Output = T> + BitOr<Output = T> + BitAnd<Tag, Output = T>,
{
    (one ^ other) | (one & (ONE_SIDED | TRANSPARENT | VERTEX_ATTRIBUTES))
}
