//! The texture graph. Its inner nodes warp space and blend their children; its leaves are colors, bumps or materials.

mod bump;
mod image;
mod pattern;

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

pub use self::bump::{Bump, BumpKind, BumpLeaf, Height};
pub use self::image::{Fit, Image, ImageTexture, Mapping, Wrap};
pub use self::pattern::{Grain, Pattern, PatternKind, Turbulence, Warp, Wave};
use crate::validate::{are_weights, ensure, is_color, is_invertible};
use crate::{Color, Invalid, MaterialId, limits};

/// One use of a graph, placed in the coordinates of the object that names its material.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture<L = ColorLeaf> {
    /// The graph. Nodes that are shared through an `Arc` are stored and compiled once.
    pub root: Arc<Node<L>>,
    /// From the graph's coordinates to the object's, or to `(u, v, 0)` for a fitted [`Mapping::Uv`].
    pub transform: DAffine3,
}

/// A node of a texture graph, which gives each point in space a weighted sum of leaves.
#[derive(Clone, Debug, PartialEq)]
pub enum Node<L> {
    /// One leaf everywhere.
    Leaf(L),
    /// A child that is evaluated at a point moved by each warp in turn.
    Warp(Vec<Warp>, Arc<Self>),
    /// Children at increasing values of a pattern, with linear interpolation between them.
    Ramp(Pattern, Vec<(f32, Arc<Self>)>),
    /// Children with constant weights.
    Sum(Vec<(f32, Arc<Self>)>),
    /// Three children, weighted by the red, green and blue of a mesh's vertex colors, which then tint nothing.
    VertexBlend([Arc<Self>; 3]),
}

/// A color that may be transparent. The light that it transmits is missing from the base color.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorLeaf {
    /// The color.
    pub color: Color,
    /// An image that multiplies the color. One minus its alpha is added to `transmit`.
    pub image: Option<ImageTexture>,
    /// The fraction of light that is transmitted and tinted by the color.
    pub filter: f32,
    /// The fraction of light that is transmitted unchanged.
    pub transmit: f32,
    /// Whether the base color loses only `filter` times the color's largest channel, and not all of `filter`.
    pub has_dark_filter: bool,
}

impl ColorLeaf {
    /// An opaque color.
    pub const fn new(color: Color) -> Self {
        Self { color, image: None, filter: 0.0, transmit: 0.0, has_dark_filter: false }
    }

    /// Returns true if the leaf transmits light anywhere.
    pub fn is_transparent(&self) -> bool {
        let has_gaps = |image: &ImageTexture| image.has_border || image.alpha.is_some();
        self.filter != 0.0 || self.transmit != 0.0 || self.image.as_ref().is_some_and(has_gaps)
    }
}

impl<L> Node<L> {
    /// The nodes directly below this one.
    pub fn children(&self) -> impl Iterator<Item = &Arc<Self>> {
        let (plain, weighted): (&[_], &[_]) = match self {
            Self::Leaf(_) => (&[], &[]),
            Self::Warp(_, child) => (std::slice::from_ref(child), &[]),
            Self::Ramp(_, children) | Self::Sum(children) => (&[], children),
            Self::VertexBlend(children) => (children, &[]),
        };
        plain.iter().chain(weighted.iter().map(|(_, child)| child))
    }

    /// Every leaf, as often as it is reached.
    pub fn leaves(&self) -> Vec<&L> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            _ => self.children().flat_map(|child| child.leaves()).collect(),
        }
    }

    /// Returns true if any leaf passes a test.
    pub fn any_leaf(&self, test: &impl Fn(&L) -> bool) -> bool {
        match self {
            Self::Leaf(leaf) => test(leaf),
            _ => self.children().any(|child| child.any_leaf(test)),
        }
    }
}

impl<L> From<Node<L>> for Texture<L> {
    fn from(root: Node<L>) -> Self {
        Self { root: Arc::new(root), transform: DAffine3::IDENTITY }
    }
}

impl From<Color> for Texture {
    fn from(color: Color) -> Self {
        Node::Leaf(ColorLeaf::new(color)).into()
    }
}

impl From<ImageTexture> for Texture {
    fn from(image: ImageTexture) -> Self {
        Node::Leaf(ColorLeaf { image: Some(image), ..ColorLeaf::new(Color::ONE) }).into()
    }
}

impl Texture {
    /// Returns true if the texture transmits light anywhere.
    pub fn is_transparent(&self) -> bool {
        self.root.any_leaf(&ColorLeaf::is_transparent)
    }

    /// Opaque colors at increasing values of a pattern.
    pub fn ramp(kind: PatternKind, stops: impl IntoIterator<Item = (f32, Color)>) -> Self {
        let stops = stops.into_iter().map(|(value, color)| (value, Self::from(color).root));
        Node::Ramp(kind.into(), stops.collect()).into()
    }

    /// Two colors in alternate cubes of side `size`. The cube from the origin along the positive axes is `even`.
    pub fn checker(even: Color, odd: Color, size: f64) -> Self {
        let transform = DAffine3::from_scale(DVec3::splat(size));
        Self { transform, ..Self::ramp(PatternKind::Cubes, [(0.0, even), (1.0, odd)]) }
    }
}

/// A type that can be a leaf of a texture graph.
pub trait Leaf {
    /// Checks that every number is in range.
    fn validate(&self) -> Result<(), Invalid>;
}

impl Leaf for ColorLeaf {
    fn validate(&self) -> Result<(), Invalid> {
        let in_range = is_color(self.color) && are_weights(&[self.filter, self.transmit]);
        ensure!(in_range, "a texture's color is out of range");
        self.image.iter().try_for_each(ImageTexture::validate)
    }
}

impl Leaf for MaterialId {
    /// Only the scene knows which ids are valid.
    fn validate(&self) -> Result<(), Invalid> {
        Ok(())
    }
}

/// The addresses of the graphs that have been validated.
pub(crate) type Checked = HashSet<usize>;

impl<L: Leaf> Texture<L> {
    /// Checks that every number is in range and every ramp is in order.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.validate_once(&mut Checked::new())
    }

    pub(crate) fn validate_once(&self, checked: &mut Checked) -> Result<(), Invalid> {
        ensure!(is_invertible(&self.transform), "a texture's transform is singular or out of range");
        if checked.insert(Arc::as_ptr(&self.root).addr()) { self.root.validate(0, &mut 0) } else { Ok(()) }
    }
}

impl<L: Leaf> Node<L> {
    fn validate(&self, depth: usize, visited: &mut usize) -> Result<(), Invalid> {
        use limits::{TEXTURE_DEPTH, TEXTURE_NODES};
        *visited += 1;
        ensure!(depth < TEXTURE_DEPTH, "patterns are nested past the limit of {TEXTURE_DEPTH}");
        ensure!(*visited <= TEXTURE_NODES, "a texture has more nodes than the limit of {TEXTURE_NODES}");
        match self {
            Self::Leaf(leaf) => leaf.validate()?,
            Self::Warp(warps, _) => warps.iter().try_for_each(Warp::validate)?,
            Self::Ramp(pattern, stops) => {
                pattern.validate()?;
                let is_ordered = !stops.is_empty() && stops.is_sorted_by_key(|stop| stop.0);
                let in_range = stops.iter().all(|stop| are_weights(&[stop.0]));
                ensure!(is_ordered && in_range, "a pattern's ramp is empty, out of order or out of range");
            }
            Self::Sum(terms) => {
                ensure!(
                    terms.iter().all(|term| are_weights(&[term.0])),
                    "a pattern's weight is out of range"
                );
            }
            Self::VertexBlend(_) => {}
        }
        self.children().try_for_each(|child| child.validate(depth + 1, visited))
    }
}
