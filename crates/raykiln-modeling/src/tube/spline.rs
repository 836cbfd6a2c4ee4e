//! Centripetal Catmull-Rom splines, which have no cusps or loops within a segment.

use glam::DVec4;

/// A cubic Bézier curve.
pub struct Cubic([DVec4; 4]);

impl Cubic {
    /// The segment of the spline from `start` to `end`. Consecutive points must differ.
    pub fn catmull_rom([before, start, end, after]: [DVec4; 4]) -> Self {
        let interval = |from: DVec4, to: DVec4| from.distance(to).sqrt();
        // The derivative at `point` of the parabola through it and its neighbors.
        let tangent = |previous: DVec4, point: DVec4, next: DVec4| {
            let (incoming, outgoing) = (interval(previous, point), interval(point, next));
            let slopes = (point - previous) * (outgoing / incoming) + (next - point) * (incoming / outgoing);
            slopes / (incoming + outgoing)
        };
        let third = interval(start, end) / 3.0;
        Self([
            start,
            start + tangent(before, start, end) * third,
            end - tangent(start, end, after) * third,
            end,
        ])
    }

    /// The point at a parameter from 0 to 1.
    pub fn at(&self, t: f64) -> DVec4 {
        let ([a, b, c, d], s) = (self.0, 1.0 - t);
        a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
    }

    /// An upper bound on the angle through which the curve turns, in radians.
    pub fn turning(&self) -> f64 {
        let [a, b, c, d] = self.0;
        turning(a, b, c) + turning(b, c, d)
    }
}

/// The angle by which a polyline turns at its middle point, in radians.
pub fn turning(previous: DVec4, point: DVec4, next: DVec4) -> f64 {
    let [incoming, outgoing] = [point - previous, next - point].map(DVec4::normalize_or_zero);
    incoming.dot(outgoing).clamp(-1.0, 1.0).acos()
}
