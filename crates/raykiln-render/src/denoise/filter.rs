//! Running a filter over an image, and the arithmetic that the filters share.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Vector, Vectors, dispatch};
use raykiln_scene::Size;

use super::planes::{At, Planes};
use crate::{Options, RenderError};

/// The fields of a signal.
pub const MEAN: usize = 0;
pub const VARIANCE: usize = 1;

/// The fields of the guides.
pub const ALBEDO: usize = 0;
pub const NORMAL: usize = 1;

/// The square of a radiance too dark to see, which keeps relative errors finite.
pub const BLACK_SQUARED: f32 = 1e-4;

/// A variance too small to see, which keeps a pixel without noise from dividing by zero.
pub const MIN_VARIANCE: f32 = 1e-8;

/// Computes both fields of each pixel of a new image.
pub trait Filter: Sync {
    fn at<S: Simd>(&self, simd: S, at: At) -> [Vectors<S>; 2];

    fn run(&self, size: Size, options: &Options) -> Result<Planes, RenderError> {
        options.check_stop()?;
        let mut image = Planes::zeros(size)?;
        image.for_each_band(0, 1, &|row| {
            dispatch!(options.simd, simd => for at in row.row(row.top) {
                let ([first, second], are_inside) = (self.at(simd, at), at.are_inside(simd, size));
                row.store(at, 0, first.masked(are_inside));
                row.store(at, 1, second.masked(are_inside));
            });
        });
        Ok(image)
    }
}

/// The guides at some pixels.
#[derive(Clone, Copy)]
pub struct Guides<S: Simd> {
    pub albedo: Vectors<S>,
    pub normal: Vectors<S>,
}

impl<S: Simd> Guides<S> {
    #[inline(always)]
    pub fn load(simd: S, guides: &Planes, at: At) -> Self {
        Self { albedo: guides.load(simd, at, ALBEDO), normal: guides.load(simd, at, NORMAL) }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { albedo: self.albedo - other.albedo, normal: self.normal - other.normal }
    }
}

/// How strongly each difference between two pixels lowers the weight of one in the other.
#[derive(Clone, Copy)]
pub struct EdgeStopping {
    /// The factor of the squared difference of the signal, relative to its variance.
    pub signal: f32,
    /// The factors of the squared differences of the guides.
    pub albedo: f32,
    pub normal: f32,
    /// The factor of the squared offset.
    pub offset: f32,
}

impl EdgeStopping {
    /// The weight of a neighbor, which falls from 1 to 0 much as `exp(-distance)` does.
    #[inline(always)]
    pub fn weight<S: Simd>(self, signal: Floats<S>, guides: Guides<S>, [x, y]: [i32; 2]) -> Floats<S> {
        let distance = signal * self.signal
            + guides.albedo.length_squared() * self.albedo
            + guides.normal.length_squared() * self.normal
            + (x * x + y * y) as f32 * self.offset;
        let root = distance.mul_add(-0.125, 1.0).max(0.0);
        let square = root * root;
        (square * square) * (square * square)
    }
}

#[inline(always)]
pub fn divide<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    Vector::new(a.x / b.x, a.y / b.y, a.z / b.z)
}

#[inline(always)]
pub fn plus<S: Simd>(vector: Vectors<S>, number: f32) -> Vectors<S> {
    Vector::new(vector.x + number, vector.y + number, vector.z + number)
}

/// The mean of the three channels.
#[inline(always)]
pub fn gray<S: Simd>(color: Vectors<S>) -> Floats<S> {
    (color.x + color.y + color.z) * (1.0 / 3.0)
}

/// The squared difference of two colors, relative to its variance.
#[inline(always)]
pub fn distance<S: Simd>(difference: Vectors<S>, variance: Vectors<S>) -> Floats<S> {
    gray(divide(difference * difference, plus(variance, MIN_VARIANCE)))
}
