//! Takes a scene to a picture through the library, and prints the seconds that it took. The benchmarks run it:
//! `timed SCENE PICTURE WIDTH HEIGHT [samples=N] [adaptive=true] [depth=N] [shadows=false] [engine=raster]`.

use std::error::Error;
use std::time::Instant;

use raykiln::{Engine, ImageFormat, LoadOptions, Options, Prepared, Size};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let [input, output, width, height, options @ ..] = &words[..] else {
        return Err("expected a scene, a picture, a width and a height".into());
    };
    let (start, size) = (Instant::now(), Some(Size::new(width.parse()?, height.parse()?)));
    let mut scene =
        raykiln::load_with(input.as_ref(), &LoadOptions { size, ..LoadOptions::default() })?.scene;
    let (settings, mut samples, mut adaptive) = (&mut scene.settings, None, None);
    for option in options {
        match option.split_once('=') {
            Some(("samples", count)) => samples = Some(count.parse()?),
            Some(("adaptive", flag)) => adaptive = Some(flag.parse()?),
            Some(("depth", count)) => settings.depth = count.parse()?,
            Some(("shadows", flag)) => settings.shadows = flag.parse()?,
            Some(("engine", "raster")) => settings.engine = Engine::Raster,
            Some(("engine", "trace")) => settings.engine = Engine::Trace,
            _ => return Err(format!("there is no option {option}").into()),
        }
    }
    settings.antialias = settings.antialias.overridden(samples, adaptive);
    let mut prepared = Prepared::without_hierarchy(&scene)?;
    prepared.build_hierarchy_for(&scene.camera, &scene.settings);
    let options = Options { floats: ImageFormat::of(output.as_ref())?.holds_floats(), ..Options::default() };
    raykiln::save(&prepared.render(&scene.camera, &scene.settings, &options)?.picture, output)?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
