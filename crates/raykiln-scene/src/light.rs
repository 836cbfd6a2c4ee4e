//! Light sources.

use glam::{DAffine3, DMat3, DVec3, dvec3};

use crate::{Camera, Color};

/// A source of light. One with a size is the mean of point lights spread over it, and so casts soft
/// shadows. Lights themselves are not seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is, and its shape.
    pub emitter: Emitter,
    /// Its colour and strength.
    pub color: Color,
    /// How it dims with distance. A distant light does not.
    pub falloff: Falloff,
    /// The cone that it is kept to.
    pub spot: Option<Spot>,
    /// How its shadows are found.
    pub shadow: Shadow,
}

/// How a light's shadows are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// Each sample of a pixel sees one point of the light.
    Sampled,
    /// Each hit is lit as from the light's centre, by the share that it sees of this many points of the light.
    /// Where a pixel has sixteen samples or more, they share the work of measuring that.
    Probed(u16),
    /// It fills in: it casts no shadows and makes no highlights.
    Fill,
}

impl Light {
    /// A light that shines every way and does not dim with distance.
    pub fn new(emitter: Emitter, color: Color) -> Self {
        Self { emitter, color, falloff: Falloff::NONE, spot: None, shadow: Shadow::Sampled }
    }

    /// A warm, soft key light over the viewer's left shoulder, and a faint cool one from the view.
    pub fn studio(camera: &Camera) -> Vec<Self> {
        let axes =
            DMat3::from_cols(camera.right.normalize(), camera.up.normalize(), camera.forward.normalize());
        let sun = |direction, spread, color| {
            Self::new(Emitter::Distant { direction: axes * direction, spread }, color)
        };
        vec![
            sun(dvec3(0.75, -0.8, 0.7), 5.0, Color::new(0.95, 0.9, 0.82)),
            sun(dvec3(-0.12, 0.0, 1.0), 0.0, Color::new(0.13, 0.15, 0.18)),
        ]
    }

    /// The same light, moved and turned.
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

    /// A light of no size, which shines every way and does not dim with distance.
    pub fn point(position: DVec3, color: Color) -> Self {
        Self::new(Emitter::Sphere { center: position, radius: 0.0 }, color)
    }
}

/// Where light comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Emitter {
    /// A ball, or a point.
    Sphere {
        /// Its centre.
        center: DVec3,
        /// Its radius: 0 for a point.
        radius: f64,
    },
    /// A rectangle, or any parallelogram, that shines from both sides.
    Rectangle {
        /// Its centre.
        center: DVec3,
        /// Its two whole sides.
        edges: [DVec3; 2],
    },
    /// A plane whose light all goes one way. What lies behind it is lit too, and casts no shadow.
    Parallel {
        /// A point of the plane.
        position: DVec3,
        /// The way that its light travels.
        direction: DVec3,
    },
    /// A disc infinitely far away, like the sun.
    Distant {
        /// The way that its light travels.
        direction: DVec3,
        /// The angle from its middle to its rim, in degrees: 0 for sharp shadows.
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
    /// 2, or another power in place of that square.
    pub power: f32,
}

impl Falloff {
    /// Equally bright at any distance.
    pub const NONE: Self = Self { constant: 1.0, linear: 0.0, quadratic: 0.0, power: 2.0 };
}
