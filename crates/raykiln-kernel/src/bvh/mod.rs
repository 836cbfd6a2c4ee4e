//! A bounding volume hierarchy with sixteen children a node. It sees only boxes and ids.

mod aabb;
mod beam;
mod build;
mod shortlist;
mod split;
mod walk;

pub use build::Leaf;
pub use shortlist::Shortlist;
pub use walk::Walk;

pub use self::aabb::Aabb;
use crate::Bounds;
use crate::lanes::LANES;

/// The bit that tells a leaf's id from a node's index.
const LEAF: u32 = 1 << 31;

/// The margin, relative to the magnitude of their coordinates, by which boxes and rays are widened.
/// It covers the rounding of box tests and shape tests alike, so no box hides a hit.
const MARGIN: f32 = 3.0 * f32::EPSILON;

/// Children, stored plane by plane so that one vector step tests them all.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Node {
    /// The lowest x, y and z, then the highest. An unused slot is inside out.
    planes: [[f32; LANES]; 6],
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
    pub fn bounds(&self) -> Bounds {
        self.bounds.into()
    }

    /// Visits the id and box of each leaf in one of `shares` parts of the hierarchy.
    pub fn each_leaf(&self, share: usize, shares: usize, mut visit: impl FnMut(u32, Aabb)) {
        for node in self.nodes.chunks(self.nodes.len().div_ceil(shares)).nth(share).unwrap_or_default() {
            for (slot, child) in node.children.into_iter().enumerate().filter(|&(_, child)| child >= LEAF) {
                let [min, max] = [0, 3]
                    .map(|first| glam::Vec3A::from([0, 1, 2].map(|axis| node.planes[first + axis][slot])));
                visit(child - LEAF, Aabb { min, max });
            }
        }
    }

    /// The most entries that a walk puts on its stack.
    pub fn stack_size(&self) -> usize {
        (1 + self.levels) * LANES
    }
}
