//! Loading scenes. A POV-Ray scene can trace rays while it is parsed, so this module connects that parser to
//! the renderer.

use std::path::Path;

use glam::DVec3;
use raykiln_formats::reading;
use raykiln_pov::Solids;

use crate::{Diagnostic, Format, Framing, LoadOptions, Loaded, PovOptions, Probe, Size, interior_lights};

/// Loads a scene or a model in any supported format. Given one file of a CS510 pair, finds the other by name.
/// The path `-` means standard input.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Diagnostic> {
    load_with(path.as_ref(), &LoadOptions::default())
}

/// Like [`load`], with options.
pub fn load_with(path: &Path, options: &LoadOptions) -> Result<Loaded, Diagnostic> {
    let defaults = PovOptions::default();
    let pov = PovOptions {
        size: options.size.unwrap_or(defaults.size),
        library: options.library.to_vec(),
        confine: options.confine,
        frame: options.frame,
        ..defaults
    };
    let mut loaded = read(path, options, &pov)?;
    let may_be_indoors =
        loaded.camera_lights.is_some() && loaded.auto_camera.is_none() && loaded.animation.is_none();
    if let Some(lights) = may_be_indoors.then(|| interior_lights::for_scene(&loaded.scene)).flatten() {
        (loaded.scene.lights, loaded.camera_lights) = (lights, None);
    }
    let camera = &mut loaded.scene.camera;
    let size = &mut loaded.scene.settings.size;
    let aspect = camera.right.length() / camera.up.length();
    // POV-Ray and glTF cameras have their own aspect ratio, which the default size would stretch or crop.
    let has_own_aspect = matches!(loaded.format, Format::Pov | Format::Gltf) && loaded.auto_camera.is_none();
    if has_own_aspect && options.size.is_none() && (aspect / size.aspect() - 1.0).abs() > 0.01 {
        let longer = f64::from(size.width);
        *size = Size::new((longer * aspect.min(1.0)).ceil() as u32, (longer / aspect.max(1.0)).ceil() as u32);
        camera.framing = Framing::Stretched(*size);
    }
    Ok(loaded)
}

/// Loads a POV-Ray scene with POV-Ray's own options.
pub fn load_pov(path: &Path, options: &PovOptions) -> Result<Loaded, Diagnostic> {
    let PovOptions { library, confine, frame, .. } = options;
    read(
        path,
        &LoadOptions {
            format: Some(Format::Pov),
            library,
            confine: *confine,
            frame: *frame,
            ..LoadOptions::default()
        },
        options,
    )
}

fn read(path: &Path, options: &LoadOptions, pov: &PovOptions) -> Result<Loaded, Diagnostic> {
    reading::load(path, options, |text, journal| {
        raykiln_pov::read(text, pov, |scene| Ok(Box::new(RayQueries(Probe::new(scene)?))), journal)
    })
}

/// Answers POV-Ray's `trace()` and `inside()` functions.
struct RayQueries(Probe);

impl Solids for RayQueries {
    fn first_hit(&self, origin: DVec3, direction: DVec3) -> Option<[DVec3; 2]> {
        self.0.first_hit(origin, direction)
    }

    fn contains(&self, point: DVec3) -> bool {
        self.0.contains(point)
    }
}
