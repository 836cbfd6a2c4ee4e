//! A prepared scene as one camera sees it.

use fearless_simd::Simd;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::Floats;
use raykiln_kernel::{Hits, Isa, Rays, Stack};
use raykiln_scene::{Antialias, Camera, Engine, Integrator, Light, Pass, Settings, limits};

use crate::antialias::ThinTiles;
use crate::camera::CompiledCamera;
use crate::interaction::SurfaceInteraction;
use crate::light::CompiledLight;
use crate::material::{TextureFilter, skip_holes};
use crate::raster::Bins;
use crate::wavefront::Paths;
use crate::{Options, Prepared, RenderError, pass};

/// What all the threads of a render share.
pub(crate) struct View<'a> {
    pub scene: &'a Prepared,
    pub camera: CompiledCamera,
    pub lights: Vec<CompiledLight>,
    pub bins: Option<Bins>,
    pub thin_tiles: ThinTiles,
    pub settings: Settings,
    /// The range of ambient occlusion in working space, if there is any.
    pub occlusion: Option<f32>,
    /// The unit axis of the sky's gradient.
    pub sky_up: Vec3,
    /// Whether the path tracer also records the albedo and the normal. See [`GUIDE_STRIDE`](crate::wavefront::GUIDE_STRIDE).
    pub wants_guides: bool,
}

impl<'a> View<'a> {
    pub fn new(
        scene: &'a Prepared,
        camera: &Camera,
        settings: &Settings,
        options: &Options,
    ) -> Result<Self, RenderError> {
        camera.validate()?;
        settings.validate()?;
        options.lights.into_iter().flatten().try_for_each(Light::validate)?;
        let is_path_traced = settings.integrator == Integrator::Path && settings.pass == Pass::Color;
        let lights = options
            .lights
            .unwrap_or(&scene.lights)
            .iter()
            .map(|light| CompiledLight::new(light, &scene.space))
            .collect();
        let (mut camera, mut settings) = (*camera, *settings);
        pass::adapt_view(&mut camera, &mut settings);
        if is_path_traced {
            settings.transport.tracks_media = true;
        } else if scene.materials.has_gain && settings.depth == limits::DEPTH {
            settings.depth = settings.transport.depth_with_gain.unwrap_or(limits::DEPTH);
        }
        if scene.needs_hierarchy(&camera, &settings) && !scene.geometry.has_bvh() {
            return Err(RenderError::NoHierarchy);
        }
        if is_path_traced {
            scene.path_lights();
        }
        let camera = CompiledCamera::new(&camera, settings.size, &scene.space);
        let bins = (settings.engine == Engine::Raster && !camera.has_lens())
            .then(|| Bins::new(options.simd, &scene.geometry, &camera, &settings));
        let sky_up = options.sky_up.and_then(DVec3::try_normalize).unwrap_or(scene.sky_up()).as_vec3();
        let thin_tiles = ThinTiles::new(options.simd, &scene.clusters, &camera, &settings);
        let wants_guides = pass::wants_guides(&settings);
        let occlusion = Some(scene.world.occlusion_with(&settings)).filter(|&range| range > 0.0);
        let occlusion = occlusion.map(|range| (range / scene.space.unit) as f32);
        Ok(Self { occlusion, scene, camera, lights, bins, thin_tiles, settings, sky_up, wants_guides })
    }

    /// Replaces each hit that its path passes through, such as a hole in a cutout, by the next one along its ray.
    #[inline(always)]
    pub fn skip_holes<S: Isa>(
        &self,
        simd: S,
        rays: &[Rays<Floats<S>>],
        paths: &[Paths<S>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        if self.scene.materials.has_holes {
            let is_physical = self.settings.integrator == Integrator::Path;
            skip_holes(simd, self.scene, rays, Some(paths), is_physical, hits, stack);
        }
    }

    /// The texture filter at some hits.
    #[inline(always)]
    pub fn texture_filter<S: Simd>(&self, surface: &SurfaceInteraction<S>) -> TextureFilter<S> {
        let is_antialiased = self.settings.antialias != Antialias::Uniform(1);
        TextureFilter {
            // Anti-aliasing does part of the filtering.
            width: self.camera.pixel_width(surface.near_point) * if is_antialiased { 0.5 } else { 1.0 },
            is_enabled: is_antialiased || self.settings.transport.always_filters_textures,
        }
    }
}

impl Prepared {
    /// The unit axis of the sky's gradient.
    pub fn sky_up(&self) -> DVec3 {
        self.world.sky.up.normalize()
    }

    /// Builds the BVH if a render with this camera and these settings needs it.
    pub fn build_hierarchy_for(&mut self, camera: &Camera, settings: &Settings) {
        if self.needs_hierarchy(camera, settings) {
            self.build_hierarchy();
        }
    }

    /// Returns true if a render would trace any ray that the z-buffer cannot handle.
    pub fn needs_hierarchy(&self, camera: &Camera, settings: &Settings) -> bool {
        let has_shadows = settings.shadows || self.world.occlusion_with(settings) > 0.0;
        let has_bounces =
            self.materials.has_transparency || (self.materials.has_reflection && settings.depth > 0);
        let is_shaded_by_rays = settings.pass == Pass::Color
            && (settings.integrator == Integrator::Path
                || has_shadows
                || has_bounces
                || settings.outline.is_some());
        settings.engine == Engine::Trace
            || is_shaded_by_rays
            || (camera.lens_radius > 0.0 && pass::is_antialiased(settings))
            || self.materials.has_holes
            || !self.world.fogs.is_empty()
    }
}
