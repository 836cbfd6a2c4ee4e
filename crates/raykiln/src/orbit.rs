//! Orbit, pan and zoom controls for a camera.

use glam::{DAffine3, DQuat, DVec2, DVec3};

use crate::{Camera, Engine, Framing, Layers, Options, Pass, Prepared, Projection, Settings, Size};

/// The rotation, in radians, for a drag across the full height of the window.
const RADIANS_PER_HEIGHT: f64 = 3.5;

/// The factor by which one notch of the mouse wheel scales the distance to the pivot.
const ZOOM_PER_NOTCH: f64 = 0.88;

/// A camera that orbits a pivot.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The camera.
    pub camera: Camera,
    /// The point that the camera orbits. It lies on the view axis.
    pub pivot: DVec3,
    /// The axis about which a horizontal drag rotates.
    pub pole: DVec3,
}

impl Orbit {
    /// Returns the median depth of the central half of a view, or `None` if nothing is visible there.
    pub fn depth(scene: &Prepared, camera: &Camera, settings: &Settings) -> Option<f64> {
        let size = Size::new(16, 16);
        let [right, up] = camera.frame(settings.size).map(|axis| axis / 2.0);
        let camera = Camera { right, up, framing: Framing::Stretched(size), ..*camera };
        let settings =
            Settings { size, pass: Pass::Depth, layers: Layers::NONE, engine: Engine::Trace, ..*settings };
        let image =
            scene.render(&camera, &settings, &Options { floats: true, ..Options::default() }).ok()?.picture;
        let mut depths: Vec<_> = (0..256)
            .filter_map(|index| Some(image.pixel(index % 16, index / 16)?[0]))
            .filter(|depth| depth.is_normal())
            .collect();
        depths.sort_by(f32::total_cmp);
        depths.get(depths.len() / 2).map(|&depth| depth.into())
    }

    /// Creates an orbit. `depth` is the result of [`Orbit::depth`], which places the pivot for formats whose
    /// cameras have no meaningful target.
    pub fn new(camera: Camera, depth: Option<f64>) -> Self {
        let given = camera.forward.length();
        let distance = depth.filter(|depth| !(0.5..2.0).contains(&(given / depth))).unwrap_or(given);
        Self { camera, pivot: camera.position + camera.forward * (distance / given), pole: camera.pole() }
    }

    /// Orbits the pivot so that the scene follows the pointer. `drag` is measured in window heights.
    pub fn turn(&mut self, drag: DVec2) {
        let Camera { forward, right, up, .. } = self.camera;
        let angles = drag * -RADIANS_PER_HEIGHT * forward.cross(up).dot(right).signum();
        let tilt = DQuat::from_axis_angle(right.normalize(), angles.y);
        // Tilting past the pole would turn the scene upside down.
        let tilt = if (tilt * up).dot(self.pole) > 0.0 { tilt } else { DQuat::IDENTITY };
        self.camera = self.camera.moved(self.about_pivot(DQuat::from_axis_angle(self.pole, angles.x) * tilt));
    }

    /// Returns the transform that applies a rotation about the pivot.
    pub fn about_pivot(&self, turn: DQuat) -> DAffine3 {
        DAffine3::from_rotation_translation(turn, self.pivot - turn * self.pivot)
    }

    /// Moves the camera and the pivot parallel to the image plane. `drag` is measured in window heights.
    pub fn pan(&mut self, drag: DVec2) {
        let Camera { position, forward, right, up, projection, .. } = self.camera;
        let scale = if projection == Projection::Perspective {
            position.distance(self.pivot) / forward.length()
        } else {
            1.0
        };
        let step = (up * drag.y - right.normalize() * up.length() * drag.x) * 2.0 * scale;
        (self.camera.position, self.pivot) = (position + step, self.pivot + step);
    }

    /// Zooms in by a number of mouse wheel notches. A negative number zooms out.
    pub fn zoom(&mut self, notches: f64) {
        let factor = ZOOM_PER_NOTCH.powf(notches);
        let mut camera = self.camera;
        (camera.right, camera.up) = (camera.right * factor, camera.up * factor);
        if camera.projection == Projection::Perspective {
            (camera.position, camera.forward) =
                (self.pivot.lerp(camera.position, factor), camera.forward * factor);
        }
        if camera.validate().is_ok() {
            self.camera = camera;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scene_follows_the_pointer_in_either_handedness() {
        for side in [1.0, -1.0] {
            let camera = Camera::look_at(DVec3::Z * 5.0, DVec3::ZERO, DVec3::Y, 90.0);
            let start = Orbit::new(Camera { right: camera.right * side, ..camera }, Some(4.0));
            let project = |Orbit { camera, .. }: Orbit, point: DVec3| {
                let offset = point - camera.position;
                DVec2::new(offset.dot(camera.right.normalize()), -offset.dot(camera.up.normalize()))
                    / offset.dot(camera.forward.normalize())
            };
            let (mut turned, mut panned, drag) = (start, start, DVec2::new(0.1, 0.05));
            turned.turn(drag);
            panned.pan(drag);
            assert!(
                project(turned, DVec3::Z).cmpgt(DVec2::ZERO).all()
                    && project(turned, DVec3::ZERO).length() < 1e-12
            );
            assert!(project(panned, DVec3::ZERO).abs_diff_eq(2.0 * drag, 1e-12));
        }
    }
}
