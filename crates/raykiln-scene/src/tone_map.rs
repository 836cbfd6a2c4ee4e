//! Tone mapping, which fits unbounded radiance into the range of a display.

use crate::Color;

/// The tone map of 8-bit and 16-bit images. Floating-point pixels are never tone mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMap {
    /// Each channel is clipped at 1.
    None,
    /// Khronos PBR Neutral, which compresses highlights toward white and keeps hues and base colors.
    Neutral,
}

impl ToneMap {
    /// Both.
    pub const ALL: [Self; 2] = [Self::None, Self::Neutral];

    /// Its name, as `--tone-map` takes it.
    pub fn name(self) -> &'static str {
        if self == Self::Neutral { "neutral" } else { "none" }
    }

    /// Maps linear RGB to linear RGB from 0 to 1.
    #[inline]
    pub fn apply(self, light: Color) -> Color {
        match self {
            Self::None => light.max(Color::ZERO).min(Color::ONE),
            Self::Neutral => neutral(light.max(Color::ZERO).min(Color::splat(f32::MAX))),
        }
    }
}

#[inline]
fn neutral(light: Color) -> Color {
    /// The reflectance of a common dielectric, which is subtracted so that a base color comes out as it was given.
    const REFLECTANCE: f32 = 0.04;
    const KNEE: f32 = 0.8 - REFLECTANCE;
    const DESATURATION: f32 = 0.15;

    let toe = light.min_element().min(2.0 * REFLECTANCE);
    let light = light - (toe - toe * toe / (4.0 * REFLECTANCE));
    let peak = light.max_element();
    if peak <= KNEE {
        return light;
    }
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    let saturation = (DESATURATION * (peak - compressed) + 1.0).recip();
    Color::ONE.lerp(light / peak, saturation) * compressed
}
