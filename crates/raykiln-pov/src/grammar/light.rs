//! Light sources.

use glam::DVec3;
use raykiln_scene::Color;

use super::named;
use crate::Parser;
use crate::language::Result;
use crate::model::{Form, Item, Lamp};

impl Parser<'_> {
    pub(super) fn light_source(&mut self) -> Result<Item> {
        let mut lamp = match named!(self, Object) {
            Some(item) => match &item.body.form {
                Form::Lamp(lamp) => lamp.transformed(item.transform),
                _ => return Err(self.error("this is no light source")),
            },
            None => {
                let position = self.vector()?;
                self.comma()?;
                Lamp::new(position, self.color()?.rgb())
            }
        };
        self.items("an item of a light source", |parser| parser.light_item(&mut lamp))?;
        if lamp.is_parallel && (lamp.is_spot || lamp.area.is_some()) {
            return Err(self.lacks("`parallel` together with `spotlight` or `area_light`"));
        }
        if (lamp.is_parallel || lamp.is_spot) && lamp.point_at == lamp.position {
            return Err(self.error("this light points at the place where it stands"));
        }
        Ok(self.new_item(Form::Lamp(Box::new(lamp))))
    }

    fn light_item(&mut self, lamp: &mut Lamp) -> Result<bool> {
        if let Some(transform) = self.transform()? {
            *lamp = lamp.transformed(transform);
            return Ok(true);
        }
        if self.starts_color()? {
            lamp.color = self.color()?.rgb();
            return Ok(true);
        }
        match self.take_word()? {
            "spotlight" => lamp.is_spot = true,
            "parallel" => lamp.is_parallel = true,
            "shadowless" => lamp.is_shadowless = true,
            "point_at" => lamp.point_at = self.vector()?,
            "radius" => lamp.radius = self.float()?,
            "falloff" => lamp.falloff = self.float()?,
            "tightness" => lamp.tightness = self.weight()?,
            "fade_distance" => lamp.fade_distance = self.float()?,
            "fade_power" => lamp.fade_power = self.weight()?,
            "area_light" => lamp.area = Some((self.list(Self::vector)?, self.list(Self::float)?)),
            "adaptive" => _ = self.float()?,
            "jitter" => lamp.is_jittered = self.flag()?,
            "circular" => lamp.is_circular = self.flag()?,
            "orient" => lamp.is_oriented = self.flag()?,
            "area_illumination" => lamp.shines_from_area = self.flag()?,
            "looks_like" => {
                self.expect('{')?;
                let mut item = self.modified_object()?;
                item.look.traits.hidden.from_lights = true;
                self.dress_by_default(&mut item);
                lamp.looks_like = Some(item);
            }
            "media_attenuation" if self.flag()? && !self.globals.fogs.is_empty() => {
                return Err(self.lacks("`media_attenuation`"));
            }
            "media_attenuation" => {}
            "media_interaction" => _ = self.flag()?,
            "photons" => self.skip_block()?,
            "cylinder" => return Err(self.lacks("the `cylinder` light")),
            _ => return self.not_mine(),
        }
        Ok(true)
    }
}

impl Lamp {
    fn new(position: DVec3, color: Color) -> Self {
        Self {
            position,
            color,
            point_at: DVec3::Z,
            is_spot: false,
            is_parallel: false,
            is_shadowless: false,
            radius: 30.0,
            falloff: 45.0,
            tightness: 0.0,
            fade_distance: 0.0,
            fade_power: 0.0,
            area: None,
            is_jittered: false,
            is_circular: false,
            is_oriented: false,
            shines_from_area: false,
            looks_like: None,
        }
    }

    pub fn transformed(&self, transform: glam::DAffine3) -> Self {
        let mut looks_like = self.looks_like.clone();
        looks_like.iter_mut().for_each(|item| item.transform(glam::DAffine3::from_mat3(transform.matrix3)));
        Self {
            position: transform.transform_point3(self.position),
            point_at: transform.transform_point3(self.point_at),
            area: self
                .area
                .map(|(sides, counts)| (sides.map(|side| transform.transform_vector3(side)), counts)),
            looks_like,
            ..*self
        }
    }
}
