//! The arrays that hold a geometry's primitives, and the test of one by its id.

use fearless_simd::prelude::*;

use crate::instance::Instance;
use crate::lanes::{Floats, Mask};
use crate::precise::Precise;
use crate::ray::RaySpace;
use crate::shape::*;
use crate::{Bounds, Hits, Rays, Shape, Tag, Trim};

/// A primitive's id is its kind above its index in that kind's array.
const INDEX_BITS: u32 = 27;

pub fn id(kind: u32, index: usize) -> u32 {
    kind << INDEX_BITS | index as u32
}

#[inline(always)]
pub fn kind_and_index(id: u32) -> (u32, usize) {
    (id >> INDEX_BITS, (id % (1 << INDEX_BITS)) as usize)
}

/// The kinds that set up rays of their own. Those below them are plain shapes in `f32`.
pub const PRECISE: u32 = 8;
pub const INSTANCE: u32 = 9;
pub const TRIMMED: u32 = 10;

/// A primitive with what its hits need to know.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tagged<P> {
    pub shape: P,
    pub tag: Tag,
    pub extent: f32,
}

/// Another primitive, of which only a part counts.
#[derive(Clone, Copy, Debug)]
pub struct Trimmed {
    pub id: u32,
    /// An index into [`Primitives::trims`].
    pub trim: u32,
}

/// Primitives with consecutive ids, from one call to the builder.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub first_id: u32,
    pub first_item: usize,
    pub label: u32,
}

/// A shape with a fast form in `f32`, which a [`Builder`](crate::Builder) takes in bulk.
pub trait Primitive: Storage + Into<Shape> {}

pub trait Storage: Copy {
    type Narrow: Default + Send;
    const KIND: u32;

    fn array(primitives: &mut Primitives) -> &mut Vec<Tagged<Self::Narrow>>;
    fn rounded(&self) -> (Self::Narrow, Bounds);
}

macro_rules! primitives {
    ($($kind:literal: $shape:ident in $array:ident),*) => {
        #[derive(Debug, Default)]
        pub struct Primitives {
            $(pub $array: Vec<Tagged<$shape<f32>>>,)*
            pub precise: Vec<Tagged<Precise>>,
            pub instances: Vec<Tagged<Instance>>,
            pub trimmed: Vec<Trimmed>,
            pub trims: Vec<Trim>,
            /// Sorted by id.
            pub runs: Vec<Run>,
        }

        $(impl Primitive for $shape {}

        impl Storage for $shape {
            type Narrow = $shape<f32>;
            const KIND: u32 = $kind;

            fn array(primitives: &mut Primitives) -> &mut Vec<Tagged<Self::Narrow>> {
                &mut primitives.$array
            }

            #[inline]
            fn rounded(&self) -> (Self::Narrow, Bounds) {
                (self.narrow(), self.bounds())
            }
        })*

        impl Primitives {
            /// The first hits on a plain shape.
            #[inline(always)]
            pub fn plain_hits<S: Simd>(&self, id: u32, rays: &RaySpace<Floats<S>>, live: Mask<S>) -> Option<Hits<S>> {
                match kind_and_index(id) {
                    $(($kind, index) => {
                        let Tagged { shape, tag, extent } = &self.$array[index];
                        Some(Hits::on(shape.cross(rays, live)?, *tag, *extent))
                    })*
                    _ => None,
                }
            }
        }
    };
}

primitives!(
    0: Sphere in spheres,
    1: Cone in cones,
    2: Triangle in triangles,
    3: SmoothTriangle in smooth_triangles,
    4: CappedCone in capped_cones,
    5: Ring in rings,
    6: Plane in planes,
    7: Cuboid in cuboids
);

#[inline(always)]
pub fn is_plain(id: u32) -> bool {
    kind_and_index(id).0 < PRECISE
}

impl Primitives {
    /// Records in `hits` those of the `live` rays on one primitive. Returns false if it is plain that
    /// there are none.
    #[inline(always)]
    pub fn test<S: Simd, const ANY: bool>(
        &self,
        id: u32,
        rays: &Rays<Floats<S>>,
        space: &RaySpace<Floats<S>>,
        live: Mask<S>,
        hits: &mut Hits<S>,
        stack: &mut [u32],
    ) -> bool {
        // Each branch records its own hits, so that those on plain shapes stay in registers.
        if is_plain(id) {
            let Some(found) = self.plain_hits(id, space, live) else { return false };
            hits.record::<ANY>(rays, &found, id);
        } else {
            let end = if ANY { rays.end } else { rays.end.min(hits.distance + hits.tie_window()) };
            let rays = &Rays { end, live, ..*rays };
            if let (TRIMMED, index) = kind_and_index(id) {
                let Trimmed { id: inner, trim } = self.trimmed[index];
                return self.trims[trim as usize].test::<S, ANY>(rays, space, self, [id, inner], hits, stack);
            }
            let Some(found) = self.compound_hits::<S, ANY>(id, rays, stack) else { return false };
            hits.record::<ANY>(rays, &found, id);
        }
        true
    }

    pub fn origin(&self, id: u32) -> (u32, usize) {
        let id = if let (TRIMMED, index) = kind_and_index(id) { self.trimmed[index].id } else { id };
        let run = self.runs[self.runs.partition_point(|run| run.first_id <= id) - 1];
        (run.label, run.first_item + (id - run.first_id) as usize)
    }

    /// The first hits on a precise shape or an instance or, with `ANY`, at least which rays hit it before
    /// their end. `None` if there are none.
    #[inline(always)]
    pub fn compound_hits<S: Simd, const ANY: bool>(
        &self,
        id: u32,
        rays: &Rays<Floats<S>>,
        stack: &mut [u32],
    ) -> Option<Hits<S>> {
        match kind_and_index(id) {
            (PRECISE, index) => {
                let Tagged { shape, tag, extent } = &self.precise[index];
                Some(Hits::on(shape.cross(rays)?, *tag, *extent))
            }
            (_, index) => {
                Some(self.instances[index].shape.search::<S, ANY>(rays, self.instances[index].tag, stack))
            }
        }
    }
}
