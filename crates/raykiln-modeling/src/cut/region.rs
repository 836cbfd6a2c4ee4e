//! Classifies boxes as inside or outside a solid, conservatively.

use glam::{DAffine3, DVec3};
use raykiln_scene::{Bounds, Object, Operation, Plane, Shape, Similarity, Sphere};

use super::inspect::Inspector;

/// A solid with more operands than this is known only by its bounds, since each box is tested against each operand.
const MOST_OPERANDS: usize = 16;

/// The halvings that locate each side of [`Region::tightened`].
const BISECTIONS: usize = 16;

/// Where a box lies relative to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Outside,
    /// The region's boundary may cross the box.
    Crossing,
    Inside,
}

/// A simplified solid.
pub enum Region {
    HalfSpace(Plane),
    Ball(Sphere),
    /// Any solid within a box.
    Within(Bounds),
    Complement(Box<Region>),
    Intersection(Vec<Region>),
}

impl Region {
    /// The region of a solid, after the `outer` transform.
    pub fn of(solid: &Object, outer: DAffine3, inspector: &mut Inspector) -> Self {
        let transform = outer * solid.transform;
        let half_space = |point: DVec3, normal: DVec3| {
            let normal = transform.matrix3.inverse().transpose() * normal;
            Self::HalfSpace(Plane { point: transform.transform_point3(point), normal })
        };
        let operands = solid.shape.members();
        match &solid.shape {
            Shape::Plane(plane) => half_space(plane.point, plane.normal),
            Shape::Box(Bounds { min, max }) => {
                let faces = DVec3::AXES.map(|axis| [half_space(*min, -axis), half_space(*max, axis)]);
                Self::Intersection(faces.into_iter().flatten().collect())
            }
            Shape::Spheres(spheres)
                if let ([sphere], Some(similarity)) = (&spheres[..], Similarity::new(transform)) =>
            {
                Self::Ball(similarity.sphere(sphere))
            }
            Shape::Group(_) | Shape::Solid(..) if operands.len() <= MOST_OPERANDS => {
                let operands = operands.iter().map(|operand| Self::of(operand, transform, inspector));
                match solid.shape {
                    Shape::Solid(Operation::Intersection, _) => Self::Intersection(operands.collect()),
                    Shape::Solid(Operation::Difference, _) => {
                        let signed =
                            |(index, operand): (usize, Self)| if index == 0 { operand } else { !operand };
                        Self::Intersection(operands.enumerate().map(signed).collect())
                    }
                    _ => !Self::Intersection(operands.map(|operand| !operand).collect()),
                }
            }
            _ => {
                Self::Within(inspector.bounds(solid).map_or(Bounds::EVERYTHING, |it| it.transformed(&outer)))
            }
        }
    }

    /// Classifies a box. A box that only touches the boundary is crossing.
    pub fn side(&self, bounds: Bounds) -> Side {
        // The arguments are the least and the greatest value over the box of a function that is negative inside.
        let by_range = |least: f64, greatest: f64| match (least > 0.0, greatest < 0.0) {
            (true, _) => Side::Outside,
            (_, true) => Side::Inside,
            _ => Side::Crossing,
        };
        match self {
            Self::HalfSpace(Plane { point, normal }) => {
                let height = (bounds.center() - point).dot(*normal);
                let spread = bounds.reach().dot(normal.abs());
                by_range(height - spread, height + spread)
            }
            &Self::Ball(Sphere { center, radius }) => {
                let farthest = ((bounds.center() - center).abs() + bounds.reach()).length();
                by_range(bounds.nearest(center).distance(center) - radius, farthest - radius)
            }
            Self::Within(outer) if outer.intersection(bounds).is_empty() => Side::Outside,
            Self::Within(_) => Side::Crossing,
            Self::Complement(region) => match region.side(bounds) {
                Side::Outside => Side::Inside,
                Side::Crossing => Side::Crossing,
                Side::Inside => Side::Outside,
            },
            Self::Intersection(parts) => {
                parts.iter().map(|part| part.side(bounds)).min().unwrap_or(Side::Inside)
            }
        }
    }

    /// Shrinks a box by removing, from each face, the thickest slab that is outside the region after a transform.
    pub fn tightened(&self, mut bounds: Bounds, transform: &DAffine3) -> Bounds {
        for axis in 0..3 {
            for is_upper in [false, true] {
                let faces = [bounds.min[axis], bounds.max[axis]];
                let [face, mut occupied] = if is_upper { [faces[1], faces[0]] } else { faces };
                let mut empty = face;
                for _ in 0..BISECTIONS {
                    let middle = f64::midpoint(empty, occupied);
                    let mut slab = bounds;
                    (slab.min[axis], slab.max[axis]) = (face.min(middle), face.max(middle));
                    let is_empty = self.side(slab.transformed(transform)) == Side::Outside;
                    *if is_empty { &mut empty } else { &mut occupied } = middle;
                }
                (if is_upper { &mut bounds.max } else { &mut bounds.min })[axis] = empty;
            }
        }
        bounds
    }
}

impl std::ops::Not for Region {
    type Output = Self;

    fn not(self) -> Self {
        Self::Complement(Box::new(self))
    }
}
