//! `raykiln explain`. The viewer prints the same text when a pixel is clicked.

use std::fmt::Write;

use raykiln::glam::{DVec3, Vec2, Vec3};
use raykiln::{Explanation, Hit, Options, Ray, RayKind, Sample, Terms, Visibility};

use crate::cli::args::ExplainArgs;
use crate::cli::console::{self, counted};
use crate::cli::{Failure, input};

pub fn run(ExplainArgs { image, pixel, all, json }: &ExplainArgs) -> Result<(), Failure> {
    input::start_threads(image.threads, true)?;
    let loaded = input::load(&image.input, image.size)?;
    let settings = image.overrides().apply(loaded.scene.settings);
    let mut prepared = input::prepare(&loaded)?;
    let camera = image.camera(loaded.scene.camera, settings.size);
    prepared.build_hierarchy_for(&camera, &settings);
    let options = Options { simd: image.simd.unwrap_or_default(), ..Options::default() };
    let explanation = prepared.explain(&camera, &settings, *pixel, &options)?;
    if settings.denoise {
        console::warning("this is the pixel before denoising, which blends it with its neighbors");
    }
    console::print(&|writer| {
        if *json {
            serde_json::to_writer_pretty(&mut *writer, &explanation)?
        } else {
            write!(writer, "{}", describe(&explanation, *all))?
        }
        writeln!(writer)
    })
}

/// Formats the pixel's shading terms and the ray trees of `all` samples, or only of the sample nearest the
/// center.
pub fn describe(
    Explanation { pixel: [x, y], light, bytes, terms, samples }: &Explanation,
    all: bool,
) -> String {
    let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
    let mut text = format!(
        "pixel {x},{y} is {} in 8-bit color, from {}\n",
        bytes.join(" "),
        counted(samples.len(), "sample")
    );
    if samples.len() > 1 {
        write_terms(&mut text, terms, "  ");
    }
    let off_center = |sample: &&Sample| sample.at.distance(Vec2::new(*x as f32, *y as f32) + 0.5);
    let central = samples.iter().min_by(|a, b| off_center(a).total_cmp(&off_center(b)));
    for Sample { at, weight, ray } in if all { samples.iter().collect() } else { Vec::from_iter(central) } {
        _ = writeln!(text, "\nsample at {:.3},{:.3}, with weight {weight:.4}", at.x, at.y);
        write_ray(&mut text, ray, "");
    }
    _ = write!(text, "\nthe pixel's linear RGB is {}", color(*light));
    text
}

fn color(Vec3 { x, y, z }: Vec3) -> String {
    format!("{:.4} {:.4} {:.4}", x + 0.0, y + 0.0, z + 0.0)
}

/// Formats a vector to five significant digits of its largest component.
fn vector(vector: DVec3) -> String {
    let digits = (4.0 - vector.abs().max_element().log10().floor()).clamp(0.0, 15.0);
    let [x, y, z] =
        vector.to_array().map(|value| (value * 10_f64.powf(digits)).round() / 10_f64.powf(digits) + 0.0);
    format!("({x}, {y}, {z})")
}

fn write_terms(text: &mut String, terms: &Terms, indent: &str) {
    let is_shown = |&(name, light): &(&str, Vec3)| light != Vec3::ZERO || !matches!(name, "emission" | "air");
    for (name, light) in terms.named().into_iter().filter(is_shown).chain([("= sum", terms.sum())]) {
        _ = writeln!(text, "{indent}{name:10} {}", color(light));
    }
}

fn write_ray(text: &mut String, ray: &Ray, indent: &str) {
    let kind = match ray.kind {
        RayKind::Eye => "camera",
        RayKind::Reflected => "reflected",
        RayKind::Refracted => "refracted",
    };
    let direction = vector(ray.direction.as_dvec3());
    let weight =
        if ray.kind == RayKind::Eye { String::new() } else { format!(", with weight {}", color(ray.weight)) };
    _ = writeln!(text, "{indent}{kind} ray along {direction}{weight}");
    let indent = &format!("{indent}| ");
    if ray.hits.is_empty() {
        let outcome = if ray.is_cut_off { "is terminated" } else { "reaches the sky" };
        _ = writeln!(text, "{indent}{outcome}, and adds {}", color(ray.terms.sum()));
        return;
    }
    ray.hits.iter().for_each(|hit| write_hit(text, hit, indent));
    write_terms(text, &ray.terms, indent);
    ray.children.iter().for_each(|child| write_ray(text, child, indent));
}

fn write_hit(text: &mut String, hit: &Hit, indent: &str) {
    let line = hit.line.map(|line| format!(":{line}")).unwrap_or_default();
    let [object, item] = hit.object;
    let location = hit.file.as_ref().map(|file| format!("{}{line}, ", file.display())).unwrap_or_default();
    let side = if hit.is_entering { "outside" } else { "inside" };
    _ = writeln!(text, "{indent}hits {location}object {object}, item {item}, from {side}");
    _ = writeln!(
        text,
        "{indent}point {}, normal {}, color {}",
        vector(hit.point),
        vector(hit.normal.as_dvec3()),
        color(hit.color)
    );
    for (number, visibility) in (1..).zip(&hit.lights) {
        let state = match *visibility {
            Visibility::Behind => "behind the surface".into(),
            Visibility::OutsideCone => "outside the spotlight's cone".into(),
            Visibility::Blocked => "blocked".into(),
            Visibility::Seen(Vec3::ONE) => "visible".into(),
            Visibility::Seen(transmittance) => format!("partly visible, {}", color(transmittance)),
        };
        _ = writeln!(text, "{indent}light {number}: {state}");
    }
}
