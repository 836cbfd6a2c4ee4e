//! Gives the shapes of scientific figures their materials, and applies the key `cut`.

use raykiln_modeling::{Assembly, Colored, Rgba};
use raykiln_scene::{ItemColor, MaterialId, Mesh, Object, Operation, Scene, Shape};
use raykiln_spec as spec;

use super::{Context, ObjectReader};
use crate::native::figure;
use crate::native::file::At;
use crate::native::shape::ShapeSlot;
use crate::tokens::Result;

impl<'a> ObjectReader<'a> {
    /// Reads an object's shape into `slot`, if it is one of these.
    pub(super) fn figure(
        &mut self,
        given: &spec::Object,
        slot: &mut ShapeSlot,
        context: Context,
    ) -> Result<()> {
        slot.read("tubes", &given.tubes, |keys, at| self.tubes(keys, context, at))?;
        slot.read("arrows", &given.arrows, |keys, at| {
            let arrows = figure::arrows(keys, at, self.journal)?;
            Ok(self.assembly(arrows, keys.colors.is_some(), context, at))
        })?;
        slot.read("cell", &given.cell, |keys, at| {
            Ok(self.assembly(figure::cell(keys, at)?, false, context, at))
        })?;
        slot.read("isosurface", &given.isosurface, |keys, at| self.isosurface(keys, context, at))?;
        slot.read("text", &given.text, |keys, at| self.text(keys, context, at))
    }

    /// Cuts an object that has been read. `movers` is the number of moving objects before its parts were read.
    pub(super) fn cut(
        &mut self,
        object: Object,
        cutter: &'a spec::Object,
        movers: usize,
        context: Context,
        at: At,
    ) -> Result<Object> {
        let cutter = self.clip(cutter, context, at.key("cut"))?;
        // Moving objects are found by their indices, which cutting changes.
        at.reject(
            &[("cut", self.movers.len() > movers)],
            "cannot be combined with `keys` in the parts or the cutter",
        )?;
        Ok(raykiln_modeling::cut(object, cutter, &mut self.materials.all))
    }

    /// Translucent tubes are a mesh if possible, since a ray through a union must test each of its many inner surfaces.
    /// CSG needs the union, because a mesh that passes through itself has no well-defined inside.
    fn tubes(&mut self, given: &spec::Tubes, context: Context, at: At) -> Result<Shape> {
        let tubes = figure::tubes(given, at, self.journal)?;
        let has_colors = given.colors.is_some();
        let prefers_mesh = !context.is_solid && (tubes.has_alphas() || self.may_be_translucent(context));
        Ok(match prefers_mesh.then(|| tubes.mesh(has_colors)).flatten() {
            Some(mesh) => self.painted(mesh, context, at),
            None => self.assembly(tubes.assembly(), has_colors, context, at),
        })
    }

    /// An opaque assembly is a group, which renders faster than a union, and whose inner surfaces cannot be seen.
    fn assembly(&mut self, assembly: Assembly, has_colors: bool, context: Context, at: At) -> Shape {
        let Assembly { spheres, cones, shows_caps } = assembly;
        let has_alphas = spheres.colors.iter().chain(&cones.colors).any(|color| color.w < 1.0);
        let is_union = has_alphas || self.may_be_translucent(context);
        let capped = shows_caps || is_union || context.is_solid;
        let Colored { items: spheres, colors: sphere_colors } = spheres;
        let Colored { items: cones, colors: cone_colors } = cones;
        let parts = [(Shape::Cones { cones, capped }, cone_colors), (Shape::Spheres(spheres), sphere_colors)];
        let parts = parts.into_iter().filter(|(shape, _)| shape.item_count() > 0).map(|(shape, colors)| {
            let mut part = Object { source: at.source(), ..Object::new(shape) };
            if has_colors {
                let mut colors =
                    colors.into_iter().map(|color| ItemColor::new(color.truncate(), color.w)).collect();
                part.material = self.row_materials(&part.shape, &mut colors, context);
                part.colors = (!colors.is_empty()).then(|| colors.into());
            }
            part
        });
        let parts = Vec::from_iter(parts);
        if is_union && !parts.is_empty() {
            Shape::Solid(Operation::Union, parts)
        } else {
            Shape::Group(parts)
        }
    }

    /// Conservative: an instance may get any material from the object that uses it.
    fn may_be_translucent(&mut self, context: Context) -> bool {
        let id = self.material(context);
        let material = &self.materials.all[id.0 as usize];
        context.is_faded
            || context.is_shared
            || material.opacity < 1.0
            || !material.parts().is_empty()
            || Scene::default().is_transparent(material)
    }

    fn isosurface(&mut self, given: &spec::Isosurface, context: Context, at: At) -> Result<Shape> {
        let mesh = figure::isosurface(given, self.materials.encoding, at, self.journal)?;
        Ok(self.painted(mesh, context, at))
    }

    /// Makes the vertex colors of a mesh, if it has any, replace the material's color instead of multiplying it.
    fn painted(&mut self, mesh: Mesh, context: Context, at: At) -> Shape {
        if mesh.colors.is_empty() {
            return mesh.into();
        }
        let white = self.material(Context { color: Some(Rgba::ONE), ..context });
        let material = if mesh.alphas.is_empty() { white } else { self.materials.blended(white) };
        Shape::Group(vec![Object { source: at.source(), ..Object::new(mesh).with_material(material) }])
    }

    /// The mesh is the only member of a group, so that aiming it leaves the object's own transform alone.
    fn text(&mut self, given: &spec::Text, context: Context, at: At) -> Result<Shape> {
        if given.normal.is_none() {
            if context.is_shared || context.is_solid {
                return Err(at.error(
                    "text that faces the camera cannot be instanced, cut or combined; give it a `normal`",
                ));
            }
            self.journal.labels.paths.push([&self.path[..], &[0]].concat());
        }
        let mut label =
            Object { source: at.source(), ..figure::text(given, &mut self.fonts, at, self.journal)? };
        if context.material.is_none() && given.depth.is_none_or(|depth| depth.0 == 0.0) {
            self.materials.all.push(figure::unlit(context.color.unwrap_or(Rgba::W)));
            label = label.with_material(MaterialId(self.materials.all.len() as u32 - 1));
        }
        Ok(Shape::Group(vec![label]))
    }
}
