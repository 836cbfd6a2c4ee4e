//! The keys of the native scene format. Their comments are also the descriptions in the JSON Schema.
//!
//! The derived serializers and deserializers, including those of glTF, are a great deal of code. They are
//! instantiated only in this crate, so that they can be optimized for size and are not recompiled when a reader
//! changes.

mod color;
mod document;
mod environment;
mod figure;
pub mod gltf;
mod keyframes;
mod keywords;
mod material;
mod object;
mod recipe;
mod serialization;
mod stage;
mod suggest;
mod texture;
mod values;

pub use color::{BaseColor, Channels, CssColor, Paint, Radiance, ScreenColor};
pub use document::*;
pub use environment::*;
pub use figure::*;
pub use keyframes::*;
pub use keywords::*;
pub use material::*;
pub use object::*;
pub use recipe::*;
pub use serialization::*;
pub use stage::*;
pub use suggest::did_you_mean;
pub use texture::*;
pub use values::*;

/// Declares tables that reject unknown keys.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, expecting = "a table of keys")]
        pub struct $name { $($fields)* }
    )*};
}

use tables;

/// The JSON Schema of the native format. Editors use it to check and complete both TOML and JSON.
pub fn schema() -> String {
    include_str!("../schema.json").trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The schema is derived only in this test, so that ordinary builds do not compile `schemars`.
    #[test]
    fn the_stored_schema_is_up_to_date() {
        // Draft 7 is the latest that the common TOML and JSON language servers all follow.
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        let derived = format!("{:#}", generator.into_root_schema_for::<Document>().as_value());
        if std::env::var_os("RAYKILN_UPDATE_SCHEMA").is_some() {
            return std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/schema.json"), derived + "\n")
                .unwrap();
        }
        assert!(derived == schema(), "run `RAYKILN_UPDATE_SCHEMA=1 cargo test -p raykiln-spec`");
    }
}
