//! Principled and built-in materials in the native format.

use std::path::Path;
use std::sync::Arc;

use raykiln_formats::{Diagnostic, LoadOptions, Loaded, NativeFiles, Notation, reading, save_scene};
use raykiln_scene::*;

fn load(path: &Path, text: Option<&str>) -> Result<Loaded, Diagnostic> {
    reading::load(path, &LoadOptions { text, ..LoadOptions::default() }, |_, _| unreachable!())
}

fn parse(text: &str) -> Scene {
    load(Path::new("scene.toml"), Some(text)).unwrap().scene
}

/// The material of a sphere with these keys.
fn of_sphere(keys: &str) -> Material {
    let scene = parse(&format!("[[object]]\nsphere = {{}}\n{keys}"));
    scene.materials[scene.objects[0].material.get(0).unwrap().0 as usize].clone()
}

#[test]
fn roughness_makes_a_material_principled() {
    assert_eq!(of_sphere("material.roughness = 0.5"), Principled::new(Color::splat(0.7), 0.5).into());
    let material = of_sphere(
        "material = { color = [1, 0.5, 0], roughness = 0.1, metallic = 0.2, transmission = 0.3, thin = true, ior = 1.4, \
         specular = 0.4, specular_color = [2, 1, 1], clearcoat = 0.5, clearcoat_roughness = 0.6, emission = [40, 36, 30] }",
    );
    let expected = Principled {
        emission: Emission::boxed(Color::new(40.0, 36.0, 30.0)),
        metallic: 0.2,
        transmission: 0.3,
        is_thin: true,
        specular: 0.4,
        specular_color: Color::new(2.0, 1.0, 1.0),
        clearcoat: 0.5,
        clearcoat_roughness: 0.6,
        ..Principled::new(Color::new(1.0, 0.5, 0.0), 0.1)
    };
    assert_eq!(material, Material { interior: Interior::new(1.4), ..expected.into() });
}

#[test]
fn every_key_survives_writing() {
    let scene = parse(
        r#"
        [material]
        wine = { preset = "glass", tint = [1, 0.1, 0.2], tint_distance = 3, ior = 1.33, hidden = ["lights"] }
        leaf = { roughness = 0.7, thin = true, transmission = 0.3, cutout = "noise", fade = true, ior = 1 }
        lamp = { roughness = 1, emission = [40, 36, 30], glow = "marble", bump = "noise", specular = 0 }
        tiles = { preset = "plastic", checker = {}, texture = "wood", clearcoat = 1, clearcoat_roughness = 0.1 }
        mix.texture.blend.sum = [[0.5, { just = "wine" }], [0.5, { just = "tiles" }]]
        worn = { roughness = 0.9, metallic = 0, specular_color = [2, 1, 0.5], maps = {
          metallic = "noise", roughness = "wood", transmission = "marble", specular = "noise",
          specular_color = "wood", clearcoat = "marble", clearcoat_roughness = "noise", occlusion = "wood",
        } }
        "#,
    );
    assert_eq!(scene.materials[5].principled().unwrap().maps.len(), 8);
    for notation in [Notation::Toml, Notation::Json] {
        let text = NativeFiles::new(&scene, notation, None).unwrap().scene;
        assert_eq!(load(Path::new("scene"), Some(&text)).unwrap().scene.materials, scene.materials, "{text}");
    }
}

#[test]
fn a_map_of_numbers_is_linear_and_its_parameter_defaults_to_one() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("gray.ppm"), b"P6 1 1 255 \x80\x80\x80").unwrap();
    let text =
        "material.a = { roughness = 0.5, maps = { metallic = 'gray.ppm', specular_color = 'gray.ppm' } }";
    let path = folder.path().join("scene.toml");
    let scene = load(&path, Some(text)).unwrap().scene;
    let surface = scene.materials[0].principled().unwrap();
    let encoding = |index: usize| surface.maps[index].1.root.leaves()[0].image.as_ref().unwrap().encoding;
    assert_eq!((surface.metallic, encoding(0), encoding(1)), (1.0, Encoding::Linear, Encoding::Srgb));
    save_scene(&scene, &path).unwrap();
    assert_eq!(load(&path, None).unwrap().scene.materials, scene.materials);
}

#[test]
fn recolored_materials_share_their_maps_and_get_default_lengths() {
    let scene = parse(
        "[[object]]\nsphere.radius = 100\ncolor = 'red'\nopacity = 0.5\nmaterial = { preset = 'glass', tint = 0.5, texture = 'wood', \
         maps = { metallic = { pattern = 'noise', size = 2 }, roughness = 'noise' } }",
    );
    let [base, red] = [0, 1].map(|index| scene.materials[index].principled().unwrap());
    assert!(red.color == Color::X && Arc::ptr_eq(&base.maps[1].1.root, &red.maps[1].1.root));
    let sizes = [&red.textures[0], &red.maps[0].1, &red.maps[1].1].map(|texture| texture.transform.x_axis.x);
    assert_eq!(sizes, [100.0, 2.0, 100.0]);
    // The last material is the translucent copy.
    for material in &scene.materials[1..] {
        assert_eq!(material.interior.absorption.as_ref().unwrap().distance, 100.0);
    }
}

#[test]
fn built_in_materials_can_be_named_changed_and_hidden() {
    for (name, preset) in Preset::NAMED {
        assert_eq!(of_sphere(&format!("material = '{name}'")), preset.into());
    }
    let red = Material::from(Principled { color: Color::X, ..Preset::Plastic.into() });
    assert_eq!(of_sphere("material = 'plastic'\ncolor = 'red'"), red);
    assert_eq!(of_sphere("material = { preset = 'plastic', color = 'red' }"), red);
    let rough = Principled { roughness: 0.75, ..Preset::Gold.into() };
    assert_eq!(of_sphere("material = { preset = 'gold', roughness = 0.75 }"), rough.into());
    assert!(of_sphere("material = 'gold'\n[material.gold]\nreflect = 0.5").phong().is_some());
    let twice = parse("object = [{ sphere = {}, material = 'gold' }, { box = {}, material = 'gold' }]");
    assert_eq!(twice.materials.len(), 1);
}

#[test]
fn an_error_names_the_key_and_its_replacement() {
    for (material, words) in [
        ("{ roughness = 0.2, shininess = 9 }", "`shininess` is only for a Phong material"),
        ("{ preset = 'glass', transmit = 1 }", "`preset` makes this one principled; use `transmission`"),
        ("{ transmission = 1 }", "add a `roughness`, or use `transmit`"),
        ("{ maps.roughness = 'noise' }", "`maps` is only for a principled material"),
        ("{ roughness = 2 }", "from 0 to 1"),
        ("{ roughness = 0, metallic = 2 }", "`metallic` must be from 0 to 1"),
        ("{ roughness = 0, specular = 'red' }", "use `specular_color`"),
        ("{ preset = 'gold', tint = 'red' }", "without `transmission`"),
        ("{ roughness = 0, clearcoat_roughness = 1 }", "without `clearcoat`"),
        ("{ roughness = 0, texture.blend.just = 'a' }", "no effect with a `blend`"),
        ("{ preset = 'coper' }", "did you mean `copper`?"),
        ("{ preset = 'velvet' }", "expected one of gold, steel"),
        ("'golld'", "did you mean `gold`?"),
    ] {
        let text = format!("[[object]]\nsphere = {{}}\nmaterial = {material}");
        let error = load(Path::new("scene.toml"), Some(&text)).unwrap_err();
        assert!(error.message().contains(words) && error.position().unwrap().0 == 3, "{error}");
    }
}

#[test]
fn a_principled_lamp_lights_a_scene() {
    let warnings = |keys| {
        let text = format!(
            "light = []\nworld = {{ sky = 0, ambient = 0 }}\n[[object]]\nbox = {{}}\nmaterial = {keys}"
        );
        load(Path::new("scene.toml"), Some(&text)).unwrap().blank_warnings().len()
    };
    assert_eq!([warnings("{ roughness = 1 }"), warnings("{ roughness = 1, emission = 5 }")], [1, 0]);
}
