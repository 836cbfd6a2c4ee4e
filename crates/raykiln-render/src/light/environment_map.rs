//! Importance sampling of environment maps, by a piecewise constant distribution over longitude and latitude.
//!
//! The environment's mean is subtracted first, since BSDF sampling already handles uniform light well. See Karlík et al.,
//! "MIS Compensation" (2019).

use std::f32::consts::{PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{SimdLevel, Vector, Vectors, dispatch};
use rayon::prelude::*;

use super::surroundings;
use crate::Prepared;
use crate::sampler::{BELOW_ONE, Square};

/// The most cells around the equator.
const MAX_COLUMNS: usize = 1024;

/// An environment is not worth sampling if less than this fraction of its light exceeds the mean.
const MIN_EXCESS: f32 = 0.15;

#[derive(Debug)]
pub struct EnvironmentDistribution {
    columns: usize,
    /// The cumulative probabilities of the rows, and of the cells within each row. Each list runs from 0 to 1.
    rows: Vec<f32>,
    cells: Vec<f32>,
}

impl EnvironmentDistribution {
    /// Returns `None` if the environment is nearly uniform.
    pub fn new(scene: &Prepared) -> Option<Self> {
        let leaves = scene.world.dome.iter().flat_map(|texture| texture.root.leaves());
        let texels =
            leaves.map(|leaf| leaf.image.as_ref().map_or(0, |it| it.image.size.width as usize)).max()?;
        // With a lookup for each texel, no sun is missed.
        let lookups = texels.clamp(256, 8 * MAX_COLUMNS).next_power_of_two();
        let columns = (lookups / 2).min(MAX_COLUMNS);
        let row = |row| dispatch!(SimdLevel::default(), simd => mean_radiances(simd, scene, row, columns, lookups / columns));
        let radiances: Vec<Vec<f32>> = (0..columns / 2).into_par_iter().map(row).collect();

        let area = |row: usize| f64::from((PI * (row as f32 + 0.5) / (columns / 2) as f32).sin());
        let integral = |value: &dyn Fn(f32) -> f32| -> Vec<f64> {
            let sum = |(row, cells): (usize, &Vec<f32>)| {
                area(row) * cells.iter().map(|&it| f64::from(value(it))).sum::<f64>()
            };
            radiances.iter().enumerate().map(sum).collect()
        };
        let total: f64 = integral(&|radiance| radiance).iter().sum();
        let mean = (total / integral(&|_| 1.0).iter().sum::<f64>()) as f32;
        let excess = |radiance: f32| (radiance - mean).max(0.0);
        let rows = integral(&excess);
        (rows.iter().sum::<f64>() > f64::from(MIN_EXCESS) * total).then(|| Self {
            columns,
            rows: cumulative(rows.into_iter()),
            cells: radiances
                .iter()
                .flat_map(|cells| cumulative(cells.iter().map(|&it| excess(it).into())))
                .collect(),
        })
    }

    /// Returns a direction and its probability density by solid angle.
    #[simd]
    #[inline(never)]
    pub fn sample<S: Simd>(
        &self,
        active: Mask<S>,
        (mut down, mut across): Square<S>,
    ) -> (Vectors<S>, Floats<S>) {
        let mut probability = Floats::splat(active.token(), 0.0);
        for lane in lanes::each(active) {
            let (row, y) = invert(&self.rows, down[lane]);
            let (column, x) = invert(self.cells_of(row), across[lane]);
            (down[lane], across[lane], probability[lane]) = (y, x, self.probability(row, column));
        }
        let direction = direction(across / self.columns as f32, down * 2.0 / self.columns as f32);
        (direction, self.density(probability, direction))
    }

    /// The density with which [`EnvironmentDistribution::sample`] gives a direction.
    #[simd]
    #[inline(never)]
    pub fn pdf<S: Simd>(&self, active: Mask<S>, direction: Vectors<S>) -> Floats<S> {
        let scale = self.columns as f32;
        let across = lanes::fraction(lanes::atan2(direction.z, direction.x) / TAU) * scale;
        let down = lanes::atan2(radius(direction), direction.y) / TAU * scale;
        let mut probability = Floats::splat(active.token(), 0.0);
        for lane in lanes::each(active) {
            let (row, column) = (down[lane] as usize, across[lane] as usize);
            probability[lane] = self.probability(row.min(self.columns / 2 - 1), column.min(self.columns - 1));
        }
        self.density(probability, direction)
    }

    #[inline(always)]
    fn cells_of(&self, row: usize) -> &[f32] {
        &self.cells[row * (self.columns + 1)..][..=self.columns]
    }

    #[inline(always)]
    fn probability(&self, row: usize, column: usize) -> f32 {
        let cells = self.cells_of(row);
        (self.rows[row + 1] - self.rows[row]) * (cells[column + 1] - cells[column])
    }

    /// Converts the probability of a cell to a density by solid angle.
    #[inline(always)]
    fn density<S: Simd>(&self, probability: Floats<S>, direction: Vectors<S>) -> Floats<S> {
        probability * (self.columns as f32 / TAU).powi(2) / radius(direction).max(1e-6)
    }
}

/// The distance from the polar axis.
#[inline(always)]
fn radius<S: Simd>(direction: Vectors<S>) -> Floats<S> {
    direction.x.mul_add(direction.x, direction.z * direction.z).sqrt()
}

/// The direction at some fractions of the way around the y axis, and down from its pole.
#[inline(always)]
fn direction<S: Simd>(across: Floats<S>, down: Floats<S>) -> Vectors<S> {
    let ((x, z), (y, radius)) = (lanes::cos_sin(across), lanes::cos_sin(down * 0.5));
    Vector::new(x * radius, y, z * radius).normalize()
}

/// The mean radiance of each cell in a row, from a grid of lookups that has `steps` intervals along each side.
#[simd]
fn mean_radiances<S: Simd>(simd: S, scene: &Prepared, row: usize, columns: usize, steps: usize) -> Vec<f32> {
    let (all, sky_up) = (Mask::splat(simd, true), scene.sky_up().as_vec3());
    let mut sums = vec![0.0; columns * steps];
    for step in 0..=steps {
        let down = Floats::splat(simd, (row * steps + step) as f32 * 2.0 / sums.len() as f32);
        for (first, sums) in (0..).step_by(LANES).zip(sums.as_chunks_mut::<LANES>().0) {
            let across = Floats::from_fn(simd, |lane| (first + lane) as f32 / (columns * steps) as f32);
            let radiance = surroundings(scene, sky_up, direction(across, down), all).radiance;
            *sums = (radiance.along(Vec3::ONE).max(0.0) + Floats::load_array(simd, *sums)).to_array();
        }
    }
    let mean =
        |column: usize| (0..=steps).map(|step| sums[(column * steps + step) % sums.len()]).sum::<f32>();
    (0..columns).map(|column| mean(column) / (steps + 1).pow(2) as f32).collect()
}

/// The running sums of some weights, from 0 to 1.
fn cumulative(weights: impl Iterator<Item = f64>) -> Vec<f32> {
    let mut sums = vec![0.0];
    weights.for_each(|weight| sums.push(sums[sums.len() - 1] + weight));
    let total = sums[sums.len() - 1].max(f64::MIN_POSITIVE);
    sums.into_iter().map(|sum| (sum / total) as f32).collect()
}

/// Inverts a cumulative distribution. Returns the interval that holds `random`, and its position as a fractional index.
#[inline(always)]
fn invert(cumulative: &[f32], random: f32) -> (usize, f32) {
    let index = cumulative[1..cumulative.len() - 1].partition_point(|&sum| sum <= random);
    let fraction = (random - cumulative[index]) / (cumulative[index + 1] - cumulative[index]);
    (index, index as f32 + fraction.min(BELOW_ONE))
}
