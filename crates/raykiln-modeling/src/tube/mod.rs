//! Tubes along polylines.
//!
//! A tube is the volume that a sphere sweeps: a sphere at each point, and between each two the cone that is tangent to
//! both. Unlike a mesh, it is exactly round at any magnification, has no frame that could twist, cannot fold through
//! itself at a sharp corner, and costs two primitives for each point. But most of their surface is inside the tube, where
//! a translucent material would show it, so a tube can also be built as a mesh.

mod mesh;
mod spline;

use glam::{DVec3, DVec4, Vec4};
use raykiln_scene::{Cone, Sphere};

use self::spline::{Cubic, turning};
use crate::{Assembly, Error, Rgba, limits};

/// The angle between the segments that approximate a spline. Highlights show the joints of coarser segments.
const SPLINE_TURN: f64 = 2f64.to_radians();

/// A point that is within a radius of the previous one is dropped if the line turns by less than this there.
const NEGLIGIBLE_TURN: f64 = 0.5f64.to_radians();

/// The number of levels in each channel of an interpolated color. A distinct color can cost a material.
const COLOR_LEVELS: f32 = 255.0;

/// The largest difference between the colors of neighboring cones, in levels.
const COLOR_STEP: f32 = 1.5;

/// The most pieces that a spline or a color gradient divides one segment into.
const PIECES_PER_SEGMENT: usize = 128;

/// The most pieces that subdivision makes in all. It bounds the memory that noisy data can take.
const PIECES: usize = 2_000_000;

/// A point on a tube's center line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TubePoint {
    /// Its position.
    pub center: DVec3,
    /// The tube's radius there.
    pub radius: f64,
    /// The tube's color there.
    pub color: Rgba,
}

/// How tubes follow their points.
#[derive(Clone, Copy, Debug, Default)]
pub struct TubeStyle {
    /// Whether each line's last point is joined to its first.
    pub closed: bool,
    /// Whether the center line is a spline through the points.
    pub smooth: bool,
}

/// Tubes with round ends. A line of one point is a sphere.
#[derive(Clone, Debug)]
pub struct Tubes {
    lines: Vec<Line>,
}

/// A center line without repeated points.
#[derive(Clone, Debug)]
struct Line {
    points: Vec<TubePoint>,
    is_loop: bool,
}

impl Tubes {
    /// Finds the center line of a tube for each list of points.
    pub fn new(lines: &[&[TubePoint]], style: TubeStyle) -> Result<Self, Error> {
        let count = lines.iter().map(|line| line.len()).sum();
        Error::check_limit(count, limits::POINTS, "points")?;
        let line = |points: &&[TubePoint]| {
            let mut points = without_repeats(points, style.closed);
            let is_loop = style.closed && points.len() > 2;
            if style.smooth && points.len() > 2 {
                points = resampled(&points, is_loop, most_pieces(count));
            }
            Line { points: simplified(&points), is_loop }
        };
        Ok(Self { lines: lines.iter().map(line).collect() })
    }

    fn points(&self) -> impl Iterator<Item = &TubePoint> {
        self.lines.iter().flat_map(|line| &line.points)
    }

    /// Returns true if any point's alpha is below 1.
    pub fn has_alphas(&self) -> bool {
        self.points().any(|point| point.color.w < 1.0)
    }

    /// Builds the tubes from spheres and cones.
    pub fn assembly(&self) -> Assembly {
        let most_pieces = most_pieces(self.points().count());
        let mut assembly = Assembly::default();
        for Line { points, is_loop } in &self.lines {
            for point in points.iter().filter(|point| point.radius > 0.0) {
                assembly.spheres.push(Sphere { center: point.center, radius: point.radius }, point.color);
            }
            let closing = points.last().zip(points.first()).filter(|_| *is_loop);
            for (start, end) in points.iter().zip(points.iter().skip(1)).chain(closing) {
                add_segment(&mut assembly, start, end, most_pieces);
            }
        }
        assembly
    }
}

/// The most pieces that each of some segments may be divided into.
fn most_pieces(segments: usize) -> usize {
    (PIECES / segments.max(1)).clamp(1, PIECES_PER_SEGMENT)
}

impl TubePoint {
    /// The position with the radius as a fourth coordinate, so that a change of taper counts as a turn.
    fn coordinates(&self) -> DVec4 {
        self.center.extend(self.radius)
    }
}

fn without_repeats(line: &[TubePoint], is_closed: bool) -> Vec<TubePoint> {
    // The cone between points that differ only by rounding would have an arbitrary axis.
    let coincide =
        |a: &TubePoint, b: &TubePoint| a.coordinates().distance(b.coordinates()) <= 1e-9 * a.radius;
    let mut line = line.to_vec();
    line.dedup_by(|a, b| coincide(a, b));
    if is_closed && matches!(&line[..], [first, .., last] if coincide(first, last)) {
        line.pop();
    }
    line
}

/// Samples the spline through three or more points.
fn resampled(line: &[TubePoint], is_loop: bool, most_pieces: usize) -> Vec<TubePoint> {
    let last = line.len() - 1;
    // Beyond an open end, the line continues straight on.
    let reflected = |end: usize, inner: usize| 2.0 * line[end].coordinates() - line[inner].coordinates();
    let coordinates = |index: isize| match index {
        -1 if !is_loop => reflected(0, 1),
        _ if !is_loop && index == line.len() as isize => reflected(last, last - 1),
        _ => line[index.rem_euclid(line.len() as isize) as usize].coordinates(),
    };
    let mut samples = Vec::new();
    for (index, &start) in line.iter().enumerate() {
        samples.push(start);
        if index == last && !is_loop {
            break;
        }
        let end = line[(index + 1) % line.len()];
        let curve = Cubic::catmull_rom([-1, 0, 1, 2].map(|offset| coordinates(index as isize + offset)));
        let pieces = ((curve.turning() / SPLINE_TURN).ceil() as usize).min(most_pieces);
        samples.extend((1..pieces).map(|piece| {
            let t = piece as f64 / pieces as f64;
            let point = curve.at(t);
            // A spline overshoots, which could make the radius negative.
            let radius = point.w.max(start.radius.min(end.radius)).min(start.radius.max(end.radius));
            TubePoint { center: point.truncate(), radius, color: blend(start.color, end.color, t) }
        }));
    }
    samples
}

/// Drops points that add nothing visible. Many spheres within one radius would all be tested by each ray.
fn simplified(line: &[TubePoint]) -> Vec<TubePoint> {
    let mut kept: Vec<TubePoint> = Vec::new();
    for (index, point) in line.iter().enumerate() {
        let is_redundant = kept.last().zip(line.get(index + 1)).is_some_and(|(previous, next)| {
            previous.center.distance(next.center) < point.radius
                && color_steps(previous.color, next.color) <= 1.0
                && turning(previous.coordinates(), point.coordinates(), next.coordinates()) < NEGLIGIBLE_TURN
        });
        if !is_redundant {
            kept.push(*point);
        }
    }
    kept
}

/// Adds the cone that is tangent to the spheres at two points, in as many pieces as its color gradient needs.
fn add_segment(assembly: &mut Assembly, start: &TubePoint, end: &TubePoint, most_pieces: usize) {
    let length = start.center.distance(end.center);
    let sine = (start.radius - end.radius) / length;
    // If one sphere contains the other, there is no tangent cone.
    if !(sine.abs() < 1.0 && start.radius + end.radius > 0.0) {
        return;
    }
    let axis = (end.center - start.center) / length;
    let cosine = (1.0 - sine * sine).sqrt();
    let [from, to] =
        [start, end].map(|point| (point.center + axis * (point.radius * sine)).extend(point.radius * cosine));
    let pieces = (color_steps(start.color, end.color).ceil() as usize).clamp(1, most_pieces);
    let fraction = |piece: usize| piece as f64 / pieces as f64;
    for piece in 0..pieces {
        let circles = [piece, piece + 1].map(|boundary| from.lerp(to, fraction(boundary)));
        let cone = Cone { ends: circles.map(DVec4::truncate), radii: circles.map(|circle| circle.w) };
        assembly.cones.push(cone, blend(start.color, end.color, fraction(2 * piece + 1) / 2.0));
    }
}

/// Converts a color to levels that are about evenly spaced to the eye.
fn levels(color: Rgba) -> Vec4 {
    color.truncate().map(f32::sqrt).extend(color.w) * COLOR_LEVELS
}

fn color_steps(from: Rgba, to: Rgba) -> f32 {
    (levels(from) - levels(to)).abs().max_element() / COLOR_STEP
}

fn blend(from: Rgba, to: Rgba, fraction: f64) -> Rgba {
    if from == to {
        return from;
    }
    let mixed = levels(from).lerp(levels(to), fraction as f32).round() / COLOR_LEVELS;
    (mixed * mixed).with_w(mixed.w)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use glam::dvec3;

    use super::*;
    use crate::measure::assert_within;

    fn tubes(lines: &[&[TubePoint]], style: TubeStyle) -> Result<Assembly, Error> {
        Tubes::new(lines, style).map(|tubes| tubes.assembly())
    }

    pub(super) fn point(x: f64, y: f64, radius: f64) -> TubePoint {
        TubePoint { center: dvec3(x, y, 0.0), radius, color: Rgba::ONE }
    }

    pub(super) fn circle(count: u32, radius: f64) -> Vec<TubePoint> {
        let angles = (0..count).map(|index| TAU * f64::from(index) / f64::from(count));
        angles.map(|angle| point(angle.cos(), angle.sin(), radius)).collect()
    }

    fn length(assembly: &Assembly) -> f64 {
        assembly.cones.items.iter().map(|cone| cone.ends[0].distance(cone.ends[1])).sum()
    }

    #[test]
    fn a_tapered_segment_is_tangent_to_both_spheres() {
        let tube = tubes(&[&[point(0.0, 0.0, 2.0), point(3.0, 4.0, 0.5)]], TubeStyle::default()).unwrap();
        let Cone { ends, radii } = tube.cones.items[0];
        let rims = [0, 1].map(|end| ends[end] + DVec3::Z * radii[end]);
        for (rim, sphere) in rims.iter().zip(&tube.spheres.items) {
            assert_within(rim.distance(sphere.center), sphere.radius, 1e-12);
            assert!((rim - sphere.center).dot(rims[1] - rims[0]).abs() < 1e-12);
        }
    }

    #[test]
    fn repeated_points_change_nothing() {
        let line = circle(5, 0.1);
        let mut repeated = Vec::from_iter(line.iter().flat_map(|&point| [point; 3]));
        for (closed, smooth) in [(false, false), (false, true), (true, false), (true, true)] {
            let style = TubeStyle { closed, smooth };
            repeated.extend(closed.then_some(line[0]));
            assert_eq!(tubes(&[&repeated, &[]], style), tubes(&[&line], style));
            assert_eq!(tubes(&[&[line[0]; 4]], style).unwrap().spheres.items.len(), 1);
        }
    }

    #[test]
    fn a_closed_spline_through_points_of_a_circle_follows_the_circle() {
        let tube = tubes(&[&circle(12, 0.01)], TubeStyle { closed: true, smooth: true }).unwrap();
        tube.spheres.items.iter().for_each(|sphere| assert_within(sphere.center.length(), 1.0, 2e-3));
        assert_within(length(&tube), TAU, 2e-3);
    }

    #[test]
    fn a_densely_sampled_line_is_thinned_without_changing_shape() {
        let tube = tubes(&[&circle(100_000, 0.1)], TubeStyle { closed: true, smooth: false }).unwrap();
        assert!(tube.spheres.items.len() < 500);
        assert_within(length(&tube), TAU, 1e-4);
    }

    #[test]
    fn color_changes_in_small_steps() {
        let dark = TubePoint { color: Rgba::new(0.25, 1.0, 1.0, 1.0), ..point(0.0, 0.0, 0.1) };
        let tube = tubes(&[&[dark, point(1.0, 0.0, 0.1)]], TubeStyle::default()).unwrap();
        assert_within(length(&tube), 1.0, 1e-12);
        for (cone, color) in tube.cones.items.iter().zip(&tube.cones.colors) {
            cone.ends.iter().for_each(|end| assert_within(color.x.sqrt().into(), 0.5 + end.x / 2.0, 0.011));
        }
    }
}
