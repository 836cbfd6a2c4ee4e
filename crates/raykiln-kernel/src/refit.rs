//! Leaves that fit shapes better than one box each does: several for a thin cone, and one for two triangles.

use rayon::prelude::*;

use crate::bvh::Leaf;
use crate::id::{PAIRED, can_pair, kind_and_index};
use crate::primitive::{Primitives, Storage};
use crate::{CappedCone, Cone};

/// The most boxes that one cone is cut into, and the most that such cuts add to a geometry.
const MAX_PIECES: usize = 32;
const MAX_EXTRA_LEAVES: usize = 1 << 19;

/// Two triangles share a leaf if its area is at most this share of the sum of theirs.
const PAIR_AREA: f32 = 0.85;

/// Fewer leaves than this do not repay waking another thread.
const LEAVES_PER_TASK: usize = 4096;

/// Trimmed cones are left whole, since each piece would repeat the costly test.
pub fn cut_thin_cones(leaves: &mut Vec<Leaf>, primitives: &Primitives) {
    if primitives.cones.is_empty() && primitives.capped_cones.is_empty() {
        return;
    }
    let thin_cone = |leaf: &Leaf| {
        let cone = match kind_and_index(leaf.id()) {
            _ if leaf.is_empty() => return None,
            (Cone::KIND, index) => &primitives.cones[index].shape,
            (CappedCone::KIND, index) => &primitives.capped_cones[index].shape.0,
            _ => return None,
        };
        Some(cone).filter(|cone| cone.useful_pieces() > 1)
    };
    let count = leaves.par_iter().with_min_len(LEAVES_PER_TASK).filter_map(thin_cone).count();
    let most_pieces = MAX_PIECES.min(1 + MAX_EXTRA_LEAVES / count.max(1));
    let cut = |leaves: &mut [Leaf]| {
        let mut extra = Vec::new();
        for leaf in leaves {
            let Some(cone) = thin_cone(leaf) else { continue };
            let (id, pieces, cone) = (leaf.id(), cone.useful_pieces().min(most_pieces), cone.widen());
            *leaf = Leaf::new(id, cone.piece_bounds(0, pieces));
            extra.extend((1..pieces).map(|piece| Leaf::new(id, cone.piece_bounds(piece, pieces))));
        }
        extra
    };
    if count > 0 {
        let extra: Vec<_> = leaves.par_chunks_mut(LEAVES_PER_TASK).map(cut).collect();
        leaves.reserve_exact(extra.iter().map(Vec::len).sum());
        leaves.extend(extra.into_iter().flatten());
    }
}

/// Gives one leaf to consecutive triangles whose boxes are much the same, as the halves of a quad's are.
pub fn pair_triangles(leaves: &mut Vec<Leaf>) {
    leaves.dedup_by(|next, leaf| {
        let (both, apart) = (leaf.aabb().union(next.aabb()), leaf.aabb().area() + next.aabb().area());
        let is_triangle = can_pair(kind_and_index(leaf.id()).0);
        let is_pair = is_triangle && next.id() == leaf.id() + 1 && both.area() <= PAIR_AREA * apart;
        if is_pair {
            *leaf = Leaf::tight(leaf.id() + PAIRED, both);
        }
        is_pair
    });
}
