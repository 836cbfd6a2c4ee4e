//! Picture file formats.

use std::io::{self, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;

use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder, openexr::OpenExrEncoder, tga::TgaEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageError};
use raykiln_scene::{Picture, Pixels, Size};
use tiff::encoder::{TiffEncoder, colortype};

use crate::Diagnostic;
use crate::diagnostic::one_of;
use crate::format::extension;
use crate::part::Label;

/// High enough that sharp edges do not ring.
const JPEG_QUALITY: u8 = 95;

/// A picture file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Portable Network Graphics.
    Png,
    /// The binary portable pixmap.
    Ppm,
    /// Tagged Image File Format.
    Tiff,
    /// JPEG, which is lossy.
    Jpeg,
    /// Truevision Targa.
    Tga,
    /// The Windows bitmap.
    Bmp,
    /// OpenEXR, which holds floats.
    Exr,
}

/// What a picture's file says of it, where the format has room.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The power that turns a PNG's values into light, if they are not on the sRGB curve.
    pub gamma: Option<f32>,
    /// Makes a PNG or an EXR a part, for [`merge`](crate::merge).
    pub part: Option<Label>,
}

impl ImageFormat {
    const EXTENSIONS: [(&str, Self); 9] = [
        ("png", Self::Png),
        ("ppm", Self::Ppm),
        ("tif", Self::Tiff),
        ("tiff", Self::Tiff),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
        ("tga", Self::Tga),
        ("bmp", Self::Bmp),
        ("exr", Self::Exr),
    ];

    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = extension(path);
        Self::EXTENSIONS.iter().find(|it| it.0 == extension).map(|it| it.1).ok_or_else(|| {
            let known = one_of(&Self::EXTENSIONS.map(|it| it.0));
            Diagnostic::new(
                path,
                format_args!("the extension picks the picture's format, and must be {known}"),
            )
        })
    }

    /// Its usual extension.
    pub fn extension(self) -> &'static str {
        Self::EXTENSIONS.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }

    /// Whether it takes [`Pixels::Floats`] and not bytes.
    pub fn holds_floats(self) -> bool {
        self == Self::Exr
    }

    /// Whether it can be transparent.
    pub fn holds_alpha(self) -> bool {
        !matches!(self, Self::Ppm | Self::Jpeg)
    }

    /// Writes a picture, whose pixels must be of a kind that the format holds.
    pub fn encode(self, picture: &Picture, writer: impl Write + Seek + Send) -> io::Result<()> {
        self.encode_with(picture, Metadata::default(), writer)
    }

    /// The same, with metadata.
    pub fn encode_with(
        self,
        picture: &Picture,
        metadata: Metadata,
        writer: impl Write + Seek + Send,
    ) -> io::Result<()> {
        if let (Self::Exr, Some(label)) = (self, metadata.part) {
            return label.write_exr(picture, writer);
        }
        let premultiplied: Vec<[f32; 4]>;
        let (bytes, color): (&[u8], _) = match (&picture.pixels, self.holds_floats(), picture.has_alpha) {
            (_, _, true) if !self.holds_alpha() => {
                return Err(io::Error::other("this format cannot be transparent"));
            }
            (Pixels::Bytes(bytes), false, false) => (bytes, ExtendedColorType::Rgb8),
            (Pixels::Bytes(bytes), false, true) => (bytes, ExtendedColorType::Rgba8),
            (Pixels::Floats(floats), true, false) => {
                (bytemuck::cast_slice(floats), ExtendedColorType::Rgb32F)
            }
            (Pixels::Floats(floats), true, true) => {
                // Unlike the others, OpenEXR defines colour as already multiplied by alpha.
                premultiplied =
                    floats.as_chunks().0.iter().map(|&[r, g, b, a]| [r * a, g * a, b * a, a]).collect();
                (bytemuck::cast_slice(&premultiplied), ExtendedColorType::Rgba32F)
            }
            _ => {
                return Err(io::Error::other(
                    "EXR takes a picture of floats, and every other format one of bytes",
                ));
            }
        };
        if bytes.len() as u64 * 8 != picture.size.area().saturating_mul(color.bits_per_pixel().into()) {
            return Err(io::Error::other("the picture's pixels do not match its size"));
        }
        let (width, height) = (picture.size.width, picture.size.height);
        let result = match self {
            Self::Png | Self::Ppm => {
                return self
                    .encode_rows(picture.size, picture.has_alpha, metadata, writer, |take| _ = take(bytes));
            }
            Self::Tiff => return write_tiff(picture, bytes, writer).map_err(io::Error::other),
            Self::Jpeg => {
                JpegEncoder::new_with_quality(writer, JPEG_QUALITY).write_image(bytes, width, height, color)
            }
            // Its runs would cross rows, which some readers refuse.
            Self::Tga => TgaEncoder::new(writer).disable_rle().write_image(bytes, width, height, color),
            Self::Bmp => BmpEncoder::new(&mut { writer }).write_image(bytes, width, height, color),
            Self::Exr => OpenExrEncoder::new(writer).write_image(bytes, width, height, color),
        };
        result.map_err(io_error)
    }

    /// Whether [`ImageFormat::encode_rows`] can write it.
    pub fn takes_rows(self) -> bool {
        matches!(self, Self::Png | Self::Ppm)
    }

    /// Writes a picture while `draw` hands over its bytes, from the top. It is told to `Break` if writing
    /// fails. If it stops short, the file is no picture.
    pub fn encode_rows<T>(
        self,
        size: Size,
        has_alpha: bool,
        metadata: Metadata,
        writer: impl Write + Send,
        draw: impl FnOnce(&mut (dyn FnMut(&[u8]) -> ControlFlow<()> + Send)) -> T,
    ) -> io::Result<T> {
        let failure = OnceLock::new();
        let mut writer = Unfailing { writer, failure: &failure };
        let feed = |sink: &mut (dyn Write + Send)| {
            draw(&mut |rows| {
                _ = sink.write_all(rows).map_err(|error| failure.set(error));
                if failure.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        };
        let drawn = match (self, has_alpha) {
            (Self::Png, _) => feed(
                &mut png_encoder(size, has_alpha, metadata, writer)?
                    .write_header()?
                    .stream_writer_with_size(1 << 16)?,
            ),
            (Self::Ppm, false) => {
                writer.write_all(format!("P6\n{} {} 255\n", size.width, size.height).as_bytes())?;
                feed(&mut writer)
            }
            _ => return Err(io::Error::other("this format cannot take such rows")),
        };
        failure.into_inner().map_or(Ok(drawn), Err)
    }
}

/// Keeps the first failure aside. PNG's fast compressor would panic on one, and its stream would hide one.
struct Unfailing<'a, W> {
    writer: W,
    failure: &'a OnceLock<io::Error>,
}

impl<W: Write> Write for Unfailing<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.get().is_none() {
            _ = self.writer.write_all(bytes).map_err(|error| self.failure.set(error));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_tiff(picture: &Picture, bytes: &[u8], writer: impl Write + Seek) -> tiff::TiffResult<()> {
    let (mut encoder, Size { width, height }) = (TiffEncoder::new(writer)?, picture.size);
    if !picture.has_alpha {
        return encoder.write_image::<colortype::RGB8>(width, height, bytes);
    }
    const STRAIGHT_ALPHA: u16 = 2;
    let mut image = encoder.new_image::<colortype::RGBA8>(width, height)?;
    image.encoder().write_tag(tiff::tags::Tag::ExtraSamples, STRAIGHT_ALPHA)?;
    image.write_data(bytes)
}

pub(crate) fn io_error(error: ImageError) -> io::Error {
    if let ImageError::IoError(error) = error { error } else { io::Error::other(error) }
}

pub(crate) fn png_encoder<W: Write>(
    size: Size,
    has_alpha: bool,
    metadata: Metadata,
    writer: W,
) -> io::Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(writer, size.width, size.height);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    // The default compression would take longer than most renders.
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    if let Some(gamma) = metadata.gamma {
        encoder.set_source_gamma(png::ScaledFloat::new(gamma.recip()));
    }
    if let Some(label) = metadata.part {
        encoder.add_text_chunk("Comment".into(), label.text())?;
    }
    Ok(encoder)
}
