//! What every fuzz target does with its bytes: reads them as files, and renders whatever is accepted.

use std::path::PathBuf;
use std::sync::LazyLock;

use raykiln::{Antialias, Engine, Format, LoadOptions, Loaded, Options, Pixels, Prepared, Settings, Size};
use tempfile::TempDir;

/// Parts the scene from a second file, which it may name.
const SEPARATOR: &[u8] = b"\n=====\n";

const SIZE: Size = Size::new(8, 6);

/// Holds the files, beside two pictures for scenes to use.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("tile.png"), include_bytes!("../../examples/parts/tile.png")).unwrap();
    std::fs::write(folder.path().join("ramp.raw"), include_bytes!("../../examples/parts/studs.raw")).unwrap();
    folder
});

/// Writes the bytes to the first of two files or, where they have a separator, to both. Returns the first.
pub fn write(bytes: &[u8], names: [&str; 2]) -> PathBuf {
    let cut = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    let parts = cut.map_or([bytes, b""], |cut| [&bytes[..cut], &bytes[cut + SEPARATOR.len()..]]);
    for (name, part) in names.into_iter().zip(parts) {
        std::fs::write(FOLDER.path().join(name), part).unwrap();
    }
    FOLDER.path().join(names[0])
}

/// Reads the bytes as a scene. Any refusal is fine, as long as it can be printed.
pub fn try_scene(bytes: &[u8], format: Format, names: [&str; 2]) {
    let options = LoadOptions { format: Some(format), ..LoadOptions::default() };
    match raykiln::load_with(&write(bytes, names), &options) {
        Ok(loaded) => render(&loaded),
        Err(refusal) => assert!(!refusal.styled().is_empty()),
    }
}

/// Draws a small picture with each engine, and asserts that every pixel is a number.
pub fn render(Loaded { scene, warnings, animation, .. }: &Loaded) {
    warnings.iter().for_each(|warning| assert!(!warning.styled().is_empty()));
    animation.iter().for_each(|animation| drop(animation.pose(2)));
    let Ok(prepared) = Prepared::new(scene) else { return };
    for (engine, antialias) in
        [(Engine::Trace, Antialias::Adaptive(2)), (Engine::Raster, Antialias::Uniform(1))]
    {
        let settings = Settings { size: SIZE, engine, antialias, ..scene.settings };
        let rendered =
            prepared.render(&scene.camera, &settings, &Options { floats: true, ..Options::default() });
        if let Ok(Pixels::Floats(floats)) = rendered.map(|it| it.picture.pixels) {
            assert!(!floats.iter().any(|it| it.is_nan()), "a pixel is not a number");
        }
    }
}
