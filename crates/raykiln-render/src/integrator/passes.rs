//! The albedo, depth, normal and id passes (arbitrary output variables), which record what camera rays hit.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Hits, Isa, Rays, Vector, Vectors};
use raykiln_scene::Pass;

use super::Integrator;
use crate::interaction::SurfaceInteraction;
use crate::material::for_each_layer;
use crate::view::View;
use crate::wavefront::{Bundle, Context};

pub struct PassIntegrator<'a, S> {
    pub simd: S,
    pub view: &'a View<'a>,
}

impl<S: Isa> Integrator<S> for PassIntegrator<'_, S> {
    fn shade(&mut self, bundle: &mut Bundle<S>, _: &mut Context<S>, pixels: &mut [Vec4]) {
        self.record(self.simd, bundle, pixels);
    }
}

impl<S: Isa> PassIntegrator<'_, S> {
    #[simd]
    fn record(&self, simd: S, bundle: &Bundle<S>, pixels: &mut [Vec4]) {
        for ((rays, hits), paths) in bundle.rays[..bundle.len].iter().zip(&bundle.hits).zip(&bundle.paths) {
            paths.accumulate(rays.active, self.values(rays, hits), pixels);
        }
    }

    #[inline(always)]
    fn values(&self, rays: &Rays<Floats<S>>, hits: &Hits<S>) -> Vectors<S> {
        let View { scene, camera, settings, .. } = self.view;
        let mut values = Vector::zero(self.simd);
        match settings.pass {
            Pass::Depth => {
                let depth = camera.depth(rays.at(hits.distance)) * scene.space.unit as f32;
                values = Vector::uniform(hits.mask.select(depth, Floats::splat(self.simd, f32::INFINITY)));
            }
            Pass::Albedo | Pass::Normal if hits.mask.any_true() => {
                let surface = SurfaceInteraction::new(&scene.geometry, rays, hits);
                // The top layer comes last.
                for_each_layer(
                    rays,
                    hits,
                    &surface,
                    self.view.texture_filter(&surface),
                    scene,
                    &mut |_, layer, _| {
                        let value = match settings.pass {
                            Pass::Albedo => {
                                values + layer.inputs.color * layer.weight * layer.inputs.coverage
                            }
                            _ => layer.inputs.normal,
                        };
                        values.set_where(layer.active, value);
                    },
                );
            }
            _ => lanes::each(hits.mask).for_each(|lane| {
                let (label, item) = scene.origin(hits, lane);
                let channel =
                    if scene.origins[label as usize].is_mesh { &mut values.z } else { &mut values.y };
                channel[lane] = (item + 1) as f32;
                values.x[lane] = (label + 1) as f32;
            }),
        }
        values
    }
}
