//! Images with a plane of floats for each channel, which the denoiser filters a vector of pixels at a time.

use fearless_simd::prelude::*;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::Size;
use rayon::prelude::*;

use crate::RenderError;

/// The zeros on each side of a row, which a filter may read but must give no weight.
const MARGIN: usize = LANES;

/// The position of the first of [`LANES`] consecutive pixels.
#[derive(Clone, Copy)]
pub struct At {
    pub x: i32,
    pub y: i32,
}

impl At {
    /// The lanes whose columns lie inside the image.
    #[inline(always)]
    pub fn are_inside<S: Simd>(self, simd: S, size: Size) -> Mask<S> {
        // Columns left of the image wrap around to large numbers.
        (lanes::lane_numbers(simd) + self.x as u32).simd_lt(size.width)
    }

    /// The position at an offset, unless its row is outside the image.
    #[inline(always)]
    pub fn offset(self, [right, down]: [i32; 2], size: Size) -> Option<Self> {
        Some(Self { x: self.x + right, y: self.y + down }).filter(|at| (at.y as u32) < size.height)
    }
}

/// The offsets of 3x3 pixels.
pub const SQUARE: [[i32; 2]; 9] =
    [[-1, -1], [0, -1], [1, -1], [-1, 0], [0, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

/// The offsets within a disk. They go down each column in turn, so that a load does not overlap the store just before it.
pub fn disk(radius: i32) -> Vec<[i32; 2]> {
    let square = (-radius..=radius).flat_map(|x| (-radius..=radius).map(move |y| [x, y]));
    square.filter(|[x, y]| x * x + y * y <= radius * (radius + 1)).collect()
}

/// The rows of an image from `top` onward. A pixel has two fields of three channels, and a row holds its six channels
/// one after another.
pub struct Planes<F = Vec<f32>> {
    pub size: Size,
    pub top: i32,
    stride: usize,
    floats: F,
}

/// Some rows to write to.
pub type Band<'a> = Planes<&'a mut [f32]>;

const CHANNELS: usize = 6;

impl Planes {
    pub fn zeros(size: Size) -> Result<Self, RenderError> {
        let stride = (size.width as usize).next_multiple_of(LANES) + 2 * MARGIN;
        let floats = bytemuck::try_zeroed_vec(CHANNELS * stride * size.height as usize);
        Ok(Self { size, top: 0, stride, floats: floats.map_err(|()| RenderError::OutOfMemory(size))? })
    }

    /// An image whose fields are given by the index of each pixel.
    pub fn from_fn(size: Size, pixel: &(dyn Fn(usize) -> [Vec3; 2] + Sync)) -> Result<Self, RenderError> {
        let (mut planes, width) = (Self::zeros(size)?, size.width as usize);
        planes.for_each_band(0, 1, &|row| {
            for x in 0..width {
                let channels: [f32; CHANNELS] = bytemuck::cast(pixel(row.top as usize * width + x));
                for (channel, value) in channels.into_iter().enumerate() {
                    row.floats[channel * row.stride + MARGIN + x] = value;
                }
            }
        });
        Ok(planes)
    }

    /// Splits the rows from `top` onward into bands, and visits them in parallel.
    pub fn for_each_band(&mut self, top: usize, height: usize, visit: &(dyn Fn(&mut Band) + Sync)) {
        let (size, stride) = (self.size, self.stride);
        let floats = self.floats.get_mut(top * CHANNELS * stride..).unwrap_or_default();
        floats.par_chunks_mut(height * CHANNELS * stride).enumerate().for_each(|(band, floats)| {
            visit(&mut Band { size, top: (top + band * height) as i32, stride, floats });
        });
    }

    /// The first field of one pixel.
    pub fn pixel(&self, x: usize, y: usize) -> Vec3 {
        let start = self.index(At { x: x as i32, y: y as i32 }, 0);
        [0, 1, 2].map(|channel| self.floats[start + channel * self.stride]).into()
    }
}

impl<F: AsRef<[f32]>> Planes<F> {
    /// The position of each vector of pixels in a row.
    pub fn row(&self, y: i32) -> impl Iterator<Item = At> + use<F> {
        (0..self.size.width as i32).step_by(LANES).map(move |x| At { x, y })
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: At, field: usize) -> Vectors<S> {
        let floats = &self.floats.as_ref()[self.index(at, field)..][..2 * self.stride + LANES];
        Vector::new(
            Floats::from_slice(simd, &floats[..LANES]),
            Floats::from_slice(simd, &floats[self.stride..][..LANES]),
            Floats::from_slice(simd, &floats[2 * self.stride..][..LANES]),
        )
    }

    #[inline(always)]
    fn index(&self, at: At, field: usize) -> usize {
        ((at.y - self.top) as usize * CHANNELS + 3 * field) * self.stride + (at.x + MARGIN as i32) as usize
    }
}

impl Band<'_> {
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: At, field: usize, value: Vectors<S>) {
        let start = self.index(at, field);
        value.x.store_slice(&mut self.floats[start..][..LANES]);
        value.y.store_slice(&mut self.floats[start + self.stride..][..LANES]);
        value.z.store_slice(&mut self.floats[start + 2 * self.stride..][..LANES]);
    }
}
