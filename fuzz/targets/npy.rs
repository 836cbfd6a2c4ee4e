//! A NumPy array, as the field and the values of an isosurface.
#![no_main]

const SCENE: &[u8] =
    b"[[object]]\nisosurface = { field = 'a.npy', values = 'a.npy', capped = true }\n=====\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| raykiln_fuzz::try_scene(
    &[SCENE, bytes].concat(),
    raykiln::Format::Native,
    ["scene.toml", "a.npy"]
));
