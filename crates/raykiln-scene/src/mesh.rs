//! Triangle meshes, and polygon triangulation.

use earcut::{Earcut, Refiner};
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::Color;

/// Triangles over shared vertices. The outward side is the one that sees them counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertex positions.
    pub vertices: Vec<DVec3>,
    /// The normal of each vertex, or none for flat shading.
    pub normals: Vec<Vec3>,
    /// The texture coordinates of each vertex, or none.
    pub uvs: Vec<Vec2>,
    /// The color of each vertex, or none.
    pub colors: Vec<Color>,
    /// The alpha of each vertex, or none. It counts where the material has a [cutout](crate::Cutout).
    pub alphas: Vec<f32>,
    /// The attributes that few meshes have. They are boxed because a mesh sets the size of every object.
    pub extra: Option<Box<ExtraAttributes>>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

/// More vertex attributes of a [`Mesh`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExtraAttributes {
    /// A second pair of texture coordinates for each vertex, or none. See [`Mapping::SecondUv`](crate::Mapping::SecondUv).
    pub second_uvs: Vec<Vec2>,
    /// The tangent of each vertex, or none. It is the direction of red in a normal map that uses texture coordinates.
    /// The direction of green is the normal crossed with the tangent, times the sign of `w`. Without a tangent, or
    /// with a zero one, both come from the texture coordinates.
    pub tangents: Vec<Vec4>,
}

impl ExtraAttributes {
    /// The value for [`Mesh::extra`], which is `None` if there are no attributes.
    pub fn boxed(self) -> Option<Box<Self>> {
        (!self.second_uvs.is_empty() || !self.tangents.is_empty()).then(|| Box::new(self))
    }
}

impl Mesh {
    /// A flat-shaded mesh with no vertex attributes.
    pub fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, ..Self::default() }
    }

    /// See [`ExtraAttributes::second_uvs`].
    pub fn second_uvs(&self) -> &[Vec2] {
        self.extra.as_ref().map_or(&[], |extra| &extra.second_uvs)
    }

    /// See [`ExtraAttributes::tangents`].
    pub fn tangents(&self) -> &[Vec4] {
        self.extra.as_ref().map_or(&[], |extra| &extra.tangents)
    }

    /// Returns true if its vertices have any attribute besides normals.
    pub fn is_painted(&self) -> bool {
        !(self.uvs.is_empty() && self.colors.is_empty() && self.alphas.is_empty() && self.extra.is_none())
    }

    /// Joins several meshes, which must all have the same vertex attributes.
    pub fn joined(parts: Vec<Self>) -> Self {
        let total = |count: fn(&Self) -> usize| parts.iter().map(count).sum();
        let vertices = Vec::with_capacity(total(|part| part.vertices.len()));
        let mut whole = Self::new(vertices, Vec::with_capacity(total(|part| part.triangles.len())));
        parts.into_iter().for_each(|part| whole.append(&part));
        whole
    }

    /// Adds the triangles of a mesh that has the same vertex attributes.
    pub fn append(&mut self, more: &Self) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(more.triangles.iter().map(|corners| corners.map(|at| first + at)));
        self.vertices.extend(&more.vertices);
        self.normals.extend(&more.normals);
        self.uvs.extend(&more.uvs);
        self.colors.extend(&more.colors);
        self.alphas.extend(&more.alphas);
        if let Some(more) = &more.extra {
            let extra = self.extra.get_or_insert_default();
            extra.second_uvs.extend(&more.second_uvs);
            extra.tangents.extend(&more.tangents);
        }
    }

    /// Appends a vertex of `source`, or of this mesh, with its attributes. Returns its index.
    pub fn copy_vertex(&mut self, source: Option<&Self>, vertex: u32) -> u32 {
        let (from, at) = (source.unwrap_or(self), vertex as usize);
        let (point, normal, uv, color, alpha) = (
            from.vertices[at],
            from.normals.get(at).copied(),
            from.uvs.get(at).copied(),
            from.colors.get(at).copied(),
            from.alphas.get(at).copied(),
        );
        if from.extra.is_some() {
            let (uv, tangent) = (from.second_uvs().get(at).copied(), from.tangents().get(at).copied());
            let extra = self.extra.get_or_insert_default();
            extra.second_uvs.extend(uv);
            extra.tangents.extend(tangent);
        }
        self.vertices.push(point);
        self.normals.extend(normal);
        self.uvs.extend(uv);
        self.colors.extend(color);
        self.alphas.extend(alpha);
        self.vertices.len() as u32 - 1
    }
}

/// Triangulates polygons by ear clipping, and reuses its scratch memory.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    refiner: Refiner,
    flat: Vec<[f64; 2]>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Adds to `mesh` the polygon whose `outline` lists some of its vertices.
    ///
    /// It may be concave or slightly out of plane, and keeps its winding. One with no area leaves a
    /// single degenerate triangle, so that it is reported like any other degenerate shape.
    ///
    /// Returns false if the outline crosses itself, so that the triangles do not match it.
    ///
    /// # Panics
    ///
    /// If the outline is empty or names a vertex that the mesh lacks.
    pub fn add_polygon(&mut self, mesh: &mut Mesh, outline: &[u32]) -> bool {
        if let &[a, b, c] = outline {
            mesh.triangles.push([a, b, c]);
            return true;
        }
        self.add_polygon_with_holes(mesh, outline, &[])
    }

    /// As [`Triangulator::add_polygon`]. `holes` has the increasing indices in `outline` at which each hole starts.
    pub fn add_polygon_with_holes(&mut self, mesh: &mut Mesh, outline: &[u32], holes: &[u32]) -> bool {
        self.flatten(&mesh.vertices, outline, holes.first().map_or(outline.len(), |&start| start as usize));
        self.earcut.earcut_slice(&self.flat, holes, &mut self.corners);
        if self.corners.is_empty() {
            mesh.triangles.push([outline[0]; 3]);
            return true;
        }
        // Ear clipping leaves long slivers, whose boxes overlap and slow every ray near them.
        if outline.len() > 4 {
            self.refiner.refine(&mut self.corners, &self.flat);
        }
        let (triangles, _) = self.corners.as_chunks::<3>();
        mesh.triangles.extend(triangles.iter().map(|corners| corners.map(|at| outline[at as usize])));
        self.earcut.last_deviation() < 1e-3
    }

    /// Projects the outline along the main axis of its normal, such that it runs counter-clockwise
    /// like the triangles that ear clipping makes. Dropping an axis keeps straight runs straight.
    fn flatten(&mut self, vertices: &[DVec3], outline: &[u32], outer_corners: usize) {
        let offset = |&vertex: &u32| vertices[vertex as usize] - vertices[outline[0] as usize];
        let normal: DVec3 =
            outline[..outer_corners].array_windows().map(|[from, to]| offset(from).cross(offset(to))).sum();
        let axis = normal.abs().max_position();
        let (x, y) = ((axis + 1) % 3, (axis + 2) % 3);
        self.flat.clear();
        self.flat.extend(outline.iter().map(offset).map(|p| [p[x] * normal[axis].signum(), p[y]]));
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, dvec3};

    use super::*;

    /// The summed vector area of the triangles, and the sum of their areas.
    fn areas(vertices: Vec<DVec3>) -> (DVec3, f64) {
        let outline: Vec<u32> = (0..vertices.len() as u32).collect();
        let mut mesh = Mesh { vertices, ..Mesh::default() };
        assert!(Triangulator::default().add_polygon(&mut mesh, &outline));
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|at| mesh.vertices[at as usize]));
        let areas: Vec<_> = corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect();
        (areas.iter().sum(), areas.iter().map(|area| area.length()).sum())
    }

    #[test]
    fn a_concave_polygon_keeps_its_area_and_winding_from_any_first_vertex() {
        let letter_u = [[0, 0], [2, 0], [4, 0], [4, 4], [4, 4], [3, 4], [3, 1], [1, 1], [1, 4], [0, 4]];
        let mut random = fastrand::Rng::with_seed(1);
        for first in (0..letter_u.len()).cycle().take(200) {
            let turn = DQuat::from_scaled_axis(DVec3::from([(); 3].map(|()| 6.0 * random.f64() - 3.0)));
            let mut outline = letter_u.map(|[x, y]| turn * dvec3(x.into(), y.into(), 0.0) + 1e3).to_vec();
            outline.rotate_left(first);
            let (vector, sum) = areas(outline);
            assert!((sum - 10.0).abs() < 1e-9, "area {sum}");
            assert!(vector.abs_diff_eq(turn * DVec3::Z * 10.0, 1e-9));
        }
    }

    #[test]
    fn a_quad_out_of_plane_survives() {
        let (_, sum) = areas(vec![DVec3::ZERO, DVec3::X, dvec3(1.0, 1.0, 0.001), DVec3::Y]);
        assert!((sum - 1.0).abs() < 1e-5);
    }
}
