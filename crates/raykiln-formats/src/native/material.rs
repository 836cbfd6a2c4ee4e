//! Reads and writes the keys of a material.

use std::io;

use raykiln_scene::{
    Absorption, Bump, Color, Cutout, Diffuse, Emission, Encoding, Gloss, Grazing, Hidden, Highlight,
    Interior, Material, MaterialId, Phong, Reflection, Scene, Specular, Surface, Texture, Transmission,
};
use raykiln_spec::{
    self as spec, Amount, Exactly, Paint, Positive, RayKind, TextureChoice, Weight, weight_or,
};

use super::file::At;
use super::lengths::DefaultLengths;
use super::sidecars::Sidecars;
use super::texture::{self, Checker, TextureReader, is_unsized};
use super::unwritable;
use crate::tokens::Result;

const GLASS_IOR: f32 = 1.52;

/// The textures and the other materials that a material's keys name.
#[derive(Clone, Default, PartialEq)]
pub struct Resources {
    under: Option<MaterialId>,
    blend: Option<Texture<MaterialId>>,
    texture: Option<Texture>,
    glow: Option<Texture>,
    cutout: Option<Texture>,
    bump: Option<Bump>,
}

impl Resources {
    pub fn read(given: &spec::Material, reader: &mut TextureReader, at: At) -> Result<Self> {
        let under =
            given.under.as_ref().map(|name| reader.earlier_material(name, at.key("under"))).transpose()?;
        let blend = given
            .texture
            .as_ref()
            .map(|choice| reader.blend(choice, at.key("texture")))
            .transpose()?
            .flatten();
        let colors = given.texture.as_ref().filter(|_| blend.is_none());
        Ok(Self {
            under,
            blend,
            texture: colors.map(|choice| reader.color(choice, at.key("texture"))).transpose()?,
            glow: given.glow.as_ref().map(|choice| reader.color(choice, at.key("glow"))).transpose()?,
            cutout: given
                .cutout
                .as_ref()
                .map(|choice| reader.cutout(choice, at.key("cutout")))
                .transpose()?,
            bump: given.bump.as_ref().map(|choice| reader.bump(choice, at.key("bump"))).transpose()?,
        })
    }
}

/// Reads the key `color` of the table `at`, which must not amplify light.
pub fn base_color(paint: Option<&Paint>, encoding: Encoding, at: At) -> Result<Option<Color>> {
    let color = paint.map(|paint| paint.linear(encoding));
    let is_too_bright = color.is_some_and(|color| color.max_element() > 1.0);
    at.reject(&[("color", is_too_bright)], "must be from 0 to 1 in each channel").map(|()| color)
}

/// Rejects keys that would have no effect.
pub fn check(given: &spec::Material, encoding: Encoding, at: At) -> Result<()> {
    base_color(
        given.checker.as_ref().and_then(|checker| checker.color.as_ref()),
        encoding,
        at.key("checker"),
    )?;
    let has_recipe = matches!(&given.texture, Some(TextureChoice::Given(keys)) if keys.pigment.is_some() || keys.blend.is_some());
    if given.transmit.is_none() && given.filter.is_none() && given.fade != Some(true) && !has_recipe {
        let interior_keys = [
            ("ior", given.ior.is_some() && given.mirror.is_none()),
            ("frost", given.frost.is_some()),
            ("tint", given.tint.is_some()),
        ];
        at.reject(&interior_keys, "has no effect without `transmit`")?;
    }
    let is_reflective = given.reflect.is_some() || given.transmit.is_some();
    at.reject(&[("fuzz", given.fuzz.is_some() && !is_reflective)], "has no effect without `reflect`")
}

/// Builds a material. `color` replaces the key of that name. Default lengths are 1 until [`apply_lengths`].
pub fn read(
    given: &spec::Material,
    mut resources: Resources,
    color: Option<Color>,
    encoding: Encoding,
) -> Material {
    let is_transparent = given.transmit.as_ref().is_some_and(|paint| paint.linear(encoding) != Color::ZERO);
    let tint = given.tint.as_ref().map(|paint| paint.linear(encoding)).filter(|&tint| tint != Color::ONE);
    let absorption = |color| Absorption {
        color,
        distance: given.tint_distance.map_or(1.0, |distance| distance.0),
        power: given.tint_power.map(|power| power.0),
    };
    let interior = Interior {
        ior: given.ior.map_or(if is_transparent { GLASS_IOR } else { 1.0 }, |ior| ior.0),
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
        (None, Some(base)) => Surface::Layered { top: read_phong(given, resources, color, encoding), base },
        (None, None) => Surface::Phong(read_phong(given, resources, color, encoding)),
    };
    Material { surface, interior, cutout, hidden }
}

fn read_phong(
    given: &spec::Material,
    resources: Resources,
    color: Option<Color>,
    encoding: Encoding,
) -> Phong {
    let default = Phong::default();
    let linear =
        |paint: &Option<Paint>, default| paint.as_ref().map_or(default, |paint| paint.linear(encoding));
    let reflect = linear(&given.reflect, Color::ZERO);
    let transmit = linear(&given.transmit, Color::ZERO);
    let diffuse = weight_or(given.diffuse, (1.0 - reflect.max_element() - transmit.max_element()).max(0.0));
    let transmit_tint =
        color.filter(|_| matches!(given.transmit, Some(Paint::Gray(_)))).unwrap_or(Color::ONE);
    let color = color.unwrap_or(if given.texture.is_some() { Color::ONE } else { default.color });
    let checker = given.checker.as_ref().map(|checker| {
        let size = checker.size.map_or(1.0, |size| size.0);
        Texture::checker(color, linear(&checker.color, Color::splat(0.03)), size)
    });
    let reflection = Reflection {
        color: reflect,
        blur: given.fuzz.map_or(0.0, |blur| blur.0),
        fresnel: given.fresnel.unwrap_or(transmit != Color::ZERO),
        grazing: given.mirror.as_ref().map(|mirror| Grazing {
            color: linear(&mirror.edge, Color::ONE),
            power: mirror.power.map(|power| power.0),
            metallic: weight_or(mirror.metallic, 0.0),
            conserves_energy: mirror.conserve == Some(true),
        }),
    };
    let transmission = Transmission {
        color: transmit * transmit_tint,
        filter: weight_or(given.filter, 0.0),
        blur: given.frost.map_or(0.0, |blur| blur.0),
    };
    let emitted = given.emission.as_ref().map(|radiance| radiance.linear(encoding));
    Phong {
        color: if checker.is_some() { Color::ONE } else { color },
        textures: checker.into_iter().chain(resources.texture).collect(),
        bump: resources.bump.map(Box::new),
        ambient: linear(&given.ambient, Color::splat(diffuse)),
        diffuse: Diffuse {
            weight: diffuse,
            brilliance: weight_or(given.brilliance, 1.0),
            speckle: weight_or(given.speckle, 0.0),
        },
        specular: Specular {
            color: linear(&given.specular, default.specular.color),
            shininess: given.shininess.map_or(default.specular.shininess, |exponent| exponent.0),
            highlight: given.highlight.map_or(default.specular.highlight, Into::into),
            metallic: weight_or(given.metallic, 0.0),
            gloss: given
                .gloss
                .map(|Exactly([weight, shininess])| Gloss { weight: weight.0, shininess: shininess.0 }),
        },
        emission: match resources.glow {
            None => emitted.and_then(Emission::boxed),
            texture => Some(Box::new(Emission { color: emitted.unwrap_or(Color::ONE), texture })),
        },
        reflection: reflection.boxed(),
        transmission: transmission.boxed(),
    }
}

/// Returns true if [`apply_lengths`] may change the material.
pub fn has_default_lengths(given: &spec::Material) -> bool {
    (given.tint.is_some() && given.tint_distance.is_none())
        || given.checker.as_ref().is_some_and(|checker| checker.size.is_none())
        || [&given.texture, &given.glow, &given.bump, &given.cutout].into_iter().any(is_unsized)
}

/// Scales the lengths that the keys of a material leave to the default.
pub fn apply_lengths(material: &mut Material, given: &spec::Material, lengths: DefaultLengths) {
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
    let Some(phong) = material.phong_mut() else { return };
    scale(phong.textures.first_mut(), given.checker.as_ref().is_some_and(|checker| checker.size.is_none()));
    scale(phong.textures.last_mut(), is_unsized(&given.texture));
    scale(phong.emission.as_mut().and_then(|emission| emission.texture.as_mut()), is_unsized(&given.glow));
    if let Some(Bump::Map { texture, .. }) = phong.bump.as_deref_mut() {
        scale(Some(texture), is_unsized(&given.bump));
    }
}

/// Returns true if a material may depend on the coordinates of the object that names it.
pub fn is_textured(material: &Material) -> bool {
    let Surface::Phong(phong) = &material.surface else { return true };
    material.cutout.is_some()
        || !phong.textures.is_empty()
        || phong.bump.is_some()
        || phong.emission.as_ref().is_some_and(|emission| emission.texture.is_some())
}

/// The name that the writer gives to a material.
pub fn name(id: MaterialId) -> String {
    format!("m{}", id.0 + 1)
}

/// The keys of a material. Most that equal their defaults are left out.
pub fn write(material: &Material, scene: &Scene, sidecars: &mut Sidecars) -> io::Result<spec::Material> {
    let Material { surface, interior, cutout, hidden } = material;
    let transmits = material.phong().is_some_and(|phong| phong.transmission().color != Color::ZERO);
    let is_transparent = transmits || scene.is_transparent(material);
    let surface = match surface {
        Surface::Phong(phong) => write_phong(phong, is_transparent, sidecars)?,
        Surface::Layered { top, base } => {
            spec::Material { under: Some(name(*base)), ..write_phong(top, is_transparent, sidecars)? }
        }
        Surface::Principled(_) => return Err(unwritable("a principled material")),
        Surface::Mix(blend) => {
            spec::Material { texture: Some(texture::write_blend(blend)?), ..Default::default() }
        }
    };
    let Interior { ior, absorption, caustics, is_hollow } = interior;
    let absorption =
        absorption.as_ref().filter(|absorption| is_transparent && absorption.color != Color::ONE);
    let alpha = cutout.as_ref().map(|cutout| &cutout.texture).filter(|&alpha| *alpha != Color::ONE.into());
    let Hidden { from_camera, from_reflections, from_lights, from_behind } = *hidden;
    let kinds =
        [(from_camera, RayKind::Eye), (from_reflections, RayKind::Mirrors), (from_lights, RayKind::Lights)];
    let kinds = Vec::from_iter(kinds.into_iter().filter_map(|(is_hidden, kind)| is_hidden.then_some(kind)));
    Ok(spec::Material {
        cutout: alpha.map(|alpha| texture::write(alpha, sidecars)).transpose()?,
        cutoff: cutout.as_ref().map(|cutout| Amount(cutout.cutoff.max(0.0))),
        fade: cutout.as_ref().and_then(|cutout| cutout.blends.then_some(true)),
        one_sided: from_behind.then_some(true),
        caustics: Weight::unless(*caustics, 0.0),
        ior: (is_transparent || surface.mirror.is_some()).then_some(spec::Index(*ior)),
        tint: absorption.map(|absorption| absorption.color.into()),
        tint_distance: absorption.map(|absorption| Positive(absorption.distance)),
        tint_power: absorption.and_then(|absorption| absorption.power).map(Weight),
        hollow: is_hollow.then_some(true),
        hidden: (!kinds.is_empty()).then_some(kinds),
        ..surface
    })
}

fn write_phong(phong: &Phong, is_transparent: bool, sidecars: &mut Sidecars) -> io::Result<spec::Material> {
    let Phong { color, textures, bump, ambient, diffuse, specular, emission, reflection: _, transmission: _ } =
        phong;
    let (reflection, transmission) = (phong.reflection(), phong.transmission());
    let reflects = reflection.color != Color::ZERO;
    let transmits = transmission.color != Color::ZERO;

    let checker = textures.first().and_then(Checker::of).map(|checker| checker.tinted(*color));
    // A recipe holds colors above 1 exactly, so a bright checker is written as one if `texture` is free.
    let checker = checker.filter(|checker| checker.brightest() <= 1.0 || textures.len() > 1);
    let texture = match &textures[usize::from(checker.is_some())..] {
        [] => None,
        [texture] => Some(texture::write(texture, sidecars)?),
        _ => return Err(unwritable("a material with more than one color texture besides a checker")),
    };
    // The key `color` is at most 1, so any excess moves into the weights that multiply it.
    let excess = checker.map_or(color.max_element(), Checker::brightest).max(1.0);
    let blur = |blur: f32| (blur != 0.0).then_some(Amount(blur.abs()));
    let glow = emission.as_ref().and_then(|emission| emission.texture.as_ref());
    Ok(spec::Material {
        color: Some((checker.map_or(*color, |checker| checker.even) / excess).into()),
        checker: checker.map(|checker| spec::Checker {
            color: Some((checker.odd / excess).into()),
            size: Some(Positive(checker.size)),
        }),
        texture,
        glow: glow.map(|glow| texture::write(glow, sidecars)).transpose()?,
        bump: bump.as_ref().map(|bump| texture::write_bump(bump, sidecars)).transpose()?,
        diffuse: Some(Weight(diffuse.weight * excess)),
        ambient: (*ambient != Color::splat(diffuse.weight)).then(|| (ambient * excess).into()),
        brilliance: Weight::unless(diffuse.brilliance, 1.0),
        speckle: Weight::unless(diffuse.speckle, 0.0),
        specular: Some(specular.color.into()),
        shininess: (specular.color != Color::ZERO).then_some(Amount(specular.shininess)),
        highlight: (specular.highlight != Highlight::Phong).then(|| specular.highlight.into()),
        gloss: specular.gloss.map(|gloss| Exactly([gloss.weight, gloss.shininess].map(Weight))),
        metallic: Weight::unless(specular.metallic, 0.0),
        reflect: reflects.then(|| reflection.color.into()),
        mirror: reflection.grazing.map(|grazing| spec::Mirror {
            edge: Some(grazing.color.into()),
            power: grazing.power.map(Weight),
            metallic: Weight::unless(grazing.metallic, 0.0),
            conserve: grazing.conserves_energy.then_some(true),
        }),
        fuzz: blur(reflection.blur).filter(|_| reflects || transmits),
        // A single number would be tinted by `color` on reading.
        transmit: transmits.then(|| Paint::list(transmission.color)),
        filter: Weight::unless(transmission.filter * excess, 0.0),
        frost: blur(transmission.blur).filter(|_| is_transparent),
        fresnel: (reflection.fresnel != transmits).then_some(reflection.fresnel),
        emission: emission.as_ref().map(|emission| emission.color.into()),
        ..spec::Material::default()
    })
}
