//! Per-item colors. The tag of a colored item numbers the item instead of its material, so the color follows a hit
//! through instances and CSG, and takes no room in the kernel's primitives.

use std::collections::HashMap;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Real, Words};
use raykiln_kernel::{CUTTER, Tag, Vector, Vectors};
use raykiln_scene::ItemColor;

/// The tag bit of a colored item. The bits below it hold the item's number.
pub const COLORED: Tag = CUTTER >> 1;

/// The colored items of all objects, numbered consecutively.
#[derive(Clone, Debug, Default)]
pub struct ColoredItems {
    runs: Vec<Run>,
    /// The tag of each run's first item, by the address of its colors and the tag of its object's material.
    first_tags: HashMap<(usize, Tag), Tag>,
}

/// The items of one object.
#[derive(Clone, Debug)]
struct Run {
    first: u32,
    material: u32,
    colors: Arc<[ItemColor]>,
}

/// The factors of the base color and the opacity at a packet's hits.
pub struct Tint<S: Simd> {
    pub color: Vectors<S>,
    pub alpha: Floats<S>,
}

impl ColoredItems {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The tag of the first item, if these colors were added for a material with this `tag`.
    pub fn find(&self, colors: &Arc<[ItemColor]>, tag: Tag) -> Option<Tag> {
        self.first_tags.get(&(colors.as_ptr().addr(), tag)).copied()
    }

    /// Numbers some items that are shaded as `material`, and returns the tag of the first, with these `flags`. Returns
    /// `None` if the numbers have run out, which takes more items than a geometry can hold.
    pub fn add(&mut self, colors: &Arc<[ItemColor]>, tag: Tag, material: u32, flags: Tag) -> Option<Tag> {
        let first = self.runs.last().map_or(0, |run| run.first + run.colors.len() as u32);
        if first as usize + colors.len() >= COLORED as usize {
            return None;
        }
        self.runs.push(Run { first, material, colors: Arc::clone(colors) });
        self.first_tags.insert((colors.as_ptr().addr(), tag), first | COLORED | flags);
        Some(first | COLORED | flags)
    }

    /// The material index of a colored item's tag.
    pub fn material(&self, tag: Tag) -> u32 {
        self.run(tag % COLORED).material
    }

    /// Replaces the `indices` of the `active` lanes whose tags are colored by the indices of their materials.
    #[simd]
    #[inline(never)]
    pub fn set_materials<S: Simd>(&self, tags: Words<S>, active: Mask<S>, indices: &mut Words<S>) {
        let mut remaining = active & (tags & COLORED).simd_ne(0);
        while let Some((run, lanes)) = self.take_run(tags, &mut remaining) {
            *indices = lanes.select(Words::splat(tags.token(), run.material), *indices);
        }
    }

    /// The tint of the `active` lanes, or `None` if none of their tags is colored. Other lanes are opaque white.
    #[simd]
    #[inline(never)]
    pub fn tint<S: Simd>(&self, tags: Words<S>, active: Mask<S>) -> Option<Tint<S>> {
        let mut remaining = active & (tags & COLORED).simd_ne(0);
        if !remaining.any_true() {
            return None;
        }
        let mut colors = [ItemColor::WHITE; LANES];
        while let Some((run, lanes)) = self.take_run(tags, &mut remaining) {
            for lane in lanes::each(lanes) {
                colors[lane] = run.colors[(tags[lane] % COLORED - run.first) as usize];
            }
        }
        let [red, green, blue, alpha] = Floats::columns(tags.token(), |lane| colors[lane].rgba().to_array());
        Some(Tint { color: Vector::new(red, green, blue), alpha })
    }

    /// Returns the run of the first `remaining` lane and all the lanes in that run, which it removes from `remaining`.
    #[inline(always)]
    fn take_run<S: Simd>(&self, tags: Words<S>, remaining: &mut Mask<S>) -> Option<(&Run, Mask<S>)> {
        let numbers = tags & (COLORED - 1);
        let run = self.run(numbers[lanes::each(*remaining).next()?]);
        let lanes =
            *remaining & numbers.simd_ge(run.first) & numbers.simd_lt(run.first + run.colors.len() as u32);
        *remaining &= !lanes;
        lanes.any_true().then_some((run, lanes))
    }

    #[inline(always)]
    fn run(&self, number: u32) -> &Run {
        &self.runs[self.runs.partition_point(|run| run.first <= number) - 1]
    }
}
