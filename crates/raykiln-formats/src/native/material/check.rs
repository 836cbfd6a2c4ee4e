//! Rejects the keys of a material that are out of range, belong to the other model or would have no effect.

use glam::Vec4;
use raykiln_scene::{Encoding, Preset, Principled};
use raykiln_spec::{self as spec, BaseColor, Paint, TextureChoice, did_you_mean};

use crate::native::file::At;
use crate::tokens::Result;

/// Reads the key `color` of the table `at`, as linear RGB and alpha. It must not amplify light.
pub fn base_color(given: Option<&BaseColor>, encoding: Encoding, at: At) -> Result<Option<Vec4>> {
    let color = given.map(|color| color.rgba(encoding));
    check_brightness(color.map(Vec4::max_element), at).map(|()| color)
}

fn check_brightness(brightest: Option<f32>, at: At) -> Result<()> {
    at.reject(&[("color", brightest > Some(1.0))], "must be from 0 to 1 in each channel")
}

pub fn check(given: &spec::Material, encoding: Encoding, at: At) -> Result<()> {
    let odd = given.checker.as_ref().and_then(|checker| checker.color.as_ref());
    check_brightness(odd.map(|paint| paint.linear(encoding).max_element()), at.key("checker"))?;
    if given.is_principled() { check_principled(given, at) } else { check_phong(given, at) }
}

fn check_phong(given: &spec::Material, at: At) -> Result<()> {
    let reason = "is only for a principled material; add a `roughness`";
    at.reject(&[("transmission", given.transmission.is_some())], &format!("{reason}, or use `transmit`"))?;
    at.reject(
        &[("specular_color", given.specular_color.is_some())],
        &format!("{reason}, or use `specular`"),
    )?;
    let principled_keys = [
        ("thin", given.thin.is_some()),
        ("clearcoat", given.clearcoat.is_some()),
        ("clearcoat_roughness", given.clearcoat_roughness.is_some()),
        ("maps", given.maps.is_some()),
    ];
    at.reject(&principled_keys, reason)?;
    if given.transmit.is_none() && given.filter.is_none() && !may_have_gaps(given) {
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

fn check_principled(given: &spec::Material, at: At) -> Result<()> {
    let find = |name: &str| {
        Preset::named(name).ok_or_else(|| {
            let names = Preset::NAMED.map(|(name, _)| name);
            let mut hint = did_you_mean(name, names);
            if hint.is_empty() {
                hint = format!("; expected one of {}", names.join(", "));
            }
            at.key("preset").error(format_args!("there is no preset `{name}`{hint}"))
        })
    };
    let preset = given.preset.as_deref().map(find).transpose()?.map(Principled::from);
    let phong_keys = [
        ("diffuse", given.diffuse.is_some(), "use a darker `color`"),
        ("ambient", given.ambient.is_some(), "use `maps.occlusion` or the world's `ambient`"),
        ("brilliance", given.brilliance.is_some(), "use `roughness`"),
        ("speckle", given.speckle.is_some(), "use a `bump`"),
        ("shininess", given.shininess.is_some(), "use `roughness`"),
        ("highlight", given.highlight.is_some(), "use `roughness`"),
        ("gloss", given.gloss.is_some(), "use `clearcoat`"),
        ("reflect", given.reflect.is_some(), "use `metallic` or `specular`"),
        ("mirror", given.mirror.is_some(), "use `metallic` or `specular`"),
        ("fuzz", given.fuzz.is_some(), "use `roughness`"),
        ("fresnel", given.fresnel.is_some(), "use `ior`"),
        ("transmit", given.transmit.is_some(), "use `transmission`"),
        ("filter", given.filter.is_some(), "use `transmission`"),
        ("frost", given.frost.is_some(), "use `roughness`"),
        ("under", given.under.is_some(), "use `clearcoat`"),
    ];
    let cause = if given.preset.is_some() { "preset" } else { "roughness" };
    if let Some((key, _, advice)) = phong_keys.into_iter().find(|entry| entry.1) {
        return Err(at.key(key).error(format_args!(
            "`{key}` is only for a Phong material, and `{cause}` makes this one principled; {advice}"
        )));
    }
    let is_blend = matches!(&given.texture, Some(TextureChoice::Given(keys)) if keys.blend.is_some());
    at.reject(
        &[(cause, is_blend)],
        "has no effect with a `blend`; give it to the materials that are blended",
    )?;

    let specular = match given.specular {
        Some(Paint::Gray(level)) => Some(level),
        Some(_) => {
            return Err(at
                .key("specular")
                .error("`specular` is a number in a principled material; use `specular_color`"));
        }
        None => None,
    };
    let fractions = [("specular", specular), ("metallic", given.metallic)];
    at.reject(
        &fractions.map(|(key, value)| (key, value.is_some_and(|value| !(0.0..=1.0).contains(&value.0)))),
        "must be from 0 to 1 in a principled material",
    )?;

    let maps = given.maps.as_deref();
    let transmits = given.transmission.is_some()
        || maps.is_some_and(|maps| maps.transmission.is_some())
        || preset.is_some_and(|preset| preset.transmission > 0.0);
    let is_opaque = !transmits && !may_have_gaps(given);
    at.reject(&[("tint", given.tint.is_some() && is_opaque)], "has no effect without `transmission`")?;
    let has_coat = given.clearcoat.is_some() || maps.is_some_and(|maps| maps.clearcoat.is_some());
    at.reject(
        &[("clearcoat_roughness", given.clearcoat_roughness.is_some() && !has_coat)],
        "has no effect without `clearcoat`",
    )
}

/// Returns true if alpha blending or a recipe may let light into the interior.
fn may_have_gaps(given: &spec::Material) -> bool {
    given.fade == Some(true)
        || matches!(&given.texture, Some(TextureChoice::Given(keys)) if keys.pigment.is_some() || keys.blend.is_some())
}
