//! A finished picture in memory.

use crate::Size;

/// Rows of red, green, blue pixels, from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its width and height.
    pub size: Size,
    /// Its channels, pixel by pixel.
    pub pixels: Pixels,
}

/// The channels of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Clamped and rounded for display.
    Bytes(Vec<u8>),
    /// As computed, where 1 is full brightness.
    Floats(Vec<f32>),
}

impl Picture {
    /// The channels of one pixel, where 1 is full brightness. `None` outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[f32; 3]> {
        if x >= self.size.width {
            return None;
        }
        let at = 3 * (y as usize * self.size.width as usize + x as usize);
        match &self.pixels {
            Pixels::Bytes(bytes) => Some(bytes.get(at..)?.first_chunk()?.map(|byte| f32::from(byte) / 255.0)),
            Pixels::Floats(floats) => floats.get(at..)?.first_chunk().copied(),
        }
    }
}
