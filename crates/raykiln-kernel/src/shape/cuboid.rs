//! Boxes along the axes.

use fearless_simd::prelude::*;

use super::{Crossing, Surface};
use crate::lanes::{Real, Scalar};
use crate::ray::RaySpace;
use crate::{Bounds, Vector};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cuboid<T: Scalar = f64> {
    min: T::Point,
    max: T::Point,
}

impl Cuboid {
    /// `None` if it has no surface.
    pub fn new(bounds: Bounds) -> Option<Self> {
        (!bounds.is_empty() && bounds.min.cmplt(bounds.max).bitmask().count_ones() >= 2)
            .then_some(Self { min: bounds.min, max: bounds.max })
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.min, max: self.max }
    }

    pub(crate) fn narrow(&self) -> Cuboid<f32> {
        Cuboid { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

impl<T: Scalar> Surface<T> for Cuboid<T> {
    #[inline(always)]
    fn cross<F: Real<Element = T>>(&self, rays: &RaySpace<F>, live: F::Mask) -> Option<Crossing<F>> {
        let (origin, direction) = (rays.origin.to_array(), rays.direction().to_array());
        let (mut enters, mut leaves) = (origin, origin);
        for axis in 0..3 {
            let rate = direction[axis].abs().max(T::of(1e-18)).copysign(direction[axis]).recip();
            let (low, high) =
                (-(origin[axis] - self.min[axis]) * rate, -(origin[axis] - self.max[axis]) * rate);
            (enters[axis], leaves[axis]) = (low.min(high), low.max(high));
        }
        let (enter, leave) =
            (enters[0].max(enters[1]).max(enters[2]), leaves[0].min(leaves[1]).min(leaves[2]));
        let is_entry = enter.simd_gt(rays.start);
        let distance = is_entry.select(enter, leave);

        let (mut normal, mut unclaimed) = (origin, live);
        for axis in 0..3 {
            let is_face = unclaimed & distance.simd_eq(is_entry.select(enters[axis], leaves[axis]));
            let outward = distance.constant(1.0).copysign(is_entry.select(-direction[axis], direction[axis]));
            normal[axis] = is_face.select(outward, distance.constant(0.0));
            unclaimed &= !is_face;
        }
        let live = live & enter.simd_le(leave) & distance.simd_gt(rays.start);
        Some(Crossing::new(live, distance, Vector::new(normal[0], normal[1], normal[2])))
    }

    #[inline(always)]
    fn contains<F: Real<Element = T>>(&self, points: Vector<F>) -> F::Mask {
        let beyond = points.relative_to(self.max).max(-points.relative_to(self.min));
        beyond.x.max(beyond.y).max(beyond.z).simd_lt(T::of(0.0))
    }
}
