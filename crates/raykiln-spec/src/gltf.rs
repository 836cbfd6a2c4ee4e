//! The subset of glTF 2.0 that raykiln reads. The `gltf` crate is not used because it panics on some broken files.

#![allow(missing_docs, reason = "the names are those of the glTF specification")]

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// Accessor indices by attribute name.
pub type Attributes = HashMap<String, usize>;

macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $kind),* }
    )*};
}

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Punctual,
    }
    Punctual { lights: Vec<Light>, light: Option<usize> }
    Light {
        #[serde(rename = "type")]
        kind: String,
        color: Option<[f32; 3]>,
        intensity: Option<f64>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f64, outer_cone_angle: Option<f64> }
    Asset { version: String }
    Scene {
        nodes: Vec<usize>,
        #[serde(rename = "name")]
        _name: Option<String>,
    }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        weights: Option<Vec<f64>>,
        skin: Option<usize>,
        camera: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")]
        punctual: Punctual,
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Instancing,
    }
    Instancing { attributes: Attributes }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Mesh { primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: Attributes,
        targets: Vec<Attributes>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: CompressionExtensions,
    }
    Camera { perspective: Option<Lens>, orthographic: Option<Lens> }
    Lens { yfov: f64, aspect_ratio: Option<f64>, xmag: f64, ymag: f64, znear: f64, zfar: Option<f64> }
    Material {
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<Pbr>,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive: Factors,
        #[serde(rename = "KHR_materials_ior")]
        ior: Factors,
        #[serde(rename = "KHR_materials_specular")]
        specular: Factors,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Factors,
        #[serde(rename = "KHR_materials_volume")]
        volume: Factors,
        #[serde(rename = "KHR_materials_clearcoat")]
        clearcoat: Factors,
    }
    // The six extensions above share one type, since each type adds to the build time.
    Factors {
        emissive_strength: Option<f32>,
        ior: Option<f32>,
        specular_factor: Option<f32>,
        specular_color_factor: Option<[f32; 3]>,
        specular_texture: Option<Box<TextureUse>>,
        specular_color_texture: Option<Box<TextureUse>>,
        transmission_factor: f32,
        transmission_texture: Option<Box<TextureUse>>,
        clearcoat_factor: f32,
        clearcoat_texture: Option<Box<TextureUse>>,
        clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<Box<TextureUse>>,
        clearcoat_normal_texture: Option<IgnoredAny>,
        thickness_factor: f32,
        attenuation_color: Option<[f32; 3]>,
        attenuation_distance: Option<f64>,
    }
    Pbr {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        #[serde(alias = "specularGlossinessTexture")]
        metallic_roughness_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: u32, scale: Option<f32>, strength: Option<f32>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
        #[serde(rename = "EXT_texture_webp")]
        webp: Option<Box<Texture>>,
    }
    TextureTransform { offset: [f64; 2], rotation: f64, scale: Option<[f64; 2]>, tex_coord: Option<u32> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    Sampler { wrap_s: u32, wrap_t: u32, mag_filter: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize>, extensions: CompressionExtensions }
    Buffer { uri: Option<String>, extensions: CompressionExtensions }
    CompressionExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Box<Compression>>,
        #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
        meshopt: Option<Box<Compression>>,
    }
    // Draco has the first two fields, and meshopt the rest.
    Compression {
        buffer_view: usize,
        attributes: Attributes,
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String,
        fallback: bool,
    }
}

/// Looks up an index in one of the root's lists. `noun` names the item in the error.
pub fn item<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T, String> {
    list.get(index)
        .ok_or_else(|| format!("there is no {noun} {index}: there are {}, counted from 0", list.len()))
}

impl Material {
    /// The specular-glossiness parameters if there are any, and otherwise the metallic-roughness ones.
    pub fn pbr(&self) -> &Pbr {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    /// The two sets of texture coordinates that the most visible textures use. A mesh keeps only those.
    pub fn coordinate_sets(&self) -> [Option<u32>; 2] {
        let MaterialExtensions { unlit, transmission, specular, clearcoat, .. } = &self.extensions;
        let textures = [
            self.pbr().base_color_texture.as_ref(),
            self.emissive_texture.as_ref(),
            self.normal_texture.as_ref(),
            self.pbr().metallic_roughness_texture.as_ref(),
            transmission.transmission_texture.as_deref(),
            clearcoat.clearcoat_texture.as_deref(),
            clearcoat.clearcoat_roughness_texture.as_deref(),
            specular.specular_texture.as_deref(),
            specular.specular_color_texture.as_deref(),
            self.occlusion_texture.as_ref(),
        ];
        let used = if unlit.is_some() { &textures[..1] } else { &textures };
        let mut sets = used.iter().flatten().map(|texture| texture.coordinate_set());
        let first = sets.next();
        [first, sets.find(|&set| Some(set) != first)]
    }
}

impl TextureUse {
    pub fn coordinate_set(&self) -> u32 {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

pub enum Error {
    Version1,
    Json(serde_json::Error),
}

/// Parses the JSON of a model.
#[inline(never)]
pub fn from_json(text: &str) -> Result<Root, Error> {
    let error = match serde_json::from_str(text) {
        Ok(root) => return Ok(root),
        Err(error) => error,
    };
    let mut value: Value = serde_json::from_str(text).map_err(Error::Json)?;
    // Version 1 has tables where version 2 has lists, so the version explains the error better.
    if value["asset"]["version"].to_string().trim_matches('"').starts_with('1') {
        return Err(Error::Version1);
    }
    make_integers(&mut value);
    serde_json::from_str(&value.to_string()).map_err(|_| Error::Json(error))
}

/// Converts whole floats to integers, since the specification allows an integer to be written as `6.0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(table) => table.values_mut().for_each(make_integers),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| number as i64 as f64 == number) {
                *value = (number as i64).into();
            }
        }
    }
}
