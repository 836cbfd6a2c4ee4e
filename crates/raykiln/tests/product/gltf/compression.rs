//! Draco and meshopt compression. The reference encoders made the data, from the square of [`Model`].

use super::*;

/// Positions with 14 bits, and colors as bytes: green on the left, and yellow on the right.
const DRACO: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/AREC/wAAAAAAAQAJAwAAAgECAgMAAQEBAQEAAwMBMAEQAwAkgkoEAAAAAP8/AAAAAIC/\
                     AACAvwAAAAAAAABADgEBAQACAwFAAQAKAAAAAAD/AAAA";

/// 65 bytes of positions with the exponential filter, and 19 bytes of triangles.
const MESHOPT: &str = "oAABPwAAAIB/gAEmAAAAAAABDAAAAIABCAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA4P/zAOD/8wAAAPPh8BAAdodWZ3ip\
                       hmWJaJgBaQAA";

const SQUARE: Bounds = Bounds { min: dvec3(-1.0, -1.0, 0.0), max: dvec3(1.0, 1.0, 0.0) };

/// A model that requires an extension, with `data` as buffer 1.
fn requiring(extension: &str, data: &str) -> Model {
    let mut model = Model::new();
    model.root["extensionsRequired"] = json!([extension]);
    model.root["buffers"] = json!([{ "uri": "a.bin" }, { "uri": format!("data:;base64,{data}") }]);
    model.root["accessors"] = json!([
        { "componentType": 5126, "count": 4, "type": "VEC3" },
        { "componentType": 5125, "count": 6, "type": "SCALAR" },
        { "componentType": 5121, "count": 4, "type": "VEC3", "normalized": true },
    ]);
    *model.primitive() = json!({ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 });
    model
}

fn draco(data: &str) -> Model {
    let mut model = requiring("KHR_draco_mesh_compression", data);
    model.root["bufferViews"] = json!([{}, { "buffer": 1, "byteLength": 108 }]);
    model.primitive()["attributes"]["COLOR_0"] = 2.into();
    model.primitive()["extensions"]["KHR_draco_mesh_compression"] =
        json!({ "bufferView": 1, "attributes": { "POSITION": 0, "COLOR_0": 1 } });
    model
}

fn meshopt(extension: &str, data: &str) -> Model {
    let mut model = requiring(extension, data);
    let fallback = json!({ "uri": "absent.bin", "extensions": { extension: { "fallback": true } } });
    model.root["buffers"].as_array_mut().unwrap().push(fallback);
    let positions = json!({
        "buffer": 1, "byteLength": 65, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL",
    });
    let triangles = json!({ "buffer": 1, "byteOffset": 65, "byteLength": 19, "byteStride": 4, "count": 6, "mode": "TRIANGLES" });
    let view = |compressed: Value| json!({ "buffer": 2, "extensions": { extension: compressed } });
    model.root["bufferViews"] = json!([{}, view(positions), view(triangles)]);
    (model.root["accessors"][0]["bufferView"], model.root["accessors"][1]["bufferView"]) =
        (1.into(), 2.into());
    model
}

#[test]
fn draco_gives_triangles_and_their_attributes() {
    let mut model = draco(DRACO);
    assert_eq!(model.bounds(), SQUARE);
    assert_near(model.seen_from(-0.5, 5.0), Color::new(0.25, 1.0, 0.0));
}

#[test]
fn meshopt_is_read_under_either_name_and_needs_no_fallback() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut model = meshopt(extension, MESHOPT);
        assert_eq!(model.bounds(), SQUARE);
        assert_eq!([-0.9, 0.9].map(|x| model.seen_from(x, 5.0)), [Color::ONE; 2]);
    }
}

#[test]
fn compressed_data_may_not_outgrow_what_the_file_declares_or_holds() {
    let mut model = draco(DRACO);
    model.root["accessors"][1]["count"] = 3.into();
    assert!(model.load().unwrap_err().message().contains("cannot decompress its Draco data"));

    let mut model = meshopt("KHR_meshopt_compression", MESHOPT);
    model.root["bufferViews"][1]["extensions"]["KHR_meshopt_compression"]["count"] = (1_u64 << 40).into();
    assert!(model.load().unwrap_err().message().contains("more data than the file can hold"));
}

#[test]
fn damaged_compressed_data_never_panics() {
    let damaged = |data: &'static str| {
        let places = (0..data.len()).flat_map(|at| [(at, "A"), (at, "/")]);
        places.map(move |(at, digit)| [&data[..at], digit, &data[at + 1..]].concat())
    };
    assert!(damaged(DRACO).filter(|data| draco(data).load().is_err()).count() > 10);
    let is_refused = |data: &String| meshopt("KHR_meshopt_compression", data).load().is_err();
    assert!(damaged(MESHOPT).filter(is_refused).count() > 10);
}
