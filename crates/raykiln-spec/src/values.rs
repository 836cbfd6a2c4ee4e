//! The types of values. Each is validated as it is parsed, so its errors have a position in the file.

use std::fmt;

use glam::DVec3;
use raykiln_scene::limits;
use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use serde::{Serialize, Serializer};

struct InRange {
    expected: &'static str,
    holds: fn(f64) -> bool,
}

impl Visitor<'_> for InRange {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        if (self.holds)(number) {
            Ok(number)
        } else {
            Err(E::invalid_value(Unexpected::Other(&format!("{number:?}")), &self))
        }
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }
}

macro_rules! numbers {
    ($($name:ident($inner:ty), $expected:literal, $holds:expr, $schema:tt;)*) => {$(
        #[doc = concat!("Holds ", $expected, ".")]
        #[derive(Clone, Copy, Debug, Serialize)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_any(InRange { expected: $expected, holds: $holds }).map(|it| Self(it as $inner))
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    )*};
}

numbers! {
    Number(f64), "a finite number, within ±1e100", |it| it.abs() <= limits::COORDINATE,
        { "type": "number" };
    Length(f64), "a finite number, 0 or more", |it| (0.0..=limits::COORDINATE).contains(&it),
        { "type": "number", "minimum": 0 };
    Positive(f64), "a finite number above 0", |it| it > 0.0 && it <= limits::COORDINATE,
        { "type": "number", "exclusiveMinimum": 0 };
    Weight(f32), "a number within ±1e9", |it| it.abs() <= limits::WEIGHT.into(),
        { "type": "number" };
    Amount(f32), "a number from 0 to 1e9", |it| (0.0..=limits::WEIGHT.into()).contains(&it),
        { "type": "number", "minimum": 0 };
    Index(f32), "an index of refraction, above 0", |it| it as f32 > 0.0 && it <= limits::WEIGHT.into(),
        { "type": "number", "exclusiveMinimum": 0 };
    Fraction(f64), "a number from 0 to 1", |it| (0.0..=1.0).contains(&it),
        { "type": "number", "minimum": 0, "maximum": 1 };
    Angle(f64), "an angle above 0 and below 180 degrees", |it| it > 0.0 && it < 180.0,
        { "type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 180 };
    Count(u32), "a whole number, 0 or more", |it| f64::from(it as u32) == it,
        { "type": "integer", "minimum": 0 };
}

/// A list of exactly `N` items. With a plain array, TOML's deserializer would silently drop any extra items.
#[derive(Clone, Copy, Debug)]
pub struct Exactly<T, const N: usize>(pub [T; N]);

impl<T: Serialize, const N: usize> Serialize for Exactly<T, N> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.0.as_slice().serialize(output)
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Exactly<T, N> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct List<T, const N: usize>(std::marker::PhantomData<T>);

        impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for List<T, N> {
            type Value = [T; N];

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "a list of {N}")
            }

            fn visit_seq<A: serde::de::SeqAccess<'de>>(self, list: A) -> Result<[T; N], A::Error> {
                let items = Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(list))?;
                items.try_into().map_err(|items: Vec<T>| {
                    Error::custom(format_args!("expected a list of {N}, found {}", items.len()))
                })
            }
        }
        input.deserialize_seq(List(std::marker::PhantomData)).map(Self)
    }
}

#[cfg(test)]
impl<T: schemars::JsonSchema, const N: usize> schemars::JsonSchema for Exactly<T, N> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("{N}_of_{}", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "minItems": N, "maxItems": N })
    }
}

/// Three coordinates.
pub type Vector = Exactly<Number, 3>;

/// The three rows of an affine transform.
pub type Matrix = Exactly<Exactly<Number, 4>, 3>;

impl From<Vector> for DVec3 {
    fn from(vector: Vector) -> Self {
        vector.0.map(|number| number.0).into()
    }
}

impl From<DVec3> for Vector {
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array().map(Number))
    }
}

/// A vector's value, or a default.
pub fn vector_or(vector: Option<Vector>, default: DVec3) -> DVec3 {
    vector.map_or(default, DVec3::from)
}

/// A weight's value, or a default.
pub fn weight_or(weight: Option<Weight>, default: f32) -> f32 {
    weight.map_or(default, |weight| weight.0)
}

/// The `f64` that prints with the same digits as an `f32`: 0.1, and not 0.10000000149011612.
pub fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

impl Weight {
    /// The value of a key, which is left out if it equals the default.
    pub fn unless(value: f32, default: f32) -> Option<Self> {
        (value != default).then_some(Self(value))
    }
}

/// Declares a value that has several forms, each a `text`, a `number`, a `list` or a `table`. Serde's untagged
/// enums would lose the position and the cause of any error inside the value.
macro_rules! either {
    ($(#[$doc:meta])* $name:ident, $expected:literal, { $($form:ident $variant:ident($inner:ty)),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(untagged)]
        pub enum $name {
            $(#[allow(missing_docs, reason = "a comment here would become a description in the schema")] $variant($inner)),*
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                struct Forms;

                impl<'de> serde::de::Visitor<'de> for Forms {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                        f.write_str($expected)
                    }

                    $(either!(@$form $name::$variant);)*
                }
                input.deserialize_any(Forms)
            }
        }
    };
    (@flag $variant:path) => { either!(@plain visit_bool, bool, $variant); };
    (@text $variant:path) => { either!(@plain visit_str, &str, $variant); };
    (@number $variant:path) => {
        either!(@plain visit_f64, f64, $variant);
        either!(@plain visit_i64, i64, $variant);
        either!(@plain visit_u64, u64, $variant);
    };
    (@list $variant:path) => { either!(@nested visit_seq, SeqAccess, SeqAccessDeserializer, $variant); };
    (@table $variant:path) => { either!(@nested visit_map, MapAccess, MapAccessDeserializer, $variant); };
    (@plain $method:ident, $value:ty, $variant:path) => {
        fn $method<E: serde::de::Error>(self, value: $value) -> Result<Self::Value, E> {
            serde::Deserialize::deserialize(serde::de::IntoDeserializer::into_deserializer(value)).map($variant)
        }
    };
    (@nested $method:ident, $access:ident, $deserializer:ident, $variant:path) => {
        fn $method<A: serde::de::$access<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
            serde::Deserialize::deserialize(serde::de::value::$deserializer::new(access)).map($variant)
        }
    };
}

pub(super) use either;

either! {
    /// One number for all three axes, or one for each.
    Scale, "a number or [x, y, z]", { number Even(Number), list ByAxis(Vector) }
}

impl Scale {
    /// The factor along each axis.
    pub fn get(&self) -> DVec3 {
        match *self {
            Self::Even(factor) => DVec3::splat(factor.0),
            Self::ByAxis(factors) => factors.into(),
        }
    }
}

either! {
    /// Rows of numbers, or the name of a text file with one row on each line.
    Rows, "a list of rows, or a file name", { text File(String), list Inline(Vec<Vec<Number>>) }
}
