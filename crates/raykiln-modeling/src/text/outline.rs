//! Fills and extrudes closed contours in the xy plane.

use glam::{DVec2, DVec3};
use hashbrown::{HashMap, HashSet};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use raykiln_scene::{Mesh, Triangulator};

/// Walls that meet at a smaller angle than this are shaded as one curved surface.
const CREASE: f64 = 30f64.to_radians();

/// A region of the xy plane: the points about which some contours wind, by the nonzero rule.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Closed polygons, which may cross each other and themselves.
    pub contours: Vec<Vec<DVec2>>,
}

impl Outline {
    /// The region as a flat mesh that faces +z.
    pub fn filled(&self) -> Mesh {
        let mut mesh = Mesh::default();
        // Polygons are clipped in fixed point, so the contours are scaled to a range that is sure to fit.
        let reach = self.contours.iter().flatten().map(|point| point.abs().max_element()).fold(0.0, f64::max);
        let scaled = |contour: &Vec<DVec2>| Vec::from_iter(contour.iter().map(|&it| (it / reach).to_array()));
        let contours = Vec::from_iter(self.contours.iter().map(scaled));
        if !contours.iter().flatten().flatten().all(|coordinate| coordinate.is_finite()) {
            return mesh;
        }
        let mut triangulator = Triangulator::default();
        for polygon in contours.simplify_shape(FillRule::NonZero) {
            let first = mesh.vertices.len() as u32;
            let mut starts = Vec::new();
            for contour in polygon {
                starts.push(mesh.vertices.len() as u32 - first);
                mesh.vertices.extend(contour.into_iter().map(|point| DVec2::from(point).extend(0.0)));
            }
            let corners = Vec::from_iter(first..mesh.vertices.len() as u32);
            if let [_, holes @ ..] = &starts[..] {
                triangulator.add_polygon_with_holes(&mut mesh, &corners, holes);
            }
        }
        // Fixed-point coordinates are exact, so this finds every triangle that has no area.
        let Mesh { vertices, triangles, .. } = &mut mesh;
        triangles.retain(|corners| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a).z != 0.0
        });
        vertices.iter_mut().for_each(|vertex| *vertex *= reach);
        mesh
    }

    /// The region as a closed solid from z = 0 back to z = `-depth`.
    pub fn extruded(&self, depth: f64) -> Mesh {
        let front = self.filled();
        let behind = |vertex: &DVec3| vertex.with_z(-depth);
        let reversed = front.triangles.iter().map(|&[a, b, c]| [a, c, b]);
        let back = Mesh::new(front.vertices.iter().map(behind).collect(), reversed.collect());
        let walls = walls(&front, depth);
        // A zero normal means flat shading.
        let flat = |face: Mesh| Mesh { normals: vec![Default::default(); face.vertices.len()], ..face };
        Mesh::joined(vec![flat(front), flat(back), walls])
    }
}

/// Builds a wall behind each edge that only one triangle has. The solid is then closed however the face was triangulated.
fn walls(face: &Mesh, depth: f64) -> Mesh {
    let edges = || face.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let all: HashSet<_> = edges().collect();
    let boundary = Vec::from_iter(edges().filter(|&[from, to]| !all.contains(&[to, from])));
    let point = |vertex: u32| face.vertices[vertex as usize];
    let normal = |[from, to]: [u32; 2]| (point(to) - point(from)).cross(DVec3::Z).normalize_or_zero();
    let normals_by =
        |end: usize| HashMap::<_, _>::from_iter(boundary.iter().map(|&edge| (edge[end], normal(edge))));
    let (leaving, arriving) = (normals_by(0), normals_by(1));

    let mut walls = Mesh::default();
    for &edge @ [from, to] in &boundary {
        let own = normal(edge);
        let first = walls.vertices.len() as u32;
        for (vertex, neighbor) in [(from, arriving.get(&from)), (to, leaving.get(&to))] {
            let neighbor = neighbor.copied().filter(|neighbor| neighbor.dot(own) > CREASE.cos());
            walls.vertices.extend([point(vertex), point(vertex).with_z(-depth)]);
            walls.normals.extend([(own + neighbor.unwrap_or(own)).normalize_or_zero().as_vec3(); 2]);
        }
        walls.triangles.extend([[0, 1, 2], [2, 1, 3]].map(|corners| corners.map(|corner| first + corner)));
    }
    walls
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::measure::*;

    #[test]
    fn overlaps_count_once_and_a_reversed_contour_is_a_hole() {
        let square = |low: f64, high: f64| {
            vec![dvec2(low, low), dvec2(high, low), dvec2(high, high), dvec2(low, high)]
        };
        let hole = square(1.0, 2.0).into_iter().rev().collect();
        let outline = Outline { contours: vec![square(0.0, 4.0), square(3.0, 6.0), hole, Vec::new()] };
        assert_within(area(&outline.filled()), 23.0, 1e-7);
        let solid = outline.extruded(2.0);
        assert!(is_oriented_and_closed(&solid));
        assert_within(volume(&solid), 46.0, 1e-7);
        assert!(Outline::default().extruded(1.0).triangles.is_empty());
    }
}
