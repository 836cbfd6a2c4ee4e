//! The camera.

use std::rc::Rc;

use glam::DVec3;
use raykiln_scene::Camera;

use super::named;
use crate::Parser;
use crate::language::Result;
use crate::model::Lens;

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
