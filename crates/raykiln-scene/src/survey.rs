//! Rough boxes of a scene's items, by which to aim a camera or choose coordinates.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{Bounds, Object, Operation, Shape};

/// Fewer items than this do not repay waking another thread.
const ITEMS_PER_TASK: usize = 1024;

/// Measures valid objects, and each shared one only once. Planes and open quadrics have no box, and are
/// passed over unless a clip or an intersection gives them one.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    shared: HashMap<usize, Bounds>,
}

impl Survey {
    /// A box around an object, in the coordinates of whatever holds it.
    pub fn bounds(&mut self, object: &Object) -> Bounds {
        self.bounds_through(object, object.transform)
    }

    /// A box around some objects. It is empty if none has a size.
    pub fn bounds_of_all(&mut self, objects: &[Object]) -> Bounds {
        objects.iter().map(|object| self.bounds(object)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box around an object under another transform than its own.
    pub fn bounds_through(&mut self, object: &Object, transform: DAffine3) -> Bounds {
        self.reduce(object, transform, &std::convert::identity, &Bounds::union).unwrap_or(Bounds::EMPTY)
    }

    /// The box of the first item with the least key.
    pub fn least<K: PartialOrd + Send>(
        &mut self,
        objects: &[Object],
        key: impl Fn(Bounds) -> K + Sync,
    ) -> Option<Bounds> {
        let keyed = |bounds| (key(bounds), bounds);
        let lesser = |a: (K, Bounds), b: (K, Bounds)| if b.0 < a.0 { b } else { a };
        let each = objects.iter().filter_map(|object| self.reduce(object, object.transform, &keyed, &lesser));
        Some(each.reduce(lesser)?.1)
    }

    /// Maps the box of each item that has any size, and merges the results in order.
    fn reduce<T: Send>(
        &mut self,
        object: &Object,
        transform: DAffine3,
        map: &(impl Fn(Bounds) -> T + Sync),
        merge: &(impl Fn(T, T) -> T + Sync),
    ) -> Option<T> {
        match self.confinement(object) {
            Some(confined) => Some(map(confined.transformed(&transform))),
            None => self.reduce_items(object, transform, map, merge),
        }
    }

    fn reduce_items<T: Send>(
        &mut self,
        object: &Object,
        transform: DAffine3,
        map: &(impl Fn(Bounds) -> T + Sync),
        merge: &(impl Fn(T, T) -> T + Sync),
    ) -> Option<T> {
        let shared = match &object.shape {
            Shape::Solid(Operation::Difference, operands) => {
                return self.reduce(operands.first()?, transform * operands[0].transform, map, merge);
            }
            Shape::Group(members) | Shape::Solid(Operation::Union, members) => {
                return members
                    .iter()
                    .filter_map(|member| self.reduce(member, transform * member.transform, map, merge))
                    .reduce(merge);
            }
            Shape::Instances(instances) => self.shared(&instances.object),
            _ => Bounds::EMPTY,
        };
        let is_moved = transform != DAffine3::IDENTITY;
        let item = |index: usize| {
            let bounds = item_bounds(&object.shape, index, shared);
            let bounds = if is_moved { bounds.transformed(&transform) } else { bounds };
            bounds.min.cmplt(bounds.max).any().then(|| map(bounds))
        };
        let count = object.shape.item_count();
        let task =
            |task: usize| (task * ITEMS_PER_TASK..count).take(ITEMS_PER_TASK).filter_map(item).reduce(merge);
        (0..count.div_ceil(ITEMS_PER_TASK)).into_par_iter().filter_map(task).reduce_with(merge)
    }

    /// The box that an intersection lies in, or that clips keep a shape to.
    fn confinement(&mut self, object: &Object) -> Option<Bounds> {
        let operands = if let Shape::Solid(Operation::Intersection, operands) = &object.shape {
            &operands[..]
        } else {
            &[]
        };
        let walls =
            object.clips.iter().filter(|clip| clip.keeps_inside).map(|clip| &clip.solid).chain(operands);
        let walled = walls
            .map(|wall| self.bounds(wall))
            .filter(|bounds| !bounds.is_empty())
            .reduce(Bounds::intersection)?;
        let own = self.reduce_items(object, DAffine3::IDENTITY, &std::convert::identity, &Bounds::union);
        Some(own.map_or(walled, |own| own.intersection(walled))).filter(|bounds| !bounds.is_empty())
    }

    fn shared(&mut self, object: &Arc<Object>) -> Bounds {
        let address = Arc::as_ptr(object).addr();
        let bounds = self.shared.get(&address).copied().unwrap_or_else(|| self.bounds(object));
        self.shared.insert(address, bounds);
        bounds
    }
}

/// `shared` is the box of what a set of instances copies.
#[inline]
fn item_bounds(shape: &Shape, index: usize, shared: Bounds) -> Bounds {
    match shape {
        Shape::Spheres(spheres) => Bounds::around(spheres[index].center, DVec3::splat(spheres[index].radius)),
        Shape::Cones { cones, .. } => {
            let ([base, apex], [base_radius, apex_radius]) = (cones[index].ends, cones[index].radii);
            let axis = (apex - base).normalize_or_zero();
            Bounds::of_circle(base, axis, base_radius).union(Bounds::of_circle(apex, axis, apex_radius))
        }
        Shape::Mesh(mesh) => Bounds::of_triangle(mesh.triangles[index].map(|at| mesh.vertices[at as usize])),
        Shape::Box(bounds) => *bounds,
        Shape::Ring(ring) => Bounds::of_circle(ring.center, ring.normal.normalize_or_zero(), ring.radius),
        Shape::Torus(torus) => {
            Bounds::of_circle(torus.center, torus.axis.normalize_or_zero(), torus.radius).grown(torus.tube)
        }
        Shape::Instances(instances) => shared.transformed(&instances.placements[index]),
        Shape::Quadric(quadric) => quadric.ellipsoid_bounds().unwrap_or(Bounds::EMPTY),
        Shape::Plane(_) | Shape::Group(_) | Shape::Solid(..) => Bounds::EMPTY,
    }
}
