//! The programming language: directives, macros, names and expressions.
//!
//! There is no syntax tree. A directive may stand between any two tokens and a macro may expand to
//! any, so both run as tokens are fetched, and the grammar sees only what they leave.

mod block;
mod budget;
mod builtin;
mod call;
mod color;
mod declare;
mod directive;
mod expression;
mod fault;
mod files;
mod function;
mod lexer;
mod loops;
mod names;
mod spline;
mod stream;
mod string;
mod terms;
mod value;

pub use fault::{Fault, Result};
pub use files::Files;
pub use lexer::Token;
pub use names::Names;
pub use stream::Stream;
pub use terms::Terms;
pub use value::Value;
