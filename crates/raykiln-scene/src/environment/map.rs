//! Equirectangular maps, as they are seen from inside: +z is at the center, and -x is to its right.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec3, vec3};

use crate::{Color, Encoding, Image, Pixels, Size};

/// The size of a procedural map.
pub const SIZE: Size = Size { width: 512, height: 256 };

/// The unit vector at an elevation and an azimuth, in degrees.
pub fn direction(elevation: f32, azimuth: f32) -> Vec3 {
    let [(height, radius), (x, z)] = [elevation, azimuth].map(|angle| angle.to_radians().sin_cos());
    vec3(x * radius, height, z * radius)
}

/// The direction through the center of each texel, row by row.
pub fn directions(size: Size) -> impl Iterator<Item = Vec3> {
    let longitude = |column| TAU * (0.5 - (column as f32 + 0.5) / size.width as f32);
    let columns = Vec::from_iter((0..size.width).map(|column| longitude(column).sin_cos()));
    (0..size.height).flat_map(move |row| {
        let (radius, height) = (PI * (row as f32 + 0.5) / size.height as f32).sin_cos();
        columns.clone().into_iter().map(move |(x, z)| vec3(x * radius, height, z * radius))
    })
}

/// A map of the radiance that arrives from each direction.
pub fn paint(radiance: impl Fn(Vec3) -> Color) -> Image {
    let texels = Vec::from_iter(directions(SIZE).map(|direction| radiance(direction).to_array()));
    Image { size: SIZE, pixels: Pixels::Floats(texels.into_flattened()) }
}

/// The radiance of a white, diffuse surface with this normal, in smooth surroundings.
pub fn shade(normal: Vec3, radiance: impl Fn(Vec3) -> Color) -> Color {
    const GRID: Size = Size { width: 64, height: 32 };
    let weight = |direction: Vec3| direction.dot(normal).max(0.0) * direction.x.hypot(direction.z);
    let sum: Color = directions(GRID).map(|direction| radiance(direction) * weight(direction)).sum();
    sum * TAU / GRID.area() as f32
}

/// The mean radiance of a map over the sphere.
pub fn mean(image: &Image, encoding: Encoding) -> Color {
    if let Pixels::Bytes(bytes) = &image.pixels {
        let linear: [f32; 256] = std::array::from_fn(|byte| encoding.decode(byte as f32 / 255.0));
        return mean_of(bytes, image.size, |byte| linear[usize::from(byte)]);
    }
    let Pixels::Floats(floats) = &image.pixels else { return Color::ZERO };
    // The renderer also takes negative and NaN texels for black.
    mean_of(floats, image.size, |value| value.max(0.0))
}

fn mean_of<T: Copy>(values: &[T], size: Size, linear: impl Fn(T) -> f32) -> Color {
    let width = size.width.max(1);
    let edge = |row: usize| (std::f64::consts::PI * row as f64 / f64::from(size.height.max(1))).cos();
    let rows = values.as_chunks::<3>().0.chunks(width as usize).enumerate().map(|(row, texels)| {
        let sum: DVec3 = texels.iter().map(|texel| Color::from(texel.map(&linear)).as_dvec3()).sum();
        sum * (edge(row) - edge(row + 1))
    });
    (rows.sum::<DVec3>() / (2.0 * f64::from(width))).as_vec3()
}

/// A smooth step from 0 at `from` to 1 at `to`.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integrals_match_their_closed_forms() {
        let radiance = |direction: Vec3| vec3(1.0, direction.y * direction.y, direction.x.max(0.0));
        assert!(mean(&paint(radiance), Encoding::Linear).abs_diff_eq(vec3(1.0, 1.0 / 3.0, 0.25), 1e-4));
        assert!(shade(Vec3::X, radiance).abs_diff_eq(vec3(1.0, 0.25, 2.0 / 3.0), 2e-3));
    }
}
