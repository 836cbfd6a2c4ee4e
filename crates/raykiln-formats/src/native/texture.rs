//! Reads and writes the keys of a texture or a bump.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use glam::{DAffine3, Vec2};
use raykiln_decode::Layer;
use raykiln_scene::{
    Bump, BumpKind, Color, ColorLeaf, Encoding, Fit, Grain, ImageTexture, Leaf, Mapping, MaterialId, Node,
    PatternKind, Texture, Wrap,
};
use raykiln_spec::{
    self as spec, Amount, Exactly, TextureChoice, TextureFit, Weight, did_you_mean, weight_or,
};

use super::file::At;
use super::sidecars::Sidecars;
use super::{material, recipe, transform, unwritable};
use crate::journal::Journal;
use crate::tokens::Result;

const GRAINS: [(&str, spec::Grain); 3] =
    [("wood", spec::Grain::Wood), ("marble", spec::Grain::Marble), ("noise", spec::Grain::Noise)];

pub struct TextureReader<'a> {
    pub journal: &'a mut Journal,
    /// The encoding of the rendered image.
    pub encoding: Encoding,
    /// Finds a material by its name.
    pub materials: &'a dyn Fn(&str) -> Option<MaterialId>,
}

impl TextureReader<'_> {
    pub fn color(&mut self, choice: &TextureChoice, at: At) -> Result<Texture> {
        self.colors(&*keys_without_bump(choice, at)?, self.encoding, Layer::ShownColor, at)
    }

    /// A texture that holds numbers, so that no transfer function applies by default.
    pub fn numbers(&mut self, choice: &TextureChoice, at: At) -> Result<Texture> {
        self.colors(&*keys_without_bump(choice, at)?, Encoding::Linear, Layer::Shown, at)
    }

    pub fn cutout(&mut self, choice: &TextureChoice, at: At) -> Result<Texture> {
        self.colors(&*keys_without_bump(choice, at)?, Encoding::Linear, Layer::Mask, at)
    }

    /// Returns `None` unless the texture is a blend of materials.
    pub fn blend(&self, choice: &TextureChoice, at: At) -> Result<Option<Texture<MaterialId>>> {
        let given = keys_without_bump(choice, at)?;
        let Some(names) = &given.blend else { return Ok(None) };
        let root = recipe::read(names, &mut |name| self.earlier_material(name, at.key("blend")))?;
        placed(root, &given, at).map(Some)
    }

    pub fn bump(&mut self, choice: &TextureChoice, at: At) -> Result<Bump> {
        let given = keys(choice, at)?;
        if let Some(relief) = &given.relief {
            let strength = weight_or(given.strength, 1.0);
            let root = recipe::read(relief, &mut |leaf| self.bump_leaf(leaf, strength, at.key("relief")))?;
            return placed(root, &given, at).map(Bump::Blend);
        }
        let kind = given.kind.map_or(BumpKind::Height, Into::into);
        let default_strength = match (kind, given.pattern) {
            (BumpKind::Height, Some(spec::Grain::Noise)) => 0.2,
            (BumpKind::Height, _) => 0.025,
            (BumpKind::Normal, _) => 1.0,
            (BumpKind::Offset, _) => 0.125,
        };
        let texture = self.colors(&given, Encoding::Linear, Layer::Shown, at)?;
        Ok(Bump::Map { texture, kind, strength: weight_or(given.strength, default_strength) })
    }

    pub fn earlier_material(&self, name: &str, at: At) -> Result<MaterialId> {
        (self.materials)(name)
            .ok_or_else(|| at.error(format_args!("there is no material `{name}` before this one")))
    }

    fn colors(&mut self, given: &spec::Texture, encoding: Encoding, layer: Layer, at: At) -> Result<Texture> {
        let root = if let Some(name) = &given.image {
            Texture::from(self.image(given, name, encoding, layer, at)?).root
        } else if let Some(grain) = given.pattern {
            read_grain(given, grain.into(), encoding, at)?.root
        } else if let Some(pigment) = &given.pigment {
            let has_dark_filter = given.dark_filters == Some(true);
            recipe::read(pigment, &mut |leaf| self.color_leaf(leaf, has_dark_filter, at.key("pigment")))?
        } else if given.relief.is_some() {
            return Err(at.error("a `relief` is only allowed in a material's `bump`"));
        } else {
            return Err(at.error("a `blend` is only allowed in a material's `texture`"));
        };
        placed(root, given, at)
    }

    fn image(
        &mut self,
        given: &spec::Texture,
        name: &str,
        encoding: Encoding,
        layer: Layer,
        at: At,
    ) -> Result<ImageTexture> {
        let pattern_keys = [
            ("colors", given.colors.is_some()),
            ("stops", given.stops.is_some()),
            ("turbulence", given.turbulence.is_some()),
        ];
        at.reject(&pattern_keys, "is only for a `pattern`")?;
        let path = at.file.beside(name);
        let image =
            self.journal.image(&path, layer, |_| None).map_err(|cause| at.key("image").error(cause))?;
        let is_stretched = given.fit.map_or(!has_size(given), |fit| fit == TextureFit::Stretch);
        let wrap = given.wrap.as_ref().map_or([Wrap::Tile; 2], spec::Wraps::get);
        let repeat = given.repeat.map_or(Vec2::ONE, |repeat| repeat.0.map(|times| times.0).into());
        at.reject(&[("repeat", repeat.abs().min_element() == 0.0)], "must not be 0")?;
        let encoding = given.encoding.map_or(encoding, Into::into);
        Ok(ImageTexture {
            fit: Some(if is_stretched { Fit::Stretch } else { Fit::Tile }),
            repeat,
            wrap,
            is_smooth: given.smooth != Some(false),
            ..ImageTexture::new(image, encoding, given.mapping.map_or(Mapping::Auto, Into::into))
        })
    }
}

/// Returns true for a `pattern` whose size is left to the default.
pub fn is_unsized(choice: &TextureChoice) -> bool {
    match choice {
        TextureChoice::Named(name) => grain_named(name).is_some(),
        TextureChoice::Given(given) => given.pattern.is_some() && !has_size(given),
    }
}

fn has_size(given: &spec::Texture) -> bool {
    given.size.is_some() || given.matrix.is_some()
}

fn grain_named(name: &str) -> Option<spec::Grain> {
    GRAINS.into_iter().find_map(|(known, grain)| (known == name).then_some(grain))
}

/// The keys of a texture, which has exactly one source. A string stands for a `pattern` or an `image`.
fn keys<'a>(choice: &'a TextureChoice, at: At) -> Result<Cow<'a, spec::Texture>> {
    match choice {
        TextureChoice::Given(given) => {
            let spec::Texture { image, pattern, pigment, relief, blend, .. } = &**given;
            let sources =
                [image.is_some(), pattern.is_some(), pigment.is_some(), relief.is_some(), blend.is_some()];
            if sources.into_iter().filter(|&is_given| is_given).count() != 1 {
                return Err(at.error(
                    "a texture has either an `image` or a `pattern`, or one recipe: `pigment`, `relief` or `blend`",
                ));
            }
            Ok(Cow::Borrowed(given))
        }
        TextureChoice::Named(name) => {
            let pattern = grain_named(name);
            if pattern.is_none() && !name.contains('.') {
                let hint = did_you_mean(name, GRAINS.map(|(known, _)| known));
                return Err(
                    at.error(format_args!("expected `wood`, `marble`, `noise` or an image file{hint}"))
                );
            }
            let image = pattern.is_none().then(|| name.clone());
            Ok(Cow::Owned(spec::Texture { pattern, image, ..spec::Texture::default() }))
        }
    }
}

fn keys_without_bump<'a>(choice: &'a TextureChoice, at: At) -> Result<Cow<'a, spec::Texture>> {
    let given = keys(choice, at)?;
    at.reject(
        &[("kind", given.kind.is_some()), ("strength", given.strength.is_some())],
        "is only for a `bump`",
    )?;
    Ok(given)
}

/// Gives a graph the transform in a texture's keys, and validates the result.
fn placed<L: Leaf>(root: Arc<Node<L>>, given: &spec::Texture, at: At) -> Result<Texture<L>> {
    let transform =
        transform::read(given.matrix.as_ref(), given.size.as_ref(), given.rotate, given.translate);
    at.reject(&[("size", !transform.inverse().is_finite())], "must not be 0")?;
    let texture = Texture { root, transform };
    texture.validate().map_err(|invalid| at.error(invalid))?;
    Ok(texture)
}

fn read_grain(given: &spec::Texture, grain: Grain, encoding: Encoding, at: At) -> Result<Texture> {
    let image_keys = [
        ("mapping", given.mapping.is_some()),
        ("fit", given.fit.is_some()),
        ("wrap", given.wrap.is_some()),
        ("repeat", given.repeat.is_some()),
        ("smooth", given.smooth.is_some()),
        ("encoding", given.encoding.is_some()),
    ];
    at.reject(&image_keys, "is only for an `image`")?;
    let mut ramp = grain.colors(encoding);
    if let Some(colors) = &given.colors {
        at.reject(&[("colors", colors.is_empty())], "needs at least one color")?;
        let last = (colors.len() - 1).max(1) as f32;
        ramp = colors
            .iter()
            .enumerate()
            .map(|(index, color)| (index as f32 / last, color.linear(encoding)))
            .collect();
    }
    if let Some(stops) = &given.stops {
        let fits = stops.len() == ramp.len() && stops.is_sorted_by_key(|stop| stop.0);
        let message = format!("needs one number for each of the {} colors, in increasing order", ramp.len());
        at.reject(&[("stops", !fits)], &message)?;
        ramp.iter_mut().zip(stops).for_each(|(entry, stop)| entry.0 = stop.0);
    }
    Ok(Texture::ramp(PatternKind::Grain(grain, given.turbulence.map_or(1.0, |amount| amount.0)), ramp))
}

/// The arguments of [`Texture::checker`].
#[derive(Clone, Copy)]
pub struct Checker {
    pub even: Color,
    pub odd: Color,
    pub size: f64,
}

impl Checker {
    /// Recognizes a texture that the key `checker` can hold.
    pub fn of(texture: &Texture) -> Option<Self> {
        let size = texture.transform.x_axis.x;
        let is_upright = size > 0.0 && texture.transform == DAffine3::from_scale([size; 3].into());
        match as_color_ramp(&texture.root)? {
            (PatternKind::Cubes, stops) if is_upright => match stops[..] {
                [(0.0, even), (1.0, odd)] => Some(Self { even, odd, size }),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn tinted(self, color: Color) -> Self {
        Self { even: self.even * color, odd: self.odd * color, ..self }
    }

    /// The largest channel of either color.
    pub fn brightest(self) -> f32 {
        self.even.max(self.odd).max_element()
    }
}

/// Recognizes a graph that [`Texture::ramp`] makes, and returns its arguments.
fn as_color_ramp(node: &Node<ColorLeaf>) -> Option<(PatternKind, Vec<(f32, Color)>)> {
    let Node::Ramp(pattern, stops) = node else { return None };
    let stops = stops.iter().map(|(value, child)| match &**child {
        Node::Leaf(leaf) if leaf.image.is_none() && !leaf.is_transparent() => Some((*value, leaf.color)),
        _ => None,
    });
    (*pattern == pattern.kind.into()).then_some((pattern.kind, stops.collect::<Option<_>>()?))
}

pub fn write(texture: &Texture, sidecars: &mut Sidecars) -> io::Result<TextureChoice> {
    Ok(with_transform(write_colors(&texture.root, sidecars)?, &texture.transform))
}

pub fn write_bump(bump: &Bump, sidecars: &mut Sidecars) -> io::Result<TextureChoice> {
    Ok(match bump {
        Bump::Map { texture, kind, strength } => {
            let keys = write_colors(&texture.root, sidecars)?;
            let keys =
                spec::Texture { kind: Some((*kind).into()), strength: Some(Weight(*strength)), ..keys };
            with_transform(keys, &texture.transform)
        }
        Bump::Blend(texture) => {
            let relief = recipe::write(&texture.root, &mut |leaf| recipe::write_bump_leaf(leaf, sidecars))?;
            with_transform(spec::Texture { relief: Some(relief), ..Default::default() }, &texture.transform)
        }
    })
}

pub fn write_blend(texture: &Texture<MaterialId>) -> io::Result<TextureChoice> {
    let blend = recipe::write(&texture.root, &mut |id| Ok(material::name(*id)))?;
    Ok(with_transform(spec::Texture { blend: Some(blend), ..Default::default() }, &texture.transform))
}

fn with_transform(keys: spec::Texture, transform: &DAffine3) -> TextureChoice {
    let matrix = (*transform != DAffine3::IDENTITY).then(|| transform::write(transform));
    TextureChoice::Given(Box::new(spec::Texture { matrix, ..keys }))
}

/// Writes a graph as an `image` or a `pattern` if it has that form, and otherwise as a `pigment`.
fn write_colors(root: &Node<ColorLeaf>, sidecars: &mut Sidecars) -> io::Result<spec::Texture> {
    if let Node::Leaf(leaf) = root
        && let Some(image) = leaf.image.as_ref().filter(|image| image.fit.is_some())
    {
        if leaf.color != Color::ONE || leaf.is_transparent() || image.gamma != 1.0 {
            return Err(unwritable("a fitted image that has a tint, a gamma or transparency"));
        }
        return write_image(image, sidecars);
    }
    if let Some((PatternKind::Grain(grain, turbulence @ 0.0..), stops)) = as_color_ramp(root) {
        return Ok(spec::Texture {
            pattern: Some(grain.into()),
            turbulence: Some(Amount(turbulence)),
            colors: Some(stops.iter().map(|&(_, color)| color.into()).collect()),
            stops: Some(stops.iter().map(|&(value, _)| Weight(value)).collect()),
            ..spec::Texture::default()
        });
    }
    let has_dark_filters = root.any_leaf(&|leaf| leaf.has_dark_filter);
    if has_dark_filters && root.any_leaf(&|leaf| leaf.filter != 0.0 && !leaf.has_dark_filter) {
        return Err(unwritable("a texture in which only some filters are dark"));
    }
    Ok(spec::Texture {
        pigment: Some(recipe::write(root, &mut |leaf| recipe::write_color_leaf(leaf, sidecars))?),
        dark_filters: has_dark_filters.then_some(true),
        ..spec::Texture::default()
    })
}

fn write_image(image: &ImageTexture, sidecars: &mut Sidecars) -> io::Result<spec::Texture> {
    Ok(spec::Texture {
        image: Some(sidecars.add_image(&image.image)?),
        mapping: Some(image.mapping.into()),
        fit: Some(if image.fit == Some(Fit::Stretch) { TextureFit::Stretch } else { TextureFit::Tile }),
        repeat: (image.repeat != Vec2::ONE).then(|| Exactly(image.repeat.to_array().map(Weight))),
        wrap: Some(spec::Wraps::Each(Exactly(image.wrap.map(Into::into)))),
        smooth: (!image.is_smooth).then_some(false),
        encoding: Some(image.encoding.into()),
        ..spec::Texture::default()
    })
}
