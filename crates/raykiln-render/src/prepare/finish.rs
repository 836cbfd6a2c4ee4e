//! Materials as the tracer uses them.

use std::collections::HashMap;
use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use raykiln_kernel::Tag;
use raykiln_kernel::lanes::{self, Mask, Words};
use raykiln_scene::{
    Color, Encoding, Mapping, Material, MaterialId, Mesh, Object, Pattern, PerItem, Scene, Survey, Texture,
};
use rayon::prelude::*;

use super::Facet;
use super::fitting::{self, Fitted};
use crate::texture::{MipMap, Placed, Source};

/// The tag of the first facet. Those below are finishes.
const FIRST_FACET: Tag = 1 << 30;

/// Set in the tags of clear surfaces. The lowest tag wins a tie, so glass that stands on a floor shows
/// the floor, and does not let rays out underneath.
const CLEAR: Tag = 1 << 31;

/// A material, with its lengths in working space.
#[derive(Clone, Debug)]
pub struct Finish {
    pub material: Material,
    /// The binary logarithm of the light that is left after one unit inside.
    pub fading: Vec3,
    pub patterns: Option<Box<Patterns>>,
}

/// A material's patterns, as one object wears them.
#[derive(Clone, Debug)]
pub struct Patterns {
    /// From a hit's tagged point to coordinates in which the checker's cubes are one unit.
    pub checker: Option<Affine3A>,
    /// As [`Material::textures`] lists them.
    pub textures: [Option<Placed>; 4],
}

/// What the tags of hits lead to. The first finishes are the scene's materials, and then the default.
#[derive(Debug)]
pub struct Finishes {
    pub all: Vec<Finish>,
    pub facets: Vec<Facet>,
    /// Of those in use: whether any lets light through, has holes, mirrors light, or sends rays astray.
    pub has_glass: bool,
    pub has_holes: bool,
    pub has_mirrors: bool,
    pub has_blur: bool,
    default_tag: Tag,
}

impl Finishes {
    /// `unit` is the scene's length of one working unit.
    pub fn new(materials: &[Material], unit: f64) -> Self {
        let finish = |material: Material| {
            let per_distance = material.tint.max(Vec3::splat(1e-9)).map(f32::log2).as_dvec3();
            let fading =
                (per_distance * (unit / material.tint_distance)).clamp(DVec3::splat(-1e18), DVec3::ZERO);
            Finish { material, fading: fading.as_vec3(), patterns: None }
        };
        let all = materials.iter().copied().chain([Material::default()]).map(finish).collect();
        Self {
            all,
            facets: Vec::new(),
            has_glass: false,
            has_holes: false,
            has_mirrors: false,
            has_blur: false,
            default_tag: materials.len() as Tag,
        }
    }

    pub fn default_tag(&self) -> Tag {
        self.default_tag
    }

    /// Whether any hit so far would need its tagged point.
    pub fn has_patterns(&self) -> bool {
        self.all.len() > self.default_tag as usize + 1 || !self.facets.is_empty()
    }

    pub fn is_clear(&self, tag: Tag) -> bool {
        tag & CLEAR != 0
    }

    /// The facet that a tag leads to, if any.
    pub fn facet(&self, tag: Tag) -> Option<&Facet> {
        self.facets.get((tag & !CLEAR).checked_sub(FIRST_FACET)? as usize)
    }

    /// The index of a tag's finish.
    pub fn finish_of(&self, tag: Tag) -> u32 {
        self.facet(tag).map_or(tag, |facet| facet.finish) & !CLEAR
    }

    /// The same for each live lane.
    #[inline(always)]
    pub fn finishes_of<S: Simd>(&self, mut tags: Words<S>, live: Mask<S>) -> Words<S> {
        if !self.facets.is_empty() {
            lanes::each(live).for_each(|lane| tags[lane] = self.finish_of(tags[lane]));
        }
        tags & !CLEAR
    }

    /// The lanes whose tags lead to facets.
    #[inline(always)]
    pub fn are_facets<S: Simd>(tags: Words<S>) -> Mask<S> {
        (tags & FIRST_FACET).simd_ne(0)
    }

    /// The tag of each item that has one of `ids`. Patterns follow their object, so each use gets its
    /// own finish.
    pub fn tags<'a>(
        &mut self,
        ids: &'a PerItem<MaterialId>,
        inherited: Tag,
        mut patterns: impl FnMut(&Material) -> Patterns,
    ) -> Tags<'a> {
        let mut placed = HashMap::new();
        for id in ids.values().chunk_by(|a, b| a == b).map(|run| run[0]) {
            let Finish { material, fading, .. } = &self.all[id.0 as usize];
            self.has_glass |= material.is_clear();
            self.has_holes |= material.cutout.is_some();
            self.has_mirrors |= material.reflect != Color::ZERO || material.fresnel;
            self.has_blur |= material.fuzz != 0.0 || material.frost != 0.0;
            let (clear, has_patterns) =
                (if material.is_clear() { CLEAR } else { 0 }, material.has_patterns());

            if has_patterns && !placed.contains_key(&id) {
                placed.insert(id, self.all.len() as Tag | clear);
                self.all.push(Finish {
                    material: *material,
                    fading: *fading,
                    patterns: Some(Box::new(patterns(material))),
                });
            } else if !has_patterns && material.is_clear() {
                placed.insert(id, id.0 | CLEAR);
            }
        }
        Tags { ids, placed, inherited, first_facet: None }
    }

    /// Gives each triangle of a painted mesh a tag of its own.
    pub fn add_facets(&mut self, mesh: &Mesh, transform: &DAffine3, tags: &mut Tags) {
        let first = FIRST_FACET + self.facets.len() as Tag;
        self.facets.par_extend(
            (0..mesh.triangles.len()).into_par_iter().map(|at| Facet::new(mesh, at, transform, tags.of(at))),
        );
        tags.first_facet = Some(first);
    }
}

/// Puts a scene's textures on objects.
pub struct Dresser<'a> {
    textures: &'a [Texture],
    mip_maps: HashMap<(usize, Encoding), Arc<MipMap>>,
}

impl<'a> Dresser<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { textures: &scene.textures, mip_maps: HashMap::new() }
    }

    pub fn patterns(
        &mut self,
        material: &Material,
        object: &Object,
        working_from_object: DAffine3,
        survey: &mut Survey,
    ) -> Patterns {
        let from_working = |transform: DAffine3| (working_from_object * transform).inverse().as_affine3a();
        let mut place = |Texture { pattern, transform }: &Texture| match pattern {
            Pattern::Solid(solid) => {
                Placed { source: Source::Solid(solid.clone()), transform: from_working(*transform) }
            }
            Pattern::Image(map) => {
                let Fitted { mapping, transform, repeat, wrap } =
                    fitting::fit(map, *transform, object, survey);
                let mip_map = self.mip_maps.entry((Arc::as_ptr(&map.image).addr(), map.encoding));
                let mip_map =
                    Arc::clone(mip_map.or_insert_with(|| Arc::new(MipMap::new(&map.image, map.encoding))));
                let transform = if mapping == Mapping::Uv {
                    transform.inverse().as_affine3a()
                } else {
                    from_working(transform)
                };
                Placed { source: Source::Image { mip_map, mapping, repeat, wrap }, transform }
            }
        };
        Patterns {
            checker: material
                .checker
                .map(|checker| from_working(DAffine3::from_scale(DVec3::splat(checker.size)))),
            textures: material.textures().map(|id| Some(place(&self.textures[id?.0 as usize]))),
        }
    }
}

/// The tags of one object's items.
pub struct Tags<'a> {
    ids: &'a PerItem<MaterialId>,
    placed: HashMap<MaterialId, Tag>,
    inherited: Tag,
    first_facet: Option<Tag>,
}

impl Tags<'_> {
    #[inline]
    pub fn of(&self, item: usize) -> Tag {
        let tag =
            self.ids.get(item).map_or(self.inherited, |id| self.placed.get(&id).copied().unwrap_or(id.0));
        self.first_facet.map_or(tag, |first| (first + item as Tag) | tag & CLEAR)
    }

    /// The one tag of all the items, if they share it.
    pub fn shared(&self) -> Option<Tag> {
        (!matches!(self.ids, PerItem::Each(_))).then(|| self.of(0))
    }
}
