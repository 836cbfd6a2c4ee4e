//! Parsers for option values.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use raykiln::{Size, limits};

pub fn parse_size(text: &str) -> Result<Size, String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height) = sides.ok_or("expected a width and a height, such as 1920x1080")?;
    let size = Size::new(width, height);
    size.validate().map(|()| size).map_err(|invalid| invalid.to_string())
}

/// Returns a parser that selects one of `choices` by name.
pub fn named<T: Copy + Send + Sync + 'static>(
    choices: Vec<T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().copied().map(name)).try_map(move |word| {
        choices
            .iter()
            .copied()
            .find(|&choice| name(choice).eq_ignore_ascii_case(&word))
            .ok_or("unknown value")
    })
}

pub fn parse_pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let pixel =
        text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pixel.ok_or("expected a column and a row, such as 400,300")
}

pub fn parse_tolerance(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|value: &f32| value.is_finite() && *value >= 0.0)
        .ok_or("expected a number, 0 or more")
}

pub fn parse_noise(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|noise| (0.0..=1.0).contains(noise)).ok_or("expected a number from 0 to 1")
}

pub fn parse_exposure(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|stops: &f32| stops.abs() <= limits::EXPOSURE)
        .ok_or_else(|| format!("expected a number of stops from -{0} to {0}", limits::EXPOSURE))
}

pub fn parse_frames(text: &str) -> Result<[u32; 2], String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = first
        .trim()
        .parse()
        .ok()
        .zip(last.trim().parse().ok())
        .filter(|(first, last)| first <= last && *last <= limits::FRAME);
    ends.map(Into::into).ok_or_else(|| {
        format!("expected a frame number or an ascending range such as 1..100, up to {}", limits::FRAME)
    })
}

/// Returns a parser of the numbers in a range.
pub fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}
