//! Objects: the hierarchy above shapes, with its materials, clips, transforms and instances.

mod fuse;
mod opacity;
mod read;
mod regroup;
mod write;

pub use self::read::ObjectReader;
pub use self::write::ObjectWriter;
