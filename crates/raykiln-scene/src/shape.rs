//! Geometry. Whatever can come in bulk is an array, never an object an item.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use crate::{Bounds, Mesh, Object};

/// The geometry of an [`Object`].
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// One item a sphere.
    Spheres(Vec<Sphere>),
    /// One item a cone or cylinder.
    Cones {
        /// The items.
        cones: Vec<Cone>,
        /// Whether discs close their ends.
        capped: bool,
    },
    /// One item a triangle.
    Mesh(Mesh),
    /// A box along the axes.
    Box(Bounds),
    /// A plane without end.
    Plane(Plane),
    /// A disk, with or without a hole.
    Ring(Ring),
    /// A torus.
    Torus(Torus),
    /// Any surface of the second degree.
    Quadric(Quadric),
    /// One item a placement.
    Instances(Instances),
    /// Objects that move and inherit a material together.
    Group(Vec<Object>),
    /// The surface of a combination of solids. Each part of it has the material of the operand that
    /// it comes from. An operand with none takes the combination's, or failing that, unless this is a
    /// union, the first operand's.
    ///
    /// A solid is any object with an inside: not a ring, an open cone or an open mesh. A group counts
    /// as the union of its members.
    Solid(Operation, Vec<Object>),
}

/// A way to combine solids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// What is inside any, with no inner walls.
    Union,
    /// What is inside all.
    Intersection,
    /// What is inside the first and none of the rest.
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

    /// The objects that it holds directly.
    pub fn members(&self) -> &[Object] {
        match self {
            Self::Group(objects) | Self::Solid(_, objects) => objects,
            _ => &[],
        }
    }

    /// Why it has no inside, if so. The objects that it holds or copies are not looked at.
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
}

/// A sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: DVec3,
    /// Its radius.
    pub radius: f64,
}

/// A cone between two circles. Equal radii make a cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The centres of the circles.
    pub ends: [DVec3; 2],
    /// Their radii.
    pub radii: [f64; 2],
}

/// A plane. As a solid, it is all that lies behind its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point on it.
    pub point: DVec3,
    /// Toward its outward side.
    pub normal: DVec3,
}

/// The flat part between two circles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// Their centre.
    pub center: DVec3,
    /// Toward its outward side.
    pub normal: DVec3,
    /// The outer radius.
    pub radius: f64,
    /// The inner radius: 0 for a disk.
    pub hole: f64,
}

/// A tube around a circle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Torus {
    /// The circle's centre.
    pub center: DVec3,
    /// Through the hole.
    pub axis: DVec3,
    /// The circle's radius.
    pub radius: f64,
    /// The tube's radius.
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
    /// Its box, if it is an ellipsoid.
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

    /// A box around its inside. It may be endless along any axis.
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

/// Copies of one object, which all share its memory and its acceleration structure.
#[derive(Clone, Debug, PartialEq)]
pub struct Instances {
    /// What is copied. Every holder of the same `Arc` shares it.
    pub object: Arc<Object>,
    /// Where each copy goes.
    pub placements: Vec<DAffine3>,
}

impl From<Sphere> for Shape {
    fn from(sphere: Sphere) -> Self {
        Self::Spheres(vec![sphere])
    }
}

impl From<Cone> for Shape {
    /// With open ends.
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
