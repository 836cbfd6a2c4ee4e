//! A bounding volume hierarchy with sixteen children a node. It sees only boxes and ids.

mod aabb;
mod beam;
mod build;

mod slabs;
mod split;
mod swarm;
mod sweep;
mod visits;
mod walk;

pub use build::Leaf;
use fearless_simd::prelude::*;
pub use swarm::{RAYS, Swarm};
pub use sweep::{Pending, Sweep};
pub use visits::Visits;
pub use walk::Walk;

pub use self::aabb::Aabb;
use crate::Bounds;
use crate::lanes::{self, Floats, LANES};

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

/// The hierarchy. The first node has the root as its only child, so that every box is some child's.
#[derive(Clone, Debug)]
pub struct Bvh {
    nodes: Vec<Node>,
    bounds: Aabb,
    levels: usize,
}

impl Bvh {
    /// A node with no children.
    const EMPTY: u32 = 1;
    const ROOT: u32 = 2;
    pub fn bounds(&self) -> Bounds {
        self.bounds.into()
    }

    /// Visits the id and box of each leaf in one of `shares` parts of the hierarchy.
    pub fn each_leaf(&self, share: usize, shares: usize, mut visit: impl FnMut(u32, Aabb)) {
        for node in self.nodes.chunks(self.nodes.len().div_ceil(shares)).nth(share).unwrap_or_default() {
            for (slot, child) in node.children.into_iter().enumerate().filter(|&(_, child)| child >= LEAF) {
                let [min, max] =
                    [0, 1].map(|side| glam::Vec3A::from([0, 1, 2].map(|axis| node.planes[axis][side][slot])));
                visit(child - LEAF, Aabb { min, max });
            }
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
