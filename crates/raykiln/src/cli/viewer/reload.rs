//! Loads the scene, and reloads it whenever one of its files is saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use raykiln::{Camera, CameraLights, Diagnostic, Orbit, Prepared, Settings};
use winit::event_loop::EventLoopProxy;

use super::Message;
use super::progressive::ProgressiveRenderer;
use crate::cli::args::ImageArgs;
use crate::cli::{Failure, console, input};

/// One save produces several file events. Reloading starts after this long without an event.
const DEBOUNCE: Duration = Duration::from_millis(10);

/// A scene that is prepared for the viewer.
pub struct ViewerScene {
    pub scene: Arc<Prepared>,
    pub camera: Camera,
    pub settings: Settings,
    /// Whether the camera is framed automatically, and so changes when the objects do.
    pub is_framed: bool,
    /// The default lights, if the scene uses them. They follow the camera.
    pub camera_lights: Option<CameraLights>,
    /// The depth at the center of the view, if anything is visible there.
    pub depth: Option<f64>,
}

pub struct Reloader {
    args: ImageArgs,
    watcher: RecommendedWatcher,
    /// Folders are watched rather than files, because many editors save by renaming.
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
    /// Whether the last load failed. A change to any file then triggers a reload, because a missing file may
    /// have been created.
    is_broken: bool,
}

impl Reloader {
    /// Loads the scene and starts the reload thread. Each reload first interrupts the renderer to free the
    /// cores.
    pub fn start(
        args: ImageArgs,
        renderer: ProgressiveRenderer,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Box<ViewerScene>, Failure> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender)
            .map_err(|error| Failure::Other(format!("cannot watch files: {error}")))?;
        let mut reloader =
            Self { watcher, folders: HashSet::new(), files: HashSet::new(), is_broken: false, args };
        reloader.args.input.paths.clone().iter().for_each(|path| reloader.watch(path));
        let current = reloader.load()?;
        std::thread::spawn(move || {
            while reloader.wait(&events, &renderer).is_some() {
                _ = proxy.send_event(Message::Loaded(reloader.load()));
            }
        });
        Ok(current)
    }

    fn wait(&self, events: &Receiver<notify::Result<Event>>, renderer: &ProgressiveRenderer) -> Option<()> {
        let is_relevant = |event: &Event| {
            !event.kind.is_access()
                && (self.is_broken
                    || event.need_rescan()
                    || event.paths.iter().any(|path| self.files.contains(path)))
        };
        events.iter().flatten().find(is_relevant)?;
        renderer.interrupt();
        let mut deadline = Instant::now() + DEBOUNCE;
        while let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if event.is_ok_and(|event| is_relevant(&event)) {
                deadline = Instant::now() + DEBOUNCE;
            }
        }
        Some(())
    }

    /// Watches a file and, if the file is a symbolic link, its target.
    fn watch(&mut self, file: &Path) {
        let in_folder = std::path::absolute(file)
            .ok()
            .and_then(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
        for path in in_folder.into_iter().chain(file.canonicalize()).filter(|path| path.exists()) {
            if let Some(folder) = path.parent().filter(|&folder| self.folders.insert(folder.to_owned()))
                && let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
            {
                console::warning(&format!("cannot watch {} for changes: {error}", folder.display()));
            }
            self.files.insert(path);
        }
    }

    fn load(&mut self) -> Result<Box<ViewerScene>, Diagnostic> {
        let current = input::load(&self.args.input, self.args.size).and_then(|loaded| {
            loaded.files.iter().for_each(|file| self.watch(file));
            let mut scene = input::prepare(&loaded)?;
            let settings = self.args.overrides().apply(loaded.scene.settings);
            scene.build_hierarchy();
            let camera = self.args.camera(loaded.scene.camera, settings.size);
            Ok(Box::new(ViewerScene {
                depth: Orbit::depth(&scene, &camera, &settings),
                scene: Arc::new(scene),
                is_framed: loaded.is_framed,
                camera_lights: loaded.camera_lights,
                camera,
                settings,
            }))
        });
        self.is_broken = current.is_err();
        current.inspect_err(|error| self.watch(error.file()))
    }
}
