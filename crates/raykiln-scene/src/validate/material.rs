//! Checks materials and textures.

use super::*;

impl Scene {
    pub(super) fn validate_materials(&self) -> Result<(), Invalid> {
        self.textures.iter().try_for_each(Texture::validate)?;
        let suits = |id: TextureId, also: fn(&Pattern) -> bool| {
            let pattern = self.textures.get(id.0 as usize).map(|texture| &texture.pattern);
            pattern.is_some_and(|it| matches!(it, Pattern::Image(_) | Pattern::Solid(_)) || also(it))
        };
        let is_painted = self.world.dome.iter().all(|&id| suits(id, |it| matches!(it, Pattern::Pigment(_))));
        ensure!(is_painted, "the sky refers to a texture that the scene lacks, or that is no colour");
        let mut coats = Vec::with_capacity(self.materials.len());
        for material in &self.materials {
            material.validate()?;
            let [color, glow, bump, cutout] = material.textures();
            let known = color.is_none_or(|id| suits(id, |it| !matches!(it, Pattern::Relief(_))))
                && bump.is_none_or(|id| suits(id, |it| matches!(it, Pattern::Relief(_))))
                && glow.into_iter().chain(cutout).all(|id| suits(id, |_| false));
            ensure!(known, "a material refers to a texture that the scene lacks, or of the wrong kind");
            let (mut count, mut depth) = (1, 1);
            for part in self.parts_of(material) {
                let within = coats.get(part.0 as usize).copied();
                let (more, deeper) = within.ok_or_else(|| {
                    Invalid("a material is made of one that does not come before it".into())
                })?;
                (count, depth) = (count + more, usize::max(depth, deeper + 1));
            }
            ensure!(count <= limits::COATS, "a material is made of more than the limit of {}", limits::COATS);
            ensure!(depth <= limits::LAYERS, "materials are layered past the limit of {}", limits::LAYERS);
            coats.push((count, depth));
        }
        Ok(())
    }
}

impl Material {
    fn validate(&self) -> Result<(), Invalid> {
        let odd = self.checker.map_or(self.color, |it| it.color);
        let colors = [
            self.color,
            odd,
            self.ambient,
            self.specular,
            self.emission,
            self.reflect,
            self.transmit,
            self.tint,
        ];
        let in_range = colors.into_iter().all(is_color)
            && are_weights(&[
                self.diffuse,
                self.shininess,
                self.fuzz,
                self.frost,
                self.filter,
                self.metallic,
                self.cutoff,
            ])
            && are_weights(&[self.brilliance, self.speckle, self.caustics, self.tint_power.unwrap_or(0.0)])
            && self.bump.is_none_or(|it| are_weights(&[it.strength]))
            && self.gloss.is_none_or(|it| are_weights(&[it.weight, it.shininess]))
            && self
                .mirror
                .is_none_or(|it| is_color(it.edge) && are_weights(&[it.metallic, it.power.unwrap_or(0.0)]));
        ensure!(in_range, "a material's colour or weight is out of range");
        ensure!(
            is_positive(self.tint_distance) && self.checker.is_none_or(|it| is_positive(it.size)),
            "a tint's distance and a checker's size must be above 0"
        );
        ensure!(self.shininess >= 0.0, "a material's shininess is negative");
        ensure!(is_ior(self.ior), "an index of refraction must be above 0");
        Ok(())
    }
}

impl Texture {
    /// Checks that every number is in range and every ramp in order.
    pub fn validate(&self) -> Result<(), Invalid> {
        ensure!(
            is_transform(&self.transform) && self.transform.inverse().is_finite(),
            "a texture's transform is flat or out of range"
        );
        match &self.pattern {
            Pattern::Image(map) => {
                map.image.validate()?;
                ensure!(is_color(map.repeat.extend(0.0)), "a texture's repeat is out of range");
            }
            Pattern::Pigment(pigment) => pigment.inks.validate(0, &|ink| {
                ensure!(
                    is_color(ink.color) && are_weights(&[ink.filter, ink.transmit]),
                    "an ink is out of range"
                );
                ink.decal.iter().try_for_each(Decal::validate)
            })?,
            Pattern::Relief(tilts) => tilts.validate(0, &Tilt::validate)?,
            Pattern::Blend(materials) => materials.validate(0, &|_| Ok(()))?,
            Pattern::Solid(solid) => {
                let in_range = solid
                    .ramp
                    .iter()
                    .all(|&(at, color)| is_color(color) && is_color(Color::new(at, solid.turbulence, 0.0)));
                ensure!(
                    in_range && !solid.ramp.is_empty() && solid.ramp.is_sorted_by_key(|stop| stop.0),
                    "a texture's ramp is empty, out of order or out of range"
                );
            }
        }
        Ok(())
    }
}

impl Image {
    fn validate(&self) -> Result<(), Invalid> {
        let (size, pixels) = (self.size, self.pixels.len());
        ensure!(pixels > 0 && size.area() == pixels as u64, "a texture of {size} has {pixels} pixels");
        Ok(())
    }
}

impl Decal {
    fn validate(&self) -> Result<(), Invalid> {
        ensure!(is_ior(self.gamma), "a picture's gamma must be above 0");
        self.alpha.iter().chain([&self.image]).try_for_each(|image| image.validate())
    }
}

impl Tilt {
    fn validate(&self) -> Result<(), Invalid> {
        ensure!(are_weights(&[self.amount]), "a tilt is out of range");
        match &self.source {
            Height::Decal(decal) => decal.validate(),
            Height::Field(field, curve) => {
                let in_range = curve.iter().all(|(at, it)| is_color(it.extend(*at)));
                ensure!(
                    in_range && curve.is_sorted_by_key(|it| it.0),
                    "a tilt's curve is out of order or out of range"
                );
                field.validate()
            }
        }
    }
}

impl<L> Recipe<L> {
    fn validate(&self, depth: usize, leaf: &impl Fn(&L) -> Result<(), Invalid>) -> Result<(), Invalid> {
        ensure!(depth < limits::RECIPES, "patterns are nested past the limit of {}", limits::RECIPES);
        match self {
            Self::Just(it) => leaf(it)?,
            Self::Warped(warps, _) => {
                ensure!(warps.iter().all(is_warp), "a pattern's warp is flat or out of range");
            }
            Self::Ramp(field, stops) => {
                field.validate()?;
                let in_range = stops.iter().all(|stop| are_weights(&[stop.0]));
                ensure!(
                    in_range && !stops.is_empty() && stops.is_sorted_by_key(|stop| stop.0),
                    "a pattern's ramp is empty, out of order or out of range"
                );
            }
            Self::Sum(parts) => {
                ensure!(
                    parts.iter().all(|part| are_weights(&[part.0])),
                    "a pattern's weight is out of range"
                );
            }
            Self::Corners(_) => {}
        }
        self.branches().into_iter().try_for_each(|branch| branch.validate(depth + 1, leaf))
    }
}

fn is_warp(warp: &Warp) -> bool {
    match warp {
        Warp::Affine(transform) => is_transform(transform) && transform.inverse().is_finite(),
        Warp::Turbulence(turbulence) => is_turbulence(turbulence),
        Warp::Uv => true,
        Warp::Repeat { axis, width, offset, .. } => *axis < 3 && is_ior(width.abs()) && is_color(*offset),
    }
}

pub fn is_turbulence(it: &Turbulence) -> bool {
    is_color(it.amount) && it.octaves <= 10 && are_weights(&[it.lacunarity, it.gain])
}

impl Field {
    fn validate(&self) -> Result<(), Invalid> {
        let is_figure = match &self.figure {
            Figure::Agate(it) | Figure::Marble(it) | Figure::Wood(it) => is_turbulence(it),
            Figure::Spiral(arms, it) | Figure::Flower(arms, it) => are_weights(&[*arms]) && is_turbulence(it),
            Figure::Bricks(sides) => are_weights(sides),
            Figure::Bumps(contrast) | Figure::Clouds(contrast) | Figure::Dents(contrast) => {
                are_weights(&[*contrast])
            }
            Figure::Crackle(weights) | Figure::Gradient(weights) => are_weights(weights),
            Figure::Quilt(heights) => are_weights(heights),
            _ => true,
        };
        let power = if let Wave::Power(power) = self.wave { power } else { 1.0 };
        ensure!(
            is_figure && are_weights(&[self.frequency, self.phase, power]),
            "a pattern's field is out of range"
        );
        Ok(())
    }
}
