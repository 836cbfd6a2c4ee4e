//! The ways to write a color.

use glam::Vec4;
use raykiln_scene::{Color, Encoding};
use serde::{Deserialize, Serialize};

use super::values::{Exactly, Weight, either};
use crate::did_you_mean;

/// A CSS color, such as "#1ac41a" or "tomato".
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct ScreenColor(#[cfg_attr(test, schemars(with = "String"))] Color);

impl Serialize for ScreenColor {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let Color { x: red, y: green, z: blue } = self.0 * 100.0;
        output.serialize_str(&format!("rgb({red}% {green}% {blue}%)"))
    }
}

impl TryFrom<String> for ScreenColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match CssColor::try_from(text)? {
            CssColor { opaque, alpha: 1.0 } => Ok(opaque),
            _ => Err("only the `color` of an object or a material can have alpha".into()),
        }
    }
}

/// A CSS color that may have alpha, such as "#1ac41a80" or "tomato".
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(try_from = "String")]
pub struct CssColor {
    opaque: ScreenColor,
    alpha: f32,
}

impl Serialize for CssColor {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let Color { x: red, y: green, z: blue } = self.opaque.0 * 100.0;
        output.serialize_str(&format!("rgb({red}% {green}% {blue}% / {})", self.alpha))
    }
}

impl TryFrom<String> for CssColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let color = csscolorparser::parse(&text).map_err(|_| {
            let hint = did_you_mean(&text, csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()));
            format!("expected a color's name or \"#rrggbb\", found {text:?}{hint}")
        })?;
        Ok(Self {
            opaque: ScreenColor(Color::new(color.r, color.g, color.b)),
            alpha: color.a.clamp(0.0, 1.0),
        })
    }
}

/// Linear RGB, where 1 is full brightness.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Exactly<Weight, 3>")]
pub struct Channels(#[cfg_attr(test, schemars(with = "Exactly<Weight, 3>"))] Color);

impl Channels {
    /// Returns true if a color was almost certainly meant on a scale of 0 to 255.
    fn look_like_bytes(color: Color) -> bool {
        color == color.round() && (32.0..=255.0).contains(&color.max_element())
    }
}

impl TryFrom<Exactly<Weight, 3>> for Channels {
    type Error = &'static str;

    fn try_from(weights: Exactly<Weight, 3>) -> Result<Self, &'static str> {
        let color = Color::from(weights.0.map(|weight| weight.0));
        let message = "in a list, 1 is full brightness; write 0 to 255 as \"rgb(r, g, b)\", and a strong light with `intensity`";
        if Self::look_like_bytes(color) { Err(message) } else { Ok(Self(color)) }
    }
}

either! {
    /// A color: a CSS color as it looks on screen, one number for a linear gray, or a list of linear RGB.
    Paint, "a color: a name, \"#rrggbb\", a number or [red, green, blue]",
    { text Screen(ScreenColor), number Gray(Weight), list Channels(Channels) }
}

impl From<Color> for Paint {
    /// One number for a gray, and otherwise a list.
    fn from(color: Color) -> Self {
        if color == Color::splat(color.x) { Self::Gray(Weight(color.x)) } else { Self::list(color) }
    }
}

impl Paint {
    /// A list of linear RGB, even for a gray.
    pub fn list(color: Color) -> Self {
        // A bright color of whole numbers would be rejected on reading, so it is moved by one rounding error.
        let nudge = if Channels::look_like_bytes(color) { 1.0 + f32::EPSILON } else { 1.0 };
        Self::Channels(Channels(color * nudge))
    }

    /// The color as linear RGB, given the encoding of the rendered image.
    pub fn linear(&self, encoding: Encoding) -> Color {
        match self {
            Self::Screen(ScreenColor(color)) => color.map(|value| encoding.decode(value)),
            Self::Gray(level) => Color::splat(level.0),
            Self::Channels(channels) => channels.0,
        }
    }
}

either! {
    /// The color of a surface: a CSS color, whose alpha multiplies the opacity; one number for a linear gray; or a list of
    /// linear RGB.
    BaseColor, "a color: a name, \"#rrggbb\", a number or [red, green, blue]",
    { text Css(CssColor), number Gray(Weight), list Channels(Channels) }
}

impl From<Color> for BaseColor {
    /// One number for a gray, and otherwise a list.
    fn from(color: Color) -> Self {
        match color == Color::splat(color.x) {
            true => Self::Gray(Weight(color.x)),
            false => Self::Channels(Channels(color)),
        }
    }
}

impl BaseColor {
    /// The color as linear RGB and alpha, given the encoding of the rendered image.
    pub fn rgba(&self, encoding: Encoding) -> Vec4 {
        match *self {
            Self::Css(CssColor { opaque, alpha }) => Paint::Screen(opaque).linear(encoding).extend(alpha),
            Self::Gray(level) => Color::splat(level.0).extend(1.0),
            Self::Channels(channels) => channels.0.extend(1.0),
        }
    }
}

either! {
    /// The color of a light source, which may be of any strength: a CSS color, one number for a linear gray, or a list
    /// of linear RGB.
    Radiance, "a color: a name, \"#rrggbb\", a number or [red, green, blue]",
    { text Screen(ScreenColor), number Gray(Weight), list Channels(Exactly<Weight, 3>) }
}

impl From<Color> for Radiance {
    /// One number for a gray, and otherwise a list.
    fn from(color: Color) -> Self {
        match color == Color::splat(color.x) {
            true => Self::Gray(Weight(color.x)),
            false => Self::Channels(Exactly(color.to_array().map(Weight))),
        }
    }
}

impl Radiance {
    /// The color as linear RGB, given the encoding of the rendered image.
    pub fn linear(&self, encoding: Encoding) -> Color {
        match self {
            Self::Screen(color) => Paint::Screen(*color).linear(encoding),
            Self::Gray(level) => Color::splat(level.0),
            Self::Channels(weights) => weights.0.map(|weight| weight.0).into(),
        }
    }
}
