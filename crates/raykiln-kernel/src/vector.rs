//! Three-component vectors in structure-of-arrays form.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{Floats, Mask, Point, Real};

/// A vector, point or RGB color in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Vector<F> {
    /// The first component, or red.
    pub x: F,
    /// The second component, or green.
    pub y: F,
    /// The third component, or blue.
    pub z: F,
}

/// A vector for each ray of a packet.
pub type Vectors<S> = Vector<Floats<S>>;

impl<F: Real> Vector<F> {
    /// A vector from its components.
    #[inline(always)]
    pub fn new(x: F, y: F, z: F) -> Self {
        Self { x, y, z }
    }

    /// One vector in every lane.
    #[simd]
    #[inline]
    pub fn splat(simd: F::Level, point: Point<F>) -> Self {
        Self::new(F::splat(simd, point[0]), F::splat(simd, point[1]), F::splat(simd, point[2]))
    }

    /// A vector with `value` in all three components.
    #[inline(always)]
    pub fn uniform(value: F) -> Self {
        Self::new(value, value, value)
    }

    /// `chosen` in the lanes of `mask`, and `other` in the rest.
    #[simd]
    #[inline]
    pub fn select(mask: F::Mask, chosen: Self, other: Self) -> Self {
        Self::new(
            mask.select(chosen.x, other.x),
            mask.select(chosen.y, other.y),
            mask.select(chosen.z, other.z),
        )
    }

    /// Subtracts the same point from every lane.
    #[inline(always)]
    pub fn relative_to(self, point: Point<F>) -> Self {
        self - Self::splat(self.x.token(), point)
    }

    /// The dot product with the same vector in every lane.
    #[inline(always)]
    pub fn along(self, vector: Point<F>) -> F {
        self.dot(Self::splat(self.x.token(), vector))
    }

    /// The components, in order.
    #[inline(always)]
    pub fn to_array(self) -> [F; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[simd]
    #[inline]
    pub fn dot(self, other: Self) -> F {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(self.y, self.z, self.x) * Self::new(other.z, other.x, other.y)
            - Self::new(self.z, self.x, self.y) * Self::new(other.y, other.z, other.x)
    }

    /// `self * factor + addend`, fused where the CPU can.
    #[simd]
    #[inline]
    pub fn mul_add(self, factor: F, addend: Self) -> Self {
        let Self { x, y, z } = self;
        Self::new(x.mul_add(factor, addend.x), y.mul_add(factor, addend.y), z.mul_add(factor, addend.z))
    }

    /// The sum of three vectors, weighted by the components of `self`: a matrix product.
    #[inline(always)]
    pub fn combine(self, [x, y, z]: [Self; 3]) -> Self {
        x.mul_add(self.x, y.mul_add(self.y, z * self.z))
    }

    /// Linear interpolation from `self` to `other`.
    #[inline(always)]
    pub fn lerp(self, other: Self, fraction: F) -> Self {
        (other - self).mul_add(fraction, self)
    }

    /// The componentwise maximum.
    #[simd]
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// The squared length.
    #[inline(always)]
    pub fn length_squared(self) -> F {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> F {
        self.length_squared().sqrt()
    }

    /// The same direction at unit length.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// The largest absolute component. Rounding errors are proportional to this value.
    #[inline(always)]
    pub fn max_abs(self) -> F {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// The reflection in the plane with this unit normal.
    #[inline(always)]
    pub fn reflect(self, normal: Self) -> Self {
        let along = self.dot(normal);
        normal.mul_add(-(along + along), self)
    }

    /// Two unit vectors that complete an orthonormal basis with this unit vector. See Duff et al., "Building an
    /// Orthonormal Basis, Revisited" (2017).
    #[inline(always)]
    pub fn perpendiculars(self) -> [Self; 2] {
        let Self { x, y, z } = self;
        let one = x.constant(1.0);
        let sign = one.copysign(z);
        let factor = -(sign + z).recip();
        let skew = x * y * factor;
        [
            Self::new((sign * x * x).mul_add(factor, one), sign * skew, -sign * x),
            Self::new(skew, (y * y).mul_add(factor, sign), -y),
        ]
    }
}

impl<S: Simd> Vectors<S> {
    /// All zeros, or black.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::uniform(Floats::splat(simd, 0.0))
    }

    /// All ones, or white.
    #[inline(always)]
    pub fn one(simd: S) -> Self {
        Self::uniform(Floats::splat(simd, 1.0))
    }

    /// `self` in the lanes of `mask`, and zero in the rest.
    #[inline(always)]
    pub fn masked(self, mask: Mask<S>) -> Self {
        Self::select(mask, self, Self::zero(mask.token()))
    }

    /// Replaces the lanes of `mask` by those of `value`.
    #[inline(always)]
    pub fn set_where(&mut self, mask: Mask<S>, value: Self) {
        *self = Self::select(mask, value, *self);
    }
}

impl<F: Real> ExtractToken for Vector<F> {
    type S = F::Level;

    #[inline(always)]
    fn token(&self) -> F::Level {
        self.x.token()
    }
}

macro_rules! componentwise {
    ($($operator:ident $method:ident),*) => {$(
        impl<F: Real> $operator for Vector<F> {
            type Output = Self;

            #[simd]
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}

componentwise!(Add add, Sub sub, Mul mul);

impl<F: Real> Mul<F> for Vector<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        self * Self::uniform(factor)
    }
}

impl<F: Real> Neg for Vector<F> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<F: Real> AddAssign for Vector<F> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
