//! Fits a picture to the object that wears it.

use glam::{DAffine3, DQuat, DVec3};
use raykiln_scene::{ImageMap, Mapping, Object, Shape, Survey};

/// The mapping to use, and the transform from the texture's coordinates to the object's.
pub fn fit(map: &ImageMap, transform: DAffine3, object: &Object, survey: &mut Survey) -> (Mapping, DAffine3) {
    let (mapping, pose) = match map.mapping {
        Mapping::Auto => suited(&object.shape),
        chosen => (chosen, DAffine3::IDENTITY),
    };
    let transform = if mapping == Mapping::Uv { transform } else { pose * transform };
    if !map.is_stretched || mapping == Mapping::Uv {
        return (mapping, transform);
    }
    let bounds = survey.bounds_through(object, transform.inverse());
    if bounds.is_empty() {
        return (mapping, transform);
    }
    let size = bounds.max - bounds.min;
    let size = DVec3::select(
        size.cmpgt(DVec3::splat(1e-9 * size.max_element())),
        size,
        DVec3::splat(size.max_element()),
    );
    (mapping, transform * DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(size))
}

/// The mapping that suits a shape, and where its axis lies. Several objects go by the first.
fn suited(shape: &Shape) -> (Mapping, DAffine3) {
    let within = |object: &Object| {
        let (mapping, pose) = suited(&object.shape);
        (mapping, object.transform * pose)
    };
    match shape {
        Shape::Mesh(mesh) if !mesh.uvs.is_empty() => (Mapping::Uv, DAffine3::IDENTITY),
        Shape::Spheres(spheres) if spheres.len() == 1 => {
            (Mapping::Spherical, DAffine3::from_translation(spheres[0].center))
        }
        Shape::Cones { cones, .. } if cones.len() == 1 => {
            let [base, apex] = cones[0].ends;
            let turn = DQuat::from_rotation_arc(DVec3::Y, (apex - base).normalize_or(DVec3::Y));
            (Mapping::Cylindrical, DAffine3::from_rotation_translation(turn, base.midpoint(apex)))
        }
        Shape::Instances(instances) => {
            Some(within(&instances.object)).filter(|it| it.1.inverse().is_finite()).unwrap_or(BOXED)
        }
        shape => shape.members().first().map(within).filter(|it| it.1.inverse().is_finite()).unwrap_or(BOXED),
    }
}

const BOXED: (Mapping, DAffine3) = (Mapping::Box, DAffine3::IDENTITY);
