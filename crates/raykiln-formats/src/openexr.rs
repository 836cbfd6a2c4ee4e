//! Writing OpenEXR files, and reading their layers back.

use std::io::Cursor;

use exr::block::lines::LineRefMut;
use exr::image::write::samples::{SamplesWriter, WritableSamples};
use exr::math::RoundingMode;
use exr::meta::attribute::LevelMode;
use exr::meta::header::Header;
use exr::prelude::traits::{ReadChannels, ReadLayers, WritableImage, read};
use exr::prelude::{AnyChannel, AnyChannels, Image, SampleType, Text, Vec2};
use raykiln_scene::{Pass, Picture};

use crate::{Metadata, Writer};

/// The names that compositors know a pass's channels by.
fn channel_names(pass: Pass) -> &'static [&'static str] {
    match pass {
        Pass::Color => &["R", "G", "B"],
        Pass::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
        Pass::Depth => &["Z"],
        Pass::Normal => &["normal.X", "normal.Y", "normal.Z"],
        Pass::Id => &["id.R", "id.G", "id.B"],
    }
}

/// One channel of interleaved pixels, which the encoder reads in place.
#[derive(Clone, Copy)]
struct Channel<'a> {
    floats: &'a [f32],
    width: usize,
    /// The channels in a pixel.
    count: usize,
    index: usize,
    is_multiplied_by_alpha: bool,
}

impl WritableSamples<'_> for Channel<'_> {
    type Writer = Self;

    fn sample_type(&self) -> SampleType {
        SampleType::F32
    }

    fn infer_level_modes(&self) -> (LevelMode, RoundingMode) {
        (LevelMode::Singular, RoundingMode::Down)
    }

    fn create_samples_writer(&self, _: &Header) -> Self {
        *self
    }
}

impl SamplesWriter for Channel<'_> {
    fn extract_line(&self, line: LineRefMut) {
        let first = line.location.position.y() * self.width + line.location.position.x();
        // The line has room for exactly these samples.
        _ = line.write_samples(|x| {
            let pixel = &self.floats[(first + x) * self.count..];
            if self.is_multiplied_by_alpha { pixel[self.index] * pixel[3] } else { pixel[self.index] }
        });
    }
}

/// Writes an image, whose pixels are `floats`, and its layers as the channels of one part.
pub fn write(
    image: &Picture,
    floats: &[f32],
    metadata: Metadata,
    writer: &mut dyn Writer,
) -> exr::error::UnitResult {
    let size = Vec2(image.size.width as usize, image.size.height as usize);
    let plain = Channel { floats, width: size.x(), count: 3, index: 0, is_multiplied_by_alpha: false };
    // OpenEXR defines color as premultiplied by alpha. A part's alpha stays straight until `merge`.
    let is_multiplied_by_alpha = image.has_alpha && metadata.part.is_none();
    let color = Channel { count: image.channels(), is_multiplied_by_alpha, ..plain };
    let layers = image.layers.iter().map(|(pass, floats)| (*pass, Channel { floats, ..plain }));
    let channels = [(Pass::Color, color)].into_iter().chain(layers).flat_map(|(pass, channel)| {
        (0..).zip(channel_names(pass)).map(move |(index, &name)| (name, Channel { index, ..channel }))
    });
    let alpha = image.has_alpha.then_some(("A", Channel { count: 4, index: 3, ..plain }));
    let channels = channels.chain(alpha).map(|(name, channel)| AnyChannel::new(name, channel));
    let mut file = Image::from_channels(size, AnyChannels::sort(channels.collect()));
    file.layer_data.attributes.comments = metadata.comment().and_then(Text::new_or_none);
    file.write().to_buffered(writer)
}

/// Reads the layers that [`write`] stored.
pub fn read_layers(bytes: &[u8]) -> exr::error::Result<Vec<(Pass, Vec<f32>)>> {
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().from_buffered(Cursor::new(bytes))?.layer_data;
    let find = |name: &str| layer.channel_data.list.iter().find(|channel| channel.name.eq(name));
    let interleave = |pass| {
        let mut floats = vec![0.0; 3 * layer.size.area()];
        for (index, name) in (0..3).zip(channel_names(pass).iter().cycle()) {
            let values = find(name)?.sample_data.values_as_f32();
            floats.iter_mut().skip(index).step_by(3).zip(values).for_each(|(float, value)| *float = value);
        }
        Some((pass, floats))
    };
    Ok(Pass::BUFFERS.into_iter().filter_map(interleave).collect())
}
