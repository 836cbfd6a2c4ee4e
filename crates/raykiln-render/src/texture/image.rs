//! Image textures: the mappings from space to texture coordinates, and the lookups.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3};
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::{Mapping, Wrap};

use super::{Footprint, MipMap, TextureContext, lane_of, set_lane};

/// See [`raykiln_scene::ImageTexture`].
#[derive(Clone, Debug)]
pub struct ImageMap {
    pub colors: Arc<MipMap>,
    pub alpha: Option<Arc<MipMap>>,
    pub mapping: Mapping,
    pub repeat: Vec2,
    pub wrap: [Wrap; 2],
    pub has_border: bool,
    pub is_smooth: bool,
    /// A factor of the filter's width.
    pub blur: f32,
}

impl ImageMap {
    /// Returns the filtered color and alpha. Outside an image with a border, those are white and 0.
    #[simd]
    #[inline(never)]
    pub fn look_up<S: Simd>(
        &self,
        mut active: Mask<S>,
        footprint: &Footprint<S>,
        context: &TextureContext<S>,
    ) -> (Vectors<S>, Floats<S>) {
        let simd = active.token();
        let mut uv = self.map(context.is_flipped, footprint);
        let blur = Floats::splat(simd, if context.is_filtered { self.blur } else { 0.0 });
        uv.axes = [uv.axes[0] * blur, uv.axes[1] * blur];
        if self.has_border && self.mapping != Mapping::Spherical {
            active &= (uv.center.x - 0.5).abs().max((uv.center.y - 0.5).abs()).simd_le(0.5);
        }
        let alpha = match &self.alpha {
            Some(alpha) => self.filter(active, alpha, &uv).x,
            None => Floats::splat(simd, 1.0),
        };
        (self.filter(active, &self.colors, &uv), active.select(alpha, Floats::splat(simd, 0.0)))
    }

    /// The texels of different lanes are unrelated, so each lane is filtered alone.
    #[simd]
    #[inline(never)]
    fn filter<S: Simd>(&self, active: Mask<S>, mip_map: &MipMap, uv: &Footprint<S>) -> Vectors<S> {
        let mut colors = Vector::one(active.token());
        for lane in lanes::each(active) {
            let [center, first, second] =
                [&uv.center, &uv.axes[0], &uv.axes[1]].map(|it| lane_of(it, lane).truncate());
            set_lane(&mut colors, lane, mip_map.filter(center, [first, second], self.wrap, self.is_smooth));
        }
        colors
    }

    /// Maps a footprint to `(u, v, 0)`. Its sides are mapped by derivatives, so that no seam shows.
    #[simd]
    #[inline(never)]
    pub fn map<S: Simd>(&self, is_flipped: Mask<S>, footprint: &Footprint<S>) -> Footprint<S> {
        let simd = is_flipped.token();
        let (zero, one) = (Floats::splat(simd, 0.0), Floats::splat(simd, 1.0));
        let mut repeat = Vector::splat(simd, self.repeat.extend(0.0));
        let Footprint { center, axes: [first, second] } = *footprint;
        let normal = first.cross(second) * is_flipped.select(-one, one);
        let mut mapped = [center, first, second];
        if matches!(self.mapping, Mapping::Box | Mapping::Cylindrical) {
            // Each face shows the image unmirrored. The weights break the tie at 45 degrees, which would otherwise speckle.
            let (x, y, z) = (normal.x.abs(), normal.y.abs() * 0.99, normal.z.abs() * 1.01);
            let (faces_x, faces_y) = (x.simd_ge(y.max(z)), y.simd_ge(z));
            for it in &mut mapped {
                let top = Vector::new(it.x, it.z * one.copysign(-normal.y), zero);
                let front = Vector::new(it.x * one.copysign(normal.z), it.y, zero);
                let side = Vector::new(it.z * one.copysign(-normal.x), it.y, zero);
                *it = Vector::select(faces_x, side, Vector::select(faces_y, top, front));
            }
        }
        if matches!(self.mapping, Mapping::Spherical | Mapping::Cylindrical) {
            let is_sphere = self.mapping == Mapping::Spherical;
            // A cylinder's cap keeps the box mapping, with one copy of the image.
            let is_cap = Mask::splat(simd, !is_sphere)
                & (normal.y * normal.y).simd_gt((normal.x * normal.x + normal.z * normal.z) * 1e4);
            let radius_squared = (center.x * center.x + center.z * center.z).max(1e-12);
            let radius = radius_squared.sqrt();
            let v = if is_sphere { lanes::atan2(center.y, radius) / PI } else { center.y };
            mapped[0] = Vector::select(
                is_cap,
                mapped[0],
                Vector::new(lanes::atan2(center.x, center.z) / TAU, v, zero),
            );
            for (mapped, step) in mapped[1..].iter_mut().zip([first, second]) {
                let du = (center.z * step.x - center.x * step.z) / (radius_squared * TAU);
                let radial = center.y * center.dot(step) / center.length_squared();
                let dv = if is_sphere { (step.y - radial) / (radius * PI) } else { step.y };
                *mapped = Vector::select(is_cap, *mapped, Vector::new(du, dv, zero));
            }
            repeat.set_where(is_cap, Vector::new(one, one, zero));
        }
        let [center, first, second] = mapped;
        let center = if self.mapping.is_uv() { center } else { center.relative_to(Vec3::splat(-0.5)) };
        Footprint { center: center * repeat, axes: [first * repeat, second * repeat] }
    }
}
