//! What the window shows, and how each action and each piece of news changes that.

use std::sync::Arc;

use raykiln::glam::DVec2;
use raykiln::{Engine, Light, Options, Orbit, Picture, Settings, Size};

use super::News;
use super::controls::{Action, KEYS};
use super::painter::{Painter, View};
use super::reader::Stage;
use crate::cli::args::PictureArgs;
use crate::cli::render::default_output;
use crate::cli::{console, explain};

pub struct Session {
    args: PictureArgs,
    stage: Box<Stage>,
    painter: Painter,
    /// Where the user has taken the camera, if anywhere.
    moved: Option<Orbit>,
    /// The window's size in pixels, and how many of those make one on an ordinary screen.
    size: Size,
    density: f64,
    /// Counts the views that have been asked for.
    view: u64,
    picture: Option<Picture>,
    /// How much of the view's last picture is done, in percent, until it is shown.
    progress: Option<u64>,
    mistake: Option<String>,
    /// The outcome of the latest key.
    notice: String,
    shows_keys: bool,
    saves_when_done: bool,
    is_changed: bool,
}

impl Session {
    pub fn new(args: PictureArgs, stage: Box<Stage>, painter: Painter) -> Self {
        Self {
            size: stage.settings.size,
            density: 1.0,
            args,
            stage,
            painter,
            moved: None,
            view: 0,
            picture: None,
            progress: Some(0),
            mistake: None,
            notice: String::new(),
            shows_keys: false,
            saves_when_done: false,
            is_changed: false,
        }
    }

    pub fn first_size(&self) -> Size {
        self.stage.settings.size
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    /// What is written over the picture.
    pub fn text(&self) -> String {
        Vec::from_iter(self.mistake.as_deref().into_iter().chain(self.shows_keys.then_some(KEYS)))
            .join("\n\n")
    }

    pub fn title(&self) -> String {
        let (Settings { size, engine, shadows, .. }, file) = (self.settings(), &self.args.input.paths[0]);
        let (name, shadows) =
            (file.file_name().unwrap_or_default().display(), if shadows { "" } else { ", no shadows" });
        let state = self.progress.map_or("done".into(), |percent| format!("{percent}%"));
        let notice = if self.notice.is_empty() { "H for keys" } else { &self.notice };
        format!("{name} - {size}, {}{shadows} - {state} - {notice}", engine.name())
    }

    /// Whether the picture or the text has changed since this was last asked.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.is_changed)
    }

    fn settings(&self) -> Settings {
        Settings { size: self.size, ..self.args.settings(self.stage.settings) }
    }

    fn orbit(&self) -> Orbit {
        let [width, height] =
            [self.size.width, self.size.height].map(|side| (f64::from(side) / self.density).ceil() as u32);
        self.moved.unwrap_or_else(|| {
            Orbit::new(self.args.camera(self.stage.camera, Size::new(width, height)), self.stage.depth)
        })
    }

    fn lights(&self) -> Option<Vec<Light>> {
        self.stage.is_in_studio.then(|| Light::studio(&self.orbit().camera))
    }

    fn repaint(&mut self) {
        (self.view, self.progress) = (self.view + 1, Some(0));
        let (scene, camera) = (Arc::clone(&self.stage.scene), self.orbit().camera);
        self.painter.paint(View {
            number: self.view,
            scene,
            camera,
            lights: self.lights(),
            settings: self.settings(),
            stop: Arc::default(),
        });
    }

    pub fn resize(&mut self, size: Size, density: f64) {
        // A window that is put away has no pixels.
        if size.validate().is_ok() && (self.view == 0 || (size, density) != (self.size, self.density)) {
            (self.size, self.density) = (size, density);
            self.repaint();
        }
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Loaded(Ok(stage)) => {
                self.moved.take_if(|_| {
                    stage.camera != self.stage.camera && !(stage.is_framed && self.stage.is_framed)
                });
                (self.stage, self.mistake) = (stage, None);
                self.repaint();
            }
            News::Loaded(Err(mistake)) => {
                if self.mistake.replace(mistake.to_string()) != self.mistake {
                    console::report(&mistake);
                }
                self.is_changed = true;
                if self.progress.is_some() {
                    self.repaint();
                }
            }
            News::Failed(cause) => (self.mistake, self.is_changed) = (Some(cause), true),
            News::Progress(view, percent) if view == self.view => {
                self.progress = self.progress.map(|_| percent)
            }
            News::Progress(..) => {}
            News::Painted(view, picture, is_last) => {
                (self.picture, self.is_changed) = (Some(picture), true);
                self.progress.take_if(|_| is_last && view == self.view);
                self.save_if_due();
            }
        }
    }

    pub fn act(&mut self, action: Action) {
        let (mut orbit, settings, height) = (self.orbit(), self.settings(), f64::from(self.size.height));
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
            Action::SwitchShadows => self.args.shadows = Some(!settings.shadows),
            Action::Explain(at) => return self.explain(at),
            Action::Save => {
                (self.saves_when_done, self.notice) = (true, "will save when done".into());
                return self.save_if_due();
            }
            Action::PrintCamera => {
                self.notice = "the camera is in the terminal".into();
                return console::say(&raykiln::camera_table(&orbit.camera, self.size), false);
            }
            Action::SwitchKeys => return (self.shows_keys, self.is_changed) = (!self.shows_keys, true),
            Action::Quit => return,
        }
        if matches!(action, Action::Orbit(_) | Action::Pan(_) | Action::Zoom(_)) {
            self.moved = Some(orbit);
        }
        self.repaint();
    }

    fn save_if_due(&mut self) {
        if let Some(picture) = self
            .picture
            .as_ref()
            .filter(|_| self.progress.is_none() && std::mem::take(&mut self.saves_when_done))
        {
            self.notice = match raykiln::save_new(picture, default_output(&self.args.input.paths[0])) {
                Ok(path) => format!("saved {}", path.display()),
                Err(fault) => format!("not saved: {fault}"),
            };
            console::say(&self.notice, false);
        }
    }

    fn explain(&mut self, at: DVec2) {
        // The z-buffer's bins would wait for the cores, which the painter may hold for long.
        let settings = Settings { engine: Engine::Trace, ..self.settings() };
        let lights = self.lights();
        let options = Options {
            simd: self.args.simd.unwrap_or_default(),
            lights: lights.as_deref(),
            ..Options::default()
        };
        match self.stage.scene.explain(&self.orbit().camera, &settings, at.as_uvec2().into(), &options) {
            Ok(explanation) => {
                self.notice = "the pixel is explained in the terminal".into();
                console::say(&explain::describe(&explanation, false), false);
            }
            Err(error) => self.notice = error.to_string(),
        }
    }
}
