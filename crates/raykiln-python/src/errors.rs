//! Our errors as Python's exceptions.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use raykiln::{Diagnostic, RenderError};

pyo3::import_exception!(raykiln._errors, SceneError);

pub fn from_diagnostic(fault: Diagnostic) -> PyErr {
    let (line, column) = fault.position().unzip();
    SceneError::new_err((
        fault.to_string(),
        fault.message().to_owned(),
        fault.file().to_owned(),
        line,
        column,
    ))
}

pub fn from_render(error: RenderError) -> PyErr {
    match error {
        RenderError::OutOfMemory(_) => PyMemoryError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}
