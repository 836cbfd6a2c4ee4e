//! Lays out lines of text in a TrueType or OpenType font.

use glam::{DVec2, dvec2};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::Outline;
use crate::{Error, limits};

/// How far a flattened curve may stray from the true one, in ems.
const TOLERANCE: f64 = 2e-4;

/// The distance between baselines, in ems.
const LINE_SPACING: f64 = 1.2;

/// The height of capitals in a font that neither states it nor has an H, in ems.
const CAP_HEIGHT: f64 = 0.7;

/// A parsed font.
pub struct Font<'a>(Face<'a>);

/// The size and the position of some text.
#[derive(Clone, Copy, Debug)]
pub struct TextLayout {
    /// The size of the em square.
    pub size: f64,
    /// The point of the text that lies at the origin, as fractions from 0 to 1. Horizontally, each line runs from its start to
    /// its end. Vertically, the text runs from the last baseline to the top of the first line's capitals.
    pub anchor: DVec2,
}

impl<'a> Font<'a> {
    /// The bundled font, DejaVu Sans.
    pub fn bundled() -> &'static [u8] {
        dejavu::sans::regular()
    }

    /// Parses a font file, or the first font of a collection.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Face::parse(bytes, 0).map(Self).map_err(|error| Error::BadFont(error.to_string()))
    }

    /// Lays out text from left to right, with a line for each line break.
    pub fn outline(&self, text: &str, layout: TextLayout) -> Result<Outline, Error> {
        Error::check_limit(text.chars().count(), limits::CHARACTERS, "characters")?;
        let em = f64::from(self.0.units_per_em());
        let descent = text.lines().count().saturating_sub(1) as f64 * LINE_SPACING * em;
        let cap_height = self.cap_height().map_or(CAP_HEIGHT * em, f64::from);
        let mut baseline = descent - layout.anchor.y * (descent + cap_height);
        let mut pen = Pen { contours: Vec::new(), x: 0.0, points: 0, tolerance: TOLERANCE * em };
        for line in text.lines() {
            let first = pen.contours.len();
            self.draw(line, &mut pen)?;
            let start = dvec2(-layout.anchor.x * pen.x, baseline);
            let points = pen.contours[first..].iter_mut().flatten();
            points.for_each(|point| *point = (*point + start) * (layout.size / em));
            baseline -= LINE_SPACING * em;
        }
        Ok(Outline { contours: pen.contours })
    }

    fn cap_height(&self) -> Option<i16> {
        let measured = || Some(self.0.glyph_bounding_box(self.0.glyph_index('H')?)?.y_max);
        self.0.capital_height().filter(|&height| height > 0).or_else(measured)
    }

    /// Draws one line from the origin, in font units, and leaves the pen at its end.
    fn draw(&self, text: &str, pen: &mut Pen) -> Result<(), Error> {
        pen.x = 0.0;
        let mut previous = None;
        for character in text.chars() {
            let glyph = self.0.glyph_index(character).filter(|glyph| glyph.0 != 0);
            let glyph = glyph.ok_or(Error::MissingGlyph(character))?;
            pen.x +=
                previous.replace(glyph).and_then(|left| self.kerning(left, glyph)).map_or(0.0, f64::from);
            self.0.outline_glyph(glyph, pen);
            Error::check_limit(pen.points, limits::OUTLINE_POINTS, "points in the outlines")?;
            pen.x += self.0.glyph_hor_advance(glyph).map_or(0.0, f64::from);
        }
        Ok(())
    }

    fn kerning(&self, left: GlyphId, right: GlyphId) -> Option<i16> {
        let tables = self.0.tables().kern?.subtables.into_iter();
        tables.filter(|table| table.horizontal).find_map(|table| table.glyphs_kerning(left, right))
    }
}

/// Flattens the curves of glyphs.
struct Pen {
    contours: Vec<Vec<DVec2>>,
    /// The position of the current glyph along its line.
    x: f64,
    /// The number of points so far, including any past the limit.
    points: usize,
    tolerance: f64,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> DVec2 {
        dvec2(self.x + f64::from(x), y.into())
    }

    /// Continues the contour along the Bézier curve with these control points after the current point.
    fn curve(&mut self, controls: &[DVec2]) {
        let Some(contour) = self.contours.last_mut() else { return };
        let controls = Vec::from_iter(contour.last().into_iter().chain(controls).copied());
        // Wang's formula bounds the error of uniform subdivision.
        let bend = controls.array_windows().map(|[a, b, c]| (a - 2.0 * b + c).length()).fold(0.0, f64::max);
        let degree = (controls.len() - 1) as f64;
        let steps = ((degree * (degree - 1.0) * bend / (8.0 * self.tolerance)).sqrt().ceil() as usize).max(1);
        self.points = self.points.saturating_add(steps);
        if self.points <= limits::OUTLINE_POINTS {
            contour.extend((1..=steps).map(|step| de_casteljau(&controls, step as f64 / steps as f64)));
        }
    }
}

fn de_casteljau(controls: &[DVec2], t: f64) -> DVec2 {
    match controls {
        [] | [_] => controls.first().copied().unwrap_or_default(),
        _ => de_casteljau(&controls[..controls.len() - 1], t).lerp(de_casteljau(&controls[1..], t), t),
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.points = self.points.saturating_add(1);
        if self.points <= limits::OUTLINE_POINTS {
            self.contours.push(vec![self.point(x, y)]);
        }
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.curve(&[self.point(x, y)]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve(&[self.point(x1, y1), self.point(x, y)]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.curve(&[self.point(x1, y1), self.point(x2, y2), self.point(x, y)]);
    }

    fn close(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::*;

    fn outline(text: &str, anchor: DVec2) -> Result<Outline, Error> {
        Font::parse(Font::bundled())?.outline(text, TextLayout { size: 2048.0, anchor })
    }

    #[test]
    fn extruded_glyphs_are_closed_and_have_the_volume_of_their_faces() {
        for character in ('!'..='~').chain('α'..='ω').chain("ÅÇ°µΔΩ₀₁₂₈⁰¹²³⁻⁺±×→".chars())
        {
            let outline = outline(&character.to_string(), DVec2::ZERO).unwrap();
            let solid = outline.extruded(3.0);
            assert!(is_oriented_and_closed(&solid), "{character}");
            assert_within(volume(&solid), 3.0 * area(&outline.filled()), 1e-9);
        }
    }

    #[test]
    fn the_anchor_is_measured_from_the_baseline_and_the_capitals() {
        // In this font, capitals are 1493 units high.
        let height = 1493.0 + LINE_SPACING * 2048.0;
        for anchor in [0.0, 0.5, 1.0] {
            let points = outline("H\nHHH", dvec2(0.5, anchor)).unwrap().contours.concat();
            let min = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
            let max = points.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
            assert!((min.y + anchor * height).abs() < 1e-9 && (max.y - min.y - height).abs() < 1e-9);
            assert!((min.x + max.x).abs() < 1e-9);
        }
    }

    #[test]
    fn bad_input_is_an_error() {
        assert_eq!(outline("a漢", DVec2::ZERO).err(), Some(Error::MissingGlyph('漢')));
        assert!(matches!(outline(&"a".repeat(10_001), DVec2::ZERO), Err(Error::TooMany { .. })));
        assert!(matches!(Font::parse(b"not a font"), Err(Error::BadFont(_))));
    }
}
