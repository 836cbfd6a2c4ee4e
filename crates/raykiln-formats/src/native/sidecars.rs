//! Sidecar files: the images and tables that are written beside a scene.

use std::collections::HashMap;
use std::fmt::Write;
use std::io::{self, Cursor};
use std::sync::Arc;

use indexmap::IndexMap;
use raykiln_scene::{Image, Picture, Pixels, Scene};
use raykiln_spec::{Number, Rows};

use crate::ImageFormat;

/// In a scene with more shapes than this, arrays of more than [`LONG_ARRAY`] rows are written as CSV tables.
const LARGE_SCENE: usize = 60_000;
const LONG_ARRAY: usize = 500;

pub struct Sidecars<'a> {
    /// The prefix of their names. `None` if the scene is not written to a file, so that it can have no sidecars.
    stem: Option<&'a str>,
    has_tables: bool,
    pub files: IndexMap<String, Vec<u8>>,
    image_names: HashMap<*const Image, String>,
}

impl<'a> Sidecars<'a> {
    pub fn new(scene: &Scene, stem: Option<&'a str>) -> Self {
        let has_tables = stem.is_some() && scene.census().total() > LARGE_SCENE;
        Self { stem, has_tables, files: IndexMap::new(), image_names: HashMap::new() }
    }

    /// Adds a file and returns its name, which includes a hash of its bytes.
    fn add(&mut self, bytes: Vec<u8>, extension: &str) -> String {
        // Each chunk of a PNG ends in its own CRC, which would cancel in a CRC of the bytes in order.
        let hash = crc32fast::hash(&Vec::from_iter(bytes.iter().rev().copied()));
        let name =
            format!("{}-{hash:08x}{:04x}.{extension}", self.stem.unwrap_or_default(), bytes.len() as u16);
        self.files.insert(name.clone(), bytes);
        name
    }

    /// The value of a key that takes rows: either the rows themselves or the name of a new table.
    pub fn rows<T, R: AsRef<[f64]>>(&mut self, items: &[T], row: impl Fn(&T) -> R) -> Rows {
        if !self.has_tables || items.len() <= LONG_ARRAY {
            return Rows::Inline(
                items.iter().map(|item| row(item).as_ref().iter().copied().map(Number).collect()).collect(),
            );
        }
        let mut text = String::new();
        items.iter().for_each(|item| push_row(&mut text, row(item).as_ref()));
        Rows::File(self.add(text.into(), "csv"))
    }

    /// Adds an image once, as PNG for bytes or as EXR for floats, and returns its name.
    pub fn add_image(&mut self, image: &Arc<Image>) -> io::Result<String> {
        if self.stem.is_none() {
            return Err(io::Error::other(
                "the scene has images, which can only be written beside an output file",
            ));
        }
        if !self.image_names.contains_key(&Arc::as_ptr(image)) {
            let (format, extension) = match image.pixels {
                Pixels::Bytes(_) | Pixels::Shorts(_) => (ImageFormat::Png, "png"),
                Pixels::Floats(_) => (ImageFormat::Exr, "exr"),
            };
            let mut file = Cursor::new(Vec::new());
            format.encode(&Picture::new(image.size, false, image.pixels.clone()), &mut file)?;
            let name = self.add(file.into_inner(), extension);
            self.image_names.insert(Arc::as_ptr(image), name);
        }
        Ok(self.image_names[&Arc::as_ptr(image)].clone())
    }
}

/// Appends a line of CSV, with the fewest digits that read back as the same numbers.
fn push_row(text: &mut String, row: &[f64]) {
    for (column, &number) in row.iter().enumerate() {
        _ = if number.fract() == 0.0 && number.abs() < 1e15 {
            write!(text, "{}", number as i64)
        } else {
            write!(text, "{number:?}")
        };
        text.push(if column + 1 == row.len() { '\n' } else { ',' });
    }
}
