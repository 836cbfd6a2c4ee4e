//! The light that a surface sends back along a ray, from what falls on it.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats};
use raykiln_kernel::{Hits, Rays, Vector, Vectors};
use raykiln_scene::{Color, Highlight};

use super::palette::Palette;
use super::patterns::Paint;
use super::surface::Surface;
use crate::prepare::{Finish, Finishes};

/// A packet's hits, while the light on them is gathered.
pub struct Shading<'a, S: Simd> {
    /// The packet's place in its bundle.
    pub packet: usize,
    pub surface: Surface<S>,
    pub palette: Palette<'a, S>,
    /// The share of ambient light that arrives.
    pub openness: Floats<S>,
    /// Whether its colours come from a [`Paint`] and not straight from its materials.
    pub is_painted: bool,
    is_shiny: bool,
    diffuse: Vectors<S>,
    specular: Vectors<S>,
}

impl<'a, S: Simd> Shading<'a, S> {
    #[inline(always)]
    pub fn new(packet: usize, rays: &Rays<Floats<S>>, hits: &Hits<S>, finishes: &'a Finishes) -> Self {
        let (simd, palette) = (rays.token(), Palette::new(finishes, hits.tag, hits.mask));
        let (black, openness) = (Vector::splat(simd, Color::ZERO), Floats::splat(simd, 1.0));
        let is_shiny = palette.any(|it| it.material.specular != Color::ZERO);
        Self {
            packet,
            surface: Surface::new(rays, hits),
            palette,
            openness,
            is_painted: false,
            is_shiny,
            diffuse: black,
            specular: black,
        }
    }

    /// Takes in the light that comes back along the live rays.
    #[inline(always)]
    pub fn receive(&mut self, rays: &Rays<Floats<S>>, light: Vectors<S>) {
        let Self { surface, palette, .. } = self;
        let cosine = surface.normal.dot(rays.direction);
        self.diffuse = Vector::select(rays.live, light.mul_add(cosine, self.diffuse), self.diffuse);
        if self.is_shiny {
            let mut alignment = surface.mirrored.dot(rays.direction);
            let is_blinn = palette.lanes(|it| it.material.highlight == Highlight::Blinn);
            if is_blinn.any_true() {
                let halfway = rays.direction - surface.incoming;
                alignment =
                    is_blinn.select(surface.normal.dot(halfway) / halfway.length().max(1e-9), alignment);
            }
            let highlight = lanes::pow(alignment.min(1.0), palette.number(|it| it.material.shininess));
            self.specular = Vector::select(rays.live, light.mul_add(highlight, self.specular), self.specular);
        }
    }

    /// The light that leaves the surface, but for what further rays will bring.
    #[inline(always)]
    pub fn light(&self, paint: &Paint<S>, ambient: Color) -> Vectors<S> {
        let palette = &self.palette;
        let ambient = Vector::splat(self.openness.token(), ambient)
            * (palette.number(|it| it.material.ambient) * self.openness);
        let color = if self.is_painted { paint.color } else { palette.color(|it| it.material.color) };
        let mut light = color * self.diffuse.mul_add(palette.number(|it| it.material.diffuse), ambient);
        if let Some(sheen) = self.sheen() {
            light = light * (1.0 - sheen);
        }
        if self.is_shiny {
            light += palette.color(|it| it.material.specular) * self.specular;
        }
        if palette.any(|it| it.material.emission != Color::ZERO) {
            light += if self.is_painted { paint.emission } else { palette.color(|it| it.material.emission) };
        }
        light
    }

    /// How far toward a full mirror each opaque surface goes at this angle, by Schlick's curve, if any does.
    #[inline(always)]
    pub fn sheen(&self) -> Option<Floats<S>> {
        let has_sheen = |it: &Finish| it.material.fresnel && !it.material.is_clear();
        if !self.palette.any(has_sheen) {
            return None;
        }
        let lowness = (1.0 - self.surface.cosine()) * self.palette.number(|it| has_sheen(it).into());
        Some(lowness * lowness * lowness * lowness * lowness)
    }
}
