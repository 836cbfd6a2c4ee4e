//! A point cloud or a list of atoms in XYZ text.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Xyz,
    ["model.xyz", "unused"]
));
