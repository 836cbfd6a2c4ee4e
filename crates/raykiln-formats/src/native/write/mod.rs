//! Says any scene in the native format.

mod objects;
mod print;
mod regroup;
mod setup;

use std::path::Path;

use glam::DVec3;
use raykiln_scene::{Color, Invalid, Scene};
use serde_json::{Value, json};

use self::objects::ObjectWriter;
use super::{Notation, VERSION};
use crate::{Diagnostic, Output};

/// The text of a native scene, and of the tables that go beside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeFiles {
    /// The scene.
    pub scene: String,
    /// The name and the text of each table. A name depends on the text, so one never replaces another.
    pub tables: Vec<(String, String)>,
}

impl NativeFiles {
    /// Describes a scene so that it renders the same picture. Given a `stem` for their names, large
    /// arrays go in tables, which are far quicker to read.
    pub fn new(scene: &Scene, notation: Notation, stem: Option<&str>) -> Result<Self, Invalid> {
        scene.validate()?;
        let mut writer = ObjectWriter::new(scene, stem);
        let objects: Vec<_> = regroup::top_level(scene).iter().map(|object| writer.object(object)).collect();
        let materials = scene
            .materials
            .iter()
            .enumerate()
            .map(|(index, it)| (material_name(index as u32), setup::material(it)));
        let document = json!({
            "version": VERSION,
            "camera": setup::camera(&scene.camera, scene.settings.size),
            "render": setup::render(&scene.settings),
            "world": setup::world(&scene.world),
            "light": Value::from_iter(scene.lights.iter().map(setup::light)),
            "material": Value::from_iter(materials),
            "define": writer.definitions,
            "object": objects,
        });
        Ok(Self { scene: print::document(&document, notation), tables: writer.tables.into_iter().collect() })
    }
}

/// Writes a scene as `.toml` or `.json`, with any large arrays in files beside it.
pub fn save_scene(scene: &Scene, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
    let path = path.as_ref();
    let (notation, stem) = (Notation::of(path)?, path.file_stem().unwrap_or_default().to_string_lossy());
    let files =
        NativeFiles::new(scene, notation, Some(&stem)).map_err(|invalid| Diagnostic::new(path, invalid))?;
    let tables = files.tables.iter().map(|(name, text)| (path.with_file_name(name), text));
    tables.chain([(path.to_owned(), &files.scene)]).try_for_each(|(path, text)| {
        Output::check(&path)?.stage(|writer| writer.write_all(text.as_bytes()))?.commit()
    })
}

fn material_name(index: u32) -> String {
    format!("m{}", index + 1)
}

fn vector(vector: DVec3) -> Value {
    json!(vector.to_array())
}

/// The `f64` that prints as briefly as an `f32` does.
fn weight(weight: f32) -> f64 {
    weight.to_string().parse().unwrap_or(weight.into())
}

fn channels(color: Color) -> Value {
    json!(color.to_array().map(weight))
}

fn color(color: Color) -> Value {
    if color == Color::splat(color.x) { weight(color.x).into() } else { channels(color) }
}
