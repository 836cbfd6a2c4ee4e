//! OBJ, STL, PLY and glTF. The suite in `cases/meshes` has more of the ways in which they are written.

use std::fs;

use image::{Rgb, RgbImage};
use raykiln::glam::{DVec3, dvec3};
use raykiln::*;
use serde_json::{Value, json};

use crate::support::*;

const TRIANGLE: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0.5 0.5\nusemtl m\nf 1/1 2/1 3/1\n";

fn with_green_picture(files: &[(&str, &str)], name: &str) -> Folder {
    let folder = Folder::with(files);
    fs::create_dir(folder.path("my maps")).unwrap();
    RgbImage::from_pixel(2, 2, Rgb([0, 255, 0])).save(folder.path(name)).unwrap();
    folder
}

#[track_caller]
fn assert_green(Loaded { mut scene, warnings, .. }: Loaded) {
    (scene.settings.size, scene.settings.antialias) = (Size::new(65, 49), Antialias::Uniform(1));
    let color = middle(&scene);
    assert!(warnings.is_empty() && color.y > 0.3 && color.x < 0.1, "{color} {warnings:?}");
}

/// Writes and loads a glTF of one green triangle, after a change to it.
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
fn texture_names_may_have_spaces_and_backslashes() {
    for name in ["my maps/a b.png", "my maps\\a b.png", ".\\my maps\\a b.png", "-s 2 2 1 my maps/A B.PNG"] {
        let (obj, mtl) = (format!("mtllib my library.mtl\n{TRIANGLE}"), format!("newmtl m\nmap_Kd {name}\n"));
        let folder = with_green_picture(&[("a.obj", &obj), ("my library.mtl", &mtl)], "my maps/a b.png");
        assert_green(load(folder.path("a.obj")).unwrap());
    }
}

#[test]
fn what_a_model_lacks_or_cannot_show_is_a_warning() {
    let obj = format!("mtllib gone.mtl a.mtl\n{TRIANGLE}p 1\nl 1 2 3\n");
    let outcome = Folder::with(&[("a.obj", &obj), ("a.mtl", "newmtl m\nmap_Kd gone.png")]).run("check a.obj");
    outcome.said();
    assert!(
        ["gone.mtl", "gone.png", "1 point and 2 lines"].iter().all(|it| outcome.stderr.contains(it)),
        "{outcome:?}"
    );
    Folder::with(&[("a.obj", "v 0 0 0\np 1")]).run("render a.obj").assert_refused(1, "no surfaces");
}

#[test]
fn a_ply_shows_its_vertex_colours() {
    let properties = ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue"];
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 3\n{}element face 1\nproperty list uchar int vertex_indices\n\
         end_header\n-1 -1 0 0 255 0\n1 -1 0 0 255 0\n0 1 0 0 255 0\n3 0 1 2\n",
        properties.map(|it| format!("property {it}\n")).concat()
    );
    assert_green(load_text("a.ply", &ply).unwrap());
}

#[test]
fn an_stl_stands_on_z_and_an_obj_on_y() {
    let stl = "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet\nendsolid";
    for (name, text, up) in [("a.stl", stl, DVec3::Z), ("a.obj", TRIANGLE, DVec3::Y)] {
        let camera = load_text(name, text).unwrap().scene.camera;
        assert!(camera.right.dot(up).abs() < 1e-9 && camera.up.normalize().dot(up) > 0.8, "{name}");
    }
}

#[test]
fn a_model_is_an_object_of_a_native_scene() {
    let (head, tail) =
        ("render = { size = [64, 48], samples = 1 }\n[[object]]\n", "\nrotate = [0, 20, 30]\ncolor = 'red'");
    let scene = format!("{head}model = 'a.obj'{tail}");
    let folder = Folder::with(&[("a.toml", &scene), ("a.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3")]);
    let expected = native(&format!("{head}triangle = [[0, 0, 0], [2, 0, 0], [0, 1, 0]]{tail}"));
    assert_alike(&load(folder.path("a.toml")).unwrap().scene, &expected);
}

#[test]
fn a_gltf_may_have_escaped_names_and_an_empty_scene() {
    assert_green(gltf(|_| ()).unwrap());
    assert_green(gltf(|root| root["scenes"] = json!([{ "nodes": [0] }, {}])).unwrap());
    assert_green(gltf(|root| root["scenes"] = json!([{}, { "nodes": [0] }])).unwrap());
}

#[test]
fn a_gltf_that_requires_an_extension_is_refused_by_its_name() {
    let fault = gltf(|root| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])).unwrap_err();
    assert!(fault.message().contains("KHR_draco_mesh_compression"), "{fault}");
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
fn a_ply_takes_the_texture_that_its_comment_names() {
    let ply = "ply\nformat ascii 1.0\ncomment TextureFile a b.png\nelement vertex 3\nproperty float x\nproperty float y\n\
        property float z\nelement face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
        end_header\n-1 -1 0\n1 -1 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0.5 1\n";
    assert_green(load(with_green_picture(&[("a.ply", ply)], "a b.png").path("a.ply")).unwrap());
}

#[test]
fn a_gltf_follows_its_rules_for_alpha_unlit_colours_and_coordinate_sets() {
    let masked = gltf(|root| {
        root["materials"][0] =
            json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 0.2] } })
    });
    assert!(masked.unwrap_err().message().contains("no surfaces"));

    // The positions serve as colours, and are half red at the middle of the right edge.
    let unlit = gltf(|root| {
        root["materials"][0] = json!({ "extensions": { "KHR_materials_unlit": {} } });
        root["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(0);
    });
    let scene = unlit.unwrap().scene;
    let camera = Camera::look_at(dvec3(0.4, 0.1, 5.0), dvec3(0.4, 0.1, 0.0), DVec3::Y, 20.0);
    assert_near(middle(&Scene { camera, settings: stage().settings, ..scene }), Color::new(0.4, 0.1, 0.0));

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

#[test]
fn an_mtl_may_mask_with_an_opaque_picture_and_glow_with_no_ke() {
    for mtl in ["newmtl m\nmap_Kd dark.png\nmap_d dark.png", "newmtl m\nKd 0 0 0\nKs 0\nmap_Ke dark.png"] {
        let folder = Folder::with(&[("a.obj", &format!("mtllib a.mtl\n{TRIANGLE}")), ("a.mtl", mtl)]);
        image::RgbaImage::from_pixel(2, 2, image::Rgba([0, 120, 0, 255]))
            .save(folder.path("dark.png"))
            .unwrap();
        let color =
            middle(&Scene { settings: stage().settings, ..load(folder.path("a.obj")).unwrap().scene });
        assert!(color.y > 0.05 && color.y > 3.0 * color.z, "{color}");
    }
}

#[test]
fn material_names_that_an_old_encoding_confuses_are_refused() {
    let folder = Folder::with(&[("a.obj", &format!("mtllib a.mtl\n{TRIANGLE}"))]);
    fs::write(folder.path("a.mtl"), b"newmtl m\xe9\nnewmtl m\xe8\n").unwrap();
    assert_fault(load(folder.path("a.obj")), (2, 8), "not UTF-8");
}

#[test]
fn a_plys_float_colours_may_run_to_255() {
    let ply = |green: &str| {
        let properties =
            ["x", "y", "z", "red", "green", "blue"].map(|it| format!("property float {it}\n")).concat();
        let vertices = ["-1 -1 0", "1 -1 0", "0 1 0"].map(|it| format!("{it} 0 {green} 0\n")).concat();
        let text = format!(
            "ply\nformat ascii 1.0\nelement vertex 3\n{properties}element face 1\nproperty list uchar int vertex_indices\nend_header\n{vertices}3 0 1 2\n"
        );
        middle(&Scene { settings: stage().settings, ..load_text("a.ply", &text).unwrap().scene })
    };
    assert_near(ply("102"), ply("0.4"));
}

#[test]
fn an_objs_first_mistake_is_the_one_reported() {
    assert_fault(load_text("a.obj", "v 0 0 0\nf 1 2 3\nv 1 1\nv 1 1 1"), (2, 5), "there is no vertex 2");
    assert_fault(load_text("a.obj", "v 0 0 0\nv 1 x 1\nf 1 2 3"), (2, 5), "found `x`");
}

#[test]
fn a_plys_list_has_a_whole_length() {
    let header =
        "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
    assert_fault(load_text("a.ply", &format!("{header}-3 0 1 2")), (6, 1), "the length of a list");
}

#[test]
fn a_gltfs_glossiness_sharpens_its_highlight() {
    let [dull, glossy] = [0, 1].map(|it| {
        let factors = json!({ "glossinessFactor": it, "specularFactor": [it, it, it] });
        let scene = gltf(|root| {
            root["materials"] = json!([{ "extensions": { "KHR_materials_pbrSpecularGlossiness": factors } }]);
            root["meshes"][0]["primitives"][0]["material"] = 0.into();
        });
        scene.unwrap().scene.materials[0]
    });
    assert!(
        dull.specular == Color::ZERO && glossy.specular.x > 0.5 && glossy.shininess > 100.0 * dull.shininess
    );
}
