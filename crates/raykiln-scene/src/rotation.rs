//! Rotations as scenes give them.

use glam::{DMat3, DVec3, EulerRot};

/// Turns about x, y and z in that order, in degrees. Quarter turns are exact, so that they keep boxes along
/// the axes and planes on the steps of checkers.
pub fn rotation(degrees: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = degrees.map(f64::to_radians);
    let tidy = |it: f64| if (it - it.round()).abs() < 1e-15 { it.round() + 0.0 } else { it };
    DMat3::from_cols_array(&DMat3::from_euler(EulerRot::XYZEx, x, y, z).to_cols_array().map(tidy))
}
