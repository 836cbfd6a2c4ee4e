//! The environment: the sky, fog and ambient light.

use glam::DVec3;

use crate::{Bounds, Color, Settings, Texture, Turbulence, limits};

/// The environment around the objects.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    /// What a ray sees when it hits nothing.
    pub sky: Sky,
    /// Environment maps in front of the sky, with the nearest last. Each is looked up on the unit sphere.
    pub dome: Vec<Texture>,
    /// A color that the camera sees in place of the sky and the maps, also through glass. Those still light the scene
    /// and show in reflections.
    pub background: Option<Color>,
    /// Fades distant surfaces toward what lies behind them.
    pub depth_cue: Option<DepthCue>,
    /// The fogs in the air. Each adds its own light, whatever the others hide.
    pub fogs: Vec<Fog>,
    /// The ambient light.
    pub ambient: Color,
    /// The range of ambient occlusion. 0 turns it off.
    pub occlusion: f64,
    /// Whether the occlusion stands for contact shadows, so that turning shadows off removes it too.
    pub occlusion_is_shadow: bool,
    /// The index of refraction outside all glass.
    pub ior: f32,
}

impl World {
    /// A plain background and ambient light, in a vacuum.
    pub const fn plain(background: Color, ambient: Color) -> Self {
        Self {
            sky: Sky::plain(background),
            dome: Vec::new(),
            background: None,
            depth_cue: None,
            fogs: Vec::new(),
            ambient,
            occlusion: 0.0,
            occlusion_is_shadow: false,
            ior: 1.0,
        }
    }

    /// Turns on ambient occlusion, with a range that shows the shape of the objects within some `bounds`.
    pub fn add_contact_shadows(&mut self, bounds: Bounds) {
        if !bounds.is_empty() {
            self.occlusion = (0.5 * bounds.reach().length()).min(limits::COORDINATE);
            self.occlusion_is_shadow = true;
        }
    }

    /// The range of ambient occlusion under some settings.
    pub fn occlusion_with(&self, settings: &Settings) -> f64 {
        if self.occlusion_is_shadow && !settings.shadows { 0.0 } else { self.occlusion }
    }
}

impl Default for World {
    /// Darkness.
    fn default() -> Self {
        Self::plain(Color::ZERO, Color::ZERO)
    }
}

/// Depth cueing: surfaces fade into the background, linearly with their distance along the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthCue {
    /// The fade begins at the front of the ellipsoid in this box, and ends at its back.
    pub bounds: Bounds,
    /// How far the farthest surfaces fade, from 0 to 1.
    pub strength: f32,
}

/// A gradient sky, which is interpolated by the sine of its angle above or below the horizon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The color straight up.
    pub zenith: Color,
    /// The color at the horizon.
    pub horizon: Color,
    /// The color straight down.
    pub ground: Color,
    /// The up direction.
    pub up: DVec3,
    /// The sky's alpha in a transparent image. If it is above 0, the environment maps in front are fully visible.
    pub opacity: f32,
}

impl Sky {
    /// The weights of [`Transport::alpha_is_luminance`](crate::Transport::alpha_is_luminance).
    pub const LUMINANCE: Color = Color::new(0.297, 0.589, 0.114);

    /// A sky of one color.
    pub const fn plain(color: Color) -> Self {
        Self { zenith: color, horizon: color, ground: color, up: DVec3::Y, opacity: 0.0 }
    }

    /// Returns true if the sky has only one color.
    pub fn is_plain(&self) -> bool {
        self.zenith == self.horizon && self.ground == self.horizon
    }
}

/// A fog, which fades distant objects to its own color. It casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Its color.
    pub color: Color,
    /// The distance over which the transmittance falls to 1/e.
    pub distance: f64,
    /// How much the transmitted light is tinted by the color.
    pub filter: f32,
    /// The minimum transmittance.
    pub transmit: f32,
    /// How it thins with height, if it does.
    pub ground: Option<Ground>,
    /// Noise that thins the fog near the camera, and its strength. The turbulence's `amount` is the noise's frequency.
    pub swirl: Option<(Turbulence, f32)>,
}

/// Above its `level`, a fog's density is `1 / (1 + (height / thickness)²)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// The up direction.
    pub up: DVec3,
    /// The height below which it is at full density.
    pub level: f64,
    /// How far above that it is at half.
    pub thickness: f64,
}
