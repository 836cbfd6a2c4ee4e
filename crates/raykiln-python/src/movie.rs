//! Saves a Python iterator of images as an animation.

use std::io;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;
use raykiln::{ImageFormat, MovieFormat, Output, Picture};

use crate::errors::from_output;
use crate::images::from_array;

/// Encodes each image as it arrives. The iterator runs on the calling thread, and is first advanced after the
/// output has been checked.
#[pyfunction]
pub fn save_movie(py: Python, images: Py<PyIterator>, path: PathBuf, rate: f64) -> PyResult<()> {
    let is_png = ImageFormat::of(&path).is_ok_and(|format| format == ImageFormat::Png);
    let format = MovieFormat::of(&path).or(is_png.then_some(MovieFormat::Apng)).ok_or_else(|| {
        let expected = "an animation's extension must be `mp4`, `webm`, `gif`, `apng` or `png`";
        PyValueError::new_err(format!("{}: unsupported file format; {expected}", path.display()))
    })?;
    py.detach(|| {
        format.check(&path).map_err(from_output)?;
        let output = Output::check(&path).map_err(from_output)?;
        // The encoder and the output pass on only an error's text, so the exception is kept here.
        let mut exception = None;
        let staged = output.stage(|writer| {
            let frames = std::iter::from_fn(|| {
                let image = Python::attach(|py| next_image(images.bind(py))).transpose()?;
                Some(image.map_err(|error| io::Error::other(exception.insert(error).to_string())))
            });
            format.encode(frames, rate, writer).inspect_err(|error| {
                if error.kind() == io::ErrorKind::InvalidInput {
                    exception = Some(PyValueError::new_err(error.to_string()));
                }
            })
        });
        let staged = staged.map_err(|error| exception.unwrap_or_else(|| from_output(error)))?;
        Python::attach(|py| py.check_signals())?;
        staged.commit().map_err(from_output)
    })
}

fn next_image(images: &Bound<PyIterator>) -> PyResult<Option<Picture>> {
    images.py().check_signals()?;
    images.clone().next().map(|image| from_array(&image?)).transpose()
}
