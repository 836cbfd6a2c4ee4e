//! Reads isosurfaces and their 3D arrays.

use glam::{DAffine3, DMat3, DVec3};
use raykiln_modeling::{Error, Grid, Isosurface, limits};
use raykiln_scene::{Color, Encoding, Mesh};
use raykiln_spec::{self as spec, LevelSide, Rows, vector_or};

use super::required;
use crate::journal::Journal;
use crate::native::file::At;
use crate::npy;
use crate::tokens::Result;

const DEFAULT_RAMP: [Color; 3] =
    [Color::new(0.03, 0.1, 0.55), Color::splat(0.85), Color::new(0.55, 0.02, 0.02)];

/// The color of a vertex that has no value.
const MISSING_COLOR: Color = Color::splat(0.5);

pub fn isosurface(
    given: &spec::Isosurface,
    encoding: Encoding,
    at: At,
    journal: &mut Journal,
) -> Result<Mesh> {
    let is_periodic = given.cell.is_some();
    at.reject(&[("spacing", is_periodic && given.spacing.is_some())], "cannot be combined with `cell`")?;
    if given.values.is_none() {
        at.reject(&[("colors", given.colors.is_some()), ("range", given.range.is_some())], "needs `values`")?;
    }
    let shape = given.shape.map(|shape| shape.0.map(|length| length.0 as usize));
    let (shape, samples) = array(required(&given.field, "field", at)?, shape, at.key("field"), journal)?;
    let grid = Grid::new(&samples, shape, is_periodic).map_err(|error| at.key("field").error(error))?;

    let steps = match given.cell {
        Some(cell) => DMat3::from_cols_array_2d(
            &[0, 1, 2].map(|axis| (DVec3::from(cell.0[axis]) / shape[axis] as f64).into()),
        ),
        None => DMat3::from_diagonal(given.spacing.as_ref().map_or(DVec3::ONE, spec::Scale::get)),
    };
    let field_range = || extremes(samples.iter().copied());
    let level = given.level.map_or_else(|| field_range().iter().sum::<f64>() / 2.0, |level| level.0);
    let surface = Isosurface {
        grid,
        transform: DAffine3::from_mat3_translation(steps, vector_or(given.origin, DVec3::ZERO)),
        level,
        encloses_higher: given.inside.map_or(level >= 0.0, |side| side == LevelSide::Above),
        capped: given.capped == Some(true),
    };
    let mut mesh = surface.mesh().map_err(|error| at.error(error))?;
    if mesh.triangles.is_empty() {
        let [least, greatest] = field_range();
        let message =
            format!("there is no surface at the level {level}; the samples range from {least} to {greatest}");
        journal.warnings.push(at.key("level").error(message).into_warning());
    }

    if let Some(rows) = &given.values {
        let (_, values) = array(rows, Some(shape), at.key("values"), journal)?;
        let values = Grid::new(&values, shape, is_periodic).map_err(|error| at.key("values").error(error))?;
        mesh.colors = colors(given, &surface.sample(&values, &mesh.vertices), encoding, at)?;
    }
    Ok(mesh)
}

/// Reads an array from rows, from memory or from a file, and returns its shape and its numbers.
fn array(
    rows: &Rows,
    shape: Option<[usize; 3]>,
    at: At,
    journal: &mut Journal,
) -> Result<([usize; 3], Vec<f64>)> {
    let mut numbers = Vec::new();
    match rows {
        Rows::Inline(rows) => numbers.extend(rows.iter().flatten().map(|number| number.0)),
        Rows::File(name) if let Some(array) = journal.arrays.iter().find(|array| array.name == *name) => {
            let count = array.numbers.count();
            Error::check_limit(count, limits::SAMPLES, "samples").map_err(|error| at.error(error))?;
            numbers.reserve_exact(count);
            array
                .blocks()
                .try_for_each(|block| array.numbers.read(block, &mut numbers))
                .map_err(|cause| at.error(cause))?;
        }
        Rows::File(name) => {
            let bytes = journal.read(&at.file.beside(name)).map_err(|cause| at.error(cause))?;
            let (found, numbers) = npy::read(&bytes).map_err(|cause| bytes.error(cause))?;
            return match shape.filter(|&shape| shape != found) {
                Some(shape) => {
                    Err(at.error(format_args!("this array's shape is {found:?}, and not {shape:?}")))
                }
                None => Ok((found, numbers)),
            };
        }
    }
    Ok((shape.ok_or_else(|| at.error("rows of samples need a `shape`"))?, numbers))
}

/// The least and the greatest of the finite numbers.
fn extremes(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = numbers.filter(|number| number.is_finite());
    finite.fold([f64::NAN; 2], |[least, greatest], number| [least.min(number), greatest.max(number)])
}

/// Maps values to colors.
fn colors(
    given: &spec::Isosurface,
    values: &[Option<f64>],
    encoding: Encoding,
    at: At,
) -> Result<Vec<Color>> {
    let ramp = match &given.colors {
        Some(paints) => paints.iter().map(|paint| paint.linear(encoding)).collect(),
        None => DEFAULT_RAMP.to_vec(),
    };
    at.reject(&[("colors", ramp.len() < 2)], "needs two or more colors")?;
    at.reject(
        &[("colors", ramp.iter().any(|color| color.max_element() > 1.0))],
        "must be from 0 to 1 in each channel",
    )?;
    let [low, high] = match given.range {
        Some(range) => range.0.map(|end| end.0),
        None => extremes(values.iter().flatten().copied()),
    };
    let intervals = ramp.len() - 1;
    let color = |value: f64| {
        let fraction = (value - low) / (high - low);
        let position = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) * intervals as f64 };
        let index = (position as usize).min(intervals - 1);
        ramp[index].lerp(ramp[index + 1], (position - index as f64) as f32)
    };
    Ok(values.iter().map(|value| value.map_or(MISSING_COLOR, color)).collect())
}
