//! Measuring the difference between two images.

use glam::{Vec3, Vec4, vec3};
use raykiln_scene::{Picture, Pixels, Size};

/// The color ramp of the heat map, from the smallest error to the largest.
const HEAT: [Vec3; 4] = [vec3(0.45, 0.1, 0.75), vec3(0.95, 0.15, 0.2), vec3(1.0, 0.75, 0.0), Vec3::ONE];

/// The difference between two images. Errors are in 8-bit levels, where 255 is full brightness. Colors are
/// premultiplied by alpha before they are compared.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The largest error in any channel.
    pub largest: f32,
    /// The column and row of the first pixel with the largest error.
    pub worst: [u32; 2],
    /// The mean error over all channels.
    pub mean: f64,
    /// The peak signal-to-noise ratio in decibels. Infinite for equal images.
    pub psnr: f64,
    size: Size,
    pixels: Vec<PixelError>,
}

#[derive(Clone, Debug)]
struct PixelError {
    /// The largest error in any channel.
    error: f32,
    /// The pixel's brightness in the first image.
    brightness: u8,
}

impl Comparison {
    /// Compares two images. Returns `None` if their sizes differ, or if either has fewer pixels than its size
    /// implies.
    pub fn new(a: &Picture, b: &Picture) -> Option<Self> {
        let size = Some(a.size).filter(|&size| size == b.size)?;
        let mut pixels = Vec::with_capacity(size.area() as usize);
        let (mut sum, mut sum_of_squares) = (0.0, 0.0);
        let (mut largest, mut worst) = (0.0, [0, 0]);
        for (x, y) in (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))) {
            let (first, second) = (levels(a, x, y)?, levels(b, x, y)?);
            // A depth pass is infinite where nothing is hit, and two infinities count as equal.
            let errors = Vec4::select(first.cmpeq(second), Vec4::ZERO, (first - second).abs());
            let errors = Vec4::select(errors.is_nan_mask(), Vec4::INFINITY, errors);
            if errors.max_element() > largest {
                (largest, worst) = (errors.max_element(), [x, y]);
            }
            sum += errors.as_dvec4().element_sum();
            sum_of_squares += errors.as_dvec4().length_squared();
            let brightness = (first.truncate().element_sum() / 3.0) as u8;
            pixels.push(PixelError { error: errors.max_element(), brightness });
        }
        let [mean, mean_square] =
            [sum, sum_of_squares].map(|sum| sum / (pixels.len() * a.channels().max(b.channels())) as f64);
        Some(Self { largest, worst, mean, psnr: 10.0 * (255.0 * 255.0 / mean_square).log10(), size, pixels })
    }

    /// Returns the number of pixels whose error exceeds `tolerance`.
    pub fn count_beyond(&self, tolerance: f32) -> usize {
        self.pixels.iter().filter(|pixel| pixel.error > tolerance).count()
    }

    /// Returns a heat map of the pixels whose error exceeds `tolerance`, from violet to white for the largest
    /// error. Other pixels show a dim gray copy of the first image.
    pub fn heat_map(&self, tolerance: f32) -> Picture {
        let color = |&PixelError { error, brightness }: &PixelError| {
            let heat = ((error - tolerance) / (self.largest - tolerance)).min(1.0) * 3.0;
            let step = (heat as usize).min(2);
            let hot = HEAT[step].lerp(HEAT[step + 1], heat - step as f32) * 255.0;
            if error > tolerance {
                hot.to_array().map(|level| level.round() as u8)
            } else {
                [brightness / 4; 3]
            }
        };
        Picture::new(self.size, false, Pixels::Bytes(self.pixels.iter().flat_map(color).collect()))
    }
}

/// Returns a pixel as premultiplied RGBA, scaled to 255.
fn levels(image: &Picture, x: u32, y: u32) -> Option<Vec4> {
    let levels = Vec3::from(image.pixel(x, y)?).extend(image.alpha(x, y).unwrap_or(1.0)) * 255.0;
    let levels = if matches!(image.pixels, Pixels::Bytes(_)) { levels.round() } else { levels };
    Some((levels.truncate() * (levels.w / 255.0)).extend(levels.w))
}
