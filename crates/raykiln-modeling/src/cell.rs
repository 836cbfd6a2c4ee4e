//! The edges of a box or a simulation cell.

use glam::DVec3;
use raykiln_scene::{Cone, Sphere};

use crate::{Assembly, Rgba};

/// The default radius of the edges, as a fraction of the diagonal.
const RADIUS: f64 = 0.0025;

/// A parallelepiped.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// One corner.
    pub origin: DVec3,
    /// The three edges from that corner. Any may be zero, as in the cell of a 2D material.
    pub vectors: [DVec3; 3],
}

impl Cell {
    /// Builds a cylinder along each edge and a sphere at each corner. The default radius follows the cell's size.
    pub fn edges(&self, radius: Option<f64>) -> Assembly {
        let vectors = Vec::from_iter(self.vectors.into_iter().filter(|&vector| vector != DVec3::ZERO));
        let diagonal = vectors.iter().map(|vector| vector.length_squared()).sum::<f64>().sqrt();
        let radius = radius.unwrap_or(RADIUS * diagonal);
        let mut assembly = Assembly::default();
        // Each bit of a corner's index says whether the corner includes one of the vectors.
        for corner in 0..1 << vectors.len() {
            let vectors_with = |bit| (0..vectors.len()).filter(move |axis| corner >> axis & 1 == bit);
            let center = self.origin + vectors_with(1).map(|axis| vectors[axis]).sum::<DVec3>();
            assembly.spheres.push(Sphere { center, radius }, Rgba::ONE);
            for axis in vectors_with(0) {
                assembly
                    .cones
                    .push(Cone { ends: [center, center + vectors[axis]], radii: [radius; 2] }, Rgba::ONE);
            }
        }
        assembly
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn each_edge_joins_two_corners() {
        for (third, corners, edges) in [(dvec3(1.0, 1.0, 4.0), 8, 12), (DVec3::ZERO, 4, 4)] {
            let cell = Cell { origin: DVec3::ONE, vectors: [DVec3::X, third, dvec3(0.5, 2.0, 0.0)] };
            let Assembly { spheres, cones, .. } = cell.edges(None);
            assert_eq!((spheres.items.len(), cones.items.len()), (corners, edges));
            for sphere in spheres.items {
                let meeting = cones.items.iter().filter(|cone| cone.ends.contains(&sphere.center));
                assert_eq!(meeting.count(), 2 * edges / corners);
            }
        }
    }
}
