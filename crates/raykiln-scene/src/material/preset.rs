//! The built-in materials.

use crate::{Color, Material, Principled};

/// A built-in principled material.
///
/// ```
/// use raykiln_scene::{Color, Material, Preset, Principled};
///
/// let gold = Material::from(Preset::Gold);
/// let red = Material::from(Principled { color: Color::new(0.8, 0.1, 0.1), ..Preset::Plastic.into() });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// Polished gold.
    Gold,
    /// Steel with a satin finish.
    Steel,
    /// Matte aluminium.
    Aluminium,
    /// Polished copper.
    Copper,
    /// Clear, solid glass.
    Glass,
    /// Glossy white plastic.
    Plastic,
    /// Black rubber.
    Rubber,
    /// Unglazed terracotta.
    Clay,
}

impl Preset {
    /// Every preset with its name. Aluminium has both of its spellings.
    pub const NAMED: [(&str, Self); 9] = [
        ("gold", Self::Gold),
        ("steel", Self::Steel),
        ("aluminium", Self::Aluminium),
        ("aluminum", Self::Aluminium),
        ("copper", Self::Copper),
        ("glass", Self::Glass),
        ("plastic", Self::Plastic),
        ("rubber", Self::Rubber),
        ("clay", Self::Clay),
    ];

    /// The preset of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find_map(|(known, preset)| (known == name).then_some(preset))
    }
}

impl From<Preset> for Principled {
    fn from(preset: Preset) -> Self {
        // A metal's color is its measured reflectance at normal incidence. Steel has that of iron.
        let metal = |color, roughness| Self { metallic: 1.0, ..Self::new(color, roughness) };
        match preset {
            Preset::Gold => metal(Color::new(1.0, 0.766, 0.336), 0.18),
            Preset::Steel => metal(Color::new(0.562, 0.565, 0.578), 0.22),
            Preset::Aluminium => metal(Color::new(0.913, 0.922, 0.924), 0.38),
            Preset::Copper => metal(Color::new(0.955, 0.638, 0.538), 0.24),
            Preset::Glass => Self { transmission: 1.0, ..Self::new(Color::ONE, 0.0) },
            Preset::Plastic => Self::new(Color::splat(0.8), 0.22),
            Preset::Rubber => Self { specular: 0.6, ..Self::new(Color::splat(0.025), 0.6) },
            Preset::Clay => Self { specular: 0.3, ..Self::new(Color::new(0.52, 0.22, 0.12), 0.9) },
        }
    }
}

impl From<Preset> for Material {
    fn from(preset: Preset) -> Self {
        Principled::from(preset).into()
    }
}
