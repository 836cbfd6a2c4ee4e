//! The environment, which rays see when they hit nothing: a gradient sky behind any number of environment maps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec4};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::Sky;

use crate::Prepared;
use crate::texture::{ColorTexture, TextureContext, TexturePoint};
use crate::view::View;
use crate::wavefront::Paths;

/// The environment in some directions.
pub struct Surroundings<S: Simd> {
    pub radiance: Vectors<S>,
    /// The radiance of the environment maps alone, and the fraction of the sky that shows through them.
    map_radiance: Vectors<S>,
    map_transmittance: Vectors<S>,
}

#[inline(always)]
pub fn surroundings<S: Simd>(
    scene: &Prepared,
    sky_up: Vec3,
    direction: Vectors<S>,
    active: Mask<S>,
) -> Surroundings<S> {
    let (simd, sky) = (active.token(), &scene.world.sky);
    let mut radiance = Vector::splat(simd, sky.horizon);
    if !sky.is_plain() {
        let height = direction.along(sky_up);
        let pole = Vector::select(
            height.simd_gt(0.0),
            Vector::splat(simd, sky.zenith),
            Vector::splat(simd, sky.ground),
        );
        radiance = radiance.lerp(pole, height.abs());
    }
    let (mut map_radiance, mut map_transmittance) = (Vector::zero(simd), Vector::one(simd));
    if !scene.environment.is_empty() {
        (map_radiance, map_transmittance) = composite_maps(direction, active, &scene.environment);
        radiance = radiance * map_transmittance + map_radiance;
    }
    Surroundings { radiance, map_radiance, map_transmittance }
}

/// Ends the active paths in the environment, and adds its radiance and transparency to their pixels.
#[inline(always)]
pub fn accumulate_environment<S: Simd>(
    View { scene, settings, sky_up, .. }: &View,
    paths: &Paths<S>,
    direction: Vectors<S>,
    active: Mask<S>,
    pixels: &mut [Vec4],
) {
    let simd = active.token();
    let sky = &scene.world.sky;
    let zero = Floats::splat(simd, 0.0);
    let Surroundings { mut radiance, map_radiance, map_transmittance } =
        surroundings(scene, *sky_up, direction, active);
    if let Some(background) = scene.world.background {
        radiance.set_where(paths.are_unreflected(), Vector::splat(simd, background));
    }
    if !settings.transparent {
        return paths.accumulate(active, radiance, pixels);
    }
    // Alpha has no color. Whatever tinted glass transmits beyond its gray part either shows the sky or is averaged.
    let throughput = paths.throughput;
    let (gray, removed) = if settings.transport.alpha_is_luminance {
        (throughput.along(Sky::LUMINANCE), throughput)
    } else {
        let gray = throughput.x.min(throughput.y).min(throughput.z);
        (gray, Vector::uniform(gray))
    };
    let (hidden, passed) = match sky.opacity > 0.0 {
        true => (radiance - map_radiance, map_transmittance.along(Sky::LUMINANCE)),
        false => (radiance, zero + 1.0),
    };
    let transparency = paths.are_unreflected().select(zero + (1.0 - sky.opacity), zero);
    let color = radiance * throughput - hidden * removed * transparency;
    paths.add_to_pixels(active, color, gray * transparency * passed, pixels);
}

/// Returns the radiance and the transmittance of some environment maps, of which the last is in front.
#[simd]
#[inline(never)]
fn composite_maps<S: Simd>(
    direction: Vectors<S>,
    active: Mask<S>,
    maps: &[ColorTexture],
) -> (Vectors<S>, Vectors<S>) {
    let simd = active.token();
    let context = TextureContext::without_surface(simd);
    let (mut radiance, mut transmittance) = (Vector::zero(simd), Vector::one(simd));
    for map in maps {
        let value = map.evaluate(&TexturePoint::new(direction, active), &context);
        radiance = value.color.mul_add(value.coverage, radiance * value.transmission);
        transmittance = transmittance * value.transmission;
    }
    (radiance, transmittance)
}
