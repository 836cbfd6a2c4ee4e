//! The checks that stand between a scene, however it was made, and the renderer.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{Antialias, Camera, Color, Light, Material, Object, PerItem, Scene, Settings, Shape, Size};

/// The most that a scene may ask for.
pub mod limits {
    /// Pixels along either side of a picture.
    pub const SIDE: u32 = 65_535;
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

fn is_transform(transform: &DAffine3) -> bool {
    transform.to_cols_array().iter().all(|entry| is_length(entry.abs()))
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
        ensure!(is_color(self.ambient), "the ambient light is out of range");
        ensure!(is_color(self.background), "the background is out of range");
        self.lights.iter().try_for_each(Light::validate)?;
        self.materials.iter().try_for_each(Material::validate)?;
        ObjectCheck { materials: self.materials.len(), heights: HashMap::new() }.all(&self.objects, 0)?;
        let shapes = self.census().total();
        ensure!(shapes <= limits::SHAPES, "{shapes} shapes are past the limit of {}", limits::SHAPES);
        Ok(())
    }
}

impl Camera {
    /// Checks that the camera has a frame to look through.
    pub fn validate(&self) -> Result<(), Invalid> {
        let vectors = [self.position, self.forward, self.right, self.up];
        ensure!(vectors.iter().all(is_point), "the camera is out of range");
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

impl Light {
    fn validate(&self) -> Result<(), Invalid> {
        ensure!(is_point(&self.position), "a light's position is out of range");
        ensure!(is_color(self.color), "a light's colour is out of range");
        let terms = [self.falloff.constant, self.falloff.linear, self.falloff.quadratic];
        ensure!(terms.into_iter().all(is_length), "a light's falloff is negative or out of range");
        Ok(())
    }
}

impl Material {
    fn validate(&self) -> Result<(), Invalid> {
        let weights = Color::new(self.ambient, self.diffuse, self.shininess);
        let colors = [self.color, weights, self.specular, self.reflect, self.transmit];
        ensure!(colors.into_iter().all(is_color), "a material's colour or weight is out of range");
        ensure!(self.shininess >= 0.0, "a material's shininess is negative");
        ensure!(self.ior > 0.0 && self.ior <= limits::WEIGHT, "an index of refraction must be above 0");
        Ok(())
    }
}

struct ObjectCheck {
    materials: usize,
    /// The levels of nesting in each shared object already checked, so that none is checked twice.
    heights: HashMap<*const Object, usize>,
}

impl ObjectCheck {
    /// Checks objects that lie `depth` levels down, and returns how many levels they hold.
    fn all(&mut self, objects: &[Object], depth: usize) -> Result<usize, Invalid> {
        objects.iter().try_fold(0, |height, object| Ok(height.max(self.one(object, depth)?)))
    }

    fn one(&mut self, object: &Object, depth: usize) -> Result<usize, Invalid> {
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
        let below = match &object.shape {
            Shape::Group(members) => self.all(members, depth + 1)?,
            Shape::Instances(instances) => self.shared(&instances.object, depth + 1)?,
            _ => 0,
        };
        if depth + below >= limits::NESTING { Err(too_deep()) } else { Ok(below + 1) }
    }

    fn shared(&mut self, object: &Arc<Object>, depth: usize) -> Result<usize, Invalid> {
        if let Some(&height) = self.heights.get(&Arc::as_ptr(object)) {
            return Ok(height);
        }
        let height = self.one(object, depth)?;
        self.heights.insert(Arc::as_ptr(object), height);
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
            Self::Cones(cones) => {
                every(cones, |it| it.ends.iter().all(is_point) && it.radii.into_iter().all(is_length))
            }
            Self::Mesh(mesh) => {
                let (vertices, normals) = (mesh.vertices.len(), mesh.normals.len());
                ensure!(
                    normals == 0 || normals == vertices,
                    "a mesh has {normals} normals for {vertices} vertices"
                );
                let known = every(&mesh.triangles, |it| it.iter().all(|&at| (at as usize) < vertices));
                ensure!(known, "a triangle refers to a vertex past the mesh's {vertices}");
                every(&mesh.vertices, is_point) && every(&mesh.normals, is_point)
            }
            Self::Instances(instances) => every(&instances.placements, is_transform),
            Self::Group(_) => true,
        };
        ensure!(
            in_range,
            "a shape has a negative radius, or a number that is not finite or past {:e}",
            limits::COORDINATE
        );
        Ok(())
    }
}
