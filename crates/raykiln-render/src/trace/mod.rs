//! Follows eye rays and all that they spawn, a packet at a time.

mod lamp;
mod palette;
mod points;
mod queue;
mod shade;
mod surface;

use std::ops::Add;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
pub use lamp::Lamp;
pub use points::Points;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{Stack, Vector, Vectors};
use raykiln_scene::Settings;

use self::palette::Palette;
use self::queue::{Paths, Queue};
use self::surface::Surface;
use crate::Prepared;
use crate::eye::Eye;

/// How many rays of each kind were traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera.
    pub eye: u64,
    /// Those from the camera that hit something.
    pub eye_hit: u64,
    /// Mirrored.
    pub reflect: u64,
    /// Refracted.
    pub refract: u64,
    /// Toward lights.
    pub shadow: u64,
}

impl RayCounts {
    /// Rays of every kind.
    pub fn total(&self) -> u64 {
        self.eye + self.reflect + self.refract + self.shadow
    }
}

impl Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            eye: self.eye + other.eye,
            eye_hit: self.eye_hit + other.eye_hit,
            reflect: self.reflect + other.reflect,
            refract: self.refract + other.refract,
            shadow: self.shadow + other.shadow,
        }
    }
}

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
    stack: Stack,
    /// The rays spawned by paths of 0, 1, 2... bounces, made as they are first needed.
    queues: Vec<[Queue; 2]>,
    /// The weight of an eye ray in the current batch.
    sample_weight: f32,
    counts: RayCounts,
}

impl<'a, S: Simd> Tracer<'a, S> {
    pub fn new(simd: S, scene: &'a Prepared, eye: &'a Eye, settings: &'a Settings) -> Self {
        let stack = scene.geometry.stack();
        Self {
            simd,
            scene,
            eye,
            settings,
            stack,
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
            for offset in pattern {
                let rays = self.eye.rays(x + offset.x, y + offset.y, live);
                let hit = self.follow(simd, &Paths { rays, weight, slot }, 0, slots);
                self.counts.eye += lanes::count(live) as u64;
                self.counts.eye_hit += lanes::count(hit) as u64;
            }
        }
    }

    /// Follows every ray that paths of `bounces` have spawned.
    #[simd]
    fn drain(&mut self, simd: S, bounces: usize, slots: &mut [Vec4]) {
        for kind in [Bounce::Reflect, Bounce::Refract] {
            let length = self.queues[bounces][kind as usize].take_length();
            *match kind {
                Bounce::Reflect => &mut self.counts.reflect,
                Bounce::Refract => &mut self.counts.refract,
            } += length as u64;
            for first in (0..length).step_by(LANES) {
                let paths = self.queues[bounces][kind as usize].packet(simd, first, length);
                self.follow(simd, &paths, bounces + 1, slots);
            }
        }
    }

    /// Takes paths to their next hits, adds the light there and queues what they spawn. Returns the
    /// lanes that hit.
    #[simd]
    fn follow(&mut self, simd: S, paths: &Paths<S>, bounces: usize, slots: &mut [Vec4]) -> Mask<S> {
        let scene = self.scene;
        let hits = scene.geometry.nearest(&paths.rays, &mut self.stack);
        let mut light = Vector::splat(simd, scene.background);
        if hits.mask.any_true() {
            let (surface, palette) =
                (Surface::new(&paths.rays, &hits), Palette::new(&scene.materials, &hits));
            light = Vector::select(hits.mask, self.direct_light(&surface, &palette), light);
            if bounces < self.settings.depth as usize {
                self.scatter(paths, &surface, &palette, bounces);
            }
        }
        deposit(paths, light, slots);
        // Emptying a full queue at once bounds the memory, however the tree of rays grows.
        if self.queues.get(bounces).is_some_and(|queues| queues.iter().any(Queue::is_full)) {
            self.drain(simd, bounces, slots);
        }
        hits.mask
    }

    #[inline(always)]
    fn enqueue(&mut self, kind: Bounce, bounces: usize, paths: &Paths<S>) {
        if paths.rays.live.any_true() {
            if self.queues.len() == bounces {
                self.queues.push([Queue::new(), Queue::new()]);
            }
            self.queues[bounces][kind as usize].push(paths);
        }
    }
}

/// Adds each live path's share of `light` to its slot.
#[inline(always)]
fn deposit<S: Simd>(paths: &Paths<S>, light: Vectors<S>, slots: &mut [Vec4]) {
    let Vector { x, y, z } = light * paths.weight;
    let (even, odd) = (x.interleave(z), y.interleave(Floats::splat(x.token(), 0.0)));
    let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    let shares: [Vec4; LANES] = bytemuck::cast([*low.0, *low.1, *high.0, *high.1]);
    for lane in lanes::each(paths.rays.live) {
        slots[paths.slot[lane] as usize] += shares[lane];
    }
}
