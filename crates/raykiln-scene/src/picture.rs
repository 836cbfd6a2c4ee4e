//! A rendered image in memory.

use crate::{Pass, Size};

/// Rows of red, green, blue pixels, from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its width and height.
    pub size: Size,
    /// Whether each pixel has a fourth channel, alpha. Alpha is straight, not premultiplied.
    pub has_alpha: bool,
    /// Its channels, pixel by pixel.
    pub pixels: Pixels,
    /// Further passes of the same view, each with three floats for every pixel. Only EXR can store them.
    pub layers: Vec<(Pass, Vec<f32>)>,
}

/// The channels of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Clamped, encoded and rounded for display.
    Bytes(Vec<u8>),
    /// The same in 16 bits. A texture cannot hold these.
    Shorts(Vec<u16>),
    /// Linear and unclamped, where 1 is full brightness.
    Floats(Vec<f32>),
}

impl Picture {
    /// An image without layers.
    pub fn new(size: Size, has_alpha: bool, pixels: Pixels) -> Self {
        Self { size, has_alpha, pixels, layers: Vec::new() }
    }

    /// The channels in a pixel: 3 or 4.
    pub fn channels(&self) -> usize {
        3 + usize::from(self.has_alpha)
    }

    /// The color of one pixel, where 1 is full brightness. `None` outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[f32; 3]> {
        Some([self.channel(x, y, 0)?, self.channel(x, y, 1)?, self.channel(x, y, 2)?])
    }

    /// The opacity of one pixel, from 0 to 1. `None` outside the image, or if it has no alpha.
    pub fn alpha(&self, x: u32, y: u32) -> Option<f32> {
        self.channel(x, y, 3)
    }

    fn channel(&self, x: u32, y: u32, channel: usize) -> Option<f32> {
        if x >= self.size.width || channel >= self.channels() {
            return None;
        }
        let at = self.channels() * (y as usize * self.size.width as usize + x as usize) + channel;
        match &self.pixels {
            Pixels::Bytes(bytes) => Some(f32::from(*bytes.get(at)?) / 255.0),
            Pixels::Shorts(shorts) => Some(f32::from(*shorts.get(at)?) / 65535.0),
            Pixels::Floats(floats) => floats.get(at).copied(),
        }
    }
}
