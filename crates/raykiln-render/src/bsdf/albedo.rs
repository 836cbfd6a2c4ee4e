//! Tables of the directional albedo of GGX surfaces, which are integrated when they are first needed.
//!
//! A microfacet model drops the light that scatters more than once, so it darkens as it gets rougher. Dividing by these albedos
//! restores that light. See Turquin, "Practical Multiple Scattering Compensation for Microfacet Models" (2019).

use std::sync::LazyLock;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use raykiln_kernel::lanes::{self, Floats, LANES, Real};
use raykiln_kernel::{SimdLevel, Vector, dispatch};

use super::ggx::Ggx;
use super::{fresnel, schlick_weight};
use crate::interaction::refract;
use crate::sampler::{Dimension, Sampler};

/// The number of cosines and of roughnesses in a table. The cosines are spaced evenly by their square roots.
const SIDE: usize = LANES;

/// The glass tables have `(eta - 1) / (eta + 1)` at this many steps from `-MAX_CONTRAST` to `MAX_CONTRAST`.
const CONTRASTS: usize = 25;
const MAX_CONTRAST: f32 = 0.48;

/// The albedo for a white conductor, and for Schlick's weight of the grazing reflectance.
static REFLECTION: LazyLock<[Table; 2]> =
    LazyLock::new(|| [Table::new(Quantity::White), Table::new(Quantity::Grazing)]);

static GLASS: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let contrasts =
        (0..CONTRASTS).map(|step| MAX_CONTRAST * (2.0 * step as f32 / (CONTRASTS - 1) as f32 - 1.0));
    contrasts.map(|contrast| Table::new(Quantity::Glass((1.0 + contrast) / (1.0 - contrast)))).collect()
});

#[derive(Clone, Copy)]
enum Quantity {
    White,
    Grazing,
    /// Reflection plus refraction, at this relative index of refraction.
    Glass(f32),
}

/// The values at the four corners of each cell, so that a lane needs one load.
struct Table(Vec<[f32; 4]>);

impl Table {
    #[inline(never)]
    fn new(quantity: Quantity) -> Self {
        let row = |row| dispatch!(SimdLevel::default(), simd => integrate(simd, quantity, row as f32 / (SIDE - 1) as f32).to_array());
        let rows = Vec::from_iter((0..SIDE).map(row));
        let at = |row: usize, column: usize| rows[row.min(SIDE - 1)][column.min(SIDE - 1)];
        let corners = |(row, column)| {
            [at(row, column), at(row, column + 1), at(row + 1, column), at(row + 1, column + 1)]
        };
        Self((0..SIDE * SIDE).map(|cell| corners((cell / SIDE, cell % SIDE))).collect())
    }
}

/// One row of a table, with a cosine in each lane.
#[simd]
#[inline(never)]
fn integrate<S: Simd>(simd: S, quantity: Quantity, roughness: f32) -> Floats<S> {
    const SAMPLES: usize = 256;
    let zero = Floats::splat(simd, 0.0);
    let cosine = Floats::from_fn(simd, |lane| (lane as f32 / (SIDE - 1) as f32).powi(2).max(1e-3));
    let view = Vector::new((1.0 - cosine * cosine).sqrt(), zero, cosine);
    let normal = Vector::new(zero, zero, zero + 1.0);
    let ggx = Ggx::from_roughness(zero + roughness.max(0.04));
    let mut sum = zero;
    for index in 0..SAMPLES {
        let half = ggx.sample(normal, view, Sampler::for_indices(simd, |_| index).square(Dimension::Scatter));
        let reflected = ggx.evaluate(normal, half, cosine, (-view).reflect(half).z.max(0.0)).unshadowed;
        sum += match quantity {
            Quantity::White => reflected,
            Quantity::Grazing => reflected * schlick_weight(view.dot(half)),
            Quantity::Glass(eta) => {
                let cos_refracted = (-refract(-view, half, zero + eta).0.z).max(0.0);
                let refracted = ggx.evaluate(normal, half, cosine, cos_refracted).unshadowed;
                (reflected - refracted).mul_add(fresnel(view.dot(half), zero + eta), refracted)
            }
        };
    }
    sum / SAMPLES as f32
}

/// A position in the tables for each lane.
#[derive(Clone, Copy)]
pub struct AlbedoLookup<S: Simd> {
    cell: i32x16<S>,
    across: Floats<S>,
    down: Floats<S>,
}

impl<S: Simd> AlbedoLookup<S> {
    #[inline(always)]
    pub fn new(cosine: Floats<S>, ggx: Ggx<S>) -> Self {
        let across = lanes::saturate(cosine).sqrt() * (SIDE - 1) as f32;
        let down = lanes::saturate(ggx.alpha).sqrt() * (SIDE - 1) as f32;
        let cell = down.floor().mul_add(SIDE as f32, across.floor()).to_int();
        Self { cell, across: lanes::fraction(across), down: lanes::fraction(down) }
    }

    /// The albedo of a white conductor.
    #[inline(always)]
    pub fn white(&self) -> Floats<S> {
        self.interpolate(self.down.token(), [&REFLECTION[0]; LANES])
    }

    /// The part of [`AlbedoLookup::white`] that Schlick's approximation gives to the grazing reflectance.
    #[inline(always)]
    pub fn grazing(&self) -> Floats<S> {
        self.interpolate(self.down.token(), [&REFLECTION[1]; LANES])
    }

    /// The albedo of clear glass, by reflection and refraction together.
    #[inline(always)]
    pub fn glass(&self, eta: Floats<S>) -> Floats<S> {
        let step = lanes::saturate(((eta - 1.0) / (eta + 1.0)).mul_add(0.5 / MAX_CONTRAST, 0.5))
            * (CONTRASTS - 1) as f32;
        let (tables, steps) = (&*GLASS, step.to_int::<i32x16<S>>().to_array());
        let low = self
            .interpolate(self.down.token(), steps.map(|step| &tables[(step as usize).min(CONTRASTS - 1)]));
        let high = self.interpolate(
            self.down.token(),
            steps.map(|step| &tables[(step as usize + 1).min(CONTRASTS - 1)]),
        );
        (high - low).mul_add(lanes::fraction(step), low)
    }

    #[simd]
    #[inline(never)]
    fn interpolate(&self, simd: S, tables: [&Table; LANES]) -> Floats<S> {
        let [a, b, c, d] =
            Floats::columns(simd, |lane| tables[lane].0[self.cell[lane] as usize % (SIDE * SIDE)]);
        let (upper, lower) = ((b - a).mul_add(self.across, a), (d - c).mul_add(self.across, c));
        (lower - upper).mul_add(self.down, upper)
    }
}
