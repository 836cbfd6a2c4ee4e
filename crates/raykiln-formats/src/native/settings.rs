//! Reads and writes the `render` table. Key by key, a file overrides those that it includes.

use std::io;

use raykiln_scene::{Antialias, Encoding, Engine, Integrator, Outline, Settings, Size, ToneMap};
use raykiln_spec::{self as spec, Count, Exactly, Fraction, Length, Optics, OutlineChoice, Positive, Weight};

use super::file::{At, File};
use super::unwritable;
use crate::tokens::Result;

pub fn read(files: &[File]) -> Result<Settings> {
    let mut settings = Settings::default();
    let names_integrator =
        |file: &File| file.document.render.as_ref().is_some_and(|it| it.integrator.is_some());
    if super::environment::chosen(files).is_some() && !files.iter().any(names_integrator) {
        settings = settings.with_integrator(Integrator::Path);
    }
    for file in files {
        if let Some(render) = &file.document.render {
            apply(render, &mut settings, file.root().key("render"))?;
        }
    }
    Ok(settings)
}

pub fn apply(render: &spec::Render, settings: &mut Settings, at: At) -> Result<()> {
    let check = |settings: &Settings, key| settings.validate().map_err(|invalid| at.key(key).error(invalid));
    *settings = render.integrator.map_or(*settings, |integrator| settings.with_integrator(integrator.into()));
    settings.size = render.size.map_or(settings.size, |size| Size::new(size.0[0].0, size.0[1].0));
    check(settings, "size")?;
    settings.depth = render.depth.map_or(settings.depth, |depth| depth.0);
    check(settings, "depth")?;
    let noise = render.noise.map(|noise| noise.0 as f32);
    *settings = settings.with_sampling(render.samples.map(|count| count.0), render.adaptive, noise);
    check(settings, "samples")?;
    if let Some(times) = render.oversample {
        at.reject(
            &[("samples", render.samples.is_some()), ("adaptive", render.adaptive.is_some())],
            "cannot be combined with `oversample`",
        )?;
        settings.antialias = Antialias::Subdivide(times.0);
        check(settings, "oversample")?;
    }
    settings.gamma = render.gamma.map_or(settings.gamma, |gamma| gamma.0 as f32);
    check(settings, "gamma")?;
    settings.exposure = render.exposure.map_or(settings.exposure, |stops| stops.0);
    check(settings, "exposure")?;
    settings.denoise = render.denoise.unwrap_or(settings.denoise);
    check(settings, "denoise")?;
    settings.tone_map = render.tone_map.map_or(settings.tone_map, Into::into);
    settings.shadows = render.shadows.unwrap_or(settings.shadows);
    settings.transparent = render.transparent.unwrap_or(settings.transparent);
    settings.encoding = render.encoding.map_or(settings.encoding, Into::into);
    if let Some(choice) = &render.outline {
        settings.outline = read_outline(choice, settings.encoding);
        check(settings, "outline")?;
    }
    settings.seed = render.seed.map_or(settings.seed, |seed| seed.0);
    settings.transport = render.optics.map_or(settings.transport, Optics::transport);
    settings.engine = render.engine.map_or(settings.engine, Into::into);
    Ok(())
}

fn read_outline(choice: &OutlineChoice, encoding: Encoding) -> Option<Outline> {
    let default = Outline::default();
    match choice {
        OutlineChoice::Switch(is_on) => is_on.then_some(default),
        OutlineChoice::Width(width) => Some(Outline { width: Some(width.0 as f32), ..default }),
        OutlineChoice::Given(spec::Outline { width, color, crease }) => Some(Outline {
            width: width.map(|width| width.0 as f32),
            color: color.as_ref().map_or(default.color, |color| color.linear(encoding)),
            crease: crease.map_or(default.crease, |degrees| degrees.0 as f32),
        }),
    }
}

fn write_outline(Outline { width, color, crease }: Outline) -> OutlineChoice {
    OutlineChoice::Given(spec::Outline {
        width: width.map(|width| Positive(spec::widen(width))),
        color: Some(color.into()),
        crease: Some(Length(spec::widen(crease))),
    })
}

pub fn write(settings: &Settings) -> io::Result<spec::Render> {
    let optics = Optics::of(settings.transport)
        .ok_or_else(|| unwritable("a `Transport` other than `FULL`, `TINTED` or `CLASSIC`"))?;
    let (samples, oversample) = match settings.antialias {
        Antialias::Uniform(samples) | Antialias::Adaptive(samples) => (Some(Count(samples)), None),
        Antialias::Subdivide(times) => (None, Some(Count(times))),
    };
    let noise = (settings.noise != Settings::NOISE).then(|| Fraction(spec::widen(settings.noise)));
    let is_adaptive = matches!(settings.antialias, Antialias::Adaptive(_));
    Ok(spec::Render {
        size: Some(Exactly([settings.size.width, settings.size.height].map(Count))),
        integrator: (settings.integrator != Integrator::Whitted).then(|| settings.integrator.into()),
        samples,
        // A noise target would otherwise imply adaptive sampling.
        adaptive: (is_adaptive || (noise.is_some() && samples.is_some())).then_some(is_adaptive),
        noise,
        denoise: settings.denoise.then_some(true),
        oversample,
        depth: Some(Count(settings.depth)),
        shadows: (!settings.shadows).then_some(false),
        transparent: settings.transparent.then_some(true),
        outline: settings.outline.map(write_outline),
        exposure: (settings.exposure != 0.0).then_some(Weight(settings.exposure)),
        tone_map: (settings.tone_map != ToneMap::None).then(|| settings.tone_map.into()),
        encoding: (settings.encoding != Encoding::Srgb).then(|| settings.encoding.into()),
        gamma: (settings.gamma != 1.0).then(|| Positive(spec::widen(settings.gamma))),
        optics: (optics != Optics::Full).then_some(optics),
        engine: (settings.engine != Engine::Trace).then(|| settings.engine.into()),
        seed: (settings.seed != 0).then_some(Count(settings.seed)),
    })
}
