//! Materials in the form that shading uses, and the evaluation of their textures at hits.

mod cutout;
mod evaluate;
mod groups;
mod items;
mod layers;
mod parameters;
mod table;
mod vertex;

use glam::{DVec3, Vec3};
use raykiln_scene::{
    BumpKind, Color, Hidden, Interior, Material, Parameter, Phong, Principled, Reflection, Scene, Surface,
};

pub use self::cutout::skip_holes;
pub use self::evaluate::TextureFilter;
pub use self::groups::MaterialGroups;
pub use self::items::Tint;
pub use self::layers::{Layer, for_each_layer};
pub use self::parameters::Parameters;
pub use self::table::{MaterialTable, Tags};
pub use self::vertex::VertexAttributes;
use crate::bsdf;
use crate::texture::{BumpTexture, ColorTexture, Texture};

/// A material with its lengths in working space and its textures bound to one object.
#[derive(Clone, Debug)]
pub struct CompiledMaterial {
    /// The top layer, or the [base](Principled::base) of a principled material. Its textures are in `bindings`.
    pub phong: Phong,
    pub principled: Option<Box<Principled>>,
    pub interior: Interior,
    pub hidden: Hidden,
    pub bindings: Box<[Binding]>,
    /// See [`Material::opacity`]. The integrators apply it before they shade, so the rest of the material ignores it.
    pub opacity: f32,
    /// Whether the opacity, or the alpha of an item's color, may be below 1.
    pub is_translucent: bool,
    /// The binary logarithm of the interior's transmittance over one working unit.
    pub absorption: Vec3,
    /// The interior's index of refraction divided by that of the air.
    pub relative_ior: f32,
    /// The same for a principled surface, which has an index of refraction even if nothing lies inside it.
    pub surface_ior: f32,
    /// Whether rays that cross the surface enter or leave its interior.
    pub bounds_medium: bool,
    /// Whether the scene's material has textures or parts, and so must be bound to each object that uses it.
    pub needs_binding: bool,
    /// Whether the material blends or layers others.
    pub is_compound: bool,
    /// Whether any light passes, through all its textures and layers.
    pub is_transparent: bool,
    /// Whether the light that passes may change from point to point.
    pub has_varying_transmission: bool,
    /// Whether it stops every shadow ray that hits it.
    pub is_occluder: bool,
    /// Whether it stops or bends every scattered ray that hits it, from either side.
    pub blocks_straight_rays: bool,
    /// Whether some rays pass through it without any interaction.
    pub has_holes: bool,
    pub is_reflective: bool,
    /// Whether it is opaque and reflects by Schlick's approximation.
    pub has_schlick: bool,
    /// Whether it follows Phong's model, and has only diffuse reflection.
    pub is_lambertian: bool,
    /// See [`bsdf::has_extra_terms`].
    pub has_extra_terms: bool,
    /// Whether a shadow ray that hits it is just multiplied by its transmission, if any, Fresnel reflection aside.
    is_filter: bool,
}

/// A texture or a part of a material, as one object uses it.
#[derive(Clone, Debug)]
pub enum Binding {
    Color(ColorTexture),
    Emission(ColorTexture),
    Parameter(Parameter, ColorTexture),
    Cutout {
        texture: ColorTexture,
        cutoff: f32,
        blends: bool,
    },
    BumpMap {
        texture: ColorTexture,
        kind: BumpKind,
        strength: f32,
    },
    BumpBlend(BumpTexture),
    /// The index of the material under this one.
    Base(u32),
    /// The leaves are indices of materials.
    Mix(Texture<u32>),
}

impl CompiledMaterial {
    /// Compiles a material without its bindings. `unit` is the length of one working unit in the scene.
    pub fn new(material: &Material, scene: &Scene, unit: f64) -> Self {
        let Material { interior, cutout, hidden, .. } = material;
        let mut phong = material
            .phong()
            .cloned()
            .or(material.principled().map(Principled::base))
            .unwrap_or(Phong::matte(Color::ONE));
        let has_color_textures = !std::mem::take(&mut phong.textures).is_empty();
        let has_bump = phong.bump.take().is_some();
        let has_emission_texture =
            phong.emission.as_mut().and_then(|emission| emission.texture.take()).is_some();
        let is_compound = matches!(material.surface, Surface::Layered { .. } | Surface::Mix(_));
        let is_transparent = scene.is_transparent(material);
        let principled = material.principled();
        let has_maps = principled.is_some_and(|it| !it.maps.is_empty());
        let bounds_medium =
            is_transparent && principled.is_none_or(|it| it.transmission > 0.0 && !it.is_thin);
        let surface_ior = interior.ior / scene.world.ior;
        let interior = match principled {
            Some(_) if !bounds_medium => Interior::new(scene.world.ior),
            _ => interior.clone(),
        };
        if principled.is_some() && bounds_medium {
            // Shadow rays lose what the glass reflects.
            phong.reflection = Reflection { fresnel: true, ..Reflection::NONE }.boxed();
        }
        let blends = cutout.as_ref().is_some_and(|cutout| cutout.blends);
        let relative_ior = interior.ior / scene.world.ior;
        let absorption = interior.absorption.as_ref().map_or(Vec3::ZERO, |absorption| {
            let per_distance = absorption.color.max(Vec3::splat(1e-9)).map(f32::log2).as_dvec3();
            (per_distance * (unit / absorption.distance)).clamp(DVec3::splat(-1e18), DVec3::ZERO).as_vec3()
        });
        let has_varying_transmission = is_transparent
            && (has_color_textures
                || is_compound
                || phong.transmission().filter != 0.0
                || principled.is_some()
                || blends
                || (interior.caustics > 0.0 && has_bump));
        let passes_shadows = cutout.is_some() || hidden.from_behind || hidden.from_lights;
        let reflection = *phong.reflection();
        let has_extra_terms = bsdf::has_extra_terms(&phong);
        let is_reflective =
            reflection.color != Color::ZERO || reflection.fresnel || reflection.grazing.is_some();
        let is_lambertian =
            principled.is_none() && !(is_reflective || is_transparent) && phong.specular.color == Color::ZERO;
        let bends = match principled {
            Some(it) => {
                let is_rough = it.roughness.powi(2) >= bsdf::MIN_ALPHA && !it.has_map(Parameter::Roughness);
                (relative_ior != 1.0 || is_rough)
                    && !it.textures.iter().any(raykiln_scene::Texture::is_transparent)
            }
            None => relative_ior != 1.0 && !is_compound,
        };
        let is_filter = !(has_varying_transmission || passes_shadows)
            && (!is_transparent || (interior.caustics == 0.0 && absorption == Vec3::ZERO));
        let compiled = Self {
            phong,
            principled: principled.map(|it| {
                Box::new(Principled {
                    textures: Vec::new(),
                    bump: None,
                    emission: None,
                    maps: Vec::new(),
                    ..*it
                })
            }),
            interior,
            hidden: *hidden,
            bindings: Box::default(),
            opacity: material.opacity,
            is_translucent: false,
            absorption,
            relative_ior,
            surface_ior,
            bounds_medium,
            needs_binding: has_color_textures
                || has_maps
                || has_bump
                || has_emission_texture
                || is_compound
                || cutout.is_some(),
            is_compound,
            is_transparent,
            has_varying_transmission,
            is_occluder: !is_transparent && !passes_shadows,
            has_holes: cutout.is_some() || *hidden != Hidden::default(),
            blocks_straight_rays: (!is_transparent || bends) && cutout.is_none() && !hidden.from_reflections,
            is_reflective: is_reflective || principled.is_some(),
            is_lambertian,
            has_schlick: reflection.fresnel && !is_transparent,
            has_extra_terms,
            is_filter,
        };
        if compiled.opacity < 1.0 { compiled.translucent() } else { compiled }
    }

    /// The same material, for surfaces that may let some rays through.
    pub fn translucent(self) -> Self {
        Self { is_translucent: true, is_occluder: false, blocks_straight_rays: false, ..self }
    }

    /// Returns true if the interior refracts or absorbs light that enters it.
    #[inline]
    pub fn has_interior(&self) -> bool {
        self.is_transparent && (self.interior.ior != 1.0 || self.absorption != Vec3::ZERO)
    }

    /// Returns true if each hit multiplies a shadow ray by the same color. `are_all_air` says that no surface refracts.
    #[inline]
    pub fn is_uniform_filter(&self, are_all_air: bool) -> bool {
        self.is_filter
            && if self.is_transparent {
                are_all_air || !self.phong.reflection().fresnel
            } else {
                self.is_translucent
            }
    }

    /// The light that a Phong surface transmits where it has no textures.
    #[inline]
    pub fn plain_transmission(&self) -> Color {
        let transmission = self.phong.transmission();
        transmission.color + self.phong.color * transmission.filter
    }

    /// Returns true if transmission loses the fraction that is reflected.
    #[inline]
    pub fn conserves_energy(&self) -> bool {
        self.phong.reflection().grazing.is_some_and(|grazing| grazing.conserves_energy)
    }
}
