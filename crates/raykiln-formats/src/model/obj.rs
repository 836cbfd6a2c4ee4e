//! Wavefront OBJ.

use glam::{DVec3, Vec2, Vec3};
use hashbrown::HashMap;
use indexmap::IndexMap;
use raykiln_scene::{Color, Mesh, Object, Triangulator};

use super::{Model, mtl, smoothed};
use crate::text::Text;
use crate::tokens::{Result, Syntax, Tokens};

pub const KEYWORDS: &[&str] = &["v", "f", "vn", "vt", "usemtl", "mtllib", "l", "p", "g", "o", "s"];

/// The rest of the specification: hints, curves and free-form surfaces.
const IGNORED: &[&str] = &[
    "vp",
    "cstype",
    "deg",
    "bmat",
    "step",
    "curv",
    "curv2",
    "surf",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
    "mg",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "maplib",
    "usemap",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
];

/// The indices of a corner's position, texture coordinates and normal, each from 1, or 0 for none.
type Corner = [u32; 3];

#[derive(Default)]
struct Lists {
    positions: Vec<DVec3>,
    /// As many as the positions, up to the last that has one.
    colors: Vec<Color>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

/// The faces that share a material, and that all have normals or all lack them.
#[derive(Default)]
struct Part {
    mesh: Mesh,
    corners: Vec<Corner>,
    vertices: HashMap<Corner, u32>,
}

pub fn read(file: &Text, model: &mut Model) -> Result<Vec<Object>> {
    let joined = file.text.contains("\\\n") || file.text.contains("\\\r");
    let joined = joined.then(|| Text { path: file.path.clone(), text: join_lines(&file.text).into() });
    let tokens = &mut Tokens::new(joined.as_ref().unwrap_or(file), Syntax::HASH_COMMENTS);
    let (mut lists, mut parts, mut library) =
        (Lists::default(), IndexMap::<_, Part>::new(), mtl::Library::default());
    let (mut material, mut corners, mut outline, mut triangulator) =
        (0, Vec::new(), Vec::new(), Triangulator::default());
    let mut names = IndexMap::from([("", tokens.span())]);
    while !tokens.is_done() {
        let line = tokens.line();
        match tokens.keyword(KEYWORDS).or_else(|error| tokens.keyword(IGNORED).or(Err(error)))? {
            "v" => lists.read_vertex(tokens, line, model)?,
            "vn" => lists.normals.push(tokens.normal()?),
            "vt" => {
                let u = tokens.number("u")?;
                let uv = glam::dvec2(u, if tokens.is_on_line(line) { tokens.number("v")? } else { 0.0 });
                lists.uvs.push(uv.as_vec2().clamp(Vec2::MIN, Vec2::MAX));
            }
            "f" => {
                corners.clear();
                while tokens.is_on_line(line) {
                    corners.push(lists.read_corner(tokens)?);
                }
                if corners.len() < 3 {
                    return Err(tokens.error("a face needs three or more vertices"));
                }
                let part = parts.entry((material, corners.iter().all(|corner| corner[2] != 0))).or_default();
                outline.clear();
                outline.extend(corners.iter().map(|&corner| part.vertex(corner, &lists)));
                triangulator.add_polygon(&mut part.mesh, &outline);
            }
            "usemtl" => {
                let entry = names.entry(tokens.phrase(line));
                material = entry.index();
                entry.or_insert(tokens.span());
            }
            "mtllib" => library.read(tokens, line, &file.path, model)?,
            "l" => model.lines += tokens.phrase(line).split_whitespace().count().saturating_sub(1),
            "p" => model.points += tokens.phrase(line).split_whitespace().count(),
            "surf" => {
                return Err(
                    tokens.error("free-form surfaces are not supported; export the model as polygons")
                );
            }
            _ => {}
        }
        tokens.phrase(line);
    }
    model.points +=
        if parts.is_empty() && model.points + model.lines == 0 { lists.positions.len() } else { 0 };
    let ids: Vec<_> = names
        .into_iter()
        .map(|(name, span)| library.find(name, |message| tokens.error_at(span, message), model))
        .collect();
    let object = |((material, has_normals), part): ((usize, bool), Part)| {
        let is_textured = ids[material].is_none_or(|id| model.materials[id.0 as usize].is_textured());
        let mesh = smoothed(part.finish(&lists, has_normals, is_textured));
        match ids[material] {
            Some(id) => Object::new(mesh).with_material(id),
            None => model.unpainted(mesh),
        }
    };
    Ok(parts.into_iter().map(object).collect())
}

/// Joins each line that ends in a backslash to the next. The line breaks follow, so lines keep their numbers.
fn join_lines(text: &str) -> String {
    let (mut joined, mut owed) = (String::with_capacity(text.len()), 1);
    for line in text.lines() {
        match line.strip_suffix('\\').filter(|_| !line.contains('#')) {
            Some(start) => (joined, owed) = (joined + start + " ", owed + 1),
            None => (joined, owed) = (joined + line + &"\n".repeat(owed), 1),
        }
    }
    joined
}

impl Lists {
    fn read_vertex(&mut self, tokens: &mut Tokens, line: u32, model: &Model) -> Result<()> {
        self.positions.push(tokens.vector("a vertex")?);
        let mut extra = Vec::new();
        while tokens.is_on_line(line) {
            extra.push(tokens.weight("a weight or a colour")?);
        }
        if let [red, green, blue, ..] = extra[..] {
            let white = if red.max(green).max(blue) > 1.0 { 255.0 } else { 1.0 };
            self.colors.resize(self.positions.len() - 1, Color::ONE);
            self.colors.push(
                [red, green, blue].map(|it| model.encoding.decode((it / white).clamp(0.0, 1.0))).into(),
            );
        }
        Ok(())
    }

    fn read_corner(&self, tokens: &mut Tokens) -> Result<Corner> {
        let (word, mut corner) = (tokens.word(), [0; 3]);
        let lists = [
            (self.positions.len(), "vertex"),
            (self.uvs.len(), "texture vertex"),
            (self.normals.len(), "normal"),
        ];
        for (at, (text, (count, noun))) in
            word.splitn(3, '/').zip(lists).enumerate().filter(|(at, it)| *at == 0 || !it.0.is_empty())
        {
            let index: i64 = text
                .parse()
                .map_err(|_| tokens.error("expected a vertex, as in `1`, `1/2`, `1//3` or `1/2/3`"))?;
            let from_one = if index < 0 { count as i64 + 1 + index } else { index };
            if !(1..=count as i64).contains(&from_one) {
                return Err(tokens.error(format_args!(
                    "there is no {noun} {index}: there are {count} so far, counted from 1"
                )));
            }
            corner[at] = from_one as u32;
        }
        Ok(corner)
    }
}

impl Part {
    fn vertex(&mut self, corner: Corner, lists: &Lists) -> u32 {
        *self.vertices.entry(corner).or_insert_with(|| {
            self.corners.push(corner);
            self.mesh.vertices.push(lists.positions[corner[0] as usize - 1]);
            self.corners.len() as u32 - 1
        })
    }

    fn finish(self, lists: &Lists, has_normals: bool, may_be_textured: bool) -> Mesh {
        fn gather<T: Copy>(corners: &[Corner], which: usize, list: &[T], default: T) -> Vec<T> {
            let find = |corner: &Corner| list.get((corner[which] as usize).wrapping_sub(1)).copied();
            if corners.iter().any(|it| find(it).is_some()) {
                corners.iter().map(|it| find(it).unwrap_or(default)).collect()
            } else {
                Vec::new()
            }
        }
        Mesh {
            colors: gather(&self.corners, 0, &lists.colors, Color::ONE),
            uvs: gather(&self.corners, 1, if may_be_textured { &lists.uvs } else { &[] }, Vec2::ZERO),
            normals: gather(&self.corners, 2, if has_normals { &lists.normals } else { &[] }, Vec3::ZERO),
            ..self.mesh
        }
    }
}
