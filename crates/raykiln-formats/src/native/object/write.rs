//! Writes objects, one table at a time.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use indexmap::IndexMap;
use raykiln_scene::{
    Color, Instances, Material, MaterialId, Object, Operation, PerItem, Phong, Scene, Shape,
};
use raykiln_spec::{self as spec, MaterialChoice, Side, Table};

use super::regroup;
use crate::native::printer::{Fill, Place, Printer};
use crate::native::sidecars::Sidecars;
use crate::native::{arrays, material, shape, transform};

/// Receives an object's table, and the function that supplies its members and clips.
type Print<'a> = &'a mut dyn FnMut(Table, Fill) -> io::Result<()>;

pub struct ObjectWriter<'a, 'b> {
    /// The objects that instances refer to, by address, in the order of their names.
    definitions: IndexMap<*const Object, Arc<Object>>,
    materials: &'a [Material],
    sidecars: &'a mut Sidecars<'b>,
}

impl<'a, 'b> ObjectWriter<'a, 'b> {
    /// Prints the keys `object` and `define`.
    pub fn print_all(
        scene: &'a Scene,
        sidecars: &'a mut Sidecars<'b>,
        printer: &mut Printer,
    ) -> io::Result<()> {
        let mut writer = Self { definitions: IndexMap::new(), materials: &scene.materials, sidecars };
        for object in regroup::top_level(scene) {
            writer.print(&object, None, &mut |table, fill| {
                printer.add_filled(Place::Item("object"), table, fill)
            })?;
        }
        // Printing a definition may add more.
        for index in 0.. {
            let Some(object) = writer.definitions.get_index(index).map(|entry| Arc::clone(entry.1)) else {
                break;
            };
            let place = Place::Named("define", &definition_name(index));
            writer.print(&object, None, &mut |table, fill| printer.add_filled(place, table, fill))?;
        }
        Ok(())
    }

    /// `remove` is given if the object is a clip.
    fn print(&mut self, object: &Object, remove: Option<Side>, print: Print) -> io::Result<()> {
        let (shape, material) = match &object.material {
            PerItem::Each(_) => (Cow::Owned(regroup::by_material(object)), None),
            material => (Cow::Borrowed(&object.shape), material.get(0)),
        };
        let mut table = match &object.colors {
            Some(colors) => arrays::write_colored(&shape, colors, self.base_color(material), self.sidecars)?,
            None => self.shape(&shape),
        };
        let is_textured = material.is_some_and(|id| material::is_textured(&self.materials[id.0 as usize]));
        let has_clips = !object.clips.is_empty();
        // `placements` applies last, so anything that must apply after it goes in an enclosing group.
        if table.placements.is_some() && (is_textured || has_clips || object.transform != DAffine3::IDENTITY)
        {
            table = spec::Object { group: Some(vec![table]), ..spec::Object::default() };
        }
        table.material = material.map(|id| MaterialChoice::Named(material::name(id)));
        table.clip = has_clips.then(Vec::new);
        table.remove = remove;
        if object.transform.matrix3 != DMat3::IDENTITY {
            table.matrix = Some(Box::new(transform::write(&object.transform)));
        } else if object.transform.translation != DVec3::ZERO {
            table.translate = Some(object.transform.translation.into());
        }
        print(Table::Object(&table), &mut |key, list| {
            let add: Print = &mut |table, fill| list.add(table, fill);
            if key != "clip" {
                return shape.members().iter().try_for_each(|member| self.print(member, None, add));
            }
            object.clips.iter().try_for_each(|clip| {
                self.print(
                    &clip.solid,
                    Some(if clip.keeps_inside { Side::Outside } else { Side::Inside }),
                    add,
                )
            })
        })
    }

    fn base_color(&self, id: Option<MaterialId>) -> Color {
        let Some(material) = id.map(|id| &self.materials[id.0 as usize]) else {
            return Phong::default().color;
        };
        let principled = material.principled().map(|surface| surface.color);
        material.phong().map(|surface| surface.color).or(principled).unwrap_or(Color::ONE)
    }

    /// The keys of a shape. A list of members is left empty, to be filled as it is printed.
    fn shape(&mut self, shape: &Shape) -> spec::Object {
        let mut table = spec::Object::default();
        match shape {
            Shape::Group(_) => table.group = Some(Vec::new()),
            Shape::Solid(Operation::Union, _) => table.union = Some(Vec::new()),
            Shape::Solid(Operation::Intersection, _) => table.intersection = Some(Vec::new()),
            Shape::Solid(Operation::Difference, _) => table.difference = Some(Vec::new()),
            Shape::Instances(instances) => self.instances(instances, &mut table),
            primitive => shape::write(primitive, &mut table, self.sidecars),
        }
        table
    }

    fn instances(&mut self, Instances { object, placements }: &Instances, table: &mut spec::Object) {
        let (index, _) = self.definitions.insert_full(Arc::as_ptr(object), Arc::clone(object));
        table.name = Some(definition_name(index));
        table.placements = match placements[..] {
            [only] if only == DAffine3::IDENTITY => None,
            _ if placements.iter().all(|placement| placement.matrix3 == DMat3::IDENTITY) => {
                Some(self.sidecars.rows(placements, |placement| placement.translation.to_array()))
            }
            _ => Some(
                self.sidecars
                    .rows(placements, |placement| bytemuck::cast::<_, [f64; 12]>(transform::rows(placement))),
            ),
        };
    }
}

fn definition_name(index: usize) -> String {
    format!("shape{}", index + 1)
}
