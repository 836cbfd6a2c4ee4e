//! Rendering an image in shards and merging the parts.

use std::fs;

use raykiln::{Shard, Size};

use crate::support::*;

const SCENE: &str = "render.size = [150, 101]
    object = [{ sphere = {}, material = { transmit = 0.9, frost = 0.05 } }, { torus = { radius = 1.5 }, color = 'red' }]";

#[test]
fn a_merged_image_has_exactly_the_pixels_of_a_single_render() {
    let folder = Folder::with(&[("a.toml", SCENE)]);
    for (options, part, whole) in [
        ("--adaptive", "png", "png"),
        ("--transparent", "part", "tga"),
        ("--samples 2 --engine raster", "png", "ppm"),
        ("--bits 16 --transparent --exposure 1 --tone-map neutral", "png", "png"),
        ("--pass depth", "png", "png"),
        ("--transparent --samples 2", "exr", "exr"),
        ("--pass depth", "exr", "exr"),
    ] {
        folder.run(&format!("render a.toml {options} -o whole.{whole}")).said();
        for number in 1..=3 {
            folder
                .run(&format!(
                    "render a.toml {options} --shard {number}/3 --threads {number} -o {number}.{part}"
                ))
                .said();
        }
        folder.run(&format!("merge 2.{part} 3.{part} 1.{part} -o merged.{whole}")).said();
        let [whole, merged] =
            ["whole", "merged"].map(|name| image::open(folder.path(&format!("{name}.{whole}"))).unwrap());
        assert!(whole == merged, "{options}");
    }
}

#[test]
fn missing_duplicate_and_mismatched_parts_are_rejected() {
    let folder = Folder::with(&[("a.toml", SCENE), ("b.toml", &SCENE.replace("red", "tan"))]);
    for options in [
        "a.toml --shard 1/2 -o 1.png",
        "a.toml --shard 2/2 -o 2.png",
        "a.toml --shard 2/3 -o third.png",
        "b.toml --shard 2/2 -o scene.png",
        "a.toml --shard 2/2 --depth 1 -o option.png",
        "a.toml -o whole.png",
    ] {
        folder.run(&format!("render --samples 1 {options}")).said();
    }
    fs::copy(folder.path("2.png"), folder.path("copy.png")).unwrap();
    for (parts, words) in [
        ("1.png", "missing: 2/2"),
        ("1.png 2.png copy.png", "copy.png: duplicate of part 2/2, which is already given by 2.png"),
        ("1.png third.png", "one of 2"),
        ("1.png scene.png", "different images"),
        ("1.png option.png", "different images"),
        ("1.png whole.png", "not a part"),
    ] {
        folder.run(&format!("merge {parts} -o out.png")).assert_refused(1, words);
    }
    assert!(!folder.path("out.png").exists());
    assert!(folder.run("render a.toml --samples 1 --shard 1/9").said().starts_with("a.part-1-of-9.png"));
    folder.run("merge 1.png 2.png -o 1.png").assert_refused(1, "already reads");
    folder.run("render a.toml --shard 0/2").assert_refused(2, "K from 1 to N");
    folder.run("render a.toml --shard 1/2 -o a.jpg").assert_refused(1, "a part must be PNG or EXR");
}

#[test]
fn every_shard_has_its_share_of_any_region() {
    for (size, count) in [(Size::new(1920, 1080), 6), (Size::new(2048, 2048), 8), (Size::new(2048, 2048), 16)]
    {
        for shard in (1..=count).filter_map(|number| Shard::new(number, count)) {
            let squares = (0..32).flat_map(|y| (0..32).map(move |x| (32 * x, 32 * y)));
            let own = squares.filter(|&(x, y)| shard.has_pixel(size, x, y)).count() as f64;
            assert!((own * f64::from(count) / 1024.0 - 1.0).abs() < 0.12, "{shard} of {size} has {own}");
        }
    }
}
