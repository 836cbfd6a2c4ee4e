//! Lights in working space.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{FAR, Vector, Vectors};
use raykiln_scene::{Color, Falloff, Light};

use crate::prepare::WorkingSpace;

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    position: Vec3,
    color: Color,
    /// The constant, linear and quadratic terms.
    falloff: Option<Vec3>,
}

/// What a lamp sends to some points, if nothing is in the way.
pub struct Incident<S: Simd> {
    /// The unit vector toward the lamp.
    pub direction: Vectors<S>,
    pub distance: Floats<S>,
    pub color: Vectors<S>,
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
    pub fn toward<S: Simd>(&self, points: Vectors<S>) -> Incident<S> {
        let simd = points.x.token();
        let offset = Vector::splat(simd, self.position) - points;
        let distance = offset.length();
        let mut color = Vector::splat(simd, self.color);
        if let Some(terms) = self.falloff {
            color = color * distance.mul_add(terms.z, terms.y).mul_add(distance, terms.x).max(1.0).recip();
        }
        Incident { direction: offset * distance.recip(), distance, color }
    }
}
