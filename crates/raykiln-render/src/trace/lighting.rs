//! Finds the light that reaches a bundle's surfaces: from each lamp, and from all around.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::{Color, Optics, Shadow};

use super::shading::Shading;
use super::{BUNDLE, Tracer};
use crate::lamp::{Lamp, Probes, SHARERS};
use crate::random::Choice;

/// Rays to a lamp agree when what they let through differs by less than this.
const AGREEMENT: f32 = 0.02;

impl<S: Simd> Tracer<'_, S> {
    /// Gives each surface the light of every lamp that it sees.
    #[simd]
    pub(super) fn illuminate(&mut self, simd: S, shadings: &mut [Shading<S>], bounces: usize) {
        for (index, lamp) in self.lamps.iter().enumerate() {
            if lamp.is_soft() {
                self.aim::<true>(simd, lamp, shadings, Choice::Lamp(bounces, index));
            } else {
                self.aim::<false>(simd, lamp, shadings, Choice::Lamp(bounces, index));
            }
            if self.observer.is_some() {
                self.observe_aim(shadings);
            }
            let is_filtered = self.settings.shadows
                && match lamp.shadow {
                    Shadow::Sampled => self.cast_shadows(simd, shadings),
                    Shadow::Probed { .. } => self.probe(simd, lamp, shadings, Choice::Lamp(bounces, index)),
                    Shadow::Fill => false,
                };
            if self.observer.is_some() {
                self.observe_shadows(shadings, is_filtered);
            }
            for (at, (rays, shading)) in self.shadows.rays.iter().zip(&mut *shadings).enumerate() {
                if rays.live.any_true() {
                    let light = lamp.light_along(rays);
                    let light = if is_filtered { light * self.shadows.filters[at] } else { light };
                    shading.receive(rays, light, lamp.shadow != Shadow::Fill);
                }
            }
        }
    }

    /// Points a ray from each surface that faces a lamp to its centre or, if `SOFT`, to a part of it.
    #[simd]
    fn aim<const SOFT: bool>(&mut self, _: S, lamp: &Lamp, shadings: &[Shading<S>], choice: Choice) {
        for (rays, Shading { surface, packet, .. }) in self.shadows.rays.iter_mut().zip(shadings) {
            let part = if SOFT { Some(self.paths[*packet].samples.in_square(choice)) } else { None };
            *rays = lamp.rays_from(surface.near_side, surface.live, part);
            let cosine = surface.normal.dot(rays.direction);
            rays.live &= cosine.simd_gt(0.0);
            if self.settings.optics == Optics::Full {
                rays.origin = surface.above_facets(cosine);
            }
        }
    }

    /// Gives the rays to a lamp's centre, as their filters, the share of the lamp that is seen.
    #[simd]
    fn probe(&mut self, simd: S, lamp: &Lamp, shadings: &[Shading<S>], choice: Choice) -> bool {
        let (Probes { first, then, shared }, mut live) = (&lamp.probes, [Mask::splat(simd, false); BUNDLE]);
        let central = self.shadows.rays;
        live.iter_mut().zip(&central[..shadings.len()]).for_each(|(live, rays)| *live = rays.live);
        if self.batch >= SHARERS.into() {
            self.shadows.filters =
                self.mean_seen(simd, lamp, (shared, Some(choice)), shadings, &central, &mut live);
        } else {
            let mut seen = self.mean_seen(simd, lamp, (first, None), shadings, &central, &mut live);
            let on_edge = live;
            if on_edge.iter().any(
                #[inline(always)]
                |lanes| lanes.any_true(),
            ) {
                let fine = self.mean_seen(simd, lamp, (then, None), shadings, &central, &mut live);
                for at in 0..shadings.len() {
                    seen[at] = Vector::select(on_edge[at], fine[at], seen[at]);
                }
            }
            self.shadows.filters = seen;
        }
        self.shadows.rays = central;
        true
    }

    /// The mean of what gets to the `live` lanes from some parts of a lamp, which each sample shifts by its own
    /// numbers for any `choice`. Leaves live the lanes where it varies.
    #[simd]
    fn mean_seen(
        &mut self,
        simd: S,
        lamp: &Lamp,
        (parts, choice): (&[Vec2], Option<Choice>),
        shadings: &[Shading<S>],
        central: &[Rays<Floats<S>>],
        live: &mut [Mask<S>],
    ) -> [Vectors<S>; BUNDLE] {
        let (black, white) = (Vector::splat(simd, Color::ZERO), Vector::splat(simd, Color::ONE));
        let (mut mean, mut range) = ([black; BUNDLE], [(white.x, black.x); BUNDLE]);
        let mut shifts = [(black.x, black.x); BUNDLE];
        if let Some(choice) = choice {
            for (shift, shading) in shifts.iter_mut().zip(shadings) {
                let (x, y) = self.paths[shading.packet].samples.in_square(choice);
                *shift = ((x - 0.5) / parts.len() as f32, y);
            }
        }
        for part in parts {
            for at in 0..shadings.len() {
                self.shadows.rays[at].live = live[at];
                if live[at].any_true() {
                    let (x, y) = (shifts[at].0 + part.x, shifts[at].1 + part.y);
                    let place = (x, y.simd_gt(1.0).select(y - 1.0, y));
                    self.shadows.rays[at] = lamp.rays_from(central[at].origin, live[at], Some(place));
                }
            }
            let is_filtered = self.cast_shadows(simd, shadings);
            for at in 0..shadings.len() {
                let passed = if is_filtered { self.shadows.filters[at] } else { white };
                let seen = Vector::select(self.shadows.rays[at].live, passed, black);
                mean[at] = seen.mul_add(white.x / parts.len() as f32, mean[at]);
                range[at] = (range[at].0.min(seen.magnitude()), range[at].1.max(seen.magnitude()));
            }
        }
        for (live, (least, most)) in live.iter_mut().zip(range) {
            *live &= (most - least).simd_gt(AGREEMENT);
        }
        mean
    }

    /// Finds how open each surface is to ambient light, by one ray in a cosine-weighted direction.
    #[simd]
    pub(super) fn occlude(&mut self, simd: S, shadings: &mut [Shading<S>], bounces: usize) {
        let end = Floats::splat(simd, (self.scene.world.occlusion / self.scene.space.unit) as f32);
        for (rays, Shading { surface, packet, .. }) in self.shadows.rays.iter_mut().zip(&*shadings) {
            let across = self.paths[*packet].samples.across(Choice::Occlusion(bounces), surface.normal);
            let cosine = (1.0 - across.length_squared()).max(0.0).sqrt();
            *rays = surface.rays_back(surface.normal.mul_add(cosine, across).normalize(), surface.live);
            rays.end = rays.end.min(end);
        }
        let is_filtered = self.cast_shadows(simd, shadings);
        for (at, (rays, shading)) in self.shadows.rays.iter().zip(shadings).enumerate() {
            let passed = if is_filtered {
                self.shadows.filters[at].along(Color::splat(1.0 / 3.0))
            } else {
                shading.openness
            };
            shading.openness = rays.live.select(passed, Floats::splat(simd, 0.0));
        }
    }
}
