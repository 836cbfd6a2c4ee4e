//! `--resume`: detecting which frames on disk match the current scene and options.

use std::path::Path;
use std::time::SystemTime;

use raykiln::{Diagnostic, Frame, Loaded, Metadata, Size};

use crate::cli::args::RenderArgs;
use crate::cli::files;

/// Identifies the scene files and the options from which a frame is rendered.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    pub digest: u32,
    /// The latest modification time of the scene's files.
    changed: Option<SystemTime>,
    size: Size,
}

impl Fingerprint {
    /// Returns `None` if the scene comes from a stream, which cannot be read twice.
    pub fn new(args: &RenderArgs, loaded: &Loaded, frame: Frame) -> Result<Option<Self>, Diagnostic> {
        if !loaded.files.iter().all(|path| path.is_file()) {
            return Ok(None);
        }
        let settings = args.overrides().apply(loaded.scene.settings);
        let turntable = args.animation.turntable;
        // Keyframes depend only on the frame number, so a keyframed animation can be rendered in several
        // ranges.
        let ends = (turntable || loaded.reads_clock).then_some(frame.ends);
        let digest = files::digest(
            &format!(
                "{settings:?} {} {turntable} {ends:?} {:?} {:?}",
                args.has_16_bits(),
                args.dpi,
                args.image.input.stage
            ),
            &loaded.files,
        )?;
        Ok(Some(Self {
            digest,
            changed: loaded.files.iter().filter_map(|path| modified(path)).max(),
            size: settings.size,
        }))
    }

    /// Returns true if an image file is complete and up to date. A file without a digest is judged by its
    /// modification time.
    pub fn matches(&self, path: &Path) -> bool {
        path.is_file()
            && Metadata::digest_in(path)
                .map_or(modified(path) >= self.changed, |digest| digest == self.digest)
            && raykiln::load_picture(path).is_ok_and(|image| image.size == self.size)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
