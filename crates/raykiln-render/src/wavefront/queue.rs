//! Ray queues. Their rays are compacted, so that packets stay full however few paths continue.

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask};
use raykiln_kernel::{BUNDLE, Rays, Vector};

use super::{LastVertex, Paths};

const CAPACITY: usize = 1024;

/// The two kinds of ray head in opposite directions, so they are more coherent in separate queues.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bounce {
    Reflect,
    Refract,
}

/// The queues of each depth, which are made as they are first needed.
#[derive(Default)]
pub struct Queues {
    by_depth: Vec<[Queue; 2]>,
    /// Paths that never branch need no order, so one queue holds those of every depth.
    scattered: Queue,
    last_vertices: Columns<5>,
}

impl Queues {
    /// Queues the active rays, which were spawned at a `depth`.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, depth: usize, bounce: Bounce, rays: &Rays<Floats<S>>, paths: &Paths<S>) {
        if self.by_depth.len() == depth {
            self.by_depth.push(Default::default());
        }
        self.get(depth, bounce).push(rays, paths);
    }

    /// Queues the active rays of some paths that never branch.
    #[inline(always)]
    pub fn push_scattered<S: Simd>(
        &mut self,
        rays: &Rays<Floats<S>>,
        paths: &Paths<S>,
        last: &LastVertex<S>,
    ) {
        let LastVertex { pdf, normal, distance } = *last;
        self.last_vertices.write(
            self.scattered.length,
            &[pdf, normal.x, normal.y, normal.z, distance],
            rays.active,
        );
        self.scattered.push(rays, paths);
    }

    pub(super) fn scattered_count(&self) -> usize {
        self.scattered.length
    }

    /// Takes up to a packet of the scattered rays that were queued last.
    #[inline(always)]
    pub(super) fn pop_scattered<S: Simd>(&mut self, simd: S) -> (Rays<Floats<S>>, Paths<S>, LastVertex<S>) {
        let (length, first) = (self.scattered.length, self.scattered.length.saturating_sub(LANES));
        self.scattered.length = first;
        let ((rays, paths), [pdf, x, y, z, distance]) =
            (self.scattered.packet(simd, first, length), self.last_vertices.read(simd, first));
        (rays, paths, LastVertex { pdf, normal: Vector::new(x, y, z), distance })
    }

    pub(super) fn depth(&self) -> usize {
        self.by_depth.len()
    }

    #[inline(always)]
    pub(super) fn get(&mut self, depth: usize, bounce: Bounce) -> &mut Queue {
        &mut self.by_depth[depth][bounce as usize]
    }

    /// Returns true if a queue at this depth must be drained before the next bundle.
    pub(super) fn is_full(&self, depth: usize) -> bool {
        self.by_depth.get(depth).is_some_and(|queues| queues.iter().any(|queue| queue.length > CAPACITY))
    }
}

/// Rays whose `start` is 0, and their paths.
#[derive(Default)]
pub struct Queue {
    rays: Columns<6>,
    paths: Columns<6>,
    length: usize,
}

impl Queue {
    /// Empties the queue and returns its length. [`Queue::packet`] can read the rays until the next push.
    pub fn take_length(&mut self) -> usize {
        std::mem::take(&mut self.length)
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, rays: &Rays<Floats<S>>, paths: &Paths<S>) {
        let Rays { origin, direction, active, .. } = *rays;
        self.rays.write(
            self.length,
            &[origin.x, origin.y, origin.z, direction.x, direction.y, direction.z],
            active,
        );
        self.paths.write(self.length, &paths.to_fields(), active);
        self.length += lanes::count(active);
    }

    /// The packet that starts at ray `first`, out of `length` rays in all.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, first: usize, length: usize) -> (Rays<Floats<S>>, Paths<S>) {
        let [x, y, z, dx, dy, dz] = self.rays.read(simd, first);
        // One step of Newton's method undoes the drift from unit length that each bounce adds.
        let direction = Vector::new(dx, dy, dz);
        let direction = direction * direction.length_squared().mul_add(-0.5, 1.5);
        let active = lanes::first_lanes(simd, length - first);
        (Rays::new(Vector::new(x, y, z), direction, active), Paths::from_fields(self.paths.read(simd, first)))
    }
}

/// A structure of arrays with `N` numbers for each ray.
struct Columns<const N: usize>([Vec<f32>; N]);

impl<const N: usize> Default for Columns<N> {
    fn default() -> Self {
        Self([const { Vec::new() }; N])
    }
}

impl<const N: usize> Columns<N> {
    /// Writes the `active` lanes, one after another, from position `first` on.
    #[inline(always)]
    fn write<S: Simd>(&mut self, first: usize, values: &[Floats<S>; N], active: Mask<S>) {
        if first + 2 * LANES > self.0[0].len() {
            self.grow();
        }
        for (column, value) in self.0.iter_mut().zip(values) {
            lanes::pack(value.to_bits(), active, bytemuck::cast_slice_mut(&mut column[first..]));
        }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, first: usize) -> [Floats<S>; N] {
        let mut values = [Floats::splat(simd, 0.0); N];
        for (value, column) in values.iter_mut().zip(&self.0) {
            *value = Floats::from_slice(simd, &column[first..][..LANES]);
        }
        values
    }

    #[cold]
    fn grow(&mut self) {
        // A queue may pass its capacity by a bundle and some padding. An odd number of cache lines keeps the columns from aliasing.
        const STEP: usize = CAPACITY + (BUNDLE + 5) * LANES;
        self.0.iter_mut().for_each(|column| column.resize(column.len() + STEP, 0.0));
    }
}
