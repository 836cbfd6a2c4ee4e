//! Whitted's integrator: direct light from every source, an ambient term, and specular reflection and refraction.

mod area;
mod direct;
mod specular;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{BUNDLE, Isa, Stack, Vector, Vectors};
use raykiln_scene::Color;

use super::{Integrator, roulette};
use crate::Terms;
use crate::bsdf::{Bsdf, Lobes, PhongBsdf, PhysicalBsdf, PreviewBsdf};
use crate::interaction::SurfaceInteraction;
use crate::light::{CompiledLight, accumulate_environment};
use crate::material::{Layer, MaterialGroups, Tint, for_each_layer};
use crate::medium::{self, AIR, Media};
use crate::shadow::{Passage, ShadowRays};
use crate::texture::lane_of;
use crate::view::View;
use crate::wavefront::{Bundle, Context};

pub struct WhittedIntegrator<'a, S: Simd> {
    simd: S,
    view: &'a View<'a>,
    /// The threshold of Russian roulette, if it is played.
    roulette: Option<f32>,
    /// Whether faint paths trace only some of their incoherent shadow rays.
    thins_shadows: bool,
    /// Present only if light can pass through a surface and the transport rules track media.
    media: Option<Media<'a>>,
    camera_medium: u32,
    shadows: Box<ShadowRays<S>>,
    /// Scratch memory for the current bundle.
    points: Vec<ShadingPoints<'a, S>>,
}

/// The hits of one packet, or one layer of their materials, and the light that they have reflected so far.
struct ShadingPoints<'a, S: Simd> {
    /// The index of these points among those of their bundle.
    id: usize,
    /// The packet's index in its bundle.
    packet: usize,
    surface: SurfaceInteraction<S>,
    bsdf: PhongBsdf<'a, S>,
    /// For a principled material, this scatters light instead, and `bsdf` gives only the color and the emission.
    principled: Option<Box<PreviewBsdf<S>>>,
    /// The fraction of ambient light that is not occluded.
    ambient_visibility: Floats<S>,
    diffuse: Vectors<S>,
    glossy: Vectors<S>,
}

impl<'a, S: Simd> ShadingPoints<'a, S> {
    #[inline(always)]
    fn new(
        id: usize,
        packet: usize,
        surface: SurfaceInteraction<S>,
        groups: MaterialGroups<'a, S>,
        layer: Option<&Layer<S>>,
    ) -> Self {
        let simd = surface.active.token();
        let black = Vector::zero(simd);
        let bsdf = PhongBsdf::new(&surface, groups, layer);
        Self {
            id,
            packet,
            surface,
            bsdf,
            principled: None,
            ambient_visibility: Floats::splat(simd, 1.0),
            diffuse: black,
            glossy: black,
        }
    }

    #[inline(always)]
    fn ambient(&self, light: Color) -> Vectors<S> {
        let reflected = match &self.principled {
            Some(bsdf) => bsdf.ambient * Vector::splat(self.surface.token(), light),
            None => self.bsdf.ambient(light),
        };
        reflected * self.ambient_visibility
    }

    #[inline(always)]
    fn evaluate(&self, direction: Vectors<S>, active: Mask<S>, spread: f32) -> Lobes<S> {
        match &self.principled {
            Some(bsdf) => bsdf.evaluate_area_light(direction, spread),
            None => self.bsdf.evaluate(&self.surface, direction, active),
        }
    }

    #[inline(always)]
    fn has_specular_lobes(&self) -> bool {
        match &self.principled {
            Some(bsdf) => bsdf.has_specular_lobes(),
            None => self.bsdf.has_specular_lobes(),
        }
    }
}

impl<S: Isa> Integrator<S> for WhittedIntegrator<'_, S> {
    fn shade(&mut self, bundle: &mut Bundle<S>, context: &mut Context<S>, pixels: &mut [Vec4]) {
        self.shade_bundle(self.simd, bundle, context, pixels);
    }

    fn is_stochastic(&self) -> bool {
        self.view.scene.materials.has_blur
            || self.roulette.is_some()
            || self.view.occlusion.is_some()
            || self.view.lights.iter().any(CompiledLight::is_stochastic)
    }

    fn camera_medium(&self) -> u32 {
        self.camera_medium
    }
}

impl<'a, S: Isa> WhittedIntegrator<'a, S> {
    pub fn new(simd: S, view: &'a View, stack: &mut Stack<S>) -> Self {
        let mut media = Media::new(view.scene, &view.settings.transport);
        Self {
            simd,
            view,
            roulette: roulette::threshold(view),
            thins_shadows: roulette::thins_shadows(view),
            camera_medium: media.as_mut().map_or(AIR, |media| media.at(simd, view.camera.near_center, stack)),
            media,
            shadows: Box::new(ShadowRays::new(simd, Passage::Transmitted)),
            points: Vec::with_capacity(BUNDLE),
        }
    }

    #[simd]
    fn shade_bundle(
        &mut self,
        simd: S,
        bundle: &mut Bundle<S>,
        context: &mut Context<S>,
        pixels: &mut [Vec4],
    ) {
        let View { scene, settings, .. } = self.view;
        let mut all_points = std::mem::take(&mut self.points);
        all_points.clear();
        for packet in 0..bundle.len {
            let (rays, hits, paths) = (&bundle.rays[packet], &bundle.hits[packet], &mut bundle.paths[packet]);
            medium::attenuate(scene, self.media.as_ref(), rays, hits, paths, pixels);
            let missed = rays.active & !hits.mask;
            if missed.any_true() {
                accumulate_environment(self.view, paths, rays.direction, missed, pixels);
            }
            if bundle.hits[packet].mask.any_true() {
                if scene.materials.has_translucency {
                    self.pass_through(simd, bundle, packet, context, pixels);
                }
                self.add_shading_points(bundle, packet, &mut all_points);
            }
        }
        for points in all_points.chunks_mut(BUNDLE) {
            if self.media.is_some() {
                for (medium, points) in self.shadows.media.iter_mut().zip(&*points) {
                    *medium = bundle.paths[points.packet].medium;
                }
            }
            self.sample_lights(simd, points, bundle, context);
            if let Some(range) = self.view.occlusion {
                self.sample_ambient_occlusion(simd, range, points, bundle, context);
            }
        }
        let may_continue =
            bundle.depth < settings.depth as usize || settings.transport.continues_at_depth_limit();
        for points in &all_points {
            let mut radiance = points.ambient(scene.world.ambient) + points.diffuse + points.glossy;
            if let Some(emission) = points.bsdf.emission() {
                radiance += emission;
            }
            bundle.paths[points.packet].accumulate(points.surface.active, radiance, pixels);
            if context.observer.is_some() {
                self.record_hits(points, bundle, context);
            }
            if may_continue && points.has_specular_lobes() {
                self.spawn_specular_rays(points, bundle, context, pixels);
            }
        }
        self.points = all_points;
    }

    #[inline(always)]
    fn add_shading_points(&self, bundle: &Bundle<S>, packet: usize, points: &mut Vec<ShadingPoints<'a, S>>) {
        let (rays, hits) = (&bundle.rays[packet], &bundle.hits[packet]);
        let materials = &self.view.scene.materials;
        let groups = MaterialGroups::new(materials, hits);
        if materials.needs_textures(&groups, hits)
            || (materials.has_principled && groups.any(|it| it.principled.is_some()))
        {
            return self.add_layers(self.simd, bundle, packet, points);
        }
        if let Some(tint) = materials.tint(hits) {
            return self.add_tinted(self.simd, bundle, packet, groups, &tint, points);
        }
        // Reserving first lets the compiler build the value in place.
        points.reserve(1);
        points.push(ShadingPoints::new(
            points.len(),
            packet,
            SurfaceInteraction::new(&self.view.scene.geometry, rays, hits),
            groups,
            None,
        ));
    }

    #[simd]
    #[inline(never)]
    fn add_tinted(
        &self,
        _: S,
        bundle: &Bundle<S>,
        packet: usize,
        groups: MaterialGroups<'a, S>,
        tint: &Tint<S>,
        points: &mut Vec<ShadingPoints<'a, S>>,
    ) {
        let surface =
            SurfaceInteraction::new(&self.view.scene.geometry, &bundle.rays[packet], &bundle.hits[packet]);
        let layer = Layer::plain(&groups, Some(tint), surface.normal);
        points.push(ShadingPoints::new(points.len(), packet, surface, groups, Some(&layer)));
    }

    #[simd]
    #[inline(never)]
    fn add_layers(&self, simd: S, bundle: &Bundle<S>, packet: usize, points: &mut Vec<ShadingPoints<'a, S>>) {
        let (rays, hits) = (&bundle.rays[packet], &bundle.hits[packet]);
        let surface = SurfaceInteraction::new(&self.view.scene.geometry, rays, hits);
        let filter = self.view.texture_filter(&surface);
        for_each_layer(rays, hits, &surface, filter, self.view.scene, &mut |groups, layer, parameters| {
            simd.vectorize(
                #[inline(always)]
                || {
                    let unbumped_normal = surface.normal;
                    let surface = surface.with_normal(layer.active, layer.inputs.normal);
                    let added = points.push_mut(ShadingPoints::new(
                        points.len(),
                        packet,
                        surface,
                        groups,
                        Some(layer),
                    ));
                    if let Some(parameters) = parameters {
                        let eta = added.bsdf.eta_in_air(&surface);
                        let physical = PhysicalBsdf::new(
                            &groups,
                            layer,
                            Some(parameters),
                            -surface.incoming,
                            unbumped_normal,
                            eta,
                        );
                        added.principled = Some(PreviewBsdf::new(physical, parameters));
                    }
                },
            );
        });
    }

    /// Tells the observer what some finished shading points have added.
    #[cold]
    #[inline(never)]
    fn record_hits(&self, points: &ShadingPoints<S>, bundle: &Bundle<S>, context: &mut Context<S>) {
        let Some(observer) = context.recorder() else { return };
        let ShadingPoints { id, packet, surface, bsdf, diffuse, glossy, .. } = points;
        let (scene, throughput) = (self.view.scene, &bundle.paths[*packet].throughput);
        let (ambient, emission) = (points.ambient(scene.world.ambient), bsdf.emission());
        for lane in lanes::each(surface.active) {
            let weighted = |term: &Vectors<S>| lane_of(term, lane) * lane_of(throughput, lane);
            let terms = Terms {
                ambient: weighted(&ambient),
                diffuse: weighted(diffuse),
                specular: weighted(glossy),
                emission: emission.as_ref().map_or(Color::ZERO, weighted),
                ..Terms::default()
            };
            observer.add_hit(
                scene,
                bundle,
                [*packet, lane, *id],
                surface,
                lane_of(&bsdf.color(), lane),
                &terms,
            );
        }
    }
}
