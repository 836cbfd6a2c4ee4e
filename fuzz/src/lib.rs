//! Shared by the fuzz targets: writes the input bytes to files, loads them, and renders any scene that is
//! accepted.

use std::path::PathBuf;
use std::sync::LazyLock;

use raykiln::{
    Antialias, Engine, Format, Integrator, LoadOptions, Loaded, Options, Pixels, Prepared, Settings, Size,
};
use tempfile::TempDir;

/// Separates the scene from a second file, to which the scene may refer.
const SEPARATOR: &[u8] = b"\n=====\n";

const SIZE: Size = Size::new(8, 6);

/// The folder for the input files. It also holds two images that scenes can use as textures.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("tile.png"), include_bytes!("../../examples/parts/tile.png")).unwrap();
    std::fs::write(folder.path().join("ramp.raw"), include_bytes!("../../examples/parts/studs.raw")).unwrap();
    folder
});

/// Writes the bytes to the first file or, if they contain the separator, to both files. Returns the first
/// file's path.
pub fn write(bytes: &[u8], names: [&str; 2]) -> PathBuf {
    let cut = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    let parts = cut.map_or([bytes, b""], |cut| [&bytes[..cut], &bytes[cut + SEPARATOR.len()..]]);
    for (name, part) in names.into_iter().zip(parts) {
        std::fs::write(FOLDER.path().join(name), part).unwrap();
    }
    FOLDER.path().join(names[0])
}

/// Loads the bytes as a scene and renders it. Any load error is acceptable, provided that it can be
/// formatted.
pub fn try_scene(bytes: &[u8], format: Format, names: [&str; 2]) {
    let options = LoadOptions { format: Some(format), ..LoadOptions::default() };
    match raykiln::load_with(&write(bytes, names), &options) {
        Ok(loaded) => render(&loaded),
        Err(error) => assert!(!error.styled().is_empty()),
    }
}

/// Renders a small image with each engine and integrator, and asserts that no pixel is NaN.
pub fn render(Loaded { scene, warnings, animation, .. }: &Loaded) {
    warnings.iter().for_each(|warning| assert!(!warning.styled().is_empty()));
    animation.iter().for_each(|animation| drop(animation.pose(2)));
    let Ok(prepared) = Prepared::new(scene) else { return };
    for (integrator, engine, antialias) in [
        (Integrator::Whitted, Engine::Trace, Antialias::Adaptive(2)),
        (Integrator::Whitted, Engine::Raster, Antialias::Uniform(1)),
        (Integrator::Path, Engine::Trace, Antialias::Uniform(1)),
    ] {
        let denoise = scene.settings.denoise && integrator == Integrator::Path;
        let settings = Settings { size: SIZE, integrator, engine, antialias, denoise, ..scene.settings };
        let rendered =
            prepared.render(&scene.camera, &settings, &Options { floats: true, ..Options::default() });
        if let Ok(Pixels::Floats(floats)) = rendered.map(|rendered| rendered.picture.pixels) {
            assert!(!floats.iter().any(|value| value.is_nan()), "a pixel is not a number");
        }
    }
}
