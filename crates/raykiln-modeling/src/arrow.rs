//! Arrows, each a cylinder and a cone.

use glam::DVec3;
use raykiln_scene::Cone;

use crate::{Assembly, Rgba};

/// The default radius of the shafts, as a fraction of the mean length.
const RADIUS: f64 = 0.04;

/// The default radius of a head, as a multiple of the shaft's.
const HEAD_RADIUS: f64 = 2.5;

/// The default length of a head, as a multiple of its radius.
const HEAD_LENGTH: f64 = 2.6;

/// The largest fraction of an arrow that its head takes. A shorter arrow shrinks as a whole.
const LONGEST_HEAD: f64 = 0.5;

/// An arrow.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    /// The center of its tail.
    pub start: DVec3,
    /// From its tail to its tip.
    pub vector: DVec3,
    /// Its color.
    pub color: Rgba,
}

/// The proportions that some arrows share. Each default follows from the value before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArrowStyle {
    /// The radius of the shaft. The default follows from the mean length of the arrows.
    pub radius: Option<f64>,
    /// The radius of the head.
    pub head_radius: Option<f64>,
    /// The length of the head.
    pub head_length: Option<f64>,
}

/// Builds the arrows that have any length.
pub fn arrows(arrows: &[Arrow], style: ArrowStyle) -> Assembly {
    // An arrow that rounding would swallow counts as a zero vector.
    let visible = || arrows.iter().filter(|arrow| arrow.vector.length() > 1e-12 * arrow.start.length());
    let mean_length = visible().map(|arrow| arrow.vector.length()).sum::<f64>() / visible().count() as f64;
    let radius = style.radius.unwrap_or(RADIUS * mean_length);
    let head_radius = style.head_radius.unwrap_or(HEAD_RADIUS * radius);
    let head_length = style.head_length.unwrap_or(HEAD_LENGTH * head_radius);

    let mut assembly = Assembly { shows_caps: true, ..Assembly::default() };
    for &Arrow { start, vector, color } in
        visible().filter(|arrow| arrow.vector.length() > 1e-9 * mean_length)
    {
        let length = vector.length();
        let scale = (LONGEST_HEAD * length / head_length).min(1.0);
        let tip = start + vector;
        let neck = tip - vector * (scale * head_length / length);
        assembly.cones.push(Cone { ends: [start, neck], radii: [scale * radius; 2] }, color);
        assembly.cones.push(Cone { ends: [neck, tip], radii: [scale * head_radius, 0.0] }, color);
    }
    assembly
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_arrow_shrinks_and_a_zero_vector_is_skipped() {
        let given =
            [4.0, 0.0, 1.0].map(|x| Arrow { start: DVec3::Y, vector: DVec3::X * x, color: Rgba::ONE });
        let style = ArrowStyle { radius: Some(0.1), head_radius: Some(0.4), head_length: Some(1.0) };
        let cone = |ends: [f64; 2], radii| Cone { ends: ends.map(|x| DVec3::Y.with_x(x)), radii };
        let expected = [
            cone([0.0, 3.0], [0.1, 0.1]),
            cone([3.0, 4.0], [0.4, 0.0]),
            cone([0.0, 0.5], [0.05, 0.05]),
            cone([0.5, 1.0], [0.2, 0.0]),
        ];
        assert_eq!(arrows(&given, style).cones.items, expected);
        assert!(arrows(&given[1..2], ArrowStyle::default()).cones.items.is_empty());
    }
}
