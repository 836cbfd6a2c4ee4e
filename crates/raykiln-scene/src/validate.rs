//! The checks that stand between a scene, however it was made, and the renderer.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{
    Antialias, Camera, Color, Emitter, Light, Material, Object, Pattern, PerItem, Scene, Settings, Shape,
    Size, Texture, World,
};

/// The most that a scene may ask for.
pub mod limits {
    /// Pixels along either side of a picture: the most that every format holds.
    pub const SIDE: u32 = 65_500;
    /// Pixels in a picture.
    pub const PIXELS: u64 = 1 << 30;
    /// Samples in a pixel.
    pub const SAMPLES: u32 = 65_536;
    /// Times that a pixel is split in four.
    pub const SUBDIVISIONS: u32 = 6;
    /// Bounces after the eye ray.
    pub const DEPTH: u32 = 256;
    /// Shapes and placements that a scene stores.
    pub const SHAPES: usize = 100_000_000;
    /// Objects within objects.
    pub const NESTING: usize = 100;
    /// The magnitude of a coordinate or a length, whose cube must stay finite.
    pub const COORDINATE: f64 = 1e100;
    /// The magnitude of a colour, a weight or an exponent.
    pub const WEIGHT: f32 = 1e9;
}

/// Why a scene cannot be rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(String);

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(Invalid(format!($($message)*)));
        }
    };
}

fn is_length(value: f64) -> bool {
    (0.0..=limits::COORDINATE).contains(&value)
}

fn is_point(point: &DVec3) -> bool {
    point.abs().cmple(DVec3::splat(limits::COORDINATE)).all()
}

fn is_direction(vector: &DVec3) -> bool {
    is_point(vector) && vector.try_normalize().is_some()
}

fn is_transform(transform: &DAffine3) -> bool {
    transform.to_cols_array().iter().all(|entry| is_length(entry.abs()))
}

fn is_ior(index: f32) -> bool {
    index > 0.0 && index <= limits::WEIGHT
}

fn is_color(color: Color) -> bool {
    color.abs().cmple(Color::splat(limits::WEIGHT)).all()
}

impl Scene {
    /// Checks that every number is finite, every index leads somewhere and no limit is passed.
    /// Degenerate shapes are valid: the renderer skips them.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.camera.validate()?;
        self.settings.validate()?;
        self.world.validate()?;
        self.lights.iter().try_for_each(Light::validate)?;
        self.materials.iter().try_for_each(Material::validate)?;
        self.textures.iter().try_for_each(Texture::validate)?;
        let known = self
            .materials
            .iter()
            .flat_map(Material::textures)
            .flatten()
            .all(|id| (id.0 as usize) < self.textures.len());
        ensure!(known, "a material refers to a texture that the scene lacks");
        ObjectCheck { materials: self.materials.len(), heights: HashMap::new() }.all(
            &self.objects,
            0,
            false,
        )?;
        let shapes = self.census().total();
        ensure!(shapes <= limits::SHAPES, "{shapes} shapes are past the limit of {}", limits::SHAPES);
        Ok(())
    }
}

impl Camera {
    /// Checks that the camera has a frame to look through.
    pub fn validate(&self) -> Result<(), Invalid> {
        let vectors = [self.position, self.forward, self.right, self.up];
        ensure!(vectors.iter().all(is_point) && is_length(self.lens_radius), "the camera is out of range");
        let [_, forward, right, up] = vectors.map(DVec3::normalize_or_zero);
        ensure!(forward != DVec3::ZERO, "the camera looks at the point where it stands");
        ensure!(forward.dot(right.cross(up)).abs() > 1e-12, "the camera's field of view is empty");
        Ok(())
    }
}

impl Size {
    /// Checks that a picture of this size is neither empty nor past the limits.
    pub fn validate(self) -> Result<(), Invalid> {
        ensure!(self.area() > 0, "a picture of {self} has no pixels");
        ensure!(
            self.width.max(self.height) <= limits::SIDE && self.area() <= limits::PIXELS,
            "a picture of {self} is past the limit of {} pixels a side and {} in all",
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
        ensure!(self.depth <= limits::DEPTH, "depth {} is past the limit of {}", self.depth, limits::DEPTH);
        Ok(())
    }
}

impl World {
    fn validate(&self) -> Result<(), Invalid> {
        let colors = [self.ambient, self.sky.zenith, self.sky.horizon, self.sky.ground];
        ensure!(
            colors.into_iter().all(is_color) && is_direction(&self.sky.up),
            "the sky or the ambient light is out of range"
        );
        ensure!(
            is_length(self.occlusion) && is_ior(self.ior),
            "the occlusion distance or the air's index is out of range"
        );
        Ok(())
    }
}

impl Light {
    fn validate(&self) -> Result<(), Invalid> {
        let is_placed = match self.emitter {
            Emitter::Sphere { center, radius } => is_point(&center) && is_length(radius),
            Emitter::Rectangle { center, edges } => is_point(&center) && edges.iter().all(is_point),
            Emitter::Distant { direction, spread } => {
                is_direction(&direction) && (0.0..=90.0).contains(&spread)
            }
        };
        ensure!(is_placed, "a light's place or size is out of range");
        let is_aimed = |it: crate::Spot| {
            is_direction(&it.direction) && (0.0..=it.outer).contains(&it.inner) && it.outer <= 180.0
        };
        ensure!(self.spot.is_none_or(is_aimed), "a spot light's direction or angles are out of range");
        ensure!(is_color(self.color), "a light's colour is out of range");
        let terms = [self.falloff.constant, self.falloff.linear, self.falloff.quadratic];
        ensure!(terms.into_iter().all(is_length), "a light's falloff is negative or out of range");
        Ok(())
    }
}

impl Material {
    fn validate(&self) -> Result<(), Invalid> {
        let weights = Color::new(self.ambient, self.diffuse, self.shininess);
        let (blurs, odd) = (
            Color::new(self.fuzz, self.frost, self.bump.map_or(0.0, |it| it.strength)),
            self.checker.map_or(self.color, |it| it.color),
        );
        let colors = [
            self.color,
            odd,
            weights,
            blurs,
            self.specular,
            self.emission,
            self.reflect,
            self.transmit,
            self.tint,
        ];
        let lengths = [self.tint_distance, self.checker.map_or(1.0, |it| it.size)];
        ensure!(
            lengths.into_iter().all(|it| it > 0.0 && is_length(it)),
            "a tint's distance and a checker's size must be above 0"
        );
        ensure!(colors.into_iter().all(is_color), "a material's colour or weight is out of range");
        ensure!(self.shininess >= 0.0, "a material's shininess is negative");
        ensure!(is_ior(self.ior), "an index of refraction must be above 0");
        Ok(())
    }
}

impl Texture {
    fn validate(&self) -> Result<(), Invalid> {
        ensure!(
            is_transform(&self.transform) && self.transform.inverse().is_finite(),
            "a texture's transform is flat or out of range"
        );
        match &self.pattern {
            Pattern::Image(map) => {
                let (size, pixels) = (map.image.size, map.image.pixels.len());
                ensure!(
                    pixels > 0 && size.area() == pixels as u64,
                    "a texture of {size} has {pixels} pixels"
                );
                ensure!(is_color(map.repeat.extend(0.0)), "a texture's repeat is out of range");
            }
            Pattern::Solid(solid) => {
                let in_range = solid
                    .ramp
                    .iter()
                    .all(|&(at, color)| is_color(color) && is_color(Color::new(at, solid.turbulence, 0.0)));
                ensure!(
                    in_range && !solid.ramp.is_empty() && solid.ramp.is_sorted_by_key(|stop| stop.0),
                    "a texture's ramp is empty, out of order or out of range"
                );
            }
        }
        Ok(())
    }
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
                for (name, count) in
                    [("normals", mesh.normals.len()), ("uvs", mesh.uvs.len()), ("colours", mesh.colors.len())]
                {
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
