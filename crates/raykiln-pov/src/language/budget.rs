//! The work and the memory that a scene may ask for.

use raykiln_formats::reading::Text;

use super::Result;
use crate::{Parser, limits};

const SMALL: usize = 1 << 20;

impl Parser<'_> {
    /// Raises the limits by what a file may need that spells everything out.
    pub fn allow_for(&mut self, file: &Text) {
        self.stream.fuel += limits::TOKENS_A_BYTE * file.text.len() as u64;
        self.stream.room.add_file(file.text.len());
        self.stage.room().add_file(file.text.len());
    }

    /// Counts work that a loop or a macro could repeat without end.
    #[inline]
    pub fn spend(&mut self, tokens: usize) -> Result<()> {
        let Some(left) = self.stream.fuel.checked_sub(tokens as u64) else {
            return Err(self.error(format_args!(
                "loops and macros have run past the limit of {} tokens",
                limits::TOKENS
            )));
        };
        self.stream.fuel = left;
        Ok(())
    }

    /// Counts bytes that they could pile up.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.stream.room.take(bytes).map_err(|cause| self.error(cause))
    }

    /// Counts a new string, array or spline. Small ones come and go, and pile up only as elements of an array.
    pub fn make(&mut self, bytes: usize) -> Result<()> {
        self.spend(bytes / 512)?;
        self.hold(if bytes > SMALL { bytes } else { 0 })
    }

    /// Adds to a list that they could make any length, and counts the room that it then may double to.
    pub fn hold_in<T>(&mut self, list: &mut Vec<T>, value: T) -> Result<()> {
        list.push(value);
        self.hold(2 * size_of::<T>())
    }
}
