//! Materials: how a surface scatters light, what lies inside it, and which rays see it.

mod phong;
mod preset;
mod principled;

pub use self::phong::{
    Diffuse, Emission, Gloss, Grazing, Highlight, Phong, Reflection, Specular, Transmission,
};
pub use self::preset::Preset;
pub use self::principled::{Parameter, Principled};
use crate::validate::{are_weights, ensure, is_color, is_ior, is_positive};
use crate::{Color, Invalid, Scene, Texture, limits};

/// An index into [`Scene::materials`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub u32);

/// The appearance of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// How the surface scatters light.
    pub surface: Surface,
    /// The medium inside the surface.
    pub interior: Interior,
    /// The fraction of light that meets the surface, from 0 to 1. The rest passes straight through, without refraction or
    /// a bounce. The opacity of a material that is part of another is ignored.
    pub opacity: f32,
    /// An alpha texture that cuts holes in the surface.
    pub cutout: Option<Box<Cutout>>,
    /// The kinds of ray that pass through the surface.
    pub hidden: Hidden,
    /// Whether the camera sees only the shadows on the surface, over the background. Other rays see the surface itself.
    pub is_shadow_catcher: bool,
}

/// A scattering model. A material that is part of another must come earlier in [`Scene::materials`].
#[derive(Clone, Debug, PartialEq)]
pub enum Surface {
    /// Phong's model with Whitted's reflection and refraction.
    Phong(Phong),
    /// glTF's physically based model.
    Principled(Box<Principled>),
    /// A layer over another material. The light that the layer transmits reaches the base, which reflects as if it were on top.
    Layered {
        /// The upper layer.
        top: Phong,
        /// The material under it.
        base: MaterialId,
    },
    /// A blend of other materials' surfaces. Their textures use the warped coordinates of the leaf that names them.
    Mix(Box<Texture<MaterialId>>),
}

/// The medium inside a solid.
#[derive(Clone, Debug, PartialEq)]
pub struct Interior {
    /// The index of refraction.
    pub ior: f32,
    /// How light fades as it travels inside.
    pub absorption: Option<Box<Absorption>>,
    /// If above 0, this imitates caustics: a shadow ray gains its cosine with the normal, raised to this power.
    pub caustics: f32,
    /// Whether fog fills the solid. See [`Transport::solids_exclude_fog`](crate::Transport::solids_exclude_fog).
    pub is_hollow: bool,
}

/// Absorption in a medium. By default it follows the Beer-Lambert law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Absorption {
    /// The transmittance over `distance`.
    pub color: Color,
    /// A distance in the scene's units, whatever the object's transform.
    pub distance: f64,
    /// With a power `p`, the transmittance over `d` times that distance is `color + (1 - color) / (1 + d^p)`.
    pub power: Option<f32>,
}

/// An alpha test, with optional alpha blending.
#[derive(Clone, Debug, PartialEq)]
pub struct Cutout {
    /// The alpha is this texture's green channel, times the alpha of a mesh's vertices.
    pub texture: Texture,
    /// The surface is removed wherever the alpha is below this.
    pub cutoff: f32,
    /// Whether the rest of the surface is only as opaque as its alpha. A [`Surface::Mix`] leaves this to its parts.
    pub blends: bool,
}

/// The kinds of ray that pass through a surface as if it were not there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hidden {
    /// Camera rays, and the refracted rays that continue them.
    pub from_camera: bool,
    /// Rays on a path that has been reflected.
    pub from_reflections: bool,
    /// Shadow rays.
    pub from_lights: bool,
    /// Any ray that sees the inward side: back-face culling. A surface that has been cut open shows both sides.
    pub from_behind: bool,
}

impl Material {
    /// A diffuse material with no highlight, reflection or transparency.
    pub const fn matte(color: Color) -> Self {
        Self::new(Surface::Phong(Phong::matte(color)))
    }

    /// A surface around a vacuum, which every ray sees.
    pub const fn new(surface: Surface) -> Self {
        let hidden =
            Hidden { from_camera: false, from_reflections: false, from_lights: false, from_behind: false };
        Self {
            surface,
            interior: Interior::new(1.0),
            opacity: 1.0,
            cutout: None,
            hidden,
            is_shadow_catcher: false,
        }
    }

    /// The top layer, if it follows Phong's model.
    pub fn phong(&self) -> Option<&Phong> {
        match &self.surface {
            Surface::Phong(top) | Surface::Layered { top, .. } => Some(top),
            Surface::Principled(_) | Surface::Mix(_) => None,
        }
    }

    /// As [`Material::phong`], for editing.
    pub fn phong_mut(&mut self) -> Option<&mut Phong> {
        match &mut self.surface {
            Surface::Phong(top) | Surface::Layered { top, .. } => Some(top),
            Surface::Principled(_) | Surface::Mix(_) => None,
        }
    }

    /// The surface, if it is principled.
    pub fn principled(&self) -> Option<&Principled> {
        if let Surface::Principled(principled) = &self.surface { Some(principled) } else { None }
    }

    /// The materials that this one refers to directly.
    pub fn parts(&self) -> Vec<MaterialId> {
        match &self.surface {
            Surface::Phong(_) | Surface::Principled(_) => Vec::new(),
            Surface::Layered { base, .. } => vec![*base],
            Surface::Mix(texture) => texture.root.leaves().into_iter().copied().collect(),
        }
    }
}

impl From<Surface> for Material {
    fn from(surface: Surface) -> Self {
        Self::new(surface)
    }
}

impl From<Phong> for Material {
    fn from(phong: Phong) -> Self {
        Surface::Phong(phong).into()
    }
}

impl From<Principled> for Material {
    /// A material with the usual index of refraction, [`Principled::IOR`].
    fn from(principled: Principled) -> Self {
        Self { interior: Interior::new(Principled::IOR), ..Surface::Principled(principled.into()).into() }
    }
}

impl Default for Material {
    /// The material of objects that name none.
    fn default() -> Self {
        Phong::default().into()
    }
}

impl Default for Interior {
    /// A vacuum.
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl Cutout {
    /// The usual cutoff without blending.
    pub const MASK_CUTOFF: f32 = 0.5;

    /// The usual cutoff with blending. A fainter surface would cost a bounce and hardly show.
    pub const BLEND_CUTOFF: f32 = 0.01;
}

impl Scene {
    /// Returns true if a valid material transmits light anywhere, apart from what its [opacity](Material::opacity) passes.
    pub fn is_transparent(&self, material: &Material) -> bool {
        let part = |id: &MaterialId| self.is_transparent(&self.materials[id.0 as usize]);
        let blends = material.cutout.as_ref().is_some_and(|cutout| cutout.blends);
        match &material.surface {
            Surface::Phong(phong) => blends || phong.is_transparent(),
            Surface::Principled(principled) => blends || principled.is_transparent(),
            Surface::Layered { top, base } => (blends || top.is_transparent()) && part(base),
            Surface::Mix(texture) => texture.root.any_leaf(&part),
        }
    }

    pub(crate) fn validate_materials(&self) -> Result<(), Invalid> {
        let checked = &mut Default::default();
        self.world.dome.iter().try_for_each(|texture| texture.validate_once(checked))?;
        // For each material, how many materials it expands to and how deeply they nest.
        let mut sizes: Vec<(usize, usize)> = Vec::with_capacity(self.materials.len());
        for material in &self.materials {
            match &material.surface {
                Surface::Phong(top) | Surface::Layered { top, .. } => top.validate(checked)?,
                Surface::Principled(principled) => principled.validate(checked)?,
                Surface::Mix(texture) => texture.validate_once(checked)?,
            }
            material.interior.validate()?;
            ensure!((0.0..=1.0).contains(&material.opacity), "a material's opacity must be from 0 to 1");
            if let Some(cutout) = &material.cutout {
                ensure!(are_weights(&[cutout.cutoff]), "a material's cutoff is out of range");
                cutout.texture.validate_once(checked)?;
            }
            let (mut count, mut depth) = (1, 1);
            for part in material.parts() {
                ensure!(
                    (part.0 as usize) < sizes.len(),
                    "a material refers to one that is not defined before it"
                );
                let (part_count, part_depth) = sizes[part.0 as usize];
                count += part_count;
                depth = depth.max(part_depth + 1);
            }
            ensure!(count <= limits::PARTS, "a material has more parts than the limit of {}", limits::PARTS);
            ensure!(depth <= limits::LAYERS, "materials are layered past the limit of {}", limits::LAYERS);
            sizes.push((count, depth));
        }
        Ok(())
    }
}

impl Interior {
    /// A medium that only refracts.
    pub const fn new(ior: f32) -> Self {
        Self { ior, absorption: None, caustics: 0.0, is_hollow: false }
    }

    fn validate(&self) -> Result<(), Invalid> {
        ensure!(is_ior(self.ior), "an index of refraction must be above 0");
        ensure!(are_weights(&[self.caustics]), "a material's caustics are out of range");
        if let Some(&Absorption { color, distance, power }) = self.absorption.as_deref() {
            ensure!(is_color(color) && are_weights(power.as_slice()), "a material's tint is out of range");
            ensure!(is_positive(distance), "a tint's distance must be above 0");
        }
        Ok(())
    }
}
