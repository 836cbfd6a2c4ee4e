//! The denoiser, which filters a path-traced image with the help of its albedo, normal and variance.
//!
//! It divides the radiance by the albedo, makes a first estimate by a joint bilateral filter, and uses that to weight a local
//! regression on the guides. Two sparse averages then remove the blotches that are wider than the regression's window.
//! Every weight compares a difference with the variance, so the filter fades as the noise does.

mod average;
mod filter;
mod guides;
mod highlights;
mod illumination;
mod planes;
mod regression;

use glam::{Vec3, Vec4};
use raykiln_scene::{Settings, limits};
use rayon::prelude::*;

use self::average::{Average, PoolVariance, Stage};
use self::filter::{EdgeStopping, Filter};
use self::illumination::{Demodulate, Residual, Restore};
use self::planes::{Planes, disk};
use self::regression::Regression;
use crate::{Options, RenderError, film};

/// A denoised pixel depends on no pixel farther away than this. It is the sum of the stages' reaches: 3 for the guides,
/// 1 to pool the variance, 2 for the pilot, 10 for the regression, 12 for the wide averages and 4 to restore detail.
pub const REACH: usize = 32;

/// This is a slight blur, which stops only at the strongest edges of the signal.
const PILOT: Stage =
    Stage { step: 1, stopping: EdgeStopping { signal: 0.01, albedo: 2.25, normal: 0.2, offset: 0.6 } };

const WIDE: [Stage; 2] = [wide(2, 0.25), wide(4, 0.2)];

/// No guide marks the edges of transparency, so its own differences count for more.
const TRANSPARENCY: [Stage; 2] = [wide(1, 1.5), wide(3, 1.5)];

const fn wide(step: i32, signal: f32) -> Stage {
    Stage { step, stopping: EdgeStopping { signal, albedo: 25.0, normal: 100.0, offset: 0.25 } }
}

/// The means of a pixel's samples, and their variances.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Estimate {
    /// The fourth channel is transparency.
    pub radiance: [f32; 4],
    pub variance: [f32; 4],
    /// The fourth channel of a guide is the mean variance of the other three.
    pub albedo: [f32; 4],
    pub normal: [f32; 4],
}

/// Returns the radiance and the transparency of each pixel. The result is the same for any number of threads.
pub fn denoise(
    estimates: &[Estimate],
    settings: &Settings,
    options: &Options,
) -> Result<Vec<Vec4>, RenderError> {
    // The filters have thresholds for black and white, so they work on exposed radiance.
    let (size, scale) = (settings.size, film::exposure_scale(settings).max(limits::WEIGHT.recip()));
    let guides = &guides::prefilter(estimates, size, options)?;
    let signal = |channels: fn(Vec4) -> Vec3, scale: f32| {
        Planes::from_fn(size, &|index| {
            let Estimate { radiance, variance, .. } = estimates[index];
            let (mean, variance) =
                (channels(radiance.into()) * scale, channels(variance.into()) * scale * scale);
            let limit = Vec3::splat(limits::WEIGHT);
            [mean.clamp(Vec3::ZERO, limit), variance.min(limit * limit)]
        })
    };
    let radiance = filter_radiance(signal(Vec4::truncate, scale)?, guides, options)?;
    let transparency = settings.transparent.then(|| {
        let pooled = PoolVariance(&signal(|it| Vec3::splat(it.w), 1.0)?).run(size, options)?;
        average(pooled, guides, TRANSPARENCY, options)
    });
    let (transparency, width) = (transparency.transpose()?, size.width as usize);
    let pixel = |index| {
        let (x, y) = (index % width, index / width);
        (radiance.pixel(x, y) / scale).extend(transparency.as_ref().map_or(0.0, |it| it.pixel(x, y).x))
    };
    Ok((0..estimates.len()).into_par_iter().map(pixel).collect())
}

fn filter_radiance(radiance: Planes, guides: &Planes, options: &Options) -> Result<Planes, RenderError> {
    let size = guides.size;
    let noisy =
        &Demodulate { radiance: &highlights::protect(&radiance, options)?, guides }.run(size, options)?;
    drop(radiance);
    let pooled = &PoolVariance(noisy).run(size, options)?;
    let pilot = Average::new(pooled, guides, PILOT).run(size, options)?;
    let fitted = Regression { signal: pooled, pilot: &pilot, guides }.run(options)?;
    drop(pilot);
    let filtered = &average(fitted, guides, WIDE, options)?;
    let residual = &Residual { pooled, filtered }.run(size, options)?;
    Restore { noisy, pooled, filtered, residual, guides, window: &disk(4) }.run(size, options)
}

fn average(
    signal: Planes,
    guides: &Planes,
    stages: [Stage; 2],
    options: &Options,
) -> Result<Planes, RenderError> {
    stages
        .into_iter()
        .try_fold(signal, |signal, stage| Average::new(&signal, guides, stage).run(guides.size, options))
}
