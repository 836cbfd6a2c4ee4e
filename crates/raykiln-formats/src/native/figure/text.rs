//! Reads text and its fonts.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use glam::{DAffine3, DVec3, dvec2};
use raykiln_modeling::{Font, Rgba, TextLayout};
use raykiln_scene::{Color, Emission, Hidden, Material, Object, Phong};
use raykiln_spec::{self as spec, Align, VerticalAlign, vector_or};

use super::labels::orientation;
use super::required;
use crate::input::Bytes;
use crate::journal::Journal;
use crate::native::file::At;
use crate::native::shape::direction;
use crate::tokens::Result;

/// The font files that have been read, by their paths.
pub type Fonts = HashMap<PathBuf, Bytes>;

/// Returns a mesh whose transform places and orients it. Without a `normal`, it faces +z until it is aimed.
pub fn text(given: &spec::Text, fonts: &mut Fonts, at: At, journal: &mut Journal) -> Result<Object> {
    at.reject(&[("up", given.up.is_some() && given.normal.is_none())], "needs `normal`")?;
    let string = required(&given.string, "string", at)?;
    let file: &[u8] = match given.font.as_ref().map(|name| fonts.entry(at.file.beside(name))) {
        None => Font::bundled(),
        Some(Entry::Occupied(entry)) => entry.into_mut(),
        Some(Entry::Vacant(entry)) => {
            let bytes = journal.read(entry.key()).map_err(|cause| at.key("font").error(cause))?;
            entry.insert(bytes)
        }
    };
    let font = Font::parse(file).map_err(|error| at.key("font").error(error))?;
    let outline = font.outline(string, layout(given)).map_err(|error| at.key("string").error(error))?;
    let mut mesh = match given.depth {
        Some(depth) if depth.0 > 0.0 => outline.extruded(depth.0),
        _ => outline.filled(),
    };
    let offset = vector_or(given.offset, DVec3::ZERO);
    mesh.vertices.iter_mut().for_each(|vertex| *vertex += offset);

    let normal = direction(given.normal, DVec3::Z, at.key("normal"))?;
    let up = direction(given.up, journal.up.unwrap_or(DVec3::Y), at.key("up"))?;
    let position = vector_or(given.position, DVec3::ZERO);
    Ok(Object::new(mesh).transformed(DAffine3::from_mat3_translation(orientation(-normal, up), position)))
}

fn layout(given: &spec::Text) -> TextLayout {
    let x = match given.align {
        Some(Align::Left) => 0.0,
        Some(Align::Center) | None => 0.5,
        Some(Align::Right) => 1.0,
    };
    let y = match given.valign {
        Some(VerticalAlign::Bottom) => 0.0,
        Some(VerticalAlign::Middle) | None => 0.5,
        Some(VerticalAlign::Top) => 1.0,
    };
    TextLayout { size: given.size.map_or(1.0, |size| size.0), anchor: dvec2(x, y) }
}

/// A material that shows one color under any light, and that only the camera sees.
pub fn unlit(color: Rgba) -> Material {
    let surface = Phong { emission: Emission::boxed(color.truncate()), ..Phong::matte(Color::ZERO) };
    let hidden = Hidden { from_lights: true, from_reflections: true, ..Hidden::default() };
    Material { opacity: color.w, hidden, ..surface.into() }
}
