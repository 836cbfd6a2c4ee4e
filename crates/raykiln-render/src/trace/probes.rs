//! Measures the share of a wide lamp that each hit sees, with no noise.
//!
//! Most hits see all of it or none. So the hits of a packet first scout together, each trying a few points that
//! the others do not. Only if one of them finds an edge does each try every point.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec2;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::Color;

use super::shading::Shading;
use super::{BUNDLE, Tracer};
use crate::lamp::{GOLDEN, Lamp, Probes, SHARERS};
use crate::random::Choice;

/// Rays to a lamp agree when what they let through differs by less than this.
const AGREEMENT: f32 = 0.02;

/// The few hits of a packet that is nearly empty could all miss an edge.
const FEWEST_TRIES: usize = 8;

/// For each packet, a point of the unit square in each lane, by which that lane moves all its probes.
type Shifts<S> = [(Floats<S>, Floats<S>); BUNDLE];

impl<S: Simd> Tracer<'_, S> {
    /// Gives the rays to a lamp's centre, as their filters, the share of the lamp that is seen.
    #[simd]
    pub(super) fn probe(&mut self, simd: S, shadings: &[Shading<S>], bounces: usize, index: usize) -> bool {
        let (lamp, central, none) = (&self.lamps[index], self.shadows.rays, Mask::splat(simd, false));
        let (Probes { scouts, all, shared }, central, mut live) =
            (&lamp.probes, &central[..shadings.len()], [none; BUNDLE]);
        live.iter_mut().zip(central).for_each(|(live, rays)| *live = rays.live);
        let lane: Floats<S> = lanes::lane_numbers(simd).to_float();
        let mut shifts = [((lane + 0.5) / LANES as f32, lanes::fraction(lane * GOLDEN)); BUNDLE];
        if self.batch >= SHARERS.into() {
            for (shift, shading) in shifts.iter_mut().zip(shadings) {
                *shift = self.paths[shading.packet].samples.in_square(Choice::Lamp(bounces, index));
            }
            self.shadows.filters =
                self.mean_seen(simd, lamp, (shared, Some(&shifts)), shadings, central, &mut live);
        } else {
            let mut seen = self.mean_seen(simd, lamp, (scouts, Some(&shifts)), shadings, central, &mut live);
            let mut on_edge = [false; BUNDLE];
            for ((on_edge, live), rays) in on_edge.iter_mut().zip(&mut live).zip(central) {
                let are_too_few = (1..FEWEST_TRIES).contains(&(lanes::count(rays.live) * scouts.len()));
                *on_edge = live.any_true() || are_too_few;
                *live = if *on_edge { rays.live } else { none };
            }
            if on_edge.contains(&true) {
                let fine = self.mean_seen(simd, lamp, (all, None), shadings, central, &mut live);
                (0..shadings.len()).filter(|&at| on_edge[at]).for_each(|at| seen[at] = fine[at]);
            }
            self.shadows.filters = seen;
        }
        self.shadows.rays[..central.len()].copy_from_slice(central);
        if self.shares.is_some() && self.batch < SHARERS.into() {
            self.recall_shares(index, shadings.len());
        }
        true
    }

    /// The mean of what gets to the `live` lanes from some parts of a lamp. Leaves live those where it varies.
    #[simd]
    fn mean_seen(
        &mut self,
        simd: S,
        lamp: &Lamp,
        (parts, shifts): (&[Vec2], Option<&Shifts<S>>),
        shadings: &[Shading<S>],
        central: &[Rays<Floats<S>>],
        live: &mut [Mask<S>],
    ) -> [Vectors<S>; BUNDLE] {
        let (black, white) = (Vector::splat(simd, Color::ZERO), Vector::splat(simd, Color::ONE));
        let (mut mean, mut range, share) =
            ([black; BUNDLE], [(white.x, black.x); BUNDLE], white.x / parts.len() as f32);
        for part in parts {
            for (at, central) in central.iter().enumerate() {
                self.shadows.rays[at].live = live[at];
                if live[at].any_true() {
                    let mut place = (Floats::splat(simd, part.x), Floats::splat(simd, part.y));
                    if let Some(shifts) = shifts {
                        // Each part keeps to its own strip.
                        place = (
                            (shifts[at].0 - 0.5).mul_add(share, place.0),
                            lanes::fraction(shifts[at].1 + place.1),
                        );
                    }
                    self.shadows.rays[at] = lamp.rays_from(central.origin, live[at], Some(place));
                }
            }
            let is_filtered = self.cast_shadows(simd, shadings);
            for at in 0..central.len() {
                let passed = if is_filtered { self.shadows.filters[at] } else { white };
                let seen = Vector::select(self.shadows.rays[at].live, passed, black);
                mean[at] = seen.mul_add(share, mean[at]);
                range[at] = (range[at].0.min(seen.magnitude()), range[at].1.max(seen.magnitude()));
            }
        }
        for (live, (least, most)) in live.iter_mut().zip(range) {
            *live &= (most - least).simd_gt(AGREEMENT);
        }
        mean
    }
}
