//! Exposure, tone mapping, 16-bit images and layers.

use raykiln::glam::vec3;
use raykiln::*;

use crate::support::*;

const BALL: &str = "camera = { from = [0, 0, 5], at = [0, 0, 0] }
    render = { size = [65, 65], samples = 16 }
    object = [{ sphere = {}, material = { color = [0.8, 0.4, 0.2], specular = 0 } }]";

fn sky(color: Color, keys: &str) -> Scene {
    native(&format!("world.sky = {color}\nrender = {{ size = [40, 8], {keys} }}\nobject = []"))
}

fn render_with(scene: &Scene, options: &Options) -> Picture {
    Prepared::new(scene).unwrap().render(&scene.camera, &scene.settings, options).unwrap().picture
}

/// The first pixel of a 16-bit image.
fn deep_pixel(scene: &Scene) -> Color {
    let picture = render_with(scene, &Options { shorts: true, ..Options::default() });
    assert!(matches!(picture.pixels, Pixels::Shorts(_)));
    picture.pixel(0, 0).unwrap().into()
}

#[test]
fn each_stop_of_exposure_doubles_the_light() {
    let color = vec3(0.1, 0.2, 0.4);
    assert_near(middle(&sky(color, "exposure = 2")), 4.0 * color);
    assert_near(middle(&sky(color, "exposure = -1, gamma = 2")), 0.5 * color * color);
    assert_eq!(render(&sky(color, "exposure = 1")), render(&sky(2.0 * color, "exposure = 0")));
    let text = "render.exposure = 41";
    assert_fault(load_text("a.toml", text), (1, 19), "outside the limits");
}

#[test]
fn edges_that_exposure_reveals_are_antialiased() {
    let scene = |scale: f32| {
        native(&format!(
            "render = {{ size = [65, 65], exposure = {} }}\nworld = {{ sky = {}, ambient = 0 }}\nlight = []
            object = [{{ sphere = {{}}, material = {{ color = 0, emission = {} }} }}]",
            -scale.log2(),
            0.25 * scale,
            0.75 * scale
        ))
    };
    assert_eq!(render(&scene(1.0 / 1024.0)), render(&scene(1.0)));
}

#[test]
fn the_neutral_tone_map_follows_its_formula_and_spares_floats() {
    for (light, expected) in [
        (vec3(0.5, 0.3, 0.1), vec3(0.46, 0.26, 0.06)),
        (Color::splat(0.04), Color::splat(0.01)),
        (Color::ONE, Color::splat(0.869_091)),
        (vec3(4.0, 0.0, 0.0), vec3(0.983_448, 0.306_349, 0.306_349)),
    ] {
        let mut scene = sky(light / 4.0, "exposure = 2, tone_map = 'neutral', encoding = 'linear'");
        assert_near(deep_pixel(&scene), expected);
        assert_near(middle(&scene), light);
        scene.settings.encoding = Encoding::Srgb;
        let bytes = expected.map(|value| (255.0 * Encoding::Srgb.encode(value)).round() as u8 as f32 / 255.0);
        assert_near(render(&scene).unwrap().pixel(0, 0).unwrap().into(), bytes);
    }
}

#[test]
fn a_16_bit_png_holds_the_nearest_level() {
    let folder =
        Folder::with(&[("a.toml", "world.sky = [0.001, 0.5, 1]\nrender.size = [40, 8]\nobject = []")]);
    folder.run("render a.toml --bits 16").said();
    let image = image::open(folder.path("a.png")).unwrap();
    assert_eq!(image.as_rgb16().unwrap()[(39, 7)].0, [847, 48192, 65535]);
    for options in ["-o a.jpg", "-o a.exr", "--frames 1..2 -o a.gif", "--frames 1..2 -o a-#.tga"] {
        folder.run(&format!("render a.toml --bits 16 {options}")).assert_refused(1, "PNG");
    }
}

#[test]
fn albedo_and_normal_layers_are_antialiased_like_the_color() {
    for integrator in Integrator::ALL {
        let mut scene = native(BALL);
        scene.settings = Settings { transparent: true, ..scene.settings.with_integrator(integrator) };
        let plain = draw(&scene).picture;
        scene.settings.layers = Pass::ALL.into_iter().collect();
        let picture = draw(&scene).picture;
        assert_eq!(picture.pixels, plain.pixels);
        let layer = |pass| {
            let floats = &picture.layers.iter().find(|layer| layer.0 == pass).unwrap().1;
            colors(&Picture::new(picture.size, false, Pixels::Floats(floats.clone())))
        };
        let [albedo, depth, normal, id] = Pass::BUFFERS.map(layer);
        let center = 32 * 65 + 32;
        assert_near(albedo[center], vec3(0.8, 0.4, 0.2));
        assert!(normal[center].abs_diff_eq(Color::Z, 0.01));
        assert_near(depth[center], Color::splat(4.0));
        assert_eq!(id[center], vec3(1.0, 1.0, 0.0));
        let is_blended = |index: &usize| (0.2..0.8).contains(&normal[*index].length());
        assert!(
            (0..65 * 65).filter(is_blended).inspect(|&it| assert_ne!(albedo[it], albedo[center])).count()
                > 40
        );
    }
}

#[test]
fn layers_have_the_usual_channel_names_and_survive_shards() {
    let folder = Folder::with(&[("a.toml", BALL)]);
    let options = "render a.toml --transparent --pass normal,color,id,depth,albedo";
    folder.run(&format!("{options} -o whole.exr")).said();
    let bytes = std::fs::read(folder.path("whole.exr")).unwrap();
    for name in ["A", "R", "Z", "albedo.R", "albedo.B", "normal.X", "normal.Z", "id.R"] {
        let entry = format!("\0{name}\0\x02\0\0\0");
        assert!(bytes.windows(entry.len()).any(|window| window == entry.as_bytes()), "{name}");
    }
    for number in 1..=2 {
        folder.run(&format!("{options} --shard {number}/2 -o {number}.exr")).said();
    }
    let mut scene = native(BALL);
    (scene.settings.transparent, scene.settings.layers) = (true, Pass::ALL.into_iter().collect());
    assert!(merge(&[folder.path("1.exr"), folder.path("2.exr")]).unwrap() == draw(&scene).picture);
    folder.run("render a.toml --pass color,albedo").assert_refused(1, "only EXR");
    folder.run("render a.toml --pass normal,albedo -o a.exr").assert_refused(1, "must include `color`");
}

#[test]
fn resume_notices_each_option_of_the_film() {
    let folder = Folder::with(&[("a.toml", BALL)]);
    let skips = |options: &str| {
        folder
            .run(&format!("render a.toml --frames 1 --resume {options}"))
            .said()
            .contains("already rendered")
    };
    for options in [
        "-o #.png",
        "-o #.png --bits 16",
        "-o #.png --exposure -1",
        "-o #.png --tone-map neutral",
        "-o #.exr",
        "-o #.exr --pass color,depth",
    ] {
        assert!(!skips(options) && skips(options), "{options}");
    }
}

#[test]
fn the_keys_of_the_film_and_of_noise_survive_conversion() {
    let keys = "integrator = 'path', exposure = -1.5, tone_map = 'neutral', denoise = true, noise = 0.02";
    for sampling in ["samples = 99", "samples = 99, adaptive = false"] {
        let folder = Folder::with(&[("a.toml", &format!("render = {{ {keys}, {sampling} }}\nobject = []"))]);
        folder.run("convert a.toml -o b.toml").said();
        let [a, b] = ["a.toml", "b.toml"].map(|name| load(folder.path(name)).unwrap().scene.settings);
        assert_eq!(a, b);
    }
}
