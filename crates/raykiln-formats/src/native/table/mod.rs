//! Rows of numbers: inline, in a text file beside the scene, or in memory.

pub mod cells;
mod heading;
mod layout;
pub mod numbers;

use raykiln_scene::limits;
use raykiln_spec::Rows;

pub use self::heading::{Field, Source};
pub use self::layout::Table;
use crate::journal::{Array, Journal};
use crate::native::file::At;
use crate::tokens::Result;

/// The required columns of a table.
pub struct Columns {
    /// The allowed lengths of a row, in increasing order. All rows must be equally long. If this is empty, each
    /// row may have any length from three up.
    pub widths: &'static [usize],
    /// The meaning of the columns, for matching a heading. Those beyond the smallest width are optional.
    pub fields: &'static [Field],
    /// A description of the columns, for messages.
    pub names: &'static str,
}

impl Columns {
    pub const POINTS: Self = Self { widths: &[3], fields: &[Field::Point], names: "x, y, z" };

    fn min_width(&self) -> usize {
        self.widths.first().copied().unwrap_or(3)
    }

    fn allows(&self, width: usize) -> bool {
        self.widths.contains(&width) || (self.widths.is_empty() && width >= 3)
    }
}

/// Calls `visit` with each row. An error from `visit` is reported at that row.
pub fn each_row(
    rows: &Rows,
    columns: &Columns,
    at: At,
    journal: &mut Journal,
    mut visit: impl FnMut(&[f64]) -> std::result::Result<(), String>,
) -> Result<()> {
    let mut width = None;
    let mut take = |row: &[f64]| match (row.len(), *width.get_or_insert(row.len())) {
        (found, first) if found != first && !columns.widths.is_empty() => {
            Err(format!("this row has {found} numbers, but the first has {first}"))
        }
        (found, _) if !columns.allows(found) => {
            Err(format!("expected a row of {}, found {found} numbers", columns.names))
        }
        _ => visit(row),
    };
    match rows {
        Rows::Inline(rows) => rows.iter().enumerate().try_for_each(|(index, row)| {
            take(&row.iter().map(|number| number.0).collect::<Vec<_>>())
                .map_err(|error| at.index(index).error(error))
        }),
        Rows::File(name) => {
            if let Some(array) = journal.arrays.iter().find(|array| array.name == *name) {
                return each_array_row(array, take).map_err(|error| at.error(error));
            }
            let bytes = journal.read(&at.file.beside(name)).map_err(|cause| at.error(cause))?;
            let file = bytes.decode();
            numbers::read(&Table::find(&file, columns, &mut journal.warnings)?, &mut take)
        }
    }
}

/// Calls `visit` with each row of an array in memory. An error names its row.
fn each_array_row(
    array @ Array { width, numbers, .. }: &Array,
    mut visit: impl FnMut(&[f64]) -> std::result::Result<(), String>,
) -> std::result::Result<(), String> {
    let mut block = Vec::new();
    for range in array.blocks() {
        let start = range.start;
        block.clear();
        numbers.read(range, &mut block)?;
        for (row, index) in block.chunks(width.get()).zip(start / *width..) {
            row.iter()
                .find(|number| number.is_nan() || number.abs() > limits::COORDINATE)
                .map_or_else(|| visit(row), |number| Err(format!("expected a finite number, found {number}")))
                .map_err(|error| format!("row {index}: {error}"))?;
        }
    }
    Ok(())
}
