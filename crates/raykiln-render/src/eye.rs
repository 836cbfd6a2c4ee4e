//! Rays from the camera.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::{Camera, Size};

use crate::prepare::WorkingSpace;

/// A vector that changes evenly across the picture.
#[derive(Clone, Copy, Debug)]
struct Gradient {
    middle: Vec3,
    per_column: Vec3,
    per_row: Vec3,
}

impl Gradient {
    #[inline(always)]
    fn at<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Vectors<S> {
        let simd = x.token();
        let row = Vector::splat(simd, self.per_row).mul_add(y, Vector::splat(simd, self.middle));
        Vector::splat(simd, self.per_column).mul_add(x, row)
    }
}

/// A camera in working space.
///
/// Each ray's origin is not the eye but the point where it passes the working origin, found in `f64`.
/// So a view from very far away loses nothing to rounding.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    origin: Gradient,
    direction: Gradient,
    /// How many times `direction` the origin lies ahead of the eye.
    lead: f32,
    middle: Vec2,
}

impl Eye {
    pub fn new(camera: &Camera, size: Size, space: &WorkingSpace) -> Self {
        let middle = glam::dvec2(size.width.into(), size.height.into()) / 2.0;
        let [right, up] = camera.frame(size);
        let [forward, per_column, per_row] =
            [camera.forward, right / middle.x, -up / middle.y].map(|vector| vector / camera.forward.length());
        let eye = space.point(camera.position);
        let lead = (-eye.dot(forward)).max(0.0);
        let gradient = |middle: glam::DVec3, scale: f64| Gradient {
            middle: middle.as_vec3(),
            per_column: (per_column * scale).as_vec3(),
            per_row: (per_row * scale).as_vec3(),
        };
        Self {
            origin: gradient(eye + forward * lead, lead),
            direction: gradient(forward, 1.0),
            lead: lead as f32,
            middle: middle.as_vec2(),
        }
    }

    /// The rays through points of the picture, measured in pixels from its top left corner.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, x: Floats<S>, y: Floats<S>, live: Mask<S>) -> Rays<Floats<S>> {
        let (x, y) = (x - self.middle.x, y - self.middle.y);
        let direction = self.direction.at(x, y);
        let length = direction.length();
        Rays {
            start: length * -self.lead,
            ..Rays::new(self.origin.at(x, y), direction * length.recip(), live)
        }
    }
}
