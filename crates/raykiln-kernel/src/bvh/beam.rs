//! A box that moves and grows with some rays, so that one test speaks for them all.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::{MARGIN, Node};
use crate::lanes::{Floats, LANES, Mask};
use crate::{FAR, Rays};

/// The box around the rays' starts, blending into the box around their ends as `s` goes from 0 to 1.
/// Rays that end at one light make a narrow beam, as do rays that start at one eye. Each lane may hold
/// another beam.
///
/// Each of its six faces passes the opposing plane of a child at `s = plane * rate + offset`: the two
/// overlap from then on if the face advances, or until then if it retreats.
pub struct Beam<S: Simd> {
    rate: [Floats<S>; 6],
    offset: [Floats<S>; 6],
    advances: [Mask<S>; 6],
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    fn blank(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self { rate: [zero; 6], offset: [zero; 6], advances: [Mask::splat(simd, false); 6] }
    }

    /// A beam for each lane.
    #[inline(always)]
    pub fn each(reach: &Reach<S>) -> Self {
        let mut beam = Self::blank(reach.0[0].token());
        for face in 0..6 {
            let (rate, offset) = passing(reach.0[face], reach.0[face + 6]);
            (beam.rate[face], beam.offset[face]) = (if face < 3 { rate } else { -rate }, offset);
            beam.advances[face] = rate.simd_gt(0.0);
        }
        beam
    }

    /// One beam around some lanes.
    #[inline(always)]
    pub fn around(reach: &Reach<S>, live: Mask<S>) -> Self {
        let (simd, reach) = (live.token(), reach.only(live).0);
        let (start, end) = fold(greatest(&reach[..6]), greatest(&reach[6..])).split();
        let (rate, offset) = passing(start, end);
        let signed = rate * f32x8::load_array(simd, [1.0, 1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0]);
        let mut beam = Self::blank(simd);
        for face in 0..6 {
            beam.rate[face] = Floats::splat(simd, signed[face]);
            beam.offset[face] = Floats::splat(simd, offset[face]);
            beam.advances[face] = Floats::splat(simd, rate[face]).simd_gt(0.0);
        }
        beam
    }

    /// The children that a single beam meets, and how soon.
    #[inline(always)]
    pub fn meets_children(&self, node: &Node) -> (Mask<S>, Floats<S>) {
        let (simd, mut planes) = (self.rate[0].token(), self.rate);
        for (face, planes) in planes.iter_mut().enumerate() {
            *planes = Floats::load_array_ref(simd, &node.planes[face % 3][face / 3]);
        }
        self.meets(planes, Floats::splat(simd, 1.0))
    }

    /// The beams that meet one child before their `end`.
    #[inline(always)]
    pub fn meet_child(&self, node: &Node, slot: usize, end: Floats<S>) -> Mask<S> {
        let mut planes = self.rate;
        for (face, planes) in planes.iter_mut().enumerate() {
            *planes = Floats::splat(end.token(), node.planes[face % 3][face / 3][slot]);
        }
        self.meets(planes, end).0
    }

    #[inline(always)]
    fn meets(&self, planes: [Floats<S>; 6], mut leave: Floats<S>) -> (Mask<S>, Floats<S>) {
        let mut enter = Floats::splat(leave.token(), 0.0);
        for (face, planes) in planes.into_iter().enumerate() {
            let passes = planes.mul_add(self.rate[face], self.offset[face]);
            enter = self.advances[face].select(enter.max(passes), enter);
            leave = self.advances[face].select(leave, leave.min(passes));
        }
        (enter.simd_le(leave), enter)
    }
}

/// The rate and the offset of a face that moves from `start` to `end`.
#[inline(always)]
fn passing<S: Simd, F: SimdFloat<S, Element = f32>>(start: F, end: F) -> (F, F) {
    let advance = end - start;
    let rate = advance.abs().max(1.0 / FAR).copysign(advance).recip();
    (rate, -(rate * start))
}

/// How far the starts of each lane reach along +x, +y, +z, -x, -y and -z, and then how far its ends do.
#[derive(Clone, Copy)]
pub struct Reach<S: Simd>([Floats<S>; 12]);

impl<S: Simd> Reach<S> {
    const NOWHERE: f32 = -FAR * FAR;

    /// With a ray in each lane. Only with `ANY` does it stop at their ends: those of rays that seek their
    /// nearest hit are wherever each has hit so far, which is no shape for a beam.
    #[inline(always)]
    pub fn of_rays<const ANY: bool>(rays: &Rays<Floats<S>>) -> Self {
        let end = if ANY { rays.end } else { Floats::splat(rays.token(), FAR) };
        let (magnitude, mut reach) = (rays.origin.magnitude() + rays.start.abs(), [end; 12]);
        for (first, distance, magnitude) in [(0, rays.start, magnitude), (6, end, magnitude + end.abs())] {
            for (axis, place) in rays.at(distance).to_array().into_iter().enumerate() {
                (reach[first + axis], reach[first + axis + 3]) =
                    (magnitude.mul_add(MARGIN, place), magnitude.mul_sub(MARGIN, place));
            }
        }
        Self(reach)
    }

    /// With a packet in each lane. The lanes past the bundle's end mean nothing.
    #[inline(always)]
    pub fn of_packets<const ANY: bool>(simd: S, bundle: &[Rays<Floats<S>>]) -> Self {
        let mut fours = [Self([Floats::splat(simd, Self::NOWHERE); 12]); LANES / 4];
        for (four, packets) in fours.iter_mut().zip(bundle.chunks(4)) {
            let pair = |first: usize| [first, first + 1].map(|at| &packets[at.min(packets.len() - 1)]);
            *four = Self::of_pair::<ANY>(pair(0)).beside(&Self::of_pair::<ANY>(pair(2)));
        }
        fours[0].beside(&fours[1]).beside(&fours[2].beside(&fours[3]))
    }

    #[inline(always)]
    fn of_pair<const ANY: bool>([a, b]: [&Rays<Floats<S>>; 2]) -> Self {
        Self::of_rays::<ANY>(a).only(a.live).beside(&Self::of_rays::<ANY>(b).only(b.live))
    }

    #[inline(always)]
    fn only(mut self, live: Mask<S>) -> Self {
        for reach in &mut self.0 {
            *reach = live.select(*reach, Floats::splat(live.token(), Self::NOWHERE));
        }
        self
    }

    /// Both, each folded into half of the lanes.
    #[inline(always)]
    fn beside(mut self, other: &Self) -> Self {
        for (reach, other) in self.0.iter_mut().zip(&other.0) {
            *reach = fold(*reach, *other);
        }
        self
    }
}

/// The greatest lane of each of six vectors, but for one last `fold`.
#[inline(always)]
fn greatest<S: Simd>(six: &[Floats<S>]) -> Floats<S> {
    let last = fold(six[4], six[5]);
    fold(fold(fold(six[0], six[1]), fold(six[2], six[3])), fold(last, last))
}

/// The greater of each pair of neighbouring lanes: those of `a`, then those of `b`. A tree of these
/// finds many maxima for little more than the price of one.
#[inline(always)]
fn fold<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    let (even, odd) = a.deinterleave(b);
    even.max(odd)
}
