//! Rough boxes of a scene's items, in `f64`, from which to choose working coordinates.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use raykiln_kernel::Bounds;
use raykiln_scene::{Object, Shape};
use rayon::prelude::*;

/// Fewer items than this do not repay waking another thread.
const ITEMS_PER_TASK: usize = 1024;

/// Remembers the boxes of shared objects, so that each is measured once.
#[derive(Default)]
pub struct Survey {
    shared: HashMap<*const Object, Bounds>,
}

impl Survey {
    /// The box of a shared object.
    pub fn bounds(&mut self, object: &Arc<Object>) -> Bounds {
        if let Some(&bounds) = self.shared.get(&Arc::as_ptr(object)) {
            return bounds;
        }
        let bounds = self
            .reduce(object, DAffine3::IDENTITY, &|bounds| bounds, &Bounds::union)
            .unwrap_or(Bounds::EMPTY);
        self.shared.insert(Arc::as_ptr(object), bounds);
        bounds
    }

    /// The box of the first item with the least key.
    pub fn least<K: PartialOrd + Send>(
        &mut self,
        objects: &[Object],
        key: impl Fn(Bounds) -> K + Sync,
    ) -> Option<Bounds> {
        let keyed = |bounds| (key(bounds), bounds);
        let lesser = |a: (K, Bounds), b: (K, Bounds)| if b.0 < a.0 { b } else { a };
        let each =
            objects.iter().filter_map(|object| self.reduce(object, DAffine3::IDENTITY, &keyed, &lesser));
        Some(each.reduce(lesser)?.1)
    }

    /// Maps the box of each item that has any size, and merges the results in order.
    fn reduce<T: Send>(
        &mut self,
        object: &Object,
        outer: DAffine3,
        map: &(impl Fn(Bounds) -> T + Sync),
        merge: &(impl Fn(T, T) -> T + Sync),
    ) -> Option<T> {
        let transform = outer * object.transform;
        let shared = match &object.shape {
            Shape::Group(members) => {
                return members
                    .iter()
                    .filter_map(|member| self.reduce(member, transform, map, merge))
                    .reduce(merge);
            }
            Shape::Instances(instances) => self.bounds(&instances.object),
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
}

/// `shared` is the box of what a set of instances copies.
#[inline]
fn item_bounds(shape: &Shape, index: usize, shared: Bounds) -> Bounds {
    let ball = |center, radius| Bounds::around(center, DVec3::splat(radius));
    match shape {
        Shape::Spheres(spheres) => ball(spheres[index].center, spheres[index].radius),
        Shape::Cones(cones) => {
            let cone = cones[index];
            ball(cone.ends[0], cone.radii[0]).union(ball(cone.ends[1], cone.radii[1]))
        }
        Shape::Mesh(mesh) => Bounds::of_triangle(mesh.triangles[index].map(|at| mesh.vertices[at as usize])),
        Shape::Instances(instances) => shared.transformed(&instances.placements[index]),
        Shape::Group(_) => Bounds::EMPTY,
    }
}
