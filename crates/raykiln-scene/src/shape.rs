//! Geometry. Whatever can come in bulk is an array, never an object an item.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::{Mesh, Object};

/// The geometry of an [`Object`].
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// One item a sphere.
    Spheres(Vec<Sphere>),
    /// One item a cone or cylinder.
    Cones(Vec<Cone>),
    /// One item a triangle.
    Mesh(Mesh),
    /// One item a placement.
    Instances(Instances),
    /// Objects that move and inherit a material together.
    Group(Vec<Object>),
}

impl Shape {
    /// The number of items that a [`PerItem`](crate::PerItem) describes.
    pub fn item_count(&self) -> usize {
        match self {
            Self::Spheres(spheres) => spheres.len(),
            Self::Cones(cones) => cones.len(),
            Self::Mesh(mesh) => mesh.triangles.len(),
            Self::Instances(instances) => instances.placements.len(),
            Self::Group(objects) => objects.len(),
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

/// The side of a cone between two circles, with open ends. Equal radii make a cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The centres of the circles.
    pub ends: [DVec3; 2],
    /// Their radii.
    pub radii: [f64; 2],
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
    fn from(cone: Cone) -> Self {
        Self::Cones(vec![cone])
    }
}

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<Instances> for Shape {
    fn from(instances: Instances) -> Self {
        Self::Instances(instances)
    }
}
