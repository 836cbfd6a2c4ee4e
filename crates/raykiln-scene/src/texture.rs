//! Colours that vary over a surface: pictures, and solid patterns.

use std::sync::Arc;

use glam::{DAffine3, Vec2};

use crate::{Color, Encoding, Image, ImageMap, Mapping, MaterialId, Pigment, Recipe, TextureId, Tilt, Wrap};

/// A pattern, placed in the coordinates of the object that names its material.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What it looks like.
    pub pattern: Pattern,
    /// From its own coordinates to the object's or, for [`Mapping::Uv`], to `(u, v, 0)`.
    pub transform: DAffine3,
}

impl Texture {
    /// Puts it at the end of a scene's list, and returns its place.
    pub fn add_to(self, textures: &mut Vec<Self>) -> TextureId {
        textures.push(self);
        TextureId(textures.len() as u32 - 1)
    }

    /// One that changes nothing. As a cutout, it leaves the alphas of vertices as they are.
    pub fn white() -> Self {
        let map = ImageMap {
            image: Arc::new(Image::white()),
            encoding: Encoding::Linear,
            mapping: Mapping::Planar,
            is_stretched: false,
            repeat: Vec2::ONE,
            wrap: [Wrap::Tile; 2],
            is_smooth: true,
        };
        Self { pattern: Pattern::Image(map), transform: DAffine3::IDENTITY }
    }
}

/// What a texture looks like, in its own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// A picture.
    Image(ImageMap),
    /// A colour for every point of space.
    Solid(Solid),
    /// Colours that may be clear. Only for a material's `texture`, or the sky.
    Pigment(Pigment),
    /// Tilts of the normal. Only for a bump, whose kind it overrides.
    Relief(Recipe<Tilt>),
    /// Other materials, which stand in for that whose `texture` this is, but for its interior. Their own
    /// patterns lie in the recipe's warped coordinates.
    Blend(Recipe<MaterialId>),
}

/// A number from 0 to 1 at every point, coloured by a ramp.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    /// How the number varies.
    pub grain: Grain,
    /// How much noise disturbs it: 1 is natural.
    pub turbulence: f32,
    /// Colours at rising numbers, blended between. Not empty.
    pub ramp: Vec<(f32, Color)>,
}

/// The kinds of solid pattern. The features of each are about one unit across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Growth rings and fibres along the x axis: 0 in early wood, 1 in late.
    Wood,
    /// Stone at 0, with veins at 1.
    Marble,
    /// Clouds about 0.5.
    Noise,
}

impl Solid {
    /// A grain in its natural colours, for a picture with this encoding.
    pub fn natural(grain: Grain, encoding: Encoding) -> Self {
        let stops: &[(f32, [u8; 3])] = match grain {
            Grain::Wood => &[(0.0, [205, 155, 98]), (0.55, [170, 113, 62]), (1.0, [92, 52, 26])],
            Grain::Marble => &[
                (0.0, [238, 236, 230]),
                (0.35, [208, 208, 208]),
                (0.7, [140, 143, 150]),
                (1.0, [66, 68, 78]),
            ],
            Grain::Noise => &[(0.0, [0; 3]), (1.0, [255; 3])],
        };
        let light = |bytes: [u8; 3]| bytes.map(|byte| encoding.decode(f32::from(byte) / 255.0)).into();
        Self { grain, turbulence: 1.0, ramp: stops.iter().map(|&(at, bytes)| (at, light(bytes))).collect() }
    }
}

/// A texture that tilts the normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bump {
    /// The texture.
    pub texture: TextureId,
    /// How its colour is read.
    pub kind: BumpKind,
    /// See [`BumpKind`].
    pub strength: f32,
}

/// How a bump's colour is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BumpKind {
    /// As a height. White stands `strength` times the texture's unit, or a picture's side, above black.
    Height,
    /// As a normal, with red along `u`, green along `v` and blue outward; `strength` scales its tilt.
    Normal,
    /// As a vector from -`strength` to `strength` along each of the scene's axes, added to the normal.
    Offset,
}
