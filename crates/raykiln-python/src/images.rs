//! Conversion between images and NumPy arrays of shape height x width x channels.

use std::io::{self, Cursor};
use std::path::PathBuf;

use numpy::ndarray::{ArrayView3, Axis};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use raykiln::{ImageFormat, Metadata, Output, Picture, Pixels, Shard, Size, TakeRows};

use crate::errors::from_output;

/// The approximate number of bytes that `save` copies from an array at a time.
const BAND_BYTES: usize = 4 << 20;

/// Moves an image's pixels into an array without copying them.
pub fn into_array(py: Python, image: Picture) -> PyResult<Bound<PyAny>> {
    let shape = [image.size.height as usize, image.size.width as usize, image.channels()];
    Ok(match image.pixels {
        Pixels::Bytes(bytes) => bytes.into_pyarray(py).reshape(shape)?.into_any(),
        Pixels::Shorts(shorts) => shorts.into_pyarray(py).reshape(shape)?.into_any(),
        Pixels::Floats(floats) => floats.into_pyarray(py).reshape(shape)?.into_any(),
    })
}

fn invalid_array() -> PyErr {
    PyValueError::new_err(
        "an image must be a uint8, uint16 or float32 array of shape height x width x 3 or 4",
    )
}

/// Returns the size of the image in an array of this shape, and whether the image has an alpha channel.
fn layout(shape: &[usize]) -> PyResult<(Size, bool)> {
    let [height, width, channels @ (3 | 4)] = *shape else { return Err(invalid_array()) };
    let size = Size::new(width.try_into()?, height.try_into()?);
    size.validate().map_err(|invalid| PyValueError::new_err(invalid.to_string()))?;
    Ok((size, channels == 4))
}

/// Copies an array's elements in row-major order, whatever its strides.
fn to_vec<T: Copy>(array: ArrayView3<T>) -> Vec<T> {
    array.as_slice().map_or_else(|| array.iter().copied().collect(), <[T]>::to_vec)
}

fn from_array(array: &Bound<PyAny>) -> PyResult<Picture> {
    let ((size, has_alpha), pixels) = match array.extract::<PyReadonlyArray3<u8>>() {
        Ok(bytes) => (layout(bytes.shape())?, Pixels::Bytes(to_vec(bytes.as_array()))),
        Err(_) if let Ok(shorts) = array.extract::<PyReadonlyArray3<u16>>() => {
            (layout(shorts.shape())?, Pixels::Shorts(to_vec(shorts.as_array())))
        }
        Err(_) => {
            let floats = array.extract::<PyReadonlyArray3<f32>>().map_err(|_| invalid_array())?;
            (layout(floats.shape())?, Pixels::Floats(to_vec(floats.as_array())))
        }
    };
    Ok(Picture::new(size, has_alpha, pixels))
}

/// Saves an array as an image file. Encoding runs without the GIL, so it must work on a copy of the pixels: a
/// few rows at a time for PNG and PPM, and the whole array for other formats.
#[pyfunction]
pub fn save(py: Python, array: &Bound<PyAny>, path: PathBuf) -> PyResult<()> {
    let format = ImageFormat::of(&path).map_err(from_output)?;
    if let Ok(bytes) = array.extract::<PyReadonlyArray3<u8>>()
        && let (size, has_alpha) = layout(bytes.shape())?
        && format.takes_rows()
        && (format.holds_alpha() || !has_alpha)
    {
        let shape = bytes.as_array().dim();
        let array = array.as_unbound();
        let result = py.detach(|| {
            let output = Output::check(&path)?;
            let feed = |take_rows: TakeRows| feed_rows(array, shape, take_rows);
            output
                .stage(|writer| format.encode_rows(size, has_alpha, Metadata::default(), writer, feed)?)?
                .commit()
        });
        return result.map_err(from_output);
    }
    let image = from_array(array)?;
    py.detach(|| raykiln::save(&image, path)).map_err(from_output)
}

/// Passes a uint8 array to an encoder in bands of rows, and holds the GIL only while it copies a band.
fn feed_rows(array: &Py<PyAny>, shape: (usize, usize, usize), take_rows: TakeRows) -> io::Result<()> {
    let (height, width, channels) = shape;
    let band_height = BAND_BYTES.div_ceil(width * channels);
    for top in (0..height).step_by(band_height) {
        let band = Python::attach(|py| {
            let bytes = array.bind(py).extract::<PyReadonlyArray3<u8>>().ok()?;
            let view = bytes.as_array();
            let rows = top..height.min(top + band_height);
            (view.dim() == shape).then(|| to_vec(view.slice_axis(Axis(0), rows.into())))
        });
        let band = band.ok_or_else(|| io::Error::other("the array was reshaped while it was being saved"))?;
        if take_rows(&band).is_break() {
            break;
        }
    }
    Ok(())
}

#[pyfunction]
pub fn encode_png(image: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    ImageFormat::Png.encode(&from_array(image)?, &mut file)?;
    Ok(file.into_inner())
}

pub fn shard((number, count): (u32, u32)) -> PyResult<Shard> {
    Shard::new(number, count)
        .ok_or_else(|| PyValueError::new_err("a shard must be (K, N), with K from 1 to N"))
}

/// Returns a mask of the pixels that belong to a shard.
#[pyfunction]
pub fn shard_mask(py: Python, size: (u32, u32), shard: (u32, u32)) -> PyResult<Bound<PyArray2<bool>>> {
    let (width, height) = size;
    let size = Size::new(width, height);
    let shard = self::shard(shard)?;
    let mask: Vec<_> =
        (0..height).flat_map(|y| (0..width).map(move |x| shard.has_pixel(size, x, y))).collect();
    mask.into_pyarray(py).reshape([height as usize, width as usize])
}
