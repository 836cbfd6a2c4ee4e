//! The kernel against brute force and analytic answers, at every SIMD level that the CPU has.

mod hierarchy;
mod precision;
mod shapes;
mod support;
