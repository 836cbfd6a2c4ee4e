//! The path tracer's adaptive sampling and its denoiser.

use raykiln::glam::vec3;
use raykiln::*;

use crate::support::*;

/// A floor under a white sky. A black ball behind the camera hides part of the sky.
const SHADED_FLOOR: &str = "camera = { from = [0, 0, 1], at = [0, 0, 0], fov = 0.2 }
    render = { size = [70, 45], integrator = 'path' }
    world.sky = 1
    light = []
    object = [
        { box = { size = [99, 99, 1] }, translate = [0, 0, -0.5], material = { color = 0.5, specular = 0 } },
        { sphere = { center = [1.5, 1, 3], radius = 2 }, material = { color = 0, specular = 0 } },
    ]";

/// The ball hides (radius / distance)² of the irradiance, times the cosine of its angle from the normal.
const IRRADIANCE: f32 = 1.0 - (2.0 / 3.5) * (2.0 / 3.5) * (3.0 / 3.5);

const FLOOR_RADIANCE: f32 = 0.5 * IRRADIANCE;

const STILL_LIFE: &str = "render = { size = [150, 101], integrator = 'path' }
    object = [{ sphere = {}, material = { transmit = 0.9 } }, { torus = { radius = 1.5 }, color = 'red' }]";

fn with(text: &str, overrides: Overrides) -> Scene {
    let mut scene = native(text);
    scene.settings = overrides.apply(scene.settings);
    scene
}

fn denoised(samples: u32) -> Overrides {
    Overrides { samples: Some(samples), denoise: Some(true), ..Overrides::default() }
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len();
    (values.map(f64::from).sum::<f64>() / count as f64) as f32
}

/// The root mean square error of the floor in an sRGB image, and its relative bias.
fn floor_error(picture: &Picture) -> (f32, f32) {
    let (colors, encode) = (colors(picture), |light| Encoding::Srgb.encode(light));
    let errors = colors.iter().map(|color| (encode(color.y) - encode(FLOOR_RADIANCE)).powi(2));
    (mean(errors).sqrt(), mean(colors.iter().map(|color| color.y)) / FLOOR_RADIANCE - 1.0)
}

#[test]
fn adaptive_sampling_reaches_its_target_without_bias() {
    let mut fewer_rays = 0;
    for noise in [0.02, 0.008, 0.004] {
        let rendered = draw(&with(SHADED_FLOOR, Overrides { noise: Some(noise), ..Overrides::default() }));
        let (error, bias) = floor_error(&rendered.picture);
        assert!((noise / 4.0..noise).contains(&error) && bias.abs() < 0.004, "{noise}: {error} {bias}");
        assert!(rendered.rays.eye > fewer_rays);
        fewer_rays = rendered.rays.eye;
    }
}

#[test]
fn a_target_of_zero_takes_every_sample_up_to_any_limit() {
    for samples in [1, 3, 33, 100] {
        let uniform = Overrides { samples: Some(samples), ..Overrides::default() };
        let [a, b] =
            [uniform, Overrides { noise: Some(0.0), ..uniform }].map(|it| draw(&with(SHADED_FLOOR, it)));
        assert_eq!(a.rays.eye, b.rays.eye);
        assert_eq!(percent_off(&colors(&a.picture), &colors(&b.picture), 0.1), 0.0, "{samples}");
    }
}

#[test]
fn adaptive_sampling_keeps_the_limit_of_the_path_tracer() {
    let overrides =
        Overrides { integrator: Some(Integrator::Path), adaptive: Some(true), ..Overrides::default() };
    for keys in ["samples = 1", "samples = 1, integrator = 'path'", "oversample = 2", "seed = 1"] {
        let scene = with(&format!("render = {{ {keys} }}\nobject = []"), overrides);
        assert_eq!(scene.settings.antialias, Antialias::Adaptive(Settings::PATH_SAMPLES));
    }
}

#[test]
fn explain_lists_the_samples_that_an_adaptive_pixel_took() {
    let scene = with(SHADED_FLOOR, Overrides { noise: Some(0.01), ..Overrides::default() });
    let prepared = Prepared::new(&scene).unwrap();
    let explanation =
        prepared.explain(&scene.camera, &scene.settings, [35, 22], &Options::default()).unwrap();
    assert!((33..1024).contains(&explanation.samples.len()));
    // The first 16 samples are stratified, with one in each column of the pixel.
    let columns = explanation.samples[..16].iter().map(|sample| 1 << ((sample.at.x - 35.0) * 16.0) as u32);
    assert_eq!(columns.sum::<u32>(), 0xffff);
    assert_near(explanation.light, middle(&scene));
    assert_near(explanation.terms.sum(), explanation.light);
}

#[test]
fn the_denoiser_beats_eight_times_the_samples_on_an_even_floor() {
    let (error, bias) = floor_error(&draw(&with(SHADED_FLOOR, denoised(16))).picture);
    let plain = floor_error(&draw(&sampled(native(SHADED_FLOOR), 128)).picture).0;
    assert!(error < plain / 2.0 && bias.abs() < 0.01, "{error} {plain} {bias}");
    for samples in 1..=3 {
        let (error, bias) = floor_error(&draw(&with(SHADED_FLOOR, denoised(samples))).picture);
        assert!(error < 0.03 && bias.abs() < 0.05, "{samples}: {error} {bias}");
    }
}

#[test]
fn the_denoiser_keeps_a_fine_texture() {
    let text = SHADED_FLOOR.replace("color = 0.5", "color = 0.8, checker = { color = 0.2, size = 0.0002 }");
    let mut scene = with(&text, denoised(16));
    scene.settings.layers = [Pass::Albedo].into_iter().collect();
    let picture = draw(&scene).picture;
    let albedo = picture.layers[0].1.iter().step_by(3);
    assert!(albedo.clone().any(|&it| it < 0.25) && albedo.clone().any(|&it| it > 0.75));
    let colors = colors(&picture);
    let error =
        mean(colors.iter().zip(albedo).map(|(color, albedo)| (color.x / (IRRADIANCE * albedo) - 1.0).abs()));
    assert!(error < 0.02, "{error}");
}

#[test]
fn the_denoiser_keeps_a_silhouette_and_its_alpha() {
    let text = "camera = { from = [0, 0, 5], at = [0, 0, 0] }
        render = { size = [65, 65], integrator = 'path', transparent = true }
        world.sky = 1
        light = []
        object = [{ sphere = {}, material = { color = [0.8, 0.4, 0.2], specular = 0 } }]";
    let [plain, picture] = [sampled(native(text), 16), with(text, denoised(16))].map(|it| draw(&it).picture);
    for (x, y) in (0..65).flat_map(|y| (0..65).map(move |x| (x, y))) {
        let (alpha, color) = (picture.alpha(x, y).unwrap(), Color::from(picture.pixel(x, y).unwrap()));
        assert!((alpha - plain.alpha(x, y).unwrap()).abs() < 0.1, "{x},{y}");
        assert!((color * alpha).abs_diff_eq(vec3(0.8, 0.4, 0.2) * alpha, 0.1), "{x},{y}: {color} {alpha}");
    }
}

#[test]
fn threads_and_shards_do_not_change_an_adaptive_or_a_denoised_image() {
    let folder = Folder::with(&[("a.toml", STILL_LIFE)]);
    for (options, count) in [("--noise 0.02", 2), ("--samples 4 --denoise --size 330x200", 23)] {
        folder.run(&format!("render a.toml {options} --threads 3 -o whole.exr")).said();
        let parts = Vec::from_iter((1..=count).map(|number| {
            folder
                .run(&format!("render a.toml {options} --threads 1 --shard {number}/{count} -o {number}.exr"))
                .said();
            folder.path(&format!("{number}.exr"))
        }));
        assert!(merge(&parts).unwrap() == load_picture(folder.path("whole.exr")).unwrap(), "{options}");
    }
}

#[test]
fn the_denoiser_takes_an_image_of_any_size() {
    for (width, height) in [(1, 1), (1, 40), (17, 2), (300, 1)] {
        let scene = with(SHADED_FLOOR, Overrides { size: Some(Size::new(width, height)), ..denoised(8) });
        assert!(colors(&draw(&scene).picture).iter().all(|color| (0.0..0.51).contains(&color.x)));
    }
}

#[test]
fn denoising_needs_the_path_tracer() {
    let folder = Folder::with(&[("a.toml", &STILL_LIFE.replace("'path'", "'path', denoise = true"))]);
    folder.run("render a.toml --integrator whitted --samples 1").said();
    folder
        .run("render a.toml --integrator whitted --denoise")
        .assert_refused(1, "needs the `path` integrator");
    assert_fault(load_text("a.toml", "render.denoise = true"), (1, 18), "needs the `path` integrator");
}
