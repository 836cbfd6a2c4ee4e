//! Rough boxes of a scene's items, by which to aim a camera or choose coordinates.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{Bounds, Cone, Object, Operation, Shape};

/// How many neighbouring items are passed over at once.
const RUN: usize = 64;

/// Fewer runs than this do not repay waking another thread.
const RUNS_PER_TASK: usize = 16;

/// Something to find out from the boxes of many items.
trait Measure: Sync {
    type Result: Send + Sync;

    fn of(&self, bounds: Bounds) -> Self::Result;
    fn merge(&self, earlier: Self::Result, later: Self::Result) -> Self::Result;
    /// Whether any box within `bounds` could.
    fn may_change(&self, result: &Self::Result, bounds: Bounds) -> bool;
}

struct Union;

impl Measure for Union {
    type Result = Bounds;

    fn of(&self, bounds: Bounds) -> Bounds {
        bounds
    }

    fn merge(&self, earlier: Bounds, later: Bounds) -> Bounds {
        earlier.union(later)
    }

    fn may_change(&self, result: &Bounds, bounds: Bounds) -> bool {
        result.union(bounds) != *result
    }
}

struct Least<F, G> {
    key: F,
    bound: G,
}

impl<K: PartialOrd + Send + Sync, F: Fn(Bounds) -> K + Sync, G: Fn(Bounds) -> K + Sync> Measure
    for Least<F, G>
{
    type Result = (K, Bounds);

    fn of(&self, bounds: Bounds) -> (K, Bounds) {
        ((self.key)(bounds), bounds)
    }

    fn merge(&self, earlier: (K, Bounds), later: (K, Bounds)) -> (K, Bounds) {
        if later.0 < earlier.0 { later } else { earlier }
    }

    fn may_change(&self, result: &(K, Bounds), bounds: Bounds) -> bool {
        (self.bound)(bounds) <= result.0
    }
}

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
        self.reduce(object, transform, &Union).unwrap_or(Bounds::EMPTY)
    }

    /// The box of the first item with the least `key`. Given any box, `bound` must be at most the key of
    /// every box within it.
    pub fn least<K: PartialOrd + Send + Sync>(
        &mut self,
        objects: &[Object],
        key: impl Fn(Bounds) -> K + Sync,
        bound: impl Fn(Bounds) -> K + Sync,
    ) -> Option<Bounds> {
        let least = Least { key, bound };
        let each = objects.iter().filter_map(|object| self.reduce(object, object.transform, &least));
        Some(each.reduce(|a, b| least.merge(a, b))?.1)
    }

    /// Measures each item that has any size, and merges the results in order.
    fn reduce<M: Measure>(&mut self, object: &Object, transform: DAffine3, measure: &M) -> Option<M::Result> {
        match self.confinement(object) {
            Some(confined) => Some(measure.of(confined.transformed(&transform))),
            None => self.reduce_items(object, transform, measure),
        }
    }

    fn reduce_items<M: Measure>(
        &mut self,
        object: &Object,
        transform: DAffine3,
        measure: &M,
    ) -> Option<M::Result> {
        let merge = |a, b| measure.merge(a, b);
        let shared = match &object.shape {
            Shape::Solid(Operation::Difference, operands) => {
                return self.reduce(operands.first()?, transform * operands[0].transform, measure);
            }
            Shape::Group(members) | Shape::Solid(Operation::Union, members) => {
                return members
                    .iter()
                    .filter_map(|member| self.reduce(member, transform * member.transform, measure))
                    .reduce(merge);
            }
            Shape::Instances(instances) => self.shared(&instances.object),
            _ => Bounds::EMPTY,
        };
        let (count, is_moved) = (object.shape.item_count(), transform != DAffine3::IDENTITY);
        let placed = |bounds: Bounds| if is_moved { bounds.transformed(&transform) } else { bounds };
        let item = |index: usize| {
            let bounds = placed(item_bounds(&object.shape, index, shared));
            bounds.min.cmplt(bounds.max).any().then(|| measure.of(bounds))
        };
        if count <= RUN {
            return (0..count).filter_map(item).reduce(merge);
        }
        // A few items give a result that most runs of neighbours, by their common box, cannot change.
        let sample = (0..count).step_by(count.isqrt()).filter_map(item).reduce(merge);
        let run = |run: usize| {
            let items = run * RUN..count.min((run + 1) * RUN);
            let matters =
                |sample| measure.may_change(sample, placed(run_bounds(&object.shape, items.clone(), shared)));
            sample.as_ref().is_none_or(matters).then(|| items.filter_map(item).reduce(merge))?
        };
        let runs = (0..count.div_ceil(RUN)).into_par_iter().with_min_len(RUNS_PER_TASK);
        runs.filter_map(run).reduce_with(merge).into_iter().chain(sample).reduce(merge)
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
        let own = self.reduce_items(object, DAffine3::IDENTITY, &Union);
        Some(own.map_or(walled, |own| own.intersection(walled))).filter(|bounds| !bounds.is_empty())
    }

    fn shared(&mut self, object: &Arc<Object>) -> Bounds {
        let address = Arc::as_ptr(object).addr();
        let bounds = self.shared.get(&address).copied().unwrap_or_else(|| self.bounds(object));
        self.shared.insert(address, bounds);
        bounds
    }
}

/// A box around some items, which need not be tight.
fn run_bounds(shape: &Shape, items: Range<usize>, shared: Bounds) -> Bounds {
    let around_ends = |Cone { ends: [a, b], radii }: &Cone| {
        Bounds { min: a.min(*b), max: a.max(*b) }.grown(radii[0].max(radii[1]))
    };
    match shape {
        Shape::Cones { cones, .. } => cones[items].iter().map(around_ends).fold(Bounds::EMPTY, Bounds::union),
        _ => items.map(|index| item_bounds(shape, index, shared)).fold(Bounds::EMPTY, Bounds::union),
    }
}

/// `shared` is the box of what a set of instances copies.
#[inline(always)]
fn item_bounds(shape: &Shape, index: usize, shared: Bounds) -> Bounds {
    match shape {
        Shape::Spheres(spheres) => Bounds::around(spheres[index].center, DVec3::splat(spheres[index].radius)),
        Shape::Cones { cones, .. } => {
            let ([base, apex], [base_radius, apex_radius]) = (cones[index].ends, cones[index].radii);
            let axis = (apex - base).normalize_or_zero();
            Bounds::of_circle(base, axis, base_radius).union(Bounds::of_circle(apex, axis, apex_radius))
        }
        Shape::Mesh(mesh) => {
            let ([a, b, c], vertex) = (mesh.triangles[index], |at: u32| mesh.vertices[at as usize]);
            Bounds::of_triangle([vertex(a), vertex(b), vertex(c)])
        }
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
