//! The surfaces that rays can cross. Each is built in `f64` and tested in either precision.

mod cone;
mod sphere;
mod triangle;

pub use cone::Cone;
pub use sphere::Sphere;
pub use triangle::{SmoothTriangle, Triangle};

use crate::Vector;
use crate::lanes::{Real, Scalar};
use crate::ray::RaySpace;

/// A surface stored in the precision `T`.
pub trait Surface<T: Scalar> {
    /// Where each live ray first crosses the surface after its start. `None` if it is plain early
    /// on that none does.
    fn cross<F: Real<Element = T>>(&self, rays: &RaySpace<F>, live: F::Mask) -> Option<Crossing<F>>;
}

/// Where rays cross one surface. See [`Hits`](crate::Hits) for the meaning of the fields.
#[derive(Clone, Copy)]
pub struct Crossing<F: Real> {
    pub mask: F::Mask,
    pub distance: F,
    pub normal: Vector<F>,
    pub shading_normal: Vector<F>,
}

impl<F: Real> Crossing<F> {
    /// A crossing that is shaded with its true normal.
    #[inline(always)]
    pub fn new(mask: F::Mask, distance: F, normal: Vector<F>) -> Self {
        Self { mask, distance, normal, shading_normal: normal }
    }
}
