//! Builds the scene's list of materials: the named ones in order, and then the rest as objects need them.

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec4;
use hashbrown::HashMap;
use indexmap::IndexMap;
use raykiln_scene::{Color, Cutout, Encoding, Material, MaterialId, Object, Phong, Preset};
use raykiln_spec::{self as spec, MaterialChoice, Paint, did_you_mean};
use rayon::prelude::*;

use super::resources::Resources;
use super::{check, lengths};
use crate::journal::Journal;
use crate::native::file::{At, File};
use crate::native::lengths::DefaultLengths;
use crate::native::texture::TextureReader;
use crate::tokens::Result;

/// The keys that the name of each built-in material stands for.
static BUILT_IN: LazyLock<Vec<spec::Material>> = LazyLock::new(|| {
    let keys = |(name, _): &(&str, _)| spec::Material { preset: Some((*name).into()), ..Default::default() };
    Preset::NAMED.iter().map(keys).collect()
});

pub struct MaterialList<'a> {
    pub all: Vec<Material>,
    pub encoding: Encoding,
    named: IndexMap<&'a str, Chosen>,
    /// The built-in materials that objects have named so far.
    built_in: HashMap<&'a str, Chosen>,
    /// The keys of each material that a file spells out, and the textures that they name.
    definitions: Vec<(&'a spec::Material, Option<Box<Resources>>)>,
    recolored: HashMap<(Option<MaterialId>, [u32; 4]), MaterialId>,
    /// Copies of materials that differ only in how opaque they are, by their originals.
    variants: IndexMap<(MaterialId, Variant), MaterialId>,
    /// The ranges of `all` that wait for the default lengths, and their keys.
    unsized_ranges: Vec<(Range<usize>, &'a spec::Material)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variant {
    /// The opacity is multiplied by the `f32` with these bits.
    Faded(u32),
    /// The alphas of a mesh's vertices blend.
    Blended,
}

impl Variant {
    fn of(self, original: &Material) -> Material {
        let mut material = original.clone();
        match self {
            Self::Faded(bits) => material.opacity *= f32::from_bits(bits),
            Self::Blended => {
                let cutout =
                    Cutout { texture: Color::ONE.into(), cutoff: Cutout::BLEND_CUTOFF, blends: true };
                material.cutout.get_or_insert(Box::new(cutout));
            }
        }
        material
    }
}

/// A material that a file spells out.
#[derive(Clone, Copy)]
pub struct Chosen {
    pub id: MaterialId,
    definition: usize,
}

impl<'a> MaterialList<'a> {
    /// Reads the named materials. If a name is defined twice, objects get the later definition.
    pub fn new(files: &'a [File], encoding: Encoding, journal: &mut Journal) -> Result<Self> {
        let mut list = Self {
            all: Vec::new(),
            encoding,
            named: IndexMap::new(),
            built_in: HashMap::new(),
            definitions: Vec::new(),
            recolored: HashMap::new(),
            variants: IndexMap::new(),
            unsized_ranges: Vec::new(),
        };
        for file in files {
            for (name, given) in file.document.material.iter().flatten() {
                let chosen = list.add(given, file.root().key("material").key(name), journal)?;
                list.named.insert(name, chosen);
            }
        }
        Ok(list)
    }

    /// Reads an object's `material` key.
    pub fn choose(&mut self, choice: &'a MaterialChoice, at: At, journal: &mut Journal) -> Result<Chosen> {
        match choice {
            MaterialChoice::Given(given) => self.add(given, at, journal),
            MaterialChoice::Named(name) => self.find(name, at, journal),
        }
    }

    /// Finds a material by its name. A file's own definition hides a built-in material.
    fn find(&mut self, name: &'a str, at: At, journal: &mut Journal) -> Result<Chosen> {
        if let Some(&chosen) = self.named.get(name).or_else(|| self.built_in.get(name)) {
            return Ok(chosen);
        }
        let Some(given) = BUILT_IN.iter().find(|keys| keys.preset.as_deref() == Some(name)) else {
            let names = Preset::NAMED.map(|(name, _)| name).into_iter().chain(self.named.keys().copied());
            let hint = Some(did_you_mean(name, names)).filter(|hint| !hint.is_empty());
            let built_in =
                || format!("; the built-in ones are {}", Preset::NAMED.map(|(name, _)| name).join(", "));
            return Err(
                at.error(format_args!("there is no material `{name}`{}", hint.unwrap_or_else(built_in)))
            );
        };
        let chosen = self.add(given, at, journal)?;
        self.built_in.insert(name, chosen);
        Ok(chosen)
    }

    pub fn id_or_default(&mut self, chosen: Option<Chosen>) -> MaterialId {
        chosen
            .map_or_else(|| self.recolor(None, &[Phong::default().color.extend(1.0)])[0], |chosen| chosen.id)
    }

    /// Returns true if a color does nothing to a material but multiply the base color of its white copy.
    pub fn can_tint(&self, chosen: Option<Chosen>) -> bool {
        chosen.map(|chosen| self.definitions[chosen.definition].0).is_none_or(|given| {
            given.checker.is_none()
                && given.under.is_none()
                && !matches!(given.transmit, Some(Paint::Gray(_)))
        })
    }

    /// Returns a copy of a material with its opacity multiplied.
    pub fn faded(&mut self, id: MaterialId, opacity: f32) -> MaterialId {
        self.variant(id, Variant::Faded(opacity.to_bits()))
    }

    /// Returns a copy of a material that blends by the alphas of a mesh's vertices, unless its cutout already uses them.
    pub fn blended(&mut self, id: MaterialId) -> MaterialId {
        self.variant(id, Variant::Blended)
    }

    fn variant(&mut self, id: MaterialId, variant: Variant) -> MaterialId {
        *self.variants.entry((id, variant)).or_insert_with(|| {
            self.all.push(variant.of(&self.all[id.0 as usize]));
            MaterialId(self.all.len() as u32 - 1)
        })
    }

    /// Returns a copy of a material, or of the default, for each of some colors. The copies share its texture graphs.
    pub fn recolor(&mut self, base: Option<Chosen>, colors: &[Vec4]) -> Vec<MaterialId> {
        let start = self.all.len();
        let mut new_colors = Vec::new();
        let id_of = |&color: &Vec4| {
            let key = (base.map(|base| base.id), color.to_array().map(f32::to_bits));
            *self.recolored.entry(key).or_insert_with(|| {
                new_colors.push(color);
                MaterialId((start + new_colors.len() - 1) as u32)
            })
        };
        let ids = colors.iter().map(id_of).collect();
        if new_colors.is_empty() {
            return ids;
        }
        let definition = base.map(|base| &self.definitions[base.definition]);
        let no_keys = spec::Material::default();
        let given = definition.map_or(&no_keys, |definition| definition.0);
        let resources = definition.and_then(|definition| definition.1.as_deref());
        let encoding = self.encoding;
        let recolored =
            |color| super::read(given, resources.cloned().unwrap_or_default(), Some(color), encoding);
        self.all.par_extend(new_colors.into_par_iter().with_min_len(1024).map(recolored));
        if let Some(&(given, _)) = definition {
            self.note_unsized(start, given);
        }
        ids
    }

    /// Applies the default lengths, which depend on the objects, and returns the list.
    pub fn finish(mut self, objects: &[Object]) -> Vec<Material> {
        let defaults = std::cell::LazyCell::new(|| DefaultLengths::of(objects));
        for (range, given) in self.unsized_ranges {
            self.all[range].iter_mut().for_each(|material| lengths::apply(material, given, *defaults));
        }
        // Variants are made again, because their originals may have changed.
        for ((original, variant), id) in self.variants {
            self.all[id.0 as usize] = variant.of(&self.all[original.0 as usize]);
        }
        self.all
    }

    fn add(&mut self, given: &'a spec::Material, at: At, journal: &mut Journal) -> Result<Chosen> {
        let encoding = self.encoding;
        check::check(given, encoding, at)?;
        let color = check::base_color(given.color.as_ref(), encoding, at)?;
        let materials = &|name: &str| Some(self.named.get(name)?.id);
        let resources = Resources::read(given, &mut TextureReader { journal, encoding, materials }, at)?;
        let start = self.all.len();
        self.definitions
            .push((given, (resources != Resources::default()).then(|| Box::new(resources.clone()))));
        self.all.push(super::read(given, resources, color, encoding));
        self.note_unsized(start, given);
        Ok(Chosen { id: MaterialId(start as u32), definition: self.definitions.len() - 1 })
    }

    fn note_unsized(&mut self, start: usize, given: &'a spec::Material) {
        if lengths::has_defaults(given) {
            self.unsized_ranges.push((start..self.all.len(), given));
        }
    }
}
