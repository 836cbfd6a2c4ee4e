//! The kernel's half of the z-buffer: it takes primitives one by one, where a search takes rays.
//!
//! The shape tests are the tracer's own. For a triangle that is a rasteriser's three edge functions, in
//! homogeneous form, so depth and normals come out perspective-correct with no clipping.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::bvh::{Leaf, part};
use crate::id::first_members;
use crate::lanes::{self, Floats, LANES, Mask, Words};
use crate::ray::RaySpace;
use crate::{Geometry, Hits, Rays, Stack, Vectors};

impl Geometry {
    /// Visits one of `shares` parts of the primitives, sixteen at a time: their ids, the lowest and the
    /// highest corners of their boxes, and the lanes in use. A long thin one comes several times, with a box
    /// for each piece. `visit` must inline.
    #[inline(always)]
    pub fn each_box<S: Simd>(
        &self,
        simd: S,
        [share, shares]: [usize; 2],
        mut visit: impl FnMut(Words<S>, [Vectors<S>; 2], Mask<S>),
    ) {
        self.bvh.each_leaf(
            simd,
            [share, shares],
            #[inline(always)]
            |leaves, corners, live| {
                let (ids, are_pairs) = first_members(leaves);
                visit(ids, corners, live);
                visit(ids + 1, corners, live & are_pairs);
            },
        );
        for leaves in part(&self.leaves, [share, shares]).chunks(LANES) {
            let (ids, corners) = Leaf::spread(simd, leaves);
            visit(ids, corners, lanes::first_lanes(simd, leaves.len()));
        }
    }

    /// Draws primitives into `hits`, which is the z-buffer of a bundle of 1 to 16 packets. `covered` gives
    /// each item's primitive, and a mask of the packets that it may cover.
    #[simd]
    pub fn rasterize<'a, S: Simd, T: 'a>(
        &self,
        simd: S,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        lists: impl Iterator<Item = &'a [T]>,
        covered: impl Fn(&T) -> (u32, Mask<S>),
        stack: &mut Stack<S>,
    ) {
        let Stack { entries, spaces, .. } = stack;
        for ((rays, hits), space) in bundle.iter().zip(&mut *hits).zip(&mut **spaces) {
            hits.reset(rays);
            *space = RaySpace::new(rays);
        }
        let present = lanes::first_lanes(simd, bundle.len());
        for list in lists {
            for item in list {
                let (id, packets) = covered(item);
                self.primitives.test_packets::<S, false>(
                    (id, packets & present),
                    bundle,
                    &spaces[..],
                    hits,
                    entries,
                    #[inline(always)]
                    |rays, _| rays.live,
                );
            }
        }
    }
}
