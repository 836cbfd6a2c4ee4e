//! What a name can stand for.

use std::cell::Cell;
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use raykiln_scene::{Color, Ink, Tilt};

use super::fault::Lack;
use super::function::Function;
use super::lexer::Cursor;
use super::spline::Spline;
use crate::grammar::{Lens, Mist, SkySphere};
use crate::model::{Curve, Finish, Interior, Item, Look, Map, Normal, Pigment, Texture};

/// A float, a vector or a colour. A float fills all five terms, and a vector is padded with zeros.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub values: [f64; 5],
    pub count: usize,
}

impl Terms {
    pub fn new(given: &[f64]) -> Self {
        Self { values: std::array::from_fn(|at| given.get(at).copied().unwrap_or(0.0)), count: given.len() }
    }

    /// Applies an operator term by term.
    #[inline]
    pub fn zip(self, other: Self, operator: impl Fn(f64, f64) -> f64) -> Self {
        match self.count.max(other.count) {
            1 => operator(self.values[0], other.values[0]).into(),
            count => Self::new(
                &std::array::from_fn::<_, 5, _>(|at| operator(self.values[at], other.values[at]))[..count],
            ),
        }
    }

    pub fn vector(self) -> DVec3 {
        DVec3::from_slice(&self.values)
    }

    pub fn rgb(self) -> Color {
        self.vector().as_vec3()
    }

    pub fn ink(self) -> Ink {
        Ink { filter: self.values[3] as f32, transmit: self.values[4] as f32, ..Ink::plain(self.rgb()) }
    }
}

impl From<f64> for Terms {
    #[inline]
    fn from(number: f64) -> Self {
        Self { values: [number; 5], count: 1 }
    }
}

impl From<DVec3> for Terms {
    fn from(vector: DVec3) -> Self {
        Self::new(&vector.to_array())
    }
}

/// Cheap to clone. Whatever is shared is copied when it is changed.
#[derive(Clone)]
pub enum Value<'a> {
    Terms(Terms),
    String(Rc<str>),
    Array(Rc<Array<'a>>),
    Macro(Rc<Macro<'a>>),
    Function(Rc<Function<'a>>),
    /// A function's parameter, while its body is being recorded.
    Parameter(usize),
    Spline(Rc<Spline>),
    /// A data file that is open for `#read`.
    File(Rc<Cell<Cursor<'a>>>),
    Transform(Rc<DAffine3>),
    Object(Rc<Item>),
    Texture(Rc<Texture>),
    Pigment(Rc<Pigment>),
    Normal(Rc<Normal>),
    Finish(Rc<Finish>),
    Interior(Rc<Interior>),
    Material(Rc<Look>),
    ColorMap(Map<Ink>),
    NormalMap(Map<Tilt>),
    TextureMap(Map<Rc<Texture>>),
    SlopeMap(Curve),
    Camera(Rc<Lens>),
    Fog(Rc<Mist>),
    SkySphere(Rc<SkySphere>),
    /// Something that is refused if it is ever used.
    Lacking(Rc<Lack>),
}

#[derive(Clone)]
pub struct Array<'a> {
    pub sizes: Vec<usize>,
    pub items: Vec<Option<Value<'a>>>,
    /// The levels of arrays and functions in it, itself included.
    pub height: usize,
}

pub struct Macro<'a> {
    pub parameters: Vec<&'a str>,
    pub body: Cursor<'a>,
}

impl Value<'_> {
    /// The levels of arrays and functions in it.
    pub fn height(&self) -> usize {
        match self {
            Self::Array(array) => array.height,
            Self::Function(function) => function.height,
            _ => 0,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Terms(Terms { count: 1, .. }) | Self::Parameter(_) => "a float",
            Self::Terms(Terms { count: 5, .. }) => "a colour",
            Self::Terms(_) => "a vector",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Macro(_) => "a macro",
            Self::Function(_) | Self::Spline(_) => "a function",
            Self::File(_) => "a file",
            Self::Transform(_) => "a transform",
            Self::Object(_) => "an object",
            Self::Texture(_) => "a texture",
            Self::Pigment(_) => "a pigment",
            Self::Normal(_) => "a normal",
            Self::Finish(_) => "a finish",
            Self::Interior(_) => "an interior",
            Self::Material(_) => "a material",
            Self::ColorMap(_) | Self::NormalMap(_) | Self::TextureMap(_) | Self::SlopeMap(_) => "a map",
            Self::Camera(_) => "a camera",
            Self::Fog(_) => "a fog",
            Self::SkySphere(_) => "a sky sphere",
            Self::Lacking(_) => "unsupported",
        }
    }
}
