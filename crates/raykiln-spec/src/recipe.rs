//! Recipes: texture graphs, written out as trees.

use raykiln_scene::{Pattern, Warp};
use serde::{Deserialize, Serialize};

use super::{Encoding, Exactly, Mapping, Paint, Positive, Weight, Wraps, tables};

/// A texture graph, which gives each point in space a weighted sum of leaves.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[cfg_attr(test, schemars(rename = "Recipe_of_{L}"))]
pub enum Recipe<L> {
    /// One leaf everywhere.
    Just(L),
    /// A recipe that is evaluated at a point moved by each warp in turn.
    Warped(Vec<Warp>, Box<Recipe<L>>),
    /// Recipes at increasing values of a pattern, with linear interpolation between them.
    Ramp(Pattern, Vec<(f32, Recipe<L>)>),
    /// Recipes with constant weights.
    Sum(Vec<(f32, Recipe<L>)>),
    /// Three recipes, weighted by the red, green and blue of a mesh's vertex colors, which then tint nothing.
    Corners(Box<[Recipe<L>; 3]>),
}

tables! {
    /// A color that may be transparent.
    ColorLeaf {
        /// The color. White by default.
        pub color: Option<Paint>,
        /// The fraction of light that is transmitted and tinted by the color. 0 by default.
        pub filter: Option<Weight>,
        /// The fraction of light that is transmitted unchanged. 0 by default.
        pub transmit: Option<Weight>,
        /// An image that multiplies the color.
        pub decal: Option<Decal>,
    }

    /// A perturbation of the normal, by either a `field` or a `decal`.
    BumpLeaf {
        /// A pattern that is used as a height field.
        pub field: Option<Pattern>,
        /// A curve that remaps the pattern. Each row is a value of the pattern, a height and a slope.
        pub curve: Option<Vec<Exactly<Weight, 3>>>,
        /// An image whose brightness is used as a height field.
        pub decal: Option<Decal>,
        /// The strength of the perturbation. 0.5 by default.
        pub amount: Option<Weight>,
    }

    /// An image in a recipe.
    Decal {
        /// The image file.
        pub image: String,
        /// An image file with the opacity, as alpha or as gray levels.
        pub alpha: Option<String>,
        /// The transfer function of the image's bytes. By default, that of `render.encoding`.
        pub encoding: Option<Encoding>,
        /// The power that the decoded values are raised to. 1 by default.
        pub gamma: Option<Positive>,
        /// How a point maps to the image. "planar" by default.
        pub mapping: Option<Mapping>,
        /// The wrap mode beyond the image's edges. "tile" by default.
        pub wrap: Option<Wraps>,
        /// Whether the texture is transparent outside the image, instead of repeating. False by default.
        pub single: Option<bool>,
        /// Whether magnification is bilinear, instead of nearest-neighbor. True by default.
        pub smooth: Option<bool>,
    }
}
