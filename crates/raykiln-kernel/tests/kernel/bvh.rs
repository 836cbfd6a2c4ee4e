use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use raykiln_kernel::{
    Builder, CappedCone, Cone, Geometry, INHERIT, Placement, SimdLevel, Sphere, Tag, Triangle,
};

use crate::support::{Random, Ray, cast, geometry};

/// Adds a random shape seeded by `tag`: small or large, thick or thin. One in `rarity` is transformed or instanced.
fn add_random(builder: &mut Builder, tag: Tag, rarity: u32, shared: &Arc<Geometry>) {
    let mut random = Random::new(tag.into());
    let (center, size) = (random.point(1.0), 0.02 * 50.0_f64.powf(random.between(0.0, 1.0).powi(4)));
    let corners = [(); 3].map(|()| center + random.point(2.0 * size));
    let (scale, rotation) = (random.point(size) + 1.1 * size, DQuat::from_scaled_axis(random.point(3.0)));
    let transform = DAffine3::from_scale_rotation_translation(scale, rotation, center);
    let quad = |half: usize| {
        let [a, b, c] = corners;
        Triangle::new([[a, b, c], [c, b, b + c - a]][half])
    };
    let cone = Cone::new([corners[0], corners[1]], [0.01, 0.004]);
    match (tag % rarity, tag / rarity % 2, tag % 5) {
        (0, 0, _) => builder.add_transformed(transform, 1, |_| Some((Sphere::new(DVec3::ZERO, 0.3)?, tag))),
        (0, ..) => builder.add_instances(shared, 1, |_| (Placement::new(shared, transform), tag)),
        (.., 0) => builder.add(1, |_| Some((Sphere::new(center, size / 2.0)?, tag))),
        (.., 1) => builder.add(1, |_| Some((cone?, tag))),
        (.., 2) => builder.add(1, |_| Some((CappedCone(cone?), tag))),
        (.., 3) => builder.add(2, |half| Some((quad(half)?, tag))),
        _ => builder.add(2, |half| Some((quad(half)?.smooth(corners.map(|it| it.as_vec3a())), tag))),
    };
}

#[test]
fn bvh_traversal_matches_brute_force() {
    // Stream traversal is used only if nearly all primitives are simple, so test both mixes.
    compare_with_brute_force(3);
    compare_with_brute_force(41);
}

fn compare_with_brute_force(rarity: u32) {
    let mut builder = Builder::default();
    builder.add(30, |index| Some((Sphere::new(Random::new(index as u64).point(0.5), 0.1)?, INHERIT)));
    let shared = Arc::new(builder.finish());
    let build = |tags: std::ops::Range<Tag>| {
        let mut builder = Builder::default();
        tags.for_each(|tag| add_random(&mut builder, tag, rarity, &shared));
        builder.finish()
    };
    let (whole, parts): (_, Vec<_>) = (build(0..700), (0..700).map(|tag| build(tag..tag + 1)).collect());

    // Incoherent rays, coherent bundles, hemispheres from one point, axis-aligned rays and short rays.
    let mut random = Random::new(1);
    let mut rays = random.rays(512, 2.0, 1.0);
    for _ in 0..16 {
        let (camera, aim) = (random.point(2.0), random.point(1.0));
        rays.extend((0..64).map(|_| Ray::new(camera, aim + random.point(0.02) - camera)));
    }
    for _ in 0..16 {
        let (origin, normal) = (random.point(1.0), random.point(1.0).normalize());
        rays.extend((0..16).map(|_| Ray::new(origin, normal + random.point(1.0).normalize())));
    }
    rays.extend((0..192).map(|index| Ray::new(random.point(1.0), DVec3::AXES[index / 64])));
    rays.extend(random.rays(250, 1.0, 1.0).into_iter().map(|ray| Ray { end: 0.3, ..ray }));

    for level in SimdLevel::available() {
        let each: Vec<_> = parts.iter().map(|part| cast(level, part, &rays)).collect();
        let found = cast(level, &whole, &rays);
        assert!(found.iter().flatten().count() > 800);
        for (index, found) in found.into_iter().enumerate() {
            let nearest =
                each.iter().filter_map(|hits| hits[index]).min_by(|a, b| a.distance.total_cmp(&b.distance));
            assert_eq!(found, nearest, "{:?}", rays[index]);
        }
    }
}

#[test]
fn parallel_bvh_build_keeps_every_leaf() {
    let place = |index: usize| DVec3::new((index * 7919 % 400) as f64, (index / 400) as f64, 0.0) / 400.0;
    let spheres: Vec<_> = (0..160_000).map(|index| Sphere::new(place(index), 0.001)).collect();
    let rays: Vec<_> =
        (0..spheres.len()).map(|index| Ray::new(place(index) + DVec3::Z, DVec3::NEG_Z)).collect();
    let tags = cast(SimdLevel::available()[0], &geometry(&spheres), &rays)
        .into_iter()
        .map(|hit| hit.map(|hit| hit.tag));
    assert!(tags.eq((0..160_000).map(Some)));
}

#[test]
fn a_packed_bvh_finds_each_of_millions_of_spheres() {
    const SIDE: usize = 1450;
    let place = |index: usize| DVec3::new((index % SIDE) as f64, (index / SIDE) as f64, 0.0) / SIDE as f64;
    let spheres: Vec<_> = (0..SIDE * SIDE).map(|index| Sphere::new(place(index), 0.0003)).collect();
    let chosen = (0..spheres.len()).step_by(37);
    let rays: Vec<_> = chosen.clone().map(|index| Ray::new(place(index) + DVec3::Z, DVec3::NEG_Z)).collect();
    let hits = cast(SimdLevel::available()[0], &geometry(&spheres), &rays);
    assert!(hits.into_iter().map(|hit| hit.map(|hit| hit.tag as usize)).eq(chosen.map(Some)));
}

#[test]
fn lowest_tag_wins_among_coincident_shapes() {
    let copies = geometry(&[Sphere::new(DVec3::ZERO, 1.0); 500]);
    let hits = cast(SimdLevel::available()[0], &copies, &Random::new(2).rays(200, 3.0, 0.5));
    assert!(hits.iter().all(|hit| hit.is_some_and(|hit| hit.tag == 0)));
}

#[test]
fn rays_that_overflow_the_stream_stack_find_the_closest_hit() {
    let nested: Vec<_> =
        (0..20_000).map(|index| Sphere::new(DVec3::ZERO, 1.0 + f64::from(index) * 1e-4)).collect();
    let outward: Vec<_> = Random::new(4).rays(64, 0.1, 1.0);
    let hits = cast(SimdLevel::available()[0], &geometry(&nested), &outward);
    assert!(hits.iter().all(|hit| hit.is_some_and(|hit| hit.tag == 0)));
}

#[test]
fn empty_geometry_and_invalid_rays_give_no_hits() {
    let (empty, ball) = (Builder::default().finish(), geometry(&[Sphere::new(DVec3::ZERO, 1.0)]));
    let invalid = [
        Ray::new(DVec3::NAN, DVec3::X),
        Ray::new(DVec3::ZERO, DVec3::ZERO),
        Ray::new(DVec3::INFINITY, DVec3::X),
    ];
    for level in SimdLevel::available() {
        assert_eq!(cast(level, &empty, &Random::new(3).rays(20, 1.0, 1.0)), [None; 20]);
        assert_eq!(cast(level, &ball, &invalid), [None; 3]);
    }
}
