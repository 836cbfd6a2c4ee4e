//! A 3D array of samples on a regular grid.

use glam::{DVec3, IVec3};

use crate::{Error, limits};

/// A 3D array. A sample that is not finite is missing.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    samples: &'a [f64],
    shape: IVec3,
    is_periodic: bool,
}

impl<'a> Grid<'a> {
    /// `samples` is in C order, so the last index varies fastest. A periodic grid repeats along every axis, and covers one
    /// whole period: it ends with a copy of its first samples.
    pub fn new(samples: &'a [f64], shape: [usize; 3], is_periodic: bool) -> Result<Self, Error> {
        let count = shape.into_iter().fold(1, usize::saturating_mul);
        Error::check_limit(count, limits::SAMPLES, "samples")?;
        if shape.iter().any(|&length| length < 2) {
            return Err(Error::ThinGrid(shape));
        }
        if count != samples.len() {
            return Err(Error::WrongLength { count: samples.len(), shape });
        }
        Ok(Self { samples, shape: shape.map(|length| length as i32).into(), is_periodic })
    }

    /// The number of grid points along each axis.
    pub(super) fn points(&self) -> IVec3 {
        self.shape + i32::from(self.is_periodic)
    }

    /// The samples along the last axis at the grid points `x`, `y`.
    pub(super) fn row(&self, x: i32, y: i32) -> impl Iterator<Item = f64> {
        let start = self.index(IVec3::new(x, y, 0) % self.shape);
        let row = &self.samples[start..start + self.shape.z as usize];
        row.iter().copied().chain(self.is_periodic.then_some(row[0]))
    }

    fn index(&self, point: IVec3) -> usize {
        ((point.x * self.shape.y + point.y) * self.shape.z + point.z) as usize
    }

    /// Returns true for one of the grid's points.
    pub(super) fn contains(&self, point: IVec3) -> bool {
        point.cmpge(IVec3::ZERO).all() && point.cmplt(self.points()).all()
    }

    /// The sample at a grid point, unless it is missing or beyond the array.
    pub(super) fn get(&self, point: IVec3) -> Option<f64> {
        let point = if self.is_periodic { point.rem_euclid(self.shape) } else { point };
        self.contains(point).then(|| self.samples[self.index(point)]).filter(|sample| sample.is_finite())
    }

    /// The gradient by central differences, or by one-sided differences beside a missing sample.
    pub(super) fn gradient(&self, point: IVec3) -> DVec3 {
        let slope = |step: IVec3| match (self.get(point - step), self.get(point + step)) {
            (Some(before), Some(after)) => Some((after - before) / 2.0),
            (Some(before), None) => Some(self.get(point)? - before),
            (None, after) => Some(after? - self.get(point)?),
        };
        IVec3::AXES.map(|step| slope(step).unwrap_or(0.0)).into()
    }

    /// Interpolates trilinearly at a position in grid coordinates, from those samples that are not missing.
    pub(super) fn interpolate(&self, position: DVec3) -> Option<f64> {
        let (mut sum, mut weights) = (0.0, 0.0);
        for corner in 0..8 {
            let point = position.floor().as_ivec3() + corner_offset(corner);
            let weight = (1.0 - (position - point.as_dvec3()).abs()).element_product();
            if let Some(sample) = (weight > 0.0).then(|| self.get(point)).flatten() {
                sum += weight * sample;
                weights += weight;
            }
        }
        (weights > 0.0).then(|| sum / weights)
    }
}

/// The position of a cube's corner, relative to its lowest corner.
pub fn corner_offset(corner: u8) -> IVec3 {
    IVec3::splat(corner.into()) >> IVec3::new(0, 1, 2) & 1
}
