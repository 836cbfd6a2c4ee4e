//! Reads 3D arrays from NumPy's `.npy` files.

use raykiln_modeling::{Error, limits};

const MAGIC: &[u8] = b"\x93NUMPY";

/// Returns the shape of the array, and its numbers in C order.
pub fn read(bytes: &[u8]) -> Result<([usize; 3], Vec<f64>), String> {
    let (header, data) = split(bytes).ok_or("this is not a NumPy `.npy` file")?;
    let shape = shape(header).ok_or("the header has no valid shape")?;
    let shape: [usize; 3] =
        shape.try_into().map_err(|shape| format!("expected a 3D array, but its shape is {shape:?}"))?;
    let count = shape.into_iter().fold(1, usize::saturating_mul);
    Error::check_limit(count, limits::SAMPLES, "samples").map_err(|error| error.to_string())?;

    let dtype = value(header, "descr").and_then(|value| value.split(['\'', '"']).nth(1)).unwrap_or_default();
    let numbers = numbers(dtype, data, count).ok_or_else(|| {
        format!("the type `{dtype}` is not supported; save the array as float32 or float64")
    })?;
    if numbers.len() < count {
        return Err(format!("the file ends after {} of its {count} numbers", numbers.len()));
    }
    let is_fortran = value(header, "fortran_order").is_some_and(|value| value.starts_with("True"));
    Ok((shape, if is_fortran { in_c_order(&numbers, shape) } else { numbers }))
}

/// Separates the header, which is a Python dict, from the data.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// The rest of the header, from the start of a key's value.
fn value<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(key)?.1.split_once(':')?.1.trim_start())
}

fn shape(header: &str) -> Option<Vec<usize>> {
    let lengths = value(header, "shape")?.strip_prefix('(')?.split_once(')')?.0.split(',');
    lengths.map(str::trim).filter(|length| !length.is_empty()).map(|length| length.parse().ok()).collect()
}

/// Decodes up to `count` numbers. Returns `None` for an unsupported type.
fn numbers(dtype: &str, data: &[u8], count: usize) -> Option<Vec<f64>> {
    let (order, kind) = dtype.split_at_checked(1)?;
    macro_rules! decoded {
        ($number:ty) => {{
            let decode = if order == ">" { <$number>::from_be_bytes } else { <$number>::from_le_bytes };
            data.as_chunks().0.iter().take(count).map(|&bytes| decode(bytes) as f64).collect()
        }};
    }
    Some(match kind {
        "f4" => decoded!(f32),
        "f8" => decoded!(f64),
        "i1" => decoded!(i8),
        "i2" => decoded!(i16),
        "i4" => decoded!(i32),
        "i8" => decoded!(i64),
        "u1" | "b1" => decoded!(u8),
        "u2" => decoded!(u16),
        "u4" => decoded!(u32),
        "u8" => decoded!(u64),
        _ => return None,
    })
}

/// Reorders an array whose first index varies fastest.
fn in_c_order(numbers: &[f64], [x, y, z]: [usize; 3]) -> Vec<f64> {
    let number = |index: usize| numbers[index / z / y + x * (index / z % y + y * (index % z))];
    (0..numbers.len()).map(number).collect()
}
