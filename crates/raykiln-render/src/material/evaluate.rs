//! Evaluates the textures of materials at a packet's hits.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Hits, Isa, ObjectFrames, Rays, Vector, Vectors};
use raykiln_scene::{BumpKind, Color};

use super::vertex::{Interpolated, Tangents};
use super::{Binding, MaterialGroups, Parameters, Tint};
use crate::Prepared;
use crate::interaction::SurfaceInteraction;
use crate::texture::{ColorTexture, TextureContext, TexturePoint};

/// The most that a grazing angle stretches a footprint.
const MAX_ANISOTROPY: f32 = 64.0;

/// The filter of the texture lookups at some hits.
#[derive(Clone, Copy)]
pub struct TextureFilter<S: Simd> {
    /// The width of each ray's cone. The footprint is the ellipse where the cone meets the surface.
    pub width: Floats<S>,
    pub is_enabled: bool,
}

impl<S: Simd> TextureFilter<S> {
    /// Point sampling, for rays that have no cone.
    #[inline(always)]
    pub fn none(surface: &SurfaceInteraction<S>) -> Self {
        Self { width: surface.error, is_enabled: false }
    }
}

/// The parameters of a BSDF that textures can change.
#[derive(Clone, Copy)]
pub struct BsdfInputs<S: Simd> {
    pub color: Vectors<S>,
    /// The fraction of the base color that is left where light is transmitted.
    pub coverage: Floats<S>,
    /// The opacity of the whole surface, from alpha blending.
    pub alpha: Floats<S>,
    pub emission: Vectors<S>,
    pub transmission: Vectors<S>,
    pub normal: Vectors<S>,
}

impl<S: Simd> BsdfInputs<S> {
    /// The values without any textures.
    #[inline(always)]
    pub fn new(groups: &MaterialGroups<S>, tint: Option<&Tint<S>>, normal: Vectors<S>) -> Self {
        let (mut color, one) = (groups.color(|it| it.phong.color), Floats::splat(normal.token(), 1.0));
        if let Some(tint) = tint {
            color = color * tint.color;
        }
        let (mut emission, mut transmission) = (Vector::zero(normal.token()), Vector::zero(normal.token()));
        if groups.any(|it| it.phong.emission.is_some()) {
            emission = groups.color(|it| it.phong.emitted());
        }
        if groups.any(|it| it.is_transparent) {
            let filter = groups.number(|it| it.phong.transmission().filter);
            transmission = groups.color(|it| it.phong.transmission().color) + color * filter;
        }
        Self { color, coverage: one, alpha: one, emission, transmission, normal }
    }
}

/// The hits of a packet, with all that textures need to know about them.
pub struct TexturedHits<'a, S: Simd> {
    /// The hit points and the axes of object space.
    pub frames: ObjectFrames<S>,
    surface: &'a SurfaceInteraction<S>,
    /// The unit directions of the footprint's axes. The first crossed with the second is the normal.
    tangents: [Vectors<S>; 2],
    /// How many times longer the second axis is than the first.
    anisotropy: Floats<S>,
    vertex_alpha: Floats<S>,
    vertex_tangents: Option<Tangents<S>>,
    pub context: TextureContext<S>,
}

impl<'a, S: Simd> TexturedHits<'a, S> {
    #[simd]
    #[inline(never)]
    pub fn new(
        rays: &Rays<Floats<S>>,
        hits: &Hits<S>,
        surface: &'a SurfaceInteraction<S>,
        TextureFilter { width, is_enabled }: TextureFilter<S>,
        scene: &Prepared,
    ) -> Self
    where
        S: Isa,
    {
        let normal = surface.geometric_normal;
        let cosine = normal.dot(surface.incoming);
        let away = normal.mul_add(-cosine, surface.incoming);
        let away =
            Vector::select(away.length_squared().simd_gt(1e-6), away.normalize(), normal.perpendiculars()[0]);
        let across = away.cross(normal);
        let anisotropy = cosine.abs().max(1.0 / MAX_ANISOTROPY).recip();
        let axes = [across * width, away * (width * anisotropy)];
        let frames = hits.object_frames(&scene.geometry, rays);
        let simd = rays.token();
        let mut vertex = Interpolated::defaults(simd);
        hits.for_each_triangle(&scene.geometry, rays, &mut |triangle| {
            scene.materials.meshes[triangle.mesh as usize].interpolate(simd, triangle, &axes, &mut vertex);
        });
        let context = TextureContext {
            axes: [frames.vector(axes[0]), frames.vector(axes[1])],
            uv: vertex.uv,
            second_uv: vertex.second_uv,
            vertex_color: vertex.color,
            is_back: !surface.entering,
            is_flipped: Mask::splat(rays.token(), false),
            is_filtered: is_enabled,
            error: frames.vector(normal).length() * surface.error * 3.0,
        };
        Self {
            frames,
            surface,
            tangents: [across, away],
            anisotropy,
            vertex_alpha: vertex.alpha,
            vertex_tangents: vertex.tangents,
            context,
        }
    }

    /// Evaluates each lane's material at a `point`. `tint` multiplies the base color.
    #[simd]
    pub fn inputs(
        &self,
        simd: S,
        groups: &MaterialGroups<S>,
        point: &TexturePoint<S>,
        tint: Vectors<S>,
    ) -> BsdfInputs<S> {
        let mut color = groups.color(|it| it.phong.color) * tint;
        let mut emission = groups.color(|it| it.phong.emitted());
        // Without a base color to show in, vertex colors tint the emission.
        emission.set_where(groups.mask(|it| it.phong.color == Color::ZERO), emission * tint);
        let mut transmission = groups.color(|it| it.phong.transmission().color);
        let mut normal = self.surface.normal;
        let mut coverage = Floats::splat(simd, 1.0);
        let mut alpha = coverage;
        for (material, active) in groups.iter().filter(|(_, active)| (*active & point.active).any_true()) {
            let point = &TexturePoint { active, ..*point };
            let flipped;
            let mut context = &self.context;
            // A cutout's holes are the same from both sides, and the other textures must line up with them.
            if let Some(Binding::Cutout { .. }) = material.bindings.first() {
                flipped = TextureContext { is_flipped: context.is_back, ..*context };
                context = &flipped;
            }
            for binding in &material.bindings {
                match binding {
                    Binding::Color(texture) => {
                        let value = texture.evaluate(point, context);
                        color.set_where(active, color * value.color);
                        coverage = active.select(coverage * value.coverage, coverage);
                        transmission.set_where(active, transmission + value.transmission);
                    }
                    Binding::Emission(texture) => {
                        emission.set_where(active, emission * texture.evaluate(point, context).color);
                    }
                    Binding::Cutout { texture, blends: true, .. } => {
                        alpha = active.select(self.alpha(active, texture), alpha)
                    }
                    Binding::BumpMap { .. } | Binding::BumpBlend(_) => {
                        let bumped = self.bump(point, binding, context);
                        let is_valid = active & bumped.length_squared().simd_gt(1e-12);
                        normal.set_where(is_valid, bumped.normalize());
                    }
                    _ => {}
                }
            }
        }
        let transmission = color.mul_add(groups.number(|it| it.phong.transmission().filter), transmission);
        let transmission = transmission.mul_add(alpha, Vector::uniform(1.0 - alpha));
        BsdfInputs {
            color,
            coverage: coverage * alpha,
            alpha,
            emission: emission * alpha,
            transmission,
            normal,
        }
    }

    /// Evaluates the parameters of each lane's principled material at a `point`.
    #[simd]
    pub fn parameters(&self, simd: S, groups: &MaterialGroups<S>, point: &TexturePoint<S>) -> Parameters<S> {
        let mut parameters = Parameters::new(simd, groups);
        for (material, active) in groups.iter() {
            for binding in &material.bindings {
                if let Binding::Parameter(parameter, texture) = binding {
                    let value = texture.evaluate(&TexturePoint { active, ..*point }, &self.context);
                    parameters.multiply(*parameter, active, value.color);
                }
            }
        }
        parameters
    }

    /// The alpha of a cutout. It is not filtered, since the mean of a sparse image would be all hole.
    #[simd]
    pub fn alpha(&self, active: Mask<S>, texture: &ColorTexture) -> Floats<S> {
        let context = TextureContext { is_flipped: self.context.is_back, is_filtered: false, ..self.context };
        lanes::saturate(
            texture.evaluate(&TexturePoint::new(self.frames.point, active), &context).color.y
                * self.vertex_alpha,
        )
    }

    /// The shading normal after bump mapping or normal mapping. It is not normalized.
    #[simd]
    #[inline(never)]
    fn bump(&self, point: &TexturePoint<S>, binding: &Binding, context: &TextureContext<S>) -> Vectors<S> {
        let (simd, normal) = (point.active.token(), self.surface.normal);
        let (texture, kind, strength) = match binding {
            Binding::BumpMap { texture, kind, strength } => (texture, kind, Floats::splat(simd, *strength)),
            Binding::BumpBlend(texture) => {
                let local = self.frames.vector(normal);
                let offset = texture.evaluate(point, context, local.normalize());
                return self.frames.world_normal(offset).mul_add(local.length().recip(), normal);
            }
            _ => return normal,
        };
        let color = texture.evaluate(point, context).color;
        let signed = color + color - Vector::one(simd);
        // From behind, a bump is a dent.
        let outward = self.surface.entering.select(strength, -strength);
        let [first, second] = texture.footprint(point, context).axes;
        let [across, away] = self.tangents;
        match kind {
            BumpKind::Offset => signed.mul_add(strength, normal),
            BumpKind::Height => {
                let mut bumped = normal;
                for (axis, (step, tangent)) in [(first, across), (second, away)].into_iter().enumerate() {
                    let (point, context) = context.step_along(axis, point);
                    let rise =
                        (texture.evaluate(&point, &context).color - color).along(Vec3::splat(1.0 / 3.0));
                    bumped = tangent.mul_add(-rise / step.length().max(1e-12) * outward, bumped);
                }
                bumped
            }
            BumpKind::Normal => {
                // These are the directions in which only u and only v increase.
                let u = across * second.y - away * (first.y * self.anisotropy);
                let v = away * (first.x * self.anisotropy) - across * second.x;
                let sign =
                    Floats::splat(simd, 1.0).copysign(first.x * second.y - first.y * second.x) * outward;
                let mut tilt = (u.normalize() * signed.x + v.normalize() * signed.y) * sign;
                if let Some(tangents) = self.vertex_tangents.as_ref().filter(|_| texture.is_uv_mapped()) {
                    let ([u, v], is_valid) = tangents.frame(self.surface);
                    tilt.set_where(is_valid, (u * signed.x + v * signed.y) * outward);
                }
                normal.mul_add(signed.z, tilt)
            }
        }
    }
}
