//! Builds tubes as closed meshes, from rings of vertices in a parallel-transported frame, which does not twist.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3};
use raykiln_scene::Mesh;

use super::{Line, TubePoint, Tubes};

/// The numbers of sides to try, in order.
const SIDES: [usize; 4] = [48, 32, 20, 12];

/// The most triangles in a mesh.
const TRIANGLES: usize = 4_000_000;

impl Tubes {
    /// Builds the tubes as a mesh, with vertex colors if `is_colored`. Returns `None` if that would be too large.
    pub fn mesh(&self, is_colored: bool) -> Option<Mesh> {
        let fits = |&sides: &usize| {
            let rings = self.lines.iter().map(|line| rings(line, sides).len());
            rings.sum::<usize>() * 2 * sides <= TRIANGLES
        };
        if self.points().count() > TRIANGLES {
            return None;
        }
        let sides = SIDES.into_iter().find(fits)?;
        let has_alphas = self.has_alphas();
        let mut mesh = Mesh::default();
        for line in &self.lines {
            let rings = rings(line, sides);
            add_rings(&mut mesh, &rings, sides, line.is_loop);
            let colors = || rings.iter().flat_map(|ring| std::iter::repeat_n(ring.point.color, sides));
            mesh.colors.extend(colors().take_while(|_| is_colored).map(|color| color.truncate()));
            mesh.alphas.extend(colors().take_while(|_| has_alphas).map(|color| color.w));
        }
        Some(mesh)
    }
}

/// A circle of latitude on the sphere at a point. Frames have the tube's direction as their z axis.
#[derive(Clone, Copy)]
struct Ring {
    point: TubePoint,
    frame: DQuat,
    /// The sine of the latitude.
    height: f64,
    corner: Option<Corner>,
}

/// A sharp corner. Its outer side is round, and its inner side is a miter.
#[derive(Clone, Copy)]
struct Corner {
    incoming: DQuat,
    outgoing: DVec3,
    /// How far the miter may reach back along the tube.
    reach: f64,
}

impl Ring {
    /// The position and the normal at a longitude.
    fn vertex(&self, longitude: f64) -> (DVec3, DVec3) {
        let TubePoint { center, radius, .. } = self.point;
        let across = DVec3::new(longitude.cos(), longitude.sin(), 0.0);
        let local = (across * (1.0 - self.height * self.height).sqrt()).with_z(self.height);
        let normal = self.frame * local;
        match self.corner {
            Some(Corner { incoming, outgoing, reach }) if (incoming * across).dot(outgoing) > 0.0 => {
                let (offset, axis) = (incoming * local * radius, incoming * DVec3::Z);
                let retreat = offset.dot(outgoing + axis) / (1.0 + axis.dot(outgoing));
                (center + offset - axis * retreat.min(reach).max(-reach), normal)
            }
            _ => (center + normal * radius, normal),
        }
    }
}

fn rings(line: &Line, sides: usize) -> Vec<Ring> {
    let mut points = line.points.clone();
    points.dedup_by_key(|point| point.center);
    let count = points.len();
    // The direction, the length and the taper of the segment that starts at a point.
    let segment = |index: usize| {
        let (start, end) = (points[index % count], points[(index + 1) % count]);
        let length = start.center.distance(end.center);
        let taper = if length > 0.0 { ((start.radius - end.radius) / length).clamp(-1.0, 1.0) } else { 0.0 };
        ((end.center - start.center).normalize_or(DVec3::Z), length, taper)
    };
    let step = TAU / sides as f64;
    let mut rings = Vec::new();
    let mut frame = DQuat::IDENTITY;
    for (index, &point) in points.iter().enumerate() {
        let is_first = index == 0 && !line.is_loop;
        let is_last = index + 1 == count && !line.is_loop;
        let before = if is_first { index } else { index + count - 1 };
        let (incoming, incoming_length, incoming_taper) = segment(before);
        let (outgoing, outgoing_length, outgoing_taper) = segment(if is_last { before } else { index });
        frame = (DQuat::from_rotation_arc(frame * DVec3::Z, incoming) * frame).normalize();
        let ring = Ring { point, frame, height: f64::midpoint(incoming_taper, outgoing_taper), corner: None };
        // The rings of a round end, from a pole toward this ring.
        let end = |pole: f64| {
            let latitude =
                move |part: usize| pole + (ring.height.asin() - pole) * (4 * part) as f64 / sides as f64;
            (0..sides / 4).map(move |part| Ring { height: latitude(part).sin(), ..ring })
        };
        if is_first {
            rings.extend(end(-FRAC_PI_2));
        }
        let (axis, angle) = DQuat::from_rotation_arc(incoming, outgoing).to_axis_angle();
        let turned = |fraction: f64| DQuat::from_axis_angle(axis, angle * fraction) * frame;
        let reach = incoming_length.min(outgoing_length) / 2.0;
        match (angle / step).ceil() as usize {
            0 | 1 => rings.push(Ring { frame: turned(0.5), ..ring }),
            steps => rings.extend((0..=steps).map(|part| Ring {
                frame: turned(part as f64 / steps as f64),
                corner: Some(Corner { incoming: frame, outgoing, reach }),
                ..ring
            })),
        }
        if is_last {
            rings.extend(end(FRAC_PI_2).rev());
        }
        frame = turned(1.0);
    }
    rings
}

fn add_rings(mesh: &mut Mesh, rings: &[Ring], sides: usize, is_loop: bool) {
    let (Some(first), Some(last)) = (rings.first(), rings.last()) else { return };
    let start = mesh.vertices.len();
    let step = TAU / sides as f64;
    for ring in rings {
        for (position, normal) in (0..sides).map(|side| ring.vertex(side as f64 * step)) {
            mesh.vertices.push(position);
            mesh.normals.push(normal.as_vec3());
        }
    }
    // A frame that is carried around a loop comes back turned, so the last ring joins the nearest vertices of the first.
    let carried = DQuat::from_rotation_arc(last.frame * DVec3::Z, first.frame * DVec3::Z) * last.frame;
    let turned = first.frame.inverse() * carried * DVec3::X;
    let shift = (turned.y.atan2(turned.x).rem_euclid(TAU) / step).round() as usize;
    let bands = (1..rings.len()).map(|ring| (ring - 1, ring, 0)).chain(is_loop.then_some((
        rings.len() - 1,
        0,
        shift,
    )));
    let index = |ring: usize, side: usize| (start + ring * sides + side % sides) as u32;
    for (near, far, shift) in bands {
        for side in 0..sides {
            let [a, b] = [side, side + 1].map(|side| index(near, side));
            let [c, d] = [side, side + 1].map(|side| index(far, side + shift));
            // Vertices coincide at poles and in miters.
            let has_area = |corners: &[u32; 3]| {
                let [p, q, r] = corners.map(|corner| mesh.vertices[corner as usize]);
                p != q && q != r && r != p
            };
            mesh.triangles.extend([[a, b, c], [c, b, d]].into_iter().filter(has_area));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::super::tests::{circle, point};
    use super::*;
    use crate::TubeStyle;
    use crate::measure::*;

    fn mesh(points: &[TubePoint], closed: bool) -> Mesh {
        let mesh =
            Tubes::new(&[points, &[]], TubeStyle { closed, smooth: false }).unwrap().mesh(true).unwrap();
        assert!(is_oriented_and_closed(&mesh) && mesh.colors.len() == mesh.vertices.len());
        assert!(
            mesh.vertices.iter().all(|it| it.is_finite()) && mesh.normals.iter().all(|it| it.is_finite())
        );
        mesh
    }

    #[test]
    fn a_ball_a_torus_and_an_elbow_have_their_volumes() {
        assert_within(volume(&mesh(&[point(1.0, 2.0, 1.0)], false)), 4.0 / 3.0 * PI, 0.01);
        assert_within(volume(&mesh(&circle(200, 0.2), true)), TAU * PI * 0.04, 0.005);
        // The cylinders share a quarter of a Steinmetz solid. The ends and the corner add five quarters of a ball.
        let elbow = mesh(&[point(0.0, 0.0, 1.0), point(4.0, 0.0, 1.0), point(4.0, 4.0, 1.0)], false);
        assert_within(volume(&elbow), 8.0 * PI - 4.0 / 3.0 + 5.0 / 3.0 * PI, 0.005);
    }

    #[test]
    fn any_line_gives_a_closed_mesh() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in (1..8).cycle().take(200) {
            let mut number = || f64::from(random.u8(..3));
            let mut point = |_| TubePoint {
                center: DVec3::from([(); 3].map(|()| number())),
                ..point(0.0, 0.0, number())
            };
            mesh(&Vec::from_iter((0..count).map(&mut point)), count % 2 == 0);
        }
    }
}
