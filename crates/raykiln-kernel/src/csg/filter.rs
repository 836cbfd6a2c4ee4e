//! The filter that decides which hits on a primitive survive CSG and clipping.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::node::{OWN_TAG, Steps};
use crate::id::is_simple;
use crate::lanes::{Floats, Mask, Words};
use crate::primitive::Primitives;
use crate::ray::RaySpace;
use crate::{Bounds, CUTTER, CsgNode, Hits, ONE_SIDED, Rays, Vector};

/// The interval of each ray that remains to be tested.
#[derive(Clone, Copy)]
pub struct Untested<'a, S: Simd> {
    pub rays: &'a Rays<Floats<S>>,
    pub space: &'a RaySpace<Floats<S>>,
    pub start: Floats<S>,
    pub end: Floats<S>,
    pub active: Mask<S>,
}

impl<S: Simd> ExtractToken for Untested<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.rays.token()
    }
}

/// Selects the parts of surfaces that remain after CSG and clipping. The default filter keeps everything.
#[derive(Clone, Debug)]
pub struct CsgFilter {
    /// Keeps only hits on the boundary of this solid, and points their normals outward.
    solid: Option<Arc<CsgNode>>,
    /// Keeps only hits that touch all of these solids.
    clips: Vec<Arc<CsgNode>>,
    /// Every hit that is kept lies within these bounds.
    pub(crate) bounds: Bounds,
}

impl Default for CsgFilter {
    fn default() -> Self {
        Self { solid: None, clips: Vec::new(), bounds: Bounds::EVERYTHING }
    }
}

impl CsgFilter {
    /// Also rejects hits outside `kept`.
    pub fn clip(&mut self, kept: CsgNode) {
        self.shrink_bounds(&kept);
        self.clips.push(Arc::new(kept));
    }

    /// Also rejects hits that are not on the boundary of `solid`.
    pub fn keep_boundary(&mut self, solid: CsgNode) {
        self.shrink_bounds(&solid);
        self.solid = Some(Arc::new(solid));
    }

    /// Returns true if [`CsgFilter::keep_boundary`] has been called.
    pub fn has_solid(&self) -> bool {
        self.solid.is_some()
    }

    fn shrink_bounds(&mut self, node: &CsgNode) {
        self.bounds = self.bounds.intersection(node.padded_bounds());
    }

    /// Returns true if the filter removes nothing.
    pub fn keeps_all(&self) -> bool {
        self.solid.is_none() && self.clips.is_empty()
    }

    pub(crate) fn stack_size(&self) -> usize {
        self.solid.iter().chain(&self.clips).map(|node| node.stack_size).max().unwrap_or(0)
    }

    /// Records the closest accepted hits on the primitive `id`.
    #[inline(always)]
    pub(crate) fn intersect<S: Simd, const ANY: bool>(
        &self,
        mut rest: Untested<S>,
        primitives: &Primitives,
        id: u32,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) -> bool {
        let mut is_hit = false;
        while rest.active.any_true() {
            is_hit |= if is_simple(id) {
                self.intersect_next::<S, true>(&mut rest, ANY, primitives, id, hits, stack)
            } else {
                self.intersect_next::<S, false>(&mut rest, ANY, primitives, id, hits, stack)
            };
        }
        is_hit
    }

    /// Tests each ray's next intersection, and leaves in `rest` the rays whose intersection was rejected. Never
    /// inlined, because the loop would then begin by loading the data for every kind of shape.
    #[simd]
    #[inline(never)]
    fn intersect_next<S: Simd, const SIMPLE: bool>(
        &self,
        rest: &mut Untested<S>,
        is_any_hit: bool,
        primitives: &Primitives,
        id: u32,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) -> bool {
        let Untested { rays, space, start, end, active } = *rest;
        rest.active = Mask::splat(rays.token(), false);
        let found = if SIMPLE {
            primitives.simple_hits(id, &space.starting_at(start), active)
        } else {
            primitives.compound_hits::<S, false>(id, &Rays { start, end, active, ..*rays }, stack)
        };
        let Some(mut found) = found else { return false };
        let active = found.mask & found.distance.simd_le(end);
        if !active.any_true() {
            return false;
        }
        let step = found.distance_error(rays);
        let across = Rays { start: found.distance - step, end: found.distance + step, active, ..*rays };
        self.apply(&across, &mut found, stack);
        (rest.start, rest.active) = (across.end, active & !found.mask & across.end.simd_gt(start));

        found.mask.any_true()
            && if is_any_hit { hits.record::<true>(rays, &found) } else { hits.record::<false>(rays, &found) }
    }

    /// Removes rejected hits, and sets the normals and tags of the others. `across` holds a short segment through
    /// each hit.
    #[inline(always)]
    fn apply<S: Simd>(&self, across: &Rays<Floats<S>>, hits: &mut Hits<S>, stack: &mut [u32]) {
        let steps = &Steps::new(across);
        hits.mask = across.active;
        for clip in &self.clips {
            let sides = clip.sides(hits.mask, steps, stack);
            hits.mask &= sides.before | sides.after;
            if !hits.mask.any_true() {
                return;
            }
        }
        if let Some(solid) = &self.solid {
            let sides = solid.sides(hits.mask, steps, stack);
            hits.mask &= sides.before ^ sides.after;
            let faces_inward = hits.normal.dot(across.direction).simd_gt(0.0) ^ sides.before;
            hits.normal = Vector::select(faces_inward, -hits.normal, hits.normal);
            let zero = Words::splat(across.token(), 0);
            let is_retagged = !sides.tag.simd_eq(OWN_TAG);
            hits.tag = is_retagged.select(sides.tag, hits.tag);
            hits.tag_depth = is_retagged.select(zero, hits.tag_depth);
            let are_cuts = hits.mask & (hits.tag & CUTTER).simd_ne(0) & !hits.inherit_tag();
            if are_cuts.any_true() {
                let inner = solid.tag_at(are_cuts, steps, stack);
                let is_found = are_cuts & inner.simd_ne(OWN_TAG);
                hits.tag = is_found.select(inner, are_cuts.select(hits.tag & !CUTTER, hits.tag));
                hits.tag_depth = is_found.select(zero, hits.tag_depth);
            }
        }
        hits.tag = hits.are_one_sided().select(hits.tag & !ONE_SIDED, hits.tag);
    }
}
