//! Per-item colors. The tag of a colored item numbers the item instead of its material, so the color follows a hit
//! through instances and CSG, and takes no room in the kernel's primitives.
//!
//! The lower tag wins a tie between coincident surfaces. So that colored items rank like their material, their tags fill a gap
//! before the first material that has any, and the tags of later materials lie beyond that gap.

use std::collections::HashMap;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Real, Words};
use raykiln_kernel::{CUTTER, Tag, Vector, Vectors};
use raykiln_scene::{ItemColor, Scene};

/// The number of tags in the gap.
const GAP: Tag = CUTTER >> 1;

/// The colored items of all objects, numbered consecutively.
#[derive(Clone, Debug, Default)]
pub struct ColoredItems {
    /// The first tag of the gap, if the scene has colored items.
    start: Option<Tag>,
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
    pub fn new(scene: &Scene) -> Self {
        let colored = scene.distinct_objects().filter(|object| object.colors.is_some());
        let materials =
            colored.map(|object| object.material.get(0).map_or(scene.materials.len() as u32, |id| id.0));
        Self { start: materials.min(), ..Self::default() }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.start.is_none()
    }

    /// The tag of a material, without flags.
    #[inline(always)]
    pub fn tag(&self, material: u32) -> Tag {
        if self.start.is_some_and(|start| material >= start) { material + GAP } else { material }
    }

    /// The tag of the first item, if these colors were added for a material with this `tag`.
    pub fn find(&self, colors: &Arc<[ItemColor]>, tag: Tag) -> Option<Tag> {
        self.first_tags.get(&(colors.as_ptr().addr(), tag)).copied()
    }

    /// Numbers some items that are shaded as `material`, and returns the tag of the first, with these `flags`. Returns
    /// `None` if the numbers have run out, which takes more items than a geometry can hold.
    pub fn add(&mut self, colors: &Arc<[ItemColor]>, tag: Tag, material: u32, flags: Tag) -> Option<Tag> {
        let start = self.start?;
        let first = self.runs.last().map_or(start, |run| run.first + run.colors.len() as u32);
        if (first - start) as usize + colors.len() > GAP as usize {
            return None;
        }
        self.runs.push(Run { first, material, colors: Arc::clone(colors) });
        self.first_tags.insert((colors.as_ptr().addr(), tag), first | flags);
        Some(first | flags)
    }

    /// The material index of a tag. Here and below, tags have no flags.
    #[inline(always)]
    pub fn material(&self, tag: Tag) -> u32 {
        match self.start {
            Some(start) if tag >= start + GAP => tag - GAP,
            Some(start) if tag >= start => self.run(tag).material,
            _ => tag,
        }
    }

    /// The material index of the tag in each `active` lane.
    #[simd]
    #[inline(never)]
    pub fn materials<S: Simd>(&self, tags: Words<S>, active: Mask<S>) -> Words<S> {
        let mut indices = tags.simd_ge(GAP).select(tags - GAP, tags);
        let mut remaining = active & self.are_items(tags);
        while let Some((run, lanes)) = self.take_run(tags, &mut remaining) {
            indices = lanes.select(Words::splat(tags.token(), run.material), indices);
        }
        indices
    }

    /// The tint of the `active` lanes, or `None` if none of their tags is colored. Other lanes are opaque white.
    #[simd]
    #[inline(never)]
    pub fn tint<S: Simd>(&self, tags: Words<S>, active: Mask<S>) -> Option<Tint<S>> {
        let mut remaining = active & self.are_items(tags);
        if !remaining.any_true() {
            return None;
        }
        let mut colors = [ItemColor::WHITE; LANES];
        while let Some((run, lanes)) = self.take_run(tags, &mut remaining) {
            for lane in lanes::each(lanes) {
                colors[lane] = run.colors[(tags[lane] - run.first) as usize];
            }
        }
        let [red, green, blue, alpha] = Floats::columns(tags.token(), |lane| colors[lane].rgba().to_array());
        Some(Tint { color: Vector::new(red, green, blue), alpha })
    }

    #[inline(always)]
    fn are_items<S: Simd>(&self, tags: Words<S>) -> Mask<S> {
        (tags - self.start.unwrap_or(0)).simd_lt(GAP)
    }

    /// Returns the run of the first `remaining` lane and all the lanes in that run, which it removes from `remaining`.
    #[inline(always)]
    fn take_run<S: Simd>(&self, tags: Words<S>, remaining: &mut Mask<S>) -> Option<(&Run, Mask<S>)> {
        let run = self.run(tags[lanes::each(*remaining).next()?]);
        let lanes = *remaining & tags.simd_ge(run.first) & tags.simd_lt(run.first + run.colors.len() as u32);
        *remaining &= !lanes;
        lanes.any_true().then_some((run, lanes))
    }

    #[inline(always)]
    fn run(&self, tag: Tag) -> &Run {
        &self.runs[self.runs.partition_point(|run| run.first <= tag) - 1]
    }
}
