//! A box that moves and grows with a packet of rays, so that one test speaks for them all.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{MARGIN, Node};
use crate::lanes::{Floats, Mask};
use crate::{FAR, Rays, Vector, Vectors};

/// The box around the rays' starts, blending into the box around their ends as `s` goes from 0 to 1.
///
/// Each of its six faces passes the opposing plane of a child at `s = plane * rate - offset`: the two
/// overlap from then on if the face advances, or until then if it retreats.
pub struct Beam<S: Simd> {
    rate: [f32; 8],
    offset: [f32; 8],
    advances: [Mask<S>; 6],
}

impl<S: Simd> Beam<S> {
    /// The beam of `rays`, each taken to `end`. Rays that end at one light make a narrow one.
    #[inline(always)]
    pub fn new(rays: &Rays<Floats<S>>, end: Floats<S>) -> Self {
        let simd = rays.token();
        let magnitude = rays.origin.magnitude() + rays.start.abs();
        let starts = extremes(rays.at(rays.start), magnitude, rays.live);
        let ends = extremes(rays.at(end), magnitude + end.abs(), rays.live);
        let (start, end) = fold(starts, ends).split();

        let advance = end - start;
        let advance = advance.abs().max(1.0 / FAR).copysign(advance);
        let outward = f32x8::load_array(simd, [1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0]);
        let rate = advance.recip();
        let mut advances = [rays.live; 6];
        for (face, advances) in advances.iter_mut().enumerate() {
            *advances = Floats::splat(simd, advance[face]).simd_gt(0.0);
        }
        Self { rate: (rate * outward).to_array(), offset: (rate * start).to_array(), advances }
    }

    /// The children that the beam meets, and how soon.
    #[inline(always)]
    pub fn meets(&self, node: &Node) -> (Mask<S>, Floats<S>) {
        let simd = self.advances[0].token();
        let (mut enter, mut leave) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
        for (face, advances) in self.advances.iter().enumerate() {
            let passes =
                Floats::load_array_ref(simd, &node.planes[face]).mul_sub(self.rate[face], self.offset[face]);
            enter = advances.select(enter.max(passes), enter);
            leave = advances.select(leave, leave.min(passes));
        }
        (enter.simd_le(leave), enter)
    }
}

/// How far the live points reach along +x, +y, +z, -x, -y and -z, in two lanes each.
#[inline(always)]
fn extremes<S: Simd>(points: Vectors<S>, magnitude: Floats<S>, live: Mask<S>) -> Floats<S> {
    let nowhere = Vector::uniform(Floats::splat(live.token(), f32::MIN));
    let margin = Vector::uniform(magnitude * MARGIN);
    let high = Vector::select(live, margin + points, nowhere);
    let low = Vector::select(live, margin - points, nowhere);
    let last = fold(low.y, low.z);
    fold(fold(fold(high.x, high.y), fold(high.z, low.x)), fold(last, last))
}

/// The greater of each pair of neighbouring lanes: those of `a`, then those of `b`. A tree of these
/// finds many maxima for little more than the price of one.
#[inline(always)]
fn fold<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    let (even, odd) = a.deinterleave(b);
    even.max(odd)
}
