//! Takes rays through the holes of cut-outs, which are no surface and cost no bounce.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Hits, Rays, Stack};

use super::patterns;
use crate::Prepared;

/// Replaces each hit that lies in a hole by the next along its ray.
#[simd]
pub fn pass_holes<S: Simd>(
    simd: S,
    scene: &Prepared,
    bundle: &[Rays<Floats<S>>],
    hits: &mut [Hits<S>],
    stack: &mut Stack,
) {
    for (rays, hits) in bundle.iter().zip(hits) {
        let mut rest = *rays;
        loop {
            let holes = patterns::holes(&rest, hits, &scene.finishes);
            if !holes.any_true() {
                break;
            }
            rest.start = holes.select(hits.distance + hits.distance_error(&rest), rest.start);
            scene.geometry.find_nearest(simd, &[rest], std::slice::from_mut(hits), stack);
        }
    }
}
