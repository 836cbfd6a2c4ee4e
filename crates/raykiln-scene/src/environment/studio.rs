//! A photographer's studio, for a camera on the +z side.

use glam::{Vec2, Vec3, vec2};

use super::map::{self, smoothstep};
use crate::{Color, Image};

/// A rectangular light that faces the origin from a distance of 1.
struct Softbox {
    center: Vec3,
    /// The horizontal and vertical axes, each divided by the half-length of its side.
    axes: [Vec3; 2],
    radiance: f32,
}

impl Softbox {
    fn new(elevation: f32, azimuth: f32, size: Vec2, radiance: f32) -> Self {
        let center = map::direction(elevation, azimuth);
        let across = Vec3::Y.cross(center).normalize();
        Self { center, axes: [across * 2.0 / size.x, center.cross(across) * 2.0 / size.y], radiance }
    }

    fn radiance(&self, direction: Vec3) -> f32 {
        let cosine = direction.dot(self.center);
        let offset = Vec2::from(self.axes.map(|axis| axis.dot(direction).abs()));
        if offset.max_element() >= cosine {
            return 0.0;
        }
        // The cloth is brightest in the middle, and its edges are blurred over several texels.
        let offset = offset / cosine;
        let edge = |offset: f32, axis: Vec3| smoothstep(1.0, 1.0 - 0.05 * axis.length(), offset);
        self.radiance
            * (1.0 - 0.2 * offset.length_squared())
            * edge(offset.x, self.axes[0])
            * edge(offset.y, self.axes[1])
    }
}

/// The walls and the floor. They are brightest behind the subject, which separates it from the background. They
/// darken toward the nadir and the ceiling, which gives polished metal its contrast.
fn backdrop(direction: Vec3) -> f32 {
    let floor = 0.14 + 0.2 * smoothstep(-1.0, -0.1, direction.y);
    let walls = floor - 0.24 * smoothstep(-0.1, 0.6, direction.y);
    let pool = smoothstep(0.2, 1.1, direction.dot(Vec3::new(0.0, -0.2, -0.98)));
    walls + 0.14 * pool * pool
}

/// The studio's map. A white, diffuse surface that faces the key light has a radiance just below 0.9.
pub fn map() -> Image {
    let key = Softbox::new(42.0, -48.0, vec2(0.95, 0.8), 4.4);
    let fill = Softbox::new(15.0, 62.0, vec2(0.8, 1.0), 1.1);
    let rim = Softbox::new(38.0, 135.0, vec2(0.24, 1.0), 6.0);
    let lights = [key, fill, rim];
    map::paint(|direction| {
        Color::splat(backdrop(direction) + lights.iter().map(|light| light.radiance(direction)).sum::<f32>())
    })
}
