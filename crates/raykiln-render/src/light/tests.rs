//! Chi-square tests of light sampling.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, dvec3, vec3};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Rays, SimdLevel, Vector, Vectors, dispatch};
use raykiln_scene::{Bounds, Color, Emitter, Light, Scene, Texture};

use super::shapes::Triangles;
use super::tree::{Cluster, LightTree};
use super::{CompiledLight, EnvironmentDistribution, Receivers};
use crate::prepare::WorkingSpace;
use crate::{Prepared, chi_square};

#[test]
fn samples_of_area_lights_follow_the_pdf() {
    let center = dvec3(0.6, 0.5, 0.3);
    let edges = [dvec3(1.0, -1.0, 0.2), dvec3(0.2, 0.0, 1.5)];
    for emitter in [Emitter::Sphere { center, radius: 0.5 }, Emitter::Rectangle { center, edges }] {
        let space = WorkingSpace::for_bounds(Bounds::around(DVec3::ZERO, DVec3::ONE));
        let light = CompiledLight::new(&Light::new(emitter, Color::ONE), &space);
        dispatch!(SimdLevel::default(), simd => {
            let (origin, all) = (Vector::zero(simd), Mask::splat(simd, true));
            let sample = |[u, v, _]: [_; 3]| (light.sample(origin, all, Some((u, v))).direction, all);
            let pdf = |direction| {
                let reached = light.intersect(&Rays::new(origin, direction, all));
                lanes::masked(reached.active, light.pdf(&reached))
            };
            chi_square::assert_matches(simd, &format!("{emitter:?}"), &sample, &pdf);
        });
    }
}

#[test]
fn samples_of_near_and_distant_triangles_follow_the_pdf() {
    for height in [0.05, 0.5, 3.0] {
        let [a, b, c] = [vec3(-0.4, -0.6, height), vec3(0.9, 0.1, height), vec3(-0.2, 0.5, height)];
        dispatch!(SimdLevel::default(), simd => {
            let all = Mask::splat(simd, true);
            let triangles = Triangles::new(Vector::splat(simd, a), [b - a, c - a].map(|it| Vector::splat(simd, it)));
            let sample = |[u, v, _]: [_; 3]| (triangles.sample(all, (u, v)).0.normalize(), all);
            let pdf = |direction: Vectors<_>| {
                let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|normal| direction.along(normal).simd_gt(0.0));
                lanes::masked(sides[0] & sides[1] & sides[2], triangles.pdf(all, direction * (height / direction.z)))
            };
            chi_square::assert_matches(simd, &format!("height {height}"), &sample, &pdf);
        });
    }
}

#[test]
fn samples_of_an_environment_map_follow_the_pdf() {
    let mut scene = Scene::default();
    scene.world.dome.push(Texture::checker(Color::splat(9.0), Color::ZERO, 0.7));
    let distribution = EnvironmentDistribution::new(&Prepared::new(&scene).unwrap()).unwrap();
    dispatch!(SimdLevel::default(), simd => {
        let all = Mask::splat(simd, true);
        let sample = |[u, v, _]: [_; 3]| (distribution.sample(all, (u, v)).0, all);
        chi_square::assert_matches(simd, "environment", &sample, &|direction| distribution.pdf(all, direction));
    });
}

#[test]
fn the_light_tree_chooses_emitters_with_the_probabilities_that_it_reports() {
    const EMITTERS: usize = 700;
    const SAMPLES: usize = 80_000;
    let mut random = fastrand::Rng::with_seed(2);
    let mut point = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let cluster = |index: usize| Cluster {
        center: point(),
        radius: 0.05,
        variance: 1e-3,
        isotropic: (index % 3) as f32,
        axis: point(),
        is_two_sided: index.is_multiple_of(2),
        thickness: 0.0,
    };
    let tree = LightTree::new((0..EMITTERS).map(cluster));
    dispatch!(SimdLevel::default(), simd => {
        let receivers = Receivers { point: Vector::splat(simd, vec3(0.1, -0.5, 0.2)), normal: Vector::splat(simd, Vec3::Y) };
        let probabilities = Vec::from_iter((0..EMITTERS as u32).map(|index| tree.probability(simd, index, &receivers, 0)));
        let mut observed = [0.0; EMITTERS];
        for _ in 0..SAMPLES / LANES {
            let (chosen, probability, _) = tree.sample(Mask::splat(simd, true), &receivers, Floats::from_fn(simd, |_| random.f32()));
            for lane in lanes::each(probability.simd_gt(0.0)) {
                observed[chosen[lane] as usize] += 1.0;
                assert!((probability[lane] / probabilities[chosen[lane] as usize] - 1.0).abs() < 1e-3);
            }
        }
        let expected = Vec::from_iter(probabilities.iter().map(|probability| probability * SAMPLES as f32));
        chi_square::assert_counts_match("light tree", &observed, &expected);
    });
}
