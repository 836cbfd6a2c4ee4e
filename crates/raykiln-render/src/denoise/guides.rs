//! Prefilters the guides. They are noisy too where samples choose at random between reflection and what lies beneath,
//! and a fit to noisy guides would keep that noise.

use fearless_simd::Simd;
use glam::{Vec3, Vec4};
use raykiln_kernel::Vectors;
use raykiln_scene::Size;

use super::Estimate;
use super::average::{Average, PoolVariance, Stage};
use super::filter::{EdgeStopping, Filter, MEAN};
use super::planes::{At, Planes};
use crate::{Options, RenderError};

/// A texture or an edge differs between pixels by far more than its standard error, so this leaves it sharp.
const STAGE: Stage =
    Stage { step: 1, stopping: EdgeStopping { signal: 1.0, albedo: 0.0, normal: 0.0, offset: 0.25 } };

pub fn prefilter(estimates: &[Estimate], size: Size, options: &Options) -> Result<Planes, RenderError> {
    let smooth = |guide: fn(&Estimate) -> [f32; 4], min: f32| {
        let noisy = Planes::from_fn(size, &|index| {
            let guide = Vec4::from(guide(&estimates[index])).clamp(Vec4::splat(min), Vec4::ONE);
            [guide.truncate(), Vec3::splat(guide.w)]
        })?;
        let pooled = PoolVariance(&noisy).run(size, options)?;
        // The stage ignores its guides, so any will do.
        Average::new(&pooled, &pooled, STAGE).run(size, options)
    };
    Pair { albedo: smooth(|it| it.albedo, 0.0)?, normal: smooth(|it| it.normal, -1.0)? }.run(size, options)
}

struct Pair {
    albedo: Planes,
    normal: Planes,
}

impl Filter for Pair {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        [self.albedo.load(simd, at, MEAN), self.normal.load(simd, at, MEAN)]
    }
}
