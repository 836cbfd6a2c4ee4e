//! The shared start of an any-hit stream traversal, for packets whose rays leave from nearly one point.
//!
//! Whatever their directions, all such rays enter the nodes that contain that point, and those are most of the nodes
//! that they visit. Testing each child against the whole packet takes far fewer instructions than a step for each ray.

use fearless_simd::prelude::*;

use super::LeafQueue;
use crate::bvh::{Bvh, LEAF, Node, Slabs};
use crate::lanes::{self, Floats, LANES, Mask, Words};
use crate::{Rays, Vector, Vectors};

/// The most nodes that a packet visits together.
const SHARED_NODES: usize = 16;

/// A packet visits a node together if at least this many of its rays enter it.
const QUORUM: u32 = 11;

/// Some children of nodes, each with a bit for each ray that enters its box.
#[derive(Clone, Debug)]
pub struct Children {
    ids: [u32; (SHARED_NODES + 1) * LANES],
    rays: [u32; (SHARED_NODES + 1) * LANES],
    length: usize,
}

impl Children {
    const EMPTY: Self = Self { ids: [0; _], rays: [0; _], length: 0 };

    #[inline(always)]
    fn push<S: Simd>(&mut self, ids: Words<S>, rays: Words<S>, chosen: Mask<S>) {
        lanes::pack(ids, chosen, &mut self.ids[self.length..]);
        lanes::pack(rays, chosen, &mut self.rays[self.length..]);
        self.length += lanes::count(chosen);
    }

    /// An upper bound on the number of pairs of a child and a ray. It is at most what a round of stream traversal can queue.
    pub fn max_pairs(&self) -> usize {
        self.length * LANES
    }

    /// Queues each child with each of its rays, which are those of one `packet`.
    #[inline(always)]
    pub fn append_to<S: Simd>(&self, simd: S, packet: usize, queue: &mut LeafQueue) {
        let ray_ids = lanes::lane_numbers(simd) + (packet * LANES) as u32;
        for (&id, &rays) in self.ids[..self.length].iter().zip(&self.rays) {
            queue.push_shared(id, ray_ids, Mask::from_bitmask(simd, rays.into()));
        }
    }
}

/// The points `p` with `p · normal >= level`. Rays that leave a surface miss about half of the boxes for lying behind it.
struct HalfSpace<S: Simd> {
    normal: Vectors<S>,
    level: f32,
}

impl<S: Simd> HalfSpace<S> {
    /// Far more than the rounding error of a dot product, relative to the magnitude of its terms.
    const MARGIN: f32 = 1e-5;

    /// A half-space that contains the active rays. If they do not share a hemisphere, it is all of space.
    #[inline(always)]
    fn around(rays: &Rays<Floats<S>>) -> Self {
        let simd = rays.token();
        let Vector { x, y, z } = rays.direction.masked(rays.active);
        let mean = glam::vec3(x.reduce_sum(), y.reduce_sum(), z.reduce_sum()).normalize_or_zero();
        let normal = Vector::splat(simd, mean);
        let is_bounded = (!rays.active | rays.direction.dot(normal).simd_gt(Self::MARGIN)).all_true();
        let start = rays.at(rays.start);
        let levels = start.dot(normal) - (rays.origin.max_abs() + rays.start.abs()) * Self::MARGIN;
        let level = rays.active.select(levels, Floats::splat(simd, f32::INFINITY)).reduce_min();
        Self { normal, level: if is_bounded { level } else { f32::NEG_INFINITY } }
    }

    #[inline(always)]
    fn overlaps_children(&self, node: &Node) -> Mask<S> {
        let simd = self.normal.token();
        let (low, high) = (node.corners(simd, 0) * self.normal, node.corners(simd, 1) * self.normal);
        let farthest = low.max(high);
        farthest.max_abs().mul_add(Self::MARGIN, farthest.x + farthest.y + farthest.z).simd_ge(self.level)
    }
}

/// What is left to visit after a packet has descended through the nodes that most of its rays enter.
#[derive(Clone, Debug)]
pub struct Descent {
    pub leaves: Children,
    pub nodes: Children,
}

impl Descent {
    pub const EMPTY: Self = Self { leaves: Children::EMPTY, nodes: Children::EMPTY };

    /// Descends from the root with another packet.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, bvh: &Bvh, rays: &Rays<Floats<S>>) {
        let (simd, slabs) = (rays.token(), Slabs::new(rays));
        let half_space = HalfSpace::around(rays);
        (self.leaves.length, self.nodes.length) = (0, 0);
        let mut shared = [Bvh::ROOT; SHARED_NODES + LANES];
        let (mut visited, mut found) = (0, 1);
        while visited < found {
            let node = &bvh.nodes[shared[visited] as usize];
            visited += 1;
            let children = Words::load_array_ref(simd, &node.children);
            let (mut entering, mut popular) = ([0; LANES], 0);
            for slot in lanes::each(children.simd_ne(0) & half_space.overlaps_children(node)) {
                entering[slot] =
                    (rays.active & slabs.intersect_child(node, slot, rays.end)).to_bitmask() as u32;
                popular |= u64::from(entering[slot].count_ones() >= QUORUM) << slot;
            }
            let entering = Words::load_array(simd, entering);
            let are_leaves = children.simd_ge(LEAF);
            let mut are_shared = Mask::from_bitmask(simd, popular) & !are_leaves;
            if found + lanes::count(are_shared) > SHARED_NODES {
                are_shared = Mask::splat(simd, false);
            }
            lanes::pack(children, are_shared, &mut shared[found..]);
            found += lanes::count(are_shared);
            let remain = entering.simd_ne(0) & !are_shared;
            self.leaves.push(children & !LEAF, entering, remain & are_leaves);
            self.nodes.push(children, entering, remain & !are_leaves);
        }
    }
}
