//! Eric Haines's Neutral File Format. Large files are read in parts, on all threads.

use glam::DVec3;
use raykiln_scene::{
    Camera, Color, Cone, Framing, Light, Material, MaterialId, Scene, Settings, Size, Sphere, World,
};
use rayon::prelude::*;

use super::bulk::{Bulk, Label};
use super::{Materials, Placed, check_aim, read_size};
use crate::Diagnostic;
use crate::text::Text;
use crate::tokens::{Result, Syntax, Tokens};

pub const KEYWORDS: &[&str] =
    &["s", "p", "c", "pp", "f", "l", "b", "v", "from", "at", "up", "angle", "hither", "resolution"];

/// About how many parts a file is cut into, and the fewest bytes in one. Neither depends on the threads, so
/// the scene does not.
const PARTS: usize = 64;
const SMALLEST_PART: usize = 1 << 16;

/// The numbers of an `f` line: red, green, blue, Kd, Ks, shine, T and the index of refraction.
type Fill = [f32; 8];

/// What shapes wear before the first `f`.
const FIRST_FILL: Fill = [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0];

pub fn read(file: &Text, warnings: &mut Vec<Diagnostic>) -> Result<Scene> {
    let cuts = cuts(file);
    let parts: Vec<_> = cuts.par_windows(2).map(|cut| Part::read(file, cut[0], cut[1])).collect();

    let (mut header, mut materials, mut objects) = (Header::default(), Materials::default(), Vec::new());
    let (mut fill, mut lines_before, mut crossed) = (FIRST_FILL, 0, None);
    for part in parts {
        let mut part = part?;
        crossed = crossed.or(part.bulk.crossed.take());
        let mut ids = vec![if part.wears_inherited { materials.id(fill, material) } else { MaterialId(0) }];
        ids.extend(part.fills.iter().map(|&fill| materials.id(fill, material)));
        let relabel = |it: Label| Label {
            material: ids[it.material.0 as usize],
            line: it.line.saturating_add(lines_before),
        };
        objects.extend(part.bulk.into_objects(&file.path, relabel));
        header = header.followed_by(part.header);
        (fill, lines_before) = (*part.fills.last().unwrap_or(&fill), lines_before.saturating_add(part.lines));
    }
    warnings.extend(crossed);
    Ok(Scene { materials: materials.all, objects, ..header.into_scene(file, warnings)? })
}

/// Where the parts start, and the end of the last. Any line that starts with a letter will do: in a
/// valid file, that is a keyword.
fn cuts(file: &Text) -> Vec<usize> {
    let (bytes, mut cuts) = (file.text.as_bytes(), vec![0]);
    let starts_entity = |pair: &[u8]| pair[0] == b'\n' && pair[1].is_ascii_alphabetic();
    let part = SMALLEST_PART.max(bytes.len() / PARTS);
    let mut from = part;
    while let Some(gap) = bytes.get(from..).and_then(|rest| rest.windows(2).position(starts_entity)) {
        cuts.push(from + gap + 1);
        from += gap + part;
    }
    cuts.push(bytes.len());
    cuts
}

fn material([red, green, blue, diffuse, specular, shininess, transmit, ior]: Fill) -> Material {
    Material {
        ambient: Color::splat(diffuse),
        diffuse,
        specular: Color::splat(specular),
        shininess,
        reflect: Color::splat(specular),
        transmit: Color::splat(transmit),
        ior: if ior == 0.0 { 1.0 } else { ior },
        ..Material::matte(Color::new(red, green, blue))
    }
}

/// A stretch of the file. Its labels count lines from its start, and materials from 1 in `fills`, with
/// 0 for the one that it inherits.
#[derive(Default)]
struct Part {
    header: Header,
    fills: Vec<Fill>,
    wears_inherited: bool,
    bulk: Bulk,
    lines: u32,
}

impl Part {
    fn read(file: &Text, start: usize, end: usize) -> Result<Self> {
        let (tokens, mut part) =
            (&mut Tokens::starting_at(file, Syntax::HASH_COMMENTS, start), Self::default());
        while tokens.offset() < end {
            let label = Label { material: MaterialId(part.fills.len() as u32), line: tokens.line() };
            match tokens.keyword(KEYWORDS)? {
                "f" => part.fills.push(read_fill(tokens)?),
                shape @ ("s" | "c" | "p" | "pp") => {
                    part.wears_inherited |= part.fills.is_empty();
                    part.read_shape(shape, tokens, label)?;
                }
                keyword => part.header.read_value(keyword, tokens)?,
            }
        }
        part.lines = tokens.line() - 1;
        Ok(part)
    }

    fn read_shape(&mut self, keyword: &str, tokens: &mut Tokens, label: Label) -> Result<()> {
        let mut ball =
            |center| Ok(Sphere { center: tokens.vector(center)?, radius: tokens.number("a radius")?.abs() });
        match keyword {
            "s" => self.bulk.add_sphere(ball("a sphere's centre")?, label),
            "c" => {
                let (base, apex) = (ball("a cone's base")?, ball("a cone's apex")?);
                self.bulk.add_cone(
                    Cone { ends: [base.center, apex.center], radii: [base.radius, apex.radius] },
                    label,
                );
            }
            _ => {
                let (corners, is_smooth) = (tokens.count("the number of vertices", 1)?, keyword == "pp");
                self.bulk.read_polygon(tokens, corners, is_smooth, label, |tokens, mesh| {
                    mesh.vertices.push(tokens.vector("a vertex")?);
                    if is_smooth {
                        mesh.normals.push(tokens.normal()?);
                    }
                    Ok(mesh.vertices.len() as u32 - 1)
                })?;
            }
        }
        Ok(())
    }
}

fn read_fill(tokens: &mut Tokens) -> Result<Fill> {
    let Color { x: red, y: green, z: blue } = tokens.color("a colour")?;
    let (diffuse, specular, shine) =
        (tokens.weight("Kd")?, tokens.weight("Ks")?, tokens.magnitude("the shine")?);
    Ok([
        red,
        green,
        blue,
        diffuse,
        specular,
        shine,
        tokens.weight("T")?,
        tokens.magnitude("the index of refraction")?,
    ])
}

/// All that is not a shape or a material.
#[derive(Default)]
struct Header {
    from: Option<DVec3>,
    at: Option<Placed<DVec3>>,
    up: Option<Placed<DVec3>>,
    angle: Option<f64>,
    size: Option<Size>,
    background: Option<Color>,
    lights: Vec<(DVec3, Option<Color>)>,
}

impl Header {
    fn read_value(&mut self, keyword: &str, tokens: &mut Tokens) -> Result<()> {
        let span = tokens.span();
        match keyword {
            "from" => self.from = Some(tokens.vector("the eye")?),
            "at" => self.at = Some((tokens.vector("the point to look at")?, span)),
            "up" => self.up = Some((tokens.vector("the up vector")?, span)),
            "angle" => self.angle = Some(tokens.field_of_view()?),
            "hither" => _ = tokens.number("a distance")?,
            "resolution" => self.size = Some(read_size(tokens)?),
            "b" => self.background = Some(tokens.color("the background")?),
            "l" => {
                let position = tokens.vector("a light's position")?;
                let color = tokens.at_number().then(|| tokens.color("a light's colour"));
                self.lights.push((position, color.transpose()?));
            }
            _ => {}
        }
        Ok(())
    }

    fn followed_by(mut self, later: Self) -> Self {
        self.lights.extend(later.lights);
        Self {
            from: later.from.or(self.from),
            at: later.at.or(self.at),
            up: later.up.or(self.up),
            angle: later.angle.or(self.angle),
            size: later.size.or(self.size),
            background: later.background.or(self.background),
            lights: self.lights,
        }
    }

    fn into_scene(self, file: &Text, warnings: &mut Vec<Diagnostic>) -> Result<Scene> {
        let (Some(from), Some((at, at_span))) = (self.from, self.at) else {
            return Err(file.error("there is no camera: expected `v`, with at least `from` and `at`"));
        };
        let up = self.up.unwrap_or((DVec3::Z, at_span.clone()));
        warnings.extend(check_aim(file, (at - from, at_span), up.clone())?);
        let size = self.size.unwrap_or(Size::new(512, 512));

        // The angle spans the centres of the top and bottom rows, as for a camera framed on them.
        let mut camera = Camera::look_at(from, at, up.0, self.angle.unwrap_or(45.0));
        camera.up = Camera { framing: Framing::OuterPixels, ..camera }.frame(size)[1];

        let level = Color::splat(0.5 / (self.lights.len().max(1) as f32).sqrt());
        Ok(Scene {
            camera,
            lights: self.lights.iter().map(|&(at, color)| Light::point(at, color.unwrap_or(level))).collect(),
            world: World::plain(self.background.unwrap_or_default(), level),
            settings: Settings::classic(size, 4),
            ..Scene::default()
        })
    }
}
