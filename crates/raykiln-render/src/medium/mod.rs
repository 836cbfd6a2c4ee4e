//! Participating media: the nested dielectrics that rays travel through, their absorption, and fog.

pub mod fog;

use std::collections::HashMap;

use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec4, vec3};
use raykiln_kernel::lanes::{self, Floats, LANES, Mask, Words};
use raykiln_kernel::{Hits, Isa, Rays, Stack, Vector, Vectors};
use raykiln_scene::{Absorption, Transport};

use crate::Prepared;
use crate::material::{CompiledMaterial, MaterialGroups};
use crate::wavefront::Paths;

/// The id of the medium outside all objects.
pub const AIR: u32 = 0;

/// One entry in a stack of media: a material that a ray has entered and not yet left.
#[derive(Clone, Copy)]
struct Medium {
    /// The id of the rest of the stack.
    outer: u32,
    material: u32,
    ior: f32,
    has_fog: bool,
}

/// Gives an id to each stack of media that rays reach, so that a ray carries one word however deeply it is nested.
/// Where solids overlap, the one that the ray entered last counts.
pub struct Media<'a> {
    scene: &'a Prepared,
    all: Vec<Medium>,
    ids: HashMap<(u32, u32), u32>,
    /// Whether opaque solids count as media, which matters only to fog.
    includes_opaque: bool,
    /// See [`Transport::absorbs_only_on_exit`].
    pub absorbs_only_on_exit: bool,
    /// Whether every medium behaves like air, so that none needs to be tracked.
    pub are_all_air: bool,
}

/// The result of crossing a transparent surface.
pub struct Crossing<S: Simd> {
    /// The index of refraction on the near side divided by that on the far side.
    pub eta: Floats<S>,
    /// The medium on the far side.
    pub medium: Words<S>,
}

/// Attenuates some paths by the media along their rays, and adds the light of fog to their pixels.
#[inline(always)]
pub fn attenuate<S: Simd>(
    scene: &Prepared,
    media: Option<&Media>,
    rays: &Rays<Floats<S>>,
    hits: &Hits<S>,
    paths: &mut Paths<S>,
    pixels: &mut [Vec4],
) {
    let end = hits.mask.select(hits.distance, rays.end);
    if let Some(media) = media {
        let mut absorbed = rays.active;
        if media.absorbs_only_on_exit && scene.materials.has_interiors {
            absorbed = MaterialGroups::new(&scene.materials, hits).mask(|it| it.absorption != Vec3::ZERO);
        }
        if let Some(transmittance) = media.transmittance(paths.medium, absorbed, end - rays.start) {
            paths.throughput = paths.throughput * transmittance;
        }
    }
    if !scene.world.fogs.is_empty() {
        let in_fog = in_fog(media, paths.medium, rays.active);
        let (radiance, transmittance) = fog::along(rays, end, scene);
        paths.accumulate(in_fog, radiance, pixels);
        paths.throughput.set_where(in_fog, paths.throughput * transmittance);
    }
}

/// The active rays whose medium holds fog.
#[inline(always)]
pub fn in_fog<S: Simd>(media: Option<&Media>, medium: Words<S>, active: Mask<S>) -> Mask<S> {
    let Some(media) = media else { return active };
    let excluded = lanes::each(active & medium.simd_ne(AIR))
        .filter(|&lane| !media.all[medium[lane] as usize].has_fog)
        .fold(0, |bits, lane| bits | 1 << lane);
    active & !Mask::from_bitmask(active.token(), excluded)
}

impl<'a> Media<'a> {
    /// Returns `None` if there is nothing to track.
    pub fn new(scene: &'a Prepared, transport: &Transport) -> Option<Self> {
        let Prepared { materials, world, .. } = scene;
        let includes_opaque = transport.solids_exclude_fog && !world.fogs.is_empty();
        let is_needed = materials.has_transparency || materials.has_holes || includes_opaque;
        (is_needed && transport.tracks_media).then(|| Self {
            scene,
            all: vec![Medium { outer: AIR, material: u32::MAX, ior: world.ior, has_fog: true }],
            ids: HashMap::new(),
            includes_opaque,
            absorbs_only_on_exit: transport.absorbs_only_on_exit,
            are_all_air: !materials.has_interiors && world.ior == 1.0 && world.fogs.is_empty(),
        })
    }

    fn material(&self, index: u32) -> &'a CompiledMaterial {
        &self.scene.materials.all[index as usize]
    }

    /// The transmittance over each ray's `distance` in its medium, or `None` if no medium absorbs.
    #[inline(always)]
    pub fn transmittance<S: Simd>(
        &self,
        medium: Words<S>,
        active: Mask<S>,
        distance: Floats<S>,
    ) -> Option<Vectors<S>> {
        let simd = active.token();
        let white = Vector::one(simd);
        let mut transmittance = None;
        for (id, same) in lanes::distinct(medium, active & medium.simd_ne(AIR)) {
            let material = self.material(self.all[id as usize].material);
            let own = match material.interior.absorption.as_deref() {
                _ if material.absorption == Vec3::ZERO => continue,
                Some(&Absorption { color, distance: unit, power: Some(power) }) => {
                    let depth = distance * (self.scene.space.unit / unit) as f32;
                    let falloff = (lanes::pow(depth, Floats::splat(simd, power)) + 1.0).recip();
                    Vector::splat(simd, color).lerp(white, falloff)
                }
                _ => {
                    let Vector { x, y, z } = Vector::splat(simd, material.absorption) * distance;
                    Vector::new(lanes::exp2(x), lanes::exp2(y), lanes::exp2(z))
                }
            };
            transmittance = Some(Vector::select(same, own, transmittance.unwrap_or(white)));
        }
        transmittance
    }

    /// Takes the active rays through surfaces with these `tags`.
    #[inline(always)]
    pub fn cross<S: Simd>(
        &mut self,
        medium: Words<S>,
        tags: Words<S>,
        entering: Mask<S>,
        active: Mask<S>,
    ) -> Crossing<S> {
        let simd = active.token();
        let mut crossing = Crossing { eta: Floats::splat(simd, 1.0), medium };
        if self.are_all_air {
            return crossing;
        }
        let materials = self.scene.materials.indices(tags, active);
        let mut remaining = active;
        while let Some(lane) = lanes::each(remaining).next() {
            let enters = entering.test(lane);
            let same_side = if enters { entering } else { !entering };
            let same = medium.simd_eq(medium[lane]) & materials.simd_eq(materials[lane]) & same_side & active;
            let (eta, beyond) = self.cross_one(medium[lane], materials[lane], enters);
            crossing.eta = same.select(Floats::splat(simd, eta), crossing.eta);
            crossing.medium = same.select(Words::splat(simd, beyond), crossing.medium);
            remaining &= !same;
        }
        crossing
    }

    /// Returns the relative index of refraction and the medium beyond.
    fn cross_one(&mut self, medium: u32, material: u32, enters: bool) -> (f32, u32) {
        let here = self.all[medium as usize];
        // A ray may leave a solid through a face of another material, such as a cut.
        let beyond = if enters {
            self.push(medium, material)
        } else {
            self.remove(medium, material).unwrap_or(here.outer)
        };
        // A ray that leaves what it never entered, such as the back of a single pane, still refracts.
        let ior = if medium == AIR && !enters { self.material(material).interior.ior } else { here.ior };
        (ior / self.all[beyond as usize].ior, beyond)
    }

    /// The stack `outer` with a material on top.
    fn push(&mut self, outer: u32, material: u32) -> u32 {
        let interior = &self.material(material).interior;
        *self.ids.entry((outer, material)).or_insert_with(|| {
            let has_fog = interior.is_hollow && self.all[outer as usize].has_fog;
            self.all.push(Medium { outer, material, ior: interior.ior, has_fog });
            self.all.len() as u32 - 1
        })
    }

    /// A stack without its topmost entry of a material, if it has one.
    fn remove(&mut self, medium: u32, material: u32) -> Option<u32> {
        match self.all[medium as usize] {
            _ if medium == AIR => None,
            here if here.material == material => Some(here.outer),
            here => self.remove(here.outer, material).map(|outer| self.push(outer, here.material)),
        }
    }

    /// The medium at a point. Rays in 16 directions vote, by the surfaces that they leave without having entered.
    pub fn at<S: Isa>(&mut self, simd: S, point: Vec3, stack: &mut Stack<S>) -> u32 {
        // Under a plane of water, half of all directions leave it. Few pass through the back of a distant pane.
        const QUORUM: usize = LANES / 3;
        const MAX_SURFACES: usize = 200;
        if self.are_all_air {
            return AIR;
        }
        let direction = |lane: usize| {
            let height = (lane as f32 + 0.5) * 2.0 / LANES as f32 - 1.0;
            let turn = Vec2::from_angle(lane as f32 * 2.4);
            vec3(turn.x, 0.0, turn.y) * (1.0 - height * height).sqrt() + Vec3::Y * height
        };
        let [x, y, z] = [0, 1, 2].map(|axis| Floats::from_fn(simd, |lane| direction(lane)[axis]));
        let mut rays = Rays::new(Vector::splat(simd, point), Vector::new(x, y, z), Mask::splat(simd, true));
        let materials = &self.scene.materials;
        let mut entered = [0_usize; LANES];
        let mut exited: [Vec<u32>; LANES] = Default::default();
        for _ in 0..MAX_SURFACES {
            let mut hits = Hits::none(simd);
            simd.intersect(&self.scene.geometry, &[rays], std::slice::from_mut(&mut hits), stack);
            let counts = |&lane: &usize| {
                self.includes_opaque || self.material(materials.index(hits.tag[lane])).bounds_medium
            };
            for lane in lanes::each(hits.mask).filter(counts) {
                match entered[lane].checked_sub(1) {
                    _ if hits.normal.dot(rays.direction)[lane] < 0.0 => entered[lane] += 1,
                    Some(fewer) => entered[lane] = fewer,
                    None => exited[lane].push(materials.index(hits.tag[lane])),
                }
            }
            (rays.active, rays.start) = (hits.mask, hits.distance + hits.distance_error(&rays));
            if !rays.active.any_true() {
                break;
            }
        }
        exited.sort_by_key(|materials| std::cmp::Reverse(materials.len()));
        exited[QUORUM].iter().rev().fold(AIR, |outer, &material| self.push(outer, material))
    }
}
