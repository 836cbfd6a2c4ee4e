//! Shadow catchers: surfaces that show the background, darkened by the shadows that fall on them.
//!
//! A sample's shade is the light that reaches it, divided by the light that would reach it without occluders. Both use the
//! same directions, so the background is exactly unchanged wherever there is no shadow.

use std::f32::consts::FRAC_1_PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{FAR, Isa, Rays, Vector, Vectors};
use raykiln_scene::{Color, Integrator, Shadow};

use crate::interaction::SurfaceInteraction;
use crate::light::{accumulate_environment, surroundings};
use crate::material::MaterialGroups;
use crate::medium::Media;
use crate::sampler::{self, Dimension, Sampler, power_heuristic};
use crate::shadow::{Passage, ShadowRays};
use crate::view::View;
use crate::wavefront::{Bundle, Context};

const GRAY: Color = Color::splat(1.0 / 3.0);

pub struct ShadowCatcher<'a, S: Simd> {
    view: &'a View<'a>,
    media: Option<Media<'a>>,
    shadows: Box<ShadowRays<S>>,
    /// Scratch memory for the current bundle.
    points: Vec<CatcherPoints<S>>,
}

/// The hits of one packet on a catcher.
struct CatcherPoints<S: Simd> {
    packet: usize,
    surface: SurfaceInteraction<S>,
    sampler: Sampler<S>,
    /// The irradiance from the current light sample, from all samples so far, and from those that were not occluded.
    pending: Floats<S>,
    total: Floats<S>,
    received: Floats<S>,
}

impl<'a, S: Isa> ShadowCatcher<'a, S> {
    pub fn new(simd: S, view: &'a View) -> Self {
        let mut shadows = Box::new(ShadowRays::new(simd, Passage::Transmitted));
        shadows.are_scattered = true;
        Self { view, media: Media::new(view.scene, &view.settings.transport), shadows, points: Vec::new() }
    }

    /// Ends the paths that see a catcher.
    #[simd]
    pub fn apply(&mut self, simd: S, bundle: &mut Bundle<S>, context: &mut Context<S>, pixels: &mut [Vec4]) {
        let (scene, zero) = (self.view.scene, Floats::splat(simd, 0.0));
        self.points.clear();
        for packet in 0..bundle.len {
            let hits = &bundle.hits[packet];
            let groups = MaterialGroups::new(&scene.materials, hits);
            let active = bundle.camera_hits(packet) & groups.mask(|it| it.is_shadow_catcher);
            if active.any_true() {
                let surface = SurfaceInteraction::new(&scene.geometry, &bundle.rays[packet], hits);
                let surface = surface.with_normal(active, surface.normal);
                let sampler = bundle.paths[packet].sampler.advanced();
                self.points.push(CatcherPoints {
                    packet,
                    surface,
                    sampler,
                    pending: zero,
                    total: zero,
                    received: zero,
                });
            }
        }
        if self.points.is_empty() {
            return;
        }
        self.sample_lights(simd, context);
        self.sample_surroundings(simd, context);
        for CatcherPoints { packet, surface, total, received, .. } in &self.points {
            let shade = total.simd_gt(0.0).select(*received / *total, zero + 1.0);
            let paths = bundle.paths[*packet].scaled(shade);
            accumulate_environment(self.view, &paths, surface.incoming, surface.active, pixels);
            bundle.end_paths(*packet, surface.active);
        }
    }

    #[simd]
    fn sample_lights(&mut self, simd: S, context: &mut Context<S>) {
        for (index, light) in self.view.lights.iter().enumerate() {
            for (points, rays) in self.points.iter_mut().zip(&mut self.shadows.rays) {
                let random = points.sampler.square(Dimension::Light(0, index));
                *rays = light.sample(points.surface.near_point, points.surface.active, Some(random));
                let cosine = points.surface.normal.dot(rays.direction);
                points.aim(rays, light.incident(rays) * cosine);
            }
            self.gather(simd, self.view.settings.shadows && light.shadow != Shadow::Fill, context);
        }
    }

    /// Samples the ambient light or, for the path tracer, the environment. Only occluders within the range of ambient
    /// occlusion count, so that the shadow has an end.
    #[simd]
    fn sample_surroundings(&mut self, simd: S, context: &mut Context<S>) {
        let View { scene, settings, sky_up, occlusion, .. } = self.view;
        let is_path = settings.integrator == Integrator::Path;
        let distribution = is_path.then(|| scene.path_lights().environment.as_ref()).flatten();
        for by_brightness in [None].into_iter().chain(distribution.map(Some)) {
            for (points, rays) in self.points.iter_mut().zip(&mut self.shadows.rays) {
                let SurfaceInteraction { normal, active, near_point, .. } = points.surface;
                let direction = match by_brightness {
                    Some(it) => it.sample(active, points.sampler.square(Dimension::Environment)).0,
                    None => {
                        sampler::cosine_hemisphere(points.sampler.square(Dimension::Occlusion(0)), normal)
                    }
                };
                *rays = Rays::new(near_point, direction, active);
                rays.end = rays.end.min(occlusion.unwrap_or(FAR));
                let cosine_pdf = normal.dot(direction) * FRAC_1_PI;
                let light_pdf = distribution.map_or(cosine_pdf * 0.0, |it| it.pdf(active, direction));
                let weight = match by_brightness {
                    Some(_) => power_heuristic(light_pdf, cosine_pdf) * cosine_pdf / light_pdf,
                    None => power_heuristic(cosine_pdf, light_pdf),
                };
                let radiance = match is_path {
                    true => surroundings(scene, *sky_up, direction, active).radiance,
                    false => Vector::splat(simd, scene.world.ambient),
                };
                points.aim(rays, radiance * weight);
            }
            self.gather(simd, is_path || occlusion.is_some(), context);
        }
    }

    /// Adds the pending light. It all arrives unless it `has_shadows`.
    #[simd]
    #[inline(never)]
    fn gather(&mut self, simd: S, has_shadows: bool, context: &mut Context<S>) {
        let Self { view, media, shadows, points } = self;
        let has_transmittance =
            has_shadows && shadows.trace(simd, points.len(), view.scene, media.as_mut(), context);
        for (index, points) in points.iter_mut().enumerate() {
            let mut arriving = points.pending;
            if has_transmittance {
                arriving *= shadows.transmittance[index].along(GRAY).min(1.0);
            }
            points.total += points.pending;
            points.received += lanes::masked(shadows.rays[index].active, arriving);
        }
    }
}

impl<S: Simd> CatcherPoints<S> {
    /// Records the `irradiance` that some shadow rays would bring, and deactivates those that would bring none.
    #[inline(always)]
    fn aim(&mut self, rays: &mut Rays<Floats<S>>, irradiance: Vectors<S>) {
        let gray = irradiance.along(GRAY);
        rays.active &= gray.simd_gt(0.0) & gray.simd_lt(f32::MAX);
        self.pending = lanes::masked(rays.active, gray);
    }
}
