//! Tracks the files, images and warnings of a scene while it is read.

use std::collections::HashMap;
use std::fmt::{Debug, Display};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use raykiln_decode::{Channels, Layer};
use raykiln_scene::Image;

use crate::Diagnostic;
use crate::access::{Access, FOLDERS};
use crate::diagnostic::open_failure;
use crate::input::{Bytes, Input};

/// An array in memory is read about this many numbers at a time.
const BLOCK_LENGTH: usize = 1 << 17;

/// Rows of numbers in memory. A native scene refers to them by name, in place of a table's file.
#[derive(Clone, Debug)]
pub struct Array {
    /// The name that the scene uses.
    pub name: String,
    /// The length of a row.
    pub width: std::num::NonZeroUsize,
    /// The numbers, row by row.
    pub numbers: Arc<dyn Numbers>,
}

impl Array {
    /// The ranges of numbers to read at a time. Each holds whole rows, and is small enough for the cache.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        let count = self.numbers.count();
        let length = (BLOCK_LENGTH / self.width).max(1) * self.width.get();
        (0..count).step_by(length).map(move |start| start..count.min(start + length))
    }
}

/// The numbers of an [`Array`]: a `Vec<f64>`, or anything that converts its own data a block at a time.
pub trait Numbers: Debug + Send + Sync {
    /// How many numbers there are.
    fn count(&self) -> usize;

    /// Appends the numbers in a range of whole rows to `buffer`, or says why they cannot be read.
    fn read(&self, range: Range<usize>, buffer: &mut Vec<f64>) -> Result<(), String>;
}

impl Numbers for Vec<f64> {
    fn count(&self) -> usize {
        self.len()
    }

    fn read(&self, range: Range<usize>, buffer: &mut Vec<f64>) -> Result<(), String> {
        buffer.extend(self.get(range).ok_or("the array is too short")?);
        Ok(())
    }
}

/// Everything that a reader collects besides the scene itself.
#[derive(Default)]
pub struct Journal {
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Other files that the scene names, whether or not they exist.
    pub named: Vec<PathBuf>,
    /// The folders that the scene may read.
    pub access: Access,
    /// The warnings so far.
    pub warnings: Vec<Diagnostic>,
    /// Whether the file has no camera, so that the default camera frames its objects.
    pub is_framed: bool,
    /// The default lights, if the file has none.
    pub camera_lights: Option<crate::CameraLights>,
    /// The text that the scene asked to print.
    pub printed: String,
    /// Whether the scene read the animation's clock or frame number.
    pub reads_clock: bool,
    /// The display gamma that the image is meant for, if it is not sRGB.
    pub gamma: Option<f32>,
    /// The up direction of a native scene's camera.
    pub(crate) up: Option<glam::DVec3>,
    pub(crate) floor_level: Option<f64>,
    pub(crate) animation: Option<crate::Animation>,
    pub(crate) auto_camera: Option<crate::AutoCamera>,
    pub(crate) labels: crate::Labels,
    pub(crate) arrays: Vec<Array>,
    images: HashMap<(PathBuf, Layer), Arc<Image>>,
    channels: HashMap<PathBuf, Arc<Channels>>,
    stated_gammas: HashMap<PathBuf, bool>,
}

impl Journal {
    /// Reads a file that the scene names. An error gives the path and the cause.
    pub fn read(&mut self, path: &Path) -> Result<Bytes, String> {
        self.open(path)?.into_bytes().map_err(|error| cannot_read(path, error.message()))
    }

    pub(crate) fn open(&mut self, path: &Path) -> Result<Input, String> {
        if self.access.forbids(path) {
            return Err(cannot_read(path, format_args!("the scene is confined to {FOLDERS}")));
        }
        let input = Input::open_file(path);
        if input.is_ok() { &mut self.files } else { &mut self.named }.push(path.to_owned());
        input.map_err(|error| cannot_read(path, open_failure(error)))
    }

    /// Removes the quoted text and the message from a diagnostic about a file outside the allowed folders. The
    /// message is removed because it may also quote the file.
    pub(crate) fn redacted(&self, diagnostic: Diagnostic) -> Diagnostic {
        let file = diagnostic.file();
        let is_private = !self.access.covers(file) && self.files.iter().skip(1).any(|named| named == file);
        let message = format!(
            "this file is outside {FOLDERS}, so the details of its error are hidden; allow its folder with -L"
        );
        if is_private { diagnostic.replaced_by(message) } else { diagnostic }
    }

    /// Returns true if an image file states its gamma.
    pub fn states_gamma(&mut self, path: &Path) -> Result<bool, String> {
        if !self.stated_gammas.contains_key(path) {
            let states_gamma = raykiln_decode::states_gamma(&self.read(path)?);
            self.stated_gammas.insert(path.to_owned(), states_gamma);
        }
        Ok(self.stated_gammas[path])
    }

    /// Decodes an image, or returns the cached copy. `raw` is a fallback decoder for a file in no known format.
    pub fn image(
        &mut self,
        path: &Path,
        layer: Layer,
        raw: impl FnOnce(&[u8]) -> Option<Image>,
    ) -> Result<Arc<Image>, String> {
        let key = (path.to_owned(), layer);
        if !self.images.contains_key(&key) {
            let bytes = self.read(path)?;
            let image =
                raykiln_decode::texture(&bytes, path, layer).or_else(|error| raw(&bytes).ok_or(error));
            self.images.insert(key.clone(), Arc::new(image.map_err(|error| cannot_read(path, error))?));
        }
        Ok(Arc::clone(&self.images[&key]))
    }

    /// Decodes all the channels of an image, or returns the cached copy.
    pub(crate) fn channels(&mut self, path: &Path) -> Result<Arc<Channels>, String> {
        if !self.channels.contains_key(path) {
            let channels = raykiln_decode::channels(&self.read(path)?, path)
                .map_err(|error| cannot_read(path, error))?;
            self.channels.insert(path.to_owned(), Arc::new(channels));
        }
        Ok(Arc::clone(&self.channels[path]))
    }
}

fn cannot_read(path: &Path, cause: impl Display) -> String {
    format!("cannot read {}: {cause}", path.display())
}
