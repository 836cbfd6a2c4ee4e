//! The kernel's half of the z-buffer: it takes primitives one by one, where a search takes rays.
//!
//! The shape tests are the tracer's own. For a triangle that is a rasteriser's three edge functions, in
//! homogeneous form, so depth and normals come out perspective-correct with no clipping.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3A;

use crate::bvh::Aabb;
use crate::id::{is_plain, members};
use crate::lanes::{self, Floats, Mask};
use crate::ray::RaySpace;
use crate::{Geometry, Hits, Rays, Stack};

impl Geometry {
    /// Visits one of `shares` parts of the primitives, each with the lowest and the highest corner of a
    /// box. A long thin one comes several times, with a box for each piece.
    pub fn each_box(&self, share: usize, shares: usize, mut visit: impl FnMut(u32, Vec3A, Vec3A)) {
        let mut visit = |leaf, Aabb { min, max }| members(leaf).for_each(|id| visit(id, min, max));
        self.bvh.each_leaf(share, shares, &mut visit);
        let leaves = self.leaves.chunks(self.leaves.len().div_ceil(shares).max(1)).nth(share);
        leaves.unwrap_or_default().iter().for_each(|leaf| visit(leaf.id(), leaf.aabb()));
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
                if is_plain(id) {
                    self.primitives.test_plain::<S, false>(id, packets & present, bundle, &spaces[..], hits);
                    continue;
                }
                for at in lanes::each(packets & present) {
                    self.primitives.test::<S, false>(
                        id,
                        &bundle[at],
                        &spaces[at],
                        bundle[at].live,
                        &mut hits[at],
                        entries,
                    );
                }
            }
        }
    }
}
