//! Lowers the scene's tree of objects to the kernel's primitives. Transforms are applied here, in
//! `f64`; only instances keep theirs.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3};
use raykiln_kernel::{self as kernel, Builder, Geometry, INHERIT, Placement, Primitive, Skipped, Tag};
use raykiln_scene::{Mesh, Object, Scene, Shape, Source};

use super::survey::Survey;
use super::{Degenerate, WorkingSpace};

/// A scene's geometry. Each tag is a material's index, or one past the last for the default.
pub fn geometry(scene: &Scene, space: &WorkingSpace, survey: Survey) -> (Geometry, Option<Degenerate>) {
    let mut lowering = Lowering { survey, shared: HashMap::new(), degenerate: None };
    let mut builder = Builder::with_capacity(capacity(&scene.objects));
    for object in &scene.objects {
        lowering.add(&mut builder, object, space.working_from_scene(), scene.materials.len() as Tag);
    }
    (builder.finish(), lowering.degenerate)
}

/// The spheres, cones, flat triangles and smooth triangles that some objects put in one geometry.
fn capacity(objects: &[Object]) -> [usize; 4] {
    objects.iter().fold([0; 4], |sums, object| {
        let count = object.shape.item_count();
        let counts = match &object.shape {
            Shape::Spheres(_) => [count, 0, 0, 0],
            Shape::Cones(_) => [0, count, 0, 0],
            Shape::Mesh(mesh) if mesh.normals.is_empty() => [0, 0, count, 0],
            Shape::Mesh(_) => [0, 0, 0, count],
            Shape::Group(members) => capacity(members),
            _ => [0; 4],
        };
        std::array::from_fn(|kind| sums[kind] + counts[kind])
    })
}

/// An object that instances share, in a working space of its own.
#[derive(Clone)]
struct Shared {
    geometry: Arc<Geometry>,
    space: WorkingSpace,
}

struct Lowering {
    survey: Survey,
    shared: HashMap<*const Object, Shared>,
    degenerate: Option<Degenerate>,
}

impl Lowering {
    fn add(&mut self, builder: &mut Builder, object: &Object, outer: DAffine3, inherited: Tag) {
        let (transform, count) = (outer * object.transform, object.shape.item_count());
        let tag = |item| object.material.get(item).map_or(inherited, |id| id.0);
        let skipped = match &object.shape {
            Shape::Spheres(spheres) => add_round(builder, transform, count, |item, transform, scale| {
                let sphere = spheres[item];
                Some((
                    kernel::Sphere::new(transform.transform_point3(sphere.center), sphere.radius * scale)?,
                    tag(item),
                ))
            }),
            Shape::Cones(cones) => add_round(builder, transform, count, |item, transform, scale| {
                let ends = cones[item].ends.map(|end| transform.transform_point3(end));
                Some((kernel::Cone::new(ends, cones[item].radii.map(|radius| radius * scale))?, tag(item)))
            }),
            Shape::Mesh(mesh) => add_mesh(builder, mesh, transform, tag),
            Shape::Instances(instances) => {
                let Shared { geometry, space } = self.shared(&instances.object);
                let scene_from_shared = space.scene_from_working();
                builder.add_instances(&geometry, count, |item| {
                    (
                        Placement::new(&geometry, transform * instances.placements[item] * scene_from_shared),
                        tag(item),
                    )
                })
            }
            Shape::Group(members) => {
                return members
                    .iter()
                    .enumerate()
                    .for_each(|(item, member)| self.add(builder, member, transform, tag(item)));
            }
        };
        self.note(skipped, &object.source);
    }

    fn shared(&mut self, object: &Arc<Object>) -> Shared {
        if let Some(shared) = self.shared.get(&Arc::as_ptr(object)) {
            return shared.clone();
        }
        let space = WorkingSpace::for_bounds(self.survey.bounds(object));
        let mut builder = Builder::with_capacity(capacity(std::slice::from_ref(object)));
        self.add(&mut builder, object, space.working_from_scene(), INHERIT);
        let shared = Shared { geometry: Arc::new(builder.finish()), space };
        self.shared.insert(Arc::as_ptr(object), shared.clone());
        shared
    }

    fn note(&mut self, skipped: Skipped, source: &Source) {
        let Some(item) = skipped.first else { return };
        let degenerate = self.degenerate.get_or_insert(Degenerate { count: 0, first: None });
        degenerate.count += skipped.count;
        let place = source.file.clone().zip(source.line.get(item));
        degenerate.first = degenerate.first.take().into_iter().chain(place).min();
    }
}

/// Adds shapes that keep their form only under a similarity. `item` applies one to a shape, given the
/// transform and its scale.
fn add_round<P: Primitive>(
    builder: &mut Builder,
    transform: DAffine3,
    count: usize,
    item: impl Fn(usize, &DAffine3, f64) -> Option<(P, Tag)> + Sync,
) -> Skipped {
    match uniform_scale(transform.matrix3) {
        Some(scale) => builder.add(count, |index| item(index, &transform, scale)),
        None => builder.add_transformed(transform, count, |index| item(index, &DAffine3::IDENTITY, 1.0)),
    }
}

/// The factor by which a matrix scales every length, if there is one.
fn uniform_scale(matrix: DMat3) -> Option<f64> {
    let squared = matrix.x_axis.length_squared();
    (matrix.transpose() * matrix)
        .abs_diff_eq(DMat3::IDENTITY * squared, 1e-12 * squared)
        .then(|| squared.sqrt())
}

fn add_mesh(
    builder: &mut Builder,
    mesh: &Mesh,
    transform: DAffine3,
    tag: impl Fn(usize) -> Tag + Sync,
) -> Skipped {
    // A mirror reverses the winding, which would turn the mesh inside out.
    let order = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    let corners = |item: usize| order.map(|corner| mesh.triangles[item][corner] as usize);
    let flat =
        |item| kernel::Triangle::new(corners(item).map(|at| transform.transform_point3(mesh.vertices[at])));
    if mesh.normals.is_empty() {
        return builder.add(mesh.triangles.len(), |item| Some((flat(item)?, tag(item))));
    }
    let turn_normal = transform.matrix3.inverse().transpose();
    builder.add(mesh.triangles.len(), |item| {
        Some((flat(item)?.smooth(corners(item).map(|at| turn_normal * mesh.normals[at])), tag(item)))
    })
}
