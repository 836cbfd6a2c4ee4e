//! The arrays that store a geometry's primitives, and the dispatch from a primitive id to its intersection test.

use std::ops::Range;
use std::slice;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::bvh::ArrayLayout;
use crate::csg::Untested;
use crate::extent::Extent;
use crate::id::{FILTERED, INSTANCE, KINDS, PRECISE, id, is_simple, kind_and_index, members};
use crate::instance::Instance;
use crate::lanes::{self, Floats, LANES, Mask, Words};
use crate::precise::Precise;
use crate::ray::RaySpace;
use crate::shape::*;
use crate::{Bounds, CsgFilter, Hits, Rays, Shape, Tag};

/// A shape with the tag and the extent that its hits report.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tagged<P: Extent> {
    pub shape: P,
    pub tag: Tag,
    extent: P::Stored,
}

impl<P: Extent> Tagged<P> {
    #[inline(always)]
    pub fn new(shape: P, tag: Tag, extent: f32) -> Self {
        Self { shape, tag, extent: P::store(extent) }
    }

    #[inline(always)]
    fn extent(&self) -> f32 {
        self.shape.extent(self.extent)
    }

    #[inline(always)]
    fn hits<S: Simd>(&self, id: u32, hit: Intersection<Floats<S>>) -> Hits<S> {
        let simd = hit.mask.token();
        Hits::new(
            hit,
            Words::splat(simd, id),
            Words::splat(simd, self.tag),
            Floats::splat(simd, self.extent()),
        )
    }

    /// Intersects the selected `packets` of a bundle. Returns a bit for each packet that recorded a hit.
    #[inline(always)]
    fn intersect<S: Simd, const ANY: bool>(
        &self,
        id: u32,
        packets: Mask<S>,
        active: Mask<S>,
        bundle: &[Rays<Floats<S>>],
        spaces: &[RaySpace<Floats<S>>],
        hits: &mut [Hits<S>],
    ) -> u64
    where
        P: Surface<Floats<S>>,
    {
        let mut changed = 0;
        for packet in lanes::each(packets) {
            let (rays, hits) = (&bundle[packet], &mut hits[packet]);
            if let Some(hit) = self.shape.intersect(&spaces[packet], active & hits.unfinished::<ANY>(rays)) {
                changed |= u64::from(hits.record::<ANY>(rays, &self.hits(id, hit))) << packet;
            }
        }
        changed
    }
}

/// A primitive whose hits must pass a CSG filter.
#[derive(Clone, Copy, Debug)]
pub struct Filtered {
    pub id: u32,
    /// An index into [`Primitives::filters`].
    pub filter: u32,
}

/// Primitives with consecutive ids, from one call to the builder.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub first_id: u32,
    pub first_item: usize,
    pub label: u32,
    pub mesh: u32,
}

/// A shape that has a fast `f32` form, and that a [`Builder`](crate::Builder) can add in bulk.
pub trait Primitive: Storage + Into<Shape> {}

pub trait Storage: Copy {
    type F32: Extent + Default + Send;
    const KIND: u32;

    fn array(primitives: &mut Primitives) -> &mut Vec<Tagged<Self::F32>>;
    fn rounded(&self) -> (Self::F32, Bounds);
}

macro_rules! primitives {
    (streamed: [$($shape:ident in $array:ident),*], single: [$($single:tt)*], double: $double:tt) => {
        primitives!($($shape in $array,)* $($single)*);

        /// The kinds below this number can be tested by [`Primitives::intersect_per_lane`].
        pub const STREAMED: u32 = [$($shape::KIND),*].len() as u32;

        impl Primitives {
            /// Intersects each `active` ray with a primitive of its own. All the `ids` are of one streamed `kind`.
            #[inline(always)]
            pub fn intersect_per_lane<S: Simd>(
                &self,
                kind: u32,
                ids: &[u32; LANES],
                rays: &RaySpace<Floats<S>>,
                active: Mask<S>,
            ) -> Option<Hits<S>> {
                match kind {
                    $($shape::KIND => {
                        let mut chosen = [self.$array.first()?; LANES];
                        for lane in 0..LANES {
                            chosen[lane] = &self.$array[kind_and_index(ids[lane]).1];
                        }
                        let gather = Gather::<Floats<S>, _, LANES>::new(rays.token(), chosen);
                        let hit = gather.map(|it| &it.shape).intersect(rays, active)?;
                        let tags = Words::from_fn(rays.token(), |lane| chosen[lane].tag);
                        Some(Hits::new(hit, Words::load_array_ref(rays.token(), ids), tags, gather.scalar(|it| it.extent())))
                    })*
                    _ => None,
                }
            }
        }
    };
    ($($shape:ident in $array:ident),*) => {
        /// Numbers the kinds of primitive. The `f32` shapes come first.
        pub enum Kind { $($shape,)* Precise, Instance, Filtered }

        #[derive(Debug, Default)]
        pub struct Primitives {
            $(pub $array: Vec<Tagged<$shape<f32>>>,)*
            pub precise: Vec<Tagged<Precise>>,
            pub instances: Vec<Tagged<Instance>>,
            pub filtered: Vec<Filtered>,
            pub filters: Vec<CsgFilter>,
            /// Sorted by id.
            pub runs: Vec<Run>,
        }

        $(impl Primitive for $shape {}

        impl Storage for $shape {
            type F32 = $shape<f32>;
            const KIND: u32 = Kind::$shape as u32;

            fn array(primitives: &mut Primitives) -> &mut Vec<Tagged<Self::F32>> {
                &mut primitives.$array
            }

            #[inline]
            fn rounded(&self) -> (Self::F32, Bounds) {
                (self.narrow(), self.bounds())
            }
        })*

        impl Primitives {
            /// The number of simple primitives of a kind.
            pub fn count(&self, kind: u32) -> usize {
                match kind { $($shape::KIND => self.$array.len(),)* _ => 0 }
            }

            /// For each kind of leaf, the array that holds its primitives.
            pub fn layouts(&self) -> [ArrayLayout; KINDS] {
                std::array::from_fn(|kind| match kind_and_index(members(id(kind as u32, 0)).start).0 {
                    $($shape::KIND => ArrayLayout::of(&self.$array),)*
                    PRECISE => ArrayLayout::of(&self.precise),
                    INSTANCE => ArrayLayout::of(&self.instances),
                    _ => ArrayLayout::of(&self.filtered),
                })
            }

            /// The tag of a simple primitive.
            #[inline(always)]
            pub fn tag(&self, id: u32) -> Tag {
                match kind_and_index(id) { $(($shape::KIND, index) => self.$array[index].tag,)* _ => 0 }
            }

            /// Intersects the `active` lanes of the selected `packets` with a leaf of simple primitives. Returns
            /// the packets that recorded a hit.
            #[simd]
            fn intersect_simple<S: Simd, const ANY: bool>(
                &self,
                packets: Mask<S>,
                active: Mask<S>,
                leaf: u32,
                bundle: &[Rays<Floats<S>>],
                spaces: &[RaySpace<Floats<S>>],
                hits: &mut [Hits<S>],
            ) -> Mask<S> {
                let mut changed = 0;
                for id in members(leaf) {
                    changed |= match kind_and_index(id) {
                        $(($shape::KIND, index) => self.$array[index].intersect::<S, ANY>(id, packets, active, bundle, spaces, hits),)*
                        _ => 0,
                    };
                }
                Mask::from_bitmask(packets.token(), changed)
            }

            /// The closest hits on a simple primitive.
            #[inline(always)]
            pub fn simple_hits<S: Simd>(&self, id: u32, rays: &RaySpace<Floats<S>>, active: Mask<S>) -> Option<Hits<S>> {
                match kind_and_index(id) {
                    $(($shape::KIND, index) => {
                        let tagged = &self.$array[index];
                        Some(tagged.hits(id, tagged.shape.intersect(rays, active)?))
                    })*
                    _ => None,
                }
            }
        }
    };
}

with_shapes!(primitives);

impl Primitives {
    /// Intersects the selected `packets` of a bundle with a leaf, and returns the packets that recorded a hit.
    /// `intersect_bounds` returns the rays that enter the leaf's box before a given distance; it must be inlined.
    #[inline(always)]
    pub fn intersect_leaf<S: Simd, const ANY: bool>(
        &self,
        (leaf, packets): (u32, Mask<S>),
        bundle: &[Rays<Floats<S>>],
        spaces: &[RaySpace<Floats<S>>],
        hits: &mut [Hits<S>],
        stack: &mut [u32],
        intersect_bounds: impl Fn(&Rays<Floats<S>>, Floats<S>) -> Mask<S>,
    ) -> Mask<S> {
        if is_simple(members(leaf).start) {
            let all = Mask::splat(packets.token(), true);
            return self.intersect_simple::<S, ANY>(packets, all, leaf, bundle, spaces, hits);
        }
        let mut changed = Mask::splat(packets.token(), false);
        // A simple shape rejects a ray as fast as its box would, so only the others get a box test.
        let is_costly = !is_simple(self.unfiltered(leaf));
        for packet in lanes::each(packets) {
            let (rays, hits) = (&bundle[packet], &mut hits[packet]);
            let active = hits.unfinished::<ANY>(rays);
            let active = if is_costly { active & intersect_bounds(rays, hits.distance) } else { active };
            if active.any_true()
                && self.intersect_compound::<S, ANY>(rays, leaf, &spaces[packet], active, hits, stack)
            {
                changed |= lanes::only(packets.token(), packet);
            }
        }
        changed
    }

    /// Intersects the `active` rays with one primitive. Returns true if any hit was recorded.
    #[inline(always)]
    pub fn intersect<S: Simd, const ANY: bool>(
        &self,
        id: u32,
        rays: &Rays<Floats<S>>,
        space: &RaySpace<Floats<S>>,
        active: Mask<S>,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) -> bool {
        if !is_simple(id) {
            return self.intersect_compound::<S, ANY>(rays, id, space, active, hits, stack);
        }
        let (bundle, spaces, hits) = (slice::from_ref(rays), slice::from_ref(space), slice::from_mut(hits));
        self.intersect_simple::<S, ANY>(lanes::only(active.token(), 0), active, id, bundle, spaces, hits)
            .any_true()
    }

    /// Like [`Primitives::intersect`], for a filtered primitive, an `f64` shape or an instance.
    #[simd]
    fn intersect_compound<S: Simd, const ANY: bool>(
        &self,
        rays: &Rays<Floats<S>>,
        id: u32,
        space: &RaySpace<Floats<S>>,
        active: Mask<S>,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) -> bool {
        let end = if ANY { rays.end } else { rays.end.min(hits.distance + Hits::tie_window(hits.distance)) };
        if let (FILTERED, index) = kind_and_index(id) {
            let Filtered { id: inner, filter } = self.filtered[index];
            let rest = Untested { rays, space, start: rays.start, end, active };
            return self.filters[filter as usize].intersect::<S, ANY>(rest, self, inner, hits, stack);
        }
        let Some(found) = self.compound_hits::<S, ANY>(id, &Rays { end, active, ..*rays }, stack) else {
            return false;
        };
        hits.record::<ANY>(rays, &found)
    }

    /// Returns true if there are many primitives and nearly all are of streamed kinds.
    pub fn prefers_streams(&self) -> bool {
        let (streamed, others) = self.shape_counts();
        streamed > LANES + 8 * (others + self.instances.len() + self.filtered.len())
    }

    /// Returns true if even incoherent rays are best tested packet by packet.
    #[inline]
    pub fn is_tiny(&self) -> bool {
        let (streamed, others) = self.shape_counts();
        self.instances.is_empty() && streamed + others / 4 < LANES / 2
    }

    /// The number of shapes of the streamed kinds, and of all other kinds.
    #[inline]
    fn shape_counts(&self) -> (usize, usize) {
        let total = |kinds: Range<u32>| kinds.map(|kind| self.count(kind)).sum::<usize>();
        (total(0..STREAMED), total(STREAMED..PRECISE) + self.precise.len())
    }

    #[inline(always)]
    pub fn unfiltered(&self, id: u32) -> u32 {
        if let (FILTERED, index) = kind_and_index(id) { self.filtered[index].id } else { id }
    }

    /// The call to the builder that added a primitive, and the item's index in that call.
    pub fn run_and_item(&self, id: u32) -> (Run, usize) {
        let run = self.runs[self.runs.partition_point(|run| run.first_id <= id) - 1];
        (run, run.first_item + (id - run.first_id) as usize)
    }

    /// The number of bits that this geometry's level takes in [`Hits::instance`].
    #[inline(always)]
    pub fn instance_bits(&self) -> u32 {
        usize::BITS - self.instances.len().leading_zeros()
    }

    #[inline(always)]
    pub fn instance_mask(&self) -> u32 {
        (1 << self.instance_bits()) - 1
    }

    /// The closest hits on an `f64` shape or an instance. With `ANY`, only the mask and the tags need be valid.
    /// `None` means that no ray hits.
    #[inline(always)]
    pub fn compound_hits<S: Simd, const ANY: bool>(
        &self,
        id: u32,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
    ) -> Option<Hits<S>> {
        match kind_and_index(id) {
            (PRECISE, index) => {
                Some(self.precise[index].hits(id, self.precise[index].shape.intersect(rays)?))
            }
            (_, index) => {
                let Tagged { shape, tag, .. } = &self.instances[index];
                let mut hits = shape.intersect::<S, ANY>(rays, *tag, stack);
                hits.instance = hits.instance << self.instance_bits() | (index as u32 + 1);
                Some(hits)
            }
        }
    }
}
