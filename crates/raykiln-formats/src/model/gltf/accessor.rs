//! Typed elements in a buffer, decoded as they are asked for: many small meshes may share one large accessor.

use super::schema;

/// An accessor with no data is all zeros, and nothing else bounds its count.
const MOST_ZEROS: usize = 1 << 24;

const WIDTHS: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];

/// A buffer view's bytes, and its stride.
pub type View<'a> = (&'a [u8], Option<usize>);

pub struct Accessor<'a> {
    pub count: usize,
    /// The components in an element.
    pub width: usize,
    dense: Option<Elements<'a>>,
    /// Some rising indices, and the elements that replace those.
    sparse: Option<(Vec<usize>, Elements<'a>)>,
}

impl<'a> Accessor<'a> {
    pub fn new(
        given: &schema::Accessor,
        least_width: usize,
        view: impl Fn(usize) -> Result<View<'a>, String>,
    ) -> Result<Self, String> {
        let width = WIDTHS.iter().find(|it| it.0 == given.shape && it.1 >= least_width);
        let (width, count) = (width.ok_or("its type does not suit its use")?.1, given.count);
        let layout = Layout { component: given.component_type, width, is_normalized: given.normalized };
        let dense = match given.buffer_view {
            Some(index) => Some(layout.over(view(index)?, given.byte_offset, count)?),
            None if count <= MOST_ZEROS => None,
            None => return Err("it has no data".into()),
        };
        let Some(schema::Sparse { count: replaced, indices, values }) = &given.sparse else {
            return Ok(Self { count, width, dense, sparse: None });
        };
        let places = Layout { component: indices.component_type, width: 1, is_normalized: false }.over(
            view(indices.buffer_view)?,
            indices.byte_offset,
            *replaced,
        )?;
        let places = Vec::from_iter((0..*replaced).map(|at| places.get::<1>(at)[0] as usize));
        if !places.is_sorted() || places.last().is_some_and(|&last| last >= count) {
            return Err("its sparse indices are out of order, or past its count".into());
        }
        let values = layout.over(view(values.buffer_view)?, values.byte_offset, *replaced)?;
        Ok(Self { count, width, dense, sparse: Some((places, values)) })
    }

    /// The first `N` components of an element. Both must be within the accessor.
    pub fn get<const N: usize>(&self, at: usize) -> [f64; N] {
        let replaced =
            self.sparse.as_ref().and_then(|(places, values)| Some((values, places.binary_search(&at).ok()?)));
        replaced
            .or(self.dense.as_ref().map(|dense| (dense, at)))
            .map_or([0.0; N], |(elements, at)| elements.get(at))
    }
}

struct Layout {
    component: u32,
    width: usize,
    is_normalized: bool,
}

struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    /// The bytes in a component.
    size: usize,
    decode: fn(&[u8]) -> f64,
    /// The number that stands for 1, if they are normalised.
    one: Option<f64>,
}

impl Layout {
    fn over<'a>(
        &self,
        (view, stride): View<'a>,
        offset: usize,
        count: usize,
    ) -> Result<Elements<'a>, &'static str> {
        macro_rules! number {
            ($kind:ty, $one:expr) => {
                (size_of::<$kind>(), f64::from($one), |bytes| {
                    bytes.first_chunk().map_or(0.0, |it| <$kind>::from_le_bytes(*it).into())
                })
            };
        }
        type Decode = fn(&[u8]) -> f64;
        let (size, one, decode): (usize, f64, Decode) = match self.component {
            5120 => number!(i8, i8::MAX),
            5121 => number!(u8, u8::MAX),
            5122 => number!(i16, i16::MAX),
            5123 => number!(u16, u16::MAX),
            5125 => number!(u32, 1),
            5126 => number!(f32, 1),
            _ => return Err("its component type is unknown"),
        };
        let (length, bytes) = (size * self.width, view.get(offset..).unwrap_or_default());
        let stride = stride.unwrap_or(0).max(length);
        if count > 0 && (count - 1).saturating_mul(stride).saturating_add(length) > bytes.len() {
            return Err("it runs past the end of its buffer view");
        }
        Ok(Elements { bytes, stride, size, decode, one: self.is_normalized.then_some(one) })
    }
}

impl Elements<'_> {
    fn get<const N: usize>(&self, element: usize) -> [f64; N] {
        std::array::from_fn(|component| {
            let number = (self.decode)(&self.bytes[element * self.stride + component * self.size..]);
            self.one.map_or(number, |one| (number / one).max(-1.0))
        })
    }
}
