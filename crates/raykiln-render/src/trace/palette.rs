//! The materials under a packet's hits.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Hits, Vector, Vectors};
use raykiln_scene::{Color, Material};

/// The distinct materials of a packet, each with its lanes. Most packets have one, and a property is
/// spread over lanes only when shading asks for it.
pub struct Palette<'a, S: Simd> {
    simd: S,
    materials: [&'a Material; LANES],
    lanes: [u16; LANES],
    count: usize,
}

impl<'a, S: Simd> Palette<'a, S> {
    /// `materials` is indexed by tag, and not empty.
    #[inline(always)]
    pub fn new(materials: &'a [Material], hits: &Hits<S>) -> Self {
        let mut palette =
            Self { simd: hits.mask.token(), materials: [&materials[0]; LANES], lanes: [0; LANES], count: 0 };
        let mut left = hits.mask;
        while let Some(lane) = lanes::each(left).next() {
            let same = hits.tag.simd_eq(hits.tag[lane]);
            palette.materials[palette.count % LANES] = &materials[hits.tag[lane] as usize];
            palette.lanes[palette.count % LANES] = same.to_bitmask() as u16;
            palette.count += 1;
            left &= !same;
        }
        palette
    }

    /// Whether any of the materials passes a test.
    #[inline(always)]
    pub fn any(&self, test: impl Fn(&Material) -> bool) -> bool {
        self.materials[..self.count].iter().any(|material| test(material))
    }

    /// A number from each lane's material.
    #[inline(always)]
    pub fn number(&self, property: impl Fn(&Material) -> f32) -> Floats<S> {
        let mut numbers = Floats::splat(self.simd, property(self.materials[0]));
        for at in 1..self.count.min(LANES) {
            numbers = self.mask(at).select(Floats::splat(self.simd, property(self.materials[at])), numbers);
        }
        numbers
    }

    /// A colour from each lane's material.
    #[inline(always)]
    pub fn color(&self, property: impl Fn(&Material) -> Color) -> Vectors<S> {
        let mut colors = Vector::splat(self.simd, property(self.materials[0]));
        for at in 1..self.count.min(LANES) {
            colors =
                Vector::select(self.mask(at), Vector::splat(self.simd, property(self.materials[at])), colors);
        }
        colors
    }

    #[inline(always)]
    fn mask(&self, at: usize) -> Mask<S> {
        Mask::from_bitmask(self.simd, self.lanes[at].into())
    }
}
