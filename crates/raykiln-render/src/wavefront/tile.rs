//! Frustum culling of whole tiles. A tile that shows only the sky needs no traversal and one sample in each pixel.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::Isa;
use raykiln_kernel::lanes::{self, Floats, Mask};

use super::Wavefront;
use crate::film::Rect;
use crate::medium::AIR;
use crate::sampler::Sampler;

/// A conservative estimate of what a tile shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TileContent {
    Constant,
    Gradient,
    Detail,
    /// The tile may show a shape that is thinner than a pixel.
    ThinShapes,
}

impl<S: Isa> Wavefront<'_, S> {
    /// Makes a tile the current one.
    #[simd]
    pub fn begin_tile(&mut self, simd: S, tile: Rect) -> TileContent {
        // Anti-aliasing samples up to one pixel beyond the tile.
        let (low, high) = (tile.corner(0, 0) - 1.5, tile.corner(tile.width, tile.height) + 1.5);
        let lane = lanes::lane_numbers(simd);
        let x = (lane & 1).simd_eq(0).select(Floats::splat(simd, low.x), Floats::splat(simd, high.x));
        let y = (lane & 2).simd_eq(0).select(Floats::splat(simd, low.y), Floats::splat(simd, high.y));
        let corners = self.view.camera.generate_rays(x, y, Mask::splat(simd, true), Sampler(lane));
        let scene = self.view.scene;
        self.tile = tile;
        self.is_tile_empty = !self.view.camera.has_lens()
            && match &self.view.bins {
                Some(bins) => bins.is_empty(tile),
                None => simd.frustum_is_empty(&scene.geometry, &corners, &mut self.context.stack),
            };
        let has_background = scene.world.background.is_some();
        if self.is_tile_empty
            && (has_background || scene.environment.is_empty())
            && scene.world.fogs.is_empty()
        {
            let is_constant =
                (has_background || scene.world.sky.is_plain()) && self.integrator.camera_medium() == AIR;
            return if is_constant { TileContent::Constant } else { TileContent::Gradient };
        }
        if self.view.thin_tiles.contains(tile) { TileContent::ThinShapes } else { TileContent::Detail }
    }
}
