//! What a render keeps of each tile: the channels of an image, or estimates for the denoiser.

use bytemuck::Pod;
use fearless_simd::Simd;
use raykiln_scene::Settings;

use crate::antialias::{ALBEDO, NORMAL, Planes, RADIANCE, VARIANCE};
use crate::denoise::Estimate;
use crate::film::{self, Channel};

pub trait Output: Pod + Send {
    /// How many values of this type make a pixel.
    fn per_pixel(settings: &Settings) -> usize;

    /// Writes a tile to some `rows`.
    fn write<S: Simd>(
        simd: S,
        tile: &mut Planes,
        settings: &Settings,
        rows: &mut dyn Iterator<Item = &mut [Self]>,
    );
}

impl<C: Channel> Output for C {
    fn per_pixel(settings: &Settings) -> usize {
        film::channel_count(settings)
    }

    fn write<S: Simd>(
        simd: S,
        tile: &mut Planes,
        settings: &Settings,
        rows: &mut dyn Iterator<Item = &mut [Self]>,
    ) {
        film::develop(simd, &mut tile[RADIANCE], settings, rows);
    }
}

impl Output for Estimate {
    fn per_pixel(_: &Settings) -> usize {
        1
    }

    fn write<S: Simd>(_: S, tile: &mut Planes, _: &Settings, rows: &mut dyn Iterator<Item = &mut [Self]>) {
        for (y, row) in rows.enumerate() {
            for (x, estimate) in row.iter_mut().enumerate() {
                let plane = |plane: usize| film::without_nan(tile[plane][y][x]);
                *estimate = Self {
                    radiance: plane(RADIANCE).into(),
                    variance: plane(VARIANCE).into(),
                    albedo: plane(ALBEDO).into(),
                    normal: plane(NORMAL).into(),
                };
            }
        }
    }
}
