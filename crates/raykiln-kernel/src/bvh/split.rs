//! Cuts a cluster in two where the surface area heuristic says that rays will do least work.

use glam::Vec3A;

use super::{Aabb, Leaf};

const BINS: usize = 16;

/// A large cluster chooses its cut from about this many of its leaves.
const SAMPLE: usize = 256;

/// Near the root there are too few clusters to busy all threads, so passes this long are shared.
const LONG_PASS: usize = 1 << 16;

/// Leaves that will lie under one child.
pub struct Cluster<'a> {
    pub leaves: &'a mut [Leaf],
    pub bounds: Aabb,
}

impl<'a> Cluster<'a> {
    pub fn new(leaves: &'a mut [Leaf]) -> Self {
        Self { bounds: bounds(leaves), leaves }
    }
}

fn bounds(leaves: &[Leaf]) -> Aabb {
    if leaves.len() > LONG_PASS {
        let (first, second) = leaves.split_at(leaves.len() / 2);
        let (first, second) = rayon::join(|| bounds(first), || bounds(second));
        return first.union(second);
    }
    leaves.iter().fold(Aabb::EMPTY, |bounds, leaf| bounds.union(leaf.aabb()))
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, count: 0 };

    fn merge(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// A node costs as much half empty as full, hence the extra count. An empty bin's cost is infinite.
    fn cost(self) -> f32 {
        self.bounds.area() * (self.count + 8) as f32
    }
}

/// Two clusters, neither empty, from two or more leaves.
pub fn split(leaves: &mut [Leaf]) -> [Cluster<'_>; 2] {
    let low = best_cut(leaves).map(|(axis, position)| partition(leaves, axis, position));
    // Where no plane parts them, as with copies of one shape, any halves will do.
    let low = low.filter(|low| (1..leaves.len()).contains(low)).unwrap_or(leaves.len() / 2);
    let (low, high) = leaves.split_at_mut(low);
    [Cluster::new(low), Cluster::new(high)]
}

/// The axis and the position of the cheapest cut between bins.
fn best_cut(leaves: &[Leaf]) -> Option<(usize, f32)> {
    let sample = || leaves.iter().step_by((leaves.len() / SAMPLE) | 1).map(Leaf::aabb);
    let middles = sample().fold(Aabb::EMPTY, |middles, aabb| middles.union(Aabb::point(aabb.middle())));
    let bin_width = (middles.max - middles.min).max(Vec3A::splat(1e-30)) / (BINS as f32 - 0.01);
    let bins_per_unit = bin_width.recip();

    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for bounds in sample() {
        let place = (bounds.middle() - middles.min) * bins_per_unit;
        // Adding 2²³ leaves the nearest whole number in the low bits, far faster than a cast.
        let place = (place + 0.5 + 8_388_608.0).to_array();
        for (bins, place) in bins.iter_mut().zip(place) {
            let bin = &mut bins[(place.to_bits() as usize).saturating_sub(0x4b00_0001) % BINS];
            *bin = bin.merge(Bin { bounds, count: 1 });
        }
    }

    let (mut best, mut best_cost) = (None, f32::INFINITY);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut above, mut cost_above) = (Bin::EMPTY, [0.0; BINS]);
        for cut in (1..BINS).rev() {
            above = above.merge(bins[cut]);
            cost_above[cut] = above.cost();
        }
        let mut below = Bin::EMPTY;
        for cut in 1..BINS {
            below = below.merge(bins[cut - 1]);
            let cost = below.cost() + cost_above[cut];
            if cost < best_cost {
                (best, best_cost) = (Some((axis, cut)), cost);
            }
        }
    }
    best.map(|(axis, cut)| (axis, middles.min[axis] + bin_width[axis] * cut as f32))
}

/// Moves the leaves below the cut to the front, without a branch to mispredict, and counts them.
fn partition(leaves: &mut [Leaf], axis: usize, position: f32) -> usize {
    if leaves.len() > LONG_PASS {
        let (first, second) = leaves.split_at_mut(leaves.len() / 2);
        let lows = rayon::join(|| partition(first, axis, position), || partition(second, axis, position));
        let misplaced = lows.1.min(first.len() - lows.0);
        first[lows.0..][..misplaced].swap_with_slice(&mut second[lows.1 - misplaced..lows.1]);
        return lows.0 + lows.1;
    }
    let (position, mut low) = (Vec3A::splat(position), 0);
    for at in 0..leaves.len() {
        let is_low = leaves[at].aabb().middle().cmplt(position).bitmask() >> axis & 1;
        leaves.swap(low, at);
        low += is_low as usize;
    }
    low
}
