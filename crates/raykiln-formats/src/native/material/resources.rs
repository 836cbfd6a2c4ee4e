//! Loads the textures and finds the other materials that a material's keys name.

use raykiln_scene::{Bump, MaterialId, Parameter, Texture};
use raykiln_spec::{self as spec, TextureChoice};

use crate::native::file::At;
use crate::native::texture::TextureReader;
use crate::tokens::Result;

/// What a material's keys name. Its recolored copies share these.
#[derive(Clone, Default, PartialEq)]
pub struct Resources {
    pub under: Option<MaterialId>,
    pub blend: Option<Texture<MaterialId>>,
    pub texture: Option<Texture>,
    pub glow: Option<Texture>,
    pub cutout: Option<Texture>,
    pub bump: Option<Bump>,
    /// In the order of [`spec::Maps::given`].
    pub maps: Vec<(Parameter, Texture)>,
}

impl Resources {
    pub fn read(given: &spec::Material, reader: &mut TextureReader, at: At) -> Result<Self> {
        let under =
            given.under.as_ref().map(|name| reader.earlier_material(name, at.key("under"))).transpose()?;
        let blend = given
            .texture
            .as_ref()
            .map(|choice| reader.blend(choice, at.key("texture")))
            .transpose()?
            .flatten();
        let colors = given.texture.as_ref().filter(|_| blend.is_none());
        Ok(Self {
            under,
            blend,
            texture: colors.map(|choice| reader.color(choice, at.key("texture"))).transpose()?,
            glow: given.glow.as_ref().map(|choice| reader.color(choice, at.key("glow"))).transpose()?,
            cutout: given
                .cutout
                .as_ref()
                .map(|choice| reader.cutout(choice, at.key("cutout")))
                .transpose()?,
            bump: given.bump.as_ref().map(|choice| reader.bump(choice, at.key("bump"))).transpose()?,
            maps: given
                .maps
                .iter()
                .flat_map(|maps| maps.given())
                .map(|(key, parameter, choice)| {
                    Ok((parameter, map(parameter, choice, reader, at.key("maps").key(key))?))
                })
                .collect::<Result<_>>()?,
        })
    }
}

fn map(parameter: Parameter, choice: &TextureChoice, reader: &mut TextureReader, at: At) -> Result<Texture> {
    if parameter == Parameter::SpecularColor { reader.color(choice, at) } else { reader.numbers(choice, at) }
}
