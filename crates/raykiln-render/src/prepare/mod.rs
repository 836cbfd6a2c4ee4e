//! The work that every view of a scene shares.

mod lower;
mod space;
mod survey;

use std::path::Path;
use std::sync::Arc;

use raykiln_kernel::Geometry;
use raykiln_scene::{Color, Invalid, Material, Scene};
pub use space::WorkingSpace;

use crate::trace::Lamp;

/// A scene made ready for rays. It is immutable, and can be drawn from any number of cameras.
#[derive(Debug)]
pub struct Prepared {
    pub(crate) space: WorkingSpace,
    pub(crate) geometry: Geometry,
    /// Indexed by the tags of hits.
    pub(crate) materials: Vec<Material>,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) ambient: Color,
    pub(crate) background: Color,
    degenerate: Option<Degenerate>,
}

/// The shapes that were left out for having no surface, such as spheres of radius 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Degenerate {
    /// How many.
    pub count: usize,
    /// The file and line of the first, if it came from one.
    pub first: Option<(Arc<Path>, u32)>,
}

impl Prepared {
    /// Validates the scene and builds its acceleration structures, on the current rayon pool.
    pub fn new(scene: &Scene) -> Result<Self, Invalid> {
        scene.validate()?;
        let mut survey = survey::Survey::default();
        let space = WorkingSpace::for_scene(scene, &mut survey);
        let (geometry, degenerate) = lower::geometry(scene, &space, survey);
        Ok(Self {
            geometry,
            materials: scene.materials.iter().copied().chain([Material::default()]).collect(),
            lamps: scene.lights.iter().map(|light| Lamp::new(light, &space)).collect(),
            ambient: scene.ambient,
            background: scene.background,
            space,
            degenerate,
        })
    }

    /// The shapes that will not be drawn, if any.
    pub fn degenerate(&self) -> Option<&Degenerate> {
        self.degenerate.as_ref()
    }
}
