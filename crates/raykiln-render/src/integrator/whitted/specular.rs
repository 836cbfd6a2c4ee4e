//! Continues paths by specular reflection and refraction, and terminates those that add too little.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Isa, Rays, Vector};
use raykiln_scene::{Settings, limits};

use super::{ShadingPoints, WhittedIntegrator};
use crate::RayKind;
use crate::bsdf::{Bsdf, clamp_weight};
use crate::integrator::roulette::Roulette;
use crate::interaction::SurfaceInteraction;
use crate::light::accumulate_environment;
use crate::material::MaterialGroups;
use crate::medium::Crossing;
use crate::sampler::Dimension;
use crate::wavefront::{Bounce, Bundle, Context, Paths};

impl<S: Isa> WhittedIntegrator<'_, S> {
    #[inline(always)]
    pub(super) fn spawn_specular_rays(
        &mut self,
        ShadingPoints { packet, surface, bsdf, principled, .. }: &ShadingPoints<S>,
        bundle: &Bundle<S>,
        context: &mut Context<S>,
        pixels: &mut [Vec4],
    ) {
        let Settings { depth: max_depth, transport, .. } = &self.view.settings;
        let paths = &bundle.paths[*packet];
        let transparent = surface.active & bsdf.are_transparent();
        let mut crossing = Crossing { eta: Floats::splat(self.simd, 1.0), medium: paths.medium };
        if transparent.any_true() {
            match &mut self.media {
                Some(media) => {
                    crossing = media.cross(
                        paths.medium,
                        bundle.hits[*packet].tag,
                        surface.entering,
                        transparent & bsdf.bound_media(),
                    );
                }
                None => crossing.eta = bsdf.eta_in_air(surface),
            }
        }
        let (reflected, refracted) = match principled {
            Some(bsdf) => bsdf.sample_specular(surface, crossing.eta, paths.sampler, bundle.depth, transport),
            None => bsdf.sample_specular(surface, crossing.eta, paths.sampler, bundle.depth, transport),
        };
        if let Some(sample) = refracted {
            let passes_through =
                crossing.eta.simd_eq(1.0) & Mask::splat(self.simd, transport.pass_through_is_free);
            let is_free = passes_through & paths.bounces_below(*max_depth);
            let rays = surface.spawn_refracted(sample.direction, transparent);
            let paths = paths.refracted(sample.weight, crossing.medium, is_free);
            self.continue_paths(Bounce::Refract, bundle.depth, rays, paths, context, pixels);
        }
        let rays = surface.spawn_reflected(reflected.direction, surface.active);
        self.continue_paths(
            Bounce::Reflect,
            bundle.depth,
            rays,
            paths.reflected(reflected.weight),
            context,
            pixels,
        );
    }

    /// Continues straight through the translucent surfaces of a packet, and leaves the rest of each path to be shaded.
    #[simd]
    #[inline(never)]
    pub(super) fn pass_through(
        &self,
        simd: S,
        bundle: &mut Bundle<S>,
        packet: usize,
        context: &mut Context<S>,
        pixels: &mut [Vec4],
    ) {
        let (scene, rays, hits) = (self.view.scene, &bundle.rays[packet], &bundle.hits[packet]);
        let groups = MaterialGroups::new(&scene.materials, hits);
        let Some(opacity) = scene.materials.opacity(&groups, hits) else { return };
        let paths = &mut bundle.paths[packet];
        let beyond = SurfaceInteraction::new(&scene.geometry, rays, hits).far_point();
        let rays = Rays::new(beyond, rays.direction, opacity.simd_lt(1.0));
        let passing = paths.refracted(Vector::uniform(1.0 - opacity), paths.medium, Mask::splat(simd, true));
        paths.throughput = paths.throughput * opacity;
        self.continue_paths(Bounce::Refract, bundle.depth, rays, passing, context, pixels);
    }

    /// Queues the rays that are worth tracing, and terminates the rest.
    #[inline(always)]
    fn continue_paths(
        &self,
        bounce: Bounce,
        depth: usize,
        mut rays: Rays<Floats<S>>,
        mut paths: Paths<S>,
        context: &mut Context<S>,
        pixels: &mut [Vec4],
    ) {
        let Settings { depth: max_depth, transport, .. } = &self.view.settings;
        if let Some(threshold) = self.roulette {
            let (first, second) = paths.sampler.square(Dimension::Roulette(depth));
            let random = if bounce == Bounce::Reflect { second } else { first };
            let threshold = Floats::splat(self.simd, threshold * context.sample_weight);
            paths.throughput = Roulette { threshold, random }.play(paths.throughput);
        }
        paths.throughput = clamp_weight(paths.throughput);
        let strength = paths.throughput.max_abs();
        let cutoff = match depth as u32 {
            limits::DEPTH.. => f32::INFINITY,
            depth if depth < transport.min_bounces => 0.0,
            _ => transport.min_throughput * context.sample_weight,
        };
        let continues = strength.simd_gt(cutoff) & paths.bounces_below(max_depth + 1);
        if let Some(observer) = context.recorder() {
            let kind = if bounce == Bounce::Reflect { RayKind::Reflected } else { RayKind::Refracted };
            observer.spawn(kind, &rays, continues, &mut paths);
        }
        let terminated = rays.active & strength.simd_gt(0.0) & !continues;
        if transport.terminated_paths_see_sky && terminated.any_true() {
            accumulate_environment(self.view, &paths, rays.direction, terminated, pixels);
        }
        rays.active &= continues;
        if rays.active.any_true() {
            context.queues.push(depth, bounce, &rays, &paths);
        }
    }
}
