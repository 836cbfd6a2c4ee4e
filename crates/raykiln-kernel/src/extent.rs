//! How each primitive stores its extent: the size of its bounding box, which is a term of its hits' error bound.

use std::fmt::Debug;

use crate::instance::Instance;
use crate::precise::Precise;
use crate::shape::*;

pub trait Extent {
    type Stored: Copy + Debug + Default + Send;

    fn store(extent: f32) -> Self::Stored;
    fn extent(&self, stored: Self::Stored) -> f32;
}

/// A sphere stores nothing, which saves a sixth of its memory.
impl Extent for Sphere<f32> {
    type Stored = ();

    #[inline(always)]
    fn store(_: f32) {}

    #[inline(always)]
    fn extent(&self, (): ()) -> f32 {
        self.diameter()
    }
}

macro_rules! stored_extent {
    ($($shape:ty),*) => {$(
        impl Extent for $shape {
            type Stored = f32;

            #[inline(always)]
            fn store(extent: f32) -> f32 {
                extent
            }

            #[inline(always)]
            fn extent(&self, stored: f32) -> f32 {
                stored
            }
        }
    )*};
}

stored_extent!(Cone<f32>, CappedCone<f32>, Triangle<f32>, SmoothTriangle<f32>);
stored_extent!(Ring<f32>, Plane<f32>, Cuboid<f32>, Precise, Instance);
