//! The prepared scene behind Python's `Scene`, and its render requests.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use raykiln::glam::{DVec2, DVec3};
use raykiln::{
    Destination, Engine, Frame, Integrator, LoadOptions, Loaded, Metadata, Notation, Options, Outline,
    Output, Overrides, Pass, Picture, Pixels, RenderError, SceneFrame, Size, Sphere, Stage, ToneMap,
};

use crate::errors::{from_diagnostic, from_output, from_render, from_save};
use crate::{images, tables, threads};

/// How long an interrupted `save` waits for its temporary file to be deleted, in case the interpreter then
/// exits.
const SAVE_CLEANUP_TIME: Duration = Duration::from_secs(2);

#[pyclass(frozen, module = "raykiln._core")]
pub struct AnimatedScene {
    scene: Arc<raykiln::AnimatedScene>,
    /// The gamma to record in a PNG file.
    gamma: Option<f32>,
    /// The files that were read.
    #[pyo3(get)]
    files: Vec<PathBuf>,
    /// The files that were read, and any others that the scene refers to. `save` never overwrites these.
    inputs: Vec<PathBuf>,
    #[pyo3(get)]
    warnings: Vec<String>,
    /// The first and last frame numbers, if the scene has keyframes.
    #[pyo3(get)]
    ends: Option<(u32, u32)>,
    #[pyo3(get)]
    reads_clock: bool,
    /// Whether the camera was placed so that it frames the objects.
    #[pyo3(get)]
    is_auto_framed: bool,
    #[pyo3(get)]
    floor_level: Option<f64>,
}

#[derive(FromPyObject)]
struct Source<'py> {
    path: PathBuf,
    text: Option<String>,
    arrays: Vec<(String, Bound<'py, PyAny>)>,
    size: Option<(u32, u32)>,
    library: Vec<PathBuf>,
    confine: bool,
    stage: Option<String>,
    folder: PathBuf,
    ends: Option<[u32; 2]>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    size: Option<(u32, u32)>,
    integrator: Option<String>,
    samples: Option<u32>,
    adaptive: Option<bool>,
    noise: Option<f32>,
    denoise: Option<bool>,
    exposure: Option<f32>,
    tone_map: Option<String>,
    depth: Option<u32>,
    shadows: Option<bool>,
    transparent: Option<bool>,
    outline: Option<OutlineOption>,
    engine: Option<String>,
    output: String,
    layers: Vec<String>,
    bits: u32,
    camera: Option<String>,
    frame: Option<FrameNumbers>,
    turntable: bool,
    shard: Option<(u32, u32)>,
    threads: usize,
}

type PixelsAndVisibility<'py> = (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<bool>>);

#[derive(FromPyObject, Clone, Copy)]
enum OutlineOption {
    Switch(bool),
    Width(f32),
}

/// A frame's number, and the numbers of the first and last frames of its animation.
#[derive(FromPyObject)]
struct FrameNumbers {
    number: u32,
    first: u32,
    last: u32,
}

#[pymethods]
impl AnimatedScene {
    #[new]
    fn new(py: Python, source: Source, threads: usize) -> PyResult<Self> {
        let Source { path, text, arrays, size, library, confine, stage, folder, ends } = source;
        let stage = stage
            .as_deref()
            .map(|json| Stage::from_json_in(json, &folder))
            .transpose()
            .map_err(from_diagnostic)?;
        let arrays = arrays.into_iter().map(|(name, table)| tables::array(name, table));
        let arrays = arrays.collect::<PyResult<Vec<_>>>()?;
        let size = size.map(|(width, height)| Size::new(width, height));
        size.map(Size::validate).transpose().map_err(|invalid| from_render(invalid.into()))?;
        threads::run(py, threads, move |_| {
            let options = LoadOptions {
                size,
                stage: stage.as_ref(),
                library: &library,
                confine,
                text: text.as_deref(),
                arrays: &arrays,
                frame: ends.map(Frame::first_of),
                ..LoadOptions::default()
            };
            let loaded = raykiln::load_with(&path, &options).map_err(from_diagnostic)?;
            // Without the GIL, Python would keep the tables until the next call.
            Python::try_attach(|_| drop(arrays));
            let files = loaded.files.clone();
            let inputs = loaded.inputs();
            let ends = loaded.animation.as_ref().map(|animation| animation.ends().into());
            let is_auto_framed = loaded.auto_camera.is_some();
            let Loaded { gamma, reads_clock, floor_level, .. } = loaded;
            let mut warnings: Vec<_> =
                loaded.warnings.iter().chain(&loaded.blank_warnings()).map(ToString::to_string).collect();
            let reload = move |frame| {
                raykiln::load_with(
                    &path,
                    &LoadOptions {
                        size,
                        stage: stage.as_ref(),
                        library: &library,
                        confine,
                        frame: Some(frame),
                        ..LoadOptions::default()
                    },
                )
            };
            let scene = raykiln::AnimatedScene::new(loaded, reload).map_err(from_diagnostic)?;
            warnings.extend(scene.still().scene.degenerate().map(ToString::to_string));
            Ok(Self {
                scene: Arc::new(scene),
                gamma,
                files,
                inputs,
                warnings,
                ends,
                reads_clock,
                is_auto_framed,
                floor_level,
            })
        })
    }

    #[getter]
    fn size(&self) -> (u32, u32) {
        let Size { width, height } = self.scene.still().settings.size;
        (width, height)
    }

    /// The lowest and the highest corner, unless no object has bounds.
    fn bounds(&self, py: Python) -> PyResult<Option<[[f64; 3]; 2]>> {
        let scene = Arc::clone(&self.scene);
        let bounds = threads::run(py, 0, move |_| Ok(scene.bounds()))?;
        Ok((!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()]))
    }

    /// Takes rows of x, y, z and a radius. Returns the position of each in the image, and whether it is visible.
    fn project<'py>(
        &self,
        py: Python<'py>,
        request: Request,
        points: PyReadonlyArray2<f64>,
    ) -> PyResult<PixelsAndVisibility<'py>> {
        let sphere = |&[x, y, z, radius]: &[f64; 4]| Sphere { center: DVec3::new(x, y, z), radius };
        let points: Vec<_> = points.as_slice()?.as_chunks().0.iter().map(sphere).collect();
        let scene = Arc::clone(&self.scene);
        let projected = threads::run(py, request.threads, move |_| {
            let SceneFrame { scene, camera, settings, .. } = request.scene_frame(&scene)?;
            scene.project(&camera, &settings, &points).map_err(from_render)
        })?;
        let pixels = projected.iter().flat_map(|point| point.pixel.unwrap_or(DVec2::NAN).to_array());
        let pixels = PyArray1::from_iter(py, pixels).reshape([projected.len(), 2])?;
        Ok((pixels, PyArray1::from_iter(py, projected.iter().map(|point| point.is_visible))))
    }

    /// Returns a native scene, in JSON, that holds only the camera of a request.
    fn camera(&self, py: Python, request: Request) -> PyResult<String> {
        let scene = Arc::clone(&self.scene);
        threads::run(py, request.threads, move |_| {
            let state = request.scene_frame(&scene)?;
            Ok(raykiln::camera_document(&state.camera, state.settings.size, Notation::Json))
        })
    }

    /// Returns the image and then each of its layers, with the names of their passes.
    fn render<'py>(
        &self,
        py: Python<'py>,
        request: Request,
        report: &Bound<PyAny>,
    ) -> PyResult<Vec<(&'static str, Bound<'py, PyAny>)>> {
        let pass = request.pass()?;
        let scene = Arc::clone(&self.scene);
        let mut rendered =
            threads::run_with_progress(py, request.threads, Some(report), Duration::ZERO, move |job| {
                let options = Options {
                    on_progress: Some(&|progress| job.record(progress)),
                    ..request.options(&job.stop)?
                };
                request.scene_frame(&scene)?.render(&options).map_err(from_render)
            })?;
        let size = rendered.picture.size;
        let layers = std::mem::take(&mut rendered.picture.layers).into_iter();
        let layers = layers.map(|(pass, floats)| (pass, Picture::new(size, false, Pixels::Floats(floats))));
        let all = [(pass, rendered.picture)].into_iter().chain(layers);
        all.map(|(pass, image)| Ok((pass.name(), images::into_array(py, image)?))).collect()
    }

    fn save(
        &self,
        py: Python,
        request: Request,
        path: PathBuf,
        dpi: Option<f64>,
        report: &Bound<PyAny>,
    ) -> PyResult<()> {
        let scene = Arc::clone(&self.scene);
        let inputs = self.inputs.clone();
        let (format, metadata) = images::format_and_metadata(&path, dpi)?;
        let metadata = Metadata { gamma: self.gamma, ..metadata };
        threads::run_with_progress(py, request.threads, Some(report), SAVE_CLEANUP_TIME, move |job| {
            let output = Output::check(&path).map_err(from_output)?;
            let destination = Destination { metadata, inputs: &inputs, ..Destination::new(&output, format) };
            let state = request.scene_frame(&scene)?;
            let options = Options {
                on_progress: Some(&|progress| job.record(progress)),
                ..request.options(&job.stop)?
            };
            let rendered = state.render_to_file(&options, &destination).map_err(from_save)?;
            if job.stop.load(Relaxed) {
                return Err(from_render(RenderError::Cancelled));
            }
            rendered.file.commit().map_err(from_output)
        })
    }
}

impl Request {
    /// Evaluates the scene at the requested frame, with the requested settings and camera.
    fn scene_frame(&self, scene: &raykiln::AnimatedScene) -> PyResult<SceneFrame> {
        let frame = self
            .frame
            .as_ref()
            .map(|&FrameNumbers { number, first, last }| Frame { number, ..Frame::first_of([first, last]) });
        let mut state = frame
            .map_or_else(|| Ok(scene.still().clone()), |frame| scene.frame(frame))
            .map_err(from_diagnostic)?;
        state.settings = self.overrides()?.apply(state.settings);
        state = match &self.camera {
            Some(json) => scene.with_camera(state, json),
            None => scene.refitted(state),
        }
        .map_err(from_diagnostic)?;
        if let Some(frame) = frame.filter(|_| self.turntable) {
            state = scene.turned(state, frame.phase());
        }
        Ok(state)
    }

    fn options<'a>(&self, stop: &'a AtomicBool) -> PyResult<Options<'a>> {
        let shard = self.shard.map(images::shard).transpose()?;
        let (floats, shorts) = (self.output != "color", self.bits == 16);
        Ok(Options { floats, shorts, shard, stop: Some(stop), ..Options::default() })
    }

    fn pass(&self) -> PyResult<Pass> {
        let name = if self.output == "float" { Pass::Color.name() } else { &self.output };
        let expected = "the output 'color', 'float', 'albedo', 'depth', 'normal' or 'id'";
        named(&Pass::ALL, Pass::name, expected)(name)
    }

    fn overrides(&self) -> PyResult<Overrides> {
        let integrator = named(&Integrator::ALL, Integrator::name, "the integrator 'whitted' or 'path'");
        let tone_map = named(&ToneMap::ALL, ToneMap::name, "the tone map 'none' or 'neutral'");
        let engine = named(&Engine::ALL, Engine::name, "the engine 'trace' or 'raster'");
        let layer = named(&Pass::BUFFERS, Pass::name, "the layer 'albedo', 'depth', 'normal' or 'id'");
        Ok(Overrides {
            size: self.size.map(|(width, height)| Size::new(width, height)),
            integrator: self.integrator.as_deref().map(integrator).transpose()?,
            samples: self.samples,
            adaptive: self.adaptive,
            noise: self.noise,
            denoise: self.denoise,
            exposure: self.exposure,
            tone_map: self.tone_map.as_deref().map(tone_map).transpose()?,
            depth: self.depth,
            shadows: self.shadows,
            transparent: self.transparent,
            outline: self.outline.map(|option| match option {
                OutlineOption::Switch(is_on) => is_on.then(Outline::default),
                OutlineOption::Width(width) => {
                    (width != 0.0).then(|| Outline { width: Some(width), ..Outline::default() })
                }
            }),
            engine: self.engine.as_deref().map(engine).transpose()?,
            pass: Some(self.pass()?),
            layers: Some(self.layers.iter().map(|name| layer(name)).collect::<PyResult<_>>()?),
        })
    }
}

/// Returns a function that selects one of `choices` by name.
fn named<T: Copy>(
    choices: &'static [T],
    name: fn(T) -> &'static str,
    expected: &'static str,
) -> impl Fn(&str) -> PyResult<T> {
    move |found| {
        let choice = choices.iter().copied().find(|&choice| name(choice) == found);
        choice.ok_or_else(|| PyValueError::new_err(format!("expected {expected}, found '{found}'")))
    }
}
