//! glTF import, tested against the specification.

mod compression;
mod materials;
mod tangents;

use std::fs;

use image::{Rgba, RgbaImage};
use raykiln::glam::{DMat4, DVec3, dvec3};
use raykiln::*;
use serde_json::{Value, json};

use crate::support::*;

/// Writes and loads a glTF with one green triangle, after applying `change` to its JSON.
fn gltf(change: impl FnOnce(&mut Value)) -> Result<Loaded, Diagnostic> {
    let mut root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "my%20maps/a%20b.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "my%20data.bin", "byteLength": 36 }],
    });
    change(&mut root);
    let folder = with_green_picture(&[("a.gltf", &root.to_string())], "my maps/a b.png");
    let corners = [-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    fs::write(folder.path("my data.bin"), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    load(folder.path("a.gltf"))
}

#[test]
fn a_gltf_may_have_escaped_names_and_an_empty_scene() {
    assert_green(gltf(|_| ()).unwrap());
    assert_green(gltf(|root| root["scenes"] = json!([{ "nodes": [0] }, {}])).unwrap());
    assert_green(gltf(|root| root["scenes"] = json!([{}, { "nodes": [0] }])).unwrap());
}

#[test]
fn a_gltf_that_requires_an_extension_is_rejected_by_its_name() {
    let fault = gltf(|root| root["extensionsRequired"] = json!(["KHR_texture_basisu"])).unwrap_err();
    assert!(fault.message().contains("KHR_texture_basisu"), "{fault}");
}

#[test]
fn a_gltf_places_meshes_and_its_camera_through_their_parents() {
    let Loaded { mut scene, .. } = gltf(|root| {
        root["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
        root["nodes"] = json!([
            { "translation": [10, 0, 0], "scale": [2, 2, 2], "children": [1, 2, 3] },
            { "mesh": 0, "translation": [0, 0, -1] },
            { "mesh": 0, "translation": [5, 0, 0] },
            { "camera": 0, "translation": [0, 0, 3] },
        ]);
    })
    .unwrap();
    assert_eq!(scene.camera.position, dvec3(10.0, 0.0, 6.0));
    (scene.settings.size, scene.settings.pass) = (Size::new(65, 65), Pass::Depth);
    assert_near(middle(&scene), Color::splat(8.0));
}

#[test]
fn a_gltf_follows_its_rules_for_alpha_unlit_colors_and_coordinate_sets() {
    let masked = gltf(|root| {
        root["materials"][0] =
            json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 0.2] } })
    });
    assert!(masked.unwrap_err().message().contains("no surfaces"));

    // The positions serve as colors, which are kept from 0 to 1: the corners are black, red and green.
    let unlit = gltf(|root| {
        root["materials"][0] = json!({ "extensions": { "KHR_materials_unlit": {} } });
        root["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(0);
    });
    let scene = unlit.unwrap().scene;
    let camera = Camera::look_at(dvec3(0.4, 0.1, 5.0), dvec3(0.4, 0.1, 0.0), DVec3::Y, 20.0);
    assert_near(middle(&Scene { camera, settings: stage().settings, ..scene }), Color::new(0.425, 0.55, 0.0));

    assert_green(
        gltf(|root| {
            root["meshes"][0]["primitives"][0]["attributes"] =
                json!({ "POSITION": 0, "TEXCOORD_0": 99, "TEXCOORD_1": 1 });
            root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
                json!({ "KHR_texture_transform": { "texCoord": 1 } });
        })
        .unwrap(),
    );
}

/// A white material with no specular reflection.
fn lambertian() -> Value {
    json!({
        "pbrMetallicRoughness": { "metallicFactor": 0 },
        "extensions": { "KHR_materials_specular": { "specularFactor": 0 } },
    })
}

/// A glTF builder. It starts with an unlit white square from -1 to 1 in the plane z = 0.
struct Model {
    root: Value,
    floats: Vec<f32>,
    folder: Folder,
}

impl Model {
    fn new() -> Self {
        let root = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {}, "mode": 5, "material": 0 }] }],
            "materials": [{ "extensions": { "KHR_materials_unlit": {} } }],
            "textures": [{ "source": 0, "sampler": 0 }],
            "samplers": [{}],
            "images": [{ "uri": "a.png" }],
            "accessors": [],
            "bufferViews": [{}],
            "buffers": [{ "uri": "a.bin" }],
        });
        let mut model = Self { root, floats: Vec::new(), folder: Folder::with(&[]) };
        model.attribute("POSITION", &[[-1., -1., 0.], [1., -1., 0.], [-1., 1., 0.], [1., 1., 0.]]);
        model
    }

    fn accessor<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let (offset, accessors) = (4 * self.floats.len(), self.root["accessors"].as_array_mut().unwrap());
        accessors.push(json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": elements.len(), "type": shape }));
        self.floats.extend(elements.as_flattened());
        accessors.len() - 1
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.root["meshes"][0]["primitives"][0]
    }

    fn attribute<const N: usize>(&mut self, name: &str, elements: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.accessor(elements).into();
    }

    /// Covers the square with a one-row image, which is texture 0.
    fn image(&mut self, pixels: &[[u8; 4]]) {
        RgbaImage::from_fn(pixels.len() as u32, 1, |x, _| Rgba(pixels[x as usize]))
            .save(self.folder.path("a.png"))
            .unwrap();
        self.attribute("TEXCOORD_0", &[[0., 1.], [1., 1.], [0., 0.], [1., 0.]]);
    }

    /// Makes such an image the base color.
    fn paint(&mut self, pixels: &[[u8; 4]]) {
        self.image(pixels);
        self.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    }

    fn load(&mut self) -> Result<Loaded, Diagnostic> {
        self.root["bufferViews"][0] = json!({ "buffer": 0, "byteLength": 4 * self.floats.len() });
        fs::write(
            self.folder.path("a.bin"),
            Vec::from_iter(self.floats.iter().flat_map(|it| it.to_le_bytes())),
        )
        .unwrap();
        fs::write(self.folder.path("a.gltf"), self.root.to_string()).unwrap();
        load(self.folder.path("a.gltf"))
    }

    /// The color seen from a point, looking along z toward the square, with each engine and after `convert`.
    /// The sky is blue.
    fn seen_from(&mut self, x: f64, z: f64) -> Color {
        let mut scene = self.load().unwrap().scene;
        scene.camera = Camera::look_at(dvec3(x, 0.3, z), dvec3(x, 0.3, 0.0), DVec3::Y, 1.0);
        (scene.settings.size, scene.settings.antialias) = (Size::new(9, 9), Antialias::Uniform(1));
        scene.world = World::plain(Color::Z, Color::ZERO);
        self.agreed_middle(scene)
    }

    /// As [`Model::seen_from`] the front, with white ambient light and no other.
    fn in_ambient_light(&mut self, x: f64) -> Color {
        let mut scene = self.load().unwrap().scene;
        scene.camera = Camera::look_at(dvec3(x, 0.3, 5.0), dvec3(x, 0.3, 0.0), DVec3::Y, 1.0);
        (scene.settings.size, scene.settings.antialias) = (Size::new(9, 9), Antialias::Uniform(1));
        (scene.world, scene.lights) = (World::plain(Color::Z, Color::ONE), Vec::new());
        self.agreed_middle(scene)
    }

    fn agreed_middle(&self, mut scene: Scene) -> Color {
        let color = middle(&scene);
        save_scene(&scene, self.folder.path("a.toml")).unwrap();
        assert_near(middle(&load(self.folder.path("a.toml")).unwrap().scene), color);
        scene.settings.engine = Engine::Raster;
        assert_near(middle(&scene), color);
        color
    }

    fn bounds(&mut self) -> Bounds {
        Survey::default().bounds_of_all(&self.load().unwrap().scene.objects)
    }
}

#[test]
fn a_face_is_single_sided_by_default() {
    let mut model = Model::new();
    assert_eq!([model.seen_from(0.0, 5.0), model.seen_from(0.0, -5.0)], [Color::ONE, Color::Z]);
    model.root["nodes"][0]["scale"] = json!([1, 1, -1]);
    assert_eq!([model.seen_from(0.0, 5.0), model.seen_from(0.0, -5.0)], [Color::Z, Color::ONE]);
    model.root["materials"][0]["doubleSided"] = true.into();
    assert_eq!(model.seen_from(0.0, 5.0), Color::ONE);
}

#[test]
fn faces_that_lie_back_to_back_each_show_their_own_side() {
    let mut model = Model::new();
    let turned = json!({ "mesh": 0, "rotation": [0, 1, 0, 0] });
    model.root["nodes"] = json!([{ "mesh": 0 }, turned]);
    assert_eq!([model.seen_from(0.1, 5.0), model.seen_from(0.1, -5.0)], [Color::ONE; 2]);

    let mut red = model.root["materials"][0].clone();
    red["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 0, 0, 1] });
    model.root["materials"].as_array_mut().unwrap().push(red);
    let mut mesh = model.root["meshes"][0].clone();
    mesh["primitives"][0]["material"] = 1.into();
    model.root["meshes"].as_array_mut().unwrap().push(mesh);
    model.root["nodes"][1]["mesh"] = 1.into();
    assert_eq!([model.seen_from(0.1, 5.0), model.seen_from(0.1, -5.0)], [Color::ONE, Color::X]);
}

#[test]
fn the_alphas_of_vertices_and_of_an_image_multiply() {
    let mut model = Model::new();
    model.attribute("COLOR_0", &[0., 1., 0., 1.].map(|alpha| [1., 0., 0., alpha]));
    assert_near(model.seen_from(-0.5, 5.0), Color::X);
    model.root["materials"][0]["alphaMode"] = "BLEND".into();
    assert_near(model.seen_from(-0.5, 5.0), Color::new(0.25, 0.0, 0.75));

    model.paint(&[[255, 255, 255, 204]]);
    model.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, 0.5]);
    assert_near(model.seen_from(0.5, 5.0), Color::new(0.3, 0.0, 0.7));
    (model.root["materials"][0]["alphaMode"], model.root["materials"][0]["alphaCutoff"]) =
        ("MASK".into(), 0.3.into());
    assert_eq!([0.48, 0.52].map(|x| model.seen_from(x, 5.0)), [Color::Z, Color::X]);
}

#[test]
fn a_nearest_filter_keeps_pixels_square() {
    let mut model = Model::new();
    model.paint(&[[0, 0, 0, 255], [255; 4]]);
    assert_near(model.seen_from(0.25, 5.0), Color::splat(0.75));
    model.root["samplers"][0]["magFilter"] = 9728.into();
    assert_near(model.seen_from(0.25, 5.0), Color::ONE);
}

#[test]
fn a_camera_keeps_its_aspect_ratio_and_clipping_planes() {
    let mut model = Model::new();
    model.root["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "translation": [0, 0, -2] }, { "camera": 0, "translation": [0, 0, 5] }]);
    for kind in ["perspective", "orthographic"] {
        for (near, far, depth) in [(4.9, 9.0, 5.0), (5.1, 7.1, 7.0), (5.1, 6.9, f32::INFINITY)] {
            let lens =
                json!({ "yfov": 0.2, "aspectRatio": 2, "xmag": 2, "ymag": 1, "znear": near, "zfar": far });
            model.root["cameras"] = json!([{ "type": kind, kind: lens }]);
            let mut scene = model.load().unwrap().scene;
            assert_eq!(scene.settings.size, Size::new(800, 400));
            (scene.settings.size, scene.settings.antialias) = (Size::new(18, 9), Antialias::Uniform(1));
            let is_white = model.agreed_middle(scene.clone()) == Color::ONE;
            scene.settings.pass = Pass::Depth;
            assert!(is_white == depth.is_finite() && (middle(&scene).x.recip() - depth.recip()).abs() < 1e-5);
        }
    }
}

#[test]
fn morphs_take_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut model = Model::new();
    let [lift, slide] = [[0., 0., 1.], [1., 0., 0.]].map(|step| model.accessor(&[step; 4]));
    model.primitive()["targets"] = json!([{ "POSITION": lift }, { "POSITION": slide }]);
    assert_eq!(model.bounds().center(), DVec3::ZERO);
    model.root["meshes"][0]["weights"] = json!([0.5, 2]);
    assert_eq!(model.bounds().center(), dvec3(2.0, 0.0, 0.5));
    model.root["nodes"][0]["weights"] = json!([-1, 0]);
    assert_eq!(model.bounds().center(), DVec3::NEG_Z);
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut model = Model::new();
    model.attribute("JOINTS_0", &[[0., 1., 0., 0.]; 4]);
    model.attribute("WEIGHTS_0", &[0., 0., 0.5, 0.5].map(|upper| [1. - upper, upper, 0., 0.]));
    let binds = [0.0, -1.0].map(|y| DMat4::from_translation(DVec3::Y * y).as_mat4().to_cols_array());
    model.root["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": model.accessor(&binds) }]);
    model.root["nodes"] = json!([
        { "mesh": 0, "skin": 0, "scale": [100, 100, 100] },
        { "translation": [10, 0, 0], "children": [2] },
        { "translation": [0, 5, 0] },
    ]);
    assert_eq!(model.bounds(), Bounds { min: dvec3(9.0, -1.0, 0.0), max: dvec3(11.0, 3.0, 0.0) });
}

#[test]
fn primitives_take_only_the_vertices_that_they_use_and_may_not_pass_the_limit() {
    let mut model = Model::new();
    model.attribute("POSITION", &Vec::from_iter((0..300_000).map(|at| [at as f32, (at % 2) as f32, 0.])));
    model.primitive()["indices"] = model.accessor(&[[70.], [71.], [72.]]).into();
    assert_eq!(model.bounds(), Bounds { min: dvec3(70.0, 0.0, 0.0), max: dvec3(72.0, 1.0, 0.0) });
    let Shape::Mesh(mesh) = model.load().unwrap().scene.objects[0].shape.members()[0].shape.clone() else {
        panic!()
    };
    assert_eq!(mesh.vertices.len(), 3);

    model.root["meshes"][0]["primitives"] = json!(vec![json!({ "attributes": { "POSITION": 1 } }); 1001]);
    assert!(model.load().unwrap_err().message().contains("than the limit"));
}

#[test]
fn a_room_is_seen_and_lit_through_its_near_walls() {
    let mut model = Model::new();
    let corners = (0..8).map(|at| [1, 2, 4].map(|bit| if at & bit == 0 { -1. } else { 1. }));
    model.attribute("POSITION", &Vec::from_iter(corners));
    let strip = [7, 6, 3, 2, 0, 6, 4, 7, 5, 3, 1, 0, 5, 4].map(|at: u8| [f32::from(at)]);
    model.primitive()["indices"] = model.accessor(&strip).into();
    model.root["materials"][0] = lambertian();
    model.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0, 1]);
    let mut scene = model.load().unwrap().scene;
    (scene.camera, scene.settings) =
        (Camera::default(), Settings { size: Size::new(9, 9), ..scene.settings });
    (scene.lights, scene.world) = (vec![Light::point(DVec3::Z * 9.0, Color::ONE)], World::default());
    assert!(middle(&scene).x > 0.99);
    scene.settings.pass = Pass::Depth;
    assert_near(middle(&scene), Color::splat(6.0));
}

#[test]
fn any_number_of_blended_layers_multiply_until_the_far_plane() {
    let mut model = Model::new();
    model.root["nodes"] = (0..30).map(|at| json!({ "mesh": 0, "translation": [0, 0, -at] })).collect();
    model.root["materials"][0]["alphaMode"] = "BLEND".into();
    model.root["materials"][0]["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 0, 0, 0.05] });
    let through = |layers| Color::X.lerp(Color::Z, 0.95_f32.powi(layers));
    assert_near(model.seen_from(0.1, 5.0), through(30));

    let mut scene = model.load().unwrap().scene;
    (scene.camera, scene.world) =
        (Camera { far: 8.5, ..Camera::default() }, World::plain(Color::Z, Color::ZERO));
    (scene.settings.size, scene.settings.antialias) = (Size::new(9, 9), Antialias::Uniform(1));
    assert_near(middle(&scene), through(4));
}

#[test]
fn a_gltf_may_write_integers_as_floats_and_name_a_webp_source() {
    assert_green(gltf(|root| root["accessors"][0]["count"] = json!(3.0)).unwrap());
    assert_green(
        gltf(|root| root["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]))
            .unwrap(),
    );
}

#[test]
fn an_ignored_extension_gets_a_warning_if_it_changes_the_image() {
    let used = json!(["KHR_materials_sheen", "KHR_xmp_json_ld"]);
    let warnings = gltf(|root| root["extensionsUsed"] = used).unwrap().warnings;
    assert_eq!(
        Vec::from_iter(warnings.iter().map(Diagnostic::message)),
        ["ignored the extension KHR_materials_sheen"]
    );
}

#[test]
fn a_transmissive_wall_tints_what_is_behind_it() {
    let mut model = Model::new();
    model.root["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 0.5, 1], "metallicFactor": 0, "roughnessFactor": 0 },
        "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } },
    });
    let mut scene = model.load().unwrap().scene;
    (scene.camera, scene.settings, scene.lights) = (stage().camera, stage().settings, Vec::new());
    scene.world = World::plain(Color::Z, Color::ZERO);
    assert_near(middle(&scene), Color::Z * (0.04 + 0.96 * 0.5));
}

#[test]
fn a_point_light_follows_the_inverse_square_law_at_any_intensity() {
    let mut model = Model::new();
    model.root["materials"][0] = lambertian();
    model.root["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 54_000 }] } });
    let light = json!({ "translation": [0, 0, 2], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    model.root["nodes"] = json!([{ "mesh": 0 }, light]);
    let mut scene = model.load().unwrap().scene;
    (scene.world, scene.settings) = (World::default(), stage().settings);
    for x in [0.0, 0.9] {
        scene.camera = Camera::look_at(dvec3(x, 0.0, 5.0), dvec3(x, 0.0, 0.0), DVec3::Y, 1.0);
        assert_near(middle(&scene), Color::splat((2.0 / x.hypot(2.0)).powi(3) as f32));
    }
}
