//! Lights in working space.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{FAR, Rays, Vector, Vectors};
use raykiln_scene::{Color, Falloff, Light};

use crate::prepare::WorkingSpace;

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    position: Vec3,
    color: Color,
    /// The constant, linear and quadratic terms.
    falloff: Option<Vec3>,
}

impl Lamp {
    pub fn new(light: &Light, space: &WorkingSpace) -> Self {
        let Falloff { constant, linear, quadratic } = light.falloff;
        let terms = DVec3::new(constant, linear * space.unit, quadratic * space.unit * space.unit);
        Self {
            position: space.point(light.position).clamp_length_max(f64::from(FAR) / 2.0).as_vec3(),
            color: light.color,
            falloff: (light.falloff != Falloff::NONE).then_some(terms.as_vec3()),
        }
    }

    #[inline(always)]
    pub fn rays_from<S: Simd>(&self, points: Vectors<S>, live: Mask<S>) -> Rays<Floats<S>> {
        let offset = Vector::splat(live.token(), self.position) - points;
        let distance = offset.length();
        Rays { end: distance, ..Rays::new(points, offset * distance.recip(), live) }
    }

    /// The light that comes back along rays to the lamp, if nothing is in the way.
    #[inline(always)]
    pub fn light_along<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Vectors<S> {
        let color = Vector::splat(rays.token(), self.color);
        match self.falloff {
            Some(terms) => {
                color * rays.end.mul_add(terms.z, terms.y).mul_add(rays.end, terms.x).max(1.0).recip()
            }
            None => color,
        }
    }
}
