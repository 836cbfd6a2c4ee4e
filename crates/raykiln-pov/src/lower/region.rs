//! Regions of space. The scene has no inverse, so that is carried up until a difference absorbs it.

use raykiln_scene::{Object, Operation, Shape};

use crate::model::{Form, Item};

/// What is inside a solid, or outside it. With no solid, that is nothing or everything.
#[derive(Clone)]
pub struct Region {
    pub object: Option<Object>,
    pub is_inverted: bool,
}

impl Region {
    pub const EMPTY: Self = Self { object: None, is_inverted: false };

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
