//! Gives native files their meaning, and settles every default.

mod camera;
mod light;
mod material;
mod object;
mod shape;
mod surroundings;
mod table;

use std::collections::HashSet;
use std::path::PathBuf;

use raykiln_scene::{Scene, limits};

use self::object::Objects;
use super::file::File;
use super::spec::Includes;
use crate::Diagnostic;
use crate::text::{Bytes, Text};
use crate::tokens::Result;

/// Reads a scene, and adds to `paths` every other file that it uses.
pub fn read(text: Text, paths: &mut Vec<PathBuf>, warnings: &mut Vec<Diagnostic>) -> Result<Scene> {
    let mut includes = Includer {
        open: Vec::from_iter(text.path.canonicalize()),
        seen: HashSet::new(),
        files: Vec::new(),
        paths,
    };
    includes.add(text.into_owned())?;
    let files = includes.files;

    let settings = surroundings::settings(&files)?;
    let (objects, materials) = Objects::read(&files, settings.encoding, paths)?;
    let (camera, up) = camera::read(&files, &objects, settings.size, warnings)?;
    Ok(Scene {
        lights: light::read(&files, &camera, settings.encoding)?,
        world: surroundings::world(&files, up, settings.encoding)?,
        camera,
        materials,
        objects,
        settings,
    })
}

/// Gathers a file and all that it includes, each once, and each before whatever includes it.
struct Includer<'a> {
    /// The chain of files being read.
    open: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    files: Vec<File>,
    paths: &'a mut Vec<PathBuf>,
}

impl Includer<'_> {
    fn add(&mut self, text: Text<'static>) -> Result<()> {
        let file = File::parse(text)?;
        let names = match &file.document.include {
            Some(Includes::One(name)) => std::slice::from_ref(name),
            Some(Includes::Many(names)) => names,
            None => &[],
        };
        for (index, name) in names.iter().enumerate() {
            let (path, refuse) =
                (file.beside(name), |cause: &str| file.root().key("include").index(index).error(cause));
            let unreadable =
                |cause: &dyn std::fmt::Display| refuse(&format!("cannot read {}: {cause}", path.display()));
            let identity = path.canonicalize().map_err(|error| unreadable(&error))?;
            if self.open.contains(&identity) {
                return Err(refuse("this file includes itself"));
            }
            if self.open.len() >= limits::NESTING {
                return Err(refuse(&format!("includes are nested past the limit of {}", limits::NESTING)));
            }
            if self.seen.insert(identity.clone()) {
                let bytes = Bytes::read_file(&path).map_err(|error| unreadable(&error))?;
                self.paths.push(path);
                self.open.push(identity);
                self.add(bytes.decode().into_owned())?;
                self.open.pop();
            }
        }
        self.files.push(file);
        Ok(())
    }
}
