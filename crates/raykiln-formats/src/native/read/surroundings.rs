//! The `render` and `world` tables. Key by key, a file overrides those that it includes.

use glam::DVec3;
use raykiln_scene::{Antialias, Color, Encoding, Settings, Size, Sky, World};

use super::shape::direction;
use crate::native::file::{At, File};
use crate::native::spec;
use crate::tokens::Result;

const SKY: Sky = Sky {
    zenith: Color::new(0.22, 0.36, 0.62),
    horizon: Color::new(0.72, 0.78, 0.86),
    ground: Color::new(0.2, 0.23, 0.3),
    up: DVec3::Y,
};

pub fn settings(files: &[File]) -> Result<Settings> {
    let mut settings = Settings::default();
    for file in files {
        if let Some(render) = &file.document.render {
            apply(render, &mut settings, file.root().key("render"))?;
        }
    }
    Ok(settings)
}

fn apply(render: &spec::Render, settings: &mut Settings, at: At) -> Result<()> {
    let check = |settings: &Settings, key| settings.validate().map_err(|invalid| at.key(key).error(invalid));
    settings.size = render.size.map_or(settings.size, |size| Size::new(size.0[0].0, size.0[1].0));
    check(settings, "size")?;
    settings.depth = render.depth.map_or(settings.depth, |depth| depth.0);
    check(settings, "depth")?;
    settings.antialias = settings.antialias.overridden(render.samples.map(|it| it.0), render.adaptive);
    check(settings, "samples")?;
    if let Some(times) = render.oversample {
        at.refuse(
            &[("samples", render.samples.is_some()), ("adaptive", render.adaptive.is_some())],
            "cannot go with `oversample`",
        )?;
        settings.antialias = Antialias::Subdivide(times.0);
        check(settings, "oversample")?;
    }
    settings.shadows = render.shadows.unwrap_or(settings.shadows);
    settings.transparent = render.transparent.unwrap_or(settings.transparent);
    settings.seed = render.seed.map_or(settings.seed, |seed| seed.0);
    settings.encoding = render.encoding.map_or(settings.encoding, Into::into);
    settings.optics = render.optics.map_or(settings.optics, Into::into);
    settings.engine = render.engine.map_or(settings.engine, Into::into);
    Ok(())
}

pub fn default_world(up: DVec3) -> World {
    World { sky: Sky { up, ..SKY }, ambient: Color::splat(0.2), occlusion: 0.0, ior: 1.0 }
}

pub fn world(files: &[File], up: DVec3, encoding: Encoding) -> Result<World> {
    let mut world = default_world(up);
    let light =
        |paint: &Option<spec::Paint>, default| paint.as_ref().map_or(default, |paint| paint.light(encoding));
    for file in files {
        let Some(given) = &file.document.world else { continue };
        world.ambient = light(&given.ambient, world.ambient);
        world.occlusion = given.occlusion.map_or(world.occlusion, |distance| distance.0);
        world.ior = given.ior.map_or(world.ior, |index| index.0);
        world.sky = match &given.sky {
            None => world.sky,
            Some(spec::Sky::Named(paint) | spec::Sky::Grey(paint) | spec::Sky::Channels(paint)) => {
                Sky::plain(paint.light(encoding))
            }
            Some(spec::Sky::Gradient(sky)) => {
                let (up, horizon) = (
                    direction(sky.up, up, file.root().key("world").key("sky").key("up"))?,
                    light(&sky.horizon, SKY.horizon),
                );
                Sky {
                    zenith: light(&sky.zenith, SKY.zenith),
                    horizon,
                    ground: light(&sky.ground, horizon),
                    up,
                }
            }
        };
    }
    Ok(world)
}
