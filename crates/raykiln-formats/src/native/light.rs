//! Reads and writes lights.

use glam::DVec3;
use raykiln_scene::{Color, Emitter, Encoding, Falloff, Light, Shadow, Spot, limits};
use raykiln_spec::{self as spec, Amount, Angle, Count, Exactly, Fraction, Length, Weight};

use super::file::{At, File};
use super::shape::direction;
use super::{keyframes, rounded};
use crate::tokens::Result;

/// Each light, with its file and its index in that file.
pub fn listed(files: &[File]) -> impl Iterator<Item = (&File, usize, &spec::Light)> {
    files.iter().flat_map(|file| {
        file.document.light.iter().flatten().enumerate().map(move |(index, light)| (file, index, light))
    })
}

/// Returns the lights that the files list, and then the `suns` of environments.
pub fn read(files: &[File], suns: &[Light], encoding: Encoding, frame: u32) -> Result<Vec<Light>> {
    let read = |(file, index, given): (&File, _, _)| {
        let (given, color) = keyframes::light(given, encoding, frame);
        read_one(&given, color, file.root().key("light").index(index))
    };
    listed(files).map(read).chain(suns.iter().copied().map(Ok)).collect()
}

fn read_one(given: &spec::Light, color: Color, at: At) -> Result<Light> {
    let in_range = given.shadow_rays.is_none_or(|count| (1..=limits::SHADOW_RAYS.into()).contains(&count.0));
    at.reject(&[("shadow_rays", !in_range)], &format!("must be from 1 to {}", limits::SHADOW_RAYS))?;
    let shadow = match given.shadow_rays {
        _ if given.fill == Some(true) => Shadow::Fill,
        Some(count) => Shadow::Probed(count.0 as u16),
        None => Shadow::Sampled,
    };
    Ok(Light { shadow, ..read_source(given, color, at)? })
}

fn read_source(given: &spec::Light, color: Color, at: At) -> Result<Light> {
    let shape_keys = [
        ("angle", given.angle.is_some()),
        ("softness", given.softness.is_some()),
        ("tightness", given.tightness.is_some()),
    ];
    let Some(center) = given.position.map(DVec3::from) else {
        let keys = [
            ("at", given.at.is_some()),
            ("radius", given.radius.is_some()),
            ("edges", given.edges.is_some()),
        ];
        at.reject(
            &[&keys[..], &shape_keys, &[("falloff", given.falloff.is_some())]].concat(),
            "needs a `position`",
        )?;
        given.direction.ok_or_else(|| at.error("a light needs a `position` or a `direction`"))?;
        let spread = given.spread.map_or(0.0, |spread| spread.0);
        at.reject(&[("spread", spread > 90.0)], "must be at most 90 degrees")?;
        return Ok(Light::new(
            Emitter::Distant {
                direction: direction(given.direction, DVec3::ZERO, at.key("direction"))?,
                spread,
            },
            color,
        ));
    };
    at.reject(&[("spread", given.spread.is_some())], "is only for a light with no `position`; use `radius`")?;
    at.reject(&[("radius", given.radius.and(given.edges).is_some())], "cannot be combined with `edges`")?;
    at.reject(&[("at", given.at.and(given.direction).is_some())], "cannot be combined with `direction`")?;
    let mut emitter = match given.edges {
        Some(edges) => Emitter::Rectangle { center, edges: edges.0.map(DVec3::from) },
        None => Emitter::Sphere { center, radius: given.radius.map_or(0.0, |radius| radius.0) },
    };
    let mut spot = None;
    if given.at.or(given.direction).is_some() || given.parallel == Some(true) {
        let toward = given.at.map_or(DVec3::ZERO, |target| DVec3::from(target) - center);
        let direction =
            direction(given.direction, toward, at.key(if given.at.is_some() { "at" } else { "direction" }))?;
        if given.parallel == Some(true) {
            at.reject(
                &[("radius", given.radius.is_some()), ("edges", given.edges.is_some())],
                "cannot be combined with `parallel`",
            )?;
            emitter = Emitter::Parallel { position: center, direction };
        } else {
            let outer = given.angle.map_or(30.0, |angle| angle.0);
            let inner = outer * (1.0 - given.softness.map_or(0.25, |softness| softness.0));
            spot = Some(Spot { direction, inner, outer, tightness: spec::weight_or(given.tightness, 0.0) });
        }
    }
    if spot.is_none() {
        at.reject(&shape_keys, "is only for a spot light, which needs `at` or `direction`")?;
    }
    let terms = given.falloff.map(|terms| terms.0.map(|term| term.0));
    let power = given.falloff_power.map_or(2.0, |power| power.0);
    let falloff = terms.map_or(Falloff::NONE, |[constant, linear, quadratic]| Falloff {
        constant,
        linear,
        quadratic,
        power,
    });
    Ok(Light { falloff, spot, ..Light::new(emitter, color) })
}

pub fn write(light: &Light) -> spec::Light {
    let mut keys = spec::Light { color: Some(light.color.into()), ..spec::Light::default() };
    match light.emitter {
        Emitter::Sphere { center, radius } => {
            keys.position = Some(center.into());
            keys.radius = (radius > 0.0).then_some(Length(radius));
        }
        Emitter::Rectangle { center, edges } => {
            keys.position = Some(center.into());
            keys.edges = Some(Exactly(edges.map(Into::into)));
        }
        Emitter::Parallel { position, direction } => {
            keys.position = Some(position.into());
            keys.direction = Some(direction.into());
            keys.parallel = Some(true);
        }
        Emitter::Distant { direction, spread } => {
            keys.direction = Some(direction.into());
            keys.spread = (spread > 0.0).then_some(Length(spread));
        }
    }
    if let Some(spot) = light.spot.filter(|_| keys.direction.is_none()) {
        keys.direction = Some(spot.direction.into());
        keys.angle = Some(Angle(spot.outer.clamp(1e-9, 179.999)));
        keys.softness = Some(Fraction(rounded(1.0 - spot.inner / spot.outer.max(1e-9), 1.0)));
        keys.tightness = Weight::unless(spot.tightness, 0.0);
    }
    if light.falloff != Falloff::NONE && keys.position.is_some() {
        let Falloff { constant, linear, quadratic, power } = light.falloff;
        keys.falloff = Some(Exactly([constant, linear, quadratic].map(|term| Length(rounded(term, 0.0)))));
        keys.falloff_power = (power != 2.0).then_some(Amount(power));
    }
    match light.shadow {
        Shadow::Sampled => {}
        Shadow::Probed(count) => keys.shadow_rays = Some(Count(count.into())),
        Shadow::Fill => keys.fill = Some(true),
    }
    keys
}
