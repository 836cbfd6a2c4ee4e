//! Reads objects: their shapes, materials, clips, transforms and instances.

mod figures;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, Vec4};
use indexmap::IndexMap;
use raykiln_scene::{
    Clip, Encoding, Instances, ItemColor, MaterialId, Object, Operation, PerItem, Scene, Shape, limits,
};
use raykiln_spec::{self as spec, Side, did_you_mean};

use super::fuse::{fused, fused_model};
use super::opacity::{Fader, TooManyCopies};
use crate::Format;
use crate::journal::Journal;
use crate::model::Model;
use crate::native::animation::MovingObject;
use crate::native::arrays::ArrayReader;
use crate::native::figure::Fonts;
use crate::native::file::{At, File};
use crate::native::keyframes::{self, FIRST_FRAME};
use crate::native::material::{self, Chosen, MaterialList};
use crate::native::shape::{self, ShapeSlot};
use crate::native::table::{Columns, Field, each_row};
use crate::native::transform::placement;
use crate::tokens::Result;

const PLACEMENTS: Columns = Columns {
    widths: &[3, 4, 7, 12],
    fields: &[Field::Point, Field::Named(&["scale", "size", "s", "radius"]), Field::Angles],
    names: "x, y, z; or with a scale; or with a scale and three angles; or twelve numbers of a matrix",
};

/// The state that an object inherits from its enclosing objects.
#[derive(Clone, Copy, Default)]
struct Context {
    material: Option<Chosen>,
    /// The color that replaces that of the material.
    color: Option<Vec4>,
    depth: usize,
    /// Whether the object is instanced, by `use` or by `placements`.
    is_shared: bool,
    /// Whether the object must be a solid, because it is part of a CSG operand or a clip.
    is_solid: bool,
    /// Whether the object or one that encloses it has an `opacity`.
    is_faded: bool,
}

pub struct ObjectReader<'a> {
    materials: MaterialList<'a>,
    fader: Fader,
    defined: IndexMap<&'a str, (&'a File, &'a spec::Object)>,
    /// Definitions by name and by whether they were read as solids. `None` while a definition is being read.
    shared: HashMap<(&'a str, bool), Option<Arc<Object>>>,
    known_solids: HashSet<*const Object>,
    journal: &'a mut Journal,
    /// Models by their path, by whether they keep their materials, and by whether they were read as solids.
    models: HashMap<(PathBuf, bool, bool), Arc<Object>>,
    fonts: Fonts,
    /// The path of indices to the object being read.
    path: Vec<usize>,
    movers: Vec<MovingObject>,
}

impl<'a> ObjectReader<'a> {
    /// Returns a scene that has only objects and materials, and the objects that have keyframes.
    pub fn read(
        files: &'a [File],
        encoding: Encoding,
        journal: &'a mut Journal,
    ) -> Result<(Scene, Vec<MovingObject>)> {
        let named = |file: &'a File| {
            file.document.define.iter().flatten().map(move |(name, given)| (name.as_str(), (file, given)))
        };
        let materials = MaterialList::new(files, encoding, journal)?;
        let defined = files.iter().flat_map(named).collect();
        let mut reader = Self {
            materials,
            fader: Fader::default(),
            defined,
            shared: HashMap::new(),
            known_solids: HashSet::new(),
            journal,
            models: HashMap::new(),
            fonts: Fonts::new(),
            path: Vec::new(),
            movers: Vec::new(),
        };
        let mut objects = Vec::new();
        for file in files {
            let given = file.document.object.as_deref().unwrap_or_default();
            for (index, given) in given.iter().enumerate() {
                reader.path = vec![objects.len()];
                objects.push(reader.member(
                    given,
                    Context::default(),
                    file.root().key("object").index(index),
                )?);
            }
        }
        // Unused definitions are read too, so that their errors are reported.
        for (name, (file, _)) in reader.defined.clone() {
            if !reader.shared.contains_key(&(name, true)) {
                reader.shared(name, Context::default(), file.root())?;
            }
        }
        let materials = reader.materials.finish(&objects);
        Ok((Scene { objects, materials, ..Scene::default() }, reader.movers))
    }

    fn members(&mut self, given: &'a [spec::Object], context: Context, at: At) -> Result<Vec<Object>> {
        let member =
            |(index, given)| self.part(index, |reader| reader.member(given, context, at.index(index)));
        given.iter().enumerate().map(member).collect()
    }

    /// Reads one of the parts of the object being read.
    fn part<T>(&mut self, index: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(index);
        let part = read(self);
        self.path.pop();
        part
    }

    fn note_keys(&mut self, given: &spec::Object, context: Context, at: At) -> Result<()> {
        if keyframes::frames(given.keys.as_deref(), at)?.is_empty() {
            return Ok(());
        }
        at.reject(&[("keys", context.is_shared)], "cannot animate an object that `use` or `placements` instances; put them on the object that has `use`, or on a `group` around the instances")?;
        let spec::Object { matrix, scale, rotate, translate, keys, .. } = given;
        let matrix = matrix.clone();
        let scale = scale.clone();
        let keys = keys.clone();
        let given = spec::Object {
            matrix,
            scale,
            rotate: *rotate,
            translate: *translate,
            keys,
            ..spec::Object::default()
        };
        self.movers.push(MovingObject { path: self.path.clone(), given });
        Ok(())
    }

    fn member(&mut self, given: &'a spec::Object, context: Context, at: At) -> Result<Object> {
        at.reject(&[("remove", given.remove.is_some())], "belongs in a clip")?;
        self.object(given, context, at)
    }

    fn object(&mut self, given: &'a spec::Object, outer: Context, at: At) -> Result<Object> {
        if outer.depth >= limits::NESTING {
            return Err(
                at.error(format_args!("objects are nested deeper than the limit of {}", limits::NESTING))
            );
        }
        let own = given
            .material
            .as_ref()
            .map(|choice| self.materials.choose(choice, at.key("material"), self.journal))
            .transpose()?;
        let is_shared = outer.is_shared || given.placements.is_some();
        let color = material::base_color(given.color.as_ref(), self.materials.encoding, at)?;
        let context = Context {
            material: own.or(outer.material),
            color: color.or(outer.color.filter(|_| own.is_none())),
            depth: outer.depth + 1,
            is_shared,
            is_solid: outer.is_solid || given.cut.is_some(),
            is_faded: outer.is_faded || given.opacity.is_some_and(|opacity| opacity.0 < 1.0),
        };
        self.note_keys(given, context, at)?;
        let movers = self.movers.len();
        let (shape, mut colors) = self.shape(given, context, at)?;
        let has_row_colors = !colors.is_empty();
        if let Some(rows) = &given.opacities {
            let is_array = [&given.spheres, &given.cylinders, &given.cones, &given.triangles]
                .iter()
                .any(|rows| rows.is_some());
            at.reject(
                &[("opacities", !is_array)],
                "is only for `spheres`, `cylinders`, `cones` and `triangles`",
            )?;
            let mut arrays = ArrayReader { journal: self.journal, colors: &mut colors };
            arrays.opacities(rows, shape.item_count(), at.key("opacities"))?;
        }
        let material = if has_row_colors {
            self.row_materials(&shape, &mut colors, context)
        } else if own.is_some() || color.is_some() || !colors.is_empty() {
            PerItem::All(self.material(context))
        } else {
            PerItem::Unset
        };
        let colors = (!colors.is_empty()).then(|| colors.into());
        let clips = given.clip.iter().flatten().enumerate().map(|(index, clip)| {
            self.part(shape.members().len() + index, |reader| {
                reader.clip(clip, context, at.key("clip").index(index))
            })
        });
        let clips = clips.collect::<Result<_>>()?;
        let transform = keyframes::object(given, FIRST_FRAME);
        let mut object = Object { shape, material, colors, clips, transform, source: at.source() };
        if let Some(opacity) = given.opacity {
            let inherited = self.material(context);
            self.fader.apply(&mut object, opacity.0 as f32, inherited, &mut self.materials).map_err(
                |TooManyCopies| {
                    at.key("opacity").error("this makes too many translucent copies of instanced objects")
                },
            )?;
        }
        if let Some(cutter) = &given.cut {
            object = self.cut(object, cutter, movers, context, at)?;
        }

        let Some(rows) = &given.placements else { return Ok(object) };
        let mut placements = Vec::new();
        each_row(rows, &PLACEMENTS, at.key("placements"), self.journal, |row| {
            placements.push(placement(row));
            Ok(())
        })?;
        Ok(self.copies(object, placements))
    }

    /// The material of an object whose rows have no colors.
    fn material(&mut self, context: Context) -> MaterialId {
        match context.color {
            Some(color) => self.materials.recolor(context.material, &[color])[0],
            None => self.materials.id_or_default(context.material),
        }
    }

    /// The materials of an object whose rows have `colors`: a white one for those to multiply, if possible. Otherwise the
    /// colors move into a material for each item.
    fn row_materials(
        &mut self,
        shape: &Shape,
        colors: &mut Vec<ItemColor>,
        context: Context,
    ) -> PerItem<MaterialId> {
        // Fusing keeps the materials of triangles, but not their colors.
        let may_fuse = context.is_solid && matches!(shape, Shape::Mesh(_));
        if self.materials.can_tint(context.material) && !may_fuse {
            return PerItem::All(self.materials.recolor(context.material, &[Vec4::ONE])[0]);
        }
        let colors = Vec::from_iter(colors.drain(..).map(ItemColor::rgba));
        PerItem::Each(self.materials.recolor(context.material, &colors))
    }

    fn copies(&self, object: Object, mut placements: Vec<DAffine3>) -> Object {
        let has_pattern = object
            .material
            .values()
            .iter()
            .any(|id| material::is_textured(&self.materials.all[id.0 as usize]));

        match &object.shape {
            // Placements of a `use` can refer to its definition directly, which saves one level of instancing.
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

    /// Reads the object's shape, and the colors of its items if its rows have any.
    fn shape(
        &mut self,
        given: &'a spec::Object,
        context: Context,
        at: At,
    ) -> Result<(Shape, Vec<ItemColor>)> {
        let mut slot = ShapeSlot::new(at);
        let mut colors = Vec::new();
        shape::read(given, &mut slot, &mut ArrayReader { journal: self.journal, colors: &mut colors })?;
        self.figure(given, &mut slot, context)?;
        let keeps_materials = given.material.is_none() && given.color.is_none();
        slot.read("model", &given.model, |name, at| self.model(name, keeps_materials, context, at))?;
        slot.read("use", &given.name, |name, at| {
            Ok(Instances { object: self.shared(name, context, at)?, placements: vec![DAffine3::IDENTITY] }
                .into())
        })?;
        slot.read("group", &given.group, |members, at| self.group(members, context, at))?;
        for (key, operands, operation) in [
            ("union", &given.union, Operation::Union),
            ("intersection", &given.intersection, Operation::Intersection),
            ("difference", &given.difference, Operation::Difference),
        ] {
            slot.read(key, operands, |operands, at| self.solid(operation, operands, context, at))?;
        }
        let shape = slot.into_shape()?;
        at.reject(
            &[("open", given.open.is_some() && !matches!(shape, Shape::Cones { .. }))],
            "is only for cylinders and cones",
        )?;
        Ok((shape, colors))
    }

    /// Reads a model, or reuses it if the file was already read.
    fn model(&mut self, name: &str, keeps_materials: bool, context: Context, at: At) -> Result<Shape> {
        let key = (at.file.beside(name), keeps_materials, context.is_solid);
        if !self.models.contains_key(&key) {
            let input = self.journal.open(&key.0).map_err(|cause| at.error(cause))?;
            let format = Format::detect(&input).ok().filter(|format| format.is_model());
            let format = format.ok_or_else(|| {
                at.error("a model must be OBJ, STL, PLY, glTF or XYZ; for a native scene use `include`")
            })?;
            let MaterialList { all, encoding, .. } = &mut self.materials;
            let mut objects = Model::new(all, self.journal, *encoding).read(input, format)?;
            if context.is_solid {
                objects = fused_model(objects, self.materials.id_or_default(context.material));
            }
            let group = Object::new(Shape::Group(objects));
            self.models.insert(
                key.clone(),
                Arc::new(if keeps_materials { group } else { without_materials(group) }),
            );
        }
        Ok(Instances { object: Arc::clone(&self.models[&key]), placements: vec![DAffine3::IDENTITY] }.into())
    }

    fn group(&mut self, given: &'a [spec::Object], context: Context, at: At) -> Result<Shape> {
        let movers = self.movers.len();
        let members = self.members(given, context, at)?;
        // Moving objects are found by their indices, which fusing would change.
        let may_fuse = context.is_solid && self.movers.len() == movers;
        Ok(Shape::Group(if may_fuse {
            fused(members, self.materials.id_or_default(context.material))
        } else {
            members
        }))
    }

    fn solid(
        &mut self,
        operation: Operation,
        given: &'a [spec::Object],
        context: Context,
        at: At,
    ) -> Result<Shape> {
        let operands = self.members(given, Context { is_solid: true, ..context }, at)?;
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

    fn clip(&mut self, given: &'a spec::Object, context: Context, at: At) -> Result<Clip> {
        at.reject(
            &[("clip", given.clip.is_some())],
            "has no effect inside another clip; use `intersection` or `difference`",
        )?;
        let solid = self.object(given, Context { is_solid: true, ..context }, at)?;
        if let Some(reason) = self.why_not_solid(&solid) {
            return Err(at.error(format_args!("{reason}, so it cannot be a clip")));
        }
        Ok(Clip {
            solid,
            keeps_inside: given.remove.map_or(given.plane.is_some(), |side| side == Side::Outside),
        })
    }

    /// Explains why an object is not a solid. CSG operands are not revisited, since they were checked when read.
    fn why_not_solid(&mut self, object: &Object) -> Option<&'static str> {
        match &object.shape {
            Shape::Group(members) => members.iter().find_map(|member| self.why_not_solid(member)),
            Shape::Instances(Instances { object, .. }) if self.known_solids.insert(Arc::as_ptr(object)) => {
                self.why_not_solid(object)
            }
            shape => shape.why_not_solid(),
        }
    }

    fn shared(&mut self, name: &'a str, user: Context, at: At) -> Result<Arc<Object>> {
        let key = (name, user.is_solid);
        if let Some(shared) = self.shared.get(&key) {
            return shared
                .clone()
                .ok_or_else(|| at.error(format_args!("`{name}` is used within its own definition")));
        }
        let &(file, given) = self.defined.get(name).ok_or_else(|| {
            at.error(format_args!(
                "`{name}` is not in `define`{}",
                did_you_mean(name, self.defined.keys().copied())
            ))
        })?;
        self.shared.insert(key, None);
        let object = Arc::new(self.member(
            given,
            Context { material: None, color: None, is_shared: true, ..user },
            file.root().key("define").key(name),
        )?);
        self.shared.insert(key, Some(Arc::clone(&object)));
        Ok(object)
    }
}

/// Removes the materials of an object and of everything in it.
fn without_materials(object: Object) -> Object {
    let shape = match object.shape {
        Shape::Group(members) => Shape::Group(members.into_iter().map(without_materials).collect()),
        Shape::Instances(instances) => Instances {
            object: Arc::new(without_materials(Arc::unwrap_or_clone(instances.object))),
            ..instances
        }
        .into(),
        shape => shape,
    };
    Object { shape, material: PerItem::Unset, colors: None, ..object }
}
