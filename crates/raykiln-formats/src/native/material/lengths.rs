//! Applies the scene's default lengths to a material, once the objects are known.

use raykiln_scene::{Bump, Material, Phong, Principled, Surface, Texture};
use raykiln_spec::{self as spec, TextureChoice};

use crate::native::lengths::DefaultLengths;
use crate::native::texture;

/// Returns true if [`apply`] may change the material.
pub fn has_defaults(given: &spec::Material) -> bool {
    (given.tint.is_some() && given.tint_distance.is_none())
        || has_unsized_checker(given)
        || [&given.texture, &given.glow, &given.bump, &given.cutout].into_iter().any(is_unsized)
        || maps(given).any(texture::is_unsized)
}

/// Scales the lengths that the keys of a material leave to the default.
pub fn apply(material: &mut Material, given: &spec::Material, lengths: DefaultLengths) {
    let scale = |texture: Option<&mut Texture>, is_default: bool| {
        if let Some(texture) = texture.filter(|_| is_default) {
            texture.transform.matrix3 *= lengths.object;
        }
    };
    if let Some(absorption) = material.interior.absorption.as_mut().filter(|_| given.tint_distance.is_none())
    {
        absorption.distance = lengths.world;
    }
    scale(material.cutout.as_mut().map(|cutout| &mut cutout.texture), is_unsized(&given.cutout));
    let (textures, emission, bump) = match &mut material.surface {
        Surface::Phong(top) | Surface::Layered { top, .. } => {
            let Phong { textures, emission, bump, .. } = top;
            (textures, emission, bump)
        }
        Surface::Principled(principled) => {
            for ((_, map), choice) in principled.maps.iter_mut().zip(maps(given)) {
                scale(Some(map), texture::is_unsized(choice));
            }
            let Principled { textures, emission, bump, .. } = &mut **principled;
            (textures, emission, bump)
        }
        Surface::Mix(_) => return,
    };
    scale(textures.first_mut(), has_unsized_checker(given));
    scale(textures.last_mut(), is_unsized(&given.texture));
    scale(emission.as_mut().and_then(|emission| emission.texture.as_mut()), is_unsized(&given.glow));
    if let Some(Bump::Map { texture, .. }) = bump.as_deref_mut() {
        scale(Some(texture), is_unsized(&given.bump));
    }
}

fn has_unsized_checker(given: &spec::Material) -> bool {
    given.checker.as_ref().is_some_and(|checker| checker.size.is_none())
}

fn is_unsized(choice: &Option<TextureChoice>) -> bool {
    choice.as_ref().is_some_and(texture::is_unsized)
}

fn maps(given: &spec::Material) -> impl Iterator<Item = &TextureChoice> {
    given.maps.iter().flat_map(|maps| maps.given()).map(|(_, _, choice)| choice)
}
