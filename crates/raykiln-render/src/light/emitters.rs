//! Emissive surfaces as lights.
//!
//! Triangles and spheres are sampled exactly. Any other shape is sampled by the cone of its bounding sphere.

use std::collections::{HashMap, HashSet};
use std::f32::consts::PI;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Real, Words};
use raykiln_kernel::{
    END_GAP, FAR, Hits, Outline, PrimitiveKey, Rays, Selected, VERTEX_ATTRIBUTES, Vector, Vectors,
};
use raykiln_scene::Color;

use super::shapes::{Triangles, cone_pdf, sample_sphere};
use super::tree::{Cluster, LightTree, Receivers};
use crate::Prepared;
use crate::material::{Binding, CompiledMaterial, MaterialTable};
use crate::sampler::Square;

/// Emitters past this number still light the scene, but only through the paths that happen to hit them.
const MAX_EMITTERS: usize = 1 << 22;

/// The layout suits [`Real::columns`].
#[derive(Clone, Copy, Debug)]
struct Emitter {
    /// A triangle's first vertex and 0, or a sphere's center and radius.
    origin: [f32; 4],
    /// A triangle's edges from that vertex.
    edges: [[f32; 4]; 2],
    /// The radiance, and 1 if that radiance and the shape are exact. Otherwise a ray must find the surface and evaluate it.
    radiance: [f32; 4],
}

#[derive(Debug)]
pub struct Emitters {
    all: Vec<Emitter>,
    /// The key of each emitter, in ascending order.
    keys: Vec<PrimitiveKey>,
    tree: LightTree,
}

/// A point on an emitter for each lane.
pub struct EmitterSample<S: Simd> {
    /// The shadow rays to those points.
    pub rays: Rays<Floats<S>>,
    pub radiance: Vectors<S>,
    /// The probability density by solid angle, including the choice of the emitter.
    pub pdf: Floats<S>,
    pub emitter: Words<S>,
    /// The lanes whose ray only aims at the emitter, so that its length and `radiance` are still to be found.
    pub are_approximate: Mask<S>,
}

impl Emitters {
    /// Returns `None` if nothing emits light.
    pub fn new(scene: &Prepared) -> Option<Self> {
        let table = &scene.materials;
        let radiances: Vec<_> = table.all.iter().map(|material| radiance(material, table)).collect();
        if radiances.iter().all(|&radiance| radiance == Color::ZERO) {
            return None;
        }
        let mut selected =
            scene.geometry.select(&|tag| radiances[table.index(tag) as usize] != Color::ZERO, MAX_EMITTERS);
        selected.sort_unstable_by_key(|primitive| primitive.key);
        let closed = closed_meshes(&selected);
        let (mut all, mut keys, mut clusters) = (Vec::new(), Vec::new(), Vec::new());
        for primitive in &selected {
            let index = table.index(primitive.tag) as usize;
            let material = &table.all[index];
            let is_uniform = !(material.needs_binding || material.is_translucent)
                && primitive.tag & VERTEX_ATTRIBUTES == 0;
            let is_two_sided = !closed.contains(&primitive.batch) || material.is_transparent;
            if let Some((emitter, cluster)) =
                Emitter::new(primitive, radiances[index], is_uniform, is_two_sided)
            {
                all.push(emitter);
                keys.push(primitive.key);
                clusters.push(cluster);
            }
        }
        (!all.is_empty()).then(|| Self { all, keys, tree: LightTree::new(clusters.into_iter()) })
    }

    /// Returns true if the hit in one `lane` is on an `emitter`.
    #[inline(always)]
    pub fn is_hit<S: Simd>(&self, emitter: u32, hits: &Hits<S>, lane: usize) -> bool {
        self.keys[emitter as usize] == hits.key(lane)
    }

    #[simd]
    #[inline(never)]
    pub fn sample<S: Simd>(
        &self,
        active: Mask<S>,
        receivers: &Receivers<S>,
        (choice, other): Square<S>,
    ) -> EmitterSample<S> {
        let simd = active.token();
        let (emitter, probability, choice) = self.tree.sample(active, receivers, choice);
        let mut active = probability.simd_gt(0.0);
        let chosen = self.gather(emitter);
        let [x, y, z, radius] = Floats::columns(simd, |lane| chosen[lane].origin);
        let [red, green, blue, exactness] = Floats::columns(simd, |lane| chosen[lane].radiance);
        let origin = Vector::new(x, y, z) - receivers.point;
        let is_sphere = radius.simd_gt(0.0);
        let (mut direction, mut distance, mut pdf) = (origin, radius, radius);
        if (active & is_sphere).any_true() {
            let length = origin.length();
            (direction, distance) = sample_sphere(origin * length.recip(), length, radius, (choice, other));
            pdf = cone_pdf(radius / length);
            active &= length.simd_gt(radius);
        }
        if (active & !is_sphere).any_true() {
            let (offset, density) = triangles(origin, &chosen).sample(active & !is_sphere, (choice, other));
            let length = offset.length();
            direction.set_where(!is_sphere, offset * length.recip());
            (distance, pdf) = (is_sphere.select(distance, length), is_sphere.select(pdf, density));
        }
        let pdf = pdf * probability;
        active &= pdf.simd_gt(0.0) & pdf.simd_lt(f32::MAX);
        EmitterSample {
            rays: Rays { end: distance * (1.0 - END_GAP), ..Rays::new(receivers.point, direction, active) },
            radiance: Vector::new(red, green, blue),
            pdf,
            emitter,
            are_approximate: active & exactness.simd_eq(0.0),
        }
    }

    /// The density with which [`Emitters::sample`] gives the `active` hits, which lie at some `offsets` from the receivers.
    /// Also returns the lanes whose emitter is approximate.
    #[simd]
    #[inline(never)]
    pub fn pdf<S: Simd>(
        &self,
        active: Mask<S>,
        receivers: &Receivers<S>,
        offsets: Vectors<S>,
        hits: &Hits<S>,
    ) -> (Floats<S>, Mask<S>) {
        let simd = active.token();
        let (mut emitter, mut probability) = (Words::splat(simd, 0), Floats::splat(simd, 0.0));
        for lane in lanes::each(active) {
            if let Ok(index) = self.keys.binary_search(&hits.key(lane)) {
                emitter[lane] = index as u32;
                probability[lane] = self.tree.probability(simd, index as u32, receivers, lane);
            }
        }
        let (chosen, active) = (self.gather(emitter), probability.simd_gt(0.0));
        let [x, y, z, radius] = Floats::columns(simd, |lane| chosen[lane].origin);
        let (origin, is_sphere) = (Vector::new(x, y, z) - receivers.point, radius.simd_gt(0.0));
        let sine = radius / origin.length();
        let mut pdf = lanes::masked(sine.simd_lt(1.0), cone_pdf(sine));
        if (active & !is_sphere).any_true() {
            pdf = is_sphere.select(pdf, triangles(origin, &chosen).pdf(active & !is_sphere, offsets));
        }
        let exactness = Floats::from_fn(simd, |lane| chosen[lane].radiance[3]);
        // Samples lie on the near side of a sphere, but a path may pass through to the far side.
        let active = active & !(is_sphere & exactness.simd_ne(0.0) & hits.normal.dot(offsets).simd_gt(0.0));
        (lanes::masked(active, (pdf * probability).min(f32::MAX)), exactness.simd_eq(0.0))
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, indices: Words<S>) -> [&Emitter; LANES] {
        let mut chosen = [&self.all[0]; LANES];
        for (chosen, &index) in chosen.iter_mut().zip(indices.iter()) {
            *chosen = &self.all[index as usize];
        }
        chosen
    }
}

/// The triangles of the `chosen` emitters, given the offsets to their first vertices.
#[inline(always)]
fn triangles<S: Simd>(origin: Vectors<S>, chosen: &[&Emitter; LANES]) -> Triangles<S> {
    let [x, y, z, _] = Floats::columns(origin.token(), |lane| chosen[lane].edges[0]);
    let first = Vector::new(x, y, z);
    let [x, y, z, _] = Floats::columns(origin.token(), |lane| chosen[lane].edges[1]);
    Triangles::new(origin, [first, Vector::new(x, y, z)])
}

impl Emitter {
    /// Returns `None` for a shape that is unbounded or too small to sample.
    fn new(
        primitive: &Selected,
        radiance: Color,
        is_uniform: bool,
        is_two_sided: bool,
    ) -> Option<(Self, Cluster)> {
        let is_exact =
            is_uniform && !primitive.is_filtered && !matches!(primitive.outline, Outline::Other(_));
        let (brightness, radiance) = (radiance.element_sum(), radiance.extend(is_exact.into()).to_array());
        let ball = |center: DVec3, radius: f64, cross_section: f64| {
            let (center, radius) = (center.as_vec3(), radius as f32);
            let isotropic = brightness * cross_section as f32;
            let cluster =
                Cluster { center, radius, variance: radius * radius / 4.0, isotropic, ..Cluster::default() };
            (Self { origin: center.extend(radius).to_array(), edges: [[0.0; 4]; 2], radiance }, cluster)
        };
        let (emitter, cluster) = match primitive.outline {
            Outline::Sphere(sphere) => {
                ball(sphere.center, sphere.radius, f64::from(PI) * sphere.radius.powi(2))
            }
            Outline::Other(bounds) => {
                let DVec3 { x, y, z } = bounds.reach();
                // A convex shape's mean cross section is a quarter of its area.
                ball(bounds.center(), bounds.reach().length(), 2.0 * (x * y + y * z + z * x))
            }
            Outline::Triangle(vertices) => {
                let [a, b, c] = vertices.map(|vertex| vertex.as_vec3());
                let center = (a + b + c) / 3.0;
                let reaches = Vec3::from([a, b, c].map(|vertex| vertex.distance_squared(center)));
                let cluster = Cluster {
                    center,
                    radius: reaches.max_element().sqrt(),
                    variance: reaches.element_sum() / 12.0,
                    axis: (b - a).cross(c - a) * (brightness / 2.0),
                    is_two_sided,
                    ..Cluster::default()
                };
                let [origin, first, second] = [a, b - a, c - a].map(|vector| vector.extend(0.0).to_array());
                (Self { origin, edges: [first, second], radiance }, cluster)
            }
        };
        let is_bounded = cluster.center.length() + cluster.radius < FAR.sqrt();
        (is_bounded && (cluster.isotropic + cluster.axis.length()).is_normal()).then_some((emitter, cluster))
    }
}

/// The radiance of a material, or a guess at it if it has textures or parts. It is black if scattered rays cannot see it.
fn radiance(material: &CompiledMaterial, table: &MaterialTable) -> Color {
    let own = material.phong.emitted().max(Color::ZERO);
    match material.bindings.last() {
        _ if material.hidden.from_reflections => Color::ZERO,
        Some(&Binding::Base(base)) => own + radiance(&table.all[base as usize], table),
        _ => own,
    }
}

/// The [batches](Selected::batch) that are closed meshes and face outward. Their inner sides light nothing outside.
fn closed_meshes(primitives: &[Selected]) -> HashSet<[u32; 2]> {
    // In a closed mesh each edge is used once in each direction, so the hashes of its edges cancel.
    let hash = |edge: [DVec3; 2]| {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(edge.map(|end| end.to_array().map(f64::to_bits)))
    };
    let mut meshes = HashMap::<_, (u64, f64)>::new();
    for primitive in primitives {
        let Outline::Triangle([a, b, c]) = primitive.outline else { continue };
        let (balance, volume) = meshes.entry(primitive.batch).or_default();
        for [from, to] in [[a, b], [b, c], [c, a]] {
            *balance = balance.wrapping_add(hash([from, to])).wrapping_sub(hash([to, from]));
        }
        *volume += if primitive.is_filtered { f64::NAN } else { a.dot(b.cross(c)) };
    }
    meshes
        .into_iter()
        .filter(|&(_, (balance, volume))| balance == 0 && volume > 0.0)
        .map(|(batch, _)| batch)
        .collect()
}
