//! The colours and texture coordinates at the corners of triangles.
//!
//! The kernel knows nothing of them. Such a triangle just has a tag of its own, which leads here.

use glam::{DAffine3, Vec2, Vec3};
use raykiln_kernel::Tag;
use raykiln_scene::{Color, Mesh};

#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub finish: Tag,
    pub corner: Vec3,
    /// How the shares of the other two corners grow along a step from that one.
    pub gradients: [Vec3; 2],
    /// The `u`, the `v` and the alpha of each corner.
    pub uv_alphas: [Vec3; 3],
    pub colors: [Color; 3],
}

impl Facet {
    pub fn new(mesh: &Mesh, triangle: usize, transform: &DAffine3, finish: Tag) -> Self {
        let corners = mesh.triangles[triangle].map(|at| at as usize);
        let [a, b, c] = corners.map(|at| transform.transform_point3(mesh.vertices[at]));
        let normal = (b - a).cross(c - a);
        let normal = normal / normal.length_squared();
        Self {
            finish,
            corner: a.as_vec3(),
            gradients: [(c - a).cross(normal), normal.cross(b - a)].map(|it| it.as_vec3()),
            uv_alphas: corners.map(|at| {
                mesh.uvs.get(at).unwrap_or(&Vec2::ZERO).extend(*mesh.alphas.get(at).unwrap_or(&1.0))
            }),
            colors: corners.map(|at| mesh.colors.get(at).copied().unwrap_or(Color::ONE)),
        }
    }
}
