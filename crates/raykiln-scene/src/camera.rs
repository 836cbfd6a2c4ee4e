//! The point of view, and how its frame fits a picture.

use glam::{DAffine3, DVec3};

use crate::Size;

/// An eye and a rectangular frame to look through.
///
/// The ray for `u, v` in [-1, 1] passes through `position + forward + u * right + v * up`. The three
/// vectors need not be perpendicular or right-handed, which covers off-centre and mirrored views.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// From the eye to the middle of the frame.
    pub forward: DVec3,
    /// From the middle of the frame to its right edge.
    pub right: DVec3,
    /// From the middle of the frame to its top edge.
    pub up: DVec3,
    /// How the frame adapts to the size of the picture.
    pub framing: Framing,
    /// Where the rays come from.
    pub projection: Projection,
    /// The radius of the lens. Above 0, only the plane of the frame is in focus.
    pub lens_radius: f64,
    /// It sees nothing that is less than this far ahead of the eye, along `forward`.
    pub near: f64,
    /// Nor anything that is farther than this, which may be infinite.
    pub far: f64,
}

/// Where a camera's rays come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// All from the eye.
    Perspective,
    /// Side by side along `forward`, from the plane of the eye.
    Orthographic,
}

/// How a camera's frame adapts to the size of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// The height is fixed, and the width is whatever makes pixels square.
    Vertical,
    /// A picture of this shape shows the whole frame, even if that stretches its pixels. Any other
    /// shape is framed as [`Framing::Vertical`].
    Stretched(Size),
    /// The centres of the outer pixels lie on the frame's edges, whatever the size.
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

    /// The same camera, moved and turned.
    #[must_use]
    pub fn moved(self, motion: DAffine3) -> Self {
        let [forward, right, up] = [self.forward, self.right, self.up].map(|it| motion.matrix3 * it);
        Self { position: motion.transform_point3(self.position), forward, right, up, ..self }
    }

    /// Whether `up` tells which way is up for a camera that looks along `forward`.
    pub fn is_usable_up(forward: DVec3, up: DVec3) -> bool {
        forward.normalize_or_zero().cross(up.normalize_or_zero()).length() > 1e-9
    }

    /// The right-handed unit vectors to the right and upward for a view along `forward`. An
    /// unusable `up` gives way to +y, or to -z for a view along y.
    pub fn axes(forward: DVec3, up: DVec3) -> [DVec3; 2] {
        let usable = [up, DVec3::Y].into_iter().find(|&up| Self::is_usable_up(forward, up));
        let forward = forward.normalize_or_zero();
        let right = forward.cross(usable.unwrap_or(DVec3::NEG_Z)).normalize_or_zero();
        [right, right.cross(forward)]
    }

    /// The vectors from the middle of a picture of this size to its right and top edges.
    pub fn frame(&self, size: Size) -> [DVec3; 2] {
        // A lone pixel is both outer pixels at once; it gets the frame as it is.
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
