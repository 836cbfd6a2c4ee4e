//! Builds the physically based BSDF of each kind of material.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::{Color, Highlight, Phong, Specular as Highlights};

use super::PhysicalBsdf;
use super::ggx::Ggx;
use super::lobes::{Frame, Glass, Specular};
use crate::material::{CompiledMaterial, Layer, MaterialGroups, Parameters};

/// The reflectance of a clearcoat at normal incidence.
const CLEARCOAT_F0: f32 = 0.04;

/// The alphas that scatter reflected and refracted rays about as widely as a Phong material's `blur` of 1.
const REFLECTION_ALPHA: f32 = 0.3;
const REFRACTION_ALPHA: f32 = 0.8;

impl<S: Simd> PhysicalBsdf<S> {
    /// `eta` is the relative index of refraction where the surface bounds a medium.
    #[inline(always)]
    pub fn new(
        groups: &MaterialGroups<S>,
        layer: &Layer<S>,
        parameters: Option<&Parameters<S>>,
        view: Vectors<S>,
        unbumped_normal: Vectors<S>,
        eta: Floats<S>,
    ) -> Self {
        let frame = Frame::new(layer.inputs.normal, view);
        match parameters {
            Some(parameters) => Self::principled(eta, frame, unbumped_normal, groups, layer, parameters),
            None => Self::phong(eta, frame, groups, layer),
        }
    }

    /// glTF's metallic-roughness model. Each layer passes on the light that it does not reflect.
    #[simd]
    #[inline(never)]
    fn principled(
        eta: Floats<S>,
        frame: Frame<S>,
        unbumped_normal: Vectors<S>,
        groups: &MaterialGroups<S>,
        layer: &Layer<S>,
        parameters: &Parameters<S>,
    ) -> Self {
        let Parameters { metallic, roughness, transmission, specular, specular_color, clearcoat, .. } =
            *parameters;
        let (white, color) = (Vector::one(eta.token()), unit(layer.inputs.color));
        let mut weight = layer.weight * layer.inputs.coverage;
        let coat_frame = Frame::new(unbumped_normal, frame.view);
        let mut coat = None;
        if clearcoat.simd_gt(0.0).any_true() {
            let ggx = Ggx::from_roughness(parameters.clearcoat_roughness);
            let lobe = coat.insert(Specular::new(
                white * Floats::splat(eta.token(), CLEARCOAT_F0),
                white,
                ggx,
                &coat_frame,
            ));
            lobe.scale(weight * clearcoat);
            weight = weight - lobe.albedo;
        }
        let (ggx, ior) = (Ggx::from_roughness(roughness), groups.number(|it| it.surface_ior));
        let contrast = (ior - 1.0) / (ior + 1.0);
        let f0 = unit(specular_color * (contrast * contrast)) * specular;
        let mut base = Specular::new(f0, Vector::uniform(specular), ggx, &frame);
        let opaque = weight * ((1.0 - metallic) * (1.0 - transmission));
        let diffuse = opaque * color * (1.0 - base.albedo.max_abs()).max(0.0);
        base.scale(opaque);
        if metallic.simd_gt(0.0).any_true() {
            let mut metal = Specular::new(color, white, ggx, &frame);
            metal.scale(weight * metallic);
            base.add(&metal);
        }
        let mut bsdf = Self {
            specular: [Some(base), coat],
            coat_normal: coat_frame.normal,
            ..Self::lambertian(frame, diffuse)
        };
        if groups.any(|it| it.is_transparent) {
            let reflected = weight * parameters.transmitted();
            let is_thin = !groups.mask(|it| it.bounds_medium);
            let eta = is_thin.select(ior.recip(), eta);
            let glass = Glass {
                ggx,
                reflected,
                transmitted: reflected * transmission_tint(color, is_thin),
                eta,
                specular,
                is_thin,
                gain: white.x,
            };
            bsdf.add_glass(unit(layer.inputs.transmission) * layer.weight, glass);
        }
        bsdf
    }

    /// A Phong material keeps its weights: diffuse light becomes a Lambertian lobe, reflection and highlights become GGX lobes,
    /// and transmission becomes glass. If together they would scatter more light than arrives, all are scaled down alike.
    #[simd]
    #[inline]
    fn phong(eta: Floats<S>, frame: Frame<S>, groups: &MaterialGroups<S>, layer: &Layer<S>) -> Self {
        let inputs = &layer.inputs;
        let diffuse =
            positive(inputs.color * (inputs.coverage * groups.number(|it| it.phong.diffuse.weight)));
        if groups.any(|it| !it.is_lambertian) {
            return Self::phong_with_lobes(eta, frame, diffuse, groups, layer);
        }
        Self::lambertian(frame, diffuse * layer.weight * diffuse.max_abs().max(1.0).recip())
    }

    #[simd]
    #[inline(never)]
    fn phong_with_lobes(
        eta: Floats<S>,
        frame: Frame<S>,
        mut diffuse: Vectors<S>,
        groups: &MaterialGroups<S>,
        layer: &Layer<S>,
    ) -> Self {
        let (simd, inputs) = (eta.token(), &layer.inputs);
        let white = Vector::one(simd);
        let mut transmitted = positive(inputs.transmission);
        let mut specular = [None; 2];
        if groups.any(|it| {
            it.has_schlick
                || it.phong.reflection().color != Color::ZERO
                || it.phong.reflection().grazing.is_some()
        }) {
            let tint = white.lerp(
                inputs.color,
                groups.number(|it| it.phong.reflection().grazing.map_or(0.0, |edge| edge.metallic)),
            );
            let f0 = unit(groups.color(|it| it.phong.reflection().color) * tint);
            let ggx = Ggx {
                alpha: groups.number(|it| (it.phong.reflection().blur.abs() * REFLECTION_ALPHA).min(1.0)),
            };
            let lobe =
                specular[0].insert(Specular::new(f0, unit(groups.color(grazing_reflectance)), ggx, &frame));
            // As in the Whitted integrator, light that is reflected at grazing angles is lost to the other lobes.
            diffuse.set_where(
                groups.mask(|it| it.has_schlick),
                diffuse * unit(white - positive(lobe.albedo - f0)),
            );
            transmitted.set_where(
                groups.mask(CompiledMaterial::conserves_energy),
                transmitted * unit(white - lobe.albedo),
            );
            lobe.scale(Vector::uniform(inputs.alpha));
        }
        if groups.any(|it| it.phong.specular.color != Color::ZERO) {
            // A GGX lobe with a constant reflectance peaks at that reflectance over `4 alpha²`.
            let ggx = Ggx { alpha: groups.number(|it| highlight(&it.phong).1) };
            let tint = white.lerp(inputs.color, groups.number(|it| it.phong.specular.metallic));
            let f0 = unit(
                groups.color(|it| highlight(&it.phong).0)
                    * tint
                    * (ggx.alpha * ggx.alpha * inputs.alpha * 4.0),
            );
            specular[1] = Some(Specular::new(f0, f0, ggx, &frame));
        }
        let mut bsdf = Self { specular, ..Self::lambertian(frame, diffuse) };
        let total = (bsdf.albedo() + transmitted).max_abs();
        let weight = layer.weight * total.simd_gt(layer.room).select(layer.room / total, white.x);
        bsdf.diffuse = diffuse * weight;
        for lobe in bsdf.specular.iter_mut().flatten() {
            lobe.scale(weight);
        }
        if groups.any(|it| it.is_transparent) {
            let is_thin = (eta - 1.0).abs().simd_lt(1e-3) & groups.mask(|it| it.relative_ior == 1.0);
            let scale = is_thin.select(white.x * REFLECTION_ALPHA, white.x * REFRACTION_ALPHA);
            let ggx =
                Ggx { alpha: (groups.number(|it| it.phong.transmission().blur.abs()) * scale).min(1.0) };
            let transmitted = transmitted * weight;
            let specular = groups.number(|it| it.phong.reflection().fresnel.into());
            let reflected = Vector::uniform(transmitted.max_abs());
            bsdf.add_glass(
                Vector::zero(simd),
                Glass { ggx, reflected, transmitted, eta, specular, is_thin, gain: white.x },
            );
        }
        bsdf
    }

    /// Adds a glass lobe, and some light that `passes` straight through. A smooth thin wall adds to that light.
    #[simd]
    #[inline(never)]
    fn add_glass(&mut self, mut passes: Vectors<S>, mut glass: Glass<S>) {
        // Between equal indices, microfacets do not bend light.
        let is_matched: Mask<S> = (glass.eta - 1.0).abs().simd_lt(1e-3) & !glass.is_thin;
        glass.ggx.alpha = lanes::masked(!is_matched, glass.ggx.alpha);
        let reflectance = glass.reflectance(self.frame.cosine);
        let is_straight = glass.is_thin & !glass.ggx.are_rough();
        passes += (glass.transmitted * (1.0 - reflectance)).masked(is_straight);
        glass.transmitted = glass.transmitted.masked(!is_straight);
        // Some microfacets of rough glass transmit even where the mean surface reflects totally, and the reverse.
        let mean = glass.ggx.are_rough().select(reflectance.max(0.02).min(0.9), reflectance);
        self.glass_albedo = glass.transmitted.lerp(glass.reflected, mean);
        glass.compensate(&self.frame);
        self.glass = self.glass_albedo.max_abs().simd_gt(0.0).any_true().then_some(glass);
        self.passes = passes.max_abs().simd_gt(0.0).any_true().then_some(passes);
    }
}

/// What one surface of principled glass transmits. Light crosses two to pass through a solid, and should gain the `color` once.
#[inline(always)]
pub fn transmission_tint<S: Simd>(color: Vectors<S>, is_thin: Mask<S>) -> Vectors<S> {
    let Vector { x, y, z } = unit(color);
    Vector::select(is_thin, Vector::new(x, y, z), Vector::new(x.sqrt(), y.sqrt(), z.sqrt()))
}

/// The reflectance of a Phong material at grazing angles.
#[inline(always)]
fn grazing_reflectance(material: &CompiledMaterial) -> Color {
    let reflection = material.phong.reflection();
    if material.has_schlick {
        Color::ONE
    } else {
        reflection.grazing.map_or(reflection.color, |edge| edge.color)
    }
}

/// The peak of a Phong material's highlights, and the alpha of a GGX lobe of the same width.
#[inline(always)]
fn highlight(phong: &Phong) -> (Color, f32) {
    let Highlights { color, shininess, highlight, gloss, .. } = phong.specular;
    // The half vector turns half as fast as the reflected light.
    let exponent = if highlight == Highlight::Phong { 4.0 * shininess } else { shininess };
    let (weight, squared) =
        gloss.map_or((0.0, 0.0), |it| (it.weight.max(0.0), 2.0 / (it.shininess.max(0.0) + 2.0)));
    (color * (1.0 + weight), ((2.0 / (exponent + 2.0) + weight * squared) / (1.0 + weight)).sqrt().max(2e-3))
}

#[inline(always)]
fn positive<S: Simd>(color: Vectors<S>) -> Vectors<S> {
    color.max(Vector::zero(color.token()))
}

#[inline(always)]
fn unit<S: Simd>(Vector { x, y, z }: Vectors<S>) -> Vectors<S> {
    Vector::new(lanes::saturate(x), lanes::saturate(y), lanes::saturate(z))
}
