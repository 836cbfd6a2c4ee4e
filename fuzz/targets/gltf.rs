//! A glTF or GLB model, and its buffer.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Gltf,
    ["model.gltf", "model.bin"]
));
