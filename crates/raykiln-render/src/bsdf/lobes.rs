//! The microfacet lobes of a physically based BSDF.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};

use super::albedo::AlbedoLookup;
use super::ggx::Ggx;
use super::{fresnel, schlick_weight};
use crate::interaction::refract;

/// The shading normal, and the direction toward the viewer, which is above it.
#[derive(Clone, Copy)]
pub struct Frame<S: Simd> {
    pub normal: Vectors<S>,
    pub view: Vectors<S>,
    pub cosine: Floats<S>,
}

impl<S: Simd> Frame<S> {
    /// A shading normal that faces away from the viewer is tilted back.
    #[inline(always)]
    pub fn new(normal: Vectors<S>, view: Vectors<S>) -> Self {
        const MIN_COSINE: f32 = 1e-3;
        let mut frame = Self { normal, view, cosine: normal.dot(view) };
        let is_hidden = frame.cosine.simd_lt(MIN_COSINE);
        if is_hidden.any_true() {
            frame.normal.set_where(is_hidden, view.mul_add(MIN_COSINE - frame.cosine, normal).normalize());
            frame.cosine = frame.normal.dot(view).max(MIN_COSINE);
        }
        frame
    }
}

/// The value of a lobe in some direction, and the probability density of sampling that direction.
pub struct Scattering<S: Simd> {
    pub value: Vectors<S>,
    pub pdf: Floats<S>,
}

/// Microfacet reflection with Schlick's approximation of the Fresnel equations.
#[derive(Clone, Copy)]
pub struct Specular<S: Simd> {
    pub ggx: Ggx<S>,
    /// The reflectance at normal incidence and at grazing angles.
    f0: Vectors<S>,
    f90: Vectors<S>,
    pub albedo: Vectors<S>,
}

impl<S: Simd> Specular<S> {
    /// The light that scatters between microfacets is included.
    #[simd]
    #[inline(never)]
    pub fn new(f0: Vectors<S>, f90: Vectors<S>, ggx: Ggx<S>, frame: &Frame<S>) -> Self {
        let (one, are_rough) = (Floats::splat(f0.token(), 1.0), ggx.are_rough());
        let (mut white, mut grazing) = (one, schlick_weight(frame.cosine));
        if are_rough.any_true() {
            let lookup = AlbedoLookup::new(frame.cosine, ggx);
            (white, grazing) =
                (are_rough.select(lookup.white(), one), are_rough.select(lookup.grazing(), grazing));
        }
        let gain = f0.mul_add(white.recip() - 1.0, Vector::uniform(one));
        let (f0, f90) = (f0 * gain, f90 * gain);
        Self { ggx, f0, f90, albedo: f0.mul_add(white - grazing, f90 * grazing) }
    }

    #[inline(always)]
    pub fn scale(&mut self, factor: Vectors<S>) {
        (self.f0, self.f90, self.albedo) = (self.f0 * factor, self.f90 * factor, self.albedo * factor);
    }

    /// Adds a lobe of the same roughness.
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        (self.f0, self.f90, self.albedo) =
            (self.f0 + other.f0, self.f90 + other.f90, self.albedo + other.albedo);
    }

    /// The lobe is widened to at least `min_alpha`. The lanes that are still perfectly specular give 0.
    #[simd]
    #[inline(never)]
    pub fn evaluate(&self, direction: Vectors<S>, frame: &Frame<S>, min_alpha: f32) -> Scattering<S> {
        let ggx = Ggx { alpha: self.ggx.alpha.max(min_alpha) };
        let (half, cosine) = ((direction + frame.view).normalize(), frame.normal.dot(direction));
        let facets = ggx.evaluate(frame.normal, half, frame.cosine, cosine);
        let is_valid = ggx.are_rough() & cosine.simd_gt(0.0);
        let pdf = lanes::masked(is_valid, facets.density * 0.25);
        let reflectance = self.f0.lerp(self.f90, schlick_weight(half.dot(direction)));
        Scattering { value: (reflectance * (pdf * facets.unshadowed * PI)).masked(is_valid), pdf }
    }
}

/// The boundary of a dielectric, which reflects and transmits by the Fresnel equations. See Walter et al., "Microfacet Models
/// for Refraction through Rough Surfaces" (2007).
///
/// Radiance is not scaled by the squared index of refraction, since that factor cancels when a path leaves the glass.
#[derive(Clone, Copy)]
pub struct Glass<S: Simd> {
    pub ggx: Ggx<S>,
    /// The weights of the reflected and the transmitted light.
    pub reflected: Vectors<S>,
    pub transmitted: Vectors<S>,
    /// The index of refraction on the viewer's side divided by that on the far side.
    pub eta: Floats<S>,
    /// A factor of the Fresnel reflectance, except in total internal reflection.
    pub specular: Floats<S>,
    /// A thin wall transmits the mirror image of its reflection, and does not refract.
    pub is_thin: Mask<S>,
    /// See [`Glass::compensate`].
    pub gain: Floats<S>,
}

impl<S: Simd> Glass<S> {
    /// Restores the light that scatters between microfacets.
    #[inline(always)]
    pub fn compensate(&mut self, frame: &Frame<S>) {
        let are_rough = self.ggx.are_rough();
        if are_rough.any_true() {
            let lookup = AlbedoLookup::new(frame.cosine, self.ggx);
            self.gain = are_rough
                .select(self.is_thin.select(lookup.white(), lookup.glass(self.eta)).recip(), self.gain);
        }
    }

    /// The reflectance of a microfacet, given its cosine with the view.
    #[inline(always)]
    pub fn reflectance(&self, cosine: Floats<S>) -> Floats<S> {
        let reflectance = fresnel(cosine, self.eta);
        reflectance.simd_lt(0.9999).select(reflectance * self.specular, reflectance)
    }

    /// The probability of sampling the reflection from a microfacet with this `reflectance`.
    #[inline(always)]
    pub fn reflection_probability(&self, reflectance: Floats<S>) -> Floats<S> {
        let reflected = self.reflected.max_abs() * reflectance;
        reflected / self.transmitted.max_abs().mul_add(1.0 - reflectance, reflected).max(1e-20)
    }

    /// The direction in which the microfacet with the normal `half` transmits the view.
    #[inline(always)]
    pub fn transmit(&self, half: Vectors<S>, frame: &Frame<S>) -> Vectors<S> {
        let through = (-frame.view).reflect(half).reflect(frame.normal);
        Vector::select(self.is_thin, through, refract(-frame.view, half, self.eta).0)
    }

    /// See [`Specular::evaluate`].
    #[simd]
    #[inline(never)]
    pub fn evaluate(&self, direction: Vectors<S>, frame: &Frame<S>, min_alpha: f32) -> Scattering<S> {
        let (ggx, one) =
            (Ggx { alpha: self.ggx.alpha.max(min_alpha) }, Floats::splat(direction.token(), 1.0));
        let cosine = frame.normal.dot(direction);
        let reflects = cosine.simd_gt(0.0);
        let refracts = !reflects & !self.is_thin;
        let light = Vector::select(reflects | refracts, direction, direction.reflect(frame.normal));
        let sum = frame.view.mul_add(refracts.select(self.eta, one), light);
        let half = sum * sum.length().recip().copysign(sum.dot(frame.normal));
        let (half_view, half_light) = (half.dot(frame.view), half.dot(light));
        let facets = ggx.evaluate(frame.normal, half, frame.cosine, cosine.abs());
        // This converts the density of microfacet normals to one of directions.
        let jacobian = refracts.select(-half_view * half_light / sum.length_squared(), one * 0.25);
        let is_valid = ggx.are_rough() & half_view.simd_gt(0.0) & jacobian.simd_gt(0.0) & cosine.simd_ne(0.0);
        let (density, reflectance) = (facets.density * jacobian, self.reflectance(half_view));
        let weight =
            Vector::select(reflects, self.reflected * reflectance, self.transmitted * (1.0 - reflectance));
        let probability = self.reflection_probability(reflectance);
        Scattering {
            value: (weight * (density * facets.unshadowed * self.gain * PI)).masked(is_valid),
            pdf: lanes::masked(is_valid, density * reflects.select(probability, 1.0 - probability)),
        }
    }
}
