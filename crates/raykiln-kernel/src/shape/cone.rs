//! Open cones and cylinders.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::{Crossing, Surface};
use crate::lanes::{Real, Scalar};
use crate::ray::RaySpace;
use crate::{Bounds, Vector};

/// The side of a cone between two circles. At `height` along the axis from its centre, its radius is
/// `radius + slope * height`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cone<T: Scalar = f64> {
    center: T::Point,
    axis: T::Point,
    half_length: T,
    radius: T,
    slope: T,
}

impl Cone {
    /// `None` if it has no length or no width.
    #[inline]
    pub fn new([base, apex]: [DVec3; 2], [base_radius, apex_radius]: [f64; 2]) -> Option<Self> {
        let (length, radius) = (base.distance(apex), (base_radius + apex_radius) / 2.0);
        (length > 0.0 && radius > 0.0).then(|| Self {
            center: base.midpoint(apex),
            axis: (apex - base) / length,
            half_length: length / 2.0,
            radius,
            slope: (apex_radius - base_radius) / length,
        })
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        self.piece_bounds(0, 1)
    }

    /// How many boxes in a row fit this cone well. One is nearly all air if it is thin and diagonal.
    pub(crate) fn useful_pieces(&self) -> usize {
        let run = self.axis.abs() * self.half_length;
        let sideways = run.element_sum() - run.max_element();
        ((sideways / (3.0 * self.radius)) as usize).max(1)
    }

    /// The box of one of `pieces` equal lengths.
    #[inline]
    pub(crate) fn piece_bounds(&self, piece: usize, pieces: usize) -> Bounds {
        let circle = (1.0 - self.axis * self.axis).max(DVec3::ZERO).map(f64::sqrt);
        let [base, apex] = [piece, piece + 1].map(|cut| {
            let height = self.half_length * (2.0 * cut as f64 / pieces as f64 - 1.0);
            Bounds::around(
                self.center + self.axis * height,
                circle * (self.radius + self.slope * height).abs(),
            )
        });
        base.union(apex)
    }

    #[inline]
    pub(crate) fn narrow(&self) -> Cone<f32> {
        let [half_length, radius, slope] = [self.half_length, self.radius, self.slope].map(|it| it as f32);
        Cone { center: self.center.as_vec3(), axis: self.axis.as_vec3(), half_length, radius, slope }
    }
}

impl<T: Scalar> Surface<T> for Cone<T> {
    /// With `s` measured from the ray's closest approach to the centre, the squared distance from the
    /// axis is `|across + s * drift|²`, and the cone's radius there is `radius + s * growth`.
    #[inline(always)]
    fn cross<F: Real<Element = T>>(&self, rays: &RaySpace<F>, live: F::Mask) -> Option<Crossing<F>> {
        let (center, axis) = (rays.point(self.center), rays.vector(self.axis));
        let zero = center.x.constant(0.0);
        let height = -center.x.mul_add(axis.x, center.y * axis.y);
        let across =
            Vector::new(-center.y * axis.z, center.x * axis.z, center.y.mul_sub(axis.x, center.x * axis.y));
        let drift = Vector::new(-axis.y, axis.x, zero);
        let (radius, growth) = (height.mul_add(self.slope, self.radius), axis.z * self.slope);

        // Lagrange's identity in place of b² - ac, which would cancel on a long thin cone.
        let discriminant = (drift * radius - across * growth).length_squared() - across.z * across.z;
        let live = live & discriminant.simd_gt(zero);
        if !live.any_true() {
            return None;
        }
        let a = drift.length_squared() - growth * growth;
        let b = across.dot(drift) - radius * growth;
        let c = across.length_squared() - radius * radius;
        let pivot = -(b + discriminant.sqrt().copysign(b));
        let (one, other) = (pivot / a, c / pivot);

        let (near, far) = (one.min(other), one.max(other));
        let near_counts = (center.z + near).simd_gt(rays.start)
            & near.mul_add(axis.z, height).abs().simd_le(self.half_length);
        let s = near_counts.select(near, far);
        let (distance, height) = (center.z + s, s.mul_add(axis.z, height));
        let live = live & distance.simd_gt(rays.start) & height.abs().simd_le(self.half_length);

        // The normal runs from the point where it meets the axis.
        let foot = height.mul_add(self.slope, self.radius).mul_add(self.slope, height);
        let normal = rays.outer_vector(axis.mul_add(-foot, Vector::new(-center.x, -center.y, s)));
        Some(Crossing::new(live, distance, normal))
    }
}
