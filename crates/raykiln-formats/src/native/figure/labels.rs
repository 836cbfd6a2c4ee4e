//! Turns labels toward a camera.

use glam::{DAffine3, DMat3, DVec3};
use raykiln_scene::{Camera, Object};

/// The labels of a scene that face its camera.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// The path to each label: its index in the scene, and then its index among the parts of each enclosing object.
    pub paths: Vec<Vec<usize>>,
}

impl Labels {
    /// Makes each label upright and parallel to the image plane. The result depends only on the camera's orientation,
    /// and replaces that of any earlier call.
    pub fn aim(&self, objects: &mut [Object], camera: &Camera) {
        let orientation = orientation(camera.forward, camera.up);
        for path in &self.paths {
            let Some((label, outer)) = find(objects, path) else { continue };
            // Enclosing objects scale a label, but neither turn nor stretch it.
            let matrix = outer.matrix3.inverse() * orientation * outer.matrix3.determinant().abs().cbrt();
            if matrix.is_finite() {
                label.transform.matrix3 = matrix;
            }
        }
    }
}

/// The rotation that makes the xy plane upright for a reader who looks along `forward`.
pub fn orientation(forward: DVec3, up: DVec3) -> DMat3 {
    let [right, up] = Camera::axes(forward, up);
    DMat3::from_cols(right, up, right.cross(up))
}

/// Returns the object at a path, and the transform from its parent's coordinates to the scene's.
fn find<'a>(objects: &'a mut [Object], path: &[usize]) -> Option<(&'a mut Object, DAffine3)> {
    let (&first, rest) = path.split_first()?;
    rest.iter().try_fold((objects.get_mut(first)?, DAffine3::IDENTITY), |(parent, outer), &index| {
        let outer = outer * parent.transform;
        Some((parent.parts_mut().nth(index)?, outer))
    })
}
