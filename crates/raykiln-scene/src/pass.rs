//! Render passes, also called arbitrary output variables.

/// The quantity that is rendered. As floats, a pass holds exact values. As integers, the depth, normal and id passes
/// are only a visualization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Radiance.
    Color,
    /// The base color of the surface, without lighting. It is anti-aliased, and black where nothing is hit.
    Albedo,
    /// The distance from the camera along the view axis at the pixel's center, in each channel. Infinite where nothing
    /// is hit.
    Depth,
    /// The unit shading normal at the pixel's center, facing the camera. As a layer, it is anti-aliased.
    Normal,
    /// Three numbers for the pixel's center: the object, among those that have a shape of their own; the sphere, cone
    /// or instance within it; and the triangle. Each counts from 1, is 0 for none, and is exact up to 2²⁴.
    Id,
}

impl Pass {
    /// Every pass.
    pub const ALL: [Self; 5] = [Self::Color, Self::Albedo, Self::Depth, Self::Normal, Self::Id];

    /// All but `Color`.
    pub const BUFFERS: [Self; 4] = [Self::Albedo, Self::Depth, Self::Normal, Self::Id];

    /// Its name, as `--pass` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Color => "color",
            Self::Albedo => "albedo",
            Self::Depth => "depth",
            Self::Normal => "normal",
            Self::Id => "id",
        }
    }
}

/// The set of passes that accompany a color image as its layers. Collect it from an iterator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layers(u8);

impl Layers {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Returns true if a pass is in the set. `Color` never is, because it is the image itself.
    pub fn contains(self, pass: Pass) -> bool {
        self.0 >> pass as u8 & 1 == 1
    }

    /// The passes, in the order of [`Pass::BUFFERS`].
    pub fn iter(self) -> impl Iterator<Item = Pass> {
        Pass::BUFFERS.into_iter().filter(move |&pass| self.contains(pass))
    }
}

impl FromIterator<Pass> for Layers {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        Self(
            passes
                .into_iter()
                .filter(|&pass| pass != Pass::Color)
                .fold(0, |bits, pass| bits | 1 << pass as u8),
        )
    }
}
