//! Parses the cells of a table as numbers, with decimal points or decimal commas.

use raykiln_scene::limits;

use super::cells::{is_spreadsheet_error, number};
use super::layout::Table;
use crate::Diagnostic;
use crate::tokens::Result;

pub type Visit<'a> = &'a mut dyn FnMut(&[f64]) -> std::result::Result<(), String>;

/// Calls `visit` with the numbers of each row.
pub fn read(table: &Table, visit: Visit) -> Result<()> {
    let mut row = Vec::new();
    let mut is_empty = true;
    let mut has_commas = false;
    table.each_row(&mut |line, cells| {
        let mut read = |cell: &str| {
            let plain = fast_float2::parse(cell).ok();
            has_commas |= plain.is_none();
            let found =
                plain.or_else(|| number(cell)).filter(|value: &f64| value.abs() <= limits::COORDINATE);
            found.ok_or_else(|| bad_number(table, cell))
        };
        row.clear();
        match &table.named {
            None => cells.iter().try_for_each(|cell| read(cell).map(|number| row.push(number)))?,
            Some(named) => named.sources.iter().try_for_each(|source| {
                let number = source.column.map_or(Ok(1.0), |column| read(cells[column]));
                number.map(|number| row.push(number * source.factor))
            })?,
        }
        is_empty = false;
        visit(&row).map_err(|cause| table.error(line.trim(), cause))
    })?;
    if is_empty {
        return Err(table.file.error("the file has no rows"));
    }
    if has_commas || table.delimiter == b';' { reject_thousands(table) } else { Ok(()) }
}

#[cold]
pub fn bad_number(table: &Table, cell: &str) -> Diagnostic {
    let hint = match number(cell) {
        _ if cell.is_empty() => return table.error(cell, "this row has an empty cell"),
        _ if is_spreadsheet_error(cell) => ", which is a spreadsheet's error",
        Some(number) if number.is_finite() => ", which exceeds the limit",
        Some(_) => ", which is not a finite number",
        None if cell.contains('\u{2212}') => "; write the minus sign as `-`",
        None if cell.chars().all(|c| c.is_ascii_digit() || "+-.,' \u{a0}\u{202f}".contains(c)) => {
            "; save numbers without thousands separators"
        }
        None if table.named.is_none() => "; to skip a column, give the table a heading that names the others",
        None => "",
    };
    let shown: String = cell.chars().take(40).flat_map(char::escape_debug).collect();
    table.error(cell, format_args!("expected a number, found `{shown}`{hint}"))
}

/// Rejects a table in which a point or a comma may be a thousands separator: if both occur, or if some numbers
/// are whole and all the others look like `1,250`.
fn reject_thousands(table: &Table) -> Result<()> {
    let mut first_with = [None; 2];
    let mut has_whole = false;
    let mut is_decimal = false;
    table.each_row(&mut |_, cells| {
        let is_used = |column: &usize| {
            table
                .named
                .as_ref()
                .is_none_or(|named| named.sources.iter().any(|source| source.column == Some(*column)))
        };
        for cell in (0..cells.len()).filter(is_used).map(|column| cells[column]) {
            let digits = cell.trim_start_matches(['-', '+']);
            let Some((whole, rest)) = digits.split_once(['.', ',']) else {
                has_whole = true;
                is_decimal |= digits.len() > 3;
                continue;
            };
            is_decimal |= !(1..=3).contains(&whole.len()) || whole.starts_with('0') || rest.len() != 3;
            first_with[usize::from(cell.contains(','))].get_or_insert(cell);
        }
        Ok(())
    })?;
    let ambiguous = match first_with {
        [Some(point), Some(comma)] => Some(if table.delimiter == b';' { point } else { comma }),
        [point, comma] => point.or(comma).filter(|_| has_whole && !is_decimal),
    };
    let cause = "this number may have a thousands separator; save numbers without separators";
    ambiguous.map_or(Ok(()), |cell| Err(table.error(cell, cause)))
}
