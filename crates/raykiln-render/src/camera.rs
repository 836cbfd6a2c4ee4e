//! Camera ray generation, and projection onto the image.

use fearless_simd::prelude::*;
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec2, Vec3};
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{END_GAP, FAR, Rays, Vector, Vectors};
use raykiln_scene::{Camera, Projection, Size};

use crate::prepare::WorkingSpace;
use crate::sampler::{Dimension, Sampler, disk};

/// A vector that changes linearly across the image.
#[derive(Clone, Copy, Debug)]
struct LinearField {
    center: Vec3,
    per_column: Vec3,
    per_row: Vec3,
}

impl LinearField {
    #[inline(always)]
    fn at<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Vectors<S> {
        let simd = x.token();
        let row = Vector::splat(simd, self.per_row).mul_add(y, Vector::splat(simd, self.center));
        Vector::splat(simd, self.per_column).mul_add(x, row)
    }
}

/// A camera in working space.
///
/// A ray's origin is the point where it passes the working origin, which is computed in `f64`, and its interval reaches
/// back to the camera. A very distant camera thus loses no precision.
#[derive(Clone, Copy, Debug)]
pub struct CompiledCamera {
    position: Vec3,
    /// The center of the near plane, where rays start.
    pub near_center: Vec3,
    origin: LinearField,
    direction: LinearField,
    /// How far the origins lie ahead of the camera, in multiples of `direction`.
    lead: f32,
    /// Where rays start, in the same units. That is a little past the camera, which may lie on a surface.
    start: f32,
    /// Where they end.
    end: f32,
    center: Vec2,
    /// The unit directions of the right and the top of the image.
    image_axes: [Vec3; 2],
    lens: Option<Lens>,
    /// From a point to its homogeneous pixel coordinates, measured from the image's center.
    projection: Affine3A,
    /// The width of a pixel: at the camera, and its growth with distance.
    pixel_width: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
struct Lens {
    /// Two perpendicular radii.
    radii: [Vec3; 2],
    /// The inverse of the focus distance.
    power: f32,
}

impl CompiledCamera {
    pub fn new(camera: &Camera, size: Size, space: &WorkingSpace) -> Self {
        let center = glam::dvec2(size.width.into(), size.height.into()) / 2.0;
        let ([right, up], focus) = (camera.frame(size), camera.forward.length());
        let (eye, forward) = (space.point(camera.position), camera.forward / focus);
        let lead = (-eye.dot(forward)).max(0.0);
        let (origin_scale, direction_scale) = match camera.projection {
            Projection::Perspective => (lead / focus, 1.0 / focus),
            Projection::Orthographic => (1.0 / space.unit, 0.0),
        };
        let linear_field = |middle: DVec3, scale: f64| LinearField {
            center: middle.as_vec3(),
            per_column: (right * (scale / center.x)).as_vec3(),
            per_row: (up * (-scale / center.y)).as_vec3(),
        };
        let radii =
            [right, up].map(|axis| (axis.normalize() * (camera.lens_radius / space.unit).min(1e6)).as_vec3());
        let (across, down) = (right / center.x, -up / center.y);
        let (projection, pixel_width) = match camera.projection {
            Projection::Perspective => (
                DMat3::from_cols(across / focus, down / focus, forward).inverse(),
                [0.0, down.length() / focus],
            ),
            Projection::Orthographic => {
                let inverse = DMat3::from_cols(across / space.unit, down / space.unit, forward).inverse();
                (DMat3::from_diagonal(DVec3::new(1.0, 1.0, 0.0)) * inverse, [down.length() / space.unit, 0.0])
            }
        };
        let divisor = if camera.projection == Projection::Orthographic { DVec3::Z } else { DVec3::ZERO };
        Self {
            projection: DAffine3::from_mat3_translation(projection, divisor - projection * eye).as_affine3a(),
            pixel_width: pixel_width.map(|it| it as f32),
            position: eye.as_vec3(),
            near_center: (eye + forward * (camera.near / space.unit)).as_vec3(),
            origin: linear_field(eye + forward * lead, origin_scale),
            direction: linear_field(forward, direction_scale),
            lead: lead as f32,
            start: ((f64::from(END_GAP) * (eye.length() + 0.01)).max(camera.near / space.unit) - lead)
                .min(FAR.into()) as f32,
            end: (camera.far / space.unit - lead) as f32,
            center: center.as_vec2(),
            image_axes: [right, up].map(|axis| axis.normalize().as_vec3()),
            lens: (camera.lens_radius > 0.0)
                .then_some(Lens { radii, power: (space.unit / focus).min(1e6) as f32 }),
        }
    }

    /// Ends the `chosen` rays, which continue camera rays, at the far plane.
    #[inline(always)]
    pub fn clip_to_far_plane<S: Simd>(&self, rays: &mut Rays<Floats<S>>, chosen: Mask<S>) {
        if self.end < FAR {
            let pace = rays.direction.along(self.direction.center);
            let left = (self.end + self.lead - self.depth(rays.origin)).max(0.0) / pace;
            rays.end = (chosen & pace.simd_gt(0.0)).select(left.min(rays.end), rays.end);
        }
    }

    /// The unit direction of the view.
    pub fn axis(&self) -> Vec3 {
        self.direction.center
    }

    /// Converts an offset in the image to one in space, of the same length.
    pub fn across(&self, offset: Vec2) -> Vec3 {
        self.image_axes[0] * offset.x + self.image_axes[1] * offset.y
    }

    pub fn has_lens(&self) -> bool {
        self.lens.is_some()
    }

    /// Returns the left, top, right and bottom of some boxes in the image, padded for rounding, and the boxes
    /// that are not behind the camera.
    #[inline(always)]
    pub fn project<S: Simd>(&self, [min, max]: [Vectors<S>; 2]) -> ([Floats<S>; 4], Mask<S>) {
        let (half, rows) = (Floats::splat(min.x.token(), 0.5), self.projection.matrix3.transpose());
        let (center, reach, mut spans) = ((min + max) * half, (max - min) * half, [[half; 2]; 3]);
        for (axis, span) in spans.iter_mut().enumerate() {
            let (row, shift) = (Vec3::from(rows.col(axis)), self.projection.translation[axis]);
            let center = center.along(row) + shift;
            let reach = (center.abs() + shift.abs()).mul_add(1e-6, reach.along(row.abs()));
            *span = [center - reach, center + reach];
        }
        let ([near, far], everywhere) = (spans[2], Floats::splat(half.token(), f32::MAX));
        let (is_ahead, per_near, per_far, mut extent) =
            (near.simd_gt(0.0), near.recip(), far.recip(), [half; 4]);
        for (axis, &[low, high]) in spans[..2].iter().enumerate() {
            let (low, high) = ((low * per_near).min(low * per_far), (high * per_near).max(high * per_far));
            let is_known = is_ahead & low.simd_le(high);
            extent[axis] = is_known.select(low + (self.center[axis] - 0.01), -everywhere);
            extent[axis + 2] = is_known.select(high + (self.center[axis] + 0.01), everywhere);
        }
        (extent, !far.simd_le(0.0))
    }

    /// The width of a pixel at some points.
    #[inline(always)]
    pub fn pixel_width<S: Simd>(&self, points: Vectors<S>) -> Floats<S> {
        points.relative_to(self.position).length().mul_add(self.pixel_width[1], self.pixel_width[0])
    }

    /// The distance of some points along the view axis.
    #[inline(always)]
    pub fn depth<S: Simd>(&self, points: Vectors<S>) -> Floats<S> {
        points.relative_to(self.position).along(self.direction.center)
    }

    /// The rays through points of the image, measured in pixels from its top left corner.
    #[inline(always)]
    pub fn generate_rays<S: Simd>(
        &self,
        x: Floats<S>,
        y: Floats<S>,
        active: Mask<S>,
        sampler: Sampler<S>,
    ) -> Rays<Floats<S>> {
        let (simd, x, y) = (x.token(), x - self.center.x, y - self.center.y);
        let (mut origin, mut direction) = (self.origin.at(x, y), self.direction.at(x, y));
        if let Some(Lens { radii, power }) = self.lens {
            let (across, upward) = disk(sampler.square(Dimension::Lens));
            let on_lens =
                Vector::splat(simd, radii[0]).mul_add(across, Vector::splat(simd, radii[1]) * upward);
            origin = on_lens.mul_add(Floats::splat(simd, 1.0 - self.lead * power), origin);
            direction = on_lens.mul_add(Floats::splat(simd, -power), direction);
        }
        let length = direction.length();
        Rays {
            start: length * self.start,
            end: (length * self.end).min(FAR),
            ..Rays::new(origin, direction * length.recip(), active)
        }
    }
}
