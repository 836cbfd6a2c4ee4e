//! The slow path in `f64`, for shapes that `f32` cannot serve: those far larger than the region of
//! interest, such as a planet underfoot, and those under a transform that changes their form.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::DAffine3;

use crate::lanes::Floats;
use crate::local::LocalSpace;
use crate::ray::RaySpace;
use crate::shape::{Crossing, Surface};
use crate::{Bounds, Cone, Rays, SmoothTriangle, Sphere, Triangle, Vector, Vectors};

/// Any shape, in `f64`.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Sphere(Sphere),
    Cone(Cone),
    Triangle(Triangle),
    SmoothTriangle(SmoothTriangle),
}

impl Shape {
    fn bounds(&self) -> Bounds {
        match self {
            Self::Sphere(shape) => shape.bounds(),
            Self::Cone(shape) => shape.bounds(),
            Self::Triangle(shape) => shape.bounds(),
            Self::SmoothTriangle(shape) => shape.bounds(),
        }
    }

    #[inline(always)]
    fn cross<S: Simd>(&self, rays: &Rays<f64x8<S>>) -> Option<Crossing<f64x8<S>>> {
        let space = RaySpace::new(rays);
        match self {
            Self::Sphere(shape) => shape.cross(&space, rays.live),
            Self::Cone(shape) => shape.cross(&space, rays.live),
            Self::Triangle(shape) => shape.cross(&space, rays.live),
            Self::SmoothTriangle(shape) => shape.cross(&space, rays.live),
        }
    }
}

/// A shape in its own coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Precise {
    shape: Shape,
    space: LocalSpace<f64>,
}

impl Precise {
    /// The placed shape and its box. `None` if the transform flattens it.
    pub fn new(shape: Shape, outer_from_local: DAffine3) -> Option<(Self, Bounds)> {
        let space = LocalSpace::new(outer_from_local)?;
        Some((Self { shape, space }, shape.bounds().transformed(&outer_from_local)))
    }

    /// As [`Surface::cross`], for a packet taken in two halves.
    #[simd]
    pub fn cross<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Crossing<Floats<S>> {
        let ([origin, direction], live) = ([widen(rays.origin), widen(rays.direction)], rays.live.widen());
        let (start, end) = (rays.start.widen(), rays.end.widen());
        let low = Rays { origin: origin.0, direction: direction.0, start: start.0, end: end.0, live: live.0 };
        let high =
            Rays { origin: origin.1, direction: direction.1, start: start.1, end: end.1, live: live.1 };
        let (low, high) = (self.cross_half(&low), self.cross_half(&high));
        Crossing {
            mask: low.mask.narrow(high.mask),
            distance: low.distance.narrow(high.distance),
            normal: narrow(low.normal, high.normal),
            shading_normal: narrow(low.shading_normal, high.shading_normal),
        }
    }

    #[inline(always)]
    fn cross_half<S: Simd>(&self, rays: &Rays<f64x8<S>>) -> Crossing<f64x8<S>> {
        let (local, stretch) = self.space.rays(rays);
        let Some(crossing) = self.shape.cross(&local) else {
            return Crossing::new(SimdMask::splat(rays.token(), false), rays.end, rays.direction);
        };
        // The normal of a vast shape may be too long to square in `f32`.
        let normal = self.space.outer_normal(crossing.normal);
        let shrink = normal.magnitude().recip();
        Crossing {
            mask: crossing.mask,
            distance: crossing.distance / stretch,
            normal: normal * shrink,
            shading_normal: self.space.outer_normal(crossing.shading_normal) * shrink,
        }
    }
}

#[inline(always)]
fn widen<S: Simd>(vector: Vectors<S>) -> (Vector<f64x8<S>>, Vector<f64x8<S>>) {
    let (x, y, z) = (vector.x.widen(), vector.y.widen(), vector.z.widen());
    (Vector::new(x.0, y.0, z.0), Vector::new(x.1, y.1, z.1))
}

#[inline(always)]
fn narrow<S: Simd>(low: Vector<f64x8<S>>, high: Vector<f64x8<S>>) -> Vectors<S> {
    Vector::new(low.x.narrow(high.x), low.y.narrow(high.y), low.z.narrow(high.z))
}
