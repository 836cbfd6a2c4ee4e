//! Generates the triangles for each of the 256 cases of marching cubes.
//!
//! Bit `axis` of a corner's index is its coordinate along that axis, and bit `corner` of a case says whether that corner
//! is inside. The contour on a face depends only on that face's corners, so neighboring cubes agree and the surface has
//! no cracks.

use std::sync::LazyLock;

/// An edge that the surface crosses.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    /// The corner that is inside.
    pub inside: u8,
    /// The corner that is outside.
    pub outside: u8,
}

/// The triangles of each case, counterclockwise as seen from outside.
pub static CASES: LazyLock<Vec<Vec<[Edge; 3]>>> = LazyLock::new(|| {
    (0..=u8::MAX).map(|case| polygons(case).iter().flat_map(|it| fan(it)).collect()).collect()
});

/// The corners of each face, counterclockwise as seen from outside the cube.
fn faces() -> impl Iterator<Item = [u8; 4]> {
    (0..3).flat_map(|axis| {
        let [normal, u, v] = [0, 1, 2].map(|offset| 1 << ((axis + offset) % 3));
        [[0, v, u | v, u], [0, u, u | v, v].map(|corner| corner | normal)]
    })
}

/// The directed segments of the contour on all faces. Each cuts off one run of inside corners.
fn segments(case: u8) -> Vec<[Edge; 2]> {
    let is_inside = |corner: u8| case >> corner & 1 == 1;
    let mut segments = Vec::new();
    for face in faces() {
        let corner = |index: usize| face[index % 4];
        for before in (0..4).filter(|&index| !is_inside(corner(index)) && is_inside(corner(index + 1))) {
            let last = before + (1..4).take_while(|step| is_inside(corner(before + step))).count();
            segments.push([
                Edge { inside: corner(before + 1), outside: corner(before) },
                Edge { inside: corner(last), outside: corner(last + 1) },
            ]);
        }
    }
    segments
}

/// Chains the segments into closed polygons.
fn polygons(case: u8) -> Vec<Vec<Edge>> {
    let mut segments = segments(case);
    let mut polygons = Vec::new();
    while let Some([first, mut next]) = segments.pop() {
        let mut polygon = vec![first];
        while let Some(index) = segments.iter().position(|segment| segment[0] == next) {
            polygon.push(next);
            next = segments.swap_remove(index)[1];
        }
        polygons.push(polygon);
    }
    polygons
}

/// Triangulates a polygon about a vertex whose diagonals lie in no face, where they could overlap a neighbor's.
fn fan(polygon: &[Edge]) -> impl Iterator<Item = [Edge; 3]> {
    let vertex = |index: usize| polygon[index % polygon.len()];
    let share_a_face = |a: Edge, b: Edge| {
        faces()
            .any(|face| [a.inside, a.outside, b.inside, b.outside].iter().all(|corner| face.contains(corner)))
    };
    let diagonals_in_faces = |&apex: &usize| {
        (2..polygon.len() - 1).filter(|step| share_a_face(vertex(apex), vertex(apex + step))).count()
    };
    let apex = (0..polygon.len()).min_by_key(diagonals_in_faces).unwrap_or(0);
    (1..polygon.len() - 1).map(move |step| [apex, apex + step, apex + step + 1].map(vertex))
}
