//! Direct lighting: light sampling with shadow rays, and ambient occlusion.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{BUNDLE, Isa, Vector};
use raykiln_scene::{Color, Shadow};

use super::{ShadingPoints, WhittedIntegrator};
use crate::Visibility;
use crate::integrator::roulette::Roulette;
use crate::light::CompiledLight;
use crate::sampler::{self, Dimension};
use crate::shadow::MIN_TRANSMITTANCE;
use crate::texture::lane_of;
use crate::wavefront::{Bundle, Context};

/// The shadow rays to a light with a larger angular radius than this, in radians, are incoherent.
const SCATTERING_SPREAD: f32 = 0.15;

/// A path traces an incoherent shadow ray with a probability of this times its share of a camera ray's throughput.
const SHADOW_RAYS_PER_THROUGHPUT: f32 = 2.0;

/// The threshold of Russian roulette for such a ray.
const FAINT_TRANSMITTANCE: f32 = 0.1;

impl<S: Isa> WhittedIntegrator<'_, S> {
    /// Adds the light that each point reflects from every source, with one bundle of shadow rays for each source.
    #[simd]
    pub(super) fn sample_lights(
        &mut self,
        simd: S,
        points: &mut [ShadingPoints<S>],
        bundle: &Bundle<S>,
        context: &mut Context<S>,
    ) {
        for (index, light) in self.view.lights.iter().enumerate() {
            let dimension = Dimension::Light(bundle.depth, index);
            self.shadows.are_scattered = light.spread > SCATTERING_SPREAD;
            // Highlights in reflections are wider still, since few rays find each of them.
            let spread = if bundle.depth == 0 { light.spread } else { 3.0 * light.spread };
            if light.is_stochastic() {
                self.aim_shadow_rays::<true>(simd, light, points, bundle, dimension);
            } else {
                self.aim_shadow_rays::<false>(simd, light, points, bundle, dimension);
            }
            if context.observer.is_some() {
                self.record_directions(points, bundle, context);
            }
            let has_transmittance = match (light.shadow, self.roulette) {
                _ if !self.view.settings.shadows => false,
                (Shadow::Fill, _) => false,
                (Shadow::Sampled, _) if self.shadows.are_scattered && self.thins_shadows => self
                    .trace_some_shadows(
                        simd,
                        Dimension::ShadowRoulette(bundle.depth, index),
                        points,
                        bundle,
                        context,
                    ),
                (Shadow::Sampled, None) => self.trace_shadows(points.len(), context),
                (Shadow::Sampled, Some(threshold)) => {
                    self.trace_shadows_with_roulette(simd, index, threshold, points, bundle, context);
                    true
                }
                (Shadow::Probed(count), _) => {
                    self.integrate_visibility(simd, index, count.into(), points, bundle, context);
                    true
                }
            };
            if context.observer.is_some() {
                self.record_visibility(points, has_transmittance, bundle, context);
            }
            for (packet, (rays, points)) in self.shadows.rays.iter().zip(&mut *points).enumerate() {
                if !rays.active.any_true() {
                    continue;
                }
                let mut incident = light.incident(rays);
                if has_transmittance {
                    incident = incident * self.shadows.transmittance[packet];
                }
                let lobes = points.evaluate(rays.direction, rays.active, spread);
                points.diffuse.set_where(rays.active, points.diffuse + incident * lobes.diffuse);
                if let Some(glossy) = lobes.glossy.filter(|_| light.shadow != Shadow::Fill) {
                    points.glossy.set_where(rays.active, points.glossy + incident * glossy);
                }
            }
        }
    }

    /// Traces the first `packets` of shadow rays. See [`ShadowRays::trace`](crate::shadow::ShadowRays::trace).
    #[inline(always)]
    pub(super) fn trace_shadows(&mut self, packets: usize, context: &mut Context<S>) -> bool {
        self.shadows.trace(self.simd, packets, self.view.scene, self.media.as_mut(), context)
    }

    /// Makes a shadow ray from each point that faces a light: to a random point of it if `STOCHASTIC`, or else to its center.
    #[simd]
    fn aim_shadow_rays<const STOCHASTIC: bool>(
        &mut self,
        _: S,
        light: &CompiledLight,
        points: &[ShadingPoints<S>],
        bundle: &Bundle<S>,
        dimension: Dimension,
    ) {
        for (rays, ShadingPoints { surface, packet, .. }) in self.shadows.rays.iter_mut().zip(points) {
            let random =
                if STOCHASTIC { Some(bundle.paths[*packet].sampler.square(dimension)) } else { None };
            *rays = light.sample(surface.near_point, surface.active, random);
            let cosine = surface.normal.dot(rays.direction);
            rays.active &= cosine.simd_gt(0.0);
            if self.view.settings.transport.smooths_terminator {
                rays.origin = surface.shadow_origin(cosine);
            }
        }
    }

    /// Traces the shadow rays to a light, and ends each early by Russian roulette on the most that it could add.
    #[simd]
    #[inline(never)]
    fn trace_shadows_with_roulette(
        &mut self,
        simd: S,
        light: usize,
        threshold: f32,
        points: &[ShadingPoints<S>],
        bundle: &Bundle<S>,
        context: &mut Context<S>,
    ) {
        let one = Floats::splat(simd, 1.0);
        let mut rounds = [Roulette { threshold: one, random: one }; BUNDLE];
        for (index, ShadingPoints { surface, bsdf, packet, .. }) in points.iter().enumerate() {
            let (rays, paths) = (&mut self.shadows.rays[index], &bundle.paths[*packet]);
            let incident = (paths.throughput * self.view.lights[light].incident(rays)).max_abs();
            let importance = incident * bsdf.estimate(surface, rays.direction);
            let threshold = one * (threshold * context.sample_weight) / importance.max(1e-20);
            // An opaque surface in direct view gets noise only from the glass that shadows it.
            let is_prominent =
                !bsdf.are_transparent() & paths.throughput.max_abs().simd_ge(context.sample_weight);
            rounds[index] = Roulette {
                threshold: is_prominent.select(threshold.min(1.0), threshold),
                random: paths.sampler.square(Dimension::ShadowRoulette(bundle.depth, light)).0,
            };
            rays.active &= rounds[index].cutoff().simd_lt(1.0);
            self.shadows.cutoffs[index] = rounds[index].cutoff().max(MIN_TRANSMITTANCE);
        }
        let has_transmittance = self.trace_shadows(points.len(), context);
        for (index, round) in rounds[..points.len()].iter().enumerate() {
            let transmittance = &mut self.shadows.transmittance[index];
            *transmittance =
                round.play(if has_transmittance { *transmittance } else { Vector::uniform(one) });
            self.shadows.cutoffs[index] = one * MIN_TRANSMITTANCE;
        }
    }

    /// Traces the shadow rays of faint paths only now and then, and scales up the light that they find to keep its mean. A ray
    /// that has lost most of its light plays Russian roulette.
    #[simd]
    #[inline(never)]
    fn trace_some_shadows(
        &mut self,
        simd: S,
        dimension: Dimension,
        points: &[ShadingPoints<S>],
        bundle: &Bundle<S>,
        context: &mut Context<S>,
    ) -> bool {
        let (white, scale) = (Vector::one(simd), SHADOW_RAYS_PER_THROUGHPUT / context.sample_weight);
        let mut rounds =
            [(white.x, Roulette { threshold: white.x * FAINT_TRANSMITTANCE, random: white.x }); BUNDLE];
        for (index, points) in points.iter().enumerate() {
            let (paths, (gain, round)) = (&bundle.paths[points.packet], &mut rounds[index]);
            let probability = (paths.throughput.max_abs() * scale).min(1.0);
            let (first, second) = paths.sampler.square(dimension);
            (*gain, round.random) = (probability.recip(), second);
            self.shadows.rays[index].active &= first.simd_lt(probability);
            self.shadows.cutoffs[index] = round.cutoff().max(MIN_TRANSMITTANCE);
        }
        let has_transmittance = self.trace_shadows(points.len(), context);
        for (index, (gain, round)) in rounds[..points.len()].iter().enumerate() {
            let transmittance = &mut self.shadows.transmittance[index];
            *transmittance = if has_transmittance { round.play(*transmittance) } else { white } * *gain;
            self.shadows.cutoffs[index] = white.x * MIN_TRANSMITTANCE;
        }
        true
    }

    /// Estimates how much ambient light reaches each point, by one cosine-weighted ray.
    #[simd]
    pub(super) fn sample_ambient_occlusion(
        &mut self,
        simd: S,
        range: f32,
        points: &mut [ShadingPoints<S>],
        bundle: &Bundle<S>,
        context: &mut Context<S>,
    ) {
        for (rays, ShadingPoints { surface, packet, .. }) in self.shadows.rays.iter_mut().zip(&*points) {
            let random = bundle.paths[*packet].sampler.square(Dimension::Occlusion(bundle.depth));
            *rays =
                surface.spawn_reflected(sampler::cosine_hemisphere(random, surface.normal), surface.active);
            rays.end = rays.end.min(range);
        }
        // The points of a packet of camera rays are neighbors.
        context.stack.shares_origins = bundle.depth == 0;
        self.shadows.are_scattered = true;
        let has_transmittance = match self.thins_shadows {
            true => self.trace_some_shadows(
                simd,
                Dimension::OcclusionRoulette(bundle.depth),
                points,
                bundle,
                context,
            ),
            false => self.trace_shadows(points.len(), context),
        };
        context.stack.shares_origins = false;
        for (index, (rays, points)) in self.shadows.rays.iter().zip(points).enumerate() {
            if has_transmittance {
                points.ambient_visibility = self.shadows.transmittance[index].along(Color::splat(1.0 / 3.0));
            }
            points.ambient_visibility =
                rays.active.select(points.ambient_visibility, Floats::splat(simd, 0.0));
        }
    }

    /// Tells the observer which points face the light and lie in its cone, before the shadow rays are traced.
    #[cold]
    #[inline(never)]
    fn record_directions(&self, points: &[ShadingPoints<S>], bundle: &Bundle<S>, context: &mut Context<S>) {
        let Some(observer) = context.recorder() else { return };
        for (rays, ShadingPoints { surface, packet, id, .. }) in self.shadows.rays.iter().zip(points) {
            for lane in lanes::each(surface.active) {
                let cosine = lane_of(&surface.normal, lane).dot(lane_of(&rays.direction, lane));
                observer.lights(&bundle.paths[*packet], lane, *id).push(match cosine {
                    _ if rays.active.test(lane) => Visibility::Blocked,
                    0.0.. => Visibility::OutsideCone,
                    _ => Visibility::Behind,
                });
            }
        }
    }

    /// Tells the observer which of those points the light reaches.
    #[cold]
    #[inline(never)]
    fn record_visibility(
        &self,
        points: &[ShadingPoints<S>],
        has_transmittance: bool,
        bundle: &Bundle<S>,
        context: &mut Context<S>,
    ) {
        let Some(observer) = context.recorder() else { return };
        for (index, ShadingPoints { packet, id, .. }) in points.iter().enumerate() {
            for lane in lanes::each(self.shadows.rays[index].active) {
                let seen = if has_transmittance {
                    lane_of(&self.shadows.transmittance[index], lane)
                } else {
                    Color::ONE
                };
                let latest = observer.lights(&bundle.paths[*packet], lane, *id).last_mut();
                if let Some(visibility) = latest.filter(|_| seen != Color::ZERO) {
                    *visibility = Visibility::Seen(seen);
                }
            }
        }
    }
}
