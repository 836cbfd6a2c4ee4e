//! Lowers each texture, together with its object's attributes, to a material. Equal materials are stored once.

use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::DAffine3;
use hashbrown::HashMap;
use raykiln_scene::{
    self as scene, Bump, Color, ColorLeaf, Hidden, Material, MaterialId, Node, PatternKind, Phong, Scene,
    Surface, Transmission, Warp,
};

use super::finish;
use super::graph::Recoloring;
use crate::grammar::Globals;
use crate::intern::{Interner, Key};
use crate::model::{
    Appearance, Attributes, BlendMap, Finish, Graph, GraphTable, Graphs, Interior, Layer, Pigment,
    PlacedTexture, Summary, Texture, Warped,
};

/// The bytes that a material is charged for each node that it reaches. Shared nodes take no more memory, but
/// validating and compiling a material may visit all of them, and the budget also bounds that time.
const VISIT_COST: usize = 2;

#[derive(Clone, Copy)]
pub struct LoweredMaterial {
    pub id: MaterialId,
    pub uses_uv: bool,
    is_placeholder: bool,
}

impl LoweredMaterial {
    /// The id, or `None` if each instance of a shared body supplies the material.
    pub fn unless_placeholder(self) -> Option<MaterialId> {
        (!self.is_placeholder).then_some(self.id)
    }
}

/// The attributes that every part of a layered or patterned material carries.
#[derive(PartialEq, Eq, Hash)]
struct AttributeKey {
    interior: Option<[u32; 7]>,
    hidden: Hidden,
    is_hollow: bool,
}

impl From<&Attributes> for AttributeKey {
    fn from(attributes: &Attributes) -> Self {
        Self {
            interior: attributes.interior.as_deref().map(Interior::bits),
            hidden: attributes.hidden,
            is_hollow: attributes.is_hollow == Some(true),
        }
    }
}

/// The first part of a material's key.
#[derive(Hash)]
enum Tag {
    Phong,
    Mix,
}

/// One use of a graph.
struct GraphUse<L> {
    texture: scene::Texture<L>,
    summary: Summary,
}

impl<L> GraphUse<L> {
    fn new(mut warped: Warped<L>, mut transform: DAffine3, is_uv: bool, table: &mut GraphTable<L>) -> Self {
        if is_uv {
            warped.warps.insert(0, Warp::Uv);
        }
        // The outermost transform moves from the graph to the use. Objects that differ only in that transform then
        // share the graph, and a pattern far from the origin stays sharp because the product is taken in `f64`.
        if let Some(&Warp::Affine(first)) = warped.warps.first() {
            transform *= first.inverse();
            warped.warps.remove(0);
        }
        let Graph { root, summary } = table.warp(warped);
        Self { texture: scene::Texture { root, transform }, summary }
    }

    fn describe(&self, key: &mut Key) {
        key.add_address(Arc::as_ptr(&self.texture.root));
        key.add_transform(&self.texture.transform);
    }

    fn cost(&self) -> usize {
        size_of::<scene::Texture<L>>() + VISIT_COST * self.summary.size
    }
}

type TextureMap = BlendMap<Rc<Texture>>;

/// A texture map whose entries are materials.
struct LoweredMap {
    map: Rc<BlendMap<MaterialId>>,
    /// Keeps the original's address from being reused, without keeping its textures alive.
    _original: Weak<TextureMap>,
}

/// The materials of a scene, and the tables through which they are shared.
pub struct Materials {
    pub graphs: Graphs,
    quality: u8,
    materials: Vec<Material>,
    /// Each material's emission, which is added to its ambient weight once `ambient_light` is known.
    emissions: Vec<Color>,
    ids: Interner<MaterialId>,
    texture_maps: HashMap<(*const TextureMap, AttributeKey), LoweredMap>,
    /// Placeholders for the textures that instances supply.
    opaque_placeholder: Rc<Texture>,
    transparent_placeholder: Rc<Texture>,
}

impl Materials {
    pub fn new(quality: u8) -> Self {
        let placeholder = |transmit| {
            let pigment = Pigment::solid(ColorLeaf { transmit, ..ColorLeaf::new(Color::ZERO) });
            Rc::new(Texture::from(Layer { pigment, ..Layer::default() }))
        };
        Self {
            graphs: Graphs::default(),
            quality,
            materials: Vec::new(),
            emissions: Vec::new(),
            ids: Interner::default(),
            texture_maps: HashMap::new(),
            opaque_placeholder: placeholder(0.0),
            transparent_placeholder: placeholder(1.0),
        }
    }

    /// The approximate bytes allocated since the last call.
    pub fn take_new_bytes(&mut self) -> usize {
        std::mem::take(&mut self.ids.new_bytes) + self.graphs.take_new_bytes()
    }

    pub fn placeholder(&self, is_transparent: bool) -> PlacedTexture {
        Rc::clone(if is_transparent { &self.transparent_placeholder } else { &self.opaque_placeholder })
            .into()
    }

    /// Returns true if an appearance needs a mesh's texture coordinates.
    pub fn needs_uv(&mut self, appearance: &Appearance) -> bool {
        appearance.attributes.is_uv || self.lower(appearance, &DAffine3::IDENTITY).uses_uv
    }

    /// The material for an object whose coordinates have the transform `object`.
    pub fn lower(&mut self, appearance: &Appearance, object: &DAffine3) -> LoweredMaterial {
        let attributes = &appearance.attributes;
        // Only a clipping object has no texture.
        let texture = match &appearance.texture {
            Some(texture) => texture,
            None => &self.placeholder(false),
        };
        let is_placeholder = [&self.opaque_placeholder, &self.transparent_placeholder]
            .into_iter()
            .any(|placeholder| Rc::ptr_eq(placeholder, &texture.texture));
        let mut material = self.lower_placed(texture, object, attributes);
        if let Some(interior_texture) = &attributes.interior_texture {
            let inside = self.lower_placed(interior_texture, object, attributes);
            let sides = [(0.0, self.leaf(material)), (1.0, self.leaf(inside))];
            let map = self.graphs.materials.blend_map(&sides);
            let graph = self.graphs.materials.ramp(PatternKind::Side.into(), &map);
            material = self.mix(graph.into(), DAffine3::IDENTITY, attributes, false);
        }
        LoweredMaterial { is_placeholder, ..material }
    }

    /// A material that interpolates between the textures at a triangle's corners.
    pub fn lower_corners(
        &mut self,
        textures: [&Rc<Texture>; 3],
        attributes: &Attributes,
        transform: DAffine3,
    ) -> LoweredMaterial {
        let corners = textures.map(|texture| {
            let texture = Some(PlacedTexture { texture: Rc::clone(texture), transform });
            let material =
                self.lower(&Appearance { texture, attributes: attributes.clone() }, &DAffine3::IDENTITY);
            self.leaf(material)
        });
        let graph = self.graphs.materials.vertex_blend(corners);
        self.mix(graph.into(), DAffine3::IDENTITY, attributes, false)
    }

    fn leaf(&mut self, material: LoweredMaterial) -> Graph<MaterialId> {
        self.graphs.materials.material(material.id, material.uses_uv)
    }

    fn lower_placed(
        &mut self,
        placed: &PlacedTexture,
        object: &DAffine3,
        attributes: &Attributes,
    ) -> LoweredMaterial {
        // A texture that moves with its object gets exactly the identity. Rounding would give each object a material.
        let transform = if placed.texture.solid_color().is_some() || placed.transform == *object {
            DAffine3::IDENTITY
        } else {
            object.inverse() * placed.transform
        };
        self.lower_texture(&placed.texture, transform, attributes, attributes.is_uv)
    }

    fn lower_texture(
        &mut self,
        texture: &Texture,
        transform: DAffine3,
        attributes: &Attributes,
        is_uv: bool,
    ) -> LoweredMaterial {
        if let Some(pattern) = &texture.pattern
            && let Some(map) = &pattern.map
            && let Some(graph) = pattern.blend(&self.lower_map(map, attributes), &mut self.graphs.materials)
        {
            return self.mix(pattern.warped(graph), transform, attributes, is_uv);
        }
        // The lower layers' own transform goes into their warps, because with `uv_mapping` it applies to `u` and `v`.
        let base = (texture.base.as_deref())
            .map(|base| self.lower_texture(&base.clone().into_texture(), transform, attributes, is_uv));
        self.lower_layer(&texture.top, base, transform, attributes, is_uv)
    }

    fn lower_map(&mut self, original: &Rc<TextureMap>, attributes: &Attributes) -> Rc<BlendMap<MaterialId>> {
        let key = (Rc::as_ptr(original), AttributeKey::from(attributes));
        if let Some(lowered) = self.texture_maps.get(&key) {
            return Rc::clone(&lowered.map);
        }
        let mut entries = Vec::with_capacity(original.entries.len());
        for (value, entry) in &original.entries {
            if let Node::Leaf(texture) = &**entry {
                let material = self.lower_texture(texture, DAffine3::IDENTITY, attributes, false);
                entries.push((*value, self.leaf(material)));
            }
        }
        let map = self.graphs.materials.blend_map(&entries);
        self.ids.new_bytes += 2 * (size_of_val(&key) + size_of::<LoweredMap>()) + size_of::<TextureMap>();
        self.texture_maps
            .insert(key, LoweredMap { map: Rc::clone(&map), _original: Rc::downgrade(original) });
        map
    }

    fn lower_layer(
        &mut self,
        Layer { pigment, normal, finish }: &Layer,
        base: Option<LoweredMaterial>,
        transform: DAffine3,
        attributes: &Attributes,
        is_uv: bool,
    ) -> LoweredMaterial {
        let Graphs { pigments, normals, .. } = &mut self.graphs;
        let solid_color = pigment.solid_color();
        let colors =
            solid_color.is_none().then(|| GraphUse::new(pigment.lower(pigments), transform, is_uv, pigments));
        let bump = (normal.as_ref().and_then(|normal| normal.lower(normals)))
            .map(|warped| GraphUse::new(warped, transform, is_uv, normals));
        let describe = |key: &mut Key| {
            key.add((Tag::Phong, base.map(|base| base.id), solid_color.is_some(), bump.is_some()));
            solid_color.iter().for_each(|color| key.add_color(color));
            colors.iter().for_each(|colors| colors.describe(key));
            bump.iter().for_each(|bump| bump.describe(key));
        };
        let quality = self.quality;
        let create = || {
            let mut top = Phong {
                textures: colors.iter().map(|colors| colors.texture.clone()).collect(),
                bump: bump.as_ref().map(|bump| Box::new(Bump::Blend(bump.texture.clone()))),
                ..finish::phong(finish, quality)
            };
            if let Some(&ColorLeaf { color, filter, transmit, .. }) = solid_color {
                top.color = color;
                top.transmission =
                    Transmission { filter, ..Transmission::new(Color::splat(transmit)) }.boxed();
            }
            let bytes = colors.as_ref().map_or(0, GraphUse::cost)
                + bump.as_ref().map_or(0, GraphUse::cost)
                + top.reflection.as_deref().map_or(0, size_of_val)
                + top.transmission.as_deref().map_or(0, size_of_val);
            match base {
                Some(base) => (Surface::Layered { top, base: base.id }, bytes),
                None => (Surface::Phong(top), bytes),
            }
        };
        let id = self.intern(finish, attributes, describe, create);
        let uses_uv = colors.is_some_and(|colors| colors.summary.uses_uv)
            || bump.is_some_and(|bump| bump.summary.uses_uv)
            || base.is_some_and(|base| base.uses_uv);
        LoweredMaterial { id, uses_uv, is_placeholder: false }
    }

    fn mix(
        &mut self,
        warped: Warped<MaterialId>,
        transform: DAffine3,
        attributes: &Attributes,
        is_uv: bool,
    ) -> LoweredMaterial {
        let blend = GraphUse::new(warped, transform, is_uv, &mut self.graphs.materials);
        let describe = |key: &mut Key| {
            key.add(Tag::Mix);
            blend.describe(key);
        };
        let create = || (Surface::Mix(Box::new(blend.texture.clone())), blend.cost());
        let id = self.intern(&Finish::default(), attributes, describe, create);
        LoweredMaterial { id, uses_uv: blend.summary.uses_uv, is_placeholder: false }
    }

    /// Finds or adds a material. `describe` and `create` concern its surface, as in [`Interner::intern`].
    fn intern(
        &mut self,
        finish: &Finish,
        attributes: &Attributes,
        describe: impl FnOnce(&mut Key),
        create: impl FnOnce() -> (Surface, usize),
    ) -> MaterialId {
        let describe = |key: &mut Key| {
            describe(key);
            key.add_words(&finish.bits());
            key.add(AttributeKey::from(attributes));
        };
        self.ids.intern(describe, || {
            let (surface, surface_bytes) = create();
            let interior = finish::interior(finish, attributes, self.quality);
            let interior_bytes = interior.absorption.as_deref().map_or(0, size_of_val);
            self.materials.push(Material { interior, hidden: attributes.hidden, ..Material::new(surface) });
            self.emissions.push(finish.emission);
            // A growing list may have twice the capacity that it needs.
            let list_bytes = 2 * (size_of::<Material>() + size_of::<Color>());
            (MaterialId(self.materials.len() as u32 - 1), list_bytes + surface_bytes + interior_bytes)
        })
    }

    /// A scene that has only the materials. This applies `ambient_light` and `#version`, which may be set anywhere.
    pub fn into_scene(self, globals: &Globals) -> Scene {
        let Self { mut materials, emissions, quality, ids, texture_maps, graphs, .. } = self;
        drop((ids, texture_maps, graphs));
        let has_dark_filter = !globals.follows_version_3_7();
        let darken = |leaf: &ColorLeaf| ColorLeaf { has_dark_filter: true, ..leaf.clone() };
        let mut darkening = Recoloring::new(&darken);
        for (material, emission) in materials.iter_mut().zip(emissions) {
            let Some(phong) = material.phong_mut() else { continue };
            // A solid color loses the light that it transmits. The renderer does the same for a graph's leaves.
            let Transmission { color: transmit, filter, .. } = *phong.transmission();
            let opacity =
                1.0 - (transmit.x + filter * if has_dark_filter { phong.color.max_element() } else { 1.0 });
            let ambient =
                if quality > 1 { phong.ambient * globals.ambient_light + emission } else { Color::ONE };
            phong.ambient = ambient * opacity;
            phong.diffuse.weight *= opacity;
            if has_dark_filter {
                phong.textures.iter_mut().for_each(|texture| texture.root = darkening.apply(&texture.root));
            }
        }
        Scene { materials, ..Scene::default() }
    }
}
