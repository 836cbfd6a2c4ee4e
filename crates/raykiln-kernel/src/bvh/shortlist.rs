//! The few children that a whole bundle of packets can meet.
//!
//! Neighbouring packets would each repeat the same steps near the root. One beam around them all takes
//! those steps once, and often finds that there is nothing, or next to nothing, left to test.

use fearless_simd::prelude::*;

use super::beam::Beam;
use super::{Bvh, LEAF};
use crate::Rays;
use crate::lanes::{self, Floats, LANES};

/// Past this many, testing each against a packet costs more than the packet's own beam would.
const LONGEST: usize = 12;

/// Children as a walk's stack holds them: each is `node * LANES + slot`, and the nearest is last.
#[derive(Clone, Copy)]
pub struct Shortlist {
    pub(super) entries: [u32; LANES],
    pub(super) length: usize,
}

impl Shortlist {
    /// The root alone, which holds everything.
    pub const ROOT: Self = Self { entries: [0; LANES], length: 1 };

    #[inline(always)]
    pub fn new<S: Simd, const ANY: bool>(simd: S, bvh: &Bvh, bundle: &[Rays<Floats<S>>]) -> Self {
        let beam = Beam::new::<ANY>(simd, bundle);
        let (mut entries, mut nearness) = ([0; LANES], [0.0; LANES]);
        let (mut settled, mut length) = (0, 1);
        while settled < length {
            let entry = entries[settled % LANES] as usize;
            let child = bvh.nodes[entry / LANES].children[entry % LANES];
            if child < LEAF {
                let (met, enter) = beam.meets(&bvh.nodes[child as usize]);
                if length + lanes::count(met) <= LONGEST + 1 {
                    length -= 1;
                    entries[settled % LANES] = entries[length % LANES];
                    nearness[settled % LANES] = nearness[length % LANES];
                    for slot in lanes::each(met) {
                        entries[length % LANES] = child * LANES as u32 + slot as u32;
                        nearness[length % LANES] = enter[slot];
                        length += 1;
                    }
                    continue;
                }
            }
            settled += 1;
        }
        let mut list = Self { entries, length };
        if !ANY && length > 1 {
            let listed = lanes::first_lanes(simd, length);
            place_farthest_first(Floats::load_array(simd, nearness), listed, &mut list.entries, |at| {
                entries[at]
            });
        }
        list
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}

/// Writes an `entry` for each of some lanes, in falling order of `nearness`.
#[inline(always)]
pub(super) fn place_farthest_first<S: Simd>(
    nearness: Floats<S>,
    chosen: lanes::Mask<S>,
    places: &mut [u32],
    entry: impl Fn(usize) -> u32,
) {
    // A lane's place is the number that are farther. Its own number in the low bits rules out ties.
    let keys =
        Floats::from_bits(nearness.to_bits() & !(LANES as u32 - 1) | lanes::lane_numbers(chosen.token()));
    for lane in lanes::each(chosen) {
        places[lanes::count(chosen & keys.simd_gt(keys[lane])) % LANES] = entry(lane);
    }
}
