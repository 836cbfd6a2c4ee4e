//! Primitives in a hierarchy, and the two questions that they answer.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::bvh::{Bvh, Leaf, Shortlist, Walk};
use crate::lanes::{Floats, Mask, Words};
use crate::primitive::Primitives;
use crate::ray::RaySpace;
use crate::{Bounds, Hits, Rays};

/// Shapes and instances, ready for rays. A [`Builder`](crate::Builder) makes one.
///
/// Its hierarchy is built on request. Until then, only [`Geometry::rasterize`] finds anything in it.
#[derive(Debug)]
pub struct Geometry {
    pub(crate) bvh: Bvh,
    /// The leaves that are not yet in the hierarchy.
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) primitives: Primitives,
    /// The most stack that the test of any primitive needs.
    pub(crate) inner_stack: usize,
    /// Whether hits on its instances need [`Hits::tagged_point`], which takes time to keep.
    pub has_patterns: bool,
}

/// The scratch memory of a search. Make one a thread, with [`Geometry::stack`].
#[derive(Clone, Debug)]
pub struct Stack(pub(crate) Box<[u32]>);

impl Geometry {
    /// Builds the hierarchy, on all threads, unless it has been.
    pub fn build_hierarchy(&mut self) {
        if !self.has_hierarchy() {
            self.bvh = Bvh::new(&mut std::mem::take(&mut self.leaves));
        }
    }

    /// Whether it can be searched.
    pub fn has_hierarchy(&self) -> bool {
        self.leaves.is_empty()
    }

    /// A box around the hierarchy.
    pub fn bounds(&self) -> Bounds {
        self.bvh.bounds()
    }

    /// The label of the call that added a hit's primitive, and its index in that call.
    pub fn origin(&self, primitive: u32) -> (u32, usize) {
        self.primitives.origin(primitive)
    }

    /// Scratch memory that is enough for any search of this geometry.
    pub fn stack(&self) -> Stack {
        Stack(vec![0; self.stack_size()].into())
    }

    pub(crate) fn stack_size(&self) -> usize {
        self.bvh.stack_size() + self.inner_stack
    }

    /// Finds the first hit of each ray in a bundle of packets, which should lie close together.
    #[simd]
    pub fn find_nearest<S: Simd>(
        &self,
        simd: S,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack,
    ) {
        let shortlist = Shortlist::new::<S, false>(simd, &self.bvh, bundle);
        for (rays, hits) in bundle.iter().zip(hits) {
            hits.mask = Mask::splat(simd, false);
            if !shortlist.is_empty() && rays.live.any_true() {
                self.search::<S, false>(rays, hits, &shortlist, &mut None, &mut stack.0);
            }
        }
    }

    /// Leaves alive only those rays of a bundle that hit nothing. Each that is stopped gets, among the
    /// `blockers`, the tag of something that it hits.
    #[simd]
    pub fn stop_blocked<S: Simd>(
        &self,
        simd: S,
        bundle: &mut [Rays<Floats<S>>],
        blockers: &mut [Words<S>],
        stack: &mut Stack,
    ) {
        let shortlist = Shortlist::new::<S, true>(simd, &self.bvh, bundle);
        if shortlist.is_empty() {
            return;
        }
        let mut last_blocker = None;
        for (rays, blockers) in bundle.iter_mut().zip(blockers) {
            if rays.live.any_true() {
                let mut hits = Hits::none(simd);
                self.search::<S, true>(rays, &mut hits, &shortlist, &mut last_blocker, &mut stack.0);
                (rays.live, *blockers) = (rays.live & !hits.mask, hits.tag);
            }
        }
    }

    /// Searches for one packet from the root.
    #[simd]
    pub(crate) fn search_all<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
    ) -> Hits<S> {
        let mut hits = Hits::none(rays.token());
        self.search::<S, ANY>(rays, &mut hits, &Shortlist::ROOT, &mut None, stack);
        hits
    }

    /// Finds the nearest hits or, with `ANY`, only a mask and tags. What blocks one packet is likely to
    /// block the next, so `last_blocker` remembers it.
    #[inline(always)]
    fn search<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        hits: &mut Hits<S>,
        start: &Shortlist,
        last_blocker: &mut Option<u32>,
        stack: &mut [u32],
    ) {
        hits.reset(rays);
        let mut walk = Walk::<S, ANY>::new(&self.bvh, start, rays, stack);
        if let Some(entry) = last_blocker.take() {
            walk.begin_with(entry);
        }
        let space = RaySpace::new(rays);
        while let Some(leaf) =
            walk.next_leaf(if ANY { rays.live & !hits.mask } else { rays.live }, hits.distance)
        {
            if !self.primitives.test::<S, ANY>(leaf.id, rays, &space, leaf.rays, hits, walk.spare_stack()) {
                continue;
            }
            if ANY && !(rays.live & !hits.mask).any_true() {
                *last_blocker = Some(leaf.entry);
                break;
            }
        }
    }
}
