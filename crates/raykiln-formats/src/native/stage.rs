//! The stage: options that present any scene, whatever its format.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use raykiln_scene::{Camera, Instances, Material, Object, PerItem, Scene, Shape};
use raykiln_spec::{self as spec, ScreenColor};
use serde_json::{Map, Value, json};

use super::file::File;
use super::fitted::FittedKeys;
use super::object::ObjectReader;
use super::reframe::{PlacedCamera, overridden};
use super::{camera, environment, settings};
use crate::Diagnostic;
use crate::journal::Journal;
use crate::text::Text;
use crate::tokens::Result;

/// Options that present a scene, and take precedence over its own keys.
///
/// ```
/// let stage = raykiln_formats::Stage::from_json(r#"{"view": "iso", "material": "steel", "floor": true}"#)?;
/// # Ok::<(), raykiln_formats::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stage(Arc<File>);

impl Stage {
    /// Reads a JSON object. Its keys are those of a native scene: `view`, `up`, `zoom` and `projection` from the camera,
    /// `color` and `material` from an object, `outline` from the settings, and `background`, `floor` and `depth_cue`
    /// from the world. A `background` can also be `"transparent"` or an environment.
    pub fn from_json(json: &str) -> Result<Self> {
        Self::from_json_in(json, Path::new(""))
    }

    /// As [`Stage::from_json`], with file names that are relative to a `folder`.
    pub fn from_json_in(json: &str, folder: &Path) -> Result<Self> {
        let path = &*folder.join("<options>");
        let options: Map<String, Value> =
            serde_json::from_str(json).map_err(|error| Diagnostic::new(path, error))?;
        // The options are rearranged into a native scene, so that one reader defines them.
        let mut document = json!({ "object": [{ "sphere": {} }] });
        for (key, value) in options {
            match key.as_str() {
                "view" | "up" | "zoom" | "projection" => document["camera"][key] = value,
                "color" | "material" => document["object"][0][key] = value,
                "outline" => document["render"][key] = value,
                "background" if value == "transparent" => document["render"]["transparent"] = true.into(),
                "background" if is_environment(&value) => document["world"]["environment"] = value,
                "background" | "floor" | "depth_cue" => document["world"][key] = value,
                _ => return Err(Diagnostic::new(path, format_args!("there is no option `{key}`"))),
            }
        }
        File::parse(Text::new(path.into(), format!("{document:#}"))).map(|file| Self(file.into()))
    }

    /// Applies the options to the `keys` of a camera.
    pub(super) fn override_camera(&self, keys: &mut spec::Camera) {
        if let Some(given) = &self.0.document.camera {
            *keys = overridden(keys, given);
        }
    }

    /// Applies the options to a camera that has no keys, and returns the up direction.
    pub(super) fn move_camera(&self, scene: &mut Scene, mut up: DVec3, fitted: &FittedKeys) -> Result<DVec3> {
        let Scene { camera, objects, settings, .. } = scene;
        if let Some(given) = &self.0.document.camera {
            let placed = PlacedCamera { target: camera.position + camera.forward, up, camera, objects };
            (*camera, up) = placed.overridden_by(&self.0, settings.size)?;
            if given.view.is_some() {
                *camera = camera.zoomed(fitted.zoom());
            }
        }
        Ok(up)
    }

    /// The camera of some `keys` that include these options, and the up direction.
    pub(super) fn resolve_camera(&self, keys: &spec::Camera, scene: &Scene) -> Result<(Camera, DVec3)> {
        camera::resolve(
            keys,
            &scene.objects,
            [scene.settings.size; 2],
            self.0.root().key("camera"),
            &mut Vec::new(),
        )
    }

    pub(super) fn world(&self) -> Option<&spec::World> {
        self.0.document.world.as_ref()
    }

    /// Applies the options that replace the materials, the background and the outline.
    pub(super) fn replace_appearance(
        &self,
        scene: &mut Scene,
        up: DVec3,
        journal: &mut Journal,
    ) -> Result<()> {
        let (files, encoding) = (std::slice::from_ref(&*self.0), scene.settings.encoding);
        let (Scene { objects, materials, .. }, _) = ObjectReader::read(files, encoding, journal)?;
        if let Some(id) = objects.first().and_then(|sample| sample.material.get(0)) {
            repaint(scene, &materials[id.0 as usize]);
        }
        if let Some(environment) = environment::read(files, up, encoding, journal)? {
            if journal.camera_lights.take().is_some() {
                scene.lights.clear();
            }
            let own_lights = scene.lights.len();
            scene.set_environment(&environment);
            journal
                .animation
                .iter_mut()
                .for_each(|animation| animation.add_suns(&scene.lights[own_lights..]));
        }
        if let Some(color) = self.world().and_then(|world| world.background.as_ref()) {
            (scene.world.background, scene.settings.transparent) = (Some(color.linear(encoding)), false);
        }
        if let Some(render) = &self.0.document.render {
            settings::apply(render, &mut scene.settings, self.0.root().key("render"))?;
        }
        Ok(())
    }
}

fn is_environment(value: &Value) -> bool {
    let is_file = |name: &str| name.contains('.') && ScreenColor::try_from(name.to_owned()).is_err();
    value.is_object()
        || value.as_str().is_some_and(|name| matches!(name, "studio" | "daylight") || is_file(name))
}

/// Gives every surface one material. Holes, opacity and visibility stay as they were.
fn repaint(scene: &mut Scene, material: &Material) {
    for old in &mut scene.materials {
        *old = Material {
            cutout: old.cutout.take(),
            opacity: old.opacity * material.opacity,
            hidden: old.hidden,
            is_shadow_catcher: old.is_shadow_catcher,
            ..material.clone()
        };
    }
    let id = scene.add_material(material.clone());
    let mut copies = HashMap::new();
    for object in &mut scene.objects {
        if object.material == PerItem::Unset {
            object.material = PerItem::All(id);
        }
        remove_colors(object, &mut copies);
    }
}

/// Removes the colors that would tint a material. `copies` maps each shared object, by its address, to itself and its
/// copy without colors. Holding the original keeps its address from being reused.
fn remove_colors(object: &mut Object, copies: &mut HashMap<usize, [Arc<Object>; 2]>) {
    object.colors = None;
    match &mut object.shape {
        Shape::Mesh(mesh) => mesh.colors.clear(),
        Shape::Instances(Instances { object: shared, .. }) => {
            if let Some(only_use) = Arc::get_mut(shared) {
                return remove_colors(only_use, copies);
            }
            let address = Arc::as_ptr(shared).addr();
            if !copies.contains_key(&address) {
                let mut copy = Object::clone(shared);
                remove_colors(&mut copy, copies);
                copies.insert(address, [Arc::clone(shared), copy.into()]);
            }
            *shared = Arc::clone(&copies[&address][1]);
        }
        _ => object.parts_mut().for_each(|part| remove_colors(part, copies)),
    }
}
