//! Puts checkers, textures, bumps and the colours of vertices on a packet's hits.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Rays, Vector, Vectors};
use raykiln_scene::{Bump, BumpKind, Color};

use super::palette::Palette;
use super::shading::Shading;
use super::surface::Surface;
use crate::prepare::{Facet, Finishes, Patterns};
use crate::texture::{Patch, Placed};

/// The most that a low angle stretches a patch.
const LONGEST: f32 = 64.0;

/// The body colour and the emission at some hits.
#[derive(Clone, Copy)]
pub struct Paint<S: Simd> {
    pub color: Vectors<S>,
    pub emission: Vectors<S>,
}

/// Finds the paint, and tilts the normals. `width` is that of a sample at each hit.
#[simd]
pub fn apply<S: Simd>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    width: Floats<S>,
    finishes: &Finishes,
    shading: &mut Shading<S>,
) -> Paint<S> {
    let (simd, Shading { surface, palette, .. }) = (rays.token(), shading);
    let (spatial, axes) = footprint(rays, hits, surface, width);

    let (uv, vertex_color) = interpolate(hits, finishes, &spatial);

    let mut paint = Paint {
        color: palette.color(|it| it.material.color),
        emission: palette.color(|it| it.material.emission),
    };
    for (finish, live) in palette.each() {
        let Some(patterns) = &finish.patterns else { continue };
        if let Some((transform, checker)) = patterns.checker.zip(finish.material.checker) {
            let odd = live.select(checker_share(&spatial.transformed(&transform)), Floats::splat(simd, 0.0));
            paint.color = (Vector::splat(simd, checker.color) - paint.color).mul_add(odd, paint.color);
        }
        let [color, glow, bump, cutout] = &patterns.textures;
        // Holes are the same from both sides, and the paint must keep to them.
        let reversed = !surface.entering & Mask::splat(simd, cutout.is_some());
        for (texture, painted) in [(color, &mut paint.color), (glow, &mut paint.emission)] {
            if let Some(texture) = texture {
                *painted = Vector::select(
                    live,
                    *painted * texture.color(live, &texture.locate(live, reversed, &spatial, &uv)),
                    *painted,
                );
            }
        }
        if let Some((texture, bump)) = bump.as_ref().zip(finish.material.bump) {
            let tilted =
                tilt(surface, live, texture, bump, &texture.locate(live, reversed, &spatial, &uv), axes);
            surface.set_normal(live & tilted.length_squared().simd_gt(1e-12), tilted.normalize());
        }
    }
    Paint { color: paint.color * vertex_color, ..paint }
}

/// The lanes whose hits lie in the holes of a cut-out.
#[simd]
pub fn holes<S: Simd>(rays: &Rays<Floats<S>>, hits: &Hits<S>, finishes: &Finishes) -> Mask<S> {
    // Unblurred, since the mean of a sparse picture is all hole.
    const WIDTH: f32 = 1e-5;
    let (simd, palette) = (rays.token(), Palette::new(finishes, hits.tag, hits.mask));
    let mut holes = Mask::splat(simd, false);
    if !palette.any(|it| it.material.cutout.is_some()) {
        return holes;
    }
    let surface = Surface::new(rays, hits);
    let (spatial, _) = footprint(rays, hits, &surface, Floats::splat(simd, WIDTH));
    let (uv, _) = interpolate(hits, finishes, &spatial);
    for (finish, live) in palette.each() {
        if let Some(Patterns { textures: [.., Some(cutout)], .. }) = finish.patterns.as_deref() {
            holes |= live
                & cutout.color(live, &cutout.locate(live, !surface.entering, &spatial, &uv)).y.simd_lt(0.5);
        }
    }
    holes
}

/// The ellipse that a sample covers, and its unit axes: across the view, and then away from the eye.
/// The first crossed with the second is the normal.
#[inline(always)]
fn footprint<S: Simd>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    surface: &Surface<S>,
    width: Floats<S>,
) -> (Patch<S>, [Vectors<S>; 2]) {
    let (normal, cosine) = (surface.true_normal, surface.true_normal.dot(surface.incoming));
    let away = normal.mul_add(-cosine, surface.incoming);
    let away =
        Vector::select(away.length_squared().simd_gt(1e-6), away.normalize(), normal.perpendiculars()[0]);
    let (across, length) = (away.cross(normal), width / cosine.abs().max(1.0 / LONGEST));
    let steps = [hits.tagged_vector(across * width), hits.tagged_vector(away * length)];
    (Patch { at: hits.tagged_point(rays), steps }, [across, away])
}

/// The texture coordinates and the colour that a mesh's vertices give. Elsewhere they are 0 and white.
#[inline(always)]
fn interpolate<S: Simd>(hits: &Hits<S>, finishes: &Finishes, spatial: &Patch<S>) -> (Patch<S>, Vectors<S>) {
    let simd = hits.mask.token();
    let zero = Vector::splat(simd, Vec3::ZERO);
    let (mut uv, mut color) = (Patch { at: zero, steps: [zero; 2] }, Vector::splat(simd, Color::ONE));
    let mut left = hits.mask & Finishes::are_facets(hits.tag);
    while let Some(lane) = lanes::each(left).next()
        && let Some(facet) = finishes.facet(hits.tag[lane])
    {
        let same = left & hits.tag.simd_eq(hits.tag[lane]);
        let (offset, uvs) = (spatial.at.relative_to(facet.corner), facet.uvs.map(|uv| uv.extend(0.0)));
        uv.at = Vector::select(same, change(facet, uvs, offset) + Vector::splat(simd, uvs[0]), uv.at);
        for (step, spatial) in uv.steps.iter_mut().zip(spatial.steps) {
            *step = Vector::select(same, change(facet, uvs, spatial), *step);
        }
        color = Vector::select(
            same,
            change(facet, facet.colors, offset) + Vector::splat(simd, facet.colors[0]),
            color,
        );
        left &= !same;
    }
    (uv, color)
}

/// How much a value that is given at a facet's corners changes over a step.
#[inline(always)]
fn change<S: Simd>(facet: &Facet, [a, b, c]: [Vec3; 3], step: Vectors<S>) -> Vectors<S> {
    let simd = step.x.token();
    Vector::splat(simd, b - a)
        .mul_add(step.along(facet.gradients[0]), Vector::splat(simd, c - a) * step.along(facet.gradients[1]))
}

/// How much of a patch lies in odd cubes: the product of three square waves, each averaged exactly.
#[inline(always)]
fn checker_share<S: Simd>(patch: &Patch<S>) -> Floats<S> {
    let (at, first, second) = (patch.at.to_array(), patch.steps[0].to_array(), patch.steps[1].to_array());
    let mut even = Floats::splat(at[0].token(), 1.0);
    for axis in 0..3 {
        let width = first[axis].abs().max(second[axis].abs());
        let sharp = (at[axis] * 0.5 - (at[axis] * 0.5).floor()).simd_lt(0.5).select(even, -even);
        let (low, high) = (width.mul_add(-0.5, at[axis]), width.mul_add(0.5, at[axis]));
        // A face that lies along an axis has no width there to average over.
        let is_mixed = low.simd_lt(high.floor()) & width.simd_gt(at[axis].abs().mul_add(1e-4, 1e-3));
        even = is_mixed.select(even * (zigzag(high) - zigzag(low)) / width, sharp);
    }

    even.mul_add(-0.5, 0.5)
}

/// The integral of a wave that is 1 from 0 to 1, and -1 from 1 to 2.
#[inline(always)]
fn zigzag<S: Simd>(x: Floats<S>) -> Floats<S> {
    (x * 0.5).round_ties_even().mul_add(-2.0, x).abs()
}

/// The bumped normal, of any length. The patch's steps run along `axes`.
#[inline(always)]
fn tilt<S: Simd>(
    surface: &Surface<S>,
    live: Mask<S>,
    texture: &Placed,
    bump: Bump,
    patch: &Patch<S>,
    axes: [Vectors<S>; 2],
) -> Vectors<S> {
    let (simd, [first, second]) = (live.token(), patch.steps);
    let (color, strength) = (texture.color(live, patch), Floats::splat(simd, bump.strength));
    let signed = color + color - Vector::splat(simd, Color::ONE);
    // Seen from behind, a hill is a hollow.
    let outward = surface.entering.select(strength, -strength);
    match bump.kind {
        BumpKind::Offset => signed.mul_add(strength, surface.normal),
        BumpKind::Height => {
            let mut normal = surface.normal;
            for (step, axis) in patch.steps.into_iter().zip(axes) {
                let beside = texture.color(live, &Patch { at: patch.at + step, ..*patch });
                let slope = (beside - color).along(Color::splat(1.0 / 3.0)) / step.length().max(1e-12);
                normal = axis.mul_add(-slope * outward, normal);
            }
            normal
        }
        BumpKind::Normal => {
            // The directions in which u alone and v alone grow.
            let (along, stretch) =
                (axes[1], (surface.true_normal.dot(surface.incoming).abs().max(1.0 / LONGEST)).recip());
            let (u, v) = (
                axes[0] * second.y - along * (first.y * stretch),
                along * (first.x * stretch) - axes[0] * second.x,
            );
            let sign = Floats::splat(simd, 1.0).copysign(first.x * second.y - first.y * second.x) * outward;
            let level = (u.normalize() * signed.x + v.normalize() * signed.y) * sign;
            surface.normal.mul_add(signed.z, level)
        }
    }
}
