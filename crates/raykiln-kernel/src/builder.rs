//! Collects shapes into a geometry, rounding them to `f32` where that is accurate enough.

use std::mem::take;
use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;

use crate::bvh::{Bvh, Leaf};
use crate::huge_pages;
use crate::id::{FILTERED, INSTANCE, PRECISE, id};
use crate::instance::Instance;
use crate::precise::{HUGE_RATIO, Precise, is_huge};
use crate::presplit::presplit_thin_cones;
use crate::primitive::{Filtered, Primitives, Run, Storage, Tagged};
use crate::{Bounds, CsgFilter, FAR, Geometry, Placement, Plane, Primitive, Shape, Tag};

/// The minimum number of items that is worth a parallel task.
const ITEMS_PER_TASK: usize = 512;

/// The items of one call that were skipped because they are degenerate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// The number of skipped items.
    pub count: usize,
    /// The index of the first skipped item.
    pub first: Option<usize>,
}

impl Skipped {
    fn add(&mut self, item: usize) {
        self.count += 1;
        self.first.get_or_insert(item);
    }
}

/// Collects shapes and instances into a [`Geometry`], on all threads. The limit is 2²⁷ primitives of each kind.
#[derive(Debug, Default)]
pub struct Builder {
    /// The label that [`Geometry::origin`] returns for everything added after this field is set.
    pub label: u32,
    /// The value of [`TriangleHits::mesh`](crate::TriangleHits::mesh) for the triangles added after this field is set.
    pub mesh: u32,
    primitives: Primitives,
    /// The largest traversal stack that any one primitive needs.
    inner_stack: usize,
    leaves: Vec<Leaf>,
}

impl Builder {
    /// Reserves room for spheres, cones, flat triangles and smooth triangles. Growing the arrays gradually would
    /// copy them and leave equally large holes in the heap.
    pub fn with_capacity([spheres, cones, triangles, smooth_triangles]: [usize; 4]) -> Self {
        let primitives = Primitives {
            spheres: huge_pages::with_capacity(spheres),
            cones: huge_pages::with_capacity(cones),
            triangles: huge_pages::with_capacity(triangles),
            smooth_triangles: huge_pages::with_capacity(smooth_triangles),
            ..Primitives::default()
        };
        let leaves = Vec::with_capacity(spheres + cones + triangles + smooth_triangles);
        Self { primitives, leaves, ..Self::default() }
    }

    /// Adds `count` shapes. `item` makes each shape from its index, and returns `None` for a degenerate one.
    pub fn add<P: Primitive>(
        &mut self,
        count: usize,
        item: impl Fn(usize) -> Option<(P, Tag)> + Sync,
    ) -> Skipped {
        let first_leaf = self.leaves.len();
        let first_id = id(P::KIND, P::array(&mut self.primitives).len());
        self.start_run(first_id, 0);
        fill(P::array(&mut self.primitives), &mut self.leaves, P::KIND, count, |index| {
            let Some(((shape, bounds), tag)) = item(index).map(|(shape, tag)| (shape.rounded(), tag)) else {
                return (Tagged::default(), Bounds::EMPTY);
            };
            match P::KIND {
                // A plane has no edges to round, so its error does not depend on its size.
                Plane::KIND => (Tagged::new(shape, tag, 0.0), bounds),
                _ if is_huge(bounds) => (Tagged::default(), Bounds::EMPTY),
                _ => (Tagged::new(shape, tag, extent(bounds) as f32), bounds),
            }
        });
        let mut skipped = Skipped::default();
        for index in 0..count {
            if self.leaves[first_leaf + index].is_empty() {
                match item(index) {
                    None => skipped.add(index),
                    Some((shape, tag)) => self.add_huge(shape.into(), tag, index),
                }
            }
        }
        skipped
    }

    /// Adds `count` shapes under a transform that may stretch or shear them. They are intersected in `f64`. A triangle
    /// stays a triangle, so transform its vertices instead: its shading attributes would ignore `transform`.
    pub fn add_transformed<P: Into<Shape>>(
        &mut self,
        transform: DAffine3,
        count: usize,
        item: impl Fn(usize) -> Option<(P, Tag)>,
    ) -> Skipped {
        let mut skipped = Skipped::default();
        for index in 0..count {
            let added =
                item(index).and_then(|(shape, tag)| self.add_precise(shape.into(), transform, tag, index));
            if added.is_none() {
                skipped.add(index);
            }
        }
        skipped
    }

    /// Applies a CSG filter to every primitive that `add` adds.
    pub fn filtered<T>(&mut self, filter: &CsgFilter, add: impl FnOnce(&mut Self) -> T) -> T {
        let first_leaf = self.leaves.len();
        let added = add(self);
        if filter.keeps_all() {
            return added;
        }

        let Primitives { filtered, filters, .. } = &mut self.primitives;
        for leaf in &mut self.leaves[first_leaf..] {
            let original = Filtered { id: leaf.id(), filter: filters.len() as u32 };
            *leaf = Leaf::new(id(FILTERED, filtered.len()), leaf.bounds().intersection(filter.bounds));
            filtered.push(original);
        }
        filters.push(filter.clone());
        self.inner_stack = self.inner_stack.max(filter.stack_size());
        added
    }

    /// Adds `count` instances of one geometry.
    pub fn add_instances(
        &mut self,
        geometry: &Arc<Geometry>,
        count: usize,
        item: impl Fn(usize) -> (Option<Placement>, Tag) + Sync,
    ) -> Skipped {
        self.inner_stack = self.inner_stack.max(geometry.stack_size());
        let first_leaf = self.leaves.len();
        self.start_run(id(INSTANCE, self.primitives.instances.len()), 0);
        fill(&mut self.primitives.instances, &mut self.leaves, INSTANCE, count, |index| {
            let (placement, tag) = item(index);
            let (shape, bounds) = Instance::new(geometry, placement);
            (Tagged::new(shape, tag, 0.0), bounds)
        });
        let mut skipped = Skipped::default();
        (0..count)
            .filter(|index| self.leaves[first_leaf + index].is_empty())
            .for_each(|index| skipped.add(index));
        skipped
    }

    fn start_run(&mut self, first_id: u32, first_item: usize) {
        self.primitives.runs.push(Run { first_id, first_item, label: self.label, mesh: self.mesh });
    }

    fn add_huge(&mut self, shape: Shape, tag: Tag, item: usize) {
        // An `f32` neighbor rounds the shared edge, so overlap the neighbor by more than that rounding. The
        // neighbor across a huge edge is also in `f64`, and needs almost no overlap.
        let margin = |edge: Bounds| {
            let magnitude =
                if is_huge(edge) { 0.0 } else { edge.min.abs().max(edge.max.abs()).max_element() };
            (HUGE_RATIO + magnitude) * f64::from(8.0 * f32::EPSILON)
        };
        let shape = match shape {
            Shape::Triangle(triangle) => Shape::Triangle(triangle.grown(margin)),
            Shape::SmoothTriangle(triangle) => Shape::SmoothTriangle(triangle.grown(margin)),
            other => other,
        };
        self.add_precise(shape, DAffine3::IDENTITY, tag, item);
    }

    fn add_precise(&mut self, shape: Shape, transform: DAffine3, tag: Tag, item: usize) -> Option<()> {
        let (shape, bounds) = Precise::new(shape, transform)?;
        // An unbounded shape has no size that contributes to the error.
        let extent = if extent(bounds) < FAR.into() {
            (extent(bounds) * f64::EPSILON) as f32 / f32::EPSILON
        } else {
            0.0
        };
        let id = id(PRECISE, self.primitives.precise.len());
        self.start_run(id, item);
        self.leaves.push(Leaf::new(id, bounds));
        self.primitives.precise.push(Tagged::new(shape, tag, extent));
        Some(())
    }

    /// Returns the geometry with its BVH built.
    pub fn finish(self) -> Geometry {
        let mut geometry = self.finish_without_bvh();
        geometry.build_bvh();
        geometry
    }

    /// Returns the geometry without a BVH, which is enough for rasterization.
    pub fn finish_without_bvh(mut self) -> Geometry {
        presplit_thin_cones(&mut self.leaves, &self.primitives);
        self.leaves.retain(|leaf| !leaf.is_empty());
        self.primitives.runs.sort_by_key(|run| run.first_id);
        let Self { leaves, primitives, inner_stack, .. } = self;
        let bvh = Bvh::new(Vec::new());
        let prefers_streams = primitives.prefers_streams();
        Geometry { bvh, leaves, primitives, inner_stack, prefers_streams }
    }
}

/// Appends `count` primitives and their leaves, in order.
fn fill<P: Send>(
    array: &mut Vec<P>,
    leaves: &mut Vec<Leaf>,
    kind: u32,
    count: usize,
    item: impl Fn(usize) -> (P, Bounds) + Sync,
) {
    let first = array.len();
    let with_leaf = |index| {
        let (primitive, bounds) = item(index);
        (primitive, Leaf::new(id(kind, first + index), bounds))
    };
    let mut both = (take(array), take(leaves));
    both.par_extend((0..count).into_par_iter().with_min_len(ITEMS_PER_TASK).map(with_leaf));
    (*array, *leaves) = both;
}

#[inline]
fn extent(bounds: Bounds) -> f64 {
    (bounds.max - bounds.min).max_element()
}
