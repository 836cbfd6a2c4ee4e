//! The choices about a picture that are not about what it shows.

use std::fmt;

/// How a scene is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The size of the picture.
    pub size: Size,
    /// Where eye rays go within a pixel.
    pub antialias: Antialias,
    /// How many bounces may follow the eye ray.
    pub depth: u32,
    /// Whether surfaces block light.
    pub shadows: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: Size::new(512, 512), antialias: Antialias::Uniform(1), depth: 4, shadows: true }
    }
}

/// Where eye rays go within a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Antialias {
    /// This many stratified samples in every pixel. A lone one goes through the centre.
    Uniform(u32),
    /// Up to this many, spent where neighbouring pixels differ.
    Adaptive(u32),
    /// The pixel's corners; where they differ it is split in four, up to this many times.
    Subdivide(u32),
}

/// A width and height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Width over height.
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
