//! Decodes primitives that have Draco compression.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use raykiln_spec::gltf as schema;

use super::accessor::Accessor;
use super::data::Data;

/// The most bytes of attributes for each triangle: three vertices of its own, with 64 floats each.
const MAX_BYTES_PER_TRIANGLE: u64 = 3 * 64 * 4;

/// The triangles and the compressed attributes of a primitive.
pub struct Decoded<'a> {
    /// The number of vertices. It may differ from the count of the primitive's accessors, since encoders split
    /// vertices at seams.
    pub count: usize,
    pub indices: Vec<u32>,
    /// For each attribute's name, an accessor and the values that it describes.
    attributes: HashMap<&'a str, (schema::Accessor, Vec<u8>)>,
}

impl<'a> Decoded<'a> {
    /// Returns `None` unless the primitive consists of compressed triangles.
    pub fn of(given: &'a schema::Primitive, data: &Data) -> Result<Option<Self>, String> {
        let has_triangles = given.mode.unwrap_or(4) >= 4;
        let Some(draco) = given.extensions.draco.as_ref().filter(|_| has_triangles) else { return Ok(None) };
        let mesh = decode(data.view(draco.buffer_view)?.0, data.triangle_count(given)? as u64)?;
        let count = mesh.num_points();
        let mut attributes = HashMap::new();
        for (name, &id) in draco.attributes.iter().filter(|(name, _)| is_read(name)) {
            let Some(&accessor) = given.attributes.get(name) else { continue };
            let normalized = data.declared(accessor)?.normalized;
            let attribute = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id));
            let values =
                attribute.and_then(|it| Some((describe(it, count, normalized)?, values(it, count)?)));
            attributes.insert(&**name, values.ok_or_else(|| format!("its Draco data has no valid {name}"))?);
        }
        if !attributes.contains_key("POSITION") {
            return Err("its Draco data has no valid POSITION".into());
        }
        let indices = mesh.faces().as_flattened().iter().map(|point| point.0).collect();
        Ok(Some(Self { count, indices, attributes }))
    }

    /// An attribute whose elements have at least `width` components, or `None` if it is not among the compressed ones.
    pub fn accessor(&self, name: &str, width: usize) -> Option<Result<Accessor<'_>, String>> {
        let (layout, bytes) = self.attributes.get(name)?;
        Some(Accessor::new(layout, width, |_| Ok((bytes, None))).map_err(|cause| format!("{name}: {cause}")))
    }
}

/// Returns true for the names of standard attributes. Their number is small, which bounds the memory for their values.
fn is_read(name: &str) -> bool {
    match name.split_once('_') {
        None => matches!(name, "POSITION" | "NORMAL" | "TANGENT"),
        Some((kind, set)) => matches!(kind, "TEXCOORD" | "COLOR" | "JOINTS" | "WEIGHTS") && set.len() == 1,
    }
}

/// A few bytes can describe a huge mesh, so it may have no more `triangles` than the primitive declares.
fn decode(bytes: &[u8], triangles: u64) -> Result<Mesh, String> {
    let limits = DecodeLimits::default();
    let size = triangles.saturating_mul(MAX_BYTES_PER_TRIANGLE).min(limits.max_decoded_bytes);
    let limits = limits.with_max_faces(triangles).with_max_decoded_bytes(size);
    let mut mesh = Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
        .map_err(|cause| format!("cannot decompress its Draco data: {cause}"))?;
    Ok(mesh)
}

/// The bytes of each vertex's value. Draco stores a value once for all the vertices that share it.
fn values(attribute: &PointAttribute, count: usize) -> Option<Vec<u8>> {
    let size = attribute.data_type().byte_length() * usize::from(attribute.num_components());
    let (stored, stride) = (attribute.buffer().data(), usize::try_from(attribute.byte_stride()).ok()?);
    let mut bytes = Vec::new();
    for point in 0..u32::try_from(count).ok()? {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(stored.get(start..)?.get(..size)?);
    }
    Some(bytes)
}

/// An accessor for the result of [`values`].
fn describe(attribute: &PointAttribute, count: usize, normalized: bool) -> Option<schema::Accessor> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        _ => return None,
    };
    let shape = format!("VEC{}", Some(attribute.num_components()).filter(|width| (2..=4).contains(width))?);
    Some(schema::Accessor {
        buffer_view: Some(0),
        component_type,
        normalized,
        count,
        shape,
        ..Default::default()
    })
}
