//! Converts between recipes and texture graphs.

use std::io;
use std::sync::Arc;

use glam::Vec2;
use raykiln_decode::Layer;
use raykiln_scene::{BumpLeaf, Color, ColorLeaf, Encoding, Height, ImageTexture, Mapping, Node, Wrap};
use raykiln_spec::{self as spec, Exactly, Positive, Recipe, Weight, weight_or};

use super::file::At;
use super::sidecars::Sidecars;
use super::texture::TextureReader;
use super::unwritable;
use crate::tokens::Result;

pub fn read<K, L>(recipe: &Recipe<K>, leaf: &mut dyn FnMut(&K) -> Result<L>) -> Result<Arc<Node<L>>> {
    let mut weighted = |children: &[(f32, Recipe<K>)]| -> Result<_> {
        children.iter().map(|(weight, child)| Ok((*weight, read(child, leaf)?))).collect()
    };
    Ok(Arc::new(match recipe {
        Recipe::Ramp(pattern, stops) => Node::Ramp(*pattern, weighted(stops)?),
        Recipe::Sum(terms) => Node::Sum(weighted(terms)?),
        Recipe::Just(keys) => Node::Leaf(leaf(keys)?),
        Recipe::Warped(warps, child) => Node::Warp(warps.clone(), read(child, leaf)?),
        Recipe::Corners(children) => {
            let [red, green, blue] = &**children;
            Node::VertexBlend([read(red, leaf)?, read(green, leaf)?, read(blue, leaf)?])
        }
    }))
}

/// A recipe is a tree, so a shared node is written once for each path to it.
pub fn write<L, K>(node: &Node<L>, leaf: &mut dyn FnMut(&L) -> io::Result<K>) -> io::Result<Recipe<K>> {
    let mut weighted = |children: &[(f32, Arc<Node<L>>)]| -> io::Result<_> {
        children.iter().map(|(weight, child)| Ok((*weight, write(child, leaf)?))).collect()
    };
    Ok(match node {
        Node::Ramp(pattern, stops) => Recipe::Ramp(*pattern, weighted(stops)?),
        Node::Sum(terms) => Recipe::Sum(weighted(terms)?),
        Node::Leaf(value) => Recipe::Just(leaf(value)?),
        Node::Warp(warps, child) => Recipe::Warped(warps.clone(), Box::new(write(child, leaf)?)),
        Node::VertexBlend([red, green, blue]) => {
            Recipe::Corners(Box::new([write(red, leaf)?, write(green, leaf)?, write(blue, leaf)?]))
        }
    })
}

impl TextureReader<'_> {
    pub fn color_leaf(
        &mut self,
        given: &spec::ColorLeaf,
        has_dark_filter: bool,
        at: At,
    ) -> Result<ColorLeaf> {
        Ok(ColorLeaf {
            color: given.color.as_ref().map_or(Color::ONE, |paint| paint.linear(self.encoding)),
            image: given.decal.as_ref().map(|decal| self.decal(decal, self.encoding, at)).transpose()?,
            filter: weight_or(given.filter, 0.0),
            transmit: weight_or(given.transmit, 0.0),
            has_dark_filter,
        })
    }

    /// `strength` multiplies the leaf's amount.
    pub fn bump_leaf(&mut self, given: &spec::BumpLeaf, strength: f32, at: At) -> Result<BumpLeaf> {
        let knot =
            |&Exactly([value, height, slope]): &Exactly<Weight, 3>| (value.0, Vec2::new(height.0, slope.0));
        let height = match (given.field, &given.decal) {
            (Some(pattern), None) => {
                Height::Pattern(pattern, given.curve.iter().flatten().map(knot).collect())
            }
            (None, Some(decal)) => Height::Image(self.decal(decal, Encoding::Linear, at)?),
            _ => return Err(at.error("each leaf of a relief has either a `field` or a `decal`")),
        };
        Ok(BumpLeaf { height, amount: weight_or(given.amount, 0.5) * strength })
    }

    fn decal(&mut self, given: &spec::Decal, encoding: Encoding, at: At) -> Result<ImageTexture> {
        let mut load = |name, layer| {
            self.journal.image(&at.file.beside(name), layer, |_| None).map_err(|cause| at.error(cause))
        };
        let image = load(&given.image, Layer::Stored)?;
        let encoding = given.encoding.map_or(encoding, Into::into);
        Ok(ImageTexture {
            alpha: given.alpha.as_ref().map(|name| load(name, Layer::Mask)).transpose()?,
            gamma: given.gamma.map_or(1.0, |gamma| gamma.0 as f32),
            wrap: given.wrap.as_ref().map_or([Wrap::Tile; 2], spec::Wraps::get),
            has_border: given.single == Some(true),
            is_smooth: given.smooth != Some(false),
            ..ImageTexture::new(image, encoding, given.mapping.map_or(Mapping::Planar, Into::into))
        })
    }
}

pub fn write_color_leaf(leaf: &ColorLeaf, sidecars: &mut Sidecars) -> io::Result<spec::ColorLeaf> {
    Ok(spec::ColorLeaf {
        color: Some(leaf.color.into()),
        filter: Weight::unless(leaf.filter, 0.0),
        transmit: Weight::unless(leaf.transmit, 0.0),
        decal: leaf.image.as_ref().map(|image| write_decal(image, sidecars)).transpose()?,
    })
}

pub fn write_bump_leaf(leaf: &BumpLeaf, sidecars: &mut Sidecars) -> io::Result<spec::BumpLeaf> {
    let keys = spec::BumpLeaf { amount: Some(Weight(leaf.amount)), ..Default::default() };
    Ok(match &leaf.height {
        Height::Image(image) => spec::BumpLeaf { decal: Some(write_decal(image, sidecars)?), ..keys },
        Height::Pattern(pattern, curve) => {
            let rows = curve.iter().map(|(value, knot)| Exactly([*value, knot.x, knot.y].map(Weight)));
            spec::BumpLeaf {
                field: Some(*pattern),
                curve: (!curve.is_empty()).then(|| rows.collect()),
                ..keys
            }
        }
    })
}

fn write_decal(texture: &ImageTexture, sidecars: &mut Sidecars) -> io::Result<spec::Decal> {
    if texture.repeat != Vec2::ONE {
        return Err(unwritable("an image in a recipe that has a repeat factor"));
    }
    Ok(spec::Decal {
        image: sidecars.add_image(&texture.image)?,
        alpha: texture.alpha.as_ref().map(|alpha| sidecars.add_image(alpha)).transpose()?,
        encoding: Some(texture.encoding.into()),
        gamma: (texture.gamma != 1.0).then(|| Positive(spec::widen(texture.gamma))),
        mapping: Some(texture.mapping.into()),
        wrap: (texture.wrap != [Wrap::Tile; 2] && !texture.has_border)
            .then(|| spec::Wraps::Each(Exactly(texture.wrap.map(Into::into)))),
        single: texture.has_border.then_some(true),
        smooth: Some(texture.is_smooth),
    })
}
