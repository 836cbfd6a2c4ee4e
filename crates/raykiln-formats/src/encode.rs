//! Image file formats and their encoders.

use std::io::{self, Seek, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;
use std::sync::OnceLock;

use image::codecs::bmp::BmpEncoder;
use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{ExtendedColorType, ImageEncoder, ImageError};
use raykiln_scene::{Picture, Pixels, Size};
use tiff::encoder::{Rational, TiffEncoder, colortype};
use tiff::tags::{ResolutionUnit, Tag};

use crate::diagnostic::one_of;
use crate::format::extension;
use crate::part::{Label, read_comment};
use crate::{Diagnostic, Writer, openexr};

/// High enough that sharp edges do not ring.
const JPEG_QUALITY: u8 = 95;

const METERS_PER_INCH: f64 = 0.0254;

/// An image file format.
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
    /// OpenEXR, which stores floating-point pixels.
    Exr,
}

/// Metadata to store in an image file, if the format supports it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The exponent that decodes a PNG's values to linear RGB, if they are not sRGB.
    pub gamma: Option<f32>,
    /// Marks a PNG or an EXR as one shard's part of an image, for [`merge`](crate::merge).
    pub part: Option<Label>,
    /// A hash of the scene and the settings, stored in a PNG or an EXR. A part stores this hash in its label
    /// instead.
    pub digest: Option<u32>,
    /// The pixels per inch at which a PNG, a TIFF or a JPEG is to be printed.
    pub dpi: Option<f64>,
}

impl Metadata {
    /// The supported values of [`Metadata::dpi`].
    pub const DPI: RangeInclusive<f64> = 1.0..=65535.0;

    const DIGEST: &str = "raykiln frame of ";

    /// Reads the digest stored in an image file, if there is one.
    pub fn digest_in(path: &Path) -> Option<u32> {
        u32::from_str_radix(read_comment(path).ok()??.strip_prefix(Self::DIGEST)?, 16).ok()
    }

    /// Fails if there is a resolution that the format cannot store.
    pub fn check(self, format: ImageFormat) -> io::Result<()> {
        let (least, most) = Self::DPI.into_inner();
        match (self.dpi, format) {
            (Some(dpi), _) if !Self::DPI.contains(&dpi) => {
                Err(io::Error::other(format!("expected a dpi from {least} to {most}, found {dpi}")))
            }
            (None, _) | (_, ImageFormat::Png | ImageFormat::Tiff | ImageFormat::Jpeg) => Ok(()),
            _ => Err(io::Error::other("a dpi can be stored only in PNG, TIFF and JPEG")),
        }
    }

    pub(crate) fn comment(self) -> Option<String> {
        self.part.map(Label::text).or(self.digest.map(|digest| format!("{}{digest:08x}", Self::DIGEST)))
    }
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

    /// Returns the format given by a path's extension.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = extension(path);
        let entry = Self::EXTENSIONS.into_iter().find(|&(name, _)| name == extension);
        entry.map(|(_, format)| format).ok_or_else(|| {
            let supported = one_of(&Self::EXTENSIONS.map(|(name, _)| name));
            Diagnostic::new(
                path,
                format_args!("unsupported file format; an image's extension must be {supported}"),
            )
        })
    }

    /// The format's usual extension.
    pub fn extension(self) -> &'static str {
        Self::EXTENSIONS.into_iter().find(|&(_, format)| format == self).map_or("", |(name, _)| name)
    }

    /// Returns true if the format stores [`Pixels::Floats`] rather than bytes.
    pub fn holds_floats(self) -> bool {
        self == Self::Exr
    }

    /// Returns true if the format can store [`Pixels::Shorts`] as well as bytes.
    pub fn holds_shorts(self) -> bool {
        self == Self::Png
    }

    /// Returns true if the encoder seeks, and so cannot write straight to a stream.
    pub(crate) fn needs_seek(self) -> bool {
        matches!(self, Self::Tiff | Self::Exr)
    }

    /// Returns true if the format supports an alpha channel.
    pub fn holds_alpha(self) -> bool {
        !matches!(self, Self::Ppm | Self::Jpeg)
    }

    /// Encodes an image. Fails if the format does not support the image's pixel type or alpha channel.
    pub fn encode(self, image: &Picture, writer: impl Write + Seek + Send) -> io::Result<()> {
        self.encode_with(image, Metadata::default(), writer)
    }

    /// Like [`ImageFormat::encode`], with metadata.
    pub fn encode_with(
        self,
        image: &Picture,
        metadata: Metadata,
        mut writer: impl Write + Seek + Send,
    ) -> io::Result<()> {
        self.write(image, metadata, &mut writer)
    }

    /// This function is not generic, so that the encoders are compiled only once.
    fn write(self, image: &Picture, metadata: Metadata, writer: &mut dyn Writer) -> io::Result<()> {
        metadata.check(self)?;
        if image.has_alpha && !self.holds_alpha() {
            return Err(io::Error::other("this format cannot be transparent"));
        }
        let (bytes, count): (&[u8], _) = match (&image.pixels, self.holds_floats()) {
            (Pixels::Bytes(bytes), false) => (bytes, bytes.len()),
            (Pixels::Shorts(shorts), _) if self.holds_shorts() => (&[], shorts.len()),
            (Pixels::Shorts(_), _) => return Err(io::Error::other("only PNG can store 16-bit pixels")),
            (Pixels::Floats(floats), true) => (bytemuck::cast_slice(floats), floats.len()),
            _ => {
                return Err(io::Error::other(
                    "EXR needs floating-point pixels, and every other format needs 8-bit pixels",
                ));
            }
        };
        let fits = |count: usize, channels| count as u64 == image.size.area().saturating_mul(channels);
        if !fits(count, image.channels() as u64) || !image.layers.iter().all(|layer| fits(layer.1.len(), 3)) {
            return Err(io::Error::other("the number of pixels does not match the image's size"));
        }
        if !image.layers.is_empty() && !self.holds_floats() {
            return Err(io::Error::other("only EXR can store several passes"));
        }
        if let Pixels::Shorts(shorts) = &image.pixels {
            return write_deep_png(image, shorts, metadata, writer);
        }
        let color = if image.has_alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
        let Size { width, height } = image.size;
        let result = match self {
            Self::Png | Self::Ppm => {
                return self
                    .encode_rows(image.size, image.has_alpha, metadata, writer, |take| _ = take(bytes));
            }
            Self::Tiff if image.has_alpha => {
                return write_tiff::<colortype::RGBA8>(image, bytes, metadata, writer)
                    .map_err(io::Error::other);
            }
            Self::Tiff => {
                return write_tiff::<colortype::RGB8>(image, bytes, metadata, writer)
                    .map_err(io::Error::other);
            }
            Self::Jpeg => {
                let mut encoder = JpegEncoder::new_with_quality(writer, JPEG_QUALITY);
                if let Some(dpi) = metadata.dpi {
                    encoder.set_pixel_density(PixelDensity::dpi(dpi.round() as u16));
                }
                encoder.write_image(bytes, width, height, color)
            }
            Self::Tga => return write_tga(image, bytes, writer),
            Self::Bmp => BmpEncoder::new(&mut { writer }).write_image(bytes, width, height, color),
            Self::Exr => {
                return openexr::write(image, bytemuck::cast_slice(bytes), metadata, writer)
                    .map_err(io::Error::other);
            }
        };
        result.map_err(io_error)
    }

    /// Returns true if [`ImageFormat::encode_rows`] supports the format.
    pub fn takes_rows(self) -> bool {
        matches!(self, Self::Png | Self::Ppm)
    }

    /// Encodes an image incrementally. `render` receives a callback and passes it the rows from top to
    /// bottom. The callback returns `Break` after a write error. If `render` supplies too few rows, the file
    /// is invalid.
    pub fn encode_rows<T>(
        self,
        size: Size,
        has_alpha: bool,
        metadata: Metadata,
        mut writer: impl Write + Send,
        render: impl FnOnce(&mut (dyn FnMut(&[u8]) -> ControlFlow<()> + Send)) -> T,
    ) -> io::Result<T> {
        metadata.check(self)?;
        let first_error = OnceLock::new();
        let writer = DeferredErrors { writer: &mut writer, first_error: &first_error };
        let mut result = None;
        let feed = |encoder: &mut (dyn Write + Send)| {
            result = Some(render(&mut |rows| {
                _ = encoder.write_all(rows).map_err(|error| first_error.set(error));
                if first_error.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            }));
        };
        self.with_row_encoder(size, has_alpha, metadata, writer, Box::new(feed))?;
        let result = result
            .ok_or_else(|| io::Error::other("only PNG, and PPM without alpha, can be written row by row"))?;
        first_error.into_inner().map_or(Ok(result), Err)
    }

    /// Calls `feed` with a row encoder, if the format has one. This function is not generic, so that the
    /// encoder is compiled in this crate, which is optimized for speed.
    fn with_row_encoder(
        self,
        size: Size,
        has_alpha: bool,
        metadata: Metadata,
        mut writer: DeferredErrors,
        feed: Feed,
    ) -> io::Result<()> {
        match (self, has_alpha) {
            (Self::Png, _) => {
                let mut file = png_encoder(size, has_alpha, metadata, writer)?.write_header()?;
                feed(&mut file.stream_writer_with_size(1 << 16)?);
            }
            (Self::Ppm, false) => {
                writer.write_all(format!("P6\n{} {} 255\n", size.width, size.height).as_bytes())?;
                feed(&mut writer);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Writes all the rows of an image to an encoder.
type Feed<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) + 'a>;

/// A writer that records its first error and reports success. PNG's fast compressor panics on a write error,
/// and its stream writer hides one.
struct DeferredErrors<'a> {
    writer: &'a mut (dyn Write + Send),
    first_error: &'a OnceLock<io::Error>,
}

impl Write for DeferredErrors<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.first_error.get().is_none() {
            _ = self.writer.write_all(bytes).map_err(|error| self.first_error.set(error));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_deep_png(
    image: &Picture,
    shorts: &[u16],
    metadata: Metadata,
    mut writer: &mut dyn Writer,
) -> io::Result<()> {
    let first_error = OnceLock::new();
    let writer = DeferredErrors { writer: &mut writer, first_error: &first_error };
    let mut encoder = png_encoder(image.size, image.has_alpha, metadata, writer)?;
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut file = encoder.write_header()?;
    let mut stream = file.stream_writer_with_size(1 << 16)?;
    for part in shorts.chunks(1 << 15) {
        stream.write_all(Vec::from_iter(part.iter().map(|short| short.to_be_bytes())).as_flattened())?;
    }
    stream.finish()?;
    file.finish()?;
    first_error.into_inner().map_or(Ok(()), Err)
}

/// Writes an uncompressed TGA one row at a time. The `image` crate's encoder copies the whole image to
/// reorder the channels, and its run-length packets cross rows, which some readers reject.
fn write_tga(image: &Picture, bytes: &[u8], writer: &mut dyn Writer) -> io::Result<()> {
    const UNCOMPRESSED_TRUE_COLOR: u8 = 2;
    const TOP_TO_BOTTOM: u8 = 0x20;
    let (Ok(width @ 1..), Ok(height @ 1..)) =
        (u16::try_from(image.size.width), u16::try_from(image.size.height))
    else {
        return Err(io::Error::other("the width and the height of a TGA must be from 1 to 65535"));
    };
    let channels = image.channels();
    let alpha_bits = if image.has_alpha { 8 } else { 0 };
    writer.write_all(&[0, 0, UNCOMPRESSED_TRUE_COLOR, 0, 0, 0, 0, 0, 0, 0, 0, 0])?;
    writer.write_all([width.to_le_bytes(), height.to_le_bytes()].as_flattened())?;
    writer.write_all(&[24 + alpha_bits, TOP_TO_BOTTOM | alpha_bits])?;
    let mut bgr = vec![0; channels * usize::from(width)];
    for row in bytes.chunks_exact(bgr.len()) {
        bgr.copy_from_slice(row);
        bgr.chunks_exact_mut(channels).for_each(|pixel| pixel.swap(0, 2));
        writer.write_all(&bgr)?;
    }
    Ok(())
}

fn write_tiff<C: colortype::ColorType<Inner = u8>>(
    image: &Picture,
    bytes: &[u8],
    metadata: Metadata,
    writer: impl Write + Seek,
) -> tiff::TiffResult<()> {
    const STRAIGHT_ALPHA: u16 = 2;
    let mut encoder = TiffEncoder::new(writer)?;
    let mut page = encoder.new_image::<C>(image.size.width, image.size.height)?;
    if image.has_alpha {
        page.encoder().write_tag(Tag::ExtraSamples, STRAIGHT_ALPHA)?;
    }
    if let Some(dpi) = metadata.dpi {
        page.resolution(ResolutionUnit::Inch, Rational { n: (dpi * 1000.0).round() as u32, d: 1000 });
    }
    page.write_data(bytes)
}

fn io_error(error: ImageError) -> io::Error {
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
    encoder.set_pixel_dims(metadata.dpi.map(|dpi| {
        let per_meter = (dpi / METERS_PER_INCH).round() as u32;
        png::PixelDimensions { xppu: per_meter, yppu: per_meter, unit: png::Unit::Meter }
    }));
    if let Some(comment) = metadata.comment() {
        encoder.add_text_chunk("Comment".into(), comment)?;
    }
    Ok(encoder)
}
