//! The hits of a packet, grouped by material.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Hits, Vector, Vectors};
use raykiln_scene::Color;

use super::{CompiledMaterial, MaterialTable};

/// The distinct materials of a packet, each with its lanes. Most packets have only one, so a parameter is broadcast to the
/// lanes only when shading asks for it.
#[derive(Clone, Copy)]
pub struct MaterialGroups<'a, S: Simd> {
    simd: S,
    materials: [&'a CompiledMaterial; LANES],
    lanes: [u16; LANES],
    count: usize,
}

impl<'a, S: Simd> MaterialGroups<'a, S> {
    #[inline(always)]
    pub fn new(table: &'a MaterialTable, hits: &Hits<S>) -> Self {
        Self::of_lanes(table, hits, hits.mask)
    }

    /// The groups of only some of the hits.
    #[inline(always)]
    pub fn of_lanes(table: &'a MaterialTable, hits: &Hits<S>, active: Mask<S>) -> Self {
        let indices = table.indices(hits.tag, active);
        let first = indices[lanes::each(active).next().unwrap_or(0)];
        if active.any_true() && !(active & indices.simd_ne(first)).any_true() {
            return Self::single(&table.all[first as usize], active);
        }
        let mut groups =
            Self { simd: active.token(), materials: [&table.all[0]; LANES], lanes: [0; LANES], count: 0 };
        for (index, lanes) in lanes::distinct(indices, active) {
            groups.materials[groups.count % LANES] = &table.all[index as usize];
            groups.lanes[groups.count % LANES] = lanes.to_bitmask() as u16;
            groups.count += 1;
        }
        groups
    }

    #[inline(always)]
    pub fn single(material: &'a CompiledMaterial, active: Mask<S>) -> Self {
        Self {
            simd: active.token(),
            materials: [material; LANES],
            lanes: [active.to_bitmask() as u16; LANES],
            count: 1,
        }
    }

    /// The groups whose material passes a test, if there are any.
    #[inline(always)]
    pub fn filter(&self, test: impl Fn(&CompiledMaterial) -> bool) -> Option<Self> {
        let mut kept = Self { count: 0, ..*self };
        for group in 0..self.count.min(LANES) {
            (kept.materials[kept.count % LANES], kept.lanes[kept.count % LANES]) =
                (self.materials[group], self.lanes[group]);
            kept.count += usize::from(test(self.materials[group]));
        }
        (kept.count > 0).then_some(kept)
    }

    /// Returns true if any of the materials passes a test.
    #[inline(always)]
    pub fn any(&self, test: impl Fn(&CompiledMaterial) -> bool) -> bool {
        self.materials[..self.count].iter().any(|material| test(material))
    }

    /// Each material, and its lanes.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&'a CompiledMaterial, Mask<S>)> {
        (0..self.count.min(LANES)).map(
            #[inline(always)]
            |group| (self.materials[group], self.lanes_of(group)),
        )
    }

    /// The lanes whose material passes a test.
    #[inline(always)]
    pub fn mask(&self, test: impl Fn(&CompiledMaterial) -> bool) -> Mask<S> {
        let passing = (0..self.count.min(LANES)).filter(|&group| test(self.materials[group]));
        Mask::from_bitmask(self.simd, passing.fold(0, |bits, group| bits | self.lanes[group]).into())
    }

    /// A number from each lane's material.
    #[inline(always)]
    pub fn number(&self, parameter: impl Fn(&CompiledMaterial) -> f32) -> Floats<S> {
        let mut numbers = Floats::splat(self.simd, parameter(self.materials[0]));
        for group in 1..self.count.min(LANES) {
            numbers = self
                .lanes_of(group)
                .select(Floats::splat(self.simd, parameter(self.materials[group])), numbers);
        }
        numbers
    }

    /// A color from each lane's material.
    #[inline(always)]
    pub fn color(&self, parameter: impl Fn(&CompiledMaterial) -> Color) -> Vectors<S> {
        let mut colors = Vector::splat(self.simd, parameter(self.materials[0]));
        for group in 1..self.count.min(LANES) {
            colors
                .set_where(self.lanes_of(group), Vector::splat(self.simd, parameter(self.materials[group])));
        }
        colors
    }

    #[inline(always)]
    fn lanes_of(&self, group: usize) -> Mask<S> {
        Mask::from_bitmask(self.simd, self.lanes[group].into())
    }
}
