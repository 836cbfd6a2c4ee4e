//! Shadow rays: occlusion by opaque surfaces, and transmittance through transparent ones.

mod filters;
mod scattered;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{BUNDLE, FAR, Hits, Isa, Rays, Stack, Vector, Vectors};

use self::filters::FilterProduct;
use self::scattered::{Outcome, RayProduct};
use crate::Prepared;
use crate::bsdf::{PhysicalBsdf, clamp_weight, fresnel, transmission_tint};
use crate::interaction::SurfaceInteraction;
use crate::material::{MaterialGroups, TextureFilter, for_each_layer, skip_holes};
use crate::medium::{AIR, Crossing, Media};
use crate::wavefront::Context;

/// A ray with less transmittance than this counts as occluded.
pub const MIN_TRANSMITTANCE: f32 = 1e-4;

/// The light that shadow rays carry through transparent surfaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// All that the surfaces transmit, as if none of them refracted. This stands in for caustics.
    Transmitted,
    /// Only what a scattered path would carry straight through. Paths find the light that is refracted.
    Straight,
}

/// A bundle of shadow rays.
pub struct ShadowRays<S: Simd> {
    passage: Passage,
    /// Whether the rays of a packet head in very different directions. It changes the result only by rounding.
    pub are_scattered: bool,
    pub rays: [Rays<Floats<S>>; BUNDLE],
    /// The medium that each ray starts in.
    pub media: [Words<S>; BUNDLE],
    /// A ray ends once its transmittance is no greater than this.
    pub cutoffs: [Floats<S>; BUNDLE],
    /// The result, where [`ShadowRays::trace`] says that there is one.
    pub transmittance: [Vectors<S>; BUNDLE],
    /// The remainder of each ray that is being traced through transparent surfaces.
    rest: [Rays<Floats<S>>; BUNDLE],
    hits: [Hits<S>; BUNDLE],
    product: FilterProduct<S>,
    ray_products: [RayProduct; BUNDLE * LANES],
}

impl<S: Isa> ShadowRays<S> {
    pub fn new(simd: S, passage: Passage) -> Self {
        let white = Vector::one(simd);
        let no_rays = Rays::new(white, white, Mask::splat(simd, false));
        Self {
            passage,
            are_scattered: false,
            rays: [no_rays; BUNDLE],
            media: [Words::splat(simd, AIR); BUNDLE],
            cutoffs: [Floats::splat(simd, MIN_TRANSMITTANCE); BUNDLE],
            transmittance: [white; BUNDLE],
            rest: [no_rays; BUNDLE],
            hits: [Hits::none(simd); BUNDLE],
            product: FilterProduct::new(simd),
            ray_products: [RayProduct::new(0.0); BUNDLE * LANES],
        }
    }

    /// Deactivates the occluded rays among the first `packets`. Returns true if the others have a `transmittance`, and
    /// false if they all pass freely. Without `media`, every surface is opaque.
    #[simd]
    pub fn trace(
        &mut self,
        simd: S,
        packets: usize,
        scene: &Prepared,
        media: Option<&mut Media>,
        context: &mut Context<S>,
    ) -> bool {
        let bundle = &mut self.rays[..packets];
        let mut count = 0;
        for rays in &*bundle {
            count += lanes::count(rays.active) as u64;
        }
        if count == 0 {
            return false;
        }
        context.counts.shadow += count;
        if media.is_some() {
            // A ray that starts inside a medium is certain to hit its boundary.
            for ((rays, rest), medium) in bundle.iter_mut().zip(&mut self.rest).zip(&self.media) {
                rest.active = rays.active & medium.simd_ne(AIR);
                rays.active &= !rest.active;
            }
        }
        simd.occluded(&scene.geometry, bundle, &mut self.hits, &mut context.stack);
        for (rays, hits) in bundle.iter_mut().zip(&self.hits) {
            rays.active &= !hits.mask;
        }
        let Some(media) = media else { return false };
        let mut at_filters = [Mask::splat(simd, false); BUNDLE];
        let mut any_transparent = false;
        for (packet, hits) in self.hits[..packets].iter().enumerate() {
            let groups = MaterialGroups::new(&scene.materials, hits);
            if self.passage == Passage::Straight {
                self.rest[packet].active |= groups.mask(|it| !it.blocks_straight_rays);
            } else {
                at_filters[packet] = groups.mask(|it| it.is_uniform_filter(media.are_all_air));
                self.rest[packet].active |= groups.mask(|it| !it.is_occluder);
            }
            any_transparent |= self.rest[packet].active.any_true();
        }
        if any_transparent {
            self.transmittance[..packets].fill(Vector::one(simd));
            if self.are_scattered {
                self.multiply_scattered(
                    simd,
                    &mut at_filters[..packets],
                    scene,
                    media.are_all_air,
                    &mut context.stack,
                );
            }
            self.multiply_filters(simd, &at_filters[..packets], scene, media.are_all_air, &mut context.stack);
            self.trace_in_order(simd, packets, scene, media, &mut context.stack);
        }
        any_transparent
    }

    /// As [`ShadowRays::multiply_filters`], by stream traversal. The rays that it cannot finish stay `active`.
    #[simd]
    #[inline(never)]
    fn multiply_scattered(
        &mut self,
        simd: S,
        active: &mut [Mask<S>],
        scene: &Prepared,
        are_all_air: bool,
        stack: &mut Stack<S>,
    ) {
        let Self { rays, transmittance, cutoffs, rest, ray_products: products, .. } = self;
        let mut chosen = *rays;
        for (packet, &active) in active.iter().enumerate() {
            chosen[packet].active = active;
            for lane in lanes::each(active) {
                products[packet * LANES + lane] = RayProduct::new(cutoffs[packet][lane]);
            }
        }
        let unfinished = simd.for_each_scattered_hit(
            &scene.geometry,
            &chosen[..active.len()],
            stack,
            &mut |hits, rays, indices| {
                scattered::add_hits(rays, hits, indices, &scene.materials, are_all_air, products)
            },
        );
        for (packet, active) in active.iter_mut().enumerate() {
            let (mut finished, mut passing) = (0, 0);
            for lane in lanes::each(*active & !Mask::from_bitmask(simd, unfinished[packet].into())) {
                let RayProduct { transmittance: color, outcome, .. } = products[packet * LANES + lane];
                finished |= u64::from(outcome != Outcome::Unresolved) << lane;
                if outcome == Outcome::Passes {
                    passing |= 1 << lane;
                    let Vector { x, y, z } = &mut transmittance[packet];
                    [x[lane], y[lane], z[lane]] = color.into();
                }
            }
            rays[packet].active |= Mask::from_bitmask(simd, passing);
            *active &= !Mask::from_bitmask(simd, finished);
            rest[packet].active &= !Mask::from_bitmask(simd, finished);
        }
    }

    /// Finishes the `active` rays in one traversal, except those that also hit surfaces other than uniform filters.
    #[simd]
    #[inline(never)]
    fn multiply_filters(
        &mut self,
        simd: S,
        active: &[Mask<S>],
        scene: &Prepared,
        are_all_air: bool,
        stack: &mut Stack<S>,
    ) {
        let Self { rays, transmittance, cutoffs, rest, product, .. } = self;
        for (packet, &active) in active.iter().enumerate() {
            if !active.any_true() {
                continue;
            }
            let chosen = Rays { active, ..rays[packet] };
            product.reset(active);
            simd.for_each_hit(&scene.geometry, &chosen, stack, &mut |hits| {
                product.add(&chosen, hits, &scene.materials, are_all_air, cutoffs[packet])
            });
            transmittance[packet].set_where(product.active, product.transmittance);
            rays[packet].active |= product.active;
            rest[packet].active &= !active | product.unresolved;
        }
    }

    /// Traces the remaining rays from one transparent surface to the next, and reactivates those that reach their end.
    #[simd]
    fn trace_in_order(
        &mut self,
        simd: S,
        packets: usize,
        scene: &Prepared,
        media: &mut Media,
        stack: &mut Stack<S>,
    ) {
        let Self { passage, rays, transmittance, cutoffs, rest, hits, .. } = self;
        let rest = &mut rest[..packets];
        for (rest, rays) in rest.iter_mut().zip(&*rays) {
            *rest = Rays { active: rest.active, ..*rays };
        }
        let mut current_media = self.media;
        let mut any_left = true;
        while std::mem::take(&mut any_left) {
            simd.intersect(&scene.geometry, rest, hits, stack);
            if scene.materials.has_holes {
                skip_holes(simd, scene, rest, None, *passage == Passage::Straight, hits, stack);
            }
            for (packet, (rest, hits)) in rest.iter_mut().zip(&*hits).enumerate() {
                let arrived = rest.active & !hits.mask;
                rays[packet].active |= arrived;
                // The light may be inside the medium. A distant light never is, so its ray has entered an open surface.
                let inside =
                    arrived & rest.end.simd_lt(FAR / 8.0) & Mask::splat(simd, !media.absorbs_only_on_exit);
                if let Some(left) = media.transmittance(current_media[packet], inside, rest.end - rest.start)
                {
                    transmittance[packet] = transmittance[packet] * left;
                }
                let groups = MaterialGroups::new(&scene.materials, hits);
                let transparent = groups.mask(|it| it.is_transparent);
                rest.active = transparent | groups.mask(|it| it.is_translucent);
                if !rest.active.any_true() {
                    continue;
                }
                let entering = hits.normal.dot(rest.direction).simd_lt(0.0);
                let Crossing { eta, medium } = media.cross(
                    current_media[packet],
                    hits.tag,
                    entering,
                    groups.mask(|it| it.bounds_medium),
                );
                let mut passed = groups.color(|it| it.phong.transmission().color);
                if transparent.any_true() {
                    if *passage == Passage::Straight {
                        passed = straight_transmission(rest, hits, eta, scene);
                    } else if groups.any(|it| {
                        it.has_varying_transmission
                            || it.phong.reflection().fresnel
                            || it.interior.caustics > 0.0
                    }) {
                        passed = varying_transmission(rest, hits, &groups, eta, scene);
                    }
                }
                if let Some(opacity) = scene.materials.opacity(&groups, hits) {
                    passed = with_opacity(passed.masked(transparent), opacity);
                }
                if let Some(left) =
                    media.transmittance(current_media[packet], rest.active, hits.distance - rest.start)
                {
                    passed = passed * left;
                }
                let product = clamp_weight(transmittance[packet] * passed);
                transmittance[packet].set_where(rest.active, product);
                current_media[packet] = medium;
                rest.active &= product.max_abs().simd_gt(cutoffs[packet]);
                rest.start = hits.distance + hits.distance_error(rest);
                any_left |= rest.active.any_true();
            }
        }
    }
}

/// The light that passes a surface with some `opacity`, given what would pass if the opacity were 1.
#[inline(always)]
fn with_opacity<S: Simd>(passed: Vectors<S>, opacity: Floats<S>) -> Vectors<S> {
    passed.mul_add(opacity, Vector::uniform(1.0 - opacity))
}

/// The interactions of the rays that continue through their hits.
#[inline(always)]
fn crossed_surface<S: Isa>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    scene: &Prepared,
) -> SurfaceInteraction<S> {
    let mut surface = SurfaceInteraction::new(&scene.geometry, rays, hits);
    surface.active = rays.active;
    surface
}

/// What surfaces pass without scattering it.
#[simd]
#[inline(never)]
fn straight_transmission<S: Isa>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    eta: Floats<S>,
    scene: &Prepared,
) -> Vectors<S> {
    let surface = crossed_surface(rays, hits, scene);
    let mut passed = Vector::zero(rays.token());
    for_each_layer(
        rays,
        hits,
        &surface,
        TextureFilter::none(&surface),
        scene,
        &mut |groups, layer, parameters| {
            rays.token().vectorize(
                #[inline(always)]
                || {
                    if let Some(passes) =
                        PhysicalBsdf::new(&groups, layer, parameters, -rays.direction, surface.normal, eta)
                            .passes
                    {
                        passed += passes.masked(layer.active);
                    }
                },
            );
        },
    );
    passed
}

/// What surfaces transmit where that depends on the position or on the angle.
#[simd]
fn varying_transmission<S: Isa>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    groups: &MaterialGroups<S>,
    eta: Floats<S>,
    scene: &Prepared,
) -> Vectors<S> {
    let simd = rays.token();
    let mut surface = crossed_surface(rays, hits, scene);
    let mut passed = groups.color(|it| it.phong.transmission().color);
    if groups.any(|it| it.has_varying_transmission) {
        let mut normal = surface.normal;
        passed = Vector::zero(simd);
        for_each_layer(
            rays,
            hits,
            &surface,
            TextureFilter::none(&surface),
            scene,
            &mut |groups, layer, parameters| {
                simd.vectorize(
                    #[inline(always)]
                    || {
                        let mut own = layer.inputs.transmission;
                        if let Some(parameters) = parameters {
                            let tint =
                                transmission_tint(layer.inputs.color, !groups.mask(|it| it.bounds_medium));
                            own = tint.mul_add(layer.inputs.coverage * parameters.transmitted(), own);
                        }
                        passed.set_where(layer.active, passed + own * layer.weight);
                        normal.set_where(layer.active, layer.inputs.normal);
                    },
                );
            },
        );
        surface.normal = normal;
    }
    let (cosine, one) = (surface.cosine(), Floats::splat(simd, 1.0));
    let has_fresnel = groups.mask(|it| it.phong.reflection().fresnel);
    if has_fresnel.any_true() {
        // A shadow ray does not bend, so it always has the angle of the light in the thinner medium.
        passed = passed * has_fresnel.select(1.0 - fresnel(cosine, eta.min(eta.recip())), one);
    }
    let has_caustics = groups.mask(|it| it.interior.caustics > 0.0);
    if has_caustics.any_true() {
        passed = passed
            * has_caustics.select(lanes::pow(cosine, groups.number(|it| it.interior.caustics)) + 1.0, one);
    }
    passed
}
