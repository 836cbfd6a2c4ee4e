//! A Graphics Gems IV scene.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Gems,
    ["scene.data", "unused"]
));
