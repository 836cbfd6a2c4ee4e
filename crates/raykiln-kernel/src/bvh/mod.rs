//! A bounding volume hierarchy (BVH) with 16 children per node. The BVH knows only boxes and ids.

mod aabb;
mod build;
mod endpoints;
mod frustum;
mod leaf;
mod packed;
mod prefetch;
mod sah;
mod slabs;
pub mod traverse;

use fearless_simd::prelude::*;
pub use leaf::Leaf;
pub use prefetch::ArrayLayout;

use self::aabb::Aabb;
use self::endpoints::EndpointBounds;
use self::frustum::Frustum;
use self::prefetch::Prefetcher;
use self::slabs::Slabs;
use crate::id::KINDS;
use crate::lanes::{Floats, LANES, Mask, Words};
use crate::{Bounds, Vector, Vectors};

/// The bit that distinguishes a leaf id from a node index.
const LEAF: u32 = 1 << 31;

/// The padding of boxes and rays, relative to the magnitude of their coordinates. The padding covers the rounding
/// of both box tests and shape tests, so traversal is conservative.
const MARGIN: f32 = 3.0 * f32::EPSILON;

/// A node's children, in structure-of-arrays form so that one SIMD slab test covers all of them.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Node {
    /// For each axis, the minimum and the maximum planes. An unused slot has an inverted box.
    planes: [[[f32; LANES]; 2]; 3],
    children: [u32; LANES],
}

impl Node {
    /// The minimum (`side` 0) or maximum (`side` 1) corners of the children.
    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, side: usize) -> Vectors<S> {
        let [x, y, z] = &self.planes;
        Vector::new(
            Floats::load_array_ref(simd, &x[side]),
            Floats::load_array_ref(simd, &y[side]),
            Floats::load_array_ref(simd, &z[side]),
        )
    }
}

/// Chunk number `index` of `count` equal chunks.
pub fn chunk<T>(all: &[T], [index, count]: [usize; 2]) -> &[T] {
    all.chunks(all.len().div_ceil(count).max(1)).nth(index).unwrap_or_default()
}

/// The BVH. The first node has the root as its only child, so that every box, even the root's, is stored in a
/// parent.
#[derive(Debug)]
pub struct Bvh {
    nodes: Vec<Node>,
    bounds: Aabb,
    levels: usize,
    prefetcher: Option<Prefetcher>,
}

impl Bvh {
    /// A node with no children.
    const EMPTY: u32 = 1;
    const ROOT: u32 = 2;

    /// Enables prefetching, given the primitive array for each kind of leaf.
    pub fn prefetch_from(&mut self, leaves: [ArrayLayout; KINDS]) {
        self.prefetcher = Prefetcher::new(&self.nodes, leaves);
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.into()
    }

    /// Calls `visit` for each node in a [`chunk`] of the nodes, with the ids, the corners and the mask of the
    /// node's leaves.
    #[inline(always)]
    pub fn each_leaf<S: Simd>(
        &self,
        simd: S,
        index: [usize; 2],
        mut visit: impl FnMut(Words<S>, [Vectors<S>; 2], Mask<S>),
    ) {
        for node in chunk(&self.nodes, index) {
            let children = Words::load_array_ref(simd, &node.children);
            visit(children & !LEAF, [node.corners(simd, 0), node.corners(simd, 1)], children.simd_ge(LEAF));
        }
    }

    /// The low bits that can hold the index of any node.
    #[inline(always)]
    fn index_mask(&self) -> u32 {
        (self.nodes.len().next_power_of_two() - 1) as u32
    }

    /// The id and the box of every leaf.
    pub fn leaves(&self) -> impl Iterator<Item = (u32, Bounds)> {
        self.nodes.iter().flat_map(|node| {
            (0..LANES).filter(|&slot| node.children[slot] >= LEAF).map(|slot| {
                let [min, max] =
                    [0, 1].map(|side| node.planes.each_ref().map(|planes| planes[side][slot]).into());
                (node.children[slot] & !LEAF, Aabb { min, max }.into())
            })
        })
    }

    /// The maximum number of entries on a traversal stack.
    pub fn stack_size(&self) -> usize {
        (1 + self.levels) * LANES
    }
}
