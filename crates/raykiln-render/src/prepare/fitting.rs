//! Fits the mapping of an image to an object.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3, Vec2, dvec2};
use raykiln_scene::{Fit, ImageTexture, Mapping, Object, Shape, Survey, Wrap};

const BOX_MAPPING: (Mapping, DAffine3) = (Mapping::Box, DAffine3::IDENTITY);

/// Returns the fitted image, and the new `transform` from its coordinates to the object's.
pub fn fit(
    mut image: ImageTexture,
    fit: Fit,
    transform: DAffine3,
    object: &Object,
    survey: &mut Survey,
) -> (ImageTexture, DAffine3) {
    let is_leaf = object.shape.members().is_empty() && !matches!(object.shape, Shape::Instances(_));
    let has_second_uvs = matches!(&object.shape, Shape::Mesh(mesh) if !mesh.second_uvs().is_empty());
    let (mapping, frame) = match image.mapping {
        Mapping::Auto => natural_mapping(&object.shape),
        // The shape may have no texture coordinates.
        Mapping::Uv if is_leaf => natural_mapping(&object.shape),
        Mapping::SecondUv if is_leaf && !has_second_uvs => natural_mapping(&object.shape),
        chosen => (chosen, DAffine3::IDENTITY),
    };
    image.mapping = mapping;
    if mapping.is_uv() {
        return (image, transform);
    }
    let transform = frame * transform;
    let is_round = matches!(mapping, Mapping::Spherical | Mapping::Cylindrical);
    let bounds = survey.bounds_through(object, transform.inverse());
    if bounds.is_empty() || (fit == Fit::Tile && !is_round) {
        return (image, transform);
    }
    let size = bounds.max - bounds.min;
    if fit == Fit::Tile {
        // A whole number of tiles must go around.
        let circumference = PI * size.x.max(size.z);
        let tiles =
            dvec2(circumference, if mapping == Mapping::Spherical { circumference / 2.0 } else { 1.0 });
        image.repeat *= tiles.round().as_vec2().max(Vec2::ONE);
        return (image, transform);
    }
    // The opposite edge must not bleed into a single copy, unless the two edges meet.
    if image.repeat.x == 1.0 && !is_round {
        image.wrap[0] = Wrap::Clamp;
    }
    if image.repeat.y == 1.0 {
        image.wrap[1] = Wrap::Clamp;
    }
    let largest = DVec3::splat(size.max_element());
    let size = DVec3::select(size.cmpgt(largest * 1e-9), size, largest);
    (image, transform * DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(size))
}

/// The mapping that suits a shape, and its coordinate frame. A group takes that of its first member.
fn natural_mapping(shape: &Shape) -> (Mapping, DAffine3) {
    let of_member = |object: &Object| {
        let (mapping, frame) = natural_mapping(&object.shape);
        let frame = object.transform * frame;
        if frame.inverse().is_finite() { (mapping, frame) } else { BOX_MAPPING }
    };
    match shape {
        Shape::Mesh(mesh) if !mesh.uvs.is_empty() => (Mapping::Uv, DAffine3::IDENTITY),
        Shape::Spheres(spheres) if spheres.len() == 1 => {
            (Mapping::Spherical, DAffine3::from_translation(spheres[0].center))
        }
        Shape::Cones { cones, .. } if cones.len() == 1 => {
            let [base, apex] = cones[0].ends;
            let rotation = DQuat::from_rotation_arc(DVec3::Y, (apex - base).normalize_or(DVec3::Y));
            (Mapping::Cylindrical, DAffine3::from_rotation_translation(rotation, base.midpoint(apex)))
        }
        Shape::Instances(instances) => of_member(&instances.object),
        shape => shape.members().first().map_or(BOX_MAPPING, of_member),
    }
}
