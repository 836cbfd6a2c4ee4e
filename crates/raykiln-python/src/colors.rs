//! Color conversions for `raykiln._colors`.

use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use raykiln::Encoding;
use raykiln_spec::{BaseColor, CssColor};

/// Converts sRGB from 0 to 1 to linear RGB.
#[pyfunction]
pub fn srgb_to_linear<'py>(py: Python<'py>, colors: PyReadonlyArray2<f32>) -> Bound<'py, PyArray2<f32>> {
    colors.as_array().mapv(|value| Encoding::Srgb.decode(value)).into_pyarray(py)
}

/// Returns the sRGB values and the alpha of a CSS color.
#[pyfunction]
pub fn named_color(name: String) -> PyResult<[f32; 4]> {
    let color = CssColor::try_from(name).map_err(PyValueError::new_err)?;
    Ok(BaseColor::Css(color).rgba(Encoding::Linear).saturate().into())
}
