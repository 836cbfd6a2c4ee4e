//! Procedural patterns, and the warps of their domain.
//!
//! These types are also keys of the native format, so their comments appear in its schema.

use glam::{DAffine3, Vec3};
use serde::{Deserialize, Serialize};

use crate::validate::{are_weights, ensure, is_color, is_invertible};
use crate::{Color, Encoding, Invalid};

/// A scalar function of space, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// The basic function.
    #[serde(rename = "figure")]
    pub kind: PatternKind,
    /// A factor of that function, whose fractional part is then taken. 1 by default. `bricks`, `checker`, `cubes`, `hexagons`
    /// and `side` ignore the frequency, the phase and the wave.
    #[serde(default = "one")]
    pub frequency: f32,
    /// An offset that is added before the fractional part is taken.
    #[serde(default)]
    pub phase: f32,
    /// The waveform that the fractional part is mapped through.
    #[serde(default)]
    pub wave: Wave,
}

fn one() -> f32 {
    1.0
}

impl From<PatternKind> for Pattern {
    fn from(kind: PatternKind) -> Self {
        Self { kind, frequency: 1.0, phase: 0.0, wave: Wave::Ramp }
    }
}

/// The basic function of a pattern. Most have features about one unit across.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum PatternKind {
    /// Swirling bands along z, disturbed by the x of a turbulence.
    Agate(Turbulence),
    /// Falls from 1 at the origin to 0 on the cube around it.
    Boxed,
    /// 0 in the mortar and 1 in the bricks. It takes a brick's three sides and the mortar's thickness.
    Bricks([f32; 4]),
    /// As `clouds`, but it perturbs a normal by vector noise and not by its slope.
    Bumps(f32),
    /// One random value in each unit cube.
    Cells,
    /// 0 and 1 in alternate unit cubes. A face that lies between two has the value of that with the higher coordinates.
    Checker,
    /// Smooth noise around 0.5, with this contrast.
    Clouds(f32),
    /// Worley noise, with these weights for the distances to the three nearest points.
    Crackle([f32; 3]),
    /// As `checker`, but with softer edges. A face that lies between two cubes has the value of the cube behind it.
    Cubes,
    /// Falls from 1 on the y axis to 0 one unit away.
    Cylindrical,
    /// The cube of `clouds`.
    Dents(f32),
    /// Rises along this vector.
    Gradient([f32; 3]),
    /// A natural material, with an amount of turbulence that is usually 1. Its value is never wrapped.
    Grain(Grain, f32),
    /// Fine, speckled noise.
    Granite,
    /// 0, 0.5 and 1 in hexagons of the xz plane.
    Hexagons,
    /// Round spots on a lattice.
    Leopard,
    /// The fraction of this many iterations that a point of the xy plane takes to escape the Mandelbrot set.
    Mandelbrot(u16),
    /// Rises along x, disturbed by the x of a turbulence.
    Marble(Turbulence),
    /// Rises with the distance from the origin.
    Onion,
    /// Falls from 1 in the xz plane to 0 one unit away.
    Planar,
    /// One random value, usually near 0.5, in each Voronoi cell of `crackle`.
    Plates,
    /// Unit cushions, shaped by the two inner control heights of a Bézier curve.
    Quilt([f32; 2]),
    /// Rises once around the y axis.
    Radial,
    /// Evenly spaced rings around this many centers.
    Ripples(u8),
    /// 0 on a surface's outward side, and 1 on the other.
    Side,
    /// Falls from 1 at the origin to 0 one unit away.
    Spherical,
    /// This many arms that wind around the z axis.
    Spiral(f32, Turbulence),
    /// The arms of `spiral`, combined with rings.
    Flower(f32, Turbulence),
    /// Rings of different wavelengths around this many centers.
    Waves(u8),
    /// Rises with the distance from the z axis, disturbed by a turbulence.
    Wood(Turbulence),
    /// Ten octaves of noise.
    Wrinkles,
}

impl PatternKind {
    /// Returns true if it has only a few values, and a surface that lies on a step between two takes the value on the side
    /// with the higher coordinates.
    pub fn is_stepped(&self) -> bool {
        matches!(self, Self::Bricks(_) | Self::Checker | Self::Hexagons | Self::Side)
    }
}

/// A natural material's pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Grain {
    /// Growth rings and fibers along the x axis: 0 in early wood and 1 in late wood.
    Wood,
    /// Stone at 0, with veins at 1.
    Marble,
    /// Fractal noise around 0.5.
    Noise,
}

impl Grain {
    /// The ramp of its natural colors, for an output with this encoding.
    pub fn colors(self, encoding: Encoding) -> Vec<(f32, Color)> {
        let stops: &[(f32, [u8; 3])] = match self {
            Self::Wood => &[(0.0, [205, 155, 98]), (0.55, [170, 113, 62]), (1.0, [92, 52, 26])],
            Self::Marble => {
                &[(0.0, [238, 236, 230]), (0.35, [208; 3]), (0.7, [140, 143, 150]), (1.0, [66, 68, 78])]
            }
            Self::Noise => &[(0.0, [0; 3]), (1.0, [255; 3])],
        };
        let linear = |bytes: [u8; 3]| bytes.map(|byte| encoding.decode(f32::from(byte) / 255.0)).into();
        stops.iter().map(|&(value, bytes)| (value, linear(bytes))).collect()
    }
}

/// A waveform, which maps the range from 0 to 1 onto itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Wave {
    /// The identity.
    #[default]
    Ramp,
    /// A linear rise and fall.
    Triangle,
    /// One period of a sine wave.
    Sine,
    /// Half a period of a sine wave.
    Scallop,
    /// Smoothstep.
    Cubic,
    /// The value to this power.
    Power(f32),
}

/// Fractal noise (fBm).
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Turbulence {
    /// The amplitude along each axis. 0 by default.
    #[cfg_attr(feature = "schemars", schemars(with = "[f32; 3]"))]
    pub amount: Vec3,
    /// The number of octaves, up to 10. 6 by default.
    pub octaves: u8,
    /// The ratio of each octave's frequency to that of the one before. 2 by default.
    pub lacunarity: f32,
    /// The ratio of each octave's amplitude to that of the one before. 0.5 by default.
    pub gain: f32,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { amount: Vec3::ZERO, octaves: 6, lacunarity: 2.0, gain: 0.5 }
    }
}

/// Moves the point at which a texture is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Warp {
    /// Applies an affine transform, which is given column by column.
    Affine(#[cfg_attr(feature = "schemars", schemars(with = "[f64; 12]"))] DAffine3),
    /// Adds vector noise.
    Turbulence(Turbulence),
    /// Replaces the point by a mesh's texture coordinates, `(u, v, 0)`.
    Uv,
    /// The same with a mesh's second set of texture coordinates, if it has one.
    SecondUv,
    /// Repeats one slab of space.
    Repeat {
        /// The axis across the slab: 0 for x, 1 for y or 2 for z.
        axis: u8,
        /// The slab's thickness.
        width: f32,
        /// A shift from each copy to the next.
        #[cfg_attr(feature = "schemars", schemars(with = "[f32; 3]"))]
        offset: Vec3,
        /// The axes along which odd copies are mirrored.
        flip: [bool; 3],
    },
}

impl Turbulence {
    pub(crate) fn is_valid(&self) -> bool {
        is_color(self.amount) && self.octaves <= 10 && are_weights(&[self.lacunarity, self.gain])
    }
}

impl Warp {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let is_valid = match *self {
            Self::Affine(transform) => is_invertible(&transform),
            Self::Turbulence(turbulence) => turbulence.is_valid(),
            Self::Uv | Self::SecondUv => true,
            Self::Repeat { axis, width, offset, .. } => {
                axis < 3 && width != 0.0 && are_weights(&[width]) && is_color(offset)
            }
        };
        ensure!(is_valid, "a pattern's warp is singular or out of range");
        Ok(())
    }
}

impl Pattern {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        use PatternKind::*;
        let is_valid = match self.kind {
            Agate(turbulence) | Marble(turbulence) | Wood(turbulence) => turbulence.is_valid(),
            Spiral(arms, turbulence) | Flower(arms, turbulence) => {
                are_weights(&[arms]) && turbulence.is_valid()
            }
            Bricks(sides) => are_weights(&sides),
            Bumps(amount) | Clouds(amount) | Dents(amount) | Grain(_, amount) => are_weights(&[amount]),
            Crackle(weights) | Gradient(weights) => are_weights(&weights),
            Quilt(heights) => are_weights(&heights),
            _ => true,
        };
        let power = if let Wave::Power(power) = self.wave { power } else { 1.0 };
        ensure!(is_valid && are_weights(&[self.frequency, self.phase, power]), "a pattern is out of range");
        Ok(())
    }
}
