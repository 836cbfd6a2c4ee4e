//! Scene preparation: the work that all views of a scene share.

mod binding;
mod clusters;
mod fitting;
mod instancing;
mod lower;
mod rig;
mod shapes;
mod space;
mod thin;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use clusters::Cluster;
use fearless_simd::Simd;
use raykiln_kernel::{Geometry, Hits};
use raykiln_scene::{Invalid, Light, Scene, Source, Survey, World};
pub use space::WorkingSpace;

pub use self::lower::{Cache, Lowering};
pub use self::rig::Rig;
use crate::light::PathLights;
use crate::material::MaterialTable;
use crate::texture::ColorTexture;

/// A scene that is ready for rendering. It is immutable, and can be rendered from any number of cameras.
#[derive(Debug)]
pub struct Prepared {
    pub(crate) space: WorkingSpace,
    pub(crate) geometry: Geometry,
    pub(crate) materials: MaterialTable,
    pub(crate) lights: Vec<Light>,
    pub(crate) world: World,
    pub(crate) environment: Vec<ColorTexture>,
    /// The object behind each of the geometry's labels.
    pub(crate) origins: Vec<Origin>,
    pub(crate) clusters: Vec<Cluster>,
    pub(crate) path_lights: OnceLock<PathLights>,
    degenerate: Option<Degenerate>,
}

#[derive(Debug)]
pub struct Origin {
    pub is_mesh: bool,
    /// Whether it is a single instance. Its shapes may be built in place, but they are not its items.
    pub has_one_item: bool,
    pub source: Source,
}

/// The shapes that were skipped because they have no surface, such as spheres of radius 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Degenerate {
    /// Their number.
    pub count: usize,
    /// The file and line of the first, where those are known.
    pub first: Option<(Arc<Path>, u32)>,
}

impl fmt::Display for Degenerate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "skipped {} degenerate shape{}", self.count, if self.count == 1 { "" } else { "s" })?;
        self.first.iter().try_for_each(|(file, line)| write!(f, ", the first at {}:{line}", file.display()))
    }
}

impl Prepared {
    /// Validates the scene and builds its acceleration structures, on the current rayon pool.
    pub fn new(scene: &Scene) -> Result<Self, Invalid> {
        let mut prepared = Self::without_hierarchy(scene)?;
        prepared.build_hierarchy();
        Ok(prepared)
    }

    /// Prepares the scene without its top-level BVH, which the raster engine may not need. See [`Prepared::needs_hierarchy`].
    pub fn without_hierarchy(scene: &Scene) -> Result<Self, Invalid> {
        let (space, mut cache) = Self::begin(scene)?;
        cache.used_once = instancing::used_once(&scene.objects);
        Ok(Self::lower(scene, space, cache))
    }

    fn begin(scene: &Scene) -> Result<(WorkingSpace, Cache), Invalid> {
        scene.validate()?;
        let mut survey = Survey::default();
        let space = WorkingSpace::for_scene(scene, &mut survey);
        Ok((space, Cache::new(scene, &space, survey)))
    }

    fn lower(scene: &Scene, space: WorkingSpace, mut cache: Cache) -> Self {
        let mut lowering = Lowering::new(scene, &mut cache);
        let geometry = lowering.gather_all(&space).finish_without_bvh();
        let environment = lowering.environment();
        let Lowering { degenerate, origins, clusters, .. } = lowering;
        let (lights, world) = (scene.lights.clone(), scene.world.clone());
        Self {
            space,
            geometry,
            materials: cache.materials,
            lights,
            world,
            environment,
            origins,
            clusters,
            path_lights: OnceLock::new(),
            degenerate,
        }
    }

    /// Builds the top-level BVH, unless that has been done.
    pub fn build_hierarchy(&mut self) {
        self.geometry.build_bvh();
    }

    /// The index in `origins` of the object that the ray in one lane hit, and the index of the item within it.
    pub(crate) fn origin<S: Simd>(&self, hits: &Hits<S>, lane: usize) -> (u32, usize) {
        let (label, item) = self.geometry.origin(hits, lane);
        (label, if self.origins[label as usize].has_one_item { 0 } else { item })
    }

    /// The shapes that will not be rendered, if any.
    pub fn degenerate(&self) -> Option<&Degenerate> {
        self.degenerate.as_ref()
    }
}
