//! Collaborative first-order regression on the guides.
//!
//! Around each pixel, weighted least squares fits the signal as a linear function of the albedo, the normal and the position.
//! The fit predicts every pixel of its window, and a pixel's result is the weighted mean of its predictions. Unlike an
//! average, this follows shading across a curved surface and across an anti-aliased edge.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Vector, Vectors, dispatch};

use super::filter::{BLACK_SQUARED, EdgeStopping, Filter, Guides, MEAN, VARIANCE, distance, gray};
use super::planes::{At, Band, Planes, disk};
use crate::{Options, RenderError};

const RADIUS: usize = 5;

/// The pixels in the square around a window.
const MAX_WINDOW: usize = (2 * RADIUS + 1).pow(2);

/// The rows of windows in one task.
const ROWS: usize = 2 * RADIUS;

const FEATURES: usize = 8;

const STOPPING: EdgeStopping = EdgeStopping { signal: 0.5, albedo: 2.25, normal: 1.2, offset: 0.024 };

/// The scales of the features, relative to the normal. The ridge restrains a feature with a small scale more.
const ALBEDO_SCALE: f32 = 3.0;
const POSITION_SCALE: f32 = 0.2;

/// The ridge is the first of these times the relative variance, plus the second. It keeps a fit from following the noise.
const RIDGE: [f32; 2] = [0.35, 0.003];

/// The fields of the sums over windows. The second holds the weights and the variances.
const PREDICTION: usize = 0;
const WEIGHT: usize = 1;

pub struct Regression<'a> {
    /// The signal, with its pooled variance.
    pub signal: &'a Planes,
    /// A first estimate of the signal, which decides the weights.
    pub pilot: &'a Planes,
    pub guides: &'a Planes,
}

impl Regression<'_> {
    /// Returns the filtered signal, with its approximate variance.
    pub fn run(&self, options: &Options) -> Result<Planes, RenderError> {
        let (size, window) = (self.signal.size, disk(RADIUS as i32));
        let mut sums = Planes::zeros(size)?;
        // Windows overlap, so the tasks go in two rounds that each write to disjoint bands. The order of every sum is
        // then the same for any number of threads.
        for start in [0, ROWS] {
            options.check_stop()?;
            sums.for_each_band(start, 2 * ROWS, &|band| {
                let (first, end) = (band.top + RADIUS as i32, band.top + (RADIUS + ROWS) as i32);
                for y in if band.top == 0 { 0 } else { first }..end.min(size.height as i32) {
                    dispatch!(options.simd, simd => for at in band.row(y) {
                        self.add_predictions(simd, at, &window, band);
                    });
                }
            });
        }
        Normalize(&sums).run(size, options)
    }

    #[simd]
    #[inline(never)]
    fn add_predictions<S: Simd>(&self, simd: S, at: At, window: &[[i32; 2]], sums: &mut Band) {
        let (size, zero) = (self.signal.size, Floats::splat(simd, 0.0));
        let (own_guides, own_pilot) = (Guides::load(simd, self.guides, at), self.pilot.load(simd, at, MEAN));
        let (own_variance, are_inside) = (self.signal.load(simd, at, VARIANCE), at.are_inside(simd, size));
        let mut weights = [zero; MAX_WINDOW];
        let (mut moments, mut fit_variance) = (Moments::new(simd), zero);
        for (&offset, weight) in window.iter().zip(&mut weights) {
            let Some(near) = at.offset(offset, size) else { continue };
            let (guides, pilot) =
                (Guides::load(simd, self.guides, near).minus(own_guides), self.pilot.load(simd, near, MEAN));
            let variance = self.signal.load(simd, near, VARIANCE);
            *weight = STOPPING.weight(distance(pilot - own_pilot, own_variance + variance), guides, offset);
            *weight = lanes::masked(are_inside & near.are_inside(simd, size), *weight);
            fit_variance = gray(variance).mul_add(*weight * *weight, fit_variance);
            moments.add(*weight, features(guides, offset), self.signal.load(simd, near, MEAN));
        }
        let scale = moments.scale();
        let fit_variance = fit_variance * scale * scale;
        let relative_variance = gray(own_variance) / gray(own_pilot).mul_add(gray(own_pilot), BLACK_SQUARED);
        let (intercept, slopes) = moments.solve(relative_variance.mul_add(RIDGE[0], RIDGE[1]));
        for (&offset, &weight) in window.iter().zip(&weights) {
            let Some(near) = at.offset(offset, size) else { continue };
            let features = features(Guides::load(simd, self.guides, near).minus(own_guides), offset);
            let mut prediction = intercept;
            for index in 0..FEATURES {
                prediction = slopes[index].mul_add(features[index], prediction);
            }
            // A window counts most for the pixels that are most like its center, and a small window counts as much as a large one.
            let weight = weight * weight * scale;
            sums.store(near, PREDICTION, prediction.mul_add(weight, sums.load(simd, near, PREDICTION)));
            sums.store(
                near,
                WEIGHT,
                sums.load(simd, near, WEIGHT) + Vector::new(weight, weight * fit_variance, zero),
            );
        }
    }
}

#[inline(always)]
fn features<S: Simd>(Guides { albedo, normal }: Guides<S>, [x, y]: [i32; 2]) -> [Floats<S>; FEATURES] {
    let simd = albedo.x.token();
    let albedo = albedo * Floats::splat(simd, ALBEDO_SCALE);
    let (x, y) =
        (Floats::splat(simd, x as f32 * POSITION_SCALE), Floats::splat(simd, y as f32 * POSITION_SCALE));
    [albedo.x, albedo.y, albedo.z, normal.x, normal.y, normal.z, x, y]
}

/// The weighted sums of the normal equations.
struct Moments<S: Simd> {
    weight: Floats<S>,
    value: Vectors<S>,
    features: [Floats<S>; FEATURES],
    /// The lower triangle of the products of two features.
    products: [[Floats<S>; FEATURES]; FEATURES],
    /// The products of a feature and the value.
    targets: [Vectors<S>; FEATURES],
}

impl<S: Simd> Moments<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (zero, black) = (Floats::splat(simd, 0.0), Vector::zero(simd));
        let features = [zero; FEATURES];
        Self {
            weight: zero,
            value: black,
            features,
            products: [features; FEATURES],
            targets: [black; FEATURES],
        }
    }

    #[inline(always)]
    fn add(&mut self, weight: Floats<S>, features: [Floats<S>; FEATURES], value: Vectors<S>) {
        self.weight += weight;
        self.value = value.mul_add(weight, self.value);
        for row in 0..FEATURES {
            let weighted = features[row] * weight;
            self.features[row] += weighted;
            self.targets[row] = value.mul_add(weighted, self.targets[row]);
            for (product, feature) in self.products[row][..=row].iter_mut().zip(&features) {
                *product = feature.mul_add(weighted, *product);
            }
        }
    }

    /// The reciprocal of the total weight. A pixel has a weight of 1 in its own window, so only lanes outside the image
    /// have less.
    #[inline(always)]
    fn scale(&self) -> Floats<S> {
        self.weight.max(1.0).recip()
    }

    /// Returns the intercept and the slopes, by Gaussian elimination. The `ridge` makes the matrix positive definite.
    #[inline(always)]
    fn solve(self, ridge: Floats<S>) -> (Vectors<S>, [Vectors<S>; FEATURES]) {
        let scale = self.scale();
        let Self { value, features, products: mut matrix, targets: mut slopes, .. } = self;
        let mut intercept = value * scale;
        for row in 0..FEATURES {
            for column in 0..=row {
                matrix[row][column] -= features[row] * features[column] * scale;
            }
            slopes[row] = intercept.mul_add(-features[row], slopes[row]);
        }
        for pivot in 0..FEATURES {
            matrix[pivot][pivot] = (matrix[pivot][pivot].max(0.0) + ridge).recip();
            for row in pivot + 1..FEATURES {
                let factor = -matrix[row][pivot] * matrix[pivot][pivot];
                for column in pivot + 1..=row {
                    matrix[row][column] = matrix[column][pivot].mul_add(factor, matrix[row][column]);
                }
                slopes[row] = slopes[pivot].mul_add(factor, slopes[row]);
            }
        }
        for pivot in (0..FEATURES).rev() {
            for row in pivot + 1..FEATURES {
                slopes[pivot] = slopes[row].mul_add(-matrix[row][pivot], slopes[pivot]);
            }
            slopes[pivot] = slopes[pivot] * matrix[pivot][pivot];
            intercept = slopes[pivot].mul_add(-features[pivot] * scale, intercept);
        }
        (intercept, slopes)
    }
}

/// Divides the sums over windows by their weights.
struct Normalize<'a>(&'a Planes);

impl Filter for Normalize<'_> {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2] {
        let weights = self.0.load(simd, at, WEIGHT);
        let scale = weights.x.recip();
        let mean = (self.0.load(simd, at, PREDICTION) * scale).max(Vector::zero(simd));
        [mean, Vector::uniform(weights.y * scale)]
    }
}
