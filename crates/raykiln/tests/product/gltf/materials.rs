//! The conversion of glTF's materials to principled ones.

use super::*;

const TEXELS: [[u8; 4]; 2] = [[10, 20, 30, 40], [255, 204, 153, 102]];

/// Converts a material whose texture 0 has these texels.
fn converted(material: Value, texels: &[[u8; 4]]) -> (Principled, Material) {
    let mut model = Model::new();
    model.image(texels);
    model.root["materials"][0] = material;
    let Loaded { mut scene, warnings, .. } = model.load().unwrap();
    assert_eq!(warnings, []);
    let material = scene.materials.remove(0);
    (material.principled().unwrap().clone(), material)
}

/// The green bytes of a parameter's image, and their encoding.
fn map(surface: &Principled, parameter: Parameter) -> (Vec<u8>, Encoding) {
    let (_, texture) = surface.maps.iter().find(|map| map.0 == parameter).unwrap();
    let texture = texture.root.leaves()[0].image.as_ref().unwrap();
    let Pixels::Bytes(bytes) = &texture.image.pixels else { panic!() };
    (bytes.iter().skip(1).step_by(3).copied().collect(), texture.encoding)
}

fn with_every_map() -> Value {
    let texture = json!({ "index": 0 });
    json!({
        "pbrMetallicRoughness": { "metallicFactor": 0.5, "roughnessFactor": 0.25, "metallicRoughnessTexture": texture },
        "extensions": {
            "KHR_materials_transmission": { "transmissionFactor": 0.75, "transmissionTexture": texture },
            "KHR_materials_specular": {
                "specularFactor": 0.5, "specularTexture": texture,
                "specularColorFactor": [1, 2, 3], "specularColorTexture": texture,
            },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 1, "clearcoatTexture": texture,
                "clearcoatRoughnessFactor": 0.5, "clearcoatRoughnessTexture": texture,
            },
        },
    })
}

fn numbers(it: &Principled) -> [f32; 6] {
    [it.metallic, it.roughness, it.transmission, it.specular, it.clearcoat, it.clearcoat_roughness]
}

#[test]
fn each_parameter_takes_its_own_channel() {
    use Parameter::*;
    let (surface, _) = converted(with_every_map(), &TEXELS);
    assert_eq!(numbers(&surface), [0.5, 0.25, 0.75, 0.5, 1.0, 0.5]);
    let channels = [
        (Metallic, 2),
        (Roughness, 1),
        (Transmission, 0),
        (Specular, 3),
        (Clearcoat, 0),
        (ClearcoatRoughness, 1),
    ];
    for (parameter, channel) in channels {
        assert_eq!(map(&surface, parameter), (TEXELS.map(|texel| texel[channel]).into(), Encoding::Linear));
    }
    assert_eq!(surface.specular_color, Color::new(1.0, 2.0, 3.0));
    assert_eq!(map(&surface, SpecularColor), (vec![20, 204], Encoding::Srgb));
}

#[test]
fn a_uniform_channel_becomes_a_factor() {
    let (surface, _) = converted(with_every_map(), &[TEXELS[1]; 2]);
    assert_eq!(numbers(&surface), [0.5 * 0.6, 0.25 * 0.8, 0.75, 0.5 * 0.4, 1.0, 0.5 * 0.8]);
    assert_eq!(surface.maps.len(), 1);
}

#[test]
fn only_a_volume_with_thickness_is_a_solid() {
    let glass = |thickness: f32| {
        let volume = json!({ "thicknessFactor": thickness, "attenuationColor": [1, 0.5, 0], "attenuationDistance": 2 });
        let extensions = json!({
            "KHR_materials_transmission": { "transmissionFactor": 1 },
            "KHR_materials_ior": { "ior": 1.33 },
            "KHR_materials_volume": volume,
        });
        let (surface, Material { interior, hidden, .. }) =
            converted(json!({ "extensions": extensions }), &TEXELS);
        (
            surface.is_thin,
            hidden.from_behind,
            interior.ior,
            interior.absorption.map(|it| (it.color, it.distance)),
        )
    };
    assert_eq!(glass(0.0), (true, true, 1.33, None));
    assert_eq!(glass(0.1), (false, false, 1.33, Some((Color::new(1.0, 0.5, 0.0), 2.0))));
}

#[test]
fn specular_glossiness_and_an_infinite_index_keep_their_reflectance() {
    let factors = json!({
        "specularFactor": [1, 0.5, 0.04], "glossinessFactor": 0.5, "specularGlossinessTexture": { "index": 0 },
    });
    let (surface, _) =
        converted(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": factors } }), &TEXELS);
    assert_near(surface.specular_color * 0.04, Color::new(1.0, 0.5, 0.04));
    assert_eq!((surface.metallic, surface.roughness), (0.0, 1.0));
    assert_eq!(map(&surface, Parameter::Roughness).0, [255 - 40 / 2, 255 - 102 / 2]);

    let (surface, material) =
        converted(json!({ "extensions": { "KHR_materials_ior": { "ior": 0 } } }), &TEXELS);
    assert_near(surface.specular_color * 0.04, Color::ONE);
    assert_eq!(material.interior.ior, 1.5);
}

#[test]
fn occlusion_dims_ambient_light_by_its_strength() {
    let mut model = Model::new();
    model.root["materials"][0] = lambertian();
    model.root["materials"][0]["occlusionTexture"] = json!({ "index": 0, "strength": 0.75 });
    for texels in [[[51, 0, 0, 255], [255; 4]], [[51, 0, 0, 255]; 2]] {
        model.image(&texels);
        assert_near(model.in_ambient_light(-0.5), Color::splat(1.0 - 0.75 * 0.8));
    }
}

#[test]
fn a_constant_alpha_blends_a_lit_surface_and_its_emission() {
    let mut model = Model::new();
    model.root["materials"][0] = lambertian();
    let material = &mut model.root["materials"][0];
    (material["alphaMode"], material["emissiveFactor"]) = ("BLEND".into(), json!([0, 0.5, 0]));
    material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0, 0.25]);
    material["extensions"]["KHR_materials_emissive_strength"] = json!({ "emissiveStrength": 4 });
    assert_near(model.in_ambient_light(0.1), Color::new(0.25, 0.5, 0.75));
}
