//! The transmittance of shadow rays through uniform filters: transparent surfaces whose order does not matter.
//!
//! One traversal finds all of a ray's hits, whereas visiting them in order takes a traversal for each.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{Floats, Mask, Words};
use raykiln_kernel::{Hits, Rays, Vector, Vectors};

use super::with_opacity;
use crate::bsdf::clamp_weight;
use crate::material::{MaterialGroups, MaterialTable};

/// Each hit is compared with all the earlier ones, so a ray with more hits than this is traced in order instead.
const MAX_HITS: usize = 1024;

/// The product of the filters that a packet has hit so far.
pub struct FilterProduct<S: Simd> {
    pub transmittance: Vectors<S>,
    /// The rays that still carry light.
    pub active: Mask<S>,
    /// The rays that must be traced in order after all.
    pub unresolved: Mask<S>,
    /// The distances and materials of the hits, so that coincident surfaces count once.
    distances: Vec<Floats<S>>,
    materials: Vec<Words<S>>,
}

impl<S: Simd> FilterProduct<S> {
    pub fn new(simd: S) -> Self {
        let none = Mask::splat(simd, false);
        let transmittance = Vector::one(simd);
        Self { transmittance, active: none, unresolved: none, distances: Vec::new(), materials: Vec::new() }
    }

    /// Starts on another packet.
    #[inline(always)]
    pub fn reset(&mut self, active: Mask<S>) {
        self.transmittance = Vector::one(active.token());
        (self.active, self.unresolved) = (active, Mask::splat(active.token(), false));
        self.distances.clear();
        self.materials.clear();
    }

    /// Multiplies by the filters at some hits. Returns the rays whose transmittance is still above `cutoff`.
    #[simd]
    pub fn add(
        &mut self,
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
        materials: &MaterialTable,
        are_all_air: bool,
        cutoff: Floats<S>,
    ) -> Mask<S> {
        let groups = MaterialGroups::new(materials, hits);
        let filters = groups.mask(|it| it.is_uniform_filter(are_all_air));
        if (hits.mask & !filters).any_true() {
            self.unresolved |= hits.mask & !filters & !groups.mask(|it| it.is_occluder);
            self.active &= filters | !hits.mask;
        }
        let repeats = self.repeats(hits, materials.indices(hits.tag, hits.mask), hits.distance_error(rays));
        let product = clamp_weight(self.transmittance * passed_by_filters(&groups, hits, materials));
        self.transmittance.set_where(filters & !repeats, product);
        self.active &= !self.unresolved & self.transmittance.max_abs().simd_gt(cutoff);
        self.active
    }

    /// Records some hits, and returns those that lie within `error` of an earlier one.
    #[inline(always)]
    fn repeats(&mut self, hits: &Hits<S>, materials: Words<S>, error: Floats<S>) -> Mask<S> {
        let never = Floats::splat(error.token(), f32::MAX);
        let mut gap = never;
        for &earlier in &self.distances {
            gap = gap.min((earlier - hits.distance).abs());
        }
        let repeats = hits.mask & gap.simd_le(error);
        if repeats.any_true() {
            // Only the kernel's rule for ties can choose between different materials.
            for (&earlier, &material) in self.distances.iter().zip(&self.materials) {
                self.unresolved |=
                    repeats & (earlier - hits.distance).abs().simd_le(error) & material.simd_ne(materials);
            }
        }
        if self.distances.len() == MAX_HITS {
            self.unresolved |= self.active;
        }
        if (hits.mask & !repeats).any_true() {
            self.distances.push(hits.mask.select(hits.distance, never));
            self.materials.push(materials);
        }
        repeats
    }
}

/// The light that passes at each hit, if its material is a uniform filter.
#[inline(always)]
pub fn passed_by_filters<S: Simd>(
    groups: &MaterialGroups<S>,
    hits: &Hits<S>,
    materials: &MaterialTable,
) -> Vectors<S> {
    let passed = groups.color(|it| it.phong.transmission().color);
    match materials.opacity(groups, hits) {
        Some(opacity) => with_opacity(passed, opacity),
        None => passed,
    }
}
