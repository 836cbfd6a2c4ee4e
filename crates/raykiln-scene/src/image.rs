//! Pictures, and how they lie on a surface.

use std::sync::Arc;

use glam::Vec2;

use crate::{Encoding, Size};

/// A picture's pixels: rows of red, green and blue, from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its width and height.
    pub size: Size,
    /// Its pixels.
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    /// One white pixel.
    pub fn white() -> Self {
        Self { size: Size::new(1, 1), pixels: vec![[255; 3]] }
    }
}

/// A picture that spans `u` and `v` from 0 to 1, from its lower left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageMap {
    /// The picture.
    pub image: Arc<Image>,
    /// What its bytes mean.
    pub encoding: Encoding,
    /// How a point gives `u` and `v`.
    pub mapping: Mapping,
    /// Whether the cube of side 1 about the texture's origin is first fitted to the object's box.
    pub is_stretched: bool,
    /// Multiplies `u` and `v`.
    pub repeat: Vec2,
    /// What lies beyond its sides, and beyond its top and bottom.
    pub wrap: [Wrap; 2],
    /// Whether it blends between its pixels where they are seen enlarged.
    pub is_smooth: bool,
}

/// How a point gives the `u` and `v` of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// Whichever suits the object: `Uv` for a mesh that has them, `Spherical` for a sphere,
    /// `Cylindrical` for a cylinder or a cone, and otherwise `Box`.
    Auto,
    /// `x + 0.5` and `y + 0.5`.
    Planar,
    /// As `Planar`, along whichever axis the surface faces most.
    Box,
    /// Longitude and latitude about the y axis, with the picture's middle toward +z.
    Spherical,
    /// That longitude, and `y + 0.5`.
    Cylindrical,
    /// A mesh's own.
    Uv,
}

/// What lies beyond a picture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The picture again.
    Tile,
    /// Its mirror image.
    Mirror,
    /// The colour of the edge.
    Clamp,
}
