//! Rows of numbers, inline or in a text file beside the scene.

use std::fmt::Display;
use std::path::PathBuf;

use crate::Diagnostic;
use crate::native::file::At;
use crate::native::spec::Rows;
use crate::text::Bytes;
use crate::tokens::{Result, Syntax, Tokens};

/// What a table's rows must look like.
pub struct Columns {
    /// The numbers that a row may hold, the same in all. Empty allows any three or more.
    pub widths: &'static [usize],
    /// For messages.
    pub names: &'static str,
}

impl Columns {
    pub const POINTS: Self = Self { widths: &[3], names: "x, y, z" };
}

/// Calls `visit` with each row, and reports at that row any fault that it returns.
pub fn each_row(
    rows: &Rows,
    columns: &Columns,
    at: At,
    paths: &mut Vec<PathBuf>,
    mut visit: impl FnMut(&[f64]) -> std::result::Result<(), String>,
) -> Result<()> {
    let mut width = None;
    let mut take = |row: &[f64]| match (row.len(), *width.get_or_insert(row.len())) {
        (3.., _) if columns.widths.is_empty() => visit(row),
        (found, first) if found != first && !columns.widths.is_empty() => {
            Err(format!("this row has {found} numbers, but the first has {first}"))
        }
        (found, _) if !columns.widths.contains(&found) => {
            Err(format!("expected a row of {}, found {found} numbers", columns.names))
        }
        _ => visit(row),
    };
    match rows {
        Rows::Inline(rows) => rows.iter().enumerate().try_for_each(|(index, row)| {
            take(&row.iter().map(|number| number.0).collect::<Vec<_>>())
                .map_err(|fault| at.index(index).error(fault))
        }),
        Rows::File(name) => {
            let path = at.file.beside(name);
            let bytes = Bytes::read_file(&path)
                .map_err(|error| at.error(format_args!("cannot read {}: {error}", path.display())))?;
            paths.push(path);
            each_line(&bytes, columns, take)
        }
    }
}

fn each_line<Fault: Display>(
    bytes: &Bytes,
    columns: &Columns,
    mut take: impl FnMut(&[f64]) -> std::result::Result<(), Fault>,
) -> Result<()> {
    let file = bytes.decode();
    let tokens = &mut Tokens::new(&file, syntax(Tokens::new(&file, Syntax::HASH_COMMENTS).rest_of_line()));
    skip_heading(tokens, columns)?;
    if tokens.is_done() {
        return Err(file.error("the file has no rows"));
    }
    let mut row = Vec::new();
    while !tokens.is_done() {
        let (line, start) = (tokens.line(), tokens.offset());
        row.clear();
        while !tokens.is_done() && tokens.line() == line {
            row.push(tokens.number("a number")?);
        }
        take(&row).map_err(|fault| file.error_at(start..tokens.span().end, fault))?;
    }
    Ok(())
}

/// The first line shows what parts the cells. Only where that is a comma can a comma be one: anywhere
/// else it is a decimal comma, and is refused.
fn syntax(first_line: &str) -> Syntax {
    let is_one_number_at_most =
        |cell: &str| cell.split_whitespace().filter(|word| word.parse::<f64>().is_ok()).count() < 2;
    let ornaments: &[char] = if first_line.contains(';') {
        &[';', '"']
    } else if first_line.contains(',') && first_line.split(',').all(is_one_number_at_most) {
        &[',', '"']
    } else {
        &['"']
    };
    Syntax { ornaments, ..Syntax::HASH_COMMENTS }
}

/// Columns go by their order and not by their names, so a heading must not claim another order.
fn skip_heading(tokens: &mut Tokens, columns: &Columns) -> std::result::Result<(), Diagnostic> {
    if tokens.is_done() || tokens.at_number() || tokens.peek().parse::<f64>().is_ok() {
        return Ok(());
    }
    let (line, start, mut names) = (tokens.line(), tokens.offset(), Vec::new());
    while !tokens.is_done() && tokens.line() == line {
        names.push(tokens.word().to_lowercase());
    }
    // A unit may follow a name, as in `x (mm)`.
    names.retain(|name| !name.starts_with(['(', '[']));
    let starts_with_point = names.len() >= 3
        && names.iter().zip(['x', 'y', 'z']).all(|(name, axis)| name.contains(axis) && name != "index");
    if starts_with_point
        || (columns.widths.is_empty()
            && !names.iter().any(|name| name.starts_with(|c: char| c.is_ascii_digit())))
    {
        return Ok(());
    }
    Err(tokens.error_at(
        start..tokens.span().end,
        format_args!(
            "expected numbers, or a heading for the columns {}; start a title with `#`",
            columns.names
        ),
    ))
}
