//! The Stanford polygon format, in text and in binary of either byte order.

mod records;

use glam::{DAffine3, DVec2, DVec3, Vec2};
use raykiln_decode::Layer;
use raykiln_scene::{Color, Mapping, Mesh, Object, Phong, Sphere, Triangulator, Wrap, limits};

use self::records::{Body, Element, Header, Property, Record, SYNTAX, read_header};
use super::dropped::Dropped;
use super::points::Cloud;
use super::{Model, Role, Sampler, decode_colors, find_file};
use crate::input::Bytes;
use crate::tokens::{Result, Tokens};

const NO_POSITIONS: &str = "the vertices have no `x`, `y` and `z`";

pub fn read(bytes: &Bytes, model: &mut Model) -> Result<Vec<Object>> {
    let marker = bytes
        .windows(11)
        .position(|window| &window[1..] == b"end_header" && window[0].is_ascii_whitespace())
        .map(|slot| slot + 11);
    let is_binary =
        marker.is_some_and(|end| bytes[..end].array_windows().any(|window| window == b"format binary_"));
    let text = if is_binary { bytes.decode_start(marker.unwrap_or(0)) } else { bytes.decode() };
    let mut tokens = Tokens::new(&text, SYNTAX);
    let Header { elements, format, texture_files } = read_header(&mut tokens)?;
    if elements.iter().any(|element| {
        element.name == "face"
            && element.count > 0
            && !element.properties.iter().any(Property::lists_vertices)
    }) {
        return Err(bytes.error("the header gives faces no `property list` named `vertex_indices`"));
    }
    model.journal.named.extend(texture_files.iter().map(|name| find_file(&bytes.path, name)));
    let count_of =
        |name| elements.iter().find(|element| element.name == name).map_or(0, |element| element.count);
    model.dropped.lines = count_of("edge") as usize;
    let mut body = match marker.filter(|_| is_binary).map(|end| &bytes[end..]) {
        Some([b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest) => {
            Body::Binary { file: bytes, rest, is_big_endian: format.contains("big") }
        }
        None => Body::Text(tokens),
    };

    if count_of("face") == 0 && count_of("tristrips") == 0 {
        let cloud = read_cloud(&mut body, &elements)?.ok_or_else(|| bytes.error(NO_POSITIONS))?;
        return Ok(vec![cloud.into_object(model)]);
    }

    let vertex_count = count_of("vertex");
    let mut mesh = Mesh::default();
    let mut faces = Faces::default();
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        match element.name {
            "vertex" if mesh.vertices.is_empty() => {
                read_vertices(&mut body, element, &mut mesh, &mut model.dropped)?
            }
            _ => faces.read(&mut body, element, vertex_count, model)?,
        }
    }
    if mesh.vertices.len() != vertex_count as usize {
        return Err(bytes.error(NO_POSITIONS));
    }

    decode_colors(&mut mesh.colors, model.encoding);
    decode_colors(&mut faces.colors, model.encoding);
    let mesh = super::smoothed(faces.into_mesh(mesh));
    let image = match texture_files[..] {
        [name] if !mesh.uvs.is_empty() => {
            Some(model.journal.image(&find_file(&bytes.path, name), Layer::Color, |_| None))
        }
        [_, _, ..] => Some(Err("the model has several textures, and only one is supported".to_owned())),
        _ => None,
    };
    let warn = |cause| model.journal.warnings.push(bytes.error(cause).into_warning());
    let Some(image) = image.transpose().map_err(warn).ok().flatten() else {
        return Ok(vec![model.with_default_material(mesh)]);
    };
    let texture = model.uv_texture(
        image,
        Role::Color,
        Sampler { mapping: Mapping::Uv, wrap: [Wrap::Tile; 2], is_smooth: true },
        DAffine3::IDENTITY,
    );
    let material = model.add_material(Phong { textures: vec![texture], ..Phong::matte(Color::ONE) }.into());
    Ok(vec![Object::new(Mesh { colors: Vec::new(), ..mesh }).with_material(material)])
}

fn read_vertices(body: &mut Body, element: &Element, mesh: &mut Mesh, dropped: &mut Dropped) -> Result<()> {
    let position = element.find(&[["x", "y", "z"]]);
    let normal = element.find(&[["nx", "ny", "nz"]]);
    let uv = element.find(&[["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]);
    let color = colors(element);
    let mut record = Record::default();
    for index in 0..element.count {
        body.record(element, &mut record)?;
        let values = &record.scalars;
        let vector = |indices: [usize; 3]| DVec3::from(indices.map(|slot| values[slot]));
        if position.is_some_and(|indices| !limits::is_point(&vector(indices))) {
            return Err(
                body.error(format_args!("vertex {index} is not finite, or exceeds {:e}", limits::COORDINATE))
            );
        }
        mesh.vertices.extend(position.map(vector));
        mesh.normals.extend(normal.map(|indices| vector(indices).normalize_or_zero().as_vec3()));
        mesh.uvs.extend(uv.map(|indices| finite_uv(indices.map(|slot| values[slot]))));
        let is_broken = |indices: &[usize]| indices.iter().any(|&slot| !values[slot].is_finite());
        dropped.normals += usize::from(normal.is_some_and(|indices| is_broken(&indices)));
        dropped.uvs += usize::from(uv.is_some_and(|indices| is_broken(&indices)));
        mesh.colors.extend(color(values));
    }
    Ok(())
}

/// Reads the vertices as points. Returns `None` if they have no positions.
fn read_cloud(body: &mut Body, elements: &[Element]) -> Result<Option<Cloud>> {
    let mut cloud = Cloud::default();
    let mut record = Record::default();
    let Some(index) = elements.iter().position(|element| element.name == "vertex" && element.count > 0)
    else {
        return Ok(Some(cloud));
    };
    for earlier in elements[..index].iter().filter(|element| !element.properties.is_empty()) {
        (0..earlier.count).try_for_each(|_| body.record(earlier, &mut record))?;
    }
    let vertices = &elements[index];
    let Some(position) = vertices.find(&[["x", "y", "z"]]) else { return Ok(None) };
    let radius = vertices.find(&[["radius"]]);
    let color = colors(vertices);
    for _ in 0..vertices.count {
        body.record(vertices, &mut record)?;
        let values = &record.scalars;
        let center = position.map(|slot| values[slot]).into();
        cloud.spheres.push(Sphere { center, radius: radius.map_or(0.0, |[slot]| values[slot]) });
        cloud.colors.extend(color(values));
    }
    Ok(Some(cloud))
}

fn finite_uv(uv: [f64; 2]) -> Vec2 {
    Some(DVec2::from(uv).as_vec2()).filter(|uv| uv.is_finite()).unwrap_or_default()
}

/// Returns a function that extracts the encoded color from a record of the element.
fn colors<'a>(element: &'a Element) -> impl Fn(&[f64]) -> Option<Color> + 'a {
    let indices = element.find(&[
        ["red", "green", "blue"],
        ["r", "g", "b"],
        ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ]);
    move |values| {
        let fraction = |slot: usize| (values[slot] / element.properties[slot].value.white()) as f32;
        Some(indices?.map(|slot| if fraction(slot) > 0.0 { fraction(slot) } else { 0.0 }).into())
    }
}

/// The faces, which are kept until the end because they may precede the vertices.
#[derive(Default)]
struct Faces {
    corners: Vec<u32>,
    ends: Vec<usize>,
    /// One color for each face, and one pair of texture coordinates for each corner.
    colors: Vec<Color>,
    uvs: Vec<Vec2>,
}

impl Faces {
    fn read(&mut self, body: &mut Body, element: &Element, vertices: u32, model: &mut Model) -> Result<()> {
        let mut record = Record::default();
        let is_strips = element.name == "tristrips";
        let color = colors(element);

        for index in 0..element.count {
            body.record(element, &mut record)?;
            let Record { scalars: values, corners, uvs } = &record;
            if element.name != "face" && !is_strips {
                continue;
            }
            let is_vertex = |corner: f64| {
                (corner.fract() == 0.0 && (0.0..vertices.into()).contains(&corner))
                    || (is_strips && corner == -1.0)
            };
            if let Some(invalid) = corners.iter().find(|&&corner| !is_vertex(corner)) {
                return Err(body.error(format_args!(
                    "face {index} names vertex {invalid}, but there are {vertices}, counted from 0"
                )));
            }
            match corners.len() {
                _ if is_strips => corners
                    .split(|&corner| corner < 0.0)
                    .flat_map(|strip| strip.array_windows().enumerate())
                    .for_each(|(slot, &[a, b, c])| {
                        self.add(&if slot % 2 == 0 { [a, b, c] } else { [b, a, c] }, None);
                    }),
                0 | 1 => model.dropped.points += corners.len(),
                2 => model.dropped.lines += 1,
                _ => {
                    self.add(corners, color(values));
                    self.uvs.extend(uvs.as_chunks().0.iter().copied().map(finite_uv));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, corners: &[f64], color: Option<Color>) {
        self.corners.extend(corners.iter().map(|&corner| corner as u32));
        self.ends.push(self.corners.len());
        self.colors.extend(color);
    }

    fn into_mesh(mut self, mut mesh: Mesh) -> Mesh {
        let has_colors = mesh.colors.is_empty() && self.colors.len() == self.ends.len();
        let has_uvs = self.uvs.len() == self.corners.len();
        // Faces with their own colors or texture coordinates cannot share vertices.
        let shared = (has_colors || has_uvs).then(|| std::mem::take(&mut mesh));

        let mut triangulator = Triangulator::default();
        let mut start = 0;
        for (face, &end) in self.ends.iter().enumerate() {
            let outline = &mut self.corners[std::mem::replace(&mut start, end)..end];
            if let Some(shared) = &shared {
                outline.iter_mut().for_each(|corner| *corner = mesh.copy_vertex(Some(shared), *corner));
            }
            if has_colors {
                mesh.colors.resize(mesh.vertices.len(), self.colors[face]);
            }
            triangulator.add_polygon(&mut mesh, outline);
        }
        if has_uvs { Mesh { uvs: self.uvs, ..mesh } } else { mesh }
    }
}
