//! Normal maps with and without tangents, and the second set of texture coordinates.

use super::*;

/// The texel of the normal map.
const TEXEL: [u8; 4] = [173, 189, 230, 255];

/// The normal map's vector in a frame.
fn mapped(tangent: Color, bitangent: Color, normal: Color) -> Color {
    let [x, y, z, _] = TEXEL.map(|byte| f32::from(byte) / 127.5 - 1.0);
    (tangent * x + bitangent * y + normal * z).normalize()
}

fn normal_mapped(tangent: Option<[f32; 4]>) -> Model {
    let mut model = Model::new();
    model.image(&[TEXEL]);
    model.root["materials"][0] = lambertian();
    model.root["materials"][0]["normalTexture"] = json!({ "index": 0 });
    model.root["materials"][0]["doubleSided"] = true.into();
    model.attribute("NORMAL", &[[0., 0., 1.]; 4]);
    tangent.into_iter().for_each(|tangent| model.attribute("TANGENT", &[tangent; 4]));
    model
}

/// The shading normal that is seen from the side of `z`, which is 1 or -1. Each of three lights measures one cosine.
fn shading_normal(model: &mut Model, z: f32) -> Color {
    let mut scene = model.load().unwrap().scene;
    let target = dvec3(0.1, 0.3, 0.0);
    scene.camera = Camera::look_at(target + DVec3::Z * f64::from(5.0 * z), target, DVec3::Y, 1.0);
    (scene.settings.size, scene.settings.antialias) = (Size::new(9, 9), Antialias::Uniform(1));
    let to_lights = [Color::new(0.6, 0.0, 0.8 * z), Color::new(0.0, 0.6, 0.8 * z), Color::Z * z];
    let sun = |(to_light, color): (Color, Color)| {
        Light::new(Emitter::Distant { direction: -to_light.as_dvec3(), spread: 0.0 }, color)
    };
    (scene.lights, scene.world) =
        (to_lights.into_iter().zip(Color::AXES).map(sun).collect(), World::default());
    let cosines = model.agreed_middle(scene);
    Color::new((cosines.x - 0.8 * cosines.z) / 0.6, (cosines.y - 0.8 * cosines.z) / 0.6, cosines.z * z)
}

#[test]
fn a_normal_map_follows_the_tangents_or_else_the_texture_coordinates() {
    let frames = [
        (None, Color::X, Color::Y),
        (Some([0., 0., 0., 1.]), Color::X, Color::Y),
        (Some([1., 0., 0., 1.]), Color::X, Color::Y),
        (Some([0., 1., 0., 1.]), Color::Y, Color::NEG_X),
        (Some([0., 0.6, 0.8, -1.]), Color::Y, Color::X),
    ];
    for (given, tangent, bitangent) in frames {
        let (mut model, expected) = (normal_mapped(given), mapped(tangent, bitangent, Color::Z));
        assert_near(shading_normal(&mut model, 1.0), expected);
        assert_near(shading_normal(&mut model, -1.0), -expected);
    }
}

#[test]
fn tangents_are_mirrored_and_stretched_by_nodes_instances_and_skins() {
    let scale = json!([-3, 4, 1]);
    let nodes = [
        json!([{ "mesh": 0, "scale": scale }]),
        json!([{ "mesh": 0, "scale": scale }, { "mesh": 0, "translation": [50, 0, 0] }]),
        json!([{ "mesh": 0, "skin": 0 }, { "scale": scale }]),
    ];
    for nodes in nodes {
        let mut model = normal_mapped(Some([0.5_f32.sqrt(), 0.5_f32.sqrt(), 0., 1.]));
        // Enough triangles that instances stay shared.
        model.primitive()["indices"] = model
            .accessor(&Vec::from_iter([0., 1., 2., 3.].into_iter().chain([3.; 50]).map(|at| [at])))
            .into();
        model.attribute("JOINTS_0", &[[0.; 4]; 4]);
        model.attribute("WEIGHTS_0", &[[1., 0., 0., 0.]; 4]);
        (model.root["nodes"], model.root["skins"]) = (nodes, json!([{ "joints": [1] }]));
        let expected = mapped(Color::new(-0.6, 0.8, 0.0), Color::new(0.8, 0.6, 0.0), Color::Z);
        assert_near(shading_normal(&mut model, 1.0), expected);
    }
}

#[test]
fn a_morph_turns_tangents_and_keeps_their_handedness() {
    let mut model = normal_mapped(Some([1., 0., 0., -1.]));
    model.primitive()["targets"] = json!([{ "TANGENT": model.accessor(&[[-1., 1., 0.]; 4]) }]);
    model.root["meshes"][0]["weights"] = json!([1]);
    assert_near(shading_normal(&mut model, 1.0), mapped(Color::Y, Color::X, Color::Z));
}

#[test]
fn a_material_uses_two_sets_of_texture_coordinates() {
    let mut model = Model::new();
    model.root["materials"][0] = lambertian();
    model.paint(&[[0, 0, 0, 255], [255; 4]]);
    model.attribute("TEXCOORD_1", &[[1., 1.], [0., 1.], [1., 0.], [0., 0.]]);
    model.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0, 1]);
    model.root["materials"][0]["emissiveFactor"] = json!([0, 1, 0]);
    model.root["materials"][0]["emissiveTexture"] = json!({ "index": 0, "texCoord": 1 });
    assert_near(model.in_ambient_light(0.25), Color::new(0.75, 0.25, 0.0));

    model.root["materials"][0]["occlusionTexture"] = json!({ "index": 0, "texCoord": 2 });
    assert!(model.load().unwrap().warnings[0].message().contains("more than two sets"));
}

#[test]
fn a_mesh_keeps_only_the_attributes_that_its_material_uses() {
    let mut model = normal_mapped(Some([1., 0., 0., 1.]));
    model.attribute("TEXCOORD_1", &[[0.; 2]; 4]);
    model.root["materials"][0] = lambertian();
    let scene = model.load().unwrap().scene;
    assert!(matches!(&scene.objects[0].shape.members()[0].shape, Shape::Mesh(mesh) if !mesh.is_painted()));
}
