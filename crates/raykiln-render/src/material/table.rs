//! The table of compiled materials, which the tags of hits index.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::BitAnd;

use fearless_simd::prelude::*;
use raykiln_kernel::{CUTTER, Hits, ONE_SIDED, TRANSPARENT, Tag, VERTEX_ATTRIBUTES};
use raykiln_scene::{Material, MaterialId, Parameter, PerItem, Scene};
use rayon::prelude::*;

use super::vertex::VertexAttributes;
use super::{Binding, CompiledMaterial, MaterialGroups};
use crate::bsdf::TRACED_ROUGHNESS;

/// The bits of a tag that are not part of the material's index.
const FLAGS: Tag = TRANSPARENT | ONE_SIDED | CUTTER | VERTEX_ATTRIBUTES;

/// The scene's materials, then the default material, and then a copy for each use of a material with bindings.
///
/// The flags describe the materials that are in use, so that a scene pays only for its own features.
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    pub all: Vec<CompiledMaterial>,
    /// The meshes that have vertex attributes, indexed by `TriangleHits::mesh`.
    pub meshes: Vec<VertexAttributes>,
    pub has_transparency: bool,
    pub has_holes: bool,
    pub has_shadow_catchers: bool,
    pub has_reflection: bool,
    pub has_blur: bool,
    pub has_interiors: bool,
    pub has_principled: bool,
    /// Whether any reflects and transmits more light than it receives, so that paths never fade.
    pub has_gain: bool,
    /// The tag of objects that name no material.
    pub default_tag: Tag,
}

impl MaterialTable {
    /// `unit` is the length of one working unit in the scene.
    pub fn new(scene: &Scene, unit: f64) -> Self {
        let default = [Material::default()];
        let materials = scene.materials.par_iter().chain(&default).with_min_len(1024);
        let all = materials.map(|material| CompiledMaterial::new(material, scene, unit)).collect();
        Self { all, default_tag: scene.materials.len() as Tag, ..Self::default() }
    }

    /// Returns true if any of some hits has a texture or vertex attributes.
    #[inline(always)]
    pub fn needs_textures<S: Simd>(&self, groups: &MaterialGroups<S>, hits: &Hits<S>) -> bool {
        let has_textures = self.all.len() > self.default_tag as usize + 1 || !self.meshes.is_empty();
        has_textures && (groups.any(|it| it.needs_binding) || hits.with_vertex_attributes().any_true())
    }

    pub fn is_transparent(&self, tag: Tag) -> bool {
        tag & TRANSPARENT != 0
    }

    /// The material index of a tag, if that material refracts or absorbs the light inside it.
    pub fn medium(&self, tag: Tag) -> Option<u32> {
        Some(self.index(tag))
            .filter(|&index| self.is_transparent(tag) && self.all[index as usize].has_interior())
    }

    /// The material index of a tag, or of the tag in each lane.
    #[inline(always)]
    pub fn index<T: BitAnd<Tag>>(&self, tag: T) -> T::Output {
        tag & !FLAGS
    }

    /// The tags of an object's items. `bind` returns the index of a material as that object uses it.
    pub fn tags<'a>(
        &mut self,
        ids: &'a PerItem<MaterialId>,
        inherited: Tag,
        mut bind: impl FnMut(&mut Self, MaterialId) -> u32,
    ) -> Tags<'a> {
        let mut special = HashMap::new();
        for id in ids.values().chunk_by(|a, b| a == b).map(|run| run[0]) {
            let material = &self.all[id.0 as usize];
            let flags = (Tag::from(material.is_transparent) * TRANSPARENT)
                | (Tag::from(material.hidden.from_behind) * ONE_SIDED);
            if flags == 0 && !material.needs_binding {
                self.add_use(id, Vec::new());
            } else if let Entry::Vacant(entry) = special.entry(id) {
                entry.insert(bind(self, id) | flags);
            }
        }
        Tags { ids, special, inherited }
    }

    /// Records a use of a material, and returns its index.
    pub fn add_use(&mut self, id: MaterialId, bindings: Vec<Binding>) -> u32 {
        let material = &self.all[id.0 as usize];
        let (reflection, transmission) = (material.phong.reflection(), material.phong.transmission());
        self.has_transparency |= material.is_transparent;
        self.has_holes |= material.has_holes;
        self.has_shadow_catchers |= material.is_shadow_catcher;
        self.has_reflection |= material.is_reflective;
        self.has_blur |= reflection.blur != 0.0 || transmission.blur != 0.0;
        if let Some(principled) = &material.principled {
            let [dielectric, metal] = TRACED_ROUGHNESS;
            let is_traced = principled.roughness < dielectric + (metal - dielectric) * principled.metallic
                || principled.specular_color.max_element() > 1.0;
            let has_maps =
                bindings.iter().any(|it| matches!(it, Binding::Parameter(Parameter::Roughness, _)));
            self.has_blur |=
                is_traced || has_maps || principled.clearcoat > 0.0 || principled.transmission > 0.0;
            self.has_principled = true;
        }
        self.has_interiors |= material.has_interior();
        let total = reflection.color.abs() + transmission.color.abs() + transmission.filter.abs();
        self.has_gain |=
            material.is_transparent && !material.conserves_energy() && total.max_element() > 1.001;
        if bindings.is_empty() {
            return id.0;
        }
        self.all.push(CompiledMaterial { bindings: bindings.into(), ..material.clone() });
        self.all.len() as u32 - 1
    }
}

/// The tags of one object's items.
pub struct Tags<'a> {
    ids: &'a PerItem<MaterialId>,
    /// The tags that differ from their material's id.
    special: HashMap<MaterialId, Tag>,
    inherited: Tag,
}

impl Tags<'_> {
    #[inline]
    pub fn of(&self, item: usize) -> Tag {
        self.ids.get(item).map_or(self.inherited, |id| self.special.get(&id).copied().unwrap_or(id.0))
    }

    /// The tag of all the items, if they share one.
    pub fn shared(&self) -> Option<Tag> {
        (!matches!(self.ids, PerItem::Each(_))).then(|| self.of(0))
    }
}
