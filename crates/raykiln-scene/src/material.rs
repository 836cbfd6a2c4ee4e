//! How surfaces answer light.

use crate::Color;

/// A place in [`Scene::materials`](crate::Scene::materials).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub u32);

/// The weights of Whitted's model. Both sides of a surface are lit alike:
///
/// ```text
/// color * ambient * the scene's ambient light
///   + the sum over visible lights of light * (color * diffuse * N.L + specular * (R.V)^shininess)
///   + reflect * the mirrored ray + transmit * the refracted ray
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The colour of the body, which tints ambient and diffuse light.
    pub color: Color,
    /// The weight of ambient light.
    pub ambient: f32,
    /// The weight of diffuse light.
    pub diffuse: f32,
    /// The colour of highlights.
    pub specular: Color,
    /// The exponent of highlights: larger is tighter.
    pub shininess: f32,
    /// The weight of the mirrored ray. Total internal reflection adds `transmit` to it.
    pub reflect: Color,
    /// The weight of the refracted ray.
    pub transmit: Color,
    /// The index of refraction behind the outward side, against 1 in front of it.
    pub ior: f32,
}

impl Material {
    /// A surface with no highlight, reflection or transparency.
    pub const fn matte(color: Color) -> Self {
        Self {
            color,
            ambient: 1.0,
            diffuse: 1.0,
            specular: Color::ZERO,
            shininess: 60.0,
            reflect: Color::ZERO,
            transmit: Color::ZERO,
            ior: 1.0,
        }
    }
}

impl Default for Material {
    /// Light grey, as worn by objects that name no material.
    fn default() -> Self {
        Self::matte(Color::splat(0.8))
    }
}
