//! Lists of leaves, each with a ray that has reached it.

use fearless_simd::prelude::*;

use crate::BUNDLE;
use crate::lanes::{self, LANES, Mask, Words};

/// The rays in a bundle. Each is known by `packet * LANES + lane`.
pub const RAYS: usize = BUNDLE * LANES;

/// Twice the visits that one round of a swarm can add, since a leaf may hold two primitives.
const MOST_VISITS: usize = 2 * RAYS * LANES;

/// Each array has room for a whole packet past its end, so that adding to it takes no test.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Visits {
    pub(super) ids: [u32; MOST_VISITS + LANES],
    rays: [u32; MOST_VISITS + LANES],
    pub length: usize,
}

impl Visits {
    pub const NONE: Self = Self { ids: [0; MOST_VISITS + LANES], rays: [0; MOST_VISITS + LANES], length: 0 };

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, ids: Words<S>, rays: Words<S>, chosen: Mask<S>) {
        lanes::pack(ids, chosen, &mut self.ids[self.length.min(MOST_VISITS)..]);
        lanes::pack(rays, chosen, &mut self.rays[self.length.min(MOST_VISITS)..]);
        self.length += lanes::count(chosen);
    }

    /// Puts the visits of one ray `at` a place, and returns the next place.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, at: usize, ids: Words<S>, ray: u32, chosen: Mask<S>) -> usize {
        lanes::pack(ids, chosen, &mut self.ids[at.min(MOST_VISITS)..]);
        self.rays[at.min(MOST_VISITS)..][..LANES].fill(ray);
        at + lanes::count(chosen)
    }

    /// Repeats the first visit after the last, so that a packet that is not full is harmless to test.
    #[inline(always)]
    pub fn pad(&mut self) {
        let (id, ray) = (self.ids[0], self.rays[0]);
        self.ids[self.length.min(MOST_VISITS)..][..LANES].fill(id);
        self.rays[self.length.min(MOST_VISITS)..][..LANES].fill(ray);
    }

    /// The ids and the rays from `first` on, and the lanes that hold any.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, first: usize) -> (&[u32; LANES], &[u32; LANES], Mask<S>) {
        let [ids, rays] = [&self.ids, &self.rays].map(|all| &all[first.min(MOST_VISITS)..].as_chunks().0[0]);
        (ids, rays, lanes::first_lanes(simd, self.length - first))
    }
}
