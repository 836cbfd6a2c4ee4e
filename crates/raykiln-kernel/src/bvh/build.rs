//! Top-down BVH construction, one level at a time, with the nodes of each level built in parallel.

use std::mem::take;

use rayon::prelude::*;

use super::sah::{Cluster, split};
use super::{Aabb, Bvh, LEAF, Leaf, Node, packed};
use crate::huge_pages;
use crate::lanes::LANES;

/// A leaf with more than this fraction of its node's surface area is separated from the rest at once. Otherwise a
/// large primitive, such as a floor, would inflate every node on the path down to it.
const OVERSIZED_AREA: f32 = 0.25;
const MAX_OVERSIZED: usize = 4;

/// The minimum number of leaves that is worth a parallel task.
const LEAVES_PER_TASK: usize = 1024;

/// With this many leaves, saving memory matters more than building a whole level in parallel.
const MANY_LEAVES: usize = 1 << 21;

/// Returns the node over a cluster, and the child clusters in its first slots, which still need nodes of their own.
type BuildNode = fn(Cluster) -> (Node, Vec<Cluster>);

impl Bvh {
    /// Builds a BVH. No leaf may be empty.
    pub fn new(leaves: Vec<Leaf>) -> Self {
        Self::build(leaves, Node::build)
    }

    /// As [`Bvh::new`], for leaves that are mostly spheres. If there are very many, the lowest levels are [`packed`].
    pub fn of_spheres(leaves: Vec<Leaf>) -> Self {
        let build_node = if leaves.len() < MANY_LEAVES { Node::build } else { Node::build_packed };
        Self::build(leaves, build_node)
    }

    fn build(mut leaves: Vec<Leaf>, build_node: BuildNode) -> Self {
        let count = leaves.len();
        let start = leaves.as_ptr().addr();
        let root = Cluster::new(&mut leaves);
        let mut bvh = Self {
            nodes: huge_pages::with_capacity(3 + count / 6),
            bounds: root.bounds,
            levels: 0,
            prefetcher: None,
        };
        bvh.nodes.extend([Node::UNUSED; 2]);
        bvh.nodes[0].set_box(0, root.bounds);
        bvh.nodes[0].children[0] = Self::ROOT;
        if count < MANY_LEAVES {
            bvh.levels = bvh.build_subtree(root, build_node);
            return bvh;
        }
        // Build the root's subtrees from the last to the first, and free each subtree's leaves when it is done.
        let (node, branches) = Node::build(root);
        let offset = |branch: &Cluster| (branch.leaves.as_ptr().addr() - start) / size_of::<Leaf>();
        let mut branches = Vec::from_iter(
            branches.iter().enumerate().map(|(slot, branch)| (offset(branch), branch.leaves.len(), slot)),
        );
        branches.sort_unstable();
        bvh.nodes.push(node);
        for (first, length, slot) in branches.into_iter().rev() {
            bvh.nodes[Self::ROOT as usize].children[slot] = bvh.nodes.len() as u32;
            bvh.levels = bvh
                .levels
                .max(1 + bvh.build_subtree(Cluster::new(&mut leaves[first..][..length]), build_node));
            leaves.truncate(first);
            leaves.shrink_to_fit();
        }
        bvh
    }

    /// Appends the subtree over a cluster, and returns its depth.
    fn build_subtree(&mut self, top: Cluster, build_node: BuildNode) -> usize {
        let leaf_count = top.leaves.len();
        let mut level = vec![top];
        let mut levels = 0;
        while !level.is_empty() {
            let first = self.nodes.len();
            let nodes_per_task = (LEAVES_PER_TASK * level.len()).div_ceil(leaf_count.max(1));
            let mut built = (take(&mut self.nodes), Vec::new());
            built.par_extend(level.into_par_iter().with_min_len(nodes_per_task).map(build_node));
            (self.nodes, level) = (built.0, Vec::new());

            let next_level = self.nodes.len();
            for (node, clusters) in self.nodes[first..].iter_mut().zip(built.1) {
                for (slot, cluster) in clusters.into_iter().enumerate() {
                    node.children[slot] = (next_level + level.len()) as u32;
                    level.push(cluster);
                }
            }
            levels += 1;
        }
        levels
    }
}

/// A node under construction. Leaves fill its slots from the last one down, and inner children take the first
/// slots.
struct NodeBuilder {
    node: Node,
    free_slots: usize,
}

impl NodeBuilder {
    fn add_leaves(&mut self, leaves: &[Leaf]) {
        for leaf in leaves {
            self.free_slots -= 1;
            self.node.set_box(self.free_slots, leaf.aabb());
            self.node.children[self.free_slots] = LEAF | leaf.id();
        }
    }
}

impl Node {
    const UNUSED: Self = {
        let (low, high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        Self { planes: [[low, high]; 3], children: [0; LANES] }
    };

    fn set_box(&mut self, slot: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.planes[axis][0][slot] = bounds.min[axis];
            self.planes[axis][1][slot] = bounds.max[axis];
        }
    }

    /// A [`BuildNode`] that saves memory.
    fn build_packed(cluster: Cluster) -> (Self, Vec<Cluster>) {
        if !(LANES + 1..=packed::MAX_LEAVES).contains(&cluster.leaves.len()) {
            return Self::build(cluster);
        }
        let (mut node, mut clusters) = (Self::UNUSED, Vec::with_capacity(LANES));
        packed::split(cluster, &mut clusters);
        for (slot, cluster) in clusters.iter().enumerate() {
            node.set_box(slot, cluster.bounds);
        }
        (node, clusters)
    }

    /// A [`BuildNode`] that follows the SAH.
    fn build(cluster: Cluster) -> (Self, Vec<Cluster>) {
        let mut builder = NodeBuilder { node: Self::UNUSED, free_slots: LANES };
        if cluster.leaves.len() <= LANES {
            builder.add_leaves(cluster.leaves);
            return (builder.node, Vec::new());
        }
        let mut clusters = Vec::with_capacity(LANES);
        for part in separate_oversized(cluster) {
            if part.leaves.len() <= MAX_OVERSIZED {
                builder.add_leaves(part.leaves)
            } else {
                clusters.push(part)
            }
        }

        // Expand the largest cluster that fits in the free slots, by splitting it or by adding its leaves directly.
        while let room @ 1.. = builder.free_slots - clusters.len() {
            let openable =
                clusters.iter().enumerate().filter(|(_, it)| !(room + 2..=LANES).contains(&it.leaves.len()));
            let Some((largest, _)) =
                openable.max_by(|(_, a), (_, b)| a.bounds.area().total_cmp(&b.bounds.area()))
            else {
                break;
            };
            let cluster = clusters.swap_remove(largest);
            if cluster.leaves.len() <= LANES {
                builder.add_leaves(cluster.leaves);
                continue;
            }
            for part in split(cluster.leaves) {
                if part.leaves.len() == 1 { builder.add_leaves(part.leaves) } else { clusters.push(part) }
            }
        }
        for (slot, cluster) in clusters.iter().enumerate() {
            builder.node.set_box(slot, cluster.bounds);
        }
        (builder.node, clusters)
    }
}

/// Splits a cluster into its oversized leaves and the rest. Either part may be empty.
fn separate_oversized(cluster: Cluster) -> [Cluster; 2] {
    let max_area = cluster.bounds.area() * OVERSIZED_AREA;
    let mut count = 0;
    for index in 0..cluster.leaves.len() {
        if cluster.leaves[index].aabb().area() > max_area {
            cluster.leaves.swap(count, index);
            count += 1;
        }
    }
    let (oversized, rest) = cluster.leaves.split_at_mut(count);
    [
        Cluster::new(oversized),
        if count == 0 { Cluster { leaves: rest, bounds: cluster.bounds } } else { Cluster::new(rest) },
    ]
}
