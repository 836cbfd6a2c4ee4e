//! Checks objects and their shapes.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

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
    /// Checks objects that lie `depth` levels down and may have to be solids. Returns how many levels they hold.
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
        ensure!(known, "an object refers to a material that the scene lacks");
        if let PerItem::Each(ids) = &object.material {
            let items = object.shape.item_count();
            ensure!(ids.len() == items, "an object has {} materials for its {items} items", ids.len());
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

/// Whether every item passes, on all cores where there are enough to repay waking them.
fn every<T: Sync>(items: &[T], passes: impl Fn(&T) -> bool + Sync) -> bool {
    items.par_chunks(1 << 16).all(|chunk| chunk.iter().all(&passes))
}

impl Shape {
    fn validate(&self) -> Result<(), Invalid> {
        let in_range = match self {
            Self::Spheres(spheres) => every(spheres, |it| is_point(&it.center) && is_length(it.radius)),
            Self::Cones { cones, .. } => {
                every(cones, |it| it.ends.iter().all(is_point) && it.radii.into_iter().all(is_length))
            }
            Self::Mesh(mesh) => {
                let vertices = mesh.vertices.len();
                for (name, count) in [
                    ("normals", mesh.normals.len()),
                    ("uvs", mesh.uvs.len()),
                    ("colours", mesh.colors.len()),
                    ("alphas", mesh.alphas.len()),
                ] {
                    ensure!(
                        count == 0 || count == vertices,
                        "a mesh has {count} {name} for {vertices} vertices"
                    );
                }
                let known = every(&mesh.triangles, |it| it.iter().all(|&at| (at as usize) < vertices));
                ensure!(known, "a triangle refers to a vertex past the mesh's {vertices}");
                every(&mesh.vertices, is_point)
                    && every(&mesh.normals, |normal| normal.is_finite())
                    && every(&mesh.uvs, |uv| uv.is_finite())
                    && every(&mesh.colors, |&it| is_color(it))
                    && are_weights(&mesh.alphas)
            }
            Self::Instances(instances) => every(&instances.placements, is_transform),
            Self::Box(it) => is_point(&it.min) && is_point(&it.max),
            Self::Plane(it) => is_point(&it.point) && is_point(&it.normal),
            Self::Ring(it) => {
                is_point(&it.center) && is_point(&it.normal) && is_length(it.radius) && is_length(it.hole)
            }
            Self::Torus(it) => {
                is_point(&it.center) && is_point(&it.axis) && is_length(it.radius) && is_length(it.tube)
            }
            Self::Quadric(it) => {
                [it.squares, it.products, it.linear].iter().all(is_point) && is_length(it.constant.abs())
            }
            Self::Group(_) | Self::Solid(..) => true,
        };
        ensure!(
            in_range,
            "a shape has a negative radius, or a number that is not finite or past {:e}",
            limits::COORDINATE
        );
        Ok(())
    }
}
