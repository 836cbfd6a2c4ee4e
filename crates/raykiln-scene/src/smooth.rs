//! Generates vertex normals for a mesh that has none.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::Mesh;

/// The crease angle in degrees: faces that differ by more keep a sharp edge. An octagonal prism stays
/// faceted, and a twelve-sided one becomes a cylinder.
const CREASE: f32 = 35.0;

/// Around a vertex of more faces than this, comparing every pair would take too long.
const MOST_FACES: usize = 256;

/// Bounds the memory for normals that have been found and not yet stored.
const FANS_AT_ONCE: usize = 1 << 15;

/// The first vertex at a corner's position, and the corner's index among those of all triangles.
type Corner = (u32, u32);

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
        let (near, is_creased) =
            ((CREASE / 2.0).to_radians().cos(), Vec::from_iter(sums.iter().map(|_| AtomicBool::new(false))));
        self.triangles.par_iter().zip(&faces).for_each(|(triangle, &face)| {
            let (face, ends) = (Vec3A::from(face), triangle.map(|at| welded[at as usize] as usize));
            let strays = ends.into_iter().filter(|&at| sums[at].dot(face) < near * face.length());
            strays.for_each(|at| is_creased[at].store(true, Relaxed));
        });
        self.normals = welded.par_iter().map(|&at| sums[at as usize].into()).collect();

        let points = self.triangles.as_flattened().iter().map(|&at| welded[at as usize]);
        let mut corners: Vec<_> =
            points.zip(0..).filter(|it| is_creased[it.0 as usize].load(Relaxed)).collect();
        corners
            .par_sort_unstable_by_key(|&(point, corner): &Corner| u64::from(point) << 32 | u64::from(corner));
        let fans: Vec<_> = corners.chunk_by(|a, b| a.0 == b.0).collect();
        for fans in fans.chunks(FANS_AT_ONCE) {
            let normals: Vec<_> = fans.par_iter().flat_map_iter(|fan| fan_normals(fan, &faces)).collect();
            let (mut normals, mut copies) = (normals.into_iter(), Vec::new());
            fans.iter().for_each(|fan| self.split_vertex(fan, &mut normals, &mut copies));
        }
        // A mesh whose every edge is a crease, such as a box, is smaller and faster without normals.
        let is_flat = |(triangle, face): (&[u32; 3], &Vec3)| {
            triangle
                .iter()
                .all(|&at| self.normals[at as usize].cross(face.normalize_or_zero()).length() < 1e-5)
        };
        if self.triangles.iter().zip(&faces).all(is_flat) {
            self.normals = Vec::new();
        }
    }

    /// Face normals weighted by area, so that a wide flat face stays flat beside a narrow bevel.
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

    /// Gives the corners of a fan the next `normals`, copying a vertex wherever they differ. `copies` is
    /// scratch memory, for each original vertex and its copy.
    fn split_vertex(
        &mut self,
        fan: &[Corner],
        normals: impl Iterator<Item = Vec3>,
        copies: &mut Vec<(u32, u32)>,
    ) {
        copies.clear();
        for (&(_, corner), normal) in fan.iter().zip(normals) {
            let vertex = self.triangles.as_flattened()[corner as usize];
            let mut own =
                copies.iter().rev().take(MOST_FACES).filter(|it| it.0 == vertex).map(|it| it.1).peekable();
            let is_free = own.peek().is_none() && copies.len() <= MOST_FACES;
            let known = own.find(|&copy| self.normals[copy as usize] == normal);
            self.triangles.as_flattened_mut()[corner as usize] = known.unwrap_or_else(|| {
                let copy = if is_free { vertex } else { self.copy_vertex(None, vertex) };
                self.normals[copy as usize] = normal;
                copies.push((vertex, copy));
                copy
            });
        }
    }
}

/// For each corner around a creased vertex, the mean of the faces that are within the crease angle of its own.
fn fan_normals<'a>(fan: &'a [Corner], faces: &'a [Vec3]) -> impl Iterator<Item = Vec3> + 'a {
    let around = || fan.iter().map(|it| Vec3A::from(faces[it.1 as usize / 3]));
    around().map(Vec3A::normalize_or_zero).map(move |own| {
        let near = around().filter(|other| other.dot(own) >= CREASE.to_radians().cos() * other.length());
        if fan.len() > MOST_FACES { own } else { near.sum::<Vec3A>().normalize_or_zero() }.into()
    })
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};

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
                mesh.normals[at].as_dvec3().abs_diff_eq(expected, 0.05),
                "{} at {}",
                mesh.normals[at],
                mesh.vertices[at]
            );
        }
    }
}
