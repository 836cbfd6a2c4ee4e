//! Polygons. Each outline ends where it returns to its start, and one within another is a hole.

use glam::{DVec3, Vec3Swizzles};
use raykiln_scene::{Mesh, Triangulator};

use crate::Parser;
use crate::language::Result;
use crate::model::Faces;

/// About the bytes that each corner takes while it is cut into triangles.
const CORNER: usize = 256;

impl Parser<'_> {
    pub(super) fn polygon(&mut self) -> Result<Faces> {
        let (count, mut mesh) = (self.float()?, Mesh::default());
        let (mut outlines, mut open) = (Vec::new(), Vec::<u32>::new());
        self.hold((count as usize).saturating_mul(CORNER))?;
        for _ in 0..count as usize {
            let [point] = self.list(Self::vector)?;
            if open.first().is_some_and(|&first| mesh.vertices[first as usize] == point) {
                outlines.push(std::mem::take(&mut open));
            } else {
                open.push(mesh.vertices.len() as u32);
                mesh.vertices.push(point);
            }
        }
        outlines.push(open);
        outlines.retain(|outline| outline.len() >= 3);
        self.spend(outlines.len() * mesh.vertices.len())?;

        let holders: Vec<Vec<usize>> = (0..outlines.len())
            .map(|inner| {
                let point = mesh.vertices[outlines[inner][0] as usize];
                (0..outlines.len())
                    .filter(|&outer| outer != inner && encloses(&mesh.vertices, &outlines[outer], point))
                    .collect()
            })
            .collect();
        let mut triangulator = Triangulator::default();
        for outer in (0..outlines.len()).filter(|&it| holders[it].len().is_multiple_of(2)) {
            let (mut corners, mut holes) = (outlines[outer].clone(), Vec::new());
            for (hole, holders_of_hole) in outlines.iter().zip(&holders) {
                if holders_of_hole.len() == holders[outer].len() + 1 && holders_of_hole.contains(&outer) {
                    holes.push(corners.len() as u32);
                    corners.extend(hole);
                }
            }
            if !triangulator.add_polygon_with_holes(&mut mesh, &corners, &holes) {
                return Err(self.lacks("a `polygon` whose outlines cross"));
            }
        }
        // Unlike a triangle, a polygon faces those who see it counter-clockwise.
        mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        Ok(Faces::new(mesh))
    }
}

/// Whether a point of an outline's plane lies within it: a ray from there crosses it an odd number of times.
fn encloses(vertices: &[DVec3], outline: &[u32], point: DVec3) -> bool {
    let corner = |at: usize| vertices[outline[at % outline.len()] as usize] - point;
    let normal: DVec3 = (0..outline.len()).map(|at| corner(at).cross(corner(at + 1))).sum();
    let flat = |at| [corner(at).yz(), corner(at).zx(), corner(at).xy()][normal.abs().max_position()];
    let crosses = |&at: &usize| {
        let (from, to) = (flat(at), flat(at + 1));
        (from.y > 0.0) != (to.y > 0.0) && from.perp_dot(to) * (to.y - from.y) > 0.0
    };
    (0..outline.len()).filter(crosses).count() % 2 == 1
}
