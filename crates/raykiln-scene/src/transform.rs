//! Rotations and similarity transforms.

use glam::{DAffine3, DMat3, DVec3, EulerRot};

use crate::{Cone, Sphere};

/// Turns about x, y and z in that order, in degrees. Quarter turns are exact, so that they keep boxes along
/// the axes and planes on the steps of checkers.
pub fn rotation(degrees: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    let tidy = |it: f64| if (it - it.round()).abs() < 1e-15 { it.round() + 0.0 } else { it };
    DMat3::from_cols_array(&DMat3::from_euler(EulerRot::XYZEx, x, y, z).to_cols_array().map(tidy))
}

/// A transform that scales all lengths alike, so that spheres and cones keep their shape.
#[derive(Clone, Copy, Debug)]
pub struct Similarity {
    /// The transform.
    pub transform: DAffine3,
    /// The factor by which it scales lengths.
    pub scale: f64,
}

impl Similarity {
    /// The identity.
    pub const IDENTITY: Self = Self { transform: DAffine3::IDENTITY, scale: 1.0 };

    /// Returns `None` if the transform stretches or shears.
    pub fn new(transform: DAffine3) -> Option<Self> {
        let matrix = transform.matrix3;
        let squared = matrix.x_axis.length_squared();
        let is_uniform =
            (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY * squared, 1e-12 * squared);
        is_uniform.then(|| Self { transform, scale: squared.sqrt() })
    }

    /// Transforms a point.
    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.transform.transform_point3(point)
    }

    /// Transforms a sphere.
    #[inline]
    pub fn sphere(&self, sphere: &Sphere) -> Sphere {
        Sphere { center: self.point(sphere.center), radius: sphere.radius * self.scale }
    }

    /// Transforms a cone.
    #[inline]
    pub fn cone(&self, cone: &Cone) -> Cone {
        Cone {
            ends: cone.ends.map(|end| self.point(end)),
            radii: cone.radii.map(|radius| radius * self.scale),
        }
    }
}

/// The shortest rotation that takes +y to an `up` direction.
pub fn upright(up: DVec3) -> DMat3 {
    DMat3::from_quat(glam::DQuat::from_rotation_arc(DVec3::Y, up.normalize_or(DVec3::Y)))
}
