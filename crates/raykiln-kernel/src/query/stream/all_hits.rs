//! Finds every hit of some incoherent rays in one stream traversal.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{OCCLUDED, StreamQuery};
use crate::bvh::traverse::RAYS;
use crate::lanes::{self, Floats, LANES, Mask};
use crate::primitive::STREAMED;
use crate::ray::RaySpace;
use crate::{BUNDLE, Geometry, Hits, Rays};

/// Gets some hits, their rays, and the index of each of those in the bundle, which is `packet * LANES + lane`. A ray may
/// be in several lanes. Returns the lanes whose rays should continue.
pub type VisitHits<'a, S> = &'a mut dyn FnMut(&Hits<S>, &Rays<Floats<S>>, &[u32; LANES]) -> Mask<S>;

impl StreamQuery {
    /// Visits the hits in no particular order. Returns a bit for each ray that was left unfinished, because it overflowed
    /// its stack or reached a primitive that cannot be streamed.
    #[simd]
    #[inline(never)]
    pub fn visit_hits<S: Simd>(
        &mut self,
        simd: S,
        geometry: &Geometry,
        bundle: &[Rays<Floats<S>>],
        visit: VisitHits<S>,
    ) -> [u16; BUNDLE] {
        for (packet, rays) in bundle.iter().enumerate() {
            self.add_packet(rays, packet);
        }
        while !self.traversal.is_done() {
            self.traversal.intersect_nodes::<S, true>(simd, &geometry.bvh, &mut self.leaves);
            self.visit_leaves(simd, geometry, visit);
            self.traversal.pop_nodes::<S, true>(simd, &geometry.bvh);
        }
        self.traversal.overflowed
    }

    #[inline(always)]
    fn visit_leaves<S: Simd>(&mut self, simd: S, geometry: &Geometry, visit: VisitHits<S>) {
        let mut sorted = 0;
        for kind in (0..STREAMED).filter(|&kind| geometry.primitives.count(kind) > 0) {
            sorted += self.select_kind(simd, kind);
            for first in (0..self.same_kind.length).step_by(LANES) {
                self.visit_pairs(simd, geometry, kind, first, visit);
            }
        }
        if sorted < self.leaves.length {
            self.select_kind(simd, STREAMED);
            for (_, ray) in self.same_kind.iter() {
                let ray = ray as usize % RAYS;
                self.traversal.overflowed[ray / LANES] |= 1 << (ray % LANES);
                self.traversal.ends[ray] = OCCLUDED;
            }
        }
        self.leaves.length = 0;
    }

    /// Visits the hits of up to 16 pairs of a ray and a primitive. A curved primitive may have several.
    #[inline(always)]
    fn visit_pairs<S: Simd>(
        &mut self,
        simd: S,
        geometry: &Geometry,
        kind: u32,
        first: usize,
        visit: VisitHits<S>,
    ) {
        let (ids, ray_ids, active) = self.same_kind.packet(simd, first);
        let mut rays = Rays { end: self.ends::<S, true>(simd, ray_ids), ..self.rays(ray_ids, active) };
        let mut space = RaySpace::new(&rays);
        while let Some(mut found) = geometry.primitives.intersect_per_lane(kind, ids, &space, rays.active) {
            found.mask &= found.distance.simd_le(rays.end);
            if !found.mask.any_true() {
                return;
            }
            let continues = visit(&found, &rays, ray_ids);
            for lane in lanes::each(found.mask & !continues) {
                self.traversal.ends[ray_ids[lane] as usize % RAYS] = OCCLUDED;
            }
            let beyond = found.distance + found.distance_error(&rays);
            rays.active = found.mask & continues & beyond.simd_gt(space.start);
            space.start = beyond;
            if crate::id::can_pair(kind) || !rays.active.any_true() {
                return;
            }
        }
    }
}
