//! Pearson's chi-square test of a sampler of directions against its probability density.

use std::f32::consts::{PI, TAU};

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Vector, Vectors};

/// The bins divide the polar angle from +z, and the azimuth, evenly.
const BINS: usize = 16;

/// The density is integrated on a grid with this many points along each side of a bin.
const STEPS: usize = 3 * LANES;

const SAMPLES: usize = 40_000;

/// `sample` gets three independent random numbers, and returns directions and the lanes in which it succeeded.
#[track_caller]
pub fn assert_matches<S: Simd>(
    simd: S,
    name: &str,
    sample: &dyn Fn([Floats<S>; 3]) -> (Vectors<S>, Mask<S>),
    pdf: &dyn Fn(Vectors<S>) -> Floats<S>,
) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut observed = [0.0; BINS * BINS];
    for _ in 0..SAMPLES / LANES {
        let (Vector { x, y, z }, valid) = sample([(); 3].map(|()| Floats::from_fn(simd, |_| random.f32())));
        for lane in lanes::each(valid) {
            let fractions =
                [z[lane].clamp(-1.0, 1.0).acos() / PI, y[lane].atan2(x[lane]).rem_euclid(TAU) / TAU];
            let [row, column] = fractions.map(|fraction| ((fraction * BINS as f32) as usize).min(BINS - 1));
            observed[row * BINS + column] += 1.0;
        }
    }
    let mut expected = [0.0; BINS * BINS];
    let fraction = |step: usize| (step as f32 + 0.5) / (BINS * STEPS) as f32;
    for first in (0..BINS * STEPS).step_by(LANES) {
        let [cos, sin] =
            [f32::cos, f32::sin].map(|of| Floats::from_fn(simd, |lane| of(fraction(first + lane) * TAU)));
        for step in 0..BINS * STEPS {
            let (radius, height) = (fraction(step) * PI).sin_cos();
            let density =
                pdf(Vector::new(cos * radius, sin * radius, Floats::splat(simd, height))).reduce_sum();
            let area = radius * PI * TAU / (BINS * STEPS).pow(2) as f32;
            expected[step / STEPS * BINS + first / STEPS] += density * area * SAMPLES as f32;
        }
    }
    assert_counts_match(name, &observed, &expected);
}

/// Fails if the statistic is more than five standard deviations above its mean.
#[track_caller]
pub fn assert_counts_match(name: &str, observed: &[f32], expected: &[f32]) {
    // The statistic needs several samples in each bin, so the sparse bins are pooled.
    let (mut bins, sparse): (Vec<_>, Vec<_>) =
        observed.iter().copied().zip(expected.iter().copied()).partition(|bin| bin.1 >= 10.0);
    bins.push(sparse.iter().fold((1.0, 1.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1)));
    let statistic: f32 =
        bins.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    let freedom = bins.len() as f32;
    assert!(
        freedom > 3.0 && statistic < freedom + 5.0 * (2.0 * freedom).sqrt(),
        "{name}: {statistic} for {freedom} bins"
    );
}
