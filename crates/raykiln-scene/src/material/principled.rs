//! The parameters of the principled material, which follows glTF's metallic-roughness model.

use crate::texture::Checked;
use crate::validate::{ensure, is_color};
use crate::{Bump, Color, Emission, Invalid, Phong, Texture};

/// A physically based surface: a metal, or a dielectric over a diffuse or a transmitting base, under an optional clearcoat.
/// The dielectric's index of refraction is that of the material's [`Interior`](crate::Interior).
#[derive(Clone, Debug, PartialEq)]
pub struct Principled {
    /// The base color: the diffuse albedo, a metal's reflectance, and the tint of transmitted light. A mesh's vertex
    /// colors multiply it.
    pub color: Color,
    /// Textures that multiply the base color.
    pub textures: Vec<Texture>,
    /// A perturbation of the shading normal.
    pub bump: Option<Box<Bump>>,
    /// Emitted light.
    pub emission: Option<Box<Emission>>,
    /// The blend from a dielectric to a metal.
    pub metallic: f32,
    /// The square root of the GGX distribution's alpha. 0 is a perfect mirror.
    pub roughness: f32,
    /// The fraction of the dielectric's base that transmits light and does not scatter it diffusely.
    pub transmission: f32,
    /// Whether transmitted light crosses a thin wall without refraction. Otherwise the surface bounds a solid.
    pub is_thin: bool,
    /// The strength of the dielectric's specular reflection.
    pub specular: f32,
    /// A factor of the dielectric's reflectance at normal incidence. It may exceed 1.
    pub specular_color: Color,
    /// The strength of a clear layer with an index of refraction of 1.5.
    pub clearcoat: f32,
    /// The roughness of that layer.
    pub clearcoat_roughness: f32,
    /// Textures that multiply parameters.
    pub maps: Vec<(Parameter, Texture)>,
}

/// A parameter of [`Principled`] that a texture can multiply. A number takes the texture's green channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// [`Principled::metallic`].
    Metallic,
    /// [`Principled::roughness`].
    Roughness,
    /// [`Principled::transmission`].
    Transmission,
    /// [`Principled::specular`].
    Specular,
    /// [`Principled::specular_color`].
    SpecularColor,
    /// [`Principled::clearcoat`].
    Clearcoat,
    /// [`Principled::clearcoat_roughness`].
    ClearcoatRoughness,
    /// Baked ambient occlusion, which is 1 without a texture. It dims the Whitted integrator's ambient light. The path
    /// tracer finds the occlusion itself.
    Occlusion,
}

impl Principled {
    /// The usual index of refraction, which gives a reflectance of 0.04.
    pub const IOR: f32 = 1.5;

    /// An opaque dielectric.
    pub const fn new(color: Color, roughness: f32) -> Self {
        Self {
            color,
            textures: Vec::new(),
            bump: None,
            emission: None,
            metallic: 0.0,
            roughness,
            transmission: 0.0,
            is_thin: false,
            specular: 1.0,
            specular_color: Color::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            maps: Vec::new(),
        }
    }

    /// Returns true if a texture multiplies this parameter.
    pub fn has_map(&self, parameter: Parameter) -> bool {
        self.maps.iter().any(|(mapped, _)| *mapped == parameter)
    }

    /// Returns true if the surface or its textures transmit light anywhere.
    pub fn is_transparent(&self) -> bool {
        let is_metal = self.metallic == 1.0 && !self.has_map(Parameter::Metallic);
        (self.transmission > 0.0 && !is_metal) || self.textures.iter().any(Texture::is_transparent)
    }

    /// A diffuse surface with the same base color, bump and emission.
    pub fn base(&self) -> Phong {
        let Self { textures, bump, emission, .. } = self.clone();
        Phong { textures, bump, emission, ..Phong::matte(self.color) }
    }

    pub(super) fn validate(&self, checked: &mut Checked) -> Result<(), Invalid> {
        let Self { metallic, roughness, transmission, specular, clearcoat, clearcoat_roughness, .. } = *self;
        let fractions = [metallic, roughness, transmission, specular, clearcoat, clearcoat_roughness];
        ensure!(
            fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction)),
            "a principled material's parameters must be from 0 to 1"
        );
        ensure!(is_color(self.specular_color), "a material's color or weight is out of range");
        self.maps.iter().try_for_each(|(_, texture)| texture.validate_once(checked))?;
        self.base().validate(checked)
    }
}
