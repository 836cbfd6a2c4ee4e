//! Object-median splits that fill almost every node. The SAH fills about two thirds of each, so among spheres these take a
//! quarter less memory, and traversal is about 4% slower.

use super::sah::Cluster;
use super::{Aabb, Leaf};
use crate::lanes::LANES;

/// Larger clusters are left to the SAH, which finds the gaps in a scene.
pub const MAX_LEAVES: usize = LANES.pow(3);

/// Splits more than [`LANES`] leaves into at most that many clusters. All but one have a power of [`LANES`] leaves.
pub fn split<'a>(cluster: Cluster<'a>, parts: &mut Vec<Cluster<'a>>) {
    let size = LANES.pow((cluster.leaves.len() - 1).ilog(LANES));
    split_to_size(cluster, size, parts);
}

fn split_to_size<'a>(cluster: Cluster<'a>, size: usize, parts: &mut Vec<Cluster<'a>>) {
    if cluster.leaves.len() <= size {
        return parts.push(cluster);
    }
    let Cluster { leaves, bounds: Aabb { min, max } } = cluster;
    let axis = (max - min).max_position();
    let middle = leaves.len().div_ceil(size) / 2 * size;
    let position = |leaf: &Leaf| leaf.aabb().doubled_centroid()[axis];
    leaves.select_nth_unstable_by(middle, |a, b| position(a).total_cmp(&position(b)));
    let (low, high) = leaves.split_at_mut(middle);
    split_to_size(Cluster::new(low), size, parts);
    split_to_size(Cluster::new(high), size, parts);
}
