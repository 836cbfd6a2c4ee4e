//! The table of compiled materials, which the tags of hits index.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use fearless_simd::prelude::*;
use raykiln_kernel::lanes::{Floats, Mask, Words};
use raykiln_kernel::{CUTTER, Hits, ONE_SIDED, TRANSPARENT, Tag, VERTEX_ATTRIBUTES};
use raykiln_scene::{ItemColor, Material, MaterialId, Parameter, PerItem, Scene};
use rayon::prelude::*;

use super::items::{ColoredItems, Tint};
use super::vertex::VertexAttributes;
use super::{Binding, CompiledMaterial, MaterialGroups};
use crate::bsdf::TRACED_ROUGHNESS;

/// The bits of a tag that are not part of the material's index.
const FLAGS: Tag = TRANSPARENT | ONE_SIDED | CUTTER | VERTEX_ATTRIBUTES;

/// The scene's materials, then the default material, and then a copy for each use of a material with bindings or
/// with translucent items.
///
/// The flags describe the materials that are in use, so that a scene pays only for its own features.
#[derive(Clone, Debug, Default)]
pub struct MaterialTable {
    pub all: Vec<CompiledMaterial>,
    /// The meshes that have vertex attributes, indexed by `TriangleHits::mesh`.
    pub meshes: Vec<VertexAttributes>,
    items: ColoredItems,
    /// Whether any transmits light or is translucent.
    pub has_transparency: bool,
    pub has_translucency: bool,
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
        let items = ColoredItems::new(scene);
        Self { all, default_tag: items.tag(scene.materials.len() as u32), items, ..Self::default() }
    }

    /// Returns true if any of some hits has a texture or vertex attributes.
    #[inline(always)]
    pub fn needs_textures<S: Simd>(&self, groups: &MaterialGroups<S>, hits: &Hits<S>) -> bool {
        let has_textures =
            self.all.len() > self.index(self.default_tag) as usize + 1 || !self.meshes.is_empty();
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

    /// The material index of a tag.
    #[inline(always)]
    pub fn index(&self, tag: Tag) -> u32 {
        self.items.material(tag & !FLAGS)
    }

    /// The material index of the tag in each `active` lane.
    #[inline(always)]
    pub fn indices<S: Simd>(&self, tags: Words<S>, active: Mask<S>) -> Words<S> {
        if self.items.is_empty() { tags & !FLAGS } else { self.items.materials(tags & !FLAGS, active) }
    }

    /// The colors of the items that were hit, if any has one.
    #[inline(always)]
    pub fn tint<S: Simd>(&self, hits: &Hits<S>) -> Option<Tint<S>> {
        if self.items.is_empty() { None } else { self.items.tint(hits.tag & !FLAGS, hits.mask) }
    }

    /// The opacity at each hit, unless all the surfaces are opaque. It is 1 in the other lanes.
    #[inline(always)]
    pub fn opacity<S: Simd>(&self, groups: &MaterialGroups<S>, hits: &Hits<S>) -> Option<Floats<S>> {
        if !(self.has_translucency && groups.any(|it| it.is_translucent)) {
            return None;
        }
        let mut opacity = groups.number(|it| it.opacity);
        if let Some(tint) = self.tint(hits) {
            opacity *= tint.alpha;
        }
        Some(hits.mask.select(opacity, Floats::splat(opacity.token(), 1.0)))
    }

    /// The tags of an object's items. `bind` returns the index of a material as that object uses it.
    pub fn tags<'a>(
        &mut self,
        ids: &'a PerItem<MaterialId>,
        colors: Option<&Arc<[ItemColor]>>,
        inherited: Tag,
        mut bind: impl FnMut(&mut Self, MaterialId) -> u32,
    ) -> Tags<'a> {
        let mut special = HashMap::new();
        for id in ids.values().chunk_by(|a, b| a == b).map(|run| run[0]) {
            let material = &self.all[id.0 as usize];
            let flags = (Tag::from(material.is_transparent || material.is_translucent) * TRANSPARENT)
                | (Tag::from(material.hidden.from_behind) * ONE_SIDED);
            if flags == 0 && !material.needs_binding && self.items.tag(id.0) == id.0 {
                self.add_use(id, Vec::new());
            } else if let Entry::Vacant(entry) = special.entry(id) {
                let index = bind(self, id);
                entry.insert(self.items.tag(index) | flags);
            }
        }
        let Some(colors) = colors else { return Tags { ids, special, inherited, first_colored: None } };
        let tags = Tags { ids, special, inherited: self.default_tag, first_colored: None };
        Tags { first_colored: self.add_colors(colors, tags.of(0)), ..tags }
    }

    /// Returns the tag of the first of some colored items, whose material has this `tag`.
    fn add_colors(&mut self, colors: &Arc<[ItemColor]>, tag: Tag) -> Option<Tag> {
        if let Some(first) = self.items.find(colors, tag) {
            return Some(first);
        }
        let (mut material, mut flags) = (self.index(tag), tag & FLAGS);
        if !colors.iter().all(|color| color.is_opaque()) {
            self.all.push(self.all[material as usize].clone().translucent());
            (material, flags) = (self.all.len() as u32 - 1, flags | TRANSPARENT);
            (self.has_transparency, self.has_translucency) = (true, true);
        }
        self.items.add(colors, tag, material, flags)
    }

    /// Records a use of a material, and returns its index.
    pub fn add_use(&mut self, id: MaterialId, bindings: Vec<Binding>) -> u32 {
        let material = &self.all[id.0 as usize];
        let (reflection, transmission) = (material.phong.reflection(), material.phong.transmission());
        self.has_transparency |= material.is_transparent || material.is_translucent;
        self.has_translucency |= material.is_translucent;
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
    /// If the items have colors, their tags count up from this one.
    first_colored: Option<Tag>,
}

impl Tags<'_> {
    #[inline]
    pub fn of(&self, item: usize) -> Tag {
        if let Some(first) = self.first_colored {
            return first + item as Tag;
        }
        self.ids.get(item).map_or(self.inherited, |id| self.special.get(&id).copied().unwrap_or(id.0))
    }

    /// The tag of all the items, if they share one.
    pub fn shared(&self) -> Option<Tag> {
        (self.first_colored.is_none() && !matches!(self.ids, PerItem::Each(_))).then(|| self.of(0))
    }
}
