//! Finds the delimiter, the heading and the first row of a table in a text file.

use std::fmt::Display;

use super::Columns;
use super::cells::{self, SPACES, Splitter, count_numbers, is_blank, number, trim_row, uncommented};
use super::heading::{Field, Heading, Source};
use crate::Diagnostic;
use crate::blocks::Block;
use crate::text::Text;
use crate::tokens::{Result, is_space};

pub struct Table<'a> {
    pub file: &'a Text<'a>,
    /// The text from the first row on.
    body: &'a str,
    pub delimiter: u8,
    /// The number of cells in the heading, or else in the first row.
    pub width: usize,
    /// The columns that a heading selects. Without a heading, every cell is used in order.
    pub named: Option<Named<'a>>,
}

/// A heading, and the columns that it selects.
pub struct Named<'a> {
    line: &'a str,
    heading: Heading,
    pub sources: Vec<Source>,
}

impl<'a> Table<'a> {
    pub fn find(file: &'a Text, columns: &Columns, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let splitter = &mut Splitter::new();
        let lines = || cells::lines(&file.text);
        let full_row = lines().find(|line| splitter.detect(uncommented(line)).1 >= columns.min_width());
        let short_row = || lines().find(|line| splitter.detect(uncommented(line)).1 > 0);
        let first = full_row.or_else(short_row).ok_or_else(|| file.error("the file has no rows"))?;
        let delimiter = splitter.detect(uncommented(first)).0;
        let above: Vec<_> = cells::lines(&file.text[..file.span(first).start]).collect();
        let row = splitter.split(uncommented(first), delimiter);

        let mut table = Self { file, body: "", delimiter, width: row.len(), named: None };

        let real = table.real_heading(&above, &row, columns, splitter);
        let mut is_title = |line: &&str| {
            is_blank(uncommented(line)) || is_title(&splitter.split(line, delimiter), row.len())
        };
        let rest = &above[real.as_ref().map_or(0, |real| real.0 + 1)..];
        table.start_at(rest.iter().copied().find(|line| !is_title(line)).unwrap_or(first));
        let mut heading = real.map(|(at, names)| (above[at], names));
        if heading.is_none() && table.starts_with_column_numbers(first, &row, columns, warnings) {
            table.body = &file.text[file.span(first).end..];
            heading = Some((first, row.clone()));
        }
        let Some((line, mut names)) = table.comment_heading(&above, heading, &row, columns, splitter) else {
            // Without a heading, repeated tabs may be there only to align the columns.
            return Ok(Self { delimiter: if delimiter == b'\t' { SPACES } else { delimiter }, ..table });
        };
        // R's `write.table` writes a column of row names that has no heading.
        let has_row_names = first.starts_with('"') || (row[0] == "1" && delimiter != b',');
        if names.len() + 1 == row.len() && has_row_names && line.starts_with('"') == first.starts_with('"') {
            names.insert(0, "");
        }
        let heading = Heading::new(&names);
        let (sources, guess) = heading.sources(columns).map_err(|cause| table.error(line, cause))?;
        warnings.extend(guess.map(|guess| table.error(line, guess).into_warning()));
        // Faces may have any number of vertices, regardless of the heading's width.
        let is_ragged = columns.widths.is_empty() && sources.len() == heading.width();
        Ok(Self {
            width: heading.width(),
            named: (!is_ragged).then_some(Named { line, heading, sources }),
            ..table
        })
    }

    /// Finds the heading among the lines `above` the first `row`, ignoring comments. Returns its index and its names.
    fn real_heading(
        &self,
        above: &[&'a str],
        row: &[&str],
        columns: &Columns,
        splitter: &mut Splitter,
    ) -> Option<(usize, Vec<&'a str>)> {
        let lines = || above.iter().enumerate().rev().filter(|(_, line)| !is_blank(uncommented(line)));
        let mut texts = lines().map(|(at, line)| (at, self.names(line, row.len(), splitter)));
        texts.find(|(_, names)| Heading::new(names).is_recognized(columns)).or_else(|| {
            // A heading of unknown names must be as wide as the row, not counting R's quoted row names.
            let (at, line) = lines().next()?;
            let names = splitter.split(line, self.delimiter);
            let fits = names.len() == row.len() || (names.len() + 1 == row.len() && line.starts_with('"'));
            (fits && count_numbers(&names) == 0).then_some((at, names))
        })
    }

    /// Finds a comment that names the columns, as NumPy writes. A `heading` with known names takes precedence.
    fn comment_heading(
        &self,
        above: &[&'a str],
        heading: Option<(&'a str, Vec<&'a str>)>,
        row: &[&str],
        columns: &Columns,
        splitter: &mut Splitter,
    ) -> Option<(&'a str, Vec<&'a str>)> {
        let comments = above.iter().rev().filter(|line| is_blank(uncommented(line))).map(|&line| {
            let text = line.trim_start_matches(|c| is_space(c) || c == '#');
            (line, self.names(text, row.len(), splitter))
        });
        let mut all =
            heading.clone().into_iter().chain(comments.filter(|comment| comment.1.len() == row.len()));
        all.find(|(_, names)| Heading::new(names).is_recognized(columns)).or(heading)
    }

    /// Splits a line into names. They may follow a label such as `Columns:`, and may use another delimiter than
    /// the rows.
    fn names(&self, line: &'a str, width: usize, splitter: &mut Splitter) -> Vec<&'a str> {
        let after_label = line.split_once(": ").map(|(_, rest)| rest.strip_prefix("ATOMS ").unwrap_or(rest));
        let after_label = after_label.filter(|_| !line.contains("Unnamed: "));
        let mut split = |line, delimiter| {
            let mut names = splitter.split(line, delimiter);
            names.iter_mut().for_each(|name| *name = name.trim_end_matches(','));
            names.retain(|name| delimiter != SPACES || !name.starts_with(['(', '[']));
            names
        };
        let own = split(line, self.delimiter);
        let texts = after_label.into_iter().chain([line, uncommented(line)]);
        let ways = texts.flat_map(|text| [self.delimiter, b',', SPACES].map(|delimiter| (text, delimiter)));
        ways.map(|(text, delimiter)| split(text, delimiter)).find(|names| names.len() == width).unwrap_or(own)
    }

    /// Returns true if the first row is really the heading `0,1,2,3` that pandas gives unnamed columns. pandas
    /// writes a decimal mark in every cell of a float column, so a column where only the first cell lacks one
    /// reveals a heading.
    fn starts_with_column_numbers(
        &self,
        line: &str,
        row: &[&str],
        columns: &Columns,
        warnings: &mut Vec<Diagnostic>,
    ) -> bool {
        let has_index = row[0].is_empty();
        let numbers = &row[has_index.into()..];
        if !numbers.iter().zip(0..).all(|(cell, number)| *cell == number.to_string()) {
            return false;
        }
        if has_index || columns.widths.is_empty() {
            return has_index;
        }
        let mut floats = vec![0; row.len()];
        let mut rows = 0;
        _ = self.each_row(&mut |_, cells| {
            let marks = floats.iter_mut().zip(cells).filter(|(_, cell)| cell.contains(['.', ',', 'e']));
            marks.for_each(|(count, _)| *count += 1);
            rows += 1;
            Ok(())
        });
        let any_full = floats.contains(&(rows - 1));
        let any_marked = floats.iter().any(|&count| count > 0);
        let is_heading = any_full && any_marked && self.delimiter != SPACES;
        let is_certain = floats.iter().all(|&count| count == rows - 1) || (any_marked && !is_heading);
        if !is_certain && self.delimiter != SPACES {
            let taken = if is_heading { "a heading" } else { "a row" };
            let warning =
                format!("this could be a row or the heading that pandas writes, and is read as {taken}");
            warnings.push(
                self.error(line, warning + "; name the columns to remove the ambiguity").into_warning(),
            );
        }
        is_heading
    }

    /// The columns that the heading gives a field, if it names that field.
    pub fn named_columns(&self, field: Field) -> Result<Option<Vec<Source>>> {
        let Some(Named { line, heading, .. }) = &self.named else { return Ok(None) };
        heading.find(field).map_err(|cause| self.error(line, cause))
    }

    /// The first column that is not an index.
    pub fn first_column(&self) -> usize {
        self.named.as_ref().and_then(|named| named.sources.first()?.column).unwrap_or(0)
    }

    /// Returns true if a line repeats the heading, as in a file that was concatenated from several.
    pub fn is_heading(&self, line: &str) -> bool {
        self.named.as_ref().is_some_and(|named| named.line == line && line.contains(char::is_alphabetic))
    }

    /// The rows in one block of the file whose start this table was found in. They may have any width.
    pub fn within<'b>(&self, Block { file, end }: &'b Block) -> Table<'b> {
        let start = if file.lines_before == 0 { self.file.span(self.body).start } else { 0 };
        let body = file.text.get(start..*end).unwrap_or_default();
        Table { file, body, delimiter: self.delimiter, width: self.width, named: None }
    }

    fn start_at(&mut self, line: &str) {
        self.body = &self.file.text[self.file.span(line).start..];
    }

    /// Calls `visit` with the text and the cells of each row.
    pub fn each_row(&self, visit: &mut dyn FnMut(&'a str, &[&'a str]) -> Result<()>) -> Result<()> {
        let mut splitter = Splitter::new();
        let mut cells = Vec::new();
        for line in cells::lines(self.body) {
            let text = uncommented(line);
            if is_blank(text) || self.is_heading(line) {
                continue;
            }
            splitter.split_into(text, self.delimiter, &mut cells);
            if self.named.is_none() {
                trim_row(&mut cells);
                visit(text, &cells)?;
                continue;
            }
            let width = self.width;
            let fits = |cells: &[&str]| {
                cells.get(width..).is_some_and(|extra| extra.iter().all(|cell| cell.is_empty()))
            };
            let found = cells.len();
            // A `#` may be part of a cell, and tabs may be doubled to align the columns.
            let mut retries = [(line, self.delimiter), (text, SPACES)].into_iter();
            while !fits(&cells) {
                let Some((text, delimiter)) =
                    retries.next().filter(|retry| retry.1 == self.delimiter || self.delimiter == b'\t')
                else {
                    let cause =
                        format_args!("this row has {found} cells, but the heading names {width} columns");
                    return Err(self.error(line, cause));
                };
                splitter.split_into(text, delimiter, &mut cells);
            }
            visit(text, &cells)?;
        }
        Ok(())
    }

    /// An error that marks a slice of the file's text.
    pub fn error(&self, part: &str, message: impl Display) -> Diagnostic {
        self.file.error_in(part, message)
    }
}

/// Returns true for a title or a line of units. A data row with a typo is not a title, because it starts with a
/// number or is mostly numbers.
fn is_title(cells: &[&str], row_width: usize) -> bool {
    let first = cells.iter().find(|cell| !cell.is_empty());
    let starts_as_row = first
        .is_some_and(|&cell| number(cell).is_some() || cell == "NA" || cells::is_spreadsheet_error(cell));
    !starts_as_row && 2 * count_numbers(cells) < cells.len() + usize::from(cells.len() != row_width)
}
