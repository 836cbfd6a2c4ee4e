//! Joins meshes that are closed only together, as those of a model with several materials are.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use raykiln_scene::{Color, Instances, MaterialId, Mesh, Object, PerItem, Shape};

/// One mesh for each run of open meshes that have the same transform. Where only some of them have a
/// material, the others get `plain`.
pub fn fused(objects: Vec<Object>, plain: MaterialId) -> Vec<Object> {
    let is_open =
        |it: &Object| it.clips.is_empty() && matches!(&it.shape, Shape::Mesh(mesh) if !mesh.is_closed());
    let (open, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_open);
    open.chunk_by(|a, b| a.transform == b.transform).map(|parts| joined(parts, plain)).chain(rest).collect()
}

/// The same for a model, and for each mesh that it copies.
pub fn fused_model(mut objects: Vec<Object>, plain: MaterialId) -> Vec<Object> {
    for object in &mut objects {
        if let Shape::Instances(Instances { object, .. }) = &mut object.shape {
            *object = Arc::new(Object::new(Shape::Group(fused(object.shape.members().to_vec(), plain))));
        }
    }
    fused(objects, plain)
}

fn joined(parts: &[Object], plain: MaterialId) -> Object {
    let meshes =
        || parts.iter().filter_map(|it| if let Shape::Mesh(mesh) = &it.shape { Some(mesh) } else { None });
    let kinds = |it: &Mesh| [it.normals.len(), it.uvs.len(), it.colors.len(), it.alphas.len()];
    let has: [bool; 4] = std::array::from_fn(|kind| meshes().any(|it| kinds(it)[kind] > 0));
    let padded = |mesh: &Mesh| {
        let (mut mesh, [normals, uvs, colors, alphas]) =
            (mesh.clone(), has.map(|has| usize::from(has) * mesh.vertices.len()));
        // A corner with no normal takes its triangle's.
        mesh.normals.resize(normals, Vec3::ZERO);
        mesh.uvs.resize(uvs, Vec2::ZERO);
        mesh.colors.resize(colors, Color::ONE);
        mesh.alphas.resize(alphas, 1.0);
        mesh
    };
    let ids = parts
        .iter()
        .flat_map(|it| (0..it.shape.item_count()).map(|item| it.material.get(item).unwrap_or(plain)));
    let is_dressed = parts.iter().any(|it| it.material != PerItem::Unset);
    Object {
        material: if is_dressed { PerItem::Each(ids.collect()) } else { PerItem::Unset },
        transform: parts[0].transform,
        source: parts[0].source.clone(),
        ..Object::new(Mesh::joined(meshes().map(padded).collect()))
    }
}
