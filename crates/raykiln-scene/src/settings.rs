//! Render settings.

use std::fmt;

use crate::{Color, Layers, Pass, ToneMap, Transport, limits};

/// How a scene is rendered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The size of the image.
    pub size: Size,
    /// The method of light transport. [`Settings::with_integrator`] also sets the sampling that suits it.
    pub integrator: Integrator,
    /// The anti-aliasing method.
    pub antialias: Antialias,
    /// The noise at which the path tracer's adaptive sampling stops: a pixel's standard error in the image, where 1 is
    /// the difference between black and white.
    pub noise: f32,
    /// Whether the path tracer's remaining noise is filtered out.
    pub denoise: bool,
    /// How many bounces may follow the camera ray. At the limit, which is the default, a path ends only when its
    /// weight is negligible.
    pub depth: u32,
    /// Whether surfaces block light.
    pub shadows: bool,
    /// The rules of light transport.
    pub transport: Transport,
    /// The exposure in stops: each one doubles the light.
    pub exposure: f32,
    /// The tone map, which follows the exposure.
    pub tone_map: ToneMap,
    /// The transfer function from linear RGB to the bytes of an image.
    pub encoding: Encoding,
    /// The power that pixels are raised to before that. It is 1 unless the scene's colors are not linear.
    pub gamma: f32,
    /// Whether the image has an alpha channel, and is transparent where the sky would show.
    pub transparent: bool,
    /// Lines along silhouettes and creases.
    pub outline: Option<Outline>,
    /// The seed of the random numbers.
    pub seed: u32,
    /// How primary visibility is found.
    pub engine: Engine,
    /// The quantity that is rendered.
    pub pass: Pass,
    /// Further passes, which are returned in [`Picture::layers`](crate::Picture::layers).
    pub layers: Layers,
}

impl Settings {
    /// The most samples that the path tracer takes in a pixel by default.
    pub const PATH_SAMPLES: u32 = 1024;

    /// The default of [`Settings::noise`], which is a little over one level of an 8-bit image.
    pub const NOISE: f32 = 0.005;

    /// These settings for another integrator. A fixed number of samples above 1 is kept, and any other sampling becomes
    /// that integrator's default. A depth of 0 becomes unlimited for the path tracer, which would otherwise add no
    /// indirect light. Whitted's integrator has no denoiser, so changing to it turns that off.
    #[must_use]
    pub fn with_integrator(self, integrator: Integrator) -> Self {
        let (sampling, depth) = match integrator {
            _ if integrator == self.integrator => return self,
            Integrator::Whitted => (Self::default().antialias, self.depth),
            Integrator::Path => (
                Antialias::Adaptive(Self::PATH_SAMPLES),
                if self.depth == 0 { limits::DEPTH } else { self.depth },
            ),
        };
        let antialias =
            if matches!(self.antialias, Antialias::Uniform(2..)) { self.antialias } else { sampling };
        Self { integrator, antialias, depth, denoise: self.denoise && integrator == Integrator::Path, ..self }
    }

    /// These settings with some of the sampling replaced, as by [`Antialias::overridden`]. For the path tracer, a noise
    /// target implies adaptive sampling, whose default limit is [`Settings::PATH_SAMPLES`].
    #[must_use]
    pub fn with_sampling(self, samples: Option<u32>, adaptive: Option<bool>, noise: Option<f32>) -> Self {
        let is_path = self.integrator == Integrator::Path;
        let adaptive = adaptive.or((is_path && noise.is_some()).then_some(true));
        let needs_limit = is_path && adaptive == Some(true) && self.antialias == Antialias::Uniform(1);
        let samples = samples.or(needs_limit.then_some(Self::PATH_SAMPLES));
        let antialias = self.antialias.overridden(samples, adaptive);
        Self { antialias, noise: noise.unwrap_or(self.noise), ..self }
    }

    /// One ray per pixel, [`Transport::CLASSIC`] and no gamma, as in the first ray tracers.
    pub const fn classic(size: Size, depth: u32) -> Self {
        let (antialias, transport, encoding) = (Antialias::Uniform(1), Transport::CLASSIC, Encoding::Linear);
        Self {
            size,
            integrator: Integrator::Whitted,
            antialias,
            noise: Self::NOISE,
            denoise: false,
            depth,
            shadows: true,
            transport,
            exposure: 0.0,
            tone_map: ToneMap::None,
            encoding,
            gamma: 1.0,
            transparent: false,
            outline: None,
            seed: 0,
            engine: Engine::Trace,
            pass: Pass::Color,
            layers: Layers::NONE,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        let (antialias, transport, encoding) = (Antialias::Adaptive(64), Transport::FULL, Encoding::Srgb);
        Self { antialias, transport, encoding, ..Self::classic(Size::new(800, 600), limits::DEPTH) }
    }
}

/// Lines along silhouettes and creases. A silhouette's line lies on the nearer surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The width in pixels. By default it grows with the image, so that a preview looks like the print.
    pub width: Option<f32>,
    /// The color.
    pub color: Color,
    /// An edge is a crease if the normal turns by more than this many degrees.
    pub crease: f32,
}

impl Outline {
    /// The width in pixels, in an image of this size.
    pub fn width_at(&self, size: Size) -> f32 {
        self.width.unwrap_or((size.width.min(size.height) as f32 / 500.0).max(1.0))
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self { width: None, color: Color::splat(0.01), crease: 40.0 }
    }
}

/// The method of light transport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrator {
    /// Direct light, an ambient term, and specular reflection and refraction.
    Whitted,
    /// Path tracing, which adds indirect light. The sky and emissive surfaces light the scene, and ambient light is ignored.
    Path,
}

impl Integrator {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Whitted, Self::Path];

    /// Its name, as `--integrator` takes it.
    pub fn name(self) -> &'static str {
        if self == Self::Path { "path" } else { "whitted" }
    }
}

/// How the first hit of each camera ray is found. Shading, shadows and bounces are the same for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// By BVH traversal.
    Trace,
    /// By a z-buffer, which needs no BVH. A camera with a lens is always traced, since its rays share no origin.
    Raster,
}

impl Engine {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Raster, Self::Trace];

    /// Its name, as `--engine` takes it.
    pub fn name(self) -> &'static str {
        if self == Self::Raster { "raster" } else { "trace" }
    }
}

/// The transfer function from linear RGB to the bytes of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// The identity.
    Linear,
    /// The sRGB transfer function.
    Srgb,
}

impl Encoding {
    /// Encodes a linear value from 0 to 1.
    pub fn encode(self, light: f32) -> f32 {
        match self {
            Self::Linear => light,
            Self::Srgb if light <= 0.003_130_8 => light * 12.92,
            Self::Srgb => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        }
    }

    /// Decodes a value from 0 to 1 to a linear one.
    pub fn decode(self, value: f32) -> f32 {
        match self {
            Self::Linear => value,
            Self::Srgb if value <= 0.040_45 => value / 12.92,
            Self::Srgb => ((value + 0.055) / 1.055).powf(2.4).min(1.0),
        }
    }
}

/// The anti-aliasing method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Antialias {
    /// This many stratified samples in every pixel. A single sample is at the center.
    Uniform(u32),
    /// Up to this many samples, taken where neighboring pixels differ. The path tracer takes them until the noise is
    /// below [`Settings::noise`].
    Adaptive(u32),
    /// Samples at the pixel's corners. Where they differ, the pixel is split in four, up to this many times.
    Subdivide(u32),
}

impl Antialias {
    /// Overrides the number of samples, or whether sampling is adaptive. A count alone means uniform sampling.
    /// If no count is given and this method has none to keep, the count is 16.
    #[must_use]
    pub fn overridden(self, samples: Option<u32>, adaptive: Option<bool>) -> Self {
        let kept = match self {
            Self::Uniform(count @ 2..) | Self::Adaptive(count) => count,
            _ => 16,
        };
        match (samples, adaptive) {
            (None, None) => self,
            (_, Some(true)) => Self::Adaptive(samples.unwrap_or(kept)),
            _ => Self::Uniform(samples.unwrap_or(kept)),
        }
    }
}

/// A width and height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// Width over height.
    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
