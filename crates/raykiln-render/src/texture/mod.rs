//! Looks up textures, blurred to the patch of surface that a sample stands for.

mod image;
mod noise;
mod solid;

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec2, Vec3};
pub use image::MipMap;
use raykiln_kernel::lanes::{self, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::{Mapping, Solid, Wrap};

/// A patch of surface: its middle, and two steps that span it.
#[derive(Clone, Copy)]
pub struct Patch<S: Simd> {
    pub at: Vectors<S>,
    pub steps: [Vectors<S>; 2],
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let (simd, matrix) = (self.at.x.token(), transform.matrix3);
        let axes = [
            Vector::splat(simd, matrix.x_axis.into()),
            Vector::splat(simd, matrix.y_axis.into()),
            Vector::splat(simd, matrix.z_axis.into()),
        ];
        let at = self.at.combine(axes) + Vector::splat(simd, transform.translation.into());
        Self { at, steps: [self.steps[0].combine(axes), self.steps[1].combine(axes)] }
    }
}

/// A texture on one object.
#[derive(Clone, Debug)]
pub struct Placed {
    pub source: Source,
    /// To its own coordinates, from a hit's tagged point or from `(u, v, 0)`.
    pub transform: Affine3A,
}

#[derive(Clone, Debug)]
pub enum Source {
    Solid(Solid),
    Image { mip_map: Arc<MipMap>, mapping: Mapping, repeat: Vec2, wrap: [Wrap; 2] },
}

impl Placed {
    /// A patch in the coordinates that `color` takes: the solid's, or a picture's `(u, v, 0)`. The
    /// `reversed` lanes see the back of a picture that lies on the other side.
    #[simd]
    pub fn locate<S: Simd>(
        &self,
        live: Mask<S>,
        reversed: Mask<S>,
        spatial: &Patch<S>,
        uv: &Patch<S>,
    ) -> Patch<S> {
        let Source::Image { mapping, repeat, .. } = self.source else {
            return spatial.transformed(&self.transform);
        };
        let mut patch = if mapping == Mapping::Uv { uv } else { spatial }.transformed(&self.transform);
        for lane in lanes::each(live) {
            let mapped = image::map(
                mapping,
                repeat,
                reversed.test(lane),
                [patch.at, patch.steps[0], patch.steps[1]].map(|it| get(&it, lane)),
            );
            let [first, second] = &mut patch.steps;
            [&mut patch.at, first, second]
                .into_iter()
                .zip(mapped)
                .for_each(|(it, uv)| set(it, lane, uv.extend(0.0)));
        }
        patch
    }

    /// The mean colour of a patch.
    #[simd]
    pub fn color<S: Simd>(&self, live: Mask<S>, patch: &Patch<S>) -> Vectors<S> {
        let mut colors = patch.at;
        match &self.source {
            Source::Solid(solid) => colors = solid::color(patch, solid),
            // There is no vector way to fetch sixteen unrelated texels.
            Source::Image { mip_map, wrap, .. } => lanes::each(live).for_each(|lane| {
                let [at, first, second] =
                    [&patch.at, &patch.steps[0], &patch.steps[1]].map(|it| get(it, lane).truncate());
                set(&mut colors, lane, mip_map.mean(at, [first, second], *wrap));
            }),
        }
        colors
    }
}

fn get<S: Simd>(vectors: &Vectors<S>, lane: usize) -> Vec3 {
    Vec3::new(vectors.x[lane], vectors.y[lane], vectors.z[lane])
}

fn set<S: Simd>(vectors: &mut Vectors<S>, lane: usize, value: Vec3) {
    (vectors.x[lane], vectors.y[lane], vectors.z[lane]) = value.into();
}
