//! Loads a scene: passes each file to its reader, and pairs the two files of a CS510 scene.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use raykiln_scene::{Camera, Color, Encoding, Light, Object, Phong, Scene, Shape, Size, World};

use crate::access::FOLDERS;
use crate::classic::{cs510, gems, keller, nff};
use crate::format::extension;
use crate::input::{Bytes, Input};
use crate::journal::Journal;
use crate::model::{self, Model};
use crate::text::Text;
use crate::tokens::{Result, Syntax, Tokens};
use crate::{Animation, Array, AutoCamera, Diagnostic, Format, Frame, Labels, Stage, native};

/// The default color of a model. Gray would not stand out against the sky.
const CLAY: Color = Color::new(0.72, 0.42, 0.22);

/// Places lights relative to a camera.
pub type CameraLights = fn(&Camera) -> Vec<Light>;

/// A scene, and information about its files.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// The format of the file.
    pub format: Format,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Files that the scene names but that were unused or missing. Output must not overwrite these either.
    pub named: Vec<PathBuf>,
    /// The warnings from reading the scene.
    pub warnings: Vec<Diagnostic>,
    /// Whether the file has no camera, so that the default camera frames its objects.
    pub is_framed: bool,
    /// The keys of the camera, if its position is chosen automatically to frame the objects.
    pub auto_camera: Option<AutoCamera>,
    /// The default lights, if the scene uses them. They follow the camera.
    pub camera_lights: Option<CameraLights>,
    /// The height of the floor along the up direction, if one was added.
    pub floor_level: Option<f64>,
    /// The text objects that face the camera.
    pub labels: Labels,
    /// The text that the scene asked to print.
    pub printed: String,
    /// The animation, if the file has keyframes. `scene` is frame 1.
    pub animation: Option<Animation>,
    /// Whether the scene read the clock or the frame number, so that it must be loaded again for each frame.
    pub reads_clock: bool,
    /// The display [gamma](crate::Metadata::gamma) that the image is meant for.
    pub gamma: Option<f32>,
    /// The frame that the scene was loaded for.
    pub frame: Option<Frame>,
}

impl Loaded {
    /// Every file that the scene names, used or not. Output must not overwrite these.
    pub fn inputs(&self) -> Vec<PathBuf> {
        [&self.files[..], &self.named].concat()
    }

    /// Warnings for a scene whose image will be blank.
    pub fn blank_warnings(&self) -> Vec<Diagnostic> {
        let Scene { objects, lights, world, materials, .. } = &self.scene;
        let is_dark = lights.is_empty()
            && *world == World::default()
            && materials.iter().all(|material| {
                material.phong().is_none_or(|phong| phong.emitted() == Color::ZERO)
                    && material.principled().is_none_or(|principled| principled.emission.is_none())
            });
        let causes = [
            objects.is_empty().then_some("the scene has no shapes"),
            is_dark.then_some("the scene has no light, so its image is black"),
        ];
        causes
            .into_iter()
            .filter_map(|cause| Some(Diagnostic::new(self.files.first()?, cause?).into_warning()))
            .collect()
    }
}

/// Options for loading a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions<'a> {
    /// The other file of a CS510 pair.
    pub twin: Option<&'a Path>,
    /// The format. By default, it is detected.
    pub format: Option<Format>,
    /// An image size that replaces the scene's. An automatic camera frames the objects for this size.
    pub size: Option<Size>,
    /// Options that present the scene, such as the view and the background.
    pub stage: Option<&'a Stage>,
    /// Additional folders that the scene may read, which are also searched for POV-Ray includes.
    pub library: &'a [PathBuf],
    /// Whether to reject any file outside `library`, the scene's folder and the current folder. Symbolic links
    /// are resolved first.
    pub confine: bool,
    /// The frame that a POV-Ray scene is read for.
    pub frame: Option<Frame>,
    /// Text to use instead of reading the file.
    pub text: Option<&'a str>,
    /// Arrays that a native scene may name.
    pub arrays: &'a [Array],
}

/// Reads a scene or a model in any format. `read_pov` is the reader of POV-Ray scenes.
pub fn load(
    path: &Path,
    options: &LoadOptions,
    read_pov: impl FnOnce(&Text, &mut Journal) -> Result<Scene>,
) -> Result<Loaded> {
    let mut journal = Journal::default();
    journal.files.push(path.to_owned());
    journal.arrays = options.arrays.to_vec();
    journal.access.is_confined = options.confine;
    let folders = [path].into_iter().chain(options.twin).filter_map(Path::parent).chain([Path::new(".")]);
    folders
        .chain(options.library.iter().map(PathBuf::as_path))
        .for_each(|folder| journal.access.allow(folder));

    let input = non_empty(match options.text {
        Some(text) => Bytes::of_text(path, text).into(),
        None => open_given(path, &journal)?,
    })?;
    let format = options.format.map_or_else(|| Format::detect(&input), Ok)?;
    let scene = match (format, options.twin) {
        (Format::Cs510, twin) => read_cs510(&input.into_bytes()?.decode(), twin, &mut journal),
        (_, Some(twin)) => Err(Diagnostic::new(
            twin,
            format_args!("unexpected second input; a scene in the {format} format is one file"),
        )),
        (Format::Native, None) => {
            native::read(input.into_bytes()?.decode(), options.size, options.stage, &mut journal)
        }
        (Format::Pov, None) => read_pov(&input.into_bytes()?.decode(), &mut journal),
        (Format::Gems, None) => gems::read(&input.into_bytes()?.decode(), &mut journal.warnings),
        (Format::Keller, None) => keller::read(&input.into_bytes()?.decode(), &mut journal),
        (Format::Nff, None) => nff::read(input, &mut journal.warnings),
        (Format::Obj | Format::Stl | Format::Ply | Format::Gltf | Format::Xyz, None) => {
            read_model(input, format, options, &mut journal)
        }
    };
    let mut scene = scene.map_err(|error| journal.redacted(error))?;
    scene.settings.size = options.size.unwrap_or(scene.settings.size);
    if let Some(stage) = options.stage.filter(|_| format != Format::Native && !format.is_model()) {
        native::stage_scene(&mut scene, stage, &mut journal).map_err(|error| journal.redacted(error))?;
    }
    let warnings =
        std::mem::take(&mut journal.warnings).into_iter().map(|warning| journal.redacted(warning)).collect();
    Ok(Loaded {
        scene,
        format,
        files: IndexSet::<_>::from_iter(journal.files).into_iter().collect(),
        named: journal.named,
        warnings,
        auto_camera: journal.auto_camera,
        is_framed: journal.is_framed,
        camera_lights: journal.camera_lights,
        floor_level: journal.floor_level,
        labels: journal.labels,
        printed: journal.printed,
        animation: journal.animation,
        reads_clock: journal.reads_clock,
        gamma: journal.gamma,
        frame: options.frame,
    })
}

/// Opens a file that the user names. It is checked too, since it may be a symbolic link from an untrusted source.
fn open_given(path: &Path, journal: &Journal) -> Result<Input> {
    if path.is_file() && journal.access.forbids(path) {
        return Err(Diagnostic::new(path, format_args!("this is a link to a file outside {FOLDERS}")));
    }
    Input::open(path)
}

fn non_empty(input: Input) -> Result<Input> {
    let is_empty = input.length < 4096 && input.start.decode().text.trim_start().is_empty();
    if is_empty { Err(input.start.error("the file is empty")) } else { Ok(input) }
}

fn read_model(input: Input, format: Format, options: &LoadOptions, journal: &mut Journal) -> Result<Scene> {
    let mut scene = Scene::default();
    let mut model = Model::new(&mut scene.materials, journal, Encoding::Srgb);
    let group = Object::new(Shape::Group(model.read(input, format)?));
    let clay = model.add_material(Phong { color: CLAY, ..Phong::default() }.into());
    let Model { camera, lights, .. } = model;
    (scene.objects, scene.lights) = (vec![group.with_material(clay)], lights);
    scene.settings.size = options.size.unwrap_or(scene.settings.size);
    native::stage_model(&mut scene, camera, model::up(format), options.stage, journal)?;
    Ok(scene)
}

fn read_cs510(file: &Text, twin: Option<&Path>, journal: &mut Journal) -> Result<Scene> {
    let is_model = is_cs510_model(file);
    let missing = if is_model { "view" } else { "scene" };
    let twin = twin.map_or_else(|| find_twin(&file.path, missing), |twin| Ok(twin.to_owned()))?;
    let bytes = non_empty(open_given(&twin, journal)?)?.into_bytes()?;
    journal.files.push(twin);
    let other = &bytes.decode();
    if is_cs510_model(other) == is_model {
        return Err(other.error(format_args!(
            "a CS510 pair is a view file and a scene file, but this is not a {missing} file"
        )));
    }
    let (view, model) = if is_model { (other, file) } else { (file, other) };
    cs510::read(view, model, &mut journal.warnings)
}

/// Returns true for the scene file of a pair. The first word decides, or the extension if that word is invalid.
fn is_cs510_model(file: &Text) -> bool {
    let tokens = Tokens::new(file, Syntax::HASH_COMMENTS);
    tokens.at_number() || (extension(&file.path) == "scene" && !cs510::is_view_keyword(tokens.peek()))
}

fn find_twin(path: &Path, extension: &str) -> Result<PathBuf> {
    let (initial, rest) = extension.split_at(1);
    let spellings = [extension.to_owned(), extension.to_uppercase(), initial.to_uppercase() + rest];
    spellings.iter().map(|spelling| path.with_extension(spelling)).find(|twin| twin.exists()).ok_or_else(
        || {
            let twin = if path == Path::new("-") {
                format!("{extension} file")
            } else {
                path.with_extension(extension).display().to_string()
            };
            Diagnostic::new(
                path,
                format_args!("a CS510 scene is a pair of files, but there is no {twin}; name both"),
            )
        },
    )
}
