//! Normals for a mesh that came without any.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::Mesh;

/// Faces that meet at a sharper angle than this, in degrees, keep their edge. An octagonal prism stays
/// one, and a twelve-sided one becomes a cylinder.
const CREASE: f32 = 35.0;

/// Around a vertex of more faces than this, comparing every pair would take too long.
const MOST_FACES: usize = 256;

impl Mesh {
    /// Gives a flat-shaded mesh normals that blend across gentle edges and keep creases sharp. Its
    /// indices must be valid.
    pub fn smooth(&mut self) {
        let mut welded = self.welded();
        if !self.is_painted() {
            self.merge_vertices(welded);
            welded = (0..self.vertices.len() as u32).collect();
        }
        let faces = self.face_normals();
        let mut sums = vec![Vec3A::ZERO; self.vertices.len()];
        for (triangle, &face) in self.triangles.iter().zip(&faces) {
            triangle.iter().for_each(|&at| sums[welded[at as usize] as usize] += Vec3A::from(face));
        }
        sums.par_iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());

        // Where every face is within half the crease angle of the mean, no two are creased.
        let near = (CREASE / 2.0).to_radians().cos();
        let strays = self.triangles.par_iter().zip(&faces).flat_map_iter(|(triangle, &face)| {
            let (face, sums) = (Vec3A::from(face), &sums);
            triangle
                .map(|at| welded[at as usize])
                .into_iter()
                .filter(move |&at| sums[at as usize].dot(face) < near * face.length())
        });
        let mut is_creased = vec![false; self.vertices.len()];
        strays.collect::<Vec<_>>().into_iter().for_each(|at| is_creased[at as usize] = true);

        self.normals = welded.par_iter().map(|&at| sums[at as usize].as_dvec3()).collect();
        let corners = self.triangles.par_iter().enumerate().flat_map_iter(|(face, triangle)| {
            let corners =
                [0, 1, 2].map(|corner| (welded[triangle[corner] as usize], face as u32, corner as u8));
            corners.into_iter().filter(|corner| is_creased[corner.0 as usize])
        });
        let mut corners: Vec<_> = corners.collect();
        corners.par_sort_unstable();
        corners.chunk_by(|a, b| a.0 == b.0).for_each(|fan| self.split_vertex(fan, &faces));
    }

    /// Each as long as its face is large, so that a wide flat face stays flat beside a narrow bevel.
    fn face_normals(&self) -> Vec<Vec3> {
        let first = self.vertices.first().copied().unwrap_or_default();
        let size = self
            .vertices
            .par_iter()
            .map(|vertex| (vertex - first).abs().max_element())
            .reduce(|| f64::MIN_POSITIVE, f64::max);
        let normal = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|at| self.vertices[at as usize]);
            ((b - a) * (1e3 / size)).cross((c - a) * (1e3 / size)).as_vec3()
        };
        self.triangles.par_iter().map(normal).collect()
    }

    /// Gives each corner around a creased vertex the mean of the faces that lie near its own.
    fn split_vertex(&mut self, fan: &[(u32, u32, u8)], faces: &[Vec3]) {
        let mut copies: Vec<(u32, Vec3, u32)> = Vec::new();
        for &(_, face, corner) in fan {
            let (own, vertex) =
                (faces[face as usize].normalize_or_zero(), self.triangles[face as usize][corner as usize]);
            let others = fan.iter().map(|other| faces[other.1 as usize]);
            let near = others.filter(|other| other.dot(own) >= CREASE.to_radians().cos() * other.length());
            let normal = if fan.len() > MOST_FACES { own } else { near.sum::<Vec3>().normalize_or_zero() };
            let known = copies
                .iter()
                .rev()
                .take(MOST_FACES)
                .find(|copy| (copy.0, copy.1) == (vertex, normal))
                .map(|copy| copy.2);
            self.triangles[face as usize][corner as usize] = known.unwrap_or_else(|| {
                let copy = self.copy_vertex(None, vertex);
                self.normals[copy as usize] = DVec3::from(normal);
                copies.push((vertex, normal, copy));
                copy
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn a_prism_of_many_sides_is_round_but_keeps_its_rim() {
        let rim = |step: u32, y| {
            DQuat::from_rotation_y(f64::from(step % 24) * std::f64::consts::PI / 12.0) * DVec3::X
                + DVec3::Y * y
        };
        let side = |at| {
            [rim(at, 0.0), rim(at + 1, 0.0), rim(at + 1, 1.0), rim(at, 0.0), rim(at + 1, 1.0), rim(at, 1.0)]
        };
        let top = |at| [DVec3::Y, rim(at, 1.0), rim(at + 1, 1.0)];
        let vertices: Vec<_> = (0..24).flat_map(side).chain((0..24).flat_map(top)).collect();
        let mut mesh = Mesh::new(vertices, (0..72).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect());
        mesh.smooth();
        for (face, at) in mesh
            .triangles
            .iter()
            .enumerate()
            .flat_map(|(face, corners)| corners.map(|at| (face, at as usize)))
        {
            let expected = if face < 48 { mesh.vertices[at].with_y(0.0) } else { DVec3::Y };
            assert!(
                mesh.normals[at].abs_diff_eq(expected, 0.05),
                "{} at {}",
                mesh.normals[at],
                mesh.vertices[at]
            );
        }
    }
}
