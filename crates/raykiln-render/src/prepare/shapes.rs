//! Converts one object's shapes to the kernel's, both as surfaces and as CSG nodes.

use std::collections::HashSet;

use glam::{DAffine3, DMat3, Mat3A, Vec3A};
use raykiln_kernel::{
    self as kernel, Builder, CappedCone, CsgNode, Primitive, Skipped, Tag, VERTEX_ATTRIBUTES,
};
use raykiln_scene::{Cone, Mesh, Object, Plane, Ring, Shape, Similarity, Sphere, Torus};

use super::instancing::address;
use crate::material::{Tags, VertexAttributes};

/// Adds the surfaces of a shape that holds no objects.
pub fn add_surfaces(builder: &mut Builder, shape: &Shape, transform: DAffine3, tags: &Tags) -> Skipped {
    let is_painted = matches!(shape, Shape::Mesh(mesh) if mesh.is_painted());
    let flags = if is_painted { VERTEX_ATTRIBUTES } else { 0 };
    let batch = Batch { builder, transform, count: shape.item_count(), tags, flags };
    match shape {
        Shape::Spheres(spheres) => batch.add_round(|item, map| sphere(&spheres[item], map)),
        Shape::Cones { cones, capped: false } => batch.add_round(|item, map| cone(&cones[item], map)),
        Shape::Cones { cones, capped: true } => {
            batch.add_round(|item, map| cone(&cones[item], map).map(CappedCone))
        }
        Shape::Ring(shape) => batch.add_round(|_, map| ring(shape, map)),
        Shape::Plane(shape) => batch.add(|_| plane(shape, &transform)),
        Shape::Mesh(mesh) => batch.add_mesh(mesh),
        Shape::Box(it) => batch.add(|_| kernel::Cuboid::new(*it, transform)),
        _ => {
            let (solid, transform) = solid(shape, 0, transform);
            batch.builder.add_transformed(transform, 1, |item| Some((solid?, tags.of(item))))
        }
    }
}

/// The CSG node for the inside of a shape that holds no objects.
pub fn csg_node(shape: &Shape, transform: DAffine3, tags: &Tags) -> CsgNode {
    if let Shape::Mesh(mesh) = shape {
        let mut builder = Builder::default();
        add_surfaces(&mut builder, shape, transform, tags);
        return CsgNode::enclosed_by(builder.finish(), tags.shared().filter(|_| !mesh.is_painted()));
    }
    let part = |item| {
        let (solid, transform) = solid(shape, item, transform);
        CsgNode::of_shape(solid, transform, tags.of(item))
    };
    CsgNode::union((0..shape.item_count()).map(part).collect())
}

/// The attributes of a mesh, for the triangles that [`add_surfaces`] adds with the same transform.
pub fn vertex_attributes(mesh: &Mesh, transform: &DAffine3) -> VertexAttributes {
    VertexAttributes::new(mesh, transform, (0..mesh.triangles.len()).map(winding(mesh, transform)).collect())
}

/// Returns a function that gives the vertex indices of each triangle. Under a reflection their order is reversed, so
/// that the mesh does not turn inside out.
fn winding(mesh: &Mesh, transform: &DAffine3) -> impl Fn(usize) -> [u32; 3] {
    let is_mirror = transform.matrix3.determinant() < 0.0;
    move |item| {
        let [a, b, c] = mesh.triangles[item];
        if is_mirror { [a, c, b] } else { [a, b, c] }
    }
}

/// Counts the spheres, cones, flat triangles and smooth triangles that some objects add to one geometry.
pub fn capacity(objects: &[Object], used_once: &HashSet<usize>) -> [usize; 4] {
    objects.iter().fold([0; 4], |sums, object| {
        let count = object.shape.item_count();
        let counts = match &object.shape {
            Shape::Spheres(_) => [count, 0, 0, 0],
            Shape::Cones { capped: false, .. } => [0, count, 0, 0],
            Shape::Mesh(mesh) if mesh.normals.is_empty() => [0, 0, count, 0],
            Shape::Mesh(_) => [0, 0, 0, count],
            Shape::Instances(it) if used_once.contains(&address(&it.object)) => {
                capacity(std::slice::from_ref(&it.object), used_once)
            }
            shape => capacity(shape.members(), used_once),
        };
        std::array::from_fn(|kind| sums[kind] + counts[kind])
    })
}

/// Returns one solid item, and the part of its transform that could not be applied to it.
fn solid(shape: &Shape, item: usize, transform: DAffine3) -> (Option<kernel::Shape>, DAffine3) {
    let (map, rest) =
        Similarity::new(transform).map_or((Similarity::IDENTITY, transform), |it| (it, DAffine3::IDENTITY));

    match shape {
        Shape::Spheres(spheres) => (sphere(&spheres[item], &map).map(Into::into), rest),
        Shape::Cones { cones, .. } => (cone(&cones[item], &map).map(|cone| CappedCone(cone).into()), rest),
        Shape::Torus(it) => (torus(it, &map).map(Into::into), rest),
        Shape::Plane(it) => (plane(it, &transform).map(Into::into), DAffine3::IDENTITY),
        Shape::Box(it) => (kernel::Cuboid::new(*it, transform).map(Into::into), DAffine3::IDENTITY),
        Shape::Quadric(it) => {
            (kernel::Quadric::new(it.squares, it.products, it.linear, it.constant).map(Into::into), transform)
        }
        _ => (None, transform),
    }
}

fn plane(plane: &Plane, transform: &DAffine3) -> Option<kernel::Plane> {
    kernel::Plane::new(transform.transform_point3(plane.point), normal_matrix(transform) * plane.normal)
}

fn normal_matrix(transform: &DAffine3) -> DMat3 {
    transform.matrix3.inverse().transpose()
}

#[inline]
fn sphere(sphere: &Sphere, map: &Similarity) -> Option<kernel::Sphere> {
    let Sphere { center, radius } = map.sphere(sphere);
    kernel::Sphere::new(center, radius)
}

#[inline]
fn cone(cone: &Cone, map: &Similarity) -> Option<kernel::Cone> {
    let Cone { ends, radii } = map.cone(cone);
    kernel::Cone::new(ends, radii)
}

fn torus(torus: &Torus, map: &Similarity) -> Option<kernel::Torus> {
    let axis = map.transform.transform_vector3(torus.axis);
    kernel::Torus::new(map.point(torus.center), axis, torus.radius * map.scale, torus.tube * map.scale)
}

fn ring(ring: &Ring, map: &Similarity) -> Option<kernel::Ring> {
    let normal = map.transform.transform_vector3(ring.normal);
    kernel::Ring::new(map.point(ring.center), normal, ring.hole * map.scale, ring.radius * map.scale)
}

/// The items of one object, which are to be added to a builder.
struct Batch<'a> {
    builder: &'a mut Builder,
    transform: DAffine3,
    count: usize,
    tags: &'a Tags<'a>,
    /// The bits to add to every tag.
    flags: Tag,
}

impl Batch<'_> {
    fn add<P: Primitive>(self, item: impl Fn(usize) -> Option<P> + Sync) -> Skipped {
        self.builder.add(
            self.count,
            #[inline(always)]
            |index| Some((item(index)?, self.tags.of(index) | self.flags)),
        )
    }

    fn add_round<P: Primitive>(self, item: impl Fn(usize, &Similarity) -> Option<P> + Sync) -> Skipped {
        match Similarity::new(self.transform) {
            Some(similarity) => self.add(
                #[inline(always)]
                |index| item(index, &similarity),
            ),
            None => self.builder.add_transformed(self.transform, self.count, |index| {
                Some((item(index, &Similarity::IDENTITY)?, self.tags.of(index)))
            }),
        }
    }

    fn add_mesh(self, mesh: &Mesh) -> Skipped {
        let (transform, turn) = (self.transform, normal_matrix(&self.transform));
        // Only directions matter, so the matrix is scaled into the range of `f32`.
        let turn = Mat3A::from((turn / turn.abs().to_cols_array().into_iter().fold(0.0, f64::max)).as_mat3());
        let corners = winding(mesh, &transform);
        let point = |at: u32| transform.transform_point3(mesh.vertices[at as usize]);
        let normal = |at: u32| turn * Vec3A::from(mesh.normals[at as usize]);
        let flat = |[a, b, c]: [u32; 3]| kernel::Triangle::new([point(a), point(b), point(c)]);
        if mesh.normals.is_empty() {
            return self.add(
                #[inline(always)]
                |item| flat(corners(item)),
            );
        }
        self.add(
            #[inline(always)]
            |item| {
                let [a, b, c] = corners(item);
                Some(flat([a, b, c])?.smooth([normal(a), normal(b), normal(c)]))
            },
        )
    }
}
