//! The native writer and reader are inverses, and the writer reports what the format cannot hold.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use raykiln_formats::{LoadOptions, NativeFiles, Notation, reading, save_scene};
use raykiln_scene::*;

const RICH: &str = r#"
camera = { from = [0, 0, 8], at = [0, 0, 0] }
light = []
material.base = { color = 0.5, checker = { color = 0.25, size = 2 }, texture = "wood", glow = "noise" }
material.top = { under = "base", transmit = 0.5, tint = [1, 0.5, 0], frost = 0.1, fade = true, hidden = ["eye"] }
material.mix.texture.blend.sum = [[0.5, { just = "base" }], [0.5, { just = "top" }]]
material.bumpy.bump = { strength = 2, relief.just.field.figure.grain = ["marble", 1] }
material.filter.texture = { dark_filters = true, pigment.warped = [["uv"], { just.filter = 0.1 }] }
define.ball.sphere = {}

[[object]]
material = "mix"
group = [{ group = [] }, { spheres = [] }, { use = "ball" }, { difference = [{ box = {} }, { torus = {} }] }]
clip = [{ union = [{ cone = {} }, { cylinder = {} }], remove = "outside" }]
"#;

fn load(path: &Path, text: Option<&str>) -> Scene {
    reading::load(path, &LoadOptions { text, ..LoadOptions::default() }, |_, _| unreachable!()).unwrap().scene
}

fn parse(text: &str) -> Scene {
    load(Path::new("scene"), Some(text))
}

fn text_of(scene: &Scene, notation: Notation) -> io::Result<String> {
    NativeFiles::new(scene, notation, Some("scene")).map(|files| files.scene)
}

fn textured(textures: Vec<Texture>) -> Scene {
    Scene { materials: vec![Phong { textures, ..Phong::default() }.into()], ..parse("version = 1") }
}

#[test]
fn both_notations_read_back_as_the_same_scene() {
    let scene = parse(RICH);
    for notation in [Notation::Toml, Notation::Json] {
        let text = text_of(&scene, notation).unwrap();
        let copy = parse(&text);
        assert_eq!(copy.materials, scene.materials, "{text}");
        assert!(copy.lights.is_empty());
        assert_eq!(text_of(&copy, notation).unwrap(), text);
    }
}

#[test]
fn a_strong_emission_is_not_mistaken_for_bytes() {
    let scene = parse("material.lamp.emission = [40, 36, 30]");
    assert_eq!(scene.materials[0].phong().unwrap().emitted(), Color::new(40.0, 36.0, 30.0));
    assert_eq!(parse(&text_of(&scene, Notation::Toml).unwrap()).materials, scene.materials);
}

#[test]
fn checkers_and_patterns_keep_their_short_forms() {
    let text = text_of(&parse(RICH), Notation::Toml).unwrap();
    assert!(text.contains("checker = { color = 0.25, size = 2 }\ntexture = { pattern = \"wood\""), "{text}");
}

#[test]
fn recolored_materials_share_their_graphs() {
    let scene = parse("[[object]]\nmaterial.texture = 'wood'\nspheres = [[0, 0, 0, 100, 1, 0, 0]]");
    let [base, red] = [0, 1].map(|index| &scene.materials[index].phong().unwrap().textures[0]);
    assert!(Arc::ptr_eq(&base.root, &red.root));
    assert_eq!([base.transform.x_axis.x, red.transform.x_axis.x], [100.0; 2]);
}

#[test]
fn a_float_image_survives_as_exr_under_any_name() {
    let pixels = Pixels::Floats(vec![40.0, 0.001, 0.5, 0.0, 1.5, 70_000.5]);
    let image = Arc::new(Image { size: Size::new(2, 1), pixels });
    let decal = ImageTexture::new(image, Encoding::Linear, Mapping::Planar);
    let fitted = ImageTexture { fit: Some(Fit::Tile), ..decal.clone() };
    let folder = tempfile::tempdir().unwrap();
    for (image, name) in [(decal, "a [b], {c}.toml"), (fitted, "é null.json")] {
        let scene = textured(vec![image.into()]);
        let path = folder.path().join(name);
        save_scene(&scene, &path).unwrap();
        assert_eq!(load(&path, None).materials, scene.materials);
    }
}

#[test]
fn what_the_format_cannot_hold_is_an_error() {
    let image = ImageTexture::new(Arc::new(Image::white()), Encoding::Linear, Mapping::Planar);
    let mut custom = parse("version = 1");
    custom.settings.transport.min_bounces += 1;
    for scene in [
        custom,
        textured(vec![Color::X.into(), Color::Y.into()]),
        textured(vec![ImageTexture { repeat: [2.0; 2].into(), ..image.clone() }.into()]),
        textured(vec![ImageTexture { fit: Some(Fit::Tile), gamma: 2.0, ..image }.into()]),
    ] {
        let error = text_of(&scene, Notation::Toml).unwrap_err().to_string();
        assert!(error.starts_with("the native format cannot hold"), "{error}");
    }
}

#[test]
fn a_large_group_is_streamed() {
    struct LargestWrite(usize);

    impl Write for LargestWrite {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.max(bytes.len());
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut scene = parse("[[object]]\nsphere = {}");
    scene.objects = vec![Object::new(Shape::Group(vec![scene.objects[0].clone(); 10_000]))];
    for notation in [Notation::Toml, Notation::Json] {
        let mut output = LargestWrite(0);
        NativeFiles::stream(&scene, notation, None, &mut output).unwrap();
        assert!(output.0 < 100_000);
        assert_eq!(parse(&text_of(&scene, notation).unwrap()).census().total(), 10_000);
    }
}
