//! Gathers loose shapes into arrays. An exporter writes an object for each atom or triangle.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use raykiln_scene::{Clip, Cone, MaterialId, Mesh, Object, PerItem, Shape, Source, Sphere};

use super::region::Region;
use crate::model::Item;

/// A mesh of more triangles than this stays an object of its own.
const FEW_TRIANGLES: usize = 64;

/// How many of the latest arrays a shape may join.
const OPEN_ARRAYS: usize = 24;

#[derive(Default)]
pub struct Batch {
    pub objects: Vec<Object>,
    arrays: Vec<Object>,
}

impl FromIterator<Object> for Batch {
    fn from_iter<I: IntoIterator<Item = Object>>(objects: I) -> Self {
        Self { objects: objects.into_iter().collect(), arrays: Vec::new() }
    }
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.arrays.is_empty()
    }

    pub fn into_objects(mut self) -> Vec<Object> {
        self.arrays.append(&mut self.objects);
        self.arrays
    }

    /// Adds what lies in all the regions.
    pub fn add_clipped(&mut self, inner: Self, regions: Vec<Region>) {
        if inner.is_empty() || regions.iter().any(Region::is_empty) {
            return;
        }
        let clips = regions
            .into_iter()
            .filter_map(|it| Some(Clip { solid: it.object?, keeps_inside: !it.is_inverted }))
            .collect();
        self.objects.push(Object { clips, ..Object::new(Shape::Group(inner.into_objects())) });
    }

    pub fn add_mesh(&mut self, (mesh, material): (Mesh, PerItem<MaterialId>), item: &Item) {
        match material {
            _ if mesh.triangles.is_empty() => {}
            PerItem::All(id) if mesh.triangles.len() <= FEW_TRIANGLES => {
                self.append(mesh.into(), Some(id), item)
            }
            _ => self.objects.push(Object { material, source: item.source(), ..Object::new(mesh) }),
        }
    }

    /// Adds spheres, cones, triangles or instances that need no transform.
    pub fn append(&mut self, shape: Shape, material: Option<MaterialId>, item: &Item) {
        let count = shape.item_count();
        let is_alike = |array: &Object| {
            array.source.file.as_ref().is_some_and(|file| Arc::ptr_eq(file, &item.file))
                && (array.material == PerItem::Unset) == material.is_none()
        };
        let joined = self
            .arrays
            .iter_mut()
            .rev()
            .take(OPEN_ARRAYS)
            .position(|array| is_alike(array) && join(&mut array.shape, &shape));
        let from_last = joined.unwrap_or_else(|| {
            let source = Source { line: PerItem::Each(Vec::new()), ..item.source() };
            let material = material.map_or(PerItem::Unset, |_| PerItem::Each(Vec::new()));
            self.arrays.push(Object { material, source, ..Object::new(shape) });
            0
        });
        let at = self.arrays.len() - 1 - from_last;
        let Object { material: materials, source, .. } = &mut self.arrays[at];
        if let (PerItem::Each(ids), Some(id)) = (materials, material) {
            ids.resize(ids.len() + count, id);
        }
        if let PerItem::Each(lines) = &mut source.line {
            lines.resize(lines.len() + count, item.line);
        }
    }
}

/// Adds one shape's items to another's, if they are of a kind.
fn join(array: &mut Shape, more: &Shape) -> bool {
    let parts = |mesh: &Mesh| [mesh.normals.is_empty(), mesh.uvs.is_empty(), mesh.colors.is_empty()];
    match (array, more) {
        (Shape::Spheres(all), Shape::Spheres(more)) => all.extend(more),
        (Shape::Cones { cones, capped }, Shape::Cones { cones: more, capped: also }) if capped == also => {
            cones.extend(more)
        }
        (Shape::Instances(all), Shape::Instances(more)) if Arc::ptr_eq(&all.object, &more.object) => {
            all.placements.extend(&more.placements)
        }
        (Shape::Mesh(all), Shape::Mesh(more)) if parts(all) == parts(more) => all.append(more),
        _ => return false,
    }
    true
}

/// Spheres or cones under a transform, if it keeps them round.
pub fn moved(shape: &Shape, transform: &DAffine3) -> Option<Shape> {
    // The one factor by which it scales some perpendicular unit vectors, if they stay perpendicular.
    let scale = |[a, b, along]: [DVec3; 3]| {
        let [a, b, along] = [a, b, along].map(|it| transform.transform_vector3(it));
        let (square, along) = (a.length_squared(), along.normalize_or_zero() * a.length());
        let skews = [b.length_squared() - square, a.dot(b), a.dot(along), b.dot(along)];
        skews.iter().all(|skew| skew.abs() <= 1e-9 * square).then(|| square.sqrt())
    };
    let is_moved = transform.matrix3 != DMat3::IDENTITY;
    match shape {
        Shape::Spheres(spheres) => {
            let [x, y, z] = DVec3::AXES;
            let factor = if is_moved { scale([x, y, z]).and(scale([y, z, x]))? } else { 1.0 };
            let sphere = |it: &Sphere| Sphere {
                center: transform.transform_point3(it.center),
                radius: it.radius * factor,
            };
            Some(Shape::Spheres(spheres.iter().map(sphere).collect()))
        }
        Shape::Cones { cones, capped } => {
            let cone = |it: &Cone| {
                let axis = (it.ends[1] - it.ends[0]).normalize_or(DVec3::Y);
                let (a, b) = axis.any_orthonormal_pair();
                let factor = if is_moved { scale([a, b, axis])? } else { 1.0 };
                Some(Cone {
                    ends: it.ends.map(|end| transform.transform_point3(end)),
                    radii: it.radii.map(|it| it * factor),
                })
            };
            Some(Shape::Cones { cones: cones.iter().map(cone).collect::<Option<_>>()?, capped: *capped })
        }
        _ => None,
    }
}
