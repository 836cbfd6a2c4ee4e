//! The instruction sets that the kernel is compiled for, and run-time dispatch among them.
//!
//! Generic code is compiled in the crate that instantiates it. [`Isa`] instantiates the kernel here, once for each
//! instruction set, so that a change to shading does not recompile traversal.

use std::fmt;

use fearless_simd::{Level, Simd};
use glam::Vec3;

use crate::lanes::{Floats, Mask};
use crate::query::{Scope, Visitor};
use crate::{CsgNode, Geometry, Hits, PacketExtents, Projected, Rays, Stack};

type Bundle<S> = [Rays<Floats<S>>];

/// Declares [`Isa`] from a list of methods with their bodies, and implements it for each level. A level is a condition,
/// a name, a token type, a value for `PACKETS_ONLY`, and an expression that gives the token if the CPU supports it.
macro_rules! isa {
    (@declare { $($(#[$doc:meta])* fn $name:ident $parameters:tt $(-> $result:ty)? $body:block)* }) => {
        /// The kernel's queries for one instruction set. [`dispatch!`](crate::dispatch) provides a value of this type.
        ///
        /// A bundle is 1 to [`BUNDLE`](crate::BUNDLE) packets, which should be close together. One call handles a whole
        /// bundle, so never inlining these methods costs little.
        pub trait Isa: Simd {
            /// Whether this level has only packet traversal, which is slower but far less code.
            const PACKETS_ONLY: bool;
            $($(#[$doc])* fn $name $parameters $(-> $result)?;)*
        }
    };
    (@define { $($(#[$doc:meta])* fn $name:ident $parameters:tt $(-> $result:ty)? $body:block)* }) => {
        $(#[inline(never)] fn $name $parameters $(-> $result)? $body)*
    };
    ($methods:tt $(#[$condition:meta] $name:literal: $token:ident, packets_only = $packets_only:literal, $detect:expr;)*) => {
        isa!(@declare $methods);

        $(#[$condition] impl Isa for fearless_simd::$token {
            const PACKETS_ONLY: bool = $packets_only;
            isa!(@define $methods);
        })*

        /// A SIMD instruction set that this CPU supports.
        #[derive(Clone, Copy, Debug)]
        pub enum SimdLevel {
            $(#[$condition] #[doc(hidden)] $token(fearless_simd::$token),)*
        }

        impl SimdLevel {
            /// Every level that this CPU supports, the fastest first. Never empty.
            pub fn available() -> Vec<Self> {
                [$(#[$condition] $detect.map(Self::$token),)*].into_iter().flatten().collect()
            }

            /// The level's name, such as `avx2`.
            pub fn name(self) -> &'static str {
                match self { $(#[$condition] Self::$token(_) => $name,)* }
            }
        }
    };
}

isa! {
    {
        /// Finds the closest hit of each ray in a bundle.
        fn intersect(self, geometry: &Geometry, bundle: &Bundle<Self>, hits: &mut [Hits<Self>], stack: &mut Stack<Self>) {
            geometry.traverse::<Self, false>(self, bundle, hits, stack);
        }

        /// Finds which rays of a bundle hit anything. Only the masks and the tags of `hits` are valid afterward.
        fn occluded(self, geometry: &Geometry, bundle: &Bundle<Self>, hits: &mut [Hits<Self>], stack: &mut Stack<Self>) {
            geometry.traverse::<Self, true>(self, bundle, hits, stack);
        }

        /// Calls `visit` with every hit of a packet, in one traversal and in no particular order. `visit` returns the
        /// rays that should continue. A pre-split primitive is reported once for each of its leaves.
        fn for_each_hit(
            self,
            geometry: &Geometry,
            rays: &Rays<Floats<Self>>,
            stack: &mut Stack<Self>,
            visit: &mut dyn FnMut(&Hits<Self>) -> Mask<Self>,
        ) {
            geometry.for_each_hit(rays, &mut stack.entries, visit);
        }

        /// The same for a bundle of incoherent rays. Returns a bit for each ray of each packet that was left unfinished.
        fn for_each_scattered_hit(
            self,
            geometry: &Geometry,
            bundle: &Bundle<Self>,
            stack: &mut Stack<Self>,
            visit: crate::query::VisitHits<Self>,
        ) -> [u16; crate::BUNDLE] {
            geometry.for_each_scattered_hit(self, bundle, stack, visit)
        }

        /// Returns true if no primitive overlaps the frustum around `rays`. Conservative: false does not imply a hit.
        fn frustum_is_empty(self, geometry: &Geometry, rays: &Rays<Floats<Self>>, stack: &mut Stack<Self>) -> bool {
            geometry.frustum_is_empty(rays, stack)
        }

        /// Rasterizes the primitives in `lists` into `hits`, which is the z-buffer of a bundle. A primitive is tested
        /// only against the packets whose `extents` it overlaps.
        fn rasterize(
            self,
            geometry: &Geometry,
            lists: &mut dyn Iterator<Item = &[Projected]>,
            extents: &PacketExtents,
            bundle: &Bundle<Self>,
            hits: &mut [Hits<Self>],
            stack: &mut Stack<Self>,
        ) {
            geometry.rasterize(self, lists, extents, bundle, hits, stack);
        }

        /// Follows the instance paths of the `active` hits, for [`Hits::shading_normals`] and the like.
        #[doc(hidden)]
        fn descend(
            self,
            geometry: &Geometry,
            rays: &Rays<Floats<Self>>,
            hits: &Hits<Self>,
            active: Mask<Self>,
            visit: Visitor<Self>,
        ) {
            Scope::world(geometry).descend(rays, hits, active, visit);
        }

        /// Returns true if a point lies inside a solid.
        fn contains(self, solid: &CsgNode, point: Vec3) -> bool {
            solid.contains(self, point)
        }
    }

    // Each level adds to the build time, and nearly every x86-64 CPU in use has AVX2. So SSE4.2 has no level, and
    // SSE2 has only packet traversal.
    #[cfg(target_feature = "sse2")] "avx512": Avx512, packets_only = false, Level::new().as_avx512();
    #[cfg(target_feature = "sse2")] "avx2": Avx2, packets_only = false, Level::new().as_avx2();
    #[cfg(target_feature = "sse2")] "sse2": Sse2, packets_only = true, Level::new().as_sse2();
    #[cfg(target_feature = "neon")] "neon": Neon, packets_only = false, Level::new().as_neon();
    #[cfg(not(any(target_feature = "sse2", target_feature = "neon")))]
    "portable": Fallback, packets_only = true, Some(fearless_simd::Fallback::new());
}

/// Evaluates an expression with the [`Isa`] of a [`SimdLevel`]: `dispatch!(level, simd => work(simd))`.
#[macro_export]
macro_rules! dispatch {
    (@with $simd:ident, $work:expr) => {
        ::fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
    };
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(target_feature = "sse2")]
            $crate::SimdLevel::Avx512($simd) => $crate::dispatch!(@with $simd, $work),
            #[cfg(target_feature = "sse2")]
            $crate::SimdLevel::Avx2($simd) => $crate::dispatch!(@with $simd, $work),
            #[cfg(target_feature = "sse2")]
            $crate::SimdLevel::Sse2($simd) => $crate::dispatch!(@with $simd, $work),
            #[cfg(target_feature = "neon")]
            $crate::SimdLevel::Neon($simd) => $crate::dispatch!(@with $simd, $work),
            #[cfg(not(any(target_feature = "sse2", target_feature = "neon")))]
            $crate::SimdLevel::Fallback($simd) => $crate::dispatch!(@with $simd, $work),
        }
    };
}

impl Default for SimdLevel {
    /// The fastest level that this CPU supports.
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
