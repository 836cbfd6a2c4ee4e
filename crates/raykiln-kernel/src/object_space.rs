//! Transforms rays into object space, and normals back to the parent space.

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};

use crate::lanes::{Real, Scalar};
use crate::shape::Gather;
use crate::{FAR, Rays, Vector};

/// The transform from a parent space to an object's own coordinates.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ObjectSpace<T: Scalar> {
    /// The object's origin, in the parent space.
    position: T::Point,
    /// The rows of the matrix that takes vectors from the parent space to object space.
    rows: [T::Point; 3],
}

impl ObjectSpace<f64> {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rows: DVec3::AXES };

    /// Returns `None` if the transform is singular.
    pub fn new(parent_from_object: DAffine3) -> Option<Self> {
        let rows = parent_from_object.matrix3.try_inverse()?.transpose();
        Some(Self { position: parent_from_object.translation, rows: [rows.x_axis, rows.y_axis, rows.z_axis] })
    }

    pub fn narrow(&self) -> ObjectSpace<f32> {
        ObjectSpace { position: self.position.as_vec3(), rows: self.rows.map(|row| row.as_vec3()) }
    }
}

impl ObjectSpace<f32> {
    pub const WORLD: Self = Self { position: Vec3::ZERO, rows: Vec3::AXES };

    /// The transform to a space that is nested in this one.
    pub fn then(&self, inner: &Self) -> Self {
        let offset = self.parent_from_object().matrix3 * inner.position.as_dvec3();
        Self {
            position: self.position + offset.as_vec3(),
            rows: inner.rows.map(|row| self.outer_gradient(row)),
        }
    }

    /// The inverse of this transform.
    pub fn parent_from_object(&self) -> DAffine3 {
        let [x, y, z] = self.rows.map(|row| row.as_dvec3());
        DAffine3::from_mat3_translation(
            DMat3::from_cols(x, y, z).transpose().inverse(),
            self.position.as_dvec3(),
        )
    }

    /// Transforms one gradient or normal to the parent space.
    #[inline]
    pub fn outer_gradient(&self, gradient: Vec3) -> Vec3 {
        self.normal_matrix() * gradient
    }

    /// The inverse transpose of the matrix that takes vectors to the parent space.
    #[inline]
    pub fn normal_matrix(&self) -> Mat3 {
        Mat3::from_cols(self.rows[0], self.rows[1], self.rows[2])
    }
}

impl<T: Scalar> ObjectSpace<T> {
    /// The same transform in every lane.
    #[inline(always)]
    pub fn splat<F: Real<Element = T>>(&self, simd: F::Level) -> ObjectSpaces<F> {
        Gather::new(simd, [self]).load()
    }
}

impl<F: Real, const N: usize> Gather<'_, F, ObjectSpace<F::Element>, N> {
    #[inline(always)]
    pub fn load(&self) -> ObjectSpaces<F> {
        ObjectSpaces {
            position: self.vector_and_scalar(|it| (it.position, it.rows[0][0])).0,
            rows: [
                self.vector_and_scalar(|it| (it.rows[0], it.rows[1][0])).0,
                self.vector_and_scalar(|it| (it.rows[1], it.rows[2][0])).0,
                self.vector_and_scalar(|it| (it.rows[2], it.rows[2][2])).0,
            ],
        }
    }
}

/// An [`ObjectSpace`] in each lane.
#[derive(Clone, Copy)]
pub struct ObjectSpaces<F> {
    position: Vector<F>,
    pub rows: [Vector<F>; 3],
}

impl<F: Real> ObjectSpaces<F> {
    /// Returns the rays in object space, and the factor by which distances along each ray are scaled.
    #[inline(always)]
    pub fn rays(&self, rays: &Rays<F>) -> (Rays<F>, F) {
        let direction = self.vector(rays.direction);
        let scale = direction.length();
        let local = Rays {
            origin: self.point(rays.origin),
            direction: direction * scale.recip(),
            start: rays.start * scale,
            end: (rays.end * scale).min(scale.constant(FAR.into())),
            active: rays.active,
        };
        (local, scale)
    }

    #[inline(always)]
    pub fn point(&self, point: Vector<F>) -> Vector<F> {
        self.vector(point - self.position)
    }

    /// Transforms a normal to the parent space. The normal stays on the same side of its surface, even under
    /// mirroring.
    #[inline(always)]
    pub fn outer_normal(&self, normal: Vector<F>) -> Vector<F> {
        normal.combine(self.rows)
    }

    #[inline(always)]
    fn vector(&self, vector: Vector<F>) -> Vector<F> {
        Vector::new(vector.dot(self.rows[0]), vector.dot(self.rows[1]), vector.dot(self.rows[2]))
    }
}
