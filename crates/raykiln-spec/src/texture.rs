//! Textures.

use super::values::either;
use super::{
    Amount, BumpKind, BumpLeaf, ColorLeaf, Encoding, Exactly, Grain, Mapping, Matrix, Paint, Recipe, Scale,
    TextureFit, Vector, Weight, Wrap, tables,
};

tables! {
    /// An image or a procedural pattern. A texture moves with the object that names its material.
    Texture {
        /// An image file.
        pub image: Option<String>,
        /// A procedural solid pattern, instead of an image.
        pub pattern: Option<Grain>,
        /// A recipe for colors that may be transparent, instead of an image.
        pub pigment: Option<Recipe<ColorLeaf>>,
        /// Whether a `filter` in the pigment removes from the base color only the filter times the color's
        /// largest channel. False by default.
        pub dark_filters: Option<bool>,
        /// In a bump only: a recipe for perturbations of the normal, instead of an image.
        pub relief: Option<Recipe<BumpLeaf>>,
        /// A recipe whose leaves are the names of earlier materials. Their surfaces replace this material's surface.
        pub blend: Option<Recipe<String>>,
        /// The size of one tile of an image, or of a pattern's features. 1 by default.
        pub size: Option<Scale>,
        /// A rotation about the x, y and z axes in that order, in degrees.
        pub rotate: Option<Vector>,
        /// A translation, applied after the rotation.
        pub translate: Option<Vector>,
        /// The three rows of an affine transform, applied before `size`, `rotate` and `translate`.
        pub matrix: Option<Matrix>,
        /// How an image is mapped onto the shape. By default, the mapping depends on the shape.
        pub mapping: Option<Mapping>,
        /// Whether an image is stretched over the object or tiled. "stretch" by default, or "tile" if `size` is
        /// given.
        pub fit: Option<TextureFit>,
        /// How many times an image repeats, horizontally and vertically.
        pub repeat: Option<Exactly<Weight, 2>>,
        /// The wrap mode beyond an image's edges. "tile" by default.
        pub wrap: Option<Wraps>,
        /// Whether magnification is bilinear, instead of nearest-neighbor. True by default.
        pub smooth: Option<bool>,
        /// The transfer function of an image's bytes. By default, that of `render.encoding`, or "linear" in a bump.
        pub encoding: Option<Encoding>,
        /// The colors of a pattern's ramp. By default, the pattern's natural colors.
        pub colors: Option<Vec<Paint>>,
        /// The position of each of `colors`, from 0 to 1. By default, they are evenly spaced.
        pub stops: Option<Vec<Weight>>,
        /// The amount of noise that disturbs a pattern. 1 by default.
        pub turbulence: Option<Amount>,
        /// How a bump's colors are interpreted. "height" by default.
        pub kind: Option<BumpKind>,
        /// The strength of a bump. For a height map, it is the height of white as a fraction of `size` or of
        /// the image's side.
        pub strength: Option<Weight>,
    }
}

either! {
    /// "wood", "marble", "noise", an image file, or a table of keys.
    TextureChoice, "a pattern's name, an image file, or a table of keys", { text Named(String), table Given(Box<Texture>) }
}

either! {
    /// One wrap mode for all edges, or one for the sides and one for the top and bottom.
    Wraps, "a word, or a list of two", { text Both(Wrap), list Each(Exactly<Wrap, 2>) }
}

impl Wraps {
    /// The wrap modes along `u` and `v`.
    pub fn get(&self) -> [raykiln_scene::Wrap; 2] {
        match self {
            Self::Both(wrap) => [(*wrap).into(); 2],
            Self::Each(wraps) => wraps.0.map(Into::into),
        }
    }
}
