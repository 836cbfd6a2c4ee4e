//! glTF 2.0, as JSON or as GLB. A model is drawn in its rest pose, with no skins or morphs.

mod data;
mod material;
mod schema;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec2};
use indexmap::IndexMap;
use raykiln_scene::{Camera, Image, Instances, MaterialId, Mesh, Object, Projection, Shape, limits};

use self::data::Data;
use self::schema::{Root, item};
use super::Model;
use crate::decode::Layer;
use crate::input::Bytes;
use crate::text::Text;

const SUPPORTED: [&str; 4] = [
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
];

struct Reader<'a, 'b> {
    root: &'a Root,
    path: &'a Path,
    data: Data<'a>,
    model: &'a mut Model<'b>,
    materials: HashMap<usize, MaterialId>,
    images: HashMap<(usize, Layer), Option<Arc<Image>>>,
}

pub fn read(bytes: &Bytes, model: &mut Model) -> crate::tokens::Result<Vec<Object>> {
    let [json, chunk] = if bytes.starts_with(b"glTF") {
        data::unpack(bytes).map_err(|cause| bytes.error(cause))?
    } else {
        [bytes, &[][..]]
    };
    let text = Text::new(bytes.path.clone(), encoding_rs::UTF_8.decode(json).0);
    // Version 1 has tables where version 2 has lists, so its version must be the news.
    let root: Root = serde_json::from_str(&text.text).map_err(|error| {
        match serde_json::from_str::<serde_json::Value>(&text.text) {
            Ok(root) if root["asset"]["version"].to_string().trim_matches('"').starts_with('1') => {
                text.error("only version 2 of glTF is supported")
            }
            _ => crate::wording::json_error(&text, &error),
        }
    })?;
    let mut objects = || {
        if !root.asset.version.starts_with("2.") {
            return Err("only version 2 of glTF is supported, and `asset` does not claim it".to_owned());
        }
        if let Some(name) = root.extensions_required.iter().find(|name| !SUPPORTED.contains(&name.as_str())) {
            return Err(format!("the model requires the extension {name}, which is not supported"));
        }
        let data = Data::new(&root, chunk, &bytes.path, model.journal)?;
        Reader {
            root: &root,
            path: &bytes.path,
            data,
            model,
            materials: HashMap::new(),
            images: HashMap::new(),
        }
        .objects()
    };
    objects().map_err(|cause| bytes.error(cause))
}

impl Reader<'_, '_> {
    fn objects(&mut self) -> Result<Vec<Object>, String> {
        let mut objects = Vec::new();
        for (mesh, placements) in self.placements()? {
            let primitives =
                item(&self.root.meshes, mesh, "mesh")?.primitives.iter().map(|it| self.primitive(it));
            let mut parts =
                primitives.collect::<Result<Vec<_>, _>>().map_err(|cause| format!("mesh {mesh}: {cause}"))?;
            parts.retain(|part| part.shape.item_count() > 0);
            match placements[..] {
                [only] => objects.extend(parts.into_iter().map(|part| part.transformed(only))),
                _ if parts.is_empty() => {}
                _ => objects.push(Object::new(Instances {
                    object: Arc::new(Object::new(Shape::Group(parts))),
                    placements,
                })),
            }
        }
        Ok(objects)
    }

    /// The nodes that the scene starts from: the one that is named, or the first with any. With no
    /// scene at all, those that are no one's child.
    fn roots(&self) -> Result<Vec<usize>, String> {
        let Root { scene, scenes, nodes, .. } = self.root;
        let named = scene.map(|index| item(scenes, index, "scene")).transpose()?;
        if !scenes.is_empty() {
            return Ok(named
                .into_iter()
                .chain(scenes)
                .map(|it| it.nodes.clone())
                .find(|it| !it.is_empty())
                .unwrap_or_default());
        }
        let children: std::collections::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
        Ok((0..nodes.len()).filter(|node| !children.contains(node)).collect())
    }

    /// Where each mesh goes. The first camera on the way becomes the model's.
    fn placements(&mut self) -> Result<IndexMap<usize, Vec<DAffine3>>, String> {
        let (mut placements, mut is_seen) =
            (IndexMap::<_, Vec<_>>::new(), vec![false; self.root.nodes.len()]);
        let mut pending: Vec<_> =
            self.roots()?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY)).collect();
        while let Some((index, outer)) = pending.pop() {
            let node = item(&self.root.nodes, index, "node")?;
            if std::mem::replace(&mut is_seen[index], true) {
                return Err(format!("node {index} is its own ancestor, or has two parents"));
            }
            let turn = node
                .rotation
                .and_then(|it| glam::DVec4::from(it).try_normalize())
                .map_or(DQuat::IDENTITY, DQuat::from_vec4);
            let parts = DAffine3::from_scale_rotation_translation(
                node.scale.map_or(DVec3::ONE, DVec3::from),
                turn,
                node.translation.into(),
            );
            let transform =
                outer * node.matrix.map_or(parts, |it| DAffine3::from_mat4(DMat4::from_cols_array(&it)));
            node.mesh.into_iter().for_each(|mesh| placements.entry(mesh).or_default().push(transform));
            if let Some(index) = node.camera
                && self.model.camera.is_none()
            {
                self.model.camera = camera(item(&self.root.cameras, index, "camera")?, transform);
            }
            pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
        }
        Ok(placements)
    }

    fn primitive(&mut self, given: &schema::Primitive) -> Result<Object, String> {
        let Some(&position) = given.attributes.get("POSITION") else {
            return Ok(Object::new(Mesh::default()));
        };
        let vertices: Vec<_> = self.data.read(position)?.into_iter().map(DVec3::from).collect();
        if !vertices.iter().all(limits::is_point) {
            return Err(format!("a position is not a finite number, or is past {:e}", limits::COORDINATE));
        }
        let count = vertices.len();
        let indices: Vec<u32> = match given.indices {
            Some(indices) => self.data.read(indices)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if let Some(stray) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("there is no vertex {stray}: there are {count}, counted from 0"));
        }
        let mut mesh = Mesh::new(vertices, self.triangles(given.mode.unwrap_or(4), &indices)?);

        let material = given
            .material
            .map(|index| item(&self.root.materials, index, "material").map(|it| (index, it)))
            .transpose()?;
        if material.is_some_and(|it| it.1.is_masked_out()) {
            return Ok(Object::new(Mesh::default()));
        }
        // The specification asks for flat shading where there are no normals, so none are made.
        mesh.normals =
            self.attribute(given, "NORMAL", count, |it| DVec3::from(it).normalize_or_zero().as_vec3())?;
        mesh.colors = self.attribute(given, "COLOR_0", count, |it| DVec3::from(it).as_vec3())?;
        mesh.uvs = self.attribute(
            given,
            &format!("TEXCOORD_{}", material.map_or(0, |it| it.1.coordinate_set())),
            count,
            |[u, v]| Vec2::new(u as f32, 1.0 - v as f32),
        )?;
        let id = match material {
            Some((index, _)) if self.materials.contains_key(&index) => self.materials[&index],
            Some((index, material)) => {
                let material = self.material(material)?;
                *self.materials.entry(index).or_insert(self.model.add_material(material))
            }

            None => return Ok(self.model.unpainted(mesh)),
        };
        if !self.model.materials[id.0 as usize].is_textured() {
            mesh.uvs = Vec::new();
        }
        Ok(Object::new(mesh).with_material(id))
    }

    fn attribute<const N: usize, T>(
        &self,
        given: &schema::Primitive,
        name: &str,
        count: usize,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        let Some(&accessor) = given.attributes.get(name) else { return Ok(Vec::new()) };
        let values = self.data.read(accessor)?;
        if values.len() != count {
            return Err(format!("{name} has {} values for {count} vertices", values.len()));
        }
        Ok(values
            .into_iter()
            .map(|value| convert(value.map(|it| if it.abs() < 1e9 { it } else { 0.0 })))
            .collect())
    }

    fn triangles(&mut self, mode: u32, indices: &[u32]) -> Result<Vec<[u32; 3]>, String> {
        let (count, mut triangles) = (indices.len(), Vec::new());
        match mode {
            0 => self.model.points += count,
            1 => self.model.lines += count / 2,
            2 => self.model.lines += count,
            3 => self.model.lines += count.saturating_sub(1),
            4 if count % 3 != 0 => return Err(format!("{count} vertices do not make whole triangles")),
            4 => triangles.extend(indices.as_chunks::<3>().0),
            5 => triangles.extend(
                indices.windows(3).enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]),
            ),
            6 => triangles.extend(indices.windows(2).skip(1).map(|it| [it[0], it[1], indices[0]])),
            _ => return Err(format!("there is no mode {mode}")),
        }
        Ok(triangles)
    }
}

/// `None` if it sees nothing.
fn camera(given: &schema::Camera, transform: DAffine3) -> Option<Camera> {
    let (half_height, projection) = match (&given.perspective, &given.orthographic) {
        (Some(it), _) => ((it.yfov / 2.0).tan(), Projection::Perspective),
        (_, it) => (it.as_ref()?.ymag, Projection::Orthographic),
    };
    let [right, up, back] = DVec3::AXES.map(|axis| transform.transform_vector3(axis).normalize_or_zero());
    Some(Camera {
        projection,
        ..Camera::new(transform.translation, -back, right * half_height, up * half_height)
    })
    .filter(|it| it.validate().is_ok())
}
