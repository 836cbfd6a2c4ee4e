//! Image textures, and their mappings onto surfaces.

use std::sync::Arc;

use glam::Vec2;

use crate::validate::{are_weights, ensure};
use crate::{Encoding, Invalid, Pixels, Size};

/// The texels of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The width and the height.
    pub size: Size,
    /// Rows of red, green and blue, from the top left. Floats are always linear, and may exceed 1.
    pub pixels: Pixels,
}

/// An image that spans `u` and `v` from 0 to 1, starting at its lower left corner.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageTexture {
    /// The colors.
    pub image: Arc<Image>,
    /// The opacity, as a gray image.
    pub alpha: Option<Arc<Image>>,
    /// The transfer function of the colors, if they are bytes.
    pub encoding: Encoding,
    /// The power that the decoded colors are raised to.
    pub gamma: f32,
    /// How a point gives `u` and `v`.
    pub mapping: Mapping,
    /// How the mapping adapts to each object. This applies only where the image is a texture's root node.
    pub fit: Option<Fit>,
    /// The factors of `u` and `v`.
    pub repeat: Vec2,
    /// The wrap modes along `u` and `v`.
    pub wrap: [Wrap; 2],
    /// Whether the texture is transparent outside the image, whatever the wrap modes.
    pub has_border: bool,
    /// Whether magnification is bilinear, and not nearest-neighbor.
    pub is_smooth: bool,
}

/// How a point gives the `u` and `v` of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// With a [`Fit`]: `Uv` for a mesh that has texture coordinates, `Spherical` for a sphere, `Cylindrical` for a
    /// cylinder or a cone, and otherwise `Box`. Without one: `Planar`.
    Auto,
    /// `x + 0.5` and `y + 0.5`.
    Planar,
    /// As `Planar`, along the axis that the surface faces most.
    Box,
    /// Longitude and latitude about the y axis, with the center of the image toward +z.
    Spherical,
    /// The same longitude, and `y + 0.5`.
    Cylindrical,
    /// With a [`Fit`]: a mesh's texture coordinates. Without one: `x` and `y`.
    Uv,
    /// As `Uv`, with a mesh's second set of texture coordinates if it has one.
    SecondUv,
}

impl Mapping {
    /// Returns true for either set of texture coordinates.
    #[inline]
    pub fn is_uv(self) -> bool {
        matches!(self, Self::Uv | Self::SecondUv)
    }
}

/// How an image's mapping adapts to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The image keeps its size, except that a whole number of tiles goes around a sphere or a cylinder.
    Tile,
    /// The unit cube around the texture's origin is stretched to the object's bounding box.
    Stretch,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image repeats.
    Tile,
    /// The image repeats, and every other copy is mirrored.
    Mirror,
    /// The texels at the edge continue.
    Clamp,
}

impl Image {
    /// One white texel.
    pub fn white() -> Self {
        Self { size: Size::new(1, 1), pixels: Pixels::Bytes(vec![255; 3]) }
    }
}

impl ImageTexture {
    /// An opaque, smooth, tiled image with no fit.
    pub fn new(image: Arc<Image>, encoding: Encoding, mapping: Mapping) -> Self {
        Self {
            image,
            alpha: None,
            encoding,
            gamma: 1.0,
            mapping,
            fit: None,
            repeat: Vec2::ONE,
            wrap: [Wrap::Tile; 2],
            has_border: false,
            is_smooth: true,
        }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        ensure!(self.gamma > 0.0 && are_weights(&[self.gamma]), "an image's gamma must be above 0");
        ensure!(are_weights(&self.repeat.to_array()), "a texture's repeat is out of range");
        for Image { size, pixels } in self.alpha.as_deref().into_iter().chain([&*self.image]) {
            let count = match pixels {
                Pixels::Bytes(bytes) => bytes.len(),
                Pixels::Shorts(_) => return Err(Invalid("a texture must hold bytes or floats".into())),
                Pixels::Floats(floats) => floats.len(),
            };
            let is_whole = count > 0 && size.area().checked_mul(3) == Some(count as u64);
            ensure!(is_whole, "a texture of {size} has {count} values, and needs three for each pixel");
        }
        Ok(())
    }
}
