//! The slow path in `f64`, for shapes that `f32` cannot represent well: huge shapes (such as a planet used as the
//! ground), shapes under a transform that distorts them, and shapes with an ill-conditioned equation.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use fearless_simd_macros::simd;
use glam::{DAffine3, DVec3};

use crate::lanes::{Floats, Mask};
use crate::object_space::ObjectSpace;
use crate::ray::RaySpace;
use crate::shape::*;
use crate::{Bounds, Rays, Vector, Vectors};

/// A shape is huge if it is this many times larger than its distance from the region of interest. Its `f32` error
/// would then exceed a ten-thousandth of that distance.
pub const HUGE_RATIO: f64 = 64.0;

#[inline]
pub fn is_huge(bounds: Bounds) -> bool {
    bounds.reach().max_element() > HUGE_RATIO * (1.0 + bounds.nearest(DVec3::ZERO).abs().max_element())
}

macro_rules! shapes {
    (streamed: [$($a:ident in $_a:ident),*], single: [$($b:ident in $_b:ident),*], double: [$($c:ident),*]) => {
        shapes!($($a,)* $($b,)* $($c),*);
    };
    ($($shape:ident),*) => {
        /// Any shape, in `f64`.
        #[derive(Clone, Copy, Debug)]
        pub enum Shape {
            $(#[doc = concat!("A [`", stringify!($shape), "`].")] $shape($shape)),*
        }

        $(impl From<$shape> for Shape {
            fn from(shape: $shape) -> Self {
                Self::$shape(shape)
            }
        })*

        impl Shape {
            fn bounds(&self) -> Bounds {
                match self { $(Self::$shape(shape) => shape.bounds()),* }
            }

            #[simd]
            fn intersect<S: Simd>(&self, rays: &Rays<f64x8<S>>) -> Option<Intersection<f64x8<S>>> {
                let space = RaySpace::new(rays);
                match self { $(Self::$shape(shape) => shape.intersect(&space, rays.active)),* }
            }

            #[inline(always)]
            fn contains<S: Simd>(&self, points: Vector<f64x8<S>>) -> mask64x8<S> {
                match self { $(Self::$shape(shape) => shape.contains(points)),* }
            }
        }
    };
}

with_shapes!(shapes);

/// An `f64` shape with its transform.
#[derive(Clone, Copy, Debug)]
pub struct Precise {
    shape: Shape,
    /// `None` for the identity transform.
    space: Option<ObjectSpace<f64>>,
}

impl Precise {
    /// Returns the transformed shape and its bounds, or `None` if the transform is singular.
    pub fn new(shape: Shape, parent_from_object: DAffine3) -> Option<(Self, Bounds)> {
        if parent_from_object == DAffine3::IDENTITY {
            return Some((Self { shape, space: None }, shape.bounds()));
        }
        let bounds = shape.bounds().transformed(&parent_from_object).intersection(Bounds::EVERYTHING);
        Some((Self { shape, space: Some(ObjectSpace::new(parent_from_object)?) }, bounds))
    }

    /// The shape rounded to `f32`, if it is a flat or a smooth triangle.
    pub fn triangle(&self) -> Option<Triangle<f32>> {
        if let Shape::Triangle(triangle) = self.shape {
            Some(triangle.narrow())
        } else {
            Some(self.smooth_triangle()?.flat)
        }
    }

    /// The shape rounded to `f32`, if it is a smooth triangle.
    #[inline]
    pub fn smooth_triangle(&self) -> Option<SmoothTriangle<f32>> {
        if let Shape::SmoothTriangle(triangle) = &self.shape { Some(triangle.narrow()) } else { None }
    }

    /// Like [`Surface::intersect`], for an `f32` packet, which is processed as two `f64` halves.
    #[simd]
    pub(crate) fn intersect<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Option<Intersection<Floats<S>>> {
        let (origin, direction) = (widen(rays.origin), widen(rays.direction));
        let active = rays.active.widen();
        let (start, end) = (rays.start.widen(), rays.end.widen());
        let low =
            Rays { origin: origin.0, direction: direction.0, start: start.0, end: end.0, active: active.0 };
        let high =
            Rays { origin: origin.1, direction: direction.1, start: start.1, end: end.1, active: active.1 };
        let (low, high) = (self.intersect_half(&low), self.intersect_half(&high));
        let mask = low.mask.narrow(high.mask);
        if !mask.any_true() {
            return None;
        }
        let [v, w] = low.barycentrics;
        Some(Intersection {
            mask,
            distance: low.distance.narrow(high.distance),
            normal: narrow(low.normal, high.normal),
            barycentrics: [v.narrow(high.barycentrics[0]), w.narrow(high.barycentrics[1])],
        })
    }

    /// Returns the points that lie inside the shape.
    #[simd]
    #[inline(never)]
    pub fn contains<S: Simd>(&self, _: S, points: Vectors<S>) -> Mask<S> {
        let (mut low, mut high) = widen(points);
        if let Some(space) = &self.space {
            let space = space.splat(low.token());
            (low, high) = (space.point(low), space.point(high));
        }
        self.shape.contains(low).narrow(self.shape.contains(high))
    }

    #[inline(always)]
    fn intersect_half<S: Simd>(&self, rays: &Rays<f64x8<S>>) -> Intersection<f64x8<S>> {
        let none = Intersection::new(SimdMask::splat(rays.token(), false), rays.end, rays.direction);
        if !rays.active.any_true() {
            return none;
        }
        // The identity transform is applied too, because it renormalizes the `f32` direction in `f64`.
        let space = self.space.as_ref().unwrap_or(&ObjectSpace::IDENTITY);
        let space = space.splat(rays.token());
        let (local, scale) = space.rays(rays);
        let hit = match self.shape.intersect(&local) {
            Some(hit) if hit.mask.any_true() => hit,
            _ => return none,
        };
        // Rescale the normal, because that of a huge shape may be too long to square in `f32`.
        let normal = space.outer_normal(hit.normal);
        let normal = normal * normal.max_abs().recip();
        Intersection { distance: hit.distance * scale.recip(), normal, ..hit }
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
