//! Environments: surroundings that light a scene. Each becomes a layer of the world's dome, and perhaps a sun.
//!
//! An environment has its own coordinates, in which y is up and +z is the front.

mod daylight;
mod map;
mod studio;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, dvec3};

pub use self::daylight::Daylight;
use crate::{
    Camera, Color, ColorLeaf, Emitter, Encoding, Image, ImageTexture, Integrator, Light, Mapping, Node,
    Scene, Texture, Wrap, limits, upright,
};

/// Surroundings that light a scene and are its background.
///
/// ```
/// use raykiln_scene::{Environment, Scene, Surroundings};
///
/// let mut scene = Scene::default();
/// scene.set_environment(&Environment { rotation: 30.0, ..Surroundings::Studio.into() });
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// What surrounds the scene.
    pub surroundings: Surroundings,
    /// The up direction. The front is +z after the shortest turn that takes +y there, so it is -y if z is up.
    pub up: DVec3,
    /// A turn about `up` in degrees, counterclockwise as seen from above.
    pub rotation: f64,
    /// A factor of all the light.
    pub intensity: f32,
}

/// The source of an [`Environment`].
#[derive(Clone, Debug, PartialEq)]
pub enum Surroundings {
    /// An equirectangular map with its center toward the front, and its transfer function if it holds bytes.
    Map(Arc<Image>, Encoding),
    /// A gray backdrop with a key light, a fill light and a rim light. It is turned to suit the camera.
    Studio,
    /// The sun and a clear sky, above gray ground.
    Daylight(Daylight),
}

/// The parts of a scene that an [`Environment`] stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// A layer for [`World::dome`](crate::World::dome).
    pub map: Texture,
    /// The sun of [`Surroundings::Daylight`], which is not in the map.
    pub sun: Option<Light>,
    /// The map's mean radiance. As ambient light, it gives the Whitted integrator about the path tracer's exposure.
    pub ambient: Color,
}

impl From<Surroundings> for Environment {
    /// An environment with y up, at its own orientation and strength.
    fn from(surroundings: Surroundings) -> Self {
        Self { surroundings, up: DVec3::Y, rotation: 0.0, intensity: 1.0 }
    }
}

impl Environment {
    /// Generates the map and the sun. The camera orients the studio, and a sun that has no azimuth.
    pub fn lighting(&self, camera: &Camera) -> Lighting {
        let viewer = Self::viewer_azimuth(camera, self.up);
        let (image, encoding, azimuth, sun) = match &self.surroundings {
            Surroundings::Map(image, encoding) => (Arc::clone(image), *encoding, 0.0, None),
            Surroundings::Studio => (studio::map().into(), Encoding::Linear, viewer, None),
            Surroundings::Daylight(daylight) => {
                let (image, sun) = daylight.generate();
                let azimuth = daylight.azimuth.unwrap_or(viewer + Daylight::AZIMUTH_FROM_VIEWER);
                (image.into(), Encoding::Linear, azimuth, Some(sun))
            }
        };
        let turn = upright(self.up) * crate::rotation(DVec3::Y * (azimuth + self.rotation));
        let scaled = |color: Color| (color * self.intensity).min(Color::splat(limits::WEIGHT));
        let ambient = scaled(map::mean(&image, encoding));
        let image = ImageTexture {
            wrap: [Wrap::Tile, Wrap::Clamp],
            ..ImageTexture::new(image, encoding, Mapping::Spherical)
        };
        let leaf = ColorLeaf { image: Some(image), ..ColorLeaf::new(Color::splat(self.intensity)) };
        // The spherical mapping is made to be seen from outside.
        let mirror = DMat3::from_diagonal(dvec3(-1.0, 1.0, 1.0));
        let sun = sun.map(|(toward, color)| {
            Light::new(
                Emitter::Distant { direction: turn * -toward, spread: Daylight::SUN_SPREAD },
                scaled(color),
            )
        });
        Lighting {
            map: Texture { transform: DAffine3::from_mat3(turn * mirror), ..Node::Leaf(leaf).into() },
            sun,
            ambient,
        }
    }

    pub(crate) fn viewer_azimuth(camera: &Camera, up: DVec3) -> f64 {
        // A camera that looks straight down has its back toward the bottom of its image.
        let back = -camera.forward.normalize_or_zero() - camera.up.normalize_or_zero() * 1e-6;
        Self::angles(back, up)[1]
    }

    /// The elevation and the azimuth of a direction in degrees, as [`Daylight`] measures them.
    pub fn angles(direction: DVec3, up: DVec3) -> [f64; 2] {
        let DVec3 { x, y, z } = upright(up).transpose() * direction;
        [y.atan2(x.hypot(z)), x.atan2(z)].map(f64::to_degrees)
    }
}

impl Scene {
    /// Lights the scene by an environment: replaces the dome, the background and the ambient light, adds any sun to the lights, and
    /// selects the path tracer. Set the camera first.
    pub fn set_environment(&mut self, environment: &Environment) {
        let Lighting { map, sun, ambient } = environment.lighting(&self.camera);
        (self.world.dome, self.world.background, self.world.ambient) = (vec![map], None, ambient);
        self.lights.extend(sun);
        self.settings = self.settings.with_integrator(Integrator::Path);
    }
}
