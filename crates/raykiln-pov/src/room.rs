//! Counts the memory that a scene takes, since a few tokens in a loop can ask for any amount.

use crate::limits;

/// What may still be taken. Nothing is given back, so this also bounds the time that copying takes.
#[derive(Clone, Copy)]
pub struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(limits::MEMORY)
    }
}

impl Room {
    /// Makes room for what a file of this length may spell out.
    pub fn add_file(&mut self, length: usize) {
        self.0 = self.0.saturating_add(length.saturating_mul(limits::MEMORY_A_BYTE));
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), String> {
        let refusal = || {
            format!(
                "what loops, macros and copies have made is past the limit of {} GB",
                limits::MEMORY >> 30
            )
        };
        self.0 = self.0.checked_sub(bytes).ok_or_else(refusal)?;
        Ok(())
    }
}
