//! The shapes that a few numbers describe.

use glam::DVec3;
use raykiln_scene::{Bounds, Cone, Plane, Quadric, Ring, Shape, Sphere, Torus};

use crate::Parser;
use crate::language::Result;
use crate::model::{Form, Item};

impl Parser<'_> {
    /// What comes between a shape's `{` and its modifiers.
    pub(super) fn shape(&mut self, word: &str) -> Result<Item> {
        // Some old scenes write `sphere { Name }` for `object { Name }`.
        if let Some(item) = super::named!(self, Object) {
            return Ok(Item::clone(&item));
        }
        let form = match word {
            "triangle" | "smooth_triangle" => {
                Form::Faces(self.lone_triangle(word == "smooth_triangle")?.into())
            }
            "mesh" => Form::Faces(self.mesh()?.into()),
            "mesh2" => Form::Faces(self.mesh2()?.into()),
            "polygon" => Form::Faces(self.polygon()?.into()),
            "sphere_sweep" => self.sphere_sweep()?,
            _ => Form::Shape(self.plain_shape(word)?),
        };
        Ok(self.new_item(form))
    }

    fn plain_shape(&mut self, word: &str) -> Result<Shape> {
        Ok(match word {
            "sphere" => self.sphere()?.into(),
            "box" => {
                self.list(Self::vector).map(|[a, b]| Shape::Box(Bounds { min: a.min(b), max: a.max(b) }))?
            }
            "cylinder" => {
                let (ends, [radius]) = (self.list(Self::vector)?, self.list(Self::float)?);
                self.cone(Cone { ends, radii: [radius.abs(); 2] })?
            }
            "cone" => {
                let (base, apex) = (self.sphere()?, self.sphere()?);
                self.cone(Cone { ends: [base.center, apex.center], radii: [base.radius, apex.radius] })?
            }
            "plane" => {
                let (normal, [distance]) = (self.normal_vector()?, self.list(Self::float)?);
                Plane { point: normal * distance, normal }.into()
            }
            "disc" => {
                let (center, normal, [radius]) =
                    (self.vector()?, self.normal_vector()?, self.list(Self::float)?);
                self.comma()?;
                let hole = if self.starts_terms()? { self.float()? } else { 0.0 };
                Ring { center, normal, radius: radius.abs(), hole: hole.abs().min(radius.abs()) }.into()
            }
            "torus" => {
                let [radius, tube] = self.list(Self::float)?.map(f64::abs);
                Torus { center: DVec3::ZERO, axis: DVec3::Y, radius, tube }.into()
            }
            _ => {
                let ([squares, products, linear], [constant]) =
                    (self.list(Self::vector)?, self.list(Self::float)?);
                Quadric { squares, products, linear, constant }.into()
            }
        })
    }

    pub(super) fn sphere(&mut self) -> Result<Sphere> {
        let ([center], [radius]) = (self.list(Self::vector)?, self.list(Self::float)?);
        Ok(Sphere { center, radius: radius.abs() })
    }

    fn cone(&mut self, cone: Cone) -> Result<Shape> {
        self.comma()?;
        Ok(Shape::Cones { cones: vec![cone], capped: !self.eat_word("open")? })
    }

    fn normal_vector(&mut self) -> Result<DVec3> {
        self.comma()?;
        self.vector()?.try_normalize().ok_or_else(|| self.error("this normal has no direction"))
    }
}
