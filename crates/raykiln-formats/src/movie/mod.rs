//! Animated images and video.

mod ffmpeg;
mod gif;
mod palette;

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::path::Path;

use raykiln_scene::{Picture, Pixels, Size};

use crate::encode::{Metadata, png_encoder};
use crate::format::extension;
use crate::{Diagnostic, Writer};

/// A file format for an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MovieFormat {
    /// GIF, with up to 255 colors per frame.
    Gif,
    /// Animated PNG, which is lossless.
    Apng,
    /// H.264 video in MP4, encoded by `ffmpeg`. Transparent frames are shown over white, and an odd width or
    /// height grows by one pixel.
    Mp4,
    /// VP9 video in WebM, encoded by `ffmpeg`. It keeps the alpha channel.
    WebM,
}

/// The frames of an animation, which all have the same size and channels.
struct Frames<'a> {
    size: Size,
    has_alpha: bool,
    /// Frames per second.
    rate: f64,
    /// The 8-bit pixels of each frame. There is at least one frame.
    pixels: &'a mut dyn Iterator<Item = io::Result<Vec<u8>>>,
}

impl Frames<'_> {
    fn channels(&self) -> usize {
        3 + usize::from(self.has_alpha)
    }
}

impl MovieFormat {
    /// The supported numbers of frames per second.
    pub const RATES: RangeInclusive<f64> = 0.01..=600.0;

    /// The number of frames per second that the program and the Python package use by default.
    pub const DEFAULT_RATE: f64 = 25.0;

    /// Returns the format of a path that ends in `.gif`, `.apng`, `.mp4` or `.webm`.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "gif" => Some(Self::Gif),
            "apng" => Some(Self::Apng),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::WebM),
            _ => None,
        }
    }

    /// Fails if the format needs `ffmpeg` and it is missing. Call this before rendering frames for `path`.
    pub fn check(self, path: &Path) -> Result<(), Diagnostic> {
        match self {
            Self::Gif | Self::Apng => Ok(()),
            Self::Mp4 | Self::WebM => ffmpeg::check().map_err(|error| Diagnostic::new(path, error)),
        }
    }

    /// Kills every running `ffmpeg` and deletes its temporary file. Call this only from an interrupt handler
    /// that then exits: any thread that encodes a video blocks forever afterward.
    pub fn abort_encoders() {
        ffmpeg::abort_all();
    }

    /// Encodes 8-bit images as they arrive, to be played at `rate` frames per second. An error among the
    /// images stops the encoder and is returned.
    pub fn encode(
        self,
        mut images: impl Iterator<Item = io::Result<Picture>>,
        rate: f64,
        mut writer: impl Write + Seek + Send,
    ) -> io::Result<()> {
        self.write(&mut images, rate, &mut writer)
    }

    /// This function is not generic, so that the encoders are compiled only once.
    fn write(
        self,
        images: &mut dyn Iterator<Item = io::Result<Picture>>,
        rate: f64,
        writer: &mut dyn Writer,
    ) -> io::Result<()> {
        let invalid = |message: String| io::Error::new(io::ErrorKind::InvalidInput, message);
        if !Self::RATES.contains(&rate) {
            let (least, most) = Self::RATES.into_inner();
            return Err(invalid(format!("expected from {least} to {most} frames per second, found {rate}")));
        }
        let first = images.next().ok_or_else(|| invalid("the animation has no frames".into()))??;
        let Picture { size, has_alpha, .. } = first;
        size.validate().map_err(|error| invalid(error.to_string()))?;
        let length = size.area() * first.channels() as u64;
        let describe = |size, has_alpha| format!("{size} {}", if has_alpha { "RGBA" } else { "RGB" });
        let mut pixels = [Ok(first)].into_iter().chain(images).zip(1..).map(|(image, number): (_, u64)| {
            let image = image?;
            match image.pixels {
                _ if (image.size, image.has_alpha) != (size, has_alpha) => Err(invalid(format!(
                    "frame {number} is {}, but the first frame is {}",
                    describe(image.size, image.has_alpha),
                    describe(size, has_alpha)
                ))),
                Pixels::Bytes(bytes) if bytes.len() as u64 == length => Ok(bytes),
                _ => Err(invalid(format!("frame {number} is not an 8-bit image"))),
            }
        });
        let frames = Frames { size, has_alpha, rate, pixels: &mut pixels };
        match self {
            Self::Gif => gif::write(frames, writer),
            Self::Apng => write_apng(frames, writer),
            Self::Mp4 => ffmpeg::write_mp4(frames, writer),
            Self::WebM => ffmpeg::write_webm(frames, writer),
        }
    }
}

/// The header holds the number of frames, which is known only at the end, so that chunk is written twice.
fn write_apng(frames: Frames, writer: &mut dyn Writer) -> io::Result<()> {
    /// The length of the signature and the `IHDR` chunk, which the animation control chunk follows.
    const CONTROL_OFFSET: u64 = 33;
    let start = writer.stream_position()?;
    let mut encoder = png_encoder(frames.size, frames.has_alpha, Metadata::default(), &mut *writer)?;
    encoder.set_animated(u32::MAX, 0)?;
    encoder.set_frame_delay(100, (100.0 * frames.rate).round() as u16)?;
    let mut file = encoder.write_header()?;
    let mut num_frames = 0;
    for pixels in frames.pixels {
        file.write_image_data(&pixels?)?;
        num_frames += 1;
    }
    file.finish()?;
    let end = writer.stream_position()?;
    writer.seek(SeekFrom::Start(start + CONTROL_OFFSET))?;
    png::AnimationControl { num_frames, num_plays: 0 }.encode(&mut &mut *writer)?;
    writer.seek(SeekFrom::Start(end)).map(drop)
}
