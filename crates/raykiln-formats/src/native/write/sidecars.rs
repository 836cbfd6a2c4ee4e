//! The files that go beside a scene.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::sync::Arc;

use indexmap::IndexMap;
use raykiln_scene::{Image, Picture, Pixels};

use crate::ImageFormat;

pub struct Sidecars<'a> {
    /// What their names start with. With none, there can be none.
    pub stem: Option<&'a str>,
    pub files: IndexMap<String, Vec<u8>>,
    pictures: HashMap<*const Image, String>,
}

impl<'a> Sidecars<'a> {
    pub fn new(stem: Option<&'a str>) -> Self {
        Self { stem, files: IndexMap::new(), pictures: HashMap::new() }
    }

    /// Adds a file, and returns its name.
    pub fn add(&mut self, bytes: Vec<u8>, extension: &str) -> String {
        // A PNG's chunks end in their own CRCs, which cancel in one taken from the start.
        let backward = Vec::from_iter(bytes.iter().rev().copied());
        let name = format!(
            "{}-{:08x}{:04x}.{extension}",
            self.stem.unwrap_or_default(),
            crc32fast::hash(&backward),
            bytes.len() as u16
        );
        self.files.insert(name.clone(), bytes);
        name
    }

    pub fn add_picture(&mut self, image: &Arc<Image>) -> io::Result<String> {
        self.stem
            .ok_or_else(|| io::Error::other("the scene has pictures, which need a file to go beside"))?;
        if !self.pictures.contains_key(&Arc::as_ptr(image)) {
            let (pixels, mut png) =
                (Pixels::Bytes(image.pixels.as_flattened().into()), Cursor::new(Vec::new()));
            ImageFormat::Png.encode(&Picture { size: image.size, has_alpha: false, pixels }, &mut png)?;
            let name = self.add(png.into_inner(), "png");
            self.pictures.insert(Arc::as_ptr(image), name);
        }
        Ok(self.pictures[&Arc::as_ptr(image)].clone())
    }
}
