//! Rendering straight into an image file.

use std::io::{self, Cursor};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;
use std::{error, fmt};

use crate::{
    Camera, Diagnostic, ImageFormat, Layers, Metadata, Options, Output, Prepared, RayCounts, RenderError,
    Settings, Staged, Writer,
};

/// Where and how [`render_to_file`] writes its image.
#[derive(Clone, Copy, Debug)]
pub struct Destination<'a> {
    /// The file or stream to write.
    pub output: &'a Output,
    /// The file format.
    pub format: ImageFormat,
    /// The metadata to store, if the format supports it.
    pub metadata: Metadata,
    /// Files that must not be overwritten, usually [`Loaded::inputs`](crate::Loaded::inputs).
    pub inputs: &'a [PathBuf],
    /// Receives the path of the temporary file, so that an interrupt handler can delete the file. The list is
    /// locked while the file is created.
    pub temporary_files: Option<&'a Mutex<Vec<PathBuf>>>,
    /// Keeps the encoded image in memory until the render ends. Set this if the process may be killed before
    /// it can delete a temporary file.
    pub buffered: bool,
}

impl<'a> Destination<'a> {
    /// A destination with no metadata and no inputs to protect.
    pub fn new(output: &'a Output, format: ImageFormat) -> Self {
        let metadata = Metadata::default();
        Self { output, format, metadata, inputs: &[], temporary_files: None, buffered: false }
    }

    /// Fails if the output is one of the inputs, or if the image needs an alpha channel, layers or
    /// metadata that the format lacks. [`render_to_file`] also makes this check; call it earlier to fail before a
    /// scene is built.
    pub fn check(&self, settings: &Settings) -> Result<(), SaveError> {
        let path = self.output.path();
        if Output::first_conflict(&[self.output], self.inputs).is_some() {
            let message = "the scene is read from that file, so it cannot be the output";
            return Err(SaveError::OverwritesInput(Diagnostic::new(path, message)));
        }
        self.metadata.check(self.format).map_err(|error| Diagnostic::new(path, error))?;
        if settings.transparent && !self.format.holds_alpha() {
            let message = "this format cannot be transparent; use PNG, TIFF, TGA or EXR";
            return Err(Diagnostic::new(path, message).into());
        }
        if settings.layers != Layers::NONE && !self.format.holds_floats() {
            return Err(Diagnostic::new(path, "only EXR can store several passes").into());
        }
        Ok(())
    }

    fn stage(
        &self,
        contents: impl FnOnce(&mut dyn Writer) -> io::Result<()>,
    ) -> Result<Staged<'a>, Diagnostic> {
        match self.temporary_files {
            Some(list) => {
                let mut list = list.lock().unwrap_or_else(PoisonError::into_inner);
                self.output.stage_telling(move |path| list.push(path.to_owned()), contents)
            }
            None => self.output.stage(contents),
        }
    }
}

/// The result of [`render_to_file`].
#[derive(Debug)]
#[must_use = "nothing is saved until `file` is committed"]
pub struct RenderedFile<'a> {
    /// The finished file. [`Staged::commit`] gives it its final name.
    pub file: Staged<'a>,
    /// The number of rays that were traced.
    pub rays: RayCounts,
    /// When rendering ended. Any later time was spent encoding and writing.
    pub render_end: Instant,
}

/// Why [`render_to_file`] failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum SaveError {
    /// The output is one of [`Destination::inputs`].
    OverwritesInput(Diagnostic),
    /// The file cannot be written, or its format cannot store the image.
    File(Diagnostic),
    /// The render failed or was canceled.
    Render(RenderError),
}

impl From<Diagnostic> for SaveError {
    fn from(error: Diagnostic) -> Self {
        Self::File(error)
    }
}

impl From<RenderError> for SaveError {
    fn from(error: RenderError) -> Self {
        Self::Render(error)
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OverwritesInput(error) | Self::File(error) => error.fmt(f),
            Self::Render(error) => error.fmt(f),
        }
    }
}

impl error::Error for SaveError {}

/// Renders a prepared scene into an image file. The format determines [`Options::floats`], and
/// [`Options::shorts`] needs PNG.
///
/// The rows of an 8-bit PNG or PPM are encoded while the other threads keep rendering, so a color image is
/// never in memory as a whole unless it is denoised. Other formats are encoded after the render. Output is atomic: a failed or canceled render
/// never damages an existing file, and sends nothing to a stream.
///
/// ```
/// use raykiln::{Destination, ImageFormat, Options, Output, Prepared};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("cage.png");
/// let scene = raykiln::load("../../examples/cage.view")?.scene;
/// let prepared = Prepared::new(&scene)?;
/// let output = Output::check(&path)?;
/// let destination = Destination::new(&output, ImageFormat::Png);
/// let options = Options::default();
/// raykiln::render_to_file(&prepared, &scene.camera, &scene.settings, &options, &destination)?.file.commit()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn render_to_file<'a>(
    scene: &Prepared,
    camera: &Camera,
    settings: &Settings,
    options: &Options,
    destination: &Destination<'a>,
) -> Result<RenderedFile<'a>, SaveError> {
    destination.check(settings)?;
    let Destination { output, format, metadata, .. } = *destination;
    let options = &Options { floats: format.holds_floats(), ..*options };
    if options.shorts && !format.holds_shorts() {
        return Err(Diagnostic::new(output.path(), "only PNG can store 16-bit pixels").into());
    }
    if !format.takes_rows() || options.shorts {
        let rendered = scene.render(camera, settings, options)?;
        let render_end = Instant::now();
        let file = destination.stage(|writer| format.encode_with(&rendered.picture, metadata, writer))?;
        return Ok(RenderedFile { file, rays: rendered.rays, render_end });
    }

    // Otherwise an invalid size would be reported as a failure to write the file's header.
    settings.size.validate().map_err(RenderError::from)?;
    let mut result = Err(RenderError::Cancelled);
    let mut render_and_encode = |writer: &mut dyn Writer| {
        format.encode_rows(settings.size, settings.transparent, metadata, writer, |take_rows| {
            result = scene.render_rows(camera, settings, options, take_rows);
        })
    };
    if destination.buffered || output.is_stream() {
        let mut encoded = Cursor::new(Vec::new());
        render_and_encode(&mut encoded).map_err(|error| Diagnostic::new(output.path(), error))?;
        let rays = result?;
        let render_end = Instant::now();
        let file = destination.stage(|writer| writer.write_all(encoded.get_ref()))?;
        return Ok(RenderedFile { file, rays, render_end });
    }
    let file = destination.stage(render_and_encode)?;
    Ok(RenderedFile { file, rays: result?, render_end: Instant::now() })
}
