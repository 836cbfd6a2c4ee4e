//! The light tree, which chooses among many emitters by how much each is likely to light a point. It follows Conty Estevez and
//! Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting" (2018), with 16 children in a node.
//!
//! An estimate may be 0 for an emitter that does light a point. That causes no bias, since multiple importance sampling then gives
//! all the weight to BSDF samples.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Real, Words};
use raykiln_kernel::{Vector, Vectors};

use crate::sampler::BELOW_ONE;
use crate::texture::lane_of;

/// The bit that distinguishes the index of an emitter from that of a node.
const LEAF: u32 = 1 << 31;

/// A summary of one emitter or of many. Intensities are those that it sends in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cluster {
    pub center: Vec3,
    /// The radius that bounds the emitters.
    pub radius: f32,
    /// The mean squared distance of the emitted light from the center.
    pub variance: f32,
    /// The intensity that is the same in all directions.
    pub isotropic: f32,
    /// The normal of the part that is flat, scaled by that part's greatest intensity.
    pub axis: Vec3,
    /// Whether that part emits from its back too.
    pub is_two_sided: bool,
    /// How far its emitters may lie from one plane, times their intensity.
    pub thickness: f32,
}

impl Cluster {
    /// The mean intensity over all directions.
    fn power(&self) -> f32 {
        self.isotropic + self.axis.length() * if self.is_two_sided { 0.5 } else { 0.25 }
    }

    fn of(parts: &[(u32, Self)]) -> Self {
        let parts = || parts.iter().map(|(_, part)| part);
        let power: f64 = parts().map(|part| f64::from(part.power())).sum();
        let share = |part: &Self| (f64::from(part.power()) / power) as f32;
        let center =
            parts().map(|part| (part.center * share(part)).as_dvec3()).sum::<glam::DVec3>().as_vec3();
        let is_two_sided = parts().any(|part| part.is_two_sided);
        let aligned = |sum: Vec3, part: &Self| {
            sum + if is_two_sided && part.axis.dot(sum) < 0.0 { -part.axis } else { part.axis }
        };
        let axis = parts().fold(Vec3::ZERO, aligned);
        let normal = axis.normalize_or_zero();
        let height = |part: &Self| {
            (part.center - center).dot(normal).abs()
                + part.radius * (1.0 - part.axis.normalize_or_zero().dot(normal).abs())
        };
        let flat = Self {
            center,
            radius: parts().map(|part| part.center.distance(center) + part.radius).fold(0.0, f32::max),
            variance: parts()
                .map(|part| share(part) * (part.center.distance_squared(center) + part.variance))
                .sum(),
            isotropic: 0.0,
            axis,
            is_two_sided,
            thickness: axis.length() * parts().map(|part| share(part) * height(part)).sum::<f32>(),
        };
        Self { isotropic: (power as f32 - flat.power()).max(0.0), ..flat }
    }

    fn to_fields(self) -> [f32; FIELDS] {
        let ([x, y, z], [nx, ny, nz]) = (self.center.to_array(), self.axis.to_array());
        let back = if self.is_two_sided { -1.0 } else { 0.0 };
        [
            x,
            y,
            z,
            nx,
            ny,
            nz,
            back,
            self.isotropic,
            self.thickness,
            self.variance.max(1e-20),
            self.radius,
            0.25 / self.radius.max(1e-20),
        ]
    }
}

const FIELDS: usize = 12;

/// Two estimates of a cluster's light.
#[derive(Clone, Copy)]
struct Importance<S: Simd> {
    /// The irradiance if nothing is in the way.
    irradiance: Floats<S>,
    /// That irradiance over the squared distance, since distant emitters are more often occluded.
    nearby: Floats<S>,
}

impl<S: Simd> Importance<S> {
    /// Gives each estimate half of the samples, so that neither can do much harm.
    #[inline(always)]
    fn weight(self, scale: Self) -> Floats<S> {
        self.irradiance.mul_add(scale.irradiance, self.nearby * scale.nearby)
    }

    /// The factors that make these totals 1.
    #[inline(always)]
    fn normalizing(self) -> Self {
        Self { irradiance: self.irradiance.max(1e-30).recip(), nearby: self.nearby.max(1e-30).recip() }
    }
}

/// The points that are lit.
#[derive(Clone, Copy)]
pub struct Receivers<S: Simd> {
    pub point: Vectors<S>,
    /// The unit normal, or zero for a surface that is lit from both sides.
    pub normal: Vectors<S>,
}

impl<S: Simd> Receivers<S> {
    /// Estimates the light from the cluster with these [`Cluster::to_fields`].
    #[inline(always)]
    fn importance(&self, min_cosine: Floats<S>, fields: [Floats<S>; FIELDS]) -> Importance<S> {
        let [x, y, z, nx, ny, nz, back, isotropic, thickness, variance, radius, curvature] = fields;
        let offset = Vector::new(x, y, z) - self.point;
        let closeness = (offset.length_squared() + variance).sqrt().recip();
        let facing = -Vector::new(nx, ny, nz).dot(offset);
        let intensity = (facing.max(facing * back) + thickness).mul_add(closeness, isotropic);
        // As a cluster sets below the horizon, its mean height above that plane falls off along a parabola.
        let height = self.normal.dot(offset);
        let exposed = (height + radius).max(0.0).min(radius + radius);
        let cosine = (height.max(exposed * exposed * curvature) * closeness).max(min_cosine);
        let irradiance = (intensity * closeness * closeness * cosine).min(1e20);
        Importance { irradiance, nearby: irradiance * (closeness * closeness).min(1e15) }
    }
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
struct Node {
    /// The fields of each child's cluster. An unused slot emits nothing.
    fields: [[f32; LANES]; FIELDS],
    children: [u32; LANES],
    count: usize,
    parent: Slot,
}

/// A place among the children of a node, as `node * LANES + child`.
type Slot = u32;

#[derive(Debug)]
pub struct LightTree {
    nodes: Vec<Node>,
    /// The slot of each emitter.
    slots: Vec<Slot>,
}

impl LightTree {
    /// There must be at least one emitter, and each must have some power.
    pub fn new(emitters: impl Iterator<Item = Cluster>) -> Self {
        let mut emitters: Vec<_> = (0..).zip(emitters).collect();
        let mut tree = Self { nodes: Vec::new(), slots: vec![0; emitters.len()] };
        tree.add_node(&mut emitters, 0);
        tree
    }

    /// Appends the subtree over some emitters, and returns the index of its root.
    fn add_node(&mut self, emitters: &mut [(u32, Cluster)], parent: Slot) -> u32 {
        let mut parts = vec![(Cluster::of(emitters), emitters)];
        // Splitting the part whose estimate is worst gives bright emitters a slot of their own.
        let error = |(cluster, part): &(Cluster, &mut [_])| {
            if part.len() > 1 { cluster.power() * cluster.radius } else { -1.0 }
        };
        while parts.len() < LANES
            && let Some(worst) =
                (0..parts.len()).max_by(|&a, &b| error(&parts[a]).total_cmp(&error(&parts[b])))
            && parts[worst].1.len() > 1
        {
            let halves = split(parts.remove(worst).1);
            parts.splice(worst..worst, halves.map(|half| (Cluster::of(half), half)));
        }
        let index = self.nodes.len();
        let unused = Cluster::default().to_fields().map(|field| [field; LANES]);
        self.nodes.push(Node { fields: unused, children: [LEAF; LANES], count: parts.len(), parent });
        for (child, (cluster, part)) in parts.into_iter().enumerate() {
            let slot = (index * LANES + child) as Slot;
            let (cluster, id) = match *part {
                [(emitter, cluster)] => {
                    self.slots[emitter as usize] = slot;
                    (cluster, LEAF | emitter)
                }
                _ => (cluster, self.add_node(part, slot)),
            };
            let node = &mut self.nodes[index];
            node.children[child] = id;
            node.fields.iter_mut().zip(cluster.to_fields()).for_each(|(field, value)| field[child] = value);
        }
        index as u32
    }

    /// Chooses an emitter for each `active` lane. Returns its index, its probability, and what is left of the `random` number.
    /// The probability is 0 where no emitter seems to light the point.
    #[simd]
    #[inline(never)]
    pub fn sample<S: Simd>(
        &self,
        mut active: Mask<S>,
        receivers: &Receivers<S>,
        mut random: Floats<S>,
    ) -> (Words<S>, Floats<S>, Floats<S>) {
        let simd = active.token();
        let zero = Floats::splat(simd, 0.0);
        let (mut ids, mut probability) = (Words::splat(simd, 0), lanes::masked(active, zero + 1.0));
        if self.slots.len() == 1 {
            return (ids, probability, random);
        }
        let mut weights = [zero; LANES];
        while active.any_true() {
            let (weights, total) = self.weigh_children(active, ids, receivers, &mut weights);
            let target = random * total;
            let (mut child, mut weight, mut start, mut sum) = (Words::splat(simd, 0), zero, zero, zero);
            for (index, &own) in (0..).zip(weights) {
                let is_chosen = own.simd_gt(0.0) & sum.simd_le(target);
                child = is_chosen.select(Words::splat(simd, index), child);
                (weight, start) = (is_chosen.select(own, weight), is_chosen.select(sum, start));
                sum += own;
            }
            probability = active
                .select(lanes::masked(weight.simd_gt(0.0), probability * (weight / total)), probability);
            active &= probability.simd_gt(0.0);
            random = active.select(((target - start) / weight).min(BELOW_ONE), random);
            let nodes = active.select(ids, Words::splat(simd, 0));
            let next = Words::from_fn(simd, |lane| {
                self.nodes[nodes[lane] as usize].children[child[lane] as usize % LANES]
            });
            ids = active.select(next, ids);
            active &= ids.simd_lt(LEAF);
        }
        (ids.simd_ge(LEAF).select(ids & !LEAF, Words::splat(simd, 0)), probability, random)
    }

    /// The probability with which [`LightTree::sample`] chooses an `emitter` for the receiver in one `lane`.
    #[simd]
    #[inline(never)]
    pub fn probability<S: Simd>(&self, simd: S, emitter: u32, receivers: &Receivers<S>, lane: usize) -> f32 {
        if self.slots.len() == 1 {
            return 1.0;
        }
        let (mut slot, mut probability) = (self.slots[emitter as usize] as usize, 1.0);
        loop {
            let node = &self.nodes[slot / LANES];
            let weights = node.weights(simd, receivers, lane);
            probability *= weights[slot % LANES] / weights.reduce_sum().max(f32::MIN_POSITIVE);
            if slot < LANES {
                return probability;
            }
            slot = node.parent as usize;
        }
    }

    /// For each child, its importance in each lane, given the node that each `active` lane has reached. Also returns their sum.
    #[inline(always)]
    fn weigh_children<'w, S: Simd>(
        &self,
        active: Mask<S>,
        nodes: Words<S>,
        receivers: &Receivers<S>,
        weights: &'w mut [Floats<S>; LANES],
    ) -> (&'w [Floats<S>], Floats<S>) {
        let simd = active.token();
        let mut count = 1;
        if (active & nodes.simd_ne(0)).any_true() {
            // Each lane is at a node of its own, so it weighs that node's children in one step.
            let mut rows = [[0.0; LANES]; LANES];
            for lane in lanes::each(active) {
                let node = &self.nodes[nodes[lane] as usize];
                rows[lane] = node.weights(simd, receivers, lane).to_array();
                count = count.max(node.count).min(LANES);
            }
            for (quarter, weights) in
                weights.as_chunks_mut::<4>().0.iter_mut().enumerate().take(count.div_ceil(4))
            {
                *weights = Floats::columns(simd, |lane| rows[lane].as_chunks().0[quarter]);
            }
        } else {
            let (root, min_cosine) = (&self.nodes[0], 0.5 - receivers.normal.length_squared());
            count = root.count.min(LANES);
            let zero = Floats::splat(simd, 0.0);
            let mut total = Importance { irradiance: zero, nearby: zero };
            let mut children = [total; LANES];
            for (child, importance) in children[..count].iter_mut().enumerate() {
                let mut fields = [min_cosine; FIELDS];
                for (field, values) in fields.iter_mut().zip(&root.fields) {
                    *field = Floats::splat(simd, values[child]);
                }
                *importance = receivers.importance(min_cosine, fields);
                total.irradiance += importance.irradiance;
                total.nearby += importance.nearby;
            }
            let scale = total.normalizing();
            for (weight, importance) in weights.iter_mut().zip(&children[..count]) {
                *weight = importance.weight(scale);
            }
        }
        let mut total = weights[0];
        for &weight in &weights[1..count] {
            total += weight;
        }
        (&weights[..count], total)
    }
}

impl Node {
    /// The importance of each child for the receiver in one `lane`.
    #[inline(always)]
    fn weights<S: Simd>(&self, simd: S, receivers: &Receivers<S>, lane: usize) -> Floats<S> {
        let (point, normal) = (lane_of(&receivers.point, lane), lane_of(&receivers.normal, lane));
        let mut fields = [Floats::splat(simd, 0.0); FIELDS];
        for (field, values) in fields.iter_mut().zip(&self.fields) {
            *field = Floats::load_array_ref(simd, values);
        }
        let receiver = Receivers { point: Vector::splat(simd, point), normal: Vector::splat(simd, normal) };
        let children = receiver.importance(Floats::splat(simd, 0.5 - normal.length_squared()), fields);
        let (irradiance, nearby) = (children.irradiance.reduce_sum(), children.nearby.reduce_sum());
        children.weight(
            Importance { irradiance: Floats::splat(simd, irradiance), nearby: Floats::splat(simd, nearby) }
                .normalizing(),
        )
    }
}

/// Splits two or more emitters in the middle of their longest axis, or at their median if that would be lopsided.
fn split(emitters: &mut [(u32, Cluster)]) -> [&mut [(u32, Cluster)]; 2] {
    let centers = || emitters.iter().map(|(_, cluster)| cluster.center);
    let (min, max) =
        (centers().fold(Vec3::INFINITY, Vec3::min), centers().fold(Vec3::NEG_INFINITY, Vec3::max));
    let axis = (max - min).max_position();
    let low = centers().filter(|center| center[axis] < min[axis].midpoint(max[axis])).count();
    let margin = emitters.len().div_ceil(8);
    let low = if (margin..=emitters.len() - margin).contains(&low) { low } else { emitters.len() / 2 };
    emitters.select_nth_unstable_by(low, |(_, a), (_, b)| a.center[axis].total_cmp(&b.center[axis]));
    emitters.split_at_mut(low).into()
}
