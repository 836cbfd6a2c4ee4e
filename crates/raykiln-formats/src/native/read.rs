//! Reads a native scene and the files that it includes, and resolves every default.

use std::collections::HashSet;
use std::path::PathBuf;

use glam::DVec3;
use raykiln_scene::{Camera, Light, Scene, Size, Survey, World, limits};
use raykiln_spec::{self as spec, Includes};

use super::animation::Animation;
use super::file::File;
use super::fitted::FittedKeys;
use super::framing::{STUDIO_ANGLES, STUDIO_FOV, view_from};
use super::keyframes::FIRST_FRAME;
use super::object::ObjectReader;
use super::reframe::{AutoCamera, is_automatic};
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

/// Completes the `scene` of a model file, which has lights and a `camera` only if the file does.
pub fn stage_model(
    scene: &mut Scene,
    camera: Option<Camera>,
    mut up: DVec3,
    stage: Option<&Stage>,
    journal: &mut Journal,
) -> Result<()> {
    let (has_lights, fitted) = (!scene.lights.is_empty(), FittedKeys::read(stage.and_then(Stage::world)));
    if let Some(camera) = camera {
        scene.camera = camera;
        if let Some(stage) = stage {
            up = stage.move_camera(scene, up, &fitted)?;
        }
    } else {
        let mut keys = spec::Camera { up: Some(up.into()), ..Default::default() };
        complete_camera(&mut keys, false, !has_lights, stage, &fitted, journal);
        let stage = stage.cloned().map_or_else(|| Stage::from_json("{}"), Ok)?;
        (scene.camera, up) = stage.resolve_camera(&keys, scene)?;
    }
    add_defaults(scene, has_lights, !has_lights, up, journal);
    finish(scene, stage, &fitted, up, journal)
}

/// Applies a stage to a scene from any other format, which is complete without one.
pub fn stage_scene(scene: &mut Scene, stage: &Stage, journal: &mut Journal) -> Result<()> {
    let fitted = FittedKeys::read(stage.world());
    let up = stage.move_camera(scene, scene.camera.pole(), &fitted)?;
    finish(scene, Some(stage), &fitted, up, journal)
}

/// Applies the rest of a stage, and then the fitted keys, to a scene whose camera is final.
fn finish(
    scene: &mut Scene,
    stage: Option<&Stage>,
    fitted: &FittedKeys,
    up: DVec3,
    journal: &mut Journal,
) -> Result<()> {
    stage.map(|stage| stage.replace_appearance(scene, up, journal)).transpose()?;
    journal.floor_level = fitted.apply(scene, up);
    Ok(())
}

/// Adds the stage's options and the studio's view to the keys of a camera.
fn complete_camera(
    keys: &mut spec::Camera,
    is_given: bool,
    is_studio: bool,
    stage: Option<&Stage>,
    fitted: &FittedKeys,
    journal: &mut Journal,
) {
    stage.inspect(|stage| stage.override_camera(keys));
    journal.is_framed = keys.zoom.is_none() && (!is_given || keys.view.is_some() && keys.at.is_none());
    if is_studio && is_automatic(keys) {
        keys.view.get_or_insert_with(|| view_from(STUDIO_ANGLES));
        if keys.height.is_none() {
            keys.fov.get_or_insert(spec::Angle(STUDIO_FOV));
        }
    }
    if keys.view.is_some() {
        keys.zoom = Some(spec::Positive(keys.zoom.map_or(1.0, |zoom| zoom.0) * fitted.zoom()));
    }
    journal.auto_camera = AutoCamera::new(keys);
    journal.up = camera::up_of(keys).try_normalize();
}

/// Gives a scene the default world and, unless it has its own, the default lights.
fn add_defaults(scene: &mut Scene, has_lights: bool, is_studio: bool, up: DVec3, journal: &mut Journal) {
    scene.world = match is_studio {
        true => World::studio(&scene.camera, up, Survey::default().bounds_of_all(&scene.objects)),
        false => world::default_world(up),
    };
    if !has_lights {
        let lights = if is_studio { Light::studio } else { Light::key_and_fill };
        (scene.lights, journal.camera_lights) = (lights(&scene.camera), Some(lights));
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
