//! `world.environment`: its orientation, its defaults and its errors.

use std::f64::consts::{PI, TAU};
use std::fs;

use raykiln::glam::{DVec3, dvec3};
use raykiln::*;

use crate::support::*;

/// What a camera sees in one direction.
fn seen(scene: &Scene, direction: DVec3) -> Color {
    let mut scene = scene.clone();
    scene.camera = Camera::look_at(DVec3::ZERO, direction, direction.any_orthonormal_vector(), 1e-3);
    (scene.settings.size, scene.settings.antialias) = (Size::new(1, 1), Antialias::Uniform(1));
    middle(&scene)
}

/// The direction toward the scene's last light.
fn sun(lights: &[Light]) -> DVec3 {
    let Emitter::Distant { direction, .. } = lights.last().unwrap().emitter else {
        panic!("there is no sun")
    };
    -direction
}

/// A folder with a map in which red is the distance from the left edge, green that from the top, and blue is 5.
fn with_map() -> Folder {
    let folder = Folder::with(&[]);
    let texel = |x, y| image::Rgb([(x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 32.0, 5.0]);
    image::Rgb32FImage::from_fn(64, 32, texel).save(folder.path("map.exr")).unwrap();
    folder
}

fn load_in(folder: &Folder, text: &str) -> Scene {
    fs::write(folder.path("scene.toml"), text).unwrap();
    load(folder.path("scene.toml")).unwrap().scene
}

#[test]
fn a_map_is_oriented_as_in_other_renderers() {
    let folder = with_map();
    let y_up = load_in(&folder, "world.environment = 'map.exr'");
    let z_up = load_in(
        &folder,
        "camera.up = [0, 0, 1]\nworld.environment = { source = 'map.exr', rotation = 90, intensity = 2 }",
    );
    for direction in
        [dvec3(1.0, 0.3, 2.0), dvec3(-2.0, -1.0, 0.5), dvec3(0.4, 2.0, -1.0), dvec3(-1.0, 0.2, -1.0)]
    {
        let DVec3 { x, y, z } = direction.normalize();
        let mitsuba = dvec3((x.atan2(-z) / TAU).rem_euclid(1.0), y.acos() / PI, 5.0).as_vec3();
        let blender = dvec3(0.5 - y.atan2(x) / TAU, z.acos() / PI, 5.0).as_vec3();
        assert!(seen(&y_up, direction).abs_diff_eq(mitsuba, 1e-3), "{direction}");
        assert!(seen(&z_up, direction).abs_diff_eq(2.0 * blender, 2e-3), "{direction}");
    }
    assert!(seen(&y_up, DVec3::Y).y < 0.02, "the nadir bleeds into the zenith");
    assert_near(z_up.world.ambient, Color::new(1.0, 1.0, 10.0));
}

#[test]
fn a_map_can_be_radiance_hdr_or_bytes() {
    let folder = Folder::with(&[]);
    for signature in ["#?RADIANCE", "#?RGBE"] {
        let header = format!("{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        fs::write(folder.path("map.hdr"), [header.as_bytes(), &[160, 80, 40, 134]].concat()).unwrap();
        let scene = load_in(&folder, "world.environment = 'map.hdr'");
        assert_near(seen(&scene, DVec3::X), Color::new(40.0, 20.0, 10.0));

        fs::write(folder.path("map.hdr"), header).unwrap();
        assert_fault(load(folder.path("scene.toml")), (1, 21), "cannot read");
    }
    image::RgbImage::from_pixel(2, 1, image::Rgb([128; 3])).save(folder.path("map.png")).unwrap();
    let scene = load_in(&folder, "world.environment = 'map.png'");
    assert_near(seen(&scene, DVec3::X), Color::splat(0.2159));
    assert_near(scene.world.ambient, Color::splat(0.2159));
}

#[test]
fn an_environment_changes_the_defaults() {
    let studio = native("world.environment = 'studio'");
    assert!(studio.lights.is_empty());
    assert_eq!(studio.settings, Settings::default().with_integrator(Integrator::Path));
    let mut built = Scene { camera: studio.camera, ..Scene::default() };
    built.set_environment(&Surroundings::Studio.into());
    assert!(built == studio);

    let scene = native(
        "render.integrator = 'whitted'\nlight = [{ position = [0, 1, 0] }]\n\
         world = { environment = 'daylight', ambient = 0.5, dome = ['marble'] }",
    );
    assert_eq!(scene.settings, Settings::default());
    assert_eq!((scene.lights.len(), scene.world.ambient), (2, Color::splat(0.5)));
    assert!(scene.world.dome.len() == 2 && scene.world.dome[0].root.leaves()[0].image.is_some());
}

#[test]
fn the_sun_is_where_the_sky_is_brightest() {
    let toward = dvec3(0.75_f64.sqrt(), 0.5, 0.0);
    for (keys, expected) in [
        ("elevation = 30, azimuth = 90", toward),
        ("elevation = 30, azimuth = 60, rotation = 30", toward),
        ("elevation = 30, azimuth = 0, up = [0, 0, 1]", dvec3(0.0, -toward.x, 0.5)),
        ("sun = [-2, 2, 1], up = [0, 0, 1]", dvec3(-2.0, 2.0, 1.0) / 3.0),
    ] {
        let mut scene = native(&format!("world.environment = {{ source = 'daylight', {keys} }}"));
        assert!(sun(&scene.lights).abs_diff_eq(expected, 1e-9), "{keys}");
        scene.lights.clear();
        let (first, second) = expected.any_orthonormal_pair();
        for step in [first, -first, second, -second] {
            assert!(seen(&scene, expected).y > seen(&scene, expected + 0.2 * step).y, "{keys}");
        }
    }
}

#[test]
fn the_studio_and_the_default_sun_are_turned_to_the_camera() {
    for source in ["studio", "daylight"] {
        let [front, side] = ["[0, 1, 5]", "[-5, 1, 0]"].map(|from| {
            small(&format!(
                "render.integrator = 'whitted'\ncamera.from = {from}\nworld.environment = '{source}'\n\
                 object = [{{ sphere = {{}}, material.reflect = 0.5 }}]"
            ))
        });
        assert_alike(&front, &side);
    }
}

#[test]
fn the_sun_shines_in_every_frame() {
    let text = "world.environment = 'daylight'\nobject = [{ box = {}, keys = [{ frame = 9, scale = 2 }] }]";
    let loaded = load_text("a.toml", text).unwrap();
    assert_eq!(loaded.animation.unwrap().pose(5).unwrap().lights, loaded.scene.lights);
}

#[test]
fn an_environment_survives_conversion() {
    let folder = with_map();
    for source in ["map.exr", "daylight"] {
        let text = format!("world.environment = {{ source = '{source}', rotation = 20, intensity = 0.7 }}");
        let scene = load_in(&folder, &text);
        save_scene(&scene, folder.path("copy.toml")).unwrap();
        let copy = load(folder.path("copy.toml")).unwrap().scene;
        assert!(copy.world == scene.world && copy.settings == scene.settings);
        assert_eq!(copy.lights, scene.lights);
    }
}

#[test]
fn errors() {
    let load = |value: &str| load_text("a.toml", &format!("[world]\nenvironment = {value}"));
    assert_fault(load("'studo'"), (2, 15), "did you mean `studio`?");
    assert_fault(load("'absent.hdr'"), (2, 15), "cannot read");
    assert_fault(load("{ rotation = 1 }"), (2, 15), "`source`");
    assert_fault(load("'studio'\nsky = 1"), (3, 7), "hidden by `environment`");
    assert_fault(load("{ haze = 1, source = 'studio' }"), (2, 24), "only for \"daylight\"");
    assert_fault(load("{ elevation = -5, source = 'daylight' }"), (2, 29), "from 0 to 90");
    assert_fault(load("{ sun = [0, -1, 1], source = 'daylight' }"), (2, 23), "below the horizon");
    assert_fault(
        load("{ azimuth = 1, sun = [0, 1, 1], source = 'daylight' }"),
        (2, 27),
        "cannot be combined",
    );
}
