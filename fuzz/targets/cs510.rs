//! A CS510 view, and its scene.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Cs510,
    ["lab.view", "lab.scene"]
));
