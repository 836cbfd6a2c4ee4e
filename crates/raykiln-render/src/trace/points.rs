//! The places in the picture that eye rays are wanted for.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};

use crate::film::Rect;

/// The side of the square of pixels that one packet covers.
const BLOCK: usize = 4;

/// Up to sixteen points, each with the slot that its light is added to.
#[derive(Clone, Copy, Default)]
pub struct PointPacket {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub slot: [u32; LANES],
    /// A bit for each lane in use. The first always is.
    pub live: u16,
}

impl PointPacket {
    /// The left, top, right and bottom of its points.
    #[inline(always)]
    pub fn extent<S: Simd>(&self, simd: S) -> Vec4 {
        let live = Mask::from_bitmask(simd, self.live.into());
        let (x, y) = (Floats::load_array(simd, self.x), Floats::load_array(simd, self.y));
        let (x, y) =
            (live.select(x, Floats::splat(simd, self.x[0])), live.select(y, Floats::splat(simd, self.y[0])));
        Vec4::new(x.reduce_min(), y.reduce_min(), x.reduce_max(), y.reduce_max())
    }
}

/// Points in pixels from the picture's top left corner, neighbours together.
#[derive(Default)]
pub struct Points {
    pub(super) packets: Vec<PointPacket>,
}

impl Points {
    pub fn clear(&mut self) {
        self.packets.clear();
    }

    pub fn push(&mut self, point: Vec2, slot: usize) {
        if self.packets.last().is_none_or(|packet| packet.live.leading_zeros() == 0) {
            self.packets.push(PointPacket::default());
        }
        let last = self.packets.len() - 1;
        let packet = &mut self.packets[last];
        let lane = LANES - packet.live.leading_zeros() as usize;
        (packet.x[lane], packet.y[lane], packet.slot[lane]) = (point.x, point.y, slot as u32);
        packet.live |= 1 << lane;
    }

    /// Becomes the top left corners of a rectangle's pixels, with slots in rows of `stride`.
    #[simd]
    pub fn set_grid<S: Simd>(&mut self, simd: S, rect: Rect, stride: usize) {
        self.clear();
        let lane = lanes::lane_numbers(simd);
        let blocks = rect.width.max(rect.height).div_ceil(BLOCK).next_power_of_two();
        // In Morton order, the rays that blocks hand on to a later packet come from close together.
        for block in 0..(blocks * blocks) as u32 {
            let (left, top) = (BLOCK as u32 * even_bits(block), BLOCK as u32 * even_bits(block >> 1));
            let (x, y) = ((lane & 3) + left, (lane >> 2) + top);
            let live = x.simd_lt(rect.width as u32) & y.simd_lt(rect.height as u32);
            if live.any_true() {
                self.packets.push(PointPacket {
                    x: (x.to_float::<Floats<S>>() + rect.left as f32).to_array(),
                    y: (y.to_float::<Floats<S>>() + rect.top as f32).to_array(),
                    slot: (y * stride as u32 + x).to_array(),
                    live: live.to_bitmask() as u16,
                });
            }
        }
    }
}

/// Bits 0, 2, 4 and 6, side by side.
#[inline(always)]
fn even_bits(code: u32) -> u32 {
    code & 1 | code >> 1 & 2 | code >> 2 & 4 | code >> 3 & 8
}
