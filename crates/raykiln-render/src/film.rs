//! The film: tiles of radiance, and their conversion to the channels of an image.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x64};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{SimdLevel, dispatch};
use raykiln_scene::{Encoding, Settings, Shard, ToneMap, limits};
use rayon::prelude::*;

/// The side of a tile in pixels. A tile's rays and pixels fit in the L1 cache.
pub const TILE: usize = Shard::SQUARE as usize;

/// The pixels of a tile, row by row: linear red, green and blue, and transparency. Only the part inside the image is valid.
pub type TileRadiance = [[Vec4; TILE]; TILE];

/// A rectangle of pixels, which may reach outside the image.
#[derive(Clone, Copy, Debug, Default)]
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

    /// The image position of the top left corner of one of its pixels.
    pub fn corner(self, x: usize, y: usize) -> Vec2 {
        Vec2::new((self.left + x as i32) as f32, (self.top + y as i32) as f32)
    }

    /// Each pixel's column and row within the rectangle, row by row.
    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| (x, y)))
    }
}

/// The type of a channel in the output image.
pub trait Channel: bytemuck::Pod + Send {
    /// Whether it holds unbounded linear values, which need neither a tone map nor a visualization.
    const IS_LINEAR: bool = false;

    /// Quantizes a value from 0 to 1.
    fn from_fraction(value: f32) -> Self;

    /// Converts as much of a tile's row as fits in `channels`, with or without alpha.
    fn encode<S: Simd>(simd: S, row: &[Vec4; TILE], settings: &Settings, channels: &mut [Self]);
}

impl Channel for f32 {
    const IS_LINEAR: bool = true;

    fn from_fraction(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn encode<S: Simd>(_: S, row: &[Vec4; TILE], settings: &Settings, channels: &mut [Self]) {
        for (pixel, light) in channels.chunks_exact_mut(channel_count(settings)).zip(row) {
            pixel.copy_from_slice(&without_nan(*light).to_array()[..pixel.len()]);
        }
    }
}

impl Channel for u16 {
    fn from_fraction(value: f32) -> Self {
        (value * 65535.0).round() as Self
    }

    // The approximate power that serves for bytes is too coarse for 16 bits.
    fn encode<S: Simd>(_: S, row: &[Vec4; TILE], settings: &Settings, channels: &mut [Self]) {
        for (pixel, light) in channels.chunks_exact_mut(channel_count(settings)).zip(row) {
            let values = light.truncate().map(|value| settings.encoding.encode(value)).extend(light.w);
            pixel
                .iter_mut()
                .zip(values.to_array())
                .for_each(|(level, value)| *level = Self::from_fraction(value));
        }
    }
}

impl Channel for u8 {
    fn from_fraction(value: f32) -> Self {
        (value * 255.0).round() as Self
    }

    #[inline(always)]
    fn encode<S: Simd>(simd: S, row: &[Vec4; TILE], settings: &Settings, channels: &mut [Self]) {
        let mut bytes = [0; 4 * TILE];
        for (part, light) in row.as_chunks::<LANES>().0.iter().enumerate() {
            let mut levels = [Words::splat(simd, 0); 4];
            for (levels, light) in levels.iter_mut().zip(bytemuck::cast_ref::<_, [[f32; LANES]; 4]>(light)) {
                *levels = to_levels(Floats::load_array_ref(simd, light), settings.encoding);
            }
            let pixels =
                levels[0].relaxed_narrow(levels[1]).relaxed_narrow(levels[2].relaxed_narrow(levels[3]));
            if settings.transparent {
                pixels.store_slice(&mut bytes[4 * LANES * part..][..4 * LANES]);
                continue;
            }
            let drop_alpha = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0].simd_into(simd);
            let packed = pixels.swizzle_dyn_within_blocks(u8x64::block_splat(drop_alpha));
            for (block, packed) in packed.as_chunks::<16>().0.iter().enumerate() {
                bytes[3 * LANES * part + 12 * block..][..16].copy_from_slice(packed);
            }
        }
        channels.copy_from_slice(&bytes[..channels.len()]);
    }
}

/// Replaces NaN by 0. Weights and coordinates within their limits can still overflow together and give it.
#[inline(always)]
pub fn without_nan(light: Vec4) -> Vec4 {
    Vec4::select(light.is_nan_mask(), Vec4::ZERO, light)
}

/// The lanes of four pixels that hold alpha, which has no transfer function.
#[inline(always)]
fn are_alphas<S: Simd>(simd: S) -> Mask<S> {
    (lanes::lane_numbers(simd) & 3).simd_eq(3)
}

/// Quantizes four pixels to bytes.
#[inline(always)]
fn to_levels<S: Simd>(light: Floats<S>, encoding: Encoding) -> Words<S> {
    let (simd, mut value) = (light.token(), light.max(0.0).min(1.0));
    if encoding == Encoding::Srgb {
        let curve = lanes::pow(value, Floats::splat(simd, 1.0 / 2.4)).mul_add(1.055, -0.055);
        value = are_alphas(simd).select(value, value.simd_le(0.003_130_8).select(value * 12.92, curve));
    }
    value.mul_add(255.0, 0.5).to_int::<i32x16<S>>().bitcast()
}

/// The factor of radiance that gives the exposure once the gamma has made it linear.
pub fn exposure_scale(settings: &Settings) -> f32 {
    (settings.exposure / settings.gamma).min(limits::EXPOSURE).exp2()
}

/// Applies the exposure, converts transparency to straight alpha, and applies the gamma.
#[inline(always)]
fn expose<S: Simd>(simd: S, light: &mut [[Vec4; TILE]], settings: &Settings) {
    if settings.exposure != 0.0 {
        let scale = Vec4::splat(exposure_scale(settings)).with_w(1.0);
        light.as_flattened_mut().iter_mut().for_each(|pixel| *pixel *= scale);
    }
    if settings.transparent {
        light.as_flattened_mut().iter_mut().for_each(|pixel| *pixel = straight_alpha(*pixel));
    }
    if settings.gamma != 1.0 {
        for light in bytemuck::cast_slice_mut::<_, [f32; LANES]>(light.as_flattened_mut()) {
            let value = Floats::load_array(simd, *light);
            *light = are_alphas(simd)
                .select(value, lanes::pow(value, Floats::splat(simd, settings.gamma)))
                .to_array();
        }
    }
}

/// Converts a premultiplied color with transparency to a straight color with alpha.
fn straight_alpha(light: Vec4) -> Vec4 {
    // A highlight on glass adds light without hiding the background. Straight alpha can show that only by being higher.
    let alpha = (1.0 - light.w).max(light.truncate().max_element()).min(1.0);
    if alpha > 1e-4 { (light / alpha).with_w(alpha) } else { Vec4::ZERO }
}

pub fn channel_count(settings: &Settings) -> usize {
    3 + usize::from(settings.transparent)
}

/// Converts rows of a tile's radiance to channels, and writes them to some `rows`.
#[simd]
pub fn develop<S: Simd, C: Channel>(
    simd: S,
    light: &mut [[Vec4; TILE]],
    settings: &Settings,
    rows: &mut dyn Iterator<Item = &mut [C]>,
) {
    expose(simd, light, settings);
    if !C::IS_LINEAR && settings.tone_map != ToneMap::None {
        for pixel in light.as_flattened_mut() {
            *pixel = settings.tone_map.apply(pixel.truncate()).extend(pixel.w);
        }
    }
    for (row, light) in rows.zip(light) {
        C::encode(simd, light, settings, row);
    }
}

/// Converts a whole image's radiance to channels.
pub fn develop_image<C: Channel>(level: SimdLevel, light: &[Vec4], settings: &Settings, channels: &mut [C]) {
    let count = channel_count(settings);
    // Pixels are converted independently, so any run of them can stand in for a tile.
    channels.par_chunks_mut(count * TILE * TILE).zip(light.par_chunks(TILE * TILE)).for_each(|(channels, light)| {
        let mut tile = [[Vec4::ZERO; TILE]; TILE];
        tile.as_flattened_mut()[..light.len()].copy_from_slice(light);
        dispatch!(level, simd => develop(simd, &mut tile, settings, &mut channels.chunks_mut(count * TILE)));
    });
}
