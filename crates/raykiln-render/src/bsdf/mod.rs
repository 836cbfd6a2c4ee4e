//! BSDFs, which describe how surfaces scatter light.
//!
//! Values include the cosine term and are scaled by π, so a white Lambertian surface that faces a light of 1 has a radiance of 1.
//! Directions are unit vectors that point away from the surface.

mod albedo;
mod ggx;
mod lobes;
mod materials;
mod phong;
mod physical;
mod preview;
#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::Transport;

pub use self::ggx::MIN_ALPHA;
pub use self::materials::transmission_tint;
pub use self::phong::{PhongBsdf, has_extra_terms};
pub use self::physical::{PhysicalBsdf, PhysicalSample};
pub use self::preview::{PreviewBsdf, TRACED_ROUGHNESS};
use crate::interaction::{SurfaceInteraction, refracted_cosine_squared};
use crate::sampler::Sampler;

/// A BSDF at the hits of a packet, as the Whitted integrator needs it. The path tracer uses [`PhysicalBsdf`].
pub trait Bsdf<S: Simd> {
    /// The fraction of the light from a `direction` that is scattered toward the viewer, without the specular lobes.
    fn evaluate(&self, surface: &SurfaceInteraction<S>, direction: Vectors<S>, active: Mask<S>) -> Lobes<S>;

    /// Samples the specular reflection and, if any lane is transparent, the refraction. `eta` is the index of refraction on the
    /// viewer's side divided by that on the far side.
    fn sample_specular(
        &self,
        surface: &SurfaceInteraction<S>,
        eta: Floats<S>,
        sampler: Sampler<S>,
        depth: usize,
        transport: &Transport,
    ) -> (BsdfSample<S>, Option<BsdfSample<S>>);
}

/// The value of a BSDF, lobe by lobe.
pub struct Lobes<S: Simd> {
    pub diffuse: Vectors<S>,
    /// `None` if the highlights are negligible in every lane.
    pub glossy: Option<Vectors<S>>,
}

impl<S: Simd> Lobes<S> {
    #[inline(always)]
    pub fn sum(&self) -> Vectors<S> {
        if let Some(glossy) = self.glossy { self.diffuse + glossy } else { self.diffuse }
    }
}

pub struct BsdfSample<S: Simd> {
    pub direction: Vectors<S>,
    /// The factor of the path's throughput.
    pub weight: Vectors<S>,
}

/// The reflectance of a dielectric for unpolarized light, by the Fresnel equations.
#[inline(always)]
pub fn fresnel<S: Simd>(cosine: Floats<S>, eta: Floats<S>) -> Floats<S> {
    let cos_in = cosine.max(1e-6);
    let cos_out = refracted_cosine_squared(cos_in, eta).max(0.0).sqrt();
    let perpendicular = eta.mul_sub(cos_in, cos_out) / eta.mul_add(cos_in, cos_out);
    let parallel = eta.mul_sub(cos_out, cos_in) / eta.mul_add(cos_out, cos_in);
    perpendicular.mul_add(perpendicular, parallel * parallel) * 0.5
}

/// The weight of the grazing reflectance in Schlick's approximation of the Fresnel equations.
#[inline(always)]
fn schlick_weight<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    let base = (1.0 - cosine).max(0.0);
    base * base * base * base * base
}

/// Keeps a product of weights from overflowing. The pixel is white long before this limit.
#[inline(always)]
pub fn clamp_weight<S: Simd>(Vector { x, y, z }: Vectors<S>) -> Vectors<S> {
    const MAX: f32 = 1e5;
    Vector::new(x.min(MAX), y.min(MAX), z.min(MAX))
}
