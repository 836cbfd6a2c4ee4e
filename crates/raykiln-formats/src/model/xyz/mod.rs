//! Reads XYZ text: a table with a row for each point, or chemistry's list of atoms.

mod atoms;
mod colors;
mod elements;

use std::sync::Arc;

use glam::DVec3;
use raykiln_scene::{Object, Sphere};

use self::colors::Extras;
use super::Model;
use super::dropped::has_non_finite;
use super::points::Cloud;
use crate::blocks::{self, Block};
use crate::format::extension;
use crate::input::{Input, PROBE_LENGTH};
use crate::native::table::{Columns, Field, Source, Table, cells, numbers};
use crate::text::Text;
use crate::tokens::Result;

/// Further columns may follow the position. Their meanings are found after the table's heading.
const COLUMNS: Columns =
    Columns { widths: &[3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16], ..Columns::POINTS };

/// The most columns after the position that may hold the color: an intensity, a normal and the color itself.
const MAX_EXTRAS: usize = 7;

pub fn read(input: Input, model: &mut Model) -> Result<Vec<Object>> {
    let start = input.start.decode_start(input.start.len().min(PROBE_LENGTH));
    if let Some(header) = atoms::Header::find(&start.text) {
        return Ok(vec![atoms::read(input, header, model)?]);
    }
    // CloudCompare marks its heading as a comment, with slashes. The replacement keeps every offset.
    let start = Text::new(Arc::clone(&start.path), start.text.replace("//", "# "));
    let table = Table::find(&start, &COLUMNS, &mut model.journal.warnings)?;
    let layout = Layout::find(&table)?;
    let parts = blocks::read(input, starts_line, |_| false, |block| layout.read(&table, &block))?;

    let (spheres, extras): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let extras = Extras { blocks: extras, width: layout.extras.len() };
    let mut warn = |message| model.journal.warnings.push(start.error(message).into_warning());
    let first =
        if layout.has_named_color { Some(0) } else { extras.find_color(&extension(&start.path), &mut warn) };
    let colors = first.map_or_default(|first| extras.colors(first));
    drop(extras);
    Ok(vec![Cloud { spheres: joined(spheres), colors }.into_object(model)])
}

/// Lets a block start at any line, but not within a CRLF.
fn starts_line(text: &str) -> bool {
    !text.starts_with('\n')
}

/// Concatenates lists, and frees each one as soon as it is copied.
fn joined<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
    lists.into_iter().for_each(|list| all.extend(list));
    all
}

/// The meanings of a table's columns.
struct Layout {
    /// The number of cells in each row.
    width: usize,
    position: Vec<Source>,
    radius: Option<Source>,
    /// The columns that hold the color, or that may hold it.
    extras: Vec<Source>,
    has_named_color: bool,
}

impl Layout {
    fn find(table: &Table) -> Result<Self> {
        let width = table.width;
        if let Some(position) = table.named_columns(Field::Point)? {
            let color = table.named_columns(Field::Color)?;
            let radius = table.named_columns(Field::Radius)?.map(|sources| sources[0]);
            return Ok(Self {
                width,
                position,
                radius,
                has_named_color: color.is_some(),
                extras: color.unwrap_or_default(),
            });
        }
        let width = width.max(table.first_column() + 3);
        let mut columns = (table.first_column()..width).map(Source::column);
        let position = columns.by_ref().take(3).collect();
        let extras = columns.take(MAX_EXTRAS).collect();
        Ok(Self { width, position, radius: None, extras, has_named_color: false })
    }

    /// Returns a block's points, and the numbers in their extra columns.
    fn read(&self, table: &Table, block: &Block) -> Result<(Vec<Sphere>, Vec<f32>)> {
        let rows = table.within(block);
        let mut spheres = Vec::new();
        let mut extras = Vec::new();
        rows.each_row(&mut |line, cells| {
            // A PTS file has the number of points before each of its scans.
            let is_count = matches!(cells, [cell] if cell.parse::<u64>().is_ok());
            if is_count || line.trim_start().starts_with("//") || table.is_heading(line) {
                return Ok(());
            }
            // Empty cells at the end of a row have been removed.
            let has_empty_cells = cells.len() < self.width && line.trim_end().ends_with([',', ';']);
            if cells.len() != self.width && !has_empty_cells {
                let cause =
                    format_args!("expected a point with {} columns, found {}", self.width, cells.len());
                return Err(rows.error(line.trim(), cause));
            }
            let read = |source: &Source| {
                let cell = source.column.and_then(|column| cells.get(column)).copied().unwrap_or_default();
                Ok(source.factor * number(cell).ok_or_else(|| numbers::bad_number(&rows, cell))?)
            };
            let center =
                DVec3::new(read(&self.position[0])?, read(&self.position[1])?, read(&self.position[2])?);
            spheres.push(Sphere { center, radius: self.radius.as_ref().map_or(Ok(0.0), read)? });
            for source in &self.extras {
                extras.push(read(source)? as f32);
            }
            Ok(())
        })?;
        Ok((spheres, extras))
    }
}

/// Parses a number, or any spelling of a missing one.
fn number(cell: &str) -> Option<f64> {
    let is_missing = || matches!(cell, "" | "NA") || (cell.len() < 12 && has_non_finite(cell));
    cells::number(cell).or_else(|| is_missing().then_some(f64::NAN))
}
