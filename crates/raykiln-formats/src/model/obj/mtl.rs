//! Reads MTL files, which hold the materials of an OBJ file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use raykiln_decode::Layer;
use raykiln_scene::{
    Bump, BumpKind, Color, Emission, Highlight, Mapping, Material, MaterialId, Phong, Texture, Wrap,
};

use super::illumination::Illumination;
use crate::Diagnostic;
use crate::model::{Model, Role, Sampler, blended_cutout, find_file, texels};
use crate::text::Text;
use crate::tokens::{Result, Syntax, Tokens};

/// The height of white in a bump map at `-bm 1`, as a fraction of the image's side.
const BUMP_HEIGHT: f32 = 0.01;

#[derive(Default)]
pub struct Library {
    ids: HashMap<String, MaterialId>,
    /// Ids by the part of each name before any `#`, which may start a comment. `None` if that part is ambiguous.
    short_ids: HashMap<String, Option<MaterialId>>,
    /// Whether a library file was missing. Missing materials then get no warnings of their own.
    is_incomplete: bool,
}

impl Library {
    /// Reads the files on an `mtllib` line, which is either one name with spaces or several names.
    pub fn read(&mut self, tokens: &mut Tokens, obj: &Path, model: &mut Model) -> Result<()> {
        let phrase = file_name(obj, tokens.name());
        let is_list = !find_file(obj, phrase).exists()
            && phrase.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        for name in if is_list { phrase.split_whitespace().collect() } else { vec![phrase] } {
            match model.journal.read(&find_file(obj, name)) {
                Ok(bytes) => self.read_file(&bytes.decode(), model)?,
                Err(cause) => {
                    model.journal.warnings.push(tokens.error(cause).into_warning());
                    self.is_incomplete = true;
                }
            }
        }
        Ok(())
    }

    pub fn find(
        &self,
        name: &str,
        at: impl FnOnce(String) -> Diagnostic,
        model: &mut Model,
    ) -> Option<MaterialId> {
        let id = self.ids.get(name).copied().or_else(|| *self.short_ids.get(uncommented(name))?);
        if id.is_none() && !name.is_empty() && !self.is_incomplete {
            model.journal.warnings.push(at(format!("no material library defines `{name}`")).into_warning());
        }
        id
    }

    fn read_file(&mut self, file: &Text, model: &mut Model) -> Result<()> {
        let tokens = &mut Tokens::new(file, Syntax::HASH_COMMENTS);
        while !tokens.is_done() {
            let is_material = tokens.word().eq_ignore_ascii_case("newmtl");
            let name = tokens.name();
            if is_material && name.contains(char::REPLACEMENT_CHARACTER) && self.ids.contains_key(name) {
                return Err(tokens.error("this name is not UTF-8, and cannot be distinguished from an earlier one; save the model and its materials as UTF-8"));
            }
            if is_material {
                let material = read_material(tokens, &file.path, model)?;
                let id = model.add_material(material);
                self.ids.insert(name.to_owned(), id);
                self.short_ids
                    .entry(uncommented(name).to_owned())
                    .and_modify(|id| *id = None)
                    .or_insert(Some(id));
            }
        }
        Ok(())
    }
}

/// Removes a comment from a name. A leading `#` does not start one.
fn uncommented(name: &str) -> &str {
    name.match_indices('#').find(|mark| mark.0 > 0).map_or(name, |(at, _)| name[..at].trim_end())
}

/// Removes a comment from a file name in `from`. A `#` is part of the name if such a file exists, or if no
/// space precedes it.
fn file_name<'a>(from: &Path, name: &'a str) -> &'a str {
    let cuts = name.rmatch_indices('#').take(8).map(|(at, _)| name[..at].trim_end());
    let found = [name].into_iter().chain(cuts).find(|name| find_file(from, name).is_file());
    found.unwrap_or_else(|| name.split(" #").next().unwrap_or(name))
}

/// Reads up to the next `newmtl`. Unknown keywords are skipped, since exporters add their own.
fn read_material(tokens: &mut Tokens, file: &Path, model: &mut Model) -> Result<Material> {
    let mut phong = Phong::default();
    phong.specular.highlight = Highlight::Blinn;
    let mut given = Illumination { model: 2, ..Illumination::default() };
    let mut emission = Emission { color: Color::ZERO, texture: None };
    let mut has_emission_map = false;
    let mut alpha = None;
    while !tokens.is_done() && !tokens.peek().eq_ignore_ascii_case("newmtl") {
        let line = tokens.line();
        let color = |tokens: &mut Tokens| {
            let first = tokens.weight("a color")?;
            let rest = if tokens.is_on_line(line) {
                [tokens.weight("green")?, tokens.weight("blue")?]
            } else {
                [first; 2]
            };
            Ok::<_, Diagnostic>(Color::new(first, rest[0], rest[1]).clamp(Color::ZERO, Color::ONE))
        };
        match (tokens.word().to_lowercase().as_str(), tokens.at_number() && tokens.is_on_line(line)) {
            ("kd", true) => phong.color = color(tokens)?,
            ("ks", true) => phong.specular.color = color(tokens)?,
            ("ke", true) => emission.color = color(tokens)?,
            ("tf", true) => given.filter = Some(color(tokens)?),
            ("ns", true) => given.exponent = Some(tokens.number("an exponent")?.clamp(1.0, 1e4) as f32),
            ("ni", true) => {
                given.ior = Some(tokens.number("an index of refraction")?.clamp(1.0, 10.0) as f32)
            }
            ("d", true) => given.opacity = Some(tokens.weight("an opacity")?),
            ("tr", true) => given.opacity = given.opacity.or(Some(1.0 - tokens.weight("a transparency")?)),
            ("illum", true) => given.model = tokens.integer("an illumination model", 0..=u32::MAX)?,
            ("map_kd", _) => {
                phong.textures =
                    Vec::from_iter(read_map(tokens, line, Role::Color, file, model)?.map(|map| map.0))
            }
            ("map_ke", _) => {
                has_emission_map = true;
                emission.texture = read_map(tokens, line, Role::Color, file, model)?.map(|map| map.0)
            }
            ("map_d", _) => {
                alpha = read_map(tokens, line, Role::Cutout(Layer::Mask), file, model)?.map(|map| map.0)
            }
            ("bump" | "map_bump" | "norm", _) => {
                phong.bump = read_map(tokens, line, Role::Data, file, model)?.map(bump).map(Box::new)
            }
            // The file of an unused map is recorded, so that output never overwrites it.
            (keyword, _) if keyword.starts_with("map_") || ["decal", "disp", "refl"].contains(&keyword) => {
                model.journal.named.extend(Map::read(tokens, line, file).map(|map| map.path));
            }
            _ => {}
        }
        tokens.phrase(line);
    }
    // In most programs a map replaces `Kd`, so exporters leave an arbitrary gray or black there.
    if !phong.textures.is_empty() {
        phong.color = Color::ONE;
    }
    phong.emission = match emission.texture {
        Some(_) if emission.color == Color::ZERO => {
            Some(Box::new(Emission { color: Color::ONE, ..emission }))
        }
        Some(_) => Some(Box::new(emission)),
        None if has_emission_map => None,
        None => Emission::boxed(emission.color),
    };
    Ok(Material { cutout: alpha.and_then(|alpha| blended_cutout(alpha, false)), ..given.applied_to(phong) })
}

/// A map's options and its file.
struct Map {
    path: PathBuf,
    transform: DAffine3,
    wrap: Wrap,
    /// The bump multiplier, `-bm`.
    strength: f32,
}

impl Map {
    fn read(tokens: &mut Tokens, line: u32, file: &Path) -> Result<Self> {
        let mut scale = DVec3::ONE;
        let mut offset = DVec3::ZERO;
        let mut strength = 1.0;
        let mut wrap = Wrap::Tile;
        while tokens.is_on_line(line) && tokens.peek().starts_with('-') {
            let option = tokens.word();
            let mut numbers = Vec::new();
            while numbers.len() < 3 && tokens.is_on_line(line) && tokens.peek().parse::<f64>().is_ok() {
                numbers.push(f64::from(tokens.weight("a number")?));
            }
            match (option, &numbers[..]) {
                ("-s", &[u, ref rest @ ..]) => {
                    scale = DVec3::new(u, rest.first().copied().unwrap_or(1.0), 1.0)
                }
                ("-o", &[u, ref rest @ ..]) => {
                    offset = DVec3::new(u, rest.first().copied().unwrap_or(0.0), 0.0)
                }
                ("-bm", &[factor, ..]) => strength = factor as f32,
                (_, []) if tokens.is_on_line(line) && tokens.word() == "on" && option == "-clamp" => {
                    wrap = Wrap::Clamp
                }
                _ => {}
            }
        }
        // Maya puts `-bm` after the file name.
        let phrase = tokens.name();
        let trailing = phrase
            .rsplit_once(" -bm ")
            .and_then(|(name, factor)| Some((name, uncommented(factor.trim()).parse().ok()?)));
        let (name, strength) =
            trailing.filter(|parsed: &(_, f32)| parsed.1.is_finite()).unwrap_or((phrase, strength));
        let transform = DAffine3::from_translation(offset) * DAffine3::from_scale(scale);
        Ok(Self { path: find_file(file, file_name(file, name.trim_end())), transform, wrap, strength })
    }
}

/// Returns a map's texture and its `-bm`. If the image cannot be read, warns and returns `None`.
fn read_map(
    tokens: &mut Tokens,
    line: u32,
    role: Role,
    file: &Path,
    model: &mut Model,
) -> Result<Option<(Texture, f32)>> {
    let Map { path, transform, wrap, strength } = Map::read(tokens, line, file)?;
    match model.journal.image(&path, role.layer(), |_| None) {
        Ok(image) => Ok(Some((
            model.uv_texture(
                image,
                role,
                Sampler { mapping: Mapping::Uv, wrap: [wrap; 2], is_smooth: true },
                transform,
            ),
            strength,
        ))),
        Err(cause) => {
            model.journal.warnings.push(tokens.error(cause).into_warning());
            Ok(None)
        }
    }
}

/// Exporters use `bump` for both height maps and normal maps. An image that is mostly blue is taken as a normal map.
fn bump((texture, strength): (Texture, f32)) -> Bump {
    let is_blue =
        texels(&texture).map(|[red, _, blue]| i64::from(blue) - i64::from(red) - 48).sum::<i64>() > 0;
    if is_blue {
        Bump::Map { texture, kind: BumpKind::Normal, strength }
    } else {
        Bump::Map { texture, kind: BumpKind::Height, strength: strength * BUMP_HEIGHT }
    }
}
