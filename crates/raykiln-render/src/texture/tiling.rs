//! Figures that cut space into cells.

use fearless_simd::prelude::*;
use glam::vec3;
use raykiln_kernel::lanes::{Floats, fraction};
use raykiln_kernel::{Vector, Vectors};

use super::noise::lattice;

/// 0 in the mortar and 1 in the bricks. Alternate courses are shifted by half a brick.
#[inline(always)]
pub fn bricks<S: Simd>(at: Vectors<S>, [length, height, depth, mortar]: [f32; 4]) -> Floats<S> {
    let (one, course) = (Floats::splat(at.x.token(), 1.0), (at.y + mortar) / height);
    let shift = fraction(course.floor() * 0.5);
    let is_brick = (fraction(course) * height).simd_gt(mortar)
        & (fraction((at.x + mortar) / length + shift) * length).simd_gt(mortar)
        & (fraction((at.z + mortar) / depth + shift + 0.5) * depth).simd_gt(mortar);
    is_brick.select(one, Floats::splat(one.token(), 0.0))
}

/// 0, a half or 1 in hexagons with sides of 1, of which no two that touch are alike.
#[inline(always)]
pub fn hexagons<S: Simd>(x: Floats<S>, z: Floats<S>) -> Floats<S> {
    // The centres make two rectangular lattices. The nearer of one candidate from each is the cell's.
    let (across, along) = (x / 3.0, z / -3.0_f32.sqrt());
    let (column, row) = (across - across.round_ties_even(), along - along.round_ties_even());
    let (other_column, other_row) = (0.5 - column.abs(), 0.5 - row.abs());
    let is_first = (column * column * 3.0 + row * row)
        .simd_lt(other_column * other_column * 3.0 + other_row * other_row);
    let half_rows = is_first.select(along.round_ties_even(), along.floor() + 0.5) * 2.0;
    (half_rows - ((half_rows + 0.5) / 3.0).floor() * 3.0) * 0.5
}

/// The distances to the three nearest of some points, one in each unit cube, and the nearest's random value.
#[inline(always)]
pub fn nearest_points<S: Simd>(at: Vectors<S>) -> (Vectors<S>, Floats<S>) {
    let (simd, home) = (at.x.token(), Vector::new(at.x.floor(), at.y.floor(), at.z.floor()));
    let (mut least, mut value) = (Vector::uniform(Floats::splat(simd, 9.0)), at.x);
    for neighbour in 0..27_u8 {
        let step = vec3((neighbour % 3).into(), (neighbour / 3 % 3).into(), (neighbour / 9).into()) - 1.0;
        let cell = home + Vector::splat(simd, step);
        let random = lattice(cell, 1);
        let within = Vector::new(random, fraction(random * 256.0), fraction(random * 65536.0));
        let squared = (cell - at + within).length_squared();
        value = squared.simd_lt(least.x).select(random, value);
        least = Vector::new(
            least.x.min(squared),
            least.y.min(squared.max(least.x)),
            least.z.min(squared.max(least.y)),
        );
    }
    (
        Vector::new(least.x.sqrt(), least.y.sqrt(), least.z.sqrt()),
        (fraction(value * 16.0) - fraction(value * 4096.0)).mul_add(0.33, 0.5),
    )
}
