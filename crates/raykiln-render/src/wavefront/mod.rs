//! The wavefront driver: it generates camera rays, intersects them in bundles, and queues the rays that an integrator spawns.
//!
//! A bundle is up to 16 neighboring packets. Each stage handles a whole bundle before the next begins, so that the kernel
//! can cull for all of it at once.

mod counts;
mod path;
mod points;
mod queue;
mod tile;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{BUNDLE, Hits, Isa, PacketExtents, Rays, Stack, Vector};
use raykiln_scene::limits;

pub use self::counts::RayCounts;
pub use self::path::{LastVertex, Paths, SLOTS};
pub use self::points::Points;
use self::points::{SampleRun, Spread};
pub use self::queue::Bounce;
use self::queue::Queues;
pub use self::tile::TileContent;
use crate::RayKind;
use crate::effects::CameraEffects;
use crate::explain::Observer;
use crate::film::{Rect, TILE};
use crate::integrator::{self, Integrator};
use crate::sampler::{Dimension, Sampler};
use crate::view::View;

/// The path tracer adds the albedo of each sample at this distance from its slot, and the normal at twice this distance.
pub const GUIDE_STRIDE: usize = TILE * TILE;

/// Some packets of rays that are at the same depth. Only the first `len` of each array are in use.
pub struct Bundle<S: Simd> {
    pub len: usize,
    /// How many surfaces these paths have already hit. For scattered rays it is 1, whatever their paths' lengths.
    pub depth: usize,
    pub rays: [Rays<Floats<S>>; BUNDLE],
    pub paths: [Paths<S>; BUNDLE],
    pub hits: [Hits<S>; BUNDLE],
    /// Valid only for scattered rays.
    pub last_vertices: [LastVertex<S>; BUNDLE],
}

/// The state that the driver lends to an integrator.
pub struct Context<S: Simd> {
    /// Where the integrator puts the rays that continue its paths.
    pub queues: Queues,
    pub stack: Stack<S>,
    pub counts: RayCounts,
    /// How many samples each pixel takes in the current batch.
    pub batch_size: usize,
    /// The throughput of a camera ray in the current batch.
    pub sample_weight: f32,
    /// Present only while a pixel is explained.
    pub observer: Option<Box<Observer>>,
}

/// One thread's driver.
pub struct Wavefront<'a, S: Simd> {
    pub simd: S,
    pub context: Context<S>,
    view: &'a View<'a>,
    integrator: Box<dyn Integrator<S> + 'a>,
    effects: Option<Box<CameraEffects<'a, S>>>,
    bundle: Box<Bundle<S>>,
    tile: Rect,
    /// Whether no primitive can cover the tile, so that traversal can be skipped.
    is_tile_empty: bool,
    /// The bounds of the bundle's packets in the image, which the rasterizer needs.
    extents: PacketExtents,
    /// The ray counts at the start of the current batch.
    earlier_counts: RayCounts,
    has_too_many_rays: bool,
    stop: Option<&'a AtomicBool>,
}

impl<S: Simd> Context<S> {
    /// The observer, if a sample is being recorded.
    #[inline(always)]
    pub fn recorder(&mut self) -> Option<&mut Observer> {
        self.observer.as_deref_mut().filter(|observer| observer.is_recording)
    }
}

impl<'a, S: Isa> Wavefront<'a, S> {
    /// The driver traces nothing more once `stop` is set.
    pub fn new(simd: S, view: &'a View, stop: Option<&'a AtomicBool>) -> Self {
        let zero = Vector::zero(simd);
        let no_rays = Rays::new(zero, zero, Mask::splat(simd, false));
        let word = Words::splat(simd, 0);
        let mut stack = view.scene.geometry.stack(simd);
        Self {
            simd,
            view,
            integrator: integrator::new(simd, view, &mut stack),
            effects: CameraEffects::new(simd, view),
            context: Context {
                queues: Queues::default(),
                stack,
                counts: RayCounts::default(),
                batch_size: 1,
                sample_weight: 1.0,
                observer: None,
            },
            bundle: Box::new(Bundle {
                len: 0,
                depth: 0,
                rays: [no_rays; BUNDLE],
                paths: [Paths::from_camera(zero, word, Sampler(word), word); BUNDLE],
                hits: [Hits::none(simd); BUNDLE],
                last_vertices: [LastVertex::camera(simd); BUNDLE],
            }),
            tile: Rect::default(),
            is_tile_empty: false,
            extents: PacketExtents::default(),
            earlier_counts: RayCounts::default(),
            has_too_many_rays: false,
            stop,
        }
    }

    /// Returns true if two samples at the same point of the image can differ.
    pub fn is_stochastic(&self) -> bool {
        self.view.camera.has_lens()
            || self.integrator.is_stochastic()
            || self.effects.as_ref().is_some_and(|it| it.is_stochastic())
    }

    /// Returns true if paths have branched past [`limits::RAY_TREE`], which makes the image invalid.
    pub fn has_too_many_rays(&self) -> bool {
        self.has_too_many_rays
    }

    /// Takes one sample at each of the `offsets` from each point, and adds their mean to the point's slot in `pixels`.
    /// The samples are numbered from `first_sample`. The path tracer draws offsets of its own, and takes only their number.
    pub fn add_mean(&mut self, points: &Points, offsets: &[Vec2], first_sample: usize, pixels: &mut [Vec4]) {
        self.context.batch_size = offsets.len();
        self.trace(points, offsets, first_sample, pixels);
    }

    /// As [`Wavefront::add_mean`], but keeps the context's batch size.
    pub fn trace(&mut self, points: &Points, offsets: &[Vec2], first_sample: usize, pixels: &mut [Vec4]) {
        self.earlier_counts = self.context.counts;
        self.context.sample_weight = (offsets.len() as f32).recip();
        self.trace_camera_rays(self.simd, points, offsets, first_sample, pixels);
        self.trace_scattered(self.simd, 1, pixels);
        let mut depth = 0;
        while depth < self.context.queues.depth() {
            self.drain(self.simd, depth, pixels);
            depth += 1;
        }
    }

    #[simd]
    fn trace_camera_rays(
        &mut self,
        simd: S,
        points: &Points,
        offsets: &[Vec2],
        first_sample: usize,
        pixels: &mut [Vec4],
    ) {
        let throughput = Vector::uniform(Floats::splat(simd, self.context.sample_weight));
        let medium = Words::splat(simd, self.integrator.camera_medium());
        let is_stochastic = self.is_stochastic();
        let is_jittered = self.integrator.is_jittered();
        let mut done = 0;
        // Rays through one pixel are the most coherent, so a packet takes as many samples of one point as it can.
        for width in [LANES, 4, 1] {
            let runs = offsets[done..].chunks_exact(width).zip((first_sample + done..).step_by(width));
            let runs: Vec<_> = runs.map(|(offsets, first)| SampleRun::new(simd, offsets, first)).collect();
            done += runs.len() * width;
            for packet in if runs.is_empty() { &[] } else { &points.packets[..] } {
                for part in 0..width {
                    let Some(Spread { x, y, slot, active }) = packet.spread(simd, part, width) else {
                        continue;
                    };
                    let pixel_sampler = match is_stochastic {
                        true => Sampler::for_pixels(x, y, self.view.settings.seed),
                        false => Sampler(Words::splat(simd, 0)),
                    };
                    for run in &runs {
                        self.context.counts.eye += lanes::count(active) as u64;
                        let sampler = pixel_sampler.with_indices(run.indices);
                        let (across, down) =
                            if is_jittered { sampler.square(Dimension::Pixel) } else { (run.x, run.y) };
                        let (x, y) = (x + across, y + down);
                        if self.view.bins.is_some() {
                            for (sides, side) in self.extents.iter_mut().zip(points::extent(x, y, active)) {
                                sides[self.bundle.len % BUNDLE] = side;
                            }
                        }
                        let rays = self.view.camera.generate_rays(x, y, active, sampler);
                        self.push(rays, Paths::from_camera(throughput, slot, sampler, medium), 0, pixels);
                    }
                }
            }
        }
        self.flush(0, pixels);
    }

    /// Traces every ray that was spawned at a `depth`.
    #[simd]
    fn drain(&mut self, simd: S, depth: usize, pixels: &mut [Vec4]) {
        for bounce in [Bounce::Reflect, Bounce::Refract] {
            let length = self.context.queues.get(depth, bounce).take_length();
            let (counts, earlier) = (&mut self.context.counts, &self.earlier_counts);
            match bounce {
                Bounce::Reflect => counts.reflect += length as u64,
                Bounce::Refract => counts.refract += length as u64,
            }
            // Judging by the samples so far abandons a hopeless batch early. A small batch counts as a whole tile.
            let samples = (counts.eye - earlier.eye).max((TILE * TILE) as u64);
            let branches = (counts.reflect + counts.refract) - (earlier.reflect + earlier.refract);
            self.has_too_many_rays |= branches > u64::from(limits::RAY_TREE) * samples;
            if self.has_too_many_rays {
                continue;
            }
            for first in (0..length).step_by(LANES) {
                let (mut rays, paths) = self.context.queues.get(depth, bounce).packet(simd, first, length);
                self.view.camera.clip_to_far_plane(&mut rays, paths.are_unreflected());
                self.push(rays, paths, depth + 1, pixels);
            }
            self.flush(depth + 1, pixels);
        }
    }

    /// Traces scattered rays, and those that they spawn, while at least `min_count` of them are queued.
    #[simd]
    #[inline(never)]
    fn trace_scattered(&mut self, simd: S, min_count: usize, pixels: &mut [Vec4]) {
        while self.context.queues.scattered_count() >= min_count {
            let (bundle, Context { queues, stack, .. }) = (&mut *self.bundle, &mut self.context);
            bundle.len = queues.scattered_count().div_ceil(LANES).min(BUNDLE);
            for packet in 0..bundle.len {
                (bundle.rays[packet], bundle.paths[packet], bundle.last_vertices[packet]) =
                    queues.pop_scattered(simd);
                self.view
                    .camera
                    .clip_to_far_plane(&mut bundle.rays[packet], bundle.paths[packet].are_unreflected());
            }
            stack.is_coherent = false;
            self.intersect_and_shade(1, pixels);
        }
        self.context.stack.is_coherent = true;
    }

    #[inline(always)]
    fn push(&mut self, rays: Rays<Floats<S>>, paths: Paths<S>, depth: usize, pixels: &mut [Vec4]) {
        let bundle = &mut *self.bundle;
        (bundle.rays[bundle.len % BUNDLE], bundle.paths[bundle.len % BUNDLE]) = (rays, paths);
        bundle.len += 1;
        if bundle.len == BUNDLE {
            self.flush(depth, pixels);
        }
    }

    /// Finishes the bundle. A queue that fills is drained at once, which bounds memory however paths branch.
    #[inline(never)]
    fn flush(&mut self, depth: usize, pixels: &mut [Vec4]) {
        self.intersect_and_shade(depth, pixels);
        if self.context.queues.is_full(depth) {
            self.drain(self.simd, depth, pixels);
        }
        if self.context.queues.scattered_count() >= BUNDLE * LANES {
            self.trace_scattered(self.simd, BUNDLE * LANES, pixels);
        }
    }

    fn intersect_and_shade(&mut self, depth: usize, pixels: &mut [Vec4]) {
        let is_stopped = self.has_too_many_rays || self.stop.is_some_and(|stop| stop.load(Relaxed));
        if self.bundle.len > 0 && !is_stopped {
            let bundle = &mut *self.bundle;
            bundle.depth = depth;
            if let Some(observer) = self.context.recorder().filter(|_| depth == 0) {
                observer.spawn(RayKind::Eye, &bundle.rays[0], bundle.rays[0].active, &mut bundle.paths[0]);
            }
            self.intersect(self.simd);
            if let Some(effects) = &mut self.effects {
                effects.apply(self.simd, &mut self.bundle, &mut self.context, pixels);
            }
            self.integrator.shade(&mut self.bundle, &mut self.context, pixels);
        }
        self.bundle.len = 0;
    }

    /// Finds the nearest visible surface along each ray of the bundle.
    #[simd]
    #[inline(never)]
    fn intersect(&mut self, simd: S) {
        let Bundle { len, depth, rays, paths, hits, .. } = &mut *self.bundle;
        let (rays, hits) = (&rays[..*len], &mut hits[..*len]);
        let Context { stack, counts, .. } = &mut self.context;
        let scene = self.view.scene;
        match &self.view.bins {
            _ if self.is_tile_empty => {
                for hits in &mut *hits {
                    hits.mask = Mask::splat(simd, false);
                }
            }
            Some(bins) if *depth == 0 => {
                simd.rasterize(&scene.geometry, &mut bins.lists(self.tile), &self.extents, rays, hits, stack);
            }
            _ => simd.intersect(&scene.geometry, rays, hits, stack),
        }
        self.view.skip_holes(simd, rays, paths, hits, stack);
        if *depth == 0 {
            counts.eye_hit += hits.iter().map(|hits| lanes::count(hits.mask)).sum::<usize>() as u64;
        }
    }
}
