//! Matches the names in a table's heading to the fields that its rows must have.

use std::collections::HashMap;

use super::Columns;

/// Limits that bound the cost of matching. The first is the column limit of spreadsheets.
const MAX_COLUMNS: usize = 16_384;
const MAX_NAME_LENGTH: usize = 64;

/// The words that may accompany x, y and z in the name of a position. Those from "cm" on are units.
const POSITION_WORDS: &[&str] = &[
    "c",
    "center",
    "centre",
    "centroid",
    "coord",
    "coordinate",
    "coordinates",
    "loc",
    "location",
    "p",
    "point",
    "points",
    "pos",
    "position",
    "u",
    "cm",
    "km",
    "m",
    "mm",
    "nm",
    "px",
    "um",
    "µm",
];

/// A quantity in a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Point,
    Vector,
    Normal,
    Tangent,
    Angles,
    Color,
    /// The alpha of a color.
    Alpha,
    Radius,
    /// One number, whose column has any of these names.
    Named(&'static [&'static str]),
}

impl Field {
    fn width(self) -> usize {
        if matches!(self, Self::Alpha | Self::Radius | Self::Named(_)) { 1 } else { 3 }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Point => "position",
            Self::Vector => "vector",
            Self::Normal => "normal",
            Self::Tangent => "tangent",
            Self::Angles => "rotation",
            Self::Color => "color",
            Self::Alpha => "alpha",
            Self::Radius => "radius",
            Self::Named(names) => names[0],
        }
    }
}

/// The source of one number of a row: a column times a factor, or the factor alone if there is no column.
#[derive(Clone, Copy)]
pub struct Source {
    pub column: Option<usize>,
    pub factor: f64,
}

impl Source {
    pub fn column(column: usize) -> Self {
        Self { column: Some(column), factor: 1.0 }
    }
}

/// Columns that could be a field. A lower rank is a better match.
#[derive(Clone)]
struct Candidate {
    rank: usize,
    sources: Vec<Source>,
}

/// Three columns whose names differ only by a component, such as x, y and z. `words` are the words that the
/// names share.
struct Triple {
    columns: [usize; 3],
    words: Vec<String>,
}

impl Triple {
    fn has_any(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }
}

pub struct Heading {
    /// The names in lower case, without units.
    names: Vec<String>,
    vectors: Vec<Triple>,
    colors: Vec<Triple>,
    /// For each column, whether it belongs to no vector or color.
    is_single: Vec<bool>,
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_index(name: &str) -> bool {
    ["", "#", "id", "idx", "index", "no", "row", "unnamed: 0"].contains(&name)
}

impl Heading {
    pub fn new(cells: &[&str]) -> Self {
        let name = |cell: &&str| {
            let without_unit = cell.split(['(', '[']).next().unwrap_or_default().trim();
            without_unit.chars().take(MAX_NAME_LENGTH).collect::<String>().to_lowercase()
        };
        let names: Vec<_> = cells.iter().map(name).collect();
        let mut is_single = vec![true; names.len()];
        let mut triples = |parts| find_triples(&names[..names.len().min(MAX_COLUMNS)], parts, &mut is_single);
        let mut vectors = triples(["x", "y", "z"]);
        let mut colors = triples(["red", "green", "blue"]);
        colors.extend(triples(["r", "g", "b"]));
        // ParaView numbers the components, as in `Points:0`.
        for triple in triples([":0", ":1", ":2"]).into_iter().chain(triples(["_0", "_1", "_2"])) {
            let is_color = triple.has_any(&["color", "colors", "colour", "colours", "rgb", "rgba"]);
            if is_color { &mut colors } else { &mut vectors }.push(triple);
        }
        Self { names, vectors, colors, is_single }
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// Returns true if the line names a vector, a color or every required field, which distinguishes it from a title.
    pub fn is_recognized(&self, columns: &Columns) -> bool {
        let names_all = || {
            let found = self.match_fields(columns).unwrap_or_default();
            found.iter().take_while(|source| source.is_some()).count() >= columns.min_width()
        };
        !self.vectors.is_empty() || !self.colors.is_empty() || names_all()
    }

    /// Returns the source of each number of a row, and a warning if the match is a guess.
    pub fn sources(&self, columns: &Columns) -> Result<(Vec<Source>, Option<String>), String> {
        let has_index = self.names.first().is_some_and(|name| is_index(name));
        let first = usize::from(has_index && (self.names[0].is_empty() || columns.fields.is_empty()));
        let in_order: Vec<_> = (first..self.width()).map(Source::column).collect();
        let can_go_in_order = columns.allows(in_order.len()) && first == usize::from(has_index);
        let has_no_fields = in_order.len() > columns.fields.iter().map(|field| field.width()).sum();
        if can_go_in_order && (has_no_fields || is_numbered(&self.names[first..])) {
            return Ok((in_order, None));
        }

        let mut found = self.match_fields(columns)?;
        let missing = found.iter().position(Option::is_none).unwrap_or(found.len());
        let is_complete = missing >= columns.min_width();
        // A placement's scale and angles have no standard names, so any columns after its position are taken as
        // those.
        let takes_rest = columns.fields.contains(&Field::Angles) && missing < in_order.len();
        let is_in_place = |(at, found): (usize, &Option<Source>)| {
            found.is_none_or(|source| source.column == Some(first + at))
        };
        if (!is_complete || takes_rest) && can_go_in_order && found.iter().enumerate().all(is_in_place) {
            let sources = in_order.iter().zip(found).map(|(own, found)| found.unwrap_or(*own)).collect();
            let name = &self.names[first + missing];
            let guess =
                format!("the name `{name}` is not known, so the columns are read as {}", columns.names);
            return Ok((sources, Some(guess)));
        }
        if !is_complete {
            let mut fields =
                columns.fields.iter().flat_map(|field| std::iter::repeat_n(field, field.width()));
            let noun = fields.nth(missing).map_or("column", |field| field.noun());
            return Err(format!("this heading lacks a {noun}; expected names for {}", columns.names));
        }
        found.truncate(found.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        // Only a scale can be missing here, between a position and its angles.
        Ok((
            found.iter().map(|source| source.unwrap_or(Source { column: None, factor: 1.0 })).collect(),
            None,
        ))
    }

    /// The source of each number of one field, if the heading names it.
    pub fn find(&self, field: Field) -> Result<Option<Vec<Source>>, String> {
        Ok(self.best(field, 1)?.pop().map(|candidate| candidate.sources))
    }

    /// The source of each number of each field, where the heading names it.
    fn match_fields(&self, columns: &Columns) -> Result<Vec<Option<Source>>, String> {
        let mut found = Vec::new();
        for (at, &field) in columns.fields.iter().enumerate() {
            let count_in = |fields: &[Field]| fields.iter().filter(|&&other| other == field).count();
            match self.best(field, count_in(columns.fields))?.get(count_in(&columns.fields[..at])) {
                Some(candidate) => found.extend(candidate.sources.iter().copied().map(Some)),
                None => found.extend(std::iter::repeat_n(None, field.width())),
            }
        }
        Ok(found)
    }

    /// The `count` best candidates for a field, with the start of a cone before its end.
    fn best(&self, field: Field, count: usize) -> Result<Vec<Candidate>, String> {
        let mut all = self.candidates(field);
        let column = |candidate: &Candidate| candidate.sources[0].column.unwrap_or(0);
        all.sort_by_key(|candidate| candidate.rank);
        if let Some([last, rival]) = all.get(count - 1..=count).filter(|pair| pair[0].rank == pair[1].rank) {
            let [last, rival] = [last, rival].map(|candidate| &self.names[column(candidate)]);
            return Err(format!("both `{last}` and `{rival}` could be the {}; rename one", field.noun()));
        }
        all.truncate(count);
        all.sort_by_key(|candidate| {
            let name = &self.names[column(candidate)];
            let is_end = words(name).any(|word| ["end", "tip", "to", "top"].contains(&word));
            (is_end, name.replace(|c: char| !c.is_ascii_digit(), ""), column(candidate))
        });
        Ok(all)
    }

    fn candidates(&self, field: Field) -> Vec<Candidate> {
        let triples = |triples: &[Triple], rank: &dyn Fn(&Triple) -> Option<usize>| {
            let sources = |triple: &Triple| triple.columns.map(Source::column).into();
            triples
                .iter()
                .filter_map(|triple| Some(Candidate { rank: rank(triple)?, sources: sources(triple) }))
                .collect()
        };
        let singles = |rank: &dyn Fn(&str) -> Option<(usize, f64)>| {
            let candidate = |column: usize| {
                let (rank, factor) = rank(&self.names[column])?;
                Some(Candidate { rank, sources: vec![Source { column: Some(column), factor }] })
            };
            (0..self.width()).filter(|&column| self.is_single[column]).filter_map(candidate).collect()
        };
        let is_position =
            |triple: &Triple| triple.words.iter().all(|word| POSITION_WORDS.contains(&word.as_str()));
        match field {
            Field::Point => triples(&self.vectors, &|triple| Some((!is_position(triple)).into())),
            Field::Vector => triples(&self.vectors, &|triple| Some(is_position(triple).into())),
            Field::Normal => triples(&self.vectors, &|triple| {
                Some((!triple.has_any(&["n", "norm", "normal", "normals"])).into())
            }),
            Field::Tangent => triples(&self.vectors, &|triple| {
                Some((!triple.has_any(&["t", "tangent", "tangents"])).into())
            }),
            Field::Angles => triples(&self.vectors, &|triple| {
                triple
                    .has_any(&["a", "angle", "angles", "euler", "r", "rot", "rotate", "rotation"])
                    .then_some(0)
            }),
            Field::Color => triples(&self.colors, &|triple| Some(triple.words.len())),
            // Without a color beside it, `alpha` is more likely to be some other quantity.
            Field::Alpha => singles(&|name| {
                let known = ["alpha", "opacity", "a", "rgba:3", "rgba_3"];
                let rank = known.iter().position(|&known| known == name)?;
                (!self.colors.is_empty()).then_some((rank, 1.0))
            }),
            Field::Radius => singles(&|name| {
                let has_word = |known: &[&str]| words(name).any(|word| known.contains(&word));
                let tests = [
                    (words(name).eq(["radius"]), 1.0),
                    (words(name).eq(["diameter"]), 0.5),
                    (name.contains("radius") || name.contains("radii"), 1.0),
                    (name.contains("diam"), 0.5),
                    (has_word(&["r", "rad"]), 1.0),
                    // `d` is a diameter only beside a named vector, and not in a heading such as `a,b,c,d`.
                    (has_word(&["d", "dia"]) && !self.vectors.is_empty(), 0.5),
                ];
                tests.iter().position(|test| test.0).map(|rank| (rank, tests[rank].1))
            }),
            Field::Named(known) => singles(&|name| {
                known.iter().position(|&known| words(name).any(|word| word == known)).map(|rank| (rank, 1.0))
            }),
        }
    }
}

/// Returns true for names that only count the columns, such as `0,1,2` from pandas or `V1,V2,V3` from R.
fn is_numbered(names: &[String]) -> bool {
    let Some(stem) = names.first().map(|name| name.trim_end_matches(['0', '1'])) else { return false };
    (0..2).any(|first| names.iter().zip(first..).all(|(name, number)| *name == format!("{stem}{number}")))
}

/// Finds free columns whose names differ only by these three `parts`, and marks them as taken.
fn find_triples(names: &[String], parts: [&str; 3], is_free: &mut [bool]) -> Vec<Triple> {
    let mut columns_of = HashMap::<&str, Vec<usize>>::new();
    names.iter().enumerate().for_each(|(column, name)| columns_of.entry(name).or_default().push(column));
    let mut triples = Vec::new();
    for (middle, name) in names.iter().enumerate() {
        for (at, _) in name.match_indices(parts[1]) {
            let before = &name[..at];
            let after = &name[at + parts[1].len()..];
            let nearest = |part: &str| {
                let alike = columns_of.get([before, part, after].concat().as_str())?.iter().copied();
                alike.filter(|&column| is_free[column]).min_by_key(|column| column.abs_diff(middle))
            };
            if let (Some(first), true, Some(last)) = (nearest(parts[0]), is_free[middle], nearest(parts[2])) {
                let columns = [first, middle, last];
                columns.iter().for_each(|&column| is_free[column] = false);
                triples.push(Triple {
                    columns,
                    words: words(before).chain(words(after)).map(Into::into).collect(),
                });
            }
        }
    }
    triples
}
