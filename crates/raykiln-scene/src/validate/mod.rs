//! Validation, which every scene passes before it is rendered.

mod object;
mod overlap;

use glam::{DAffine3, DVec3};

use self::limits::is_point;
use crate::*;

/// The limits on a scene.
pub mod limits {
    /// Returns true if a point is finite and within [`COORDINATE`].
    pub fn is_point(point: &glam::DVec3) -> bool {
        point.abs().cmple(glam::DVec3::splat(COORDINATE)).all()
    }

    /// The highest frame number.
    pub const FRAME: u32 = 1_000_000;
    /// Pixels along either side of an image, which is the most that every output format supports.
    pub const SIDE: u32 = 65_500;
    /// Pixels in an image.
    pub const PIXELS: u64 = 1 << 30;
    /// Pixels in a texture's file.
    pub const TEXELS: u64 = 1 << 28;
    /// Samples in a pixel.
    pub const SAMPLES: u32 = 65_536;
    /// The magnitude of the exposure, in stops.
    pub const EXPOSURE: f32 = 40.0;
    /// The width of an outline, in pixels.
    pub const OUTLINE: f32 = 100.0;
    /// Times that a pixel is split in four.
    pub const SUBDIVISIONS: u32 = 6;
    /// Bounces after the camera ray.
    pub const DEPTH: u32 = 256;
    /// Reflected and refracted rays for each sample, on average over a tile of 32x32 pixels.
    pub const RAY_TREE: u32 = 4096;
    /// Shapes and instances that a scene stores.
    pub const SHAPES: usize = 100_000_000;
    /// Copies that lie in one place, on average over their common box.
    pub const OVERLAP: u32 = 10_000;
    /// The nesting depth of objects.
    pub const NESTING: usize = 100;
    /// The materials that one material blends or layers, including itself and counting each use.
    pub const PARTS: usize = 1000;
    /// The nesting depth of layered and mixed materials.
    pub const LAYERS: usize = 16;
    /// The depth of a texture graph.
    pub const TEXTURE_DEPTH: usize = 32;
    /// The nodes of a texture graph, each counted as often as it is reached.
    pub const TEXTURE_NODES: usize = 10_000_000;
    /// Lights in a scene.
    pub const LIGHTS: usize = 100_000;
    /// Shadow rays from one hit to one light.
    pub const SHADOW_RAYS: u16 = 1024;
    /// The magnitude of a coordinate or a length, whose cube must stay finite.
    pub const COORDINATE: f64 = 1e100;
    /// The magnitude of a color, a weight or an exponent.
    pub const WEIGHT: f32 = 1e9;
}

/// Why a scene cannot be rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub(crate) String);

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(Invalid(format!($($message)*)));
        }
    };
}

pub(crate) use ensure;

pub fn is_length(value: f64) -> bool {
    (0.0..=limits::COORDINATE).contains(&value)
}

pub fn is_positive(value: f64) -> bool {
    value > 0.0 && is_length(value)
}

pub fn are_weights(weights: &[f32]) -> bool {
    weights.iter().all(|weight| weight.abs() <= limits::WEIGHT)
}

fn is_direction(vector: &DVec3) -> bool {
    is_point(vector) && vector.try_normalize().is_some()
}

pub fn is_transform(transform: &DAffine3) -> bool {
    transform.to_cols_array().iter().all(|entry| is_length(entry.abs()))
}

pub fn is_invertible(transform: &DAffine3) -> bool {
    is_transform(transform) && transform.inverse().is_finite()
}

pub fn is_ior(index: f32) -> bool {
    index > 0.0 && index <= limits::WEIGHT
}

pub fn is_color(color: Color) -> bool {
    color.abs().cmple(Color::splat(limits::WEIGHT)).all()
}

impl Scene {
    /// Checks that every number is finite, every index is in range and no limit is exceeded.
    /// Degenerate shapes are valid: the renderer skips them.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.camera.validate()?;
        self.settings.validate()?;
        self.world.validate()?;
        let lights = self.lights.len();
        ensure!(lights <= limits::LIGHTS, "{lights} lights are past the limit of {}", limits::LIGHTS);
        self.lights.iter().try_for_each(Light::validate)?;
        self.validate_materials()?;
        object::validate(self)?;
        let shapes = self.census().total();
        ensure!(shapes <= limits::SHAPES, "{shapes} shapes are past the limit of {}", limits::SHAPES);
        Ok(())
    }
}

impl Camera {
    /// Checks that the camera has a valid frame.
    pub fn validate(&self) -> Result<(), Invalid> {
        let vectors = [self.position, self.forward, self.right, self.up];
        ensure!(vectors.iter().all(is_point) && is_length(self.lens_radius), "the camera is out of range");
        ensure!(
            is_length(self.near) && self.near < self.far,
            "the camera's far limit is not beyond its near one"
        );
        let [_, forward, right, up] = vectors.map(DVec3::normalize_or_zero);
        ensure!(forward != DVec3::ZERO, "the camera's target is the same as its position");
        ensure!(forward.dot(right.cross(up)).abs() > 1e-12, "the camera's field of view is empty");
        Ok(())
    }
}

impl Size {
    /// Checks that an image of this size is neither empty nor past the limits.
    pub fn validate(self) -> Result<(), Invalid> {
        ensure!(self.area() > 0, "an image of {self} has no pixels");
        ensure!(
            self.width.max(self.height) <= limits::SIDE && self.area() <= limits::PIXELS,
            "an image of {self} is past the limit of {} pixels a side and {} in all",
            limits::SIDE,
            limits::PIXELS
        );
        Ok(())
    }
}

impl Settings {
    /// Checks the settings against the limits.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.size.validate()?;
        let (name, count, range) = match self.antialias {
            Antialias::Uniform(count) | Antialias::Adaptive(count) => ("samples", count, 1..=limits::SAMPLES),
            Antialias::Subdivide(count) => ("subdivisions", count, 0..=limits::SUBDIVISIONS),
        };
        ensure!(range.contains(&count), "{count} {name} are outside the limits, {range:?}");
        ensure!(
            (0.01..=100.0).contains(&self.gamma),
            "a gamma of {} is outside the limits, 0.01 to 100",
            self.gamma
        );
        ensure!(
            self.exposure.abs() <= limits::EXPOSURE,
            "an exposure of {} is outside the limits, -{limit} to {limit} stops",
            self.exposure,
            limit = limits::EXPOSURE
        );
        ensure!((0.0..=1.0).contains(&self.noise), "a noise of {} is outside the limits, 0 to 1", self.noise);
        if let Some(Outline { width, color, crease }) = self.outline {
            ensure!(
                width.is_none_or(|width| width > 0.0 && width <= limits::OUTLINE),
                "an outline's width must be above 0 and at most {} pixels",
                limits::OUTLINE
            );
            ensure!(
                is_color(color) && (0.0..=180.0).contains(&crease),
                "an outline's color or angle is out of range"
            );
        }
        let is_path = self.integrator == Integrator::Path;
        ensure!(is_path || !self.denoise, "denoising needs the `path` integrator");
        ensure!(
            !(is_path && matches!(self.antialias, Antialias::Subdivide(_))),
            "the `path` integrator cannot subdivide pixels; give a number of samples"
        );
        ensure!(self.depth <= limits::DEPTH, "depth {} is past the limit of {}", self.depth, limits::DEPTH);
        Ok(())
    }
}

impl World {
    fn validate(&self) -> Result<(), Invalid> {
        let colors = [self.ambient, self.sky.zenith, self.sky.horizon, self.sky.ground];
        ensure!(
            colors.into_iter().chain(self.background).all(is_color) && is_direction(&self.sky.up),
            "the sky or the ambient light is out of range"
        );
        ensure!(
            is_length(self.occlusion) && is_ior(self.ior),
            "the occlusion distance or the air's index of refraction is out of range"
        );
        let is_layer =
            |it: Ground| is_direction(&it.up) && is_length(it.level.abs()) && is_positive(it.thickness);
        let is_fog = |it: &Fog| {
            is_color(it.color)
                && are_weights(&[it.filter, it.transmit])
                && is_positive(it.distance)
                && it.ground.is_none_or(is_layer)
                && it.swirl.is_none_or(|it| it.0.is_valid() && are_weights(&[it.1]))
        };
        ensure!(self.fogs.iter().all(is_fog), "a fog's color or size is out of range");
        let is_cue = |it: DepthCue| {
            (0.0..=1.0).contains(&it.strength) && is_point(&it.bounds.min) && is_point(&it.bounds.max)
        };
        ensure!(self.depth_cue.is_none_or(is_cue), "the depth cue's strength or bounds are out of range");
        ensure!((0.0..=1.0).contains(&self.sky.opacity), "the sky's opacity is not from 0 to 1");
        Ok(())
    }
}

impl Light {
    /// Checks that every number is in range.
    pub fn validate(&self) -> Result<(), Invalid> {
        let is_placed = match self.emitter {
            Emitter::Sphere { center, radius } => is_point(&center) && is_length(radius),
            Emitter::Rectangle { center, edges } => is_point(&center) && edges.iter().all(is_point),
            Emitter::Parallel { position, direction } => is_point(&position) && is_direction(&direction),
            Emitter::Distant { direction, spread } => {
                is_direction(&direction) && (0.0..=90.0).contains(&spread)
            }
        };
        ensure!(is_placed, "a light's position or size is out of range");
        let is_aimed = |it: Spot| {
            is_direction(&it.direction)
                && (0.0..=it.outer).contains(&it.inner)
                && it.outer <= 180.0
                && are_weights(&[it.tightness])
        };
        ensure!(self.spot.is_none_or(is_aimed), "a spot light's direction or angles are out of range");
        if let Shadow::Probed(count) = self.shadow {
            let range = 1..=limits::SHADOW_RAYS;
            ensure!(range.contains(&count), "a light's shadow rays are outside the limits, {range:?}");
        }
        ensure!(is_color(self.color), "a light's color is out of range");
        let terms =
            [self.falloff.constant, self.falloff.linear, self.falloff.quadratic, self.falloff.power.into()];
        ensure!(terms.into_iter().all(is_length), "a light's falloff is negative or out of range");
        Ok(())
    }
}
