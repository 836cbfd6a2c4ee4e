//! The support function of objects: how far they reach in a direction. It gives tight framing and the level of a floor.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::{Bounds, Cone, Object, Operation, Shape, Sphere, Survey};

/// After this many instanced items have been measured, further instances count as their bounding boxes.
const INSTANCED_ITEMS: usize = 1 << 22;

/// What entering an instance costs, in items.
const INSTANCE_COST: usize = 64;

/// The greatest dot product of each direction with any point of some objects. Shapes without bounds are skipped, as by
/// [`Survey`], and `None` means that nothing is left. For CSG and clips, the result is an upper bound.
pub fn support<const N: usize>(objects: &[Object], directions: [DVec3; N]) -> Option<[f64; N]> {
    let mut measurer = Measurer { survey: Survey::default(), budget: INSTANCED_ITEMS, sizes: HashMap::new() };
    let reaches = measurer.of_all(objects, directions);
    reaches.iter().all(|reach| reach.is_finite()).then_some(reaches)
}

impl Bounds {
    /// The smallest box around some objects, as far as [`support`] can tell. It is empty if none has bounds.
    pub fn of(objects: &[Object]) -> Self {
        let [x, y, z] = DVec3::AXES;
        support(objects, [x, y, z, -x, -y, -z]).map_or(Self::EMPTY, |reaches| Self {
            min: -DVec3::from_slice(&reaches[3..]),
            max: DVec3::from_slice(&reaches),
        })
    }
}

struct Measurer {
    survey: Survey,
    budget: usize,
    /// The item count of each shared object, by its address.
    sizes: HashMap<usize, usize>,
}

impl Measurer {
    fn of_all<const N: usize>(&mut self, objects: &[Object], directions: [DVec3; N]) -> [f64; N] {
        objects.iter().map(|object| self.of(object, directions)).fold(nothing(), farther)
    }

    fn of<const N: usize>(&mut self, object: &Object, directions: [DVec3; N]) -> [f64; N] {
        through(&object.transform, directions, |directions| {
            let own = self.of_shape(object, directions);
            let walls = object.clips.iter().filter(|clip| clip.keeps_inside);
            walls.map(|clip| self.of(&clip.solid, directions)).fold(own, nearer)
        })
    }

    fn of_shape<const N: usize>(&mut self, object: &Object, directions: [DVec3; N]) -> [f64; N] {
        let lengths = directions.map(DVec3::length);
        let around = |center: DVec3, radius: f64| -> [f64; N] {
            std::array::from_fn(|index| center.dot(directions[index]) + radius * lengths[index])
        };
        let circle = |center: DVec3, axis: DVec3, radius: f64| {
            let axis = axis.normalize_or_zero();
            directions.map(|direction| center.dot(direction) + radius * axis.cross(direction).length())
        };
        match &object.shape {
            Shape::Spheres(spheres) => {
                farthest(
                    spheres,
                    |&Sphere { center, radius }| {
                        if radius > 0.0 { around(center, radius) } else { nothing() }
                    },
                )
            }
            Shape::Cones { cones, .. } => farthest(cones, |&Cone { ends: [base, apex], radii }| {
                farther(circle(base, apex - base, radii[0]), circle(apex, apex - base, radii[1]))
            }),
            // A mesh may have vertices that no triangle uses.
            Shape::Mesh(mesh) => {
                farthest(mesh.triangles.as_flattened(), |&vertex| around(mesh.vertices[vertex as usize], 0.0))
            }
            Shape::Ring(ring) => circle(ring.center, ring.normal, ring.radius),
            Shape::Torus(torus) => {
                let core = circle(torus.center, torus.axis, torus.radius);
                std::array::from_fn(|index| core[index] + torus.tube * lengths[index])
            }
            Shape::Group(members) | Shape::Solid(Operation::Union, members) => {
                self.of_all(members, directions)
            }
            Shape::Solid(Operation::Difference, operands) => {
                self.of_all(&operands[..operands.len().min(1)], directions)
            }
            Shape::Solid(Operation::Intersection, operands) => {
                operands.iter().map(|operand| self.of(operand, directions)).fold(nothing(), nearer)
            }
            Shape::Instances(instances) => {
                let (shared, placements) = (&instances.object, &instances.placements);
                let size =
                    *self.sizes.entry(Arc::as_ptr(shared).addr()).or_insert_with(|| item_count(shared));
                let cost = placements.len().saturating_mul(size + INSTANCE_COST);
                if let Some(rest) =
                    self.budget.checked_sub(cost).or((placements.len() == 1 && self.budget > 0).then_some(0))
                {
                    self.budget = rest;
                    let each = placements.iter().map(|it| through(it, directions, |it| self.of(shared, it)));
                    return each.fold(nothing(), farther);
                }
                let bounds = self.survey.bounds(shared);
                farthest(placements, |placement| through(placement, directions, |it| of_box(bounds, it)))
            }
            Shape::Box(_) | Shape::Plane(_) | Shape::Quadric(_) => {
                of_box(object.shape.item_bounds(0, Bounds::EMPTY), directions)
            }
        }
    }
}

/// The items of an object and its members, without those of instanced objects.
fn item_count(object: &Object) -> usize {
    object.shape.item_count() + object.shape.members().iter().map(item_count).sum::<usize>()
}

/// Measures something in its own coordinates, given the `transform` to those of the `directions`.
fn through<const N: usize>(
    transform: &DAffine3,
    directions: [DVec3; N],
    measure: impl FnOnce([DVec3; N]) -> [f64; N],
) -> [f64; N] {
    let own = measure(directions.map(|direction| transform.matrix3.transpose() * direction));
    std::array::from_fn(|index| own[index] + transform.translation.dot(directions[index]))
}

fn of_box<const N: usize>(bounds: Bounds, directions: [DVec3; N]) -> [f64; N] {
    match bounds.is_empty() {
        true => nothing(),
        false => directions.map(|it| bounds.center().dot(it) + bounds.reach().dot(it.abs())),
    }
}

fn farthest<T: Sync, const N: usize>(items: &[T], reaches: impl Fn(&T) -> [f64; N] + Sync) -> [f64; N] {
    let of_chunk = |chunk: &[T]| chunk.iter().map(&reaches).fold(nothing(), farther);
    items.par_chunks(1 << 14).map(of_chunk).reduce(nothing, farther)
}

const fn nothing<const N: usize>() -> [f64; N] {
    [f64::NEG_INFINITY; N]
}

fn farther<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|index| if a[index] > b[index] { a[index] } else { b[index] })
}

/// The reaches of an intersection. An operand without bounds does not restrict it.
fn nearer<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    match [a, b].map(|reaches| reaches.iter().all(|reach| reach.is_finite())) {
        [true, true] => std::array::from_fn(|index| a[index].min(b[index])),
        _ => farther(a, b),
    }
}
