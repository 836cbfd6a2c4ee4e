//! Reads tubes, arrows and cells.

use glam::DVec3;
use raykiln_modeling::{
    self as modeling, Arrow, ArrowStyle, Assembly, Cell, Rgba, TubePoint, TubeStyle, Tubes,
};
use raykiln_scene::Bounds;
use raykiln_spec::{self as spec, Positive, Rows, vector_or};

use super::required;
use crate::journal::Journal;
use crate::native::arrays::{alpha, color};
use crate::native::file::At;
use crate::native::table::{Columns, Field, each_row};
use crate::tokens::Result;

/// The default radius of tubes, as a fraction of the diagonal of their bounding box.
const TUBE_RADIUS: f64 = 0.005;

const RADII: Columns = Columns { widths: &[1], fields: &[Field::Radius], names: "one radius" };
const VECTORS: Columns = Columns { fields: &[Field::Vector], ..Columns::POINTS };
const COLORS: Columns = Columns {
    widths: &[3, 4],
    fields: &[Field::Color, Field::Alpha],
    names: "red, green, blue and optionally alpha",
};

pub fn tubes(given: &spec::Tubes, at: At, journal: &mut Journal) -> Result<Tubes> {
    at.reject(
        &[("radii", given.radius.is_some() && given.radii.is_some())],
        "cannot be combined with `radius`",
    )?;
    let centers = points(required(&given.points, "points", at)?, at.key("points"), journal)?;
    let bounds = centers.iter().fold(Bounds::EMPTY, |bounds, &min| bounds.union(Bounds { min, max: min }));
    let diagonal = bounds.min.distance(bounds.max);
    let radius = length(given.radius).unwrap_or(if diagonal > 0.0 { TUBE_RADIUS * diagonal } else { 1.0 });
    let mut points =
        Vec::from_iter(centers.into_iter().map(|center| TubePoint { center, radius, color: Rgba::ONE }));
    update(&mut points, given.radii.as_ref(), &RADII, at.key("radii"), journal, |point, row| {
        point.radius = row[0];
        if row[0] >= 0.0 { Ok(()) } else { Err(format!("the radius {} is negative", row[0])) }
    })?;
    update(&mut points, given.colors.as_ref(), &COLORS, at.key("colors"), journal, |point, row| {
        rgba(row).map(|color| point.color = color)
    })?;

    let counts = match &given.counts {
        Some(counts) => counts.iter().map(|count| count.0 as usize).collect(),
        None => vec![points.len()],
    };
    let total: usize = counts.iter().sum();
    at.reject(
        &[("counts", total != points.len())],
        &format!("adds up to {total}, but there are {} points", points.len()),
    )?;
    let mut rest = &points[..];
    let lines = Vec::from_iter(counts.into_iter().filter_map(|count| rest.split_off(..count)));
    let style = TubeStyle { closed: given.closed == Some(true), smooth: given.smooth == Some(true) };
    Tubes::new(&lines, style).map_err(|error| at.error(error))
}

pub fn arrows(given: &spec::Arrows, at: At, journal: &mut Journal) -> Result<Assembly> {
    let starts = points(required(&given.starts, "starts", at)?, at.key("starts"), journal)?;
    let mut arrows = Vec::from_iter(starts.into_iter().map(|start| Arrow {
        start,
        vector: DVec3::ZERO,
        color: Rgba::ONE,
    }));
    let scale = given.scale.map_or(1.0, |scale| scale.0);
    let vectors = required(&given.vectors, "vectors", at)?;
    update(&mut arrows, Some(vectors), &VECTORS, at.key("vectors"), journal, |arrow, row| {
        arrow.vector = DVec3::from_slice(row) * scale;
        Ok(())
    })?;
    update(&mut arrows, given.colors.as_ref(), &COLORS, at.key("colors"), journal, |arrow, row| {
        rgba(row).map(|color| arrow.color = color)
    })?;
    let style = ArrowStyle {
        radius: length(given.radius),
        head_radius: length(given.head_radius),
        head_length: length(given.head_length),
    };
    Ok(modeling::arrows(&arrows, style))
}

pub fn cell(given: &spec::Cell, at: At) -> Result<Assembly> {
    let cell = match (given.min, given.max, given.vectors, given.origin) {
        (Some(min), Some(max), None, None) => {
            let size = DVec3::from(max) - DVec3::from(min);
            Cell { origin: min.into(), vectors: DVec3::AXES.map(|axis| axis * size) }
        }
        (None, None, Some(vectors), origin) => {
            Cell { origin: vector_or(origin, DVec3::ZERO), vectors: vectors.0.map(DVec3::from) }
        }
        _ => {
            return Err(at.error("a cell needs either `min` and `max`, or `vectors` and optionally `origin`"));
        }
    };
    if cell.vectors == [DVec3::ZERO; 3] {
        return Err(at.error("this cell has no size"));
    }
    Ok(cell.edges(length(given.radius)))
}

fn length(given: Option<Positive>) -> Option<f64> {
    given.map(|length| length.0)
}

fn rgba(row: &[f64]) -> std::result::Result<Rgba, String> {
    Ok(color(&row[..3])?.extend(row.get(3).copied().map_or(Ok(1.0), alpha)?))
}

fn points(rows: &Rows, at: At, journal: &mut Journal) -> Result<Vec<DVec3>> {
    let mut points = Vec::new();
    each_row(rows, &Columns::POINTS, at, journal, |row| {
        points.push(DVec3::from_slice(row));
        modeling::Error::check_limit(points.len(), modeling::limits::POINTS, "points")
            .map_err(|it| it.to_string())
    })?;
    Ok(points)
}

/// Updates each item from its row of a table, if the table is given.
fn update<T>(
    items: &mut [T],
    rows: Option<&Rows>,
    columns: &Columns,
    at: At,
    journal: &mut Journal,
    apply: impl Fn(&mut T, &[f64]) -> std::result::Result<(), String>,
) -> Result<()> {
    let Some(rows) = rows else { return Ok(()) };
    let mut count = 0;
    each_row(rows, columns, at, journal, |row| {
        count += 1;
        items.get_mut(count - 1).map_or(Ok(()), |item| apply(item, row))
    })?;
    if count != items.len() {
        return Err(at.error(format_args!(
            "this needs one row for each of the {} points, but has {count}",
            items.len()
        )));
    }
    Ok(())
}
