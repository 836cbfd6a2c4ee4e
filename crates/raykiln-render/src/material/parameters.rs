//! The parameters of principled materials at a packet's hits.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::Vectors;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_scene::{Color, Parameter, Principled};

use super::{CompiledMaterial, MaterialGroups};

/// See [`Principled`].
#[derive(Clone, Copy)]
pub struct Parameters<S: Simd> {
    pub metallic: Floats<S>,
    pub roughness: Floats<S>,
    pub transmission: Floats<S>,
    pub specular: Floats<S>,
    pub specular_color: Vectors<S>,
    pub clearcoat: Floats<S>,
    pub clearcoat_roughness: Floats<S>,
    pub occlusion: Floats<S>,
}

impl<S: Simd> Parameters<S> {
    /// The values without any textures.
    #[simd]
    #[inline(never)]
    pub fn new(simd: S, groups: &MaterialGroups<S>) -> Self {
        fn principled(material: &CompiledMaterial) -> &Principled {
            material.principled.as_deref().unwrap_or(const { &Principled::new(Color::ZERO, 0.0) })
        }
        Self {
            metallic: groups.number(|it| principled(it).metallic),
            roughness: groups.number(|it| principled(it).roughness),
            transmission: groups.number(|it| principled(it).transmission),
            specular: groups.number(|it| principled(it).specular),
            specular_color: groups.color(|it| principled(it).specular_color),
            clearcoat: groups.number(|it| principled(it).clearcoat),
            clearcoat_roughness: groups.number(|it| principled(it).clearcoat_roughness),
            occlusion: Floats::splat(simd, 1.0),
        }
    }

    /// Multiplies one parameter of the `active` lanes by the color of a texture.
    #[inline(always)]
    pub fn multiply(&mut self, parameter: Parameter, active: Mask<S>, color: Vectors<S>) {
        let number = match parameter {
            Parameter::SpecularColor => {
                return self.specular_color.set_where(active, self.specular_color * color);
            }
            Parameter::Metallic => &mut self.metallic,
            Parameter::Roughness => &mut self.roughness,
            Parameter::Transmission => &mut self.transmission,
            Parameter::Specular => &mut self.specular,
            Parameter::Clearcoat => &mut self.clearcoat,
            Parameter::ClearcoatRoughness => &mut self.clearcoat_roughness,
            Parameter::Occlusion => &mut self.occlusion,
        };
        *number = active.select(lanes::saturate(*number * color.y), *number);
    }

    /// The fraction of the surface that is glass.
    #[inline(always)]
    pub fn transmitted(&self) -> Floats<S> {
        self.transmission * (1.0 - self.metallic)
    }
}
