//! Encodes a GIF that does not flicker.
//!
//! A palette is kept for as long as it suits the frames, the dither pattern is fixed to the image, and a pixel
//! that has not changed is not drawn again.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Frames;
use super::palette::{self, Palette, Rgb};

/// The index that follows the palette's colors.
const TRANSPARENT: u8 = palette::COLORS as u8;

pub fn write(frames: Frames, writer: &mut dyn Write) -> io::Result<()> {
    let (Ok(width), Ok(height)) = (u16::try_from(frames.size.width), u16::try_from(frames.size.height))
    else {
        return Err(io::Error::other("the width and the height of a GIF must be at most 65535"));
    };
    let mut encoder = Encoder::new(writer, width, height, &[]).map_err(io_error)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io_error)?;
    // GIF delays are in hundredths of a second, and browsers lengthen any delay below two.
    let time = |frame: u32| (f64::from(frame) * (100.0 / frames.rate).max(2.0)).round() as u64;
    // A pixel can become transparent only if the frame before is erased, and then every pixel must be drawn.
    let dispose = if frames.has_alpha { DisposalMethod::Background } else { DisposalMethod::Keep };
    let channels = frames.channels();

    let mut current: Option<Palette> = None;
    let mut previous = Vec::new();
    for (number, pixels) in (0..).zip(frames.pixels) {
        let colors = Vec::from_iter(pixels?.chunks_exact(channels).map(visible_color));
        let histogram = palette::histogram(colors.iter().flatten().copied());
        current.take_if(|palette| !palette.suits(&histogram));
        let palette = current.get_or_insert_with(|| Palette::new(&histogram));
        let index = |(pixel, color): (usize, &Option<Rgb>)| match *color {
            Some(rgb) if previous.get(pixel) != Some(color) => {
                palette.dither(rgb, pixel % usize::from(width), pixel / usize::from(width))
            }
            _ => TRANSPARENT,
        };
        let frame = Frame {
            width,
            height,
            dispose,
            delay: (time(number + 1) - time(number)) as u16,
            transparent: (frames.has_alpha || number > 0).then_some(TRANSPARENT),
            buffer: colors.iter().enumerate().map(index).collect(),
            palette: Some(palette.table()),
            ..Frame::default()
        };
        encoder.write_frame(&frame).map_err(io_error)?;
        if !frames.has_alpha {
            previous = colors;
        }
    }
    encoder.into_inner().map(drop).map_err(io_error)
}

/// Thresholds alpha, because a GIF pixel is either fully transparent or opaque.
fn visible_color(pixel: &[u8]) -> Option<Rgb> {
    match *pixel {
        [red, green, blue] | [red, green, blue, 128..=255] => Some([red, green, blue]),
        _ => None,
    }
}

fn io_error(error: EncodingError) -> io::Error {
    if let EncodingError::Io(error) = error { error } else { io::Error::other(error) }
}
