//! Turns labels toward a camera.

use glam::{DAffine3, DMat3, DVec3};
use raykiln_scene::{Camera, Object};

/// The labels of a scene that face its camera.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// The path to each label: its index in the scene, and then its index among the parts of each enclosing object.
    pub paths: Vec<Vec<usize>>,
}

type Moved<'a> = &'a dyn Fn(&[usize]) -> Option<DAffine3>;

impl Labels {
    /// Makes each label upright and parallel to the image plane. The result depends only on the camera's orientation,
    /// and replaces that of any earlier call.
    pub fn aim(&self, objects: &mut [Object], camera: &Camera) {
        for path in &self.paths {
            if let Some(transform) = aimed(objects, path, camera, &|_| None)
                && let Some(label) = Object::find_mut(objects, path)
            {
                label.transform = transform;
            }
        }
    }

    /// The transform that [`Labels::aim`] would give each label. `moved` may replace the transform of the object at a path.
    pub fn transforms(&self, objects: &[Object], camera: &Camera, moved: Moved) -> Vec<DAffine3> {
        self.paths.iter().map(|path| aimed(objects, path, camera, moved).unwrap_or_default()).collect()
    }
}

/// The rotation that makes the xy plane upright for a reader who looks along `forward`.
pub fn orientation(forward: DVec3, up: DVec3) -> DMat3 {
    let [right, up] = Camera::axes(forward, up);
    DMat3::from_cols(right, up, right.cross(up))
}

/// The transform that turns the label at a path toward a camera.
fn aimed(objects: &[Object], path: &[usize], camera: &Camera, moved: Moved) -> Option<DAffine3> {
    let (mut label, mut outer) = (objects.get(*path.first()?)?, DMat3::IDENTITY);
    for depth in 1..path.len() {
        outer *= moved(&path[..depth]).unwrap_or(label.transform).matrix3;
        label = label.shape.members().get(path[depth])?;
    }
    // Enclosing objects scale a label, but neither turn nor stretch it.
    let matrix = outer.inverse() * orientation(camera.forward, camera.up) * outer.determinant().abs().cbrt();
    Some(DAffine3 {
        matrix3: if matrix.is_finite() { matrix } else { label.transform.matrix3 },
        ..label.transform
    })
}
