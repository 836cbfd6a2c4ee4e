//! The physically based BSDF: a sum of lobes that conserves energy, which the path tracer uses for every material.

use std::f32::consts::{FRAC_1_PI, PI};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};

use super::Lobes;
use super::ggx::Ggx;
use super::lobes::{Frame, Glass, Scattering, Specular};
use crate::sampler::{self, Square};

/// A lobe is `None` if it is black in every lane. `materials.rs` has the constructors.
#[derive(Clone, Copy)]
pub struct PhysicalBsdf<S: Simd> {
    pub frame: Frame<S>,
    /// The albedo of the Lambertian lobe.
    pub diffuse: Vectors<S>,
    /// The reflection of the base, and that of a clearcoat or a Phong highlight.
    pub specular: [Option<Specular<S>>; 2],
    /// The shading normal of the second of those. A clearcoat is smooth over a bumpy base.
    pub coat_normal: Vectors<S>,
    pub glass: Option<Glass<S>>,
    /// An estimate of the glass lobe's albedo.
    pub glass_albedo: Vectors<S>,
    /// The light that passes straight through, without any scattering.
    pub passes: Option<Vectors<S>>,
}

/// A direction in which a path continues.
pub struct PhysicalSample<S: Simd> {
    pub direction: Vectors<S>,
    /// The factor of the path's throughput, which is 0 where sampling failed.
    pub weight: Vectors<S>,
    /// The probability density by solid angle, which is 0 for a perfectly specular lobe.
    pub pdf: Floats<S>,
    /// The lanes that cross the surface, and those of them that pass straight through.
    pub transmits: Mask<S>,
    pub passes: Mask<S>,
}

impl<S: Simd> PhysicalBsdf<S> {
    #[inline(always)]
    pub fn lambertian(frame: Frame<S>, diffuse: Vectors<S>) -> Self {
        let glass_albedo = Vector::zero(diffuse.token());
        Self {
            frame,
            diffuse,
            specular: [None; 2],
            coat_normal: frame.normal,
            glass: None,
            glass_albedo,
            passes: None,
        }
    }

    #[inline(always)]
    fn is_lambertian(&self) -> bool {
        self.specular.iter().all(Option::is_none) && self.glass.is_none() && self.passes.is_none()
    }

    /// The frame of one of the specular lobes.
    #[inline(always)]
    fn frame_of(&self, lobe: usize) -> Frame<S> {
        if lobe == 0 { self.frame } else { Frame::new(self.coat_normal, self.frame.view) }
    }

    /// The fraction of light that all the lobes scatter.
    #[inline(always)]
    pub fn albedo(&self) -> Vectors<S> {
        let mut albedo = self.diffuse + self.glass_albedo;
        for lobe in self.specular.iter().flatten() {
            albedo += lobe.albedo;
        }
        if let Some(passes) = self.passes { albedo + passes } else { albedo }
    }

    /// The albedo of the lobes that are not perfectly specular.
    #[inline(always)]
    pub fn rough_albedo(&self) -> Vectors<S> {
        let mut albedo = self.diffuse;
        for lobe in self.specular.iter().flatten() {
            albedo += lobe.albedo.masked(lobe.ggx.are_rough());
        }
        if let Some(glass) = &self.glass {
            albedo + self.glass_albedo.masked(glass.ggx.are_rough())
        } else {
            albedo
        }
    }

    /// The lanes that scatter light from behind the surface.
    #[inline(always)]
    pub fn are_translucent(&self) -> Mask<S> {
        match &self.glass {
            Some(glass) => glass.ggx.are_rough() & glass.transmitted.max_abs().simd_gt(0.0),
            None => Mask::splat(self.token(), false),
        }
    }

    /// The probabilities of sampling the two specular lobes, the glass, the straight passage and the diffuse lobe.
    #[inline(always)]
    fn probabilities(&self) -> [Floats<S>; 5] {
        let mut weights = [Floats::splat(self.token(), 0.0); 5];
        for (weight, lobe) in weights.iter_mut().zip(&self.specular) {
            if let Some(lobe) = lobe {
                *weight = lobe.albedo.max_abs();
            }
        }
        if let Some(passes) = self.passes {
            weights[3] = passes.max_abs();
        }
        (weights[2], weights[4]) = (self.glass_albedo.max_abs(), self.diffuse.max_abs());
        let total = (weights[0] + weights[1] + weights[2] + weights[3] + weights[4]).max(1e-20);
        for weight in &mut weights {
            *weight /= total;
        }
        weights
    }

    /// The value for the light from a `direction`, and the density with which [`PhysicalBsdf::sample`] gives that direction.
    /// Perfectly specular lobes add nothing.
    #[inline(always)]
    pub fn evaluate_with_pdf(&self, direction: Vectors<S>) -> (Lobes<S>, Floats<S>) {
        let cosine = self.frame.normal.dot(direction).max(0.0);
        let diffuse = self.diffuse * cosine;
        if self.is_lambertian() {
            return (Lobes { diffuse, glossy: None }, cosine * FRAC_1_PI);
        }
        let Scattering { value, pdf } = self.evaluate_glossy(direction, 0.0);
        (Lobes { diffuse, glossy: Some(value) }, pdf)
    }

    /// The value of the microfacet lobes, widened to at least `min_alpha`, and the density of all the lobes.
    #[simd]
    #[inline(never)]
    pub(super) fn evaluate_glossy(&self, direction: Vectors<S>, min_alpha: f32) -> Scattering<S> {
        let probabilities = self.probabilities();
        let mut value = Vector::zero(self.token());
        let mut pdf = self.frame.normal.dot(direction).max(0.0) * FRAC_1_PI * probabilities[4];
        let is_needed = |ggx: Ggx<S>| min_alpha > 0.0 || ggx.are_rough().any_true();
        for (index, (lobe, probability)) in self.specular.iter().zip(probabilities).enumerate() {
            if let Some(lobe) = lobe.as_ref().filter(|lobe| is_needed(lobe.ggx)) {
                let own = lobe.evaluate(direction, &self.frame_of(index), min_alpha);
                (value, pdf) = (value + own.value, own.pdf.mul_add(probability, pdf));
            }
        }
        if let Some(glass) = self.glass.as_ref().filter(|glass| is_needed(glass.ggx)) {
            let own = glass.evaluate(direction, &self.frame, min_alpha);
            (value, pdf) = (value + own.value, own.pdf.mul_add(probabilities[2], pdf));
        }
        Scattering { value, pdf }
    }

    /// Chooses a lobe by its albedo, and samples it. `fresnel` chooses between the reflection and the refraction of glass.
    #[inline(always)]
    pub fn sample(&self, random: Square<S>, fresnel: Floats<S>) -> PhysicalSample<S> {
        if !self.is_lambertian() {
            return self.sample_lobes(fresnel, random);
        }
        let (direction, none) =
            (sampler::cosine_hemisphere(random, self.frame.normal), Mask::splat(self.token(), false));
        let pdf = self.frame.normal.dot(direction).max(1e-6) * FRAC_1_PI;
        PhysicalSample { direction, weight: self.diffuse, pdf, transmits: none, passes: none }
    }

    #[simd]
    #[inline(never)]
    fn sample_lobes(&self, fresnel: Floats<S>, (choice, turn): Square<S>) -> PhysicalSample<S> {
        let (simd, frame) = (self.token(), &self.frame);
        let (lobes, probability, choice) = sampler::choose(choice, self.probabilities());
        let [base, coat, is_glass, passes, is_diffuse] = lobes;

        // The weight is final only for the perfectly specular lanes.
        let mut weight = self.passes.unwrap_or(self.diffuse);
        let mut ggx = Ggx { alpha: Floats::splat(simd, 0.0) };
        for (lobe, chosen) in self.specular.iter().zip([base, coat]) {
            if let Some(lobe) = lobe {
                ggx.alpha = chosen.select(lobe.ggx.alpha, ggx.alpha);
                weight.set_where(chosen, lobe.albedo);
            }
        }
        if let Some(glass) = &self.glass {
            ggx.alpha = is_glass.select(glass.ggx.alpha, ggx.alpha);
        }
        let normal = Vector::select(coat, self.coat_normal, frame.normal);
        let half =
            if ggx.are_rough().any_true() { ggx.sample(normal, frame.view, (choice, turn)) } else { normal };
        let mut direction = Vector::select(passes, -frame.view, (-frame.view).reflect(half));
        let mut transmits = passes;
        if let Some(glass) = self.glass.as_ref().filter(|_| is_glass.any_true()) {
            let reflectance = glass.reflectance(half.dot(frame.view));
            let share = glass.reflection_probability(reflectance);
            let refracts = is_glass & fresnel.simd_ge(share);
            weight.set_where(is_glass, glass.reflected * (reflectance / share));
            weight.set_where(refracts, glass.transmitted * ((1.0 - reflectance) / (1.0 - share)));
            direction.set_where(refracts, glass.transmit(half, frame));
            transmits |= refracts;
        }
        direction.set_where(is_diffuse, sampler::cosine_hemisphere((choice, turn), frame.normal));
        weight = weight * probability.recip();

        // Any rough lobe could have given the direction, so they all count.
        let (lobes, pdf) = self.evaluate_with_pdf(direction);
        let is_rough = is_diffuse | ggx.are_rough();
        let is_valid = pdf.simd_gt(0.0) & (transmits ^ normal.dot(direction).simd_gt(0.0));
        weight.set_where(is_rough, (lobes.sum() * (pdf * PI).recip()).masked(is_valid));
        PhysicalSample { direction, weight, pdf: lanes::masked(is_rough, pdf), transmits, passes }
    }
}

impl<S: Simd> ExtractToken for PhysicalBsdf<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.diffuse.token()
    }
}
