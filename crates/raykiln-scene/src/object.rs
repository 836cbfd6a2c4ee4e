//! A shape with its material, its transform and its source location.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use glam::DAffine3;

use crate::{ItemColor, MaterialId, Shape};

/// A node of the scene graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Its geometry.
    pub shape: Shape,
    /// Its material. If unset, it is inherited from the parent group or instance.
    pub material: PerItem<MaterialId>,
    /// A color for each sphere, cone or triangle, which multiplies the base color and the opacity of the object's one
    /// material. If the object has none, it gets the default material. This costs far less than a material for each item.
    pub colors: Option<Arc<[ItemColor]>>,
    /// The solids that clip its surface, in its own coordinates.
    pub clips: Vec<Clip>,
    /// From its own coordinates to its parent's.
    pub transform: DAffine3,
    /// Where it was read.
    pub source: Source,
}

impl Object {
    /// An object with no material or transform of its own.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self {
            shape: shape.into(),
            material: PerItem::Unset,
            colors: None,
            clips: Vec::new(),
            transform: DAffine3::IDENTITY,
            source: Source::default(),
        }
    }

    /// Gives the whole object one material.
    #[must_use]
    pub fn with_material(self, material: MaterialId) -> Self {
        Self { material: PerItem::All(material), ..self }
    }

    /// Gives each item a color. With a white material, these are the colors that the items show.
    #[must_use]
    pub fn with_colors(self, colors: impl IntoIterator<Item = impl Into<ItemColor>>) -> Self {
        Self { colors: Some(colors.into_iter().map(Into::into).collect()), ..self }
    }

    /// Its children: first its members, and then its clips.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let members = match &mut self.shape {
            Shape::Group(members) | Shape::Solid(_, members) => &mut members[..],
            _ => &mut [],
        };
        members.iter_mut().chain(self.clips.iter_mut().map(|clip| &mut clip.solid))
    }

    /// The object at a `path`: its index in `objects`, and then its index in each parent's [parts](Object::parts_mut).
    pub fn find_mut<'a>(objects: &'a mut [Self], path: &[usize]) -> Option<&'a mut Self> {
        let (&first, rest) = path.split_first()?;
        rest.iter().try_fold(objects.get_mut(first)?, |parent, &index| parent.parts_mut().nth(index))
    }

    /// Applies `transform` after any that the object already has.
    #[must_use]
    pub fn transformed(self, transform: DAffine3) -> Self {
        Self { transform: transform * self.transform, ..self }
    }
}

/// A clipping solid. It removes surface without capping the hole, and does not change what counts as inside
/// the object. Surface that coincides with the clip's own is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Any solid; see [`Shape::Solid`]. Its materials are unused.
    pub solid: Object,
    /// Whether the surface inside the solid is kept, and not the surface outside.
    pub keeps_inside: bool,
}

/// A property of the items of a [`Shape`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PerItem<T> {
    /// No item has it.
    #[default]
    Unset,
    /// All share one value.
    All(T),
    /// Each item has its own value.
    Each(Vec<T>),
}

impl<T: Copy> PerItem<T> {
    /// The value for one item.
    pub fn get(&self, item: usize) -> Option<T> {
        match self {
            Self::Unset => None,
            Self::All(value) => Some(*value),
            Self::Each(values) => values.get(item).copied(),
        }
    }

    /// The values that are stored.
    pub fn values(&self) -> &[T] {
        match self {
            Self::Unset => &[],
            Self::All(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }
}

/// Where an object was read, so that messages can point there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The file, unless a program built the object.
    pub file: Option<Arc<Path>>,
    /// The line, counted from 1.
    pub line: PerItem<u32>,
}

/// How many shapes of each kind a scene stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Spheres.
    pub spheres: usize,
    /// Cones and cylinders.
    pub cones: usize,
    /// Triangles, polygons included.
    pub triangles: usize,
    /// Boxes, planes, rings, tori and quadrics.
    pub others: usize,
    /// Instances of shared objects.
    pub instances: usize,
}

impl Census {
    pub(crate) fn of(objects: &[Object]) -> Self {
        let mut census = Self::default();
        for object in distinct(objects) {
            let items = object.shape.item_count();
            match &object.shape {
                Shape::Spheres(_) => census.spheres += items,
                Shape::Cones { .. } => census.cones += items,
                Shape::Mesh(_) => census.triangles += items,
                Shape::Group(_) | Shape::Solid(..) => {}
                Shape::Instances(_) => census.instances += items,
                _ => census.others += items,
            }
        }
        census
    }

    /// The number of shapes of all kinds.
    pub fn total(&self) -> usize {
        self.spheres + self.cones + self.triangles + self.others + self.instances
    }
}

/// Some objects and all their parts. A shared object comes only once.
pub(crate) fn distinct(objects: &[Object]) -> impl Iterator<Item = &Object> {
    let (mut pending, mut seen) = (Vec::from_iter(objects), HashSet::new());
    std::iter::from_fn(move || {
        let object = pending.pop()?;
        pending.extend(object.clips.iter().map(|clip| &clip.solid).chain(object.shape.members()));
        if let Shape::Instances(instances) = &object.shape
            && seen.insert(Arc::as_ptr(&instances.object))
        {
            pending.push(&instances.object);
        }
        Some(object)
    })
}
