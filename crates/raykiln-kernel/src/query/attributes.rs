//! Fetches shading attributes for finished hits: shading normals, object-space frames, and the triangle data that the
//! caller needs to interpolate its own vertex attributes. Traversal carries none of these.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Mat3, Vec3};

use crate::id::{PRECISE, kind_and_index, kinds};
use crate::lanes::{self, Floats, LANES, Mask, Words};
use crate::object_space::ObjectSpace;
use crate::primitive::Storage;
use crate::shape::Gather;
use crate::{Geometry, Hits, Isa, Rays, SmoothTriangle, Triangle, Vector, Vectors};

/// The shading normal of each hit.
#[derive(Clone, Copy)]
pub struct ShadingNormals<S: Simd> {
    /// On either side of the surface. Not normalized, and possibly zero.
    pub normal: Vectors<S>,
    /// The distance along `normal` from the hit to the curved surface that the vertex normals imply.
    pub bulge: Floats<S>,
}

/// The space in which each hit's solid textures are defined: that of the geometry that supplied the hit's tag.
#[derive(Clone, Copy)]
pub struct ObjectFrames<S: Simd> {
    /// The hit point. It lies just below the surface, so a pattern with an edge in that surface does not speckle.
    pub point: Vectors<S>,
    rows: [Vectors<S>; 3],
}

impl<S: Simd> ObjectFrames<S> {
    /// Transforms a vector from world space to object space.
    #[inline(always)]
    pub fn vector(&self, vector: Vectors<S>) -> Vectors<S> {
        let [x, y, z] = self.rows;
        Vector::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    /// Transforms a normal from object space to world space.
    #[inline(always)]
    pub fn world_normal(&self, normal: Vectors<S>) -> Vectors<S> {
        normal.combine(self.rows)
    }
}

/// The hits of a packet on one triangle that has [`VERTEX_ATTRIBUTES`](crate::VERTEX_ATTRIBUTES).
pub struct TriangleHits<S: Simd> {
    /// The lanes that hit this triangle.
    pub mask: Mask<S>,
    /// The value of [`Builder::mesh`](crate::Builder::mesh) when the triangle was added.
    pub mesh: u32,
    /// The triangle's index in the call that added it.
    pub item: usize,
    /// See [`Hits::barycentrics`].
    pub barycentrics: [Floats<S>; 2],
    /// The world-space gradient of each barycentric coordinate.
    pub gradients: [Vec3; 2],
    /// The matrix that takes normals from the triangle's geometry, through its instances, to world space.
    pub normal_matrix: Mat3,
}

impl<S: Isa> Hits<S> {
    /// The interpolated vertex normal of each smooth triangle, and the geometric normal of any other shape.
    #[inline(always)]
    pub fn shading_normals(&self, geometry: &Geometry, rays: &Rays<Floats<S>>) -> ShadingNormals<S> {
        let mut normals = ShadingNormals { normal: self.normal, bulge: Floats::splat(rays.token(), 0.0) };
        let kinds = kinds(self.primitive);
        let smooth = self.mask & (kinds.simd_eq(SmoothTriangle::KIND) | kinds.simd_eq(PRECISE));
        if smooth.any_true() {
            rays.token().descend(geometry, rays, self, smooth, &mut |scope, hits, active, ends_here| {
                scope.set_normals(ends_here, hits, &mut normals);
                active
            });
        }
        normals
    }

    /// The object-space frame of each hit.
    #[inline(always)]
    pub fn object_frames(&self, geometry: &Geometry, rays: &Rays<Floats<S>>) -> ObjectFrames<S> {
        let point = self.normal.mul_add(-self.error(rays) / self.normal.length(), rays.at(self.distance));
        let mut frames =
            ObjectFrames { point, rows: ObjectSpace::WORLD.splat::<Floats<S>>(rays.token()).rows };
        let instanced = self.mask & self.tag_depth.simd_ne(0);
        if instanced.any_true() {
            rays.token().descend(geometry, rays, self, instanced, &mut |scope, hits, active, _| {
                scope.set_frames(active, hits, &mut frames)
            });
        }
        frames
    }

    /// Calls `visit` once for each triangle with [`VERTEX_ATTRIBUTES`](crate::VERTEX_ATTRIBUTES) that was hit.
    #[inline(always)]
    pub fn for_each_triangle(
        &self,
        geometry: &Geometry,
        rays: &Rays<Floats<S>>,
        visit: &mut dyn FnMut(&TriangleHits<S>),
    ) {
        let active = self.with_vertex_attributes();
        if active.any_true() {
            rays.token().descend(geometry, rays, self, active, &mut |scope, hits, active, ends_here| {
                scope.visit_triangles(ends_here, hits, visit);
                active
            });
        }
    }
}

/// Gets a scope, the hits, the lanes that reach the scope, and those of them whose path ends there. Returns the lanes to
/// follow further.
pub type Visitor<'a, S> = &'a mut dyn FnMut(&Scope, &Hits<S>, Mask<S>, Mask<S>) -> Mask<S>;

/// A geometry as reached through one chain of instances.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    geometry: &'a Geometry,
    /// The transform from world space to the geometry's space.
    space: ObjectSpace<f32>,
    /// The number of instances in the chain.
    depth: u32,
    /// The number of bits of [`Hits::instance`] that the chain has used.
    shift: u32,
}

impl<'a> Scope<'a> {
    pub fn world(geometry: &'a Geometry) -> Self {
        Self { geometry, space: ObjectSpace::WORLD, depth: 0, shift: 0 }
    }

    /// Follows the instance path of each `active` hit, and calls `visit` for each scope on the way.
    #[simd]
    #[inline(never)]
    pub fn descend<S: Simd>(
        &self,
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
        active: Mask<S>,
        visit: Visitor<S>,
    ) {
        let primitives = &self.geometry.primitives;
        let shift = self.shift + primitives.instance_bits();
        if shift > u32::BITS {
            // The rest of the path did not fit in the hit. Trace a short segment around the hit to recover it.
            let error = hits.distance_error(rays);
            let start = rays.start.max(hits.distance - error);
            let (local, _) = self.space.splat(rays.token()).rays(&Rays {
                start,
                end: hits.distance + error,
                active,
                ..*rays
            });
            let Hits { mask, barycentrics, primitive, instance, .. } =
                self.geometry.packet_hits::<S, false>(&local, &mut vec![0; self.geometry.stack_size()]);
            let hits = Hits { barycentrics, primitive, instance, ..*hits };
            return Self { shift: 0, ..*self }.descend(rays, &hits, mask, visit);
        }
        let numbers = (hits.instance >> (self.shift % u32::BITS)) & primitives.instance_mask();
        let ends_here = active & numbers.simd_eq(0);
        for (number, lanes) in lanes::distinct(numbers, visit(self, hits, active, ends_here) & !ends_here) {
            let instance = &primitives.instances[number as usize - 1].shape;
            let space = if self.depth == 0 { instance.space } else { self.space.then(&instance.space) };
            Self { geometry: &instance.geometry, space, depth: self.depth + 1, shift }
                .descend(rays, hits, lanes, visit);
        }
    }

    /// Interpolates the vertex normals of the smooth triangles of this scope that the `active` lanes hit.
    #[simd]
    fn set_normals<S: Simd>(&self, active: Mask<S>, hits: &Hits<S>, normals: &mut ShadingNormals<S>) {
        let primitives = &self.geometry.primitives;
        let (simd, triangles) = (active.token(), &primitives.smooth_triangles);
        for (id, lanes) in lanes::distinct(hits.primitive, active & kinds(hits.primitive).simd_eq(PRECISE)) {
            if let Some(triangle) = primitives.precise[kind_and_index(id).1].shape.smooth_triangle() {
                self.interpolate(lanes, &Gather::new(simd, [&triangle]), hits, normals);
            }
        }
        let active = active & kinds(hits.primitive).simd_eq(SmoothTriangle::KIND);
        let Some(first) = lanes::each(active).next() else { return };
        let ids = active.select(hits.primitive, Words::splat(simd, hits.primitive[first]));
        let triangle = |lane: usize| &triangles[kind_and_index(ids[lane]).1].shape;
        // Coherent rays hit a few triangles, and a gather costs as much as several of them.
        if lanes::count(ids.simd_eq(ids[first]) & active) > 2 {
            for (id, lanes) in lanes::distinct(ids, active) {
                self.interpolate(
                    lanes,
                    &Gather::new(simd, [&triangles[kind_and_index(id).1].shape]),
                    hits,
                    normals,
                );
            }
        } else {
            self.interpolate(
                active,
                &Gather::new(simd, std::array::from_fn::<_, LANES, _>(triangle)),
                hits,
                normals,
            );
        }
    }

    #[simd]
    #[inline]
    fn interpolate<S: Simd, const N: usize>(
        &self,
        active: Mask<S>,
        triangles: &Gather<Floats<S>, SmoothTriangle<f32>, N>,
        hits: &Hits<S>,
        normals: &mut ShadingNormals<S>,
    ) {
        let (mut normal, mut bulge, flat) = triangles.interpolate(hits.barycentrics);
        if self.depth > 0 {
            let space = self.space.splat(active.token());
            (normal, bulge) = (space.outer_normal(normal), bulge / space.outer_normal(flat).length());
        }
        normals.normal.set_where(active, normal);
        normals.bulge = active.select(bulge, normals.bulge);
    }

    /// Sets the frames of the `active` hits whose tag comes from this scope, and returns the other active lanes.
    #[simd]
    fn set_frames<S: Simd>(&self, active: Mask<S>, hits: &Hits<S>, frames: &mut ObjectFrames<S>) -> Mask<S> {
        let lanes = active & hits.tag_depth.simd_eq(self.depth);
        if lanes.any_true() {
            let space = self.space.splat(active.token());
            frames.point = Vector::select(lanes, space.point(frames.point), frames.point);
            for (row, own) in frames.rows.iter_mut().zip(space.rows) {
                *row = Vector::select(lanes, own, *row);
            }
        }
        active & !lanes
    }

    /// Calls `visit` for each triangle of this scope that the `active` lanes hit.
    #[simd]
    fn visit_triangles<S: Simd>(
        &self,
        active: Mask<S>,
        hits: &Hits<S>,
        visit: &mut dyn FnMut(&TriangleHits<S>),
    ) {
        let primitives = &self.geometry.primitives;
        for (id, mask) in lanes::distinct(hits.primitive, active) {
            let triangle = match kind_and_index(id) {
                (Triangle::KIND, index) => primitives.triangles[index].shape,
                (SmoothTriangle::KIND, index) => primitives.smooth_triangles[index].shape.flat,
                (PRECISE, index) if let Some(triangle) = primitives.precise[index].shape.triangle() => {
                    triangle
                }
                _ => continue,
            };
            let (run, item) = primitives.run_and_item(id);
            let gradients = triangle.barycentric_gradients().map(|local| self.space.outer_gradient(local));
            visit(&TriangleHits {
                mask,
                mesh: run.mesh,
                item,
                barycentrics: hits.barycentrics,
                gradients,
                normal_matrix: self.space.normal_matrix(),
            });
        }
    }
}
