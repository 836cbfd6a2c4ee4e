//! Asks for nodes and primitives ahead of their turn. In a large scene, waiting for one takes as long as ten
//! tests, but many can be waited for at once.

use std::collections::HashMap;
use std::hint::select_unpredictable;

use super::{LEAF, Node};
use crate::id::{KINDS, kind_and_index};

const CACHE_LINE: usize = 64;

/// What stays in a core's own cache, and so is not worth asking for.
const CACHED: usize = 1 << 20;

/// Where an array lies in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shelf {
    address: usize,
    item_size: usize,
    size: usize,
}

impl Shelf {
    pub fn of<T>(items: &[T]) -> Self {
        Self { address: items.as_ptr().addr(), item_size: size_of::<T>(), size: size_of_val(items) }
    }

    #[inline(always)]
    fn address(&self, index: usize) -> usize {
        self.address.wrapping_add(self.item_size.wrapping_mul(index))
    }
}

/// The nodes of a hierarchy, and what its leaves of each kind stand for. An address is never read through, so
/// a wrong one costs only time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prefetcher {
    nodes: Shelf,
    leaves: [Shelf; KINDS],
}

impl Prefetcher {
    /// `None` if it would not pay.
    pub(super) fn new(nodes: &[Node], leaves: [Shelf; KINDS]) -> Option<Self> {
        let nodes = Shelf::of(nodes);
        // Several kinds of leaf lead to one array.
        let sizes = HashMap::<_, _>::from_iter(leaves.map(|shelf| (shelf.address, shelf.size)));
        (nodes.size + sizes.values().sum::<usize>() > CACHED).then_some(Self { nodes, leaves })
    }

    #[inline(always)]
    pub fn node(&self, index: u32) {
        prefetch(self.nodes.address(index as usize), size_of::<Node>() / CACHE_LINE);
    }

    #[inline(always)]
    pub fn leaf(&self, id: u32) {
        prefetch(self.leaf_address(id), LEAF_LINES);
    }

    /// Either, if it `is_wanted`. In place of a branch, it asks for lines that are at hand.
    #[inline(always)]
    pub fn child(&self, child: u32, is_wanted: bool) {
        let (is_leaf, at_hand) = (child >= LEAF, self.nodes.address);
        let first =
            select_unpredictable(is_leaf, self.leaf_address(child), self.nodes.address(child as usize));
        let first = select_unpredictable(is_wanted, first, at_hand);
        prefetch(first, LEAF_LINES);
        let rest = select_unpredictable(is_leaf, at_hand, first).wrapping_add(LEAF_LINES * CACHE_LINE);
        prefetch(rest, size_of::<Node>() / CACHE_LINE - LEAF_LINES);
    }

    #[inline(always)]
    fn leaf_address(&self, id: u32) -> usize {
        let (kind, index) = kind_and_index(id);
        self.leaves[kind as usize % KINDS].address(index)
    }
}

/// Enough for a pair of triangles.
const LEAF_LINES: usize = 3;

#[inline(always)]
fn prefetch(address: usize, lines: usize) {
    for line in 0..lines {
        branches::prefetch_read_data::<u8, 0>(std::ptr::without_provenance(
            address.wrapping_add(line * CACHE_LINE),
        ));
    }
}
