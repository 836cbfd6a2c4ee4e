//! Cuts the picture into parts that threads can own, and develops light into channels.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x64};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
use raykiln_kernel::lanes::{Floats, LANES, Words};
use raykiln_scene::Size;

/// The side of a tile in pixels. Its rays and its light stay in the nearest cache.
pub const TILE: usize = 32;

/// The light of a tile, row by row. Only the part within the picture means anything.
pub type TileLight = [[Vec4; TILE]; TILE];

/// A rectangle of pixels, which may reach outside the picture.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// The place in the picture of the top left corner of one of its pixels.
    pub fn corner(self, x: usize, y: usize) -> Vec2 {
        Vec2::new((self.left + x as i32) as f32, (self.top + y as i32) as f32)
    }

    /// Each pixel's column and row within the rectangle, row by row.
    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| (x, y)))
    }
}

/// A number in a finished picture.
pub trait Channel: bytemuck::Pod + Send {
    /// Turns a row of a tile into red, green and blue channels, as many as `channels` holds.
    fn develop<S: Simd>(simd: S, light: &[Vec4; TILE], channels: &mut [Self]);
}

impl Channel for f32 {
    #[inline(always)]
    fn develop<S: Simd>(_: S, light: &[Vec4; TILE], channels: &mut [Self]) {
        for (pixel, light) in channels.as_chunks_mut().0.iter_mut().zip(light) {
            *pixel = light.truncate().to_array();
        }
    }
}

impl Channel for u8 {
    #[inline(always)]
    fn develop<S: Simd>(simd: S, light: &[Vec4; TILE], channels: &mut [Self]) {
        let mut bytes = [0; 3 * TILE + 4];
        for (part, light) in light.as_chunks::<LANES>().0.iter().enumerate() {
            let light: &[[f32; LANES]; 4] = bytemuck::cast_ref(light);
            let first = level(simd, &light[0]).relaxed_narrow(level(simd, &light[1]));
            let pixels = first.relaxed_narrow(level(simd, &light[2]).relaxed_narrow(level(simd, &light[3])));
            let drop_fourth = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0].simd_into(simd);
            let packed = pixels.swizzle_dyn_within_blocks(u8x64::block_splat(drop_fourth));
            for (block, packed) in packed.as_chunks::<16>().0.iter().enumerate() {
                bytes[3 * LANES * part + 12 * block..][..16].copy_from_slice(packed);
            }
        }
        channels.copy_from_slice(&bytes[..channels.len()]);
    }
}

#[inline(always)]
fn level<S: Simd>(simd: S, light: &[f32; LANES]) -> Words<S> {
    Floats::load_array_ref(simd, light).max(0.0).min(1.0).mul_add(255.0, 0.5).to_int::<i32x16<S>>().bitcast()
}

/// A few tiles side by side: the unit of work.
pub struct Strip<'a, C> {
    rect: Rect,
    rows: Vec<&'a mut [C]>,
}

/// All the strips of a picture, from the top.
pub fn strips<C>(channels: &mut [C], size: Size, threads: usize) -> impl Iterator<Item = Strip<'_, C>> {
    // Wide strips keep threads off each other's cache lines; many strips let them finish together.
    let tiles = size.area() as usize / (TILE * TILE);
    let strip_width = TILE * (tiles / (128 * threads)).clamp(1, 16);
    let width = size.width as usize;
    channels.chunks_mut(3 * width * TILE).enumerate().flat_map(move |(band, channels)| {
        let mut rows: Vec<_> =
            channels.chunks_mut(3 * width).map(|row| row.chunks_mut(3 * strip_width)).collect();
        (0..width).step_by(strip_width).map(move |left| Strip {
            rect: Rect {
                left: left as i32,
                top: (band * TILE) as i32,
                width: strip_width.min(width - left),
                height: rows.len(),
            },
            rows: rows.iter_mut().filter_map(Iterator::next).collect(),
        })
    })
}

impl<C: Channel> Strip<'_, C> {
    pub fn tiles(&self) -> impl Iterator<Item = Rect> + use<C> {
        let strip = self.rect;
        let tile = move |x| Rect { left: strip.left + x as i32, width: TILE.min(strip.width - x), ..strip };
        (0..strip.width).step_by(TILE).map(tile)
    }

    /// Stores one of its tiles.
    #[simd]
    pub fn develop<S: Simd>(&mut self, simd: S, tile: Rect, light: &TileLight) {
        let left = (tile.left - self.rect.left) as usize;
        for (row, light) in self.rows.iter_mut().zip(light) {
            C::develop(simd, light, &mut row[3 * left..][..3 * tile.width]);
        }
    }
}
