//! The queue between stream traversal and primitive intersection.

use fearless_simd::prelude::*;

use crate::BUNDLE;
use crate::lanes::{self, LANES, Mask, Words};

/// The number of rays in a bundle. A ray's id is `packet * LANES + lane`.
pub const RAYS: usize = BUNDLE * LANES;

/// Twice the number of entries that one round of traversal can add, because a leaf may hold two primitives.
const CAPACITY: usize = 2 * RAYS * LANES;

/// Pairs of a leaf id, whose top bit may be set, and a ray id. Each array has a spare packet at its end, so appending needs no length check.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct LeafQueue {
    pub(super) ids: [u32; CAPACITY + LANES],
    rays: [u32; CAPACITY + LANES],
    pub length: usize,
}

impl LeafQueue {
    pub const EMPTY: Self = Self { ids: [0; CAPACITY + LANES], rays: [0; CAPACITY + LANES], length: 0 };

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, ids: Words<S>, rays: Words<S>, chosen: Mask<S>) {
        lanes::pack(ids, chosen, &mut self.ids[self.length.min(CAPACITY)..]);
        lanes::pack(rays, chosen, &mut self.rays[self.length.min(CAPACITY)..]);
        self.length += lanes::count(chosen);
    }

    /// Appends one id for each of the `chosen` rays.
    #[inline(always)]
    pub fn push_shared<S: Simd>(&mut self, id: u32, rays: Words<S>, chosen: Mask<S>) {
        self.ids[self.length.min(CAPACITY)..][..LANES].fill(id);
        lanes::pack(rays, chosen, &mut self.rays[self.length.min(CAPACITY)..]);
        self.length += lanes::count(chosen);
    }

    /// Each id, and its ray.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.ids[..self.length].iter().copied().zip(self.rays.iter().copied())
    }

    /// Writes the `chosen` leaves of one ray at position `at`, and returns the next free position.
    #[inline(always)]
    pub fn write_ray<S: Simd>(&mut self, at: usize, ids: Words<S>, ray: u32, chosen: Mask<S>) -> usize {
        lanes::pack(ids, chosen, &mut self.ids[at.min(CAPACITY)..]);
        self.rays[at.min(CAPACITY)..][..LANES].fill(ray);
        at + lanes::count(chosen)
    }

    /// The leaf id at a position. Past the end it is arbitrary.
    #[inline(always)]
    pub fn id(&self, at: usize) -> u32 {
        self.ids[at.min(CAPACITY)]
    }

    /// Repeats the first entry after the last, so that the spare lanes of a partial packet hold valid ids.
    #[inline(always)]
    pub fn pad(&mut self) {
        let (id, ray) = (self.ids[0], self.rays[0]);
        self.ids[self.length.min(CAPACITY)..][..LANES].fill(id);
        self.rays[self.length.min(CAPACITY)..][..LANES].fill(ray);
    }

    /// The 16 leaf ids and ray ids from `first` on, and the mask of those that are in the queue.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, first: usize) -> (&[u32; LANES], &[u32; LANES], Mask<S>) {
        let [ids, rays] = [&self.ids, &self.rays].map(|all| &all[first.min(CAPACITY)..].as_chunks().0[0]);
        (ids, rays, lanes::first_lanes(simd, self.length - first))
    }
}
