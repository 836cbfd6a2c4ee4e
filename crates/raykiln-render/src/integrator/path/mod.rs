//! The path tracer: next event estimation and BSDF sampling, combined by multiple importance sampling (MIS).
//!
//! Each hit adds its emission (`emission.rs`), samples the lights (`direct.rs`), and continues its path with one ray (`scatter.rs`).

mod direct;
mod emission;
mod scatter;
mod shadows;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Isa, Stack, Vector, Vectors};

use self::shadows::ShadowQueue;
use super::Integrator;
use crate::Terms;
use crate::bsdf::PhysicalBsdf;
use crate::interaction::SurfaceInteraction;
use crate::light::PathLights;
use crate::material::{Layer, MaterialGroups, Parameters, for_each_layer};
use crate::medium::{self, AIR, Crossing, Media};
use crate::sampler::Dimension;
use crate::shadow::Passage;
use crate::texture::lane_of;
use crate::view::View;
use crate::wavefront::{Bundle, Context, LastVertex, Paths};

pub struct PathIntegrator<'a, S: Simd> {
    simd: S,
    view: &'a View<'a>,
    lights: &'a PathLights,
    /// Present only if light can pass through a surface.
    media: Option<Media<'a>>,
    camera_medium: u32,
    /// The shadow rays to emitters, to the environment, and to each group of the scene's lights.
    shadows: Vec<ShadowQueue<S>>,
    /// Scratch memory for the layers of one packet's materials.
    layers: Vec<(Mask<S>, PhysicalBsdf<S>)>,
}

/// The hits of a packet that share a BSDF.
struct Vertex<'v, S: Simd> {
    surface: &'v SurfaceInteraction<S>,
    bsdf: &'v PhysicalBsdf<S>,
    active: Mask<S>,
    paths: Paths<S>,
    last: &'v LastVertex<S>,
    /// The distance from the last vertex.
    distance: Floats<S>,
    crossing: &'v Crossing<S>,
    is_first: bool,
}

/// Where the results of shading go.
struct Sink<'s, S: Simd> {
    simd: S,
    context: &'s mut Context<S>,
    pixels: &'s mut [Vec4],
}

impl<S: Isa> Integrator<S> for PathIntegrator<'_, S> {
    fn shade(&mut self, bundle: &mut Bundle<S>, context: &mut Context<S>, pixels: &mut [Vec4]) {
        let sink = &mut Sink { simd: self.simd, context, pixels };
        for packet in 0..bundle.len {
            self.shade_packet(self.simd, bundle, packet, sink);
        }
        for queue in 0..self.shadows.len() {
            self.trace_shadows(self.simd, queue, sink);
        }
    }

    fn is_stochastic(&self) -> bool {
        true
    }

    fn is_jittered(&self) -> bool {
        true
    }

    fn camera_medium(&self) -> u32 {
        self.camera_medium
    }
}

impl<'a, S: Isa> PathIntegrator<'a, S> {
    pub fn new(simd: S, view: &'a View, stack: &mut Stack<S>) -> Self {
        let mut media = Media::new(view.scene, &view.settings.transport);
        let groups = std::iter::repeat_n(Passage::Transmitted, view.lights.len().min(direct::LIGHT_GROUPS));
        Self {
            simd,
            view,
            lights: view.scene.path_lights(),
            camera_medium: media.as_mut().map_or(AIR, |media| media.at(simd, view.camera.near_center, stack)),
            media,
            shadows: [Passage::Straight; 2]
                .into_iter()
                .chain(groups)
                .map(|it| ShadowQueue::new(simd, it))
                .collect(),
            layers: Vec::new(),
        }
    }

    #[simd]
    #[inline(never)]
    fn shade_packet(&mut self, simd: S, bundle: &mut Bundle<S>, packet: usize, sink: &mut Sink<S>) {
        let (scene, is_first) = (self.view.scene, bundle.depth == 0);
        if is_first {
            bundle.last_vertices[packet] = LastVertex::camera(simd);
        }
        let (rays, hits, paths) = (&bundle.rays[packet], &bundle.hits[packet], &mut bundle.paths[packet]);
        medium::attenuate(scene, self.media.as_ref(), rays, hits, paths, sink.pixels);
        paths.sampler = paths.sampler.advanced();
        let (paths, last) = (&bundle.paths[packet], &bundle.last_vertices[packet]);
        let missed = rays.active & !hits.mask;
        if missed.any_true() {
            self.add_environment(missed, rays, paths, last, sink);
        }
        if scene.materials.has_translucency && hits.mask.any_true() {
            self.pass_through(simd, bundle, packet, sink);
        }
        let (rays, hits) = (&bundle.rays[packet], &bundle.hits[packet]);
        let (paths, last) = (&bundle.paths[packet], &bundle.last_vertices[packet]);
        if !hits.mask.any_true() {
            return;
        }

        let surface = &SurfaceInteraction::new(&scene.geometry, rays, hits);
        let groups = MaterialGroups::new(&scene.materials, hits);
        let crossing = &self.cross(&groups, hits, surface, paths);
        let distance = last.distance + hits.distance - rays.start;
        let mut shade = |this: &mut Self, bsdf: &PhysicalBsdf<S>, active, weight: Option<Floats<S>>| {
            let mut vertex =
                Vertex { surface, bsdf, active, paths: *paths, last, distance, crossing, is_first };
            if let Some(weight) = weight {
                vertex.paths.throughput = paths.throughput * weight;
            }
            this.shade_vertex(simd, &vertex, sink);
        };
        let mut emission = None;
        let mut color = surface.normal;
        if scene.materials.needs_textures(&groups, hits) {
            let mut layers = std::mem::take(&mut self.layers);
            (emission, color) = self.evaluate_layers(simd, bundle, packet, surface, crossing, &mut layers);
            choose_layers(simd, &layers, paths, &mut |bsdf, active, weight| {
                shade(self, bsdf, active, Some(weight))
            });
            self.layers = layers;
        } else {
            let tint = scene.materials.tint(hits);
            for is_principled in [false, true] {
                let groups = match scene.materials.has_principled {
                    true => groups.filter(|it| it.principled.is_some() == is_principled),
                    false => (!is_principled).then_some(groups),
                };
                let Some(groups) = &groups else { continue };
                let layer = &Layer::plain(groups, tint.as_ref(), surface.normal);
                let parameters = is_principled.then(|| Parameters::new(simd, groups));
                let (view, parameters) = (-rays.direction, parameters.as_ref());
                let bsdf = PhysicalBsdf::new(groups, layer, parameters, view, surface.normal, crossing.eta);
                shade(self, &bsdf, layer.active, None);
                color.set_where(layer.active, layer.inputs.color);
            }
            if groups.any(|it| it.phong.emission.is_some()) {
                emission = Some(groups.color(|it| it.phong.emitted()));
            }
        }
        if let Some(emission) = &mut emission {
            *emission = self.add_emission(*emission, rays, hits, paths, last, sink);
        }
        if sink.context.observer.is_some() {
            self.record_hits(bundle, packet, surface, color, emission, sink.context);
        }
    }

    #[simd]
    #[inline(never)]
    fn shade_vertex(&mut self, simd: S, vertex: &Vertex<S>, sink: &mut Sink<S>) {
        if self.view.wants_guides {
            self.add_guides(simd, vertex, sink);
        }
        self.sample_lights(vertex, sink);
        self.scatter(vertex, sink);
    }

    /// The index of refraction and the medium beyond each hit.
    #[inline(always)]
    fn cross(
        &mut self,
        groups: &MaterialGroups<S>,
        hits: &Hits<S>,
        surface: &SurfaceInteraction<S>,
        paths: &Paths<S>,
    ) -> Crossing<S> {
        match &mut self.media {
            Some(media) => {
                media.cross(paths.medium, hits.tag, surface.entering, groups.mask(|it| it.bounds_medium))
            }
            None => Crossing { eta: Floats::splat(self.simd, 1.0), medium: paths.medium },
        }
    }

    /// Lists the BSDFs of a packet's textured materials. Returns their emission, if there is any, and their base color.
    #[simd]
    #[inline(never)]
    fn evaluate_layers(
        &self,
        simd: S,
        bundle: &Bundle<S>,
        packet: usize,
        surface: &SurfaceInteraction<S>,
        crossing: &Crossing<S>,
        layers: &mut Vec<(Mask<S>, PhysicalBsdf<S>)>,
    ) -> (Option<Vectors<S>>, Vectors<S>) {
        let (rays, hits) = (&bundle.rays[packet], &bundle.hits[packet]);
        let (mut emission, mut color) = (Vector::zero(simd), Vector::zero(simd));
        layers.clear();
        for_each_layer(
            rays,
            hits,
            surface,
            self.view.texture_filter(surface),
            self.view.scene,
            &mut |groups, layer, parameters| {
                simd.vectorize(
                    #[inline(always)]
                    || {
                        emission += (layer.inputs.emission * layer.weight).masked(layer.active);
                        color.set_where(layer.active, layer.inputs.color);
                        layers.push((
                            layer.active,
                            PhysicalBsdf::new(
                                &groups,
                                layer,
                                parameters,
                                -rays.direction,
                                surface.normal,
                                crossing.eta,
                            ),
                        ));
                    },
                );
            },
        );
        (emission.max_abs().simd_gt(0.0).any_true().then_some(emission), color)
    }

    /// Tells the observer what a packet has hit, and what `emission` it has added.
    #[cold]
    #[inline(never)]
    fn record_hits(
        &self,
        bundle: &Bundle<S>,
        packet: usize,
        surface: &SurfaceInteraction<S>,
        color: Vectors<S>,
        emission: Option<Vectors<S>>,
        context: &mut Context<S>,
    ) {
        let Some(observer) = context.recorder() else { return };
        for lane in lanes::each(surface.active) {
            let terms = Terms {
                emission: emission.map(|it| lane_of(&it, lane)).unwrap_or_default(),
                ..Terms::default()
            };
            observer.add_hit(
                self.view.scene,
                bundle,
                [packet, lane, 0],
                surface,
                lane_of(&color, lane),
                &terms,
            );
        }
    }
}

/// Gets a layer, the lanes that chose it, and the inverse of the probability of that choice.
type VisitLayer<'v, S> = &'v mut dyn FnMut(&PhysicalBsdf<S>, Mask<S>, Floats<S>);

/// Chooses one of the `layers` in each lane, by their albedos.
#[simd]
#[inline(never)]
fn choose_layers<S: Simd>(
    simd: S,
    layers: &[(Mask<S>, PhysicalBsdf<S>)],
    paths: &Paths<S>,
    visit: VisitLayer<S>,
) {
    let mut total = Floats::splat(simd, 0.0);
    for (active, bsdf) in layers {
        total += lanes::masked(*active, bsdf.albedo().max_abs());
    }
    let target = paths.sampler.square(Dimension::Layer).0 * total;
    let mut sum = Floats::splat(simd, 0.0);
    for (active, bsdf) in layers {
        let albedo = lanes::masked(*active, bsdf.albedo().max_abs());
        let chosen = sum.simd_le(target) & (sum + albedo).simd_gt(target);
        if chosen.any_true() {
            visit(bsdf, chosen, total / albedo);
        }
        sum += albedo;
    }
}
