//! Alpha testing, back-face culling and visibility flags: hits that rays pass through without a bounce.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Hits, Isa, Rays, Stack};

use super::evaluate::{TextureFilter, TexturedHits};
use super::{Binding, MaterialGroups};
use crate::Prepared;
use crate::interaction::SurfaceInteraction;
use crate::wavefront::Paths;

/// Replaces each such hit by the next one along its ray. Rays without `paths` are shadow rays. Unless `culls_all`,
/// back faces are culled only for the rays that continue camera rays, so that indirect light cannot leak through them.
#[simd]
pub fn skip_holes<S: Isa>(
    simd: S,
    scene: &Prepared,
    bundle: &[Rays<Floats<S>>],
    paths: Option<&[Paths<S>]>,
    culls_all: bool,
    hits: &mut [Hits<S>],
    stack: &mut Stack<S>,
) {
    let culls_all = Mask::splat(simd, culls_all);
    for (packet, (rays, hits)) in bundle.iter().zip(hits).enumerate() {
        let mut rest = *rays;
        loop {
            let groups = MaterialGroups::new(&scene.materials, hits);
            let mut holes = match paths {
                Some(paths) => {
                    let are_unreflected = paths[packet].are_unreflected();
                    are_unreflected & groups.mask(|it| it.hidden.from_camera)
                        | !are_unreflected & groups.mask(|it| it.hidden.from_reflections)
                        | hits.are_backs(rays) & (are_unreflected | culls_all)
                }
                // Light travels against a shadow ray, so it sees the other side.
                None => {
                    groups.mask(|it| it.hidden.from_lights)
                        | hits.are_one_sided() & !hits.are_backs(rays) & culls_all
                }
            };
            if groups.any(|it| matches!(it.bindings.first(), Some(Binding::Cutout { .. }))) {
                let surface = SurfaceInteraction::new(&scene.geometry, &rest, hits);
                let textured = TexturedHits::new(&rest, hits, &surface, TextureFilter::none(&surface), scene);
                for (material, active) in groups.iter() {
                    if let Some(Binding::Cutout { texture, cutoff, .. }) = material.bindings.first() {
                        holes |= active & textured.alpha(active, texture).simd_lt(*cutoff);
                    }
                }
            }
            if !holes.any_true() {
                break;
            }
            rest.start = holes.select(hits.distance + hits.distance_error(&rest), rest.start);
            simd.intersect(&scene.geometry, &[rest], std::slice::from_mut(hits), stack);
        }
    }
}
