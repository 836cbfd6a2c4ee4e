//! The binary data of glTF: the GLB container, and buffers.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use raykiln_spec::gltf::{self as schema, Buffer, Compression, Root, item};

use super::accessor::{Accessor, View};
use super::meshopt;
use crate::journal::Journal;
use crate::text::beside;

/// Splits a GLB file into its JSON chunk and its binary chunk.
pub fn unpack(bytes: &[u8]) -> Result<[&[u8]; 2], String> {
    let word = |at: usize| {
        bytes.get(at..).and_then(|bytes| bytes.first_chunk()).map(|bytes| u32::from_le_bytes(*bytes) as usize)
    };
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    if word(4).is_some_and(|version| version != 2) {
        return Err("only version 2 of glTF is supported".into());
    }
    let truncated = "the file ends in the middle of a chunk";
    let json = chunk(12).ok_or(truncated)?;
    let next = 20 + json.len();
    Ok([json, if bytes.len() > next { chunk(next).ok_or(truncated)? } else { &[] }])
}

/// The target of a URI.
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
                .map_err(|error| format!("embedded data is not valid base64: {error}")),
            None => Ok(Self::File(path_of(uri, from))),
        }
    }
}

/// The path of a URI, relative to the file `from`.
pub fn path_of(uri: &str, from: &Path) -> PathBuf {
    beside(from, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

pub struct Data<'a> {
    root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The contents of each compressed buffer view, from its first use.
    decoded: Vec<OnceCell<Vec<u8>>>,
    /// How many more bytes those may hold.
    budget: Cell<usize>,
}

impl<'a> Data<'a> {
    pub fn new(root: &'a Root, chunk: &'a [u8], from: &Path, journal: &mut Journal) -> Result<Self, String> {
        let is_fallback = |buffer: &Buffer| buffer.extensions.meshopt.as_ref().is_some_and(|it| it.fallback);
        let load = |buffer: &Buffer| match buffer.uri.as_ref().map(|uri| Target::of(uri, from)).transpose()? {
            // A fallback repeats compressed data for readers that cannot decode it, and its file may be absent.
            _ if is_fallback(buffer) => Ok(Cow::default()),
            None => Ok(chunk.into()),
            Some(Target::Embedded(bytes)) => Ok(bytes.into()),
            Some(Target::File(path)) => journal.read(&path).map(|bytes| bytes.into_vec().into()),
        };
        let buffers: Vec<Cow<[u8]>> = root.buffers.iter().map(load).collect::<Result<_, String>>()?;
        let budget = meshopt::max_decoded_size(buffers.iter().map(|buffer| buffer.len()).sum()).into();
        Ok(Self { root, buffers, decoded: vec![OnceCell::new(); root.buffer_views.len()], budget })
    }

    pub fn view(&self, index: usize) -> Result<View<'_>, String> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let slice = |buffer, offset: usize, length: usize| {
            let bytes =
                item(&self.buffers, buffer, "buffer")?.get(offset..).and_then(|bytes| bytes.get(..length));
            bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))
        };
        let Some(given @ &Compression { buffer, byte_offset, byte_length, .. }) =
            view.extensions.meshopt.as_deref()
        else {
            return Ok((slice(view.buffer, view.byte_offset, view.byte_length)?, view.byte_stride));
        };
        let bytes = match self.decoded[index].get() {
            Some(bytes) => bytes,
            None => {
                let bytes =
                    meshopt::decode(given, slice(buffer, byte_offset, byte_length)?, self.budget.get())
                        .map_err(|cause| format!("cannot decompress buffer view {index}: {cause}"))?;
                self.budget.update(|budget| budget - bytes.len());
                self.decoded[index].get_or_init(|| bytes)
            }
        };
        Ok((bytes, view.byte_stride))
    }

    /// What the file says about an accessor.
    pub fn declared(&self, index: usize) -> Result<&schema::Accessor, String> {
        item(&self.root.accessors, index, "accessor")
    }

    /// The most triangles that a primitive can have.
    pub fn triangle_count(&self, given: &schema::Primitive) -> Result<usize, String> {
        let Some(accessor) = given.indices.or(given.attributes.get("POSITION").copied()) else {
            return Ok(0);
        };
        // The accessors of a compressed primitive have no data to check their counts against.
        let corners = match given.extensions.draco {
            Some(_) => self.declared(accessor)?.count,
            None => self.accessor(accessor, 1)?.count,
        };
        Ok(if given.mode.unwrap_or(4) == 4 { corners / 3 } else { corners })
    }

    /// An accessor whose elements have at least `width` components.
    pub fn accessor(&self, index: usize, width: usize) -> Result<Accessor<'_>, String> {
        Accessor::new(self.declared(index)?, width, |view| self.view(view))
            .map_err(|cause| format!("accessor {index}: {cause}"))
    }
}
