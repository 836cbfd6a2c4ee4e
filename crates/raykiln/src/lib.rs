//! A fast CPU ray tracer.
//!
//! Build a scene, render it and read its pixels:
//!
//! ```
//! use raykiln::{Color, Light, Material, Object, Scene, Sphere, glam::dvec3};
//!
//! let mut scene = Scene::default();
//! let red = scene.add_material(Material::matte(Color::new(1.0, 0.0, 0.0)));
//! scene.objects.push(Object::new(Sphere { center: dvec3(0.0, 0.0, 0.0), radius: 1.0 }).with_material(red));
//! scene.lights.push(Light::point(dvec3(0.0, 0.0, 9.0), Color::ONE));
//! let image = raykiln::render(&scene)?;
//! assert_eq!(image.pixel(400, 300), Some([1.0, 0.0, 0.0]));
//! # Ok::<(), raykiln::RenderError>(())
//! ```
//!
//! Or load a scene and save its image:
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let (input, output) = ("../../examples/cage.view", folder.path().join("cage.png"));
//! let scene = raykiln::load(input)?.scene;
//! raykiln::save(&raykiln::render(&scene)?, output)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Use [`Prepared`] to render several views of one scene, report progress, cancel a render or get
//! floating-point pixels. Use [`render_to_file()`] to write a large image without holding it in memory. All
//! work runs on the current [rayon](https://docs.rs/rayon) pool.

// The command-line program uses only the library's public API, under the crate's public name.
#[cfg(feature = "cli")]
extern crate self as raykiln;

mod animation;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod interior_lights;
mod load;
mod orbit;
mod overrides;
mod render_to_file;

pub use animation::{AnimatedScene, SceneFrame};
/// Vectors and matrices.
pub use glam;
pub use load::{load, load_pov, load_with};
pub use orbit::Orbit;
pub use overrides::Overrides;
pub use raykiln_formats::{
    Animation, Array, AutoCamera, CameraLights, Comparison, Diagnostic, Format, Frame, ImageFormat, Label,
    Labels, LoadOptions, Loaded, Metadata, MovieFormat, NativeFiles, Notation, Numbers, Output, PlacedCamera,
    Pose, Severity, Stage, Staged, Writer, camera_document, camera_table, load_picture, merge, point_radius,
    save, save_new, save_scene, schema,
};
pub use raykiln_pov::{Gamma, Job as PovJob, PovOptions};
pub use raykiln_render::*;
pub use raykiln_scene::*;
pub use render_to_file::{Destination, RenderedFile, SaveError, render_to_file};

/// Renders a scene with its own camera and settings.
pub fn render(scene: &Scene) -> Result<Picture, RenderError> {
    let mut prepared = Prepared::without_hierarchy(scene)?;
    prepared.build_hierarchy_for(&scene.camera, &scene.settings);
    Ok(prepared.render(&scene.camera, &scene.settings, &Options::default())?.picture)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct LibraryPage;
