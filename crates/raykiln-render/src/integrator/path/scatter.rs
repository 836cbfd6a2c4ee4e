//! Continues paths by sampling their BSDFs, and ends them by Russian roulette.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Isa, Rays};

use super::{PathIntegrator, Sink, Vertex};
use crate::RayKind;
use crate::bsdf::clamp_weight;
use crate::interaction::SurfaceInteraction;
use crate::material::MaterialGroups;
use crate::sampler::{BELOW_ONE, Dimension};
use crate::wavefront::{Bundle, Context, LastVertex, Paths};

/// A path whose throughput would fall below this fraction of a camera ray's either ends or is raised to it.
const THRESHOLD: f32 = 0.4;

/// The same for the first bounce, which carries all of a pixel's indirect light however dark its surface is.
const FIRST_THRESHOLD: f32 = 0.1;

/// After this many bounces, even a path that loses no light survives each further one only with this probability.
const LONG_PATH: (u32, f32) = (32, 0.95);

impl<S: Isa> PathIntegrator<'_, S> {
    #[inline(always)]
    pub(super) fn scatter(&mut self, vertex: &Vertex<S>, sink: &mut Sink<S>) {
        let Vertex { surface, bsdf, last, .. } = *vertex;
        let mut paths = vertex.paths;
        let one = Floats::splat(self.simd, 1.0);

        // Roulette comes first and shares the direction's random number, so that the paths that survive are still stratified.
        let (random, turn) = paths.sampler.square(Dimension::Scatter);
        let expected = (paths.throughput * bsdf.albedo()).max_abs() / sink.context.sample_weight;
        let survival = (expected * if vertex.is_first { 1.0 / FIRST_THRESHOLD } else { 1.0 / THRESHOLD })
            .min(paths.bounces_below(LONG_PATH.0).select(one, one * LONG_PATH.1));
        let mut active = vertex.active & random.simd_lt(survival);
        if !active.any_true() {
            return;
        }
        let fresnel = if bsdf.glass.is_some() { paths.sampler.square(Dimension::Fresnel).0 } else { one };
        let sample = bsdf.sample(((random / survival).min(BELOW_ONE), turn), fresnel);

        // The ray from the last allowed bounce only looks for light, but it does so through surfaces that do not scatter.
        active &= (paths.bounces_below(self.view.settings.depth + 1) | sample.passes)
            & sample.weight.max_abs().simd_gt(0.0);
        paths.throughput = clamp_weight(paths.throughput * sample.weight * survival.recip());
        if !self.view.lights.is_empty() {
            self.add_lights_along(active, &sample, paths.throughput, vertex, sink);
        }
        paths.medium = sample.transmits.select(vertex.crossing.medium, paths.medium);
        paths.add_bounce(!sample.passes, !sample.transmits, sample.pdf.simd_gt(0.0));
        let mut next = LastVertex { pdf: sample.pdf, normal: vertex.receivers().normal, distance: one * 0.0 };
        if sample.passes.any_true() {
            next.pdf = sample.passes.select(last.pdf, next.pdf);
            next.normal.set_where(sample.passes, last.normal);
            next.distance = lanes::masked(sample.passes, vertex.distance.max(f32::MIN_POSITIVE));
        }
        let rays = surface.spawn(sample.direction, sample.transmits, active);
        if sink.context.observer.is_some() {
            record_rays(&rays, sample.transmits, &mut paths, sink.context);
        }
        sink.context.counts.reflect += lanes::count(active & !sample.transmits) as u64;
        sink.context.counts.refract += lanes::count(active & sample.transmits) as u64;
        sink.context.queues.push_scattered(&rays, &paths, &next);
    }

    /// Lets each path of a packet pass straight through its surface, with a probability of 1 minus the opacity. The hits of
    /// those that pass are removed.
    #[simd]
    #[inline(never)]
    pub(super) fn pass_through(&self, _: S, bundle: &mut Bundle<S>, packet: usize, sink: &mut Sink<S>) {
        let (scene, rays, hits) = (self.view.scene, &bundle.rays[packet], &mut bundle.hits[packet]);
        let groups = MaterialGroups::new(&scene.materials, hits);
        let Some(opacity) = scene.materials.opacity(&groups, hits) else { return };
        let (mut paths, last) = (bundle.paths[packet], bundle.last_vertices[packet]);
        let passes = hits.mask & paths.sampler.square(Dimension::Opacity).0.simd_ge(opacity);
        let beyond = SurfaceInteraction::new(&scene.geometry, rays, hits).far_point();
        let distance = (last.distance + hits.distance - rays.start).max(f32::MIN_POSITIVE);
        let rays = Rays::new(beyond, rays.direction, passes);
        hits.mask &= !passes;
        if sink.context.observer.is_some() {
            record_rays(&rays, passes, &mut paths, sink.context);
        }
        sink.context.counts.refract += lanes::count(passes) as u64;
        sink.context.queues.push_scattered(&rays, &paths, &LastVertex { distance, ..last });
    }

    /// Adds the albedo and the normal of the lobes that are the first on their path not to be perfectly specular.
    #[simd]
    #[inline(never)]
    pub(super) fn add_guides(&self, _: S, vertex: &Vertex<S>, sink: &mut Sink<S>) {
        let albedo = vertex.bsdf.rough_albedo();
        let share = albedo.max_abs() / vertex.bsdf.albedo().max_abs().max(1e-20);
        sink.add_guides(vertex.active, &vertex.paths, albedo, vertex.bsdf.frame.normal * share);
    }
}

#[cold]
#[inline(never)]
fn record_rays<S: Simd>(
    rays: &Rays<Floats<S>>,
    transmits: Mask<S>,
    paths: &mut Paths<S>,
    context: &mut Context<S>,
) {
    let Some(observer) = context.recorder() else { return };
    for (kind, chosen) in [(RayKind::Reflected, !transmits), (RayKind::Refracted, transmits)] {
        observer.spawn(kind, &Rays { active: rays.active & chosen, ..*rays }, chosen, paths);
    }
}
