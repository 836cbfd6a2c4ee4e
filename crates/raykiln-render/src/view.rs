//! A prepared scene as one camera sees it.

use raykiln_scene::{Antialias, Camera, Engine, Light, Pass, Settings};

use crate::eye::Eye;
use crate::lamp::Lamp;
use crate::raster::Bins;
use crate::{Options, Prepared, RenderError};

/// What all the threads of a render share.
pub(crate) struct View<'a> {
    pub scene: &'a Prepared,
    pub eye: Eye,
    pub lamps: Vec<Lamp>,
    pub bins: Option<Bins>,
    pub settings: Settings,
}

impl<'a> View<'a> {
    pub fn new(
        scene: &'a Prepared,
        camera: &Camera,
        settings: &Settings,
        options: &Options,
    ) -> Result<Self, RenderError> {
        let lights = options.lights;
        camera.validate()?;
        settings.validate()?;
        lights.into_iter().flatten().try_for_each(Light::validate)?;
        let lamps =
            lights.unwrap_or(&scene.lights).iter().map(|light| Lamp::new(light, &scene.space)).collect();
        let (mut camera, mut settings) = (*camera, *settings);
        if settings.pass != Pass::Color {
            (camera.lens_radius, settings) = (
                0.0,
                Settings { antialias: Antialias::Uniform(1), transparent: false, gamma: 1.0, ..settings },
            );
        }
        if scene.needs_hierarchy(&camera, &settings) && !scene.geometry.has_hierarchy() {
            return Err(RenderError::NoHierarchy);
        }
        let eye = Eye::new(&camera, settings.size, &scene.space);
        let bins = (settings.engine == Engine::Raster && !eye.has_lens())
            .then(|| Bins::new(options.simd, &scene.geometry, &eye, &settings));
        Ok(Self { scene, eye, lamps, bins, settings })
    }
}

impl Prepared {
    /// Builds the hierarchy if such a render needs it.
    pub fn build_hierarchy_for(&mut self, camera: &Camera, settings: &Settings) {
        if self.needs_hierarchy(camera, settings) {
            self.build_hierarchy();
        }
    }

    /// Whether a render would send any ray that the z-buffer cannot answer.
    pub fn needs_hierarchy(&self, camera: &Camera, settings: &Settings) -> bool {
        let has_shadows = settings.shadows || self.world.occlusion > 0.0;
        let has_bounces = self.finishes.has_glass || (self.finishes.has_mirrors && settings.depth > 0);
        let is_shaded_by_rays =
            settings.pass == Pass::Color && (has_shadows || has_bounces || camera.lens_radius > 0.0);
        settings.engine == Engine::Trace
            || is_shaded_by_rays
            || self.finishes.has_holes
            || !self.world.fogs.is_empty()
    }
}
