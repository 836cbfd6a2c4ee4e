//! How visible a difference in radiance is in the image.

use fearless_simd::prelude::*;
use glam::Vec4;
use raykiln_scene::{Encoding, Settings};

use crate::film;

/// Below this radiance, the sRGB curve is a straight line.
const DARK: f32 = 0.0015;

/// An approximation of the curve from radiance to the values of the image.
#[derive(Clone, Copy)]
pub struct Perception {
    scale: f32,
    is_curved: bool,
}

impl Perception {
    pub fn new(settings: &Settings) -> Self {
        // With a gamma of about 2, the values are already perceptual.
        let is_curved = settings.encoding == Encoding::Srgb && settings.gamma < 1.5;
        Self { scale: film::exposure_scale(settings), is_curved }
    }

    /// The value from 0 to 1 that some radiance has in the image.
    #[inline(always)]
    pub fn value<S: Simd, F: SimdFloat<S, Element = f32>>(self, radiance: F) -> F {
        let radiance = (radiance * self.scale).max(0.0).min(1.0);
        if self.is_curved { radiance.sqrt() } else { radiance }
    }

    /// The variance in the image of each channel of a pixel. Beyond white it is relative, and not zero, because a tone
    /// map or a floating-point image shows those values too.
    #[inline(always)]
    pub fn variance(self, mean: Vec4, variance: Vec4) -> Vec4 {
        let scale = Vec4::splat(self.scale).with_w(1.0);
        let mean = (mean * scale).max(Vec4::splat(DARK));
        let inverse_squared_slope = match self.is_curved {
            true => (4.0 * mean.max(mean * mean)).with_w(1.0),
            false => (mean * mean).max(Vec4::ONE),
        };
        variance * scale * scale / inverse_squared_slope
    }
}
