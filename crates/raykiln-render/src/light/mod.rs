//! Light sources in working space, and light sampling.
//!
//! An area light acts as the mean of point lights over its shape, so a sample needs no division by its pdf. The pdf
//! serves multiple importance sampling, and gives the light's radiance.

mod emitters;
mod environment;
mod environment_map;
mod shapes;
#[cfg(test)]
mod tests;
mod tree;

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{END_GAP, FAR, Rays, Vector, Vectors};
use raykiln_scene::{Color, Emitter, Falloff, Light, Shadow};

pub use self::emitters::{EmitterSample, Emitters};
pub use self::environment::{accumulate_environment, seen_surroundings, surroundings};
pub use self::environment_map::EnvironmentDistribution;
use self::shapes::{cone_pdf, sample_sphere};
pub use self::tree::Receivers;
use crate::Prepared;
use crate::prepare::WorkingSpace;
use crate::sampler::Square;

/// The sources that only the path tracer samples.
#[derive(Debug)]
pub struct PathLights {
    pub emitters: Option<Emitters>,
    pub environment: Option<EnvironmentDistribution>,
}

impl Prepared {
    /// Builds these on the first call, which needs the BVH.
    pub(crate) fn path_lights(&self) -> &PathLights {
        // Building inside `get_or_init` could deadlock, if this thread stole the work of another render meanwhile.
        self.path_lights.get().unwrap_or_else(|| {
            let lights =
                PathLights { emitters: Emitters::new(self), environment: EnvironmentDistribution::new(self) };
            self.path_lights.get_or_init(|| lights)
        })
    }
}

#[derive(Clone, Debug)]
pub struct CompiledLight {
    center: Vec3,
    shape: LightShape,
    color: Color,
    /// The constant, linear and quadratic terms, and the exponent of the last.
    falloff: Option<(Vec3, f32)>,
    spot: Option<Spot>,
    pub shadow: Shadow,
    /// The angular radius of a distant light that is sampled, in radians, and otherwise 0.
    pub spread: f32,
}

#[derive(Clone, Copy, Debug)]
enum LightShape {
    Point,
    Sphere(f32),
    Rectangle([Vec3; 2]),
    /// A plane of parallel light, with the direction toward it.
    Parallel(Vec3),
}

/// A spot light's strength rises from 0 to 1 with `cosine * slope + offset`.
#[derive(Clone, Copy, Debug)]
struct Spot {
    /// The unit axis, which points toward the light.
    axis: Vec3,
    slope: f32,
    offset: f32,
    /// The strength is also scaled by the cosine to this power.
    tightness: f32,
}

impl CompiledLight {
    pub fn new(light: &Light, space: &WorkingSpace) -> Self {
        let farthest = f64::from(FAR) / 2.0;
        let place = |point| space.point(point).clamp_length_max(farthest);
        let sphere = |radius: f64| {
            if radius > 0.0 { LightShape::Sphere(radius.min(farthest) as f32) } else { LightShape::Point }
        };
        let (center, shape) = match light.emitter {
            Emitter::Sphere { center, radius } => (place(center), sphere(radius / space.unit)),
            Emitter::Rectangle { center, edges } => {
                (place(center), LightShape::Rectangle(edges.map(|edge| (edge / space.unit).as_vec3())))
            }
            Emitter::Parallel { position, direction } => {
                (place(position), LightShape::Parallel(-direction.normalize().as_vec3()))
            }
            Emitter::Distant { direction, spread } => {
                (direction.normalize() * -farthest, sphere(farthest * spread.to_radians().sin()))
            }
        };
        let Falloff { constant, linear, quadratic, power } = light.falloff;
        let terms =
            DVec3::new(constant, linear * space.unit, quadratic * space.unit.powf(power.into())).as_vec3();
        let has_falloff = light.falloff != Falloff::NONE && !matches!(light.emitter, Emitter::Distant { .. });
        let spot = light.spot.map(|spot| {
            let [inner, outer] = [spot.inner, spot.outer].map(|angle| angle.to_radians().cos());
            let slope = (inner - outer).max(1e-6).recip();
            let axis = -spot.direction.normalize().as_vec3();
            Spot { axis, slope: slope as f32, offset: (-outer * slope) as f32, tightness: spot.tightness }
        });
        let shadow = match (light.shadow, shape) {
            (Shadow::Probed(_), LightShape::Point | LightShape::Parallel(_)) => Shadow::Sampled,
            (shadow, _) => shadow,
        };
        let spread = match (light.emitter, shadow) {
            (Emitter::Distant { spread, .. }, Shadow::Sampled) => spread.to_radians() as f32,
            _ => 0.0,
        };
        let falloff = has_falloff.then_some((terms, power));
        Self { center: center.as_vec3(), shape, color: light.color, falloff, spot, shadow, spread }
    }

    /// Returns true if each sample chooses a random point of the light.
    pub fn is_stochastic(&self) -> bool {
        matches!(self.shape, LightShape::Sphere(_) | LightShape::Rectangle(_))
            && self.shadow == Shadow::Sampled
    }

    /// Samples the light as seen from some points, and returns the shadow rays. Without `random` numbers they lead to
    /// its center. A sphere is sampled uniformly by solid angle, and a rectangle uniformly by area.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        points: Vectors<S>,
        mut active: Mask<S>,
        random: Option<Square<S>>,
    ) -> Rays<Floats<S>> {
        let simd = active.token();
        let mut offset = Vector::splat(simd, self.center) - points;
        if let (LightShape::Rectangle([first, second]), Some((u, v))) = (self.shape, random) {
            offset = Vector::splat(simd, first)
                .mul_add(u - 0.5, Vector::splat(simd, second).mul_add(v - 0.5, offset));
        }
        let mut distance = offset.length();
        let mut direction = offset * distance.recip();
        match (self.shape, random) {
            (LightShape::Sphere(radius), Some(random)) => {
                (direction, distance) =
                    sample_sphere(direction, distance, Floats::splat(simd, radius), random);
            }
            (LightShape::Parallel(toward), _) => {
                (direction, distance) = (Vector::splat(simd, toward), offset.along(toward).max(0.0));
            }
            _ => {}
        }
        // The cone of a probed light applies to its center alone.
        if let Some(spot) = self.spot.filter(|_| random.is_none() || self.shadow == Shadow::Sampled) {
            active &= spot.ramp(direction).simd_gt(0.0);
        }
        Rays { end: distance * (1.0 - END_GAP), ..Rays::new(points, direction, active) }
    }

    /// The probability density, by solid angle, with which [`CompiledLight::sample`] gives some rays. It is 0 for a delta light.
    #[inline(always)]
    pub fn pdf<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Floats<S> {
        match self.shape {
            LightShape::Point | LightShape::Parallel(_) => Floats::splat(rays.token(), 0.0),
            LightShape::Sphere(radius) => cone_pdf(radius / rays.origin.relative_to(self.center).length()),
            LightShape::Rectangle([first, second]) => {
                rays.end * rays.end / rays.direction.along(first.cross(second)).abs()
            }
        }
    }

    /// The part of each ray up to the light, with only the rays that reach the light still active.
    #[inline(always)]
    pub fn intersect<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Rays<Floats<S>> {
        let offset = -rays.origin.relative_to(self.center);
        let (distance, mut hits) = match self.shape {
            LightShape::Point | LightShape::Parallel(_) => (rays.end, Mask::splat(rays.token(), false)),
            LightShape::Sphere(radius) => {
                let length = offset.length();
                let (axis, sine) = (offset * length.recip(), (radius / length).min(1.0));
                let (cosine, room) =
                    (axis.dot(rays.direction), sine * sine - axis.cross(rays.direction).length_squared());
                (length * (cosine - room.sqrt()).max(0.0), room.simd_gt(0.0) & cosine.simd_gt(0.0))
            }
            LightShape::Rectangle([first, second]) => {
                let normal = first.cross(second);
                let distance = offset.along(normal) / rays.direction.along(normal);
                let (within, dual) = (rays.direction * distance - offset, normal / normal.length_squared());
                let reach = within.along(second.cross(dual)).abs().max(within.along(dual.cross(first)).abs());
                (distance, reach.simd_le(0.5) & distance.simd_gt(0.0))
            }
        };
        if let Some(spot) = self.spot {
            hits &= spot.ramp(rays.direction).simd_gt(0.0);
        }
        let end = distance * (1.0 - END_GAP);
        Rays { end, active: rays.active & hits & end.simd_lt(rays.end), ..*rays }
    }

    /// The light that arrives along some shadow rays if nothing occludes them.
    #[inline(always)]
    pub fn incident<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Vectors<S> {
        let simd = rays.token();
        let mut light = Vector::splat(simd, self.color);
        if let Some((terms, power)) = self.falloff {
            let distance = rays.end * (1.0 + END_GAP);
            let raised = if power == 2.0 {
                distance * distance
            } else {
                lanes::pow(distance, Floats::splat(simd, power))
            };
            light = light * raised.mul_add(terms.z, distance.mul_add(terms.y, terms.x)).max(1.0).recip();
        }
        if let Some(spot) = self.spot {
            let ramp = spot.ramp(rays.direction).min(1.0);
            light = light * (ramp * ramp * ramp.mul_add(-2.0, 3.0));
            if spot.tightness != 0.0 {
                light =
                    light * lanes::pow(rays.direction.along(spot.axis), Floats::splat(simd, spot.tightness));
            }
        }
        light
    }
}

impl Spot {
    #[inline(always)]
    fn ramp<S: Simd>(&self, direction: Vectors<S>) -> Floats<S> {
        direction.along(self.axis).mul_add(self.slope, self.offset)
    }
}
