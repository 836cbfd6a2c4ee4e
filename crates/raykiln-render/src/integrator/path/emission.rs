//! The light that a path's ray finds, weighted against the chance that light sampling found it too.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Isa, Rays, Vector, Vectors};

use super::{PathIntegrator, Sink};
use crate::Terms;
use crate::light::{Receivers, accumulate_environment, surroundings};
use crate::sampler::power_heuristic;
use crate::texture::lane_of;
use crate::wavefront::{GUIDE_STRIDE, LastVertex, Paths};

impl<S: Isa> PathIntegrator<'_, S> {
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
            let light_pdf = distribution.pdf(missed & last.pdf.simd_gt(0.0), rays.direction);
            weighted.throughput = paths.throughput * power_heuristic(last.pdf, light_pdf);
        }
        accumulate_environment(self.view, &weighted, rays.direction, missed, sink.pixels);
        if self.view.wants_guides {
            let radiance = surroundings(
                self.view.scene,
                self.view.sky_up,
                rays.direction,
                missed & !paths.are_diffused(),
            )
            .radiance;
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

    /// Adds the scene's area lights that some rays pass through.
    ///
    /// Shadow rays carry these lights through glass, so they make no caustics: a path that has been diffused sees them only
    /// from its last vertex, with nothing in between.
    #[simd]
    #[inline(never)]
    pub(super) fn add_lights_along(
        &self,
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
        paths: &Paths<S>,
        last: &LastVertex<S>,
        sink: &mut Sink<S>,
    ) {
        let is_direct = last.pdf.simd_gt(0.0) & last.distance.simd_eq(0.0);
        let is_mirrored = !paths.are_diffused() & !paths.bounces_below(1);
        // Without shadows, light sampling already finds all of the light.
        let active =
            rays.active & (is_direct & Mask::splat(self.simd, self.view.settings.shadows) | is_mirrored);
        let rays = Rays { end: hits.mask.select(hits.distance, rays.end), active, ..*rays };
        for light in self.view.lights.iter().filter(|light| light.is_stochastic()) {
            let reached = light.intersect(&rays);
            if !reached.active.any_true() {
                continue;
            }
            let pdf = light.pdf(&reached);
            let radiance = light.incident(&reached) * (pdf * PI * power_heuristic(last.pdf, pdf));
            let active = reached.active & pdf.simd_lt(1e12);
            paths.accumulate(active, radiance, sink.pixels);
            if let Some(observer) = sink.context.recorder() {
                for lane in lanes::each(active) {
                    let emission = lane_of(&(radiance * paths.throughput), lane);
                    observer.add_terms(paths.slot()[lane], &Terms { emission, ..Terms::default() });
                }
            }
        }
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
