//! Helpers that trace single rays through the packet interface.

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, Vec3};
use raykiln_kernel::lanes::{self, Floats, LANES};
use raykiln_kernel::{
    BUNDLE, Builder, FAR, Geometry, Hits, Isa, Primitive, Rays, SimdLevel, Tag, Vector, Vectors, dispatch,
};

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    pub end: f32,
}

impl Ray {
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin: origin.as_vec3(), direction: direction.normalize().as_vec3(), end: FAR }
    }

    pub fn at(&self, distance: f32) -> DVec3 {
        self.origin.as_dvec3() + self.direction.as_dvec3() * f64::from(distance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub distance: f32,
    pub normal: DVec3,
    pub shading_normal: DVec3,
    pub error: f64,
    pub tag: Tag,
    pub origin: (u32, usize),
    pub object_point: DVec3,
    pub triangle: Option<TriangleHit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    pub mesh: u32,
    pub item: usize,
    pub barycentrics: DVec2,
    pub gradients: [DVec3; 2],
}

/// Returns each ray's closest hit, and asserts that the occlusion query and the queries for incoherent rays agree.
pub fn cast(level: SimdLevel, geometry: &Geometry, rays: &[Ray]) -> Vec<Option<Hit>> {
    let [coherent, incoherent] = [true, false].map(|is_coherent| {
        let cast = |rays| dispatch!(level, simd => cast_bundle(simd, geometry, rays, is_coherent));
        rays.chunks(BUNDLE * LANES).flat_map(cast).collect::<Vec<_>>()
    });
    for ((ray, coherent), incoherent) in rays.iter().zip(&coherent).zip(&incoherent) {
        assert_eq!(coherent, incoherent, "{ray:?}");
    }
    coherent
}

fn cast_bundle<S: Isa>(simd: S, geometry: &Geometry, rays: &[Ray], is_coherent: bool) -> Vec<Option<Hit>> {
    let bundle: Vec<_> = rays.chunks(LANES).map(|rays| packet(simd, rays)).collect();
    let (mut hits, mut stack) = (vec![Hits::none(simd); bundle.len()], geometry.stack(simd));
    stack.is_coherent = is_coherent;
    simd.intersect(geometry, &bundle, &mut hits, &mut stack);
    let mut nearest = Vec::new();
    for (rays, hits) in bundle.iter().zip(&hits) {
        nearest.extend(
            lanes::each(rays.active)
                .map(|lane| hits.mask.test(lane).then(|| hit_in_lane(geometry, rays, hits, lane))),
        );
    }
    for shares_origins in [false, true] {
        stack.shares_origins = shares_origins;
        simd.occluded(geometry, &bundle, &mut hits, &mut stack);
        for (at, hit) in nearest.iter().enumerate() {
            assert_eq!(hits[at / LANES].mask.test(at % LANES), hit.is_some(), "{:?} found {hit:?}", rays[at]);
        }
    }
    nearest
}

fn hit_in_lane<S: Isa>(geometry: &Geometry, rays: &Rays<Floats<S>>, hits: &Hits<S>, lane: usize) -> Hit {
    let vector = |all: Vectors<S>| Vec3::new(all.x[lane], all.y[lane], all.z[lane]).as_dvec3();
    let mut triangle = None;
    hits.for_each_triangle(geometry, rays, &mut |found| {
        if found.mask.test(lane) {
            triangle = Some(TriangleHit {
                mesh: found.mesh,
                item: found.item,
                barycentrics: found.barycentrics.map(|all| f64::from(all[lane])).into(),
                gradients: found.gradients.map(|gradient| gradient.as_dvec3()),
            });
        }
    });
    Hit {
        distance: hits.distance[lane],
        normal: vector(hits.normal).normalize(),
        shading_normal: vector(hits.shading_normals(geometry, rays).normal).normalize(),
        error: hits.error(rays)[lane].into(),
        tag: hits.tag[lane],
        origin: geometry.origin(hits, lane),
        object_point: vector(hits.object_frames(geometry, rays).point),
        triangle,
    }
}

/// Unused lanes hold NaN, which must not affect the other lanes.
fn packet<S: Simd>(simd: S, rays: &[Ray]) -> Rays<Floats<S>> {
    let number = |of: &dyn Fn(&Ray) -> f32| Floats::from_fn(simd, |lane| rays.get(lane).map_or(f32::NAN, of));
    let vector = |of: fn(&Ray) -> Vec3| {
        Vector::new(number(&|ray| of(ray).x), number(&|ray| of(ray).y), number(&|ray| of(ray).z))
    };
    let active = lanes::first_lanes(simd, rays.len());
    Rays {
        end: number(&|ray| ray.end),
        ..Rays::new(vector(|ray| ray.origin), vector(|ray| ray.direction), active)
    }
}

/// A geometry in which each shape's tag is its index.
pub fn geometry<P: Primitive + Sync>(shapes: &[Option<P>]) -> Geometry {
    let mut builder = Builder::default();
    builder.add(shapes.len(), |at| Some((shapes[at]?, at as Tag)));
    builder.finish()
}

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub fn point(&mut self, reach: f64) -> DVec3 {
        [(); 3].map(|()| self.between(-reach, reach)).into()
    }

    /// Random rays from the cube of half-size `reach` toward the cube of half-size `target`.
    pub fn rays(&mut self, count: usize, reach: f64, target: f64) -> Vec<Ray> {
        let ray = |_| {
            let origin = self.point(reach);
            Ray::new(origin, self.point(target) - origin)
        };
        (0..count).map(ray).collect()
    }
}
