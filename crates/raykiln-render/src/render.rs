//! The entry points of rendering, which spread tiles over the threads.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use raykiln_kernel::{Isa, dispatch};
use raykiln_scene::{Camera, Layers, Pass, Picture, Pixels, Settings};
use rayon::prelude::*;

use crate::antialias::TileSampler;
use crate::bands::{Bands, TakeRows};
use crate::denoise::{self, Estimate, denoise};
use crate::film::{self, Channel, Rect, TILE, channel_count};
use crate::output::Output;
use crate::view::View;
use crate::wavefront::Wavefront;
use crate::{Options, Prepared, Progress, RayCounts, RenderError, pass};

/// An image, and the work that it took.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The image.
    pub picture: Picture,
    /// The rays that were traced.
    pub rays: RayCounts,
}

impl Prepared {
    /// Renders the scene through a camera. The image is the same for any number of threads.
    pub fn render(
        &self,
        camera: &Camera,
        settings: &Settings,
        options: &Options,
    ) -> Result<Rendered, RenderError> {
        let job = Job::new(self, camera, settings, options)?;
        let mut estimates = Vec::new();
        let (pixels, mut rays) = match (options.floats, options.shorts) {
            (true, _) => job.image(&mut estimates).map(|(floats, rays)| (Pixels::Floats(floats), rays))?,
            (_, true) => job.image(&mut estimates).map(|(shorts, rays)| (Pixels::Shorts(shorts), rays))?,
            _ => job.image(&mut estimates).map(|(bytes, rays)| (Pixels::Bytes(bytes), rays))?,
        };
        let mut picture = Picture::new(settings.size, job.view.settings.transparent, pixels);
        for pass in settings.layers.iter() {
            let floats = match pass {
                Pass::Albedo if job.view.wants_guides => {
                    estimates.iter().flat_map(|it| &it.albedo[..3]).copied().collect()
                }
                Pass::Normal if job.view.wants_guides => {
                    estimates.iter().flat_map(|it| &it.normal[..3]).copied().collect()
                }
                _ => {
                    let options = Options { floats: true, on_progress: None, ..*options };
                    let (floats, more) =
                        Job::new(self, camera, &Settings { pass, ..*settings }, &options)?.gather()?;
                    rays = rays + more;
                    floats
                }
            };
            picture.layers.push((pass, floats));
        }
        Ok(Rendered { picture, rays })
    }

    /// Renders the same image as bytes, and passes its rows to `take` from the top while the other threads
    /// keep rendering. A color image is never in memory as a whole, unless it is denoised. Layers are left out.
    pub fn render_rows(
        &self,
        camera: &Camera,
        settings: &Settings,
        options: &Options,
        take: TakeRows,
    ) -> Result<RayCounts, RenderError> {
        let options = &Options { floats: false, ..*options };
        let settings = &Settings { layers: Layers::NONE, ..*settings };
        let job = Job::new(self, camera, settings, options)?;
        if !(settings.denoise || pass::needs_visualization(settings.pass)) {
            return job.run(take);
        }
        let (bytes, rays) = job.image(&mut Vec::new())?;
        if take(&bytes).is_break() { Err(RenderError::Cancelled) } else { Ok(rays) }
    }
}

struct Job<'a> {
    view: View<'a>,
    options: Options<'a>,
    done: AtomicU64,
}

impl<'a> Job<'a> {
    fn new(
        scene: &'a Prepared,
        camera: &Camera,
        settings: &Settings,
        options: &Options<'a>,
    ) -> Result<Self, RenderError> {
        // The gray levels of a depth image depend on all of its pixels.
        let shard = options.shard.filter(|_| options.floats || settings.pass != Pass::Depth);
        let view = View::new(scene, camera, settings, options)?;
        Ok(Self { view, options: Options { shard, ..*options }, done: AtomicU64::new(0) })
    }

    /// Renders the whole image into memory. If the view has guides, `estimates` receives every pixel's.
    fn image<C: Channel>(&self, estimates: &mut Vec<Estimate>) -> Result<(Vec<C>, RayCounts), RenderError> {
        let settings = &self.view.settings;
        if !C::IS_LINEAR && pass::needs_visualization(settings.pass) {
            let (values, rays) = self.gather()?;
            return Ok((pass::visualize(settings.pass, &values).map(C::from_fraction).collect(), rays));
        }
        if !self.view.wants_guides {
            return self.gather();
        }
        let rays;
        (*estimates, rays) = self.gather()?;
        let radiance = match settings.denoise {
            true => denoise(estimates, settings, &self.options)?,
            false => estimates.iter().map(|estimate| estimate.radiance.into()).collect(),
        };
        let mut channels = self.allocate()?;
        channels.resize(channel_count(settings) * radiance.len(), C::zeroed());
        film::develop_image(self.options.simd, &radiance, settings, &mut channels);
        Ok((channels, rays))
    }

    fn allocate<C: Output>(&self) -> Result<Vec<C>, RenderError> {
        let (size, mut channels) = (self.view.settings.size, Vec::new());
        channels
            .try_reserve_exact(C::per_pixel(&self.view.settings) * size.area() as usize)
            .map_err(|_| RenderError::OutOfMemory(size))?;
        Ok(channels)
    }

    fn gather<C: Output>(&self) -> Result<(Vec<C>, RayCounts), RenderError> {
        let mut channels = self.allocate()?;
        let rays = self.run(&mut |rows| {
            channels.extend_from_slice(rows);
            ControlFlow::Continue(())
        })?;
        Ok((channels, rays))
    }

    fn run<C: Output>(&self, take: TakeRows<C>) -> Result<RayCounts, RenderError> {
        let (settings, threads) = (&self.view.settings, rayon::current_num_threads());
        let bands = Bands::new(settings.size, C::per_pixel(settings), threads, take);
        let rays = (0..threads).into_par_iter().map(|_| {
            dispatch!(self.options.simd, simd => self.work(simd, &bands)).inspect_err(|_| bands.cancel())
        });
        let rays = rays.try_reduce(RayCounts::default, |a, b| Ok(a + b))?;
        if bands.flush().is_break() { Err(RenderError::Cancelled) } else { Ok(rays) }
    }

    /// Renders strips until none is left.
    fn work<S: Isa, C: Output>(&self, simd: S, bands: &Bands<C>) -> Result<RayCounts, RenderError> {
        let (settings, count) = (&self.view.settings, C::per_pixel(&self.view.settings));
        let mut wavefront = Wavefront::new(simd, &self.view, self.options.stop);
        let mut sampler = TileSampler::new(&self.view, wavefront.is_stochastic());
        let mut channels = Vec::new();
        while let Some(strip) = bands.next_strip() {
            channels.clear();
            channels.resize(count * strip.area(), C::zeroed());
            for left in (0..strip.width).step_by(TILE) {
                let tile =
                    Rect { left: strip.left + left as i32, width: TILE.min(strip.width - left), ..strip };
                if self.needs(tile) {
                    let mut rows = channels
                        .chunks_mut(count * strip.width)
                        .map(|row| &mut row[count * left..][..count * tile.width]);
                    C::write(simd, sampler.render(&mut wavefront, tile), settings, &mut rows);
                }
                if wavefront.has_too_many_rays() {
                    return Err(RenderError::TooManyRays);
                }
                self.options.check_stop()?;
                if self.report(tile.area()).is_break() {
                    return Err(RenderError::Cancelled);
                }
            }
            if bands.add(strip, &channels).is_break() {
                return Err(RenderError::Cancelled);
            }
        }
        Ok(wavefront.context.counts)
    }

    /// Returns true if a tile is in the shard, or near enough for the denoiser to read it.
    fn needs(&self, tile: Rect) -> bool {
        let Settings { size, denoise, .. } = self.view.settings;
        let reach = if denoise { denoise::REACH.next_multiple_of(TILE) as i32 } else { 0 };
        let near = |start: i32, length: u32| {
            ((start - reach).max(0) as u32..length.min((start + reach) as u32 + 1)).step_by(TILE)
        };
        self.options.shard.is_none_or(|shard| {
            near(tile.top, size.height)
                .any(|y| near(tile.left, size.width).any(|x| shard.has_pixel(size, x, y)))
        })
    }

    fn report(&self, pixels: usize) -> ControlFlow<()> {
        let Some(on_progress) = self.options.on_progress else { return ControlFlow::Continue(()) };
        let done = self.done.fetch_add(pixels as u64, Relaxed) + pixels as u64;
        on_progress(Progress { done, total: self.view.settings.size.area() })
    }
}
