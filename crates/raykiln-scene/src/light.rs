//! Light sources.

use glam::DVec3;

use crate::Color;

/// A point that shines in every direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: DVec3,
    /// Its colour and strength.
    pub color: Color,
    /// How it dims with distance.
    pub falloff: Falloff,
}

impl Light {
    /// A light that does not dim with distance.
    pub fn point(position: DVec3, color: Color) -> Self {
        Self { position, color, falloff: Falloff::NONE }
    }
}

/// At distance `d`, a light is scaled by `min(1, 1 / (constant + linear * d + quadratic * d²))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    /// The term that does not depend on distance.
    pub constant: f64,
    /// The weight of the distance.
    pub linear: f64,
    /// The weight of the squared distance.
    pub quadratic: f64,
}

impl Falloff {
    /// Equally bright at any distance.
    pub const NONE: Self = Self { constant: 1.0, linear: 0.0, quadratic: 0.0 };
}
