//! The record of one pixel: its samples, their rays, and what each added.

use std::path::PathBuf;

use glam::{DVec3, Vec2, Vec3};
use raykiln_scene::Color;
use serde::Serialize;

/// All that went into one pixel.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// Its column and row, from 0 at the top left.
    pub pixel: [u32; 2],
    /// Its light, as the render found it: before any gamma, and multiplied by any alpha.
    pub light: Color,
    /// Its channels in a picture of bytes.
    pub bytes: Vec<u8>,
    /// The weighted sum of its samples' terms.
    pub terms: Terms,
    /// Its samples.
    pub samples: Vec<Sample>,
}

/// One eye ray of a pixel.
#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    /// Where it passes through the picture, in pixels.
    pub at: Vec2,
    /// Its share in the pixel.
    pub weight: f32,
    /// The ray.
    pub ray: Ray,
}

/// A ray, and all that it spawned.
#[derive(Clone, Debug, Serialize)]
pub struct Ray {
    /// Where it comes from.
    pub kind: RayKind,
    /// Its unit direction.
    pub direction: Vec3,
    /// What its light is worth in its sample.
    pub weight: Color,
    /// Whether it was too faint or too deep to follow.
    pub is_cut_off: bool,
    /// What it adds to its sample, with `weight` applied.
    pub terms: Terms,
    /// What it hit: nothing, a surface, or several coats of one.
    pub hits: Vec<Hit>,
    /// The rays that went on from there.
    pub children: Vec<Ray>,
}

/// Where a ray comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RayKind {
    /// The camera.
    Eye,
    /// A mirror.
    Reflected,
    /// The other side of a clear surface.
    Refracted,
}

/// A surface that a ray met.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The object's number and the item's within it, each from 1, as in [`Pass::Id`](raykiln_scene::Pass::Id).
    pub object: [usize; 2],
    /// The file that the object was read from.
    pub file: Option<PathBuf>,
    /// The line there.
    pub line: Option<u32>,
    /// The point.
    pub point: DVec3,
    /// The unit normal that it was shaded with, on the side of the ray.
    pub normal: Vec3,
    /// Whether the ray met the outward side.
    pub is_entering: bool,
    /// The body colour there.
    pub color: Color,
    /// What it sees of each light, in the scene's order.
    pub lights: Vec<Visibility>,
}

/// What a surface sees of a light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// It faces away.
    Behind,
    /// It is outside the light's cone.
    OutsideCone,
    /// Something is in the way.
    Blocked,
    /// This share of the light arrives: less than all through glass, or at the edge of a soft shadow.
    Seen(Color),
}

/// The parts of some light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Terms {
    /// From the light that is all around.
    pub ambient: Color,
    /// From lights, scattered.
    pub diffuse: Color,
    /// From lights, as highlights.
    pub specular: Color,
    /// The surface's own.
    pub emission: Color,
    /// From mirrored rays.
    pub reflected: Color,
    /// From refracted rays.
    pub refracted: Color,
    /// From the sky and from fog.
    pub air: Color,
}

impl Terms {
    /// Each term with its name.
    pub fn named(&self) -> [(&'static str, Color); 7] {
        let Self { ambient, diffuse, specular, emission, reflected, refracted, air } = *self;
        [
            ("ambient", ambient),
            ("diffuse", diffuse),
            ("specular", specular),
            ("emission", emission),
            ("reflected", reflected),
            ("refracted", refracted),
            ("air", air),
        ]
    }

    /// The whole light.
    pub fn sum(&self) -> Color {
        self.named().iter().map(|term| term.1).sum()
    }

    pub(crate) fn plus(self, other: &Self, weight: f32) -> Self {
        let (own, more) = (self.named(), other.named());
        let [ambient, diffuse, specular, emission, reflected, refracted, air] =
            std::array::from_fn(|at| own[at].1 + more[at].1 * weight);
        Self { ambient, diffuse, specular, emission, reflected, refracted, air }
    }
}
