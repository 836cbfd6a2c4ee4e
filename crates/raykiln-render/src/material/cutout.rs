//! Alpha testing, back-face culling and visibility flags: hits that rays pass through without a bounce.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{BUNDLE, Hits, Isa, Rays, Stack};

use super::evaluate::{TextureFilter, TexturedHits};
use super::{Binding, MaterialGroups};
use crate::Prepared;
use crate::interaction::SurfaceInteraction;
use crate::wavefront::Paths;

/// Replaces each such hit by the next one along its ray. Rays without `paths` are shadow rays.
///
/// With `is_physical`, shadow rays see just what scattered rays see, as multiple importance sampling requires. Both then see
/// back faces, so that light cannot leak through them.
#[simd]
pub fn skip_holes<S: Isa>(
    simd: S,
    scene: &Prepared,
    bundle: &[Rays<Floats<S>>],
    paths: Option<&[Paths<S>]>,
    is_physical: bool,
    hits: &mut [Hits<S>],
    stack: &mut Stack<S>,
) {
    let find = |packet: usize, rays: &Rays<Floats<S>>, hits: &Hits<S>| {
        find_holes(rays, hits, paths.map(|paths| &paths[packet]), is_physical, scene)
    };
    let mut holes = [Mask::splat(simd, false); BUNDLE];
    let mut any_holes = false;
    for (packet, (rays, hits)) in bundle.iter().zip(&*hits).enumerate() {
        holes[packet] = find(packet, rays, hits);
        any_holes |= holes[packet].any_true();
    }
    if !any_holes {
        return;
    }
    let (mut rest, mut next) = (bundle.to_vec(), hits.to_vec());
    while std::mem::take(&mut any_holes) {
        for ((rest, hits), &holes) in rest.iter_mut().zip(&next).zip(&holes) {
            (rest.start, rest.active) = (hits.distance + hits.distance_error(rest), holes);
        }
        simd.intersect(&scene.geometry, &rest, &mut next, stack);
        for (packet, (rest, next)) in rest.iter().zip(&next).enumerate() {
            if rest.active.any_true() {
                hits[packet].set_where(rest.active, next);
                holes[packet] = find(packet, rest, next);
                any_holes |= holes[packet].any_true();
            }
        }
    }
}

#[simd]
#[inline(never)]
fn find_holes<S: Isa>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    paths: Option<&Paths<S>>,
    is_physical: bool,
    scene: &Prepared,
) -> Mask<S> {
    let groups = MaterialGroups::new(&scene.materials, hits);
    let mut holes = match paths {
        Some(paths) => {
            let are_direct = paths.are_unreflected() & !paths.are_diffused();
            are_direct & groups.mask(|it| it.hidden.from_camera)
                | !are_direct & groups.mask(|it| it.hidden.from_reflections)
                | hits.are_backs(rays) & (are_direct | Mask::splat(rays.token(), !is_physical))
        }
        None if is_physical => groups.mask(|it| it.hidden.from_reflections),
        // Light travels against a shadow ray, so it sees the other side.
        None => groups.mask(|it| it.hidden.from_lights) | hits.are_one_sided() & !hits.are_backs(rays),
    };
    if groups.any(|it| matches!(it.bindings.first(), Some(Binding::Cutout { .. }))) {
        let surface = SurfaceInteraction::new(&scene.geometry, rays, hits);
        let textured = TexturedHits::new(rays, hits, &surface, TextureFilter::none(&surface), scene);
        for (material, active) in groups.iter() {
            if let Some(Binding::Cutout { texture, cutoff, .. }) = material.bindings.first() {
                holes |= active & textured.alpha(active, texture).simd_lt(*cutoff);
            }
        }
    }
    holes
}
