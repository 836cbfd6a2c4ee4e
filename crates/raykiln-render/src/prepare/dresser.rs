//! Puts a scene's textures on objects.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use raykiln_scene::{
    Decal, Encoding, Height, Image, Mapping, MaterialId, Object, Pattern, Scene, Survey, Texture, TextureId,
};

use super::fitting::{self, Fitted};
use super::{Finishes, Patterns};
use crate::texture::{Inks, MipMap, Placed, Print, Source};

/// By the picture's address, its encoding and, for a decal, the bits of its gamma.
pub type MipMaps = HashMap<(usize, Encoding, Option<u32>), Arc<MipMap>>;

pub struct Dresser<'a> {
    pub scene: &'a Scene,
    pub mip_maps: &'a mut MipMaps,
}

/// An object that is being dressed.
pub struct Wearer<'a> {
    pub object: &'a Object,
    pub survey: &'a mut Survey,
    pub finishes: &'a mut Finishes,
}

impl Dresser<'_> {
    /// The index of a finish for a material. `transform` takes the object's coordinates to those of the
    /// points that will be looked up.
    pub fn dress(&mut self, id: MaterialId, transform: DAffine3, wearer: &mut Wearer) -> u32 {
        let material = &self.scene.materials[id.0 as usize];
        let to_cubes = |size| (transform * DAffine3::from_scale(DVec3::splat(size))).inverse().as_affine3a();
        let patterns = material.has_patterns().then(|| Patterns {
            checker: material.checker.map(|checker| to_cubes(checker.size)),
            textures: material.textures().map(|id| Some(self.place(id?, transform, wearer))),
            under: material.under.map(|under| self.dress(under, transform, wearer)),
        });
        wearer.finishes.add_use(id, patterns)
    }

    pub fn place(&mut self, id: TextureId, outer: DAffine3, wearer: &mut Wearer) -> Placed {
        let Texture { pattern, transform } = &self.scene.textures[id.0 as usize];
        let mut transform = outer * *transform;
        let source = match pattern {
            Pattern::Solid(solid) => Source::Solid(solid.clone()),
            Pattern::Image(map) => {
                let own = self.scene.textures[id.0 as usize].transform;
                let Fitted { mapping, transform: own, repeat, wrap } =
                    fitting::fit(map, own, wearer.object, wearer.survey);
                transform = if mapping == Mapping::Uv { own } else { outer * own };
                Source::Image {
                    mip_map: self.mip_map(&map.image, map.encoding, None),
                    mapping,
                    repeat,
                    wrap,
                    is_smooth: map.is_smooth,
                }
            }
            Pattern::Pigment(pigment) => Source::Pigment(Inks {
                recipe: pigment
                    .inks
                    .map(|ink| (ink.clone(), ink.decal.as_ref().map(|decal| self.print(decal)))),
                keeps_dark_filters: pigment.keeps_dark_filters,
            }),
            Pattern::Relief(tilts) => Source::Relief(tilts.map(|tilt| match &tilt.source {
                Height::Decal(decal) => (tilt.clone(), Some(self.print(decal))),
                Height::Field(..) => (tilt.clone(), None),
            })),
            Pattern::Blend(materials) => {
                Source::Blend(materials.map(|&id| self.dress(id, DAffine3::IDENTITY, wearer)))
            }
        };
        Placed { source, transform: transform.inverse().as_affine3a() }
    }

    fn print(&mut self, decal: &Decal) -> Print {
        Print {
            colors: self.mip_map(&decal.image, decal.encoding, Some(decal.gamma)),
            alpha: decal.alpha.as_ref().map(|alpha| self.mip_map(alpha, Encoding::Linear, Some(1.0))),
            decal: decal.clone(),
        }
    }

    fn mip_map(&mut self, image: &Arc<Image>, encoding: Encoding, gamma: Option<f32>) -> Arc<MipMap> {
        let make = || {
            gamma.map_or_else(|| MipMap::new(image, encoding), |gamma| MipMap::flat(image, encoding, gamma))
        };
        let key = (Arc::as_ptr(image).addr(), encoding, gamma.map(f32::to_bits));
        Arc::clone(self.mip_maps.entry(key).or_insert_with(|| Arc::new(make())))
    }
}
