//! Protects highlights and the edges of lamps. Their variance is huge, which would let the filters spread their light
//! into a halo, as they must with a firefly. Unlike a firefly, they are bright in many samples.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Vector, Vectors};

use super::filter::{Filter, MEAN, VARIANCE, gray};
use super::planes::{At, Planes, SQUARE, disk};
use crate::{Options, RenderError};

/// The standard errors between a pixel's radiance and its bounds.
const PIXEL_ERRORS: f32 = 2.0;

/// The same for the mean of 3x3 pixels. It exceeds 1, which is all that a single bright sample can reach.
const SQUARE_ERRORS: f32 = 1.5;

/// A highlight is brighter than white, and at least this many times brighter than something near it.
const MIN_RADIANCE: f32 = 1.0;
const MIN_CONTRAST: f32 = 2.0;

/// The most variance beside a highlight, relative to the square of the darkest radiance near it.
const MAX_VARIANCE: f32 = 0.02;

/// Returns the same radiance, with its variance limited around highlights.
pub fn protect(radiance: &Planes, options: &Options) -> Result<Planes, RenderError> {
    let bounds = &Bounds(radiance).run(radiance.size, options)?;
    LimitVariance { radiance, bounds, disk: disk(2) }.run(radiance.size, options)
}

/// Confidence bounds of the gray radiance.
struct Bounds<'a>(&'a Planes);

const LOWER: usize = 0;
const UPPER: usize = 1;

impl Filter for Bounds<'_> {
    #[simd]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let (mut sum, mut variance) = (Floats::splat(simd, 0.0), Floats::splat(simd, 0.0));
        for offset in SQUARE {
            let Some(near) = at.offset(offset, self.0.size) else { continue };
            sum += gray(self.0.load(simd, near, MEAN));
            variance += gray(self.0.load(simd, near, VARIANCE));
        }
        let of_square = variance.sqrt().mul_add(-SQUARE_ERRORS, sum) * (SQUARE.len() as f32).recip();
        let mean = gray(self.0.load(simd, at, MEAN));
        let error = gray(self.0.load(simd, at, VARIANCE)).sqrt() * PIXEL_ERRORS;
        [Vector::uniform(of_square.max(mean - error)), Vector::uniform(mean + error)]
    }
}

struct LimitVariance<'a> {
    radiance: &'a Planes,
    bounds: &'a Planes,
    disk: Vec<[i32; 2]>,
}

impl Filter for LimitVariance<'_> {
    #[simd]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let (size, unlimited) = (self.radiance.size, Floats::splat(simd, f32::MAX));
        let (mut brightest, mut darkest) = (Floats::splat(simd, 0.0), unlimited);
        for offset in SQUARE {
            let Some(near) = at.offset(offset, size) else { continue };
            brightest = brightest.max(self.bounds.load(simd, near, LOWER).x);
        }
        for &offset in &self.disk {
            let Some(near) = at.offset(offset, size) else { continue };
            darkest = near
                .are_inside(simd, size)
                .select(darkest.min(self.bounds.load(simd, near, UPPER).x), darkest);
        }
        let is_at_highlight = brightest.simd_gt((darkest * MIN_CONTRAST).max(MIN_RADIANCE));
        let limit = is_at_highlight.select(darkest * darkest * MAX_VARIANCE, unlimited);
        let Vector { x, y, z } = self.radiance.load(simd, at, VARIANCE);
        [self.radiance.load(simd, at, MEAN), Vector::new(x.min(limit), y.min(limit), z.min(limit))]
    }
}
