//! Vertex attributes: the texture coordinates, colors, alphas and tangents of a mesh, and their barycentric interpolation.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{TriangleHits, Vector, Vectors};
use raykiln_scene::{Color, Mesh};

use crate::interaction::SurfaceInteraction;
use crate::texture::Footprint;

/// What shading needs of one mesh. Each array of attributes has a value for every vertex, or is empty.
#[derive(Clone, Debug)]
pub struct VertexAttributes {
    /// The vertex indices, in the order in which the kernel has the vertices.
    triangles: Vec<[u32; 3]>,
    uvs: Vec<Vec2>,
    colors: Vec<Color>,
    alphas: Vec<f32>,
    second_uvs: Vec<Vec2>,
    /// In the space of the geometry that holds the triangles.
    tangents: Vec<Vec4>,
}

/// The attributes at the hits of a packet.
pub struct Interpolated<S: Simd> {
    pub uv: Footprint<S>,
    pub color: Vectors<S>,
    pub alpha: Floats<S>,
    /// `None` unless some hit has a second set of texture coordinates. The other hits then repeat their first.
    pub second_uv: Option<Footprint<S>>,
    /// `None` unless some hit has tangents.
    pub tangents: Option<Tangents<S>>,
}

/// Interpolated tangents in world space.
#[derive(Clone, Copy)]
pub struct Tangents<S: Simd> {
    /// Zero in the lanes that have no tangent.
    direction: Vectors<S>,
    /// Negative where the bitangent is opposite to the outward normal crossed with the tangent.
    handedness: Floats<S>,
}

impl<S: Simd> Tangents<S> {
    /// The unit tangent and bitangent, which are perpendicular to the shading normal, and the lanes that have them.
    #[inline(always)]
    pub fn frame(&self, surface: &SurfaceInteraction<S>) -> ([Vectors<S>; 2], Mask<S>) {
        let across = surface.normal.cross(self.direction);
        let is_valid = across.length_squared().simd_gt(1e-12);
        let across = across.normalize();
        let sign = surface.entering.select(self.handedness, -self.handedness);
        ([across.cross(surface.normal), across * Floats::splat(sign.token(), 1.0).copysign(sign)], is_valid)
    }
}

impl<S: Simd> Interpolated<S> {
    /// The values for a shape that has no vertex attributes.
    #[inline(always)]
    pub fn defaults(simd: S) -> Self {
        let zero = Vector::zero(simd);
        let white = Vector::one(simd);
        Self {
            uv: Footprint { center: zero, axes: [zero; 2] },
            color: white,
            alpha: white.x,
            second_uv: None,
            tangents: None,
        }
    }
}

impl VertexAttributes {
    /// `transform` is the one that the mesh's vertices get.
    pub fn new(mesh: &Mesh, transform: &DAffine3, triangles: Vec<[u32; 3]>) -> Self {
        Self {
            triangles,
            uvs: mesh.uvs.clone(),
            colors: mesh.colors.clone(),
            alphas: mesh.alphas.clone(),
            second_uvs: mesh.second_uvs().to_vec(),
            tangents: mesh.tangents().iter().map(|&it| transform_tangent(&transform.matrix3, it)).collect(),
        }
    }

    /// Sets the `values` of the lanes that hit one triangle. `axes` are those of the footprint in world space.
    #[simd]
    pub fn interpolate<S: Simd>(
        &self,
        simd: S,
        hits: &TriangleHits<S>,
        axes: &[Vectors<S>; 2],
        values: &mut Interpolated<S>,
    ) {
        let vertices = self.triangles[hits.item].map(|index| index as usize);
        let [v, w] = hits.barycentrics;
        if !self.uvs.is_empty() {
            set_footprint(&mut values.uv, vertices.map(|index| self.uvs[index]), hits, axes);
        }
        if !self.colors.is_empty() {
            let color = blend(vertices.map(|index| self.colors[index]), v, w);
            values.color.set_where(hits.mask, color);
        }
        if !self.alphas.is_empty() {
            let alpha = blend(vertices.map(|index| Vec3::splat(self.alphas[index])), v, w).x;
            values.alpha = hits.mask.select(alpha, values.alpha);
        }
        if !self.second_uvs.is_empty() || !self.tangents.is_empty() || values.second_uv.is_some() {
            self.interpolate_extra(simd, vertices, hits, axes, values);
        }
    }

    #[simd]
    #[inline(never)]
    fn interpolate_extra<S: Simd>(
        &self,
        simd: S,
        vertices: [usize; 3],
        hits: &TriangleHits<S>,
        axes: &[Vectors<S>; 2],
        values: &mut Interpolated<S>,
    ) {
        if !self.second_uvs.is_empty() {
            values.second_uv.get_or_insert(values.uv);
        }
        let uvs = if self.second_uvs.is_empty() { &self.uvs } else { &self.second_uvs };
        if let Some(footprint) = values.second_uv.as_mut().filter(|_| !uvs.is_empty()) {
            set_footprint(footprint, vertices.map(|index| uvs[index]), hits, axes);
        }
        if !self.tangents.is_empty() {
            let matrix = hits.normal_matrix.as_dmat3().try_inverse().unwrap_or(DMat3::ZERO).transpose();
            let corners = vertices.map(|index| transform_tangent(&matrix, self.tangents[index]));
            let ([v, w], zero) = (hits.barycentrics, Vector::zero(simd));
            let tangents = values.tangents.get_or_insert(Tangents { direction: zero, handedness: zero.x });
            tangents.direction.set_where(hits.mask, blend(corners.map(Vec4::truncate), v, w));
            let handedness = blend(corners.map(|corner| Vec3::splat(corner.w)), v, w).x;
            tangents.handedness = hits.mask.select(handedness, tangents.handedness);
        }
    }
}

/// Transforms and normalizes a tangent. A reflection reverses its handedness.
fn transform_tangent(matrix: &DMat3, tangent: Vec4) -> Vec4 {
    let direction = (*matrix * tangent.truncate().as_dvec3()).normalize_or_zero();
    direction.as_vec3().extend(tangent.w.signum() * matrix.determinant().signum() as f32)
}

/// Sets the footprint in texture coordinates of the lanes that hit a triangle with these `corners`.
#[inline(always)]
fn set_footprint<S: Simd>(
    uv: &mut Footprint<S>,
    corners: [Vec2; 3],
    hits: &TriangleHits<S>,
    axes: &[Vectors<S>; 2],
) {
    let ([a, b, c], [v, w]) = (corners.map(|corner| corner.extend(0.0)), hits.barycentrics);
    let (to_b, to_c) = (Vector::splat(v.token(), b - a), Vector::splat(v.token(), c - a));
    uv.center.set_where(hits.mask, blend([a, b, c], v, w));
    for (uv_axis, axis) in uv.axes.iter_mut().zip(axes) {
        let change = to_b.mul_add(axis.along(hits.gradients[0]), to_c * axis.along(hits.gradients[1]));
        uv_axis.set_where(hits.mask, change);
    }
}

/// Interpolates between three vertices. `v` and `w` are the weights of the second and the third.
#[inline(always)]
fn blend<S: Simd>([a, b, c]: [Vec3; 3], v: Floats<S>, w: Floats<S>) -> Vectors<S> {
    let simd = v.token();
    Vector::splat(simd, b - a).mul_add(v, Vector::splat(simd, c - a).mul_add(w, Vector::splat(simd, a)))
}
