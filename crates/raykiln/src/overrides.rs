//! Replacing some of a scene's render settings.

use crate::{Engine, Integrator, Pass, Settings, Size};

/// Settings that take precedence over a scene's own, such as command-line options or Python keyword
/// arguments. A field that is `None` keeps the scene's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    /// The image size. To frame a model for this size, also pass it in [`LoadOptions`](crate::LoadOptions).
    pub size: Option<Size>,
    /// The method of light transport. See [`Settings::with_integrator`].
    pub integrator: Option<Integrator>,
    /// Samples per pixel. Sampling is uniform unless `adaptive` is `Some(true)`.
    pub samples: Option<u32>,
    /// Whether samples are spent only on edges and noise.
    pub adaptive: Option<bool>,
    /// The maximum number of bounces after the camera ray.
    pub depth: Option<u32>,
    /// Whether surfaces cast shadows.
    pub shadows: Option<bool>,
    /// Whether the background is transparent, in an alpha channel.
    pub transparent: Option<bool>,
    /// How the first hit of each camera ray is found.
    pub engine: Option<Engine>,
    /// The render pass: color, depth, normal or ID.
    pub pass: Option<Pass>,
}

impl Overrides {
    /// Returns the scene's settings with these overrides applied.
    #[must_use]
    pub fn apply(&self, scene: Settings) -> Settings {
        let scene = scene.with_integrator(self.integrator.unwrap_or(scene.integrator));
        Settings {
            size: self.size.unwrap_or(scene.size),
            antialias: scene.antialias.overridden(self.samples, self.adaptive),
            depth: self.depth.unwrap_or(scene.depth),
            shadows: self.shadows.unwrap_or(scene.shadows),
            transparent: self.transparent.unwrap_or(scene.transparent),
            engine: self.engine.unwrap_or(scene.engine),
            pass: self.pass.unwrap_or(scene.pass),
            ..scene
        }
    }
}
