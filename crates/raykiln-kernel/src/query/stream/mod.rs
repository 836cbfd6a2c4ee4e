//! Finishes a query for incoherent packets. [`StreamTraversal`] produces pairs of a ray and a leaf. The pairs are
//! sorted by primitive kind, so that each lane can intersect a different ray with a different primitive.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

mod all_hits;

pub use self::all_hits::VisitHits;
use super::Stack;
use super::instances::InstanceQuery;
use crate::bvh::traverse::{Descent, LeafQueue, RAYS, StreamTraversal};
use crate::hit::tie_matters;
use crate::id::{INSTANCE, can_pair, first_members, kinds};
use crate::lanes::{self, Floats, LANES, Mask, Real, Words};
use crate::primitive::STREAMED;
use crate::ray::RaySpace;
use crate::{Geometry, Hits, Isa, Rays, Vector};

/// The id of no primitive. Its kind is not a streamed one.
const NONE: u32 = u32::MAX;

/// The `end` of a ray that is known to be occluded.
const OCCLUDED: f32 = f32::NEG_INFINITY;

/// A primitive, and a ray that reached its leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub id: u32,
    pub ray: u32,
}

/// The scratch memory of a stream query.
#[derive(Clone, Debug)]
pub struct StreamQuery {
    traversal: StreamTraversal,
    descent: Descent,
    leaves: LeafQueue,
    /// The entries of `leaves` that are of the kind being tested.
    same_kind: LeafQueue,
    /// The pairs to test packet by packet.
    deferred: Vec<Pair>,
    /// The pairs for an [`InstanceQuery`].
    instanced: Vec<Pair>,
    /// The origin and start of each ray, and its direction.
    rays: [[[f32; 4]; RAYS]; 2],
    /// The closest primitive that each ray has hit so far or, with `ANY`, the occluder.
    best: [u32; RAYS],
}

impl StreamQuery {
    #[cold]
    #[inline(never)]
    pub fn new() -> Box<Self> {
        Box::new(Self {
            traversal: StreamTraversal::EMPTY,
            descent: Descent::EMPTY,
            leaves: LeafQueue::EMPTY,
            same_kind: LeafQueue::EMPTY,
            deferred: Vec::new(),
            instanced: Vec::new(),
            rays: [[[0.0; 4]; RAYS]; 2],
            best: [NONE; RAYS],
        })
    }

    #[inline(always)]
    fn add_packet<S: Simd>(&mut self, rays: &Rays<Floats<S>>, packet: usize) {
        self.traversal.add_packet(packet, rays);
        for (rows, vector) in self.rays.iter_mut().zip([rays.origin, rays.direction]) {
            rows[packet * LANES..][..LANES]
                .copy_from_slice(&lanes::rows([vector.x, vector.y, vector.z, rays.start]));
        }
        self.best[packet * LANES..][..LANES].fill(NONE);
    }

    /// Traces the selected `packets` of a bundle, and merges the results into `hits`.
    #[simd]
    #[inline(never)]
    pub fn intersect<S: Isa, const ANY: bool>(
        &mut self,
        packets: Mask<S>,
        geometry: &Geometry,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        let simd = packets.token();
        for packet in lanes::each(packets) {
            let (rays, hits) = (&bundle[packet], &hits[packet]);
            let active = hits.unfinished::<ANY>(rays);
            self.add_packet(&Rays { end: hits.distance, active, ..*rays }, packet);
        }
        if ANY && stack.shares_origins {
            self.descend_together(packets, geometry, bundle, hits, stack);
        }
        while !self.traversal.is_done() {
            self.traversal.intersect_nodes::<S, ANY>(simd, &geometry.bvh, &mut self.leaves);
            // A short queue waits for more leaves, provided that the next round cannot overflow it.
            if self.leaves.length >= (2 * LANES).min(LANES * (RAYS - self.traversal.count)) {
                self.intersect_leaves::<S, ANY>(simd, geometry, bundle, hits, stack);
            }
            self.traversal.pop_nodes::<S, ANY>(simd, &geometry.bvh);
        }
        self.intersect_leaves::<S, ANY>(simd, geometry, bundle, hits, stack);
        for packet in lanes::each(packets) {
            self.finish_packet::<S, ANY>(
                &bundle[packet],
                packet,
                geometry,
                &mut hits[packet],
                &mut stack.entries,
            );
        }
    }

    /// Starts an any-hit query with a [`Descent`] for each packet.
    #[simd]
    #[inline(never)]
    fn descend_together<S: Isa>(
        &mut self,
        packets: Mask<S>,
        geometry: &Geometry,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        let simd = packets.token();
        for packet in lanes::each(packets) {
            let active = hits[packet].unfinished::<true>(&bundle[packet]);
            self.descent.run(&geometry.bvh, &Rays { active, ..bundle[packet] });
            if self.leaves.length + self.descent.leaves.max_pairs() > RAYS * LANES {
                self.intersect_leaves::<S, true>(simd, geometry, bundle, hits, stack);
            }
            self.descent.leaves.append_to(simd, packet, &mut self.leaves);
            // Listing the pairs first avoids a mispredicted loop for each node.
            let pairs = &mut self.same_kind;
            pairs.length = 0;
            self.descent.nodes.append_to(simd, packet, pairs);
            for (node, ray) in pairs.iter() {
                self.traversal.push_node(ray, node);
            }
        }
        self.intersect_leaves::<S, true>(simd, geometry, bundle, hits, stack);
        self.traversal.pop_nodes::<S, true>(simd, &geometry.bvh);
    }

    /// Computes the full hit records of one packet. Rays whose stack overflowed are finished by packet traversal.
    #[simd]
    #[inline(never)]
    fn finish_packet<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        packet: usize,
        geometry: &Geometry,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) {
        let simd = rays.token();
        let best = Words::from_slice(simd, &self.best[packet * LANES..][..LANES]);
        let mut remaining = best.simd_ne(NONE);
        if ANY {
            hits.mask |= remaining;
            lanes::each(remaining).for_each(|lane| hits.tag[lane] = geometry.primitives.tag(best[lane]));
        } else {
            let space = RaySpace::new(rays);
            while let Some(lane) = lanes::each(remaining).next() {
                let kind = kinds(best)[lane];
                let active = kinds(best).simd_eq(kind);
                let ids = active.select(best, Words::splat(simd, best[lane])).to_array();
                if let Some(found) = geometry.primitives.intersect_per_lane(kind, &ids, &space, active) {
                    hits.record::<false>(rays, &found);
                }
                remaining &= !active;
            }
        }
        if self.traversal.overflowed[packet] != 0 {
            let active = Mask::from_bitmask(simd, self.traversal.overflowed[packet].into());
            geometry.traverse_packet::<S, ANY>(&Rays { active, ..*rays }, hits, stack);
        }
    }

    /// Intersects the queued leaves, one primitive kind at a time.
    #[simd]
    #[inline(never)]
    fn intersect_leaves<S: Isa, const ANY: bool>(
        &mut self,
        simd: S,
        geometry: &Geometry,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        let mut sorted = 0;
        let primitives = &geometry.primitives;
        for kind in (0..=STREAMED).filter(|&kind| kind == STREAMED || primitives.count(kind) > 0) {
            if sorted == self.leaves.length {
                break;
            }
            sorted += self.select_kind(simd, kind);
            for first in (0..self.same_kind.length).step_by(LANES) {
                if kind == STREAMED {
                    let (ids, rays, active) = self.same_kind.packet(simd, first);
                    let pair = |lane: usize| Pair { id: ids[lane], ray: rays[lane] };
                    let instanced = active
                        & kinds(Words::load_array_ref(simd, ids)).simd_eq(INSTANCE)
                        & Mask::splat(simd, !stack.is_coherent);
                    self.instanced.extend(lanes::each(instanced).map(pair));
                    self.deferred.extend(lanes::each(active & !instanced).map(pair));
                } else {
                    self.intersect_per_lane::<S, ANY>(simd, geometry, kind, first);
                }
            }
        }
        self.leaves.length = 0;
        if !self.instanced.is_empty() {
            let mut pairs = std::mem::take(&mut self.instanced);
            let query = stack.instances.get_or_insert_with(|| InstanceQuery::new(simd, geometry));
            query.intersect::<ANY>(simd, geometry, &mut pairs, self, hits);
            pairs.clear();
            self.instanced = pairs;
        }
        if !self.deferred.is_empty() {
            self.intersect_deferred::<S, ANY>(simd, geometry, bundle, hits, &mut stack.entries);
        }
    }

    /// Fills `same_kind` with the queued primitives of one kind, or of all the kinds from [`STREAMED`] on. Returns the
    /// number of their leaves.
    #[inline(always)]
    fn select_kind<S: Simd>(&mut self, simd: S, kind: u32) -> usize {
        let mut count = 0;
        self.same_kind.length = 0;
        for first in (0..self.leaves.length).step_by(LANES) {
            let (leaves, rays, active) = self.leaves.packet(simd, first);
            let (ids, are_pairs) = first_members(Words::load_array_ref(simd, leaves) & (u32::MAX >> 1));
            let rays = Words::load_array_ref(simd, rays);
            let chosen = active & kinds(ids).min(STREAMED).simd_eq(kind);
            self.same_kind.push(ids, rays, chosen);
            if can_pair(kind) {
                self.same_kind.push(ids + 1, rays, chosen & are_pairs);
            }
            count += lanes::count(chosen);
        }
        self.same_kind.pad();
        count
    }

    /// Gathers some of the stream's rays, without their ends.
    #[inline(always)]
    pub fn rays<S: Simd>(&self, ids: &[u32; LANES], active: Mask<S>) -> Rays<Floats<S>> {
        let [x, y, z, start] =
            Floats::columns(active.token(), |lane| self.rays[0][ids[lane] as usize % RAYS]);
        let [dx, dy, dz, _] = Floats::columns(active.token(), |lane| self.rays[1][ids[lane] as usize % RAYS]);
        Rays { start, ..Rays::new(Vector::new(x, y, z), Vector::new(dx, dy, dz), active) }
    }

    /// The distances up to which hits of some rays still matter.
    #[inline(always)]
    pub fn ends<S: Simd, const ANY: bool>(&self, simd: S, ids: &[u32; LANES]) -> Floats<S> {
        let ends = Floats::from_fn(simd, |lane| self.traversal.ends[ids[lane] as usize % RAYS]);
        if ANY { ends } else { ends + Hits::tie_window(ends) }
    }

    /// Merges the hit of a `pair`, which is in one `lane` of `found`, into the bundle's `hits`.
    #[inline(always)]
    pub fn record<S: Simd, const ANY: bool>(
        &mut self,
        pair: Pair,
        found: &Hits<S>,
        lane: usize,
        hits: &mut [Hits<S>],
    ) {
        let ray = pair.ray as usize % RAYS;
        let (hits, own, end) = (&mut hits[ray / LANES], ray % LANES, &mut self.traversal.ends[ray]);
        if ANY {
            hits.mask |= lanes::only(found.mask.token(), own);
            (hits.tag[own], *end) = (found.tag[lane], OCCLUDED);
            return;
        }
        let (distance, rival) = (found.distance[lane], hits.distance[own]);
        if (distance - rival).abs() <= Hits::tie_window(found.distance)[lane]
            && hits.mask.test(own)
            && tie_matters(found.tag[lane], hits.tag[own]) != 0
        {
            self.deferred.push(pair);
        } else if distance < rival {
            hits.set_lane(own, found, lane);
            *end = end.min(distance);
        }
    }

    /// Intersects up to 16 pairs of one kind. Only distances are kept; `finish_packet` computes the rest of the
    /// closest hit.
    #[inline(always)]
    fn intersect_per_lane<S: Simd, const ANY: bool>(
        &mut self,
        simd: S,
        geometry: &Geometry,
        kind: u32,
        first: usize,
    ) {
        let (ids, ray_ids, active) = self.same_kind.packet(simd, first);
        let rays = self.rays(ray_ids, active);
        let Some(found) = geometry.primitives.intersect_per_lane(kind, ids, &RaySpace::new(&rays), active)
        else {
            return;
        };
        let (distances, windows) = (found.distance.to_array(), Hits::tie_window(found.distance).to_array());
        for lane in lanes::each(found.mask) {
            let id = ids[lane];
            let ray = ray_ids[lane] as usize % RAYS;
            let distance = distances[lane];
            let (end, best) = (self.traversal.ends[ray], self.best[ray]);
            let is_nearer = if ANY { distance <= end } else { distance < end };
            self.best[ray] = select_unpredictable(is_nearer, id, best);
            self.traversal.ends[ray] =
                select_unpredictable(is_nearer, if ANY { OCCLUDED } else { distance }, end);
            // Possible ties are deferred to `Hits::record`, which has the error bounds.
            if !ANY && (distance - end).abs() <= windows[lane] {
                let rival = if is_nearer { best } else { id };
                let tag = |id| geometry.primitives.tag(id);
                if rival != NONE && (best == NONE || tie_matters(tag(id), tag(best)) != 0) {
                    self.deferred.push(Pair { id: rival, ray: ray as u32 });
                }
            }
        }
    }

    /// Intersects each deferred primitive with all the rays of a packet that reached it.
    #[simd]
    #[inline(never)]
    fn intersect_deferred<S: Simd, const ANY: bool>(
        &mut self,
        simd: S,
        geometry: &Geometry,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut [u32],
    ) {
        self.deferred.sort_unstable();
        for pairs in
            self.deferred.chunk_by(|a, b| a.id == b.id && a.ray / LANES as u32 == b.ray / LANES as u32)
        {
            let (id, packet) = (pairs[0].id, pairs[0].ray as usize / LANES);
            let bits = pairs.iter().fold(0, |bits, pair| bits | 1 << (pair.ray % LANES as u32));
            let active = Mask::from_bitmask(simd, bits);
            let rays = &bundle[packet];
            let hits = &mut hits[packet];
            let ends = &mut self.traversal.ends[packet * LANES..][..LANES];
            if geometry.primitives.intersect::<S, ANY>(id, rays, &RaySpace::new(rays), active, hits, stack) {
                let end = if ANY { Floats::splat(simd, OCCLUDED) } else { hits.distance };
                let before = Floats::from_slice(simd, ends);
                hits.mask.select(end.min(before), before).store_slice(ends);
            }
        }
        self.deferred.clear();
    }
}
