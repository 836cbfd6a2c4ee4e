//! Whitted's model: the light that leaves a surface, and the rays that it sends on.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Mask};
use raykiln_kernel::{Rays, Vector, Vectors};
use raykiln_scene::Color;

use super::palette::Palette;
use super::queue::Paths;
use super::surface::Surface;
use super::{Bounce, Tracer};

/// Glass doubles the rays at each bounce. Past this many, rays too faint to see are dropped, so that
/// a deep limit costs only what shows.
const FULL_BOUNCES: usize = 4;
const FAINT: f32 = 1.0 / 4096.0;

impl<S: Simd> Tracer<'_, S> {
    /// The ambient light, and the diffuse light and highlight of each lamp that the surface sees.
    #[inline(always)]
    pub(super) fn direct_light(&mut self, surface: &Surface<S>, palette: &Palette<S>) -> Vectors<S> {
        let scene = self.scene;
        let black = Vector::splat(self.simd, Color::ZERO);
        let (mut diffuse, mut specular) = (black, black);
        let is_shiny = palette.any(|material| material.specular != Color::ZERO);
        let (mirrored, shininess) = (surface.mirrored(), palette.number(|material| material.shininess));
        let origin = surface.point + surface.clearance;

        for lamp in &scene.lamps {
            let light = lamp.toward(origin);
            let cosine = surface.normal.dot(light.direction);
            let mut lit = surface.live & cosine.simd_gt(0.0);
            if self.settings.shadows && lit.any_true() {
                self.counts.shadow += lanes::count(lit) as u64;
                let rays = Rays { end: light.distance, ..Rays::new(origin, light.direction, lit) };
                lit &= !scene.geometry.blocked(&rays, &mut self.stack);
            }
            if !lit.any_true() {
                continue;
            }
            diffuse = Vector::select(lit, light.color.mul_add(cosine, diffuse), diffuse);
            if is_shiny {
                let highlight = lanes::pow(mirrored.dot(light.direction).min(1.0), shininess);
                specular = Vector::select(lit, light.color.mul_add(highlight, specular), specular);
            }
        }
        palette.color(|material| material.color * material.ambient * scene.ambient)
            + palette.color(|material| material.color * material.diffuse) * diffuse
            + palette.color(|material| material.specular) * specular
    }

    /// Queues the refracted and reflected rays of paths that have made `bounces` so far.
    #[inline(always)]
    pub(super) fn scatter(
        &mut self,
        paths: &Paths<S>,
        surface: &Surface<S>,
        palette: &Palette<S>,
        bounces: usize,
    ) {
        let is_clear = palette.any(|material| material.transmit != Color::ZERO);
        if !is_clear && !palette.any(|material| material.reflect != Color::ZERO) {
            return;
        }
        let mut reflect = palette.color(|material| material.reflect);
        if is_clear {
            let transmit = palette.color(|material| material.transmit);
            let (direction, passes) = surface.refracted(palette.number(|material| material.ior));
            reflect = Vector::select(passes, reflect, reflect + transmit);
            let weight = paths.weight * transmit;
            let rays = surface.rays_through(direction, surface.live & passes & self.matters(weight, bounces));
            self.enqueue(Bounce::Refract, bounces, &Paths { rays, weight, ..*paths });
        }
        let weight = paths.weight * reflect;
        let rays = surface.rays_back(surface.mirrored(), surface.live & self.matters(weight, bounces));
        self.enqueue(Bounce::Reflect, bounces, &Paths { rays, weight, ..*paths });
    }

    #[inline(always)]
    fn matters(&self, weight: Vectors<S>, bounces: usize) -> Mask<S> {
        weight.magnitude().simd_gt(if bounces < FULL_BOUNCES { 0.0 } else { FAINT * self.sample_weight })
    }
}
