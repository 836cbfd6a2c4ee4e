//! `raykiln compare`.

use std::path::Path;

use raykiln::{Comparison, Diagnostic, ImageFormat, Output, load_picture};

use crate::cli::args::CompareArgs;
use crate::cli::{Failure, console, files};

/// Returns whether the pictures agree within the tolerance.
pub fn run(CompareArgs { a, b, output, tolerance }: &CompareArgs) -> Result<bool, Failure> {
    let output = output.as_deref().map(Output::check).transpose()?;
    files::refuse_clashes(&Vec::from_iter(&output), &[a.clone(), b.clone()])?;
    let holds_light = |path: &Path| ImageFormat::of(path).is_ok_and(ImageFormat::holds_floats);
    if holds_light(a) != holds_light(b) {
        return Err(Diagnostic::new(
            b,
            "EXR holds light, and other formats hold it through a curve, so they cannot be compared",
        )
        .into());
    }
    let pictures = [load_picture(a)?, load_picture(b)?];
    let Some(comparison) = Comparison::new(&pictures[0], &pictures[1]) else {
        return Err(Diagnostic::new(
            b,
            format_args!("this is {}, but {} is {}", pictures[1].size, a.display(), pictures[0].size),
        )
        .into());
    };
    if let Some(output) = &output {
        let format = files::format_of(output)?;
        files::write(&[(output, &|writer| format.encode(&comparison.heat_map(*tolerance), writer))])?;
    }

    let (Comparison { largest, worst: [x, y], mean, psnr, .. }, beyond) =
        (&comparison, comparison.count_beyond(*tolerance));
    let [first, second] = pictures.each_ref().map(|picture| {
        let channels = picture.pixel(*x, *y).into_iter().flatten().chain(picture.alpha(*x, *y));
        channels.map(|it| brief(it * 255.0)).collect::<Vec<_>>().join(" ")
    });
    let worst = if *largest > 0.0 { format!("{x},{y}: {first} against {second}") } else { "none".into() };
    let (largest, area) = (brief(*largest), pictures[0].size.area());
    let report = format!(
        "largest error  {largest} of 255\nmean error     {mean:.4}\nPSNR           {psnr:.2} dB\nworst pixel    {worst}\n\
         beyond {tolerance:<7} {beyond} of {area} pixels ({:.3}%)",
        100.0 * beyond as f64 / area as f64
    );
    console::say(&report, output.is_some_and(|output| output.file().is_none()));
    Ok(beyond == 0)
}

fn brief(levels: f32) -> String {
    ((levels * 1e3).round() / 1e3).to_string()
}
