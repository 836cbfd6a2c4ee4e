//! Stream traversal: incoherent rays traverse the BVH independently, each with its own stack.
//!
//! A single ray fills the lanes with a node's 16 children, but its branches and memory accesses are unpredictable.
//! So the rays of a bundle advance in rounds, one node each per round. A step has no branches and only appends to
//! lists, which avoids mispredictions and lets cache misses overlap.

use fearless_simd::prelude::*;

use super::{LeafQueue, RAYS};
use crate::bvh::{Bvh, LEAF, Slabs};
use crate::lanes::{self, Floats, LANES, Words};
use crate::{BUNDLE, Rays};

/// The size of a ray's stack. The first 16 entries stay empty, so that the top 16 can always be loaded as one
/// vector.
const STACK: usize = 4 * LANES;

/// How many rays ahead of the current one a node is prefetched.
const LOOKAHEAD: usize = 8;

/// A key that is beyond every ray's end.
const NEVER: u32 = u32::MAX;

/// A stack entry is one word: a node's index in the low bits, and its distance from the ray's start above them, rounded down.
/// The distance is scaled into the 32 octaves from 2 up, so that the top four bits of its `f32` can be dropped.
#[inline(always)]
fn distance_key<S: Simd>(distance: Floats<S>) -> Words<S> {
    distance.mul_add(KEY_SCALE, 2.0).min(KEY_MAX).to_bits() << 4
}

const KEY_SCALE: f32 = 4096.0;
const KEY_MAX: f32 = 2e9;

/// The traversal state of the rays of a bundle.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct StreamTraversal {
    /// For each axis, the inverse direction from [`Slabs`], and the offsets for the near and the far plane.
    slabs: [[[f32; RAYS]; 3]; 3],
    /// For each axis, 16 if the direction is negative, so that the near plane is the maximum one, and otherwise 0.
    near_sides: [[u32; RAYS]; 3],
    starts: [f32; RAYS],
    /// The end of each ray. The caller shortens it as hits are found.
    pub ends: [f32; RAYS],
    /// For each ray, the nodes to visit. See [`distance_key`].
    stacks: [[u32; STACK + LANES]; RAYS],
    heights: [u32; RAYS],
    /// For each packet, a bit for each ray that overflowed its stack and was left unfinished.
    pub overflowed: [u16; BUNDLE],
    /// The first `count` entries are the unfinished rays, and the node that each visits next.
    rays: [u32; RAYS + LANES],
    nodes: [u32; RAYS + LANES],
    pub count: usize,
}

impl StreamTraversal {
    pub const EMPTY: Self = Self {
        slabs: [[[0.0; RAYS]; 3]; 3],
        near_sides: [[0; RAYS]; 3],
        starts: [0.0; RAYS],
        ends: [0.0; RAYS],
        stacks: [[NEVER; STACK + LANES]; RAYS],
        heights: [0; RAYS],
        overflowed: [0; BUNDLE],
        rays: [0; RAYS + LANES],
        nodes: [0; RAYS + LANES],
        count: 0,
    };

    pub fn is_done(&self) -> bool {
        self.count == 0
    }

    /// Starts the active rays of a packet at the root.
    #[inline(always)]
    pub fn add_packet<S: Simd>(&mut self, packet: usize, rays: &Rays<Floats<S>>) {
        let Slabs { rate, offset, .. } = Slabs::new(rays);
        let range = packet * LANES..(packet + 1) * LANES;
        for (axis, [rates, nears, fars]) in self.slabs.iter_mut().enumerate() {
            let [low, high] = offset[axis];
            let negative = rate[axis].simd_lt(0.0);
            rate[axis].store_slice(&mut rates[range.clone()]);
            negative.select(high, low).store_slice(&mut nears[range.clone()]);
            negative.select(low, high).store_slice(&mut fars[range.clone()]);
            (rate[axis].to_bits() >> 31 << 4).store_slice(&mut self.near_sides[axis][range.clone()]);
        }
        rays.start.store_slice(&mut self.starts[range.clone()]);
        rays.end.store_slice(&mut self.ends[range.clone()]);
        self.heights[range.clone()].fill(0);
        self.overflowed[packet] = 0;
        let ids = lanes::lane_numbers(rays.token()) + range.start as u32;
        lanes::pack(ids, rays.active, &mut self.rays[self.count..]);
        self.nodes[self.count..][..LANES].fill(Bvh::ROOT);
        self.count += lanes::count(rays.active);
    }

    /// Gives a ray one more node to visit, in an any-hit query. [`StreamTraversal::pop_nodes`] must follow, and replaces the root.
    #[inline(always)]
    pub fn push_node(&mut self, ray: u32, node: u32) {
        let at = ray as usize % RAYS;
        // An overflow is detected when the stack is popped.
        self.stacks[at][LANES + self.heights[at] as usize % STACK] = node;
        self.heights[at] += 1;
    }

    /// Intersects each ray with the children of its node. Pushes inner nodes on the ray's stack, and queues leaves.
    #[inline(always)]
    pub fn intersect_nodes<S: Simd, const ANY: bool>(&mut self, simd: S, bvh: &Bvh, queue: &mut LeafQueue) {
        let nodes = &bvh.nodes[..];
        let index_bits = Words::splat(simd, bvh.index_mask());
        let mut length = queue.length;
        let mut prefetched = length;
        for (slot, (&ray, &node)) in self.rays[..self.count].iter().zip(&self.nodes).enumerate() {
            // A core can wait for only so many cache lines, so the prefetches are spread among the tests.
            if let Some(prefetcher) = &bvh.prefetcher {
                prefetcher.node(self.nodes[(slot + LOOKAHEAD).min(self.count - 1)]);
                prefetcher.leaf(queue.id(prefetched));
                prefetched += usize::from(prefetched < length);
            }
            let node = &nodes[node as usize];
            let at = ray as usize % RAYS;
            let (mut enter, mut leave) =
                (Floats::splat(simd, self.starts[at]), Floats::splat(simd, self.ends[at]));
            for (axis, [rates, nears, fars]) in self.slabs.iter().enumerate() {
                let (planes, near) =
                    (node.planes[axis].as_flattened(), self.near_sides[axis][at] as usize & LANES);
                enter = enter
                    .max(Floats::from_slice(simd, &planes[near..][..LANES]).mul_add(rates[at], nears[at]));
                leave = leave.min(
                    Floats::from_slice(simd, &planes[near ^ LANES..][..LANES]).mul_add(rates[at], fars[at]),
                );
            }
            let overlapped = enter.simd_le(leave);
            let children = Words::load_array_ref(simd, &node.children);
            let (leaves, inner) = (overlapped & children.simd_ge(LEAF), overlapped & children.simd_lt(LEAF));
            length = queue.write_ray(length, children, ray, leaves);

            let keys =
                if ANY { children } else { distance_key(enter - self.starts[at]) & !index_bits | children };
            let height = self.heights[at];
            lanes::pack(keys, inner, &mut self.stacks[at][(LANES + height as usize) % STACK..]);
            self.heights[at] = height + lanes::count(inner) as u32;
        }
        if let Some(prefetcher) = &bvh.prefetcher {
            queue.ids[prefetched..length].iter().for_each(|&id| prefetcher.leaf(id));
        }
        queue.length = length;
    }

    /// Pops the nearest of the top 16 nodes on each ray's stack, and retires the rays with no node before their
    /// end.
    #[inline(always)]
    pub fn pop_nodes<S: Simd, const ANY: bool>(&mut self, simd: S, bvh: &Bvh) {
        let index_bits = bvh.index_mask();
        let mut kept = 0;
        for slot in 0..self.count.min(RAYS) {
            let at = self.rays[slot] as usize % RAYS;
            let height = self.heights[at] as usize;
            let length = self.ends[at] - self.starts[at];
            if height > STACK - LANES {
                self.overflowed[at / LANES] |= 1 << (at % LANES);
                continue;
            }
            let top = &mut self.stacks[at][height..][..LANES];
            // An any-hit query takes the top node, because the order does not matter.
            let mut node = top[LANES - 1];
            let mut continues = (height > 0) & (length >= 0.0);
            let mut new_height = height.wrapping_sub(1);
            if !ANY {
                let keys = Words::from_slice(simd, top);
                let key = keys.reduce_min();
                keys.simd_eq(key).select(Words::splat(simd, node), keys).store_slice(top);
                node = key & index_bits;
                continues = key & !index_bits <= distance_key(Floats::splat(simd, length))[0];
                // The top 16 nodes are all beyond the ray's end, but nodes lower on the stack may not be.
                if height > LANES && !continues {
                    (node, continues, new_height) = (Bvh::EMPTY, true, height - LANES);
                }
                continues &= height > 0;
            }
            (self.rays[kept % RAYS], self.nodes[kept % RAYS], self.heights[at]) =
                (at as u32, node, new_height as u32);
            kept += usize::from(continues);
        }
        self.count = kept;
        if let Some(prefetcher) = &bvh.prefetcher {
            self.nodes[..kept.min(LOOKAHEAD)].iter().for_each(|&node| prefetcher.node(node));
        }
    }
}
