//! Color quantization and ordered dithering.

use glam::{DVec3, Vec3A};
use hashbrown::HashMap;

pub type Rgb = [u8; 3];

/// Each distinct color of an image, with its number of pixels.
pub type Histogram = [(Rgb, u32)];

/// The most colors in a palette. A GIF needs one more index for transparency.
pub const COLORS: usize = 255;

/// A palette is replaced once its error has grown by this factor. Errors are fourth powers, so this is a
/// distance of about 1.3 times as much.
const ERROR_GROWTH: f64 = 3.0;

/// How much the contrast between two dithered colors counts, relative to the error of their mean.
const GRAIN_PENALTY: f32 = 0.2;

pub fn histogram(colors: impl Iterator<Item = Rgb>) -> Vec<(Rgb, u32)> {
    let mut counts = HashMap::new();
    colors.for_each(|color| *counts.entry(color).or_insert(0) += 1);
    let mut histogram = Vec::from_iter(counts);
    // The map's order is random, and must not affect the file.
    histogram.sort_unstable();
    histogram
}

pub struct Palette {
    colors: Vec<Vec3A>,
    /// The error for the image that the palette was made from.
    initial_error: f64,
    mixes: HashMap<Rgb, Mix>,
}

/// Two entries of a palette whose weighted mean approximates a color.
#[derive(Clone, Copy, Default)]
struct Mix {
    nearest: u8,
    other: u8,
    /// The fraction of the pixels that get `other`.
    share: f32,
}

impl Palette {
    /// Repeatedly splits the cluster of colors that has the largest squared error.
    pub fn new(histogram: &Histogram) -> Self {
        let mut clusters = vec![Cluster::new(histogram.to_vec())];
        while clusters.len() < COLORS {
            clusters.sort_by(|a, b| a.error.element_sum().total_cmp(&b.error.element_sum()));
            let Some(worst) = clusters.pop_if(|cluster| cluster.members.len() > 1) else { break };
            clusters.extend(worst.split());
        }
        let colors = clusters.iter().map(|cluster| cluster.mean.round().as_vec3a()).collect();
        let mut palette = Self { colors, initial_error: 0.0, mixes: HashMap::new() };
        palette.initial_error = palette.error(histogram);
        palette
    }

    /// Returns true if the palette fits an image nearly as well as it fitted its own.
    pub fn suits(&mut self, histogram: &Histogram) -> bool {
        self.error(histogram) <= ERROR_GROWTH * self.initial_error
    }

    /// The bytes of a color table with 256 entries.
    pub fn table(&self) -> Vec<u8> {
        let bytes = self.colors.iter().flat_map(|color| color.to_array().map(|value| value as u8));
        bytes.chain(std::iter::repeat(0)).take(3 * 256).collect()
    }

    /// Returns the index for a color at a pixel. A color that is in the palette is never dithered.
    pub fn dither(&mut self, color: Rgb, x: usize, y: usize) -> u8 {
        // Roberts's R2 sequence spreads thresholds evenly, without the cross-hatching of a Bayer matrix.
        let threshold = (x as f64 * 0.754_877_666_246_693 + y as f64 * 0.569_840_290_998_053).fract();
        let mix = self.mix(color);
        if (threshold as f32) < mix.share { mix.other } else { mix.nearest }
    }

    /// The mean fourth power of the distance to the nearest entry. The high power lets a small object of a
    /// new color count.
    fn error(&mut self, histogram: &Histogram) -> f64 {
        let mut sum = 0.0;
        let mut pixels = 0.0;
        for &(color, count) in histogram {
            let nearest = usize::from(self.mix(color).nearest);
            sum += f64::from(count) * f64::from(self.colors[nearest].distance_squared(point(color))).powi(2);
            pixels += f64::from(count);
        }
        sum / f64::max(pixels, 1.0)
    }

    fn mix(&mut self, color: Rgb) -> Mix {
        *self.mixes.entry(color).or_insert_with(|| Mix::best(&self.colors, point(color)))
    }
}

impl Mix {
    fn best(entries: &[Vec3A], target: Vec3A) -> Self {
        let distances =
            (0..=u8::MAX).zip(entries).map(|(index, entry)| (index, entry.distance_squared(target)));
        let Some((nearest, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) else { return Self::default() };
        let base = entries[usize::from(nearest)];
        let candidates = (0..=u8::MAX).zip(entries).map(|(other, entry)| {
            let step = entry - base;
            let contrast = step.length_squared();
            let share = ((target - base).dot(step) / contrast.max(1.0)).clamp(0.0, 0.5);
            let grain = contrast * share * (1.0 - share);
            let cost = target.distance_squared(base + step * share) + GRAIN_PENALTY * grain;
            (Self { nearest, other, share }, cost)
        });
        candidates.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
    }
}

struct Cluster {
    members: Vec<(Rgb, u32)>,
    mean: DVec3,
    /// The sum of the squared distances from the mean, in each channel.
    error: DVec3,
}

impl Cluster {
    fn new(members: Vec<(Rgb, u32)>) -> Self {
        let weighted = || members.iter().map(|&(color, count)| (point(color).as_dvec3(), f64::from(count)));
        let pixels: f64 = weighted().map(|(_, weight)| weight).sum();
        let mean = weighted().map(|(color, weight)| color * weight).sum::<DVec3>() / pixels.max(1.0);
        let error = weighted().map(|(color, weight)| (color - mean) * (color - mean) * weight).sum();
        Self { members, mean, error }
    }

    /// Splits at the mean of the channel that varies most.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        let is_below = |(color, _): &(Rgb, u32)| f64::from(color[channel]) < self.mean[channel];
        let (below, above) = self.members.iter().copied().partition(is_below);
        [below, above].map(Self::new)
    }
}

fn point(color: Rgb) -> Vec3A {
    color.map(f32::from).into()
}
