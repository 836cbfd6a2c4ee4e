//! Primitives in a hierarchy, and the two questions that they answer.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::bvh::{Bvh, Shortlist, Walk};
use crate::instance::Instance;
use crate::lanes::{Floats, Mask};
use crate::precise::Precise;
use crate::ray::RaySpace;
use crate::shape::Surface;
use crate::{Bounds, Cone, Hits, Rays, SmoothTriangle, Sphere, Tag, Triangle};

/// The arrays of a geometry. A primitive's id is its kind above its index in that array.
pub mod kind {
    pub const INDEX_BITS: u32 = 27;

    pub const SPHERE: u32 = 0;
    pub const CONE: u32 = 1;
    pub const TRIANGLE: u32 = 2;
    pub const SMOOTH_TRIANGLE: u32 = 3;
    pub const PRECISE: u32 = 4;
    pub const INSTANCE: u32 = 5;
}

/// A primitive with what its hits need to know.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tagged<P> {
    pub shape: P,
    pub tag: Tag,
    pub extent: f32,
}

impl<P: Surface<f32>> Tagged<P> {
    #[inline(always)]
    fn hits<S: Simd>(&self, rays: &RaySpace<Floats<S>>, live: Mask<S>) -> Option<Hits<S>> {
        Some(Hits::on(self.shape.cross(rays, live)?, self.tag, self.extent))
    }
}

/// Shapes and instances, ready for rays. A [`Builder`](crate::Builder) makes one.
#[derive(Debug, Default)]
pub struct Geometry {
    pub(crate) bvh: Bvh,
    pub(crate) spheres: Vec<Tagged<Sphere<f32>>>,
    pub(crate) cones: Vec<Tagged<Cone<f32>>>,
    pub(crate) triangles: Vec<Tagged<Triangle<f32>>>,
    pub(crate) smooth_triangles: Vec<Tagged<SmoothTriangle<f32>>>,
    pub(crate) precise: Vec<Tagged<Precise>>,
    pub(crate) instances: Vec<Tagged<Instance>>,
    /// The most stack that a search of any instance needs.
    pub(crate) inner_stack: usize,
}

/// The scratch memory of a search. Make one a thread, with [`Geometry::stack`].
#[derive(Clone, Debug)]
pub struct Stack(Box<[u32]>);

impl Geometry {
    /// A box that holds everything.
    pub fn bounds(&self) -> Bounds {
        self.bvh.bounds()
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
            if !shortlist.is_empty() {
                self.search::<S, false>(rays, hits, &shortlist, &mut None, &mut stack.0);
            }
        }
    }

    /// Leaves alive only those rays of a bundle that hit nothing.
    #[simd]
    pub fn stop_blocked<S: Simd>(&self, simd: S, bundle: &mut [Rays<Floats<S>>], stack: &mut Stack) {
        let shortlist = Shortlist::new::<S, true>(simd, &self.bvh, bundle);
        if shortlist.is_empty() {
            return;
        }
        let mut last_blocker = None;
        for rays in bundle {
            if rays.live.any_true() {
                let mut hits = Hits::none(simd);
                self.search::<S, true>(rays, &mut hits, &shortlist, &mut last_blocker, &mut stack.0);
                rays.live &= !hits.mask;
            }
        }
    }

    /// Finds the nearest hits or, with `ANY`, only their mask. What blocks one packet is likely to
    /// block the next, so `last_blocker` remembers it.
    #[inline(always)]
    pub(crate) fn search<S: Simd, const ANY: bool>(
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
        let (space, mut live) = (RaySpace::new(rays), rays.live);
        while let Some(leaf) = walk.next_leaf(live, hits.distance) {
            let index = (leaf.id % (1 << kind::INDEX_BITS)) as usize;
            let found = match leaf.id >> kind::INDEX_BITS {
                kind::SPHERE => self.spheres[index].hits(&space, leaf.rays),
                kind::CONE => self.cones[index].hits(&space, leaf.rays),
                kind::TRIANGLE => self.triangles[index].hits(&space, leaf.rays),
                kind::SMOOTH_TRIANGLE => self.smooth_triangles[index].hits(&space, leaf.rays),
                _ => {
                    let rest = Rays { end: hits.distance, live: leaf.rays, ..*rays };
                    Some(self.compound_hits::<S, ANY>(&rest, leaf.id, walk.spare_stack()))
                }
            };
            let Some(found) = found else { continue };
            if ANY {
                let blocked = found.mask & found.distance.simd_le(rays.end);
                hits.mask |= blocked;
                live &= !blocked;
                if !live.any_true() {
                    *last_blocker = Some(leaf.entry);
                    break;
                }
            } else {
                hits.keep_nearer(&found, leaf.id);
            }
        }
    }

    /// Tests a primitive that sets up rays of its own.
    #[inline(always)]
    fn compound_hits<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        id: u32,
        stack: &mut [u32],
    ) -> Hits<S> {
        let index = (id % (1 << kind::INDEX_BITS)) as usize;
        if id >> kind::INDEX_BITS == kind::PRECISE {
            let Tagged { shape, tag, extent } = &self.precise[index];
            Hits::on(shape.cross(rays), *tag, *extent)
        } else {
            let Tagged { shape, tag, .. } = &self.instances[index];
            shape.search::<S, ANY>(rays, *tag, stack)
        }
    }
}
