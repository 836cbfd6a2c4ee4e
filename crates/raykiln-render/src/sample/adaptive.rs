//! Looks at every pixel once, and spends the full count only on those that differ from a neighbour.

use fearless_simd::Simd;
use glam::{Vec2, Vec4};

use super::{differ, pattern};
use crate::film::{Rect, TILE, TileLight};
use crate::trace::{Points, Tracer};

/// A tile with a border of one pixel, so that it can judge its own edges without another thread's work.
const SPAN: usize = TILE + 2;

pub struct Adaptive {
    first_pattern: Vec<Vec2>,
    full_pattern: Vec<Vec2>,
    first_look: Vec<Vec4>,
}

impl Adaptive {
    pub fn new(samples: u32) -> Self {
        let (first_pattern, full_pattern) = (pattern::stratified(1), pattern::stratified(samples));
        Self { first_pattern, full_pattern, first_look: vec![Vec4::ZERO; SPAN * SPAN] }
    }

    pub fn tile<S: Simd>(
        &mut self,
        tracer: &mut Tracer<S>,
        tile: Rect,
        points: &mut Points,
        light: &mut TileLight,
    ) {
        let bordered =
            Rect { left: tile.left - 1, top: tile.top - 1, width: tile.width + 2, height: tile.height + 2 };
        points.set_grid(tracer.simd(), bordered, SPAN);
        self.first_look.fill(Vec4::ZERO);
        tracer.add_mean(points, &self.first_pattern, &mut self.first_look);

        points.clear();
        for (x, y) in tile.pixels() {
            let at = (y + 1) * SPAN + x + 1;
            let differs = |step: usize| {
                [at - step, at + step].iter().any(|&it| differ(self.first_look[at], self.first_look[it]))
            };
            if [1, SPAN - 1, SPAN, SPAN + 1].into_iter().any(differs) {
                points.push(tile.corner(x, y), y * TILE + x);
            } else {
                light[y][x] = self.first_look[at];
            }
        }
        tracer.add_mean(points, &self.full_pattern, light.as_flattened_mut());
    }
}
