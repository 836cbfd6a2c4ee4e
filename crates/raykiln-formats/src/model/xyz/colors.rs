//! Finds the color among columns that have no names.

use raykiln_scene::Color;

/// The numbers that follow the position in each row.
pub struct Extras {
    /// Whole rows, in the order of the file.
    pub blocks: Vec<Vec<f32>>,
    pub width: usize,
}

impl Extras {
    /// Returns the first of the three columns that hold the color, if any do.
    pub fn find_color(&self, extension: &str, warn: &mut dyn FnMut(String)) -> Option<usize> {
        let mut candidates = Vec::from_iter(0..self.width.saturating_sub(2));
        match extension {
            "xyzn" => return None,
            "xyzrgb" => return candidates.first().copied(),
            _ => {}
        }
        // A normal follows the position or ends the row.
        let is_normal = |first: &usize| {
            self.all(*first, |vector| vector == Color::ZERO || (vector.length() - 1.0).abs() < 0.01)
        };
        let ends = [candidates.last().copied(), candidates.first().copied()];
        if let Some(normal) = ends.into_iter().flatten().find(is_normal) {
            candidates.retain(|first| first.abs_diff(normal) >= 3);
        }
        let is_within = |color: Color, white: f32| color.min_element() >= 0.0 && color.max_element() <= white;
        let is_only = candidates.len() == 1;
        candidates.retain(|&first| {
            self.all(first, |color| is_within(color, if is_only { 255.0 } else { 1.0 }))
                || self.all(first, |color| is_within(color, 65_535.0) && color == color.round())
        });
        // A wide-ranging intensity beside 8-bit channels is not part of a 16-bit color.
        let is_8_bit = |first: &usize| self.all(*first, |color| is_within(color, 255.0));
        if candidates.iter().any(is_8_bit) {
            candidates.retain(is_8_bit);
        }
        match candidates[..] {
            [] | [_] => candidates.pop(),
            // PTS puts an intensity before the color.
            _ if extension == "pts" && candidates.contains(&1) => Some(1),
            // A constant column is an alpha after the color, or an unused intensity before it.
            [first, second] if self.is_constant(second + 2) => Some(first),
            [first, second] if self.is_constant(first) => Some(second),
            _ => {
                let first =
                    candidates.into_iter().min_by(|&a, &b| self.chroma(a).total_cmp(&self.chroma(b)))?;
                warn(format!(
                    "several columns could hold the color, and numbers {} to {} are used; \
                     to choose others, add a heading such as `x y z intensity r g b`",
                    first + 4,
                    first + 6
                ));
                Some(first)
            }
        }
    }

    /// The colors in three columns, on a scale of 0 to 1 or of 0 to 255.
    pub fn colors(&self, first: usize) -> Vec<Color> {
        let is_16_bit = !self.all(first, |color| color.max_element() < 256.0);
        let scale = if is_16_bit { 257.0 } else { 1.0 };
        self.triples(first).map(|color| color / scale).collect()
    }

    fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.blocks.iter().flat_map(|block| block.chunks_exact(self.width))
    }

    fn triples(&self, first: usize) -> impl Iterator<Item = Color> {
        self.rows().map(move |row| Color::from_slice(&row[first..]))
    }

    /// Tests the three columns from `first` on, in every row where they are finite.
    fn all(&self, first: usize, test: impl Fn(Color) -> bool) -> bool {
        self.triples(first).filter(|triple| triple.is_finite()).all(test)
    }

    fn is_constant(&self, column: usize) -> bool {
        self.rows().zip(self.rows().skip(1)).all(|(row, next)| row[column] == next[column])
    }

    /// The total difference between the channels. In a photograph, it is smaller than between unrelated columns.
    fn chroma(&self, first: usize) -> f64 {
        let finite = self.triples(first).filter(|color| color.is_finite());
        finite.map(|color| f64::from(color.max_element() - color.min_element())).sum()
    }
}
