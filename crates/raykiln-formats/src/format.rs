//! The formats that can be read.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

/// A format of scenes or of models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// raykiln's own format, in TOML or JSON.
    Native,
    /// The ray tracer of Graphics Gems IV.
    Gems,
    /// The CS510 lab's `.view` and `.scene` pair.
    Cs510,
    /// Keller's Phong shader.
    Keller,
    /// The Neutral File Format.
    Nff,
    /// POV-Ray's scene language.
    Pov,
    /// Wavefront OBJ, with MTL.
    Obj,
    /// STL, text or binary.
    Stl,
    /// The Stanford polygon format.
    Ply,
    /// glTF 2.0 or GLB.
    Gltf,
    /// A point cloud or a list of atoms, in text.
    Xyz,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Native,
        Self::Gems,
        Self::Cs510,
        Self::Keller,
        Self::Nff,
        Self::Pov,
        Self::Obj,
        Self::Stl,
        Self::Ply,
        Self::Gltf,
        Self::Xyz,
    ];

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Gems => "gems",
            Self::Cs510 => "cs510",
            Self::Keller => "keller",
            Self::Nff => "nff",
            Self::Pov => "pov",
            Self::Obj => "obj",
            Self::Stl => "stl",
            Self::Ply => "ply",
            Self::Gltf => "gltf",
            Self::Xyz => "xyz",
        }
    }

    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Obj | Self::Stl | Self::Ply | Self::Gltf | Self::Xyz)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A path's extension in lower case. Empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase()
}
