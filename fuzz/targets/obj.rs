//! An OBJ model, and its materials.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    bytes,
    raykiln::Format::Obj,
    ["model.obj", "model.mtl"]
));
