//! The CSG tree, and point classification (inside or outside) against it.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DAffine3, Vec3};

use crate::bvh::traverse::PacketTraversal;
use crate::bvh::{Bvh, Leaf};
use crate::lanes::{Floats, Mask, Words};
use crate::object_space::ObjectSpace;
use crate::precise::{Precise, is_huge};
use crate::shape::{CappedCone, Cuboid, Plane, Sphere, Surface};
use crate::{Bounds, CUTTER, Geometry, INHERIT, Rays, Shape, Tag, Vector, Vectors};

/// A placeholder that means the hit keeps its own tag.
pub const OWN_TAG: Tag = INHERIT - 1;

/// A union with more parts than this gets a BVH over its parts.
const MAX_LINEAR_PARTS: usize = 12;

/// Bounds are padded by this fraction of their coordinates. The padding exceeds a ray's step across a surface, so a
/// surface that coincides with a solid's boundary lies within the solid's bounds.
const PADDING: f64 = 1e-5;

/// The direction of the rays that test whether a point is inside a mesh. No edge is likely to be parallel to it.
const PARITY_DIRECTION: Vec3 = Vec3::new(0.357_407_3, 0.794_654_5, 0.490_696);

/// A solid: a node of a CSG tree.
#[derive(Debug)]
pub struct CsgNode {
    kind: Kind,
    bounds: Bounds,
    pub(crate) stack_size: usize,
}

#[derive(Debug)]
enum Kind {
    Shape(Solid, Tag),
    Mesh(Box<Geometry>, Tag),
    Instance(Arc<CsgNode>, ObjectSpace<f32>, Tag),
    Complement(Box<CsgNode>),
    Intersection(Vec<CsgNode>),
    Union(Vec<CsgNode>, UnionIndex),
}

/// A leaf of the tree. Planes and boxes of any size use `f32`, because near a flat face their coefficients are no
/// larger than the point's coordinates. A curved shape uses the same precision as its surface.
#[derive(Debug)]
enum Solid {
    Plane(Plane<f32>),
    Cuboid(Cuboid<f32>),
    Sphere(Sphere<f32>),
    Cone(CappedCone<f32>),
    Precise(Box<Precise>),
}

impl Solid {
    #[inline(always)]
    fn contains<S: Simd>(&self, points: Vectors<S>) -> Mask<S> {
        match self {
            Self::Plane(plane) => plane.contains(points),
            Self::Cuboid(cuboid) => cuboid.contains(points),
            Self::Sphere(sphere) => sphere.contains(points),
            Self::Cone(cone) => cone.contains(points),
            Self::Precise(shape) => shape.contains(points.x.token(), points),
        }
    }
}

/// Finds the parts of a union that are near a point.
#[derive(Debug)]
enum UnionIndex {
    /// The minimum and maximum corner of each part.
    Boxes(Vec<[Vec3; 2]>),
    Bvh(Box<Bvh>),
}

/// A short step along each ray, across a hit.
pub struct Steps<S: Simd> {
    before: Vectors<S>,
    after: Vectors<S>,
    direction: Vectors<S>,
    length: Floats<S>,
}

impl<S: Simd> Steps<S> {
    /// The steps from the start to the end of each ray.
    #[inline(always)]
    pub fn new(rays: &Rays<Floats<S>>) -> Self {
        let (before, after) = (rays.at(rays.start), rays.at(rays.end));
        Self { before, after, direction: rays.direction, length: rays.end - rays.start }
    }

    #[inline(always)]
    fn local(&self, space: &ObjectSpace<f32>, active: Mask<S>) -> Self {
        let space = space.splat(active.token());
        let (before, after) = (space.point(self.before), space.point(self.after));
        Self { before, after, ..Self::new(&space.rays(&self.rays(active)).0) }
    }

    #[inline(always)]
    fn rays(&self, active: Mask<S>) -> Rays<Floats<S>> {
        Rays { end: self.length, ..Rays::new(self.before, self.direction, active) }
    }
}

/// Whether each ray is inside a solid before and after a step.
#[derive(Clone, Copy)]
pub struct Sides<S: Simd> {
    pub before: Mask<S>,
    pub after: Mask<S>,
    /// Where `before` and `after` differ, the tag of the first part that the step crosses. All coincident faces
    /// take this tag, so the result does not depend on which of them the ray hit.
    pub tag: Words<S>,
}

impl CsgNode {
    /// The interior of a transformed shape. It is empty if the shape is `None` or the transform is singular.
    pub fn of_shape(shape: Option<Shape>, transform: DAffine3, tag: Tag) -> Self {
        let Some((precise, bounds)) = shape.and_then(|shape| Precise::new(shape, transform)) else {
            return Self::union(Vec::new());
        };
        let inside = match shape.filter(|_| transform == DAffine3::IDENTITY) {
            Some(Shape::Plane(plane)) => Solid::Plane(plane.narrow()),
            Some(Shape::Cuboid(cuboid)) => Solid::Cuboid(cuboid.narrow()),
            Some(Shape::Sphere(sphere)) if !is_huge(bounds) => Solid::Sphere(sphere.narrow()),
            Some(Shape::CappedCone(cone)) if !is_huge(bounds) => Solid::Cone(cone.narrow()),
            _ => Solid::Precise(Box::new(precise)),
        };
        Self { kind: Kind::Shape(inside, tag), bounds, stack_size: 0 }
    }

    /// The interior of a closed surface, whatever its winding. `tag` is the tag of the whole surface, if there is
    /// just one.
    pub fn enclosed_by(surface: Geometry, tag: Option<Tag>) -> Self {
        let (bounds, stack_size) = (surface.bounds(), surface.stack_size());
        Self { kind: Kind::Mesh(Box::new(surface), tag.unwrap_or(OWN_TAG)), bounds, stack_size }
    }

    /// An instance of a shared solid, whose parts may [`INHERIT`] this `tag`.
    pub fn placed(shared: &Arc<Self>, parent_from_object: DAffine3, tag: Tag) -> Self {
        let Some(space) = ObjectSpace::new(parent_from_object) else { return Self::union(Vec::new()) };
        let bounds = shared.padded_bounds().transformed(&parent_from_object).intersection(Bounds::EVERYTHING);
        let kind = Kind::Instance(Arc::clone(shared), space.narrow(), tag);
        Self { kind, bounds, stack_size: shared.stack_size }
    }

    /// Everything outside this solid.
    #[must_use]
    pub fn complement(self) -> Self {
        match self.kind {
            Kind::Complement(node) => *node,
            _ => Self {
                stack_size: self.stack_size,
                bounds: Bounds::EVERYTHING,
                kind: Kind::Complement(Box::new(self)),
            },
        }
    }

    /// The points that are inside all of the parts.
    pub fn intersection(parts: Vec<Self>) -> Self {
        let bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EVERYTHING, Bounds::intersection);
        Self { bounds, stack_size: deepest_stack(&parts), kind: Kind::Intersection(parts) }
    }

    /// The points that are inside any of the parts.
    pub fn union(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| !part.bounds.is_empty());
        if parts.len() == 1 {
            return parts.swap_remove(0);
        }
        let boxes = parts.iter().map(Self::padded_bounds);
        let mut stack_size = deepest_stack(&parts);
        let index = if parts.len() <= MAX_LINEAR_PARTS {
            UnionIndex::Boxes(boxes.map(|it| [it.min.as_vec3(), it.max.as_vec3()]).collect())
        } else {
            let leaves = boxes.zip(0..).map(|(bounds, index)| Leaf::new(index, bounds));
            let bvh = Bvh::new(leaves.filter(|leaf| !leaf.is_empty()).collect());
            stack_size += bvh.stack_size();
            UnionIndex::Bvh(Box::new(bvh))
        };
        let bounds = parts.iter().map(|part| part.bounds).fold(Bounds::EMPTY, Bounds::union);
        Self { kind: Kind::Union(parts, index), bounds, stack_size }
    }

    /// Bounds that also contain every surface that coincides with the solid's boundary.
    pub(crate) fn padded_bounds(&self) -> Bounds {
        let Bounds { min, max } = self.bounds;
        if self.bounds.is_empty() {
            self.bounds
        } else {
            Bounds { min: min - (min.abs() + 1.0) * PADDING, max: max + (max.abs() + 1.0) * PADDING }
        }
    }

    pub(crate) fn contains<S: Simd>(&self, simd: S, point: Vec3) -> bool {
        let direction = Vector::splat(simd, PARITY_DIRECTION);
        let rays = Rays::new(Vector::splat(simd, point), direction, Mask::splat(simd, true));
        let steps = Steps::new(&Rays { end: Floats::splat(simd, f32::EPSILON), ..rays });
        self.compound_sides(rays.active, &steps, &mut vec![0; self.stack_size]).before.test(0)
    }

    /// Classifies both ends of each step. The result is arbitrary in lanes that are not `active`.
    #[inline(always)]
    pub(crate) fn sides<S: Simd>(&self, active: Mask<S>, steps: &Steps<S>, stack: &mut [u32]) -> Sides<S> {
        // Most nodes are a shape or its complement, so those cases avoid a call.
        let (node, is_inverted) =
            if let Kind::Complement(node) = &self.kind { (&**node, true) } else { (self, false) };
        let sides = match &node.kind {
            Kind::Shape(shape, tag) => Sides {
                before: shape.contains(steps.before),
                after: shape.contains(steps.after),
                tag: Words::splat(active.token(), *tag),
            },
            _ => node.compound_sides(active, steps, stack),
        };
        if is_inverted { sides.inverted() } else { sides }
    }

    #[simd]
    fn compound_sides<S: Simd>(&self, active: Mask<S>, steps: &Steps<S>, stack: &mut [u32]) -> Sides<S> {
        let simd = active.token();
        match &self.kind {
            Kind::Shape(..) | Kind::Complement(_) => self.sides(active, steps, stack),
            Kind::Mesh(surface, tag) => Sides {
                before: encloses(active, surface, steps.before, stack),
                after: encloses(active, surface, steps.after, stack),
                tag: Words::splat(simd, *tag),
            },
            Kind::Instance(shared, space, _) => Sides {
                tag: Words::splat(simd, OWN_TAG),
                ..shared.sides(active, &steps.local(space, active), stack)
            },
            Kind::Intersection(parts) => {
                // De Morgan's law: the outside of an intersection is the union of the outsides of its parts.
                let mut outside = UnionSides::new(active);
                for (part, index) in parts.iter().zip(0..) {
                    if outside.undecided.any_true() {
                        let sides = part.sides(outside.undecided, steps, stack);
                        outside.add(outside.undecided, index, sides.inverted());
                    }
                }
                outside.sides.inverted()
            }
            Kind::Union(parts, UnionIndex::Boxes(boxes)) => {
                let mut inside = UnionSides::new(active);
                for ((part, [min, max]), index) in parts.iter().zip(boxes).zip(0..) {
                    let beyond = steps.before.relative_to(*max).max(-steps.before.relative_to(*min));
                    let active =
                        inside.undecided & beyond.x.max(beyond.y).max(beyond.z).simd_le(steps.length);
                    if active.any_true() {
                        inside.add(active, index, part.sides(active, steps, stack));
                    }
                }
                inside.sides
            }
            Kind::Union(parts, UnionIndex::Bvh(bvh)) => {
                let mut inside = UnionSides::new(active);
                let mut traversal = PacketTraversal::<S, true>::new(bvh, &steps.rays(active), stack);
                while let Some(leaf) = traversal.next_leaf(inside.undecided, steps.length) {
                    let sides = parts[leaf.id as usize].sides(leaf.rays, steps, traversal.spare_stack());
                    inside.add(leaf.rays, leaf.id, sides);
                }
                inside.sides
            }
        }
    }

    /// Returns the tag of the first part that each step touches, skipping [`CUTTER`]s, or else [`OWN_TAG`]. The
    /// `active` steps must touch this solid.
    #[simd]
    #[inline(never)]
    pub(crate) fn tag_at<S: Simd>(&self, active: Mask<S>, steps: &Steps<S>, stack: &mut [u32]) -> Words<S> {
        let own = Words::splat(active.token(), OWN_TAG);
        let (mut tags, mut tagged_by) = (own, Words::splat(active.token(), u32::MAX));
        let (parts, mut traversal) = match &self.kind {
            &Kind::Shape(_, tag) | &Kind::Mesh(_, tag) => {
                return Words::splat(active.token(), tag_for_cuts(tag));
            }
            Kind::Complement(_) => return own,
            Kind::Instance(shared, space, tag) => {
                let inner = shared.tag_at(active, &steps.local(space, active), stack);
                let outer = Words::splat(active.token(), tag_for_cuts(*tag));
                return inner.simd_eq(INHERIT).select(outer, inner);
            }
            Kind::Union(parts, UnionIndex::Bvh(bvh)) => {
                (parts, Ok(PacketTraversal::<S, true>::new(bvh, &steps.rays(active), stack)))
            }
            Kind::Union(parts, _) | Kind::Intersection(parts) => (parts, Err((0..parts.len() as u32, stack))),
        };
        loop {
            let next = match &mut traversal {
                Ok(traversal) => traversal
                    .next_leaf(active, steps.length)
                    .map(|leaf| (leaf.id, leaf.rays, traversal.spare_stack())),
                Err((indices, stack)) => indices.next().map(|index| (index, active, &mut **stack)),
            };
            let Some((index, near, stack)) = next else { return tags };
            let part = &parts[index as usize];
            let near = near & tagged_by.simd_gt(index);
            if near.any_true() && !matches!(part.kind, Kind::Complement(_)) {
                let sides = part.compound_sides(near, steps, stack);
                let touching = near & (sides.before | sides.after);
                let found = if touching.any_true() { part.tag_at(touching, steps, stack) } else { own };
                let is_first = touching & found.simd_ne(OWN_TAG);
                tags = is_first.select(found, tags);
                tagged_by = is_first.select(Words::splat(active.token(), index), tagged_by);
            }
        }
    }
}

/// The tag that a part gives to the faces that are cut into it.
fn tag_for_cuts(tag: Tag) -> Tag {
    if tag & CUTTER == 0 || tag == INHERIT { tag } else { OWN_TAG }
}

fn deepest_stack(parts: &[CsgNode]) -> usize {
    parts.iter().map(|part| part.stack_size).max().unwrap_or(0)
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn inverted(self) -> Self {
        Self { before: !self.before, after: !self.after, ..self }
    }
}

/// Accumulates the [`Sides`] of a union from its parts, in any order.
struct UnionSides<S: Simd> {
    sides: Sides<S>,
    /// The lanes that another part could still change.
    undecided: Mask<S>,
    /// The index of the part that supplied the tag.
    tagged_by: Words<S>,
}

impl<S: Simd> UnionSides<S> {
    #[inline(always)]
    fn new(active: Mask<S>) -> Self {
        let none = Mask::splat(active.token(), false);
        let tagged_by = Words::splat(active.token(), u32::MAX);
        Self { sides: Sides { before: none, after: none, tag: tagged_by }, undecided: active, tagged_by }
    }

    #[inline(always)]
    fn add(&mut self, active: Mask<S>, index: u32, part: Sides<S>) {
        self.sides.before |= active & part.before;
        self.sides.after |= active & part.after;
        self.undecided &= !(self.sides.before & self.sides.after);
        let is_first = active & (part.before ^ part.after) & self.tagged_by.simd_gt(index);
        self.sides.tag = is_first.select(part.tag, self.sides.tag);
        self.tagged_by = is_first.select(Words::splat(active.token(), index), self.tagged_by);
    }
}

/// The even-odd test: a point is inside if a ray from it crosses the surface an odd number of times.
#[simd]
fn encloses<S: Simd>(active: Mask<S>, surface: &Geometry, points: Vectors<S>, stack: &mut [u32]) -> Mask<S> {
    let mut rays = Rays::new(points, Vector::splat(active.token(), PARITY_DIRECTION.normalize()), active);
    let mut is_odd = Mask::splat(active.token(), false);
    while rays.active.any_true() {
        let hits = surface.packet_hits::<S, false>(&rays, stack);
        is_odd ^= hits.mask;
        // Skipping past the error bound counts the two triangles at a shared edge only once.
        (rays.active, rays.start) = (hits.mask, hits.distance + hits.error(&rays));
    }
    is_odd
}
