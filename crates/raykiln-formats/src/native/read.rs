//! Reads a native scene and the files that it includes, and resolves every default.

use std::collections::HashSet;
use std::path::PathBuf;

use glam::DVec3;
use raykiln_scene::{Camera, Light, Object, Scene, Settings, Size, limits};
use raykiln_spec::Includes;

use super::animation::Animation;
use super::camera::{self, AutoCamera};
use super::file::File;
use super::keyframes::FIRST_FRAME;
use super::object::ObjectReader;
use super::texture::TextureReader;
use super::{environment, light, settings, world};
use crate::journal::Journal;
use crate::text::Text;
use crate::tokens::Result;

/// Reads a scene. `size` is the size that it will be rendered at, if that differs from its own.
pub fn read(text: Text, size: Option<Size>, journal: &mut Journal) -> Result<Scene> {
    let mut includes = Includer {
        open: Vec::from_iter(text.path.canonicalize()),
        seen: HashSet::new(),
        files: Vec::new(),
        journal,
    };
    includes.add(text.into_owned())?;
    let files = includes.files;

    journal.is_framed = files.iter().all(|file| file.document.camera.is_none());
    journal.auto_camera = AutoCamera::of(&files);
    journal.is_in_studio =
        environment::chosen(&files).is_none() && files.iter().all(|file| file.document.light.is_none());
    let settings = settings::read(&files)?;
    let (mut contents, movers) = ObjectReader::read(&files, settings.encoding, journal)?;
    let sizes = [settings.size, size.unwrap_or(settings.size)];
    let (camera, up) = camera::read(&files, FIRST_FRAME, &contents.objects, sizes, &mut journal.warnings)?;
    journal.labels.aim(&mut contents.objects, &camera);
    let encoding = settings.encoding;
    let lighting = environment::read(&files, up, encoding, journal)?.map(|it| it.lighting(&camera));
    let world = world::read(
        &files,
        up,
        lighting.as_ref(),
        &mut TextureReader { journal, encoding, materials: &|_| None },
    )?;
    let sun = lighting.and_then(|lighting| lighting.sun);
    let lights = if journal.is_in_studio {
        Light::studio(&camera)
    } else {
        light::read(&files, sun, encoding, FIRST_FRAME)?
    };
    journal.animation = Animation::new(files, settings, sun, movers)?;
    Ok(Scene { lights, world, camera, settings, ..contents })
}

/// A scene of some objects, with the default world and lights of a native scene.
pub fn stage(objects: Vec<Object>, camera: Option<Camera>, up: DVec3, size: Option<Size>) -> Scene {
    let camera =
        camera.unwrap_or_else(|| camera::framing(&objects, up, size.unwrap_or(Settings::default().size)));
    Scene {
        lights: Light::studio(&camera),
        world: world::default_world(up),
        camera,
        objects,
        ..Scene::default()
    }
}

/// Collects a file and its includes. Each file appears once, before the file that includes it.
struct Includer<'a> {
    /// The chain of files being read.
    open: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    files: Vec<File>,
    journal: &'a mut Journal,
}

impl Includer<'_> {
    fn add(&mut self, text: Text<'static>) -> Result<()> {
        let file = File::parse(text)?;
        let names = match &file.document.include {
            Some(Includes::One(name)) => std::slice::from_ref(name),
            Some(Includes::Many(names)) => names,
            None => &[],
        };
        for (index, name) in names.iter().enumerate() {
            let path = file.beside(name);
            let error = |cause: &str| file.root().key("include").index(index).error(cause);
            let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
            if self.open.contains(&identity) {
                return Err(error("this file includes itself"));
            }
            if self.open.len() >= limits::NESTING {
                return Err(error(&format!(
                    "includes are nested deeper than the limit of {}",
                    limits::NESTING
                )));
            }
            if self.seen.insert(identity.clone()) {
                let bytes = self.journal.read(&path).map_err(|cause| error(&cause))?;
                self.open.push(identity);
                self.add(bytes.decode().into_owned())?;
                self.open.pop();
            }
        }
        self.files.push(file);
        Ok(())
    }
}
