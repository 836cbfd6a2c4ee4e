//! Reads picture files, whole or as textures.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use raykiln_scene::{Image, Picture, Pixels, Size};

use crate::Diagnostic;
use crate::text::Bytes;

/// What to take from a picture file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layer {
    /// Its colours as they are stored, which is how a model's coordinates expect them.
    Stored,
    /// Its colours as a viewer shows them on white: turned upright, and without what its alpha hides.
    Shown,
    /// Its alpha as grey, shifted so that this level becomes a half.
    Alpha(u8),
    /// Its alpha if it has any, and otherwise its colours.
    Mask,
}

/// Reads a picture file. Eight bits stay bytes. Any more become floats, which is also what EXR holds.
pub fn load_picture(path: impl AsRef<Path>) -> Result<Picture, Diagnostic> {
    let bytes = Bytes::read(path.as_ref())?;
    let format = image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(&bytes.path));
    let mut reader = ImageReader::with_format(
        Cursor::new(&*bytes),
        format.map_err(|_| bytes.error("this is not a picture in a known format"))?,
    );
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(4 * raykiln_scene::limits::PIXELS);
    reader.limits(limits);
    let picture = reader.decode().map_err(|error| bytes.error(error))?;
    let (size, color) = (Size::new(picture.width(), picture.height()), picture.color());
    let pixels = match (color.bytes_per_pixel() == color.channel_count(), color.has_alpha()) {
        (true, false) => Pixels::Bytes(picture.into_rgb8().into_raw()),
        (true, true) => Pixels::Bytes(picture.into_rgba8().into_raw()),
        (false, false) => Pixels::Floats(picture.into_rgb32f().into_raw()),
        (false, true) => Pixels::Floats(picture.into_rgba32f().into_raw()),
    };
    size.validate().map_err(|invalid| bytes.error(invalid))?;
    Ok(Picture { size, has_alpha: color.has_alpha(), pixels })
}

/// Decodes a picture in the format that its first bytes show, or else in `format`.
pub fn decode(bytes: &[u8], format: Option<ImageFormat>, layer: Layer) -> Result<Image, String> {
    let format = image::guess_format(bytes).ok().or(format).ok_or("it is not a picture in a known format")?;
    let read = || -> ImageResult<_> {
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let (orientation, mut picture) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
        if layer == Layer::Shown {
            picture.apply_orientation(orientation);
        }
        Ok(picture.into_rgba8())
    };
    let picture = read().map_err(|error| error.to_string())?;
    let (size, (pixels, _)) = (Size::new(picture.width(), picture.height()), picture.as_chunks::<4>());
    size.validate().map_err(|invalid| invalid.to_string())?;
    let masks_by_alpha = layer == Layer::Mask && pixels.iter().any(|pixel| pixel[3] < 255);
    let take = |&[red, green, blue, alpha]: &[u8; 4]| match layer {
        Layer::Shown => [red, green, blue].map(|it| !((u16::from(!it) * u16::from(alpha) / 255) as u8)),
        Layer::Alpha(cutoff) => [(i16::from(alpha) + 128 - i16::from(cutoff)).clamp(0, 255) as u8; 3],
        Layer::Mask if masks_by_alpha => [alpha; 3],
        Layer::Mask | Layer::Stored => [red, green, blue],
    };
    Ok(Image { size, pixels: pixels.iter().map(take).collect() })
}
