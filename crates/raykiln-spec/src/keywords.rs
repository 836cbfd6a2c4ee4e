//! The keywords that some keys take.

use raykiln_scene::Transport;

/// Declares sets of keywords. A set marked `= scene` converts to and from the scene's enum of the same name.
macro_rules! words {
    ($($(#[$doc:meta])* $name:ident $(= $scene:ident)? { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[allow(missing_docs, reason = "a comment on a word would change the form of the schema")]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($variant),* }

        words!(@mirror $($scene)? $name { $($variant),* });
    )*};
    (@mirror $name:ident { $($variant:ident),* }) => {};
    (@mirror scene $name:ident { $($variant:ident),* }) => {
        impl From<$name> for raykiln_scene::$name {
            fn from(word: $name) -> Self {
                match word { $($name::$variant => Self::$variant),* }
            }
        }

        impl From<raykiln_scene::$name> for $name {
            fn from(value: raykiln_scene::$name) -> Self {
                match value { $(raykiln_scene::$name::$variant => Self::$variant),* }
            }
        }
    };
}

words! {
    /// Whether camera rays diverge from a point or are parallel.
    Projection = scene { Perspective, Orthographic }
    /// How the camera's frame fits the image. "height" keeps pixels square. "stretch" shows the whole `frame`
    /// at the scene's own aspect ratio. "pixel-centers" puts the centers of the outer pixels on the frame's
    /// edges at any size.
    Fit { Height, Stretch, PixelCenters }
    /// A side from which the camera looks. "iso" is halfway between the front and the right, and above them.
    ViewName { Front, Back, Left, Right, Top, Bottom, Iso }
    /// A transfer function: the sRGB curve, or linear.
    Encoding = scene { Srgb, Linear }
    /// The rules of light transport. "classic" has no nested glass, no absorption and no tinted shadows, and
    /// counts a surface that does not refract as a bounce. Both "classic" and "tinted" give faceted
    /// self-shadows on smooth meshes, and black at the depth limit.
    Optics { Full, Tinted, Classic }
    /// A kind of ray: camera rays that have not been reflected, reflected rays, or shadow rays.
    RayKind { Eye, Mirrors, Lights }
    /// Ray tracing, or rasterization with a z-buffer.
    Engine = scene { Trace, Raster }
    /// Whitted ray tracing, or path tracing.
    Integrator = scene { Whitted, Path }
    /// A tone map: clipping, or Khronos PBR Neutral.
    ToneMap = scene { None, Neutral }
    /// The specular highlight model.
    Highlight = scene { Phong, Blinn }
    /// A side of a solid.
    Side { Inside, Outside }
    /// A side of an isosurface's level.
    LevelSide { Above, Below }
    /// The horizontal alignment of text.
    Align { Left, Center, Right }
    /// The vertical alignment of text: the top of the first line's capitals, the last baseline, or halfway between.
    VerticalAlign { Top, Middle, Bottom }
    /// A procedural solid pattern.
    Grain = scene { Wood, Marble, Noise }
    /// How an image is mapped onto a shape.
    Mapping = scene { Auto, Planar, Box, Spherical, Cylindrical, Uv, SecondUv }
    /// Whether an image is stretched to cover the object once, or is tiled at its own size.
    TextureFit { Stretch, Tile }
    /// The wrap mode beyond an image's edges.
    Wrap = scene { Tile, Mirror, Clamp }
    /// Whether a bump is a height map, a normal map, or a vector that is added to the normal.
    BumpKind = scene { Height, Normal, Offset }
}

impl Optics {
    /// The rules that this keyword names.
    pub fn transport(self) -> Transport {
        match self {
            Self::Full => Transport::FULL,
            Self::Tinted => Transport::TINTED,
            Self::Classic => Transport::CLASSIC,
        }
    }

    /// The keyword that names these rules, if there is one.
    pub fn of(transport: Transport) -> Option<Self> {
        [Self::Full, Self::Tinted, Self::Classic].into_iter().find(|optics| optics.transport() == transport)
    }
}
