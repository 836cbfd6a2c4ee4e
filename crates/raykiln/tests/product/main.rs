//! The library and the program, as their users call them.

mod cases;
mod command;
mod instances;
mod output;
mod precision;
mod readers;
mod sampling;
mod shading;
mod support;
