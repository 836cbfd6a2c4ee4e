//! Decodes the images of a model, and extracts the channels that hold the parameters of materials.

use std::collections::HashMap;
use std::sync::Arc;

use raykiln_decode::Channels;
use raykiln_scene::{Image, Pixels};
use raykiln_spec::gltf::item;

use super::Reader;
use super::data::Target;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

/// The numbers from 0 to 1 that a channel's darkest and brightest bytes stand for.
#[derive(Clone, Copy, PartialEq)]
pub struct Range(pub f32, pub f32);

impl Range {
    pub const UNIT: Self = Self(0.0, 1.0);

    pub fn at(self, byte: u8) -> f32 {
        self.0 + (self.1 - self.0) * (f32::from(byte) / 255.0)
    }
}

/// One channel of an image.
#[derive(Clone)]
pub enum Extracted {
    /// The byte that every texel has, before the range is applied.
    Uniform(u8),
    /// An image with the numbers in its green channel.
    Varying(Arc<Image>),
}

#[derive(Default)]
pub struct Images {
    /// By the image's index. `None` if it cannot be read.
    decoded: HashMap<usize, Option<Arc<Channels>>>,
    /// By the image's index, the channel, and the new value of each byte.
    extracted: HashMap<(usize, Channel, [u8; 256]), Extracted>,
}

impl Reader<'_, '_> {
    /// Decodes an image. If it cannot be read, warns and returns `None`. The specification says to ignore its gamma.
    pub(super) fn image(&mut self, index: usize) -> Result<Option<Arc<Channels>>, String> {
        let given = item(&self.root.images, index, "image")?;
        if !self.images.decoded.contains_key(&index) {
            let embedded = |bytes: &[u8]| {
                raykiln_decode::channels(bytes, "".as_ref())
                    .map(Arc::new)
                    .map_err(|cause| format!("cannot read image {index}: {cause}"))
            };
            let image = match (&given.uri, given.buffer_view) {
                (_, Some(view)) => embedded(self.data.view(view)?.0),
                (uri, None) => match Target::of(uri.as_deref().unwrap_or_default(), self.path)? {
                    Target::Embedded(bytes) => embedded(&bytes),
                    Target::File(path) => self.model.journal.channels(&path),
                },
            };
            let image = image.map_err(|cause| self.warn(cause)).ok();
            self.images.decoded.insert(index, image);
        }
        Ok(self.images.decoded[&index].clone())
    }

    /// One channel of an image, or `None` if the image cannot be read.
    pub(super) fn channel(
        &mut self,
        index: usize,
        channel: Channel,
        range: Range,
    ) -> Result<Option<Extracted>, String> {
        let Some(image) = self.image(index)? else { return Ok(None) };
        let levels = std::array::from_fn(|byte| to_byte(range.at(byte as u8)));
        let entry = self.images.extracted.entry((index, channel, levels));
        Ok(Some(entry.or_insert_with(|| extract(&image, channel, &levels)).clone()))
    }
}

/// `levels` has the new value of each byte.
fn extract(Channels { colors, alphas }: &Channels, channel: Channel, levels: &[u8; 256]) -> Extracted {
    let bytes: &[u8] = match &colors.pixels {
        _ if channel == Channel::Alpha => alphas,
        Pixels::Bytes(bytes) => {
            &Vec::from_iter(bytes.as_chunks::<3>().0.iter().map(|rgb| rgb[channel as usize]))
        }
        Pixels::Shorts(shorts) => {
            &Vec::from_iter(shorts.as_chunks::<3>().0.iter().map(|rgb| (rgb[channel as usize] >> 8) as u8))
        }
        Pixels::Floats(floats) => {
            &Vec::from_iter(floats.as_chunks::<3>().0.iter().map(|rgb| to_byte(rgb[channel as usize])))
        }
    };
    let first = bytes.first().copied().unwrap_or(u8::MAX);
    if bytes.iter().all(|&byte| byte == first) {
        return Extracted::Uniform(first);
    }
    let is_unchanged = levels.iter().copied().eq(0..=u8::MAX);
    if channel == Channel::Green && is_unchanged && matches!(colors.pixels, Pixels::Bytes(_)) {
        return Extracted::Varying(Arc::clone(colors));
    }
    let grays = Vec::from_iter(bytes.iter().map(|&byte| [levels[usize::from(byte)]; 3]));
    Extracted::Varying(Arc::new(Image { size: colors.size, pixels: Pixels::Bytes(grays.into_flattened()) }))
}

fn to_byte(fraction: f32) -> u8 {
    (fraction * 255.0).round() as u8
}
