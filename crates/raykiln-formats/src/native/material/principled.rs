//! Reads and writes the keys of the principled model.

use std::io;

use raykiln_scene::{Color, Encoding, Parameter, Phong, Preset, Principled};
use raykiln_spec::{self as spec, Fraction, Paint, Weight};

use super::base;
use super::resources::Resources;
use crate::native::sidecars::Sidecars;
use crate::native::{texture, unwritable};

pub fn read(
    given: &spec::Material,
    mut resources: Resources,
    color: Option<Color>,
    encoding: Encoding,
) -> Principled {
    let preset = given.preset.as_deref().and_then(Preset::named);
    let default = preset.map_or(Principled::new(Phong::default().color, 1.0), Principled::from);
    let maps = std::mem::take(&mut resources.maps);
    // A map multiplies its parameter, so a default of 0 would hide it.
    let number = |value: Option<f32>, parameter, default| {
        value.unwrap_or(if maps.iter().any(|map| map.0 == parameter) { 1.0 } else { default })
    };
    let fraction = |value: Option<Fraction>, parameter, default| {
        number(value.map(|value| value.0 as f32), parameter, default)
    };
    let specular = given.specular.as_ref().map(|level| level.linear(encoding).x);
    let Phong { color, textures, bump, emission, .. } =
        base::read(given, resources, color, default.color, encoding);
    Principled {
        color,
        textures,
        bump,
        emission,
        metallic: number(given.metallic.map(|weight| weight.0), Parameter::Metallic, default.metallic),
        roughness: fraction(given.roughness, Parameter::Roughness, default.roughness),
        transmission: fraction(given.transmission, Parameter::Transmission, default.transmission),
        is_thin: given.thin.unwrap_or(default.is_thin),
        specular: number(specular, Parameter::Specular, default.specular),
        specular_color: given
            .specular_color
            .as_ref()
            .map_or(default.specular_color, |paint| paint.linear(encoding)),
        clearcoat: fraction(given.clearcoat, Parameter::Clearcoat, default.clearcoat),
        clearcoat_roughness: fraction(
            given.clearcoat_roughness,
            Parameter::ClearcoatRoughness,
            default.clearcoat_roughness,
        ),
        maps,
    }
}

pub fn write(surface: &Principled, sidecars: &mut Sidecars) -> io::Result<spec::Material> {
    let (keys, excess) = base::write(&surface.base(), sidecars)?;
    if excess > 1.0 {
        return Err(unwritable("a principled material whose color is above 1"));
    }
    let mut maps = spec::Maps::default();
    for (parameter, map) in &surface.maps {
        if maps.get_mut(*parameter).replace(texture::write(map, sidecars)?).is_some() {
            return Err(unwritable("a material with more than one map for a parameter"));
        }
    }
    let fraction = |value| Fraction(spec::widen(value));
    let unless_off = |value: f32, parameter| (value != 0.0 || surface.has_map(parameter)).then_some(value);
    let clearcoat = unless_off(surface.clearcoat, Parameter::Clearcoat);
    let clearcoat_roughness = unless_off(surface.clearcoat_roughness, Parameter::ClearcoatRoughness);
    Ok(spec::Material {
        roughness: Some(fraction(surface.roughness)),
        metallic: unless_off(surface.metallic, Parameter::Metallic).map(Weight),
        transmission: unless_off(surface.transmission, Parameter::Transmission).map(fraction),
        thin: surface.is_thin.then_some(true),
        specular: Weight::unless(surface.specular, 1.0).map(Paint::Gray),
        specular_color: (surface.specular_color != Color::ONE).then(|| surface.specular_color.into()),
        clearcoat: clearcoat.map(fraction),
        clearcoat_roughness: clearcoat.and(clearcoat_roughness).map(fraction),
        maps: (!surface.maps.is_empty()).then(|| Box::new(maps)),
        ..keys
    })
}
