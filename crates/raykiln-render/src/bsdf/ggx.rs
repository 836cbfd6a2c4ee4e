//! The GGX (Trowbridge-Reitz) microfacet distribution, with Smith's height-correlated masking and shadowing.

use std::f32::consts::FRAC_1_PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};

use crate::sampler::Square;

/// A surface with a smaller alpha than this is treated as perfectly specular.
pub const MIN_ALPHA: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Ggx<S: Simd> {
    /// The square of the perceptual roughness.
    pub alpha: Floats<S>,
}

/// The microfacets that turn the view into one direction.
pub struct Microfacets<S: Simd> {
    /// `D G1 / cos`. Times the cosine between the view and a microfacet, it is the density of visible normals.
    pub density: Floats<S>,
    /// `G2 / G1`: the fraction of the visible microfacets that are not shadowed.
    pub unshadowed: Floats<S>,
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn from_roughness(roughness: Floats<S>) -> Self {
        Self { alpha: roughness * roughness }
    }

    #[inline(always)]
    pub fn are_rough(self) -> Mask<S> {
        self.alpha.simd_ge(MIN_ALPHA)
    }

    /// Evaluates the distribution at a unit `half` vector. The cosines are those of the view and of the light with the normal.
    #[simd]
    #[inline]
    pub fn evaluate(
        self,
        normal: Vectors<S>,
        half: Vectors<S>,
        cos_view: Floats<S>,
        cos_light: Floats<S>,
    ) -> Microfacets<S> {
        let squared = self.alpha * self.alpha;
        // The cross product keeps its precision at the peak of a narrow lobe, where `1 - cos²` would not.
        let (sine_squared, cosine) = (normal.cross(half).length_squared(), normal.dot(half));
        let spread = (squared * cosine).mul_add(cosine, sine_squared);
        let distribution = squared * FRAC_1_PI / (spread * spread);
        let (view, light) = (self.stretched(cos_view), self.stretched(cos_light));
        Microfacets {
            density: distribution * 2.0 / (cos_view + view),
            unshadowed: cos_light * (cos_view + view) / cos_light.mul_add(view, cos_view * light),
        }
    }

    /// `cos * sqrt(1 + alpha² tan²)`.
    #[inline(always)]
    fn stretched(self, cosine: Floats<S>) -> Floats<S> {
        let squared = self.alpha * self.alpha;
        ((1.0 - squared) * cosine).mul_add(cosine, squared).sqrt()
    }

    /// Samples a microfacet normal that the view sees. See Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical
    /// Caps" (2023). A perfectly specular lane gets the `normal`.
    #[simd]
    #[inline(never)]
    pub fn sample(self, normal: Vectors<S>, view: Vectors<S>, (height, turn): Square<S>) -> Vectors<S> {
        let [first, second] = normal.perpendiculars();
        let stretch = Vector::new(self.alpha, self.alpha, Floats::splat(normal.token(), 1.0));
        let view = (Vector::new(view.dot(first), view.dot(second), view.dot(normal)) * stretch).normalize();
        let z = (1.0 - height).mul_sub(1.0 + view.z, view.z);
        let ((cos, sin), radius) = (lanes::cos_sin(turn), (1.0 - z * z).max(0.0).sqrt());
        let half = (Vector::new(cos * radius, sin * radius, z) + view) * stretch;
        let half = Vector { z: half.z.max(1e-7), ..half }.combine([first, second, normal]);
        Vector::select(self.are_rough(), half.normalize(), normal)
    }
}
