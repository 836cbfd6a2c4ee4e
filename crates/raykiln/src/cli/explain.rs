//! `raykiln explain`, and the text that a click in the window prints too.

use std::fmt::Write;

use raykiln::glam::{DVec3, Vec2, Vec3};
use raykiln::{Explanation, Hit, Options, Ray, RayKind, Sample, Terms, Visibility};

use crate::cli::args::ExplainArgs;
use crate::cli::console::counted;
use crate::cli::{Failure, files, input};

pub fn run(ExplainArgs { picture, pixel, all, json }: &ExplainArgs) -> Result<(), Failure> {
    input::start_threads(picture.threads, true)?;
    let loaded = input::load(&picture.input, picture.size)?;
    let (settings, mut prepared) = (picture.settings(loaded.scene.settings), input::prepare(&loaded)?);
    let camera = picture.camera(loaded.scene.camera, settings.size);
    prepared.build_hierarchy_for(&camera, &settings);
    let options = Options { simd: picture.simd.unwrap_or_default(), ..Options::default() };
    let explanation = prepared.explain(&camera, &settings, *pixel, &options)?;
    files::print(&|writer| {
        if *json {
            serde_json::to_writer_pretty(&mut *writer, &explanation)?
        } else {
            write!(writer, "{}", describe(&explanation, *all))?
        }
        writeln!(writer)
    })
}

/// The pixel's terms, and the rays of `all` its samples or of that nearest its centre.
pub fn describe(
    Explanation { pixel: [x, y], light, bytes, terms, samples }: &Explanation,
    all: bool,
) -> String {
    let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
    let mut text =
        format!("pixel {x},{y} is {} in bytes, from {}\n", bytes.join(" "), counted(samples.len(), "sample"));
    if samples.len() > 1 {
        write_terms(&mut text, terms, "  ");
    }
    let off_center = |sample: &&Sample| sample.at.distance(Vec2::new(*x as f32, *y as f32) + 0.5);
    let central = samples.iter().min_by(|a, b| off_center(a).total_cmp(&off_center(b)));
    for Sample { at, weight, ray } in if all { samples.iter().collect() } else { Vec::from_iter(central) } {
        _ = writeln!(text, "\nsample at {:.3},{:.3}, of weight {weight:.4}", at.x, at.y);
        write_ray(&mut text, ray, "");
    }
    _ = write!(text, "\nthe pixel's light is {}", color(*light));
    text
}

fn color(Vec3 { x, y, z }: Vec3) -> String {
    format!("{:.4} {:.4} {:.4}", x + 0.0, y + 0.0, z + 0.0)
}

/// To five digits of its largest part.
fn vector(vector: DVec3) -> String {
    let digits = (4.0 - vector.abs().max_element().log10().floor()).clamp(0.0, 15.0);
    let [x, y, z] =
        vector.to_array().map(|it| (it * 10_f64.powf(digits)).round() / 10_f64.powf(digits) + 0.0);
    format!("({x}, {y}, {z})")
}

fn write_terms(text: &mut String, terms: &Terms, indent: &str) {
    let is_shown = |&(name, light): &(&str, Vec3)| light != Vec3::ZERO || !matches!(name, "emission" | "air");
    for (name, light) in terms.named().into_iter().filter(is_shown).chain([("= sum", terms.sum())]) {
        _ = writeln!(text, "{indent}{name:10} {}", color(light));
    }
}

fn write_ray(text: &mut String, ray: &Ray, indent: &str) {
    let (kind, along) = (
        match ray.kind {
            RayKind::Eye => "eye",
            RayKind::Reflected => "reflected",
            RayKind::Refracted => "refracted",
        },
        vector(ray.direction.as_dvec3()),
    );
    let weight =
        if ray.kind == RayKind::Eye { String::new() } else { format!(", of weight {}", color(ray.weight)) };
    _ = writeln!(text, "{indent}{kind} ray along {along}{weight}");
    let indent = &format!("{indent}| ");
    if ray.hits.is_empty() {
        let fate = if ray.is_cut_off { "is cut off" } else { "reaches the sky" };
        _ = writeln!(text, "{indent}{fate}, and adds {}", color(ray.terms.sum()));
        return;
    }
    ray.hits.iter().for_each(|hit| write_hit(text, hit, indent));
    write_terms(text, &ray.terms, indent);
    ray.children.iter().for_each(|child| write_ray(text, child, indent));
}

fn write_hit(text: &mut String, hit: &Hit, indent: &str) {
    let (line, [object, item]) = (hit.line.map(|line| format!(":{line}")).unwrap_or_default(), hit.object);
    let place = hit.file.as_ref().map(|file| format!("{}{line}, ", file.display())).unwrap_or_default();
    let side = if hit.is_entering { "outside" } else { "inside" };
    _ = writeln!(text, "{indent}hits {place}object {object}, item {item}, from {side}");
    _ = writeln!(
        text,
        "{indent}point {}, normal {}, colour {}",
        vector(hit.point),
        vector(hit.normal.as_dvec3()),
        color(hit.color)
    );
    for (number, visibility) in (1..).zip(&hit.lights) {
        let state = match *visibility {
            Visibility::Behind => "behind the surface".into(),
            Visibility::OutsideCone => "shines elsewhere".into(),
            Visibility::Blocked => "blocked".into(),
            Visibility::Seen(Vec3::ONE) => "visible".into(),
            Visibility::Seen(share) => format!("partly visible, {}", color(share)),
        };
        _ = writeln!(text, "{indent}light {number}: {state}");
    }
}
