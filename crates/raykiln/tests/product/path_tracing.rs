//! The path tracer, against analytic answers.

use std::f32::consts::PI;
use std::sync::Arc;

use raykiln::glam::Vec3;
use raykiln::*;

use crate::support::*;

/// A path-traced scene with no default lights, in darkness unless the `text` sets a sky.
fn traced(text: &str) -> Scene {
    let lights = if text.contains("light =") { "" } else { "light = []" };
    let world = if text.contains("world") { "" } else { "world.sky = 0" };
    native(&format!(
        "render = {{ integrator = 'path', size = [8, 8], samples = 512 }}\n{lights}\n{world}\n{text}"
    ))
}

/// A close view of the origin on a white floor, with some other objects and keys.
fn floor(objects: &str, keys: &str) -> Scene {
    traced(&format!(
        "camera = {{ from = [0, 0.05, 0.05], at = [0, 0, 0], fov = 1 }}\n{keys}
        object = [{{ plane = {{}}, material = {{ color = 1, specular = 0 }} }}, {objects}]"
    ))
}

fn mean(scene: &Scene) -> f32 {
    let pixels = colors(&draw(scene).picture);
    pixels.iter().sum::<Color>().element_sum() / (3 * pixels.len()) as f32
}

#[track_caller]
fn assert_mean(scene: &Scene, expected: f32, tolerance: f32) {
    let actual = mean(scene);
    assert!((actual / expected - 1.0).abs() < tolerance, "{actual} is not {expected}");
}

const LAMP: &str = "material = { color = 0, specular = 0, emission = 10 }";

/// The form factor from a point to a square of half-side `reach` that faces it from a distance of 1.
fn square_form_factor(reach: f32) -> f32 {
    let ratio = reach / reach.hypot(1.0);
    4.0 / PI * ratio * ratio.atan()
}

#[test]
fn irradiance_under_a_sphere_is_its_squared_sine_times_the_cosine() {
    let expected = 10.0 * 0.25 / 5.0 * 2.0 / 5.0_f32.sqrt();
    assert_mean(
        &floor(&format!("{{ sphere = {{ center = [1, 2, 0], radius = 0.5 }}, {LAMP} }}"), ""),
        expected,
        3e-3,
    );
    // CSG and textures make the emitter approximate, so that it is sampled by its bounds.
    let cut =
        "intersection = [{ sphere = { center = [1, 2, 0], radius = 0.5 } }, { sphere = { radius = 9 } }]";
    assert_mean(&floor(&format!("{{ {cut}, {LAMP} }}"), ""), expected, 0.02);
    let glow = "material = { color = 0, specular = 0, emission = 20, glow = { pattern = 'noise', colors = [0.5, 0.5] } }";
    assert_mean(
        &floor(&format!("{{ sphere = {{ center = [1, 2, 0], radius = 0.5 }}, {glow} }}"), ""),
        expected,
        0.01,
    );
}

#[test]
fn irradiance_under_a_rectangle_is_its_form_factor() {
    for reach in [0.05, 0.5, 4.0] {
        let corners = format!("[[-{0}, 1, -{0}], [{0}, 1, -{0}], [{0}, 1, {0}], [-{0}, 1, {0}]]", reach);
        let mesh = format!("{{ mesh = {{ vertices = {corners}, faces = [[0, 1, 2], [0, 2, 3]] }}, {LAMP} }}");
        assert_mean(&floor(&mesh, ""), 10.0 * square_form_factor(reach), 5e-3);
        let slab =
            format!("{{ box = {{ center = [0, 1.01, 0], size = [{0}, 0.02, {0}] }}, {LAMP} }}", 2.0 * reach);
        assert_mean(&floor(&slab, ""), 10.0 * square_form_factor(reach), 0.02);
    }
}

#[test]
fn a_thousand_instanced_lights_add_up() {
    let place = |index: usize| Vec3::new((index % 40) as f32 - 19.7, 30.0, (index / 40) as f32 - 12.2);
    let spheres = Vec::from_iter((0..40).map(|index| format!("[{}, 0, 0, 0.05]", place(index).x)));
    let rows = Vec::from_iter((0..25).map(|row| format!("[0, 30, {}]", place(40 * row).z)));
    let lights =
        format!("{{ spheres = [{}], placements = [{}], {LAMP} }}", spheres.join(","), rows.join(","));
    let expected = (0..1000).map(|index| 10.0 * 0.0025 * 30.0 / place(index).length().powi(3)).sum();
    assert_mean(&floor(&lights, ""), expected, 0.01);
}

#[test]
fn irradiance_under_an_environment_map_with_a_sun_is_its_integral() {
    let (width, height) = (256, 128);
    let radiance = |index: usize| if index == 20 * width + 77 { 5000.0 } else { 0.1 };
    let texels = (0..width * height).flat_map(|index| [radiance(index); 3]).collect();
    let image =
        Arc::new(Image { size: Size::new(width as u32, height as u32), pixels: Pixels::Floats(texels) });
    let mut scene = floor("", "");
    scene.world.dome.push(ImageTexture::new(image, Encoding::Linear, Mapping::Spherical).into());
    let (sine, cosine) = (PI * 20.5 / height as f32).sin_cos();
    assert_mean(&scene, 0.1 + 4999.9 * (PI / height as f32).powi(2) * sine * cosine / PI, 0.01);
}

#[test]
fn white_objects_of_every_kind_vanish_under_a_uniform_sky() {
    let shapes = [
        "torus = {}",
        "difference = [{ box = {} }, { sphere = { radius = 0.65 } }]",
        "group = [{ cylinder = { radius = 0.3 } }, { sphere = { radius = 0.5 } }], scale = [1, 0.6, 1], placements = [[0, 0, 0], [0.9, 0.4, 0]]",
    ];
    let materials = [
        "color = 1, specular = 0",
        "color = 1, specular = 1, reflect = 0.5, diffuse = 1",
        "color = 1, transmit = 1",
        "color = 1, roughness = 0.4, clearcoat = 1",
        "color = 1, roughness = 0.8, metallic = 1",
        "color = 1, roughness = 0.3, transmission = 1",
        "color = 1, roughness = 0.2, fade = true, cutout = { pattern = 'noise' }",
    ];
    for (shape, material) in shapes.iter().flat_map(|shape| materials.map(|material| (shape, material))) {
        let scene = traced(&format!(
            "world.sky = 1\ncamera.fov = 25\nobject = [{{ {shape}, material = {{ {material} }} }}]"
        ));
        let radiance = mean(&scene);
        assert!((radiance - 1.0).abs() < 0.01, "{shape}, {material}: {radiance}");
    }
}

#[test]
fn a_glowing_enclosure_sums_a_geometric_series_up_to_the_depth() {
    let mut scene = traced(
        "camera = { from = [0, 0, 0.2], at = [0, 0, 0] }
        object = [{ sphere = {}, material = { color = 0.5, specular = 0, emission = 1 } }]",
    );
    assert_mean(&scene, 2.0, 0.01);
    scene.settings.depth = 1;
    assert_mean(&scene, 1.75, 0.01);
}

#[test]
fn lights_are_as_bright_as_under_the_whitted_integrator() {
    let glass = "{ box = { center = [0, 1, 0], size = [9, 0.1, 9] }, material = { color = [1, 0.5, 0.2], transmit = 1, fresnel = false, specular = 0 } }";
    let shadowless = "{ plane = { point = [0, 1, 0] }, material = { hidden = ['lights'] } }";
    let water =
        "{ sphere = { radius = 50 }, material = { transmit = 1, ior = 1, tint = 0.5, tint_distance = 20 } }";
    let lights = [
        "{ position = [1, 2, 0] }",
        "{ position = [1, 2, 0], radius = 0.8, falloff = [0, 0, 1] }",
        "{ position = [1, 2, 0], edges = [[3, 0, 0], [0, 0.5, 2]] }",
        "{ direction = [1, -2, 0], spread = 20 }",
        "{ position = [1, 2, 0], at = [0.3, 0, 0], angle = 10, softness = 1 }",
        "{ position = [0, 2, 0], at = [0, 0, 0], angle = 10, edges = [[4, 0, 0], [0, 0, 4]], shadow_rays = 16 }",
        "{ position = [0, 2, 1], fill = true }",
    ];
    for light in lights.into_iter().chain([&*lights.join(",")]) {
        for objects in ["", glass, shadowless, water] {
            let mut scene = floor(objects, &format!("light = [{light}]\nworld = {{ sky = 0, ambient = 0 }}"));
            scene.settings.depth = 0;
            let expected = mean(&Scene {
                settings: scene.settings.with_integrator(Integrator::Whitted),
                ..scene.clone()
            });
            assert_mean(&scene, expected, 0.01);
        }
    }
}

#[test]
fn a_surface_that_does_not_refract_dims_an_emitter_by_its_transmission() {
    let lamp = format!("{{ sphere = {{ center = [0, 2, 0], radius = 0.9 }}, {LAMP} }}");
    let veil = "{ plane = { point = [0, 0.5, 0] }, material = { color = 0, specular = 0, transmit = [0.5, 0.5, 0.5], ior = 1 } }";
    assert_mean(&floor(&format!("{lamp}, {veil}"), ""), 0.5 * 10.0 * 0.81 / 4.0, 0.01);
}

#[test]
fn a_mirror_makes_a_caustic_of_the_mirrored_emitter() {
    let lamp = format!("{{ sphere = {{ center = [0, 2, 0], radius = 0.5 }}, {LAMP} }}");
    let mirror = "{ plane = { point = [1, 0, 0], normal = [-1, 0, 0] }, material = { color = 0, specular = 0, reflect = 1 } }";
    assert_mean(&floor(&format!("{lamp}, {mirror}"), ""), 2.5 * (0.25 + 2.0 / 8.0_f32.powf(1.5)), 0.02);
}

#[test]
fn a_light_behind_rough_glass_is_counted_once() {
    let slab = |roughness: f32| {
        let slab = format!(
            "{{ box = {{ min = [-30, 1, -30], max = [30, 1.1, 30] }}, material = {{ preset = 'glass', roughness = {roughness} }} }}"
        );
        floor(&slab, "light = [{ direction = [0, -1, 0], spread = 10 }]")
    };
    // The slab also reflects about a sixth of the floor's own light back to it.
    let (smooth, rough) = (mean(&slab(0.0)), mean(&slab(0.15)));
    assert!((0.9..1.15).contains(&smooth) && (rough / smooth - 1.0).abs() < 0.1, "{smooth} {rough}");
}

#[test]
fn emitters_keep_their_power_when_transparent_shadowless_or_in_fog() {
    let lamp = |keys: &str| {
        format!(
            "{{ sphere = {{ center = [0, 2, 0], radius = 0.2 }}, material = {{ color = 0, specular = 0, emission = 10, {keys} }} }}"
        )
    };
    assert_mean(&floor(&lamp("transmit = [1, 1, 1], ior = 1"), ""), 0.2, 0.1);
    assert_mean(
        &floor(&lamp("hidden = ['lights'], glow = { pattern = 'noise', colors = [1, 1] }"), ""),
        0.1,
        0.01,
    );
    // The light travels 1.87 on average to the floor, and 0.07 from there to the camera.
    let foggy = floor(&lamp("reflect = 0"), "world = { sky = 0, fog = [{ color = 0, distance = 1 }] }");
    assert_mean(&foggy, 0.1 * (-1.935_f32).exp(), 0.02);
}

#[test]
fn a_transparent_background_shows_through_rough_glass() {
    let mut scene = traced(
        "world.environment = 'studio'\ncamera.fov = 10\nobject = [{ sphere = {}, material = { preset = 'glass', roughness = 0.2 } }]",
    );
    scene.settings.transparent = true;
    let alpha = draw(&scene).picture.alpha(4, 4).unwrap();
    assert!(alpha < 0.3, "{alpha}");
}

const STILL_LIFE: &str = "render = { size = [70, 40], samples = 8 }
    world.environment = 'studio'
    light = [{ position = [2, 4, 1], radius = 0.5 }]
    object = [
      { plane = {}, material = { checker = {} } },
      { sphere = { center = [-2, 1, 0] }, material = 'gold' },
      { sphere = { center = [0, 1, 0] }, material = { preset = 'glass', roughness = 0.2 } },
      { box = { center = [2, 1, 0] }, material = { emission = [4, 2, 1] } },
    ]";

#[test]
fn threads_and_shards_do_not_change_the_image() {
    let folder = Folder::with(&[("scene.toml", STILL_LIFE)]);
    for arguments in [
        "render scene.toml --threads 1 -o one.png",
        "render scene.toml --threads 5 -o five.png",
        "render scene.toml --shard 1/2 -o a.png",
        "render scene.toml --shard 2/2 -o b.png",
        "merge a.png b.png -o merged.png",
    ] {
        folder.run(arguments).said();
    }
    let [one, five, merged] =
        ["one.png", "five.png", "merged.png"].map(|name| read_picture(&folder.path(name)));
    assert!(one == five && one == merged);
}

#[test]
fn explain_replays_the_paths_of_a_pixel() {
    let scene = native(STILL_LIFE);
    let (prepared, picture) = (Prepared::new(&scene).unwrap(), draw(&scene).picture);
    for [x, y] in (0..14).map(|step| [5 * step, 14 + step]) {
        let found = prepared.explain(&scene.camera, &scene.settings, [x, y], &Options::default()).unwrap();
        let rendered = Vec3::from(picture.pixel(x, y).unwrap());
        assert!(
            found.terms.sum().abs_diff_eq(rendered, 1e-3),
            "{x},{y}: {} is not {rendered}",
            found.terms.sum()
        );
    }
}

#[test]
fn the_whitted_integrator_lights_a_principled_surface_as_the_path_tracer_does() {
    for material in [
        "roughness = 0.5",
        "roughness = 0.9, metallic = 1",
        "roughness = 0.3, clearcoat = 1, clearcoat_roughness = 0.2",
    ] {
        let scene = traced(&format!(
            "light = [{{ direction = [-1, -1, -2] }}]\nworld = {{ sky = 0, ambient = 0 }}
            object = [{{ sphere = {{}}, material = {{ {material} }} }}]"
        ));
        let whitted =
            Scene { settings: scene.settings.with_integrator(Integrator::Whitted), ..scene.clone() };
        assert_mean(&whitted, mean(&scene), 0.02);
    }
}
