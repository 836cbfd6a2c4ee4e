//! White furnace and chi-square tests of the physically based BSDF.

use fearless_simd::prelude::*;
use glam::{Vec3, vec3};
use raykiln_kernel::lanes::{Floats, LANES, Mask};
use raykiln_kernel::{SimdLevel, Vector, dispatch};
use raykiln_scene::{
    Color, Interior, Material, Phong, Principled, Reflection, Scene, Specular, Transmission,
};

use super::PhysicalBsdf;
use crate::chi_square;
use crate::material::{CompiledMaterial, Layer, MaterialGroups, Parameters};
use crate::sampler::{Dimension, Sampler};

/// The BSDF of a material whose normal is +z. A negative `cosine` views it from inside.
fn bsdf<S: Simd>(simd: S, material: &Material, cosine: f32) -> PhysicalBsdf<S> {
    let compiled = CompiledMaterial::new(material, &Scene::default(), 1.0);
    let groups = MaterialGroups::single(&compiled, Mask::splat(simd, true));
    let parameters = material.principled().map(|_| Parameters::new(simd, &groups));
    let view =
        Vector::splat(simd, vec3(0.8, 0.6, 0.0) * (1.0 - cosine * cosine).sqrt() + Vec3::Z * cosine.abs());
    let eta = Floats::splat(simd, compiled.relative_ior.powf(-cosine.signum()));
    PhysicalBsdf::new(
        &groups,
        &Layer::plain(&groups, None, Vector::splat(simd, Vec3::Z)),
        parameters.as_ref(),
        view,
        Vector::splat(simd, Vec3::Z),
        eta,
    )
}

/// The radiance that a material shows under a uniform light of 1.
fn furnace(material: &Material, cosine: f32) -> f32 {
    const SAMPLES: usize = 8192;
    dispatch!(SimdLevel::default(), simd => {
        let bsdf = bsdf(simd, material, cosine);
        let weights = |first| {
            let sampler = Sampler::for_indices(simd, |lane| first + lane);
            bsdf.sample(sampler.square(Dimension::Scatter), sampler.square(Dimension::Fresnel).0).weight.x.reduce_sum()
        };
        (0..SAMPLES).step_by(LANES).map(weights).sum::<f32>() / SAMPLES as f32
    })
}

/// White materials with each lobe, and with all of them.
fn principled(roughness: f32) -> [(&'static str, Material); 7] {
    let white = Principled::new(Color::ONE, roughness);
    let glass = Principled { transmission: 1.0, ..white.clone() };
    let coated = Principled { clearcoat: 1.0, clearcoat_roughness: roughness * 0.8, ..white.clone() };
    [
        ("plastic", white.clone().into()),
        ("metal", Principled { metallic: 1.0, ..white }.into()),
        ("glass", glass.clone().into()),
        ("diamond", Material { interior: Interior::new(2.4), ..glass.clone().into() }),
        ("thin glass", Principled { is_thin: true, ..glass }.into()),
        ("clearcoat", coated.clone().into()),
        ("mixture", Principled { metallic: 0.3, transmission: 0.5, ..coated }.into()),
    ]
}

/// A Phong material whose weights add up to far more than 1.
fn amplifying(blur: f32) -> Material {
    let phong = Phong {
        specular: Specular::new(Color::ONE, 5.0),
        reflection: Reflection { blur, fresnel: true, ..Reflection::new(Color::splat(0.7)) }.boxed(),
        transmission: Transmission { blur: blur / 2.0, ..Transmission::new(Color::splat(0.8)) }.boxed(),
        ..Phong::matte(Color::ONE)
    };
    Material { interior: Interior::new(1.5), ..phong.into() }
}

#[test]
fn every_white_material_vanishes_in_a_furnace() {
    for roughness in [0.0, 0.1, 0.3, 0.6, 1.0] {
        for (name, material) in principled(roughness) {
            for cosine in [1.0, 0.7, 0.4, 0.1, -0.9, -0.5] {
                let albedo = furnace(&material, cosine);
                assert!(
                    (albedo - 1.0).abs() < 0.02,
                    "{name}, roughness {roughness}, cosine {cosine}: {albedo}"
                );
            }
        }
    }
}

#[test]
fn a_phong_material_keeps_its_weights_unless_they_would_amplify_light() {
    let mirror = Reflection::new(Color::splat(0.3)).boxed();
    let glossy = Phong { reflection: mirror, ..Phong::matte(Color::splat(0.5)) }.into();
    for cosine in [1.0, 0.5, 0.1, -0.5] {
        assert!((furnace(&Material::matte(Color::splat(0.6)), cosine) - 0.6).abs() < 1e-3);
        assert!((furnace(&glossy, cosine) - 0.8).abs() < 1e-3);
        for material in [amplifying(0.0), amplifying(1.0), Material::matte(Color::splat(3.0))] {
            let albedo = furnace(&material, cosine);
            assert!((albedo - 1.0).abs() < 0.02, "cosine {cosine}: {albedo}");
        }
    }
}

#[test]
fn smooth_glass_reflects_four_percent_head_on_and_everything_past_the_critical_angle() {
    let glass = Principled { transmission: 1.0, ..Principled::new(Color::ZERO, 0.0) }.into();
    assert!((furnace(&glass, 1.0) - 0.04).abs() < 1e-4);
    assert!((furnace(&glass, -0.74) - 1.0).abs() < 1e-4);
}

#[test]
fn samples_follow_the_pdf() {
    let phong = [("matte", Material::matte(Color::ONE)), ("phong", amplifying(1.0))];
    for (name, material) in principled(0.45).into_iter().chain(principled(0.9)).chain(phong) {
        for cosine in [0.9, 0.3, -0.8] {
            dispatch!(SimdLevel::default(), simd => {
                let bsdf = bsdf(simd, &material, cosine);
                let sample = |[u, v, fresnel]: [_; 3]| {
                    let sample = bsdf.sample((u, v), fresnel);
                    (sample.direction, sample.weight.max_abs().simd_gt(0.0))
                };
                let pdf = |direction| bsdf.evaluate_with_pdf(direction).1;
                chi_square::assert_matches(simd, &format!("{name}, cosine {cosine}"), &sample, &pdf);
            });
        }
    }
}
