//! Outlines at silhouettes and creases.
//!
//! Each ray is compared with a stencil of parallel rays around it, after Choudhury and Parker, "Ray Tracing NPR-Style
//! Feature Lines" (2009). Lines are thus anti-aliased like any other edge, and also show behind translucent surfaces.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{BUNDLE, Hits, Isa, Rays, Vector};
use raykiln_scene::{Color, Outline, Size};

use crate::interaction::SurfaceInteraction;
use crate::material::MaterialGroups;
use crate::view::View;
use crate::wavefront::{Bundle, Context};

/// With this many rays in the stencil, a line's width varies by 13% with its direction.
const STENCIL: usize = 6;

/// Two hits lie on separate surfaces if either is this many line widths from the other's tangent plane.
const GAP: f32 = 3.0;

pub struct Outliner {
    /// The width in pixels.
    width: f32,
    color: Color,
    crease_cosine: f32,
}

impl Outliner {
    pub fn new(outline: Outline, size: Size) -> Self {
        Self {
            width: outline.width_at(size),
            color: outline.color,
            crease_cosine: outline.crease.to_radians().cos(),
        }
    }

    /// Paints the hits that lie on a line, and ends their paths.
    #[simd]
    pub fn apply<S: Isa>(
        &self,
        simd: S,
        view: &View,
        bundle: &mut Bundle<S>,
        context: &mut Context<S>,
        pixels: &mut [Vec4],
    ) {
        let (geometry, len) = (&view.scene.geometry, bundle.len);
        let (materials, mut surfaces) = (&view.scene.materials, Vec::with_capacity(len));
        for (rays, hits) in bundle.rays[..len].iter().zip(&bundle.hits) {
            let mut surface = SurfaceInteraction::new(geometry, rays, hits);
            if let Some(opacity) = materials.opacity(&MaterialGroups::new(materials, hits), hits) {
                surface.active &= opacity.simd_gt(0.0);
            }
            surfaces.push(surface);
        }
        let (mut stencil, mut hits) = (bundle.rays, [Hits::none(simd); BUNDLE]);
        for index in 0..STENCIL {
            let offset = Vec2::from_angle(TAU * (index as f32 + 0.25) / STENCIL as f32) * self.width;
            for (packet, surface) in surfaces.iter().enumerate() {
                let rays = &bundle.rays[packet];
                let sideways = Vector::splat(simd, view.camera.across(offset));
                let origin = sideways.mul_add(view.camera.pixel_width(surface.near_point), rays.origin);
                stencil[packet] =
                    Rays { origin, active: bundle.camera_hits(packet) & surface.active, ..*rays };
            }
            simd.intersect(geometry, &stencil[..len], &mut hits[..len], &mut context.stack);
            view.skip_holes(simd, &stencil[..len], &bundle.paths, &mut hits[..len], &mut context.stack);
            for (packet, surface) in surfaces.iter().enumerate() {
                if stencil[packet].active.any_true() {
                    let on_line = self.are_on_line(view, surface, &stencil[packet], &hits[packet]);
                    bundle.paths[packet].accumulate(on_line, Vector::splat(simd, self.color), pixels);
                    bundle.end_paths(packet, on_line);
                }
            }
        }
    }

    /// Compares a surface with what one of its stencil's rays has hit.
    #[inline(always)]
    fn are_on_line<S: Isa>(
        &self,
        view: &View,
        surface: &SurfaceInteraction<S>,
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
    ) -> Mask<S> {
        let neighbor = SurfaceInteraction::new(&view.scene.geometry, rays, hits);
        let step = neighbor.near_point - surface.near_point;
        let from_own_plane = step.dot(surface.geometric_normal).abs();
        let from_other_plane = step.dot(neighbor.geometric_normal).abs();
        let gap = view.camera.pixel_width(surface.near_point) * (GAP * self.width);
        let is_apart = from_own_plane.max(from_other_plane).simd_gt(gap + surface.error + neighbor.error);
        let is_silhouette = !hits.mask | is_apart & step.dot(rays.direction).simd_gt(0.0);
        // Each side of a crease draws half of its line: the part that is nearer to the crease than the neighbor is.
        let is_crease = !is_apart
            & surface.normal.dot(neighbor.normal).simd_lt(self.crease_cosine)
            & from_other_plane.simd_lt(from_own_plane);
        rays.active & (is_silhouette | is_crease)
    }
}
