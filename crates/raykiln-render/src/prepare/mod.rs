//! The work that every view of a scene shares.

mod finish;
mod lower;
mod shapes;
mod space;

use std::path::Path;
use std::sync::Arc;

pub use finish::Finish;
use raykiln_kernel::Geometry;
use raykiln_scene::{Invalid, Scene, Survey, World};
pub use space::WorkingSpace;

use self::lower::Lowering;
use crate::trace::Lamp;

/// A scene made ready for rays. It is immutable, and can be drawn from any number of cameras.
#[derive(Debug)]
pub struct Prepared {
    pub(crate) space: WorkingSpace,
    pub(crate) geometry: Geometry,
    /// Indexed by the tags of hits.
    pub(crate) finishes: Vec<Finish>,
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) world: World,
    /// Whether any material lets light through.
    pub(crate) has_glass: bool,
    /// Whether any light or material needs random numbers.
    pub(crate) is_soft: bool,
    degenerate: Option<Degenerate>,
}

/// The shapes that were left out for having no surface, such as spheres of radius 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Degenerate {
    /// How many.
    pub count: usize,
    /// The file and line of the first, where those are known.
    pub first: Option<(Arc<Path>, u32)>,
}

impl Prepared {
    /// Validates the scene and builds its acceleration structures, on the current rayon pool.
    pub fn new(scene: &Scene) -> Result<Self, Invalid> {
        scene.validate()?;
        let mut survey = Survey::default();
        let space = WorkingSpace::for_scene(scene, &mut survey);
        let mut lowering = Lowering::new(scene, &space, survey);
        let geometry = lowering.geometry(&scene.objects, &space, lowering.finishes.default_tag());
        let lamps: Vec<_> = scene.lights.iter().map(|light| Lamp::new(light, &space)).collect();

        Ok(Self {
            has_glass: lowering.finishes.has_glass,
            is_soft: lowering.finishes.has_blur
                || scene.world.occlusion > 0.0
                || lamps.iter().any(Lamp::is_soft),
            world: scene.world,
            finishes: lowering.finishes.all,
            degenerate: lowering.degenerate,
            geometry,
            lamps,
            space,
        })
    }

    /// The shapes that will not be drawn, if any.
    pub fn degenerate(&self) -> Option<&Degenerate> {
        self.degenerate.as_ref()
    }
}
