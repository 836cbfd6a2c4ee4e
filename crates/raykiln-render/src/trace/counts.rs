//! A tally of rays.

use std::ops::Add;

/// How many rays of each kind were traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera.
    pub eye: u64,
    /// Those from the camera that hit something.
    pub eye_hit: u64,
    /// Mirrored.
    pub reflect: u64,
    /// Refracted.
    pub refract: u64,
    /// Toward lights.
    pub shadow: u64,
}

impl RayCounts {
    /// Rays of every kind.
    pub fn total(&self) -> u64 {
        self.eye + self.reflect + self.refract + self.shadow
    }
}

impl Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            eye: self.eye + other.eye,
            eye_hit: self.eye_hit + other.eye_hit,
            reflect: self.reflect + other.reflect,
            refract: self.refract + other.refract,
            shadow: self.shadow + other.shadow,
        }
    }
}
