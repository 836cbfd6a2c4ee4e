//! Joins the parts of a model that has a mesh for each material, since only together may they be closed.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use raykiln_scene::{Color, Instances, MaterialId, Mesh, Object, PerItem, Shape};

/// One mesh for each run of open meshes that have the same transform. Where only some of them have a
/// material, the others get `plain`.
pub fn fused(objects: Vec<Object>, plain: MaterialId) -> Vec<Object> {
    let is_open = |it: &Object| matches!(&it.shape, Shape::Mesh(mesh) if !mesh.is_closed());
    let (open, rest): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_open);
    let shared = |object: Object| match object.shape {
        Shape::Instances(it) => {
            let parts = fused(it.object.shape.members().to_vec(), plain);
            Object {
                shape: Instances { object: Arc::new(Object::new(Shape::Group(parts))), ..it }.into(),
                ..object
            }
        }
        _ => object,
    };
    open.chunk_by(|a, b| a.transform == b.transform)
        .map(|parts| joined(parts, plain))
        .chain(rest.into_iter().map(shared))
        .collect()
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
        .flat_map(|it| std::iter::repeat_n(it.material.get(0).unwrap_or(plain), it.shape.item_count()));
    let is_dressed = parts.iter().any(|it| it.material != PerItem::Unset);
    Object {
        material: if is_dressed { PerItem::Each(ids.collect()) } else { PerItem::Unset },
        transform: parts[0].transform,
        source: parts[0].source.clone(),
        ..Object::new(Mesh::joined(meshes().map(padded).collect()))
    }
}
