//! Triangles, alone and in meshes.

use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};
use raykiln_scene::{Mesh, limits};

use crate::Parser;
use crate::language::{Result, Terms, Token};
use crate::model::{Faces, Texture};

impl Faces {
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh, textures: Vec::new(), corners: Vec::new(), has_inside: false }
    }

    /// Gives the latest triangle textures.
    fn dress_last(&mut self, corners: [u32; 3]) {
        self.corners.resize(self.mesh.triangles.len() - 1, None);
        self.corners.push(Some(corners));
    }

    fn pad(&mut self) {
        let Mesh { vertices, normals, uvs, triangles, .. } = &mut self.mesh;
        // A corner with no normal takes its triangle's.
        normals.resize(if normals.is_empty() { 0 } else { vertices.len() }, Vec3::ZERO);
        uvs.resize(if uvs.is_empty() { 0 } else { vertices.len() }, Vec2::ZERO);
        self.corners.resize(if self.corners.is_empty() { 0 } else { triangles.len() }, None);
    }
}

fn unit(vector: DVec3) -> Vec3 {
    vector.normalize_or_zero().as_vec3()
}

fn uv(vector: DVec3) -> Vec2 {
    vector.truncate().as_vec2()
}

impl Parser<'_> {
    pub(super) fn lone_triangle(&mut self, is_smooth: bool) -> Result<Faces> {
        let mut faces = Faces::new(Mesh::default());
        self.triangle(&mut faces.mesh, is_smooth).map(|()| faces)
    }

    fn triangle(&mut self, mesh: &mut Mesh, is_smooth: bool) -> Result<()> {
        let first = mesh.vertices.len() as u32;
        for _ in 0..3 {
            mesh.vertices.extend(self.list::<_, 1>(Self::vector)?);
            if is_smooth {
                mesh.normals.resize(mesh.vertices.len() - 1, Vec3::ZERO);
                mesh.normals.extend(self.list::<_, 1>(Self::vector)?.map(unit));
            }
        }
        mesh.triangles.push([first, first + 1, first + 2]);
        self.hold(6 * size_of::<DVec3>())
    }

    pub(super) fn mesh(&mut self) -> Result<Faces> {
        let mut faces = Faces::new(Mesh::default());
        while let Token::Word(word @ ("triangle" | "smooth_triangle")) = self.peek()? {
            self.take()?;
            self.expect('{')?;
            self.triangle(&mut faces.mesh, word == "smooth_triangle")?;
            self.items("`texture` or `uv_vectors`", |parser| parser.triangle_item(&mut faces))?;
            self.comma()?;
        }
        self.mesh_ending(faces)
    }

    fn triangle_item(&mut self, faces: &mut Faces) -> Result<bool> {
        let first = faces.textures.len() as u32;
        match self.take_word()? {
            "uv_vectors" => {
                faces.mesh.uvs.resize(faces.mesh.vertices.len() - 3, Vec2::ZERO);
                faces.mesh.uvs.extend(self.list::<_, 3>(Self::vector)?.map(uv));
            }
            "texture" => {
                let texture = self.held_texture()?;
                // Most meshes name one texture for a long run of triangles.
                if !faces.textures.last().is_some_and(|last| Rc::ptr_eq(last, &texture)) {
                    faces.textures.push(texture);
                }
                faces.dress_last([faces.textures.len() as u32 - 1; 3]);
            }
            "texture_list" => {
                self.expect('{')?;
                for _ in 0..3 {
                    let Some(texture) = super::named!(self, Texture) else {
                        return self.take().and(Err(self.unexpected("a texture")));
                    };
                    faces.textures.push(texture);
                    self.comma()?;
                }
                self.expect('}')?;
                faces.dress_last([first, first + 1, first + 2]);
            }
            _ => return self.not_mine(),
        }
        Ok(true)
    }

    fn held_texture(&mut self) -> Result<Rc<Texture>> {
        let texture = self.texture()?;
        self.hold(texture.own_size()).map(|()| texture)
    }

    fn mesh_ending(&mut self, mut faces: Faces) -> Result<Faces> {
        if self.eat_word("inside_vector")? {
            faces.has_inside = self.vector()? != DVec3::ZERO;
        }
        faces.pad();
        Ok(faces)
    }

    pub(super) fn mesh2(&mut self) -> Result<Faces> {
        let (mut faces, mut normal_indices, mut uv_indices) =
            (Faces::new(Mesh::default()), Vec::new(), Vec::new());
        loop {
            let (mesh, textures) = (&mut faces.mesh, faces.textures.len());
            match self.take_word()? {
                "vertex_vectors" if mesh.triangles.is_empty() => {
                    mesh.vertices = self.counted(Self::vector)?
                }
                "normal_vectors" => mesh.normals = self.counted(|parser| parser.vector().map(unit))?,
                "uv_vectors" => mesh.uvs = self.counted(|parser| parser.vector().map(uv))?,
                "normal_indices" => {
                    normal_indices = self.counted(|parser| parser.index_triple(mesh.normals.len()))?
                }
                "uv_indices" => uv_indices = self.counted(|parser| parser.index_triple(mesh.uvs.len()))?,
                "texture_list" if mesh.triangles.is_empty() => {
                    faces.textures = self.counted(|parser| {
                        if parser.eat_word("texture")? {
                            parser.held_texture()
                        } else {
                            parser.take().and(Err(parser.unexpected("`texture`")))
                        }
                    })?;
                }
                "face_indices" => {
                    let face = |parser: &mut Self| {
                        Ok((parser.index_triple(mesh.vertices.len())?, parser.face_textures(textures)?))
                    };
                    (mesh.triangles, faces.corners) = self.counted(face)?.into_iter().unzip();
                }
                _ => break,
            }
        }
        self.put_back();
        if faces.corners.iter().all(Option::is_none) {
            faces.corners = Vec::new();
        }
        let mesh = &mut faces.mesh;
        for (name, given, indices) in
            [("normal", mesh.normals.len(), &normal_indices), ("uv", mesh.uvs.len(), &uv_indices)]
        {
            if indices.is_empty() && given != 0 && given != mesh.vertices.len() {
                return Err(self.error(format_args!(
                    "{given} `{name}_vectors` for {} vertices need `{name}_indices`",
                    mesh.vertices.len()
                )));
            }
        }
        let follows = |given: usize, indices: &[[u32; 3]]| {
            indices.is_empty() || (given == mesh.vertices.len() && indices == mesh.triangles)
        };
        if !follows(mesh.normals.len(), &normal_indices) || !follows(mesh.uvs.len(), &uv_indices) {
            mesh.normals = by_corner(&mesh.normals, &normal_indices, &mesh.triangles);
            mesh.uvs = by_corner(&mesh.uvs, &uv_indices, &mesh.triangles);
            mesh.vertices = by_corner(&mesh.vertices, &[], &mesh.triangles);
            mesh.triangles =
                (0..mesh.triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
        }
        self.mesh_ending(faces)
    }

    /// A count in braces, with that many items after it.
    fn counted<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect('{')?;
        let count = self.float()?;
        if !(0.0..=limits::SHAPES as f64).contains(&count) {
            return Err(self.error(format_args!("a count runs from 0 to the limit of {}", limits::SHAPES)));
        }
        // The count is not trusted with memory.
        let mut items = Vec::with_capacity((count as usize).min(1 << 16));
        for _ in 0..count as usize {
            self.comma()?;
            let item = read(self)?;
            self.hold_in(&mut items, item)?;
        }
        self.comma()?;
        self.expect('}').map(|()| items)
    }

    fn index(&self, index: f64, count: usize) -> Result<u32> {
        if index >= 0.0 && index < count as f64 {
            return Ok(index as u32);
        }
        Err(self.error(format_args!("the index {index} is outside its list of {count}")))
    }

    fn index_triple(&mut self, count: usize) -> Result<[u32; 3]> {
        let Terms { values: [a, b, c, ..], .. } = self.terms()?;
        Ok([self.index(a, count)?, self.index(b, count)?, self.index(c, count)?])
    }

    /// None, one or three indices of textures after a face.
    fn face_textures(&mut self, count: usize) -> Result<Option<[u32; 3]>> {
        let mut indices = None;
        for corner in 0..3 {
            self.comma()?;
            let is_float = match self.peek()? {
                Token::Name(_) => {
                    matches!(self.stream.named, crate::language::Value::Terms(Terms { count: 1, .. }))
                }
                Token::Sign('<') => false,
                _ => count > 0 && self.starts_terms()?,
            };
            if !is_float {
                break;
            }
            let index = self.float()?;
            let index = self.index(index, count)?;
            indices.get_or_insert([index; 3])[corner] = index;
        }
        Ok(indices)
    }
}

/// The values at each corner of some triangles, by their own indices or else by the triangles'. Where
/// there are fewer of those, they belong to the first triangles.
fn by_corner<T: Copy>(values: &[T], indices: &[[u32; 3]], triangles: &[[u32; 3]]) -> Vec<T> {
    let indices = if indices.is_empty() { triangles } else { &indices[..indices.len().min(triangles.len())] };
    indices.as_flattened().iter().filter_map(|&at| values.get(at as usize).copied()).collect()
}
