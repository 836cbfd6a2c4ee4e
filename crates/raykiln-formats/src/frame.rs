//! A frame's place in its film.

/// One frame of a film, with the clock that a POV-Ray scene reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Its number.
    pub number: u32,
    /// The numbers of the film's first and last frames.
    pub ends: [u32; 2],
    /// The clock at those.
    pub clocks: [f64; 2],
}

impl Frame {
    /// The first of some frames, over which the clock runs from 0 to 1.
    pub fn first_of(ends: [u32; 2]) -> Self {
        Self { number: ends[0], ends, clocks: [0.0, 1.0] }
    }

    /// How far the clock moves from one frame to the next.
    pub fn tick(self) -> f64 {
        (self.clocks[1] - self.clocks[0]) / self.steps().max(1.0)
    }

    /// The clock at this frame.
    pub fn clock(self) -> f64 {
        self.clocks[0] + (self.clocks[1] - self.clocks[0]) * (self.elapsed() / self.steps().max(1.0))
    }

    /// How far it is through a loop in which the first frame follows the last, from 0 to below 1.
    pub fn phase(self) -> f64 {
        self.elapsed() / (self.steps() + 1.0)
    }

    fn elapsed(self) -> f64 {
        f64::from(self.number) - f64::from(self.ends[0])
    }

    fn steps(self) -> f64 {
        self.ends[1].saturating_sub(self.ends[0]).into()
    }
}
