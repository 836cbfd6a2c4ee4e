//! The rays that a surface sends on: mirrored and refracted.

use fearless_simd::prelude::*;
use glam::Vec4;
use raykiln_kernel::lanes::{Floats, Words};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::{Color, Optics};

use super::media::Passage;
use super::queue::{Paths, Queue, SEE_THROUGH};
use super::shading::Shading;
use super::surface::fresnel;
use super::{Bounce, Tracer};
use crate::random::{Choice, Samples};

/// Rays that carry less than this share of their sample are cut off, so that a deep limit costs only
/// what shows. Classic optics follow every ray for their first few bounces.
const FAINT: f32 = 1.0 / 1024.0;
const CLASSIC_BOUNCES: usize = 4;

impl<S: Simd> Tracer<'_, S> {
    /// Sends on the rays of paths that have made `bounces` so far.
    #[inline(always)]
    pub(super) fn scatter(&mut self, shading: &Shading<S>, bounces: usize, slots: &mut [Vec4]) {
        let Shading { surface, palette, packet, .. } = shading;
        if !palette
            .any(|it| it.material.is_clear() || it.material.reflect != Color::ZERO || it.material.fresnel)
        {
            return;
        }
        let (paths, zero) = (self.paths[*packet], Floats::splat(self.simd, 0.0));
        let (is_clear, has_fresnel) =
            (palette.lanes(|it| it.material.is_clear()), palette.lanes(|it| it.material.fresnel));
        let mut reflect = palette.color(|it| it.material.reflect);
        if let Some(sheen) = shading.sheen() {
            reflect = (Vector::uniform(zero + 1.0) - reflect).mul_add(sheen, reflect);
        }
        if is_clear.any_true() {
            let Passage { ratio, medium } = match &mut self.media {
                Some(media) => media.cross(paths.medium, self.hits[*packet].tag, surface.entering, is_clear),
                None => {
                    let ior = palette.number(|it| it.material.ior) / self.scene.world.ior;
                    Passage { ratio: surface.entering.select(ior.recip(), ior), medium: paths.medium }
                }
            };
            let (direction, passes) = surface.refracted(ratio);
            let reflected = if has_fresnel.any_true() {
                has_fresnel.select(fresnel(surface.cosine(), ratio), zero)
            } else {
                zero
            };
            let (transmit, reflected) =
                (palette.color(|it| it.material.transmit), passes.select(reflected, zero + 1.0));
            reflect = transmit.mul_add(reflected, reflect);

            let direction = stray(
                direction,
                palette.number(|it| it.material.frost),
                paths.samples,
                Choice::Frost(bounces),
            );
            let onward = Paths { weight: paths.weight * transmit * (1.0 - reflected), medium, ..paths };
            self.send(Bounce::Refract, bounces, surface.rays_through(direction, is_clear), &onward, slots);
        }
        let direction = stray(
            surface.mirrored,
            palette.number(|it| it.material.fuzz),
            paths.samples,
            Choice::Fuzz(bounces),
        );
        let slot = paths.slot & Words::splat(self.simd, !SEE_THROUGH);
        let back = Paths { weight: paths.weight * reflect, slot, ..paths };
        self.send(Bounce::Reflect, bounces, surface.rays_back(direction, surface.live), &back, slots);
    }

    /// Queues the rays that are worth following, and cuts off the rest.
    #[inline(always)]
    fn send(
        &mut self,
        kind: Bounce,
        bounces: usize,
        mut rays: Rays<Floats<S>>,
        paths: &Paths<S>,
        slots: &mut [Vec4],
    ) {
        let strength = paths.weight.magnitude();
        let least = match bounces {
            _ if bounces >= self.settings.depth as usize => f32::INFINITY,
            ..CLASSIC_BOUNCES if self.settings.optics == Optics::Classic => 0.0,
            _ => FAINT * self.sample_weight,
        };
        let cut_off = rays.live & strength.simd_gt(0.0) & strength.simd_le(least);
        if self.settings.optics == Optics::Full && cut_off.any_true() {
            self.see_sky(paths, rays.direction, cut_off, slots);
        }
        rays.live &= strength.simd_gt(least);
        if rays.live.any_true() {
            if self.queues.len() == bounces {
                self.queues.push([Queue::new(), Queue::new()]);
            }
            self.queues[bounces][kind as usize].push(&rays, paths);
        }
    }
}

/// Turns each direction at random, by an angle whose tangent is up to `blur`.
#[inline(always)]
fn stray<S: Simd>(direction: Vectors<S>, blur: Floats<S>, samples: Samples<S>, choice: Choice) -> Vectors<S> {
    if blur.simd_eq(0.0).all_true() {
        return direction;
    }
    samples.across(choice, direction).mul_add(blur, direction).normalize()
}
