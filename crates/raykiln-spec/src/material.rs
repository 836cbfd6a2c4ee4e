//! Materials.

use raykiln_scene::Parameter;

use crate::*;

tables! {
    /// The appearance of a surface. With `roughness` or `preset` it is principled, and otherwise it follows Phong's
    /// model.
    Material {
        /// A built-in principled material, which gives the other keys their defaults.
        #[cfg_attr(test, schemars(extend("examples" = raykiln_scene::Preset::NAMED.map(|(name, _)| name))))]
        pub preset: Option<String>,
        /// The base color. Light gray by default.
        pub color: Option<BaseColor>,
        /// How opaque the surface is, from 0 to 1. The rest of the light passes straight through. 1 by default.
        pub opacity: Option<Fraction>,
        /// Makes the material principled, with this roughness: 0 is polished, and 1 is matte.
        pub roughness: Option<Fraction>,
        /// A checker pattern of cubes that alternates `color` with a second color.
        pub checker: Option<Checker>,
        /// A texture that multiplies `color`, which is then white by default.
        pub texture: Option<TextureChoice>,
        /// A texture that multiplies `emission`, which is then white by default.
        pub glow: Option<TextureChoice>,
        /// A bump map or a normal map.
        pub bump: Option<TextureChoice>,
        /// An alpha mask. It removes the surface where an image is transparent, or where it is dark if it has
        /// no alpha.
        pub cutout: Option<TextureChoice>,
        /// The surface is removed where the alpha is below this. 0.5 by default, or 0.01 with `fade`.
        pub cutoff: Option<Amount>,
        /// Alpha blending: whether the remaining surface is only as opaque as its alpha. False by default.
        pub fade: Option<bool>,
        /// Back-face culling: whether rays pass through the surface from its inward side. False by default.
        pub one_sided: Option<bool>,
        /// The weight of diffuse light. By default, 1 minus `reflect` and `transmit`.
        pub diffuse: Option<Weight>,
        /// The weight of ambient light. By default, the same as `diffuse`.
        pub ambient: Option<Paint>,
        /// The exponent of the cosine in diffuse light. 1 by default.
        pub brilliance: Option<Weight>,
        /// The maximum that is subtracted from diffuse light at random, for a grainy look. 0 by default.
        pub speckle: Option<Weight>,
        /// The strength or color of highlights. 0.25 by default. In a principled material, the strength of a
        /// dielectric's reflection, from 0 to 1, and 1 by default.
        pub specular: Option<Paint>,
        /// The exponent of highlights. A larger one gives a tighter highlight. 60 by default.
        pub shininess: Option<Amount>,
        /// The model of highlights. "phong" by default.
        pub highlight: Option<Highlight>,
        /// A second highlight, by Blinn's model: its strength relative to the first, and its exponent.
        pub gloss: Option<Exactly<Weight, 2>>,
        /// How much highlights are tinted by the base color. In a principled material, the blend from a dielectric
        /// to a metal. 0 by default.
        pub metallic: Option<Weight>,
        /// Principled only: a factor of a dielectric's reflectance at normal incidence. White by default.
        pub specular_color: Option<Paint>,
        /// Principled only: the blend from a diffuse base to glass, which `color` tints. 0 by default.
        pub transmission: Option<Fraction>,
        /// Principled only: whether the surface is a thin wall, which does not refract. False by default.
        pub thin: Option<bool>,
        /// Principled only: the strength of a clear layer on top. 0 by default.
        pub clearcoat: Option<Fraction>,
        /// Principled only: the roughness of the clearcoat. 0 by default.
        pub clearcoat_roughness: Option<Fraction>,
        /// Principled only: textures that multiply the keys of the same names, which are then 1 by default.
        pub maps: Option<Box<Maps>>,
        /// The strength or color of mirror reflection. 0 by default.
        pub reflect: Option<Paint>,
        /// How `reflect` varies with the angle of incidence and the base color.
        pub mirror: Option<Mirror>,
        /// The roughness of reflection: 0 is sharp, and 0.1 looks like brushed metal.
        pub fuzz: Option<Amount>,
        /// The strength or color of transmitted light. One number is tinted by `color`; a list is not. 0 by default.
        pub transmit: Option<Paint>,
        /// Transmits this multiple of the base color, including its textures. 0 by default.
        pub filter: Option<Weight>,
        /// If above 0, imitates caustics: shadows are brightened by the cosine of the light's angle of
        /// incidence, raised to this power.
        pub caustics: Option<Weight>,
        /// The index of refraction. 1.52 by default, or 1.5 in a principled material.
        pub ior: Option<Index>,
        /// The roughness of refraction: 0 is sharp, and 0.1 looks like frosted glass.
        pub frost: Option<Amount>,
        /// Whether reflection grows toward grazing angles. By default, true with `transmit`.
        pub fresnel: Option<bool>,
        /// Absorption: the color of white light after it travels `tint_distance` inside. White by default.
        pub tint: Option<Paint>,
        /// The distance over which light fades to `tint`. By default 1, or a power of ten that suits the size
        /// of the objects.
        pub tint_distance: Option<Positive>,
        /// Replaces exponential absorption. After d times `tint_distance`, the transmittance is tint + (1 -
        /// tint) / (1 + d^power).
        pub tint_power: Option<Weight>,
        /// Whether fog fills the solid. False by default.
        pub hollow: Option<bool>,
        /// The kinds of ray that pass through the surface as if it were not there.
        pub hidden: Option<Vec<RayKind>>,
        /// The name of an earlier material, which is layered under this one and shows through it.
        pub under: Option<String>,
        /// Emitted light, of any strength. It lights other surfaces only under the "path" integrator.
        pub emission: Option<Radiance>,
    }

    /// Textures that multiply the parameters of a principled material. A number takes the green channel, and its
    /// image is linear by default.
    Maps {
        /// Multiplies `metallic`.
        pub metallic: Option<TextureChoice>,
        /// Multiplies `roughness`.
        pub roughness: Option<TextureChoice>,
        /// Multiplies `transmission`.
        pub transmission: Option<TextureChoice>,
        /// Multiplies `specular`.
        pub specular: Option<TextureChoice>,
        /// Multiplies `specular_color`.
        pub specular_color: Option<TextureChoice>,
        /// Multiplies `clearcoat`.
        pub clearcoat: Option<TextureChoice>,
        /// Multiplies `clearcoat_roughness`.
        pub clearcoat_roughness: Option<TextureChoice>,
        /// Baked ambient occlusion, which dims the ambient light of the "whitted" integrator.
        pub occlusion: Option<TextureChoice>,
    }

    /// A reflection that varies from `reflect` at normal incidence to `edge` at grazing angles.
    Mirror {
        /// The color. White by default.
        pub edge: Option<Paint>,
        /// The exponent of one minus the cosine, which blends `reflect` into `edge`. By default, the Fresnel
        /// equations blend them.
        pub power: Option<Weight>,
        /// How much the reflection is tinted by the base color. 0 by default.
        pub metallic: Option<Weight>,
        /// Whether transmitted light loses the fraction that is reflected. False by default.
        pub conserve: Option<bool>,
    }

    /// A checker pattern of cubes, which moves with its object.
    Checker {
        /// The second color. Nearly black by default.
        pub color: Option<Paint>,
        /// The side of a cube. 1 by default.
        pub size: Option<Positive>,
    }
}

impl Material {
    /// Returns true if the keys describe a principled material.
    pub fn is_principled(&self) -> bool {
        self.roughness.is_some() || self.preset.is_some()
    }
}

impl Maps {
    /// The key, the parameter and the texture of each map that is given.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, Parameter, &TextureChoice)> {
        [
            ("metallic", Parameter::Metallic, &self.metallic),
            ("roughness", Parameter::Roughness, &self.roughness),
            ("transmission", Parameter::Transmission, &self.transmission),
            ("specular", Parameter::Specular, &self.specular),
            ("specular_color", Parameter::SpecularColor, &self.specular_color),
            ("clearcoat", Parameter::Clearcoat, &self.clearcoat),
            ("clearcoat_roughness", Parameter::ClearcoatRoughness, &self.clearcoat_roughness),
            ("occlusion", Parameter::Occlusion, &self.occlusion),
        ]
        .into_iter()
        .filter_map(|(key, parameter, choice)| Some((key, parameter, choice.as_ref()?)))
    }

    /// The map of a parameter, for editing.
    pub fn get_mut(&mut self, parameter: Parameter) -> &mut Option<TextureChoice> {
        match parameter {
            Parameter::Metallic => &mut self.metallic,
            Parameter::Roughness => &mut self.roughness,
            Parameter::Transmission => &mut self.transmission,
            Parameter::Specular => &mut self.specular,
            Parameter::SpecularColor => &mut self.specular_color,
            Parameter::Clearcoat => &mut self.clearcoat,
            Parameter::ClearcoatRoughness => &mut self.clearcoat_roughness,
            Parameter::Occlusion => &mut self.occlusion,
        }
    }
}
