//! `explain` and `compare`.

use std::fs;

use raykiln::glam::{Vec3, dvec3};
use raykiln::*;
use serde_json::Value;

use crate::support::*;

fn assert_whole(ray: &Ray) {
    for (kind, term) in [(RayKind::Reflected, ray.terms.reflected), (RayKind::Refracted, ray.terms.refracted)]
    {
        assert_near(
            ray.children.iter().filter(|child| child.kind == kind).map(|child| child.terms.sum()).sum(),
            term,
        );
    }
    // A binary file has no lines.
    let is_located =
        |hit: &Hit| hit.file.as_ref().is_some_and(|file| hit.line.is_some() || file.ends_with("housing.stl"));
    assert!(ray.hits.iter().all(is_located), "{:?}", ray.hits);
    ray.children.iter().for_each(assert_whole);
}

#[test]
fn the_terms_sum_to_the_rendered_pixel_in_every_example() {
    let mut random = fastrand::Rng::with_seed(1);
    let paths = [repository().join("examples"), cases().join("pov")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let scenes: Vec<_> = paths.filter_map(|entry| load(entry.unwrap().path()).ok()).collect();
    assert!(scenes.len() > 20);
    for Loaded { mut scene, files, .. } in scenes {
        (scene.settings.size, scene.settings.gamma) = (Size::new(48, 36), 1.0);
        // The terms are those of the radiance, before the film changes it.
        (scene.settings.exposure, scene.settings.denoise) = (0.0, false);
        let (prepared, picture, bytes) =
            (Prepared::new(&scene).unwrap(), draw(&scene).picture, render(&scene).unwrap());
        for _ in 0..6 {
            let [x, y] = [random.u32(..48), random.u32(..36)];
            let found =
                prepared.explain(&scene.camera, &scene.settings, [x, y], &Options::default()).unwrap();
            let rendered = Vec3::from(picture.pixel(x, y).unwrap());
            assert!(
                found.terms.sum().abs_diff_eq(rendered, 1e-3),
                "{files:?} at {x},{y}: {} is not {rendered}",
                found.terms.sum()
            );
            assert_eq!(found.bytes, bytes.pixel(x, y).unwrap().map(|it| (it * 255.0).round() as u8));
            found.samples.iter().for_each(|sample| assert_whole(&sample.ray));
        }
    }
}

#[test]
fn explain_reports_the_visibility_of_each_light() {
    let scene = small(
        "camera = { from = [0, 0, 5], at = [0, 0, 0] }\nworld = { sky = 0.5, ambient = 0.25 }
        light = [{ direction = [-3, 0, -4] }, { direction = [0, 0, 1] }, { direction = [1, 0, -1] },
                 { direction = [0, 1, -1] }, { position = [0, 0, 9], at = [9, 0, 9] }]
        object = [
          { plane = { normal = [0, 0, 1] }, material = { color = [1, 0.5, 0], diffuse = 1, specular = 0, reflect = 0.2 } },
          { sphere = { center = [-3, 0, 3] } },
          { sphere = { center = [0, -3, 3] }, material = { transmit = 0.5, fresnel = false } },
        ]",
    );
    let found = Prepared::new(&scene)
        .unwrap()
        .explain(&scene.camera, &scene.settings, [32, 32], &Options::default())
        .unwrap();
    let Ray { hits, terms, children, .. } = &found.samples[0].ray;
    use Visibility::*;
    assert_eq!(hits[0].lights, [Seen(Vec3::ONE), Behind, Blocked, Seen(Vec3::splat(0.25)), OutsideCone]);
    assert!(
        hits[0].line == Some(6)
            && hits[0].point.abs_diff_eq(dvec3(0.0, 0.0, 0.0), 1e-5)
            && hits[0].normal == Vec3::Z
    );
    let color = Vec3::new(1.0, 0.5, 0.0);
    assert_near(terms.ambient, color * 0.25);
    assert_near(terms.diffuse, color * (0.8 + 0.25 * 0.5_f32.sqrt()));
    assert_near(children[0].terms.air, Vec3::splat(0.1));
}

#[test]
fn the_command_prints_text_or_json() {
    let folder = Folder::with(&[("a.nff", &format!("{NFF_VIEW}s 0 0 0 1"))]);
    let text = folder.run("explain a.nff --pixel 20,15").said();
    assert!(
        ["hits a.nff:8", "light 1: visible", "diffuse", "refracted"].iter().all(|words| text.contains(words)),
        "{text}"
    );
    let json: Value =
        serde_json::from_str(&folder.run("explain a.nff --pixel 20,15 --samples 4 --json").said()).unwrap();
    assert_eq!(json["samples"][3]["ray"]["hits"][0]["line"], 8);
    folder.run("explain a.nff --pixel 40,0").assert_refused(1, "no pixel 40,0 in an image of 40x30");
    folder.run("explain a.nff --pixel 4").assert_refused(2, "a column and a row");
}

#[test]
fn compare_reports_errors_writes_a_heat_map_and_sets_the_exit_status() {
    let folder = Folder::with(&[("junk.png", "no picture")]);
    let mut picture = image::RgbImage::from_pixel(5, 2, [100; 3].into());
    picture.save(folder.path("a.png")).unwrap();
    picture.save(folder.path("same.ppm")).unwrap();
    (picture[(3, 1)].0[1], picture[(0, 0)].0[0]) = (130, 97);
    picture.save(folder.path("b.png")).unwrap();
    image::RgbImage::new(2, 5).save(folder.path("tall.png")).unwrap();

    let outcome = folder.run("compare a.png b.png --tolerance 3 -o heat.png");
    // 33 levels over 30 channels, and 10 log(255² / (909 / 30)).
    let expected = "largest error  30 of 255\nmean error     1.1000\nPSNR           33.32 dB\n\
        worst pixel    3,1: 100 100 100 against 100 130 100\nbeyond 3       1 of 10 pixels (10.000%)\n";
    assert_eq!((outcome.code, String::from_utf8(outcome.stdout).unwrap().as_str()), (Some(1), expected));
    let heat = image::open(folder.path("heat.png")).unwrap().into_rgb8();
    assert_eq!([heat[(3, 1)].0, heat[(0, 0)].0], [[255; 3], [25; 3]]);

    folder.run("compare a.png b.png --tolerance 30").said();
    assert!(folder.run("compare a.png same.ppm").said().contains("inf dB"));
    for (trouble, words) in [
        ("tall.png", "2x5"),
        ("junk.png", "junk.png"),
        ("absent.png", "absent.png"),
        ("b.png -o a.png", "already reads"),
    ] {
        folder.run(&format!("compare a.png {trouble}")).assert_refused(2, words);
    }
}

#[test]
fn compare_counts_alpha_and_ignores_the_color_of_transparent_pixels() {
    let clear = |bytes: [u8; 4]| Picture::new(Size::new(1, 1), true, Pixels::Bytes(bytes.into()));
    let largest = |a, b| Comparison::new(&clear(a), &clear(b)).unwrap().largest;
    assert_eq!([largest([9, 9, 9, 0], [200, 0, 0, 0]), largest([0, 0, 0, 255], [0, 0, 0, 55])], [0.0, 200.0]);
}
