//! Reads a native scene and the files that it includes, and resolves every default.

use std::collections::HashSet;
use std::path::PathBuf;

use raykiln_scene::{Scene, Size, limits};
use raykiln_spec::Includes;

use super::animation::Animation;
use super::file::File;
use super::fitted::FittedKeys;
use super::keyframes::FIRST_FRAME;
use super::object::ObjectReader;
use super::present::{add_defaults, complete_camera, finish};
use super::stage::Stage;
use super::texture::TextureReader;
use super::{camera, environment, light, settings, world};
use crate::journal::Journal;
use crate::text::Text;
use crate::tokens::Result;

/// Reads a scene. `size` is the size that it will be rendered at, if that differs from its own.
pub fn read(text: Text, size: Option<Size>, stage: Option<&Stage>, journal: &mut Journal) -> Result<Scene> {
    let mut includes = Includer {
        open: Vec::from_iter(text.path.canonicalize()),
        seen: HashSet::new(),
        files: Vec::new(),
        journal,
    };
    includes.add(text.into_owned())?;
    let mut files = includes.files;

    let has_lights =
        environment::chosen(&files).is_some() || files.iter().any(|file| file.document.light.is_some());
    let worlds = || files.iter().filter_map(|file| file.document.world.as_ref());
    let is_studio = !has_lights && !worlds().any(world::sets_surroundings);
    let fitted = FittedKeys::read(worlds().chain(stage.and_then(Stage::world)));
    let has_camera = files.iter().any(|file| file.document.camera.is_some());
    complete_camera(camera::chosen_mut(&mut files), has_camera, is_studio, stage, &fitted, journal);
    if stage.and_then(Stage::world).is_some_and(|world| world.environment.is_some()) {
        files.iter_mut().flat_map(|file| &mut file.document.world).for_each(|world| world.environment = None);
    }

    let settings = settings::read(&files)?;
    let (mut contents, movers) = ObjectReader::read(&files, settings.encoding, journal)?;
    let sizes = [settings.size, size.unwrap_or(settings.size)];
    let (mut camera, up) =
        camera::read(&files, FIRST_FRAME, &contents.objects, sizes, &mut journal.warnings)?;
    if !journal.labels.paths.is_empty() {
        // Turning the labels changes what the camera must frame, but not its direction.
        journal.labels.aim(&mut contents.objects, &camera);
        (camera, _) = camera::read(&files, FIRST_FRAME, &contents.objects, sizes, &mut Vec::new())?;
    }
    let encoding = settings.encoding;
    let lighting = environment::read(&files, up, encoding, journal)?.map(|it| it.lighting(&camera));
    let sun = lighting.as_ref().and_then(|lighting| lighting.sun);
    let lights = light::read(&files, sun.as_slice(), encoding, FIRST_FRAME)?;
    let mut scene = Scene { lights, camera, settings, ..contents };
    add_defaults(&mut scene, has_lights, is_studio, up, journal);
    let textures = &mut TextureReader { journal, encoding, materials: &|_| None };
    scene.world = world::read(&files, scene.world, up, lighting.as_ref(), textures)?;
    journal.animation = Animation::new(files, settings, sun, movers)?;
    finish(&mut scene, stage, &fitted, up, journal)?;
    Ok(scene)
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
