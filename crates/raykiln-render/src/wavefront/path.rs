//! The state that a path carries from one bounce to the next.

use fearless_simd::prelude::*;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{Vector, Vectors};

use crate::sampler::Sampler;

/// The most slots that one batch can accumulate into.
pub const SLOTS: u32 = 1 << 16;

/// The bit of a path's `state` which says that the path has not been reflected.
const UNREFLECTED: u32 = 1 << 31;

/// The bit which says that the path has been scattered by a lobe that is not perfectly specular.
const DIFFUSED: u32 = 1 << 30;

/// Where each path last scattered, which multiple importance sampling needs once its ray finds a light.
#[derive(Clone, Copy)]
pub struct LastVertex<S: Simd> {
    /// The probability density of the ray's direction. It is 0 for the camera and for perfectly specular lobes.
    pub pdf: Floats<S>,
    /// See [`Receivers::normal`](crate::light::Receivers::normal).
    pub normal: Vectors<S>,
    /// How far behind the ray's origin the vertex lies. It is 0 unless the ray has passed straight through a surface.
    pub distance: Floats<S>,
}

impl<S: Simd> LastVertex<S> {
    #[inline(always)]
    pub fn camera(simd: S) -> Self {
        let zero = Vector::zero(simd);
        Self { pdf: zero.x, normal: zero, distance: zero.x }
    }
}

/// A path in each lane.
#[derive(Clone, Copy)]
pub struct Paths<S: Simd> {
    pub throughput: Vectors<S>,
    /// From the top: the `UNREFLECTED` and `DIFFUSED` bits, the number of bounces, and the slot. One word keeps the queues small.
    state: Words<S>,
    pub sampler: Sampler<S>,
    /// The id that [`Media`](crate::medium::Media) gave to the medium that the ray travels through.
    pub medium: Words<S>,
}

impl<S: Simd> Paths<S> {
    #[inline(always)]
    pub fn from_camera(
        throughput: Vectors<S>,
        slot: Words<S>,
        sampler: Sampler<S>,
        medium: Words<S>,
    ) -> Self {
        Self { throughput, state: slot | UNREFLECTED, sampler, medium }
    }

    /// The index of the pixel that each path accumulates into.
    #[inline(always)]
    pub fn slot(&self) -> Words<S> {
        self.state & (SLOTS - 1)
    }

    pub fn set_slot(&mut self, lane: usize, slot: u32) {
        self.state[lane] = self.state[lane] & !(SLOTS - 1) | slot;
    }

    /// The paths that have not been reflected.
    #[inline(always)]
    pub fn are_unreflected(&self) -> Mask<S> {
        self.state.simd_ge(UNREFLECTED)
    }

    /// The paths that have made fewer than `limit` bounces.
    #[inline(always)]
    pub fn bounces_below(&self, limit: u32) -> Mask<S> {
        (self.state & (DIFFUSED - 1)).simd_lt(limit * SLOTS)
    }

    /// The same paths with a share of their throughput.
    #[inline(always)]
    pub fn scaled(&self, share: Floats<S>) -> Self {
        Self { throughput: self.throughput * share, ..*self }
    }

    /// The paths after a reflection with this weight.
    #[inline(always)]
    pub fn reflected(&self, weight: Vectors<S>) -> Self {
        Self { throughput: self.throughput * weight, state: (self.state + SLOTS) & !UNREFLECTED, ..*self }
    }

    /// The paths after a refraction into a `medium`. It counts as a bounce except where it `is_free`.
    #[inline(always)]
    pub fn refracted(&self, weight: Vectors<S>, medium: Words<S>, is_free: Mask<S>) -> Self {
        let state = is_free.select(self.state, self.state + SLOTS);
        Self { throughput: self.throughput * weight, state, medium, ..*self }
    }

    /// The paths that have been scattered by a lobe that is not perfectly specular.
    #[inline(always)]
    pub fn are_diffused(&self) -> Mask<S> {
        (self.state & DIFFUSED).simd_ne(0)
    }

    /// Counts a bounce of the paths that are `scattered`. `diffused` says that the lobe was not perfectly specular.
    #[inline(always)]
    pub fn add_bounce(&mut self, scattered: Mask<S>, reflected: Mask<S>, diffused: Mask<S>) {
        self.state = scattered.select(self.state + SLOTS, self.state);
        self.state = reflected.select(self.state & !UNREFLECTED, self.state);
        self.state = diffused.select(self.state | DIFFUSED, self.state);
    }

    #[inline(always)]
    pub(super) fn to_fields(self) -> [Floats<S>; 6] {
        let Vector { x, y, z } = self.throughput;
        [x, y, z, self.state.bitcast(), self.sampler.0.bitcast(), self.medium.bitcast()]
    }

    #[inline(always)]
    pub(super) fn from_fields([x, y, z, state, sampler, medium]: [Floats<S>; 6]) -> Self {
        let sampler = Sampler(sampler.to_bits());
        Self { throughput: Vector::new(x, y, z), state: state.to_bits(), sampler, medium: medium.to_bits() }
    }

    /// Adds some radiance, times the throughput, to the pixel of each active path.
    #[inline(always)]
    pub fn accumulate(&self, active: Mask<S>, radiance: Vectors<S>, pixels: &mut [Vec4]) {
        self.add_to_pixels(active, radiance * self.throughput, Floats::splat(active.token(), 0.0), pixels);
    }

    /// Adds a color and a transparency to the pixel of each active path.
    #[inline(always)]
    pub fn add_to_pixels(
        &self,
        active: Mask<S>,
        color: Vectors<S>,
        transparency: Floats<S>,
        pixels: &mut [Vec4],
    ) {
        let values: [Vec4; LANES] = bytemuck::cast(lanes::rows([color.x, color.y, color.z, transparency]));
        let slot = self.slot();
        if active.all_true() && slot.simd_eq(slot[0]).all_true() {
            let sum = |&[a, b, c, d]: &[Vec4; 4]| (a + b) + (c + d);
            pixels[slot[0] as usize] += values.as_chunks().0.iter().map(sum).sum::<Vec4>();
        } else if active.all_true() {
            slot.iter().zip(values).for_each(|(&slot, value)| pixels[slot as usize] += value);
        } else {
            for lane in lanes::each(active) {
                pixels[slot[lane] as usize] += values[lane];
            }
        }
    }
}
