//! Decodes buffer views that have meshopt compression.

use draco_gltf::meshopt::decode_buffer_view;
use draco_gltf::{GltfError, MeshoptFilter, MeshoptMode};
use raykiln_spec::gltf::Compression;

/// The codec's best compression ratio, in which two bits stand for one byte of each of 256 vertices.
const MAX_RATIO: usize = 1024;

/// The most bytes that buffers of this size may decode to. It is at most the size of the largest GLB file.
pub fn max_decoded_size(size: usize) -> usize {
    size.saturating_mul(MAX_RATIO).min(u32::MAX as usize)
}

/// Returns the decoded bytes, unless there would be more than `limit`.
pub fn decode(given: &Compression, source: &[u8], limit: usize) -> Result<Vec<u8>, String> {
    let mode = match &*given.mode {
        "ATTRIBUTES" => MeshoptMode::Attributes,
        "TRIANGLES" => MeshoptMode::Triangles,
        "INDICES" => MeshoptMode::Indices,
        other => return Err(format!("unknown mode {other:?}")),
    };
    let filter = match &*given.filter {
        "" | "NONE" => MeshoptFilter::None,
        "OCTAHEDRAL" => MeshoptFilter::Octahedral,
        "QUATERNION" => MeshoptFilter::Quaternion,
        "EXPONENTIAL" => MeshoptFilter::Exponential,
        "COLOR" => MeshoptFilter::Color,
        other => return Err(format!("unknown filter {other:?}")),
    };
    if given.count.saturating_mul(given.byte_stride.max(1)) > limit.min(max_decoded_size(source.len())) {
        return Err("it declares more data than the file can hold".into());
    }
    let mut bytes = vec![0; given.count * given.byte_stride];
    match decode_buffer_view(&mut bytes, source, mode, filter, given.count, given.byte_stride) {
        Ok(()) => Ok(bytes),
        Err(GltfError::InvalidGltf(cause)) => Err(cause),
        Err(error) => Err(error.to_string()),
    }
}
