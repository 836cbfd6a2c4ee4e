//! Instances in stream traversal. The rays that reach any instance of one geometry are transformed, each by its own
//! instance, and traverse that geometry as one bundle.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Stack;
use super::stream::{Pair, StreamQuery};
use crate::bvh::traverse::RAYS;
use crate::id::kind_and_index;
use crate::instance::to_parent;
use crate::lanes::{self, Floats, LANES, Words};
use crate::object_space::ObjectSpaces;
use crate::shape::Gather;
use crate::{BUNDLE, Geometry, Hits, Isa, Rays, Vector};

/// The scratch memory for one level of instancing.
pub struct InstanceQuery<S: Simd> {
    rays: [Rays<Floats<S>>; BUNDLE],
    hits: [Hits<S>; BUNDLE],
    /// The transforms of each packet, and the factors by which they scale distances.
    spaces: Vec<(ObjectSpaces<Floats<S>>, Floats<S>)>,
    stack: Stack<S>,
}

impl<S: Isa> InstanceQuery<S> {
    #[cold]
    #[inline(never)]
    pub fn new(simd: S, parent: &Geometry) -> Box<Self> {
        let hits = Hits::none(simd);
        let rays = Rays::new(Vector::zero(simd), Vector::zero(simd), hits.mask);
        let stack = Stack { is_coherent: false, ..parent.stack(simd) };
        Box::new(Self { rays: [rays; BUNDLE], hits: [hits; BUNDLE], spaces: Vec::new(), stack })
    }

    /// Intersects some pairs of an instance and a ray of the `stream`, and merges the results into `hits`.
    pub fn intersect<const ANY: bool>(
        &mut self,
        simd: S,
        parent: &Geometry,
        mut pairs: &mut [Pair],
        stream: &mut StreamQuery,
        hits: &mut [Hits<S>],
    ) {
        let shared = |pair: &Pair| &parent.primitives.instances[kind_and_index(pair.id).1].shape.geometry;
        while let Some(geometry) = pairs.first().map(shared) {
            // A branchless partition moves the pairs that share this geometry to the front.
            let mut count = 0;
            for index in 0..pairs.len() {
                let is_same = Arc::ptr_eq(shared(&pairs[index]), geometry);
                pairs.swap(count, index);
                count += usize::from(is_same);
            }
            let same;
            (same, pairs) = pairs.split_at_mut(count);
            for bundle in same.chunks(RAYS) {
                self.intersect_bundle::<ANY>(simd, parent, geometry, bundle, stream, hits);
            }
        }
    }

    #[simd]
    fn intersect_bundle<const ANY: bool>(
        &mut self,
        simd: S,
        parent: &Geometry,
        geometry: &Geometry,
        pairs: &[Pair],
        stream: &mut StreamQuery,
        hits: &mut [Hits<S>],
    ) {
        let primitives = &parent.primitives;
        if self.stack.entries.len() < geometry.stack_size() {
            self.stack.entries = vec![0; geometry.stack_size()].into();
        }
        let index = |pairs: &[Pair], lane: usize| kind_and_index(pairs[lane.min(pairs.len() - 1)].id).1;
        self.spaces.clear();
        for (pairs, local) in pairs.chunks(LANES).zip(&mut self.rays) {
            let ray_ids = std::array::from_fn(|lane| pairs[lane.min(pairs.len() - 1)].ray);
            let spaces = std::array::from_fn(|lane| &primitives.instances[index(pairs, lane)].shape.space);
            let space = Gather::<Floats<S>, _, LANES>::new(simd, spaces).load();
            let mut rays = stream.rays(&ray_ids, lanes::first_lanes(simd, pairs.len()));
            rays.end = stream.ends::<S, ANY>(simd, &ray_ids);
            rays.active &= rays.end.simd_ge(rays.start);
            let scale;
            (*local, scale) = space.rays(&rays);
            self.spaces.push((space, scale));
        }
        let packets = self.spaces.len();
        geometry.traverse::<S, ANY>(simd, &self.rays[..packets], &mut self.hits[..packets], &mut self.stack);
        for (packet, pairs) in pairs.chunks(LANES).enumerate() {
            let (found, (space, scale)) = (&mut self.hits[packet], &self.spaces[packet]);
            if !found.mask.any_true() {
                continue;
            }
            let tags = Words::from_fn(simd, |lane| primitives.instances[index(pairs, lane)].tag);
            to_parent::<S, ANY>(found, &self.rays[packet], *scale, space, tags);
            let numbers = Words::from_fn(simd, |lane| index(pairs, lane) as u32 + 1);
            found.instance = found.instance << primitives.instance_bits() | numbers;
            for lane in lanes::each(found.mask) {
                stream.record::<S, ANY>(pairs[lane], found, lane, hits);
            }
        }
    }
}
