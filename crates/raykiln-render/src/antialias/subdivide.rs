//! Whitted's adaptive subdivision: samples the corners of each pixel, and splits it in four where they differ.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4, vec2};
use raykiln_kernel::Isa;

use super::perception::Perception;
use super::{CONTRAST, SamplePlace};
use crate::film::{Rect, TILE, TileRadiance};
use crate::wavefront::{Points, Wavefront};

/// The squares split in one batch. Taking the newest first bounds the memory on a noisy image.
const BATCH: usize = 256;

/// The samples that splitting adds to a square: the top, left, middle, right and bottom.
const NEW_SAMPLES: [Vec2; 5] =
    [vec2(0.5, 0.0), vec2(0.0, 0.5), vec2(0.5, 0.5), vec2(1.0, 0.5), vec2(0.5, 1.0)];

/// A pixel, or part of one.
#[derive(Clone, Copy)]
struct Square {
    /// Top left, top right, bottom left, bottom right.
    corners: [Vec4; 4],
    top_left: Vec2,
    side: f32,
    pixel: (usize, usize),
}

pub struct Subdivider {
    smallest_side: f32,
    perception: Perception,
    pending: Vec<Square>,
    samples: Vec<Vec4>,
    /// A pixel whose samples are being listed, and its samples so far.
    pub recorded: Option<((usize, usize), Vec<SamplePlace>)>,
}

impl Subdivider {
    pub fn new(times: u32, perception: Perception) -> Self {
        Self {
            smallest_side: 0.5_f32.powi(times as i32),
            perception,
            pending: Vec::new(),
            samples: Vec::new(),
            recorded: None,
        }
    }

    pub fn tile<S: Isa>(
        &mut self,
        wavefront: &mut Wavefront<S>,
        tile: Rect,
        points: &mut Points,
        radiance: &mut TileRadiance,
    ) {
        const SPAN: usize = TILE + 1;
        radiance.as_flattened_mut().fill(Vec4::ZERO);
        points.set_grid(
            wavefront.simd,
            Rect { width: tile.width + 1, height: tile.height + 1, ..tile },
            SPAN,
        );
        self.sample(wavefront, points, SPAN * SPAN);
        for (x, y) in tile.pixels() {
            let corners = [0, 1, SPAN, SPAN + 1].map(|step| self.samples[y * SPAN + x + step]);
            self.add_or_split(
                wavefront.simd,
                Square { corners, top_left: tile.corner(x, y), side: 1.0, pixel: (x, y) },
                radiance,
            );
        }
        while !self.pending.is_empty() {
            let batch = self.pending.split_off(self.pending.len().saturating_sub(BATCH));
            points.clear();
            let places =
                batch.iter().flat_map(|square| NEW_SAMPLES.map(|at| square.top_left + at * square.side));
            places.enumerate().for_each(|(slot, place)| points.push(place, slot));
            self.sample(wavefront, points, batch.len() * NEW_SAMPLES.len());
            for (index, square) in batch.into_iter().enumerate() {
                let quarters = square.quarters(self.samples.as_chunks().0[index]);
                quarters.into_iter().for_each(|quarter| self.add_or_split(wavefront.simd, quarter, radiance));
            }
        }
    }

    fn sample<S: Isa>(&mut self, wavefront: &mut Wavefront<S>, points: &Points, slots: usize) {
        self.samples.clear();
        self.samples.resize(slots, Vec4::ZERO);
        wavefront.add_mean(points, &[Vec2::ZERO], 0, &mut self.samples);
    }

    /// Adds a square to its pixel, or queues it to be split.
    #[simd]
    fn add_or_split<S: Simd>(&mut self, simd: S, square: Square, radiance: &mut TileRadiance) {
        let ([a, b, c, d], (x, y)) = (square.corners, square.pixel);
        let [least, most] = [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
            .map(|it| self.perception.value(f32x4::load_array(simd, it.into())));
        if square.side > self.smallest_side && (most - least).simd_gt(CONTRAST).any_true() {
            self.pending.push(square);
        } else {
            let weight = square.side * square.side / 4.0;
            radiance[y][x] += (a + b + c + d) * weight;
            if let Some((_, places)) = self.recorded.as_mut().filter(|it| it.0 == square.pixel) {
                for corner in
                    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|it| square.top_left + it * square.side)
                {
                    match places.iter_mut().find(|place| place.corner == corner) {
                        Some(place) => place.weight += weight,
                        None => places.push(SamplePlace {
                            corner,
                            index: 0,
                            offset: Vec2::ZERO,
                            weight,
                            batch_size: 1,
                        }),
                    }
                }
            }
        }
    }
}

impl Square {
    fn quarters(self, [top, left, middle, right, bottom]: [Vec4; 5]) -> [Self; 4] {
        let ([top_left, top_right, bottom_left, bottom_right], side) = (self.corners, self.side / 2.0);
        let quarter =
            |x, y, corners| Self { corners, top_left: self.top_left + vec2(x, y) * side, side, ..self };
        [
            quarter(0.0, 0.0, [top_left, top, left, middle]),
            quarter(1.0, 0.0, [top, top_right, middle, right]),
            quarter(0.0, 1.0, [left, middle, bottom_left, bottom]),
            quarter(1.0, 1.0, [middle, right, bottom, bottom_right]),
        ]
    }
}
