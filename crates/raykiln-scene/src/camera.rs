//! The camera, and how its frame fits an image.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::Size;

/// A position, and a rectangular frame on the image plane.
///
/// The ray for `u, v` in [-1, 1] passes through `position + forward + u * right + v * up`. The three
/// vectors need not be perpendicular or right-handed, which covers off-center and mirrored views.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position.
    pub position: DVec3,
    /// From the position to the center of the frame.
    pub forward: DVec3,
    /// From the center of the frame to its right edge.
    pub right: DVec3,
    /// From the center of the frame to its top edge.
    pub up: DVec3,
    /// How the frame adapts to the size of the image.
    pub framing: Framing,
    /// The projection.
    pub projection: Projection,
    /// The radius of the lens. Above 0, only the plane of the frame is in focus.
    pub lens_radius: f64,
    /// The distance along `forward` to the near clipping plane.
    pub near: f64,
    /// The distance to the far clipping plane, which may be infinite.
    pub far: f64,
}

/// A camera's projection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// All rays start at the camera's position.
    Perspective,
    /// Rays are parallel to `forward`, and start on the plane through the camera's position.
    Orthographic,
}

/// How a camera's frame adapts to the size of the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// The height is fixed, and the width is whatever makes pixels square.
    Vertical,
    /// An image with this aspect ratio shows the whole frame, even if that stretches its pixels. Any other
    /// image is framed as [`Framing::Vertical`].
    Stretched(Size),
    /// The centers of the outer pixels lie on the frame's edges, whatever the size.
    OuterPixels,
}

impl Camera {
    /// A pinhole camera with square pixels.
    pub fn new(position: DVec3, forward: DVec3, right: DVec3, up: DVec3) -> Self {
        Self {
            position,
            forward,
            right,
            up,
            framing: Framing::Vertical,
            projection: Projection::Perspective,
            lens_radius: 0.0,
            near: 0.0,
            far: f64::INFINITY,
        }
    }

    /// Looks from one point at another, with a vertical field of view in degrees.
    ///
    /// Where `up` lies along the view, [`Camera::axes`] picks another.
    pub fn look_at(from: DVec3, at: DVec3, up: DVec3, fov: f64) -> Self {
        let forward = at - from;
        let half_height = forward.length() * (fov.to_radians() / 2.0).tan();
        let [right, up] = Self::axes(forward, up).map(|axis| axis * half_height);
        Self::new(from, forward, right, up)
    }

    /// The same camera after a rigid transform.
    #[must_use]
    pub fn moved(self, motion: DAffine3) -> Self {
        let [forward, right, up] = [self.forward, self.right, self.up].map(|it| motion.matrix3 * it);
        Self { position: motion.transform_point3(self.position), forward, right, up, ..self }
    }

    /// The same camera with its image magnified by a `factor`.
    #[must_use]
    pub fn zoomed(self, factor: f64) -> Self {
        Self { right: self.right / factor, up: self.up / factor, ..self }
    }

    /// Returns true if `up` is a usable up vector for a view along `forward`.
    pub fn is_usable_up(forward: DVec3, up: DVec3) -> bool {
        forward.normalize_or_zero().cross(up.normalize_or_zero()).length() > 1e-9
    }

    /// The right-handed unit vectors to the right and upward for a view along `forward`. An
    /// unusable `up` is replaced by +y, or by -z for a view along y.
    pub fn axes(forward: DVec3, up: DVec3) -> [DVec3; 2] {
        let usable = [up, DVec3::Y].into_iter().find(|&up| Self::is_usable_up(forward, up));
        let forward = forward.normalize_or_zero();
        let right = forward.cross(usable.unwrap_or(DVec3::NEG_Z)).normalize_or_zero();
        [right, right.cross(forward)]
    }

    /// Returns true if the image is left-handed, as POV-Ray's usually is.
    pub fn is_mirrored(&self) -> bool {
        self.forward.cross(self.up).dot(self.right) < 0.0
    }

    /// A guess at the scene's up direction. That is usually a coordinate axis, perpendicular to the right vector of a
    /// level camera.
    pub fn pole(&self) -> DVec3 {
        let (right, up) = (self.right.normalize(), self.up.normalize());
        let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let level = axes.filter(|axis| axis.dot(right).abs() < 0.01);
        level.max_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).unwrap_or(up)
    }

    /// Returns a function that gives a point's position in an image, in pixels from the top left corner. It gives
    /// `None` for a point that is not in front of the camera.
    pub fn projector(&self, size: Size) -> impl Fn(DVec3) -> Option<DVec2> + Sync + use<> {
        let (Self { position, forward, projection, .. }, [right, up]) = (*self, self.frame(size));
        let inverse = DMat3::from_cols(right, -up, forward).inverse();
        let center = DVec2::new(size.width.into(), size.height.into()) / 2.0;
        move |point| {
            let local = inverse * (point - position);
            let divisor = if projection == Projection::Perspective { local.z } else { 1.0 };
            (local.z > 0.0).then(|| (local.truncate() / divisor + 1.0) * center)
        }
    }

    /// The vectors from the center of an image of this size to its right and top edges.
    pub fn frame(&self, size: Size) -> [DVec3; 2] {
        // A single pixel is both outer pixels at once, so it gets the frame unchanged.
        let overhang = |pixels: u32| f64::from(pixels) / f64::from(pixels.max(2) - 1);
        match self.framing {
            Framing::OuterPixels => [self.right * overhang(size.width), self.up * overhang(size.height)],
            Framing::Stretched(shape) if shape.aspect() == size.aspect() => [self.right, self.up],
            _ => [self.right.normalize() * self.up.length() * size.aspect(), self.up],
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::look_at(DVec3::new(0.0, 0.0, 5.0), DVec3::ZERO, DVec3::Y, 40.0)
    }
}
