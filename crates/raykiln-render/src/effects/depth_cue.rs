//! Depth cueing, which fades distant surfaces into the background.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene as scene;

use crate::light::accumulate_environment;
use crate::view::View;
use crate::wavefront::Bundle;

pub struct DepthCue {
    /// The depth at which the fade begins, and the inverse of its length.
    front: f32,
    rate: f32,
    strength: f32,
}

impl DepthCue {
    pub fn new<S: Simd>(simd: S, scene::DepthCue { bounds, strength }: scene::DepthCue, view: &View) -> Self {
        let space = &view.scene.space;
        let center = view.camera.depth(Vector::splat(simd, space.point(bounds.center()).as_vec3()))[0];
        let reach = ((bounds.reach() / space.unit).as_vec3() * view.camera.axis()).length();
        let front = (center - reach).max(0.0);
        Self { front, rate: (center + reach - front).max(f32::EPSILON).recip(), strength }
    }

    #[simd]
    pub fn apply<S: Simd>(&self, _: S, view: &View, bundle: &mut Bundle<S>, pixels: &mut [Vec4]) {
        for packet in 0..bundle.len {
            let (active, rays) = (bundle.camera_hits(packet), &bundle.rays[packet]);
            // A ray that continues through a clear surface has already faded as far as its start.
            let at_start = self.remainder(view, rays.at(rays.start));
            let at_hit = self.remainder(view, rays.at(bundle.hits[packet].distance));
            let kept = (at_hit / at_start.max(1e-6)).min(1.0);
            let paths = &mut bundle.paths[packet];
            accumulate_environment(view, &paths.scaled(1.0 - kept), rays.direction, active, pixels);
            paths.throughput.set_where(active, paths.throughput * kept);
        }
    }

    /// The fraction of a surface's own light that the camera sees from some points.
    #[inline(always)]
    fn remainder<S: Simd>(&self, view: &View, points: Vectors<S>) -> Floats<S> {
        1.0 - lanes::saturate((view.camera.depth(points) - self.front) * self.rate) * self.strength
    }
}
