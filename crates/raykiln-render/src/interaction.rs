//! Surface interactions: the local geometry at the hits of a packet.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Geometry, Hits, Isa, Rays, Vector, Vectors};

/// Both normals are unit vectors on the side that the ray came from.
#[derive(Clone, Copy)]
pub struct SurfaceInteraction<S: Simd> {
    pub active: Mask<S>,
    /// The rays that hit the outward side.
    pub entering: Mask<S>,
    /// The direction of the ray.
    pub incoming: Vectors<S>,
    /// That direction, reflected about the shading normal.
    pub mirrored: Vectors<S>,
    pub geometric_normal: Vectors<S>,
    /// The shading normal.
    pub normal: Vectors<S>,
    /// The hit point, offset by its error bound to the side that the ray came from.
    pub near_point: Vectors<S>,
    /// The height above `near_point` of the curved surface that vertex normals imply.
    bulge: Floats<S>,
    pub error: Floats<S>,
}

impl<S: Simd> SurfaceInteraction<S> {
    #[inline(always)]
    pub fn new(geometry: &Geometry, rays: &Rays<Floats<S>>, hits: &Hits<S>) -> Self
    where
        S: Isa,
    {
        let shading = hits.shading_normals(geometry, rays);
        let incoming = rays.direction;
        let error = hits.error(rays);
        let facing = -hits.normal.dot(incoming);
        let geometric_normal = face_forward(hits.normal, facing, -incoming);
        let agreement = shading.normal.dot(geometric_normal);
        let normal = face_forward(shading.normal, agreement, geometric_normal);
        Self {
            active: hits.mask,
            entering: facing.simd_gt(0.0),
            incoming,
            mirrored: incoming.reflect(normal),
            geometric_normal,
            normal,
            // Stepping back along the ray too avoids the other wall in a corner.
            near_point: geometric_normal.mul_add(error, rays.at(hits.distance - error)),
            bulge: agreement.simd_lt(0.0).select(-shading.bulge, shading.bulge),
            error,
        }
    }

    /// The same interaction for fewer lanes, with another shading normal.
    #[inline(always)]
    pub fn with_normal(&self, active: Mask<S>, normal: Vectors<S>) -> Self {
        Self { active, normal, mirrored: self.incoming.reflect(normal), ..*self }
    }

    /// The cosine of the angle of incidence.
    #[inline(always)]
    pub fn cosine(&self) -> Floats<S> {
        self.incoming.dot(self.normal).abs().min(1.0)
    }

    /// The cosine between the normal and the half vector of the view and a light.
    #[inline(always)]
    pub fn half_vector_cosine(&self, to_light: Vectors<S>) -> Floats<S> {
        let half = to_light - self.incoming;
        self.normal.dot(half) / half.length().max(1e-9)
    }

    /// The origin of a shadow ray, given its `cosine` with the normal. Grazing rays would hit the facets of a smooth mesh, so
    /// they leave from the curved surface. See Hanika, "Hacking the Shadow Terminator" (2021).
    #[inline(always)]
    pub fn shadow_origin(&self, cosine: Floats<S>) -> Vectors<S> {
        let lift = self.bulge * lanes::saturate(cosine.mul_add(-4.0, 3.0));
        Vector::select(self.bulge.simd_gt(0.0), self.normal.mul_add(lift, self.near_point), self.near_point)
    }

    /// Rays that leave from the near side.
    #[inline(always)]
    pub fn spawn_reflected(&self, direction: Vectors<S>, active: Mask<S>) -> Rays<Floats<S>> {
        Rays::new(self.near_point, keep_above(direction, self.geometric_normal), active)
    }

    /// Rays that leave from the far side.
    #[inline(always)]
    pub fn spawn_refracted(&self, direction: Vectors<S>, active: Mask<S>) -> Rays<Floats<S>> {
        Rays::new(self.far_point(), keep_above(direction, -self.geometric_normal), active)
    }

    /// Rays that leave from the far side where a path `transmits`, and otherwise from the near side.
    #[inline(always)]
    pub fn spawn(&self, direction: Vectors<S>, transmits: Mask<S>, active: Mask<S>) -> Rays<Floats<S>> {
        let mut rays = self.spawn_reflected(direction, active);
        if transmits.any_true() {
            let refracted = self.spawn_refracted(direction, active);
            rays.origin.set_where(transmits, refracted.origin);
            rays.direction.set_where(transmits, refracted.direction);
        }
        rays
    }

    /// The hit point, offset by its error bound to the far side.
    #[inline(always)]
    pub fn far_point(&self) -> Vectors<S> {
        (self.incoming - self.geometric_normal).mul_add(self.error * 2.0, self.near_point)
    }
}

/// The refracted direction by Snell's law, and the lanes without total internal reflection. `eta` is the index on the
/// near side divided by that on the far side.
#[inline(always)]
pub fn refract<S: Simd>(incoming: Vectors<S>, normal: Vectors<S>, eta: Floats<S>) -> (Vectors<S>, Mask<S>) {
    let cos_in = -incoming.dot(normal);
    let cos_out_squared = refracted_cosine_squared(cos_in, eta);
    // A shading normal may face away from the ray, which then stays on its own side of that normal.
    let cos_out = cos_out_squared.max(0.0).sqrt().copysign(cos_in);
    (normal.mul_add(eta.mul_sub(cos_in, cos_out), incoming * eta), cos_out_squared.simd_ge(0.0))
}

#[inline(always)]
pub fn refracted_cosine_squared<S: Simd>(cos_in: Floats<S>, eta: Floats<S>) -> Floats<S> {
    // In this order the result is exact for equal indices, even at grazing angles.
    (eta * eta).mul_add(cos_in * cos_in, 1.0 - eta * eta)
}

/// Normalizes a `vector` and gives it the sign of `side`. Returns `fallback` where the vector has no direction.
#[inline(always)]
fn face_forward<S: Simd>(vector: Vectors<S>, side: Floats<S>, fallback: Vectors<S>) -> Vectors<S> {
    let squared = vector.length_squared();
    let has_direction = squared.simd_ge(f32::MIN_POSITIVE) & squared.simd_le(f32::MAX);
    Vector::select(has_direction, vector * squared.sqrt().recip().copysign(side), fallback)
}

/// Mirrors a direction that a shading normal has sent below the geometric surface.
#[inline(always)]
fn keep_above<S: Simd>(direction: Vectors<S>, normal: Vectors<S>) -> Vectors<S> {
    normal.mul_add(direction.dot(normal).min(0.0) * -2.0, direction)
}

impl<S: Simd> ExtractToken for SurfaceInteraction<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.error.token()
    }
}
