//! Measurements of meshes, for tests.

use glam::DVec3;
use raykiln_scene::Mesh;

pub fn triangles(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles.iter().map(|corners| corners.map(|at| mesh.vertices[at as usize]))
}

pub fn area(mesh: &Mesh) -> f64 {
    triangles(mesh).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The signed volume, which is positive for a closed mesh that faces outward.
pub fn volume(mesh: &Mesh) -> f64 {
    triangles(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Returns true if each edge is used equally often in both directions, so the mesh is closed and consistently wound.
pub fn is_oriented_and_closed(mesh: &Mesh) -> bool {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let edges =
        triangles(mesh).map(|corners| corners.map(key)).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut forward = Vec::from_iter(edges);
    let mut backward = Vec::from_iter(forward.iter().map(|&(from, to)| (to, from)));
    forward.sort_unstable();
    backward.sort_unstable();
    forward == backward
}

#[track_caller]
pub fn assert_within(actual: f64, expected: f64, fraction: f64) {
    assert!((actual - expected).abs() <= fraction * expected.abs(), "{actual} is not {expected}");
}
