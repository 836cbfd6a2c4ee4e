use std::f64::consts::PI;

use glam::dvec3;

use super::*;
use crate::measure::*;

fn sampled(shape: [usize; 3], mut field: impl FnMut(DVec3) -> f64) -> Vec<f64> {
    let [_, rows, columns] = shape;
    let point = |index: usize| [index / columns / rows, index / columns % rows, index % columns];
    (0..shape.iter().product()).map(|index| field(point(index).map(|at| at as f64).into())).collect()
}

fn surface(samples: &[f64], shape: [usize; 3], level: f64) -> Isosurface<'_> {
    let grid = Grid::new(samples, shape, false).unwrap();
    Isosurface { grid, transform: DAffine3::IDENTITY, level, encloses_higher: true, capped: true }
}

#[test]
fn an_ellipsoid_has_its_volume_and_normals_from_either_side_and_under_a_mirror() {
    let (shape, center) = ([40, 36, 44], dvec3(19.3, 17.1, 21.0));
    for (sign, scale) in [(1.0, dvec3(1.0, 2.0, 0.5)), (-1.0, dvec3(1.0, -2.0, 3.0))] {
        let samples = sampled(shape, |point| sign * point.distance(center));
        let transform = DAffine3::from_scale(scale) * DAffine3::from_translation(-center);
        let base = surface(&samples, shape, sign * 15.0);
        let mesh = Isosurface { transform, encloses_higher: sign < 0.0, ..base }.mesh().unwrap();
        assert!(is_oriented_and_closed(&mesh));
        assert_within(volume(&mesh), 4.0 / 3.0 * PI * 15f64.powi(3) * scale.element_product().abs(), 0.004);
        for (vertex, normal) in mesh.vertices.iter().zip(&mesh.normals) {
            assert!(normal.as_dvec3().abs_diff_eq((vertex / scale / scale).normalize(), 0.003));
        }
    }
}

#[test]
fn noise_with_ties_and_missing_samples_is_closed() {
    let mut random = fastrand::Rng::with_seed(3);
    for choices in
        [&[-1.0, 1.0][..], &[-2.0, -1.0, 0.0, 1.0, 3.0], &[-1.0, 0.0, 0.5, f64::NAN, f64::INFINITY]]
    {
        let samples = sampled([35, 12, 13], |_| *random.choice(choices).unwrap());
        let mesh = surface(&samples, [35, 12, 13], 0.0).mesh().unwrap();
        assert!(is_oriented_and_closed(&mesh) && volume(&mesh) > 0.0);
        assert!(
            mesh.vertices.iter().all(|it| it.is_finite()) && mesh.normals.iter().all(|it| it.is_finite())
        );
    }
}

#[test]
fn caps_close_a_plane_into_a_box() {
    let samples = sampled([3, 4, 5], |point| point.z);
    let capped = surface(&samples, [3, 4, 5], 1.5);
    assert_within(area(&Isosurface { capped: false, ..capped }.mesh().unwrap()), 6.0, 1e-12);
    let mesh = capped.mesh().unwrap();
    assert_within(volume(&mesh), 15.0, 1e-12);
    assert_within(area(&mesh), 37.0, 1e-12);
}

#[test]
fn a_missing_sample_removes_the_cubes_around_it() {
    let samples = sampled([5, 5, 2], |point| if point == dvec3(2.0, 2.0, 0.0) { f64::NAN } else { point.z });
    let mesh = Isosurface { capped: false, ..surface(&samples, [5, 5, 2], 0.5) }.mesh().unwrap();
    assert_within(area(&mesh), 12.0, 1e-12);
}

#[test]
fn a_periodic_grid_fills_its_cell() {
    let samples = sampled([4, 3, 2], |point| [1.0, 0.0, 0.0, 0.0][point.x as usize]);
    let grid = Grid::new(&samples, [4, 3, 2], true).unwrap();
    assert_within(
        volume(&Isosurface { grid, ..surface(&samples, [4, 3, 2], 0.5) }.mesh().unwrap()),
        6.0,
        1e-12,
    );
}

#[test]
fn a_second_array_is_interpolated_at_the_vertices() {
    let samples = sampled([9; 3], |point| -point.distance(DVec3::splat(3.0)));
    let other = sampled([9; 3], |point| point.dot(dvec3(1.0, 2.0, 3.0)));
    let surface =
        Isosurface { transform: DAffine3::from_scale(DVec3::splat(0.1)), ..surface(&samples, [9; 3], -3.7) };
    let vertices = surface.mesh().unwrap().vertices;
    for (vertex, value) in
        vertices.iter().zip(surface.sample(&Grid::new(&other, [9; 3], false).unwrap(), &vertices))
    {
        assert!((value.unwrap() - vertex.dot(dvec3(10.0, 20.0, 30.0))).abs() < 1e-9);
    }
}
