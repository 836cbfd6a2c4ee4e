//! Albedo demodulation. Radiance divided by the albedo is smooth across a texture, so it can be filtered without
//! blurring the texture.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Vector, Vectors};

use super::filter::{ALBEDO, Filter, Guides, MEAN, MIN_VARIANCE, VARIANCE, distance, divide, gray, plus};
use super::planes::{At, Planes};

/// This is added to the albedo, since a black surface can still emit or have highlights.
const MIN_ALBEDO: f32 = 0.15;

/// The most that one pixel counts as evidence of lost detail.
const MAX_RESIDUAL: f32 = 6.0;

/// The mean residual that noise alone explains, among shapes smaller than a pixel and on a flat surface.
const THRESHOLD: [f32; 2] = [0.95, 1.7];

/// The typical ratio of a pixel's variance to its estimate. A pixel's batches are also stratified against each other.
const TRUE_VARIANCE: f32 = 0.6;

/// Converts radiance to illumination.
pub struct Demodulate<'a> {
    pub radiance: &'a Planes,
    pub guides: &'a Planes,
}

impl Filter for Demodulate<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let albedo = plus(self.guides.load(simd, at, ALBEDO), MIN_ALBEDO);
        let (mean, variance) = (self.radiance.load(simd, at, MEAN), self.radiance.load(simd, at, VARIANCE));
        [divide(mean, albedo), divide(variance, albedo * albedo)]
    }
}

/// Measures what filtering has removed from each pixel, as its square relative to the variance.
pub struct Residual<'a> {
    pub pooled: &'a Planes,
    pub filtered: &'a Planes,
}

impl Filter for Residual<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let removed = self.pooled.load(simd, at, MEAN) - self.filtered.load(simd, at, MEAN);
        let residual = distance(removed, self.pooled.load(simd, at, VARIANCE)).min(MAX_RESIDUAL);
        [Vector::uniform(residual), Vector::zero(simd)]
    }
}

/// Converts filtered illumination back to radiance. Where filtering has removed more than the variance explains, as in
/// foliage, the excess was detail, and a Wiener filter restores that share.
pub struct Restore<'a> {
    pub noisy: &'a Planes,
    pub pooled: &'a Planes,
    pub filtered: &'a Planes,
    pub residual: &'a Planes,
    pub guides: &'a Planes,
    pub window: &'a [[i32; 2]],
}

impl Filter for Restore<'_> {
    #[simd]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let mut sum = Floats::splat(simd, 0.0);
        for &offset in self.window {
            let Some(near) = at.offset(offset, self.noisy.size) else { continue };
            sum += self.residual.load(simd, near, MEAN).x;
        }
        // A mean normal shorter than 1 reveals shapes smaller than a pixel, which make detail more likely.
        let guides = Guides::load(simd, self.guides, at);
        let flatness = guides.normal.length_squared().min(1.0);
        let threshold =
            (flatness * flatness * flatness * flatness).mul_add(THRESHOLD[1] - THRESHOLD[0], THRESHOLD[0]);
        let detail = (sum * (self.window.len() as f32).recip() - threshold).max(0.0);
        // A firefly has far more variance than its neighbors, and must not come back.
        let excess = gray(self.noisy.load(simd, at, VARIANCE))
            / (gray(self.pooled.load(simd, at, VARIANCE)) + MIN_VARIANCE);
        let share = detail / excess.max(1.0).mul_add(TRUE_VARIANCE, detail);
        let illumination = self.filtered.load(simd, at, MEAN).lerp(self.noisy.load(simd, at, MEAN), share);
        [illumination * plus(guides.albedo, MIN_ALBEDO), Vector::zero(simd)]
    }
}
