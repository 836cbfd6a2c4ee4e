//! Interpolates keyframes.

use glam::{DAffine3, DVec3};
use raykiln_scene::{Color, Encoding, limits};
use raykiln_spec::{self as spec, Angle, FOV, Length, Positive, Scale, Timed, Vector, Weight};

use super::file::At;
use super::transform;
use crate::tokens::Result;

/// The frame at which a table's own values apply, which is also the frame of a still image.
pub const FIRST_FRAME: u32 = 1;

/// Returns the frames of the keyframes in the table `at`, and checks that they increase.
pub fn frames<K: Timed>(keys: Option<&[K]>, at: At) -> Result<Vec<u32>> {
    let mut frames: Vec<u32> = Vec::new();
    for (index, key) in keys.unwrap_or_default().iter().enumerate() {
        let reject = |cause: String| Err(at.key("keys").index(index).key("frame").error(cause));
        match (key.timing().0, frames.last()) {
            (None, _) => return reject("a keyframe needs a `frame`".into()),
            (Some(frame), _) if frame > limits::FRAME => {
                return reject(format!("this exceeds the limit of {}", limits::FRAME));
            }
            (Some(frame), Some(&last)) if frame <= last => {
                return reject(format!(
                    "keyframes must be in increasing order, but this one follows frame {last}"
                ));
            }
            (Some(frame), _) => frames.push(frame),
        }
    }
    Ok(frames)
}

/// A value that can be interpolated linearly.
trait Lerp {
    fn interpolate(&self, other: &Self, fraction: f64) -> Self;
}

impl Lerp for Vector {
    fn interpolate(&self, other: &Self, fraction: f64) -> Self {
        let (start, end) = (DVec3::from(*self), DVec3::from(*other));
        (start + (end - start) * fraction).into()
    }
}

impl Lerp for Color {
    fn interpolate(&self, other: &Self, fraction: f64) -> Self {
        self.lerp(*other, fraction as f32)
    }
}

macro_rules! lerp_numbers {
    ($($name:ident($inner:ty)),*) => {$(
        impl Lerp for $name {
            fn interpolate(&self, other: &Self, fraction: f64) -> Self {
                Self(self.0 + (other.0 - self.0) * fraction as $inner)
            }
        }
    )*};
}

lerp_numbers!(Angle(f64), Length(f64), Positive(f64), Weight(f32));

/// One table's keyframes, and the frame to evaluate them at.
struct Track<'a, K>(&'a [K], u32);

impl<K: Timed> Track<'_, K> {
    /// As [`Self::value`], but starts from `default` if the table has keyframes for the value and no value of
    /// its own.
    fn value_or<T: Lerp + Copy>(
        &self,
        own: Option<T>,
        default: T,
        value_of: impl Fn(&K) -> Option<T>,
    ) -> Option<T> {
        self.value(own.or_else(|| self.0.iter().find_map(&value_of).map(|_| default)), value_of)
    }

    /// Interpolates one value between the keyframes that give it. The table's `own` value acts as a keyframe at
    /// frame 1.
    fn value<T: Lerp + Copy>(&self, own: Option<T>, value_of: impl Fn(&K) -> Option<T>) -> Option<T> {
        let Self(keys, frame) = *self;
        let mut given =
            keys.iter().filter_map(|key| Some((key.timing().0?, key.timing().1, value_of(key)?))).peekable();
        let own = own.filter(|_| given.peek().is_none_or(|first| first.0 > FIRST_FRAME));
        let mut before: Option<(u32, bool, T)> = None;
        for after @ (end, stops, to) in own.map(|own| (FIRST_FRAME, false, own)).into_iter().chain(given) {
            if end > frame {
                let Some((start, starts, from)) = before else { return Some(to) };
                return Some(from.interpolate(
                    &to,
                    eased(f64::from(frame - start) / f64::from(end - start), [starts, stops]),
                ));
            }
            before = Some(after);
        }
        before.map(|last| last.2)
    }
}

/// The cubic from 0 to 1 whose slope is 0 at each end that eases, and otherwise 1.
fn eased(t: f64, eases: [bool; 2]) -> f64 {
    let [start, end] = eases.map(f64::from);
    t + t * (1.0 - t) * (end * t - start * (1.0 - t))
}

pub fn camera(given: &spec::Camera, frame: u32) -> spec::Camera {
    let track = Track(given.keys.as_deref().unwrap_or_default(), frame);
    spec::Camera {
        from: track.value(given.from, |key| key.from),
        at: track.value(given.at, |key| key.at),
        view: given.view.clone(),
        up: track
            .value_or(given.up.as_ref().map(spec::Direction::vector), DVec3::Y.into(), |key| key.up)
            .map(spec::Direction::Vector),
        fov: track.value_or(given.fov, Angle(FOV), |key| key.fov),
        height: track.value(given.height, |key| key.height),
        aperture: track.value_or(given.aperture, Length(0.0), |key| key.aperture),
        focus: track.value(given.focus, |key| key.focus),
        keys: None,
        ..*given
    }
}

/// A light's keys at a frame, and separately its color times its intensity.
pub fn light(given: &spec::Light, encoding: Encoding, frame: u32) -> (spec::Light, Color) {
    let track = Track(given.keys.as_deref().unwrap_or_default(), frame);
    let color = |paint: &Option<spec::Paint>| paint.as_ref().map(|paint| paint.linear(encoding));
    let light = spec::Light {
        position: track.value(given.position, |key| key.position),
        direction: track.value(given.direction, |key| key.direction),
        at: track.value(given.at, |key| key.at),
        color: None,
        keys: None,
        ..*given
    };
    let intensity = spec::weight_or(track.value_or(given.intensity, Weight(1.0), |key| key.intensity), 1.0);
    (
        light,
        track.value_or(color(&given.color), Color::ONE, |key| color(&key.color)).unwrap_or(Color::ONE)
            * intensity,
    )
}

pub fn object(given: &spec::Object, frame: u32) -> DAffine3 {
    let track = Track(given.keys.as_deref().unwrap_or_default(), frame);
    let factors = |scale: &Option<Scale>| scale.as_ref().map(|scale| Vector::from(scale.get()));
    transform::read(
        given.matrix.as_deref(),
        track
            .value_or(factors(&given.scale), DVec3::ONE.into(), |key| factors(&key.scale))
            .map(Scale::ByAxis)
            .as_ref(),
        track.value_or(given.rotate, DVec3::ZERO.into(), |key| key.rotate),
        track.value_or(given.translate, DVec3::ZERO.into(), |key| key.translate),
    )
}
