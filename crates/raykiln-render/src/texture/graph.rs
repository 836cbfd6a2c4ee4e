//! The compiled texture graph, and its evaluation down to the leaves.

use std::sync::{Arc, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat3A, Vec3};
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Vector, Vectors};
use raykiln_scene::{Pattern, Warp};

use super::pattern::{self, linear_step};
use super::{Footprint, TextureContext, filter, noise, transform_points, transform_vectors};

/// Patterns in a branch with less weight than this are point-sampled. A filtered ramp evaluates all its children, so nested
/// ramps would otherwise take exponential time.
const MIN_FILTERED_WEIGHT: f32 = 0.3;

/// One use of a graph.
#[derive(Clone, Debug)]
pub struct Texture<L> {
    pub root: Arc<Node<L>>,
    /// From the object space of a hit to the graph's coordinates.
    pub transform: Affine3A,
}

/// See [`raykiln_scene::Node`].
#[derive(Debug)]
pub enum Node<L> {
    Leaf(L),
    Warp(Vec<Warp>, Arc<Self>),
    /// The last field is the mean weight of each stop. It is computed when a footprint first needs it.
    Ramp(Pattern, Vec<(f32, Arc<Self>)>, OnceLock<Vec<f32>>),
    Sum(Vec<(f32, Arc<Self>)>),
    VertexBlend([Arc<Self>; 3]),
}

/// Some points on their way down a graph.
#[derive(Clone, Copy)]
pub struct TexturePoint<S: Simd> {
    pub position: Vectors<S>,
    pub active: Mask<S>,
    /// The weight of the current branch.
    pub weight: Floats<S>,
    /// The product of the affine warps so far.
    pub matrix: Mat3A,
    /// The product of those since the position was replaced by texture coordinates, if it has been.
    pub uv_matrix: Option<Mat3A>,
    /// Whether those are the second set.
    pub is_second_uv: bool,
}

impl<S: Simd> ExtractToken for TexturePoint<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.active.token()
    }
}

impl<L> Texture<L> {
    /// Returns true if the whole graph is laid out in a mesh's texture coordinates.
    #[inline]
    pub fn is_uv_mapped(&self) -> bool {
        matches!(&*self.root, Node::Warp(warps, _) if matches!(warps[..], [Warp::Uv | Warp::SecondUv, ..]))
    }

    /// Calls `visit` for each leaf that has a weight at any active point. `visit` must be inlined.
    #[inline(always)]
    pub fn for_each_leaf<'a, S: Simd>(
        &'a self,
        point: &TexturePoint<S>,
        context: &TextureContext<S>,
        mut visit: impl FnMut(&'a L, &TexturePoint<S>),
    ) {
        point.transformed(&self.transform).descend(point.token(), &self.root, context, &mut visit);
    }
}

impl<S: Simd> TexturePoint<S> {
    #[inline(always)]
    pub fn new(position: Vectors<S>, active: Mask<S>) -> Self {
        let weight = Floats::splat(active.token(), 1.0);
        Self { position, active, weight, matrix: Mat3A::IDENTITY, uv_matrix: None, is_second_uv: false }
    }

    #[inline(always)]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        Self {
            position: transform_points(transform, self.position),
            matrix: transform.matrix3 * self.matrix,
            uv_matrix: self.uv_matrix.map(|matrix| transform.matrix3 * matrix),
            ..*self
        }
    }

    /// The footprint in the current coordinates. Turbulence is ignored, so this errs toward too little filtering.
    #[inline(always)]
    pub fn footprint(&self, context: &TextureContext<S>) -> Footprint<S> {
        let (matrix, [first, second]) = match &self.uv_matrix {
            Some(matrix) => (matrix, &context.uv_set(self.is_second_uv).axes),
            None => (&self.matrix, &context.axes),
        };
        Footprint {
            center: self.position,
            axes: [transform_vectors(matrix, *first), transform_vectors(matrix, *second)],
        }
    }

    #[simd]
    #[inline(never)]
    pub fn warp(&mut self, simd: S, warps: &[Warp], context: &TextureContext<S>) {
        for warp in warps {
            match *warp {
                Warp::Affine(transform) => *self = self.transformed(&transform.as_affine3a()),
                Warp::Uv | Warp::SecondUv => {
                    self.is_second_uv = matches!(warp, Warp::SecondUv);
                    self.position = context.uv_set(self.is_second_uv).center;
                    self.uv_matrix = Some(Mat3A::IDENTITY);
                }
                Warp::Turbulence(octaves) => {
                    self.position += noise::vector_fbm(simd, self.position, &octaves)
                        * Vector::splat(simd, octaves.amount);
                }
                Warp::Repeat { axis, width, offset, flip } => {
                    let (mut position, axis) = (self.position.to_array(), usize::from(axis));
                    let copy = (position[axis] / width).floor();
                    let is_odd = lanes::fraction(copy * 0.5).simd_ne(0.0);
                    position[axis] -= copy * width;
                    for flipped in (0..3).filter(|&axis| flip[axis]) {
                        let end = if flipped == axis { width } else { 0.0 };
                        position[flipped] = is_odd.select(end - position[flipped], position[flipped]);
                    }
                    let [x, y, z] = position;
                    self.position = Vector::splat(simd, offset).mul_add(copy, Vector::new(x, y, z));
                }
            }
        }
    }

    /// A pattern's value. A surface that lies exactly on a step of the pattern gets the value above the step.
    #[inline(always)]
    pub fn value(
        &self,
        pattern: &Pattern,
        mut footprint: Footprint<S>,
        context: &TextureContext<S>,
    ) -> Floats<S> {
        if pattern.kind.is_stepped() {
            let nudge = Vector::splat(self.token(), self.matrix.abs() * Vec3::ONE);
            footprint.center = nudge.mul_add(context.error, footprint.center);
        }
        pattern::evaluate(context.is_back, pattern, &footprint)
    }

    /// Returns a pattern's value, and how far filtering has faded the pattern to its mean, from 0 to 1.
    #[simd]
    #[inline(never)]
    fn filtered_value(
        &self,
        simd: S,
        pattern: &Pattern,
        context: &TextureContext<S>,
    ) -> (Floats<S>, Floats<S>) {
        let is_filtered = self.active & self.weight.abs().simd_gt(MIN_FILTERED_WEIGHT);
        if !context.is_filtered || !is_filtered.any_true() {
            let footprint = Footprint { center: self.position, axes: [Vector::zero(simd); 2] };
            return (self.value(pattern, footprint, context), Floats::splat(simd, 0.0));
        }
        let mut footprint = self.footprint(context);
        let scale = is_filtered.select(Floats::splat(simd, 1.0), Floats::splat(simd, 0.0));
        footprint.axes = [footprint.axes[0] * scale, footprint.axes[1] * scale];
        (self.value(pattern, footprint, context), filter::fade(pattern, &footprint))
    }

    #[simd]
    fn descend<'a, L>(
        &self,
        simd: S,
        node: &'a Node<L>,
        context: &TextureContext<S>,
        visit: &mut impl FnMut(&'a L, &Self),
    ) {
        match node {
            Node::Leaf(leaf) => visit(leaf, self),
            Node::Warp(warps, child) => {
                let mut point = *self;
                point.warp(simd, warps, context);
                point.descend(simd, child, context, visit);
            }
            Node::Ramp(pattern, stops, means) => {
                let (value, fade) = self.filtered_value(simd, pattern, context);
                let means = (self.active & fade.simd_gt(0.0)).any_true().then(|| {
                    means.get_or_init(|| {
                        filter::mean_weights(simd, pattern, &mut stops.iter().map(|stop| stop.0))
                    })
                });
                let mut reached = Floats::splat(simd, 1.0);
                for (index, (start, child)) in stops.iter().enumerate() {
                    let passed = match stops.get(index + 1) {
                        Some((end, _)) => linear_step(value, *start, *end),
                        None => Floats::splat(simd, 0.0),
                    };
                    let mut weight = reached - passed;
                    if let Some(means) = means {
                        weight += (means[index] - weight) * fade;
                    }
                    self.branch(child, weight, context, visit);
                    reached = passed;
                }
            }
            Node::Sum(terms) => {
                for (weight, child) in terms {
                    self.branch(child, Floats::splat(simd, *weight), context, visit);
                }
            }
            Node::VertexBlend(children) => {
                for (child, weight) in children.iter().zip(context.vertex_color.to_array()) {
                    self.branch(child, weight, context, visit);
                }
            }
        }
    }

    #[inline(always)]
    fn branch<'a, L>(
        &self,
        child: &'a Node<L>,
        weight: Floats<S>,
        context: &TextureContext<S>,
        visit: &mut impl FnMut(&'a L, &Self),
    ) {
        let active = self.active & weight.abs().simd_gt(0.0);
        if active.any_true() {
            Self { active, weight: self.weight * weight, ..*self }.descend(
                active.token(),
                child,
                context,
                visit,
            );
        }
    }
}
