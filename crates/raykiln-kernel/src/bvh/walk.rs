//! Takes a packet of rays through the hierarchy.
//!
//! A node's children are culled against the whole packet's [`Beam`] in one step. Each survivor is
//! tested against the individual rays only when its turn comes, by which time many have hit something.

use fearless_simd::prelude::*;

use super::beam::Beam;
use super::shortlist::{Shortlist, place_farthest_first};
use super::{Bvh, LEAF, MARGIN, Node};
use crate::lanes::{self, Floats, LANES, Mask};
use crate::{FAR, Rays};

/// A leaf that some rays of a packet reach.
pub struct Reached<S: Simd> {
    pub id: u32,
    pub rays: Mask<S>,
    /// Where it is in the hierarchy, for [`Walk::begin_with`].
    pub entry: u32,
}

/// The leaves that a packet reaches: nearest first, or with `ANY` in any order.
pub struct Walk<'a, S: Simd, const ANY: bool> {
    nodes: &'a [Node],
    rays: &'a Rays<Floats<S>>,
    /// Made when the first node is opened, which a good shortlist may spare.
    beam: Option<Beam<S>>,
    slabs: Slabs<S>,
    /// Children still to visit, each as `node * LANES + slot`.
    stack: &'a mut [u32],
    height: usize,
}

impl<'a, S: Simd, const ANY: bool> Walk<'a, S, ANY> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, start: &Shortlist, rays: &'a Rays<Floats<S>>, stack: &'a mut [u32]) -> Self {
        stack[..LANES].copy_from_slice(&start.entries);
        Self { nodes: &bvh.nodes, rays, beam: None, slabs: Slabs::new(rays), stack, height: start.length }
    }

    /// Tries a likely leaf before all else.
    #[inline(always)]
    pub fn begin_with(&mut self, entry: u32) {
        self.stack[self.height] = entry;
        self.height += 1;
    }

    /// The next leaf whose box some of the `live` rays reach before their `end`.
    #[inline(always)]
    pub fn next_leaf(&mut self, live: Mask<S>, end: Floats<S>) -> Option<Reached<S>> {
        loop {
            self.height = self.height.checked_sub(1)?;
            let entry = self.stack[self.height];
            let (node, slot) = (&self.nodes[entry as usize / LANES], entry as usize % LANES);
            let rays = live & self.slabs.all_rays_one_child(node, slot, end);
            if !rays.any_true() {
                continue;
            }
            match node.children[slot] {
                leaf @ LEAF.. => return Some(Reached { id: leaf - LEAF, rays, entry }),
                inner => self.push_children(inner, rays, end),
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
        let beam = match &self.beam {
            Some(beam) => beam,
            None => self.beam.insert(Beam::new::<ANY>(simd, std::slice::from_ref(self.rays))),
        };
        let (mut met, mut nearness) = beam.meets(node);
        // Scattered rays make a wide beam. Asking each ray then costs less than visiting all that it meets.
        if 3 * lanes::count(met) > lanes::count(live) + 4 {
            let reached;
            (reached, nearness) = self.slabs.each_ray_all_children(node, live, end);
            met &= reached;
        }

        let (first_entry, count) = (index * LANES as u32, lanes::count(met));
        let top = &mut self.stack[self.height..self.height + LANES];
        self.height += count;
        if ANY || count < 2 {
            (lanes::lane_numbers(simd) + first_entry).compress(met).store_slice(top);
        } else {
            place_farthest_first(nearness, met, top, |slot| first_entry + slot as u32);
        }
    }
}

/// A ray passes a plane at `t = plane * rate + offset`.
#[derive(Clone, Copy)]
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
            slabs.offset[axis] = [(-margin - origin[axis]) * rate, (margin - origin[axis]) * rate];
        }
        slabs
    }

    #[inline(always)]
    fn all_rays_one_child(&self, node: &Node, slot: usize, end: Floats<S>) -> Mask<S> {
        let mut span = Span { enter: self.start, leave: end };
        for axis in 0..3 {
            let (rate, [low, high]) = (self.rate[axis], self.offset[axis]);
            span.narrow(
                rate.mul_add(node.planes[axis][slot], low),
                rate.mul_add(node.planes[axis + 3][slot], high),
            );
        }
        span.exists()
    }

    /// The children that any live ray meets, unused slots among them, and how soon. It takes a copy,
    /// because picking lanes out of the original would keep the whole walk out of registers.
    #[inline(always)]
    fn each_ray_all_children(self, node: &Node, live: Mask<S>, end: Floats<S>) -> (Mask<S>, Floats<S>) {
        let simd = live.token();
        let mut nearness = Floats::splat(simd, f32::INFINITY);
        for ray in lanes::each(live) {
            let mut span =
                Span { enter: Floats::splat(simd, self.start[ray]), leave: Floats::splat(simd, end[ray]) };
            for axis in 0..3 {
                let (rate, [low, high]) = (self.rate[axis][ray], &self.offset[axis]);
                span.narrow(
                    Floats::load_array_ref(simd, &node.planes[axis]).mul_add(rate, low[ray]),
                    Floats::load_array_ref(simd, &node.planes[axis + 3]).mul_add(rate, high[ray]),
                );
            }
            nearness = span.exists().select(nearness.min(span.enter), nearness);
        }
        (nearness.simd_lt(f32::INFINITY), nearness)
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
