//! Completes a scene of any format with the default camera, lights and world, and with the options of a stage.

use glam::DVec3;
use raykiln_scene::{Camera, Light, Scene, Survey, World};
use raykiln_spec as spec;

use super::fitted::FittedKeys;
use super::framing::{STUDIO_ANGLES, STUDIO_FOV, view_from};
use super::reframe::{AutoCamera, is_automatic};
use super::stage::Stage;
use super::{camera, world};
use crate::journal::Journal;
use crate::tokens::Result;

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
pub fn finish(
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
pub fn complete_camera(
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
pub fn add_defaults(scene: &mut Scene, has_lights: bool, is_studio: bool, up: DVec3, journal: &mut Journal) {
    scene.world = match is_studio {
        true => World::studio(&scene.camera, up, Survey::default().bounds_of_all(&scene.objects)),
        false => world::default_world(up),
    };
    if !has_lights {
        let lights = if is_studio { Light::studio } else { Light::key_and_fill };
        (scene.lights, journal.camera_lights) = (lights(&scene.camera), Some(lights));
    }
}
