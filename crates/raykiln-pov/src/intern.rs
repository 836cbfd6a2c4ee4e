//! Interning: one shared value for each distinct description.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use glam::DAffine3;
use hashbrown::HashMap;
use raykiln_scene::{ColorLeaf, ImageTexture, Pattern, PatternKind, Turbulence, Warp, Wave};

/// A table of values that are cheap to clone.
pub struct Interner<V> {
    values: HashMap<Vec<u32>, V>,
    /// A buffer that is reused, so that finding a value allocates nothing.
    key: Key,
    /// The approximate bytes allocated since the owner last reset this count.
    pub new_bytes: usize,
}

impl<V> Default for Interner<V> {
    fn default() -> Self {
        Self { values: HashMap::new(), key: Key(Vec::new()), new_bytes: 0 }
    }
}

impl<V: Clone> Interner<V> {
    /// Returns the value for the key that `describe` writes. If there is none, `create` returns a new value and
    /// the bytes that the value has allocated.
    pub fn intern(&mut self, describe: impl FnOnce(&mut Key), create: impl FnOnce() -> (V, usize)) -> V {
        self.key.0.clear();
        describe(&mut self.key);
        if let Some(value) = self.values.get(&self.key.0) {
            return value.clone();
        }
        let (value, bytes) = create();
        // About half of a table's slots are empty.
        self.new_bytes += bytes + size_of_val(&*self.key.0) + 2 * size_of::<(Vec<u32>, V)>();
        self.values.insert(self.key.0.clone(), value.clone());
        value
    }
}

/// The bits that identify a value. A part that varies in length is preceded by a tag or a count.
pub struct Key(Vec<u32>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        self.0.extend(bytes.chunks(4).map(word));
    }

    /// A key only records what is written to it, and is hashed by its table.
    fn finish(&self) -> u64 {
        0
    }
}

impl Key {
    pub fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }

    pub fn add_words(&mut self, words: &[u32]) {
        self.0.extend_from_slice(words);
    }

    pub fn add_floats(&mut self, floats: &[f32]) {
        self.0.extend(floats.iter().map(|float| float.to_bits()));
    }

    /// Adds an address. The caller must keep that address from being reused while the table lives.
    pub fn add_address<T: ?Sized>(&mut self, pointer: *const T) {
        self.add(pointer.addr());
    }

    pub fn add_transform(&mut self, transform: &DAffine3) {
        let words =
            transform.to_cols_array().map(f64::to_bits).map(|bits| [bits as u32, (bits >> 32) as u32]);
        self.add_words(words.as_flattened());
    }

    pub fn add_color(&mut self, leaf: &ColorLeaf) {
        let ColorLeaf { color, ref image, filter, transmit, has_dark_filter } = *leaf;
        self.add_floats(&[color.x, color.y, color.z, filter, transmit]);
        self.add((has_dark_filter, image.is_some()));
        image.iter().for_each(|image| self.add_image(image));
    }

    pub fn add_image(&mut self, texture: &ImageTexture) {
        let ImageTexture { image, alpha, encoding, gamma, mapping, fit, repeat, wrap, has_border, is_smooth } =
            texture;
        self.add_address(Arc::as_ptr(image));
        self.add(alpha.as_ref().map(Arc::as_ptr));
        self.add((discriminant(encoding), discriminant(mapping), fit.as_ref().map(discriminant)));
        self.add((wrap.each_ref().map(discriminant), has_border, is_smooth));
        self.add_floats(&[*gamma, repeat.x, repeat.y]);
    }

    pub fn add_pattern(&mut self, &Pattern { kind, frequency, phase, wave }: &Pattern) {
        use PatternKind::*;
        self.add((discriminant(&kind), discriminant(&wave)));
        self.add_floats(&[frequency, phase, if let Wave::Power(power) = wave { power } else { 1.0 }]);
        match kind {
            Agate(turbulence) | Marble(turbulence) | Wood(turbulence) => self.add_turbulence(turbulence),
            Spiral(arms, turbulence) | Flower(arms, turbulence) => {
                self.add_floats(&[arms]);
                self.add_turbulence(turbulence);
            }
            Bricks(sides) => self.add_floats(&sides),
            Bumps(contrast) | Clouds(contrast) | Dents(contrast) => self.add_floats(&[contrast]),
            Crackle(vector) | Gradient(vector) => self.add_floats(&vector),
            Grain(grain, amount) => self.add((discriminant(&grain), amount.to_bits())),
            Mandelbrot(iterations) => self.add(iterations),
            Quilt(heights) => self.add_floats(&heights),
            Ripples(centers) | Waves(centers) => self.add(centers),
            Boxed | Cells | Checker | Cylindrical | Granite | Hexagons | Leopard | Onion | Planar
            | Plates => {}
            Cubes | Radial | Side | Spherical | Wrinkles => {}
        }
    }

    pub fn add_warp(&mut self, warp: &Warp) {
        self.add(discriminant(warp));
        match *warp {
            Warp::Affine(ref transform) => self.add_transform(transform),
            Warp::Turbulence(turbulence) => self.add_turbulence(turbulence),
            Warp::Uv | Warp::SecondUv => {}
            Warp::Repeat { axis, width, offset, flip } => {
                self.add((axis, flip));
                self.add_floats(&[width, offset.x, offset.y, offset.z]);
            }
        }
    }

    fn add_turbulence(&mut self, Turbulence { amount, octaves, lacunarity, gain }: Turbulence) {
        self.add_floats(&[amount.x, amount.y, amount.z, octaves.into(), lacunarity, gain]);
    }
}
