//! Next event estimation: each vertex samples one emitter, the environment, and the scene's lights.
//!
//! Only shadow rays find the scene's lights, and those rays pass through glass. A path that has been diffused has thus already
//! collected the light from behind any glass that it meets, and does not look there again.

use std::f32::consts::{FRAC_1_PI, PI};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{END_GAP, Hits, Isa, Rays, Vector, Vectors};
use raykiln_scene::Shadow;

use super::shadows::Connection;
use super::{PathIntegrator, Sink, Vertex};
use crate::bsdf::PhysicalSample;
use crate::interaction::SurfaceInteraction;
use crate::light::{
    CompiledLight, EmitterSample, Emitters, EnvironmentDistribution, Receivers, surroundings,
};
use crate::material::{MaterialGroups, TextureFilter, for_each_layer, skip_holes};
use crate::medium;
use crate::sampler::{BELOW_ONE, Dimension, power_heuristic};

/// A camera ray's hit sends a shadow ray to each of this many groups of the scene's lights. Later hits send only one.
pub const LIGHT_GROUPS: usize = 4;

/// The indices of the shadow queues.
const EMITTERS: usize = 0;
const ENVIRONMENT: usize = 1;
const LIGHTS: usize = 2;

impl<S: Simd> Vertex<'_, S> {
    #[inline(always)]
    pub(super) fn receivers(&self) -> Receivers<S> {
        Receivers {
            point: self.surface.near_point,
            normal: self.bsdf.frame.normal.masked(!self.bsdf.are_translucent()),
        }
    }

    /// What some shadow rays would add, given their `incident` light. `pdf` is the density of the light samples, or 0 if the
    /// BSDF's samples cannot find that light.
    #[inline(always)]
    fn connect(&self, rays: &Rays<Floats<S>>, incident: Vectors<S>, pdf: Floats<S>) -> Connection<S> {
        let (lobes, bsdf_pdf) = self.bsdf.evaluate_with_pdf(rays.direction);
        let incident = incident * self.paths.throughput * power_heuristic(pdf, bsdf_pdf);
        Connection {
            rays: *rays,
            radiance: lobes.sum() * incident,
            diffuse: lobes.diffuse * incident,
            cosine: self.bsdf.frame.normal.dot(rays.direction),
        }
    }
}

impl<S: Isa> PathIntegrator<'_, S> {
    #[inline(always)]
    pub(super) fn sample_lights(&mut self, vertex: &Vertex<S>, sink: &mut Sink<S>) {
        let is_allowed = vertex.paths.bounces_below(self.view.settings.depth + 1);
        let active = vertex.active & is_allowed & vertex.bsdf.rough_albedo().max_abs().simd_gt(0.0);
        if !active.any_true() {
            return;
        }
        if let Some(emitters) = &self.lights.emitters {
            self.sample_emitter(emitters, active, vertex, sink);
        }
        if let Some(distribution) = &self.lights.environment {
            self.sample_environment(active, distribution, vertex, sink);
        }
        let lights = &self.view.lights;
        let size = if vertex.is_first { lights.len().div_ceil(LIGHT_GROUPS) } else { lights.len() }.max(1);
        for (group, lights) in lights.chunks(size).enumerate() {
            self.sample_group(active, group, lights, vertex, sink);
        }
    }

    #[inline(always)]
    fn sample_emitter(
        &mut self,
        emitters: &Emitters,
        active: Mask<S>,
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let mut sample =
            emitters.sample(active, &vertex.receivers(), vertex.paths.sampler.square(Dimension::Emitter));
        if sample.are_approximate.any_true() {
            self.find_emitters(self.simd, emitters, &mut sample, vertex, sink);
        }
        let incident = self.through_fog(sample.radiance, &sample.rays, vertex) * (FRAC_1_PI / sample.pdf);
        self.queue_shadows(EMITTERS, &vertex.connect(&sample.rays, incident, sample.pdf), vertex, sink);
    }

    /// Dims some `radiance` by the fog along its shadow rays, as it would dim a path that went the same way.
    #[inline(always)]
    fn through_fog(&self, radiance: Vectors<S>, rays: &Rays<Floats<S>>, vertex: &Vertex<S>) -> Vectors<S> {
        if self.view.scene.world.fogs.is_empty() {
            return radiance;
        }
        let in_fog = medium::in_fog(self.media.as_ref(), vertex.paths.medium, rays.active);
        Vector::select(in_fog, radiance * medium::fog::along(rays, rays.end, self.view.scene).1, radiance)
    }

    /// Traces the rays that only aim at their emitters, and keeps those whose first hit is on that emitter.
    #[simd]
    #[inline(never)]
    fn find_emitters(
        &self,
        simd: S,
        emitters: &Emitters,
        sample: &mut EmitterSample<S>,
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let (scene, stack) = (self.view.scene, &mut sink.context.stack);
        let is_behind = sample.rays.direction.dot(vertex.surface.geometric_normal).simd_lt(0.0);
        let origin = Vector::select(
            is_behind & vertex.bsdf.are_translucent(),
            vertex.surface.far_point(),
            sample.rays.origin,
        );
        let rays = [Rays::new(origin, sample.rays.direction, sample.are_approximate)];
        let mut hits = [Hits::none(simd)];
        simd.intersect(&scene.geometry, &rays, &mut hits, stack);
        if scene.materials.has_holes {
            skip_holes(simd, scene, &rays, None, true, &mut hits, stack);
        }
        let ([rays], [mut hits]) = (rays, hits);
        let found = lanes::each(hits.mask).filter(|&lane| emitters.is_hit(sample.emitter[lane], &hits, lane));
        hits.mask = Mask::from_bitmask(simd, found.fold(0, |bits, lane| bits | 1 << lane));
        sample.rays.active &= hits.mask | !sample.are_approximate;
        if !hits.mask.any_true() {
            return;
        }
        let end = (hits.distance - hits.distance_error(&rays)) * (1.0 - END_GAP);
        sample.rays.end = hits.mask.select(end, sample.rays.end);
        sample.radiance = sample.radiance.masked(!hits.mask);
        let surface = SurfaceInteraction::new(&scene.geometry, &rays, &hits);
        for_each_layer(&rays, &hits, &surface, TextureFilter::none(&surface), scene, &mut |_, layer, _| {
            simd.vectorize(
                #[inline(always)]
                || sample.radiance += (layer.inputs.emission * layer.weight).masked(layer.active),
            );
        });
        if let Some(opacity) = scene.materials.opacity(&MaterialGroups::new(&scene.materials, &hits), &hits) {
            sample.radiance = sample.radiance * opacity;
        }
    }

    #[simd]
    #[inline(never)]
    fn sample_environment(
        &mut self,
        active: Mask<S>,
        distribution: &EnvironmentDistribution,
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let (direction, pdf) =
            distribution.sample(active, vertex.paths.sampler.square(Dimension::Environment));
        let is_behind = vertex.bsdf.frame.normal.dot(direction).simd_lt(0.0);
        let active = pdf.simd_gt(0.0)
            & (!is_behind | vertex.bsdf.are_translucent() & !self.see_through(&vertex.paths));
        let radiance = surroundings(self.view.scene, self.view.sky_up, direction, active).radiance;
        let rays = Rays::new(vertex.surface.near_point, direction, active);
        let radiance = self.through_fog(radiance, &rays, vertex);
        self.queue_shadows(
            ENVIRONMENT,
            &vertex.connect(&rays, radiance * (FRAC_1_PI / pdf), pdf),
            vertex,
            sink,
        );
    }

    /// Samples every light of a group, and sends a shadow ray to one that is chosen by what it would add.
    #[simd]
    #[inline(never)]
    fn sample_group(
        &mut self,
        active: Mask<S>,
        group: usize,
        lights: &[CompiledLight],
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let (zero, sampler) = (Floats::splat(self.simd, 0.0), vertex.paths.sampler);
        let position = sampler.square(Dimension::Light(0, group));
        let mut random = if lights.len() > 1 { sampler.square(Dimension::LightChoice).0 } else { zero };
        let (mut chosen, mut chosen_strength, mut total) = (None::<Connection<S>>, zero, zero);
        for light in lights {
            let rays =
                light.sample(vertex.surface.near_point, active, light.is_stochastic().then_some(position));
            let has_shadow = self.view.settings.shadows && light.shadow != Shadow::Fill;
            let pdf = if has_shadow && light.is_stochastic() { light.pdf(&rays) } else { zero };
            let mut own = vertex.connect(&rays, light.incident(&rays), pdf);
            own.rays.active &= own.cosine.simd_gt(0.0) | !vertex.paths.are_diffused();
            if let Shadow::Probed(_) = light.shadow {
                // Such a light shines from its center, and only its shadow is soft.
                own.rays = light.sample(rays.origin, own.rays.active, Some(position));
            }
            if !has_shadow {
                if light.shadow == Shadow::Fill {
                    own.radiance = own.diffuse;
                }
                sink.add_direct(&vertex.paths, own.rays.active, own.radiance, own.diffuse);
                continue;
            }
            // This is weighted reservoir sampling, which reuses one random number.
            let strength = lanes::masked(own.rays.active, own.radiance.max_abs());
            total += strength;
            let share = strength / total.max(f32::MIN_POSITIVE);
            let takes = random.simd_lt(share);
            random = takes.select(random / share, (random - share) / (1.0 - share)).min(BELOW_ONE);
            chosen_strength = takes.select(strength, chosen_strength);
            chosen.get_or_insert(own).set_where(takes, &own);
        }
        if let Some(mut chosen) = chosen {
            let gain = total / chosen_strength;
            (chosen.radiance, chosen.diffuse) = (chosen.radiance * gain, chosen.diffuse * gain);
            chosen.rays.active = chosen_strength.simd_gt(0.0);
            self.queue_shadows(LIGHTS + group, &chosen, vertex, sink);
        }
    }

    /// Adds the scene's area lights that lie in the direction of a BSDF `sample`. `throughput` includes that sample's weight.
    #[simd]
    #[inline(never)]
    pub(super) fn add_lights_along(
        &mut self,
        active: Mask<S>,
        sample: &PhysicalSample<S>,
        throughput: Vectors<S>,
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let (has_shadows, is_fresh) = (self.view.settings.shadows, !vertex.paths.are_diffused());
        // Without shadows, light sampling already finds all that a rough lobe scatters.
        let by_rough_lobe =
            sample.pdf.simd_gt(0.0) & (!sample.transmits | is_fresh) & Mask::splat(self.simd, has_shadows);
        let by_mirror = sample.pdf.simd_eq(0.0) & !sample.transmits & is_fresh;
        let rays =
            Rays::new(vertex.surface.near_point, sample.direction, active & (by_rough_lobe | by_mirror));
        for light in self.view.lights.iter().filter(|light| light.is_stochastic()) {
            let rays = light.intersect(&rays);
            if !rays.active.any_true() {
                continue;
            }
            let pdf = light.pdf(&rays);
            let radiance = light.incident(&rays) * throughput * (pdf * PI * power_heuristic(sample.pdf, pdf));
            let (diffuse, cosine) = (Vector::zero(self.simd), vertex.bsdf.frame.normal.dot(rays.direction));
            match has_shadows {
                true => {
                    self.queue_shadows(LIGHTS, &Connection { rays, radiance, diffuse, cosine }, vertex, sink)
                }
                false => sink.add_direct(&vertex.paths, rays.active, radiance, diffuse),
            }
        }
    }
}
