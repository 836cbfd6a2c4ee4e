//! Splits the text of a table into lines, and a line into cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::tokens::is_space;

/// The delimiter that stands for any run of white space.
pub const SPACES: u8 = b' ';

/// The texts that a spreadsheet writes in a cell whose formula failed.
const SPREADSHEET_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// The lines of a text that hold more than delimiters and spaces.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let lines = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]));
    lines.filter(|line| !is_blank(line))
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| is_space(c) || [',', ';', '"'].contains(&c))
}

pub fn is_spreadsheet_error(text: &str) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| text.starts_with(error))
}

/// Removes a comment from a line. A spreadsheet error such as `#N/A` is not a comment, or its row would be
/// silently dropped. Neither is the end of `1.#INF` or `1.#QNAN` from Microsoft's C library, or that would be 1.
pub fn uncommented(line: &str) -> &str {
    let mut is_quoted = false;
    let start = memchr::memchr2_iter(b'#', b'"', line.as_bytes()).find(|&at| {
        is_quoted ^= line[at..].starts_with('"');
        let (before, rest) = line.split_at(at);
        let is_in_number = before.ends_with("1.") && ["#IN", "#QNAN"].iter().any(|end| rest.starts_with(end));
        !is_quoted && rest.starts_with('#') && !is_spreadsheet_error(rest) && !is_in_number
    });
    &line[..start.unwrap_or(line.len())]
}

/// Parses a cell, which may have a decimal comma. The result may be NaN or infinite.
pub fn number(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| {
        let (whole, fraction) = cell.split_once(',').filter(|parts| !parts.1.is_empty())?;
        format!("{whole}.{fraction}").parse().ok()
    })
}

pub fn count_numbers(cells: &[&str]) -> usize {
    cells.iter().filter_map(|cell| number(cell)).count()
}

/// Removes the empty cells at the end of a row.
pub fn trim_row(cells: &mut Vec<&str>) {
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
}

/// Splits lines at any of the delimiters that tables use.
pub struct Splitter([(u8, Reader); 4]);

impl Splitter {
    pub fn new() -> Self {
        Self([b';', b'\t', b',', SPACES].map(|byte| (byte, ReaderBuilder::new().delimiter(byte).build())))
    }

    /// Replaces `cells` by the cells of a line, without quotes or padding. Each cell is a slice of the line.
    pub fn split_into<'a>(&mut self, line: &'a str, delimiter: u8, cells: &mut Vec<&'a str>) {
        let Some((_, reader)) = self.0.iter_mut().find(|entry| entry.0 == delimiter) else { return };
        let trimmed = |cell: &'a str| cell.trim_matches(|c| is_space(c) || c == '"');
        let mut start = 0;
        let mut end = 0;
        let mut unused = [0; 64];
        reader.reset();
        cells.clear();
        loop {
            let is_last = end == line.len();
            let (outcome, length, _) = reader.read_field(&line.as_bytes()[end..], &mut unused);
            end += length;
            if is_last || matches!(outcome, ReadFieldResult::Field { .. }) {
                let cell = &line[start..if is_last { end } else { end - 1 }];
                if delimiter == SPACES && !cell.contains('"') {
                    cells.extend(cell.split(|c| is_space(c) || c == ';').filter(|word| !word.is_empty()));
                } else if delimiter == SPACES && cell.contains('\t') {
                    cells.extend(cell.split('\t').map(trimmed).filter(|word| !word.is_empty()));
                } else {
                    cells.push(trimmed(cell));
                }
                start = end;
            }
            if is_last {
                return;
            }
        }
    }

    /// The cells of a line, up to the last that is not empty.
    pub fn split<'a>(&mut self, line: &'a str, delimiter: u8) -> Vec<&'a str> {
        let mut cells = Vec::new();
        self.split_into(line, delimiter, &mut cells);
        trim_row(&mut cells);
        cells
    }

    /// Returns the delimiter that yields the most numbers in a line, and their count.
    pub fn detect(&mut self, line: &str) -> (u8, usize) {
        let delimiters = self.0.each_ref().map(|entry| entry.0);
        let present =
            delimiters.into_iter().filter(|&byte| byte == SPACES || line.as_bytes().contains(&byte));
        let counts = present.map(|delimiter| (delimiter, count_numbers(&self.split(line, delimiter))));
        counts.rev().max_by_key(|entry| entry.1).unwrap_or((SPACES, 0))
    }
}
