//! Reads and writes materials. This file has the keys of the interior, the cutout and visibility.

mod base;
mod check;
mod lengths;
mod list;
mod phong;
mod principled;
mod resources;

use std::io;

use glam::Vec4;
use raykiln_scene::{
    Absorption, Color, Cutout, Emission, Encoding, Hidden, Interior, Material, MaterialId, Principled, Scene,
    Surface,
};
use raykiln_spec::{self as spec, Amount, Fraction, Positive, RayKind, Weight, weight_or};

pub use self::check::base_color;
pub use self::list::{Chosen, MaterialList};
use self::resources::Resources;
use super::sidecars::Sidecars;
use super::texture;

const GLASS_IOR: f32 = 1.52;

/// Builds a material. `color` replaces the key of that name. Default lengths are 1 until [`lengths::apply`].
fn read(
    given: &spec::Material,
    mut resources: Resources,
    color: Option<Vec4>,
    encoding: Encoding,
) -> Material {
    let opacity = given.opacity.map_or(1.0, |opacity| opacity.0 as f32) * color.map_or(1.0, |color| color.w);
    let color = color.map(Vec4::truncate);
    let is_transparent = given.transmit.as_ref().is_some_and(|paint| paint.linear(encoding) != Color::ZERO);
    let tint = given.tint.as_ref().map(|paint| paint.linear(encoding)).filter(|&tint| tint != Color::ONE);
    let absorption = |color| Absorption {
        color,
        distance: given.tint_distance.map_or(1.0, |distance| distance.0),
        power: given.tint_power.map(|power| power.0),
    };
    let phong_ior = if is_transparent { GLASS_IOR } else { 1.0 };
    let interior = Interior {
        ior: given.ior.map_or(if given.is_principled() { Principled::IOR } else { phong_ior }, |ior| ior.0),
        absorption: tint.map(absorption).map(Box::new),
        caustics: weight_or(given.caustics, 0.0),
        is_hollow: given.hollow == Some(true),
    };

    let blends = given.fade == Some(true);
    let default_cutoff = if blends { Cutout::BLEND_CUTOFF } else { Cutout::MASK_CUTOFF };
    let cutoff = given.cutoff.map_or(default_cutoff, |cutoff| cutoff.0);
    // With no texture, the alpha comes from a mesh's vertices alone.
    let alpha =
        resources.cutout.take().or_else(|| (blends || given.cutoff.is_some()).then(|| Color::ONE.into()));
    let cutout = alpha.map(|texture| Box::new(Cutout { texture, cutoff, blends }));

    let hides = |kind| given.hidden.as_ref().is_some_and(|kinds| kinds.contains(&kind));
    let hidden = Hidden {
        from_camera: hides(RayKind::Eye),
        from_reflections: hides(RayKind::Mirrors),
        from_lights: hides(RayKind::Lights),
        from_behind: given.one_sided == Some(true),
    };
    let surface = match (resources.blend.take(), resources.under) {
        (Some(blend), _) => Surface::Mix(Box::new(blend)),
        _ if given.is_principled() => {
            Surface::Principled(principled::read(given, resources, color, encoding).into())
        }
        (None, Some(base)) => Surface::Layered { top: phong::read(given, resources, color, encoding), base },
        (None, None) => Surface::Phong(phong::read(given, resources, color, encoding)),
    };
    Material {
        surface,
        interior,
        opacity,
        cutout,
        hidden,
        is_shadow_catcher: given.shadow_catcher == Some(true),
    }
}

/// Returns true if a material may depend on the coordinates of the object that names it.
pub fn is_textured(material: &Material) -> bool {
    let glows = |emission: &Option<Box<Emission>>| emission.as_ref().is_some_and(|it| it.texture.is_some());
    material.cutout.is_some()
        || match &material.surface {
            Surface::Phong(it) => !it.textures.is_empty() || it.bump.is_some() || glows(&it.emission),
            Surface::Principled(it) => {
                !it.textures.is_empty() || it.bump.is_some() || glows(&it.emission) || !it.maps.is_empty()
            }
            Surface::Layered { .. } | Surface::Mix(_) => true,
        }
}

/// The name that the writer gives to a material.
pub fn name(id: MaterialId) -> String {
    format!("m{}", id.0 + 1)
}

/// The keys of a material. Most that equal their defaults are left out.
pub fn write(material: &Material, scene: &Scene, sidecars: &mut Sidecars) -> io::Result<spec::Material> {
    let Material { surface, interior, opacity, cutout, hidden, is_shadow_catcher } = material;
    let transmits = material.phong().is_some_and(|phong| phong.transmission().color != Color::ZERO);
    let is_transparent = transmits || scene.is_transparent(material);
    let surface = match surface {
        Surface::Phong(phong) => phong::write(phong, is_transparent, sidecars)?,
        Surface::Layered { top, base } => {
            spec::Material { under: Some(name(*base)), ..phong::write(top, is_transparent, sidecars)? }
        }
        Surface::Principled(surface) => principled::write(surface, sidecars)?,
        Surface::Mix(blend) => {
            spec::Material { texture: Some(texture::write_blend(blend)?), ..Default::default() }
        }
    };
    let Interior { ior, absorption, caustics, is_hollow } = interior;
    let has_ior = match surface.is_principled() {
        true => *ior != Principled::IOR,
        false => is_transparent || surface.mirror.is_some(),
    };
    let absorption =
        absorption.as_ref().filter(|absorption| is_transparent && absorption.color != Color::ONE);
    let alpha = cutout.as_ref().map(|cutout| &cutout.texture).filter(|&alpha| *alpha != Color::ONE.into());
    let Hidden { from_camera, from_reflections, from_lights, from_behind } = *hidden;
    let kinds =
        [(from_camera, RayKind::Eye), (from_reflections, RayKind::Mirrors), (from_lights, RayKind::Lights)];
    let kinds = Vec::from_iter(kinds.into_iter().filter_map(|(is_hidden, kind)| is_hidden.then_some(kind)));
    Ok(spec::Material {
        opacity: (*opacity != 1.0).then(|| Fraction(spec::widen(*opacity))),
        cutout: alpha.map(|alpha| texture::write(alpha, sidecars)).transpose()?,
        cutoff: cutout.as_ref().map(|cutout| Amount(cutout.cutoff.max(0.0))),
        fade: cutout.as_ref().and_then(|cutout| cutout.blends.then_some(true)),
        one_sided: from_behind.then_some(true),
        shadow_catcher: is_shadow_catcher.then_some(true),
        caustics: Weight::unless(*caustics, 0.0),
        ior: has_ior.then_some(spec::Index(*ior)),
        tint: absorption.map(|absorption| absorption.color.into()),
        tint_distance: absorption.map(|absorption| Positive(absorption.distance)),
        tint_power: absorption.and_then(|absorption| absorption.power).map(Weight),
        hollow: is_hollow.then_some(true),
        hidden: (!kinds.is_empty()).then_some(kinds),
        ..surface
    })
}
