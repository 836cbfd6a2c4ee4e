//! The color of one item in an array of shapes.

use glam::Vec4;

use crate::Color;

const FULL: f32 = u16::MAX as f32;

/// Linear RGB and an alpha, in 16 bits each. See [`Object::colors`](crate::Object::colors).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemColor([u16; 4]);

impl ItemColor {
    /// Opaque white, which leaves an item's material unchanged.
    pub const WHITE: Self = Self([u16::MAX; 4]);

    /// Clamps each channel to the range from 0 to 1. An `alpha` of 1 is opaque.
    #[inline]
    pub fn new(color: Color, alpha: f32) -> Self {
        Self(color.extend(alpha).to_array().map(|channel| (channel * FULL + 0.5) as u16))
    }

    /// Red, green, blue and alpha, from 0 to 1.
    #[inline]
    pub fn rgba(self) -> Vec4 {
        Vec4::from(self.0.map(f32::from)) / FULL
    }

    /// The linear RGB.
    #[inline]
    pub fn color(self) -> Color {
        self.rgba().truncate()
    }

    /// Returns true if the alpha is 1.
    #[inline]
    pub fn is_opaque(self) -> bool {
        self.0[3] == u16::MAX
    }
}

impl From<Color> for ItemColor {
    /// An opaque color.
    fn from(color: Color) -> Self {
        Self::new(color, 1.0)
    }
}
