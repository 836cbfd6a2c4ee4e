//! Russian roulette, which bounds the rays that glass spawns when a pixel has many samples.
//!
//! A ray whose weight is below a threshold either ends or is raised to the threshold, with probabilities that preserve its
//! mean. That adds no bias, and noise of about the threshold divided by the number of samples.

use fearless_simd::prelude::*;
use raykiln_kernel::Vectors;
use raykiln_kernel::lanes::Floats;
use raykiln_scene::Antialias;

use crate::view::View;

/// With fewer samples in a pixel, the noise would show.
const MIN_SAMPLES: u32 = 16;

/// The threshold as a fraction of a sample's weight, or `None` if a view needs no roulette.
pub fn threshold(view: &View) -> Option<f32> {
    let (Antialias::Uniform(samples) | Antialias::Adaptive(samples)) = view.settings.antialias else {
        return None;
    };
    let is_played = view.settings.transport.russian_roulette && view.scene.materials.has_transparency;
    (is_played && samples >= MIN_SAMPLES).then_some(samples.min(64) as f32 / 1024.0)
}

/// Returns true if a view has many faint paths, from translucent surfaces or from the reflections of principled ones. They
/// skip some of their incoherent shadow rays, which are noisy at any number of samples.
pub fn thins_shadows(view: &View) -> bool {
    let materials = &view.scene.materials;
    view.settings.transport.russian_roulette && (materials.has_translucency || materials.has_principled)
}

/// One round of roulette for each lane.
#[derive(Clone, Copy)]
pub struct Roulette<S: Simd> {
    pub threshold: Floats<S>,
    /// A uniform random number from 0 to 1.
    pub random: Floats<S>,
}

impl<S: Simd> Roulette<S> {
    /// A ray survives only if its weight is greater than this.
    #[inline(always)]
    pub fn cutoff(&self) -> Floats<S> {
        self.threshold * self.random
    }

    /// Returns the new weights, which are 0 for the rays that end.
    #[inline(always)]
    pub fn play(&self, weight: Vectors<S>) -> Vectors<S> {
        let strength = weight.max_abs();
        let gain = (self.threshold / strength).max(1.0);
        weight * strength.simd_gt(self.cutoff()).select(gain, Floats::splat(gain.token(), 0.0))
    }
}
