//! Merging the partial images that shards render. A part is a full-size PNG or EXR with a label in its
//! metadata.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use raykiln_scene::{Picture, Pixels, Shard, Size};

use crate::input::Bytes;
use crate::{Diagnostic, load_picture, openexr};

const PREFIX: &str = "raykiln part ";

/// The metadata that identifies an image file as one shard's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// The shard that rendered the part.
    pub shard: Shard,
    /// A hash of the scene and the settings. All parts of one image have the same hash.
    pub job: u32,
}

impl Label {
    pub(crate) fn text(self) -> String {
        format!("{PREFIX}{} of {:08x}", self.shard, self.job)
    }

    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = read_comment(path)?;
        let parse = |text: String| {
            let (shard, job) = text.strip_prefix(PREFIX)?.split_once(" of ")?;
            Some(Self { shard: shard.parse().ok()?, job: u32::from_str_radix(job, 16).ok()? })
        };
        text.and_then(parse)
            .ok_or_else(|| Diagnostic::new(path, "this file is not a part rendered with `--shard`"))
    }
}

/// Reads the comment from the metadata of a PNG or an EXR.
pub(crate) fn read_comment(path: &Path) -> Result<Option<String>, Diagnostic> {
    let bytes = Bytes::read(path)?;
    let in_png = || {
        let reader = png::Decoder::new(Cursor::new(&*bytes)).read_info().ok()?;
        Some(reader.info().uncompressed_latin1_text.first()?.text.clone())
    };
    let in_exr = || {
        let reader = exr::block::read(Cursor::new(&*bytes), false).ok()?;
        Some(reader.headers().first()?.own_attributes.comments.as_ref()?.to_string())
    };
    Ok(in_png().or_else(in_exr))
}

/// Merges all the parts of one image, given in any order.
pub fn merge(paths: &[impl AsRef<Path>]) -> Result<Picture, Diagnostic> {
    let first =
        paths.first().ok_or_else(|| Diagnostic::new(Path::new("merge"), "no parts were given"))?.as_ref();
    let common = Label::read(first)?;
    let mut parts = BTreeMap::new();
    let mismatched = |path| {
        Diagnostic::new(
            path,
            format_args!(
                "this part and {} belong to different images: their scenes, options or raykiln versions differ",
                first.display()
            ),
        )
    };
    let count = common.shard.count();
    for path in paths.iter().map(AsRef::as_ref) {
        let Label { shard, job } = Label::read(path)?;
        if job != common.job {
            return Err(mismatched(path));
        }
        if shard.count() != count {
            return Err(Diagnostic::new(
                path,
                format_args!("this is part {shard}, but {} is one of {count} parts", first.display()),
            ));
        }
        if let Some((_, duplicate)) = parts.insert(shard.number(), (shard, path)) {
            return Err(Diagnostic::new(
                path,
                format_args!("duplicate of part {shard}, which is already given by {}", duplicate.display()),
            ));
        }
    }
    let missing: Vec<_> = (1..=count)
        .filter(|number| !parts.contains_key(number))
        .take(10)
        .map(|number| format!("{number}/{count}"))
        .collect();
    if !missing.is_empty() {
        let more = if missing.len() + parts.len() < count as usize { " and more" } else { "" };
        return Err(Diagnostic::new(
            first,
            format_args!("parts of this image are missing: {}{more}", missing.join(", ")),
        ));
    }

    let mut whole = load_part(first)?;
    let (size, channels) = (whole.size, whole.channels());
    let layout = |image: &Picture| {
        (image.size, image.has_alpha, Vec::from_iter(image.layers.iter().map(|layer| layer.0)))
    };
    for (shard, path) in parts.into_values().filter(|&(shard, _)| shard != common.shard) {
        let part = load_part(path)?;
        if layout(&part) != layout(&whole) {
            return Err(mismatched(path));
        }
        match (&mut whole.pixels, &part.pixels) {
            (Pixels::Bytes(whole), Pixels::Bytes(part)) => copy(shard, size, channels, part, whole),
            (Pixels::Shorts(whole), Pixels::Shorts(part)) => copy(shard, size, channels, part, whole),
            (Pixels::Floats(whole), Pixels::Floats(part)) => copy(shard, size, channels, part, whole),
            _ => return Err(mismatched(path)),
        }
        for (whole, part) in whole.layers.iter_mut().zip(&part.layers) {
            copy(shard, size, 3, &part.1, &mut whole.1);
        }
    }
    Ok(whole)
}

/// Reads a part exactly as it was rendered: with its layers, or with its 16-bit integers.
fn load_part(path: &Path) -> Result<Picture, Diagnostic> {
    let mut part = load_picture(path)?;
    if let Pixels::Floats(floats) = &part.pixels {
        let bytes = Bytes::read(path)?;
        if bytes.starts_with(b"\x89PNG") {
            part.pixels =
                Pixels::Shorts(floats.iter().map(|value| (value * 65535.0).round() as u16).collect());
        } else {
            part.layers = openexr::read_layers(&bytes).map_err(|error| Diagnostic::new(path, error))?;
        }
    }
    Ok(part)
}

/// Copies the pixels that belong to a shard.
fn copy<T: Copy>(shard: Shard, size: Size, channels: usize, part: &[T], whole: &mut [T]) {
    let (row, run) = (channels * size.width as usize, channels * Shard::SQUARE as usize);
    for (y, (part, whole)) in (0..).zip(part.chunks(row).zip(whole.chunks_mut(row))) {
        let runs = (0..).step_by(Shard::SQUARE as usize).zip(part.chunks(run).zip(whole.chunks_mut(run)));
        for (_, (part, whole)) in runs.filter(|&(x, _)| shard.has_pixel(size, x, y)) {
            whole.iter_mut().zip(part).for_each(|(whole, part)| *whole = *part);
        }
    }
}
