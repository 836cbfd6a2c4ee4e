//! The z-buffer's bins: which primitives may cover each tile of the picture.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A, Vec4, Vec4Swizzles};
use raykiln_kernel::lanes::{Floats, LANES};
use raykiln_kernel::{Geometry, Hits, Rays, Stack};
use raykiln_scene::{Antialias, Settings};
use rayon::prelude::*;

use crate::eye::Eye;
use crate::film::{Rect, TILE};

/// How far outside its tile a sampler may look, in pixels.
const BORDER: f32 = 1.0;

/// A primitive that spans more tiles than this goes in one list for all, so that memory does not grow
/// as primitives times tiles.
const MOST_TILES: usize = 64;

/// A primitive, and its left, top, right and bottom in the picture.
#[derive(Clone, Copy)]
struct Entry {
    id: u32,
    extent: [f32; 4],
}

/// One thread's share of the primitives: a list for each tile, and a last for the large ones.
type Share = Vec<Vec<Entry>>;

pub struct Bins {
    shares: Vec<Share>,
    columns: usize,
}

/// The left, top, right and bottom of the samples in each packet of a bundle.
pub type PacketExtents = [[f32; LANES]; 4];

impl Bins {
    pub fn new(geometry: &Geometry, eye: &Eye, settings: &Settings) -> Self {
        let size = Vec2::new(settings.size.width as f32, settings.size.height as f32);
        let tiles = (size / TILE as f32).ceil().as_uvec2();
        let (columns, count) = (tiles.x as usize, tiles.element_product() as usize);
        let (shares, only_centers) =
            (rayon::current_num_threads(), settings.antialias == Antialias::Uniform(1));
        let bin_share = |share| {
            let mut lists = vec![Vec::new(); count + 1];
            geometry.each_box(share, shares, |id, min: Vec3A, max| {
                let Some(extent) = eye.project(min, max) else { return };
                let seen = extent.clamp(
                    Vec4::splat(-2.0 * BORDER),
                    (size + 2.0 * BORDER).extend(size.x + 2.0 * BORDER).extend(size.y + 2.0 * BORDER),
                );
                // Most triangles of a dense mesh fall between the centres of the pixels.
                let centers_before = (seen + 2.5).as_uvec4();
                if only_centers
                    && (centers_before.x == centers_before.z || centers_before.y == centers_before.w)
                {
                    return;
                }
                let tile_of = |point: Vec2| (point / TILE as f32).as_uvec2().min(tiles - 1);
                let (first, last, entry) = (
                    tile_of(seen.xy() - BORDER),
                    tile_of(seen.zw() + BORDER),
                    Entry { id, extent: seen.into() },
                );
                if (last - first + 1).element_product() as usize > MOST_TILES {
                    return lists[count].push(entry);
                }
                for row in first.y as usize..last.y as usize + 1 {
                    lists[row * columns..][first.x as usize..last.x as usize + 1]
                        .iter_mut()
                        .for_each(|list| list.push(entry));
                }
            });
            lists
        };
        Self { shares: (0..shares).into_par_iter().map(bin_share).collect(), columns }
    }

    /// Finds the first hits of a bundle of eye rays in one tile.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &self,
        geometry: &Geometry,
        tile: Rect,
        extents: &PacketExtents,
        bundle: &[Rays<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut Stack<S>,
    ) {
        let (simd, bin) =
            (bundle[0].token(), tile.top as usize / TILE * self.columns + tile.left as usize / TILE);
        let own = self.shares.iter().map(|lists| &lists[bin][..]);
        let lists = own.chain(self.shares.iter().map(|lists| &lists[lists.len() - 1][..]));
        let [left, top, right, bottom] = extents;
        let (left, top) = (Floats::load_array_ref(simd, left), Floats::load_array_ref(simd, top));
        let (right, bottom) = (Floats::load_array_ref(simd, right), Floats::load_array_ref(simd, bottom));
        geometry.rasterize(
            simd,
            bundle,
            hits,
            lists,
            #[inline(always)]
            |&Entry { id, extent }| {
                (
                    id,
                    right.simd_ge(extent[0])
                        & bottom.simd_ge(extent[1])
                        & left.simd_le(extent[2])
                        & top.simd_le(extent[3]),
                )
            },
            stack,
        );
    }
}
