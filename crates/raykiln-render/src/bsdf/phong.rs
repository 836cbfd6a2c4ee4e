//! The Phong and Blinn-Phong models, with mirror reflection and refraction.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::{Color, Highlight, Phong, Transport};

use super::{Bsdf, BsdfSample, Lobes, fresnel, schlick_weight};
use crate::interaction::{SurfaceInteraction, refract};
use crate::material::{CompiledMaterial, Layer, MaterialGroups};
use crate::sampler::{self, Dimension, Sampler};

/// A highlight is skipped where it is below `e` to the minus this.
const NEGLIGIBLE_HIGHLIGHT: f32 = 24.0;

/// Returns true if a surface needs more than a Lambertian term and one plain highlight.
pub fn has_extra_terms(Phong { diffuse, specular, .. }: &Phong) -> bool {
    diffuse.brilliance != 1.0
        || diffuse.speckle != 0.0
        || specular.metallic != 0.0
        || specular.gloss.is_some()
}

pub struct PhongBsdf<'a, S: Simd> {
    groups: MaterialGroups<'a, S>,
    has_highlights: bool,
    has_extra_terms: bool,
    /// The base color, less the light that is transmitted or mirrored instead.
    albedo: Vectors<S>,
    diffuse: Floats<S>,
    /// The textured parameters, unless all come straight from the materials.
    layer: Option<Layer<S>>,
}

impl<'a, S: Simd> PhongBsdf<'a, S> {
    #[inline(always)]
    pub fn new(
        surface: &SurfaceInteraction<S>,
        groups: MaterialGroups<'a, S>,
        layer: Option<&Layer<S>>,
    ) -> Self {
        let mut albedo = match layer {
            Some(layer) => layer.inputs.color * layer.inputs.coverage * layer.weight,
            None => groups.color(|it| it.phong.color),
        };
        if let Some(mirrored) = schlick(surface, &groups) {
            albedo = albedo * (1.0 - mirrored);
        }
        Self {
            has_highlights: groups.any(|it| it.phong.specular.color != Color::ZERO),
            has_extra_terms: groups.any(|it| it.has_extra_terms),
            albedo,
            diffuse: groups.number(|it| it.phong.diffuse.weight),
            layer: layer.copied(),
            groups,
        }
    }

    /// The base color.
    #[inline(always)]
    pub fn color(&self) -> Vectors<S> {
        match &self.layer {
            Some(layer) => layer.inputs.color,
            None => self.groups.color(|it| it.phong.color),
        }
    }

    /// The radiance that is reflected from some ambient `light`.
    #[inline(always)]
    pub fn ambient(&self, light: Color) -> Vectors<S> {
        self.albedo * self.groups.color(|it| it.phong.ambient * light)
    }

    /// The emitted radiance, if there may be any.
    #[inline(always)]
    pub fn emission(&self) -> Option<Vectors<S>> {
        match &self.layer {
            _ if !self.groups.any(|it| it.phong.emission.is_some()) => None,
            Some(layer) => Some(layer.inputs.emission * layer.weight),
            None => Some(self.groups.color(|it| it.phong.emitted())),
        }
    }

    #[inline(always)]
    pub fn has_specular_lobes(&self) -> bool {
        self.groups.any(|it| it.is_transparent || it.is_reflective)
    }

    #[inline(always)]
    pub fn are_transparent(&self) -> Mask<S> {
        self.groups.mask(|it| it.is_transparent)
    }

    #[inline(always)]
    pub fn bound_media(&self) -> Mask<S> {
        self.groups.mask(|it| it.bounds_medium)
    }

    /// The relative index of refraction if the other medium is air.
    #[inline(always)]
    pub fn eta_in_air(&self, surface: &SurfaceInteraction<S>) -> Floats<S> {
        let ior = self.groups.number(|it| it.relative_ior);
        surface.entering.select(ior.recip(), ior)
    }

    /// A rough upper estimate of [`Bsdf::evaluate`], for Russian roulette.
    #[inline(always)]
    pub fn estimate(&self, surface: &SurfaceInteraction<S>, direction: Vectors<S>) -> Floats<S> {
        let shininess = self.groups.number(|it| it.phong.specular.shininess);
        let highlight = lanes::pow(self.alignment(surface, direction).min(1.0), shininess);
        let specular = self.groups.number(|it| it.phong.specular.color.abs().max_element());
        let sum = highlight.mul_add(specular, self.albedo.max_abs() * self.diffuse.abs());
        self.groups.mask(|it| it.has_extra_terms || it.principled.is_some()).select(sum + 1.0, sum)
    }

    /// The cosine that is raised to the shininess: `R.V` or `N.H`.
    #[inline(always)]
    fn alignment(&self, surface: &SurfaceInteraction<S>, direction: Vectors<S>) -> Floats<S> {
        let phong = surface.mirrored.dot(direction);
        let is_blinn = self.groups.mask(|it| it.phong.specular.highlight == Highlight::Blinn);
        if is_blinn.any_true() {
            is_blinn.select(surface.half_vector_cosine(direction), phong)
        } else {
            phong
        }
    }

    #[inline(always)]
    fn glossy(
        &self,
        surface: &SurfaceInteraction<S>,
        direction: Vectors<S>,
        active: Mask<S>,
    ) -> Option<Vectors<S>> {
        let groups = &self.groups;
        let alignment = self.alignment(surface, direction);
        let shininess = groups.number(|it| it.phong.specular.shininess);
        // The power is below `exp((alignment - 1) * shininess)`, and is 0 for a negative alignment.
        let is_near = ((1.0 - alignment) * shininess).simd_lt(NEGLIGIBLE_HIGHLIGHT) & alignment.simd_gt(0.0);
        if !self.has_extra_terms && !(active & (is_near | shininess.simd_lt(1.0))).any_true() {
            return None;
        }
        let mut highlight = lanes::pow(alignment.min(1.0), shininess);
        let mut color = groups.color(|it| it.phong.specular.color);
        if self.has_extra_terms {
            if groups.any(|it| it.phong.specular.gloss.is_some()) {
                let shininess =
                    groups.number(|it| it.phong.specular.gloss.map_or(1.0, |gloss| gloss.shininess));
                let weight = groups.number(|it| it.phong.specular.gloss.map_or(0.0, |gloss| gloss.weight));
                highlight += lanes::pow(surface.half_vector_cosine(direction).min(1.0), shininess) * weight;
            }
            let metallic = groups.number(|it| it.phong.specular.metallic);
            color = color * self.metallic_tint(metallic, surface.normal.dot(direction));
        }
        if let Some(layer) = &self.layer {
            color = color * layer.weight * layer.inputs.alpha;
        }
        Some(color * highlight)
    }

    /// The cosine term after brilliance and speckle.
    #[simd]
    #[inline(never)]
    fn shaped_cosine(&self, cosine: Floats<S>, surface: &SurfaceInteraction<S>) -> Floats<S> {
        let mut shaped = lanes::pow(cosine, self.groups.number(|it| it.phong.diffuse.brilliance));
        if self.groups.any(|it| it.phong.diffuse.speckle != 0.0) {
            let Vector { x, y, z } = surface.near_point;
            let random = sampler::to_unit(sampler::hash(Sampler::for_pixels(x, y, 0).0 + z.to_bits()));
            shaped -= random * self.groups.number(|it| it.phong.diffuse.speckle);
        }
        shaped
    }

    /// The color that a metal gives to reflected light. It fades to white at grazing angles.
    #[inline(always)]
    fn metallic_tint(&self, metallic: Floats<S>, cosine: Floats<S>) -> Vectors<S> {
        let spread = cosine.mul_add(5.3, 1.0);
        let amount = cosine.mul_add(0.025, 1.0) - (spread * spread).recip();
        Vector::one(cosine.token()).lerp(self.color(), metallic * amount)
    }

    /// The weight of the reflected ray, without the Fresnel reflection of a transparent surface.
    #[inline(always)]
    fn reflectance(&self, surface: &SurfaceInteraction<S>) -> Vectors<S> {
        let groups = &self.groups;
        let mut reflectance = groups.color(|it| it.phong.reflection().color);
        let grazing = |material: &CompiledMaterial| material.phong.reflection().grazing;
        if groups.any(|it| grazing(it).is_some()) {
            let cosine = surface.cosine();
            let power = |material: &CompiledMaterial| grazing(material)?.power;
            let by_power = lanes::pow(1.0 - cosine, groups.number(|it| power(it).unwrap_or(1.0)));
            let blend = groups
                .mask(|it| power(it).is_some())
                .select(by_power, fresnel(cosine, self.eta_in_air(surface)));
            let edge = groups.color(|it| grazing(it).map_or(it.phong.reflection().color, |edge| edge.color));
            let metallic = groups.number(|it| grazing(it).map_or(0.0, |edge| edge.metallic));
            reflectance = reflectance.lerp(edge, blend) * self.metallic_tint(metallic, cosine);
        }
        match schlick(surface, groups) {
            Some(mirrored) => reflectance.lerp(Vector::one(mirrored.token()), mirrored),
            None => reflectance,
        }
    }
}

impl<S: Simd> Bsdf<S> for PhongBsdf<'_, S> {
    #[inline(always)]
    fn evaluate(&self, surface: &SurfaceInteraction<S>, direction: Vectors<S>, active: Mask<S>) -> Lobes<S> {
        let cosine = surface.normal.dot(direction);
        let cosine = if self.has_extra_terms { self.shaped_cosine(cosine, surface) } else { cosine };
        let glossy = if self.has_highlights { self.glossy(surface, direction, active) } else { None };
        Lobes { diffuse: self.albedo * (self.diffuse * cosine), glossy }
    }

    #[inline(always)]
    fn sample_specular(
        &self,
        surface: &SurfaceInteraction<S>,
        eta: Floats<S>,
        sampler: Sampler<S>,
        depth: usize,
        transport: &Transport,
    ) -> (BsdfSample<S>, Option<BsdfSample<S>>) {
        let groups = &self.groups;
        let zero = Floats::splat(eta.token(), 0.0);
        let reflectance = self.reflectance(surface);
        let presence = match &self.layer {
            Some(layer) => layer.mix_weight * layer.inputs.alpha,
            None => zero + 1.0,
        };
        let mut weight = reflectance * presence;
        let mut refracted = None;
        let transparent = surface.active & self.are_transparent();
        if transparent.any_true() {
            let mut transmittance = match &self.layer {
                Some(layer) => layer.inputs.transmission * layer.weight,
                None => groups.color(|it| it.plain_transmission()),
            };
            let conserves = groups.mask(CompiledMaterial::conserves_energy);
            if conserves.any_true() {
                transmittance.set_where(conserves, transmittance - transmittance * reflectance);
            }
            let (direction, refracts) = refract(surface.incoming, surface.normal, eta);
            let has_fresnel = groups.mask(|it| it.phong.reflection().fresnel);
            let partial = if has_fresnel.any_true() {
                has_fresnel.select(fresnel(surface.cosine(), eta), zero)
            } else {
                zero
            };
            let turned_back = refracts.select(partial, zero + 1.0);
            weight = transmittance.mul_add(turned_back, weight);
            if transport.total_reflection_is_lossless {
                let is_total = transparent & !refracts & transmittance.max_abs().simd_gt(0.0);
                weight.set_where(is_total, Vector::uniform(presence));
            }
            let blur = groups.number(|it| it.phong.transmission().blur);
            let direction = blurred(direction, blur, sampler, Dimension::Refraction(depth));
            refracted = Some(BsdfSample { direction, weight: transmittance * (1.0 - turned_back) });
        }
        let blur = groups.number(|it| it.phong.reflection().blur);
        let direction = blurred(surface.mirrored, blur, sampler, Dimension::Reflection(depth));
        (BsdfSample { direction, weight }, refracted)
    }
}

/// The angular factor of Schlick's approximation, if any opaque surface follows it.
#[inline(always)]
fn schlick<S: Simd>(surface: &SurfaceInteraction<S>, groups: &MaterialGroups<S>) -> Option<Floats<S>> {
    if !groups.any(|it| it.has_schlick) {
        return None;
    }
    Some(schlick_weight(surface.cosine()) * groups.number(|it| it.has_schlick.into()))
}

/// Turns each direction at random, by an angle whose tangent is at most `blur`.
#[inline(always)]
fn blurred<S: Simd>(
    direction: Vectors<S>,
    blur: Floats<S>,
    sampler: Sampler<S>,
    dimension: Dimension,
) -> Vectors<S> {
    if blur.simd_eq(0.0).all_true() { direction } else { perturb(blur, direction, sampler, dimension) }
}

/// If this were inlined, the compiler would hoist it above the test that usually skips it.
#[simd]
#[inline(never)]
fn perturb<S: Simd>(
    blur: Floats<S>,
    direction: Vectors<S>,
    sampler: Sampler<S>,
    dimension: Dimension,
) -> Vectors<S> {
    sampler::disk_around(sampler.square(dimension), direction).mul_add(blur, direction).normalize()
}
