//! Splines through values at given times.

use super::value::{Spline, SplineKind as Kind};
use super::{Result, Terms, Token, Value};
use crate::Parser;

fn kind(word: &str) -> Option<Kind> {
    match word {
        "linear_spline" => Some(Kind::Linear),
        "quadratic_spline" => Some(Kind::Quadratic),
        "cubic_spline" => Some(Kind::Cubic),
        "natural_spline" => Some(Kind::Natural),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn spline(&mut self) -> Result<Spline> {
        self.expect('{')?;
        let is_named =
            matches!(self.peek()?, Token::Name(_)) && self.stream.cursor.glance() != Token::Sign('(');
        let named = self.eat_named(|it| {
            if let (Value::Spline(it), true) = (it, is_named) { Some(Spline::clone(it)) } else { None }
        })?;
        let mut spline = named.unwrap_or(Spline { kind: Kind::Linear, points: Vec::new() });
        self.make(size_of_val(&*spline.points))?;
        self.items("a point", |parser| {
            if parser.starts_terms()? {
                let time = parser.float()?;
                parser.comma()?;
                let (value, at) = (parser.terms()?, spline.points.partition_point(|point| point.0 < time));
                let is_taken = spline.points.get(at).is_some_and(|point| point.0 == time);
                parser.spend((spline.points.len() - at) / 32)?;
                parser.hold(2 * size_of::<(f64, Terms)>())?;
                spline.points.splice(at..at + usize::from(is_taken), [(time, value)]);
            } else if let Some(kind) = kind(parser.take_word()?) {
                spline.kind = kind;
            } else {
                parser.put_back();
                return Ok(false);
            }
            Ok(true)
        })?;
        if spline.points.is_empty() { Err(self.error("a spline needs a point")) } else { Ok(spline) }
    }

    pub(super) fn call_spline(&mut self, spline: &Spline) -> Result<Terms> {
        self.expect('(')?;
        let (time, mut chosen) = (self.float()?, spline.kind);
        if self.eat(',')? {
            chosen = kind(self.take_word()?).ok_or_else(|| self.unexpected("a kind of spline"))?;
        }
        self.spend(spline.points.len() / 4)?;
        let count = spline.points.iter().map(|point| point.1.count).fold(2, usize::max);
        let term = |term: usize| {
            value(chosen, &Vec::from_iter(spline.points.iter().map(|it| (it.0, it.1.values[term]))), time)
        };
        self.expect(')').map(|()| Terms::new(&Vec::from_iter((0..count).map(term))))
    }
}

/// Beyond its ends a spline is level. The outer points of a cubic one only steer it.
fn value(kind: Kind, points: &[(f64, f64)], time: f64) -> f64 {
    let steering = usize::from(matches!(kind, Kind::Cubic) && points.len() >= 4);
    let (first, last) = (steering, points.len() - 1 - steering);
    if time <= points[first].0 || time >= points[last].0 {
        return points[if time <= points[first].0 { first } else { last }].1;
    }
    let at = points.partition_point(|point| point.0 <= time) - 1;
    let width = |at: usize| points[at + 1].0 - points[at].0;
    let slope = |at: usize| (points[at + 1].1 - points[at].1) / width(at);
    let (past, short) = (time - points[at].0, points[at + 1].0 - time);
    // Each kind is the straight line, less a sag that is zero at both ends.
    let sag = match kind {
        Kind::Quadratic if points.len() > 2 => {
            let left = at.saturating_sub(1);
            (slope(left + 1) - slope(left)) / (width(left) + width(left + 1))
        }
        Kind::Cubic if steering == 1 => {
            ((slope(at) - slope(at - 1)) * short + (slope(at + 1) - slope(at)) * past)
                / (2.0 * width(at) * width(at))
        }
        Kind::Natural => {
            // The second derivatives, from a tridiagonal system.
            let (mut diagonal, mut bends) = (vec![1.0; points.len()], vec![0.0; points.len()]);
            for row in 1..last {
                let factor = if row == 1 { 0.0 } else { width(row - 1) / diagonal[row - 1] };
                diagonal[row] = 2.0 * (width(row - 1) + width(row)) - factor * width(row - 1);
                bends[row] = 6.0 * (slope(row) - slope(row - 1)) - factor * bends[row - 1];
            }
            (1..last)
                .rev()
                .for_each(|row| bends[row] = (bends[row] - width(row) * bends[row + 1]) / diagonal[row]);
            (bends[at] * (width(at) + short) + bends[at + 1] * (width(at) + past)) / (6.0 * width(at))
        }
        _ => 0.0,
    };
    points[at].1 + slope(at) * past - sag * past * short
}
