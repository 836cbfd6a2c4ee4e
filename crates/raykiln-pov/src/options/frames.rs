//! The options of an animation.

use raykiln_formats::Frame;
use raykiln_scene::limits;

pub struct Frames {
    /// There is a film once the last is not negative.
    pub ends: [f64; 2],
    pub clocks: [f64; 2],
    /// Frame numbers or, between 0 and 1, shares of the film.
    pub subset: [Option<f64>; 2],
    pub step: f64,
    pub is_cyclic: bool,
    pub has_fields: bool,
}

impl Default for Frames {
    fn default() -> Self {
        Self {
            ends: [1.0, -1.0],
            clocks: [0.0, 1.0],
            subset: [None; 2],
            step: 1.0,
            is_cyclic: false,
            has_fields: false,
        }
    }
}

impl Frames {
    /// The first frame that is wanted, and the numbers of them all.
    pub fn resolve(&self) -> Result<(Option<Frame>, Vec<u32>), String> {
        if self.ends[1] < self.ends[0].max(0.0) {
            return Ok((None, Vec::new()));
        }
        if self.ends[0] < 0.0 || self.ends[1] > limits::FRAME.into() {
            return Err(format!("frames are numbered from 0 to {}", limits::FRAME));
        }
        if self.has_fields {
            return Err("raykiln does not support `Field_Render`".into());
        }
        let [first, last] = self.ends.map(|end| end as u32);
        let number = |it: f64| {
            let is_share = it > 0.0 && it < 1.0;
            (if is_share { it * f64::from(last - first + 1) } else { it }) as u32
        };
        let (start, end) = (
            self.subset[0].map_or(first, number).max(first),
            self.subset[1].filter(|&it| it >= 0.0).map_or(last, number).min(last),
        );
        if start > end {
            return Err(format!("the subset holds none of the frames from {first} to {last}"));
        }
        // A loop's last frame would repeat its first, so its clock runs one frame further than is rendered.
        let frame =
            Frame { number: start, ends: [first, last + u32::from(self.is_cyclic)], clocks: self.clocks };
        Ok((Some(frame), (start..=end).step_by((self.step as usize).max(1)).collect()))
    }
}
