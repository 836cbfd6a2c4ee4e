//! The viewer's state, and how user actions and messages from other threads change it.

use std::sync::Arc;

use raykiln::glam::DVec2;
use raykiln::{Engine, Light, Options, Orbit, Picture, Settings, Size};

use super::Message;
use super::controls::{Action, KEYS};
use super::progressive::{ProgressiveRenderer, View};
use super::reload::ViewerScene;
use crate::cli::args::ImageArgs;
use crate::cli::render::default_output;
use crate::cli::{console, explain};

pub struct Session {
    args: ImageArgs,
    current: Box<ViewerScene>,
    renderer: ProgressiveRenderer,
    /// The camera, if the user has moved it.
    moved: Option<Orbit>,
    /// The window's size in physical pixels.
    size: Size,
    /// Physical pixels per logical pixel.
    density: f64,
    /// The number of the latest view submitted to the renderer.
    view: u64,
    image: Option<Picture>,
    /// Progress on the final image, in percent. `None` once that image is displayed.
    progress: Option<u64>,
    error: Option<String>,
    /// The status message from the latest action, shown in the title.
    notice: String,
    shows_keys: bool,
    saves_when_done: bool,
    is_changed: bool,
}

impl Session {
    pub fn new(args: ImageArgs, current: Box<ViewerScene>, renderer: ProgressiveRenderer) -> Self {
        Self {
            size: current.settings.size,
            density: 1.0,
            args,
            current,
            renderer,
            moved: None,
            view: 0,
            image: None,
            progress: Some(0),
            error: None,
            notice: String::new(),
            shows_keys: false,
            saves_when_done: false,
            is_changed: false,
        }
    }

    pub fn initial_size(&self) -> Size {
        self.current.settings.size
    }

    pub fn image(&self) -> Option<&Picture> {
        self.image.as_ref()
    }

    /// The text overlay: any error, and the list of keys.
    pub fn text(&self) -> String {
        Vec::from_iter(self.error.as_deref().into_iter().chain(self.shows_keys.then_some(KEYS))).join("\n\n")
    }

    pub fn title(&self) -> String {
        let Settings { size, engine, shadows, .. } = self.settings();
        let name = self.args.input.paths[0].file_name().unwrap_or_default().display();
        let shadows = if shadows { "" } else { ", no shadows" };
        let state = self.progress.map_or("done".into(), |percent| format!("{percent}%"));
        let notice = if self.notice.is_empty() { "H for keys" } else { &self.notice };
        format!("{name} - {size}, {}{shadows} - {state} - {notice}", engine.name())
    }

    /// Returns true if the image or the overlay has changed since the previous call.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.is_changed)
    }

    fn settings(&self) -> Settings {
        Settings { size: self.size, ..self.args.overrides().apply(self.current.settings) }
    }

    fn orbit(&self) -> Orbit {
        let [width, height] =
            [self.size.width, self.size.height].map(|side| (f64::from(side) / self.density).ceil() as u32);
        self.moved.unwrap_or_else(|| {
            Orbit::new(self.args.camera(self.current.camera, Size::new(width, height)), self.current.depth)
        })
    }

    fn lights(&self) -> Option<Vec<Light>> {
        self.current.camera_lights.map(|lights| lights(&self.orbit().camera))
    }

    fn request_render(&mut self) {
        self.view += 1;
        self.progress = Some(0);
        self.renderer.submit(View {
            number: self.view,
            scene: Arc::clone(&self.current.scene),
            camera: self.orbit().camera,
            lights: self.lights(),
            settings: self.settings(),
            stop: Arc::default(),
        });
    }

    pub fn resize(&mut self, size: Size, density: f64) {
        // A minimized window has a size of zero.
        if size.validate().is_ok() && (self.view == 0 || (size, density) != (self.size, self.density)) {
            (self.size, self.density) = (size, density);
            self.request_render();
        }
    }

    pub fn handle_message(&mut self, message: Message) {
        match message {
            Message::Loaded(Ok(reloaded)) => {
                self.moved.take_if(|_| {
                    reloaded.camera != self.current.camera && !(reloaded.is_framed && self.current.is_framed)
                });
                self.current = reloaded;
                self.error = None;
                self.request_render();
            }
            Message::Loaded(Err(error)) => {
                if self.error.replace(error.to_string()) != self.error {
                    console::report(&error);
                }
                self.is_changed = true;
                if self.progress.is_some() {
                    self.request_render();
                }
            }
            Message::Failed(cause) => {
                self.error = Some(cause);
                self.is_changed = true;
            }
            Message::Progress { view, percent } if view == self.view => {
                self.progress = self.progress.map(|_| percent)
            }
            Message::Progress { .. } => {}
            Message::Rendered { view, image, is_final } => {
                self.image = Some(image);
                self.is_changed = true;
                self.progress.take_if(|_| is_final && view == self.view);
                self.save_if_due();
            }
        }
    }

    pub fn handle_action(&mut self, action: Action) {
        let mut orbit = self.orbit();
        let settings = self.settings();
        let height = f64::from(self.size.height);
        self.notice.clear();
        match action {
            Action::Orbit(step) => orbit.turn(step / height),
            Action::Pan(step) => orbit.pan(step / height),
            Action::Zoom(notches) => orbit.zoom(notches),
            Action::Reset => self.moved = None,
            Action::SwitchEngine => {
                self.args.engine =
                    Some(if settings.engine == Engine::Trace { Engine::Raster } else { Engine::Trace })
            }
            Action::ToggleShadows => self.args.shadows = Some(!settings.shadows),
            Action::Explain(at) => return self.explain(at),
            Action::Save => {
                self.saves_when_done = true;
                self.notice = "will save when done".into();
                return self.save_if_due();
            }
            Action::PrintCamera => {
                self.notice = "camera printed to the terminal".into();
                return console::status(&raykiln::camera_table(&orbit.camera, self.size), false);
            }
            Action::ToggleHelp => {
                self.shows_keys = !self.shows_keys;
                self.is_changed = true;
                return;
            }
            Action::Quit => return,
        }
        if matches!(action, Action::Orbit(_) | Action::Pan(_) | Action::Zoom(_)) {
            self.moved = Some(orbit);
        }
        self.request_render();
    }

    fn save_if_due(&mut self) {
        if let Some(image) = self
            .image
            .as_ref()
            .filter(|_| self.progress.is_none() && std::mem::take(&mut self.saves_when_done))
        {
            self.notice = match raykiln::save_new(image, default_output(&self.args.input.paths[0])) {
                Ok(path) => format!("saved {}", path.display()),
                Err(error) => format!("not saved: {error}"),
            };
            console::status(&self.notice, false);
        }
    }

    fn explain(&mut self, at: DVec2) {
        // The rasterizer bins primitives on the thread pool, where it could wait a long time behind the
        // current render.
        let settings = Settings { engine: Engine::Trace, ..self.settings() };
        let lights = self.lights();
        let options = Options {
            simd: self.args.simd.unwrap_or_default(),
            lights: lights.as_deref(),
            ..Options::default()
        };
        match self.current.scene.explain(&self.orbit().camera, &settings, at.as_uvec2().into(), &options) {
            Ok(explanation) => {
                self.notice = "explanation printed to the terminal".into();
                console::status(&explain::describe(&explanation, false), false);
            }
            Err(error) => self.notice = error.to_string(),
        }
    }
}
