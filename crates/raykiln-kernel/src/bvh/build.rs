//! Builds the hierarchy from the top, a level at a time, with the nodes of a level in parallel.

use std::mem::take;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::split::split;
use super::{Aabb, Bvh, LEAF, MARGIN, Node};
use crate::lanes::LANES;
use crate::{Bounds, FAR};

/// A leaf with this share of its node's area becomes a child at once. Left among the small ones, a
/// floor would swell every node on the way down to it.
const GIANT_SHARE: f32 = 0.25;
const MAX_GIANTS: usize = 4;

/// Fewer leaves than this do not repay waking another thread.
const LEAVES_PER_TASK: usize = 1024;

/// An id in a box.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    min: Vec3,
    max: Vec3,
    id: u32,
}

impl Leaf {
    /// The id must be below 2³¹. Several leaves may share one.
    #[inline]
    pub fn new(id: u32, bounds: Bounds) -> Self {
        let (min, max) = (bounds.min.as_vec3(), bounds.max.as_vec3());
        let margin = min.abs().max(max.abs()).max_element().min(FAR) * MARGIN;
        Self { min: (min - margin).max(Vec3::splat(-FAR)), max: (max + margin).min(Vec3::splat(FAR)), id }
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub(super) fn aabb(&self) -> Aabb {
        Aabb { min: Vec3A::from(self.min), max: Vec3A::from(self.max) }
    }
}

/// Leaves that will lie under one child.
pub(super) struct Cluster<'a> {
    pub leaves: &'a mut [Leaf],
    pub bounds: Aabb,
}

impl<'a> Cluster<'a> {
    pub fn new(leaves: &'a mut [Leaf]) -> Self {
        let bounds = leaves.iter().fold(Aabb::EMPTY, |bounds, leaf| bounds.union(leaf.aabb()));
        Self { leaves, bounds }
    }
}

impl Bvh {
    /// Builds over leaves that are not empty, reordering them.
    pub fn new(leaves: &mut [Leaf]) -> Self {
        let leaf_count = leaves.len();
        let root = Cluster::new(leaves);
        let mut bvh = Self { nodes: Vec::with_capacity(1 + leaf_count / 6), bounds: root.bounds, levels: 0 };
        let mut level = vec![root];
        while !level.is_empty() {
            let first = bvh.nodes.len();
            let nodes_per_task = (LEAVES_PER_TASK * level.len()).div_ceil(leaf_count.max(1));
            let mut made = (take(&mut bvh.nodes), Vec::new());
            made.par_extend(level.into_par_iter().with_min_len(nodes_per_task).map(Node::over));
            (bvh.nodes, level) = (made.0, Vec::new());

            let next_level = bvh.nodes.len();
            for (node, clusters) in bvh.nodes[first..].iter_mut().zip(made.1) {
                for (slot, cluster) in clusters.into_iter().enumerate() {
                    node.children[slot] = (next_level + level.len()) as u32;
                    level.push(cluster);
                }
            }
            bvh.levels += 1;
        }
        bvh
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
            self.node.children[self.free_slots] = LEAF | leaf.id;
        }
    }
}

impl Node {
    const UNUSED: Self = {
        let (low, high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        Self { planes: [low, low, low, high, high, high], children: [0; LANES] }
    };

    fn set_box(&mut self, slot: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.planes[axis][slot] = bounds.min[axis];
            self.planes[axis + 3][slot] = bounds.max[axis];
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
        clusters.push(take_giants(cluster, &mut draft));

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
            let parts = if cluster.leaves.len() <= LANES {
                draft.add_leaves(cluster.leaves);
                continue;
            } else {
                split(cluster.leaves)
            };
            for part in parts {
                if part.leaves.len() == 1 { draft.add_leaves(part.leaves) } else { clusters.push(part) }
            }
        }
        for (slot, cluster) in clusters.iter().enumerate() {
            draft.node.set_box(slot, cluster.bounds);
        }
        (draft.node, clusters)
    }
}

/// Moves the giant leaves of a cluster into the node, and returns the rest.
fn take_giants<'a>(cluster: Cluster<'a>, draft: &mut Draft) -> Cluster<'a> {
    let (giant_area, mut count) = (cluster.bounds.area() * GIANT_SHARE, 0);
    for at in 0..cluster.leaves.len() {
        if count < MAX_GIANTS && cluster.leaves[at].aabb().area() > giant_area {
            cluster.leaves.swap(count, at);
            count += 1;
        }
    }
    let (giants, rest) = cluster.leaves.split_at_mut(count);
    draft.add_leaves(giants);
    if count == 0 { Cluster { leaves: rest, bounds: cluster.bounds } } else { Cluster::new(rest) }
}
