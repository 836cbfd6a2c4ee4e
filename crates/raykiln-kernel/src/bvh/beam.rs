//! A box that moves and grows with some rays, so that one test speaks for them all.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{MARGIN, Node};
use crate::lanes::{Floats, Mask};
use crate::{FAR, Rays, Vector, Vectors};

/// The box around the rays' starts, blending into the box around their ends as `s` goes from 0 to 1.
/// Rays that end at one light make a narrow beam, as do rays that start at one eye.
///
/// Each of its six faces passes the opposing plane of a child at `s = plane * rate + offset`: the two
/// overlap from then on if the face advances, or until then if it retreats.
pub struct Beam<S: Simd> {
    rate: [Floats<S>; 6],
    offset: [Floats<S>; 6],
    advances: [Mask<S>; 6],
}

impl<S: Simd> Beam<S> {
    /// The beam of some packets. Only with `ANY` does it stop at their ends: those of rays that seek
    /// their nearest hit are wherever each has hit so far, which is no shape for a beam.
    #[inline(always)]
    pub fn new<const ANY: bool>(simd: S, packets: &[Rays<Floats<S>>]) -> Self {
        let (mut starts, mut ends) = (Reach::none(simd), Reach::none(simd));
        for rays in packets {
            let end = if ANY { rays.end } else { Floats::splat(simd, FAR) };
            let magnitude = rays.origin.magnitude() + rays.start.abs();
            starts.include(rays.at(rays.start), magnitude, rays.live);
            ends.include(rays.at(end), magnitude + end.abs(), rays.live);
        }
        let (start, end) = fold(starts.greatest(), ends.greatest()).split();
        let advance = end - start;
        let advance = advance.abs().max(1.0 / FAR).copysign(advance);
        let per_advance = advance.recip();
        let rate = per_advance * f32x8::load_array(simd, [1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0]);
        let offset = -(per_advance * start);

        let zero = Floats::splat(simd, 0.0);
        let mut beam = Self { rate: [zero; 6], offset: [zero; 6], advances: [Mask::splat(simd, false); 6] };
        for face in 0..6 {
            beam.rate[face] = Floats::splat(simd, rate[face]);
            beam.offset[face] = Floats::splat(simd, offset[face]);
            beam.advances[face] = Floats::splat(simd, advance[face]).simd_gt(zero);
        }
        beam
    }

    /// The children that the beam meets, and how soon.
    #[inline(always)]
    pub fn meets(&self, node: &Node) -> (Mask<S>, Floats<S>) {
        let simd = self.rate[0].token();
        let (mut enter, mut leave) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
        for face in 0..6 {
            let passes =
                Floats::load_array_ref(simd, &node.planes[face]).mul_add(self.rate[face], self.offset[face]);
            enter = self.advances[face].select(enter.max(passes), enter);
            leave = self.advances[face].select(leave, leave.min(passes));
        }
        (enter.simd_le(leave), enter)
    }
}

/// How far the points of each lane reach along the axes, and against them.
struct Reach<S: Simd> {
    along: Vectors<S>,
    against: Vectors<S>,
}

impl<S: Simd> Reach<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        let nowhere = Vector::uniform(Floats::splat(simd, -FAR * FAR));
        Self { along: nowhere, against: nowhere }
    }

    #[inline(always)]
    fn include(&mut self, points: Vectors<S>, magnitude: Floats<S>, live: Mask<S>) {
        let margin = Vector::uniform(magnitude * MARGIN);
        self.along = Vector::select(live, (margin + points).max(self.along), self.along);
        self.against = Vector::select(live, (margin - points).max(self.against), self.against);
    }

    /// The reach of all lanes along +x, +y, +z, -x, -y and -z, but for one last `fold`.
    #[inline(always)]
    fn greatest(&self) -> Floats<S> {
        let Self { along, against } = *self;
        let last = fold(against.y, against.z);
        fold(fold(fold(along.x, along.y), fold(along.z, against.x)), fold(last, last))
    }
}

/// The greater of each pair of neighbouring lanes: those of `a`, then those of `b`. A tree of these
/// finds many maxima for little more than the price of one.
#[inline(always)]
fn fold<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    let (even, odd) = a.deinterleave(b);
    even.max(odd)
}
