//! A camera that is moved around a point.

use glam::{DAffine3, DQuat, DVec2, DVec3};

use crate::{Camera, Engine, Framing, Options, Pass, Prepared, Projection, Settings, Size};

/// The turn, in radians, of a drag over the window's height.
const TURN: f64 = 3.5;

/// What one notch of the wheel leaves of the distance.
const ZOOM: f64 = 0.88;

/// A camera, and the point that it is moved around.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// The camera.
    pub camera: Camera,
    /// The point, on its axis.
    pub pivot: DVec3,
    /// The axis that a sideways drag turns about.
    pub pole: DVec3,
}

impl Orbit {
    /// How far away the middle of a view is, if anything is there: the median over its middle half.
    pub fn depth(scene: &Prepared, camera: &Camera, settings: &Settings) -> Option<f64> {
        let (size, [right, up]) = (Size::new(16, 16), camera.frame(settings.size).map(|it| it / 2.0));
        let camera = Camera { right, up, framing: Framing::Stretched(size), ..*camera };
        let settings = Settings { size, pass: Pass::Depth, engine: Engine::Trace, ..*settings };
        let picture =
            scene.render(&camera, &settings, &Options { floats: true, ..Options::default() }).ok()?.picture;
        let mut depths: Vec<_> = (0..256)
            .filter_map(|at| Some(picture.pixel(at % 16, at / 16)?[0]))
            .filter(|it| it.is_normal())
            .collect();
        depths.sort_by(f32::total_cmp);
        depths.get(depths.len() / 2).map(|&depth| depth.into())
    }

    /// `depth` is that of what the camera sees. Not every format says what it looks at.
    pub fn new(camera: Camera, depth: Option<f64>) -> Self {
        let given = camera.forward.length();
        let distance = depth.filter(|depth| !(0.5..2.0).contains(&(given / depth))).unwrap_or(given);
        // A scene stands along one of its axes, and a level camera's right is at right angles to that.
        let (right, up) = (camera.right.normalize(), camera.up.normalize());
        let axes = DVec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .filter(|axis| axis.dot(right).abs() < 0.01);
        let pole = axes.max_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).unwrap_or(up);
        Self { camera, pivot: camera.position + camera.forward * (distance / given), pole }
    }

    /// Here and in `pan`, the drag is in heights of the window, and the scene follows it.
    pub fn turn(&mut self, drag: DVec2) {
        let Camera { forward, right, up, .. } = self.camera;
        let angles = drag * -TURN * forward.cross(up).dot(right).signum();
        let tilt = DQuat::from_axis_angle(right.normalize(), angles.y);
        // Over the pole, the scene would be upside down.
        let tilt = if (tilt * up).dot(self.pole) > 0.0 { tilt } else { DQuat::IDENTITY };
        self.camera = self.camera.moved(self.about_pivot(DQuat::from_axis_angle(self.pole, angles.x) * tilt));
    }

    /// The motion that turns things about the pivot.
    pub fn about_pivot(&self, turn: DQuat) -> DAffine3 {
        DAffine3::from_rotation_translation(turn, self.pivot - turn * self.pivot)
    }

    /// Slides sideways, with its pivot.
    pub fn pan(&mut self, drag: DVec2) {
        let Camera { position, forward, right, up, projection, .. } = self.camera;
        let reach = if projection == Projection::Perspective {
            position.distance(self.pivot) / forward.length()
        } else {
            1.0
        };
        let step = (up * drag.y - right.normalize() * up.length() * drag.x) * 2.0 * reach;
        (self.camera.position, self.pivot) = (position + step, self.pivot + step);
    }

    /// Moves in by some notches of a wheel.
    pub fn zoom(&mut self, notches: f64) {
        let (factor, mut camera) = (ZOOM.powf(notches), self.camera);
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
            let seen = |Orbit { camera, .. }: Orbit, point: DVec3| {
                let offset = point - camera.position;
                DVec2::new(offset.dot(camera.right.normalize()), -offset.dot(camera.up.normalize()))
                    / offset.dot(camera.forward.normalize())
            };
            let (mut turned, mut panned, drag) = (start, start, DVec2::new(0.1, 0.05));
            turned.turn(drag);
            panned.pan(drag);
            assert!(
                seen(turned, DVec3::Z).cmpgt(DVec2::ZERO).all() && seen(turned, DVec3::ZERO).length() < 1e-12
            );
            assert!(seen(panned, DVec3::ZERO).abs_diff_eq(2.0 * drag, 1e-12));
        }
    }
}
