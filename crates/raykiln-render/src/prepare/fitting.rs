//! Fits a picture to the object that wears it.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3, Vec2, dvec2};
use raykiln_scene::{ImageMap, Mapping, Object, Shape, Survey, Wrap};

/// How a picture lies on one object.
pub struct Fitted {
    pub mapping: Mapping,
    /// From the texture's coordinates to the object's.
    pub transform: DAffine3,
    pub repeat: Vec2,
    pub wrap: [Wrap; 2],
}

pub fn fit(map: &ImageMap, transform: DAffine3, object: &Object, survey: &mut Survey) -> Fitted {
    let is_plain = object.shape.members().is_empty() && !matches!(object.shape, Shape::Instances(_));
    let (mapping, pose) = match map.mapping {
        Mapping::Auto => suited(&object.shape),
        // It may have no `uvs`.
        Mapping::Uv if is_plain => suited(&object.shape),
        chosen => (chosen, DAffine3::IDENTITY),
    };
    let fitted = Fitted { mapping, transform, repeat: map.repeat, wrap: map.wrap };
    if mapping == Mapping::Uv {
        return fitted;
    }
    let (transform, is_round) =
        (pose * transform, matches!(mapping, Mapping::Spherical | Mapping::Cylindrical));
    let bounds = survey.bounds_through(object, transform.inverse());
    if bounds.is_empty() || !(map.is_stretched || is_round) {
        return Fitted { transform, ..fitted };
    }
    let size = bounds.max - bounds.min;
    if !map.is_stretched {
        // A whole number of tiles must go round.
        let girth = PI * size.x.max(size.z);
        let tiles = dvec2(girth, if mapping == Mapping::Spherical { girth / 2.0 } else { 1.0 });
        return Fitted { transform, repeat: map.repeat * tiles.round().as_vec2().max(Vec2::ONE), ..fitted };
    }
    let size = DVec3::select(
        size.cmpgt(DVec3::splat(1e-9 * size.max_element())),
        size,
        DVec3::splat(size.max_element()),
    );
    // The opposite edge must not bleed into a lone copy, unless the two meet.
    let is_lone = [map.repeat.x == 1.0 && !is_round, map.repeat.y == 1.0];
    Fitted {
        transform: transform * DAffine3::from_translation(bounds.center()) * DAffine3::from_scale(size),
        wrap: [0, 1].map(|axis| if is_lone[axis] { Wrap::Clamp } else { map.wrap[axis] }),
        ..fitted
    }
}

/// The mapping that suits a shape, and where its axis lies. Several objects go by the first.
fn suited(shape: &Shape) -> (Mapping, DAffine3) {
    let within = |object: &Object| {
        let (mapping, pose) = suited(&object.shape);
        let pose = object.transform * pose;
        if pose.inverse().is_finite() { (mapping, pose) } else { BOXED }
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
        Shape::Instances(instances) => within(&instances.object),
        shape => shape.members().first().map_or(BOXED, within),
    }
}

const BOXED: (Mapping, DAffine3) = (Mapping::Box, DAffine3::IDENTITY);
