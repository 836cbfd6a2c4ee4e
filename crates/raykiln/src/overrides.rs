//! Replacing some of a scene's render settings.

use crate::{Engine, Integrator, Layers, Outline, Pass, Settings, Size, ToneMap};

/// Settings that take precedence over a scene's own, such as command-line options or Python keyword
/// arguments. A field that is `None` keeps the scene's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    /// The image size. To frame a model for this size, also pass it in [`LoadOptions`](crate::LoadOptions).
    pub size: Option<Size>,
    /// The method of light transport. See [`Settings::with_integrator`].
    pub integrator: Option<Integrator>,
    /// Samples per pixel. Sampling is uniform unless `adaptive` is `Some(true)`.
    pub samples: Option<u32>,
    /// Whether samples are spent only on edges and noise.
    pub adaptive: Option<bool>,
    /// The path tracer's noise target. It implies adaptive sampling.
    pub noise: Option<f32>,
    /// Whether the path tracer's remaining noise is filtered out.
    pub denoise: Option<bool>,
    /// The exposure in stops.
    pub exposure: Option<f32>,
    /// The tone map.
    pub tone_map: Option<ToneMap>,
    /// The maximum number of bounces after the camera ray.
    pub depth: Option<u32>,
    /// Whether surfaces cast shadows.
    pub shadows: Option<bool>,
    /// Whether the background is transparent, in an alpha channel.
    pub transparent: Option<bool>,
    /// The outlines. `Some(None)` removes them.
    pub outline: Option<Option<Outline>>,
    /// How the first hit of each camera ray is found.
    pub engine: Option<Engine>,
    /// The render pass: color, albedo, depth, normal or ID.
    pub pass: Option<Pass>,
    /// Further passes, to accompany the color.
    pub layers: Option<Layers>,
}

impl Overrides {
    /// Returns the scene's settings with these overrides applied.
    #[must_use]
    pub fn apply(&self, scene: Settings) -> Settings {
        let scene = scene.with_integrator(self.integrator.unwrap_or(scene.integrator));
        let scene = scene.with_sampling(self.samples, self.adaptive, self.noise);
        Settings {
            size: self.size.unwrap_or(scene.size),
            denoise: self.denoise.unwrap_or(scene.denoise),
            exposure: self.exposure.unwrap_or(scene.exposure),
            tone_map: self.tone_map.unwrap_or(scene.tone_map),
            depth: self.depth.unwrap_or(scene.depth),
            shadows: self.shadows.unwrap_or(scene.shadows),
            transparent: self.transparent.unwrap_or(scene.transparent),
            outline: self.outline.unwrap_or(scene.outline),
            engine: self.engine.unwrap_or(scene.engine),
            pass: self.pass.unwrap_or(scene.pass),
            layers: self.layers.unwrap_or(scene.layers),
            ..scene
        }
    }
}
