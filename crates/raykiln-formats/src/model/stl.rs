//! STL, binary and text. Its normals are only those of the faces, and often wrong, so they are ignored.

use glam::Vec3;
use hashbrown::HashMap;
use raykiln_scene::{Mesh, Object, Triangulator};
use rayon::prelude::*;

use crate::blocks::{self, Block};
use crate::input::{Bytes, Input};
use crate::tokens::{KnownVertices, Result, Syntax, Tokens};

const HEADER: usize = 84;
const RECORD: usize = 50;

/// The triangles that share vertices as they are read. Few enough that the lookup stays in cache.
const BATCH: usize = 16_384;

pub fn read(input: Input) -> Result<Vec<Object>> {
    let starts_facet = |line: &str| line.trim_start_matches([' ', '\t']).starts_with("facet ");
    let parts = match binary_count(&input.start, input.length) {
        Some(count) => read_binary(&input.into_bytes()?, count)?,
        None => blocks::read(input, starts_facet, |_| false, |block| read_text(&block))?,
    };
    Ok(vec![Object::new(super::smoothed(Mesh::joined(parts)))])
}

/// The count of triangles, if a file of this `length` that starts with `bytes` is binary. Its header may well
/// begin with "solid", as text does, but the high byte of any sane count is a control character.
pub fn binary_count(bytes: &[u8], length: usize) -> Option<usize> {
    let count = u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize;
    let is_wide_text = encoding_rs::Encoding::for_bom(bytes).is_some() && length != HEADER + RECORD * count;
    (bytes[HEADER - 1] < b'\t' && !is_wide_text).then_some(count)
}

fn read_binary(bytes: &Bytes, count: usize) -> Result<Vec<Mesh>> {
    let (records, _) = bytes[HEADER..].as_chunks::<RECORD>();
    if records.len() != count {
        return Err(bytes.error(format_args!(
            "the header promises {count} triangles, but the file holds {}",
            records.len()
        )));
    }
    let batches: Vec<_> = records.par_chunks(BATCH).map(read_records).collect();
    for (first, Mesh { vertices, triangles, .. }) in (1..).step_by(BATCH).zip(&batches) {
        if !vertices.iter().all(|vertex| vertex.is_finite()) {
            let is_broken = |corners: &[u32; 3]| corners.iter().any(|&at| !vertices[at as usize].is_finite());
            let number = first + triangles.iter().position(is_broken).unwrap_or(0);
            return Err(
                bytes.error(format_args!("triangle {number} has a corner that is not a finite number"))
            );
        }
    }
    Ok(batches)
}

fn read_records(records: &[[u8; RECORD]]) -> Mesh {
    let (mut vertices, mut known) = (Vec::new(), HashMap::with_capacity(records.len()));
    let mut index_of = |corner: [u32; 3]| {
        *known.entry(corner).or_insert_with(|| {
            vertices.push(Vec3::from(corner.map(|bits| f32::from_bits(u32::from_le(bits)))).as_dvec3());
            vertices.len() as u32 - 1
        })
    };
    let corners = |record: &[u8; RECORD]| bytemuck::pod_read_unaligned::<[[u32; 3]; 3]>(&record[12..48]);
    let triangles = records.iter().map(|record| corners(record).map(&mut index_of)).collect();
    Mesh::new(vertices, triangles)
}

fn read_text(block: &Block) -> Result<Mesh> {
    let (tokens, known) = (&mut Tokens::new(&block.file, Syntax::HASH_COMMENTS), &mut KnownVertices::new());
    let (mut mesh, mut triangulator, mut outline, mut is_open) =
        (Mesh::default(), Triangulator::default(), Vec::new(), !block.is_first());
    // A solid is open at the end of each block but the last. Where that is wrong, the next word shows it.
    while tokens.offset() < block.end || is_open == block.is_last() {
        let line = tokens.line();
        match tokens.keyword(if is_open { &["facet", "endsolid", "color"] } else { &["solid"] })? {
            "facet" => {
                // Exporters write NaN for the normal of a sliver, so it is not even read as numbers.
                while !tokens.is_done()
                    && !tokens.peek().eq_ignore_ascii_case("outer")
                    && tokens.line() <= line + 1
                {
                    tokens.word();
                }
                ["outer", "loop"].into_iter().try_for_each(|word| tokens.keyword(&[word]).map(drop))?;
                outline.clear();
                while tokens.keyword(if outline.len() < 3 { &["vertex"] } else { &["vertex", "endloop"] })?
                    == "vertex"
                {
                    outline.push(tokens.vertex(known, |tokens| {
                        mesh.vertices.push(tokens.vector("a vertex")?);
                        Ok(mesh.vertices.len() as u32 - 1)
                    })?);
                }
                tokens.keyword(&["endfacet"])?;
                triangulator.add_polygon(&mut mesh, &outline);
            }
            keyword => {
                while tokens.is_on_line(line) && !["facet", "solid"].contains(&tokens.peek()) {
                    tokens.word();
                }
                is_open = keyword != "endsolid";
            }
        }
    }
    Ok(mesh)
}
