//! A set of primitives with its BVH.

use fearless_simd::Simd;

use crate::bvh::{Bvh, Leaf};
use crate::id::{INSTANCE, id};
use crate::presplit::pair_triangles;
use crate::primitive::Primitives;
use crate::{Bounds, Hits};

/// Shapes and instances, ready for ray queries. A [`Builder`](crate::Builder) makes one.
///
/// The BVH is built on request. Until then, [`Isa::rasterize`](crate::Isa::rasterize) is the only query that finds
/// hits.
#[derive(Debug)]
pub struct Geometry {
    pub(crate) bvh: Bvh,
    /// The leaves that are not yet in the BVH.
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) primitives: Primitives,
    /// The largest traversal stack that any one primitive needs.
    pub(crate) inner_stack: usize,
    /// Whether incoherent rays should use stream traversal rather than packet traversal.
    pub(crate) prefers_streams: bool,
}

impl Geometry {
    /// Builds the BVH on all threads, unless it is already built.
    pub fn build_bvh(&mut self) {
        if !self.has_bvh() {
            let mut leaves = std::mem::take(&mut self.leaves);
            pair_triangles(&mut leaves);
            let are_spheres = self.primitives.spheres.len() > leaves.len() / 10 * 9;
            self.bvh = if are_spheres { Bvh::of_spheres(leaves) } else { Bvh::new(leaves) };
            self.bvh.prefetch_from(self.primitives.layouts());
        }
    }

    /// Returns true if the BVH is built.
    pub fn has_bvh(&self) -> bool {
        self.leaves.is_empty()
    }

    /// The bounding box of the BVH.
    pub fn bounds(&self) -> Bounds {
        self.bvh.bounds()
    }

    /// For the hit in one lane, returns the [`Builder::label`](crate::Builder::label) of the call that added the shape
    /// or the outermost instance, and the item's index in that call.
    pub fn origin<S: Simd>(&self, hits: &Hits<S>, lane: usize) -> (u32, usize) {
        let instance = (hits.instance[lane] & self.primitives.instance_mask()).checked_sub(1);
        let id = instance.map_or(hits.primitive[lane], |index| id(INSTANCE, index as usize));
        let (run, item) = self.primitives.run_and_item(id);
        (run.label, item)
    }

    pub(crate) fn stack_size(&self) -> usize {
        self.bvh.stack_size() + self.inner_stack
    }
}
