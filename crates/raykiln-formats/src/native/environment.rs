//! Reads `world.environment`. It is written as the dome and the sun that it stands for.

use glam::DVec3;
use raykiln_decode::Layer;
use raykiln_scene::{Daylight, Encoding, Environment, Surroundings};
use raykiln_spec::{self as spec, EnvironmentChoice, did_you_mean};

use super::file::{At, File};
use super::shape::direction;
use crate::journal::Journal;
use crate::tokens::Result;

/// The last environment in the files, and the file that has it.
pub fn chosen(files: &[File]) -> Option<(&File, &EnvironmentChoice)> {
    files.iter().rev().find_map(|file| Some((file, file.document.world.as_ref()?.environment.as_ref()?)))
}

pub fn read(
    files: &[File],
    up: DVec3,
    encoding: Encoding,
    journal: &mut Journal,
) -> Result<Option<Environment>> {
    let Some((file, choice)) = chosen(files) else { return Ok(None) };
    let given = match choice {
        EnvironmentChoice::Named(name) => &spec::Environment { source: name.clone(), ..Default::default() },
        EnvironmentChoice::Given(given) => given,
    };
    let root = file.root();
    let world = root.key("world");
    let at = world.key("environment");
    let up = direction(given.up, up, at.key("up"))?;
    let surroundings = match given.source.as_str() {
        "studio" => Surroundings::Studio,
        "daylight" => Surroundings::Daylight(read_daylight(given, up, at)?),
        name if name.contains('.') => {
            let image = journal.image(&file.beside(name), Layer::Color, |_| None);
            Surroundings::Map(image.map_err(|cause| at.key("source").error(cause))?, encoding)
        }
        name => {
            let hint = did_you_mean(name, ["studio", "daylight"]);
            return Err(at
                .key("source")
                .error(format_args!("expected `studio`, `daylight` or an image file{hint}")));
        }
    };
    if !matches!(surroundings, Surroundings::Daylight(_)) {
        let keys = [("sun", given.sun.is_some()), ("haze", given.haze.is_some())];
        at.reject(&[angle_keys(given), keys].concat(), "is only for \"daylight\"")?;
    }
    Ok(Some(Environment {
        surroundings,
        up,
        rotation: given.rotation.map_or(0.0, |degrees| degrees.0),
        intensity: given.intensity.map_or(1.0, |factor| factor.0),
    }))
}

fn read_daylight(given: &spec::Environment, up: DVec3, at: At) -> Result<Daylight> {
    let default = Daylight::default();
    let haze = given.haze.map_or(default.haze, |haze| haze.0 as f32);
    if given.sun.is_some() {
        at.reject(&angle_keys(given), "cannot be combined with `sun`")?;
        let [elevation, azimuth] = Environment::angles(direction(given.sun, up, at.key("sun"))?, up);
        // The margin allows for rounding in a horizontal direction.
        at.reject(
            &[("sun", elevation < -1e-9)],
            "points toward the sun, which must not be below the horizon",
        )?;
        return Ok(Daylight { elevation, azimuth: Some(azimuth), haze });
    }
    let elevation = given.elevation.map_or(default.elevation, |degrees| degrees.0);
    at.reject(&[("elevation", !(0.0..=90.0).contains(&elevation))], "must be from 0 to 90 degrees")?;
    Ok(Daylight { elevation, azimuth: given.azimuth.map(|degrees| degrees.0), haze })
}

fn angle_keys(given: &spec::Environment) -> [(&'static str, bool); 2] {
    [("elevation", given.elevation.is_some()), ("azimuth", given.azimuth.is_some())]
}
