//! A native scene in TOML, and a table.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Native,
    ["scene.toml", "rows.csv"]
));
