//! The transmittance of incoherent shadow rays through uniform filters. Their hits arrive with a different ray in each lane.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{BUNDLE, Hits, Rays};
use raykiln_scene::{Color, limits};

use super::filters::passed_by_filters;
use crate::material::{MaterialGroups, MaterialTable};
use crate::texture::lane_of;

/// A hit is compared with this many earlier ones. Surfaces that coincide have overlapping boxes, so they are found together.
const RECENT_HITS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Occluded,
    /// The ray has met something that needs more care, and must be traced again.
    Unresolved,
}

/// The product of the filters that one ray has hit so far.
#[derive(Clone, Copy)]
pub struct RayProduct {
    pub transmittance: Color,
    pub outcome: Outcome,
    cutoff: f32,
    count: usize,
    distances: [f32; RECENT_HITS],
}

impl RayProduct {
    pub const fn new(cutoff: f32) -> Self {
        Self {
            transmittance: Color::ONE,
            outcome: Outcome::Passes,
            cutoff,
            count: 0,
            distances: [f32::MAX; RECENT_HITS],
        }
    }

    /// Multiplies by a filter. Surfaces that coincide within `error` must count once, which is left to the caller.
    #[inline(always)]
    fn add(&mut self, passed: Color, distance: f32, error: f32) {
        let is_repeated =
            self.distances.iter().fold(false, |any, earlier| any | ((earlier - distance).abs() <= error));
        if is_repeated {
            self.outcome = Outcome::Unresolved;
            return;
        }
        self.distances[self.count % RECENT_HITS] = distance;
        self.count += 1;
        self.transmittance =
            (self.transmittance * passed).clamp(Color::splat(-limits::WEIGHT), Color::splat(limits::WEIGHT));
        if self.transmittance.abs().max_element() <= self.cutoff {
            self.outcome = Outcome::Occluded;
        }
    }
}

/// Adds some hits to the products of their rays, and returns the lanes whose rays still pass.
#[simd]
pub fn add_hits<S: Simd>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    indices: &[u32; LANES],
    materials: &MaterialTable,
    are_all_air: bool,
    products: &mut [RayProduct; BUNDLE * LANES],
) -> Mask<S> {
    let groups = MaterialGroups::new(materials, hits);
    let (filters, occluders) =
        (groups.mask(|it| it.is_uniform_filter(are_all_air)), groups.mask(|it| it.is_occluder));
    let (passed, errors) = (passed_by_filters(&groups, hits, materials), hits.distance_error(rays));
    let mut passing = 0;
    for lane in lanes::each(hits.mask) {
        let product = &mut products[indices[lane] as usize % (BUNDLE * LANES)];
        match product.outcome {
            Outcome::Passes if filters.test(lane) => {
                product.add(lane_of(&passed, lane), hits.distance[lane], errors[lane])
            }
            Outcome::Passes if occluders.test(lane) => product.outcome = Outcome::Occluded,
            Outcome::Passes => product.outcome = Outcome::Unresolved,
            _ => {}
        }
        passing |= u64::from(product.outcome == Outcome::Passes) << lane;
    }
    Mask::from_bitmask(rays.token(), passing)
}
