//! Objects and their shapes.

use super::figure::{Arrows, Cell, Isosurface, Text, Tubes};
use super::values::either;
use super::{
    BaseColor, Exactly, Fraction, Length, Material, Matrix, Number, ObjectKey, Rows, Scale, Side, Vector,
    tables,
};

tables! {
    /// One shape, with its material and its transform.
    Object {
        /// The name of a defined or built-in material, or a material's keys. By default, the material of the enclosing object.
        pub material: Option<MaterialChoice>,
        /// A sphere.
        pub sphere: Option<Box<Sphere>>,
        /// An axis-aligned box.
        #[serde(rename = "box")]
        pub cuboid: Option<Box<Cuboid>>,
        /// An infinite plane. As a solid, it is the half-space behind its normal.
        pub plane: Option<Box<Plane>>,
        /// A disk.
        pub disk: Option<Box<Ring>>,
        /// A disk with a `hole`.
        pub ring: Option<Box<Ring>>,
        /// A cylinder.
        pub cylinder: Option<Box<Cone>>,
        /// A cone.
        pub cone: Option<Box<Cone>>,
        /// A torus.
        pub torus: Option<Box<Torus>>,
        /// A quadric surface. Its polynomial is negative inside.
        pub quadric: Option<Box<Quadric>>,
        /// A triangle, given by its three vertices.
        pub triangle: Option<Box<Exactly<Vector, 3>>>,
        /// The vertices of a flat polygon, in order. It may be concave.
        pub polygon: Option<Rows>,
        /// A closed mesh. Its faces may have either winding.
        pub polyhedron: Option<Box<Mesh>>,
        /// An indexed mesh. Its faces are wound counterclockwise as seen from outside.
        pub mesh: Option<Box<Mesh>>,
        /// Many spheres. Each row is x, y, z, radius, and optionally red, green, blue and alpha.
        pub spheres: Option<Rows>,
        /// Many cylinders. Each row is x, y, z, x, y, z, radius, and optionally red, green, blue and alpha.
        pub cylinders: Option<Rows>,
        /// Many cones. Each row is x, y, z, radius, x, y, z, radius, and optionally red, green, blue and alpha.
        pub cones: Option<Rows>,
        /// Many triangles. Each row is x, y, z for each of three vertices, and optionally red, green, blue and alpha.
        pub triangles: Option<Rows>,
        /// Tubes along polylines.
        pub tubes: Option<Box<Tubes>>,
        /// Arrows.
        pub arrows: Option<Box<Arrows>>,
        /// The edges of a box or a simulation cell.
        pub cell: Option<Box<Cell>>,
        /// An isosurface of a 3D array.
        pub isosurface: Option<Box<Isosurface>>,
        /// A text label.
        pub text: Option<Box<Text>>,
        /// An OBJ, STL, PLY, glTF or XYZ file. A `material` or `color` on this object replaces the model's materials.
        pub model: Option<String>,
        /// An instance: the name of an object in `define`, whose geometry this object shares.
        #[serde(rename = "use")]
        pub name: Option<String>,
        /// Objects that share a transform and a material.
        pub group: Option<Vec<Object>>,
        /// The CSG union of these solids, which has no inner surfaces.
        pub union: Option<Vec<Object>>,
        /// The CSG intersection of these solids.
        pub intersection: Option<Vec<Object>>,
        /// The CSG difference: the first of these solids minus the rest.
        pub difference: Option<Vec<Object>>,
        /// Whether cylinders and cones have no end caps.
        pub open: Option<bool>,
        /// Replaces the material's color.
        pub color: Option<BaseColor>,
        /// Multiplies the opacity of every material in the object. It also makes a mesh's `alphas` blend.
        pub opacity: Option<Fraction>,
        /// For `spheres`, `cylinders`, `cones` or `triangles`: a row with the opacity of each item.
        pub opacities: Option<Rows>,
        /// Solids that cut away parts of the surface without capping the cuts. They move with the object.
        pub clip: Option<Vec<Object>>,
        /// A solid that cuts away part of the object and caps the cut. It moves with the object.
        pub cut: Option<Box<Object>>,
        /// In a clip or a cut only: the side that is cut away. By default, the inside, or the front of a plane.
        pub remove: Option<Side>,
        /// The three rows of an affine transform, applied before `scale`.
        pub matrix: Option<Box<Matrix>>,
        /// A scale about the origin.
        pub scale: Option<Scale>,
        /// A rotation about the x, y and z axes in that order, in degrees, applied after `scale`.
        pub rotate: Option<Vector>,
        /// A translation, applied after `rotate`.
        pub translate: Option<Vector>,
        /// Instances of the transformed object, which share its geometry. Each row is x, y, z; or those and a
        /// scale; or those, a scale and three angles; or the twelve numbers of a `matrix`.
        pub placements: Option<Rows>,
        /// Keyframes of `scale`, `rotate` and `translate`, in order of frame.
        pub keys: Option<Vec<ObjectKey>>,
    }

    /// A sphere.
    Sphere {
        /// The center. The origin by default.
        pub center: Option<Vector>,
        /// The radius. 1 by default.
        pub radius: Option<Length>,
    }

    /// A box, given by its `size` and `center` or by two corners.
    Cuboid {
        /// The lengths of its sides. 1 by default.
        pub size: Option<Scale>,
        /// The center. The origin by default.
        pub center: Option<Vector>,
        /// One corner.
        pub min: Option<Vector>,
        /// The opposite corner.
        pub max: Option<Vector>,
    }

    /// A plane.
    Plane {
        /// Any point on the plane. The origin by default.
        pub point: Option<Vector>,
        /// The normal, which points toward the plane's front. [0, 1, 0] by default.
        pub normal: Option<Vector>,
    }

    /// A disk or a ring.
    Ring {
        /// The center. The origin by default.
        pub center: Option<Vector>,
        /// The normal. [0, 1, 0] by default.
        pub normal: Option<Vector>,
        /// The radius. 1 by default.
        pub radius: Option<Length>,
        /// The radius of the hole: by default 0 for a disk, and half of `radius` for a ring.
        pub hole: Option<Length>,
    }

    /// A cylinder or a cone.
    Cone {
        /// The center of one end. The origin by default.
        pub from: Option<Vector>,
        /// The center of the other end. [0, 1, 0] by default.
        pub to: Option<Vector>,
        /// The radius at `from`. 1 by default.
        pub radius: Option<Length>,
        /// The radius at `to`: by default the same for a cylinder, and 0 for a cone.
        pub to_radius: Option<Length>,
        /// Whether it has no end caps.
        pub open: Option<bool>,
    }

    /// A torus: a tube around a circle.
    Torus {
        /// The center. The origin by default.
        pub center: Option<Vector>,
        /// The axis through the hole. [0, 1, 0] by default.
        pub axis: Option<Vector>,
        /// The major radius, which is that of the circle. 1 by default.
        pub radius: Option<Length>,
        /// The minor radius, which is that of the tube. By default, a quarter of `radius`.
        pub tube: Option<Length>,
    }

    /// The coefficients of a quadric's polynomial. Each is 0 by default.
    Quadric {
        /// The coefficients of x², y² and z².
        pub squares: Option<Vector>,
        /// The coefficients of xy, xz and yz.
        pub products: Option<Vector>,
        /// The coefficients of x, y and z.
        pub linear: Option<Vector>,
        /// The constant term.
        pub constant: Option<Number>,
    }

    /// An indexed mesh.
    Mesh {
        /// Rows of x, y, z.
        pub vertices: Option<Rows>,
        /// Rows of three or more indices into `vertices`, from 0.
        pub faces: Option<Rows>,
        /// Vertex normals for smooth shading: one row of x, y, z for each vertex.
        pub normals: Option<Rows>,
        /// Texture coordinates: one row of u, v for each vertex.
        pub uvs: Option<Rows>,
        /// One row of red, green, blue for each vertex, which multiplies the material's color.
        pub colors: Option<Rows>,
        /// One row of one number for each vertex, which multiplies the alpha of the material's `cutout`.
        pub alphas: Option<Rows>,
        /// Texture coordinates for the mapping "second-uv": one row of u, v for each vertex.
        pub second_uvs: Option<Rows>,
        /// Tangents for normal maps: one row of x, y, z, w for each vertex. The bitangent is the normal crossed with
        /// the tangent, times the sign of w.
        pub tangents: Option<Rows>,
    }
}

either! {
    /// A material's name, or its keys.
    MaterialChoice, "a material's name, or a table of its keys", { text Named(String), table Given(Box<Material>) }
}
