//! Applies an object's `opacity` key, which multiplies the opacity of every material in the object.

use std::collections::HashMap;
use std::sync::Arc;

use raykiln_scene::{MaterialId, Object, Operation, PerItem, Shape, limits};

use crate::native::material::MaterialList;

/// An object takes about as much memory as this many shapes.
const SHAPES_PER_OBJECT: usize = 64;

/// Translucent copies of instanced objects would exceed [`limits::SHAPES`].
pub struct TooManyCopies;

/// Fades objects. An instanced object that has materials of its own is copied once for each opacity.
#[derive(Default)]
pub struct Fader {
    /// The faded objects, by the address of the original and the bits of the opacity.
    shared: HashMap<(*const Object, u32), FadedCopy>,
    copied_shapes: usize,
}

struct FadedCopy {
    object: Arc<Object>,
    /// Holding the original keeps its address from being reused.
    _original: Arc<Object>,
}

impl Fader {
    /// Fades an object. `inherited` is the material of any part of it that has none.
    pub fn apply(
        &mut self,
        object: &mut Object,
        opacity: f32,
        inherited: MaterialId,
        materials: &mut MaterialList,
    ) -> Result<(), TooManyCopies> {
        if opacity < 1.0 || has_vertex_alphas(object) {
            set_default(object, inherited);
        }
        if has_vertex_alphas(object) {
            map_materials(object, |id| materials.blended(id));
        }
        if opacity < 1.0 { self.fade(object, opacity, materials) } else { Ok(()) }
    }

    fn fade(
        &mut self,
        object: &mut Object,
        opacity: f32,
        materials: &mut MaterialList,
    ) -> Result<(), TooManyCopies> {
        map_materials(object, |id| materials.faded(id, opacity));
        match &mut object.shape {
            Shape::Group(members) | Shape::Solid(_, members) => {
                members.iter_mut().try_for_each(|member| self.fade(member, opacity, materials))?;
            }
            Shape::Instances(instances) if has_materials(&instances.object) => {
                instances.object = self.faded_copy(&instances.object, opacity, materials)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn faded_copy(
        &mut self,
        original: &Arc<Object>,
        opacity: f32,
        materials: &mut MaterialList,
    ) -> Result<Arc<Object>, TooManyCopies> {
        let key = (Arc::as_ptr(original), opacity.to_bits());
        if !self.shared.contains_key(&key) {
            self.copied_shapes += size(original);
            if self.copied_shapes > limits::SHAPES {
                return Err(TooManyCopies);
            }
            let mut copy = Object::clone(original);
            self.fade(&mut copy, opacity, materials)?;
            self.shared.insert(key, FadedCopy { object: Arc::new(copy), _original: Arc::clone(original) });
        }
        Ok(Arc::clone(&self.shared[&key].object))
    }
}

fn has_vertex_alphas(object: &Object) -> bool {
    matches!(&object.shape, Shape::Mesh(mesh) if !mesh.alphas.is_empty())
}

/// Gives a material to an object that has none. A CSG solid passes it to its first operand instead, so that its cuts
/// still take the material of what they cut.
fn set_default(object: &mut Object, material: MaterialId) {
    match &mut object.shape {
        _ if object.material != PerItem::Unset => {}
        Shape::Solid(Operation::Difference | Operation::Intersection, operands) if !operands.is_empty() => {
            set_default(&mut operands[0], material);
        }
        _ => object.material = PerItem::All(material),
    }
}

fn map_materials(object: &mut Object, mut map: impl FnMut(MaterialId) -> MaterialId) {
    match &mut object.material {
        PerItem::Unset => {}
        PerItem::All(id) => *id = map(*id),
        PerItem::Each(ids) => ids.iter_mut().for_each(|id| *id = map(*id)),
    }
}

/// Returns false if an object takes all its materials from its parent. Conservative: it does not look into instances.
fn has_materials(object: &Object) -> bool {
    object.material != PerItem::Unset
        || matches!(object.shape, Shape::Instances(_))
        || object.shape.members().iter().any(has_materials)
}

/// The memory that a copy of an object takes, in shapes.
fn size(object: &Object) -> usize {
    let parts = object.shape.members().iter().chain(object.clips.iter().map(|clip| &clip.solid));
    SHAPES_PER_OBJECT + object.shape.item_count() + parts.map(size).sum::<usize>()
}
