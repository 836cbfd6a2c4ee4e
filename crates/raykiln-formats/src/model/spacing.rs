//! Chooses a radius for the points of a cloud from their spacing.
//!
//! The nearest neighbors of a few hundred probes are found in one sweep over the points, which costs far less
//! than building a spatial index.

use glam::{DMat3, DVec3, dvec3};
use raykiln_scene::limits;

const PROBES: usize = 256;
const NEIGHBORS: usize = 16;

/// The points are visited in rounds. Each is this many times as large as the one before, and the last has
/// every point. A round narrows the search for the next, and shows the cloud's shape at a coarser scale.
const GROWTH: usize = 16;

/// The shape is judged only from this many of the last rounds, and only from rounds with enough points.
const SHAPE_ROUNDS: u32 = 3;
const MIN_SHAPE_POINTS: usize = 50;

/// The fraction of the probes whose neighbors are found exactly. The rest may be outliers.
const QUANTILE: f64 = 0.75;

/// A cloud is a surface if the [`Probe::thickness`] of most probes is below this. In a volume it is near 0.8.
const MAX_SURFACE_THICKNESS: f64 = 0.5;

/// The radius on a surface, relative to the distance of the last neighbor. This leaves about 0.4% of a randomly
/// sampled surface open, and none of a square grid.
const SURFACE_RADIUS: f64 = 0.55;

/// The probes are sorted along this unit vector, which is oblique so that no wall or floor is normal to it.
const SWEEP_AXIS: DVec3 = dvec3(0.48, 0.6, 0.64);

/// Returns a radius for `count` points, given a function from an index to a point. On a surface, the spheres
/// overlap enough to close it. In a volume, near neighbors just touch. Duplicates, outliers and non-finite
/// points are ignored, and a lone point gets 1.
pub fn point_radius(count: usize, point: &dyn Fn(usize) -> DVec3) -> f64 {
    let mut random = fastrand::Rng::with_seed(0);
    let mut sample = |size: usize| -> Vec<usize> {
        let pick = |index| if size < count { random.u64(..count as u64) as usize } else { index };
        (0..size.min(count)).map(pick).collect()
    };
    let centers = sample(PROBES).into_iter().map(point).filter(limits::is_point);
    let mut probes = Vec::from_iter(centers.map(Probe::new));
    probes.sort_by(|a, b| a.key.total_cmp(&b.key));
    // A scanner may write the origin for every missing point, which must not outvote the real ones.
    probes.dedup_by_key(|probe| probe.center);

    let mut reach = f64::INFINITY;
    let mut is_surface = false;
    for round in (0..=count.max(1).ilog(GROWTH)).rev() {
        let size = count / GROWTH.pow(round);
        let mut visit = |index| offer(&mut probes, point(index), reach);
        if round == 0 {
            (0..count).for_each(visit)
        } else {
            sample(size).into_iter().for_each(&mut visit)
        }
        reach = quantile(probes.iter().map(Probe::reach), QUANTILE).unwrap_or(f64::INFINITY);
        if round < SHAPE_ROUNDS && size >= MIN_SHAPE_POINTS && reach.is_finite() {
            let exact = probes.iter().filter(|probe| probe.reach() <= reach);
            is_surface |= quantile(exact.map(Probe::thickness), 0.5) < Some(MAX_SURFACE_THICKNESS);
        }
    }
    // The third neighbor is as near as the first in a crystal, and is not misled by points that nearly coincide.
    let rank = if count < MIN_SHAPE_POINTS || reach.is_infinite() { 0 } else { 2 };
    let distances = probes.iter().filter_map(|probe| Some(probe.neighbors.get(rank)?.length()));
    let touching = quantile(distances, 0.5).map_or(1.0, |distance| distance / 2.0);
    if is_surface { SURFACE_RADIUS * reach } else { touching }.min(limits::COORDINATE)
}

/// Offers a point to every probe that may be within `reach` of it.
fn offer(probes: &mut [Probe], point: DVec3, reach: f64) {
    if limits::is_point(&point) {
        let key = point.dot(SWEEP_AXIS);
        let first = probes.partition_point(|probe| probe.key < key - reach);
        let near = probes[first..].iter_mut().take_while(|probe| probe.key <= key + reach);
        near.for_each(|probe| probe.offer(point));
    }
}

fn quantile(values: impl Iterator<Item = f64>, fraction: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * fraction) as usize).copied()
}

struct Probe {
    center: DVec3,
    /// The position along [`SWEEP_AXIS`].
    key: f64,
    /// The offsets of the nearest distinct points so far, from the nearest to the farthest.
    neighbors: Vec<DVec3>,
    reach_squared: f64,
}

impl Probe {
    fn new(center: DVec3) -> Self {
        Self { center, key: center.dot(SWEEP_AXIS), neighbors: Vec::new(), reach_squared: f64::INFINITY }
    }

    /// The distance of the last neighbor, which is infinite until there are enough.
    fn reach(&self) -> f64 {
        self.reach_squared.sqrt()
    }

    fn offer(&mut self, point: DVec3) {
        let offset = point - self.center;
        let squared = offset.length_squared();
        if squared < self.reach_squared && squared > 0.0 && !self.neighbors.contains(&offset) {
            let rank = self.neighbors.partition_point(|nearer| nearer.length_squared() <= squared);
            self.neighbors.insert(rank, offset);
            self.neighbors.truncate(NEIGHBORS);
            let last = self.neighbors.get(NEIGHBORS - 1);
            self.reach_squared = last.map_or(f64::INFINITY, |last| last.length_squared());
        }
    }

    /// The determinant of the neighbors' covariance, scaled to be 1 if they spread equally in all
    /// directions. It is 0 if they lie in a plane.
    fn thickness(&self) -> f64 {
        let mean = self.neighbors.iter().sum::<DVec3>() / NEIGHBORS as f64;
        let deviations = self.neighbors.iter().map(|offset| (offset - mean) / self.reach());
        let scatter: DMat3 = deviations.map(|d| DMat3::from_cols(d * d.x, d * d.y, d * d.z)).sum();
        scatter.determinant() / (scatter.diagonal().element_sum() / 3.0).powi(3)
    }
}
