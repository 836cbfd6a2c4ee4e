//! The parameters of Phong's model, with Whitted's reflection and refraction.

use crate::texture::Checked;
use crate::validate::{are_weights, ensure, is_color};
use crate::{Bump, Color, Invalid, Texture};

/// A surface that is lit alike on both sides:
///
/// ```text
/// emission + color * ambient * the world's ambient light
///   + the sum over visible lights of light * (color * diffuse * N.L + specular * highlight^shininess)
///   + reflection * the reflected ray + transmission * the refracted ray
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Phong {
    /// The base color, which tints ambient and diffuse light. A mesh's vertex colors multiply it.
    pub color: Color,
    /// Textures that multiply the base color.
    pub textures: Vec<Texture>,
    /// A perturbation of the shading normal.
    pub bump: Option<Box<Bump>>,
    /// The weight of ambient light.
    pub ambient: Color,
    /// Diffuse reflection.
    pub diffuse: Diffuse,
    /// Highlights.
    pub specular: Specular,
    /// Emitted light. It lights other surfaces only under [`Integrator::Path`](crate::Integrator::Path).
    pub emission: Option<Box<Emission>>,
    /// Mirror reflection.
    pub reflection: Option<Box<Reflection>>,
    /// Refraction.
    pub transmission: Option<Box<Transmission>>,
}

/// Diffuse reflection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diffuse {
    /// The weight of diffuse light.
    pub weight: f32,
    /// The exponent of `N.L`, which is 1 for a Lambertian surface.
    pub brilliance: f32,
    /// The most that is subtracted from `N.L` at random, for a grainy look.
    pub speckle: f32,
}

/// Highlights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    /// The color of highlights. Black gives none.
    pub color: Color,
    /// The exponent. A larger one gives a tighter highlight.
    pub shininess: f32,
    /// The cosine that is raised to that exponent.
    pub highlight: Highlight,
    /// How much highlights take on the base color, except at grazing angles.
    pub metallic: f32,
    /// A second highlight.
    pub gloss: Option<Gloss>,
}

/// The model of a highlight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    /// `R.V`: the cosine between the reflected light and the view.
    Phong,
    /// `N.H`: the cosine between the normal and the half vector.
    Blinn,
}

/// A second highlight, by Blinn's model and in the color of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gloss {
    /// Its strength relative to the first.
    pub weight: f32,
    /// Its exponent.
    pub shininess: f32,
}

/// Emitted light.
#[derive(Clone, Debug, PartialEq)]
pub struct Emission {
    /// The emitted radiance.
    pub color: Color,
    /// A texture that multiplies it.
    pub texture: Option<Texture>,
}

/// Mirror reflection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflection {
    /// The weight of the reflected ray. Total internal reflection adds the transmitted weight to it.
    pub color: Color,
    /// The tangent of the largest angle by which reflected rays scatter.
    pub blur: f32,
    /// Whether reflection grows toward grazing angles. A transparent surface then follows the Fresnel equations, at the
    /// cost of transmission. An opaque one follows Schlick's approximation, starting from `color`.
    pub fresnel: bool,
    /// An explicit weight at grazing angles.
    pub grazing: Option<Grazing>,
}

/// A reflection that changes from [`Reflection::color`] at normal incidence to another weight at grazing angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grazing {
    /// The weight at grazing angles.
    pub color: Color,
    /// The two are blended by one minus the cosine to this power, or else by the Fresnel equations.
    pub power: Option<f32>,
    /// How much the reflection takes on the base color, except at grazing angles.
    pub metallic: f32,
    /// Whether the refracted ray loses the fraction that is reflected.
    pub conserves_energy: bool,
}

/// Refraction, by the index of the material's [`Interior`](crate::Interior).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transmission {
    /// The weight of the refracted ray.
    pub color: Color,
    /// This multiple of the base color is added to that weight.
    pub filter: f32,
    /// The tangent of the largest angle by which refracted rays scatter.
    pub blur: f32,
}

impl Diffuse {
    /// A Lambertian surface.
    pub const fn new(weight: f32) -> Self {
        Self { weight, brilliance: 1.0, speckle: 0.0 }
    }
}

impl Specular {
    /// No highlights.
    pub const NONE: Self = Self::new(Color::ZERO, 60.0);

    /// One highlight by Phong's model.
    pub const fn new(color: Color, shininess: f32) -> Self {
        Self { color, shininess, highlight: Highlight::Phong, metallic: 0.0, gloss: None }
    }
}

impl Emission {
    /// Uniform emission, or `None` for black.
    pub fn boxed(color: Color) -> Option<Box<Self>> {
        (color != Color::ZERO).then(|| Box::new(Self { color, texture: None }))
    }
}

impl Reflection {
    /// No reflection.
    pub const NONE: Self = Self::new(Color::ZERO);

    /// A sharp reflection that is the same at every angle.
    pub const fn new(color: Color) -> Self {
        Self { color, blur: 0.0, fresnel: false, grazing: None }
    }

    /// The value for [`Phong::reflection`], which is `None` for [`Reflection::NONE`].
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::NONE).then(|| Box::new(self))
    }
}

impl Transmission {
    /// No transmission.
    pub const NONE: Self = Self::new(Color::ZERO);

    /// A sharp refraction that ignores the base color.
    pub const fn new(color: Color) -> Self {
        Self { color, filter: 0.0, blur: 0.0 }
    }

    /// The value for [`Phong::transmission`], which is `None` for [`Transmission::NONE`].
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::NONE).then(|| Box::new(self))
    }
}

impl Phong {
    /// A diffuse surface with no highlight, reflection or transparency.
    pub const fn matte(color: Color) -> Self {
        Self {
            color,
            textures: Vec::new(),
            bump: None,
            ambient: Color::ONE,
            diffuse: Diffuse::new(1.0),
            specular: Specular::NONE,
            emission: None,
            reflection: None,
            transmission: None,
        }
    }

    /// The color of the emission, or black.
    #[inline]
    pub fn emitted(&self) -> Color {
        self.emission.as_ref().map_or(Color::ZERO, |emission| emission.color)
    }

    /// The reflection, or [`Reflection::NONE`].
    #[inline]
    pub fn reflection(&self) -> &Reflection {
        self.reflection.as_deref().unwrap_or(&Reflection::NONE)
    }

    /// The transmission, or [`Transmission::NONE`].
    #[inline]
    pub fn transmission(&self) -> &Transmission {
        self.transmission.as_deref().unwrap_or(&Transmission::NONE)
    }

    /// Returns true if the surface or its textures transmit light anywhere.
    pub fn is_transparent(&self) -> bool {
        self.transmission().color != Color::ZERO
            || self.transmission().filter != 0.0
            || self.textures.iter().any(Texture::is_transparent)
    }

    pub(super) fn validate(&self, checked: &mut Checked) -> Result<(), Invalid> {
        let Self { color, ambient, diffuse, specular, .. } = *self;
        let (reflection, transmission) = (self.reflection(), self.transmission());
        let colors = [color, ambient, specular.color, self.emitted(), reflection.color, transmission.color];
        let is_grazing =
            |it: Grazing| is_color(it.color) && are_weights(&[it.metallic, it.power.unwrap_or(0.0)]);
        let in_range = colors.into_iter().all(is_color)
            && are_weights(&[diffuse.weight, diffuse.brilliance, diffuse.speckle])
            && are_weights(&[specular.shininess, specular.metallic])
            && are_weights(&[reflection.blur, transmission.filter, transmission.blur])
            && specular.gloss.is_none_or(|gloss| are_weights(&[gloss.weight, gloss.shininess]))
            && reflection.grazing.is_none_or(is_grazing);
        ensure!(in_range, "a material's color or weight is out of range");
        ensure!(specular.shininess >= 0.0, "a material's shininess is negative");
        let emission = self.emission.as_ref().and_then(|emission| emission.texture.as_ref());
        self.textures.iter().chain(emission).try_for_each(|texture| texture.validate_once(checked))?;
        self.bump.iter().try_for_each(|bump| bump.validate(checked))
    }
}

impl Default for Phong {
    /// Light gray plastic.
    fn default() -> Self {
        Self {
            specular: Specular { color: Color::splat(0.25), ..Specular::NONE },
            ..Self::matte(Color::splat(0.7))
        }
    }
}
