//! Colours as people write them.

use raykiln_scene::{Color, Encoding};
use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{Exactly, Weight, either};
use crate::diagnostic::did_you_mean;

/// A CSS colour, such as "#1ac41a" or "tomato".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct ScreenColor(#[schemars(with = "String")] Color);

impl TryFrom<String> for ScreenColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match csscolorparser::parse(&text) {
            Ok(color) if color.a == 1.0 => Ok(Self(Color::new(color.r, color.g, color.b))),
            Ok(_) => Err("a colour has no alpha here; a material's `transmit` makes it clear".into()),
            Err(_) => {
                let hint = did_you_mean(&text, csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()));
                Err(format!("expected a colour's name or \"#rrggbb\", found {text:?}{hint}"))
            }
        }
    }
}

either! {
    /// A CSS colour as it looks on screen, or amounts of light: one for grey, or red, green and blue.
    Paint, "a colour: a name, \"#rrggbb\", a number or [red, green, blue]",
    { text Screen(ScreenColor), number Grey(Weight), list Channels(Exactly<Weight, 3>) }
}

impl Paint {
    /// The light that it stands for, in a picture with this encoding.
    pub fn light(&self, encoding: Encoding) -> Color {
        let decode = |it: f32| if it <= 0.040_45 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        match self {
            Self::Screen(ScreenColor(color)) if encoding == Encoding::Srgb => {
                color.map(decode).min(Color::ONE)
            }
            Self::Screen(ScreenColor(color)) => *color,
            Self::Grey(level) => Color::splat(level.0),
            Self::Channels(channels) => channels.0.map(|channel| channel.0).into(),
        }
    }
}
