//! Effects that change only what the camera sees, and are the same for every integrator.
//!
//! They run between intersection and shading. Each either ends a path or takes a share of its throughput.

mod depth_cue;
mod outline;
mod shadow_catcher;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;
use raykiln_kernel::Isa;
use raykiln_kernel::lanes::Mask;
use raykiln_scene::Pass;

use self::depth_cue::DepthCue;
use self::outline::Outliner;
use self::shadow_catcher::ShadowCatcher;
use crate::view::View;
use crate::wavefront::{Bundle, Context};

/// One thread's effects.
pub struct CameraEffects<'a, S: Simd> {
    view: &'a View<'a>,
    shadow_catcher: Option<ShadowCatcher<'a, S>>,
    outliner: Option<Outliner>,
    depth_cue: Option<DepthCue>,
}

impl<'a, S: Isa> CameraEffects<'a, S> {
    /// Returns `None` if the view has no effects.
    pub fn new(simd: S, view: &'a View) -> Option<Box<Self>> {
        let View { scene, settings, .. } = view;
        let shadow_catcher = scene.materials.has_shadow_catchers.then(|| ShadowCatcher::new(simd, view));
        let outliner = settings.outline.map(|outline| Outliner::new(outline, settings.size));
        let depth_cue = scene.world.depth_cue.map(|cue| DepthCue::new(simd, cue, view));
        let has_any = shadow_catcher.is_some() || outliner.is_some() || depth_cue.is_some();
        (has_any && settings.pass == Pass::Color)
            .then(|| Box::new(Self { view, shadow_catcher, outliner, depth_cue }))
    }

    /// Returns true if the effects draw random numbers.
    pub fn is_stochastic(&self) -> bool {
        self.shadow_catcher.is_some()
    }

    #[simd]
    #[inline(never)]
    pub fn apply(&mut self, simd: S, bundle: &mut Bundle<S>, context: &mut Context<S>, pixels: &mut [Vec4]) {
        if !(0..bundle.len).any(|packet| bundle.camera_hits(packet).any_true()) {
            return;
        }
        if let Some(catcher) = &mut self.shadow_catcher {
            catcher.apply(simd, bundle, context, pixels);
        }
        if let Some(cue) = &self.depth_cue {
            cue.apply(simd, self.view, bundle, pixels);
        }
        if let Some(outliner) = &self.outliner {
            outliner.apply(simd, self.view, bundle, context, pixels);
        }
    }
}

impl<S: Simd> Bundle<S> {
    /// The hits of a packet that the camera sees, directly or through clear surfaces.
    #[inline(always)]
    fn camera_hits(&self, packet: usize) -> Mask<S> {
        self.hits[packet].mask & self.paths[packet].are_unreflected() & !self.paths[packet].are_diffused()
    }

    /// Hides some lanes of a packet from the integrator.
    #[inline(always)]
    fn end_paths(&mut self, packet: usize, ended: Mask<S>) {
        self.rays[packet].active &= !ended;
        self.hits[packet].mask &= !ended;
    }
}
