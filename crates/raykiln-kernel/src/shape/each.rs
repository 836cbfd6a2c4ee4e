//! The shape that each lane is tested against.

use crate::Vector;
use crate::lanes::{Point, Real};

/// One shape for all the lanes of `F`, or a shape for each. A test written for this serves both a
/// packet that stays together and rays that have gone their own ways.
pub struct Each<'a, F: Real, P, const N: usize> {
    simd: F::Level,
    shapes: [&'a P; N],
}

impl<'a, F: Real, P, const N: usize> Each<'a, F, P, N> {
    #[inline(always)]
    pub fn new(simd: F::Level, shapes: [&'a P; N]) -> Self {
        Self { simd, shapes }
    }

    /// A part of each shape.
    #[inline(always)]
    pub fn part<Q>(&self, of: impl Fn(&P) -> &Q) -> Each<'a, F, Q, N> {
        let mut parts = [of(self.shapes[0]); N];
        for (part, shape) in parts.iter_mut().zip(self.shapes) {
            *part = of(shape);
        }
        Each::new(self.simd, parts)
    }

    /// A number from each shape.
    #[inline(always)]
    pub fn number(&self, of: impl Fn(&P) -> F::Element) -> F {
        if N == 1 {
            return F::splat(self.simd, of(self.shapes[0]));
        }
        F::from_fn(
            self.simd,
            #[inline(always)]
            |lane| of(self.shapes[lane % N]),
        )
    }

    /// A vector and a number from each shape. That is quickest if the number follows the vector in memory.
    #[inline(always)]
    pub fn vector_and(&self, of: impl Fn(&P) -> (Point<F>, F::Element)) -> (Vector<F>, F) {
        if N == 1 {
            let (vector, number) = of(self.shapes[0]);
            return (Vector::splat(self.simd, vector), F::splat(self.simd, number));
        }
        let [x, y, z, number] = F::columns(
            self.simd,
            #[inline(always)]
            |lane| {
                let (vector, number) = of(self.shapes[lane % N]);
                [vector[0], vector[1], vector[2], number]
            },
        );
        (Vector::new(x, y, z), number)
    }
}
