//! Loads the scene, and loads it again whenever one of its files is saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use raykiln::{Camera, Diagnostic, Orbit, Prepared, Settings};
use winit::event_loop::EventLoopProxy;

use super::News;
use super::painter::Painter;
use crate::cli::args::PictureArgs;
use crate::cli::{Failure, console, input};

/// A save is several events. It is over when there has been none for this long.
const QUIET: Duration = Duration::from_millis(10);

/// A scene that is ready to be looked at.
pub struct Stage {
    pub scene: Arc<Prepared>,
    pub camera: Camera,
    pub settings: Settings,
    /// Whether the file leaves the camera to us, so that it changes with the objects.
    pub is_framed: bool,
    /// Whether its lights go with the camera.
    pub is_in_studio: bool,
    /// How far away the middle of the view is, if anything is there.
    pub depth: Option<f64>,
}

pub struct Reader {
    args: PictureArgs,
    watcher: RecommendedWatcher,
    /// Editors save by renaming, so it is the folders that are watched.
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
    /// After a mistake any file may be the cure, such as one that was missing.
    is_broken: bool,
}

impl Reader {
    /// Returns the scene as it is now. The painter is interrupted before each later load, which needs the cores.
    pub fn start(
        args: PictureArgs,
        painter: Painter,
        news: EventLoopProxy<News>,
    ) -> Result<Box<Stage>, Failure> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender)
            .map_err(|error| Failure::Other(format!("cannot watch files: {error}")))?;
        let mut reader =
            Self { watcher, folders: HashSet::new(), files: HashSet::new(), is_broken: false, args };
        reader.args.input.paths.clone().iter().for_each(|path| reader.watch(path));
        let stage = reader.load()?;
        std::thread::spawn(move || {
            while reader.wait(&events, &painter).is_some() {
                _ = news.send_event(News::Loaded(reader.load()));
            }
        });
        Ok(stage)
    }

    fn wait(&self, events: &Receiver<notify::Result<Event>>, painter: &Painter) -> Option<()> {
        let matters = |event: &Event| {
            !event.kind.is_access()
                && (self.is_broken
                    || event.need_rescan()
                    || event.paths.iter().any(|path| self.files.contains(path)))
        };
        events.iter().flatten().find(matters)?;
        painter.interrupt();
        let mut deadline = Instant::now() + QUIET;
        while let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if event.is_ok_and(|event| matters(&event)) {
                deadline = Instant::now() + QUIET;
            }
        }
        Some(())
    }

    /// Watches a file, and what it is a link to.
    fn watch(&mut self, file: &Path) {
        let in_folder = std::path::absolute(file)
            .ok()
            .and_then(|it| Some(it.parent()?.canonicalize().ok()?.join(it.file_name()?)));
        for path in in_folder.into_iter().chain(file.canonicalize()).filter(|path| path.exists()) {
            if let Some(folder) = path.parent().filter(|&folder| self.folders.insert(folder.to_owned()))
                && let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
            {
                console::warning(&format!("saves in {} will not be seen: {error}", folder.display()));
            }
            self.files.insert(path);
        }
    }

    fn load(&mut self) -> Result<Box<Stage>, Diagnostic> {
        let stage = input::load(&self.args.input, self.args.size).and_then(|loaded| {
            loaded.files.iter().for_each(|file| self.watch(file));
            let (mut scene, settings) = (input::prepare(&loaded)?, self.args.settings(loaded.scene.settings));
            scene.build_hierarchy();
            let camera = self.args.camera(loaded.scene.camera, settings.size);
            Ok(Box::new(Stage {
                depth: Orbit::depth(&scene, &camera, &settings),
                scene: Arc::new(scene),
                is_framed: loaded.is_framed,
                is_in_studio: loaded.is_in_studio,
                camera,
                settings,
            }))
        });
        self.is_broken = stage.is_err();
        stage.inspect_err(|fault| self.watch(fault.file()))
    }
}
