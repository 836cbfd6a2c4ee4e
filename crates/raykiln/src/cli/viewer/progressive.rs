//! Progressive rendering of the latest view: first a low-resolution preview, then finer ones, and finally the
//! same image as `raykiln render`. The thread then sleeps.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use raykiln::{
    Antialias, Camera, Framing, Integrator, Light, Options, Prepared, Progress, RenderError, Settings,
    SimdLevel, Size,
};
use winit::event_loop::EventLoopProxy;

use super::Message;

/// The target render time of a preview, in seconds. The rest of a frame's time is needed to display the
/// preview.
const PREVIEW_SECONDS: f64 = 0.016;

/// The largest downscale factor of a preview.
const MAX_DOWNSCALE: u32 = 32;

/// A view is refined only after it has been unchanged for this long, so that refinement does not slow
/// interaction.
const REFINE_DELAY: Duration = Duration::from_millis(30);

/// If one sample per pixel takes longer than this, an image with four samples is shown before the final
/// image.
const SLOW_SECONDS: f64 = 0.1;

/// The most samples of a draft before adaptive sampling, whose final image takes far fewer than its limit in most pixels.
const MAX_ADAPTIVE_DRAFT: u32 = 64;

pub struct View {
    pub number: u64,
    pub scene: Arc<Prepared>,
    pub camera: Camera,
    pub lights: Option<Vec<Light>>,
    pub settings: Settings,
    /// Set to cancel the refinement of this view.
    pub stop: Arc<AtomicBool>,
}

#[derive(Clone)]
pub struct ProgressiveRenderer {
    views: Sender<View>,
    /// The cancellation flag of the latest view.
    stop: Arc<Mutex<Arc<AtomicBool>>>,
}

impl ProgressiveRenderer {
    pub fn start(simd: SimdLevel, proxy: EventLoopProxy<Message>) -> Self {
        let (views, waiting) = mpsc::channel();
        std::thread::spawn(move || Worker { simd, proxy, seconds_per_pixel: 1e-6 }.work(&waiting));
        Self { views, stop: Arc::default() }
    }

    pub fn submit(&self, view: View) {
        if let Ok(mut stop) = self.stop.lock() {
            std::mem::replace(&mut *stop, Arc::clone(&view.stop)).store(true, Relaxed);
        }
        _ = self.views.send(view);
    }

    /// Cancels the current refinement, which frees the cores until the next view is submitted.
    pub fn interrupt(&self) {
        self.stop.lock().iter().for_each(|stop| stop.store(true, Relaxed));
    }
}

/// The settings of a quick image with a fixed number of samples.
fn draft(settings: Settings, samples: u32) -> Settings {
    Settings { antialias: Antialias::Uniform(samples), denoise: false, ..settings }
}

/// The sample counts of the path tracer's images before the final one. Each has four times the samples of the last, so
/// together they cost at most a third of the final image.
fn path_steps(antialias: Antialias, limit: u32) -> impl Iterator<Item = u32> {
    let most = if antialias == Antialias::Adaptive(limit) { MAX_ADAPTIVE_DRAFT } else { limit };
    (1..).map(|step| 4_u32.pow(step)).take_while(move |&samples| samples <= most.min(limit / 4))
}

struct Worker {
    simd: SimdLevel,
    proxy: EventLoopProxy<Message>,
    /// The render time per pixel, measured on the latest preview.
    seconds_per_pixel: f64,
}

impl Worker {
    fn work(&mut self, views: &Receiver<View>) {
        let mut next = None;
        while let Some(first) = next.take().or_else(|| views.recv().ok()) {
            let view = views.try_iter().last().unwrap_or(first);
            let downscale = ((self.seconds_for(view.settings.size) / PREVIEW_SECONDS).sqrt().ceil() as u32)
                .clamp(1, MAX_DOWNSCALE);
            let outcome = self.preview(&view, downscale, false).and_then(|()| {
                next = views.recv_timeout(REFINE_DELAY).ok();
                if next.is_some() { Ok(()) } else { self.refine(&view, downscale) }
            });
            if let Some(error) = outcome.err().filter(|error| *error != RenderError::Cancelled) {
                _ = self.proxy.send_event(Message::Failed(error.to_string()));
            }
        }
    }

    fn seconds_for(&self, size: Size) -> f64 {
        self.seconds_per_pixel * size.area() as f64
    }

    fn refine(&mut self, view: &View, mut downscale: u32) -> Result<(), RenderError> {
        while downscale > 1 {
            downscale = downscale.div_ceil(4);
            self.preview(view, downscale, true)?;
        }
        match view.settings.antialias {
            Antialias::Uniform(limit) | Antialias::Adaptive(limit)
                if view.settings.integrator == Integrator::Path =>
            {
                if view.settings == draft(view.settings, 1) {
                    return Ok(());
                }
                for samples in path_steps(view.settings.antialias, limit) {
                    let settings =
                        Settings { denoise: view.settings.denoise, ..draft(view.settings, samples) };
                    self.render(view, &view.camera, &settings, true)?;
                }
            }
            Antialias::Uniform(1) => return Ok(()),
            Antialias::Uniform(16..) | Antialias::Adaptive(16..)
                if self.seconds_for(view.settings.size) > SLOW_SECONDS =>
            {
                self.render(view, &view.camera, &draft(view.settings, 4), true)?;
            }
            _ => {}
        }
        self.render(view, &view.camera, &view.settings, true)
    }

    /// Renders a preview with one sample for each square of `downscale` by `downscale` pixels.
    fn preview(&mut self, view: &View, downscale: u32, is_cancelable: bool) -> Result<(), RenderError> {
        let started = Instant::now();
        let full = view.settings.size;
        let size = Size::new(full.width.div_ceil(downscale), full.height.div_ceil(downscale));
        let [right, up] = view.camera.frame(full);
        let camera = if size == full {
            view.camera
        } else {
            Camera { right, up, framing: Framing::Stretched(size), ..view.camera }
        };
        self.render(view, &camera, &Settings { size, ..draft(view.settings, 1) }, is_cancelable)?;
        self.seconds_per_pixel = started.elapsed().as_secs_f64() / size.area() as f64;
        Ok(())
    }

    fn render(
        &self,
        view: &View,
        camera: &Camera,
        settings: &Settings,
        is_cancelable: bool,
    ) -> Result<(), RenderError> {
        let is_final = *settings == view.settings;
        let shown = AtomicU64::new(0);
        // The event loop proxy is not `Sync` on every platform.
        let proxy = Mutex::new(self.proxy.clone());
        let report = |Progress { done, total }| {
            let percent = 20 * done / total * 5;
            if shown.fetch_max(percent, Relaxed) < percent
                && let Ok(proxy) = proxy.lock()
            {
                _ = proxy.send_event(Message::Progress { view: view.number, percent });
            }
            ControlFlow::Continue(())
        };
        let stop = is_cancelable.then_some(&*view.stop);
        let on_progress = (is_final && is_cancelable).then_some(&report as _);
        let image = view
            .scene
            .render(
                camera,
                settings,
                &Options {
                    simd: self.simd,
                    lights: view.lights.as_deref(),
                    stop,
                    on_progress,
                    ..Options::default()
                },
            )?
            .picture;
        _ = self.proxy.send_event(Message::Rendered { view: view.number, image, is_final });
        Ok(())
    }
}
