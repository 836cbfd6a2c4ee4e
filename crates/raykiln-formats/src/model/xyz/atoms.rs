//! Reads the first frame of chemistry's XYZ: a count, a comment, and then a line for each atom.

use std::sync::Arc;

use glam::DVec3;
use raykiln_scene::{Color, Object, Phong, Shape, Sphere, limits};

use super::elements::Element;
use super::{number, starts_line};
use crate::Diagnostic;
use crate::blocks::{self, Block};
use crate::input::Input;
use crate::model::{Model, decode_colors};
use crate::native::table::cells::{SPACES, Splitter};
use crate::tokens::Result;

/// What the first lines of a file say about its atoms.
#[derive(Clone, Copy)]
pub struct Header {
    count: usize,
    /// The number of lines before the first atom.
    lines: usize,
    /// The columns of the element and of x.
    species: usize,
    position: usize,
}

impl Header {
    /// Returns `None` unless a text starts as a list of atoms. A point cloud may also start with a count.
    pub fn find(text: &str) -> Option<Self> {
        let blanks = lines(text).take_while(|line| line.trim().is_empty()).count();
        let mut lines = lines(text).skip(blanks);
        let count = lines.next()?.trim().parse().ok()?;
        let comment = lines.next()?;
        let (species, position) = extended_columns(comment).unwrap_or((0, 1));
        let header = Self { count, lines: blanks + 2, species, position };
        let (label, _) = header.split(lines.next()?)?;
        let is_symbol = label.starts_with(char::is_alphabetic) && number(label).is_none();
        // An atomic number could be a point's x, but then the comment would be a point or a heading.
        let is_table = Splitter::new().detect(comment).1 >= 4
            || Splitter::new()
                .split(comment, SPACES)
                .first()
                .is_some_and(|word| word.eq_ignore_ascii_case("x"));
        (is_symbol || (Element::find(label).is_some() && !is_table)).then_some(header)
    }

    /// Returns an atom's label and position.
    fn split(self, line: &str) -> Option<(&str, DVec3)> {
        let words = || line.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
        // Fortran writes an exponent with `D`.
        let coordinate = |word: &str| number(word).or_else(|| word.replace(['D', 'd'], "e").parse().ok());
        let mut numbers = words().skip(self.position).map(coordinate);
        Some((words().nth(self.species)?, DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??)))
    }
}

/// Splits at LF, CRLF and CR, and keeps blank lines, because the comment may be one.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Finds the columns of the element and of x in extended XYZ's `Properties=species:S:1:pos:R:3`.
fn extended_columns(comment: &str) -> Option<(usize, usize)> {
    let comment = comment.to_ascii_lowercase();
    let list = comment.split_once("properties=")?.1.split_whitespace().next()?.trim_matches('"');
    let fields = Vec::from_iter(list.split(':'));
    let properties = fields.as_chunks::<3>().0;
    let column = |name: &str| {
        let before = &properties[..properties.iter().position(|property| property[0] == name)?];
        before.iter().map(|[_, _, width]| width.parse::<u16>().ok().map(usize::from)).sum::<Option<usize>>()
    };
    Some((column("species").or_else(|| column("z")).or_else(|| column("type"))?, column("pos")?))
}

/// The atoms in one block.
#[derive(Default)]
struct Atoms {
    spheres: Vec<Sphere>,
    colors: Vec<Color>,
    non_finite: usize,
    unknown: Option<Diagnostic>,
    /// Whether any text follows the first frame.
    has_more: bool,
}

pub fn read(input: Input, header: Header, model: &mut Model) -> Result<Object> {
    let path = Arc::clone(&input.start.path);
    let mut all = Atoms::default();
    for part in
        blocks::read(input, starts_line, |part: &Atoms| part.has_more, |block| read_block(&block, header))?
    {
        all.spheres.extend(part.spheres);
        all.colors.extend(part.colors);
        all.non_finite += part.non_finite;
        all.unknown = all.unknown.or(part.unknown);
        all.has_more |= part.has_more;
    }
    let found = all.spheres.len() + all.non_finite;
    if found < header.count {
        let message =
            format_args!("the first line declares {} atoms, but the file holds {found}", header.count);
        return Err(Diagnostic::new(&path, message));
    }
    model.dropped.non_finite_points += all.non_finite;
    model.journal.warnings.extend(all.unknown);
    if all.has_more {
        model.dropped.note("everything after the first frame".to_owned());
    }
    decode_colors(&mut all.colors, model.encoding);
    let white = model.add_material(Phong { color: Color::ONE, ..Phong::default() }.into());
    Ok(Object::new(Shape::Spheres(all.spheres)).with_material(white).with_colors(all.colors))
}

fn read_block(Block { file, end }: &Block, header: Header) -> Result<Atoms> {
    let mut atoms = Atoms::default();
    for (index, line) in (file.lines_before..).zip(lines(&file.text[..*end])) {
        let Some(atom) = index.checked_sub(header.lines) else { continue };
        if atom >= header.count {
            atoms.has_more |= !line.trim().is_empty();
            continue;
        }
        let (label, center) = header.split(line).ok_or_else(|| {
            let expected =
                format_args!("expected an element and x, y, z for atom {} of {}", atom + 1, header.count);
            file.error_in(line, expected)
        })?;
        let element = Element::find(label).unwrap_or_else(|| {
            let warning =
                || file.error_in(label, "this is not an element, so it is drawn in pink").into_warning();
            atoms.unknown.get_or_insert_with(warning);
            Element::UNKNOWN
        });
        if limits::is_point(&center) {
            atoms.spheres.push(Sphere { center, radius: element.radius() });
            atoms.colors.push(element.color());
        } else {
            atoms.non_finite += 1;
        }
    }
    Ok(atoms)
}
