//! Regroups items into objects with one material each, since the format has no materials for single items.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::discriminant;

use glam::DAffine3;
use indexmap::IndexMap;
use raykiln_scene::{Instances, MaterialId, Mesh, Object, PerItem, Scene, Shape, Transport};

use crate::native::material::is_textured;

/// A shape, and the indices of some of its items.
type Part<'a> = (&'a Shape, Vec<usize>);

/// The scene's objects, with untransformed arrays joined by kind and material. A parallel reader leaves
/// hundreds of such arrays.
pub fn top_level(scene: &Scene) -> Vec<Cow<'_, Object>> {
    let mut objects = Vec::new();
    let mut joined = IndexMap::<_, Vec<Part>>::new();
    // Joining would change how a texture fits its object, and which surfaces enclose a medium.
    let may_join = scene.settings.transport == Transport::CLASSIC && !scene.materials.iter().any(is_textured);
    for object in &scene.objects {
        let variant = match &object.shape {
            Shape::Spheres(_) => Some(false),
            Shape::Cones { capped, .. } => Some(*capped),
            Shape::Mesh(mesh) if !mesh.is_painted() => Some(mesh.normals.is_empty()),
            _ => None,
        };
        let is_joinable = may_join
            && object.colors.is_none()
            && object.clips.is_empty()
            && object.transform == DAffine3::IDENTITY;
        match variant.filter(|_| is_joinable) {
            None => objects.push(Cow::Borrowed(object)),
            Some(variant) => items_by_material(object).into_iter().for_each(|(material, items)| {
                joined
                    .entry((discriminant(&object.shape), variant, material))
                    .or_default()
                    .push((&object.shape, items));
            }),
        }
    }
    objects.extend(joined.into_iter().map(|((.., material), parts)| Cow::Owned(gather(&parts, material))));
    objects
}

/// Converts an object with a material for each item into a shape whose members have one material each.
pub fn by_material(object: &Object) -> Shape {
    let wrap = |(item, member): (usize, &Object)| match (&member.material, object.material.get(item)) {
        (PerItem::Unset, Some(material)) => {
            Object::new(Shape::Group(vec![member.clone()])).with_material(material)
        }
        _ => member.clone(),
    };
    let members = || object.shape.members().iter().enumerate().map(wrap).collect();
    match &object.shape {
        Shape::Group(_) => Shape::Group(members()),
        Shape::Solid(operation, _) => Shape::Solid(*operation, members()),
        shape => Shape::Group(
            items_by_material(object)
                .into_iter()
                .map(|(material, items)| gather(&[(shape, items)], material))
                .collect(),
        ),
    }
}

fn items_by_material(object: &Object) -> IndexMap<Option<MaterialId>, Vec<usize>> {
    let mut items = IndexMap::<_, Vec<_>>::new();
    (0..object.shape.item_count())
        .for_each(|item| items.entry(object.material.get(item)).or_default().push(item));
    items
}

/// Joins parts of the same kind into one object.
fn gather(parts: &[Part], material: Option<MaterialId>) -> Object {
    let mut whole = match parts[0].0 {
        Shape::Spheres(_) => Shape::Spheres(Vec::new()),
        Shape::Cones { capped, .. } => Shape::Cones { cones: Vec::new(), capped: *capped },
        Shape::Mesh(_) => Mesh::default().into(),
        Shape::Instances(instances) => {
            Instances { object: instances.object.clone(), placements: Vec::new() }.into()
        }
        single => single.clone(),
    };
    let mut welds = HashMap::new();
    for (part, item) in parts.iter().flat_map(|(part, items)| items.iter().map(move |&item| (part, item))) {
        match (&mut whole, part) {
            (Shape::Spheres(whole), Shape::Spheres(part)) => whole.push(part[item]),
            (Shape::Cones { cones: whole, .. }, Shape::Cones { cones: part, .. }) => whole.push(part[item]),
            (Shape::Instances(whole), Shape::Instances(part)) => whole.placements.push(part.placements[item]),
            (Shape::Mesh(whole), Shape::Mesh(part)) => {
                let corners = part.triangles[item].map(|at| {
                    let vertex = part.vertices[at as usize];
                    let normal = part.normals.get(at as usize).copied();
                    let key = [vertex, normal.unwrap_or_default().as_dvec3()]
                        .map(|vector| vector.to_array().map(f64::to_bits));
                    *welds
                        .entry((key, part.is_painted().then_some(at)))
                        .or_insert_with(|| whole.copy_vertex(Some(part), at))
                });
                whole.triangles.push(corners);
            }
            _ => {}
        }
    }
    Object { material: material.map_or(PerItem::Unset, PerItem::All), ..Object::new(whole) }
}
