//! STL, binary and text. Its normals are only those of the faces, and often wrong, so they are ignored.

use glam::Vec3;
use hashbrown::HashMap;
use raykiln_scene::{Mesh, Object, Triangulator};
use rayon::prelude::*;

use crate::text::{Bytes, Text};
use crate::tokens::{Result, Syntax, Tokens};

const HEADER: usize = 84;
const RECORD: usize = 50;

/// The triangles that share vertices as they are read. Few enough that the lookup stays in cache.
const BATCH: usize = 16_384;

pub fn read(bytes: Bytes) -> Result<Vec<Object>> {
    let mesh = match binary_count(&bytes) {
        Some(count) => read_binary(&bytes, count)?,
        None => read_text(&bytes.decode())?,
    };
    drop(bytes);
    Ok(vec![Object::new(super::smoothed(mesh))])
}

/// The count of triangles, if the file is binary. Its header may well begin with "solid", as text does,
/// but the high byte of any sane count is a control character.
pub fn binary_count(bytes: &[u8]) -> Option<usize> {
    let count = u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize;
    let is_wide_text =
        encoding_rs::Encoding::for_bom(bytes).is_some() && bytes.len() != HEADER + RECORD * count;
    (bytes[HEADER - 1] < b'\t' && !is_wide_text).then_some(count)
}

fn read_binary(bytes: &Bytes, count: usize) -> Result<Mesh> {
    let (records, _) = bytes[HEADER..].as_chunks::<RECORD>();
    if records.len() != count {
        return Err(bytes.error(format_args!(
            "the header promises {count} triangles, but the file holds {}",
            records.len()
        )));
    }
    let batches: Vec<_> = records
        .par_chunks(BATCH)
        .map(|records| {
            let (mut vertices, mut known) = (Vec::new(), HashMap::with_capacity(BATCH));
            let mut index_of = |corner: [u32; 3]| {
                *known.entry(corner).or_insert_with(|| {
                    vertices.push(Vec3::from(corner.map(|bits| f32::from_bits(u32::from_le(bits)))));
                    vertices.len() as u32 - 1
                })
            };
            let corners =
                |record: &[u8; RECORD]| bytemuck::pod_read_unaligned::<[[u32; 3]; 3]>(&record[12..48]);
            let triangles: Vec<_> = records.iter().map(|record| corners(record).map(&mut index_of)).collect();
            (vertices, triangles)
        })
        .collect();

    let mut mesh =
        Mesh::new(Vec::with_capacity(batches.iter().map(|it| it.0.len()).sum()), Vec::with_capacity(count));
    for (vertices, triangles) in batches {
        if !vertices.iter().all(|vertex| vertex.is_finite()) {
            let broken = triangles
                .iter()
                .position(|corners| corners.iter().any(|&at| !vertices[at as usize].is_finite()));
            let number = mesh.triangles.len() + broken.unwrap_or(0) + 1;
            return Err(
                bytes.error(format_args!("triangle {number} has a corner that is not a finite number"))
            );
        }
        let first = mesh.vertices.len() as u32;
        mesh.triangles.extend(triangles.iter().map(|corners| corners.map(|at| first + at)));
        mesh.vertices.extend(vertices.into_iter().map(Vec3::as_dvec3));
    }
    Ok(mesh)
}

fn read_text(file: &Text) -> Result<Mesh> {
    let tokens = &mut Tokens::new(file, Syntax::HASH_COMMENTS);
    let (mut mesh, mut triangulator, mut outline, mut is_open) =
        (Mesh::default(), Triangulator::default(), Vec::new(), false);
    while is_open || !tokens.is_done() {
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
                    outline.push(mesh.vertices.len() as u32);
                    mesh.vertices.push(tokens.vector("a vertex")?);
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
