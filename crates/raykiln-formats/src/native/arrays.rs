//! Reads and writes the shapes that are given as rows of numbers: meshes, and arrays of spheres or cones.

use std::io;

use glam::{DVec2, DVec3, Vec2};
use raykiln_scene::{Color, Cone, ExtraAttributes, ItemColor, Mesh, Shape, Sphere, Triangulator, limits};
use raykiln_spec::{self as spec, Rows, widen};

use super::file::At;
use super::sidecars::Sidecars;
use super::table::{Columns, Field, each_row};
use super::unwritable;
use crate::journal::Journal;
use crate::tokens::Result;

const SPHERES: Columns = Columns {
    widths: &[4, 7, 8],
    fields: &[Field::Point, Field::Radius, Field::Color, Field::Alpha],
    names: "x, y, z, radius and optionally red, green, blue, alpha",
};
const CYLINDERS: Columns = Columns {
    widths: &[7, 10, 11],
    fields: &[Field::Point, Field::Point, Field::Radius, Field::Color, Field::Alpha],
    names: "x, y, z, x, y, z, radius and optionally red, green, blue, alpha",
};
const CONES: Columns = Columns {
    widths: &[8, 11, 12],
    fields: &[Field::Point, Field::Radius, Field::Point, Field::Radius, Field::Color, Field::Alpha],
    names: "x, y, z, radius, x, y, z, radius and optionally red, green, blue, alpha",
};
const TRIANGLES: Columns = Columns {
    widths: &[9, 12, 13],
    fields: &[Field::Point, Field::Point, Field::Point, Field::Color, Field::Alpha],
    names: "x, y, z for each of three vertices and optionally red, green, blue, alpha",
};
const FACES: Columns = Columns { widths: &[], fields: &[], names: "three or more vertex indices" };
const NORMALS: Columns = Columns { fields: &[Field::Normal], ..Columns::POINTS };
const UVS: Columns =
    Columns { widths: &[2], fields: &[Field::Named(&["u", "s"]), Field::Named(&["v", "t"])], names: "u, v" };
const SECOND_UVS: Columns = Columns {
    fields: &[Field::Named(&["u2", "s2", "u", "s"]), Field::Named(&["v2", "t2", "v", "t"])],
    ..UVS
};
const TANGENTS: Columns = Columns {
    widths: &[4],
    fields: &[Field::Tangent, Field::Named(&["tw", "w", "sign", "handedness"])],
    names: "x, y, z, w",
};
const COLORS: Columns = Columns { widths: &[3], fields: &[Field::Color], names: "red, green, blue" };
const ALPHAS: Columns =
    Columns { widths: &[1], fields: &[Field::Named(&["alpha", "opacity", "a"])], names: "one alpha" };

const SELF_INTERSECTING: &str = "this outline crosses itself";

/// Reads shapes from rows.
pub struct ArrayReader<'a> {
    pub journal: &'a mut Journal,
    /// Receives the color of each item whose row has one.
    pub colors: &'a mut Vec<ItemColor>,
}

fn point(row: &[f64], at: usize) -> DVec3 {
    DVec3::from_slice(&row[at..])
}

fn radius(row: &[f64], at: usize) -> std::result::Result<f64, String> {
    if row[at] >= 0.0 { Ok(row[at]) } else { Err(format!("the radius {} is negative", row[at])) }
}

pub fn color(row: &[f64]) -> std::result::Result<Color, String> {
    let in_range = row.iter().all(|channel| (0.0..=1.0).contains(channel));
    if in_range { Ok(point(row, 0).as_vec3()) } else { Err("red, green and blue must be from 0 to 1".into()) }
}

pub fn alpha(value: f64) -> std::result::Result<f32, String> {
    if (0.0..=1.0).contains(&value) { Ok(value as f32) } else { Err("an alpha must be from 0 to 1".into()) }
}

impl ArrayReader<'_> {
    fn items<T>(
        &mut self,
        rows: &Rows,
        columns: &Columns,
        at: At,
        item: impl Fn(&[f64]) -> std::result::Result<T, String>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        each_row(rows, columns, at, self.journal, |row| {
            if let Some((rgb, rest)) = row[columns.widths[0]..].split_first_chunk::<3>() {
                self.colors.push(ItemColor::new(color(rgb)?, rest.first().copied().map_or(Ok(1.0), alpha)?));
            }
            if items.len() == limits::SHAPES {
                return Err(format!("there are more rows than the limit of {}", limits::SHAPES));
            }
            items.push(item(row)?);
            Ok(())
        })?;
        Ok(items)
    }

    fn points(&mut self, rows: &Rows, at: At) -> Result<Vec<DVec3>> {
        self.items(rows, &Columns::POINTS, at, |row| Ok(point(row, 0)))
    }

    /// Multiplies the alphas of `count` items by a row for each. Items without a color become white.
    pub fn opacities(&mut self, rows: &Rows, count: usize, at: At) -> Result<()> {
        let opacities = self.items(rows, &ALPHAS, at, |row| alpha(row[0]))?;
        if opacities.len() != count {
            return Err(at.error(format_args!("this needs one row for each of the {count} items")));
        }
        self.colors.resize(count, ItemColor::WHITE);
        for (item, opacity) in self.colors.iter_mut().zip(opacities) {
            *item = ItemColor::new(item.color(), item.rgba().w * opacity);
        }
        Ok(())
    }

    pub fn spheres(&mut self, rows: &Rows, at: At) -> Result<Shape> {
        self.items(rows, &SPHERES, at, |row| Ok(Sphere { center: point(row, 0), radius: radius(row, 3)? }))
            .map(Shape::Spheres)
    }

    pub fn cylinders(&mut self, rows: &Rows, capped: bool, at: At) -> Result<Shape> {
        let cylinder =
            |row: &[f64]| Ok(Cone { ends: [point(row, 0), point(row, 3)], radii: [radius(row, 6)?; 2] });
        Ok(Shape::Cones { cones: self.items(rows, &CYLINDERS, at, cylinder)?, capped })
    }

    pub fn cones(&mut self, rows: &Rows, capped: bool, at: At) -> Result<Shape> {
        let cone = |row: &[f64]| {
            Ok(Cone { ends: [point(row, 0), point(row, 4)], radii: [radius(row, 3)?, radius(row, 7)?] })
        };
        Ok(Shape::Cones { cones: self.items(rows, &CONES, at, cone)?, capped })
    }

    pub fn triangles(&mut self, rows: &Rows, at: At) -> Result<Shape> {
        let corners = self.items(rows, &TRIANGLES, at, |row| Ok([0, 3, 6].map(|at| point(row, at))))?;
        let triangles = (0..corners.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
        Ok(Mesh::new(corners.into_flattened(), triangles).into())
    }

    pub fn polygon(&mut self, rows: &Rows, at: At) -> Result<Shape> {
        let mut mesh = Mesh { vertices: self.points(rows, at)?, ..Mesh::default() };
        let outline: Vec<_> = (0..mesh.vertices.len() as u32).collect();
        if outline.len() < 3 {
            return Err(at.error("a polygon needs three or more vertices"));
        }
        if Triangulator::default().add_polygon(&mut mesh, &outline) {
            Ok(mesh.into())
        } else {
            Err(at.error(SELF_INTERSECTING))
        }
    }

    pub fn mesh(&mut self, given: &spec::Mesh, at: At) -> Result<Mesh> {
        let (Some(vertices), Some(faces)) = (&given.vertices, &given.faces) else {
            return Err(at.error("this needs both `vertices` and `faces`"));
        };
        let mut mesh = Mesh { vertices: self.points(vertices, at.key("vertices"))?, ..Mesh::default() };
        let count = mesh.vertices.len();
        if let Some(rows) = &given.normals {
            let normal = |row: &[f64]| Ok(point(row, 0).normalize_or_zero().as_vec3());
            mesh.normals = self.items(rows, &NORMALS, at.key("normals"), normal)?;
        }
        let uv = |row: &[f64]| Ok(DVec2::from_slice(row).as_vec2());
        if let Some(rows) = &given.uvs {
            mesh.uvs = self.items(rows, &UVS, at.key("uvs"), uv)?;
        }
        let mut extra = ExtraAttributes::default();
        if let Some(rows) = &given.second_uvs {
            extra.second_uvs = self.items(rows, &SECOND_UVS, at.key("second_uvs"), uv)?;
        }
        if let Some(rows) = &given.tangents {
            let tangent =
                |row: &[f64]| Ok(point(row, 0).normalize_or_zero().extend(row[3].signum()).as_vec4());
            extra.tangents = self.items(rows, &TANGENTS, at.key("tangents"), tangent)?;
        }
        mesh.extra = extra.boxed();
        if let Some(rows) = &given.colors {
            mesh.colors = self.items(rows, &COLORS, at.key("colors"), color)?;
        }
        if let Some(rows) = &given.alphas {
            mesh.alphas = self.items(rows, &ALPHAS, at.key("alphas"), |row| alpha(row[0]))?;
        }
        let lengths = [
            ("normals", mesh.normals.len()),
            ("uvs", mesh.uvs.len()),
            ("colors", mesh.colors.len()),
            ("alphas", mesh.alphas.len()),
            ("second_uvs", mesh.second_uvs().len()),
            ("tangents", mesh.tangents().len()),
        ];
        at.reject(
            &lengths.map(|(key, length)| (key, length != 0 && length != count)),
            &format!("needs one row for each of the {count} vertices"),
        )?;
        let mut triangulator = Triangulator::default();
        let mut outline = Vec::new();
        each_row(faces, &FACES, at.key("faces"), self.journal, |row| {
            if let Some(invalid) =
                row.iter().find(|&&index| index.fract() != 0.0 || !(0.0..count as f64).contains(&index))
            {
                return Err(format!("there is no vertex {invalid}: the {count} vertices are counted from 0"));
            }
            outline.clear();
            outline.extend(row.iter().map(|&index| index as u32));
            if triangulator.add_polygon(&mut mesh, &outline) { Ok(()) } else { Err(SELF_INTERSECTING.into()) }
        })?;
        Ok(mesh)
    }

    pub fn polyhedron(&mut self, given: &spec::Mesh, at: At) -> Result<Shape> {
        let mut mesh = self.mesh(given, at)?;
        if !mesh.is_closed() {
            return Err(at.error(
                "a polyhedron must be closed, but this has an open edge; for an open surface use `mesh`",
            ));
        }
        mesh.orient_outward();
        Ok(mesh.into())
    }
}

fn sphere_row(sphere: &Sphere) -> [f64; 4] {
    sphere.center.extend(sphere.radius).to_array()
}

fn cone_row(Cone { ends: [a, b], radii }: &Cone) -> [f64; 8] {
    [a.x, a.y, a.z, radii[0], b.x, b.y, b.z, radii[1]]
}

pub fn write_spheres(spheres: &[Sphere], sidecars: &mut Sidecars) -> Rows {
    sidecars.rows(spheres, sphere_row)
}

pub fn write_cylinders(cylinders: &[Cone], sidecars: &mut Sidecars) -> Rows {
    sidecars.rows(cylinders, |Cone { ends: [a, b], radii }| [a.x, a.y, a.z, b.x, b.y, b.z, radii[0]])
}

pub fn write_cones(cones: &[Cone], sidecars: &mut Sidecars) -> Rows {
    sidecars.rows(cones, cone_row)
}

/// The keys of a shape whose items have colors. A row's color replaces the material's, so it includes that `base` color.
pub fn write_colored(
    shape: &Shape,
    colors: &[ItemColor],
    base: Color,
    sidecars: &mut Sidecars,
) -> io::Result<spec::Object> {
    let has_colors = colors.iter().any(|item| item.color() != Color::ONE);
    let items = Vec::from_iter(0..colors.len());
    let mut rows = |geometry: &dyn Fn(usize) -> Vec<f64>| {
        Some(sidecars.rows(&items, |&item| {
            let color = has_colors.then(|| (colors[item].color() * base).saturate().to_array().map(widen));
            Vec::from_iter(geometry(item).into_iter().chain(color.into_iter().flatten()))
        }))
    };
    let mut table = spec::Object::default();
    match shape {
        Shape::Spheres(spheres) => table.spheres = rows(&|item| sphere_row(&spheres[item]).into()),
        Shape::Cones { cones, capped } => {
            table.cones = rows(&|item| cone_row(&cones[item]).into());
            table.open = (!capped).then_some(true);
        }
        Shape::Mesh(mesh) if mesh.normals.is_empty() && !mesh.is_painted() => {
            let corners = |item: usize| mesh.triangles[item].map(|at| mesh.vertices[at as usize].to_array());
            table.triangles = rows(&|item| corners(item).concat());
        }
        _ => return Err(unwritable("a mesh with both vertex attributes and a color for each triangle")),
    }
    if !colors.iter().all(|item| item.is_opaque()) {
        table.opacities = Some(sidecars.rows(colors, |item| [widen(item.rgba().w)]));
    }
    Ok(table)
}

pub fn write_mesh(mesh: &Mesh, sidecars: &mut Sidecars) -> spec::Mesh {
    let Mesh { vertices, normals, uvs, colors, alphas, extra: _, triangles } = mesh;
    let (second_uvs, tangents) = (mesh.second_uvs(), mesh.tangents());
    let uv = |uv: &Vec2| uv.to_array().map(widen);
    let fraction = |value: f32| widen(value.clamp(0.0, 1.0));
    spec::Mesh {
        vertices: Some(sidecars.rows(vertices, DVec3::to_array)),
        normals: (!normals.is_empty()).then(|| sidecars.rows(normals, |normal| normal.to_array().map(widen))),
        uvs: (!uvs.is_empty()).then(|| sidecars.rows(uvs, uv)),
        colors: (!colors.is_empty()).then(|| sidecars.rows(colors, |color| color.to_array().map(fraction))),
        alphas: (!alphas.is_empty()).then(|| sidecars.rows(alphas, |&alpha| [fraction(alpha)])),
        second_uvs: (!second_uvs.is_empty()).then(|| sidecars.rows(second_uvs, uv)),
        tangents: (!tangents.is_empty()).then(|| sidecars.rows(tangents, |it| it.to_array().map(widen))),
        faces: Some(sidecars.rows(triangles, |corners| corners.map(f64::from))),
    }
}
