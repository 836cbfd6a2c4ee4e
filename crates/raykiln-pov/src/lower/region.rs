//! The insides of objects. The scene has no inverse, so that is carried up until a difference absorbs it.

use raykiln_scene::{Object, Operation, Plane, Shape};

use super::objects::{Lowering, Result};
use crate::model::{Form, Item};

/// What is inside a solid, or outside it. With no solid, that is nothing or everything.
#[derive(Clone)]
pub struct Region {
    pub object: Option<Object>,
    pub is_inverted: bool,
}

impl Region {
    const EMPTY: Self = Self { object: None, is_inverted: false };

    pub fn is_empty(&self) -> bool {
        self.object.is_none() && !self.is_inverted
    }

    pub fn inverted(self) -> Self {
        Self { is_inverted: !self.is_inverted, ..self }
    }

    pub fn union(parts: Vec<Self>) -> Self {
        Self::intersection(parts.into_iter().map(Self::inverted).collect()).inverted()
    }

    pub fn intersection(parts: Vec<Self>) -> Self {
        if parts.iter().any(Self::is_empty) {
            return Self::EMPTY;
        }
        let (cutters, kept): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.is_inverted);
        let [cutters, kept] =
            [cutters, kept].map(|parts| Vec::from_iter(parts.into_iter().filter_map(|part| part.object)));
        match combine(Operation::Intersection, kept) {
            Some(kept) => Self {
                object: combine(Operation::Difference, [kept].into_iter().chain(cutters).collect()),
                is_inverted: false,
            },
            None => Self { object: combine(Operation::Union, cutters), is_inverted: true },
        }
    }
}

fn combine(operation: Operation, mut operands: Vec<Object>) -> Option<Object> {
    if operands.len() < 2 { operands.pop() } else { Some(Object::new(Shape::Solid(operation, operands))) }
}

/// Whether an object's surface is just the boundary of its inside, as far as can be seen.
pub fn is_whole(item: &Item) -> bool {
    item.clips.is_empty()
        && match &item.body.form {
            Form::Shape(shape) => shape.why_not_solid().is_none(),
            Form::Faces(faces) => faces.has_inside,
            Form::Lamp(_) => false,
            Form::Group(members) if members.len() > 1 && !item.is_inverted && item.is_clear() => false,
            Form::Group(_) | Form::Solid(..) => item.members().all(|member| is_whole(&member)),
        }
}

impl Lowering {
    pub fn region(&mut self, item: &Item) -> Result<Region> {
        let solid = |object| Region { object: Some(object), is_inverted: false };
        let own = match &item.body.form {
            Form::Shape(shape) => {
                self.count(item)?;
                let closed = match shape {
                    Shape::Cones { cones, .. } => Shape::Cones { cones: cones.clone(), capped: true },
                    Shape::Ring(ring) => Plane { point: ring.center, normal: ring.normal }.into(),
                    _ => shape.clone(),
                };
                solid(self.shape(closed, item)?)
            }
            Form::Faces(faces) if faces.has_inside => {
                let (mesh, material) = self.mesh(faces, item, None)?;
                if !mesh.is_closed() {
                    return Err(item.refusal(
                        "this mesh has an open edge, so its `inside_vector` gives it no inside".into(),
                    ));
                }
                solid(Object { material, source: item.source(), ..Object::new(mesh) })
            }
            Form::Faces(_) | Form::Lamp(_) => Region::EMPTY,
            form => {
                let is_intersection = matches!(form, Form::Solid(Operation::Intersection, _));
                let members = item.members().filter(|it| !matches!(it.body.form, Form::Lamp(_)));
                let parts = members.map(|member| self.region(&member)).collect::<Result<_>>()?;
                if is_intersection { Region::intersection(parts) } else { Region::union(parts) }
            }
        };
        let mut parts = vec![if item.is_inverted { own.inverted() } else { own }];
        for clip in &item.clips {
            parts.push(self.region(clip)?);
        }
        Ok(Region::intersection(parts))
    }
}
