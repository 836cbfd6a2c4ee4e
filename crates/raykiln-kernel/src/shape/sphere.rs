//! Spheres, and the ray-sphere intersection test.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::{Gather, Intersection, Surface};
use crate::lanes::{Real, Scalar};
use crate::ray::RaySpace;
use crate::{Bounds, Vector};

/// A sphere.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Sphere<T: Scalar = f64> {
    center: T::Point,
    radius: T,
}

impl Sphere {
    /// Returns `None` unless the radius is positive.
    #[inline]
    pub fn new(center: DVec3, radius: f64) -> Option<Self> {
        (radius > 0.0).then_some(Self { center, radius })
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.center, DVec3::splat(self.radius))
    }

    #[inline]
    pub(crate) fn narrow(&self) -> Sphere<f32> {
        Sphere { center: self.center.as_vec3(), radius: self.radius as f32 }
    }
}

impl Sphere<f32> {
    #[inline(always)]
    pub(crate) fn diameter(&self) -> f32 {
        2.0 * self.radius
    }

    pub(crate) fn widen(&self) -> raykiln_scene::Sphere {
        raykiln_scene::Sphere { center: self.center.as_dvec3(), radius: self.radius.into() }
    }
}

impl<F: Real, const N: usize> Gather<'_, F, Sphere<F::Element>, N> {
    #[inline(always)]
    pub fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        let (center, radius) = self.vector_and_scalar(|it| (it.center, it.radius));
        let Vector { x, y, z } = rays.point(center);
        let half_chord_squared = -x.mul_add(x, y.mul_sub(y, radius * radius));
        let active = active & half_chord_squared.simd_gt(x.constant(0.0));
        if !active.any_true() {
            return None;
        }
        let half_chord = half_chord_squared.sqrt();
        let past_center = (z - half_chord).simd_gt(rays.start).select(-half_chord, half_chord);
        let distance = z + past_center;
        let normal = rays.outer_vector(Vector::new(-x, -y, past_center));
        Some(Intersection::new(active & distance.simd_gt(rays.start), distance, normal))
    }
}

impl<F: Real> Surface<F> for Sphere<F::Element> {
    #[inline(always)]
    fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        Gather::new(rays.token(), [self]).intersect(rays, active)
    }

    #[inline(always)]
    fn contains(&self, points: Vector<F>) -> F::Mask {
        points.relative_to(self.center).length_squared().simd_lt(self.radius * self.radius)
    }
}
