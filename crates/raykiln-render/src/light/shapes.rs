//! Samples spheres and triangles as they are seen from some points.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::Vectors;
use raykiln_kernel::lanes::{self, Floats, Mask};

use crate::sampler::{self, Square};

/// A triangle that subtends less than this is sampled by area, which is cheaper and, at such a distance, as good.
const MIN_SOLID_ANGLE: f32 = 0.1;

/// One minus the cosine of an angle, in a form that does not cancel for a small `sine`.
#[inline(always)]
fn one_minus_cosine<S: Simd>(sine: Floats<S>) -> Floats<S> {
    sine * sine / (1.0 + (1.0 - sine * sine).sqrt())
}

/// The density of uniform samples of a cone, given the sine of its half angle.
#[inline(always)]
pub fn cone_pdf<S: Simd>(sine: Floats<S>) -> Floats<S> {
    (one_minus_cosine(sine.min(1.0)) * TAU).recip()
}

/// Samples the cone that a sphere subtends. Returns a direction, and the distance along it to the sphere.
#[inline(always)]
pub fn sample_sphere<S: Simd>(
    axis: Vectors<S>,
    distance: Floats<S>,
    radius: Floats<S>,
    random: Square<S>,
) -> (Vectors<S>, Floats<S>) {
    let disk = sampler::disk_around(random, axis);
    let max_sine = (radius / distance).min(1.0);
    let max_drop = one_minus_cosine(max_sine);
    let drop = disk.length_squared() * max_drop;
    let sideways = disk * (max_drop * (2.0 - drop)).sqrt();
    let half_chord = (max_sine * max_sine - sideways.length_squared()).max(0.0).sqrt();
    (axis.mul_add(1.0 - drop, sideways).normalize(), distance * (1.0 - drop - half_chord).max(0.0))
}

/// A triangle in each lane, relative to the point that sees it.
pub struct Triangles<S: Simd> {
    first: Vectors<S>,
    edges: [Vectors<S>; 2],
    /// The normal, scaled by twice the area.
    normal: Vectors<S>,
}

impl<S: Simd> Triangles<S> {
    /// The `edges` lead from the `first` vertex to the others.
    #[inline(always)]
    pub fn new(first: Vectors<S>, edges: [Vectors<S>; 2]) -> Self {
        Self { first, edges, normal: edges[0].cross(edges[1]) }
    }

    /// Returns the offset to a point of each triangle, and its probability density by solid angle.
    #[simd]
    #[inline]
    pub fn sample(&self, active: Mask<S>, (u, v): Square<S>) -> (Vectors<S>, Floats<S>) {
        // See Heitz, "A Low-Distortion Map Between Triangle and Square" (2019).
        let shift = u.min(v) * 0.5;
        let mut offset = self.edges[0].mul_add(u - shift, self.edges[1].mul_add(v - shift, self.first));
        let mut pdf = self.pdf_by_area(offset);
        if let Some((are_large, spherical)) = self.spherical(active) {
            let direction = spherical.sample((u, v));
            offset
                .set_where(are_large, direction * (self.normal.dot(self.first) / self.normal.dot(direction)));
            pdf = are_large.select(spherical.solid_angle.recip(), pdf);
        }
        (offset, pdf)
    }

    /// The density with which [`Triangles::sample`] gives an `offset`.
    #[inline(always)]
    pub fn pdf(&self, active: Mask<S>, offset: Vectors<S>) -> Floats<S> {
        match self.spherical(active) {
            Some((are_large, spherical)) => {
                are_large.select(spherical.solid_angle.recip(), self.pdf_by_area(offset))
            }
            None => self.pdf_by_area(offset),
        }
    }

    #[inline(always)]
    fn pdf_by_area(&self, offset: Vectors<S>) -> Floats<S> {
        2.0 * offset.length_squared() * offset.length() / self.normal.dot(offset).abs()
    }

    /// The `active` lanes that are sampled by solid angle, if there are any, and the triangles' projections onto the unit sphere.
    #[simd]
    #[inline]
    fn spherical(&self, active: Mask<S>) -> Option<(Mask<S>, SphericalTriangles<S>)> {
        let (a, b, c) = (
            self.first.normalize(),
            (self.first + self.edges[0]).normalize(),
            (self.first + self.edges[1]).normalize(),
        );
        // These are proportional to the sine and the cosine of half the solid angle (Van Oosterom and Strackee, 1983).
        let (volume, spread) = (a.dot(b.cross(c)).abs(), a.dot(b + c) + b.dot(c) + 1.0);
        let are_large = active & volume.simd_gt((spread * (MIN_SOLID_ANGLE / 2.0)).max(1e-4));
        if !are_large.any_true() {
            return None;
        }
        Some((
            are_large,
            SphericalTriangles {
                vertices: [a, b, c],
                volume,
                solid_angle: lanes::atan2(volume, spread) * 2.0,
            },
        ))
    }
}

struct SphericalTriangles<S: Simd> {
    vertices: [Vectors<S>; 3],
    /// The absolute triple product of the vertices.
    volume: Floats<S>,
    solid_angle: Floats<S>,
}

impl<S: Simd> SphericalTriangles<S> {
    /// A uniform direction, by Arvo's method in the form of Peters, "BRDF Importance Sampling for Polygonal Lights" (2021).
    #[inline(always)]
    fn sample(&self, (u, v): Square<S>) -> Vectors<S> {
        let [a, b, c] = self.vertices;
        // The point `cut` on the edge from `a` to `c` bounds the fraction `u` of the area.
        let (cos, sin) = lanes::cos_sin(u * self.solid_angle * (0.5 / TAU));
        let axis = a.mul_add(self.volume * cos - c.dot(a + b) * sin, c * ((a.dot(b) + 1.0) * sin));
        let cut = -a.reflect(axis.normalize());
        let far = b.dot(cut);
        let height = (far - 1.0).mul_add(v, 1.0);
        let scale = ((1.0 - height * height) / (1.0 - far * far).max(1e-12)).max(0.0).sqrt();
        b.mul_add(height - scale * far, cut * scale)
    }
}
