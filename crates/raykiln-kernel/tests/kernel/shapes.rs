use glam::{DAffine3, DVec3, dvec3};
use raykiln_kernel::{Builder, Cone, Geometry, Sphere, Triangle};

use crate::support::{Random, Ray, cast, geometry, levels};

/// Checks hits against the first change of sign in `field` along each ray, found by marching, and
/// normals against its gradient. `keeps` trims the surface.
fn matches_field(geometry: &Geometry, field: impl Fn(DVec3) -> f64, keeps: impl Fn(DVec3) -> bool) {
    const STEP: f32 = 1e-3;
    let rays = Random::new(4).rays(400, 2.0, 0.8);
    let marched = |ray: &Ray| {
        let crosses =
            |&at: &f32| field(ray.at(at)) * field(ray.at(at + STEP)) < 0.0 && keeps(ray.at(at + STEP / 2.0));
        (0..6000).map(|step| step as f32 * STEP).find(crosses)
    };
    let expected: Vec<_> = rays.iter().map(marched).collect();
    assert!(expected.iter().flatten().count() > 80);
    for level in levels() {
        for ((ray, expected), hit) in rays.iter().zip(&expected).zip(cast(level, geometry, &rays)) {
            assert_eq!(hit.is_some(), expected.is_some(), "{ray:?}");
            let Some((hit, expected)) = hit.zip(*expected) else { continue };
            let point = ray.at(hit.distance);
            let gradient =
                DVec3::from(DVec3::AXES.map(|axis| field(point + axis * 1e-6) - field(point - axis * 1e-6)))
                    / 2e-6;
            assert!((hit.distance - expected).abs() < 2.0 * STEP, "{ray:?}");
            assert!((field(point) / gradient.length()).abs() < hit.error, "{ray:?} is off the surface");
            assert!(hit.normal.abs_diff_eq(gradient.normalize(), 1e-4), "{ray:?}");
        }
    }
}

#[test]
fn sphere() {
    let center = dvec3(0.1, -0.2, 0.3);
    matches_field(&geometry(&[Sphere::new(center, 0.9)]), |point| point.distance(center) - 0.9, |_| true);
}

#[test]
fn stretched_and_mirrored_sphere() {
    let transform = DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(dvec3(-1.2, 0.5, 0.8));
    let mut builder = Builder::default();
    builder.add_transformed(transform, 1, |_| Some((Sphere::new(DVec3::ZERO, 1.0)?, 0)));
    let inverse = transform.inverse();
    matches_field(&builder.finish(), |point| inverse.transform_point3(point).length() - 1.0, |_| true);
}

#[test]
fn cylinders_and_cones() {
    let (base, apex) = (dvec3(-0.5, -0.6, 0.1), dvec3(0.4, 0.7, -0.2));
    let along = |point: DVec3| (point - base).dot(apex - base) / base.distance_squared(apex);
    for [from, to] in [[0.5, 0.5], [0.8, 0.0], [0.2, 1.5]] {
        let field = |point: DVec3| {
            point.distance(base.lerp(apex, along(point))) - (from + (to - from) * along(point))
        };
        let cone = geometry(&[Cone::new([base, apex], [from, to])]);
        matches_field(&cone, field, |point| (0.0..1.0).contains(&along(point)));
    }
}

#[test]
fn triangle() {
    let triangle = geometry(&[Triangle::new([DVec3::X, DVec3::Y, DVec3::Z].map(|axis| 2.0 * axis - 0.6))]);
    matches_field(&triangle, |point| point.element_sum() - 0.2, |point| point.min_element() > -0.6);
}

#[test]
fn a_smooth_triangle_blends_its_normals() {
    // With each corner as its own normal, the blend at any point is that point.
    let smooth = geometry(&[Triangle::new(DVec3::AXES).map(|flat| flat.smooth(DVec3::AXES))]);
    let mut random = Random::new(5);
    let rays: Vec<_> = (0..50).map(|_| Ray::new(DVec3::ZERO, random.point(1.0).abs())).collect();
    for level in levels() {
        for (ray, hit) in rays.iter().zip(cast(level, &smooth, &rays)) {
            assert!(hit.unwrap().shading_normal.abs_diff_eq(ray.direction.as_dvec3(), 1e-5));
        }
    }
}

#[test]
fn shapes_without_a_surface_are_refused() {
    assert!(Sphere::new(DVec3::ONE, 0.0).is_none());
    assert!(Cone::new([DVec3::ONE; 2], [1.0; 2]).is_none());
    assert!(Cone::new([DVec3::ZERO, DVec3::ONE], [0.0; 2]).is_none());
    assert!(Triangle::new([DVec3::ZERO, DVec3::X, 2.0 * DVec3::X]).is_none());
}
