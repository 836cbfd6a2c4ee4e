//! `raykiln check`.

use raykiln::{Bounds, Census, Loaded, Size};

use crate::cli::args::InputArgs;
use crate::cli::console::{self, counted};
use crate::cli::{Failure, input};

pub fn run(args: &InputArgs, size: Option<Size>) -> Result<(), Failure> {
    let loaded = input::load(args, size)?;
    input::prepare(&loaded)?;
    let Loaded { scene, format, .. } = &loaded;
    let Census { spheres, cones, triangles, others, instances } = scene.census();
    let shapes = [
        (spheres, "sphere"),
        (cones, "cone"),
        (triangles, "triangle"),
        (others, "other shape"),
        (instances, "instance"),
    ];
    let rest = [(scene.lights.len(), "light"), (scene.materials.len(), "material")];
    let contents: Vec<_> = shapes
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .chain(rest)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let names: Vec<_> = loaded.files.iter().map(|file| file.to_string_lossy()).collect();
    let size = scene.settings.size;
    let bounds = Bounds::of(&scene.objects);
    console::print(&|writer| {
        writeln!(writer, "{}: valid {format}, {size}, {}", names.join(" + "), contents.join(", "))?;
        if !bounds.is_empty() {
            let [min, max] = [bounds.min, bounds.max].map(|corner| corner.to_array().map(rounded));
            writeln!(writer, "bounds: {min:?} to {max:?}")?;
        }
        writeln!(writer, "\n{}", raykiln::camera_table(&scene.camera, size))
    })
}

/// Rounds a number to ten significant digits, which hides the rounding errors of transforms.
fn rounded(number: f64) -> f64 {
    format!("{number:.9e}").parse().unwrap_or(number) + 0.0
}
