//! Finds the tiles that may show a shape thinner than a pixel. The first round of adaptive sampling can miss
//! such a shape entirely, so those tiles get every round.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES};
use raykiln_kernel::{SimdLevel, Vector, Vectors, dispatch};
use raykiln_scene::{Antialias, Integrator, Settings};

use crate::camera::CompiledCamera;
use crate::film::{Rect, TILE};
use crate::prepare::Cluster;

#[derive(Default)]
pub struct ThinTiles {
    /// One flag for each tile, row by row. Empty unless sampling adapts to contrast.
    marks: Vec<bool>,
    columns: usize,
}

impl ThinTiles {
    pub fn new(level: SimdLevel, clusters: &[Cluster], camera: &CompiledCamera, settings: &Settings) -> Self {
        if !matches!(settings.antialias, Antialias::Adaptive(_)) || settings.integrator == Integrator::Path {
            return Self::default();
        }
        let [columns, rows] =
            [settings.size.width, settings.size.height].map(|side| (side as usize).div_ceil(TILE));
        let mut tiles = Self { marks: vec![false; columns * rows], columns };
        dispatch!(level, simd => clusters.chunks(LANES).for_each(|clusters| tiles.mark(simd, clusters, camera)));
        tiles
    }

    pub fn contains(&self, tile: Rect) -> bool {
        self.marks.get(tile.top as usize / TILE * self.columns + tile.left as usize / TILE) == Some(&true)
    }

    #[simd]
    fn mark<S: Simd>(&mut self, simd: S, clusters: &[Cluster], camera: &CompiledCamera) {
        let mut corners: [Vectors<S>; 2] = [Vector::zero(simd); 2];
        let mut widths = Floats::splat(simd, f32::INFINITY);
        for (lane, cluster) in clusters.iter().enumerate() {
            for (all, corner) in corners.iter_mut().zip(cluster.corners) {
                (all.x[lane], all.y[lane], all.z[lane]) = corner.into();
            }
            widths[lane] = cluster.width;
        }
        let are_thin = widths.simd_lt(camera.pixel_width(corners[0]).max(camera.pixel_width(corners[1])));
        let (extents, are_ahead) = camera.project(corners);
        for lane in lanes::each(are_thin & are_ahead) {
            let [left, top, right, bottom] = extents.map(|side| side[lane] / TILE as f32);
            let end = (right.ceil() as usize).min(self.columns);
            let rows = self.marks.chunks_mut(self.columns).take(bottom.ceil() as usize).skip(top as usize);
            rows.for_each(|row| row[(left as usize).min(end)..end].fill(true));
        }
    }
}
