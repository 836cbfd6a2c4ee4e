//! Finds where points appear in an image, and whether anything hides them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::DVec2;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{Hits, Isa, Stack, Vector, dispatch};
use raykiln_scene::{Camera, Settings, Sphere};
use rayon::prelude::*;

use crate::material::MaterialGroups;
use crate::sampler::Sampler;
use crate::view::View;
use crate::wavefront::Paths;
use crate::{Options, Prepared, RenderError};

const POINTS_PER_TASK: usize = 64 * LANES;

/// Where a point appears in an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projected {
    /// Its position in pixels from the top left corner, unless it is behind the camera.
    pub pixel: Option<DVec2>,
    /// Whether it is within the image, and no opaque surface lies before it.
    pub is_visible: bool,
}

impl Prepared {
    /// Projects the centers of some spheres onto the image. Surfaces within a sphere do not hide its center, so give an
    /// atom its own radius, and any other point a radius of 0.
    pub fn project(
        &self,
        camera: &Camera,
        settings: &Settings,
        points: &[Sphere],
    ) -> Result<Vec<Projected>, RenderError> {
        if !self.geometry.has_bvh() {
            return Err(RenderError::NoHierarchy);
        }
        let (camera, options) = (Camera { lens_radius: 0.0, ..*camera }, Options::default());
        let view =
            View::new(self, &camera, &Settings { size: settings.size, ..Settings::default() }, &options)?;
        let pixel_of = camera.projector(settings.size);
        let corner = DVec2::new(settings.size.width.into(), settings.size.height.into());
        let project = |point: &Sphere| {
            let pixel = pixel_of(point.center);
            Projected {
                pixel,
                is_visible: pixel.is_some_and(|it| it.min_element() >= 0.0 && it.cmple(corner).all()),
            }
        };
        let mut projected: Vec<_> = points.iter().map(project).collect();
        projected.par_chunks_mut(POINTS_PER_TASK).zip(points.par_chunks(POINTS_PER_TASK)).for_each(
            |(projected, points)| {
                dispatch!(options.simd, simd => {
                    let mut stack = self.geometry.stack(simd);
                    for (projected, points) in projected.chunks_mut(LANES).zip(points.chunks(LANES)) {
                        hide_occluded(simd, &view, points, projected, &mut stack);
                    }
                });
            },
        );
        Ok(projected)
    }
}

/// Traces the camera's ray to each of a packet's points.
#[simd]
fn hide_occluded<S: Isa>(
    simd: S,
    view: &View,
    points: &[Sphere],
    projected: &mut [Projected],
    stack: &mut Stack<S>,
) {
    let (scene, zero) = (view.scene, Floats::splat(simd, 0.0));
    let (mut x, mut y, mut radius, mut center) = (zero, zero, zero, Vector::zero(simd));
    let mut bits = 0;
    for (lane, (point, projected)) in
        points.iter().zip(&*projected).enumerate().filter(|(_, it)| it.1.is_visible)
    {
        [x[lane], y[lane]] = projected.pixel.unwrap_or_default().as_vec2().into();
        [center.x[lane], center.y[lane], center.z[lane]] = scene.space.point(point.center).as_vec3().into();
        radius[lane] = (point.radius / scene.space.unit) as f32;
        bits |= 1 << lane;
    }
    let word = Words::splat(simd, 0);
    let mut rays = view.camera.generate_rays(x, y, Mask::from_bitmask(simd, bits), Sampler(word));
    let distance = (center - rays.origin).dot(rays.direction);
    let mut is_hidden = distance.simd_lt(rays.start) | distance.simd_gt(rays.end);
    // The margin keeps a point on a surface from being hidden by rounding.
    rays.end = distance - radius - view.camera.pixel_width(center);
    let (paths, mut hits) = ([Paths::from_camera(center, word, Sampler(word), word)], [Hits::none(simd)]);
    rays.active &= rays.start.simd_lt(rays.end);
    while rays.active.any_true() {
        simd.intersect(&scene.geometry, &[rays], &mut hits, stack);
        view.skip_holes(simd, &[rays], &paths, &mut hits, stack);
        let passes =
            MaterialGroups::new(&scene.materials, &hits[0]).mask(|it| it.is_transparent || it.is_translucent);
        is_hidden |= hits[0].mask & !passes;
        (rays.start, rays.active) = (hits[0].distance + hits[0].distance_error(&rays), hits[0].mask & passes);
    }
    lanes::each(is_hidden & lanes::first_lanes(simd, points.len()))
        .for_each(|lane| projected[lane].is_visible = false);
}
