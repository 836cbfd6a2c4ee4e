//! Hands Python's tables to the scene loader a block at a time, so that they are never copied whole.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use raykiln::{Array, Numbers};

/// An instance of `raykiln._arrays.Table`.
#[derive(Debug)]
struct Table {
    object: Py<PyAny>,
    rows: usize,
    width: usize,
}

/// The array that a scene calls `name`.
pub fn array(name: String, table: Bound<PyAny>) -> PyResult<Array> {
    let width = NonZeroUsize::try_from(table.getattr("width")?.extract::<usize>()?)?;
    let numbers = Arc::new(Table { rows: table.len()?, width: width.get(), object: table.unbind() });
    Ok(Array { name, width, numbers })
}

impl Numbers for Table {
    fn count(&self) -> usize {
        self.rows * self.width
    }

    fn read(&self, range: Range<usize>, buffer: &mut Vec<f64>) -> Result<(), String> {
        let mut read = |py: Python| -> PyResult<()> {
            let rows = (range.start / self.width, range.end / self.width);
            let block: PyReadonlyArray2<f64> = self.object.bind(py).call_method1("read", rows)?.extract()?;
            // The block is copied because other threads may write to it once the GIL is released.
            buffer.extend_from_slice(block.as_slice()?);
            Ok(())
        };
        // After Ctrl-C, the loader may outlive the interpreter.
        Python::try_attach(|py| read(py).map_err(|error| error.to_string()))
            .unwrap_or_else(|| Err("Python is exiting".into()))
    }
}
