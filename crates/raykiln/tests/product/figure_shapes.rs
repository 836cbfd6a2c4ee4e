//! Tubes, arrows, cells, isosurfaces, text and cutaways in native scenes.

use std::fs;

use glam::{DVec3, dvec3};
use raykiln::*;

use crate::support::*;

/// An orthographic view down the z axis, 4 units high, in which a surface shows exactly its color.
const FLAT: &str = "
    camera = { projection = 'orthographic', from = [0, 0, 10], at = [0, 0, 0], height = 4 }
    world = { sky = 0, ambient = 1 }
    light = []
";

fn flat(objects: &str) -> Scene {
    small(&format!("{FLAT}object = [{objects}]"))
}

/// The area of what a [`FLAT`] view shows in white.
fn white_area(objects: &str) -> f64 {
    let pixels = colors(&draw(&sampled(flat(objects), 64)).picture);
    16.0 * pixels.iter().map(|color| f64::from(color.x)).sum::<f64>() / pixels.len() as f64
}

fn bounds(objects: &str) -> Bounds {
    Survey::default().bounds_of_all(&flat(objects).objects)
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 0.005, "{actual} is not {expected}");
}

#[track_caller]
fn assert_color(scene: &Scene, expected: [f32; 3]) {
    let actual = middle(scene);
    assert!(actual.abs_diff_eq(expected.into(), 0.01), "{actual} is not {expected:?}");
}

/// A `.npy` file of version 1.
fn npy(dtype: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn load_npy(bytes: &[u8]) -> Result<Loaded, Diagnostic> {
    let folder = Folder::with(&[("scene.toml", "object = [{ isosurface.field = 'a.npy' }]")]);
    fs::write(folder.path("a.npy"), bytes).unwrap();
    load(folder.path("scene.toml"))
}

#[test]
fn silhouettes_have_their_analytic_areas() {
    use std::f64::consts::PI;
    // Two capsules at a right angle share a disk and the square inside the corner, less a quarter of the disk.
    let corner =
        "{ tubes = { points = [[-1, -1, 0], [1, -1, 0], [1, -1, 0], [1, 1, 0]], radius = 0.5 }, color = 1 }";
    assert_close(white_area(corner), 4.0 + 1.25 * PI * 0.25 - 0.25);
    let arrow =
        "{ arrows = { starts = [[-1.5, 0, 0]], vectors = [[1, 0, 0]], scale = 3, radius = 0.2 }, color = 1 }";
    assert_close(white_area(arrow), 1.7 * 0.4 + 1.3 * 0.5);
    let cell = "{ cell = { min = [-1, -1, -1], max = [1, 1, 1], radius = 0.2 }, color = 1 }";
    assert_close(white_area(cell), 4.0 + 8.0 * 0.2 + PI * 0.04 - 1.6 * 1.6);
    // In the bundled font, an I is a rectangle of 202 by 1493 units, in an em of 2048.
    let letter = "{ text = { string = 'I', size = 4.096 }, color = 1 }";
    assert_close(white_area(letter), 0.404 * 2.986);
}

#[test]
fn a_translucent_tube_has_no_inner_surfaces() {
    let bent = "tubes = { points = [[-1, 0, 0], [0.1, 0, 0], [0, 1, 0]], radius = 0.5 }, color = 1";
    let ball = middle(&flat("{ sphere = {}, color = 1, opacity = 0.3 }"));
    assert_near(middle(&flat(&format!("{{ {bent}, opacity = 0.3 }}"))), ball);
    assert_near(middle(&flat(&format!("{{ group = [{{ {bent} }}], opacity = 0.3 }}"))), ball);
    assert_near(middle(&flat(&format!("{{ {bent}, material.opacity = 0.3 }}"))), ball);
}

#[test]
fn one_table_gives_arrows_their_starts_and_vectors() {
    let scene = "object = [{ arrows = { starts = 'a.csv', vectors = 'a.csv' } }]";
    let folder = Folder::with(&[("scene.toml", scene), ("a.csv", "vx,vy,vz,x,y,z\n2,0,0,5,6,7\n")]);
    let bounds = Survey::default().bounds_of_all(&load(folder.path("scene.toml")).unwrap().scene.objects);
    assert!(bounds.center().abs_diff_eq(dvec3(6.0, 6.0, 7.0), 1e-9), "{bounds:?}");
}

#[test]
fn an_isosurface_is_placed_and_colored() {
    let keys = "field = [[0, 1, 0, 1, 0, 1, 0, 1]], shape = [2, 2, 2], level = 0.25, origin = [-1, -1, 0], spacing = [4, 2, 8]";
    let expected = Bounds { min: dvec3(-1.0, -1.0, 2.0), max: dvec3(3.0, 1.0, 8.0) };
    assert_eq!(bounds(&format!("{{ isosurface = {{ {keys}, capped = true }} }}")), expected);
    let ramp = "values = [[0, 0, 0, 0, 8, 8, 8, 8]], colors = [[1, 0, 0], [0, 0, 1]]";
    assert_color(&flat(&format!("{{ isosurface = {{ {keys}, {ramp} }} }}")), [0.75, 0.0, 0.25]);
}

#[test]
fn every_layout_of_a_npy_file_gives_the_same_surface() {
    let c_order: [u8; 12] = [0, 1, 2, 9, 4, 5, 6, 7, 8, 3, 1, 0];
    let fortran = [0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11].map(|index| c_order[index]);
    let shape = |bytes: Vec<u8>| load_npy(&bytes).unwrap().scene.objects.remove(0).shape;
    let expected = shape(npy("|u1", false, "2, 2, 3", &c_order));
    assert_eq!(shape(npy("|u1", true, "2, 2, 3", &fortran)), expected);
    let floats = c_order.map(|number| f32::from(number).to_be_bytes());
    assert_eq!(shape(npy(">f4", false, "2, 2, 3", floats.as_flattened())), expected);
}

#[test]
fn a_bad_npy_file_is_an_error() {
    for (bytes, words) in [
        (b"1 2 3".to_vec(), "not a NumPy"),
        (npy("<f8", false, "4,", &[0; 32]), "expected a 3D array"),
        (npy("<c16", false, "2, 2, 2", &[0; 128]), "`<c16` is not supported"),
        (npy("<f4", false, "2, 2, 2", &[0; 30]), "ends after 7 of its 8"),
        (npy("<f4", true, "2, 0, 2", &[]), "at least 2 samples"),
        (npy("<f4", false, "99999999999, 99999999999, 2", &[]), "limit"),
    ] {
        let error = load_npy(&bytes).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_label_looks_the_same_from_any_direction_and_under_any_light() {
    let label = "text.string = 'Fα', color = [0.2, 0.4, 0.6]";
    let front = flat(&format!("{{ {label} }}"));
    let turned = small(&format!(
        "camera = {{ projection = 'orthographic', from = [-3, 8, -4], at = [0, 0, 0], up = [0, 0, 1], height = 4 }}
        world.sky = 0
        object = [{{ group = [{{ {label}, scale = 0.5 }}], rotate = [10, 70, 20], scale = [-2, 2, 2] }}]"
    ));
    assert_alike(&front, &turned);
}

#[test]
fn a_label_casts_no_shadow() {
    let floor = |label| {
        small(&format!(
            "camera = {{ from = [0, 0, 5], at = [0, 0, 0] }}
            light = [{{ position = [0, 0, 20] }}]
            object = [{{ plane.normal = [0, 0, 1] }}, {label}]"
        ))
    };
    assert_alike(&floor("{ text = { string = 'H', size = 3, position = [0, 0, 8] } }"), &floor(""));
}

#[test]
fn caps_have_the_color_of_what_they_cut() {
    let atoms = "spheres = [[5, 0, 0, 1, 0, 1, 0], [0, 0, 3, 1, 0, 0, 1], [0, 0, 0, 1, 1, 0, 0], [0, 0, -3, 1, 0, 1, 1]]";
    let tube = "tubes = { points = [[0, 0, -2], [0, 0, 2]], radius = 0.5, colors = [[1, 0, 0], [1, 0, 0]] }";
    let slab = "isosurface = { field = [[1, 1, 1, 1, 1, 1, 1, 1]], shape = [2, 2, 2], level = 0, capped = true, origin = [-1, -1, -1], spacing = 3 }";
    // A green core shows wherever a cap is missing.
    let core = "{ sphere = { center = [0, 0, -0.5], radius = 0.2 }, color = [0, 1, 0] }";
    for cutter in [
        "plane.normal = [0, 0, 1]",
        "box = { min = [-1, -1, 0], max = [9, 9, 9] }",
        "cylinder.to = [0, 0, 9]",
    ] {
        for shape in [atoms, tube, &format!("{slab}, color = [1, 0, 0]")] {
            for object in [shape, &format!("group = [{{ group = [{{ {shape} }}], rotate = [0, 0, 30] }}]")] {
                assert_color(
                    &flat(&format!("{core}, {{ {object}, cut = {{ {cutter} }} }}")),
                    [1.0, 0.0, 0.0],
                );
            }
        }
        assert_color(
            &flat(&format!("{{ {atoms}, cut = {{ {cutter}, color = [1, 1, 0] }} }}")),
            [1.0, 1.0, 0.0],
        );
    }
}

#[test]
fn the_cap_of_a_mesh_has_the_mean_of_its_vertex_colors() {
    let cube = "field = [[1, 1, 1, 1, 1, 1, 1, 1]], shape = [2, 2, 2], level = 0, capped = true, origin = [-1, -1, -1], spacing = 3";
    let ramp = "values = [[0, 1, 0, 1, 0, 1, 0, 1]], colors = [[1, 0, 0], [0, 0, 1]]";
    let scene = flat(&format!("{{ isosurface = {{ {cube}, {ramp} }}, cut.plane.normal = [0, 0, 1] }}"));
    assert_color(&scene, [0.5, 0.0, 0.5]);
}

#[test]
fn a_model_is_cut_and_survives_conversion() {
    let tetrahedron = "v -2 -2 -1\nv 2 -2 -1\nv 0 3 -1\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    let scene = format!(
        "{FLAT}render = {{ size = [65, 65], samples = 1 }}
        object = [
          {{ model = 'a.obj', color = [1, 0, 0], cut.plane.normal = [0, 0, 1] }},
          {{ sphere = {{ center = [0, 0, -0.5], radius = 0.2 }} }},
          {{ text = {{ string = 'cut', position = [0, 1, 1] }}, color = 'gold' }},
          {{ tubes = {{ points = [[-1, -1, 1], [1, -1, 1]], radius = 0.2, colors = [[0, 1, 0], [0, 0, 1]] }} }},
        ]"
    );
    let folder = Folder::with(&[("a.obj", tetrahedron), ("scene.toml", &scene)]);
    folder.run("convert scene.toml -o copy.toml").said();
    let [original, copy] = ["scene.toml", "copy.toml"].map(|name| load(folder.path(name)).unwrap().scene);
    assert_color(&original, [1.0, 0.0, 0.0]);
    assert_alike(&original, &copy);
}

#[test]
fn a_cut_looks_like_the_same_csg() {
    let mut random = fastrand::Rng::with_seed(5);
    let rows = Vec::from_iter((0..64).map(|index| {
        let [x, y, z] = [index % 4, index / 4 % 4, index / 16].map(|step| f64::from(step) - 1.5);
        [x, y, z, 0.45, random.f64(), random.f64(), random.f64()]
    }));
    let atoms = format!("{{ spheres = {rows:?}, rotate = [0, 20, 0] }}");
    let scene = |object: String| {
        small(&format!("camera = {{ from = [4, 5, 7], at = [0, 0, 0] }}\nobject = [{object}]"))
    };
    for cutter in [
        "box = { size = 3 }, rotate = [10, 20, 30], translate = [1, 1, 1]",
        "sphere = { center = [1, 1, 1], radius = 2 }",
        "difference = [{ sphere.radius = 3 }, { cone = { to = [0, 3, 0], radius = 2 } }]",
        "union = [{ plane.normal = [0, -1, 0] }, { torus = { radius = 2, tube = 1 } }]",
    ] {
        for (remove, operation) in [("inside", "difference"), ("outside", "intersection")] {
            let cut = scene(format!("{{ group = [{atoms}], cut = {{ {cutter}, remove = '{remove}' }} }}"));
            assert_alike(&cut, &scene(format!("{{ {operation} = [{atoms}, {{ {cutter} }}] }}")));
        }
    }
}

#[test]
fn a_cut_clips_open_surfaces_and_caps_the_solids_beside_them() {
    let cut = "cut.plane = { point = [0.5, 0, 0], normal = [1, 0, 0] }";
    let square = "polygon = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], color = 1";
    assert_close(white_area(&format!("{{ {square}, {cut} }}")), 3.0);
    let mixed = "define.mixed.group = [{ box = {}, color = [1, 0, 0] }, { disk.center = [0, 3, 0] }]
        object = [{ use = 'mixed', cut.plane.normal = [0, 0, 1] }, { sphere = { center = [0, 0, -0.3], radius = 0.1 } }]";
    assert_color(&small(&format!("{FLAT}{mixed}")), [1.0, 0.0, 0.0]);
}

#[test]
fn bounds_follow_what_a_cut_leaves() {
    let cut = "cut.plane = { point = [1, 0, 0], normal = [1, 0, 0] }";
    for shape in ["box = { min = [-1, -1, -1], max = [9, 1, 1] }", "spheres = [[0, 0, 0, 1], [8, 0, 0, 1]]"] {
        let Bounds { min, max } = bounds(&format!("{{ {shape}, {cut} }}"));
        assert!(min.abs_diff_eq(-DVec3::ONE, 0.01) && max.abs_diff_eq(DVec3::ONE, 0.01), "{min} {max}");
    }
}

#[test]
fn bad_keys_are_reported_at_their_line() {
    for (keys, column, words) in [
        ("tubes = { radius = 1 }", 9, "needs `points`"),
        ("tubes = { points = [[0, 0, 0]], counts = [2] }", 42, "adds up to 2, but there are 1"),
        ("tubes = { points = [[0, 0, 0]], radii = [[1], [1]] }", 41, "each of the 1 points, but has 2"),
        ("cell = { min = [0, 0, 0] }", 8, "`min` and `max`"),
        ("isosurface = { field = [[1, 2]] }", 24, "need a `shape`"),
        ("isosurface = { field = [[1, 2]], shape = [2, 2, 2] }", 24, "there are 2 numbers"),
        ("text = { string = '漢' }", 19, "no glyph for '漢' (U+6F22)"),
        ("text = { string = 'a', font = 'scene.toml' }", 31, "not a TrueType or OpenType font"),
        ("text = { string = 'a' }\nplacements = [[0, 0, 0]]", 8, "give it a `normal`"),
        ("cut = { disk = {} }\nsphere = {}", 7, "no inside"),
        ("cut = { box = {} }\ngroup = [{ box = {}, keys = [{ frame = 2 }] }]", 7, "`keys`"),
    ] {
        assert_fault(load_text("scene.toml", &format!("[[object]]\n{keys}")), (2, column), words);
    }
}

#[test]
fn a_confined_scene_cannot_read_a_font_or_an_array_elsewhere() {
    let outside = Folder::with(&[("data", "")]).path("data");
    for keys in ["text = { string = 'a', font = FILE }", "isosurface.field = FILE"] {
        let scene = format!("[[object]]\n{}", keys.replace("FILE", &format!("'{}'", outside.display())));
        let outcome = Folder::with(&[("scene.toml", &scene)]).run("check scene.toml --confine");
        assert!(outcome.code != Some(0) && outcome.stderr.contains("confined"), "{outcome:?}");
    }
}
