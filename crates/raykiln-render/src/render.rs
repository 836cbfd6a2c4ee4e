//! The one render call: spreads tiles over the threads.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch};
use raykiln_scene::{Camera, Invalid, Picture, Pixels, Settings, Size};
use rayon::prelude::*;

use crate::eye::Eye;
use crate::film::{Channel, Strip, channel_count, strips};
use crate::sample::Sampler;
use crate::trace::Tracer;
use crate::{Prepared, RayCounts, SimdLevel};

/// How a render runs and what it returns. It uses the threads of the current rayon pool.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The vector instructions to use.
    pub simd: SimdLevel,
    /// Whether to return [`Pixels::Floats`] and not bytes.
    pub floats: bool,
    /// Called from the rendering threads as work gets done. `Break` cancels the render.
    pub on_progress: Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>,
}

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The pixels that are finished.
    pub done: u64,
    /// The pixels in the picture.
    pub total: u64,
}

/// A picture and the work that it took.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The picture.
    pub picture: Picture,
    /// The rays that were traced.
    pub rays: RayCounts,
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The scene, the camera or the settings cannot be rendered.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The system refused the memory for the picture.
    #[error("there is not enough memory for a picture of {0}")]
    OutOfMemory(Size),
    /// [`Options::on_progress`] asked to stop.
    #[error("the render was cancelled")]
    Cancelled,
}

impl Prepared {
    /// Draws the scene through a camera. The picture is the same for any number of threads.
    pub fn render(
        &self,
        camera: &Camera,
        settings: &Settings,
        options: &Options,
    ) -> Result<Rendered, RenderError> {
        camera.validate()?;
        settings.validate()?;
        let eye = Eye::new(camera, settings.size, &self.space);
        let job = Job { scene: self, eye, settings, options, done: AtomicU64::new(0) };
        if options.floats { job.run(Pixels::Floats) } else { job.run(Pixels::Bytes) }
    }
}

struct Job<'a> {
    scene: &'a Prepared,
    eye: Eye,
    settings: &'a Settings,
    options: &'a Options<'a>,
    done: AtomicU64,
}

impl Job<'_> {
    fn run<C: Channel>(&self, pixels: fn(Vec<C>) -> Pixels) -> Result<Rendered, RenderError> {
        let (size, threads) = (self.settings.size, rayon::current_num_threads());
        let mut channels = bytemuck::try_zeroed_vec(channel_count(self.settings) * size.area() as usize)
            .map_err(|()| RenderError::OutOfMemory(size))?;
        // Emptied by whichever thread is told to cancel, which stops the rest.
        let queue = Mutex::new(Some(strips(&mut channels, self.settings, threads)));
        let next = || queue.lock().ok()?.as_mut()?.next();
        let rays = (0..threads).into_par_iter().map(|_| {
            let work = dispatch!(self.options.simd.level, simd => self.work(simd, &next));
            work.ok_or_else(|| {
                queue.lock().map(|mut queue| queue.take()).ok();
                RenderError::Cancelled
            })
        });
        let rays = rays.try_reduce(RayCounts::default, |a, b| Ok(a + b))?;
        drop(queue);
        Ok(Rendered {
            picture: Picture { size, has_alpha: self.settings.transparent, pixels: pixels(channels) },
            rays,
        })
    }

    /// Renders strips until none is left. `None` if cancelled.
    fn work<'p, S: Simd, C: Channel>(
        &self,
        simd: S,
        next: &dyn Fn() -> Option<Strip<'p, C>>,
    ) -> Option<RayCounts> {
        let mut tracer = Tracer::new(simd, self.scene, &self.eye, self.settings);
        let mut sampler = Sampler::new(self.settings, tracer.is_soft());
        while let Some(mut strip) = next() {
            for tile in strip.tiles() {
                strip.develop(simd, tile, sampler.tile(&mut tracer, tile), self.settings);
                if self.report(tile.area()).is_break() {
                    return None;
                }
            }
        }
        Some(tracer.counts())
    }

    fn report(&self, pixels: usize) -> ControlFlow<()> {
        let Some(on_progress) = self.options.on_progress else { return ControlFlow::Continue(()) };
        let done = self.done.fetch_add(pixels as u64, Relaxed) + pixels as u64;
        on_progress(Progress { done, total: self.settings.size.area() })
    }
}
