//! Weighted averages of neighboring pixels.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Vector, Vectors};

use super::filter::{EdgeStopping, Filter, Guides, MEAN, VARIANCE, distance};
use super::planes::{At, Planes, SQUARE, disk};

/// Keeps a signal's mean, and averages its variance over 3x3 pixels. A few batches give too rough an estimate alone.
pub struct PoolVariance<'a>(pub &'a Planes);

impl Filter for PoolVariance<'_> {
    #[simd]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let (mut sum, mut count) = (Vector::zero(simd), Floats::splat(simd, 0.0));
        for offset in SQUARE {
            let Some(near) = at.offset(offset, self.0.size) else { continue };
            sum += self.0.load(simd, near, VARIANCE);
            count += lanes::masked(near.are_inside(simd, self.0.size), Floats::splat(simd, 1.0));
        }
        [self.0.load(simd, at, MEAN), sum * count.recip()]
    }
}

/// A joint bilateral filter over a disk of 21 pixels, which also gives the variance of its result.
pub struct Average<'a> {
    signal: &'a Planes,
    guides: &'a Planes,
    stage: Stage,
    disk: Vec<[i32; 2]>,
}

#[derive(Clone, Copy)]
pub struct Stage {
    /// The spacing of the disk's pixels, as in an à-trous wavelet transform.
    pub step: i32,
    pub stopping: EdgeStopping,
}

impl<'a> Average<'a> {
    pub fn new(signal: &'a Planes, guides: &'a Planes, stage: Stage) -> Self {
        Self { signal, guides, stage, disk: disk(2) }
    }
}

impl Filter for Average<'_> {
    #[simd]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let (signal, size, Stage { step, stopping }) = (self.signal, self.signal.size, self.stage);
        let (own_mean, own_variance) = (signal.load(simd, at, MEAN), signal.load(simd, at, VARIANCE));
        let own_guides = Guides::load(simd, self.guides, at);
        let (mut mean, mut variance, mut total) =
            (Vector::zero(simd), Vector::zero(simd), Floats::splat(simd, 0.0));
        for &[x, y] in &self.disk {
            let Some(near) = at.offset([x * step, y * step], size) else { continue };
            let (near_mean, near_variance) =
                (signal.load(simd, near, MEAN), signal.load(simd, near, VARIANCE));
            let guides = Guides::load(simd, self.guides, near).minus(own_guides);
            let weight =
                stopping.weight(distance(near_mean - own_mean, near_variance + own_variance), guides, [x, y]);
            let weight = lanes::masked(near.are_inside(simd, size), weight);
            mean = near_mean.mul_add(weight, mean);
            variance = near_variance.mul_add(weight * weight, variance);
            total += weight;
        }
        let scale = total.recip();
        [mean * scale, variance * (scale * scale)]
    }
}
