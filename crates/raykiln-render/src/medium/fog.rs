//! Fog, which attenuates rays and adds its own color.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::{Color, Ground, Turbulence};

use crate::Prepared;
use crate::prepare::WorkingSpace;
use crate::texture::{fbm, transform_points};

/// The radiance that the fog adds along some rays up to `end`, and its transmittance.
#[simd]
pub fn along<S: Simd>(
    rays: &Rays<Floats<S>>,
    end: Floats<S>,
    Prepared { world, space, .. }: &Prepared,
) -> (Vectors<S>, Vectors<S>) {
    let simd = rays.token();
    let length = end.min(1e9) - rays.start;
    let mut radiance = Vector::zero(simd);
    let mut transmittance = Vector::one(simd);
    for fog in &world.fogs {
        // The binary logarithm of this fog's transmittance.
        let mut exponent = length * (-space.unit / fog.distance * std::f64::consts::LOG2_E) as f32;
        if let Some((turbulence, thinning)) = &fog.swirl {
            let midpoint = rays.at(length.mul_add(0.5, rays.start));
            let midpoint = transform_points(&space.scene_from_working().as_affine3a(), midpoint);
            let octaves = Turbulence { amount: Vec3::X, ..*turbulence };
            let noise = fbm(simd, midpoint * Vector::splat(simd, turbulence.amount), &octaves);
            // Over a long distance, the noise averages out.
            exponent *= 1.0 - lanes::exp2(exponent) * (noise * *thinning).min(1.0);
        }
        if let Some(ground) = &fog.ground {
            exponent *= mean_density(ground, rays, length, space);
        }
        let own = lanes::exp2(exponent).max(fog.transmit);
        radiance = Vector::splat(simd, fog.color).mul_add(1.0 - own, radiance);
        transmittance = transmittance * Vector::splat(simd, Color::ONE.lerp(fog.color, fog.filter)) * own;
    }
    (radiance, transmittance)
}

/// The mean density of a ground fog along the first `length` of some rays.
#[inline(always)]
fn mean_density<S: Simd>(
    ground: &Ground,
    rays: &Rays<Floats<S>>,
    length: Floats<S>,
    space: &WorkingSpace,
) -> Floats<S> {
    let up = ground.up.normalize();
    let level = space.point(up * ground.level).dot(up) as f32;
    let scale = (space.unit / ground.thickness) as f32;
    let first = (rays.at(rays.start).along(up.as_vec3()) - level) * scale;
    let last = (rays.direction.along(up.as_vec3()) * length).mul_add(scale, first);
    let (low, high) = (first.min(last), first.max(last));
    let (bottom, top) = (low.max(0.0), high.max(0.0));
    // This is the difference of two arctangents, in a form that does not cancel for a horizontal ray.
    let above = lanes::atan2(top - bottom, top.mul_add(bottom, 1.0));
    let mean = (above + (high.min(0.0) - low.min(0.0))) / (high - low);
    high.simd_gt(low).select(mean, top.mul_add(top, 1.0).recip())
}
