//! The light that a path's ray finds, weighted against the chance that light sampling found it too.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Isa, Rays, Vector, Vectors};

use super::{PathIntegrator, Sink};
use crate::light::{Receivers, accumulate_environment, surroundings};
use crate::sampler::power_heuristic;
use crate::wavefront::{GUIDE_STRIDE, LastVertex, Paths};

impl<S: Isa> PathIntegrator<'_, S> {
    /// The paths that would show a plain or transparent background in place of the environment. They must find it themselves.
    #[inline(always)]
    pub(super) fn see_through(&self, paths: &Paths<S>) -> Mask<S> {
        let has_background = self.view.settings.transparent || self.view.scene.world.background.is_some();
        paths.are_unreflected() & Mask::splat(self.simd, has_background)
    }

    /// Ends the paths whose rays `missed` everything.
    #[simd]
    #[inline(never)]
    pub(super) fn add_environment(
        &self,
        missed: Mask<S>,
        rays: &Rays<Floats<S>>,
        paths: &Paths<S>,
        last: &LastVertex<S>,
        sink: &mut Sink<S>,
    ) {
        let mut weighted = *paths;
        if let Some(distribution) = &self.lights.environment {
            let are_sampled = missed & last.pdf.simd_gt(0.0) & !self.see_through(paths);
            let light_pdf = distribution.pdf(are_sampled, rays.direction);
            weighted.throughput = paths.throughput * power_heuristic(last.pdf, light_pdf);
        }
        accumulate_environment(self.view, &weighted, rays.direction, missed, sink.pixels);
        if self.view.wants_guides {
            let mut radiance = surroundings(
                self.view.scene,
                self.view.sky_up,
                rays.direction,
                missed & !paths.are_diffused(),
            )
            .radiance;
            if let Some(background) = self.view.scene.world.background {
                radiance.set_where(paths.are_unreflected(), Vector::splat(self.simd, background));
            }
            sink.add_guides(
                missed,
                paths,
                radiance * radiance.max_abs().max(1.0).recip(),
                Vector::zero(self.simd),
            );
        }
    }

    /// Adds the `emission` of the surfaces that were hit, and returns what each path has gained.
    #[simd]
    #[inline(never)]
    pub(super) fn add_emission(
        &self,
        emission: Vectors<S>,
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
        paths: &Paths<S>,
        last: &LastVertex<S>,
        sink: &mut Sink<S>,
    ) -> Vectors<S> {
        let active = hits.mask & emission.max_abs().simd_gt(0.0);
        let mut radiance = emission;
        if let Some(emitters) =
            self.lights.emitters.as_ref().filter(|_| (active & last.pdf.simd_gt(0.0)).any_true())
        {
            let receivers = Receivers { point: rays.at(-last.distance), normal: last.normal };
            let offsets = rays.direction * (last.distance + hits.distance);
            let (pdf, are_approximate) =
                emitters.pdf(active & last.pdf.simd_gt(0.0), &receivers, offsets, hits);
            // Light sampling finds an approximate emitter only if no surface at all lies before it.
            let pdf = lanes::masked(!(are_approximate & last.distance.simd_gt(0.0)), pdf);
            radiance = radiance * power_heuristic(last.pdf, pdf);
        }
        paths.accumulate(active, radiance, sink.pixels);
        if self.view.wants_guides {
            sink.add_guides(
                active,
                paths,
                emission * emission.max_abs().max(1.0).recip(),
                Vector::zero(self.simd),
            );
        }
        (radiance * paths.throughput).masked(active)
    }
}

impl<S: Simd> Sink<'_, S> {
    /// Adds an albedo and a normal for the `active` paths that have not been diffused.
    #[simd]
    #[inline(never)]
    pub(super) fn add_guides(
        &mut self,
        active: Mask<S>,
        paths: &Paths<S>,
        albedo: Vectors<S>,
        normal: Vectors<S>,
    ) {
        let active = active & !paths.are_diffused();
        if self.pixels.len() >= 3 * GUIDE_STRIDE && self.context.recorder().is_none() && active.any_true() {
            paths.accumulate(active, albedo, &mut self.pixels[GUIDE_STRIDE..]);
            let normal = normal * paths.throughput.max_abs();
            paths.add_to_pixels(
                active,
                normal,
                Floats::splat(active.token(), 0.0),
                &mut self.pixels[2 * GUIDE_STRIDE..],
            );
        }
    }
}
