//! The shapes of scientific figures.

use super::{
    Align, Count, Exactly, Length, LevelSide, Number, Paint, Positive, Rows, Scale, Vector, VerticalAlign,
    tables,
};

tables! {
    /// Tubes with round ends along polylines.
    Tubes {
        /// Rows of x, y, z: the points of all the lines, one line after another.
        pub points: Option<Rows>,
        /// The number of points in each line. By default, there is one line.
        pub counts: Option<Vec<Count>>,
        /// The radius. By default, 0.5% of the diagonal of the points' bounding box.
        pub radius: Option<Positive>,
        /// One row of one radius for each point, in place of `radius`.
        pub radii: Option<Rows>,
        /// One row of red, green, blue and optionally alpha for each point, interpolated along the tube.
        pub colors: Option<Rows>,
        /// Whether each line's last point is joined to its first.
        pub closed: Option<bool>,
        /// Whether the tube follows a spline through the points.
        pub smooth: Option<bool>,
    }

    /// Arrows. Zero vectors are skipped, and an arrow shorter than two heads shrinks as a whole.
    Arrows {
        /// Rows of x, y, z: the tail of each arrow.
        pub starts: Option<Rows>,
        /// Rows of x, y, z: the vector from each tail to its tip.
        pub vectors: Option<Rows>,
        /// A multiplier for the vectors. 1 by default.
        pub scale: Option<Number>,
        /// The radius of the shafts. By default, 4% of the mean length.
        pub radius: Option<Positive>,
        /// The radius of the heads. By default, 2.5 times `radius`.
        pub head_radius: Option<Positive>,
        /// The length of the heads. By default, 2.6 times `head_radius`.
        pub head_length: Option<Positive>,
        /// One row of red, green, blue and optionally alpha for each arrow.
        pub colors: Option<Rows>,
    }

    /// The edges of a box or a simulation cell, given by two corners or by three vectors.
    Cell {
        /// One corner of an axis-aligned box.
        pub min: Option<Vector>,
        /// The opposite corner.
        pub max: Option<Vector>,
        /// The three edges that start at `origin`, in place of `min` and `max`.
        pub vectors: Option<Exactly<Vector, 3>>,
        /// The corner at which `vectors` start. The origin by default.
        pub origin: Option<Vector>,
        /// The radius of the edges. By default, 0.25% of the diagonal.
        pub radius: Option<Positive>,
    }

    /// The surface on which a 3D array equals a level.
    Isosurface {
        /// The array: the name of a NumPy `.npy` file, or rows that hold its numbers with the z index varying fastest.
        pub field: Option<Rows>,
        /// The number of samples along x, y and z. A `.npy` file states its own.
        pub shape: Option<Exactly<Count, 3>>,
        /// The level. By default, halfway between the least and the greatest sample.
        pub level: Option<Number>,
        /// The side of the level that is inside. By default, "below" for a negative level, and otherwise "above".
        pub inside: Option<LevelSide>,
        /// The position of the first sample. The origin by default.
        pub origin: Option<Vector>,
        /// The distance between samples. 1 by default.
        pub spacing: Option<Scale>,
        /// The three vectors of a periodic cell that the array fills, in place of `spacing`.
        pub cell: Option<Exactly<Vector, 3>>,
        /// Whether the surface is closed at the array's boundary and around missing samples, so that it is a solid.
        pub capped: Option<bool>,
        /// A second array of the same shape, which colors the surface.
        pub values: Option<Rows>,
        /// The color ramp for `values`, evenly spaced. Blue, white and red by default.
        pub colors: Option<Vec<Paint>>,
        /// The values at the two ends of the ramp. By default, the least and the greatest on the surface.
        pub range: Option<Exactly<Number, 2>>,
    }

    /// A text label.
    Text {
        /// The text, which may have several lines.
        pub string: Option<String>,
        /// The point to which the text is anchored. The origin by default.
        pub position: Option<Vector>,
        /// The font size, in the scene's units. 1 by default.
        pub size: Option<Positive>,
        /// The part of each line that is at the anchor. "center" by default.
        pub align: Option<Align>,
        /// The part of the text's height that is at the anchor. "middle" by default.
        pub valign: Option<VerticalAlign>,
        /// A shift along the text's own axes: to the right, upward and toward the reader.
        pub offset: Option<Vector>,
        /// A TrueType or OpenType file. DejaVu Sans by default.
        pub font: Option<String>,
        /// The direction in which the text faces. By default, it faces the camera.
        pub normal: Option<Vector>,
        /// The text's up direction, if it has a `normal`. [0, 1, 0] by default.
        pub up: Option<Vector>,
        /// The thickness behind the face. Above 0, the text is a solid, and is lit like any other.
        pub depth: Option<Length>,
    }
}
