//! The numbers by which a hierarchy knows primitives: a kind, above an index in that kind's array.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::lanes::{Mask, Words};

const INDEX_BITS: u32 = 27;

/// How many kinds the bits of an id have room for.
pub const KINDS: usize = 1 << (31 - INDEX_BITS);

/// The kinds of flat and of smooth triangles.
const TRIANGLES: Range<u32> = 2..4;

/// The kinds below this come in great numbers, so each lane can be tested against one of its own.
pub const NUMEROUS: u32 = 5;

/// The kinds that set up rays of their own. Those below them are plain shapes in `f32`.
pub const PRECISE: u32 = 8;
pub const INSTANCE: u32 = 9;
pub const TRIMMED: u32 = 10;

/// From here up, an id is that of a leaf with two triangles.
const PAIRS: u32 = (TRIMMED + 1) << INDEX_BITS;

/// Added to the id of a triangle, this makes that of a leaf with it and the next.
pub const PAIRED: u32 = PAIRS - (TRIANGLES.start << INDEX_BITS);

pub fn id(kind: u32, index: usize) -> u32 {
    kind << INDEX_BITS | index as u32
}

#[inline(always)]
pub fn kind_and_index(id: u32) -> (u32, usize) {
    (id >> INDEX_BITS, (id % (1 << INDEX_BITS)) as usize)
}

#[inline(always)]
pub fn kinds<S: Simd>(ids: Words<S>) -> Words<S> {
    ids >> INDEX_BITS
}

#[inline(always)]
pub fn is_plain(id: u32) -> bool {
    kind_and_index(id).0 < PRECISE
}

#[inline(always)]
pub fn can_pair(kind: u32) -> bool {
    TRIANGLES.contains(&kind)
}

/// The primitives in a leaf.
#[inline(always)]
pub fn members(leaf: u32) -> Range<u32> {
    let is_pair = u32::from(leaf >= PAIRS);
    let first = leaf - is_pair * PAIRED;
    first..first + 1 + is_pair
}

/// The first primitive in each leaf, and the leaves that have a second.
#[inline(always)]
pub fn first_members<S: Simd>(leaves: Words<S>) -> (Words<S>, Mask<S>) {
    let are_pairs = leaves.simd_ge(PAIRS);
    (are_pairs.select(leaves - PAIRED, leaves), are_pairs)
}
