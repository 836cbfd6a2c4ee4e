//! The sun and the sky, by the analytic daylight model of Preetham, Shirley and Smits.
//!
//! The model's own sky is dark beside a sunlit surface, mauve at the horizon and green in haze. [`Sky::new`] corrects
//! these, so daylight is made for pictures and not for lighting studies.

use std::f32::consts::PI;

use glam::{DVec3, Mat3, Vec3, Vec4, vec3, vec4};

use super::map::{self, smoothstep};
use crate::{Color, Image};

/// The sun's illuminance outside the atmosphere, in the kilolux that match the sky's luminance. It is warm enough
/// that the sun and a clear sky add up to white.
const SOLAR_ILLUMINANCE: Color = vec3(141.0, 134.0, 102.0);

/// The wavelengths that stand for red, green and blue, in micrometers.
const WAVELENGTHS: Vec3 = vec3(0.61, 0.55, 0.465);

const GROUND_ALBEDO: f32 = 0.25;

/// The radiance of a white, diffuse surface that faces the sun, in its brightest channel.
const WHITE: f32 = 0.9;

const LUMINANCE: Color = vec3(0.2126, 0.7152, 0.0722);

const RGB_FROM_XYZ: Mat3 = Mat3::from_cols(
    vec3(3.2406, -0.9689, 0.0557),
    vec3(-1.5372, 1.8758, -0.2040),
    vec3(-0.4986, 0.0415, 1.0570),
);

/// The position of the sun, and the clarity of the air. The exposure adapts to them, as a camera's would.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    /// The sun's angle above the horizon, from 0 to 90 degrees.
    pub elevation: f64,
    /// The sun's angle from the front in degrees, counterclockwise as seen from above. With `None`, the sun is over
    /// the viewer's left shoulder.
    pub azimuth: Option<f64>,
    /// From 0 for very clear air to 1 for thick haze, which are turbidities of 2 and 6.
    pub haze: f32,
}

impl Default for Daylight {
    /// A clear afternoon.
    fn default() -> Self {
        Self { elevation: 40.0, azimuth: None, haze: 0.1 }
    }
}

impl Daylight {
    /// The sun's angular radius in degrees. It is about twice the disk's, to include the bright air around that.
    pub const SUN_SPREAD: f64 = 0.5;

    pub(super) const AZIMUTH_FROM_VIEWER: f64 = -55.0;

    /// Returns the map, and the direction toward the sun with its color. The sun's azimuth is 0.
    pub(super) fn generate(&self) -> (Image, (DVec3, Color)) {
        let elevation = self.elevation.clamp(0.0, 90.0);
        let haze = self.haze.clamp(0.0, 1.0);
        let sky = Sky::new(elevation as f32, haze);
        // A light's color is the radiance that it gives a white surface.
        let sun = transmittance(elevation as f32, turbidity(haze)) * SOLAR_ILLUMINANCE / PI;
        let on_ground = sun * sky.sun.y + map::shade(Vec3::Y, |direction| sky.radiance(direction));
        let ground = Color::splat(GROUND_ALBEDO * on_ground.dot(LUMINANCE));
        // Distant ground fades into the haze, so that the horizon is soft.
        let radiance = |direction: Vec3| match smoothstep(0.0, -0.12, direction.y) {
            1.0 => ground,
            nearness => sky.radiance(direction).lerp(ground, nearness),
        };
        let exposure = WHITE / (sun + map::shade(sky.sun, radiance)).max_element();
        let (y, z) = elevation.to_radians().sin_cos();
        (map::paint(|direction| radiance(direction) * exposure), (DVec3::new(0.0, y, z), sun * exposure))
    }
}

fn turbidity(haze: f32) -> f32 {
    2.0 + 4.0 * haze
}

/// The fraction of sunlight that molecules and aerosols do not scatter away.
fn transmittance(elevation: f32, turbidity: f32) -> Color {
    let air_mass = (elevation.to_radians().sin() + 0.15 * (elevation + 3.885).powf(-1.253)).recip();
    let rayleigh = 0.008735 * WAVELENGTHS.powf(-4.08);
    let aerosols = (0.04608 * turbidity - 0.04586) * WAVELENGTHS.powf(-1.3);
    (-air_mass * (rayleigh + aerosols)).exp()
}

/// The sky's luminance Y and its chromaticities x and y, which each follow Perez's formula.
struct Sky {
    sun: Vec3,
    /// The formula's five coefficients, for Y, x and y.
    coefficients: [Vec3; 5],
    /// The factors that give the zenith its value.
    scale: Vec3,
    /// The horizon shows the model's color at the elevation with this sine.
    horizon: f32,
    /// The blend toward gray.
    grayness: f32,
}

impl Sky {
    fn new(elevation: f32, haze: f32) -> Self {
        let turbidity = turbidity(haze);
        let coefficients = [
            (vec3(0.1787, -0.0193, -0.0167), vec3(-1.4630, -0.2592, -0.2608)),
            (vec3(-0.3554, -0.0665, -0.0950), vec3(0.4275, 0.0008, 0.0092)),
            (vec3(-0.0227, -0.0004, -0.0079), vec3(5.3251, 0.2125, 0.2102)),
            (vec3(0.1206, -0.0641, -0.0441), vec3(-2.5771, -0.8989, -1.6537)),
            (vec3(-0.0670, -0.0033, -0.0109), vec3(0.3703, 0.0452, 0.0529)),
        ]
        .map(|(slope, offset)| slope * turbidity + offset);

        let from_zenith = (90.0 - elevation).to_radians();
        let chi = (4.0 / 9.0 - turbidity / 120.0) * (PI - 2.0 * from_zenith);
        let luminance = (4.0453 * turbidity - 4.9710) * chi.tan() - 0.2155 * turbidity + 2.4192;
        let powers = vec4(from_zenith.powi(3), from_zenith.powi(2), from_zenith, 1.0);
        let fit = |[a, b, c]: [Vec4; 3]| ((a * turbidity + b) * turbidity + c).dot(powers);
        let x = fit([
            vec4(0.00166, -0.00375, 0.00209, 0.0),
            vec4(-0.02903, 0.06377, -0.03202, 0.00394),
            vec4(0.11693, -0.21196, 0.06052, 0.25886),
        ]);
        let y = fit([
            vec4(0.00275, -0.00610, 0.00317, 0.0),
            vec4(-0.04214, 0.08970, -0.04153, 0.00516),
            vec4(0.15346, -0.26756, 0.06670, 0.26688),
        ]);
        // A sunset keeps its own brightness and the colors of its horizon.
        let daytime = smoothstep(0.0, 20.0, elevation);
        let unscaled = Self {
            sun: map::direction(elevation, 0.0),
            coefficients,
            scale: Vec3::ONE,
            horizon: 0.01 + 0.11 * daytime,
            grayness: 0.7 * haze,
        };
        Self { scale: vec3(luminance * (1.0 + daytime), x, y) / unscaled.perez(Vec3::Y), ..unscaled }
    }

    fn perez(&self, direction: Vec3) -> Vec3 {
        let [a, b, c, d, e] = self.coefficients;
        let cosine = direction.dot(self.sun).clamp(-1.0, 1.0);
        let height = self.horizon + (1.0 - self.horizon) * direction.y.max(0.0);
        let gradation = 1.0 + a * (b / height).exp();
        self.scale * gradation * (1.0 + c * (d * cosine.acos()).exp() + e * cosine * cosine)
    }

    /// Linear RGB, in kilocandelas per square meter. Below the horizon, the horizon's color continues.
    fn radiance(&self, direction: Vec3) -> Color {
        let [luminance, x, y] = self.perez(direction).to_array();
        let color = (RGB_FROM_XYZ * vec3(x, y, 1.0 - x - y) / y).max(Color::ZERO);
        color.lerp(Color::ONE, self.grayness) * luminance
    }
}
