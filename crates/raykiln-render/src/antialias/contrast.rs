//! Edge and noise detection: finds the pixels that need more samples.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{Floats, LANES, Mask};

use super::CONTRAST;
use super::perception::Perception;
use crate::film::TILE;

/// The side of a tile with a border of one pixel, which makes its result independent of the other tiles.
pub const SPAN: usize = TILE + 2;

/// A pixel is noisy if it differs this much from the mean of two opposite neighbors, which it never does on a gradient.
const NOISE: f32 = 0.005;

/// More samples would not change a pixel on a linear gradient, but one that is steeper than this may be two edges.
const STEEP: f32 = 4.0 * CONTRAST;

/// The pixels in one SIMD vector of channels.
const PIXELS: usize = LANES / 4;

/// Clears the bit of each pixel that needs no more samples, in each row of a tile. `values` is scratch memory.
///
/// A straight edge through a pixel always separates it from a horizontal or vertical neighbor. So a pixel that
/// differs only from a diagonal neighbor is kept only if that neighbor is part of a thin feature.
#[simd]
pub fn keep_edges<S: Simd>(
    simd: S,
    means: &[Vec4],
    perception: Perception,
    is_stochastic: bool,
    values: &mut [Vec4],
    rows: &mut [u32],
) {
    for (value, mean) in values.as_chunks_mut::<PIXELS>().0.iter_mut().zip(means.as_chunks::<PIXELS>().0) {
        perception.value(Floats::from_slice(simd, cast_slice(mean))).store_slice(cast_slice_mut(value));
    }
    let (values, max_curvature) =
        (cast_slice(values), if is_stochastic { 2.0 * NOISE } else { 0.75 * CONTRAST });
    // Pixels outside the tile count as thin features.
    let (mut at_corners, mut thin) = ([0; TILE], [u32::MAX; SPAN]);
    for (y, row) in rows.iter_mut().enumerate().filter(|it| *it.1 != 0) {
        let (mut at_sides, mut thin_here) = (0, 0);
        for x in (0..TILE).step_by(PIXELS) {
            let at = (y + 1) * SPAN + x + 1;
            let (across, down) = (Line::through(simd, values, at, 1), Line::through(simd, values, at, SPAN));
            let (rising, falling) =
                (Line::through(simd, values, at, SPAN - 1), Line::through(simd, values, at, SPAN + 1));
            at_sides |= pixels(across.is_uneven(max_curvature) | down.is_uneven(max_curvature)) << x;
            at_corners[y] |= pixels(rising.is_uneven(max_curvature) | falling.is_uneven(max_curvature)) << x;
            thin_here |=
                pixels(across.is_peak() | down.is_peak() | rising.is_peak() | falling.is_peak()) << x;
        }
        (at_corners[y], thin[y + 1]) = (at_corners[y] & *row, thin_here);
        *row &= at_sides;
    }
    for (y, row) in rows.iter_mut().enumerate() {
        let beside = thin[y] | thin[y + 2];
        *row |= at_corners[y]
            & if is_stochastic { u32::MAX } else { beside << 1 | beside >> 1 | 1 | 1 << (TILE - 1) };
    }
}

/// How two opposite neighbors differ from some pixels, channel by channel.
struct Line<S: Simd>(Floats<S>, Floats<S>);

impl<S: Simd> Line<S> {
    #[inline(always)]
    fn through(simd: S, values: &[f32], at: usize, step: usize) -> Self {
        let own = Floats::from_slice(simd, &values[4 * at..][..LANES]);
        let before = Floats::from_slice(simd, &values[4 * (at - step)..][..LANES]);
        Self(before - own, Floats::from_slice(simd, &values[4 * (at + step)..][..LANES]) - own)
    }

    #[inline(always)]
    fn is_uneven(&self, max_curvature: f32) -> Mask<S> {
        (self.0 + self.1).abs().simd_gt(max_curvature) | self.0.abs().max(self.1.abs()).simd_gt(STEEP)
    }

    #[inline(always)]
    fn is_peak(&self) -> Mask<S> {
        self.0.min(self.1).max(-self.0.max(self.1)).simd_gt(CONTRAST / 2.0)
    }
}

/// A bit for each pixel that has any channel set.
#[inline(always)]
fn pixels<S: Simd>(channels: Mask<S>) -> u32 {
    let bits = channels.to_bitmask() as u32;
    let pairs = bits | bits >> 1;
    let any = (pairs | pairs >> 2) & 0x1111;
    // The product gathers bits 0, 4, 8 and 12 at 12 to 15.
    ((any * 0x1248) >> 12) & 15
}
