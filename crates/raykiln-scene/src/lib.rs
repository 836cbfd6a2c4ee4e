//! What there is to draw, as plain data.
//!
//! Readers resolve every convention of their format into explicit values here, and the renderer
//! obeys them. Geometry is `f64`; colours and material weights are `f32`.

mod camera;
mod light;
mod material;
mod mesh;
mod object;
mod picture;
mod settings;
mod shape;
mod validate;

pub use camera::{Camera, Framing};
pub use light::{Falloff, Light};
pub use material::{Material, MaterialId};
pub use mesh::{Mesh, Triangulator};
pub use object::{Census, Object, PerItem, Source};
pub use picture::{Picture, Pixels};
pub use settings::{Antialias, Settings, Size};
pub use shape::{Cone, Instances, Shape, Sphere};
pub use validate::{Invalid, limits};

/// Red, green and blue, where 1 is full brightness.
pub type Color = glam::Vec3;

/// Everything that decides a picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The point of view.
    pub camera: Camera,
    /// The light sources.
    pub lights: Vec<Light>,
    /// Light that reaches every surface.
    pub ambient: Color,
    /// What a ray sees when it hits nothing.
    pub background: Color,
    /// The materials that objects refer to.
    pub materials: Vec<Material>,
    /// The things to draw.
    pub objects: Vec<Object>,
    /// How to draw them.
    pub settings: Settings,
}

impl Scene {
    /// Adds a material and returns the id by which objects refer to it.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }

    /// Counts the shapes. Shared geometry counts once.
    pub fn census(&self) -> Census {
        Census::of(&self.objects)
    }
}
