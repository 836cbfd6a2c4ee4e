//! Checks objects and their shapes.

use std::collections::HashMap;
use std::sync::Arc;

use super::*;

pub fn validate(scene: &Scene) -> Result<(), Invalid> {
    ObjectCheck { materials: scene.materials.len(), heights: HashMap::new() }.all(
        &scene.objects,
        0,
        false,
    )?;
    super::overlap::validate(&scene.objects)
}

struct ObjectCheck {
    materials: usize,
    /// The levels of nesting in each shared object already checked, so that none is checked twice.
    heights: HashMap<(*const Object, bool), usize>,
}

impl ObjectCheck {
    /// Checks objects at a nesting `depth`, which must be solids if `as_solid` is set. Returns the height of their tree.
    fn all<'a>(
        &mut self,
        objects: impl IntoIterator<Item = &'a Object>,
        depth: usize,
        as_solid: bool,
    ) -> Result<usize, Invalid> {
        objects.into_iter().try_fold(0, |height, object| Ok(height.max(self.one(object, depth, as_solid)?)))
    }

    fn one(&mut self, object: &Object, depth: usize, as_solid: bool) -> Result<usize, Invalid> {
        let too_deep = || Invalid(format!("objects are nested past the limit of {}", limits::NESTING));
        if depth >= limits::NESTING {
            return Err(too_deep());
        }
        ensure!(is_transform(&object.transform), "an object's transform is out of range");
        let known = object.material.values().iter().all(|id| (id.0 as usize) < self.materials);
        ensure!(known, "an object refers to a material that is not in the scene");
        if let PerItem::Each(ids) = &object.material {
            let items = object.shape.item_count();
            ensure!(ids.len() == items, "an object has {} materials for its {items} items", ids.len());
        }
        if let Some(colors) = &object.colors {
            let items = object.shape.item_count();
            let is_array = matches!(object.shape, Shape::Spheres(_) | Shape::Cones { .. } | Shape::Mesh(_));
            ensure!(is_array, "only spheres, cones and triangles can have a color for each item");
            ensure!(colors.len() == items, "an object has {} colors for its {items} items", colors.len());
            let has_one_material = !matches!(object.material, PerItem::Each(_));
            ensure!(has_one_material, "an object has both a color and a material for each item");
        }
        object.shape.validate()?;
        if let Some(reason) = as_solid.then(|| object.shape.why_not_solid()).flatten() {
            return Err(Invalid(format!("{reason}, so it cannot be combined or used as a clip")));
        }
        let members = match &object.shape {
            Shape::Instances(instances) => self.shared(&instances.object, depth + 1, as_solid)?,
            shape => self.all(shape.members(), depth + 1, as_solid || matches!(shape, Shape::Solid(..)))?,
        };
        let below = members.max(self.all(object.clips.iter().map(|clip| &clip.solid), depth + 1, true)?);
        if depth + below >= limits::NESTING { Err(too_deep()) } else { Ok(below + 1) }
    }

    fn shared(&mut self, object: &Arc<Object>, depth: usize, as_solid: bool) -> Result<usize, Invalid> {
        if let Some(&height) = self.heights.get(&(Arc::as_ptr(object), as_solid)) {
            return Ok(height);
        }
        let height = self.one(object, depth, as_solid)?;
        self.heights.insert((Arc::as_ptr(object), as_solid), height);
        Ok(height)
    }
}
