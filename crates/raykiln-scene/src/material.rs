//! How surfaces answer light.

use crate::{Bump, Color, MaterialId, TextureId};

/// The weights of Whitted's model. Both sides of a surface are lit alike:
///
/// ```text
/// emission + color * ambient * the world's ambient light
///   + the sum over visible lights of light * (color * diffuse * N.L + specular * highlight^shininess)
///   + reflect * the mirrored ray + transmit * the refracted ray
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The colour of the body, which tints ambient and diffuse light.
    pub color: Color,
    /// A second body colour, in alternate cubes.
    pub checker: Option<Checker>,
    /// Multiplies the body colour, as do the colours of a mesh's vertices.
    pub texture: Option<TextureId>,
    /// Multiplies `emission`.
    pub glow: Option<TextureId>,
    /// Tilts the normal.
    pub bump: Option<Bump>,
    /// Gives the surface an alpha: its green, times that of a mesh's vertices.
    pub cutout: Option<TextureId>,
    /// Removes the surface wherever that alpha is under this.
    pub cutoff: f32,
    /// Whether what is left is only as opaque as its alpha.
    pub fades: bool,
    /// Whether eyes and lights see through it from its inward side, unless it has been cut open.
    pub is_one_sided: bool,
    /// The material that shows through this one, in place of what is behind the surface. It comes earlier
    /// in the scene's list, and reflects as if it were on top.
    pub under: Option<MaterialId>,
    /// The weight of ambient light.
    pub ambient: Color,
    /// The weight of diffuse light.
    pub diffuse: f32,
    /// The power of `N.L` in diffuse light.
    pub brilliance: f32,
    /// The most that is taken from that at random, from point to point.
    pub speckle: f32,
    /// The colour of highlights.
    pub specular: Color,
    /// The exponent of highlights: larger is tighter.
    pub shininess: f32,
    /// The model of highlights.
    pub highlight: Highlight,
    /// A second highlight.
    pub gloss: Option<Gloss>,
    /// How far highlights take on the body colour, except at grazing angles.
    pub metallic: f32,
    /// Light that the surface shows in the dark. It lights nothing else.
    pub emission: Color,
    /// The weight of the mirrored ray. Total internal reflection adds `transmit` to it.
    pub reflect: Color,
    /// How `reflect` changes with the angle and the body colour.
    pub mirror: Option<Mirror>,
    /// The weight of the refracted ray.
    pub transmit: Color,
    /// Adds this much of the body colour to `transmit`.
    pub filter: f32,
    /// Above 0, the light in its shadow grows by the cosine at which it passes, to this power.
    pub caustics: f32,
    /// The index of refraction behind the outward side.
    pub ior: f32,
    /// Whether reflection grows toward grazing angles: by Fresnel's equations and at the cost of
    /// `transmit` where there is any, and by Schlick's curve up from `reflect` where there is not.
    pub fresnel: bool,
    /// The tangent of the angle by which mirrored rays may stray.
    pub fuzz: f32,
    /// The tangent of the angle by which refracted rays may stray.
    pub frost: f32,
    /// What is left of white light after it travels `tint_distance` inside.
    pub tint: Color,
    /// See `tint`. It is in the scene's units, whatever the object's transform.
    pub tint_distance: f64,
    /// With a power `p`, what is left after `d` times that distance is `tint + (1 - tint) / (1 + d^p)`.
    pub tint_power: Option<f32>,
    /// Whether fog fills it.
    pub is_hollow: bool,
    /// The rays that pass as if it were not there.
    pub hidden: Hidden,
}

/// A highlight by Blinn's model, in the colour of a material's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gloss {
    /// Its strength against the first.
    pub weight: f32,
    /// Its exponent.
    pub shininess: f32,
}

/// A reflection that runs from a material's `reflect`, head on, to another weight at grazing angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mirror {
    /// That weight.
    pub edge: Color,
    /// The power of one minus the cosine that leads there. With none, Fresnel's equations do.
    pub power: Option<f32>,
    /// How far it takes on the body colour, except at grazing angles.
    pub metallic: f32,
    /// Whether the refracted ray loses the share that is reflected.
    pub dims_transmit: bool,
}

/// The kinds of ray that do not see a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hidden {
    /// Those that have not been mirrored.
    pub from_eye: bool,
    /// Those that have.
    pub from_mirrors: bool,
    /// Those toward lights, so that it casts no shadow.
    pub from_lights: bool,
}

/// A pattern of cubes, in the coordinates of the object that names the material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Checker {
    /// The colour of the odd cubes. The one from the origin along the positive axes is even.
    pub color: Color,
    /// The side of a cube.
    pub size: f64,
}

/// What is raised to a material's shininess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    /// `R.V`: the mirrored light against the view.
    Phong,
    /// `N.H`: the normal against the direction halfway between light and view.
    Blinn,
}

impl Material {
    /// The usual cutoff of a surface that fades. What is fainter would cost a bounce, and hardly show.
    pub const FAINTEST: f32 = 0.01;

    /// A surface with no highlight, reflection or transparency.
    pub const fn matte(color: Color) -> Self {
        Self {
            color,
            ambient: Color::ONE,
            diffuse: 1.0,
            under: None,
            brilliance: 1.0,
            speckle: 0.0,
            gloss: None,
            metallic: 0.0,
            mirror: None,
            filter: 0.0,
            caustics: 0.0,
            tint_power: None,
            is_hollow: false,
            hidden: Hidden { from_eye: false, from_mirrors: false, from_lights: false },
            specular: Color::ZERO,
            shininess: 60.0,
            reflect: Color::ZERO,
            transmit: Color::ZERO,
            ior: 1.0,
            checker: None,
            texture: None,
            glow: None,
            cutout: None,
            cutoff: 0.5,
            fades: false,
            is_one_sided: false,
            bump: None,
            highlight: Highlight::Phong,
            emission: Color::ZERO,
            fresnel: false,
            fuzz: 0.0,
            frost: 0.0,
            tint: Color::ONE,
            tint_distance: 1.0,
        }
    }

    /// The textures that it uses: for its colour, its glow, its bumps and its holes.
    pub fn textures(&self) -> [Option<TextureId>; 4] {
        [self.texture, self.glow, self.bump.map(|bump| bump.texture), self.cutout]
    }

    /// Whether it uses any.
    pub fn is_textured(&self) -> bool {
        self.textures().iter().any(Option::is_some)
    }

    /// Whether it varies over a surface, by a checker or a texture, or may do so underneath.
    pub fn has_patterns(&self) -> bool {
        self.checker.is_some() || self.is_textured() || self.under.is_some()
    }

    /// Whether its own weights let any light through. See also [`Scene::is_clear`](crate::Scene::is_clear).
    pub fn is_clear(&self) -> bool {
        self.transmit != Color::ZERO || self.filter != 0.0 || (self.fades && self.cutout.is_some())
    }
}

impl Default for Material {
    /// Light grey plastic, as worn by objects that name no material.
    fn default() -> Self {
        Self { specular: Color::splat(0.25), ..Self::matte(Color::splat(0.7)) }
    }
}
