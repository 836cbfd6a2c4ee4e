//! Explains the color of one pixel, by observing the renderer as it traces that pixel.

mod observer;
pub mod record;

use fearless_simd::prelude::*;
use glam::{UVec2, Vec2, Vec4};
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Isa, dispatch};
use raykiln_scene::{Camera, Integrator, Pass, Settings};

pub use self::observer::Observer;
use crate::antialias::{SamplePlace, TileSampler};
use crate::film::{self, Rect, TILE};
use crate::sampler::{Dimension, Sampler};
use crate::view::View;
use crate::wavefront::{Points, SLOTS, Wavefront};
use crate::{Explanation, Options, Prepared, RenderError, Sample, Terms};

impl Prepared {
    /// Renders the tile that holds a pixel, and then traces each of that pixel's samples again to record its ray tree.
    pub fn explain(
        &self,
        camera: &Camera,
        settings: &Settings,
        pixel: [u32; 2],
        options: &Options,
    ) -> Result<Explanation, RenderError> {
        let view = View::new(self, camera, &Settings { pass: Pass::Color, ..*settings }, options)?;
        if pixel[0] >= settings.size.width || pixel[1] >= settings.size.height {
            return Err(RenderError::OutsidePicture(pixel, settings.size));
        }
        dispatch!(options.simd, simd => explain(simd, &view, pixel.into()))
    }
}

fn explain<S: Isa>(simd: S, view: &View, pixel: UVec2) -> Result<Explanation, RenderError> {
    let settings = &view.settings;
    let corner = pixel / TILE as u32 * TILE as u32;
    let size =
        (UVec2::new(settings.size.width, settings.size.height) - corner).min(UVec2::splat(TILE as u32));
    let tile =
        Rect { left: corner.x as i32, top: corner.y as i32, width: size.x as usize, height: size.y as usize };
    let (x, y) = (pixel.x as usize % TILE, pixel.y as usize % TILE);

    let mut wavefront = Wavefront::new(simd, view, None);
    wavefront.context.observer = Some(Box::default());
    let mut sampler = TileSampler::new(view, wavefront.is_stochastic());
    let (mut radiance, places) = sampler.render_and_list_samples(&mut wavefront, tile, (x, y));
    let light = radiance[y][x].truncate();
    let channels = film::channel_count(settings);
    let mut row = vec![0; channels * TILE];
    film::develop::<S, u8>(simd, &mut radiance[y..=y], settings, &mut [&mut row[..]].into_iter());

    let samples =
        places.iter().map(|place| record(&mut wavefront, view, place).ok_or(RenderError::TooManyRays));
    let samples = samples.collect::<Result<Vec<_>, _>>()?;
    let terms =
        samples.iter().fold(Terms::default(), |sum, sample| sum.plus(&sample.ray.terms, sample.weight));
    Ok(Explanation {
        pixel: pixel.into(),
        light,
        bytes: row[channels * x..][..channels].into(),
        terms,
        samples,
    })
}

/// Traces one sample. Returns `None` if it has too many rays.
fn record<S: Isa>(wavefront: &mut Wavefront<S>, view: &View, place: &SamplePlace) -> Option<Sample> {
    let mut points = Points::default();
    points.push(place.corner, 0);
    let mut slots = vec![Vec4::ZERO; SLOTS as usize];
    wavefront.context.observer.as_mut()?.is_recording = true;
    wavefront.context.batch_size = place.batch_size;
    wavefront.trace(&points, &[place.offset], place.index, &mut slots);
    let ray = wavefront.context.recorder()?.take_tree(&slots, !view.scene.world.fogs.is_empty())?;
    (!wavefront.has_too_many_rays()).then_some(Sample {
        at: place.corner + offset_of(wavefront.simd, view, place),
        weight: place.weight,
        ray,
    })
}

/// Where a sample lies within its pixel. The path tracer draws that itself.
fn offset_of<S: Isa>(simd: S, view: &View, place: &SamplePlace) -> Vec2 {
    if view.settings.integrator != Integrator::Path {
        return place.offset;
    }
    let [x, y] = place.corner.to_array().map(|it| Floats::splat(simd, it));
    let sampler = Sampler::for_pixels(x, y, view.settings.seed)
        .with_indices(Sampler::for_indices(simd, |_| place.index));
    let (across, down) = sampler.square(Dimension::Pixel);
    Vec2::new(across[0], down[0])
}
