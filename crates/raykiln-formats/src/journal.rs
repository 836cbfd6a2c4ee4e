//! The other files that a scene names, pictures among them, and the warnings that reading it raises.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, ImageReader};
use raykiln_scene::{Image, Size};

use crate::Diagnostic;
use crate::text::Bytes;

/// What reading a scene gathers besides the scene.
#[derive(Default)]
pub struct Journal {
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    images: HashMap<PathBuf, Arc<Image>>,
}

impl Journal {
    /// Reads a file that the scene names. An error says which, and why not.
    pub fn read(&mut self, path: &Path) -> Result<Bytes, String> {
        let bytes =
            Bytes::read_file(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        self.files.push(path.to_owned());
        Ok(bytes)
    }

    /// Reads a picture once, however often it is named. `raw` may make sense of one in no known format.
    pub fn image(
        &mut self,
        path: &Path,
        raw: impl FnOnce(&[u8]) -> Option<Image>,
    ) -> Result<Arc<Image>, String> {
        if !self.images.contains_key(path) {
            let bytes = self.read(path)?;
            let image =
                decode(&bytes, ImageFormat::from_path(path).ok()).or_else(|error| raw(&bytes).ok_or(error));
            self.images.insert(
                path.to_owned(),
                Arc::new(image.map_err(|error| format!("cannot read {}: {error}", path.display()))?),
            );
        }
        Ok(Arc::clone(&self.images[path]))
    }
}

/// Decodes a picture in the format that its first bytes show, or else in `format`.
pub fn decode(bytes: &[u8], format: Option<ImageFormat>) -> Result<Image, String> {
    let format = image::guess_format(bytes).ok().or(format).ok_or("it is not a picture in a known format")?;
    let pixels = ImageReader::with_format(Cursor::new(bytes), format)
        .decode()
        .map_err(|error| error.to_string())?
        .into_rgb8();
    let size = Size::new(pixels.width(), pixels.height());
    size.validate().map_err(|invalid| invalid.to_string())?;
    Ok(Image { size, pixels: pixels.into_raw().as_chunks().0.to_vec() })
}
