//! Reads and writes scenes and images. This crate does not render.

mod access;
mod blocks;
mod classic;
mod compare;
mod detect;
mod diagnostic;
mod encode;
mod format;
mod frame;
mod input;
mod journal;
mod load;
mod model;
mod movie;
mod native;
mod npy;
mod openexr;
mod output;
mod parse_error;
mod part;
mod text;
mod tokens;

pub use compare::Comparison;
pub use diagnostic::{Diagnostic, Severity};
pub use encode::{ImageFormat, Metadata};
pub use format::Format;
pub use frame::Frame;
pub use input::load_picture;
pub use journal::{Array, Numbers};
pub use load::{CameraLights, LoadOptions, Loaded};
pub use model::spacing::point_radius;
pub use movie::MovieFormat;
pub use native::{
    Animation, AutoCamera, Labels, NativeFiles, Notation, PlacedCamera, Pose, Stage, camera_document,
    camera_table, save_scene,
};
pub use output::{Output, Staged, Writer, save, save_new};
pub use part::{Label, merge};
pub use raykiln_spec::schema;

/// The interface for readers in other crates.
pub mod reading {
    pub use raykiln_decode::Layer;
    pub use raykiln_spec::did_you_mean;

    pub use crate::access::{Access, FOLDERS};
    pub use crate::input::Bytes;
    pub use crate::journal::Journal;
    pub use crate::load::load;
    pub use crate::text::Text;
}
