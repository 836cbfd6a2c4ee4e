//! A bounding volume hierarchy with sixteen children a node. It sees only boxes and ids.

mod aabb;
mod beam;
mod build;
mod leaf;
mod prefetch;
mod reach;
mod slabs;
mod split;
mod swarm;
mod sweep;
mod visits;
mod walk;

use fearless_simd::prelude::*;
pub use leaf::Leaf;
pub use prefetch::Shelf;
pub use swarm::Swarm;
pub use sweep::{Pending, Sweep};
pub use visits::{RAYS, Visits};
pub use walk::Walk;

use self::aabb::Aabb;
use self::prefetch::Prefetcher;
use crate::id::KINDS;
use crate::lanes::{self, Floats, LANES, Mask, Words};
use crate::{Bounds, Vector, Vectors};

/// The bit that tells a leaf's id from a node's index.
const LEAF: u32 = 1 << 31;

/// The margin, relative to the magnitude of their coordinates, by which boxes and rays are widened.
/// It covers the rounding of box tests and shape tests alike, so no box hides a hit.
const MARGIN: f32 = 3.0 * f32::EPSILON;

/// Children, stored plane by plane so that one vector step tests them all.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Node {
    /// For each axis, the low planes and the high ones. An unused slot is inside out.
    planes: [[[f32; LANES]; 2]; 3],
    children: [u32; LANES],
}

impl Node {
    /// The low or the high corners of the children.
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

/// One of `shares` even parts.
pub fn part<T>(all: &[T], [share, shares]: [usize; 2]) -> &[T] {
    all.chunks(all.len().div_ceil(shares).max(1)).nth(share).unwrap_or_default()
}

/// The hierarchy. The first node has the root as its only child, so that every box is some child's.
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

    /// Tells it where what its leaves of each kind stand for lies in memory.
    pub fn prefetch_from(&mut self, leaves: [Shelf; KINDS]) {
        self.prefetcher = Prefetcher::new(&self.nodes, leaves);
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.into()
    }

    /// Visits the leaves of each node in a [`part`] of the hierarchy: their ids, corners and lanes.
    #[inline(always)]
    pub fn each_leaf<S: Simd>(
        &self,
        simd: S,
        share: [usize; 2],
        mut visit: impl FnMut(Words<S>, [Vectors<S>; 2], Mask<S>),
    ) {
        for node in part(&self.nodes, share) {
            let children = Words::load_array_ref(simd, &node.children);
            visit(children & !LEAF, [node.corners(simd, 0), node.corners(simd, 1)], children.simd_ge(LEAF));
        }
    }

    /// The most entries that a walk puts on its stack.
    pub fn stack_size(&self) -> usize {
        (1 + self.levels) * LANES
    }
}

/// Keys in the order of `nearness`, which the number of each lane in their low bits keeps from tying. A
/// child's place on a stack is the number of others with a greater key.
#[inline(always)]
fn rank_farthest_first<S: Simd>(nearness: Floats<S>) -> Floats<S> {
    Floats::from_bits(nearness.to_bits() & !(LANES as u32 - 1) | lanes::lane_numbers(nearness.token()))
}
