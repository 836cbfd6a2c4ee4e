//! Shapes, with their bounds and validation. Shapes that come in bulk are stored as arrays of items.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use crate::limits::{self, is_point};
use crate::validate::{are_weights, ensure, is_color, is_length, is_transform};
use crate::{Bounds, Invalid, Mesh, Object};

/// The geometry of an [`Object`].
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Spheres. Each is one item.
    Spheres(Vec<Sphere>),
    /// Cones and cylinders. Each is one item.
    Cones {
        /// The items.
        cones: Vec<Cone>,
        /// Whether disks close their ends.
        capped: bool,
    },
    /// A triangle mesh. Each triangle is one item.
    Mesh(Mesh),
    /// An axis-aligned box.
    Box(Bounds),
    /// An infinite plane.
    Plane(Plane),
    /// A disk, with or without a hole.
    Ring(Ring),
    /// A torus.
    Torus(Torus),
    /// A quadric surface.
    Quadric(Quadric),
    /// Instances. Each placement is one item.
    Instances(Instances),
    /// Objects that move and inherit a material together.
    Group(Vec<Object>),
    /// A constructive solid geometry (CSG) node. Each part of its surface has the material of the operand that
    /// it comes from. An operand with none inherits the node's. If the node has none either, a cut takes the
    /// material of the part that it cuts.
    ///
    /// A solid is any object with an inside: not a ring, an open cone or an open mesh. A group counts
    /// as the union of its members.
    Solid(Operation, Vec<Object>),
}

/// A CSG operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The points inside any operand, with no inner walls.
    Union,
    /// The points inside all operands.
    Intersection,
    /// The points inside the first operand and outside all others.
    Difference,
}

impl Shape {
    /// The number of items that a [`PerItem`](crate::PerItem) describes.
    pub fn item_count(&self) -> usize {
        match self {
            Self::Spheres(spheres) => spheres.len(),
            Self::Cones { cones, .. } => cones.len(),
            Self::Box(_) | Self::Plane(_) | Self::Ring(_) | Self::Torus(_) | Self::Quadric(_) => 1,
            Self::Mesh(mesh) => mesh.triangles.len(),
            Self::Instances(instances) => instances.placements.len(),
            Self::Group(objects) | Self::Solid(_, objects) => objects.len(),
        }
    }

    /// The children of a group or a CSG node.
    pub fn members(&self) -> &[Object] {
        match self {
            Self::Group(objects) | Self::Solid(_, objects) => objects,
            _ => &[],
        }
    }

    /// The reason that the shape has no inside, if it has none. Children and instanced objects are not checked.
    pub fn why_not_solid(&self) -> Option<&'static str> {
        match self {
            Self::Ring(_) => Some("a disk or a ring has no inside"),
            Self::Cones { capped: false, .. } => Some("an open cylinder or cone has no inside"),
            Self::Mesh(mesh) if !mesh.is_closed() => {
                Some("a mesh or a polygon with an open edge has no inside")
            }
            _ => None,
        }
    }

    /// The bounding box of one item. For instances, `shared` is the box of the instanced object.
    #[inline(always)]
    pub(crate) fn item_bounds(&self, index: usize, shared: Bounds) -> Bounds {
        match self {
            Self::Spheres(spheres) => {
                Bounds::around(spheres[index].center, DVec3::splat(spheres[index].radius))
            }
            Self::Cones { cones, .. } => {
                let ([base, apex], [base_radius, apex_radius]) = (cones[index].ends, cones[index].radii);
                let axis = (apex - base).normalize_or_zero();
                Bounds::of_circle(base, axis, base_radius).union(Bounds::of_circle(apex, axis, apex_radius))
            }
            Self::Mesh(mesh) => {
                let ([a, b, c], vertex) = (mesh.triangles[index], |at: u32| mesh.vertices[at as usize]);
                Bounds::of_triangle([vertex(a), vertex(b), vertex(c)])
            }
            Self::Box(bounds) => *bounds,
            Self::Ring(ring) => Bounds::of_circle(ring.center, ring.normal.normalize_or_zero(), ring.radius),
            Self::Torus(torus) => {
                Bounds::of_circle(torus.center, torus.axis.normalize_or_zero(), torus.radius)
                    .grown(torus.tube)
            }
            Self::Instances(instances) => shared.transformed(&instances.placements[index]),
            Self::Quadric(quadric) => quadric.ellipsoid_bounds().unwrap_or(Bounds::EMPTY),
            Self::Plane(_) | Self::Group(_) | Self::Solid(..) => Bounds::EMPTY,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let in_range = match self {
            Self::Spheres(spheres) => every(spheres, |it| is_point(&it.center) && is_length(it.radius)),
            Self::Cones { cones, .. } => {
                every(cones, |it| it.ends.iter().all(is_point) && it.radii.into_iter().all(is_length))
            }
            Self::Mesh(mesh) => {
                let vertices = mesh.vertices.len();
                for (name, count) in [
                    ("normals", mesh.normals.len()),
                    ("uvs", mesh.uvs.len()),
                    ("colors", mesh.colors.len()),
                    ("alphas", mesh.alphas.len()),
                    ("second uvs", mesh.second_uvs().len()),
                    ("tangents", mesh.tangents().len()),
                ] {
                    ensure!(
                        count == 0 || count == vertices,
                        "a mesh has {count} {name} for {vertices} vertices"
                    );
                }
                let known = every(&mesh.triangles, |it| it.iter().all(|&at| (at as usize) < vertices));
                ensure!(known, "a triangle refers to a vertex past the mesh's {vertices}");
                every(&mesh.vertices, is_point)
                    && every(&mesh.normals, |normal| normal.is_finite())
                    && every(&mesh.uvs, |uv| uv.is_finite())
                    && every(&mesh.colors, |&it| is_color(it))
                    && are_weights(&mesh.alphas)
                    && every(mesh.second_uvs(), |uv| uv.is_finite())
                    && every(mesh.tangents(), |tangent| tangent.is_finite())
            }
            Self::Instances(instances) => every(&instances.placements, is_transform),
            Self::Box(it) => is_point(&it.min) && is_point(&it.max),
            Self::Plane(it) => is_point(&it.point) && is_point(&it.normal),
            Self::Ring(it) => {
                is_point(&it.center) && is_point(&it.normal) && is_length(it.radius) && is_length(it.hole)
            }
            Self::Torus(it) => {
                is_point(&it.center) && is_point(&it.axis) && is_length(it.radius) && is_length(it.tube)
            }
            Self::Quadric(it) => {
                [it.squares, it.products, it.linear].iter().all(is_point) && is_length(it.constant.abs())
            }
            Self::Group(_) | Self::Solid(..) => true,
        };
        ensure!(
            in_range,
            "a shape has a negative radius, or a number that is not finite or past {:e}",
            limits::COORDINATE
        );
        Ok(())
    }
}

/// Returns true if every item passes a test, which runs in parallel if there are many.
fn every<T: Sync>(items: &[T], passes: impl Fn(&T) -> bool + Sync) -> bool {
    items.par_chunks(1 << 16).all(|chunk| chunk.iter().all(&passes))
}

/// A sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its center.
    pub center: DVec3,
    /// Its radius.
    pub radius: f64,
}

/// A cone between two circles. Equal radii make a cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The centers of the circles.
    pub ends: [DVec3; 2],
    /// Their radii.
    pub radii: [f64; 2],
}

/// A plane. As a solid, it is the half-space behind its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point on it.
    pub point: DVec3,
    /// The outward normal.
    pub normal: DVec3,
}

/// An annulus or a disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// Its center.
    pub center: DVec3,
    /// The outward normal.
    pub normal: DVec3,
    /// The outer radius.
    pub radius: f64,
    /// The inner radius: 0 for a disk.
    pub hole: f64,
}

/// A torus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Torus {
    /// The center.
    pub center: DVec3,
    /// The axis through the hole.
    pub axis: DVec3,
    /// The major radius.
    pub radius: f64,
    /// The minor radius.
    pub tube: f64,
}

/// The points where `squares · (x², y², z²) + products · (xy, xz, yz) + linear · (x, y, z) + constant`
/// is zero. It is negative inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadric {
    /// The weights of x², y² and z².
    pub squares: DVec3,
    /// The weights of xy, xz and yz.
    pub products: DVec3,
    /// The weights of x, y and z.
    pub linear: DVec3,
    /// The constant term.
    pub constant: f64,
}

impl Quadric {
    /// The bounding box, if the quadric is an ellipsoid.
    pub fn ellipsoid_bounds(&self) -> Option<Bounds> {
        let Self { squares, products, linear, constant } = *self;
        let DVec3 { x: xy, y: xz, z: yz } = products / 2.0;
        let matrix = DMat3::from_cols_array(&[squares.x, xy, xz, xy, squares.y, yz, xz, yz, squares.z]);
        let inverse = matrix
            .try_inverse()
            .filter(|_| squares.x > 0.0 && squares.x * squares.y > xy * xy && matrix.determinant() > 0.0)?;
        let center = inverse * linear / -2.0;
        let reach = (inverse.diagonal() * -(constant + linear.dot(center) / 2.0)).map(f64::sqrt);
        reach.is_finite().then(|| Bounds::around(center, reach))
    }

    /// A box around the inside. It may be unbounded along any axis.
    pub fn bounds(&self) -> Bounds {
        let Self { squares, products, linear, constant } = *self;
        let (is_curved, Bounds { min, max }) = (squares.cmpgt(DVec3::ZERO), Bounds::EVERYTHING);
        if products != DVec3::ZERO
            || !(is_curved | (squares.cmpeq(DVec3::ZERO) & linear.cmpeq(DVec3::ZERO))).all()
        {
            return self.ellipsoid_bounds().unwrap_or(Bounds::EVERYTHING);
        }
        // A tube, a slab or an ellipsoid along the axes.
        let center = DVec3::select(is_curved, linear / squares / -2.0, DVec3::ZERO);
        let reach = (-(constant + linear.dot(center) / 2.0) / squares).max(DVec3::ZERO).map(f64::sqrt);
        Bounds {
            min: DVec3::select(is_curved, center - reach, min),
            max: DVec3::select(is_curved, center + reach, max),
        }
    }
}

/// Instances of one object, which all share its memory and its acceleration structure.
#[derive(Clone, Debug, PartialEq)]
pub struct Instances {
    /// The instanced object. Everything that holds the same `Arc` shares it.
    pub object: Arc<Object>,
    /// The transform of each instance.
    pub placements: Vec<DAffine3>,
}

impl From<Sphere> for Shape {
    fn from(sphere: Sphere) -> Self {
        Self::Spheres(vec![sphere])
    }
}

impl From<Cone> for Shape {
    /// The cone has open ends.
    fn from(cone: Cone) -> Self {
        Self::Cones { cones: vec![cone], capped: false }
    }
}

macro_rules! shapes_from {
    ($($variant:ident),*) => {$(
        impl From<$variant> for Shape {
            fn from(shape: $variant) -> Self {
                Self::$variant(shape)
            }
        }
    )*};
}

shapes_from!(Mesh, Plane, Ring, Torus, Quadric, Instances);
