//! SIMD types with 16 lanes at every CPU level, and vectorized math functions.
//!
//! A function over lanes must be `#[inline(always)]` or `#[simd]`. Any other function is compiled for the baseline
//! CPU and makes a call for each SIMD instruction. A helper with many callers should be `#[simd] #[inline]`: LLVM
//! then simplifies it once before inlining, whereas `#[inline(always)]` copies it unsimplified into every caller.

use std::fmt::Debug;
use std::ops::Index;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, f64x8, i32x16, mask32x16, u32x16};
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};

/// The number of rays in a packet, and of children in a BVH node.
pub const LANES: usize = 16;

/// An `f32` for each lane.
pub type Floats<S> = f32x16<S>;
/// An id or a bit pattern for each lane.
pub type Words<S> = u32x16<S>;
/// A boolean for each lane.
pub type Mask<S> = mask32x16<S>;

/// `f32` or `f64`: the precision in which a shape is stored.
pub trait Scalar: SimdFloatElement + From<i16> {
    /// A 3D point or vector in this precision.
    type Point: Copy + Debug + Default + Send + Sync + Index<usize, Output = Self>;

    /// Rounds a constant to this precision.
    fn of(value: f64) -> Self;
}

impl Scalar for f32 {
    type Point = Vec3;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Scalar for f64 {
    type Point = DVec3;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

/// A SIMD vector of either precision, so that each intersection test is written once for `f32` and `f64`.
pub trait Real: SimdFloat<Self::Level, Element: Scalar> {
    /// The CPU level.
    type Level: Simd;

    /// `value` in every lane, at the CPU level of `self`.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.token(), Scalar::of(value))
    }

    /// Gathers a `row` of four values for each lane, and transposes the rows into four vectors.
    #[inline(always)]
    fn columns(simd: Self::Level, row: impl Fn(usize) -> [Self::Element; 4]) -> [Self; 4] {
        std::array::from_fn(|column| Self::from_fn(simd, |lane| row(lane)[column]))
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Level = S;

    /// Loads whole rows and shuffles them, which takes a third of the instructions of loading each value.
    #[inline(always)]
    fn columns(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let (a, b, c, d) = (
            four_rows(simd, &row, 0),
            four_rows(simd, &row, 4),
            four_rows(simd, &row, 8),
            four_rows(simd, &row, 12),
        );
        let (low, high) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
        [x, y, z, w]
    }
}

#[inline(always)]
fn four_rows<S: Simd>(simd: S, row: &impl Fn(usize) -> [f32; 4], first: usize) -> Floats<S> {
    let low = f32x4::load_array(simd, row(first)).combine(f32x4::load_array(simd, row(first + 1)));
    low.combine(f32x4::load_array(simd, row(first + 2)).combine(f32x4::load_array(simd, row(first + 3))))
}

impl<S: Simd> Real for f64x8<S> {
    type Level = S;
}

/// A single point in the precision of the lanes `F`.
pub type Point<F> = <<F as SimdBase<<F as Real>::Level>>::Element as Scalar>::Point;

/// The index of each lane: 0 to 15.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> Words<S> {
    Words::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// A mask of the first `count` lanes, or of all lanes if `count` exceeds 16.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    lane_numbers(simd).simd_lt(count.min(LANES) as u32)
}

/// A mask of one lane.
#[inline(always)]
pub fn only<S: Simd>(simd: S, lane: usize) -> Mask<S> {
    Mask::from_bitmask(simd, 1 << (lane % LANES))
}

/// The number of lanes that are set.
#[inline(always)]
pub fn count<S: Simd>(mask: Mask<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// The indices of the lanes that are set, in ascending order.
#[inline(always)]
pub fn each<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() as u32;
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES)?;
            bits &= bits - 1;
            Some(lane)
        },
    )
}

/// Each distinct value among the `active` lanes, with the lanes that hold it.
#[inline(always)]
pub fn distinct<S: Simd>(values: Words<S>, mut active: Mask<S>) -> impl Iterator<Item = (u32, Mask<S>)> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let value = values[each(active).next()?];
            let lanes = active & values.simd_eq(value);
            active &= !lanes;
            Some((value, lanes))
        },
    )
}

/// Transposes four vectors into a row for each lane. The inverse of [`Real::columns`].
#[inline(always)]
pub fn rows<S: Simd>([x, y, z, w]: [Floats<S>; 4]) -> [[f32; 4]; LANES] {
    let (even, odd) = (x.interleave(z), y.interleave(w));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    bytemuck::cast([*low.0, *low.1, *high.0, *high.1])
}

/// Compresses the `chosen` lanes into the start of `places`, which must have at least 16 elements. The rest of
/// those 16 may be overwritten.
#[inline(always)]
pub fn pack<S: Simd>(values: Words<S>, chosen: Mask<S>, places: &mut [u32]) {
    let places = &mut places[..LANES];
    if S::u32s::LEN == LANES {
        return values.compress(chosen).store_slice(places);
    }
    // With narrower registers, two overlapping stores are cheaper than shifting one half into the other.
    let ((low, high), (in_low, in_high)) = (values.split(), values.token().split_mask32x16(chosen));
    low.compress(in_low).store_slice(&mut places[..LANES / 2]);
    high.compress(in_high).store_slice(&mut places[in_low.to_bitmask().count_ones() as usize..][..LANES / 2]);
}

/// `base` to the power `exponent`, to about five digits. A base at or below zero is treated as a tiny positive
/// number.
#[inline(always)]
pub fn pow<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    exp2(log2(base.max(f32::MIN_POSITIVE)) * exponent)
}

/// The binary logarithm of a positive number.
#[simd]
#[inline]
fn log2<S: Simd>(x: Floats<S>) -> Floats<S> {
    // Centering the mantissa on 1 keeps the relative error small near 1, which large exponents require.
    const ROOT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
    let bits = x.bitcast::<i32x16<S>>() - ROOT_HALF;
    let mantissa: Floats<S> = ((bits & 0x7f_ffff) + ROOT_HALF).bitcast();
    // ln(m) = 2 atanh(z), whose series converges fast.
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(z * z, [1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0]);
    (z * (2.0 * std::f32::consts::LOG2_E)).mul_add(series, (bits >> 23).to_float::<Floats<S>>())
}

/// Two to the power `x`, clamped to between 2^-60 and 2^60 so that products do not become subnormal.
#[simd]
#[inline]
pub fn exp2<S: Simd>(x: Floats<S>) -> Floats<S> {
    let x = x.max(-60.0).min(60.0);
    let whole = x.round_ties_even();
    let taylor = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 1.0 / 2.0, 1.0, 1.0];
    let fraction = polynomial((x - whole) * std::f32::consts::LN_2, taylor);
    (fraction.bitcast::<i32x16<S>>() + (whole.to_int::<i32x16<S>>() << 23)).bitcast()
}

/// The cosine and sine of an angle given in turns from 0 to 1, to about four digits.
#[simd]
#[inline]
pub fn cos_sin<S: Simd>(turn: Floats<S>) -> (Floats<S>, Floats<S>) {
    // Evaluate the series at half the angle, shifted by a quarter turn, where they converge fast.
    let x = (turn - 0.5) * std::f32::consts::PI;
    let sin = x * polynomial(x * x, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cos = polynomial(x * x, [1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -1.0 / 2.0, 1.0]);
    (sin * sin - cos * cos, sin * cos * -2.0)
}

/// The angle of a point from the x axis, from -π to π, to about five digits.
#[simd]
#[inline]
pub fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    use std::f32::consts::{FRAC_PI_2, PI};
    let slope = y.abs().min(x.abs()) / y.abs().max(x.abs()).max(f32::MIN_POSITIVE);
    // The series converges fast on half the angle.
    let half = slope / (slope.mul_add(slope, 1.0).sqrt() + 1.0);
    let angle = half * polynomial(half * half, [2.0 / 9.0, -2.0 / 7.0, 2.0 / 5.0, -2.0 / 3.0, 2.0]);
    let angle = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(0.0).select(PI - angle, angle).copysign(y)
}

/// `value` in the lanes of `mask`, and 0 in the rest.
#[inline(always)]
pub fn masked<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, Floats::splat(mask.token(), 0.0))
}

/// Clamps to the range from 0 to 1.
#[inline(always)]
pub fn saturate<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

/// The fractional part, `value - floor(value)`.
#[simd]
#[inline]
pub fn fraction<S: Simd>(value: Floats<S>) -> Floats<S> {
    value - value.floor()
}

/// Horner's rule, with the highest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = Floats::splat(x.token(), coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SimdLevel, dispatch};

    #[test]
    fn cos_sin_agrees_with_the_standard_library() {
        for turn in (0..=100).map(|step| step as f32 / 100.0) {
            let (cos, sin) = dispatch!(SimdLevel::default(), simd => {
                let (cos, sin) = cos_sin(Floats::splat(simd, turn));
                (cos[0], sin[0])
            });
            assert!(
                glam::vec2(cos, sin).abs_diff_eq(glam::Vec2::from_angle(turn * std::f32::consts::TAU), 1e-4)
            );
        }
    }

    #[test]
    fn atan2_agrees_with_the_standard_library() {
        for angle in (-31..=31).map(|step| step as f32 / 10.0) {
            let (y, x) = angle.sin_cos();
            let ours = dispatch!(SimdLevel::default(), simd => atan2(Floats::splat(simd, y), Floats::splat(simd, x))[0]);
            assert!((ours - angle).abs() < 2e-5, "{ours} is not {angle}");
        }
    }

    #[test]
    fn pow_agrees_with_the_standard_library() {
        for exponent in [0.0, 1.0 / 2.4, 1.0, 3.0827, 30.0, 1e5] {
            for base in (1..=1000).map(|step| step as f32 / 1000.0).chain([0.99999]) {
                let ours = dispatch!(SimdLevel::default(), simd => {
                    pow(Floats::splat(simd, base), Floats::splat(simd, exponent))[0]
                });
                let exact = f64::from(base).powf(exponent.into());
                assert!(
                    (f64::from(ours) - exact).abs() <= 2e-5 * exact + 1e-17,
                    "{base}^{exponent} = {ours}"
                );
            }
        }
    }
}
