//! Reads and writes the keys that both models share: the base color, its textures, the bump and the emission.

use std::io;

use raykiln_scene::{Color, Emission, Encoding, Phong, Texture};
use raykiln_spec::{self as spec, Positive};

use super::resources::Resources;
use crate::native::sidecars::Sidecars;
use crate::native::texture::{self, Checker};
use crate::native::unwritable;

/// Returns the keys as a matte surface. `default` is the base color if there is neither a `color` nor a texture.
pub fn read(
    given: &spec::Material,
    resources: Resources,
    color: Option<Color>,
    default: Color,
    encoding: Encoding,
) -> Phong {
    let color = color.unwrap_or(if given.texture.is_some() { Color::ONE } else { default });
    let checker = given.checker.as_ref().map(|checker| {
        let odd = checker.color.as_ref().map_or(Color::splat(0.03), |paint| paint.linear(encoding));
        Texture::checker(color, odd, checker.size.map_or(1.0, |size| size.0))
    });
    let color = if checker.is_some() { Color::ONE } else { color };
    let emitted = given.emission.as_ref().map(|radiance| radiance.linear(encoding));
    Phong {
        textures: checker.into_iter().chain(resources.texture).collect(),
        bump: resources.bump.map(Box::new),
        emission: match resources.glow {
            None => emitted.and_then(Emission::boxed),
            texture => Some(Box::new(Emission { color: emitted.unwrap_or(Color::ONE), texture })),
        },
        ..Phong::matte(color)
    }
}

/// Returns the keys, and the factor by which the base color was divided, because the key `color` is at most 1.
pub fn write(surface: &Phong, sidecars: &mut Sidecars) -> io::Result<(spec::Material, f32)> {
    let Phong { color, textures, bump, emission, .. } = surface;
    let checker = textures.first().and_then(Checker::of).map(|checker| checker.tinted(*color));
    // A recipe holds colors above 1 exactly, so a bright checker is written as one if `texture` is free.
    let checker = checker.filter(|checker| checker.brightest() <= 1.0 || textures.len() > 1);
    let texture = match &textures[usize::from(checker.is_some())..] {
        [] => None,
        [texture] => Some(texture::write(texture, sidecars)?),
        _ => return Err(unwritable("a material with more than one color texture besides a checker")),
    };
    let excess = checker.map_or(color.max_element(), Checker::brightest).max(1.0);
    let glow = emission.as_ref().and_then(|emission| emission.texture.as_ref());
    let keys = spec::Material {
        color: Some((checker.map_or(*color, |checker| checker.even) / excess).into()),
        checker: checker.map(|checker| spec::Checker {
            color: Some((checker.odd / excess).into()),
            size: Some(Positive(checker.size)),
        }),
        texture,
        glow: glow.map(|glow| texture::write(glow, sidecars)).transpose()?,
        bump: bump.as_ref().map(|bump| texture::write_bump(bump, sidecars)).transpose()?,
        emission: emission.as_ref().map(|emission| emission.color.into()),
        ..spec::Material::default()
    };
    Ok((keys, excess))
}
