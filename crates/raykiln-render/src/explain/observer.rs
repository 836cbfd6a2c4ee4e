//! Records the ray tree of one sample. Each ray gets a slot of its own, which is also its index here.

use std::collections::HashMap;

use fearless_simd::prelude::*;
use glam::{Vec3, Vec4};
use raykiln_kernel::lanes::{self, Floats, Mask};
use raykiln_kernel::{Rays, Vectors};
use raykiln_scene::Color;

use crate::interaction::SurfaceInteraction;
use crate::texture::{lane_of, set_lane};
use crate::wavefront::{Bundle, Paths, SLOTS};
use crate::{Hit, Prepared, Ray, RayKind, Terms, Visibility};

#[derive(Default)]
pub struct Observer {
    /// False while the pixel's tile is rendered, and true while its samples are traced again one by one.
    pub is_recording: bool,
    /// Each ray, and the index of its parent.
    rays: Vec<(Ray, usize)>,
    /// The visibility of each light so far, by the index of a ray and the id of its shading point.
    lights: HashMap<(usize, usize), Vec<Visibility>>,
    /// The visibility of probed lights in the tile, by the index of a light and the bits of a point.
    probed: HashMap<(usize, [u32; 3]), Color>,
}

impl Observer {
    /// Records some new rays, of which only those that are `traced` continue, and gives them their slots.
    #[cold]
    pub fn spawn<S: Simd>(
        &mut self,
        kind: RayKind,
        rays: &Rays<Floats<S>>,
        traced: Mask<S>,
        paths: &mut Paths<S>,
    ) {
        for lane in lanes::each(rays.active) {
            let weight = lane_of(&paths.throughput, lane);
            if weight == Vec3::ZERO || self.rays.len() == SLOTS as usize {
                continue;
            }
            let ray = Ray {
                kind,
                direction: lane_of(&rays.direction, lane),
                weight,
                is_cut_off: !traced.test(lane),
                terms: Terms::default(),
                hits: Vec::new(),
                children: Vec::new(),
            };
            self.rays.push((ray, paths.slot()[lane] as usize));
            paths.set_slot(lane, self.rays.len() as u32 - 1);
        }
    }

    /// The visibility of the lights at one lane of the shading points with this `id`.
    pub fn lights<S: Simd>(&mut self, paths: &Paths<S>, lane: usize, id: usize) -> &mut Vec<Visibility> {
        self.lights.entry((paths.slot()[lane] as usize, id)).or_default()
    }

    /// Stores the visibility of a probed light while the tile is rendered, and restores it while a sample is recorded. A sample
    /// that is traced alone has no neighbors to detect a penumbra with, and could get another result.
    #[cold]
    pub fn replay_visibility<S: Simd>(
        &mut self,
        light: usize,
        rays: &[Rays<Floats<S>>],
        visibility: &mut [Vectors<S>],
    ) {
        for (rays, visibility) in rays.iter().zip(visibility) {
            for lane in lanes::each(rays.active) {
                let key = (light, lane_of(&rays.origin, lane).to_array().map(f32::to_bits));
                match self.probed.get(&key).filter(|_| self.is_recording) {
                    Some(&stored) => set_lane(visibility, lane, stored),
                    None => _ = self.probed.insert(key, lane_of(visibility, lane)),
                }
            }
        }
    }

    /// Records one lane of the shading points with this `id`, and the `terms` that it has added.
    pub fn add_hit<S: Simd>(
        &mut self,
        scene: &Prepared,
        bundle: &Bundle<S>,
        [packet, lane, id]: [usize; 3],
        surface: &SurfaceInteraction<S>,
        color: Color,
        terms: &Terms,
    ) {
        let (hits, paths) = (&bundle.hits[packet], &bundle.paths[packet]);
        let (label, item) = scene.origin(hits, lane);
        let source = &scene.origins[label as usize].source;
        let point = lane_of(&bundle.rays[packet].at(hits.distance), lane);
        let hit = Hit {
            object: [label as usize + 1, item + 1],
            file: source.file.as_deref().map(Into::into),
            line: source.line.get(item),
            point: scene.space.scene_from_working().transform_point3(point.as_dvec3()),
            normal: lane_of(&surface.normal, lane),
            is_entering: surface.entering.test(lane),
            color,
            lights: std::mem::take(self.lights(paths, lane, id)),
        };
        self.add_terms(paths.slot()[lane], terms);
        self.rays[paths.slot()[lane] as usize].0.hits.insert(0, hit);
    }

    /// Adds some `terms` to the ray in a `slot`.
    pub fn add_terms(&mut self, slot: u32, terms: &Terms) {
        let (ray, _) = &mut self.rays[slot as usize];
        ray.terms = ray.terms.plus(terms, 1.0);
    }

    /// Takes the recorded rays as a tree, given the light in each slot. Returns `None` if there were too many.
    pub fn take_tree(&mut self, slots: &[Vec4], has_fog: bool) -> Option<Ray> {
        let mut rays = Some(std::mem::take(&mut self.rays)).filter(|rays| rays.len() < SLOTS as usize)?;
        // A ray comes after its parent, so going backward finishes each ray before its parent.
        loop {
            let (mut ray, parent) = rays.pop()?;
            if ray.hits.is_empty() || has_fog {
                let Terms { ambient, diffuse, specular, emission, .. } = ray.terms;
                ray.terms.air = slots[rays.len()].truncate() - (ambient + diffuse + specular + emission);
            }
            let Some((parent, _)) = rays.get_mut(parent) else { return Some(ray) };
            match ray.kind {
                RayKind::Reflected => parent.terms.reflected += ray.terms.sum(),
                _ => parent.terms.refracted += ray.terms.sum(),
            }
            parent.children.insert(0, ray);
        }
    }
}
