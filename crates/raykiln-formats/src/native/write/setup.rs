//! All but the objects. A key is null where its default will do, and is then left out.

use glam::DVec3;
use raykiln_scene::*;
use serde_json::{Value, json};

use super::{channels, color, vector, weight};
use crate::native::spec;

/// Drops the last digits, which are only the rounding of what was worked out from a file's own numbers.
fn tidy(number: f64, magnitude: f64) -> f64 {
    let digits = 13.0 - (magnitude.log10() - number.abs().log10()).floor().max(0.0);
    if digits < 0.0 || number == 0.0 {
        0.0
    } else {
        format!("{number:.*e}", digits as usize).parse().unwrap_or(number)
    }
}

fn tidy_vector(it: DVec3, magnitude: f64) -> Value {
    vector(it.map(|number| tidy(number, magnitude)))
}

pub fn camera(camera: &Camera, size: Size) -> Value {
    let Camera { position, forward, up, .. } = *camera;
    let (right, fit) = match camera.framing {
        Framing::OuterPixels => (camera.right, Some("pixel-centers")),
        _ => {
            let right = camera.frame(size)[0];
            (right, ((right.length() / up.length() / size.aspect() - 1.0).abs() > 1e-12).then_some("stretch"))
        }
    };
    let is_orthographic = camera.projection == Projection::Orthographic;
    let gives_the_axes = |hint: &DVec3| {
        Camera::is_usable_up(forward, *hint)
            && Camera::axes(forward, *hint)
                .iter()
                .zip([right, up])
                .all(|(axis, side)| axis.abs_diff_eq(side.normalize(), 1e-12))
    };
    let hint =
        [DVec3::Y, DVec3::Z, up.normalize()].into_iter().find(gives_the_axes).filter(|_| fit.is_none());
    let fov = 2.0 * (up.length() / forward.length()).atan().to_degrees();
    json!({
        "from": vector(position),
        "at": hint.map(|_| tidy_vector(position + forward, forward.length())),
        "up": hint.filter(|&hint| hint != DVec3::Y).map(|hint| tidy_vector(hint, 1.0)),
        "fov": hint.filter(|_| !is_orthographic).map(|_| tidy(fov, fov)),
        "height": hint.filter(|_| is_orthographic).map(|_| tidy(2.0 * up.length(), 0.0)),
        "frame": hint.is_none().then(|| [forward, right, up].map(|it| tidy_vector(it, it.length()))),
        "fit": fit,
        "projection": is_orthographic.then_some("orthographic"),
        "aperture": (camera.lens_radius > 0.0).then_some(2.0 * camera.lens_radius),
    })
}

pub fn render(settings: &Settings) -> Value {
    let (samples, oversample) = match settings.antialias {
        Antialias::Uniform(samples) | Antialias::Adaptive(samples) => (Some(samples), None),
        Antialias::Subdivide(times) => (None, Some(times)),
    };
    json!({
        "size": [settings.size.width, settings.size.height],
        "samples": samples,
        "adaptive": matches!(settings.antialias, Antialias::Adaptive(_)).then_some(true),
        "oversample": oversample,
        "depth": settings.depth,
        "shadows": (!settings.shadows).then_some(false),
        "transparent": settings.transparent.then_some(true),
        "encoding": (settings.encoding == Encoding::Linear).then_some("linear"),
        "optics": (settings.optics == Optics::Classic).then_some("classic"),
        "engine": (settings.engine == Engine::Raster).then_some("raster"),
    "seed": (settings.seed != 0).then_some(settings.seed),
    })
}

pub fn world(world: &World) -> Value {
    let Sky { zenith, horizon, ground, up } = world.sky;
    let gradient = json!({ "zenith": color(zenith), "horizon": color(horizon), "ground": color(ground), "up": vector(up) });
    json!({
        "sky": if world.sky.is_plain() { color(horizon) } else { gradient },
        "ambient": color(world.ambient),
        "occlusion": (world.occlusion > 0.0).then_some(world.occlusion),
        "ior": (world.ior != 1.0).then_some(weight(world.ior)),
    })
}

pub fn light(light: &Light) -> Value {
    let (center, radius, edges) = match light.emitter {
        Emitter::Sphere { center, radius } => (center, (radius > 0.0).then_some(radius), None),
        Emitter::Rectangle { center, edges } => (center, None, Some(edges.map(vector))),
        Emitter::Distant { direction, spread } => {
            let spread = (spread > 0.0).then_some(spread);
            return json!({ "direction": vector(direction), "spread": spread, "color": color(light.color) });
        }
    };
    let Falloff { constant, linear, quadratic } = light.falloff;
    json!({
        "position": vector(center),
        "radius": radius,
        "edges": edges,
        "direction": light.spot.map(|spot| vector(spot.direction)),
        "angle": light.spot.map(|spot| spot.outer),
        "softness": light.spot.map(|spot| tidy(1.0 - spot.inner / spot.outer, 1.0)),
        "color": color(light.color),
        "falloff": (light.falloff != Falloff::NONE).then(|| [constant, linear, quadratic].map(|it| tidy(it, 0.0))),
    })
}

pub fn material(material: &Material, textures: &[Value]) -> Value {
    let texture = |id: TextureId| textures[id.0 as usize].clone();
    let bump = material.bump.map(|bump| {
        let mut table = texture(bump.texture);
        (table["kind"], table["strength"]) =
            (json!(spec::BumpKind::from(bump.kind)), weight(bump.strength).into());
        table
    });
    let (is_clear, reflects) = (material.is_clear(), material.reflect != Color::ZERO);
    // A native body colour stops at 1, so any excess moves to the weights that multiply it.
    let excess =
        material.checker.map_or(material.color, |it| it.color.max(material.color)).max_element().max(1.0);
    let is_tinted = is_clear && material.tint != Color::ONE;
    json!({
        "color": color(material.color / excess),
        "checker": material.checker.map(|it| json!({ "color": color(it.color / excess), "size": it.size })),
        "texture": material.texture.map(texture),
        "glow": material.glow.map(texture),
        "bump": bump,
        "cutout": material.cutout.map(texture),
        "diffuse": weight(material.diffuse * excess),
        "ambient": (material.ambient != material.diffuse).then_some(weight(material.ambient * excess)),
        "specular": color(material.specular),
        "shininess": (material.specular != Color::ZERO).then_some(weight(material.shininess)),
        "highlight": (material.highlight == Highlight::Blinn).then_some("blinn"),
        "reflect": reflects.then(|| color(material.reflect)),
        "fuzz": ((reflects || is_clear) && material.fuzz != 0.0).then_some(weight(material.fuzz.abs())),
        "transmit": is_clear.then(|| channels(material.transmit)),
        "ior": is_clear.then_some(weight(material.ior)),
        "frost": (is_clear && material.frost != 0.0).then_some(weight(material.frost.abs())),
        "fresnel": (material.fresnel != is_clear).then_some(material.fresnel),
        "tint": is_tinted.then(|| color(material.tint)),
        "tint_distance": is_tinted.then_some(material.tint_distance),
        "emission": (material.emission != Color::ZERO || material.glow.is_some()).then(|| color(material.emission)),
    })
}
