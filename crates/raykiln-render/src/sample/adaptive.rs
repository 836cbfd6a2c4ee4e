//! Samples in rounds: the first looks at every pixel, and each later one only at those that stand out
//! from their neighbours, by an edge or by noise.

use fearless_simd::Simd;
use glam::{Vec2, Vec4};
use raykiln_scene::Encoding;

use super::{CONTRAST, appearance, differ, pattern};
use crate::film::{Rect, TILE, TileLight};
use crate::trace::{Points, Tracer};

/// A tile with a border of one pixel, so that it can judge its own edges without another thread's work.
const SPAN: usize = TILE + 2;

/// A pixel is noisy when it looks this far from the mean of two opposite neighbours, which no even slope does.
const NOISE: f32 = 0.005;

/// With fewer samples than this, the faint rim of a soft shadow would go unnoticed.
const FEWEST_SOFT_SAMPLES: u32 = 8;

pub struct Adaptive {
    /// The pattern of each round.
    rounds: Vec<Vec<Vec2>>,
    is_soft: bool,
    encoding: Encoding,
    /// The mean of each pixel's samples so far, and how that looks.
    means: Vec<Vec4>,
    looks: Vec<Vec4>,
    /// The pixels in the current round, and the mean of its samples in each.
    chosen: Vec<(usize, usize)>,
    fresh: Vec<Vec4>,
}

impl Adaptive {
    pub fn new(samples: u32, is_soft: bool, encoding: Encoding) -> Self {
        let soft = |share: u32| (samples / share).max(FEWEST_SOFT_SAMPLES).min(samples);
        let totals = if is_soft {
            vec![0, soft(16), soft(4), samples]
        } else {
            vec![0, samples.div_ceil(16), samples]
        };
        let counts = totals.windows(2).map(|pair| pair[1] - pair[0]).filter(|&count| count > 0);
        let (rounds, pixels) = (counts.map(pattern::stratified).collect(), vec![Vec4::ZERO; SPAN * SPAN]);
        Self {
            rounds,
            is_soft,
            encoding,
            means: pixels.clone(),
            looks: pixels,
            chosen: Vec::new(),
            fresh: Vec::new(),
        }
    }

    pub fn tile<S: Simd>(
        &mut self,
        tracer: &mut Tracer<S>,
        tile: Rect,
        points: &mut Points,
        light: &mut TileLight,
    ) {
        let area =
            Rect { left: tile.left - 1, top: tile.top - 1, width: tile.width + 2, height: tile.height + 2 };
        points.set_grid(tracer.simd(), area, SPAN);
        self.means.fill(Vec4::ZERO);
        tracer.add_mean(points, &self.rounds[0], 0, &mut self.means);

        self.chosen.clear();
        self.chosen.extend(tile.pixels_by_block().map(|(x, y)| (x + 1, y + 1)));
        let mut taken = self.rounds[0].len();
        for pattern in &self.rounds[1..] {
            self.looks
                .iter_mut()
                .zip(&self.means)
                .for_each(|(look, &mean)| *look = appearance(mean, self.encoding));
            self.chosen.retain(|&(x, y)| stands_out(&self.looks, y * SPAN + x, self.is_soft));
            points.clear();
            self.chosen.iter().enumerate().for_each(|(slot, &(x, y))| points.push(area.corner(x, y), slot));
            self.fresh.clear();
            self.fresh.resize(self.chosen.len(), Vec4::ZERO);
            tracer.add_mean(points, pattern, taken, &mut self.fresh);

            taken += pattern.len();
            for (&(x, y), &fresh) in self.chosen.iter().zip(&self.fresh) {
                self.means[y * SPAN + x] =
                    self.means[y * SPAN + x].lerp(fresh, pattern.len() as f32 / taken as f32);
            }
        }
        for (y, row) in light.iter_mut().enumerate() {
            row.copy_from_slice(&self.means[(y + 1) * SPAN + 1..][..TILE]);
        }
    }
}

fn stands_out(looks: &[Vec4], at: usize, is_soft: bool) -> bool {
    let pairs = [1, SPAN - 1, SPAN, SPAN + 1].map(|step| [looks[at - step], looks[at + step]]);
    let (least, most) = pairs
        .as_flattened()
        .iter()
        .fold((looks[at], looks[at]), |(least, most), &it| (least.min(it), most.max(it)));

    let is_noisy = || pairs.iter().any(|&[a, b]| differ(looks[at], a.midpoint(b), NOISE));
    differ(looks[at], least, CONTRAST) || differ(looks[at], most, CONTRAST) || (is_soft && is_noisy())
}
