//! Follows eye rays and all that they spawn.
//!
//! Rays go in bundles of neighbouring packets. Each step (the nearest hits, one lamp's shadows, the
//! shading) is taken for a whole bundle before the next, which lets the kernel cull for all at once.

mod counts;
mod lamp;
mod palette;
mod points;
mod queue;
mod shade;
mod surface;

pub use counts::RayCounts;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
pub use lamp::Lamp;
pub use points::Points;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{Hits, Rays, Stack, Vector, Vectors};
use raykiln_scene::Settings;

use self::queue::{Paths, Queue};
use self::shade::Shading;
use crate::Prepared;
use crate::eye::Eye;

/// The packets in a bundle.
const BUNDLE: usize = 16;

/// The two kinds head opposite ways, so each has its own queue.
#[derive(Clone, Copy)]
enum Bounce {
    Reflect,
    Refract,
}

/// One thread's tracer.
pub struct Tracer<'a, S: Simd> {
    simd: S,
    scene: &'a Prepared,
    eye: &'a Eye,
    settings: &'a Settings,
    /// The current bundle: the first `packets` of each array.
    packets: usize,
    rays: Box<[Rays<Floats<S>>; BUNDLE]>,
    paths: Box<[Paths<S>; BUNDLE]>,
    hits: Box<[Hits<S>; BUNDLE]>,
    shadow_rays: Box<[Rays<Floats<S>>; BUNDLE]>,
    shadings: Vec<Shading<'a, S>>,
    stack: Stack,
    /// The rays spawned by paths of 0, 1, 2... bounces, made as they are first needed.
    queues: Vec<[Queue; 2]>,
    /// The weight of an eye ray in the current batch.
    sample_weight: f32,
    counts: RayCounts,
}

impl<'a, S: Simd> Tracer<'a, S> {
    pub fn new(simd: S, scene: &'a Prepared, eye: &'a Eye, settings: &'a Settings) -> Self {
        let zero = Vector::uniform(Floats::splat(simd, 0.0));
        let rays = Box::new([Rays::new(zero, zero, Mask::splat(simd, false)); BUNDLE]);
        Self {
            simd,
            scene,
            eye,
            settings,
            packets: 0,
            shadow_rays: rays.clone(),
            rays,
            paths: Box::new([Paths { weight: zero, slot: Words::splat(simd, 0) }; BUNDLE]),
            hits: Box::new([Hits::none(simd); BUNDLE]),
            shadings: Vec::with_capacity(BUNDLE),
            stack: scene.geometry.stack(),
            queues: Vec::new(),
            sample_weight: 1.0,
            counts: RayCounts::default(),
        }
    }

    pub fn simd(&self) -> S {
        self.simd
    }

    pub fn counts(&self) -> RayCounts {
        self.counts
    }

    /// Adds to each point's slot the mean of the light seen at the `pattern` of offsets from it.
    pub fn add_mean(&mut self, points: &Points, pattern: &[Vec2], slots: &mut [Vec4]) {
        self.sample_weight = (pattern.len() as f32).recip();
        self.follow_eye_rays(self.simd, points, pattern, slots);
        let mut bounces = 0;
        while bounces < self.queues.len() {
            self.drain(self.simd, bounces, slots);
            bounces += 1;
        }
    }

    #[simd]
    fn follow_eye_rays(&mut self, simd: S, points: &Points, pattern: &[Vec2], slots: &mut [Vec4]) {
        let weight = Vector::uniform(Floats::splat(simd, self.sample_weight));
        for packet in &points.packets {
            let (x, y) = (Floats::load_array(simd, packet.x), Floats::load_array(simd, packet.y));
            let (slot, live) =
                (Words::load_array(simd, packet.slot), Mask::from_bitmask(simd, packet.live.into()));
            self.counts.eye += (lanes::count(live) * pattern.len()) as u64;
            for offset in pattern {
                self.add_to_bundle(
                    (self.eye.rays(x + offset.x, y + offset.y, live), Paths { weight, slot }),
                    0,
                    slots,
                );
            }
        }
        self.follow_bundle(simd, 0, slots);
    }

    /// Follows every ray that paths of `bounces` have spawned.
    #[simd]
    fn drain(&mut self, simd: S, bounces: usize, slots: &mut [Vec4]) {
        for kind in [Bounce::Reflect, Bounce::Refract] {
            let length = self.queues[bounces][kind as usize].take_length();
            match kind {
                Bounce::Reflect => self.counts.reflect += length as u64,
                Bounce::Refract => self.counts.refract += length as u64,
            }
            for first in (0..length).step_by(LANES) {
                self.add_to_bundle(
                    self.queues[bounces][kind as usize].packet(simd, first, length),
                    bounces + 1,
                    slots,
                );
            }
            self.follow_bundle(simd, bounces + 1, slots);
        }
    }

    #[inline(always)]
    fn add_to_bundle(&mut self, packet: (Rays<Floats<S>>, Paths<S>), bounces: usize, slots: &mut [Vec4]) {
        (self.rays[self.packets % BUNDLE], self.paths[self.packets % BUNDLE]) = packet;
        self.packets += 1;
        if self.packets == BUNDLE {
            self.follow_bundle(self.simd, bounces, slots);
        }
    }

    /// Takes the bundle to its next hits, adds the light there and queues what it spawns.
    #[simd]
    fn follow_bundle(&mut self, simd: S, bounces: usize, slots: &mut [Vec4]) {
        let (scene, packets) = (self.scene, std::mem::take(&mut self.packets));
        if packets == 0 {
            return;
        }
        scene.geometry.find_nearest(simd, &self.rays[..packets], &mut self.hits[..packets], &mut self.stack);

        let (background, mut shadings) =
            (Vector::splat(simd, scene.background), std::mem::take(&mut self.shadings));
        shadings.clear();
        for (packet, (rays, hits)) in self.rays.iter().zip(&self.hits[..packets]).enumerate() {
            if hits.mask.any_true() {
                shadings.push(Shading::new(packet, rays, hits, &scene.materials));
            } else {
                deposit(&self.paths[packet], rays.live, background, slots);
            }
        }
        self.illuminate(simd, &mut shadings);
        for shading in &shadings {
            let (paths, hit) = (self.paths[shading.packet], shading.surface.live);
            deposit(
                &paths,
                self.rays[shading.packet].live,
                Vector::select(hit, shading.light(scene.ambient), background),
                slots,
            );
            self.counts.eye_hit += if bounces == 0 { lanes::count(hit) as u64 } else { 0 };
            if bounces < self.settings.depth as usize {
                self.scatter(&paths, shading, bounces);
            }
        }
        self.shadings = shadings;

        // Emptying a full queue at once bounds the memory, however the tree of rays grows.
        if self.queues.get(bounces).is_some_and(|queues| queues.iter().any(Queue::is_full)) {
            self.drain(simd, bounces, slots);
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, kind: Bounce, bounces: usize, rays: &Rays<Floats<S>>, paths: &Paths<S>) {
        if rays.live.any_true() {
            if self.queues.len() == bounces {
                self.queues.push([Queue::new(), Queue::new()]);
            }
            self.queues[bounces][kind as usize].push(rays, paths);
        }
    }
}

/// Adds each live path's share of `light` to its slot.
#[inline(always)]
fn deposit<S: Simd>(paths: &Paths<S>, live: Mask<S>, light: Vectors<S>, slots: &mut [Vec4]) {
    let Vector { x, y, z } = light * paths.weight;
    let (even, odd) = (x.interleave(z), y.interleave(Floats::splat(x.token(), 0.0)));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    let shares: [Vec4; LANES] = bytemuck::cast([*low.0, *low.1, *high.0, *high.1]);
    for lane in lanes::each(live) {
        slots[paths.slot[lane] as usize] += shares[lane];
    }
}
