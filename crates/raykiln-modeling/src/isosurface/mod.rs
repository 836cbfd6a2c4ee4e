//! Isosurfaces of 3D arrays, by marching cubes.
//!
//! The array is surrounded by a layer of missing samples. A cube that has a missing corner is either skipped, which leaves
//! the surface open, or treats that corner as outside, which caps the surface.

mod cases;
mod grid;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use hashbrown::HashMap;
use raykiln_scene::Mesh;
use rayon::prelude::*;

use self::cases::CASES;
pub use self::grid::Grid;
use self::grid::corner_offset;
use crate::{Error, limits};

/// The layers of cubes in one task. Vertices between tasks are stored twice, at identical positions.
const LAYERS_PER_TASK: usize = 16;

/// A vertex within this fraction of an edge from a sample moves onto the sample, which prevents slivers with no area.
const SNAP: f64 = 1e-6;

/// The state of a sample that is inside. States are far enough apart that those of a cube's corners pack into 16 bits.
const INSIDE: u16 = 1;
/// The state of a sample that is missing.
const MISSING: u16 = 1 << 8;

/// The surface on which the samples of a grid equal a level.
#[derive(Clone, Copy, Debug)]
pub struct Isosurface<'a> {
    /// The samples.
    pub grid: Grid<'a>,
    /// From grid coordinates, which are the indices of the samples, to the object's coordinates.
    pub transform: DAffine3,
    /// The level.
    pub level: f64,
    /// Whether the inside is where the samples are above the level, and not below it.
    pub encloses_higher: bool,
    /// Whether the surface is closed at the array's boundary and around missing samples.
    pub capped: bool,
}

/// A cube that the surface passes through.
#[derive(Clone, Copy)]
struct Cube {
    lowest: IVec3,
    case: u8,
    is_cap: bool,
}

impl Isosurface<'_> {
    /// Builds the mesh, which faces outward. Its normals follow the gradient, and are zero on caps, which are flat.
    pub fn mesh(&self) -> Result<Mesh, Error> {
        let normal_matrix = self.transform.matrix3.inverse().transpose();
        if !normal_matrix.is_finite() {
            return Err(Error::FlatGrid);
        }
        let end = self.grid.points().x;
        let slabs =
            (-1..end).step_by(LAYERS_PER_TASK).map(|start| start..end.min(start + LAYERS_PER_TASK as i32));
        let slabs = Vec::from_iter(slabs);
        let count = |layers: &Range<i32>| {
            let mut triangles = 0;
            self.each_cube(layers.clone(), |cube| triangles += CASES[usize::from(cube.case)].len());
            triangles
        };
        Error::check_limit(slabs.par_iter().map(count).sum(), limits::TRIANGLES, "triangles")?;
        Ok(Mesh::joined(slabs.into_par_iter().map(|layers| self.slab(layers, normal_matrix)).collect()))
    }

    /// Interpolates another array of the same shape at the vertices of [`Isosurface::mesh`].
    pub fn sample(&self, other: &Grid, vertices: &[DVec3]) -> Vec<Option<f64>> {
        let grid_from_object = self.transform.inverse();
        let last = (other.points() - 1).as_dvec3();
        let position = |vertex: DVec3| grid_from_object.transform_point3(vertex).max(DVec3::ZERO).min(last);
        vertices.par_iter().map(|&vertex| other.interpolate(position(vertex))).collect()
    }

    /// The sign that makes differences from the level positive inside.
    fn sign(&self) -> f64 {
        if self.encloses_higher { 1.0 } else { -1.0 }
    }

    /// The states of the samples in the plane `x`, with a border of missing ones.
    fn states(&self, x: i32) -> Vec<u16> {
        let points = self.grid.points();
        let width = points.z as usize + 2;
        let mut states = vec![MISSING; width * (points.y as usize + 2)];
        if (0..points.x).contains(&x) {
            let sign = self.sign();
            for (y, row) in (0..points.y).zip(states.chunks_mut(width).skip(1)) {
                self.grid.row(x, y).enumerate().for_each(|(z, sample)| {
                    let is_inside = (sample - self.level) * sign >= 0.0;
                    row[z + 1] = if sample.is_finite() { INSIDE * u16::from(is_inside) } else { MISSING };
                });
            }
        }
        states
    }

    /// Visits the cubes that the surface passes through, in some layers along the first axis.
    fn each_cube(&self, layers: Range<i32>, mut visit: impl FnMut(Cube)) {
        let points = self.grid.points();
        let width = points.z as usize + 2;
        let mut near = self.states(layers.start);
        for x in layers {
            let far = self.states(x + 1);
            // The states of the four corners of each square that is perpendicular to the last axis.
            let corners = near.iter().zip(&far).zip(near[width..].iter().zip(&far[width..]));
            let squares = Vec::from_iter(corners.map(|((a, b), (c, d))| a | b << 1 | c << 2 | d << 3));
            for (y, row) in (-1..).zip(squares.chunks(width)) {
                for (z, [low, high]) in (-1..).zip(row.array_windows()) {
                    let [case, missing] = (low | high << 4).to_le_bytes();
                    if case != 0 && case != u8::MAX && (missing == 0 || self.capped) {
                        visit(Cube { lowest: IVec3::new(x, y, z), case, is_cap: missing != 0 });
                    }
                }
            }
            near = far;
        }
    }

    fn slab(&self, layers: Range<i32>, normal_matrix: DMat3) -> Mesh {
        let is_mirrored = normal_matrix.determinant() < 0.0;
        let mut mesh = Mesh::default();
        let mut vertices = HashMap::new();
        self.each_cube(layers, |Cube { lowest, case, is_cap }| {
            for triangle in &CASES[usize::from(case)] {
                let [a, b, c] = triangle.map(|edge| {
                    let inside = lowest + corner_offset(edge.inside);
                    let outside = lowest + corner_offset(edge.outside);
                    *vertices.entry((inside, outside, is_cap)).or_insert_with(|| {
                        let (position, slope) = self.vertex(inside, outside);
                        let normal = (normal_matrix * slope).normalize_or_zero().as_vec3();
                        mesh.vertices.push(self.transform.transform_point3(position));
                        mesh.normals.push(if is_cap { Vec3::ZERO } else { normal });
                        mesh.vertices.len() as u32 - 1
                    })
                });
                let [p, q, r] = [a, b, c].map(|vertex| mesh.vertices[vertex as usize]);
                if (q - p).cross(r - p) != DVec3::ZERO && q != r {
                    mesh.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
                }
            }
        });
        mesh
    }

    /// Returns where the surface crosses the edge between two samples, and its outward direction, in grid coordinates.
    fn vertex(&self, inside: IVec3, outside: IVec3) -> (DVec3, DVec3) {
        let samples =
            self.grid.get(inside).zip(self.grid.get(outside)).filter(|_| self.grid.contains(outside));
        let fraction = match samples.map_or(0.0, |(from, to)| (self.level - from) / (to - from)) {
            fraction if fraction > 1.0 - SNAP => 1.0,
            fraction if fraction > SNAP => fraction,
            _ => 0.0,
        };
        let gradient = self.grid.gradient(inside).lerp(self.grid.gradient(outside), fraction);
        (inside.as_dvec3() + (outside - inside).as_dvec3() * fraction, gradient * -self.sign())
    }
}
