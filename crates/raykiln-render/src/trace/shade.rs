//! Whitted's model: the light that leaves a surface, and the rays that it sends on.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Rays, Vector, Vectors};
use raykiln_scene::{Color, Material};

use super::palette::Palette;
use super::queue::Paths;
use super::surface::Surface;
use super::{Bounce, Tracer};

/// Glass doubles the rays at each bounce. Past this many, rays too faint to see are dropped, so that
/// a deep limit costs only what shows.
const FULL_BOUNCES: usize = 4;
const FAINT: f32 = 1.0 / 4096.0;

/// A packet's hits, while the light on them is gathered.
pub struct Shading<'a, S: Simd> {
    /// The packet's place in its bundle.
    pub packet: usize,
    pub surface: Surface<S>,
    palette: Palette<'a, S>,
    is_shiny: bool,
    diffuse: Vectors<S>,
    specular: Vectors<S>,
}

impl<'a, S: Simd> Shading<'a, S> {
    #[inline(always)]
    pub fn new(packet: usize, rays: &Rays<Floats<S>>, hits: &Hits<S>, materials: &'a [Material]) -> Self {
        let (palette, black) = (Palette::new(materials, hits), Vector::splat(rays.token(), Color::ZERO));
        let is_shiny = palette.any(|material| material.specular != Color::ZERO);
        Self { packet, surface: Surface::new(rays, hits), palette, is_shiny, diffuse: black, specular: black }
    }

    /// Takes in the light that comes back along the live rays.
    #[inline(always)]
    fn receive(&mut self, rays: &Rays<Floats<S>>, light: Vectors<S>) {
        let cosine = self.surface.normal.dot(rays.direction);
        self.diffuse = Vector::select(rays.live, light.mul_add(cosine, self.diffuse), self.diffuse);
        if self.is_shiny {
            let alignment = self.surface.mirrored.dot(rays.direction).min(1.0);
            let highlight = lanes::pow(alignment, self.palette.number(|material| material.shininess));
            self.specular = Vector::select(rays.live, light.mul_add(highlight, self.specular), self.specular);
        }
    }

    /// The light that leaves the surface, but for what further rays will bring.
    #[inline(always)]
    pub fn light(&self, ambient: Color) -> Vectors<S> {
        let ambient = Vector::splat(self.surface.live.token(), ambient)
            * self.palette.number(|material| material.ambient);
        let body = self.diffuse.mul_add(self.palette.number(|material| material.diffuse), ambient);
        let light = self.palette.color(|material| material.color) * body;
        if self.is_shiny {
            light + self.palette.color(|material| material.specular) * self.specular
        } else {
            light
        }
    }
}

impl<S: Simd> Tracer<'_, S> {
    /// Gives each surface the light of every lamp that it sees.
    #[simd]
    pub(super) fn illuminate(&mut self, simd: S, shadings: &mut [Shading<S>]) {
        let bundle = &mut self.shadow_rays[..shadings.len()];
        for lamp in &self.scene.lamps {
            let mut facing = 0;
            for (rays, Shading { surface, .. }) in bundle.iter_mut().zip(&*shadings) {
                *rays = lamp.rays_from(surface.near_side, surface.live);
                rays.live &= surface.normal.dot(rays.direction).simd_gt(0.0);
                facing += lanes::count(rays.live);
            }
            if self.settings.shadows && facing > 0 {
                self.counts.shadow += facing as u64;
                self.scene.geometry.stop_blocked(simd, bundle, &mut self.stack);
            }
            for (rays, shading) in bundle.iter().zip(&mut *shadings) {
                if rays.live.any_true() {
                    shading.receive(rays, lamp.light_along(rays));
                }
            }
        }
    }

    /// Queues the refracted and reflected rays of paths that have made `bounces` so far.
    #[inline(always)]
    pub(super) fn scatter(&mut self, paths: &Paths<S>, shading: &Shading<S>, bounces: usize) {
        let Shading { surface, palette, .. } = shading;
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
            self.enqueue(Bounce::Refract, bounces, &rays, &Paths { weight, ..*paths });
        }
        let weight = paths.weight * reflect;
        let rays = surface.rays_back(surface.mirrored, surface.live & self.matters(weight, bounces));
        self.enqueue(Bounce::Reflect, bounces, &rays, &Paths { weight, ..*paths });
    }

    #[inline(always)]
    fn matters(&self, weight: Vectors<S>, bounces: usize) -> Mask<S> {
        weight.magnitude().simd_gt(if bounces < FULL_BOUNCES { 0.0 } else { FAINT * self.sample_weight })
    }
}
