//! glTF's binary data: the container, buffers and accessors.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::schema::{Root, item};
use crate::journal::Journal;
use crate::text::beside;

/// An accessor with no data is all zeros, and nothing else bounds its count.
const MOST_ZEROS: usize = 1 << 24;

/// The JSON of a GLB file, and its binary chunk.
pub fn unpack(bytes: &[u8]) -> Result<[&[u8]; 2], String> {
    let word = |at: usize| {
        bytes.get(at..).and_then(|it| it.first_chunk()).map(|it| u32::from_le_bytes(*it) as usize)
    };
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    if word(4).is_some_and(|version| version != 2) {
        return Err("only version 2 of glTF is supported".into());
    }
    let cut_short = "the file ends within a chunk";
    let json = chunk(12).ok_or(cut_short)?;
    let next = 20 + json.len();
    Ok([json, if bytes.len() > next { chunk(next).ok_or(cut_short)? } else { &[] }])
}

/// What a URI leads to.
pub enum Target {
    Embedded(Vec<u8>),
    File(PathBuf),
}

impl Target {
    pub fn of(uri: &str, from: &Path) -> Result<Self, String> {
        match uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            Some((_, text)) => STANDARD_NO_PAD
                .decode(text.trim_end_matches('='))
                .map(Self::Embedded)
                .map_err(|error| format!("embedded data is broken: {error}")),
            None => {
                Ok(Self::File(beside(from, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())))
            }
        }
    }
}

pub struct Data<'a> {
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, chunk: &'a [u8], from: &Path, journal: &mut Journal) -> Result<Self, String> {
        let load = |buffer: &super::schema::Buffer| match buffer
            .uri
            .as_ref()
            .map(|uri| Target::of(uri, from))
            .transpose()?
        {
            None => Ok(chunk.into()),
            Some(Target::Embedded(bytes)) => Ok(bytes.into()),
            Some(Target::File(path)) => journal.read(&path).map(|bytes| bytes.into_vec().into()),
        };
        Ok(Self { root, buffers: root.buffers.iter().map(load).collect::<Result<_, String>>()? })
    }

    /// A buffer view's bytes, and its stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let bytes = item(&self.buffers, view.buffer, "buffer")?
            .get(view.byte_offset..)
            .and_then(|it| it.get(..view.byte_length));
        Ok((
            bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))?,
            view.byte_stride,
        ))
    }

    /// The first `N` components of each element of an accessor.
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let about = |cause: &str| format!("accessor {index}: {cause}");
        let width = 1 + ["SCALAR", "VEC2", "VEC3", "VEC4"]
            .iter()
            .position(|&it| it == accessor.shape)
            .filter(|&at| at + 1 >= N)
            .ok_or_else(|| about("its type does not suit its use"))?;
        let layout = Layout { component: accessor.component_type, width, is_normalized: accessor.normalized };
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                layout.read(self.view(view)?, accessor.byte_offset, accessor.count).map_err(about)?
            }
            None if accessor.count <= MOST_ZEROS => vec![[0.0; N]; accessor.count],
            None => return Err(about("it has no data")),
        };
        if let Some(sparse) = &accessor.sparse {
            let indices = Layout { component: sparse.indices.component_type, width: 1, is_normalized: false };
            let indices = indices
                .read(self.view(sparse.indices.buffer_view)?, sparse.indices.byte_offset, sparse.count)
                .map_err(about)?;
            let values = layout
                .read(self.view(sparse.values.buffer_view)?, sparse.values.byte_offset, sparse.count)
                .map_err(about)?;
            for ([at], value) in indices.into_iter().zip(values) {
                *elements.get_mut(at as usize).ok_or_else(|| about("a sparse index is past its count"))? =
                    value;
            }
        }
        Ok(elements)
    }
}

struct Layout {
    component: u32,
    width: usize,
    is_normalized: bool,
}

impl Layout {
    fn read<const N: usize>(
        &self,
        (view, stride): (&[u8], Option<usize>),
        offset: usize,
        count: usize,
    ) -> Result<Vec<[f64; N]>, &'static str> {
        macro_rules! number {
            ($kind:ty, $one:expr) => {
                (size_of::<$kind>(), f64::from($one), |bytes| {
                    bytes.first_chunk().map_or(0.0, |it| <$kind>::from_le_bytes(*it).into())
                })
            };
        }
        type Decode = fn(&[u8]) -> f64;
        let (size, one, decode): (usize, f64, Decode) = match self.component {
            5120 => number!(i8, i8::MAX),
            5121 => number!(u8, u8::MAX),
            5122 => number!(i16, i16::MAX),
            5123 => number!(u16, u16::MAX),
            5125 => number!(u32, 1),
            5126 => number!(f32, 1),
            _ => return Err("its component type is unknown"),
        };
        let (length, bytes) = (size * self.width, view.get(offset..).unwrap_or_default());
        let stride = stride.unwrap_or(0).max(length);
        if count > 0
            && (count - 1)
                .checked_mul(stride)
                .is_none_or(|last| last > bytes.len() || length > bytes.len() - last)
        {
            return Err("it runs past the end of its buffer view");
        }
        let scaled = |number: f64| if self.is_normalized { (number / one).max(-1.0) } else { number };
        Ok((0..count)
            .map(|element| std::array::from_fn(|at| scaled(decode(&bytes[element * stride + at * size..]))))
            .collect())
    }
}
