//! Animated image formats: GIF and APNG.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, RgbImage, RgbaImage};
use raykiln_scene::{Picture, Pixels};

use crate::encode::{Metadata, io_error, png_encoder};
use crate::format::extension;

/// The GIF color quantizer samples one pixel in this many.
const PALETTE_STRIDE: i32 = 10;

/// A file format for a looping animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovieFormat {
    /// GIF, with up to 256 colors per frame.
    Gif,
    /// Animated PNG, which is lossless.
    Apng,
}

impl MovieFormat {
    /// Returns the format of a path that ends in `.gif` or `.apng`.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "gif" => Some(Self::Gif),
            "apng" => Some(Self::Apng),
            _ => None,
        }
    }

    /// Encodes `count` 8-bit images as they arrive, to be played at `rate` frames per second.
    pub fn encode(
        self,
        mut images: impl Iterator<Item = Picture>,
        count: u32,
        rate: f64,
        mut writer: impl Write,
    ) -> io::Result<()> {
        self.write(&mut images, count, rate, &mut writer)
    }

    /// This function is not generic, so that the encoders are compiled only once.
    fn write(
        self,
        images: &mut dyn Iterator<Item = Picture>,
        count: u32,
        rate: f64,
        writer: &mut dyn Write,
    ) -> io::Result<()> {
        let mut images = images.peekable();
        let too_few_frames = || io::Error::other("the animation ended before its last frame");
        let first = images.peek().ok_or_else(too_few_frames)?;
        let (size, has_alpha) = (first.size, first.has_alpha);

        let mut frames = (0..count).map(|_| match images.next().ok_or_else(too_few_frames)? {
            Picture {
                size: frame_size, has_alpha: frame_has_alpha, pixels: Pixels::Bytes(bytes), ..
            } if (frame_size, frame_has_alpha) == (size, has_alpha) => Ok(bytes),
            _ => Err(io::Error::other("all frames of an animation must be 8-bit images of the same size")),
        });
        if self == Self::Apng {
            let mut encoder = png_encoder(size, has_alpha, Metadata::default(), writer)?;
            encoder.set_animated(count, 0)?;
            encoder.set_frame_delay(100, (100.0 * rate).round() as u16)?;
            let mut writer = encoder.write_header()?;
            frames.try_for_each(|bytes| Ok::<_, io::Error>(writer.write_image_data(&bytes?)?))?;
            return Ok(writer.finish()?);
        }
        let mut encoder = GifEncoder::new_with_speed(writer, PALETTE_STRIDE);
        encoder.set_repeat(Repeat::Infinite).map_err(io_error)?;
        // GIF delays are in hundredths of a second, and browsers lengthen any delay below two.
        let time = |frame: u32| (f64::from(frame) * (100.0 / rate).max(2.0)).round() as u64;
        (0..).zip(frames).try_for_each(|(index, bytes)| {
            let pixels = if has_alpha {
                RgbaImage::from_raw(size.width, size.height, bytes?).map(threshold_alpha)
            } else {
                RgbImage::from_raw(size.width, size.height, bytes?)
                    .map(|rgb| DynamicImage::from(rgb).into_rgba8())
            };
            let delay =
                Delay::from_saturating_duration(Duration::from_millis(10 * (time(index + 1) - time(index))));
            encoder
                .encode_frame(image::Frame::from_parts(pixels.ok_or_else(too_few_frames)?, 0, 0, delay))
                .map_err(io_error)
        })
    }
}

/// Thresholds alpha, because a GIF pixel is either fully transparent or opaque.
fn threshold_alpha(mut image: RgbaImage) -> RgbaImage {
    image.pixels_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.0 = [0; 4]);
    image
}
