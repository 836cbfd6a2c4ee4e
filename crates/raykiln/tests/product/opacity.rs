//! Plain opacity, and the colors of items in arrays.

use raykiln::glam::{dvec3, vec3};
use raykiln::*;

use crate::support::*;

const INTEGRATORS: [&str; 2] = ["whitted", "path"];

/// A scene that is seen along the z axis, with no lights and a blue sky.
fn against_blue(integrator: &str, objects: &str) -> Scene {
    let mut scene = native(&format!(
        "camera = {{ from = [0, 0, 9], at = [0, 0, 0], fov = 0.1 }}\nlight = []\nworld = {{ sky = [0, 0, 1], ambient = 0 }}\n\
         render = {{ integrator = '{integrator}' }}\n{objects}"
    ));
    scene.settings.size = Size::new(3, 3);
    sampled(scene, 4096)
}

#[track_caller]
fn assert_close(actual: Color, expected: Color) {
    assert!(actual.abs_diff_eq(expected, 0.01), "{actual} is not {expected}");
}

/// A black surface that emits red light.
const RED: &str = "color = 0, specular = 0, emission = [1, 0, 0]";

#[test]
fn each_surface_covers_its_share_of_what_lies_behind() {
    let ball = "sphere = { center = [0.6, 0, 0] }";
    let objects = [
        format!("{ball}, material = {{ {RED}, opacity = 0.25 }}"),
        format!("{ball}, material = {{ {RED}, opacity = 0.25, roughness = 0.5, ior = 2 }}"),
        format!("{ball}, material = {{ {RED}, opacity = 0.5 }}, opacity = 0.5"),
        format!("{ball}, material = {{ {RED} }}, color = 'rgb(0 0 0 / 0.25)'"),
        format!("group = [{{ {ball}, material = {{ {RED} }} }}], opacity = 0.25"),
        format!("group = [{{ {ball}, opacity = 0.25 }}], material = {{ {RED} }}"),
        format!("spheres = [[0.6, 0, 0, 1, 0, 0, 0, 0.25]], material = {{ {RED} }}"),
        format!("spheres = [[0.6, 0, 0, 1]], opacities = [[0.25]], material = {{ {RED} }}"),
        "use = 'ball', opacity = 0.25".to_owned(),
    ];
    for integrator in INTEGRATORS {
        for object in &objects {
            let text =
                format!("define.ball = {{ {ball}, material = {{ {RED} }} }}\nobject = [{{ {object} }}]");
            let mut scene = against_blue(integrator, &text);
            // Passing through is not a bounce.
            scene.settings.depth = 0;
            let passed = 0.75 * 0.75;
            assert_close(middle(&scene), vec3(1.0 - passed, 0.0, passed));

            scene.settings.transparent = true;
            let Pixels::Floats(pixels) = draw(&scene).picture.pixels else { panic!("expected floats") };
            assert!((pixels[4 * 4 + 3] - (1.0 - passed)).abs() < 0.01, "{integrator}: {object}");
        }
    }
}

#[test]
fn what_misses_translucent_glass_is_not_refracted() {
    // The ball bends light away from the small lamp behind it.
    let text = format!(
        "object = [{{ sphere = {{ center = [0.6, 0, 0] }}, material = {{ preset = 'glass', opacity = 0.5 }} }}, \
         {{ sphere = {{ center = [0, 0, -9], radius = 0.05 }}, material = {{ {RED} }} }}]"
    );
    for integrator in INTEGRATORS {
        assert!((middle(&against_blue(integrator, &text)).x - 0.25).abs() < 0.01, "{integrator}");
    }
}

/// A white floor under a black `cover`, seen from between the two.
fn under(cover: &str, integrator: &str, lighting: &str) -> Color {
    let mut scene = native(&format!(
        "camera = {{ from = [0, 0.5, 0.5], at = [0, 0, 0], fov = 0.1 }}\nrender = {{ integrator = '{integrator}' }}\n{lighting}\n\
         material.black = {{ color = 0, specular = 0 }}\n\
         object = [{{ disk = {{ radius = 0.1 }}, material = {{ color = 1, specular = 0 }} }}, {{ {cover} }}]"
    ));
    scene.settings.size = Size::new(3, 3);
    middle(&sampled(scene, 4096))
}

#[test]
fn shadows_and_occlusion_are_attenuated() {
    let lightings = [
        "world = { sky = 0, ambient = 0 }\nlight = [{ position = [0, 9, 0] }]",
        "world = { sky = 1, ambient = 1, occlusion = 9 }\nlight = []",
    ];
    let covers = [
        ("sphere = { radius = 2 }, material = 'black', opacity = 0.25", 0.75),
        ("spheres = [[0, 0, 0, 2, 0, 0, 0, 0.25], [0, 0, 0, 3, 0, 0, 0, 0.5]], material = 'black'", 0.375),
        ("spheres = [[0, 0, 0, 2, 0, 0, 0, 0.25], [0, 0, 0, 3, 0, 0, 0, 1]], material = 'black'", 0.0),
    ];
    for integrator in INTEGRATORS {
        for lighting in lightings {
            let open = under("sphere = { center = [0, -9, 0] }", integrator, lighting);
            assert!(open.x > 0.0);
            for (cover, passed) in covers {
                assert_close(under(cover, integrator, lighting) / open, Color::splat(passed));
            }
        }
    }
}

#[test]
fn a_translucent_lamp_emits_from_both_its_walls() {
    let lamp = format!("sphere = {{ center = [0, 2, 0] }}, material = {{ {RED}, opacity = 0.5 }}");
    // The lamp fills a quarter of the floor's cosine-weighted sky.
    assert_close(
        under(&lamp, "path", "world = { sky = 0, ambient = 0 }\nlight = []"),
        vec3(0.25 * 0.75, 0.0, 0.0),
    );
}

#[test]
fn an_opacity_makes_vertex_alphas_blend() {
    let text = format!(
        "[[object]]\nmaterial = {{ {RED} }}\nopacity = 0.5\nmesh = {{ faces = [[0, 1, 2]], \
         vertices = [[-1, -1, 0], [2, -1, 0], [-1, 2, 0]], alphas = [[0], [1], [0.5]] }}"
    );
    for integrator in INTEGRATORS {
        assert_close(middle(&against_blue(integrator, &text)), vec3(0.25, 0.0, 0.75));
    }
}

#[test]
fn a_model_keeps_its_materials() {
    let folder = Folder::with(&[
        ("a.mtl", "newmtl lamp\nKd 0 0 0\nKs 0 0 0\nKe 1 0 0\n"),
        ("a.obj", "mtllib a.mtl\nusemtl lamp\nv -1 -1 0\nv 2 -1 0\nv -1 2 0\nf 1 2 3\n"),
        (
            "a.toml",
            "light = []\nworld.sky = [0, 0, 1]\ncamera = { from = [0, 0, 9], at = [0, 0, 0] }\nobject = [{ model = 'a.obj', opacity = 0.25 }]",
        ),
    ]);
    let mut scene = load(folder.path("a.toml")).unwrap().scene;
    scene.settings.size = Size::new(65, 65);
    assert_close(middle(&scene), vec3(0.25, 0.0, 0.75));
}

const BALLS: [(&str, &str); 3] =
    [("-1, 0, 0", "1, 0, 0"), ("0, 0, 0", "0.25, 0.5, 0"), ("1, 0, 0", "0, 0.125, 1")];

/// Three colored balls, as one array or as three objects, in place of `BALLS` in some `objects`.
fn balls(objects: &str, is_array: bool) -> Scene {
    let shape = match is_array {
        true => {
            format!("spheres = [{}]", BALLS.map(|(at, color)| format!("[{at}, 0.6, {color}]")).join(", "))
        }
        false => {
            let ball = |(at, color)| {
                format!("{{ sphere = {{ center = [{at}], radius = 0.6 }}, color = [{color}] }}")
            };
            format!("group = [{}]", BALLS.map(ball).join(", "))
        }
    };
    small(&format!("camera.from = [1, 2, 5]\nobject = [{{ {} }}]", objects.replace("BALLS", &shape)))
}

#[test]
fn the_colors_of_rows_match_those_of_objects() {
    for objects in [
        "BALLS",
        "BALLS, opacity = 0.5",
        "BALLS, material = 'gold'",
        "BALLS, material = { filter = 0.5, ior = 1 }",
        "BALLS, material = { transmit = 0.5, ior = 1 }",
        "BALLS, material = { checker = { size = 0.3 } }",
        "BALLS, material = { texture = { pattern = 'noise', size = 0.3 } }",
        "BALLS, placements = [[0, 0, 0], [0, 0, -2], [0, 0, -4], [0, 1, 0], [0, 1, -2], [0, 1, -4], [0, 2, 0], \
         [0, 2, -2], [0, 2, -4], [0, 3, 0], [0, 3, -2], [0, 3, -4]]",
        "difference = [{ BALLS }, { plane = { normal = [0, 0, -1] } }]",
    ] {
        for integrator in Integrator::ALL {
            let [array, each] = [true, false].map(|is_array| {
                let scene = balls(objects, is_array);
                Scene { settings: scene.settings.with_integrator(integrator), ..scene }
            });
            assert_alike(&sampled(array, 4), &sampled(each, 4));
        }
    }
    assert_eq!(balls("BALLS", true).materials.len(), 1);
}

#[test]
fn convert_keeps_opacities_and_colors() {
    let mut tinted = balls("BALLS", true);
    tinted.materials[0] = Material::matte(vec3(0.5, 0.25, 1.0));
    for scene in [
        tinted,
        balls("BALLS, material = { roughness = 0.5, opacity = 0.8 }, opacities = [[0.25], [1], [0.5]]", true),
        balls("BALLS, opacity = 0.5", false),
        balls(
            "cylinders = [[0, 0, 0, 1, 0, 0, 0.5]], open = true, color = 'teal', opacities = [[0.5]]",
            true,
        ),
        balls("triangles = [[0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0.5]]", true),
    ] {
        let text = NativeFiles::new(&scene, Notation::Toml, None).unwrap().scene;
        assert_alike(&scene, &native(&text));
    }
}

#[test]
fn a_heading_names_the_alpha_only_beside_a_color() {
    let colors_of = |table| {
        let folder = Folder::with(&[("a.toml", "object = [{ spheres = 'a.csv' }]"), ("a.csv", table)]);
        load(folder.path("a.toml")).unwrap().scene.objects[0].colors.as_deref().map(<[_]>::to_vec)
    };
    let expected = Some(vec![ItemColor::new(vec3(1.0, 0.0, 0.5), 0.25)]);
    assert_eq!(colors_of("opacity,x,y,z,radius,red,green,blue\n0.25,0,0,0,1,1,0,0.5\n"), expected);
    assert_eq!(colors_of("x,y,z,radius,r,g,b,a\n0,0,0,1,1,0,0.5,0.25\n"), expected);
    assert_eq!(colors_of("x,y,z,radius,alpha\n0,0,0,1,30\n"), None);
}

#[test]
fn invalid_opacities_and_colors_are_errors() {
    for (text, words) in [
        ("object = [{ sphere = {}, opacity = 2 }]", "0 to 1"),
        ("object = [{ spheres = [[0, 0, 0, 1, 1, 1, 1, 2]] }]", "an alpha must be from 0 to 1"),
        ("object = [{ spheres = [[0, 0, 0, 1]], opacities = [[1], [1]] }]", "one row for each"),
        ("object = [{ sphere = {}, opacities = [[1]] }]", "is only for `spheres`"),
        ("world.sky = '#ff000080'", "can have alpha"),
    ] {
        let error = load_text("a.toml", text).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
    let mut scene = stage();
    scene.objects.push(ball(dvec3(0.0, 0.0, 0.0), 1.0).with_colors([Color::ONE; 2]));
    assert!(scene.validate().is_err());
}

/// Every occlusion ray from the center crosses each shell once. A shell that is given twice counts once.
#[test]
fn ambient_light_is_multiplied_by_each_translucent_shell() {
    for (shells, repeats) in [(10, 1), (10, 2), (20, 1)] {
        let rows: Vec<_> = (0..shells * repeats).map(|index| [0, 0, 0, 5 + index % shells]).collect();
        let scene = native(&format!(
            "light = []
            camera = {{ from = [0, 1, 1], at = [0, 0, 0], fov = 1 }}
            render = {{ size = [8, 8], samples = 8 }}
            world = {{ ambient = 1, occlusion = 100 }}
            object = [{{ disk = {{}}, material = {{ color = 1, specular = 0 }} }}, {{ spheres = {rows:?}, opacity = 0.1 }}]"
        ));
        for color in colors(&draw(&scene).picture) {
            assert_near(color, Color::splat(0.9_f32.powi(shells)));
        }
    }
}

#[test]
fn rows_with_colors_win_a_tie_only_against_later_materials() {
    let rows = "{ triangles = [[-2, -2, 0, 2, -2, 0, 0, 2, 0, 1, 0, 0]] }";
    let plane = "{ plane = { normal = [0, 0, 1] }, color = 'blue' }";
    for (first, second, color) in [(rows, plane, Color::X), (plane, rows, Color::Z)] {
        let text = format!(
            "light = []\nworld.ambient = 1\ncamera = {{ from = [0, 0, 9], at = [0, 0, 0] }}\nobject = [{first}, {second}]"
        );
        assert_near(middle(&small(&text)), color);
    }
}
