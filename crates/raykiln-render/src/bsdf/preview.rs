//! How the Whitted integrator draws a principled material.
//!
//! Lights give GGX highlights, and smooth surfaces trace blurred reflections and refractions. A rough reflection would show
//! only noise, so it reflects the ambient light instead.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::Transport;

use super::ggx::Ggx;
use super::lobes::{Glass, Specular};
use super::{Bsdf, BsdfSample, Lobes, PhysicalBsdf};
use crate::interaction::SurfaceInteraction;
use crate::material::Parameters;
use crate::sampler::{self, Dimension, Sampler};

/// Highlights are at least this wide, so that a polished surface shows point lights.
const MIN_HIGHLIGHT_ALPHA: f32 = 0.02;

/// The least GGX alpha of a highlight, relative to the angular radius of its light.
const ALPHA_PER_SPREAD: f32 = 0.3;

/// The roughnesses at which a dielectric and a metal stop tracing reflections, and the range over which those fade.
pub const TRACED_ROUGHNESS: [f32; 2] = [0.4, 0.8];
const FADE: f32 = 0.2;

/// A `specular_color` this far above 1 gives a reflectance of about 0.5.
const BRIGHT_SPECULAR: f32 = 12.0;

pub struct PreviewBsdf<S: Simd> {
    physical: PhysicalBsdf<S>,
    /// The part of each specular lobe's albedo that reflected rays carry.
    traced: [Vectors<S>; 2],
    /// The fraction of ambient light that is reflected.
    pub ambient: Vectors<S>,
}

impl<S: Simd> PreviewBsdf<S> {
    #[simd]
    #[inline(never)]
    pub fn new(physical: PhysicalBsdf<S>, parameters: &Parameters<S>) -> Box<Self> {
        let [dielectric, metal] = TRACED_ROUGHNESS;
        // A dielectric that reflects as much as a metal is treated as one.
        let metallic = lanes::saturate((parameters.specular_color.max_abs() - 1.0) * BRIGHT_SPECULAR.recip())
            .max(parameters.metallic);
        let limits =
            [metallic.mul_add(metal - dielectric, dielectric), Floats::splat(physical.token(), dielectric)];
        let (mut ambient, mut traced) = (physical.diffuse, [Vector::zero(physical.token()); 2]);
        for ((lobe, traced), limit) in physical.specular.iter().zip(&mut traced).zip(limits) {
            if let Some(Specular { ggx, albedo, .. }) = *lobe {
                *traced = albedo * lanes::saturate((limit - ggx.alpha.sqrt()) / FADE);
                ambient += albedo - *traced;
            }
        }
        Box::new(Self { physical, traced, ambient: ambient * parameters.occlusion })
    }

    /// As [`Bsdf::evaluate`], for one sample of a light with this angular radius. A highlight much narrower than the light
    /// would be found by few samples, and those would be fireflies.
    #[inline(always)]
    pub fn evaluate_area_light(&self, direction: Vectors<S>, spread: f32) -> Lobes<S> {
        let diffuse = self.physical.diffuse * self.physical.frame.normal.dot(direction).max(0.0);
        let min_alpha = MIN_HIGHLIGHT_ALPHA.max(ALPHA_PER_SPREAD * spread);
        Lobes { diffuse, glossy: Some(self.physical.evaluate_glossy(direction, min_alpha).value) }
    }

    #[inline(always)]
    pub fn has_specular_lobes(&self) -> bool {
        let PhysicalBsdf { glass, passes, .. } = &self.physical;
        glass.is_some()
            || passes.is_some()
            || (self.traced[0] + self.traced[1]).max_abs().simd_gt(0.0).any_true()
    }
}

impl<S: Simd> Bsdf<S> for PreviewBsdf<S> {
    #[inline(always)]
    fn evaluate(&self, _: &SurfaceInteraction<S>, direction: Vectors<S>, _: Mask<S>) -> Lobes<S> {
        self.evaluate_area_light(direction, 0.0)
    }

    #[simd]
    #[inline(never)]
    fn sample_specular(
        &self,
        _: &SurfaceInteraction<S>,
        eta: Floats<S>,
        sampler: Sampler<S>,
        depth: usize,
        _: &Transport,
    ) -> (BsdfSample<S>, Option<BsdfSample<S>>) {
        let PhysicalBsdf { frame, specular, glass, passes, .. } = &self.physical;
        let black = Vector::zero(eta.token());
        let mut alphas = [black.x; 3];
        for (alpha, lobe) in alphas.iter_mut().zip(specular) {
            if let Some(lobe) = lobe {
                *alpha = lobe.ggx.alpha;
            }
        }
        let mut mirrored = black;
        let mut refracted = passes.map(|weight| BsdfSample { direction: -frame.view, weight });
        if let Some(glass) = glass {
            let glass = Glass { eta: glass.is_thin.select(glass.eta, eta), ..*glass };
            let half =
                glass.ggx.sample(frame.normal, frame.view, sampler.square(Dimension::Refraction(depth)));
            let reflectance = glass.reflectance(half.dot(frame.view));
            (mirrored, alphas[2]) = (glass.reflected * reflectance, glass.ggx.alpha);
            let bends = glass.transmitted.max_abs().simd_gt(0.0);
            refracted = Some(BsdfSample {
                direction: Vector::select(bends, glass.transmit(half, frame), -frame.view),
                weight: glass.transmitted.mul_add(1.0 - reflectance, passes.unwrap_or(black)),
            });
        }
        // One reflected ray serves all the lobes, with the roughness of one that is chosen by its weight.
        let [base, coat] = self.traced;
        let total = (base.max_abs() + coat.max_abs() + mirrored.max_abs()).max(1e-20);
        let (choice, turn) = sampler.square(Dimension::Reflection(depth));
        let (chosen, _, choice) = sampler::choose(
            choice,
            [base.max_abs() / total, coat.max_abs() / total, mirrored.max_abs() / total],
        );
        let ggx = Ggx { alpha: chosen[0].select(alphas[0], chosen[1].select(alphas[1], alphas[2])) };
        let normal = Vector::select(chosen[1], self.physical.coat_normal, frame.normal);
        let direction = (-frame.view).reflect(ggx.sample(normal, frame.view, (choice, turn)));
        (BsdfSample { direction, weight: base + coat + mirrored }, refracted)
    }
}
