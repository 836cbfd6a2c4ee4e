//! Textures.

use std::io;

use glam::{DAffine3, Vec2};
use raykiln_scene::{Pattern, Texture};
use serde_json::{Value, json};

use super::sidecars::Sidecars;
use super::{color, matrix_rows, weight};
use crate::native::spec;

pub fn texture(Texture { pattern, transform }: &Texture, sidecars: &mut Sidecars) -> io::Result<Value> {
    let mut table = match pattern {
        Pattern::Image(map) => json!({
            "image": sidecars.add_picture(&map.image)?,
            "mapping": spec::Mapping::from(map.mapping),
            "fit": if map.is_stretched { "stretch" } else { "tile" },
            "repeat": (map.repeat != Vec2::ONE).then(|| map.repeat.to_array().map(weight)),
            "wrap": map.wrap.map(spec::Wrap::from),
            "encoding": spec::Encoding::from(map.encoding),
        }),
        Pattern::Solid(solid) => json!({
            "pattern": spec::Grain::from(solid.grain),
            "turbulence": weight(solid.turbulence),
            "colors": Value::from_iter(solid.ramp.iter().map(|stop| color(stop.1))),
            "stops": Value::from_iter(solid.ramp.iter().map(|stop| weight(stop.0))),
        }),
    };
    table["matrix"] = json!((*transform != DAffine3::IDENTITY).then(|| matrix_rows(transform)));
    Ok(table)
}
