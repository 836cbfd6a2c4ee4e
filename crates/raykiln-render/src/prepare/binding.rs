//! Compiles texture graphs, and binds them to the objects that use them.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use raykiln_scene::{
    self as scene, Bump, Encoding, Height, Image, ImageTexture, Mapping, MaterialId, Object, Principled,
    Scene, Surface, Survey, Warp,
};

use super::fitting;
use crate::material::{Binding, MaterialTable};
use crate::texture::{BumpLeaf, ColorLeaf, ColorTexture, ImageMap, MipMap, Node, Texture};

/// What has been compiled so far, by the addresses of the scene's data.
#[derive(Clone, Default)]
pub struct TextureCache {
    nodes: HashMap<usize, Arc<dyn Any + Send + Sync>>,
    /// The key also has the encoding and the bits of the gamma.
    mip_maps: HashMap<(usize, Encoding, u32), Arc<MipMap>>,
    /// How many images have been fitted to an object. A node that causes a fit cannot be shared.
    fits: usize,
}

/// Binds materials to one object.
pub struct Binder<'a> {
    pub scene: &'a Scene,
    pub object: &'a Object,
    pub survey: &'a mut Survey,
    pub materials: &'a mut MaterialTable,
    pub cache: &'a mut TextureCache,
}

impl Binder<'_> {
    /// Returns the index of a bound material. `transform` takes the object's coordinates to the object space of its hits.
    pub fn bind(&mut self, id: MaterialId, transform: DAffine3) -> u32 {
        let material = &self.scene.materials[id.0 as usize];
        // Shading relies on finding a cutout first, and a base or a mix last.
        let mut bindings = Vec::new();
        if let Some(cutout) = &material.cutout {
            let texture = self.color_texture(&cutout.texture, transform);
            bindings.push(Binding::Cutout { texture, cutoff: cutout.cutoff, blends: cutout.blends });
        }
        let base = material.principled().map(Principled::base);
        if let Some(phong) = material.phong().or(base.as_ref()) {
            bindings.extend(
                phong.textures.iter().map(|texture| Binding::Color(self.color_texture(texture, transform))),
            );
            let emission = phong.emission.as_ref().and_then(|emission| emission.texture.as_ref());
            bindings
                .extend(emission.map(|texture| Binding::Emission(self.color_texture(texture, transform))));
            bindings.extend(phong.bump.as_deref().map(|bump| match *bump {
                Bump::Map { ref texture, kind, strength } => {
                    Binding::BumpMap { texture: self.color_texture(texture, transform), kind, strength }
                }
                Bump::Blend(ref texture) => {
                    Binding::BumpBlend(self.texture(texture, transform, Self::bump_leaf))
                }
            }));
        }
        match &material.surface {
            Surface::Phong(_) => {}
            Surface::Principled(principled) => {
                bindings.extend(principled.maps.iter().map(|(parameter, texture)| {
                    Binding::Parameter(*parameter, self.color_texture(texture, transform))
                }))
            }
            Surface::Layered { base, .. } => bindings.push(Binding::Base(self.bind(*base, transform))),
            Surface::Mix(texture) => {
                let leaf = |binder: &mut Self, &id: &MaterialId| binder.bind(id, DAffine3::IDENTITY);
                bindings.push(Binding::Mix(self.texture(texture, transform, leaf)));
            }
        }
        self.materials.add_use(id, bindings)
    }

    pub fn color_texture(&mut self, texture: &scene::Texture, outer: DAffine3) -> ColorTexture {
        let scene::Node::Leaf(
            leaf @ scene::ColorLeaf { image: Some(image @ ImageTexture { fit: Some(fit), .. }), .. },
        ) = &*texture.root
        else {
            return self.texture(texture, outer, Self::color_leaf);
        };
        self.cache.fits += 1;
        let (image, own) = fitting::fit(image.clone(), *fit, texture.transform, self.object, self.survey);
        let mapping = image.mapping;
        let root = Arc::new(Node::Leaf(self.color_leaf(&scene::ColorLeaf { image: Some(image), ..*leaf })));
        if mapping.is_uv() {
            let uv = if mapping == Mapping::Uv { Warp::Uv } else { Warp::SecondUv };
            let root = Arc::new(Node::Warp(vec![uv, Warp::Affine(own.inverse())], root));
            return Texture { root, transform: Default::default() };
        }
        Texture { root, transform: (outer * own).inverse().as_affine3a() }
    }

    fn texture<L, M: Any + Send + Sync>(
        &mut self,
        texture: &scene::Texture<L>,
        outer: DAffine3,
        leaf: fn(&mut Self, &L) -> M,
    ) -> Texture<M> {
        Texture {
            root: self.node(&texture.root, leaf),
            transform: (outer * texture.transform).inverse().as_affine3a(),
        }
    }

    fn node<L, M: Any + Send + Sync>(
        &mut self,
        node: &Arc<scene::Node<L>>,
        leaf: fn(&mut Self, &L) -> M,
    ) -> Arc<Node<M>> {
        let address = Arc::as_ptr(node).addr();
        if let Some(compiled) = self.cache.nodes.get(&address).and_then(|any| Arc::clone(any).downcast().ok())
        {
            return compiled;
        }
        let fits = self.cache.fits;
        let mut weighted = |children: &[(f32, _)]| {
            children.iter().map(|(key, child)| (*key, self.node(child, leaf))).collect()
        };
        let compiled = Arc::new(match &**node {
            scene::Node::Ramp(pattern, stops) => Node::Ramp(*pattern, weighted(stops), OnceLock::new()),
            scene::Node::Sum(terms) => Node::Sum(weighted(terms)),
            scene::Node::Leaf(value) => Node::Leaf(leaf(self, value)),
            scene::Node::Warp(warps, child) => Node::Warp(warps.clone(), self.node(child, leaf)),
            scene::Node::VertexBlend(children) => {
                Node::VertexBlend(children.each_ref().map(|child| self.node(child, leaf)))
            }
        });
        if self.cache.fits == fits {
            self.cache.nodes.insert(address, Arc::clone(&compiled) as _);
        }
        compiled
    }

    fn color_leaf(&mut self, leaf: &scene::ColorLeaf) -> ColorLeaf {
        let scene::ColorLeaf { color, filter, transmit, has_dark_filter, .. } = *leaf;
        ColorLeaf {
            color,
            filter,
            transmit,
            has_dark_filter,
            image: leaf.image.as_ref().map(|image| self.image(image)),
        }
    }

    fn bump_leaf(&mut self, leaf: &scene::BumpLeaf) -> BumpLeaf {
        match &leaf.height {
            Height::Pattern(pattern, curve) => {
                BumpLeaf::Pattern { pattern: *pattern, curve: curve.clone(), amount: leaf.amount }
            }
            Height::Image(image) => BumpLeaf::Image { image: self.image(image), amount: leaf.amount },
        }
    }

    fn image(&mut self, texture: &ImageTexture) -> ImageMap {
        let ImageTexture { encoding, gamma, mapping, repeat, wrap, has_border, is_smooth, .. } = *texture;
        let colors = self.mip_map(&texture.image, encoding, gamma);
        let alpha = texture.alpha.as_ref().map(|alpha| self.mip_map(alpha, Encoding::Linear, 1.0));
        // An image without a fit is a decal, which must stay nearly as sharp as point samples would show it.
        let blur = if texture.fit.is_some() { 1.0 } else { 1.0 / 3.0 };
        ImageMap { colors, alpha, mapping, repeat, wrap, has_border, is_smooth, blur }
    }

    fn mip_map(&mut self, image: &Arc<Image>, encoding: Encoding, gamma: f32) -> Arc<MipMap> {
        let key = (Arc::as_ptr(image).addr(), encoding, gamma.to_bits());
        Arc::clone(
            self.cache.mip_maps.entry(key).or_insert_with(|| Arc::new(MipMap::new(image, encoding, gamma))),
        )
    }
}
