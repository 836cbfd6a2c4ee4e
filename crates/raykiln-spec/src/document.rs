//! The root of a document, and every table except those of objects and textures.

use indexmap::IndexMap;

use crate::values::either;
use crate::*;

tables! {
    /// A raykiln scene.
    Document {
        /// The location of this schema, for editors. raykiln ignores it.
        #[serde(rename = "$schema")]
        pub _schema: Option<String>,
        /// The version of the format: 1.
        pub version: Option<Count>,
        /// Files that are read before this one.
        pub include: Option<Includes>,
        /// The camera. By default, it frames the objects.
        pub camera: Option<Camera>,
        /// The render settings.
        pub render: Option<Render>,
        /// The environment: sky, fog and ambient light.
        pub world: Option<World>,
        /// The lights. Without this key there are two default lights, placed relative to the camera.
        pub light: Option<Vec<Light>>,
        /// Materials by name.
        pub material: Option<IndexMap<String, Material>>,
        /// Named objects, which are drawn only where another object instances them with `use`.
        pub define: Option<IndexMap<String, Object>>,
        /// The objects to render.
        pub object: Option<Vec<Object>>,
    }

    /// The camera.
    Camera {
        /// The camera's position. By default, far enough away to see every object.
        pub from: Option<Vector>,
        /// The point at the center of the image. By default, the center of the objects.
        pub at: Option<Vector>,
        /// The up direction. [0, 1, 0] by default.
        pub up: Option<Vector>,
        /// The vertical field of view in degrees. 40 by default.
        pub fov: Option<Angle>,
        /// The height of the view at `at`, instead of `fov`.
        pub height: Option<Positive>,
        /// The projection. "perspective" by default.
        pub projection: Option<Projection>,
        /// The diameter of the lens. A value above 0 gives depth of field.
        pub aperture: Option<Length>,
        /// The focus distance. By default, the distance to `at`.
        pub focus: Option<Positive>,
        /// Three vectors that replace `at`, `up` and `fov`, for off-center and mirrored views: from the camera
        /// to the center of the frame, from that center to the right edge, and from that center to the top
        /// edge.
        pub frame: Option<Exactly<Vector, 3>>,
        /// How the frame fits the image. "height" by default.
        pub fit: Option<Fit>,
        /// The distance to the near clipping plane. 0 by default.
        pub near: Option<Length>,
        /// The distance to the far clipping plane.
        pub far: Option<Positive>,
        /// Keyframes, in order of frame.
        pub keys: Option<Vec<CameraKey>>,
    }

    /// The render settings.
    Render {
        /// The width and height in pixels. [800, 600] by default.
        pub size: Option<Exactly<Count, 2>>,
        /// The method of light transport. "whitted" by default.
        pub integrator: Option<Integrator>,
        /// Samples per pixel. By default, sampling is adaptive with up to 64, or 1024 for the path tracer.
        pub samples: Option<Count>,
        /// Whether extra samples go only to pixels with edges or noise. By default, false if `samples` is given.
        pub adaptive: Option<bool>,
        /// Instead of `samples`: sample the corners of each pixel, and subdivide up to this many times where
        /// they differ.
        pub oversample: Option<Count>,
        /// The maximum number of bounces after the camera ray. By default, a path ends only when its
        /// contribution is negligible.
        pub depth: Option<Count>,
        /// Whether surfaces cast shadows. True by default.
        pub shadows: Option<bool>,
        /// Whether the image has an alpha channel in which the sky is transparent. False by default.
        pub transparent: Option<bool>,
        /// The transfer function from linear RGB to bytes. "srgb" by default.
        pub encoding: Option<Encoding>,
        /// The power that linear RGB is raised to before `encoding`. 1 by default.
        pub gamma: Option<Positive>,
        /// The rules of light transport, mainly through glass. "full" by default.
        pub optics: Option<Optics>,
        /// How the surfaces that the camera sees are found. "trace" by default.
        pub engine: Option<Engine>,
        /// The random seed of sampled effects. 0 by default.
        pub seed: Option<Count>,
    }

    /// The environment: sky, fog and ambient light.
    World {
        /// The background: a color or a gradient.
        pub sky: Option<Sky>,
        /// The opacity of the sky in a transparent image. 0 by default.
        pub sky_opacity: Option<Fraction>,
        /// Environment maps: textures in front of the sky, the nearest last. Each is looked up on the unit sphere.
        pub dome: Option<Vec<TextureChoice>>,
        /// Fogs that fill the air.
        pub fog: Option<Vec<Fog>>,
        /// Ambient light. 0.2 by default.
        pub ambient: Option<Paint>,
        /// The range of ambient occlusion. 0 by default, which turns it off.
        pub occlusion: Option<Length>,
        /// The air's index of refraction. 1 by default.
        pub ior: Option<Index>,
    }

    /// A fog, which fades whatever is behind it.
    Fog {
        /// The color. White by default.
        pub color: Option<Paint>,
        /// The distance over which the transmittance falls to 1/e. 10 by default.
        pub distance: Option<Positive>,
        /// How much the transmitted light is tinted by `color`. 0 by default.
        pub filter: Option<Weight>,
        /// The minimum transmittance. 0 by default.
        pub transmit: Option<Weight>,
        /// Makes this a ground fog, whose density halves at this height above its `level`.
        pub thickness: Option<Positive>,
        /// Turbulence that thins the fog nearby. Here, its `amount` is a frequency.
        pub swirl: Option<raykiln_scene::Turbulence>,
        /// How much `swirl` thins the fog. 0.5 by default.
        pub thinning: Option<Weight>,
        /// The height below which a ground fog is at full density. 0 by default.
        pub level: Option<Number>,
        /// The up direction. By default, the camera's `up`.
        pub up: Option<Vector>,
    }

    /// A sky with a gradient of colors.
    Gradient {
        /// The color straight up.
        pub zenith: Option<Paint>,
        /// The color at the horizon.
        pub horizon: Option<Paint>,
        /// The color straight down. By default, the horizon's.
        pub ground: Option<Paint>,
        /// The up direction. By default, the camera's `up`.
        pub up: Option<Vector>,
    }

    /// A light. It has a `position`, or only a `direction` if it is distant like the sun.
    Light {
        /// The light's position.
        pub position: Option<Vector>,
        /// The direction in which a spot light shines, or a distant light if there is no `position`.
        pub direction: Option<Vector>,
        /// The point that a spot light is aimed at, instead of `direction`.
        pub at: Option<Vector>,
        /// The color. White by default.
        pub color: Option<Paint>,
        /// A factor of the color. 1 by default.
        pub intensity: Option<Weight>,
        /// Makes this a spherical area light of this radius, with soft shadows.
        pub radius: Option<Length>,
        /// Makes this a rectangular area light with these two sides, centered on `position`, with soft shadows.
        pub edges: Option<Exactly<Vector, 2>>,
        /// The angular radius of a distant light in degrees, for soft shadows.
        pub spread: Option<Length>,
        /// The angle from a spot light's axis to the edge of its cone, in degrees. 30 by default.
        pub angle: Option<Angle>,
        /// The fraction of `angle` over which a spot light fades. 0.25 by default.
        pub softness: Option<Fraction>,
        /// With [a, b, c], the light at distance d is divided by a + b d + c d², wherever that sum is above 1.
        pub falloff: Option<Exactly<Length, 3>>,
        /// The exponent of d in the last term of `falloff`. 2 by default.
        pub falloff_power: Option<Amount>,
        /// Scales a spot light by the cosine of the angle from its axis, to this power. 0 by default.
        pub tightness: Option<Weight>,
        /// Makes this a plane through `position` that emits parallel light along `direction`.
        pub parallel: Option<bool>,
        /// Whether this is a fill light, which gives no shadows and no highlights.
        pub fill: Option<bool>,
        /// Computes soft shadows without noise, with up to this many shadow rays from each hit.
        pub shadow_rays: Option<Count>,
        /// Keyframes, in order of frame.
        pub keys: Option<Vec<LightKey>>,
    }

    /// The appearance of a surface.
    Material {
        /// The base color. Light gray by default.
        pub color: Option<Paint>,
        /// A checker pattern of cubes that alternates `color` with a second color.
        pub checker: Option<Checker>,
        /// A texture that multiplies `color`, which is then white by default.
        pub texture: Option<TextureChoice>,
        /// A texture that multiplies `emission`, which is then white by default.
        pub glow: Option<TextureChoice>,
        /// A bump map or a normal map.
        pub bump: Option<TextureChoice>,
        /// An alpha mask. It removes the surface where an image is transparent, or where it is dark if it has
        /// no alpha.
        pub cutout: Option<TextureChoice>,
        /// The surface is removed where the alpha is below this. 0.5 by default, or 0.01 with `fade`.
        pub cutoff: Option<Amount>,
        /// Alpha blending: whether the remaining surface is only as opaque as its alpha. False by default.
        pub fade: Option<bool>,
        /// Back-face culling: whether rays pass through the surface from its inward side. False by default.
        pub one_sided: Option<bool>,
        /// The weight of diffuse light. By default, 1 minus `reflect` and `transmit`.
        pub diffuse: Option<Weight>,
        /// The weight of ambient light. By default, the same as `diffuse`.
        pub ambient: Option<Paint>,
        /// The exponent of the cosine in diffuse light. 1 by default.
        pub brilliance: Option<Weight>,
        /// The maximum that is subtracted from diffuse light at random, for a grainy look. 0 by default.
        pub speckle: Option<Weight>,
        /// The strength or color of highlights. 0.25 by default.
        pub specular: Option<Paint>,
        /// The exponent of highlights. A larger one gives a tighter highlight. 60 by default.
        pub shininess: Option<Amount>,
        /// The model of highlights. "phong" by default.
        pub highlight: Option<Highlight>,
        /// A second highlight, by Blinn's model: its strength relative to the first, and its exponent.
        pub gloss: Option<Exactly<Weight, 2>>,
        /// How much highlights are tinted by the base color. 0 by default.
        pub metallic: Option<Weight>,
        /// The strength or color of mirror reflection. 0 by default.
        pub reflect: Option<Paint>,
        /// How `reflect` varies with the angle of incidence and the base color.
        pub mirror: Option<Mirror>,
        /// The roughness of reflection: 0 is sharp, and 0.1 looks like brushed metal.
        pub fuzz: Option<Amount>,
        /// The strength or color of transmitted light. One number is tinted by `color`; a list is not. 0 by default.
        pub transmit: Option<Paint>,
        /// Transmits this multiple of the base color, including its textures. 0 by default.
        pub filter: Option<Weight>,
        /// If above 0, imitates caustics: shadows are brightened by the cosine of the light's angle of
        /// incidence, raised to this power.
        pub caustics: Option<Weight>,
        /// The index of refraction. 1.52 by default.
        pub ior: Option<Index>,
        /// The roughness of refraction: 0 is sharp, and 0.1 looks like frosted glass.
        pub frost: Option<Amount>,
        /// Whether reflection grows toward grazing angles. By default, true with `transmit`.
        pub fresnel: Option<bool>,
        /// Absorption: the color of white light after it travels `tint_distance` inside. White by default.
        pub tint: Option<Paint>,
        /// The distance over which light fades to `tint`. By default 1, or a power of ten that suits the size
        /// of the objects.
        pub tint_distance: Option<Positive>,
        /// Replaces exponential absorption. After d times `tint_distance`, the transmittance is tint + (1 -
        /// tint) / (1 + d^power).
        pub tint_power: Option<Weight>,
        /// Whether fog fills the solid. False by default.
        pub hollow: Option<bool>,
        /// The kinds of ray that pass through the surface as if it were not there.
        pub hidden: Option<Vec<RayKind>>,
        /// The name of an earlier material, which is layered under this one and shows through it.
        pub under: Option<String>,
        /// Emitted light, of any strength. It lights other surfaces only under the "path" integrator.
        pub emission: Option<Radiance>,
    }

    /// A reflection that varies from `reflect` at normal incidence to `edge` at grazing angles.
    Mirror {
        /// The color. White by default.
        pub edge: Option<Paint>,
        /// The exponent of one minus the cosine, which blends `reflect` into `edge`. By default, the Fresnel
        /// equations blend them.
        pub power: Option<Weight>,
        /// How much the reflection is tinted by the base color. 0 by default.
        pub metallic: Option<Weight>,
        /// Whether transmitted light loses the fraction that is reflected. False by default.
        pub conserve: Option<bool>,
    }

    /// A checker pattern of cubes, which moves with its object.
    Checker {
        /// The second color. Nearly black by default.
        pub color: Option<Paint>,
        /// The side of a cube. 1 by default.
        pub size: Option<Positive>,
    }
}

either! {
    /// One file, or several.
    Includes, "a file name, or a list of them", { text One(String), list Many(Vec<String>) }
}

either! {
    /// A color, or a gradient.
    Sky, "a color, or a table with `zenith` and `horizon`",
    { text Named(Paint), number Gray(Paint), list Channels(Paint), table Gradient(Gradient) }
}

/// The default vertical field of view, in degrees.
pub const FOV: f64 = 40.0;
