//! Objects: their shapes, materials, clips, transforms and names.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, EulerRot};
use indexmap::IndexMap;
use raykiln_scene::{Clip, Encoding, Instances, Material, Object, Operation, PerItem, Shape, limits};

use super::material::{Chosen, Materials};
use super::shape::{self, Bulk};
use super::table::{Columns, each_row};
use crate::diagnostic::did_you_mean;
use crate::native::file::{At, File};
use crate::native::spec::{self, Side, vector_or};
use crate::tokens::Result;

const PLACEMENTS: Columns = Columns {
    widths: &[3, 4, 7, 12],
    names: "x, y, z; or with a scale; or with a scale and three angles; or twelve numbers of a matrix",
};

/// What an object gets from those that hold it.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    material: Option<Chosen<'a>>,
    depth: usize,
}

pub struct Objects<'a> {
    materials: Materials<'a>,
    defined: IndexMap<&'a str, (&'a File, &'a spec::Object)>,
    /// `None` while it is being read.
    shared: HashMap<&'a str, Option<Arc<Object>>>,
    known_solids: HashSet<*const Object>,
    paths: &'a mut Vec<PathBuf>,
}

impl<'a> Objects<'a> {
    pub fn read(
        files: &'a [File],
        encoding: Encoding,
        paths: &'a mut Vec<PathBuf>,
    ) -> Result<(Vec<Object>, Vec<Material>)> {
        let named = |file: &'a File| {
            file.document.define.iter().flatten().map(move |(name, given)| (name.as_str(), (file, given)))
        };
        let (materials, defined) = (Materials::new(files, encoding)?, files.iter().flat_map(named).collect());
        let mut reader =
            Self { materials, defined, shared: HashMap::new(), known_solids: HashSet::new(), paths };
        let mut objects = Vec::new();
        for file in files {
            let given = file.document.object.as_deref().unwrap_or_default();
            objects.extend(reader.members(given, Context::default(), file.root().key("object"))?);
        }
        // A mistake in a definition is a mistake even before anything uses it.
        for (name, (file, _)) in reader.defined.clone() {
            reader.shared(name, 0, file.root())?;
        }
        Ok((objects, reader.materials.all))
    }

    fn members(&mut self, given: &'a [spec::Object], context: Context<'a>, at: At) -> Result<Vec<Object>> {
        given.iter().enumerate().map(|(index, given)| self.member(given, context, at.index(index))).collect()
    }

    fn member(&mut self, given: &'a spec::Object, context: Context<'a>, at: At) -> Result<Object> {
        at.refuse(&[("remove", given.remove.is_some())], "belongs in a clip")?;
        self.object(given, context, at)
    }

    fn object(&mut self, given: &'a spec::Object, outer: Context<'a>, at: At) -> Result<Object> {
        if outer.depth >= limits::NESTING {
            return Err(at.error(format_args!("objects are nested past the limit of {}", limits::NESTING)));
        }
        let own = given
            .material
            .as_ref()
            .map(|choice| self.materials.choose(choice, at.key("material")))
            .transpose()?;
        let context = Context { material: own.or(outer.material), depth: outer.depth + 1 };
        let (shape, colors) = self.shape(given, context, at)?;
        let material = match self.materials.color(given.color.as_ref(), at)? {
            _ if !colors.is_empty() => PerItem::Each(
                colors.into_iter().map(|it| self.materials.recolor(context.material, it)).collect(),
            ),
            Some(color) => PerItem::All(self.materials.recolor(context.material, color)),
            None => own.map_or(PerItem::Unset, |own| PerItem::All(own.id)),
        };
        let clips = given
            .clip
            .iter()
            .flatten()
            .enumerate()
            .map(|(index, it)| self.clip(it, context, at.key("clip").index(index)));
        let clips = clips.collect::<Result<_>>()?;
        let object = Object { shape, material, clips, transform: transform(given), source: at.source() };

        let Some(rows) = &given.placements else { return Ok(object) };
        let mut placements = Vec::new();
        each_row(rows, &PLACEMENTS, at.key("placements"), self.paths, |row| {
            placements.push(placement(row));
            Ok(())
        })?;
        Ok(self.copies(object, placements))
    }

    fn copies(&self, object: Object, mut placements: Vec<DAffine3>) -> Object {
        let has_pattern =
            object.material.values().iter().any(|id| self.materials.all[id.0 as usize].checker.is_some());
        match &object.shape {
            // Copies of a `use` can share its object directly, which spares each ray a level.
            Shape::Instances(used) if object.clips.is_empty() && !has_pattern => {
                placements.iter_mut().for_each(|placement| *placement *= object.transform);
                let shape = Instances { object: Arc::clone(&used.object), placements }.into();
                Object { shape, transform: DAffine3::IDENTITY, ..object }
            }
            _ => Object {
                source: object.source.clone(),
                ..Object::new(Instances { object: Arc::new(object), placements })
            },
        }
    }

    /// The object's one shape, and the colours of its items if it gives any.
    fn shape(
        &mut self,
        given: &'a spec::Object,
        context: Context<'a>,
        at: At,
    ) -> Result<(Shape, Vec<raykiln_scene::Color>)> {
        let (mut found, mut colors, capped) = (None, Vec::new(), given.open != Some(true));
        macro_rules! shapes {
            ($($field:ident $key:literal |$value:pat_param, $at:pat_param, $bulk:pat_param| $shape:expr,)*) => {$(
                if let Some($value) = &given.$field {
                    if let Some((first, _)) = found {
                        return Err(at.key($key).error(format_args!("an object has one shape, and this is already a `{first}`")));
                    }
                    let mut paths = Vec::new();
                    let ($at, $bulk) = (at.key($key), Bulk { paths: &mut paths, colors: &mut colors });
                    found = Some(($key, $shape));
                    self.paths.extend(paths);
                }
            )*};
        }
        shapes! {
            sphere "sphere" |it, _, _| shape::sphere(it),
            cuboid "box" |it, at, _| shape::cuboid(it, at)?,
            plane "plane" |it, at, _| shape::plane(it, at)?,
            disk "disk" |it, at, _| shape::ring(it, 0.0, at)?,
            ring "ring" |it, at, _| shape::ring(it, 0.5, at)?,
            cylinder "cylinder" |it, _, _| shape::cone(it, 1.0, given.open),
            cone "cone" |it, _, _| shape::cone(it, 0.0, given.open),
            torus "torus" |it, at, _| shape::torus(it, at)?,
            quadric "quadric" |it, _, _| shape::quadric(it),
            triangle "triangle" |it, _, _| shape::triangle(&it.0),
            polygon "polygon" |it, at, mut bulk| bulk.polygon(it, at)?,
            polyhedron "polyhedron" |it, at, mut bulk| bulk.polyhedron(it, at)?,
            mesh "mesh" |it, at, mut bulk| bulk.mesh(it, at)?.into(),
            spheres "spheres" |it, at, mut bulk| bulk.spheres(it, at)?,
            cylinders "cylinders" |it, at, mut bulk| bulk.cylinders(it, capped, at)?,
            cones "cones" |it, at, mut bulk| bulk.cones(it, capped, at)?,
            triangles "triangles" |it, at, mut bulk| bulk.triangles(it, at)?,
            name "use" |it, at, _| Instances { object: self.shared(it, context.depth, at)?, placements: vec![DAffine3::IDENTITY] }.into(),
            group "group" |it, at, _| Shape::Group(self.members(it, context, at)?),
            union "union" |it, at, _| self.solid(Operation::Union, it, context, at)?,
            intersection "intersection" |it, at, _| self.solid(Operation::Intersection, it, context, at)?,
            difference "difference" |it, at, _| self.solid(Operation::Difference, it, context, at)?,
        }
        let (_, shape) = found
            .ok_or_else(|| at.error("an object needs a shape, such as `sphere`, `box`, `group` or `use`"))?;
        at.refuse(
            &[("open", given.open.is_some() && !matches!(shape, Shape::Cones { .. }))],
            "is for cylinders and cones",
        )?;
        Ok((shape, colors))
    }

    fn solid(
        &mut self,
        operation: Operation,
        given: &'a [spec::Object],
        context: Context<'a>,
        at: At,
    ) -> Result<Shape> {
        let operands = self.members(given, context, at)?;
        if operands.is_empty() {
            return Err(at.error("this needs at least one solid"));
        }
        for (index, operand) in operands.iter().enumerate() {
            if let Some(reason) = self.why_not_solid(operand) {
                return Err(at.index(index).error(format_args!(
                    "{reason}, so it cannot be combined; to cut a surface, use `clip`"
                )));
            }
        }
        Ok(Shape::Solid(operation, operands))
    }

    fn clip(&mut self, given: &'a spec::Object, context: Context<'a>, at: At) -> Result<Clip> {
        let solid = self.object(given, context, at)?;
        if let Some(reason) = self.why_not_solid(&solid) {
            return Err(at.error(format_args!("{reason}, so it cannot be a clip")));
        }
        Ok(Clip {
            solid,
            keeps_inside: given.remove.map_or(given.plane.is_some(), |side| side == Side::Outside),
        })
    }

    /// The operands of a combination were checked as it was read.
    fn why_not_solid(&mut self, object: &Object) -> Option<&'static str> {
        match &object.shape {
            Shape::Group(members) => members.iter().find_map(|member| self.why_not_solid(member)),
            Shape::Instances(Instances { object, .. }) if self.known_solids.insert(Arc::as_ptr(object)) => {
                self.why_not_solid(object)
            }
            shape => shape.why_not_solid(),
        }
    }

    fn shared(&mut self, name: &'a str, depth: usize, at: At) -> Result<Arc<Object>> {
        if let Some(shared) = self.shared.get(name) {
            return shared.clone().ok_or_else(|| at.error(format_args!("`{name}` is used within itself")));
        }
        let &(file, given) = self.defined.get(name).ok_or_else(|| {
            at.error(format_args!(
                "`{name}` is not in `define`{}",
                did_you_mean(name, self.defined.keys().copied())
            ))
        })?;
        self.shared.insert(name, None);
        let object = Arc::new(self.member(
            given,
            Context { material: None, depth },
            file.root().key("define").key(name),
        )?);
        self.shared.insert(name, Some(Arc::clone(&object)));
        Ok(object)
    }
}

fn transform(given: &spec::Object) -> DAffine3 {
    let rows = given.matrix.as_ref().map(|matrix| matrix.0.map(|row| row.0.map(|number| number.0)));
    let scale = given.scale.as_ref().map_or(DVec3::ONE, spec::Scale::get);
    let outer = scale_rotate_translate(
        scale,
        vector_or(given.rotate, DVec3::ZERO),
        vector_or(given.translate, DVec3::ZERO),
    );
    rows.map_or(outer, |rows| outer * placement(rows.as_flattened()))
}

fn scale_rotate_translate(scale: DVec3, degrees: DVec3, translation: DVec3) -> DAffine3 {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    // Quarter turns should leave what was along the axes exactly so.
    let exact = DMat3::from_euler(EulerRot::XYZEx, x, y, z)
        .to_cols_array()
        .map(|it| if it.abs() < 1e-15 { 0.0 } else { it });
    DAffine3::from_mat3_translation(DMat3::from_cols_array(&exact) * DMat3::from_diagonal(scale), translation)
}

fn placement(row: &[f64]) -> DAffine3 {
    match *row {
        [a, b, c, x, d, e, f, y, g, h, i, z] => {
            DAffine3::from_cols_array(&[a, d, g, b, e, h, c, f, i, x, y, z])
        }
        [x, y, z, scale, about_x, about_y, about_z] => scale_rotate_translate(
            DVec3::splat(scale),
            DVec3::new(about_x, about_y, about_z),
            DVec3::new(x, y, z),
        ),
        _ => {
            let scale = DMat3::from_diagonal(DVec3::splat(row.get(3).copied().unwrap_or(1.0)));
            DAffine3::from_mat3_translation(scale, DVec3::from_slice(row))
        }
    }
}
