//! The root of a document, and every table except those of objects, materials, textures and environments.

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
        /// The lights. Without this key or `world.environment` there are two default lights, placed relative to the
        /// camera.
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
        /// The side from which the objects are seen, instead of `from`. The camera frames them tightly.
        pub view: Option<View>,
        /// The up direction. "y" by default.
        pub up: Option<Direction>,
        /// The magnification of the view. 1 by default.
        pub zoom: Option<Positive>,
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
        /// The method of light transport. "whitted" by default, or "path" with `world.environment`.
        pub integrator: Option<Integrator>,
        /// Samples per pixel. By default, sampling is adaptive with up to 64, or 1024 for the path tracer.
        pub samples: Option<Count>,
        /// Whether extra samples go only to pixels with edges or noise. By default, false if `samples` is given.
        pub adaptive: Option<bool>,
        /// The noise at which the path tracer's adaptive sampling stops, where 1 is the difference between black and
        /// white. 0.005 by default.
        pub noise: Option<Fraction>,
        /// Whether the path tracer's remaining noise is filtered out. False by default.
        pub denoise: Option<bool>,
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
        /// Lines along silhouettes and creases. None by default.
        pub outline: Option<OutlineChoice>,
        /// The exposure in stops: each one doubles the light. 0 by default.
        pub exposure: Option<Weight>,
        /// The tone map of every format but EXR. "none" by default.
        pub tone_map: Option<ToneMap>,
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
        /// Surroundings that light the scene, in place of `sky` and the default lights. The integrator is then "path"
        /// by default.
        pub environment: Option<EnvironmentChoice>,
        /// A color that the camera sees in place of the sky or the environment, which still light the scene.
        pub background: Option<Paint>,
        /// A floor at the base of the objects. None by default.
        pub floor: Option<FloorChoice>,
        /// Fades distant surfaces into the background. Off by default.
        pub depth_cue: Option<DepthCue>,
        /// What rays see when they hit nothing: a color or a gradient.
        pub sky: Option<Sky>,
        /// The opacity of the sky in a transparent image. 0 by default.
        pub sky_opacity: Option<Fraction>,
        /// Environment maps: textures in front of the sky, the nearest last. Each is looked up on the unit sphere.
        pub dome: Option<Vec<TextureChoice>>,
        /// Fogs that fill the air.
        pub fog: Option<Vec<Fog>>,
        /// Ambient light. 0.2 by default, or the mean radiance of `environment`.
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
