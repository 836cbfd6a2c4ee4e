//! Converts the textures of a material.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};
use raykiln_scene::{Image, Mapping, Texture, Wrap};
use raykiln_spec::gltf::{TextureTransform, TextureUse, item};

use super::Reader;
use super::images::{Channel, Extracted, Range};
use crate::model::{Role, Sampler};

const NEAREST: u32 = 9728;

/// A number that may vary over a surface.
pub enum Scalar {
    Constant(f32),
    /// A texture with the number in its green channel.
    Map(Texture),
}

/// Reads the textures of one material.
pub struct Textures<'r, 'a, 'b> {
    pub reader: &'r mut Reader<'a, 'b>,
    /// See [`Material::coordinate_sets`](raykiln_spec::gltf::Material::coordinate_sets).
    pub uv_sets: [Option<u32>; 2],
}

/// An image's index, and how it is laid on a mesh.
struct Placed {
    image: usize,
    sampler: Sampler,
    transform: DAffine3,
}

impl Textures<'_, '_, '_> {
    /// The red, green and blue of a texture, or `None` if it is absent or cannot be used.
    pub fn rgb(&mut self, given: Option<&TextureUse>, role: Role) -> Result<Option<Texture>, String> {
        let Some(placed) = self.place(given)? else { return Ok(None) };
        let image = self.reader.image(placed.image)?;
        Ok(image.map(|image| self.texture(Arc::clone(&image.colors), role, placed)))
    }

    /// One channel of a texture. A texture that is absent or cannot be used counts as white.
    pub fn scalar(
        &mut self,
        given: Option<&TextureUse>,
        channel: Channel,
        range: Range,
    ) -> Result<Scalar, String> {
        let white = Scalar::Constant(range.1);
        let Some(placed) = self.place(given.filter(|_| range.0 != range.1))? else { return Ok(white) };
        Ok(match self.reader.channel(placed.image, channel, range)? {
            None | Some(Extracted::Uniform(u8::MAX)) => white,
            Some(Extracted::Uniform(byte)) => Scalar::Constant(range.at(byte)),
            Some(Extracted::Varying(image)) => Scalar::Map(self.texture(image, Role::Data, placed)),
        })
    }

    fn texture(&self, image: Arc<Image>, role: Role, placed: Placed) -> Texture {
        self.reader.model.uv_texture(image, role, placed.sampler, placed.transform)
    }

    fn place(&mut self, given: Option<&TextureUse>) -> Result<Option<Placed>, String> {
        let Some(given) = given else { return Ok(None) };
        let mapping = match self.uv_sets.iter().position(|&set| set == Some(given.coordinate_set())) {
            Some(0) => Mapping::Uv,
            Some(_) => Mapping::SecondUv,
            None => {
                self.reader.warn(format!(
                    "texture {} is ignored, because its material uses more than two sets of texture coordinates",
                    given.index
                ));
                return Ok(None);
            }
        };
        let root = self.reader.root;
        let texture = item(&root.textures, given.index, "texture")?;
        let sampler = texture.sampler.map(|index| item(&root.samplers, index, "sampler")).transpose()?;
        let wrap =
            sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]).map(|code| match code {
                33071 => Wrap::Clamp,
                33648 => Wrap::Mirror,
                _ => Wrap::Tile,
            });
        let is_smooth = sampler.is_none_or(|sampler| sampler.mag_filter != NEAREST);
        let source = texture.source.or(texture.extensions.webp.as_ref().and_then(|webp| webp.source));
        let sampler = Sampler { mapping, wrap, is_smooth };
        Ok(source.map(|image| Placed { image, sampler, transform: transform(&given.extensions.transform) }))
    }
}

/// In glTF, v increases down the image. In raykiln it increases upward, so the transform is applied between two flips.
fn transform(&TextureTransform { offset, rotation, scale, .. }: &TextureTransform) -> DAffine3 {
    let flip = DAffine3::from_translation(DVec3::Y) * DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));
    let offset = DVec2::from(offset).extend(0.0);
    let scale = scale.map_or(DVec2::ONE, DVec2::from).extend(1.0);
    let transform = DAffine3::from_translation(offset)
        * DAffine3::from_rotation_z(-rotation)
        * DAffine3::from_scale(scale);
    flip * transform * flip
}
