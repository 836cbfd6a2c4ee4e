//! The keys that present a scene: the direction of the view, the floor and outlines.

use glam::DVec3;

use crate::values::either;
use crate::{Fraction, Length, Number, Paint, Positive, Vector, ViewName, tables};

tables! {
    /// A floor under the objects.
    Floor {
        /// The color of a visible floor. Without it, the floor shows only shadows.
        pub color: Option<Paint>,
        /// Its height along the camera's `up`. By default, that of the lowest point of the objects.
        pub level: Option<Number>,
    }

    /// Lines along silhouettes and creases.
    Outline {
        /// The width in pixels. By default, 1/500 of the image's shorter side, and at least 1.
        pub width: Option<Positive>,
        /// The color. Nearly black by default.
        pub color: Option<Paint>,
        /// An edge is a crease if the normal turns by more than this many degrees. 40 by default.
        pub crease: Option<Length>,
    }
}

either! {
    /// Whether there is a floor, its color, or a table of keys.
    FloorChoice, "true, false, a color's name or a table of keys", { flag Switch(bool), text Colored(Paint), table Given(Floor) }
}

either! {
    /// Whether there are outlines, their width in pixels, or a table of keys.
    OutlineChoice, "true, false, a width or a table of keys", { flag Switch(bool), number Width(Positive), table Given(Outline) }
}

either! {
    /// Whether there is depth cueing, or how far the farthest surfaces fade.
    DepthCue, "true, false or a number from 0 to 1", { flag Switch(bool), number Strength(Fraction) }
}

either! {
    /// A named side, [azimuth, elevation] in degrees, or a vector from the objects toward the camera.
    View, "a name such as \"front\", [azimuth, elevation] or [x, y, z]", { text Named(ViewName), list Numbers(Vec<Number>) }
}

either! {
    /// A direction: the name of an axis, or a vector.
    Direction, "an axis such as \"z\", or [x, y, z]", { text Axis(Axis), list Vector(Vector) }
}

/// A coordinate axis or its opposite.
#[derive(Clone, Copy, Debug, serde::Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[allow(missing_docs, reason = "a comment on a word would change the form of the schema")]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
    #[serde(rename = "-x")]
    MinusX,
    #[serde(rename = "-y")]
    MinusY,
    #[serde(rename = "-z")]
    MinusZ,
}

impl Direction {
    /// The direction as a vector, which may be zero.
    pub fn vector(&self) -> Vector {
        match *self {
            Self::Axis(axis) => {
                [DVec3::AXES, DVec3::AXES.map(|it| DVec3::ZERO - it)].as_flattened()[axis as usize].into()
            }
            Self::Vector(vector) => vector,
        }
    }
}

impl From<DVec3> for Direction {
    fn from(vector: DVec3) -> Self {
        Self::Vector(vector.into())
    }
}

impl DepthCue {
    /// How far the farthest surfaces fade.
    pub fn strength(&self) -> f32 {
        match *self {
            Self::Switch(is_on) => {
                if is_on {
                    0.7
                } else {
                    0.0
                }
            }
            Self::Strength(strength) => strength.0 as f32,
        }
    }
}
