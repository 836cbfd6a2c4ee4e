//! Point clouds and atoms from PLY and XYZ, and their automatic radius.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::fs;

use raykiln::glam::{DVec3, dvec3};
use raykiln::*;

use crate::support::*;

/// The spheres of a model, and their colors as sRGB bytes.
fn contents(loaded: &Loaded) -> (Vec<Sphere>, Vec<[u8; 3]>) {
    let object = &loaded.scene.objects[0].shape.members()[0];
    let Shape::Spheres(spheres) = &object.shape else { panic!("the model is not spheres") };
    let bytes = |color: &ItemColor| {
        color.color().to_array().map(|channel| (255.0 * Encoding::Srgb.encode(channel)).round() as u8)
    };
    (spheres.clone(), object.colors.iter().flat_map(|colors| colors.iter()).map(bytes).collect())
}

fn radius(points: &[DVec3]) -> f64 {
    point_radius(points.len(), &|index| points[index])
}

fn lattice([nx, ny, nz]: [u32; 3]) -> Vec<DVec3> {
    (0..nx * ny * nz)
        .map(|index| dvec3((index % nx).into(), (index / nx % ny).into(), (index / nx / ny).into()))
        .collect()
}

fn on_unit_sphere(count: usize) -> Vec<DVec3> {
    let mut random = fastrand::Rng::with_seed(7);
    let point = |_| {
        let z = 2.0 * random.f64() - 1.0;
        let (sin, cos) = (TAU * random.f64()).sin_cos();
        (dvec3(cos, sin, 0.0) * (1.0 - z * z).sqrt()).with_z(z)
    };
    (0..count).map(point).collect()
}

#[test]
fn the_radius_closes_a_surface() {
    // Random disks leave a fraction exp(-density * area) of a surface open.
    for count in [300, 20_000] {
        let open = (-(count as f64) / (4.0 * PI) * PI * radius(&on_unit_sphere(count)).powi(2)).exp();
        assert!((0.001..0.01).contains(&open), "{open}");
    }
    // The center of a grid's square is this far from its corners.
    assert!((0.5_f64.sqrt()..1.4).contains(&radius(&lattice([70, 70, 1]))));
}

#[test]
fn a_scan_whose_noise_equals_its_spacing_is_still_a_surface() {
    let smooth = on_unit_sphere(20_000);
    let spacing = (4.0 * PI / 20_000.0).sqrt();
    let mut random = fastrand::Rng::with_seed(1);
    let noisy = smooth.iter().map(|point| point * (1.0 + spacing * 12_f64.sqrt() * random.f64()));
    assert!(radius(&Vec::from_iter(noisy)) > radius(&smooth));
}

#[test]
fn in_a_volume_neighbors_touch() {
    for side in [4, 16, 32] {
        assert_eq!(radius(&lattice([side; 3])), 0.5);
    }
    assert_eq!(radius(&[DVec3::ZERO, DVec3::X * 3.0]), 1.5);
    assert_eq!((radius(&[DVec3::ONE; 100]), radius(&[]), radius(&[DVec3::NAN])), (1.0, 1.0, 1.0));
}

#[test]
fn duplicates_outliers_and_offsets_do_not_change_the_radius() {
    let points = on_unit_sphere(3000);
    let strays = points[..200].iter().map(|point| point * 1e6).chain([DVec3::NAN, DVec3::INFINITY]);
    let missing = std::iter::repeat_n(DVec3::ZERO, 20_000);
    let all =
        points.repeat(10).into_iter().chain(strays).chain(missing).map(|point| point + dvec3(5e5, 5e6, 0.0));
    assert!((radius(&Vec::from_iter(all)) / radius(&points) - 1.0).abs() < 0.1);
}

const CENTERS: [DVec3; 2] = [dvec3(1.5, 2.0, 3.0), dvec3(4.0, 5.0, -6.0)];
const COLORS: [[u8; 3]; 2] = [[255, 51, 0], [0, 102, 204]];

#[test]
fn each_layout_of_text_gives_the_same_points() {
    let plain = [
        ("a.xyz", "1.5 2 3\n4 5 -6"),
        ("a.xyz", "\u{feff}A scan\r\n# of a wall\r\n\r\n1.5\t2\t3\r\n4\t5\t-6 # last\r\n"),
        ("a.xyz", "2\n1.5 2 3 0.3\n4 5 -6 0.9\n"),
        ("a.xyz", "1,5;2;3\n4;5;-6\n"),
        ("a.xyz", "1.5 2 3 0.6 0.8 0\n4 5 -6 0 0 1\n"),
        ("a.xyzn", "1.5 2 3 0.5 0.5 0\n4 5 -6 0 0 0.5\n"),
        ("a.csv", ",0,1,2\n0,1.5,2.0,3.0\n1,4.0,5.0,-6.0\n"),
        ("a.csv", "id,class,z,y,x\n1,wall,3,2,1.5\n2,roof,-6,5,4\n"),
    ];
    let colored = [
        ("a.xyz", "1.5 2 3 255 51 0\n4 5 -6 0 102 204\n"),
        ("a.xyz", "1.5 2 3 65535 13107 0\n4 5 -6 0 26214 52428\n"),
        ("a.xyzrgb", "1.5 2 3 1 0.2 0\n4 5 -6 0 0.4 0.8\n"),
        ("a.xyz", "1.5 2 3 255 51 0 255\n4 5 -6 0 102 204 255\n"),
        ("a.xyz", "1.5 2 3 4000 255 51 0\n4 5 -6 9 0 102 204\n"),
        ("a.xyz", "1.5 2 3 255 51 0 0 0 1\n4 5 -6 0 102 204 0.6 0.8 0\n"),
        ("a.xyz", "1.5 2 3 0 0 1 255 51 0\n4 5 -6 0.6 0.8 0 0 102 204\n"),
        ("a.pts", "1\n1.5 2 3 17 255 51 0\n1\n4 5 -6 80 0 102 204\n"),
        ("a.asc", "//X,Y,Z,Intensity,R,G,B\n2\n1.5,2,3,7,255,51,0\n4,5,-6,8,0,102,204\n"),
        ("a.xyz", "# x y z blue green red\n1.5e0 2 3 0 5.1e1 2.55e2\n4 5 -6 204 102 0\n"),
    ];
    for (files, expected) in [(&plain[..], &[][..]), (&colored, &COLORS)] {
        for (name, text) in files {
            let loaded = load_text(name, text).unwrap_or_else(|error| panic!("{text}\n{error}"));
            let (spheres, colors) = contents(&loaded);
            assert_eq!(Vec::from_iter(spheres.iter().map(|sphere| sphere.center)), CENTERS, "{text}");
            assert_eq!((&colors[..], &loaded.warnings[..]), (expected, &[][..]), "{text}");
        }
    }
}

#[test]
fn doubtful_rows_are_reported() {
    let loaded =
        load_text("a.xyz", "nan 0 0 9 9 9\n1.5 2 3 255 51 0\n0 -1.#INF 0 9 9 9\n4 5 -6 0 102 204").unwrap();
    assert_eq!(contents(&loaded).1, COLORS);
    assert_eq!(loaded.warnings[0].message(), "ignored 2 non-finite points");
    let loaded = load_text("a.xyz", "0 0 0 200 10 12 14\n1 0 0 3 90 91 95").unwrap();
    assert!(loaded.warnings[0].message().contains("numbers 5 to 7 are used"));
    let loaded = load_text("a.csv", "x,y,z,r,g,b\n0,0,0,9,9,9\n1,0,0,9,,").unwrap();
    assert_eq!(contents(&loaded).1, [[9; 3], [255; 3]]);
    assert_eq!(loaded.warnings[0].message(), "ignored missing or non-finite colors");
    assert_fault(load_text("a.xyz", "1 2 3\n4 5\n"), (2, 1), "with 3 columns, found 2");
    assert_fault(load_text("a.xyz", "1 2 3\n4 5 six\n"), (2, 5), "expected a number, found `six`");
    assert_fault(load_text("a.xyz", "2\n\nC 0 0 0\nC 0 0\n"), (4, 1), "atom 2 of 2");
    assert!(load_text("a.xyz", "3\n\nC 0 0 0\n").unwrap_err().message().contains("declares 3 atoms"));
}

#[test]
fn a_file_of_many_blocks_keeps_its_order_and_its_line_numbers() {
    let points = lattice([200, 100, 1]);
    let mut text = "x y z\r\n".to_owned();
    points.iter().for_each(|point| write!(text, "{:.2} {:.2} 0\r\n", point.x, point.y).unwrap());
    let (spheres, _) = contents(&load_text("a.xyz", &text).unwrap());
    assert!(spheres.iter().map(|sphere| sphere.center).eq(points));
    assert_fault(load_text("a.xyz", &(text + "1 2 ?")), (20_002, 5), "expected a number");
}

#[test]
fn a_ply_without_faces_is_a_cloud() {
    let header = |format: &str, kind: &str| {
        let doubles = ["x", "y", "z", "radius"].map(|name| format!("property double {name}\n")).concat();
        let colors = ["red", "green", "blue"].map(|name| format!("property {kind} {name}\n")).concat();
        format!("ply\nformat {format} 1.0\nelement vertex 2\n{doubles}{colors}element face 0\nend_header\n")
    };
    let mut binary = header("binary_big_endian", "ushort").into_bytes();
    for (center, color) in CENTERS.into_iter().zip(COLORS) {
        binary.extend(center.extend(0.25).to_array().into_iter().flat_map(f64::to_be_bytes));
        binary.extend(color.into_iter().flat_map(|byte| [byte; 2]));
    }
    for bytes in [
        (header("ascii", "uchar") + "1.5 2 3 .25 255 51 0\n4 5 -6 .25 0 102 204").into_bytes(),
        (header("ascii", "float") + "1.5 2 3 .25 1 .2 0\n4 5 -6 .25 0 .4 .8").into_bytes(),
        binary,
    ] {
        let folder = Folder::with(&[]);
        fs::write(folder.path("a.ply"), bytes).unwrap();
        let spheres = CENTERS.map(|center| Sphere { center, radius: 0.25 });
        assert_eq!(contents(&load(folder.path("a.ply")).unwrap()), (spheres.into(), COLORS.into()));
    }
}

#[test]
fn atoms_have_the_colors_and_radii_of_their_elements() {
    for text in [
        "2\n\nO 1.5 2 3\nH 4 5 -6\n",
        "2\n1 2 3\n8 1.5 2 3\n1 4 5 -6\n\n",
        " 2\r\nstep 0\r\nOW 1.5D0 2 3 0.1\r\nh1 4 5 -6 0.1\r\n2\r\nstep 1\r\nO 0 0 0\r\nH 1 0 0\r\n",
        "2\nLattice=\"9 0 0 0 9 0 0 0 9\" Properties=id:I:1:pos:R:3:species:S:1\n7 1.5 2 3 O\n8 4 5 -6 H\n",
    ] {
        let loaded = load_text("a.xyz", text).unwrap();
        let atoms =
            vec![Sphere { center: CENTERS[0], radius: 0.66 }, Sphere { center: CENTERS[1], radius: 0.31 }];
        assert_eq!(contents(&loaded), (atoms, vec![[255, 13, 13], [255; 3]]), "{text}");
        assert_eq!(loaded.warnings.len(), usize::from(text.contains("step 1")));
    }
    assert!(load_text("a.xyz", "1\n\nX 0 0 0").unwrap().warnings[0].message().contains("not an element"));
}

#[test]
fn a_scan_in_utm_coordinates_looks_as_it_does_at_the_origin() {
    let [near, far] = [DVec3::ZERO, dvec3(512_345.0, 5_412_345.0, 300.0)].map(|origin| {
        let row = |point: DVec3| format!("{} {} {} 0 200 0\n", point.x, point.y, point.z);
        let rows = String::from_iter(on_unit_sphere(2000).into_iter().map(|point| row(origin + point * 0.1)));
        let folder = Folder::with(&[("a.xyz", &rows), ("a.toml", "[[object]]\nmodel = 'a.xyz'")]);
        let options = LoadOptions { size: Some(Size::new(65, 65)), ..LoadOptions::default() };
        sampled(load_with(&folder.path("a.toml"), &options).unwrap().scene, 1)
    });
    assert!(middle(&far).y > 2.0 * middle(&far).x);
    assert_alike(&near, &far);
}
