//! The sampler, which gives low-discrepancy random numbers.
//!
//! Each decision along a path draws from its own shuffled copy of the two-dimensional Sobol sequence,
//! after Burley, "Practical Hash-based Owen Scrambling" (2020). A pixel's samples thus cover every light
//! and lens evenly, and the numbers depend only on the pixel, the sample's index and the seed.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::Vectors;
use raykiln_kernel::lanes::{self, Floats, Mask, Words};

/// A point in the unit square for each lane.
pub type Square<S> = (Floats<S>, Floats<S>);

/// The largest `f32` below 1.
pub const BELOW_ONE: f32 = 1.0_f32.next_down();

/// What a pair of numbers is for. The fields are the path's depth and the index of a light.
#[derive(Clone, Copy)]
pub enum Dimension {
    Pixel,
    Lens,
    Occlusion(usize),
    OcclusionRoulette(usize),
    Reflection(usize),
    Refraction(usize),
    Roulette(usize),
    Light(usize, usize),
    ShadowRoulette(usize, usize),
    // The path tracer calls `Sampler::advanced` at each hit, so these need no depth.
    Opacity,
    Layer,
    Scatter,
    Fresnel,
    Emitter,
    Environment,
    LightChoice,
}

impl Dimension {
    #[inline(always)]
    fn key(self) -> u32 {
        let (depth, purpose) = match self {
            Self::Lens => (0, 0),
            Self::Pixel => (1, 0),
            Self::Layer => (2, 0),
            Self::Scatter => (3, 0),
            Self::Fresnel => (4, 0),
            Self::Emitter => (5, 0),
            Self::Environment => (6, 0),
            Self::LightChoice => (7, 0),
            Self::Opacity => (8, 0),
            Self::Occlusion(depth) => (depth, 1),
            Self::Reflection(depth) => (depth, 2),
            Self::Refraction(depth) => (depth, 3),
            Self::Light(depth, light) => (depth, 4 + light),
            Self::Roulette(depth) => (depth, 1 << 20),
            Self::OcclusionRoulette(depth) => (depth, 1 << 20 | 1),
            Self::ShadowRoulette(depth, light) => (depth, 1 << 21 | light),
        };
        (purpose << 9 | depth) as u32
    }
}

/// The state of each lane: its sample's index, bit-reversed, above 16 bits of its pixel's hash.
#[derive(Clone, Copy)]
pub struct Sampler<S: Simd>(pub Words<S>);

impl<S: Simd> Sampler<S> {
    /// The first sample at each point of the image.
    #[inline(always)]
    pub fn for_pixels(x: Floats<S>, y: Floats<S>, seed: u32) -> Self {
        Self(hash(hash(x.to_bits() + seed.wrapping_mul(0x9e37_79b9)) + y.to_bits()) >> 16)
    }

    /// A sample index below 2¹⁶ for each lane, without a pixel.
    #[inline(always)]
    pub fn for_indices(simd: S, index: impl Fn(usize) -> usize) -> Self {
        Self(Words::from_fn(simd, |lane| (index(lane) as u32).reverse_bits()))
    }

    /// Combines the results of `for_pixels` and `for_indices`.
    #[inline(always)]
    pub fn with_indices(self, indices: Self) -> Self {
        Self(self.0 | indices.0)
    }

    /// The same samples with other scrambles in every dimension.
    #[inline(always)]
    pub fn advanced(self) -> Self {
        Self(self.0 & 0xffff_0000 | (self.0 + 0x9e37) & 0xffff)
    }

    /// A uniform point in the unit square.
    #[inline(always)]
    pub fn square(self, dimension: Dimension) -> Square<S> {
        let scramble = hash((self.0 & 0xffff) + dimension.key().wrapping_mul(0x9e37_79b9));
        // Multiplying by even numbers makes each bit depend only on those below it. That shuffles the
        // points, but keeps every aligned run of 2ⁿ together.
        let mut x = (self.0 & 0xffff_0000) + scramble;
        for factor in [0x6c50_b47c_u32, 0xb82f_1e52, 0xc7af_e638, 0x8d22_f6e6] {
            x ^= x * factor;
        }
        // Sobol's second dimension is Pascal's triangle, modulo 2, applied to the first.
        let mut y = x;
        for (shift, mask) in [(1_u32, 0xaaaa_aaaa_u32), (2, 0xcccc_cccc), (4, 0xf0f0_f0f0), (8, 0xff00_ff00)]
        {
            y ^= y << shift & mask;
        }
        (to_unit(x), to_unit(y ^ hash(scramble)))
    }
}

/// Maps the unit square uniformly onto the unit disk.
#[inline(always)]
pub fn disk<S: Simd>((area, turn): Square<S>) -> Square<S> {
    let ((cos, sin), radius) = (lanes::cos_sin(turn), area.sqrt());
    (cos * radius, sin * radius)
}

/// Maps the unit square uniformly onto the unit disk that is perpendicular to a unit `axis`.
#[inline(always)]
pub fn disk_around<S: Simd>(square: Square<S>, axis: Vectors<S>) -> Vectors<S> {
    let ((x, y), [first, second]) = (disk(square), axis.perpendiculars());
    first.mul_add(x, second * y)
}

/// Samples the cosine-weighted hemisphere around a unit `normal`, by Malley's method.
#[inline(always)]
pub fn cosine_hemisphere<S: Simd>(square: Square<S>, normal: Vectors<S>) -> Vectors<S> {
    let tangential = disk_around(square, normal);
    let cosine = (1.0 - tangential.length_squared()).max(0.0).sqrt();
    normal.mul_add(cosine, tangential).normalize()
}

/// Chooses among some `probabilities` that sum to 1. Returns the lanes that made each choice, the probability of each lane's
/// choice, and what is left of its `random` number, which is again uniform and stratified.
#[inline(always)]
pub fn choose<S: Simd, const N: usize>(
    random: Floats<S>,
    probabilities: [Floats<S>; N],
) -> ([Mask<S>; N], Floats<S>, Floats<S>) {
    let zero = Floats::splat(random.token(), 0.0);
    let mut chosen = [Mask::splat(random.token(), false); N];
    let (mut own, mut rest, mut sum) = (zero + 1.0, random, zero);
    // A lane takes the last possible choice that begins at or below its number, so rounding cannot leave it without one.
    for (chosen, probability) in chosen.iter_mut().zip(probabilities) {
        *chosen = probability.simd_gt(0.0) & sum.simd_le(random);
        (own, rest) = (chosen.select(probability, own), chosen.select(random - sum, rest));
        sum += probability;
    }
    let mut later = Mask::splat(random.token(), false);
    for chosen in chosen.iter_mut().rev() {
        (*chosen, later) = (*chosen & !later, later | *chosen);
    }
    (chosen, own, (rest / own).min(BELOW_ONE))
}

/// The weight of a sample with the density `own`, if another technique would give it with the density `other`.
/// See Veach and Guibas, "Optimally Combining Sampling Techniques for Monte Carlo Rendering" (1995).
#[inline(always)]
pub fn power_heuristic<S: Simd>(own: Floats<S>, other: Floats<S>) -> Floats<S> {
    let ratio = other / own;
    own.simd_gt(0.0).select(ratio.mul_add(ratio, 1.0).recip(), Floats::splat(own.token(), 1.0))
}

#[simd]
#[inline]
pub fn hash<S: Simd>(x: Words<S>) -> Words<S> {
    let x = (x ^ x >> 16) * 0x7feb_352d;
    let x = (x ^ x >> 15) * 0x846c_a68b;
    x ^ x >> 16
}

/// Converts random bits to a number from 0 to 1.
#[inline(always)]
pub fn to_unit<S: Simd>(bits: Words<S>) -> Floats<S> {
    (bits >> 8).bitcast::<i32x16<S>>().to_float::<Floats<S>>() * (1.0 / 16_777_216.0)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use raykiln_kernel::{SimdLevel, dispatch};

    use super::*;

    #[test]
    fn sixty_four_samples_fill_every_grid_of_sixty_four_cells() {
        let points: Vec<_> = dispatch!(SimdLevel::default(), simd => {
            let first = Sampler::for_pixels(Floats::splat(simd, 3.0), Floats::splat(simd, 8.0), 1);
            let point = |index| first.with_indices(Sampler::for_indices(simd, |_| index)).square(Dimension::Light(1, 2));
            (64..128).map(point).map(|(x, y)| (x[0], y[0])).collect()
        });
        for columns in [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0] {
            let cells: HashSet<_> =
                points.iter().map(|(x, y)| ((x * columns) as u32, (y * 64.0 / columns) as u32)).collect();
            assert_eq!(cells.len(), 64);
        }
    }
}
