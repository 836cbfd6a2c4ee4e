//! BVH traversal in three forms: a frustum around a bundle, a single packet, and a stream of independent rays.
//! Each form yields leaves and never intersects a primitive; [`crate::query`] does that, and chooses the form.
//!
//! The parameter `ANY` selects an any-hit (occlusion) query, which visits leaves in any order. A closest-hit query
//! visits them front to back.

mod descent;
mod frustum;
mod leaf_queue;
mod packet;
mod stream;

pub use self::descent::Descent;
use fearless_simd::prelude::*;
pub use frustum::{FrustumTraversal, StackEntry};
pub use leaf_queue::{LeafQueue, RAYS};
pub use packet::PacketTraversal;
pub use stream::StreamTraversal;

use crate::lanes::{self, Floats, LANES};

/// Turns entry distances into distinct sort keys by putting the lane number in the low bits. A child's position on
/// the stack is the number of children with a greater key, so the nearest child ends up on top.
#[inline(always)]
fn sort_keys<S: Simd>(entry: Floats<S>) -> Floats<S> {
    Floats::from_bits(entry.to_bits() & !(LANES as u32 - 1) | lanes::lane_numbers(entry.token()))
}
