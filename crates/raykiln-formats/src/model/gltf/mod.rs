//! Reads glTF 2.0, as JSON or as GLB. A model is rendered in the pose of its nodes, and animations are ignored.

mod accessor;
mod data;
mod draco;
mod images;
mod lights;
mod material;
mod meshopt;
mod nodes;
mod primitive;
mod texture;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use raykiln_scene::{Instances, MaterialId, Mesh, Object, Shape, limits};
use raykiln_spec::gltf::{self as schema, Root, item};

use self::data::Data;
use self::images::Images;
use self::nodes::{Posed, Tree};
use self::primitive::{Needs, Pose};
use super::Model;
use crate::Diagnostic;
use crate::input::Bytes;
use crate::parse_error::json_error;
use crate::text::Text;

const SUPPORTED: [&str; 16] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Substrings of the names of extensions that do not affect the image: metadata, behavior, and compressed
/// copies of data that an optional extension must also store uncompressed.
const INVISIBLE: [&str; 14] = [
    "animation",
    "audio",
    "basisu",
    "compression",
    "dds",
    "features",
    "interactivity",
    "lod",
    "metadata",
    "physics",
    "variants",
    "xmp",
    "avif",
    "VRM",
];

struct Reader<'a, 'b> {
    root: &'a Root,
    path: &'a Path,
    data: Data<'a>,
    model: &'a mut Model<'b>,
    /// By the material's index, and by whether it uses vertex alphas.
    materials: HashMap<(usize, bool), MaterialId>,
    images: Images,
}

pub fn read(bytes: &Bytes, model: &mut Model) -> crate::tokens::Result<Vec<Object>> {
    let [json, chunk] = if bytes.starts_with(b"glTF") {
        data::unpack(bytes).map_err(|cause| bytes.error(cause))?
    } else {
        [bytes, &[][..]]
    };
    let text = Text::new(bytes.path.clone(), encoding_rs::UTF_8.decode(json).0);
    let root = parse(&text)?;
    let mut objects = || {
        if !root.asset.version.starts_with("2.") {
            return Err(
                "only version 2 of glTF is supported, and `asset` does not declare that version".to_owned()
            );
        }
        if let Some(name) = root.extensions_required.iter().find(|name| !SUPPORTED.contains(&name.as_str())) {
            return Err(format!("the model requires the extension {name}, which is not supported"));
        }
        for name in root.extensions_used.iter().filter(|name| !SUPPORTED.contains(&name.as_str())) {
            if !INVISIBLE.iter().any(|part| name.contains(part)) {
                model.dropped.note(format!("the extension {}", name.escape_debug()));
            }
        }
        let targets =
            root.images.iter().filter_map(|image| image.uri.as_ref().filter(|uri| !uri.starts_with("data:")));
        model.journal.named.extend(targets.map(|uri| data::path_of(uri, &bytes.path)));
        let data = Data::new(&root, chunk, &bytes.path, model.journal)?;
        Reader {
            root: &root,
            path: &bytes.path,
            data,
            model,
            materials: HashMap::new(),
            images: Images::default(),
        }
        .objects()
    };
    objects().map_err(|cause| bytes.error(cause))
}

fn parse(text: &Text) -> crate::tokens::Result<Root> {
    schema::from_json(&text.text).map_err(|error| match error {
        schema::Error::Version1 => text.error("only version 2 of glTF is supported"),
        schema::Error::Json(error) => json_error(text, &error),
    })
}

impl Reader<'_, '_> {
    fn objects(&mut self) -> Result<Vec<Object>, String> {
        let tree = Tree::new(self.root)?;
        let mut objects = Vec::new();
        let placements = tree.placements(&self.data)?;
        self.check_size(placements.keys())?;
        self.model.camera = tree.camera()?;
        for (Posed { mesh, skin, morphs }, placements) in placements {
            let joints = skin.map_or(Ok(Vec::new()), |skin| tree.joints(skin, &self.data))?;
            let pose = Pose { morphs: &morphs, joints: &joints };
            let primitives =
                self.root.meshes[mesh].primitives.iter().map(|given| self.primitive(given, &pose));
            let mut parts =
                primitives.collect::<Result<Vec<_>, _>>().map_err(|cause| format!("mesh {mesh}: {cause}"))?;
            parts.retain(|part| part.shape.item_count() > 0);
            match placements[..] {
                [only] => objects.extend(parts.into_iter().map(|part| part.transformed(only))),
                _ if parts.is_empty() || placements.is_empty() => {}
                _ => objects.push(Object::new(Instances {
                    object: Arc::new(Object::new(Shape::Group(parts))),
                    placements,
                })),
            }
        }
        self.model.lights = lights::read(&tree.lights()?, &objects);
        Ok(objects)
    }

    /// Checks the total number of triangles, which can be huge in a small file because primitives may share data.
    fn check_size<'p>(&self, meshes: impl Iterator<Item = &'p Posed>) -> Result<(), String> {
        let mut triangles = 0_usize;
        for given in meshes.flat_map(|posed| &self.root.meshes[posed.mesh].primitives) {
            triangles = self.data.triangle_count(given)?.saturating_add(triangles + 1);
            if triangles > limits::SHAPES {
                return Err(format!("the model has more triangles than the limit of {}", limits::SHAPES));
            }
        }
        Ok(())
    }

    fn primitive(&mut self, given: &schema::Primitive, pose: &Pose) -> Result<Object, String> {
        let Some(index) = given.material else {
            let needs = Needs { uv_sets: [Some(0), None], tangents: false };
            let mesh = primitive::mesh(given, &self.data, pose, needs, self.model)?;
            return Ok(self.model.with_default_material(Mesh { alphas: Vec::new(), ..mesh }));
        };
        let material = item(&self.root.materials, index, "material")?;
        if material::is_invisible(material) {
            return Ok(Object::new(Mesh::default()));
        }
        let needs =
            Needs { uv_sets: material.coordinate_sets(), tangents: material.normal_texture.is_some() };
        let mut mesh = primitive::mesh(given, &self.data, pose, needs, self.model)?;
        let has_alphas = material::uses_vertex_alphas(material, &mesh);
        if !has_alphas {
            mesh.alphas = Vec::new();
        }
        if !self.materials.contains_key(&(index, has_alphas)) {
            let material = self.material(material, has_alphas)?;
            self.materials.insert((index, has_alphas), self.model.add_material(material));
        }
        Ok(Object::new(mesh).with_material(self.materials[&(index, has_alphas)]))
    }

    fn warn(&mut self, cause: String) {
        self.model.journal.warnings.push(Diagnostic::new(self.path, cause).into_warning());
    }
}
