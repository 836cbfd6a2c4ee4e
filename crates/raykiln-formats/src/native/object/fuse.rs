//! Joins open meshes that together form a closed solid, such as the parts of a model with several materials.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use raykiln_scene::{Color, ExtraAttributes, Instances, MaterialId, Mesh, Object, PerItem, Shape};

/// Joins each run of open meshes that have the same transform. If only some have a material, the rest get `plain`.
pub fn fused(objects: Vec<Object>, plain: MaterialId) -> Vec<Object> {
    let is_open = |object: &Object| {
        object.clips.is_empty()
            && object.colors.is_none()
            && matches!(&object.shape, Shape::Mesh(mesh) if !mesh.is_closed())
    };
    let (open, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_open);
    open.chunk_by(|a, b| a.transform == b.transform).map(|parts| joined(parts, plain)).chain(rest).collect()
}

/// As [`fused`], for a model and for each mesh that it instances.
pub fn fused_model(mut objects: Vec<Object>, plain: MaterialId) -> Vec<Object> {
    for object in &mut objects {
        if let Shape::Instances(Instances { object, .. }) = &mut object.shape {
            *object = Arc::new(Object::new(Shape::Group(fused(object.shape.members().to_vec(), plain))));
        }
    }
    fused(objects, plain)
}

fn joined(parts: &[Object], plain: MaterialId) -> Object {
    let meshes = || {
        parts.iter().filter_map(|part| if let Shape::Mesh(mesh) = &part.shape { Some(mesh) } else { None })
    };
    let has_normals = meshes().any(|mesh| !mesh.normals.is_empty());
    let has_uvs = meshes().any(|mesh| !mesh.uvs.is_empty());
    let has_colors = meshes().any(|mesh| !mesh.colors.is_empty());
    let has_alphas = meshes().any(|mesh| !mesh.alphas.is_empty());
    let has_second_uvs = meshes().any(|mesh| !mesh.second_uvs().is_empty());
    let has_tangents = meshes().any(|mesh| !mesh.tangents().is_empty());
    let padded = |part: &Mesh| {
        let length_if = |is_needed: bool| if is_needed { part.vertices.len() } else { 0 };
        let mut mesh = part.clone();
        // A vertex with a zero normal uses its triangle's geometric normal.
        mesh.normals.resize(length_if(has_normals), Vec3::ZERO);
        mesh.uvs.resize(length_if(has_uvs), Vec2::ZERO);
        mesh.colors.resize(length_if(has_colors), Color::ONE);
        mesh.alphas.resize(length_if(has_alphas), 1.0);
        // A part without a second set of texture coordinates uses its first.
        let mut second_uvs =
            if part.second_uvs().is_empty() { &part.uvs } else { part.second_uvs() }.to_vec();
        second_uvs.resize(length_if(has_second_uvs), Vec2::ZERO);
        let mut tangents = part.tangents().to_vec();
        tangents.resize(length_if(has_tangents), Vec4::ZERO);
        Mesh { extra: ExtraAttributes { second_uvs, tangents }.boxed(), ..mesh }
    };
    let ids = parts
        .iter()
        .flat_map(|part| (0..part.shape.item_count()).map(|item| part.material.get(item).unwrap_or(plain)));
    let has_materials = parts.iter().any(|part| part.material != PerItem::Unset);
    Object {
        material: if has_materials { PerItem::Each(ids.collect()) } else { PerItem::Unset },
        transform: parts[0].transform,
        source: parts[0].source.clone(),
        ..Object::new(Mesh::joined(meshes().map(padded).collect()))
    }
}
