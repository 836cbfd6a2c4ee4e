//! Model files, which are rendered alone or included in a native scene.

mod dropped;
mod gltf;
pub mod obj;
mod ply;
mod points;
pub mod spacing;
pub mod stl;
mod xyz;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use raykiln_decode::Layer;
use raykiln_scene::*;
use rayon::prelude::*;

use self::dropped::Dropped;
use crate::Format;
use crate::input::Input;
use crate::journal::Journal;
use crate::text::beside;
use crate::tokens::Result;

/// The use of an image in a material.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Color,
    /// Heights, normals or other numbers, which are stored linearly.
    Data,
    Cutout(Layer),
}

impl Role {
    fn layer(self) -> Layer {
        match self {
            Self::Color => Layer::Color,
            Self::Data => Layer::Stored,
            Self::Cutout(layer) => layer,
        }
    }
}

/// The set of texture coordinates of an image, its wrap modes, and whether magnification is bilinear.
struct Sampler {
    mapping: Mapping,
    wrap: [Wrap; 2],
    is_smooth: bool,
}

/// Collects everything that a model's reader finds besides its objects.
pub struct Model<'a> {
    pub materials: &'a mut Vec<Material>,
    pub journal: &'a mut Journal,
    /// The encoding of the rendered image. The file's colors are decoded with it, so that they come out unchanged.
    pub encoding: Encoding,
    pub camera: Option<Camera>,
    pub lights: Vec<Light>,
    dropped: Dropped,
}

impl<'a> Model<'a> {
    pub fn new(materials: &'a mut Vec<Material>, journal: &'a mut Journal, encoding: Encoding) -> Self {
        Self { materials, journal, encoding, camera: None, lights: Vec::new(), dropped: Dropped::default() }
    }

    /// Reads a file in a model's format.
    pub fn read(&mut self, input: Input, format: Format) -> Result<Vec<Object>> {
        let path = Arc::clone(&input.start.path);
        let mut objects = match format {
            Format::Obj => obj::read(input, self),
            Format::Stl => stl::read(input, self),
            Format::Ply => ply::read(&input.into_bytes()?, self),
            Format::Xyz => xyz::read(input, self),
            _ => gltf::read(&input.into_bytes()?, self),
        }?;
        objects.retain(|object| object.shape.item_count() > 0);
        objects.iter_mut().for_each(|object| object.source.file = Some(Arc::clone(&path)));

        let dropped = self.dropped.list();
        let about = |message| crate::Diagnostic::new(&path, message);
        match (objects.is_empty(), dropped.is_empty()) {
            (true, true) => return Err(about("the model has no surfaces".to_owned())),
            (true, false) => return Err(about(format!("the model has no surfaces, only {dropped}"))),
            (false, false) => self.journal.warnings.push(about(format!("ignored {dropped}")).into_warning()),
            (false, true) => {}
        }
        Ok(objects)
    }

    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }

    /// An image texture over a mesh's texture coordinates, to which `transform` is applied first.
    fn uv_texture(
        &self,
        image: Arc<Image>,
        role: Role,
        Sampler { mapping, wrap, is_smooth }: Sampler,
        transform: DAffine3,
    ) -> Texture {
        let encoding = if role == Role::Color { self.encoding } else { Encoding::Linear };
        let image = ImageTexture {
            fit: Some(Fit::Tile),
            wrap,
            is_smooth,
            ..ImageTexture::new(image, encoding, mapping)
        };
        // A scale of 0 has no inverse. A tiny scale shows the same single line of the image.
        let [x_axis, y_axis] = [(transform.x_axis, DVec3::X), (transform.y_axis, DVec3::Y)]
            .map(|(axis, unit)| if axis == DVec3::ZERO { unit * 1e-9 } else { axis });
        let transform = DAffine3::from_cols(x_axis, y_axis, transform.z_axis, transform.translation);
        let transform = Some(transform.inverse()).filter(DAffine3::is_finite).unwrap_or_default();
        Texture { transform, ..image.into() }
    }

    /// An object for a mesh with no material. A mesh with vertex colors gets a white material, so they are not
    /// tinted.
    fn with_default_material(&mut self, mesh: Mesh) -> Object {
        let white = (!mesh.colors.is_empty())
            .then(|| self.add_material(Phong { color: Color::ONE, ..Phong::default() }.into()));
        Object { material: white.map_or(PerItem::Unset, PerItem::All), ..Object::new(mesh) }
    }
}

/// The texels of a texture that is one image, as bytes. Any other texture has none.
fn texels(texture: &Texture) -> impl Iterator<Item = [u8; 3]> {
    let (bytes, floats): (&[u8], &[f32]) = match &*texture.root {
        Node::Leaf(ColorLeaf { image: Some(texture), .. }) => match &texture.image.pixels {
            Pixels::Bytes(bytes) => (bytes, &[]),
            Pixels::Shorts(_) => (&[], &[]),
            Pixels::Floats(floats) => (&[], floats),
        },
        _ => (&[], &[]),
    };
    let quantized =
        floats.as_chunks::<3>().0.iter().map(|texel| texel.map(|value| (value * 255.0).round() as u8));
    bytes.as_chunks().0.iter().copied().chain(quantized)
}

/// The cheapest cutout that gives the effect of alpha blending: a blend, a mask, or none at all.
fn blended_cutout(alpha: Texture, has_vertex_alphas: bool) -> Option<Box<Cutout>> {
    let blends = has_vertex_alphas || texels(&alpha).any(|[_, level, _]| !matches!(level, 0 | 255));
    let cutoff = if blends { Cutout::BLEND_CUTOFF } else { Cutout::MASK_CUTOFF };
    (blends || texels(&alpha).any(|[_, level, _]| level == 0))
        .then(|| Box::new(Cutout { texture: alpha, cutoff, blends }))
}

/// The conventional up direction of a format's models.
pub fn up(format: Format) -> DVec3 {
    if matches!(format, Format::Stl | Format::Xyz) { DVec3::Z } else { DVec3::Y }
}

/// Generates smooth normals, keeping creases sharp, unless the mesh has normals of its own.
fn smoothed(mut mesh: Mesh) -> Mesh {
    if mesh.normals.iter().all(|&normal| normal == Vec3::ZERO) {
        mesh.normals = Vec::new();
        mesh.smooth();
    }
    mesh
}

/// Converts all of a file's vertex colors to linear RGB. Their range is 0 to 1, or 0 to 255 if any exceeds 2.
/// An infinite color becomes white.
fn decode_colors(colors: &mut [Color], encoding: Encoding) {
    let are_bytes = colors.iter().any(|color| color.is_finite() && color.max_element() > 2.0);
    let white = if are_bytes { 255.0 } else { 1.0 };
    let decode =
        |color: &mut Color| *color = color.map(|channel| encoding.decode((channel / white).clamp(0.0, 1.0)));
    colors.par_iter_mut().with_min_len(4096).for_each(decode);
}

/// Finds a file that a model names. The name may be a path on the author's machine, or differ in letter case.
fn find_file(from: &Path, name: &str) -> PathBuf {
    let named = beside(from, name.trim_matches('"'));
    let bare = beside(from, &named.file_name().unwrap_or_default().to_string_lossy());
    let in_any_case = |path: &PathBuf| {
        let entries = std::fs::read_dir(Path::new(".").join(path.parent()?)).ok()?.flatten();
        entries
            .map(|entry| entry.file_name())
            .find(|entry| entry.eq_ignore_ascii_case(path.file_name().unwrap_or_default()))
            .map(|entry| path.with_file_name(entry))
    };
    let found = [&named, &bare]
        .into_iter()
        .find_map(|path| if path.is_file() { Some(path.clone()) } else { in_any_case(path) });
    found.unwrap_or(named)
}
