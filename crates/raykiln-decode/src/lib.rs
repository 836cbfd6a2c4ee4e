//! Decodes image files, whole or as textures.
//!
//! The decoders are generic, and the `image` crate instantiates them all itself. This crate is optimized for
//! size, so it reuses those instances. A crate optimized for speed would compile them again.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, RgbaImage};
use raykiln_scene::{Encoding, Image, Picture, Pixels, Size, limits};

/// The data to extract from an image file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layer {
    /// The stored values, with no orientation applied, as a model's texture coordinates expect.
    Stored,
    /// As `Stored`, but converted to sRGB if the file states another gamma.
    Color,
    /// The values as a viewer shows them: with the file's orientation applied, and composited over white.
    Shown,
    /// As `Shown`, but converted to sRGB if the file states another gamma.
    ShownColor,
    /// The alpha channel as gray levels. An opaque image gives one white texel.
    Alpha,
    /// The alpha channel. An image that has none, or that is opaque and gray, gives its colors instead.
    Mask,
}

/// All the channels of a texture's file.
pub struct Channels {
    /// The red, green and blue.
    pub colors: Arc<Image>,
    /// The alpha of each texel, or none if the file has no alpha.
    pub alphas: Vec<u8>,
}

/// Decodes a whole image. The format comes from the first bytes, or else from the extension of `path`. Channels
/// of 8 bits stay bytes, and deeper ones become floats.
pub fn whole_image(bytes: &[u8], path: &Path) -> Result<Picture, String> {
    let format = format_of(bytes, path).ok_or("unsupported image format")?;
    // A truncated JPEG still decodes, but lacks the marker that ends its last scan.
    let last_marker = || bytes.array_windows().rfind(|marker| matches!(marker, [0xff, 0xd9 | 0xda]));
    if format == ImageFormat::Jpeg && last_marker() != Some(&[0xff, 0xd9]) {
        return Err("the image is truncated".into());
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut decoder_limits = image::Limits::default();
    decoder_limits.max_alloc = Some(4 * limits::PIXELS);
    reader.limits(decoder_limits);
    let image = reader.decode().map_err(|error| error.to_string())?;
    let size = Size::new(image.width(), image.height());
    let color = image.color();
    let pixels = match (color.bytes_per_pixel() == color.channel_count(), color.has_alpha()) {
        (true, false) => Pixels::Bytes(image.into_rgb8().into_raw()),
        (true, true) => Pixels::Bytes(image.into_rgba8().into_raw()),
        (false, false) => Pixels::Floats(image.into_rgb32f().into_raw()),
        (false, true) => Pixels::Floats(image.into_rgba32f().into_raw()),
    };
    size.validate().map_err(|invalid| invalid.to_string())?;
    Ok(Picture::new(size, color.has_alpha(), pixels))
}

/// Returns the decoder and the format of an image that is within the limits on a texture.
fn open_texture<'a>(
    bytes: &'a [u8],
    path: &Path,
) -> Result<(Box<dyn ImageDecoder + 'a>, ImageFormat), String> {
    let format = format_of(bytes, path).ok_or("unsupported image format")?;
    let decoder = decoder(bytes, format).map_err(|error| error.to_string())?;
    let size = Size::new(decoder.dimensions().0, decoder.dimensions().1);
    if size.area() > limits::TEXELS {
        return Err(format!(
            "the image is {size}, which exceeds the texture limit of {} pixels (16384x16384)",
            limits::TEXELS
        ));
    }
    size.validate().map_err(|invalid| invalid.to_string())?;
    Ok((decoder, format))
}

/// Decodes the values of [`Layer::Stored`] and the alpha in one pass.
pub fn channels(bytes: &[u8], path: &Path) -> Result<Channels, String> {
    let (decoder, format) = open_texture(bytes, path)?;
    let image = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?;
    let size = Size::new(image.width(), image.height());
    let alphas_of = |image: &RgbaImage| image.as_chunks::<4>().0.iter().map(|pixel| pixel[3]).collect();
    let alphas = match image.as_rgba8() {
        Some(rgba) => alphas_of(rgba),
        None if image.has_alpha() => alphas_of(&image.clone().into_rgba8()),
        None => Vec::new(),
    };
    let pixels = match format {
        ImageFormat::OpenExr | ImageFormat::Hdr => Pixels::Floats(float_texels(image, Layer::Stored)),
        _ => Pixels::Bytes(image.into_rgb8().into_raw()),
    };
    Ok(Channels { colors: Arc::new(Image { size, pixels }), alphas })
}

/// Decodes one layer of an image. The format comes from the first bytes, or else from the extension of `path`.
/// The colors of an EXR or Radiance HDR file are linear floats; everything else is bytes.
pub fn texture(bytes: &[u8], path: &Path, layer: Layer) -> Result<Image, String> {
    let (mut decoder, format) = open_texture(bytes, path)?;
    if layer == Layer::Alpha && !decoder.color_type().has_alpha() {
        return Ok(Image::white());
    }
    let orientation = decoder.orientation().map_err(|error| error.to_string())?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?;
    if matches!(layer, Layer::Shown | Layer::ShownColor) {
        image.apply_orientation(orientation);
    }
    let size = Size::new(image.width(), image.height());
    let has_alpha = image.has_alpha();
    let needs_alpha = layer == Layer::Alpha || (layer == Layer::Mask && has_alpha);
    if matches!(format, ImageFormat::OpenExr | ImageFormat::Hdr) && !needs_alpha {
        return Ok(Image { size, pixels: Pixels::Floats(float_texels(image, layer)) });
    }
    let image =
        match decoding_power(bytes, format).filter(|_| matches!(layer, Layer::Color | Layer::ShownColor)) {
            Some(power) => on_srgb_curve(image, power),
            // Without alpha, every remaining layer is just the stored colors.
            None if !has_alpha => {
                return Ok(Image { size, pixels: Pixels::Bytes(image.into_rgb8().into_raw()) });
            }
            None => image.into_rgba8(),
        };
    let (pixels, _) = image.as_chunks::<4>();
    if layer == Layer::Alpha && pixels.iter().all(|pixel| pixel[3] == 255) {
        return Ok(Image::white());
    }
    let is_opaque_gray = |&[red, green, blue, alpha]: &[u8; 4]| alpha == 255 && red == green && green == blue;
    let masks_by_alpha = layer == Layer::Mask && has_alpha && !pixels.iter().all(is_opaque_gray);
    let take = |&[red, green, blue, alpha]: &[u8; 4]| match layer {
        Layer::Shown | Layer::ShownColor => {
            [red, green, blue].map(|value| !((u16::from(!value) * u16::from(alpha) / 255) as u8))
        }
        Layer::Alpha => [alpha; 3],
        Layer::Mask if masks_by_alpha => [alpha; 3],
        Layer::Mask | Layer::Stored | Layer::Color => [red, green, blue],
    };
    Ok(Image { size, pixels: Pixels::Bytes(Vec::from_iter(pixels.iter().map(take)).into_flattened()) })
}

fn decoder(bytes: &[u8], format: ImageFormat) -> ImageResult<Box<dyn ImageDecoder + '_>> {
    // Many programs write this signature, which the strict decoder refuses.
    if bytes.starts_with(b"#?RGBE") {
        return Ok(Box::new(HdrDecoder::new_nonstrict(Cursor::new(bytes))?));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    Ok(Box::new(reader.into_decoder()?))
}

/// The linear RGB of a high dynamic range image. NaN becomes 0, and infinity the largest valid weight.
fn float_texels(image: DynamicImage, layer: Layer) -> Vec<f32> {
    let finite = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(-limits::WEIGHT, limits::WEIGHT) };
    if !image.has_alpha() || !matches!(layer, Layer::Shown | Layer::ShownColor) {
        return image.into_rgb32f().into_raw().into_iter().map(finite).collect();
    }
    let over_white = |&[red, green, blue, alpha]: &[f32; 4]| {
        let alpha = alpha.clamp(0.0, 1.0);
        [red, green, blue].map(|value| finite(finite(value) * alpha + (1.0 - alpha)))
    };
    Vec::from_iter(image.into_rgba32f().as_chunks().0.iter().map(over_white)).into_flattened()
}

/// Returns true for a PNG that has a `gAMA` or an `sRGB` chunk.
pub fn states_gamma(bytes: &[u8]) -> bool {
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info();
    reader.is_ok_and(|reader| reader.info().gama_chunk.is_some() || reader.info().srgb.is_some())
}

fn format_of(bytes: &[u8], path: &Path) -> Option<ImageFormat> {
    image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path)).ok()
}

/// The exponent that makes a PNG's values linear, or `None` if sRGB is close enough.
fn decoding_power(bytes: &[u8], format: ImageFormat) -> Option<f32> {
    if format != ImageFormat::Png {
        return None;
    }
    let reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    // An `sRGB` chunk or an ICC profile overrides the `gAMA` chunk.
    let info = Some(reader.info()).filter(|info| info.srgb.is_none() && info.icc_profile.is_none())?;
    Some(info.gama_chunk?.into_value().recip())
        .filter(|power| (0.1..10.0).contains(power) && (power - 2.2).abs() > 0.05)
}

fn on_srgb_curve(image: DynamicImage, power: f32) -> RgbaImage {
    let to_byte = |value: f32| (value * 255.0).round() as u8;
    let levels = Vec::from_iter(
        (0..=u16::MAX).map(|level| to_byte(Encoding::Srgb.encode((f32::from(level) / 65535.0).powf(power)))),
    );
    let deep = image.into_rgba16();
    RgbaImage::from_fn(deep.width(), deep.height(), |x, y| {
        let [red, green, blue, alpha] = deep[(x, y)].0;
        let [red, green, blue] = [red, green, blue].map(|level| levels[usize::from(level)]);
        [red, green, blue, (alpha >> 8) as u8].into()
    })
}
