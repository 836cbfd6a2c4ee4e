//! The closest-hit, any-hit and all-hits queries, which join BVH traversal to primitive intersection.
//!
//! A bundle starts with [`FrustumTraversal`]. Packets that prove incoherent continue ray by ray in a
//! [`StreamQuery`]. If the primitives are too expensive to test for single rays, such packets use
//! [`PacketTraversal`] instead.

mod attributes;
mod instances;
mod raster;
mod stream;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

pub use self::attributes::{ObjectFrames, Scope, ShadingNormals, TriangleHits, Visitor};
use self::instances::InstanceQuery;
pub use self::raster::{PacketExtents, Projected};
use self::stream::StreamQuery;
pub use self::stream::VisitHits;
use crate::bvh::traverse::{FrustumTraversal, PacketTraversal, StackEntry};
use crate::id::members;
use crate::lanes::{self, Floats, Mask};
use crate::ray::RaySpace;
use crate::{BUNDLE, Geometry, Hits, Isa, Rays, Vector};

/// The traversal stacks and other scratch memory of a query. Make one for each thread with [`Geometry::stack`].
pub struct Stack<S: Simd> {
    /// Whether the rays of a bundle may have similar origins and directions, as they do by default. Set this to false
    /// for diffusely scattered rays, which then skip frustum traversal. It changes no result.
    pub is_coherent: bool,
    /// Whether the rays of each packet leave from nearly one point in all directions, as ambient occlusion rays do. This
    /// speeds up any-hit queries for such rays, and changes no result.
    pub shares_origins: bool,
    pub(crate) entries: Box<[u32]>,
    pub(crate) spaces: Box<[RaySpace<Floats<S>>; BUNDLE]>,
    frustum_entries: Box<[StackEntry]>,
    /// Allocated when the first incoherent packet needs it.
    stream: Option<Box<StreamQuery>>,
    instances: Option<Box<InstanceQuery<S>>>,
}

impl Geometry {
    /// Allocates enough scratch memory for any query on this geometry.
    pub fn stack<S: Simd>(&self, simd: S) -> Stack<S> {
        let zero = Vector::splat(simd, Vec3::ZERO);
        Stack {
            is_coherent: true,
            shares_origins: false,
            entries: vec![0; self.stack_size()].into(),
            spaces: Box::new([RaySpace::new(&Rays::new(zero, zero, Mask::splat(simd, false))); BUNDLE]),
            frustum_entries: vec![StackEntry::default(); self.bvh.stack_size()].into(),
            stream: None,
            instances: None,
        }
    }

    #[simd]
    pub(crate) fn frustum_is_empty<S: Simd>(&self, rays: &Rays<Floats<S>>, stack: &mut Stack<S>) -> bool {
        self.has_bvh() && !self.bvh.overlaps_frustum(rays, &mut stack.entries)
    }

    /// Finds the closest hit of each ray or, with `ANY`, only whether the ray has a hit.
    #[simd]
    pub(crate) fn traverse<S: Isa, const ANY: bool>(
        &self,
        simd: S,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        let mut active = 0;
        for (packet, (rays, hits)) in bundle.iter().zip(&mut *hits).enumerate() {
            hits.reset(rays);
            active |= u64::from(rays.active.any_true()) << packet;
        }
        if active == 0 {
            return;
        }
        let incoherent = if S::PACKETS_ONLY
            || !stack.is_coherent
            || (ANY && stack.shares_origins && self.is_filled_by(&bundle[0]))
        {
            Mask::from_bitmask(simd, active)
        } else {
            self.traverse_frustum::<S, ANY>(simd, bundle, hits, stack)
        };
        if !incoherent.any_true() {
            return;
        }
        if !S::PACKETS_ONLY && (self.prefers_streams || (!stack.is_coherent && !self.primitives.is_tiny())) {
            let mut stream = stack.stream.take().unwrap_or_else(StreamQuery::new);
            stream.intersect::<S, ANY>(incoherent, self, bundle, hits, stack);
            stack.stream = Some(stream);
            return;
        }
        for packet in lanes::each(incoherent) {
            self.traverse_packet::<S, ANY>(&bundle[packet], &mut hits[packet], &mut stack.entries);
        }
    }

    /// Returns true if rays that head in all directions reach so much of a large geometry that a frustum would cull nothing.
    #[inline(always)]
    fn is_filled_by<S: Simd>(&self, rays: &Rays<Floats<S>>) -> bool {
        let size = (self.bounds().max - self.bounds().min).max_element() as f32;
        self.prefers_streams && rays.end.simd_gt(size / 4.0).all_true()
    }

    /// Returns the incoherent packets, which are left unfinished.
    #[inline(always)]
    fn traverse_frustum<S: Simd, const ANY: bool>(
        &self,
        simd: S,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) -> Mask<S> {
        let Stack { entries, frustum_entries, spaces, .. } = stack;
        let mut traversal = FrustumTraversal::<S, ANY>::new(simd, &self.bvh, bundle, frustum_entries);
        let mut have_spaces = Mask::splat(simd, false);
        while let Some((leaf, packets)) = traversal.next_leaf() {
            for packet in lanes::each(packets & !have_spaces) {
                spaces[packet] = RaySpace::new(&bundle[packet]);
            }
            have_spaces |= packets;
            let changed = self.primitives.intersect_leaf::<S, ANY>(
                (leaf.id(), packets),
                bundle,
                &spaces[..],
                hits,
                entries,
                #[inline(always)]
                |rays, end| traversal.intersect_bounds(&leaf, rays, end),
            );
            for packet in lanes::each(changed) {
                traversal.shorten(packet, &bundle[packet], &hits[packet]);
            }
        }
        traversal.incoherent
    }

    /// Merges one packet's closest hits into `hits`. With `ANY`, only updates the mask and the tags.
    #[simd]
    #[inline(never)]
    pub(crate) fn traverse_packet<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) {
        let mut traversal = PacketTraversal::<S, ANY>::new(&self.bvh, rays, stack);
        let space = RaySpace::new(rays);
        while let Some(leaf) = traversal.next_leaf(hits.unfinished::<ANY>(rays), hits.distance) {
            for id in members(leaf.id) {
                let stack = traversal.spare_stack();
                self.primitives.intersect::<S, ANY>(id, rays, &space, leaf.rays, hits, stack);
            }
            if ANY && !hits.unfinished::<ANY>(rays).any_true() {
                break;
            }
        }
    }

    #[simd]
    pub(crate) fn for_each_hit<S: Simd>(
        &self,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
        visit: &mut dyn FnMut(&Hits<S>) -> Mask<S>,
    ) {
        let mut traversal = PacketTraversal::<S, true>::new(&self.bvh, rays, stack);
        let mut space = RaySpace::new(rays);
        let mut active = rays.active;
        let mut rest = *rays;
        let primitives = &self.primitives;
        let mut hits = Hits::none(rays.token());
        while let Some(leaf) = traversal.next_leaf(active, rays.end) {
            for id in members(leaf.id) {
                (rest.active, rest.start) = (leaf.rays & active, rays.start);
                while rest.active.any_true() {
                    hits.reset(rays);
                    space.start = rest.start;
                    let stack = traversal.spare_stack();
                    if !primitives.intersect::<S, false>(id, &rest, &space, rest.active, &mut hits, stack) {
                        break;
                    }
                    active &= visit(&hits);
                    rest.active = hits.mask & active;
                    rest.start = hits.distance + hits.distance_error(rays);
                }
            }
            if !active.any_true() {
                break;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn for_each_scattered_hit<S: Isa>(
        &self,
        simd: S,
        bundle: &[Rays<Floats<S>>],
        stack: &mut Stack<S>,
        visit: VisitHits<S>,
    ) -> [u16; BUNDLE] {
        if S::PACKETS_ONLY || self.primitives.is_tiny() {
            return [u16::MAX; BUNDLE];
        }
        stack.stream.get_or_insert_with(StreamQuery::new).visit_hits(simd, self, bundle, visit)
    }

    /// Traverses the BVH with one packet, and returns its hits.
    #[inline(always)]
    pub(crate) fn packet_hits<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
    ) -> Hits<S> {
        let mut hits = Hits::none(rays.token());
        hits.reset(rays);
        self.traverse_packet::<S, ANY>(rays, &mut hits, stack);
        hits
    }
}
