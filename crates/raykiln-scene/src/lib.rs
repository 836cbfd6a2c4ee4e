//! The scene description, as plain data.
//!
//! Readers turn every convention of their format into explicit values, so the renderer knows nothing of
//! formats. Geometry is `f64`; colors and material weights are `f32`.

mod bounds;
mod camera;
mod environment;
mod item_color;
mod light;
mod material;
mod mesh;
mod object;
mod orient;
mod pass;
mod picture;
mod settings;
mod shape;
mod shard;
mod smooth;
mod studio;
mod support;
mod survey;
mod texture;
mod tone_map;
mod topology;
mod transform;
mod transport;
mod validate;
mod world;

pub use bounds::Bounds;
pub use camera::{Camera, Framing, Projection};
pub use environment::{Daylight, Environment, Lighting, Surroundings};
pub use item_color::ItemColor;
pub use light::{Emitter, Falloff, Light, Shadow, Spot};
pub use material::*;
pub use mesh::{ExtraAttributes, Mesh, Triangulator};
pub use object::{Census, Clip, Object, PerItem, Source};
pub use pass::{Layers, Pass};
pub use picture::{Picture, Pixels};
pub use settings::{Antialias, Encoding, Engine, Integrator, Outline, Settings, Size};
pub use shape::*;
pub use shard::Shard;
pub use support::support;
pub use survey::Survey;
pub use texture::*;
pub use tone_map::ToneMap;
pub use transform::{Similarity, rotation, upright};
pub use transport::Transport;
pub use validate::{Invalid, limits};
pub use world::{DepthCue, Fog, Ground, Sky, World};

/// Linear RGB, where 1 is full brightness.
pub type Color = glam::Vec3;

/// Everything that determines an image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The camera.
    pub camera: Camera,
    /// The light sources.
    pub lights: Vec<Light>,
    /// The sky, the fog and the ambient light.
    pub world: World,
    /// The materials that objects refer to.
    pub materials: Vec<Material>,
    /// The objects.
    pub objects: Vec<Object>,
    /// The render settings.
    pub settings: Settings,
}

impl Scene {
    /// Adds a material and returns the id by which objects refer to it.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }

    /// Every object, with its members and clips, in no particular order. A shared object comes only once.
    pub fn distinct_objects(&self) -> impl Iterator<Item = &Object> {
        object::distinct(&self.objects)
    }

    /// Counts the shapes. Shared geometry counts once.
    pub fn census(&self) -> Census {
        Census::of(&self.objects)
    }
}
