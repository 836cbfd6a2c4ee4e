//! The automatic radius of an array of points.

use numpy::ndarray::ArrayView2;
use numpy::{Element, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use raykiln::glam::DVec3;

/// Returns a radius for N x 3 points of `float32` or `float64`. The GIL is held, so they need not be copied.
#[pyfunction]
pub fn point_radius(points: &Bound<PyAny>) -> PyResult<f64> {
    match points.extract::<PyReadonlyArray2<f32>>() {
        Ok(points) => radius(points.as_array()),
        Err(_) => radius(points.extract::<PyReadonlyArray2<f64>>()?.as_array()),
    }
}

fn radius<T: Element + Copy + Into<f64>>(points: ArrayView2<T>) -> PyResult<f64> {
    let (count, 3) = points.dim() else { return Err(PyValueError::new_err("expected N x 3 points")) };
    Ok(raykiln::point_radius(count, &|row| DVec3::from([0, 1, 2].map(|axis| points[[row, axis]].into()))))
}
