//! Builds the hierarchy from the top, a level at a time, with the nodes of a level in parallel.

use std::mem::take;

use rayon::prelude::*;

use super::split::{Cluster, split};
use super::{Aabb, Bvh, LEAF, Leaf, Node};
use crate::lanes::LANES;

/// A leaf with this share of its node's area is set apart at once. Left among the small ones, a
/// floor would swell every node on the way down to it.
const GIANT_SHARE: f32 = 0.25;
const FEW_GIANTS: usize = 4;

/// Fewer leaves than this do not repay waking another thread.
const LEAVES_PER_TASK: usize = 1024;

/// From here on, memory matters more than having all of a level to share among the threads.
const MANY_LEAVES: usize = 1 << 21;

impl Bvh {
    /// Builds over leaves that are not empty.
    pub fn new(mut leaves: Vec<Leaf>) -> Self {
        let (count, start) = (leaves.len(), leaves.as_ptr().addr());
        let root = Cluster::new(&mut leaves);
        let mut bvh = Self {
            nodes: Vec::with_capacity(3 + count / 6),
            bounds: root.bounds,
            levels: 0,
            prefetcher: None,
        };
        bvh.nodes.extend([Node::UNUSED; 2]);
        bvh.nodes[0].set_box(0, root.bounds);
        bvh.nodes[0].children[0] = Self::ROOT;
        if count < MANY_LEAVES {
            bvh.levels = bvh.grow(root);
            return bvh;
        }
        // The branches are built from the last on, and each gives back the memory of its leaves.
        let (node, branches) = Node::over(root);
        let place = |branch: &Cluster| (branch.leaves.as_ptr().addr() - start) / size_of::<Leaf>();
        let mut branches =
            Vec::from_iter(branches.iter().enumerate().map(|(slot, it)| (place(it), it.leaves.len(), slot)));
        branches.sort_unstable();
        bvh.nodes.push(node);
        for (first, length, slot) in branches.into_iter().rev() {
            bvh.nodes[Self::ROOT as usize].children[slot] = bvh.nodes.len() as u32;
            bvh.levels = bvh.levels.max(1 + bvh.grow(Cluster::new(&mut leaves[first..][..length])));
            leaves.truncate(first);
            leaves.shrink_to_fit();
        }
        bvh
    }

    /// Appends the nodes over a cluster, and counts their levels.
    fn grow(&mut self, top: Cluster) -> usize {
        let (leaf_count, mut level, mut levels) = (top.leaves.len(), vec![top], 0);
        while !level.is_empty() {
            let first = self.nodes.len();
            let nodes_per_task = (LEAVES_PER_TASK * level.len()).div_ceil(leaf_count.max(1));
            let mut made = (take(&mut self.nodes), Vec::new());
            made.par_extend(level.into_par_iter().with_min_len(nodes_per_task).map(Node::over));
            (self.nodes, level) = (made.0, Vec::new());

            let next_level = self.nodes.len();
            for (node, clusters) in self.nodes[first..].iter_mut().zip(made.1) {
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

/// A node being filled. Leaves take its slots from the last down, which leaves the first for nodes.
struct Draft {
    node: Node,
    free_slots: usize,
}

impl Draft {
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

    /// The node over a cluster, and the clusters in its first slots, which need nodes of their own.
    fn over(cluster: Cluster) -> (Self, Vec<Cluster>) {
        let mut draft = Draft { node: Self::UNUSED, free_slots: LANES };
        if cluster.leaves.len() <= LANES {
            draft.add_leaves(cluster.leaves);
            return (draft.node, Vec::new());
        }
        let mut clusters = Vec::with_capacity(LANES);
        for part in set_giants_apart(cluster) {
            if part.leaves.len() <= FEW_GIANTS { draft.add_leaves(part.leaves) } else { clusters.push(part) }
        }

        // Open the largest cluster that there is room for, by splitting it or by taking its leaves.
        while let room @ 1.. = draft.free_slots - clusters.len() {
            let openable =
                clusters.iter().enumerate().filter(|(_, it)| !(room + 2..=LANES).contains(&it.leaves.len()));
            let Some((largest, _)) =
                openable.max_by(|(_, a), (_, b)| a.bounds.area().total_cmp(&b.bounds.area()))
            else {
                break;
            };
            let cluster = clusters.swap_remove(largest);
            if cluster.leaves.len() <= LANES {
                draft.add_leaves(cluster.leaves);
                continue;
            }
            for part in split(cluster.leaves) {
                if part.leaves.len() == 1 { draft.add_leaves(part.leaves) } else { clusters.push(part) }
            }
        }
        for (slot, cluster) in clusters.iter().enumerate() {
            draft.node.set_box(slot, cluster.bounds);
        }
        (draft.node, clusters)
    }
}

/// The giant leaves of a cluster, and the rest. Either may be empty.
fn set_giants_apart(cluster: Cluster) -> [Cluster; 2] {
    let (giant_area, mut count) = (cluster.bounds.area() * GIANT_SHARE, 0);
    for at in 0..cluster.leaves.len() {
        if cluster.leaves[at].aabb().area() > giant_area {
            cluster.leaves.swap(count, at);
            count += 1;
        }
    }
    let (giants, rest) = cluster.leaves.split_at_mut(count);
    [
        Cluster::new(giants),
        if count == 0 { Cluster { leaves: rest, bounds: cluster.bounds } } else { Cluster::new(rest) },
    ]
}
