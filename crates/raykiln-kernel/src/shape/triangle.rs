//! Flat and smooth triangles, and the watertight triangle test (ray-triangle intersection).

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec3A};

use super::{Gather, Intersection, Plane, Surface};
use crate::lanes::{Floats, Real, Scalar};
use crate::ray::RaySpace;
use crate::{Bounds, Vector, Vectors};

/// A flat triangle.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Triangle<T: Scalar = f64> {
    vertices: [T::Point; 3],
    /// Computed before the vertices are rounded, so that distances are as accurate on a sliver as on any other
    /// triangle.
    plane: Plane<T>,
}

impl Triangle {
    /// Returns `None` if the area is zero. The vertices are counterclockwise when seen from the outward side.
    #[inline]
    pub fn new(vertices: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = vertices;
        Some(Self { vertices, plane: Plane::new(a, (b - a).cross(c - a))? })
    }

    /// Adds vertex normals, which are interpolated for shading.
    #[inline]
    pub fn smooth(self, [a, b, c]: [Vec3A; 3]) -> SmoothTriangle {
        let quantize = |normal: Vec3A| {
            let normal = normal.try_normalize().unwrap_or_else(|| self.plane.normal.as_vec3a());
            // Adding 1.5 * 2²³ leaves the nearest integer in the low bits, which is much faster than a cast.
            let [x, y, z] = (normal * NORMAL_SCALE + 12_582_912.0).to_array();
            [x.to_bits() as i16, y.to_bits() as i16, z.to_bits() as i16]
        };
        SmoothTriangle { flat: self, normals: [quantize(a), quantize(b), quantize(c)] }
    }

    /// Moves each edge outward by about the distance that `margin` returns for the edge's bounds.
    pub(crate) fn grown(self, margin: impl Fn(Bounds) -> f64) -> Self {
        let vertices = std::array::from_fn(|index| {
            let [vertex, next, last] = [0, 1, 2].map(|step| self.vertices[(index + step) % 3]);
            // Sliding a vertex along one edge moves only the other edge.
            let slide = |along: DVec3, other| {
                (vertex - along).normalize_or_zero() * margin(Bounds::of_triangle([vertex, other, other]))
            };
            vertex + slide(next, last) + slide(last, next)
        });
        Self { vertices, ..self }
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of_triangle(self.vertices)
    }

    #[inline]
    pub(crate) fn narrow(&self) -> Triangle<f32> {
        let [a, b, c] = self.vertices;
        Triangle { vertices: [a.as_vec3(), b.as_vec3(), c.as_vec3()], plane: self.plane.narrow() }
    }
}

impl Triangle<f32> {
    pub(crate) fn vertices(&self) -> [Vec3; 3] {
        self.vertices
    }

    #[inline]
    pub(crate) fn normal(&self) -> Vec3 {
        self.plane.normal
    }

    /// The gradients of the barycentric coordinates of the second and the third vertex.
    #[inline]
    pub(crate) fn barycentric_gradients(&self) -> [Vec3; 2] {
        let [a, b, c] = self.vertices;
        let scaled = self.normal() / (b - a).cross(c - a).dot(self.normal());
        // Rounding may have collapsed a tiny triangle.
        if scaled.is_finite() { [(c - a).cross(scaled), scaled.cross(b - a)] } else { [Vec3::ZERO; 2] }
    }
}

impl<F: Real, const N: usize> Gather<'_, F, Triangle<F::Element>, N> {
    #[inline(always)]
    fn vertices(&self) -> [Vector<F>; 3] {
        [
            self.vector_and_scalar(|it| (it.vertices[0], it.vertices[1][0])).0,
            self.vector_and_scalar(|it| (it.vertices[1], it.vertices[2][0])).0,
            self.vector_and_scalar(|it| (it.vertices[2], it.plane.normal[0])).0,
        ]
    }

    /// The watertight triangle intersection test: three edge functions in ray space, as in Woop, Benthin and Wald (2013).
    #[inline(always)]
    pub fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        let [a, b, c] = self.vertices();
        let (a, b, c) = (rays.point(a), rays.point(b), rays.point(c));
        // No fused multiply-add here: two triangles must get exactly opposite values on their shared edge.
        let (u, v, w) = (b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
        let zero = u.constant(0.0);
        let active = active & (u.min(v).min(w).simd_ge(zero) | u.max(v).max(w).simd_le(zero));
        if !active.any_true() {
            return None;
        }
        let scale = (u + v + w).abs().max(u.constant(f32::MIN_POSITIVE.into())).recip();
        let barycentrics = [v.abs() * scale, w.abs() * scale];
        Some(Intersection { barycentrics, ..self.map(|it| &it.plane).intersect(rays, active)? })
    }
}

impl<F: Real> Surface<F> for Triangle<F::Element> {
    #[inline(always)]
    fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        Gather::new(rays.token(), [self]).intersect(rays, active)
    }
}

/// The length of a quantized normal. Sixteen bits keep the error far below a pixel, and save a sixth of the memory.
const NORMAL_SCALE: f32 = i16::MAX as f32;

/// A triangle with a shading normal at each vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmoothTriangle<T: Scalar = f64> {
    pub(crate) flat: Triangle<T>,
    normals: [[i16; 3]; 3],
}

impl SmoothTriangle {
    pub(crate) fn grown(self, margin: impl Fn(Bounds) -> f64) -> Self {
        Self { flat: self.flat.grown(margin), ..self }
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        self.flat.bounds()
    }

    #[inline]
    pub(crate) fn narrow(&self) -> SmoothTriangle<f32> {
        SmoothTriangle { flat: self.flat.narrow(), normals: self.normals }
    }
}

impl<S: Simd, const N: usize> Gather<'_, Floats<S>, SmoothTriangle<f32>, N> {
    /// Returns the shading normal and the bulge at some barycentric coordinates, and the geometric normal.
    #[inline(always)]
    pub fn interpolate(&self, [v, w]: [Floats<S>; 2]) -> (Vectors<S>, Floats<S>, Vectors<S>) {
        let weights = Vector::new(1.0 - v - w, v, w);
        let scaled = weights * v.constant(f64::from(NORMAL_SCALE).recip());
        let [a, b, c] = [self.vertex_normal(0), self.vertex_normal(1), self.vertex_normal(2)];
        let flat = self.map(|it| &it.flat);
        let [p, q, r] = flat.vertices();
        // How much the normals diverge along each edge, times the edge's length.
        let bends = Vector::new((q - r).dot(b - c), (r - p).dot(c - a), (p - q).dot(a - b));
        let bulge = Vector::new(v * scaled.z, w * scaled.x, weights.x * scaled.y).dot(bends);
        (scaled.combine([a, b, c]), bulge, flat.vector_and_scalar(|it| (it.plane.normal, 0.0)).0)
    }

    #[inline(always)]
    fn vertex_normal(&self, vertex: usize) -> Vectors<S> {
        self.vector_and_scalar(|it| (it.normals[vertex].map(f32::from).into(), 0.0)).0
    }
}

impl<F: Real, const N: usize> Gather<'_, F, SmoothTriangle<F::Element>, N> {
    #[inline(always)]
    pub fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        self.map(|it| &it.flat).intersect(rays, active)
    }
}

impl<F: Real> Surface<F> for SmoothTriangle<F::Element> {
    #[inline(always)]
    fn intersect(&self, rays: &RaySpace<F>, active: F::Mask) -> Option<Intersection<F>> {
        Gather::new(rays.token(), [self]).intersect(rays, active)
    }
}
