//! Splits layered and mixed materials into weighted layers, each of which is shaded as a surface of its own.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{Floats, Mask};
use raykiln_kernel::{Hits, Isa, Rays, Vector, Vectors};

use super::evaluate::{BsdfInputs, TextureFilter, TexturedHits};
use super::{Binding, CompiledMaterial, MaterialGroups, MaterialTable, Parameters, Tint};
use crate::Prepared;
use crate::interaction::SurfaceInteraction;
use crate::texture::TexturePoint;

/// A layer is skipped if those above it transmit less than this.
const MIN_WEIGHT: f32 = 1.0 / 512.0;

#[derive(Clone, Copy)]
pub struct Layer<S: Simd> {
    pub inputs: BsdfInputs<S>,
    pub active: Mask<S>,
    /// The layer's weight in a mix.
    pub mix_weight: Floats<S>,
    /// That weight, times the transmission of the layers above.
    pub weight: Vectors<S>,
    /// The fraction of light that the layer does not pass on to a layer below it.
    pub room: Floats<S>,
}

impl<S: Simd> Layer<S> {
    /// The only layer of its material.
    #[inline(always)]
    pub fn whole(inputs: BsdfInputs<S>, active: Mask<S>) -> Self {
        let white = Vector::one(active.token());
        Self { inputs, active, mix_weight: white.x, weight: white, room: white.x }
    }

    /// The layer of some materials that have no textures.
    #[inline(always)]
    pub fn plain(groups: &MaterialGroups<S>, tint: Option<&Tint<S>>, normal: Vectors<S>) -> Self {
        Self::whole(BsdfInputs::new(groups, tint, normal), groups.mask(|_| true))
    }
}

/// Gets the materials of a layer, the layer, and its parameters if those materials are principled.
type Visit<'v, 'a, S> = &'v mut dyn FnMut(MaterialGroups<'a, S>, &Layer<S>, Option<&Parameters<S>>);

/// Calls `visit` for each layer at a packet's hits, from the bottom up. Of the materials that are not compound, one call
/// serves all the principled ones, and one the others.
#[simd]
#[inline(never)]
pub fn for_each_layer<'a, S: Isa>(
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    surface: &SurfaceInteraction<S>,
    filter: TextureFilter<S>,
    scene: &'a Prepared,
    visit: Visit<'_, 'a, S>,
) {
    let simd = rays.token();
    let groups = MaterialGroups::of_lanes(&scene.materials, hits, surface.active);
    let item_tint = scene.materials.tint(hits);
    let hits = &TexturedHits::new(rays, hits, surface, filter, scene);
    let (white, mut tint) = (Vector::one(simd), hits.context.vertex_color);
    if let Some(item_tint) = item_tint {
        tint = tint * item_tint.color;
    }
    for (material, active) in groups.iter().filter(|(material, _)| material.is_compound) {
        split(
            &TexturePoint::new(hits.frames.point, active),
            material,
            white,
            tint,
            hits,
            &scene.materials,
            visit,
        );
    }
    for is_principled in [false, true] {
        let Some(groups) = groups.filter(|it| !it.is_compound && it.principled.is_some() == is_principled)
        else {
            continue;
        };
        let point = &TexturePoint::new(hits.frames.point, groups.mask(|_| true));
        let layer = Layer::whole(hits.inputs(simd, &groups, point, tint), point.active);
        visit(groups, &layer, is_principled.then(|| hits.parameters(simd, &groups, point)).as_ref());
    }
}

/// Visits the layers of one material. `above` is the transmission of the layers above it, and `tint` is the color of the vertices and the item.
#[simd]
fn split<'a, S: Simd>(
    point: &TexturePoint<S>,
    material: &'a CompiledMaterial,
    above: Vectors<S>,
    tint: Vectors<S>,
    hits: &TexturedHits<S>,
    table: &'a MaterialTable,
    visit: Visit<'_, 'a, S>,
) {
    let simd = point.token();
    if let Some(Binding::Mix(texture)) = material.bindings.last() {
        let white = Vector::one(simd);
        return texture.for_each_leaf(
            point,
            &hits.context,
            #[inline(always)]
            |&part, point| split(point, &table.all[part as usize], above, white, hits, table, visit),
        );
    }
    let groups = MaterialGroups::single(material, point.active);
    let mut inputs = hits.inputs(simd, &groups, point, tint);
    let mut room = Floats::splat(simd, 1.0);
    if let Some(&Binding::Base(base)) = material.bindings.last() {
        room = (room - inputs.transmission.x.min(inputs.transmission.y).min(inputs.transmission.z)).max(0.0);
        let above = above * std::mem::replace(&mut inputs.transmission, Vector::zero(simd));
        let active = point.active & above.max_abs().simd_gt(MIN_WEIGHT);
        if active.any_true() {
            split(
                &TexturePoint { active, ..*point },
                &table.all[base as usize],
                above,
                tint,
                hits,
                table,
                visit,
            );
        }
    }
    visit(
        groups,
        &Layer { inputs, active: point.active, mix_weight: point.weight, weight: above * point.weight, room },
        material.principled.is_some().then(|| hits.parameters(simd, &groups, point)).as_ref(),
    );
}
