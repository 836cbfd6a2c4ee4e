//! Chooses the coordinates in which a scene is rounded to `f32`.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use raykiln_scene::{Bounds, Camera, Projection, Scene, Size, Survey};

/// The scene's coordinates, moved and scaled so that what matters is near the origin and about one
/// unit across.
#[derive(Clone, Copy, Debug)]
pub struct WorkingSpace {
    origin: DVec3,
    /// The scene's length of one working unit: a power of two, so that scaling rounds nothing.
    pub unit: f64,
}

impl WorkingSpace {
    fn new(origin: DVec3, length: f64) -> Self {
        let unit = if length.is_normal() { length.log2().round().exp2() } else { 1.0 };
        Self { origin, unit }
    }

    /// Centres on the nearest shape that the scene's camera sees.
    ///
    /// Whatever else is in view is then at most twice as far from the origin as from the eye, so its
    /// rounding stays far below a pixel. Neither a vast floor nor a crowd of far stars drags it away.
    pub fn for_scene(scene: &Scene, survey: &mut Survey) -> Self {
        let view = View::new(&scene.camera, scene.settings.size);
        let nearest = survey.least(
            &scene.objects,
            |bounds| view.remoteness(bounds),
            |bounds| (view.remoteness(bounds).0, bounds.nearest(view.eye).distance_squared(view.eye)),
        );
        let Some(nearest) = nearest.filter(|&bounds| !view.remoteness(bounds).0) else {
            return Self::new(view.eye, scene.camera.up.length());
        };
        let origin = nearest.nearest(view.eye);
        // From within a shape's box there is no distance to go by, but for that to the camera's frame.
        let distance = origin.distance(view.eye);
        let distance = if distance > 0.0 {
            distance
        } else {
            nearest.reach().max_element().min(scene.camera.forward.length())
        };
        Self::new(origin, 2.0 * (view.radius + distance * view.spread.min(1.0)))
    }

    /// Centres on a box, for geometry that instances will share.
    pub fn for_bounds(bounds: Bounds) -> Self {
        Self::new(if bounds.is_empty() { DVec3::ZERO } else { bounds.center() }, bounds.reach().max_element())
    }

    pub fn point(&self, point: DVec3) -> DVec3 {
        (point - self.origin) / self.unit
    }

    pub fn working_from_scene(&self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(self.unit.recip())) * DAffine3::from_translation(-self.origin)
    }

    pub fn scene_from_working(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin) * DAffine3::from_scale(DVec3::splat(self.unit))
    }
}

/// The cone or cylinder around what a camera sees.
struct View {
    eye: DVec3,
    axis: DVec3,
    /// Its radius at the eye, and the growth of that with distance.
    radius: f64,
    spread: f64,
}

impl View {
    fn new(camera: &Camera, size: Size) -> Self {
        let [right, up] = camera.frame(size);
        let (radius, spread) = match camera.projection {
            Projection::Perspective => (0.0, (right + up).length() / camera.forward.length()),
            Projection::Orthographic => ((right + up).length(), 0.0),
        };
        Self { eye: camera.position, axis: camera.forward.normalize(), radius, spread }
    }

    /// Orders boxes: those in view first, then by the distance to their far side.
    #[inline]
    fn remoteness(&self, bounds: Bounds) -> (bool, f64) {
        let (offset, reach, slant) = (bounds.center() - self.eye, bounds.reach(), self.axis.abs());
        let depth = offset.dot(self.axis) + reach.dot(slant);
        // The axis meets the box, widened by the view, unless one of three planes parts them.
        let wide = reach + (self.radius + depth * self.spread);
        let room = wide.yzx() * slant.zxy() + wide.zxy() * slant.yzx();
        let in_view = depth > 0.0 && offset.cross(self.axis).abs().cmple(room).all();
        (!in_view, (offset.abs() + reach).length_squared())
    }
}
