//! Labeling a shard's partial image, and `raykiln merge`.

use std::path::Path;

use raykiln::{Camera, Diagnostic, ImageFormat, Label, Loaded, Metadata, Output, Pixels, Settings, Shard};

use crate::cli::args::MergeArgs;
use crate::cli::stage::StageArgs;
use crate::cli::{Failure, console, files};

/// Returns the format of a part, which must be lossless. An unknown extension gets PNG.
pub fn format_of(path: &Path) -> Result<ImageFormat, Diagnostic> {
    match ImageFormat::of(path) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Exr)) => Ok(format),
        Ok(_) => Err(Diagnostic::new(path, "a part must be PNG or EXR; `merge` can write the other formats")),
        Err(_) => Ok(ImageFormat::Png),
    }
}

pub fn label(
    shard: Shard,
    loaded: &Loaded,
    stage: &StageArgs,
    camera: &Camera,
    settings: &Settings,
) -> Result<Label, Diagnostic> {
    if let Some(path) = loaded.files.iter().find(|path| !path.is_file()) {
        return Err(Diagnostic::new(path, "shards must read their scene from a file"));
    }
    // Round to `f32`, because `tan` differs in its last bits between platforms.
    let view = [camera.position, camera.forward, camera.right, camera.up].map(|vector| vector.as_vec3());
    Ok(Label { shard, job: files::digest(&format!("{view:?} {settings:?} {stage:?}"), &loaded.files)? })
}

pub fn merge(MergeArgs { parts, output, dpi }: &MergeArgs) -> Result<(), Failure> {
    let output = Output::check(output)?;
    let format = files::format_of(&output)?;
    files::check_conflicts(&[&output], parts)?;
    let image = raykiln::merge(parts)?;
    if format.holds_floats() != matches!(image.pixels, Pixels::Floats(_)) {
        return Err(Diagnostic::new(
            output.path(),
            "EXR parts must be merged into an EXR, and PNG parts into any other format",
        )
        .into());
    }
    let metadata = Metadata { dpi: *dpi, ..Metadata::default() };
    files::write(&[(&output, &|writer| format.encode_with(&image, metadata, writer))])?;
    let line = format!(
        "{}: {}, from {}",
        output.path().display(),
        image.size,
        console::counted(parts.len(), "part")
    );
    console::status(&line, output.is_stream());
    Ok(())
}
