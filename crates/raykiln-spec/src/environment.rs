//! The environment that lights a scene.

use crate::values::either;
use crate::{Amount, Fraction, Number, Vector, tables};

tables! {
    /// Surroundings that light the scene and are its background.
    Environment {
        /// "studio", "daylight", or the file of an equirectangular map.
        pub source: String,
        /// A turn about the up direction in degrees, counterclockwise as seen from above. 0 by default.
        pub rotation: Option<Number>,
        /// A factor of all its light. 1 by default.
        pub intensity: Option<Amount>,
        /// The up direction. By default, the camera's `up`.
        pub up: Option<Vector>,
        /// For daylight: the sun's angle above the horizon, from 0 to 90 degrees. 40 by default.
        pub elevation: Option<Number>,
        /// For daylight: the sun's angle in degrees from the front (+z, or -y if z is up) toward +x. By default, the
        /// sun is over the viewer's left shoulder.
        pub azimuth: Option<Number>,
        /// For daylight: the direction toward the sun, instead of `elevation` and `azimuth`.
        pub sun: Option<Vector>,
        /// For daylight: 0 is very clear air, and 1 is thick haze. 0.1 by default.
        pub haze: Option<Fraction>,
    }
}

either! {
    /// "studio", "daylight", an image file, or a table of keys.
    EnvironmentChoice, "\"studio\", \"daylight\", an image file, or a table of keys",
    { text Named(String), table Given(Environment) }
}
