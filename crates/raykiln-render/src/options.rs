//! The options and the errors of a render.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::DVec3;
use raykiln_scene::{Invalid, Light, Shard, Size, limits};

use crate::SimdLevel;

/// How a render runs and what it returns. It uses the threads of the current rayon pool.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The SIMD instruction set to use.
    pub simd: SimdLevel,
    /// Whether to return [`Pixels::Floats`](raykiln_scene::Pixels::Floats) and not bytes.
    pub floats: bool,
    /// Whether to return [`Pixels::Shorts`](raykiln_scene::Pixels::Shorts) and not bytes. `floats` takes precedence.
    pub shorts: bool,
    /// Lights in place of the scene's own.
    pub lights: Option<&'a [Light]>,
    /// Which way is up for the sky's gradient, in place of the scene's own axis.
    pub sky_up: Option<DVec3>,
    /// Renders only this shard's pixels, exactly as a whole render would. The other pixels are undefined.
    pub shard: Option<Shard>,
    /// Cancels the render when another thread sets it, even within a tile.
    pub stop: Option<&'a AtomicBool>,
    /// Called from the rendering threads after each tile. `Break` cancels the render.
    pub on_progress: Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>,
}

impl Options<'_> {
    /// Fails if another thread has cancelled the render.
    pub(crate) fn check_stop(&self) -> Result<(), RenderError> {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) { Err(RenderError::Cancelled) } else { Ok(()) }
    }
}

/// The progress of a render.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The pixels that are finished.
    pub done: u64,
    /// The pixels in the image.
    pub total: u64,
}

/// Why a render failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The scene, the camera or the settings cannot be rendered.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The memory for the image could not be allocated.
    #[error("there is not enough memory for an image of {0}")]
    OutOfMemory(Size),
    /// The scene was prepared without its BVH, which this render needs.
    #[error("this render needs `Prepared::build_hierarchy` first")]
    NoHierarchy,
    /// Surfaces that reflect and transmit more light than they receive have made paths branch without end.
    #[error(
        "rays branch past the limit of {} per sample; lower the depth, or the sum of each material's `reflect` and `transmit`",
        limits::RAY_TREE
    )]
    TooManyRays,
    /// The pixel to explain lies outside the image.
    #[error("there is no pixel {},{} in an image of {}; columns and rows are counted from 0", .0[0], .0[1], .1)]
    OutsidePicture([u32; 2], Size),
    /// [`Options::stop`] or [`Options::on_progress`] asked to stop.
    #[error("the render was cancelled")]
    Cancelled,
}
