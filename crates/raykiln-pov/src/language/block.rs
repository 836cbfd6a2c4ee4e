//! What is open while text is read.

use super::lexer::Cursor;

/// Something that an `#end`, or the end of a file, will close.
pub enum Block<'a> {
    If,
    Switch,
    Loop(Loop<'a>),
    /// Where to go back to.
    Call(Cursor<'a>),
    Include(Cursor<'a>),
}

/// A loop that is in its body.
pub enum Loop<'a> {
    While { condition: Cursor<'a>, rounds: u32 },
    For { name: &'a str, end: f64, step: f64, body: Cursor<'a> },
}
