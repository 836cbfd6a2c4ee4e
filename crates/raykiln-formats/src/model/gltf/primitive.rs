//! Builds the mesh of a primitive. Its vertices are morphed, and then skinned.

use glam::{DAffine3, DMat3, DVec3, Vec2};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;
use raykiln_scene::{ExtraAttributes, Mesh, limits};
use raykiln_spec::gltf::{self as schema, Attributes};

use super::accessor::Accessor;
use super::data::Data;
use super::draco::Decoded;
use crate::model::Model;

/// The maximum number of sets of four joints for a vertex.
const JOINT_SETS: usize = 4;

/// The deformation of a mesh.
pub struct Pose<'a> {
    /// See [`Posed::morphs`](super::nodes::Posed::morphs).
    pub morphs: &'a [(usize, u64)],
    pub joints: &'a [DAffine3],
}

/// The attributes that a primitive's material uses. The others are not read.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The indices of the sets of texture coordinates that become the mesh's first and second.
    pub uv_sets: [Option<u32>; 2],
    pub tangents: bool,
}

pub fn mesh(
    given: &schema::Primitive,
    data: &Data,
    pose: &Pose,
    needs: Needs,
    model: &mut Model,
) -> Result<Mesh, String> {
    let Some(&position) = given.attributes.get("POSITION") else { return Ok(Mesh::default()) };
    let mut decoded = Decoded::of(given, data)?;
    let (count, mode, mut indices) = match &mut decoded {
        Some(decoded) => (decoded.count, 4, std::mem::take(&mut decoded.indices)),
        None => {
            let count = data.accessor(position, 3)?.count;
            let indices = match given.indices.map(|index| data.accessor(index, 1)).transpose()? {
                Some(indices) => (0..indices.count).map(|at| indices.get::<1>(at)[0] as u32).collect(),
                None => (0..count as u32).collect(),
            };
            (count, given.mode.unwrap_or(4), indices)
        }
    };
    if let Some(invalid) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(format!("there is no vertex {invalid}: there are {count}, counted from 0"));
    }
    let vertices = Vertices { given, data, decoded, pose, count, used: renumber(&mut indices, count) };
    let finite_or_zero = |number: f64| if number.abs() < 1e9 { number as f32 } else { 0.0 };
    let fraction = |number: f64| finite_or_zero(number).clamp(0.0, 1.0);
    let mut mesh = Mesh::new(vertices.values("POSITION", DVec3::from)?, triangles(mode, &indices, model)?);
    // The specification requires flat shading when there are no normals, so none are generated.
    let unit = |xyz| DVec3::from(xyz).normalize_or_zero().as_vec3();
    mesh.normals = vertices.values("NORMAL", unit)?;
    mesh.colors = vertices.values("COLOR_0", |rgb| rgb.map(fraction).into())?;
    if vertices.attribute("COLOR_0", 3)?.is_some_and(|colors| colors.width == 4) {
        mesh.alphas = vertices.values("COLOR_0", |[_, _, _, alpha]| fraction(alpha))?;
    }
    let uv = |[u, v]: [f64; 2]| Vec2::new(finite_or_zero(u), 1.0 - finite_or_zero(v));
    let uvs =
        |set: Option<u32>| set.map_or(Ok(Vec::new()), |set| vertices.values(&format!("TEXCOORD_{set}"), uv));
    mesh.uvs = uvs(needs.uv_sets[0])?;
    let mut extra = ExtraAttributes { second_uvs: uvs(needs.uv_sets[1])?, tangents: Vec::new() };
    // The specification says to ignore the tangents of a mesh without normals.
    if needs.tangents && !mesh.normals.is_empty() {
        // Morph targets change only the directions.
        let signs = vertices.values("TANGENT", |[_, _, _, w]| if w < 0.0 { -1.0 } else { 1.0 })?;
        let directions = vertices.values("TANGENT", unit)?;
        extra.tangents = directions.iter().zip(signs).map(|(xyz, sign)| xyz.extend(sign)).collect();
    }
    mesh.extra = extra.boxed();
    vertices.skin(&mut mesh)?;
    if !mesh.vertices.iter().all(limits::is_point) {
        return Err(format!("a position is not a finite number, or exceeds {:e}", limits::COORDINATE));
    }
    Ok(mesh)
}

/// Returns the vertices to read, out of `count`. If there are more vertices than indices, only the used
/// vertices are returned, and the indices are renumbered to match.
fn renumber(indices: &mut [u32], count: usize) -> Vec<u32> {
    if count <= indices.len() {
        return (0..count as u32).collect();
    }
    let mut used = IndexSet::<_, DefaultHashBuilder>::default();
    indices.iter_mut().for_each(|index| *index = used.insert_full(*index).0 as u32);
    used.into_iter().collect()
}

struct Vertices<'a> {
    given: &'a schema::Primitive,
    data: &'a Data<'a>,
    decoded: Option<Decoded<'a>>,
    pose: &'a Pose<'a>,
    /// The number of elements in each accessor, and the indices of those to read.
    count: usize,
    used: Vec<u32>,
}

impl Vertices<'_> {
    /// One of the primitive's own attributes, which may be compressed.
    fn attribute(&self, name: &str, width: usize) -> Result<Option<Accessor<'_>>, String> {
        match self.decoded.as_ref().and_then(|decoded| decoded.accessor(name, width)) {
            Some(accessor) => accessor.map(Some),
            None => self.accessor(&self.given.attributes, name, width),
        }
    }

    fn accessor(
        &self,
        attributes: &Attributes,
        name: &str,
        width: usize,
    ) -> Result<Option<Accessor<'_>>, String> {
        match attributes.get(name).map(|&index| self.data.accessor(index, width)).transpose()? {
            Some(accessor) if accessor.count != self.count => {
                Err(format!("{name} has {} values for {} vertices", accessor.count, self.count))
            }
            accessor => Ok(accessor),
        }
    }

    /// Reads an attribute for each vertex. Empty if the primitive lacks the attribute.
    fn values<const N: usize, T>(
        &self,
        name: &str,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, String> {
        let Some(base) = self.attribute(name, N)? else { return Ok(Vec::new()) };
        let mut morphs = Vec::new();
        for &(target, weight) in self.pose.morphs {
            let Some(target) = self.given.targets.get(target) else { continue };
            // A morph target's colors may lack alpha, and its tangents lack a sign.
            let changes = self.accessor(target, name, N.min(3))?.filter(|accessor| accessor.width >= N);
            morphs.extend(changes.map(|accessor| (accessor, f64::from_bits(weight))));
        }
        let value = |&at: &u32| {
            morphs.iter().fold(base.get::<N>(at as usize), |sum, (changes, weight)| {
                let change = changes.get::<N>(at as usize);
                std::array::from_fn(|component| sum[component] + weight * change[component])
            })
        };
        Ok(self.used.iter().map(value).map(convert).collect())
    }

    fn skin(&self, mesh: &mut Mesh) -> Result<(), String> {
        let joints = self.pose.joints;
        let mut sets = Vec::new();
        for set in (0..JOINT_SETS).filter(|_| !joints.is_empty()) {
            let [indices, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| self.attribute(&format!("{name}_{set}"), 4));
            sets.extend(indices?.zip(weights?));
        }
        if sets.is_empty() {
            return Ok(());
        }
        for (vertex, &at) in self.used.iter().enumerate() {
            let mut matrix = DMat3::ZERO;
            let mut translation = DVec3::ZERO;
            let mut total = 0.0;
            let influences = sets
                .iter()
                .flat_map(|set| set.0.get::<4>(at as usize).into_iter().zip(set.1.get::<4>(at as usize)));
            for (joint, weight) in influences.filter(|influence| influence.1 > 0.0) {
                let joint = schema::item(joints, joint as usize, "joint")?;
                (matrix, translation, total) = (
                    matrix + joint.matrix3 * weight,
                    translation + joint.translation * weight,
                    total + weight,
                );
            }
            if total > 0.0 {
                mesh.vertices[vertex] = (matrix * mesh.vertices[vertex] + translation) / total;
                if let Some((normal, inverse)) = mesh.normals.get_mut(vertex).zip(matrix.try_inverse()) {
                    *normal = (inverse.transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3();
                }
                if let Some(tangent) = mesh.extra.as_mut().and_then(|extra| extra.tangents.get_mut(vertex)) {
                    let direction = (matrix * tangent.truncate().as_dvec3()).normalize_or_zero().as_vec3();
                    *tangent =
                        direction.extend(if matrix.determinant() < 0.0 { -tangent.w } else { tangent.w });
                }
            }
        }
        // A mirroring transform reverses the winding.
        if joints[0].matrix3.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(())
    }
}

/// Returns the triangles of a primitive. Points and lines are only counted as dropped.
fn triangles(mode: u32, indices: &[u32], model: &mut Model) -> Result<Vec<[u32; 3]>, String> {
    let count = indices.len();
    let mut triangles = Vec::new();
    match mode {
        0 => model.dropped.points += count,
        1 => model.dropped.lines += count / 2,
        2 => model.dropped.lines += count,
        3 => model.dropped.lines += count.saturating_sub(1),
        4 if !count.is_multiple_of(3) => return Err(format!("{count} vertices do not make whole triangles")),
        4 => triangles.extend(indices.as_chunks::<3>().0),
        5 => triangles.extend(
            indices
                .array_windows()
                .enumerate()
                .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] }),
        ),
        6 => triangles.extend(indices.array_windows().skip(1).map(|&[a, b]| [a, b, indices[0]])),
        _ => return Err(format!("unknown primitive mode {mode}")),
    }
    Ok(triangles)
}
