//! Primitives in a hierarchy, and the two questions that they answer.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::bvh::{Bvh, Walk};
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

    /// The first hit of each ray.
    #[simd]
    pub fn nearest<S: Simd>(&self, rays: &Rays<Floats<S>>, stack: &mut Stack) -> Hits<S> {
        self.search::<S, false>(rays, &mut stack.0)
    }

    /// The rays that hit anything.
    #[simd]
    pub fn blocked<S: Simd>(&self, rays: &Rays<Floats<S>>, stack: &mut Stack) -> Mask<S> {
        self.search::<S, true>(rays, &mut stack.0).mask
    }

    /// Finds the nearest hits or, with `ANY`, only their mask.
    #[inline(always)]
    pub(crate) fn search<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
    ) -> Hits<S> {
        let (mut hits, mut live) = (Hits::none(rays), rays.live);
        let mut walk = Walk::<S, ANY>::new(&self.bvh, rays, stack);
        let space = RaySpace::new(rays);
        while let Some((id, reached)) = walk.next_leaf(live, hits.distance) {
            let index = (id % (1 << kind::INDEX_BITS)) as usize;
            let found = match id >> kind::INDEX_BITS {
                kind::SPHERE => self.spheres[index].hits(&space, reached),
                kind::CONE => self.cones[index].hits(&space, reached),
                kind::TRIANGLE => self.triangles[index].hits(&space, reached),
                kind::SMOOTH_TRIANGLE => self.smooth_triangles[index].hits(&space, reached),
                _ => {
                    let rest = Rays { end: hits.distance, live: reached, ..*rays };
                    Some(self.compound_hits::<S, ANY>(&rest, id, walk.spare_stack()))
                }
            };
            let Some(found) = found else { continue };
            if ANY {
                live &= !(found.mask & found.distance.simd_le(rays.end));
                if !live.any_true() {
                    break;
                }
            } else {
                hits.keep_nearer(&found, id);
            }
        }
        if ANY {
            hits.mask = rays.live & !live;
        }
        hits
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
