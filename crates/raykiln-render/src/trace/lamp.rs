//! Lights in working space.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{END_GAP, FAR, Rays, Vector, Vectors};
use raykiln_scene::{Color, Emitter, Falloff, Light};

use crate::prepare::WorkingSpace;
use crate::random::{Choice, Samples};

#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    center: Vec3,
    form: Form,
    color: Color,
    /// The constant, linear and quadratic terms.
    falloff: Option<Vec3>,
    cone: Option<Cone>,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Point,
    Sphere(f32),
    Rectangle([Vec3; 2]),
}

/// A spot light's strength rises from 0 to 1 with `direction · axis + offset`, toward the lamp.
#[derive(Clone, Copy, Debug)]
struct Cone {
    axis: Vec3,
    offset: f32,
}

impl Lamp {
    pub fn new(light: &Light, space: &WorkingSpace) -> Self {
        let farthest = f64::from(FAR) / 2.0;
        let place = |point| space.point(point).clamp_length_max(farthest);
        let ball =
            |radius: f64| if radius > 0.0 { Form::Sphere(radius.min(farthest) as f32) } else { Form::Point };
        let (center, form) = match light.emitter {
            Emitter::Sphere { center, radius } => (place(center), ball(radius / space.unit)),
            Emitter::Rectangle { center, edges } => {
                (place(center), Form::Rectangle(edges.map(|it| (it / space.unit).as_vec3())))
            }
            Emitter::Distant { direction, spread } => {
                (direction.normalize() * -farthest, ball(farthest * spread.to_radians().sin()))
            }
        };
        let Falloff { constant, linear, quadratic } = light.falloff;
        let terms = DVec3::new(constant, linear * space.unit, quadratic * space.unit * space.unit).as_vec3();
        let dims = light.falloff != Falloff::NONE && !matches!(light.emitter, Emitter::Distant { .. });
        let cone = light.spot.map(|spot| {
            let [inner, outer] = [spot.inner, spot.outer].map(|angle| angle.to_radians().cos());
            let steepness = (inner - outer).max(1e-6).recip();
            Cone {
                axis: (spot.direction.normalize() * -steepness).as_vec3(),
                offset: (-outer * steepness) as f32,
            }
        });
        Self { center: center.as_vec3(), form, color: light.color, falloff: dims.then_some(terms), cone }
    }

    /// Whether it has a size, and so takes random numbers.
    pub fn is_soft(&self) -> bool {
        !matches!(self.form, Form::Point)
    }

    /// Rays from some points to a point of the lamp, where it shines on them.
    #[inline(always)]
    pub fn rays_from<S: Simd>(
        &self,
        points: Vectors<S>,
        mut live: Mask<S>,
        samples: &Samples<S>,
        choice: Choice,
    ) -> Rays<Floats<S>> {
        let simd = live.token();
        let mut offset = Vector::splat(simd, self.center) - points;
        if let Form::Rectangle([first, second]) = self.form {
            let (u, v) = samples.in_square(choice);
            offset = Vector::splat(simd, first)
                .mul_add(u - 0.5, Vector::splat(simd, second).mul_add(v - 0.5, offset));
        }
        let mut distance = offset.length();
        let mut direction = offset * distance.recip();
        if let Form::Sphere(radius) = self.form {
            (direction, distance) =
                toward_sphere(direction, distance, radius, samples.across(choice, direction));
        }
        if let Some(cone) = self.cone {
            live &= (direction.along(cone.axis) + cone.offset).simd_gt(0.0);
        }
        Rays { end: distance * (1.0 - END_GAP), ..Rays::new(points, direction, live) }
    }

    /// The light that comes back along rays to the lamp, if nothing is in the way.
    #[inline(always)]
    pub fn light_along<S: Simd>(&self, rays: &Rays<Floats<S>>) -> Vectors<S> {
        let mut light = Vector::splat(rays.token(), self.color);
        if let Some(terms) = self.falloff {
            let distance = rays.end * (1.0 + END_GAP);
            light = light * distance.mul_add(terms.z, terms.y).mul_add(distance, terms.x).max(1.0).recip();
        }
        if let Some(cone) = self.cone {
            let rise = (rays.direction.along(cone.axis) + cone.offset).min(1.0);
            light = light * (rise * rise * rise.mul_add(-2.0, 3.0));
        }
        light
    }
}

/// Maps a point of the unit disk `across` the axis evenly onto the directions in which a sphere is
/// seen. Returns the direction, and the distance along it to the sphere.
#[inline(always)]
fn toward_sphere<S: Simd>(
    axis: Vectors<S>,
    distance: Floats<S>,
    radius: f32,
    across: Vectors<S>,
) -> (Vectors<S>, Floats<S>) {
    let rim_sine = (radius / distance).min(1.0);
    // One minus the cosine, written so that it does not cancel for a small sphere.
    let rim_drop = rim_sine * rim_sine / (1.0 + (1.0 - rim_sine * rim_sine).sqrt());
    let drop = across.length_squared() * rim_drop;
    let sideways = across * (rim_drop * (2.0 - drop)).sqrt();
    let half_chord = (rim_sine * rim_sine - sideways.length_squared()).max(0.0).sqrt();
    (axis.mul_add(1.0 - drop, sideways).normalize(), distance * (1.0 - drop - half_chord).max(0.0))
}
