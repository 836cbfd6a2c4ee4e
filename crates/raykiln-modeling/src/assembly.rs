//! Solids that are made of overlapping spheres and cones.

use raykiln_scene::{Cone, Sphere};

use crate::Rgba;

/// Items, and a color for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Colored<T> {
    /// The items.
    pub items: Vec<T>,
    /// The color of each item.
    pub colors: Vec<Rgba>,
}

impl<T> Default for Colored<T> {
    fn default() -> Self {
        Self { items: Vec::new(), colors: Vec::new() }
    }
}

impl<T> Colored<T> {
    pub(crate) fn push(&mut self, item: T, color: Rgba) {
        self.items.push(item);
        self.colors.push(color);
    }
}

/// The union of some spheres and capped cones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assembly {
    /// The spheres.
    pub spheres: Colored<Sphere>,
    /// The cones.
    pub cones: Colored<Cone>,
    /// Whether any cone's cap is part of the union's surface. If none is, an opaque assembly needs no caps.
    pub shows_caps: bool,
}
