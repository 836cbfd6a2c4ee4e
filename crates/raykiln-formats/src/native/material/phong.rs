//! Reads and writes the keys of Phong's model.

use std::io;

use raykiln_scene::{
    Color, Diffuse, Encoding, Gloss, Grazing, Highlight, Phong, Reflection, Specular, Transmission,
};
use raykiln_spec::{self as spec, Amount, Exactly, Paint, Weight, weight_or};

use super::base;
use super::resources::Resources;
use crate::native::sidecars::Sidecars;

pub fn read(given: &spec::Material, resources: Resources, color: Option<Color>, encoding: Encoding) -> Phong {
    let default = Phong::default();
    let linear =
        |paint: &Option<Paint>, default| paint.as_ref().map_or(default, |paint| paint.linear(encoding));
    let reflect = linear(&given.reflect, Color::ZERO);
    let transmit = linear(&given.transmit, Color::ZERO);
    let diffuse = weight_or(given.diffuse, (1.0 - reflect.max_element() - transmit.max_element()).max(0.0));
    let transmit_tint =
        color.filter(|_| matches!(given.transmit, Some(Paint::Gray(_)))).unwrap_or(Color::ONE);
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
    Phong {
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
        reflection: reflection.boxed(),
        transmission: transmission.boxed(),
        ..base::read(given, resources, color, default.color, encoding)
    }
}

pub fn write(phong: &Phong, is_transparent: bool, sidecars: &mut Sidecars) -> io::Result<spec::Material> {
    let Phong { ambient, diffuse, specular, .. } = phong;
    let (reflection, transmission) = (phong.reflection(), phong.transmission());
    let reflects = reflection.color != Color::ZERO;
    let transmits = transmission.color != Color::ZERO;
    // Any excess of the base color moves into the weights that multiply it.
    let (keys, excess) = base::write(phong, sidecars)?;
    let blur = |blur: f32| (blur != 0.0).then_some(Amount(blur.abs()));
    Ok(spec::Material {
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
        ..keys
    })
}
