//! Light sources.

use glam::{DAffine3, DMat3, DVec3, dvec3};

use crate::{Camera, Color};

/// A light source. An area light acts as the mean of point lights over its shape, and so casts soft
/// shadows. Lights are not visible to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Its position and shape.
    pub emitter: Emitter,
    /// Its color and strength.
    pub color: Color,
    /// How it dims with distance. A distant light does not.
    pub falloff: Falloff,
    /// The cone of a spot light.
    pub spot: Option<Spot>,
    /// How its shadows are found.
    pub shadow: Shadow,
}

/// How a light's shadows are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// Each sample of a pixel sees one point of the light.
    Sampled,
    /// Each hit is lit from the light's center, scaled by the visibility of this many points of the light.
    /// If a pixel has 16 samples or more, they divide those points among them.
    Probed(u16),
    /// A fill light, which casts no shadows and makes no highlights.
    Fill,
}

impl Light {
    /// A light that shines in all directions and does not dim with distance.
    pub fn new(emitter: Emitter, color: Color) -> Self {
        Self { emitter, color, falloff: Falloff::NONE, spot: None, shadow: Shadow::Sampled }
    }

    /// A warm key light over the viewer's left shoulder, and a faint, cool fill light from the camera. They suit dim
    /// ambient light.
    pub fn key_and_fill(camera: &Camera) -> Vec<Self> {
        vec![
            Self::beside(camera, dvec3(0.75, -0.8, 0.7), 5.0, Color::new(0.95, 0.9, 0.82)),
            Self::beside(camera, dvec3(-0.12, 0.0, 1.0), 0.0, Color::new(0.13, 0.15, 0.18)),
        ]
    }

    /// The lights of [`World::studio`](crate::World::studio): a large, white key light above the viewer's left shoulder,
    /// and a fill light from the right.
    pub fn studio(camera: &Camera) -> Vec<Self> {
        let fill = Self::beside(camera, dvec3(-0.6, 0.1, 1.0), 0.0, Color::splat(0.16));
        vec![
            Self::beside(camera, dvec3(0.5, -0.8, 0.62), 16.0, Color::splat(0.66)),
            Self { shadow: Shadow::Fill, ..fill },
        ]
    }

    /// A distant light whose `direction` is given along the camera's right, up and forward axes.
    fn beside(camera: &Camera, direction: DVec3, spread: f64, color: Color) -> Self {
        let axes =
            DMat3::from_cols(camera.right.normalize(), camera.up.normalize(), camera.forward.normalize());
        Self::new(Emitter::Distant { direction: axes * direction, spread }, color)
    }

    /// The same light after a rigid transform.
    #[must_use]
    pub fn moved(self, motion: DAffine3) -> Self {
        let (point, turn) = (|it| motion.transform_point3(it), |it| motion.transform_vector3(it));
        let emitter = match self.emitter {
            Emitter::Sphere { center, radius } => Emitter::Sphere { center: point(center), radius },
            Emitter::Rectangle { center, edges } => {
                Emitter::Rectangle { center: point(center), edges: edges.map(turn) }
            }
            Emitter::Parallel { position, direction } => {
                Emitter::Parallel { position: point(position), direction: turn(direction) }
            }
            Emitter::Distant { direction, spread } => Emitter::Distant { direction: turn(direction), spread },
        };
        Self { emitter, spot: self.spot.map(|spot| Spot { direction: turn(spot.direction), ..spot }), ..self }
    }

    /// A point light, which shines in all directions and does not dim with distance.
    pub fn point(position: DVec3, color: Color) -> Self {
        Self::new(Emitter::Sphere { center: position, radius: 0.0 }, color)
    }
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emitter {
    /// A sphere or a point.
    Sphere {
        /// Its center.
        center: DVec3,
        /// Its radius: 0 for a point.
        radius: f64,
    },
    /// A rectangle, or any parallelogram, that shines from both sides.
    Rectangle {
        /// Its center.
        center: DVec3,
        /// Its two full edges.
        edges: [DVec3; 2],
    },
    /// A plane that emits parallel light. Objects behind the plane are lit too, and cast no shadows.
    Parallel {
        /// A point of the plane.
        position: DVec3,
        /// The direction in which its light travels.
        direction: DVec3,
    },
    /// A directional light: a disk that is infinitely far away, like the sun.
    Distant {
        /// The direction in which its light travels.
        direction: DVec3,
        /// Its angular radius in degrees: 0 for sharp shadows.
        spread: f64,
    },
}

/// A cone of light that fades smoothly between two angles from its axis, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The axis.
    pub direction: DVec3,
    /// Full light within this angle.
    pub inner: f64,
    /// No light beyond this one.
    pub outer: f64,
    /// The light is also scaled by the cosine of the angle, to this power.
    pub tightness: f32,
}

/// At distance `d`, a light is scaled by `min(1, 1 / (constant + linear * d + quadratic * d^power))`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    /// The term that does not depend on distance.
    pub constant: f64,
    /// The weight of the distance.
    pub linear: f64,
    /// The weight of the squared distance.
    pub quadratic: f64,
    /// The exponent of the quadratic term, which is usually 2.
    pub power: f32,
}

impl Falloff {
    /// Equally bright at any distance.
    pub const NONE: Self = Self { constant: 1.0, linear: 0.0, quadratic: 0.0, power: 2.0 };
}
