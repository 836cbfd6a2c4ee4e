//! Views, framing, the studio, the floor, outlines, depth cueing and projection, against answers from geometry.

use glam::{DVec2, DVec3, dvec3};
use raykiln::*;

use crate::support::{Folder, colors, draw, load_text, native, repository};

const WHITE_ON_BLACK: &str = "light = []\nworld = { sky = 0 }\nmaterial.glow = { color = 0, emission = 1 }\n";

/// The first and last column and row that are not black.
fn extent(scene: &Scene) -> [u32; 4] {
    let width = scene.settings.size.width;
    let lit = (0..).zip(colors(&draw(scene).picture)).filter(|(_, color)| color.x > 0.1);
    lit.map(|(index, _)| (index % width, index / width)).fold([u32::MAX, u32::MAX, 0, 0], |it, (x, y)| {
        [it[0].min(x), it[1].min(y), it[2].max(x), it[3].max(y)]
    })
}

fn staged(name: &str, text: &str, options: &str) -> Scene {
    let stage = Stage::from_json(options).unwrap();
    let options = LoadOptions {
        text: Some(text),
        stage: Some(&stage),
        size: Some(Size::new(80, 60)),
        ..Default::default()
    };
    load_with(name.as_ref(), &options).unwrap().scene
}

fn color_at(scene: &Scene, point: DVec3) -> Color {
    let pixel = scene.camera.projector(scene.settings.size)(point).unwrap().as_uvec2();
    colors(&draw(scene).picture)[(pixel.y * scene.settings.size.width + pixel.x) as usize]
}

#[test]
fn named_views_look_along_their_axes() {
    for (view, up, back, top) in [
        ("'front'", "y", DVec3::Z, DVec3::Y),
        ("'right'", "y", DVec3::X, DVec3::Y),
        ("'top'", "y", DVec3::Y, DVec3::NEG_Z),
        ("'front'", "z", DVec3::NEG_Y, DVec3::Z),
        ("'left'", "z", DVec3::NEG_X, DVec3::Z),
        ("'top'", "z", DVec3::Z, DVec3::Y),
        ("'iso'", "y", DVec3::ONE, dvec3(-1.0, 2.0, -1.0)),
        ("[180, 0]", "y", DVec3::NEG_Z, DVec3::Y),
        ("[0, 3, 0]", "z", DVec3::Y, DVec3::Z),
    ] {
        let text = format!("camera = {{ view = {view}, up = '{up}' }}\nobject = [{{ sphere = {{}} }}]");
        let Loaded { scene, warnings, .. } = load_text("a.toml", &text).unwrap();
        assert!(warnings.is_empty());
        assert!(scene.camera.forward.normalize().abs_diff_eq(-back.normalize(), 1e-9), "{view} {up}");
        assert!(scene.camera.up.normalize().abs_diff_eq(top.normalize(), 1e-9), "{view} {up}");
    }
}

#[test]
fn a_view_frames_any_shape_tightly_and_in_the_center() {
    for shape in [
        "sphere = { center = [5, 6, 7] }",
        "cone = { from = [0, 0, 0], to = [9, 1, 3], radius = 1 }",
        "torus = {}, rotate = [20, 30, 40], scale = [1, 3, 2]",
        "box = {}, placements = [[0, 0, 0, 1, 0, 45, 0], [0, 9, -9, 2, 10, 20, 30]]",
        "triangle = [[0, 0, 0], [1e-4, 0, 0], [0, 2e-4, -1e-4]], translate = [1e3, 0, 0]",
    ] {
        for projection in ["perspective", "orthographic"] {
            let scene = native(&format!(
                "{WHITE_ON_BLACK}render.size = [200, 150]\ncamera = {{ view = [25, 35], projection = '{projection}' }}\n\
                 object = [{{ {shape}, material = 'glow' }}]"
            ));
            let [left, top, right, bottom] = extent(&scene).map(f64::from);
            let filled = ((right - left + 1.0) / 200.0).max((bottom - top + 1.0) / 150.0);
            assert!((0.9..0.95).contains(&filled), "{shape} {projection}: {filled}");
            assert!(
                (left + right - 199.0).abs() <= 4.0 && (top + bottom - 149.0).abs() <= 4.0,
                "{shape} {projection}"
            );
        }
    }
}

#[test]
fn zoom_magnifies_the_view_of_any_format() {
    let pov = "camera { location -9 * z look_at 0 } sphere { 0, 1 finish { ambient 1 } pigment { rgb 1 } }";
    let toml = &format!(
        "{WHITE_ON_BLACK}camera.from = [0, 0, 20]\nobject = [{{ sphere = {{}}, material = 'glow' }}]"
    );
    for (name, text) in [("a.pov", pov), ("a.toml", toml)] {
        let [plain, zoomed] = ["{}", r#"{"zoom": 3}"#].map(|options| extent(&staged(name, text, options)));
        assert!((zoomed[2] - zoomed[0] + 1).abs_diff(3 * (plain[2] - plain[0] + 1)) <= 5, "{name}");
    }
}

#[test]
fn the_front_of_a_left_handed_scene_is_toward_minus_z() {
    let scene =
        staged("a.pov", "camera { location <9, 9, 9> look_at 0 } sphere { 0, 1 }", r#"{"view": "front"}"#);
    assert!(scene.camera.position.z < -1.0 && scene.camera.right.x > 0.0);
}

#[test]
fn only_a_scene_without_lights_and_world_is_in_the_studio() {
    let is_studio = |keys: &str| {
        native(&format!("{keys}\nobject = [{{ sphere = {{ radius = 500 }} }}]")).world.occlusion > 100.0
    };
    assert!(is_studio("") && is_studio("world.background = 'red'") && is_studio("camera.from = [0, 0, 900]"));
    assert!(!is_studio("light = []") && !is_studio("world.ambient = 0.2") && !is_studio("world.sky = 1"));
}

#[test]
fn the_studio_is_about_as_bright_with_either_integrator() {
    let [whitted, path] = ["whitted", "path"].map(|name| {
        let text = format!("render = {{ size = [9, 9], samples = 256, integrator = '{name}' }}\nobject = [{{ sphere = {{}} }}]");
        colors(&draw(&native(&text)).picture)[40].x
    });
    assert!((whitted / path - 1.0).abs() < 0.15, "{whitted} and {path}");
}

#[test]
fn the_floor_touches_the_lowest_point() {
    let text = "camera.up = [0, 3, 4]\nworld.floor = true\nobject = [{ sphere = { center = [1, 5, 0], radius = 2 } }]";
    assert!((load_text("a.toml", text).unwrap().floor_level.unwrap() - 1.0).abs() < 1e-12);
}

/// A sphere of radius 1 whose center is at height 2 hides a quarter of the sky from the point below it.
#[test]
fn a_shadow_catcher_shows_the_occluded_fraction_of_the_sky() {
    for integrator in ["whitted", "path"] {
        for is_transparent in [false, true] {
            let scene = native(&format!(
                "light = []
                camera = {{ from = [0, 0.5, 9], at = [0, 0, 0], fov = 0.001 }}
                render = {{ size = [1, 1], samples = 4096, integrator = '{integrator}', transparent = {is_transparent} }}
                world = {{ sky = 0.3, ambient = 0.3, occlusion = 50, background = 1, floor = {{ level = 0 }} }}
                object = [{{ sphere = {{ center = [0, 2, 0] }} }}]"
            ));
            let Pixels::Floats(pixel) = draw(&scene).picture.pixels else { panic!() };
            let expected = if is_transparent { vec![0.0, 0.0, 0.0, 0.25] } else { vec![0.75; 3] };
            assert!(
                pixel.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01),
                "{integrator}: {pixel:?}"
            );
        }
    }
}

#[test]
fn a_floor_leaves_a_white_background_exactly_white_beyond_its_shadow() {
    for view in ["[30, 40]", "[30, -40]"] {
        let options = format!(r#"{{"floor": true, "background": "white", "zoom": 0.3, "view": {view}}}"#);
        let image = colors(&draw(&staged("a.toml", "object = [{ sphere = {} }]", &options)).picture);
        let mut border = image[..80].iter().chain(&image[59 * 80..]);
        assert!(border.all(|color| color.abs_diff_eq(Color::ONE, 1e-5)));
        assert!(image[30 * 80 + 40].x < 0.9, "the sphere is hidden from {view}");
    }
}

#[test]
fn a_background_hides_the_environment_but_not_its_light() {
    let text = "render = { integrator = 'path', samples = 64 }\nlight = []\nworld.sky = 1\nobject = [{ sphere = {} }]";
    let scene = staged("a.toml", text, r#"{"background": "red", "color": 0.5}"#);
    assert_eq!(colors(&draw(&scene).picture)[0], Color::X);
    assert!(color_at(&scene, DVec3::ZERO).abs_diff_eq(Color::splat(0.5), 0.05));
}

#[test]
fn outlines_have_their_width_at_silhouettes_and_creases_and_nowhere_else() {
    let scene = native(&format!(
        "{WHITE_ON_BLACK}camera = {{ from = [9, 0, 9], at = [0, 0, 0], projection = 'orthographic', height = 2 }}
        render = {{ size = [200, 200], samples = 16, outline = {{ width = 4, color = [0, 1, 0] }} }}
        object = [{{ box = {{}}, material = 'glow' }}]"
    ));
    let image = colors(&draw(&scene).picture);
    let ink = |columns: std::ops::Range<usize>| {
        image[100 * 200..][columns].iter().map(|it| it.y - it.x).sum::<f32>()
    };
    for (columns, width) in [(20..40, 4.0), (40..90, 0.0), (90..110, 4.0), (110..160, 0.0), (160..180, 4.0)] {
        assert!((ink(columns.clone()) - width).abs() < 0.5, "{columns:?}");
    }
}

#[test]
fn depth_cueing_is_linear_between_the_front_and_the_back() {
    let scene = native(
        "light = []
        camera = { from = [0, 0, 30], at = [0, 0, 0], projection = 'orthographic', height = 4 }
        render.size = [40, 40]
        world = { sky = [0, 0, 1], depth_cue = 0.8 }
        material.red = { color = 0, emission = [1, 0, 0] }
        object = [{ disk = { normal = [0, 0, 1], radius = 0.4 }, material = 'red', placements = [[-1, 0, 5], [0, 0, 0], [1, 0, -5]] }]",
    );
    for (x, faded) in [(-1.0, 0.0), (0.0, 0.4), (1.0, 0.8)] {
        assert!(color_at(&scene, DVec3::X * x).abs_diff_eq(Color::new(1.0 - faded, 0.0, faded), 1e-3));
    }
}

#[test]
fn projection_gives_the_pixel_and_the_visibility() {
    let scene = native(
        "camera = { from = [0, 0, 10], at = [0, 0, 0], fov = 90 }
        render.size = [200, 100]
        object = [{ sphere = {} }, { sphere = { center = [5, 0, 0] }, opacity = 0.5 }]",
    );
    let cases = [
        (dvec3(2.0, 4.0, 0.0), 0.0, Some([110.0, 30.0]), true),
        (DVec3::Z, 0.0, Some([100.0, 50.0]), true),
        (DVec3::ZERO, 0.0, Some([100.0, 50.0]), false),
        (DVec3::ZERO, 1.0, Some([100.0, 50.0]), true),
        (DVec3::Z * -3.0, 1.0, Some([100.0, 50.0]), false),
        (DVec3::X * 5.0, 0.0, Some([125.0, 50.0]), true),
        (DVec3::Y * 20.0, 0.0, Some([100.0, -50.0]), false),
        (DVec3::Z * 20.0, 0.0, None, false),
    ];
    let points = cases.map(|(center, radius, ..)| Sphere { center, radius });
    let projected = Prepared::new(&scene).unwrap().project(&scene.camera, &scene.settings, &points).unwrap();
    for (actual, (point, _, pixel, is_visible)) in projected.into_iter().zip(cases) {
        assert_eq!(
            (actual.pixel.map(DVec2::round), actual.is_visible),
            (pixel.map(DVec2::from), is_visible),
            "{point}"
        );
    }
}

#[test]
fn the_camera_that_check_prints_and_a_converted_scene_give_the_same_image() {
    let object = "object = [{ torus = {} }, { cone = {} }]\n";
    let folder = Folder::with(&[("a.toml", object)]);
    let stage = "--view -20,30 --up z --floor --depth-cue --material gold";
    let report = folder.run(&format!("check a.toml --size 64x48 {stage}")).said();
    assert!(report.contains("bounds: [-1.25, -0.25, -1.25] to [1.25, 1.0, 1.25]"), "{report}");
    std::fs::write(folder.path("b.toml"), object.to_owned() + &report[report.find("[camera]").unwrap()..])
        .unwrap();
    folder.run(&format!("render a.toml --size 64x48 {stage}")).said();
    folder.run("render b.toml --size 64x48 --floor --depth-cue --material gold").said();
    folder.run(&format!("convert a.toml {stage} -o c.toml")).said();
    folder.run("render c.toml --size 64x48").said();
    for other in ["b.png", "c.png"] {
        folder.run(&format!("compare a.png {other} --tolerance 12")).said();
    }
}

#[test]
fn a_bad_option_is_refused_by_name() {
    let folder = Folder::with(&[("a.toml", "object = [{ sphere = {} }]")]);
    for (option, code, words) in [
        ("--view frnt", 2, "did you mean `front`"),
        ("--view 0,0,0", 1, "must not be zero"),
        ("--view 1,2,3,4", 1, "[azimuth, elevation]"),
        ("--up w", 2, "--up"),
        ("--zoom 0", 2, "above 0"),
        ("--background whit", 2, "did you mean `white`"),
        ("--background absent.hdr", 1, "absent.hdr"),
        ("--material stel", 1, "did you mean `steel`"),
        ("--outline=500", 1, "100 pixels"),
    ] {
        folder.run(&format!("render a.toml {option}")).assert_refused(code, words);
    }
    assert_eq!(folder.names(), ["a.toml"]);
}

#[test]
fn the_product_shot_of_the_manual_is_gray_metal_with_a_shadow_on_white() {
    let folder = Folder::with(&[]);
    std::fs::copy(repository().join("examples/housing.stl"), folder.path("housing.stl")).unwrap();
    folder.run("render housing.stl --material steel --background white --floor --size 80x60").said();
    let image = image::open(folder.path("housing.png")).unwrap().to_rgb8();
    assert_eq!(image.get_pixel(0, 0).0, [255; 3]);
    assert!(image.pixels().all(|it| it[0].abs_diff(it[2]) < 8));
    assert!(image.pixels().filter(|it| (200..250).contains(&it[0])).count() > 200);
}

#[test]
fn a_color_replaces_the_row_colors_of_a_shared_object() {
    let text = "light = []\nworld.ambient = 1\ndefine.ball.spheres = [[0, 0, 0, 1, 1, 0, 0]]
        object = [{ use = 'ball' }, { use = 'ball', translate = [3, 0, 0] }]";
    assert!(
        color_at(&staged("a.toml", text, r#"{"color": "lime"}"#), DVec3::ZERO).abs_diff_eq(Color::Y, 1e-3)
    );
}

#[test]
fn an_environment_replaces_the_sun_of_the_one_before() {
    let text = "world.environment = 'daylight'\nobject = [{ sphere = {} }]";
    let suns = |name| staged("a.toml", text, &format!(r#"{{"background": "{name}"}}"#)).lights.len();
    assert_eq!([suns("daylight"), suns("studio")], [1, 0]);
}

#[test]
fn a_floor_hides_no_face_that_rests_on_it() {
    let text = "light = []\nworld.ambient = 1\n[[object]]\ncolor = 1
        mesh = { vertices = [[0, 0, 0], [0, 0, 3], [3, 0, 0]], faces = [[0, 1, 2]], colors = [[1, 0, 0], [1, 0, 0], [1, 0, 0]] }";
    let scene = staged("a.toml", text, r#"{"floor": "blue", "view": "top"}"#);
    assert!(color_at(&scene, dvec3(1.0, 0.0, 1.0)).abs_diff_eq(Color::X, 1e-3));
}

#[test]
fn a_cut_shows_a_core_within_its_shells() {
    let rows = "spheres = [[0, 0, 0, 3, 0, 0, 1], [0, 0, 0, 2, 0, 1, 0], [0, 0, 0, 1, 1, 0, 0]]";
    let group = "group = [{ sphere.radius = 3, color = 'blue' }, { sphere.radius = 2, color = 'lime' }, { sphere = {}, color = 'red' }]";
    for shape in [rows, group] {
        let text =
            format!("light = []\nworld.ambient = 1\n[[object]]\n{shape}\ncut.plane.normal = [0, 0, 1]");
        let scene = staged("a.toml", &text, r#"{"view": "front"}"#);
        for (x, color) in [(0.5, Color::X), (1.5, Color::Y), (2.5, Color::Z)] {
            assert!(color_at(&scene, DVec3::X * x).abs_diff_eq(color, 1e-3), "{shape} at {x}");
        }
    }
}
