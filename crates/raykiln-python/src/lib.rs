//! `raykiln._core`: the Python package's extension module. Its type stubs are in `python/raykiln/_core.pyi`.

mod colors;
mod errors;
mod images;
mod scene;
mod tables;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::colors::{named_color, srgb_to_linear};
    #[pymodule_export]
    use crate::images::{encode_png, save, shard_mask};
    #[pymodule_export]
    use crate::scene::AnimatedScene;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const TURNTABLE: u32 = raykiln::AnimatedScene::TURNTABLE;

    /// Runs the command-line program and returns its exit status.
    #[pyfunction]
    fn run(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| raykiln::cli::run(arguments))
    }
}
