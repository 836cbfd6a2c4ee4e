//! What surrounds the objects.

use glam::DVec3;

use crate::Color;

/// The sky, the air and the light that comes from all around.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct World {
    /// What a ray sees when it hits nothing.
    pub sky: Sky,
    /// Light that reaches every surface.
    pub ambient: Color,
    /// Surfaces within this distance block ambient light. At 0 none does.
    pub occlusion: f64,
    /// The index of refraction outside all glass.
    pub ior: f32,
}

impl World {
    /// A plain background and ambient light, in a vacuum.
    pub const fn plain(background: Color, ambient: Color) -> Self {
        Self { sky: Sky::plain(background), ambient, occlusion: 0.0, ior: 1.0 }
    }
}

impl Default for World {
    /// Darkness.
    fn default() -> Self {
        Self::plain(Color::ZERO, Color::ZERO)
    }
}

/// A colour for every direction, blended by the sine of its angle above or below the horizon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: Color,
    /// Level.
    pub horizon: Color,
    /// Straight down.
    pub ground: Color,
    /// Which way is up.
    pub up: DVec3,
}

impl Sky {
    /// One colour all round.
    pub const fn plain(color: Color) -> Self {
        Self { zenith: color, horizon: color, ground: color, up: DVec3::Y }
    }

    /// Whether it is one colour all round.
    pub fn is_plain(&self) -> bool {
        self.zenith == self.horizon && self.ground == self.horizon
    }
}
