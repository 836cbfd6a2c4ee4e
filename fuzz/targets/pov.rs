//! A POV-Ray scene, and an include.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Pov,
    ["scene.pov", "more.inc"]
));
