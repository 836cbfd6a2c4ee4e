//! MIP maps, with anisotropic texture filtering in linear RGB.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A, vec2};
use raykiln_scene::{Encoding, Image, Pixels, Size, Wrap, limits};
use rayon::prelude::*;

/// The most trilinear lookups along the major axis of a footprint.
const MAX_TAPS: f32 = 8.0;

/// An image, and copies of it at half the size each.
#[derive(Debug)]
pub struct MipMap {
    levels: Vec<Arc<Image>>,
    /// The linear value of each byte.
    linear: [f32; 256],
}

impl MipMap {
    /// The decoded texels are raised to the power `gamma`.
    pub fn new(image: &Arc<Image>, encoding: Encoding, gamma: f32) -> Self {
        let linear = std::array::from_fn(|byte| encoding.decode(byte as f32 / 255.0).powf(gamma));
        let mut mip_map = Self { levels: vec![Arc::clone(image)], linear };
        if let Pixels::Floats(floats) = &image.pixels {
            // One texel that is not finite would spoil every coarser level.
            let clean = |&value: &f32| if value > 0.0 { value.powf(gamma).min(limits::WEIGHT) } else { 0.0 };
            mip_map.levels[0] = Arc::new(Image {
                size: image.size,
                pixels: Pixels::Floats(floats.par_iter().map(clean).collect()),
            });
        }
        // A table over the square root of a linear value finds its byte, and is fine enough for dark texels.
        let midpoints: Vec<f32> = linear.array_windows().map(|&[low, high]| low.midpoint(high)).collect();
        let byte_for =
            |root: u16| midpoints.partition_point(|&it| it < (f32::from(root) / 4095.0).powi(2)) as u8;
        let bytes: Vec<u8> = (0..4096).map(byte_for).collect();
        while let Some(finer) = mip_map.levels.last().filter(|level| level.size.area() > 1) {
            let size = Size::new(finer.size.width.div_ceil(2), finer.size.height.div_ceil(2));
            let texels = (0..size.area() as u32).into_par_iter().with_min_len(4096).map(|index| {
                let center = vec2((index % size.width) as f32, (index / size.width) as f32) + 0.5;
                let uv = vec2(center.x / size.width as f32, 1.0 - center.y / size.height as f32);
                mip_map.bilinear(finer, uv, [Wrap::Clamp; 2]).to_array()
            });
            let to_byte = |value: f32| bytes[((value.sqrt() * 4095.0 + 0.5) as usize).min(4095)];
            let pixels = match finer.pixels {
                Pixels::Bytes(_) => {
                    Pixels::Bytes(texels.map(|texel| texel.map(to_byte)).collect::<Vec<_>>().into_flattened())
                }
                _ => Pixels::Floats(texels.collect::<Vec<_>>().into_flattened()),
            };
            mip_map.levels.push(Arc::new(Image { size, pixels }));
        }
        mip_map
    }

    /// The size of the finest level in texels.
    #[inline(always)]
    pub fn size(&self) -> Vec2 {
        vec2(self.levels[0].size.width as f32, self.levels[0].size.height as f32)
    }

    /// The mean over a footprint: several trilinear lookups along its major axis, at the level of its minor axis.
    #[inline(always)]
    pub fn filter(&self, center: Vec2, axes: [Vec2; 2], wrap: [Wrap; 2], is_smooth: bool) -> Vec3 {
        let [first, second]: [f32; 2] = axes.map(|axis| (axis * self.size()).length());
        let (major, length, width) =
            if first > second { (axes[0], first, second) } else { (axes[1], second, first) };
        // The margins keep rounding from blurring an image that is seen at one texel per pixel.
        let taps = (length / width.max(1.0) - 0.01).ceil().clamp(1.0, MAX_TAPS);
        let level = (width.max(length / taps) * 0.999).max(1.0).log2().min((self.levels.len() - 1) as f32);
        if !(center + major + taps + level).is_finite() {
            return self.bilinear(&self.levels[self.levels.len() - 1], Vec2::ZERO, wrap).into();
        }
        let (finer, blend) = (level as usize, level.fract());
        let mut sum = Vec3A::ZERO;
        for tap in 0..taps as u32 {
            let uv = center + major * ((tap as f32 + 0.5) / taps - 0.5);
            let uv =
                if is_smooth || level > 0.0 { uv } else { ((uv * self.size()).floor() + 0.5) / self.size() };
            let sharp = self.bilinear(&self.levels[finer], uv, wrap);
            sum += if blend > 0.0 {
                sharp.lerp(self.bilinear(&self.levels[finer + 1], uv, wrap), blend)
            } else {
                sharp
            };
        }
        (sum / taps).into()
    }

    #[inline(always)]
    fn bilinear(&self, image: &Image, uv: Vec2, wrap: [Wrap; 2]) -> Vec3A {
        let ([left, right], across) = neighbors(uv.x, image.size.width, wrap[0]);
        let (rows, down) = neighbors(1.0 - uv.y, image.size.height, wrap[1]);
        let [upper, lower] = rows.map(|row| row * image.size.width as usize);
        let indices = [upper + left, upper + right, lower + left, lower + right];
        let [a, b, c, d]: [Vec3A; 4] = match &image.pixels {
            Pixels::Bytes(bytes) => indices.map(
                #[inline(always)]
                |index| bytes.as_chunks::<3>().0[index].map(|byte| self.linear[usize::from(byte)]).into(),
            ),
            Pixels::Floats(floats) => indices.map(|index| floats.as_chunks::<3>().0[index].into()),
            // Validation refuses these.
            Pixels::Shorts(_) => [Vec3A::ZERO; 4],
        };
        a.lerp(b, across).lerp(c.lerp(d, across), down)
    }
}

/// The two of `count` texels that a coordinate lies between, and the weight of the second.
#[inline(always)]
fn neighbors(coordinate: f32, count: u32, wrap: Wrap) -> ([usize; 2], f32) {
    let wrapped = match wrap {
        Wrap::Tile => coordinate - coordinate.floor(),
        Wrap::Mirror => 1.0 - (coordinate - 2.0 * (coordinate * 0.5).floor() - 1.0).abs(),
        Wrap::Clamp => coordinate,
    };
    let position = wrapped.clamp(0.0, 1.0) * count as f32 + 0.5;
    let (second, last) = (position as usize, count as usize - 1);
    let (before, beyond) = if wrap == Wrap::Tile { (last, 0) } else { (0, last) };
    let first = second.checked_sub(1).map_or(before, |first| first.min(last));
    ([first, if second > last { beyond } else { second }], position - second as f32)
}
