//! Converts glTF's materials to principled ones.

use raykiln_scene::{
    Absorption, Bump, BumpKind, Color, Cutout, Emission, Material, Mesh, Parameter, Phong, Principled,
    Texture,
};
use raykiln_spec::gltf::{self as schema, Factors, Pbr, TextureUse};

use super::Reader;
use super::images::{Channel, Range};
use super::texture::{Scalar, Textures};
use crate::model::{Role, blended_cutout};

/// Beyond this, an index of refraction only serves to give a high reflectance.
const MAX_IOR: f32 = 10.0;

/// The largest factor of an emission or of a specular color.
const MAX_STRENGTH: f32 = 1e6;

fn factor(given: Option<f32>) -> f32 {
    given.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn color_factor(given: Option<[f32; 3]>, max: f32) -> Color {
    given.map_or(Color::ONE, Color::from).clamp(Color::ZERO, Color::splat(max))
}

/// The reflectance of a dielectric at normal incidence.
fn reflectance(ior: f32) -> f32 {
    (1.0 - 2.0 / (ior + 1.0)).powi(2)
}

fn base_color(given: &schema::Material) -> (Color, f32) {
    let [red, green, blue, alpha] =
        given.pbr().base_color_factor.unwrap_or([1.0; 4]).map(|channel| channel.clamp(0.0, 1.0));
    (Color::new(red, green, blue), alpha)
}

/// Returns true if a material's alpha hides the whole surface.
pub fn is_invisible(given: &schema::Material) -> bool {
    let alpha = given.pbr().base_color_factor.map_or(1.0, |rgba| rgba[3]);
    (given.alpha_mode == "MASK" && alpha < given.alpha_cutoff.unwrap_or(0.5))
        || (given.alpha_mode == "BLEND" && alpha <= 0.0)
}

/// Returns true if a material uses alpha, and the mesh has a vertex alpha below 1.
pub fn uses_vertex_alphas(given: &schema::Material, mesh: &Mesh) -> bool {
    matches!(&*given.alpha_mode, "MASK" | "BLEND") && mesh.alphas.iter().any(|&alpha| alpha < 1.0)
}

impl Reader<'_, '_> {
    /// `has_alphas` is the result of [`uses_vertex_alphas`].
    pub(super) fn material(
        &mut self,
        given: &schema::Material,
        has_alphas: bool,
    ) -> Result<Material, String> {
        if given.extensions.clearcoat.clearcoat_normal_texture.is_some() {
            self.model.dropped.note("a clearcoat's normal texture".into());
        }
        let textures = &mut Textures { reader: self, uv_sets: given.coordinate_sets() };
        let color = base_color(given).0;
        let texture = textures.rgb(given.pbr().base_color_texture.as_ref(), Role::Color)?;
        let mut material = match given.extensions.unlit {
            Some(_) => Phong { emission: emission(color, texture), ..Phong::matte(Color::ZERO) }.into(),
            None => {
                let surface = Principled { textures: Vec::from_iter(texture), ..Principled::new(color, 1.0) };
                Converter { surface, textures }.convert(given)?
            }
        };
        // Rays inside a solid must find its far side.
        let is_solid = material.principled().is_some_and(|it| it.transmission > 0.0 && !it.is_thin);
        material.hidden.from_behind = !given.double_sided && !is_solid;
        Ok(Material { cutout: cutout(given, has_alphas, textures)?, ..material })
    }
}

fn emission(color: Color, texture: Option<Texture>) -> Option<Box<Emission>> {
    (color != Color::ZERO).then(|| Box::new(Emission { color, texture }))
}

fn cutout(
    given: &schema::Material,
    has_alphas: bool,
    textures: &mut Textures,
) -> Result<Option<Box<Cutout>>, String> {
    let (texture, factor) = (given.pbr().base_color_texture.as_ref(), base_color(given).1);
    Ok(match &*given.alpha_mode {
        "BLEND" => match textures.scalar(texture, Channel::Alpha, Range(0.0, factor))? {
            Scalar::Constant(1.0) if !has_alphas => None,
            Scalar::Constant(alpha) => {
                let texture = Color::splat(alpha).into();
                Some(Box::new(Cutout { texture, cutoff: Cutout::BLEND_CUTOFF, blends: true }))
            }
            Scalar::Map(texture) => blended_cutout(texture, has_alphas),
        },
        "MASK" => {
            let cutoff = given.alpha_cutoff.unwrap_or(0.5).max(0.0) / factor.max(1e-6);
            let texture = match textures.scalar(texture, Channel::Alpha, Range::UNIT)? {
                Scalar::Constant(alpha) => (has_alphas || alpha < cutoff).then(|| Color::splat(alpha).into()),
                Scalar::Map(texture) => Some(texture),
            };
            texture.map(|texture| Box::new(Cutout { texture, cutoff, blends: false }))
        }
        _ => None,
    })
}

/// Sets the parameters of a surface that has its base color.
struct Converter<'t, 'r, 'a, 'b> {
    surface: Principled,
    textures: &'t mut Textures<'r, 'a, 'b>,
}

impl Converter<'_, '_, '_, '_> {
    fn convert(mut self, given: &schema::Material) -> Result<Material, String> {
        let extensions = &given.extensions;
        let mut ior = Principled::IOR;
        if let Some(pbr) = &extensions.specular_glossiness {
            self.specular_glossiness(pbr)?;
        } else {
            self.metallic_roughness(given.pbr())?;
            self.specular(&extensions.specular)?;
            match extensions.ior.ior {
                // The specification lets 0 stand for infinity, and the formula gives both a reflectance of 1.
                Some(large @ (0.0 | MAX_IOR..)) => {
                    self.surface.specular_color *= reflectance(large) / reflectance(ior)
                }
                Some(given) => ior = given.max(1.0),
                None => {}
            }
        }
        self.clearcoat(&extensions.clearcoat)?;
        let absorption = self.transmission(&extensions.transmission, &extensions.volume)?;
        self.emission(given)?;
        self.bump(given.normal_texture.as_ref())?;
        self.occlusion(given.occlusion_texture.as_ref())?;
        let mut material = Material::from(self.surface);
        (material.interior.ior, material.interior.absorption) = (ior, absorption);
        Ok(material)
    }

    /// Returns the value of a parameter, which is a factor times a channel. A channel that varies is added as a map.
    fn parameter(
        &mut self,
        parameter: Parameter,
        given: Option<f32>,
        texture: Option<&TextureUse>,
        channel: Channel,
    ) -> Result<f32, String> {
        let factor = factor(given);
        Ok(factor * self.map(parameter, texture.filter(|_| factor > 0.0), channel, Range::UNIT)?)
    }

    /// Returns the value of a uniform channel. Otherwise adds the channel as a map, and returns 1.
    fn map(
        &mut self,
        parameter: Parameter,
        texture: Option<&TextureUse>,
        channel: Channel,
        range: Range,
    ) -> Result<f32, String> {
        Ok(match self.textures.scalar(texture, channel, range)? {
            Scalar::Constant(value) => value.clamp(0.0, 1.0),
            Scalar::Map(texture) => {
                self.surface.maps.push((parameter, texture));
                1.0
            }
        })
    }

    fn specular_color(&mut self, color: Color, texture: Option<&TextureUse>) -> Result<(), String> {
        self.surface.specular_color = color;
        let texture = self.textures.rgb(texture, Role::Color)?;
        self.surface.maps.extend(texture.map(|texture| (Parameter::SpecularColor, texture)));
        Ok(())
    }

    fn metallic_roughness(&mut self, given: &Pbr) -> Result<(), String> {
        let texture = given.metallic_roughness_texture.as_ref();
        self.surface.metallic =
            self.parameter(Parameter::Metallic, given.metallic_factor, texture, Channel::Blue)?;
        self.surface.roughness =
            self.parameter(Parameter::Roughness, given.roughness_factor, texture, Channel::Green)?;
        Ok(())
    }

    /// This model is a dielectric with any reflectance at normal incidence, so it needs no guess at metalness.
    fn specular_glossiness(&mut self, given: &Pbr) -> Result<(), String> {
        let texture = given.metallic_roughness_texture.as_ref();
        let range = Range(1.0, 1.0 - factor(given.glossiness_factor));
        self.surface.roughness = self.map(Parameter::Roughness, texture, Channel::Alpha, range)?;
        self.specular_color(color_factor(given.specular_factor, 1.0) / reflectance(Principled::IOR), texture)
    }

    fn specular(&mut self, given: &Factors) -> Result<(), String> {
        let texture = given.specular_texture.as_deref();
        self.surface.specular =
            self.parameter(Parameter::Specular, given.specular_factor, texture, Channel::Alpha)?;
        let color = color_factor(given.specular_color_factor, MAX_STRENGTH);
        self.specular_color(color, given.specular_color_texture.as_deref())
    }

    fn clearcoat(&mut self, given: &Factors) -> Result<(), String> {
        let (factor, texture) = (Some(given.clearcoat_factor), given.clearcoat_texture.as_deref());
        self.surface.clearcoat = self.parameter(Parameter::Clearcoat, factor, texture, Channel::Red)?;
        if self.surface.clearcoat > 0.0 {
            let (factor, texture) =
                (Some(given.clearcoat_roughness_factor), given.clearcoat_roughness_texture.as_deref());
            self.surface.clearcoat_roughness =
                self.parameter(Parameter::ClearcoatRoughness, factor, texture, Channel::Green)?;
        }
        Ok(())
    }

    /// Returns the absorption inside the surface. Rays measure the thickness, so only its presence matters.
    fn transmission(&mut self, given: &Factors, volume: &Factors) -> Result<Option<Box<Absorption>>, String> {
        let (factor, texture) = (Some(given.transmission_factor), given.transmission_texture.as_deref());
        self.surface.transmission = self.parameter(Parameter::Transmission, factor, texture, Channel::Red)?;
        if self.surface.transmission == 0.0 {
            return Ok(None);
        }
        self.surface.is_thin = volume.thickness_factor <= 0.0;
        let color = color_factor(volume.attenuation_color, 1.0);
        let absorbs = !self.surface.is_thin && color != Color::ONE;
        let distance =
            volume.attenuation_distance.filter(|&distance| absorbs && distance > 0.0 && distance < 1e30);
        Ok(distance.map(|distance| Box::new(Absorption { color, distance, power: None })))
    }

    fn emission(&mut self, given: &schema::Material) -> Result<(), String> {
        let strength = given.extensions.emissive.emissive_strength.unwrap_or(1.0).clamp(0.0, MAX_STRENGTH);
        let color = Color::from(given.emissive_factor) * strength;
        let named = given.emissive_texture.as_ref().filter(|_| color != Color::ZERO);
        let texture = self.textures.rgb(named, Role::Color)?;
        // Such a texture is mostly black, so without it the surface is better left dark.
        if texture.is_some() == named.is_some() {
            self.surface.emission = emission(color, texture);
        }
        Ok(())
    }

    fn bump(&mut self, given: Option<&TextureUse>) -> Result<(), String> {
        let strength = given.and_then(|given| given.scale).unwrap_or(1.0);
        let texture = self.textures.rgb(given, Role::Data)?;
        self.surface.bump =
            texture.map(|texture| Box::new(Bump::Map { texture, kind: BumpKind::Normal, strength }));
        Ok(())
    }

    fn occlusion(&mut self, given: Option<&TextureUse>) -> Result<(), String> {
        let range = Range(1.0 - factor(given.and_then(|given| given.strength)), 1.0);
        let uniform = self.map(Parameter::Occlusion, given, Channel::Red, range)?;
        // Occlusion has no factor that could hold a uniform value.
        if uniform < 1.0 {
            self.surface.maps.push((Parameter::Occlusion, Color::splat(uniform).into()));
        }
        Ok(())
    }
}
