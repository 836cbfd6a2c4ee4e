//! Anti-aliasing: places the camera samples in each pixel, and averages their radiance with a box filter.

mod adaptive;
mod contrast;
mod converge;
mod pattern;
mod perception;
mod subdivide;
mod thin;

use glam::{Vec2, Vec4};
use raykiln_kernel::Isa;
use raykiln_scene::{Antialias, Integrator};

use self::adaptive::Adaptive;
use self::converge::Converge;
use self::perception::Perception;
use self::subdivide::Subdivider;
pub use self::thin::ThinTiles;
use crate::film::{Rect, TILE, TileRadiance};
use crate::view::View;
use crate::wavefront::{GUIDE_STRIDE, Points, TileContent, Wavefront};

/// Neighboring samples differ if a channel's perceptual values differ by more than this.
const CONTRAST: f32 = 0.03;

const CENTER: Vec2 = Vec2::splat(0.5);

/// The pixels in a whole tile.
const AREA: usize = TILE * TILE;

/// The means of a tile's samples, one plane after another as the integrator adds to them, and the radiance's variance.
/// The fourth channel of the albedo and the normal is their variance. Only the radiance is always valid.
pub type Planes = [TileRadiance; 4];

pub const RADIANCE: usize = 0;
pub const ALBEDO: usize = 1;
pub const NORMAL: usize = 2;
pub const VARIANCE: usize = 3;

const _: () = assert!(GUIDE_STRIDE == AREA);

/// Where one sample of a pixel was taken.
#[derive(Clone, Copy)]
pub struct SamplePlace {
    /// The point that seeds its random numbers, and its index among the samples there.
    pub corner: Vec2,
    pub index: usize,
    pub offset: Vec2,
    /// Its weight in the pixel.
    pub weight: f32,
    /// The number of samples that the pixel took in the same batch.
    pub batch_size: usize,
}

enum Method {
    Uniform(Vec<Vec2>),
    Adaptive(Adaptive),
    Converge(Box<Converge>),
    Subdivide(Subdivider),
}

impl Method {
    fn min_samples(&self) -> usize {
        match self {
            Self::Uniform(pattern) => pattern.len(),
            Self::Converge(converge) => converge.first_samples(),
            _ => 1,
        }
    }
}

/// One thread's anti-aliasing method and its scratch memory.
pub struct TileSampler {
    method: Method,
    points: Points,
    planes: Box<Planes>,
    /// How many of the planes the integrator adds to.
    sampled_planes: usize,
    /// What the latest tile shows.
    content: TileContent,
}

impl TileSampler {
    /// `is_stochastic` says whether two samples at the same point can differ.
    pub fn new(view: &View, is_stochastic: bool) -> Self {
        let (settings, perception) = (&view.settings, Perception::new(&view.settings));
        let sampled_planes = if view.wants_guides { VARIANCE } else { 1 };
        let converge = |limit, noise| {
            Method::Converge(Box::new(Converge::new(limit, noise, sampled_planes, perception)))
        };
        let method = match settings.antialias {
            Antialias::Adaptive(limit) if settings.integrator == Integrator::Path => {
                converge(limit, Some(settings.noise))
            }
            Antialias::Uniform(samples) if settings.denoise => converge(samples, None),
            Antialias::Subdivide(0) | Antialias::Adaptive(1) => Method::Uniform(pattern::stratified(1)),
            Antialias::Uniform(samples) => Method::Uniform(pattern::stratified(samples)),
            Antialias::Adaptive(samples) => {
                Method::Adaptive(Adaptive::new(samples, is_stochastic, perception))
            }
            Antialias::Subdivide(times) => Method::Subdivide(Subdivider::new(times, perception)),
        };
        Self {
            method,
            points: Points::default(),
            planes: bytemuck::zeroed_box(),
            sampled_planes,
            content: TileContent::Detail,
        }
    }

    /// As [`TileSampler::render`], but also returns the samples that one pixel took.
    pub fn render_and_list_samples<S: Isa>(
        &mut self,
        wavefront: &mut Wavefront<S>,
        tile: Rect,
        pixel: (usize, usize),
    ) -> (TileRadiance, Vec<SamplePlace>) {
        if let Method::Subdivide(subdivider) = &mut self.method {
            subdivider.recorded = Some((pixel, Vec::new()));
        }
        let (radiance, corner) = (self.render(wavefront, tile)[RADIANCE], tile.corner(pixel.0, pixel.1));
        let batches = match &mut self.method {
            _ if matches!(self.content, TileContent::Constant | TileContent::Gradient) => vec![vec![CENTER]],
            Method::Uniform(pattern) => vec![pattern.clone()],
            Method::Adaptive(adaptive) => adaptive.rounds_of(pixel).to_vec(),
            Method::Converge(converge) => converge.batches_of(pixel),
            Method::Subdivide(subdivider) => {
                return (radiance, subdivider.recorded.take().unwrap_or_default().1);
            }
        };
        let weight = (batches.iter().map(Vec::len).sum::<usize>() as f32).recip();
        let samples = batches.iter().flat_map(|batch| batch.iter().map(|&offset| (offset, batch.len())));
        let place = |(index, (offset, batch_size))| SamplePlace { corner, index, offset, weight, batch_size };
        (radiance, samples.enumerate().map(place).collect())
    }

    /// Samples each pixel of a tile.
    pub fn render<S: Isa>(&mut self, wavefront: &mut Wavefront<S>, tile: Rect) -> &mut Planes {
        let Self { method, points, planes, sampled_planes, content } = self;
        *content = wavefront.begin_tile(wavefront.simd, tile);
        if matches!(method, Method::Converge(_)) {
            planes[VARIANCE].as_flattened_mut().fill(Vec4::ZERO);
        }
        let means = planes[..*sampled_planes].as_flattened_mut().as_flattened_mut();
        let mut uniform = |pattern: &[Vec2], means: &mut [Vec4]| {
            means.fill(Vec4::ZERO);
            points.set_grid(wavefront.simd, tile, TILE);
            wavefront.add_mean(points, pattern, 0, means);
        };
        match (*content, method) {
            (TileContent::Constant, method) => {
                means.iter_mut().step_by(AREA).for_each(|mean| *mean = Vec4::ZERO);
                points.clear();
                points.push(tile.corner(0, 0), 0);
                wavefront.add_mean(points, &[CENTER], 0, means);
                wavefront.context.counts.eye += (method.min_samples() * tile.area() - 1) as u64;
                means.chunks_mut(AREA).for_each(|plane| plane.fill(plane[0]));
            }
            (TileContent::Gradient, method) => {
                uniform(&[CENTER], means);
                wavefront.context.counts.eye += ((method.min_samples() - 1) * tile.area()) as u64;
            }
            (_, Method::Uniform(pattern)) => uniform(pattern, means),
            (content, Method::Adaptive(adaptive)) => {
                let has_thin_shapes = content == TileContent::ThinShapes;
                adaptive.tile(wavefront, tile, has_thin_shapes, points, &mut planes[RADIANCE]);
            }
            (_, Method::Converge(converge)) => converge.tile(wavefront, tile, points, planes),
            (_, Method::Subdivide(subdivider)) => {
                subdivider.tile(wavefront, tile, points, &mut planes[RADIANCE])
            }
        }
        planes
    }
}
