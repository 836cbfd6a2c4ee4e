//! Reads and writes the `world` table. Key by key, a file overrides those that it includes.

use std::io;

use glam::DVec3;
use raykiln_scene::{Color, Encoding, Fog, Ground, Lighting, Settings, Sky, World};
use raykiln_spec::{self as spec, Length, Number, Positive, Weight};

use super::file::{At, File};
use super::shape::direction;
use super::sidecars::Sidecars;
use super::texture::{self, TextureReader};
use crate::tokens::Result;

const SKY: Sky = Sky {
    zenith: Color::new(0.22, 0.36, 0.62),
    horizon: Color::new(0.72, 0.78, 0.86),
    ground: Color::new(0.2, 0.23, 0.3),
    up: DVec3::Y,
    opacity: 0.0,
};

pub fn default_world(up: DVec3) -> World {
    World { sky: Sky { up, ..SKY }, ambient: Color::splat(0.2), ..World::default() }
}

/// Returns true if a table has any key that replaces the studio.
pub fn sets_surroundings(world: &spec::World) -> bool {
    let spec::World {
        environment,
        sky,
        sky_opacity,
        dome,
        fog,
        ambient,
        occlusion,
        ior,
        background: _,
        floor: _,
        depth_cue: _,
    } = world;
    [
        environment.is_some(),
        sky.is_some(),
        sky_opacity.is_some(),
        dome.is_some(),
        fog.is_some(),
        ambient.is_some(),
        occlusion.is_some(),
        ior.is_some(),
    ]
    .contains(&true)
}

/// `lighting` is that of the scene's environment, if it has one. It replaces the `default` world.
pub fn read(
    files: &[File],
    default: World,
    up: DVec3,
    lighting: Option<&Lighting>,
    reader: &mut TextureReader,
) -> Result<World> {
    let encoding = reader.encoding;
    let mut world = lighting.map_or(default, |it| World::plain(Color::ZERO, it.ambient));
    let mut opacity = 0.0;
    let linear =
        |paint: &Option<spec::Paint>, default| paint.as_ref().map_or(default, |paint| paint.linear(encoding));
    for file in files {
        let Some(given) = &file.document.world else { continue };
        let root = file.root();
        let at = root.key("world");
        at.reject(
            &[("sky", given.sky.is_some() && given.environment.is_some())],
            "is hidden by `environment`; for another background, use `background`",
        )?;
        if let Some(dome) = &given.dome {
            world.dome = dome
                .iter()
                .enumerate()
                .map(|(index, layer)| reader.color(layer, at.key("dome").index(index)))
                .collect::<Result<_>>()?;
        }
        if let Some(fogs) = &given.fog {
            world.fogs = fogs
                .iter()
                .enumerate()
                .map(|(index, fog)| read_fog(fog, up, encoding, at.key("fog").index(index)))
                .collect::<Result<_>>()?;
        }
        opacity = given.sky_opacity.map_or(opacity, |opacity| opacity.0 as f32);
        world.background = given.background.as_ref().map(|paint| paint.linear(encoding)).or(world.background);
        world.ambient = linear(&given.ambient, world.ambient);
        world.occlusion = given.occlusion.map_or(world.occlusion, |distance| distance.0);
        world.ior = given.ior.map_or(world.ior, |index| index.0);
        world.sky = match &given.sky {
            None => world.sky,
            Some(spec::Sky::Named(paint) | spec::Sky::Gray(paint) | spec::Sky::Channels(paint)) => {
                Sky::plain(paint.linear(encoding))
            }
            Some(spec::Sky::Gradient(sky)) => {
                let up = direction(sky.up, up, at.key("sky").key("up"))?;
                let horizon = linear(&sky.horizon, SKY.horizon);
                Sky {
                    zenith: linear(&sky.zenith, SKY.zenith),
                    horizon,
                    ground: linear(&sky.ground, horizon),
                    up,
                    opacity,
                }
            }
        };
    }
    world.sky.opacity = opacity;
    world.dome.splice(..0, lighting.map(|lighting| lighting.map.clone()));
    Ok(world)
}

fn read_fog(given: &spec::Fog, up: DVec3, encoding: Encoding, at: At) -> Result<Fog> {
    at.reject(&[("level", given.level.is_some() && given.thickness.is_none())], "needs a `thickness`")?;
    let up = direction(given.up, up, at.key("up"))?;
    let level = given.level.map_or(0.0, |level| level.0);
    Ok(Fog {
        color: given.color.as_ref().map_or(Color::ONE, |paint| paint.linear(encoding)),
        distance: given.distance.map_or(10.0, |distance| distance.0),
        filter: spec::weight_or(given.filter, 0.0),
        transmit: spec::weight_or(given.transmit, 0.0),
        swirl: given.swirl.map(|turbulence| (turbulence, spec::weight_or(given.thinning, 0.5))),
        ground: given.thickness.map(|thickness| Ground { up, level, thickness: thickness.0 }),
    })
}

pub fn write(world: &World, settings: &Settings, sidecars: &mut Sidecars) -> io::Result<spec::World> {
    let Sky { zenith, horizon, ground, up, opacity } = world.sky;
    let [zenith, horizon, ground] = [zenith, horizon, ground].map(|color| Some(color.into()));
    let sky = if world.sky.is_plain() {
        horizon.map(spec::Sky::Channels)
    } else {
        Some(spec::Sky::Gradient(spec::Gradient { zenith, horizon, ground, up: Some(up.into()) }))
    };
    let dome =
        world.dome.iter().map(|layer| texture::write(layer, sidecars)).collect::<io::Result<Vec<_>>>()?;
    Ok(spec::World {
        environment: None,
        background: world.background.map(Into::into),
        // A floor is written as the plane that it stands for.
        floor: None,
        depth_cue: world
            .depth_cue
            .map(|cue| spec::DepthCue::Strength(spec::Fraction(spec::widen(cue.strength)))),
        sky,
        sky_opacity: (opacity != 0.0).then(|| spec::Fraction(spec::widen(opacity))),
        dome: (!dome.is_empty()).then_some(dome),
        fog: (!world.fogs.is_empty()).then(|| world.fogs.iter().map(write_fog).collect()),
        ambient: Some(world.ambient.into()),
        occlusion: Some(Length(world.occlusion_with(settings))).filter(|range| range.0 > 0.0),
        ior: (world.ior != 1.0).then_some(spec::Index(world.ior)),
    })
}

fn write_fog(fog: &Fog) -> spec::Fog {
    spec::Fog {
        color: Some(fog.color.into()),
        distance: Some(Positive(fog.distance)),
        filter: Weight::unless(fog.filter, 0.0),
        transmit: Weight::unless(fog.transmit, 0.0),
        swirl: fog.swirl.map(|(turbulence, _)| turbulence),
        thinning: fog.swirl.map(|(_, thinning)| Weight(thinning)),
        thickness: fog.ground.map(|ground| Positive(ground.thickness)),
        level: fog.ground.map(|ground| Number(ground.level)),
        up: fog.ground.map(|ground| ground.up.into()),
    }
}
