//! The path tracer's adaptive sampling. Each round doubles the samples of the blocks of pixels that are still noisy.
//!
//! A pixel's samples are kept as a few batches, and the spread of the batches' means estimates its variance. Each batch is
//! a stratified run of samples, so the estimate credits most of the gain from stratification, which the spread of single
//! samples would not. A round merges the batches in pairs and adds as many new ones of twice the length.

use std::ops::Range;

use glam::{Vec2, Vec4};
use raykiln_kernel::Isa;

use super::perception::Perception;
use super::{AREA, CENTER, Planes, VARIANCE};
use crate::film::{Rect, TILE};
use crate::wavefront::{Points, Wavefront};

const BATCHES: usize = 4;

/// The samples of the first round. With fewer, a whole neighborhood could miss a rare bright path.
const FIRST_SAMPLES: usize = 32;

/// The side of a block, whose pixels all take the same samples.
const BLOCK: usize = 4;

/// The blocks along the side of a tile.
const BLOCKS: usize = TILE / BLOCK;

/// The means of one run of samples: the radiance, and then the guides if the view wants them.
struct Batch {
    samples: usize,
    means: Vec<Vec4>,
}

#[derive(Clone, Copy, Default)]
struct Block {
    samples: usize,
    /// The mean variance of its pixels in the image.
    variance: f32,
}

pub struct Converge {
    first_samples: usize,
    /// One for each sample up to the limit. The path tracer reads only how many there are.
    offsets: Vec<Vec2>,
    target_variance: f32,
    perception: Perception,
    batches: [Batch; BATCHES],
    blocks: [[Block; BLOCKS]; BLOCKS],
    /// The column and row of each block that is in the current round.
    active: Vec<(usize, usize)>,
}

impl Converge {
    /// Takes up to `limit` samples in `planes` planes. Without a `noise` target, every pixel takes them all.
    pub fn new(limit: u32, noise: Option<f32>, planes: usize, perception: Perception) -> Self {
        let limit = limit as usize;
        Self {
            first_samples: if noise.is_some() { limit.min(FIRST_SAMPLES) } else { limit },
            offsets: vec![CENTER; limit],
            target_variance: noise.unwrap_or(0.0).powi(2),
            perception,
            batches: std::array::from_fn(|_| Batch { samples: 0, means: vec![Vec4::ZERO; planes * AREA] }),
            blocks: Default::default(),
            active: Vec::new(),
        }
    }

    pub fn first_samples(&self) -> usize {
        self.first_samples
    }

    /// The batches that a pixel of the latest tile took.
    pub fn batches_of(&self, (x, y): (usize, usize)) -> Vec<Vec<Vec2>> {
        let taken = self.blocks[y / BLOCK][x / BLOCK].samples;
        let runs = self.rounds().flatten().filter(|run| run.end <= taken);
        runs.map(|run| self.offsets[run].to_vec()).collect()
    }

    /// The runs of samples in each round. A run is empty if there are too few samples to go around.
    fn rounds(&self) -> impl Iterator<Item = Vec<Range<usize>>> + use<> {
        let limit = self.offsets.len();
        let next = move |last: &Range<usize>| (last.end < limit).then(|| last.end..limit.min(2 * last.end));
        std::iter::successors(Some(0..self.first_samples), next).map(|round| {
            let count = if round.start == 0 { BATCHES } else { BATCHES / 2 };
            let start = |batch| round.start + round.len() * batch / count;
            (0..count).map(|batch| start(batch)..start(batch + 1)).collect()
        })
    }

    pub fn tile<S: Isa>(
        &mut self,
        wavefront: &mut Wavefront<S>,
        tile: Rect,
        points: &mut Points,
        planes: &mut Planes,
    ) {
        let grid = Rect { width: tile.width.div_ceil(BLOCK), height: tile.height.div_ceil(BLOCK), ..tile };
        self.active.clear();
        self.active.extend(grid.pixels());
        points.set_grid(wavefront.simd, tile, TILE);
        for runs in self.rounds() {
            if runs.len() < BATCHES {
                self.merge_pairs();
            }
            for (batch, run) in self.batches[BATCHES - runs.len()..].iter_mut().zip(runs) {
                batch.samples = run.len();
                batch.means.fill(Vec4::ZERO);
                if !run.is_empty() {
                    wavefront.add_mean(points, &self.offsets[run.clone()], run.start, &mut batch.means);
                }
            }
            self.estimate(tile, planes);
            self.keep_noisy_blocks(grid);
            if self.active.is_empty() {
                break;
            }
            points.clear();
            for (x, y) in self.active.iter().flat_map(|&block| pixels_of(block, tile)) {
                points.push(tile.corner(x, y), y * TILE + x);
            }
        }
    }

    /// Frees the second half of the batches.
    fn merge_pairs(&mut self) {
        for pair in 0..BATCHES / 2 {
            let Ok([first, second]) = self.batches.get_disjoint_mut([2 * pair, 2 * pair + 1]) else {
                continue;
            };
            first.samples += second.samples;
            let share = second.samples as f32 / first.samples as f32;
            first
                .means
                .iter_mut()
                .zip(&second.means)
                .for_each(|(mean, &other)| *mean = mean.lerp(other, share));
            self.batches.swap(pair, 2 * pair);
        }
    }

    /// Writes the means and the variance of each pixel of the active blocks.
    fn estimate(&mut self, tile: Rect, planes: &mut Planes) {
        let samples: usize = self.batches.iter().map(|batch| batch.samples).sum();
        let weights = self.batches.each_ref().map(|batch| batch.samples as f32 / samples as f32);
        let degrees_of_freedom = (samples.clamp(2, BATCHES) - 1) as f32;
        let planes = planes.as_flattened_mut().as_flattened_mut();
        for &(column, row) in &self.active {
            let (mut sum, mut count) = (0.0, 0.0);
            for slot in pixels_of((column, row), tile).map(|(x, y)| y * TILE + x) {
                let moments = |slot: usize| {
                    let batches = || self.batches.iter().map(|batch| batch.means[slot]).zip(weights);
                    let mean: Vec4 = batches().map(|(value, weight)| value * weight).sum();
                    let squares = batches().map(|(value, weight)| (value - mean) * (value - mean) * weight);
                    (mean, squares.sum::<Vec4>() / degrees_of_freedom)
                };
                for slot in (slot + AREA..self.batches[0].means.len()).step_by(AREA) {
                    let (mean, variance) = moments(slot);
                    planes[slot] = mean.with_w(variance.truncate().element_sum() / 3.0);
                }
                let (mean, variance) = moments(slot);
                // One sample has no spread, so its error is taken to be as large as its value.
                let variance = if samples == 1 { mean * mean } else { variance };
                (planes[slot], planes[VARIANCE * AREA + slot]) = (mean, variance);
                sum += self.perception.variance(mean, variance).element_sum() / 3.0;
                count += 1.0;
            }
            self.blocks[row][column] = Block { samples, variance: sum / count };
        }
    }

    /// Retires the blocks that have reached the target. A block that stopped whenever it had missed a rare bright path
    /// would be too dark on average, so its neighborhood must have reached the target too.
    fn keep_noisy_blocks(&mut self, grid: Rect) {
        let around = |index: usize, count: usize| index.saturating_sub(1)..count.min(index + 2);
        self.active.retain(|&(column, row)| {
            let (columns, rows) = (around(column, grid.width), around(row, grid.height));
            let Block { samples, variance } = self.blocks[row][column];
            let neighbors = self.blocks[rows.clone()].iter().flat_map(|blocks| &blocks[columns.clone()]);
            // This is the variance that the neighbors would have with this block's samples.
            let pooled = neighbors.map(|block| block.variance * block.samples as f32).sum::<f32>()
                / (samples * columns.len() * rows.len()) as f32;
            variance.max(pooled) > self.target_variance
        });
    }
}

/// The pixels of a block that lie within the tile.
fn pixels_of((column, row): (usize, usize), tile: Rect) -> impl Iterator<Item = (usize, usize)> {
    let span = |index: usize, length: usize| BLOCK * index..length.min(BLOCK * (index + 1));
    span(row, tile.height).flat_map(move |y| span(column, tile.width).map(move |x| (x, y)))
}
