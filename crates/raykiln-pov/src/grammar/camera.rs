//! The camera.

use std::rc::Rc;

use glam::{DAffine3, DVec3};
use raykiln_scene::{Camera, Framing, Projection, Size};

use super::named;
use crate::Parser;
use crate::language::Result;

/// A camera as it is written. Its items go in any order.
#[derive(Clone, Default)]
pub struct Lens {
    is_orthographic: bool,
    location: DVec3,
    direction: Option<DVec3>,
    right: Option<DVec3>,
    up: Option<DVec3>,
    sky: Option<DVec3>,
    look_at: Option<DVec3>,
    angle: Option<f64>,
    aperture: f64,
    focal_point: DVec3,
    pub blur_samples: u32,
    transform: DAffine3,
}

impl Parser<'_> {
    pub fn camera(&mut self) -> Result<Lens> {
        self.expect('{')?;
        let mut lens = named!(self, Camera).map(Rc::unwrap_or_clone).unwrap_or_default();
        self.items("an item of a camera", |parser| parser.camera_item(&mut lens))?;
        if lens.look_at.is_some_and(|at| {
            at != lens.location && !Camera::is_usable_up(at - lens.location, lens.sky.unwrap_or(DVec3::Y))
        }) {
            self.warn("the camera's `sky` lies along its view, so `right` decides which way is up");
        }
        lens.camera(self.options.size).validate().map_err(|invalid| self.error(invalid))?;
        Ok(lens)
    }

    fn camera_item(&mut self, lens: &mut Lens) -> Result<bool> {
        if let Some(transform) = self.transform()? {
            lens.transform = transform * lens.transform;
            return Ok(true);
        }
        match self.take_word()? {
            word @ ("perspective" | "orthographic") => lens.is_orthographic = word == "orthographic",
            "location" => lens.location = self.vector()?,
            "direction" => lens.direction = Some(self.vector()?),
            "right" => lens.right = Some(self.vector()?),
            "up" => lens.up = Some(self.vector()?),
            "sky" => lens.sky = Some(self.vector()?),
            "look_at" => lens.look_at = Some(self.vector()?),
            "angle" => {
                lens.angle = Some(if self.starts_terms()? { self.float()? } else { 0.0 });
                if lens.angle.is_some_and(|angle| !(0.0..180.0).contains(&angle)) {
                    return Err(self.error("an angle of view must be above 0 and below 180 degrees"));
                }
            }
            "aperture" => lens.aperture = self.float()?,
            "focal_point" => lens.focal_point = self.vector()?,
            "blur_samples" => {
                lens.blur_samples = self.float()? as u32;
                if self.eat(',')? {
                    lens.blur_samples = self.weight_or(lens.blur_samples as f32)? as u32;
                }
            }
            "confidence" | "variance" => _ = self.float()?,
            word @ ("cylinder" | "spherical") => return Err(self.lacks(format_args!("the `{word}` camera"))),
            "normal" => return Err(self.lacks("`normal` in a camera")),
            _ => return self.not_mine(),
        }
        Ok(true)
    }
}

impl Lens {
    /// Its frame fills a picture of this size, whatever that does to the pixels.
    pub fn camera(&self, size: Size) -> Camera {
        let (mut right, mut up) = (self.right.unwrap_or(DVec3::X * 1.33), self.up.unwrap_or(DVec3::Y));
        let mut forward = self.direction.unwrap_or(DVec3::Z);
        if let Some(angle) = self.angle.filter(|&angle| angle > 0.0) {
            forward = forward.normalize_or_zero() * right.length() / (2.0 * (angle.to_radians() / 2.0).tan());
        }
        if self.is_orthographic && (self.angle.is_some() || self.right.or(self.up).is_none()) {
            // It shows as much at `look_at` as a perspective camera would.
            let distance = self
                .look_at
                .map_or(self.direction.map_or(1.0, DVec3::length), |at| at.distance(self.location));
            (right, up) = (right * distance / forward.length(), up * distance / forward.length());
        }
        if let Some(at) = self.look_at {
            let handedness = if up.cross(forward).dot(right) > 0.0 { -1.0 } else { 1.0 };
            let (view, sky) = (at - self.location, self.sky.unwrap_or(DVec3::Y));
            // Looking along the sky, it keeps its right.
            let [across, upward] =
                Camera::axes(view, if Camera::is_usable_up(view, sky) { sky } else { view.cross(right) });
            (right, up) = (across * (handedness * right.length()), upward * up.length());
            forward = (at - self.location).normalize_or_zero() * forward.length();
        }
        let is_blurred = self.aperture > 0.0 && self.blur_samples > 0 && self.focal_point != self.location;
        let focus =
            if is_blurred { self.focal_point.distance(self.location) / forward.length() } else { 1.0 };
        let reach = if self.is_orthographic { 0.5 } else { 0.5 * focus };
        let [forward, right, up] =
            [forward * focus, right * reach, up * reach].map(|it| self.transform.transform_vector3(it));
        Camera {
            framing: Framing::Stretched(size),
            projection: if self.is_orthographic { Projection::Orthographic } else { Projection::Perspective },
            lens_radius: if is_blurred { self.aperture / 4.0 } else { 0.0 },
            ..Camera::new(self.transform.transform_point3(self.location), forward, right, up)
        }
    }
}
