//! Writes any scene in the native format.

use std::io::{self, Write};
use std::path::Path;

use raykiln_scene::{Camera, MaterialId, Scene, Size};
use raykiln_spec::Table;

use super::object::ObjectWriter;
use super::printer::{Place, Printer};
use super::sidecars::Sidecars;
use super::{Notation, VERSION, camera, light, material, settings, world};
use crate::{Diagnostic, Output};

/// The text of a native scene, and its sidecar files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeFiles {
    /// The text of the scene.
    pub scene: String,
    /// The name and the bytes of each table and image that goes beside the scene. A name includes a hash of
    /// the bytes, so different files never share a name.
    pub sidecars: Vec<(String, Vec<u8>)>,
}

impl NativeFiles {
    /// Describes a scene so that it renders the same image. `stem` starts the names of sidecars. With a stem,
    /// large arrays become CSV tables, which load much faster. A scene with images needs a stem.
    pub fn new(scene: &Scene, notation: Notation, stem: Option<&str>) -> io::Result<Self> {
        let mut text = Vec::new();
        let sidecars = Self::stream(scene, notation, stem, &mut text)?;
        Ok(Self { scene: String::from_utf8(text).map_err(io::Error::other)?, sidecars })
    }

    /// As [`NativeFiles::new`], but writes the text to `output` as it is made, and returns only the sidecars.
    pub fn stream(
        scene: &Scene,
        notation: Notation,
        stem: Option<&str>,
        output: &mut dyn Write,
    ) -> io::Result<Vec<(String, Vec<u8>)>> {
        scene.validate().map_err(io::Error::other)?;
        let mut sidecars = Sidecars::new(scene, stem);
        let mut printer = Printer::new(output, notation);
        printer.add_literal("version", &VERSION.to_string());
        // Without this key, the scene would get the default lights.
        if scene.lights.is_empty() {
            printer.add_literal("light", "[]");
        }
        printer
            .add(Place::Key("camera"), Table::Camera(&camera::write(&scene.camera, scene.settings.size)))?;
        printer.add(Place::Key("render"), Table::Render(&settings::write(&scene.settings)?))?;
        printer.add(
            Place::Key("world"),
            Table::World(&world::write(&scene.world, &scene.settings, &mut sidecars)?),
        )?;
        for light in &scene.lights {
            printer.add(Place::Item("light"), Table::Light(&light::write(light)))?;
        }
        for (material, id) in scene.materials.iter().zip((0..).map(MaterialId)) {
            let keys = material::write(material, scene, &mut sidecars)?;
            printer.add(Place::Named("material", &material::name(id)), Table::Material(&keys))?;
        }
        ObjectWriter::print_all(scene, &mut sidecars, &mut printer)?;
        printer.finish()?;
        Ok(sidecars.files.into_iter().collect())
    }
}

/// Writes a scene as `.toml` or `.json`, with any images and large arrays in files beside it.
pub fn save_scene(scene: &Scene, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
    let path = path.as_ref();
    let notation = Notation::of(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let sidecars = std::cell::Cell::new(Vec::new());
    let output = Output::check(path)?;
    let staged = output.stage(|writer| {
        NativeFiles::stream(scene, notation, Some(&stem), writer).map(|files| sidecars.set(files))
    })?;
    // The scene is committed last, so it never names a file that is missing.
    for (name, bytes) in sidecars.take() {
        Output::check(&path.with_file_name(name))?.stage(|writer| writer.write_all(&bytes))?.commit()?;
    }
    staged.commit()
}

/// The `camera` table, in TOML, of a native scene that shows this view at this size.
pub fn camera_table(camera: &Camera, size: Size) -> String {
    camera_document(camera, size, Notation::Toml)
}

/// A native scene that holds only the camera that shows this view at this size.
pub fn camera_document(camera: &Camera, size: Size, notation: Notation) -> String {
    let mut text = Vec::new();
    let mut printer = Printer::new(&mut text, notation);
    // Writing to memory cannot fail.
    _ = printer.add(Place::Key("camera"), Table::Camera(&camera::write(camera, size))).and(printer.finish());
    String::from_utf8_lossy(&text).trim().to_owned()
}
