//! Collects the shadow rays of a bundle, so that they are traced together.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{BUNDLE, Isa, Rays, Vectors};

use super::{PathIntegrator, Sink, Vertex};
use crate::Terms;
use crate::shadow::{Passage, ShadowRays};
use crate::texture::lane_of;
use crate::wavefront::Paths;

/// Shadow rays to some light samples, and what each adds to its pixel if it is not occluded.
#[derive(Clone, Copy)]
pub struct Connection<S: Simd> {
    pub rays: Rays<Floats<S>>,
    pub radiance: Vectors<S>,
    /// The part of `radiance` that the diffuse lobe reflects.
    pub diffuse: Vectors<S>,
    /// The cosine between the shading normal and the light, which is negative for light from behind.
    pub cosine: Floats<S>,
}

impl<S: Simd> Connection<S> {
    #[inline(always)]
    pub fn set_where(&mut self, mask: Mask<S>, other: &Self) {
        self.rays.direction.set_where(mask, other.rays.direction);
        self.rays.end = mask.select(other.rays.end, self.rays.end);
        self.radiance.set_where(mask, other.radiance);
        self.diffuse.set_where(mask, other.diffuse);
        self.cosine = mask.select(other.cosine, self.cosine);
    }
}

pub struct ShadowQueue<S: Simd> {
    rays: Box<ShadowRays<S>>,
    packets: Vec<Pending<S>>,
}

/// What is left of a [`Connection`] while its rays wait.
struct Pending<S: Simd> {
    paths: Paths<S>,
    radiance: Vectors<S>,
    diffuse: Vectors<S>,
}

impl<S: Isa> ShadowQueue<S> {
    pub fn new(simd: S, passage: Passage) -> Self {
        Self { rays: Box::new(ShadowRays::new(simd, passage)), packets: Vec::with_capacity(BUNDLE) }
    }
}

impl<S: Isa> PathIntegrator<'_, S> {
    #[inline(always)]
    pub(super) fn queue_shadows(
        &mut self,
        queue: usize,
        connection: &Connection<S>,
        vertex: &Vertex<S>,
        sink: &mut Sink<S>,
    ) {
        let Connection { mut rays, radiance, diffuse, cosine } = *connection;
        let Vertex { surface, paths, .. } = *vertex;
        let strength = radiance.max_abs();
        rays.active &= strength.simd_gt(0.0) & strength.simd_lt(f32::MAX);
        if !rays.active.any_true() {
            return;
        }
        let is_behind = rays.active & cosine.simd_lt(0.0);
        let mut origin = surface.shadow_origin(cosine);
        if is_behind.any_true() {
            origin.set_where(is_behind, surface.far_point());
        }
        // A ray that has been moved must still end before its emitter.
        rays.end -= (origin - rays.origin).dot(rays.direction) + surface.error * 4.0;
        rays.origin = origin;
        if self.shadows[queue].packets.len() == BUNDLE {
            self.trace_shadows(self.simd, queue, sink);
        }
        let ShadowQueue { rays: bundle, packets } = &mut self.shadows[queue];
        bundle.rays[packets.len() % BUNDLE] = rays;
        bundle.media[packets.len() % BUNDLE] = is_behind.select(vertex.crossing.medium, paths.medium);
        packets.push(Pending { paths, radiance, diffuse });
    }

    /// Empties a queue, and adds the light that is not occluded.
    #[simd]
    #[inline(never)]
    pub(super) fn trace_shadows(&mut self, simd: S, queue: usize, sink: &mut Sink<S>) {
        let ShadowQueue { rays: bundle, packets } = &mut self.shadows[queue];
        let has_transmittance =
            bundle.trace(simd, packets.len(), self.view.scene, self.media.as_mut(), sink.context);
        for (index, Pending { paths, radiance, diffuse }) in packets.iter().enumerate() {
            let passed = if has_transmittance { bundle.transmittance[index] } else { Vectors::one(simd) };
            sink.add_direct(paths, bundle.rays[index].active, *radiance * passed, *diffuse * passed);
        }
        packets.clear();
    }
}

impl<S: Simd> Sink<'_, S> {
    /// Adds some `radiance` that already includes the throughput. `diffuse` is the part that the diffuse lobe reflects.
    #[inline(always)]
    pub(super) fn add_direct(
        &mut self,
        paths: &Paths<S>,
        active: Mask<S>,
        radiance: Vectors<S>,
        diffuse: Vectors<S>,
    ) {
        paths.add_to_pixels(active, radiance, Floats::splat(self.simd, 0.0), self.pixels);
        if let Some(observer) = self.context.recorder() {
            for lane in lanes::each(active) {
                let (total, diffuse) = (lane_of(&radiance, lane), lane_of(&diffuse, lane));
                observer.add_terms(
                    paths.slot()[lane],
                    &Terms { diffuse, specular: total - diffuse, ..Terms::default() },
                );
            }
        }
    }
}
