//! Finds the light that reaches a bundle's surfaces: from each lamp, and from all around.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask, Words};
use raykiln_kernel::{Hits, Rays, Vector, Vectors};
use raykiln_scene::{Color, Optics};

use super::holes::pass_holes;
use super::media::Passage;
use super::palette::Palette;
use super::shading::Shading;
use super::surface::{Surface, fresnel};
use super::{BUNDLE, Tracer};
use crate::random::Choice;

/// Light that glass has dimmed below this counts as blocked.
const DARK: f32 = 1e-4;

/// A bundle of shadow rays, one packet for each [`Shading`].
pub struct Shadows<S: Simd> {
    rays: [Rays<Floats<S>>; BUNDLE],
    blockers: [Words<S>; BUNDLE],
    /// What the glass along each ray lets through, where there is glass.
    filters: [Vectors<S>; BUNDLE],
    /// The rest of each ray that is being followed through glass, and the medium that it is in.
    rest: [Rays<Floats<S>>; BUNDLE],
    media: [Words<S>; BUNDLE],
    hits: [Hits<S>; BUNDLE],
}

impl<S: Simd> Shadows<S> {
    pub fn new(simd: S, none: Rays<Floats<S>>) -> Self {
        let filters = [Vector::splat(simd, Color::ONE); BUNDLE];
        Self {
            rays: [none; BUNDLE],
            blockers: [Words::splat(simd, 0); BUNDLE],
            filters,
            rest: [none; BUNDLE],
            media: [Words::splat(simd, 0); BUNDLE],
            hits: [Hits::none(simd); BUNDLE],
        }
    }
}

impl<S: Simd> Tracer<'_, S> {
    /// Gives each surface the light of every lamp that it sees.
    #[simd]
    pub(super) fn illuminate(&mut self, simd: S, shadings: &mut [Shading<S>], bounces: usize) {
        let is_full = self.settings.optics == Optics::Full;
        for (index, lamp) in self.scene.lamps.iter().enumerate() {
            for (rays, Shading { surface, packet, .. }) in self.shadows.rays.iter_mut().zip(&*shadings) {
                let samples = &self.paths[*packet].samples;
                *rays =
                    lamp.rays_from(surface.near_side, surface.live, samples, Choice::Lamp(bounces, index));
                let cosine = surface.normal.dot(rays.direction);
                rays.live &= cosine.simd_gt(0.0);
                if is_full {
                    rays.origin = surface.above_facets(cosine);
                }
            }
            let is_filtered = self.settings.shadows && self.cast_shadows(simd, shadings);
            for (at, (rays, shading)) in self.shadows.rays.iter().zip(&mut *shadings).enumerate() {
                if rays.live.any_true() {
                    let light = lamp.light_along(rays);
                    shading.receive(rays, if is_filtered { light * self.shadows.filters[at] } else { light });
                }
            }
        }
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

    /// Stops the shadow rays that no light gets along. Returns whether the rest have filters.
    #[simd]
    fn cast_shadows(&mut self, simd: S, shadings: &[Shading<S>]) -> bool {
        let packets = shadings.len();
        let (mut cast, mut count) = ([Mask::splat(simd, false); BUNDLE], 0);
        let bundle = &mut self.shadows.rays[..packets];
        for (rays, cast) in bundle.iter().zip(&mut cast) {
            *cast = rays.live;
            count += lanes::count(rays.live) as u64;
        }
        if count == 0 {
            return false;
        }
        self.counts.shadow += count;
        self.scene.geometry.stop_blocked(simd, bundle, &mut self.shadows.blockers, &mut self.stack);
        if self.media.is_none() {
            return false;
        }
        let (Shadows { rays, blockers, rest, .. }, mut any_in_glass) = (&mut *self.shadows, false);
        for at in 0..packets {
            let stopped = Palette::new(&self.scene.finishes, blockers[at], cast[at] & !rays[at].live);
            rest[at].live = stopped.lanes(|it| it.material.is_clear() || it.material.cutout.is_some());
            any_in_glass |= rest[at].live.any_true();
        }
        if any_in_glass {
            self.filter_through_glass(simd, shadings);
        }
        any_in_glass
    }

    /// Follows the rays that glass has stopped straight through it, and revives those that meet nothing else.
    #[simd]
    fn filter_through_glass(&mut self, simd: S, shadings: &[Shading<S>]) {
        let (scene, Shadows { rays, filters, rest, media, hits, .. }) = (self.scene, &mut *self.shadows);
        let Some(nests) = &mut self.media else { return };
        for (at, shading) in shadings.iter().enumerate() {
            rest[at] = Rays { live: rest[at].live, ..rays[at] };
            (filters[at], media[at]) = (Vector::splat(simd, Color::ONE), self.paths[shading.packet].medium);
        }
        let (rest, mut any_left) = (&mut rest[..shadings.len()], true);
        while std::mem::take(&mut any_left) {
            scene.geometry.find_nearest(simd, rest, hits, &mut self.stack);
            if scene.finishes.has_holes {
                pass_holes(simd, scene, rest, hits, &mut self.stack);
            }
            for (at, (rest, hits)) in rest.iter_mut().zip(&*hits).enumerate() {
                rays[at].live |= rest.live & !hits.mask;
                let palette = Palette::new(&scene.finishes, hits.tag, hits.mask);
                rest.live = palette.lanes(|it| it.material.is_clear());
                if !rest.live.any_true() {
                    continue;
                }
                let surface = Surface::new(rest, hits);
                let Passage { ratio, medium } = nests.cross(media[at], hits.tag, surface.entering, rest.live);
                // An unbent ray is at the angle that light has in the thinner medium, whichever way it goes.
                let reflected = fresnel(surface.cosine(), ratio.min(ratio.recip()));
                let kept =
                    palette.lanes(|it| it.material.fresnel).select(1.0 - reflected, Floats::splat(simd, 1.0));
                let mut passed = palette.color(|it| it.material.transmit) * kept;
                if let Some(left) = nests.transmittance(media[at], rest.live, hits.distance - rest.start) {
                    passed = passed * left;
                }
                (filters[at], media[at]) =
                    (Vector::select(rest.live, filters[at] * passed, filters[at]), medium);
                rest.live &= filters[at].magnitude().simd_gt(DARK);
                rest.start = hits.distance + hits.distance_error(rest);
                any_left |= rest.live.any_true();
            }
        }
    }
}
