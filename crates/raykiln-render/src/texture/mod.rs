//! Evaluates texture graphs over lanes. Texture filtering averages each lookup over the footprint of its sample.

mod bump;
mod cells;
mod color;
mod filter;
mod grain;
mod graph;
mod image;
mod mipmap;
mod noise;
mod pattern;

use fearless_simd::prelude::*;
use glam::{Affine3A, Mat3A, Vec3};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Vector, Vectors};

pub use self::bump::{BumpLeaf, BumpTexture};
pub use self::color::{ColorLeaf, ColorTexture};
pub use self::graph::{Node, Texture, TexturePoint};
pub use self::image::ImageMap;
pub use self::mipmap::MipMap;
pub use self::noise::fbm;

/// The parallelogram that a sample covers on a surface.
#[derive(Clone, Copy)]
pub struct Footprint<S: Simd> {
    pub center: Vectors<S>,
    /// Its two sides.
    pub axes: [Vectors<S>; 2],
}

/// What a texture may need to know about a packet's hits, besides their positions.
#[derive(Clone, Copy)]
pub struct TextureContext<S: Simd> {
    /// The sides of the footprint in object space. The first crossed with the second faces the viewer.
    pub axes: [Vectors<S>; 2],
    /// The footprint in a mesh's texture coordinates, as `(u, v, 0)`.
    pub uv: Footprint<S>,
    /// The same in the second set, if any hit has one.
    pub second_uv: Option<Footprint<S>>,
    pub vertex_color: Vectors<S>,
    /// The hits on a surface's inward side.
    pub is_back: Mask<S>,
    /// The hits that see an image from behind, as if it were printed on the other side.
    pub is_flipped: Mask<S>,
    /// Whether lookups are averaged over the footprint. Otherwise it gives only the surface's orientation.
    pub is_filtered: bool,
    /// A bound on the rounding error of the positions in object space.
    pub error: Floats<S>,
}

impl<S: Simd> TextureContext<S> {
    #[inline(always)]
    pub fn without_surface(simd: S) -> Self {
        let (zero, none) = (Vector::zero(simd), Mask::splat(simd, false));
        let uv = Footprint { center: zero, axes: [zero; 2] };
        Self {
            axes: uv.axes,
            uv,
            second_uv: None,
            vertex_color: zero,
            is_back: none,
            is_flipped: none,
            is_filtered: false,
            error: zero.x,
        }
    }

    /// The footprint in one set of texture coordinates.
    #[inline(always)]
    fn uv_set(&self, is_second: bool) -> &Footprint<S> {
        self.second_uv.as_ref().filter(|_| is_second).unwrap_or(&self.uv)
    }

    /// A point and its context after a step along one side of the footprint.
    #[inline(always)]
    pub fn step_along(&self, axis: usize, point: &TexturePoint<S>) -> (TexturePoint<S>, Self) {
        let position = point.position + point.footprint(self).axes[axis];
        let mut context = *self;
        context.uv.center += self.uv.axes[axis];
        if let Some(uv) = &mut context.second_uv {
            uv.center += uv.axes[axis];
        }
        (TexturePoint { position, ..*point }, context)
    }
}

#[inline(always)]
fn transform_vectors<S: Simd>(matrix: &Mat3A, vectors: Vectors<S>) -> Vectors<S> {
    let simd = vectors.x.token();
    let [x, y, z] = matrix.to_cols_array_2d().map(Vec3::from);
    vectors.combine([Vector::splat(simd, x), Vector::splat(simd, y), Vector::splat(simd, z)])
}

#[inline(always)]
pub fn transform_points<S: Simd>(transform: &Affine3A, points: Vectors<S>) -> Vectors<S> {
    transform_vectors(&transform.matrix3, points).relative_to((-transform.translation).into())
}

#[inline(always)]
pub fn lane_of<S: Simd>(vectors: &Vectors<S>, lane: usize) -> Vec3 {
    Vec3::new(vectors.x[lane], vectors.y[lane], vectors.z[lane])
}

#[inline(always)]
pub fn set_lane<S: Simd>(vectors: &mut Vectors<S>, lane: usize, value: Vec3) {
    (vectors.x[lane], vectors.y[lane], vectors.z[lane]) = value.into();
}
