//! Takes a packet of rays through the hierarchy.
//!
//! A node's children are culled against the whole packet's [`Beam`] in one step. Each survivor is
//! tested against the individual rays only when its turn comes, by which time many have hit something.

use fearless_simd::prelude::*;

use super::beam::Beam;
use super::{Bvh, LEAF, MARGIN, Node};
use crate::lanes::{self, Floats, LANES, Mask};
use crate::{FAR, Rays};

/// The leaves that a packet reaches: nearest first, or with `ANY` in any order.
pub struct Walk<'a, S: Simd, const ANY: bool> {
    nodes: &'a [Node],
    beam: Beam<S>,
    slabs: Slabs<S>,
    /// Children still to visit, each as `node * LANES + slot`.
    stack: &'a mut [u32],
    height: usize,
}

impl<'a, S: Simd, const ANY: bool> Walk<'a, S, ANY> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, rays: &Rays<Floats<S>>, stack: &'a mut [u32]) -> Self {
        // The ends of rays that seek their nearest hit are wherever they have hit so far: no shape for a beam.
        let beam = Beam::new(rays, if ANY { rays.end } else { Floats::splat(rays.token(), FAR) });
        let mut walk = Self { nodes: &bvh.nodes, beam, slabs: Slabs::new(rays), stack, height: 0 };
        walk.push_children(0, rays.live, rays.end);
        walk
    }

    /// The next leaf's id, and which of the `live` rays reach its box before their `end`.
    #[inline(always)]
    pub fn next_leaf(&mut self, live: Mask<S>, end: Floats<S>) -> Option<(u32, Mask<S>)> {
        loop {
            self.height = self.height.checked_sub(1)?;
            let entry = self.stack[self.height] as usize;
            let (node, slot) = (&self.nodes[entry / LANES], entry % LANES);
            let reached = live & self.slabs.all_rays_one_child(node, slot, end);
            if !reached.any_true() {
                continue;
            }
            match node.children[slot] {
                leaf @ LEAF.. => return Some((leaf - LEAF, reached)),
                inner => self.push_children(inner, reached, end),
            }
        }
    }

    /// The part of the stack that a walk within the current leaf may use.
    #[inline(always)]
    pub fn spare_stack(&mut self) -> &mut [u32] {
        &mut self.stack[self.height..]
    }

    #[inline(always)]
    fn push_children(&mut self, index: u32, live: Mask<S>, end: Floats<S>) {
        let (simd, node) = (live.token(), &self.nodes[index as usize]);
        let (mut met, mut nearness) = self.beam.meets(node);
        // Scattered rays make a wide beam. Asking each ray then costs less than visiting all that it meets.
        if 3 * lanes::count(met) > 2 * lanes::count(live) + 4 {
            let mut reached = Mask::splat(simd, false);
            nearness = Floats::splat(simd, FAR);
            for ray in lanes::each(live) {
                let (meets, enter) = self.slabs.one_ray_all_children(node, ray, end[ray]);
                reached |= meets;
                nearness = meets.select(nearness.min(enter), nearness);
            }
            met &= reached;
        }

        let (slots, count) = (lanes::lane_numbers(simd), lanes::count(met));
        let top = &mut self.stack[self.height..self.height + LANES];
        self.height += count;
        if ANY || count < 2 {
            return (slots + index * LANES as u32).compress(met).store_slice(top);
        }
        // A child's place is the number that are farther. Slots in the low bits rule out ties.
        let keys = Floats::from_bits(nearness.to_bits() & !(LANES as u32 - 1) | slots);
        for slot in lanes::each(met) {
            top[lanes::count(met & keys.simd_gt(keys[slot])) % LANES] = index * LANES as u32 + slot as u32;
        }
    }
}

/// A ray passes a plane at `t = plane * rate - offset`.
struct Slabs<S: Simd> {
    rate: [Floats<S>; 3],
    /// For low and for high planes, which the margin moves apart.
    offset: [[Floats<S>; 2]; 3],
    start: Floats<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(rays: &Rays<Floats<S>>) -> Self {
        let (origin, direction) = (rays.origin.to_array(), rays.direction.to_array());
        let margin = rays.origin.magnitude() * MARGIN;
        let mut slabs = Self { rate: direction, offset: [[margin; 2]; 3], start: rays.start };
        for axis in 0..3 {
            let rate = direction[axis].abs().max(1.0 / FAR).copysign(direction[axis]).recip();
            slabs.rate[axis] = rate;
            slabs.offset[axis] = [(origin[axis] + margin) * rate, (origin[axis] - margin) * rate];
        }
        slabs
    }

    #[inline(always)]
    fn all_rays_one_child(&self, node: &Node, slot: usize, end: Floats<S>) -> Mask<S> {
        let mut span = Span { enter: self.start, leave: end };
        for axis in 0..3 {
            let (rate, [low, high]) = (self.rate[axis], self.offset[axis]);
            span.narrow(
                rate.mul_sub(node.planes[axis][slot], low),
                rate.mul_sub(node.planes[axis + 3][slot], high),
            );
        }
        span.exists()
    }

    /// The children that one ray meets, unused slots among them, and how soon.
    #[inline(always)]
    fn one_ray_all_children(&self, node: &Node, ray: usize, end: f32) -> (Mask<S>, Floats<S>) {
        let simd = self.start.token();
        let mut span = Span { enter: Floats::splat(simd, self.start[ray]), leave: Floats::splat(simd, end) };
        for axis in 0..3 {
            let (rate, [low, high]) = (self.rate[axis][ray], &self.offset[axis]);
            span.narrow(
                Floats::load_array_ref(simd, &node.planes[axis]).mul_sub(rate, low[ray]),
                Floats::load_array_ref(simd, &node.planes[axis + 3]).mul_sub(rate, high[ray]),
            );
        }
        (span.exists(), span.enter)
    }
}

/// The stretch of a ray that lies within a box.
struct Span<S: Simd> {
    enter: Floats<S>,
    leave: Floats<S>,
}

impl<S: Simd> Span<S> {
    /// Keeps what lies between two distances, given in either order.
    #[inline(always)]
    fn narrow(&mut self, one: Floats<S>, other: Floats<S>) {
        self.enter = self.enter.max(one.min(other));
        self.leave = self.leave.min(one.max(other));
    }

    #[inline(always)]
    fn exists(&self) -> Mask<S> {
        self.enter.simd_le(self.leave)
    }
}
