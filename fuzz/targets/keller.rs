//! A Keller scene, and a texture.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Keller,
    ["scene.phong", "texture.raw"]
));
