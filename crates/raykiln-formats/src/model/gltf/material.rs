//! glTF's materials, as near as Whitted's model comes to them.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};
use raykiln_scene::{Bump, BumpKind, Color, Highlight, Image, Material, TextureId, Wrap};

use super::Reader;
use super::data::Target;
use super::schema::{self, TextureUse, item};
use crate::decode::{Layer, decode};
use crate::model::Role;

impl schema::Material {
    fn pbr(&self) -> &schema::Pbr {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    /// Whether its alpha is under the cutoff everywhere.
    pub(super) fn is_masked_out(&self) -> bool {
        self.alpha_mode == "MASK"
            && self.pbr().base_color_factor.map_or(1.0, |it| it[3]) < self.alpha_cutoff.unwrap_or(0.5)
    }

    /// A mesh keeps one set of coordinates: that of the texture which shows most.
    pub(super) fn coordinate_set(&self) -> u32 {
        let textures = [&self.pbr().base_color_texture, &self.emissive_texture, &self.normal_texture];
        textures
            .into_iter()
            .flatten()
            .next()
            .map_or(0, |it| it.extensions.transform.tex_coord.unwrap_or(it.tex_coord))
    }
}

impl Reader<'_, '_> {
    pub(super) fn material(&mut self, given: &schema::Material) -> Result<Material, String> {
        let pbr = given.pbr();
        let [red, green, blue, alpha] =
            pbr.base_color_factor.unwrap_or([1.0; 4]).map(|it| it.clamp(0.0, 1.0));
        let (color, texture) =
            (Color::new(red, green, blue), self.texture(&pbr.base_color_texture, Role::Color)?);
        let cutoff = match given.alpha_mode.as_str() {
            "MASK" => Some(given.alpha_cutoff.unwrap_or(0.5) / alpha),
            "BLEND" => Some(0.5),
            _ => None,
        };
        let holes = cutoff.map(|cutoff| Role::Cutout(Layer::Alpha((cutoff * 255.0).ceil() as u8)));
        let cutout = holes.map(|role| self.texture(&pbr.base_color_texture, role)).transpose()?.flatten();
        let opacity = if given.alpha_mode == "BLEND" { alpha } else { 1.0 };
        let transmit = Color::splat(1.0 - opacity);
        if given.extensions.unlit.is_some() {
            return Ok(Material {
                emission: color * opacity,
                glow: texture,
                cutout,
                transmit,
                ..Material::matte(Color::ZERO)
            });
        }
        let factor = |given: Option<f32>| given.unwrap_or(1.0).clamp(0.0, 1.0);
        let (metallic, roughness, gleam) = if given.extensions.specular_glossiness.is_some() {
            // A highlight of ours is full on a dielectric, which reflects 4%.
            let specular = Color::from(pbr.specular_factor.unwrap_or([1.0; 3])).max(Color::ZERO);
            (0.0, 1.0 - factor(pbr.glossiness_factor), specular / specular.max_element().max(0.04))
        } else {
            let metallic = factor(pbr.metallic_factor);
            (metallic, factor(pbr.roughness_factor), Color::ONE.lerp(color, metallic))
        };
        // A rough metal would mirror only a blur of the sky, for which its body colour stands in.
        let polish = (1.0 - roughness).powi(2);
        let mirror = if texture.is_none() && roughness < 0.3 { 0.7 * metallic * polish } else { 0.0 };
        let normals = self.texture(&given.normal_texture, Role::Bump)?.zip(given.normal_texture.as_ref());
        let glow = self.texture(&given.emissive_texture, Role::Color)?;
        Ok(Material {
            texture,
            glow,
            cutout,
            bump: normals.map(|(texture, it)| Bump {
                texture,
                kind: BumpKind::Normal,
                strength: it.scale.unwrap_or(1.0),
            }),
            diffuse: opacity * (1.0 - mirror),
            ambient: Color::splat(opacity * (1.0 - mirror)),
            specular: gleam * (0.05 + 0.75 * polish),
            shininess: (2.0 / roughness.powi(4).max(1e-3)).max(8.0),
            highlight: Highlight::Blinn,
            emission: if glow.is_none() && given.emissive_texture.is_some() {
                Color::ZERO
            } else {
                given.emissive_factor.into()
            },
            reflect: color * mirror,
            transmit,
            ..Material::matte(color)
        })
    }

    fn texture(&mut self, given: &Option<TextureUse>, role: Role) -> Result<Option<TextureId>, String> {
        let Some(given) = given else { return Ok(None) };
        let texture = item(&self.root.textures, given.index, "texture")?;
        let sampler = texture.sampler.map(|index| item(&self.root.samplers, index, "sampler")).transpose()?;
        let wrap = sampler.map_or([0; 2], |it| [it.wrap_s, it.wrap_t]).map(|code| match code {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Tile,
        });
        // The specification says to ignore what a picture's file says of its gamma.
        let layer = if role == Role::Color { Layer::Stored } else { role.layer() };
        let Some(image) = texture.source.map(|index| self.image(index, layer)).transpose()?.flatten() else {
            return Ok(None);
        };

        // glTF's v runs down the picture and ours runs up, so its transform acts between two flips.
        let flip = DAffine3::from_translation(DVec3::Y) * DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));
        let schema::TextureTransform { offset, rotation, scale, .. } = given.extensions.transform;
        let (offset, scale) =
            (DVec2::from(offset).extend(0.0), scale.map_or(DVec2::ONE, DVec2::from).extend(1.0));
        let transform = DAffine3::from_translation(offset)
            * DAffine3::from_rotation_z(-rotation)
            * DAffine3::from_scale(scale);
        Ok(Some(self.model.add_picture(image, role, wrap, flip * transform * flip)))
    }

    /// A picture, or a warning that it cannot be had.
    fn image(&mut self, index: usize, layer: Layer) -> Result<Option<Arc<Image>>, String> {
        let given = item(&self.root.images, index, "image")?;
        if !self.images.contains_key(&(index, layer)) {
            let embedded = |bytes: &[u8]| {
                decode(bytes, None, layer)
                    .map(Arc::new)
                    .map_err(|cause| format!("cannot read image {index}: {cause}"))
            };
            let image = match (&given.uri, given.buffer_view) {
                (_, Some(view)) => embedded(self.data.view(view)?.0),
                (uri, None) => match Target::of(uri.as_deref().unwrap_or_default(), self.path)? {
                    Target::Embedded(bytes) => embedded(&bytes),
                    Target::File(path) => self.model.journal.image(&path, layer, |_| None),
                },
            };
            let warn = |cause| {
                self.model.journal.warnings.push(crate::Diagnostic::new(self.path, cause).into_warning())
            };
            self.images.insert((index, layer), image.map_err(warn).ok());
        }
        Ok(self.images[&(index, layer)].clone())
    }
}
