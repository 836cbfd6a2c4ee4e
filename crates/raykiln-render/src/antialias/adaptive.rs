//! Adaptive sampling. The first round samples every pixel, and each later round only those that contrast with their neighbors.

use glam::{Vec2, Vec4};
use raykiln_kernel::Isa;

use super::contrast::{SPAN, keep_edges};
use super::pattern;
use super::perception::Perception;
use crate::film::{Rect, TILE, TileRadiance};
use crate::wavefront::{Points, Wavefront};

/// With fewer samples than this, the faint edge of a penumbra would be missed.
const MIN_STOCHASTIC_SAMPLES: u32 = 8;

pub struct Adaptive {
    /// The pattern of each round.
    rounds: Vec<Vec<Vec2>>,
    is_stochastic: bool,
    perception: Perception,
    /// The mean of each pixel's samples so far, and its perceptual value.
    means: Vec<Vec4>,
    perceptual: Vec<Vec4>,
    /// The pixels in the current round, and the mean of each one's new samples.
    chosen: Vec<(usize, usize)>,
    fresh: Vec<Vec4>,
    /// For each round after the first, a bit for each pixel that was in it.
    history: Vec<[u32; TILE]>,
}

impl Adaptive {
    pub fn new(samples: u32, is_stochastic: bool, perception: Perception) -> Self {
        let soft = |share: u32| (samples / share).max(MIN_STOCHASTIC_SAMPLES).min(samples);
        let counts = if is_stochastic {
            vec![soft(16), soft(4) - soft(16), samples - soft(4)]
        } else {
            vec![samples.div_ceil(16), samples]
        };
        let counts = counts.into_iter().filter(|&count| count > 0);
        let (rounds, pixels) = (counts.map(pattern::stratified).collect(), vec![Vec4::ZERO; SPAN * SPAN]);
        Self {
            rounds,
            is_stochastic,
            perception,
            means: pixels.clone(),
            perceptual: pixels,
            chosen: Vec::new(),
            fresh: Vec::new(),
            history: Vec::new(),
        }
    }

    /// The rounds whose samples count in a pixel of the latest tile.
    pub fn rounds_of(&self, (x, y): (usize, usize)) -> &[Vec<Vec2>] {
        let last = self.history.iter().filter(|rows| rows[y] >> x & 1 == 1).count();
        &self.rounds[if self.is_stochastic { 0 } else { last }..=last]
    }

    pub fn tile<S: Isa>(
        &mut self,
        wavefront: &mut Wavefront<S>,
        tile: Rect,
        has_thin_shapes: bool,
        points: &mut Points,
        radiance: &mut TileRadiance,
    ) {
        let area =
            Rect { left: tile.left - 1, top: tile.top - 1, width: tile.width + 2, height: tile.height + 2 };
        points.set_grid(wavefront.simd, area, SPAN);
        self.means.fill(Vec4::ZERO);
        self.history.clear();
        wavefront.add_mean(points, &self.rounds[0], 0, &mut self.means);

        let (mut taken, mut is_chosen) = (self.rounds[0].len(), [u32::MAX >> (TILE - tile.width); TILE]);
        for pattern in &self.rounds[1..] {
            self.chosen.clear();
            if !has_thin_shapes {
                keep_edges(
                    wavefront.simd,
                    &self.means,
                    self.perception,
                    self.is_stochastic,
                    &mut self.perceptual,
                    &mut is_chosen[..tile.height],
                );
            }
            // Blocks of 4x4 pixels keep the packets coherent.
            for (top, rows) in (0..).step_by(4).zip(is_chosen[..tile.height].chunks(4)) {
                let any = rows.iter().fold(0, |any, row| any | row);
                for left in (0..TILE).step_by(4).filter(|left| any >> left & 15 != 0) {
                    for (y, row) in (top..).zip(rows) {
                        self.chosen
                            .extend((left..left + 4).filter(|x| row >> x & 1 == 1).map(|x| (x + 1, y + 1)));
                    }
                }
            }
            if self.chosen.is_empty() {
                break;
            }
            self.history.push(is_chosen);
            points.clear();
            self.chosen.iter().enumerate().for_each(|(slot, &(x, y))| points.push(area.corner(x, y), slot));
            // Without noise to average out, one whole grid is more even than two combined, and faster to trace.
            taken = if self.is_stochastic { taken } else { 0 };
            self.fresh.clear();
            self.fresh.resize(self.chosen.len(), Vec4::ZERO);
            wavefront.add_mean(points, pattern, taken, &mut self.fresh);

            taken += pattern.len();
            for (&(x, y), &fresh) in self.chosen.iter().zip(&self.fresh) {
                self.means[y * SPAN + x] =
                    self.means[y * SPAN + x].lerp(fresh, pattern.len() as f32 / taken as f32);
            }
        }
        for (y, row) in radiance.iter_mut().enumerate() {
            row.copy_from_slice(&self.means[(y + 1) * SPAN + 1..][..TILE]);
        }
    }
}
