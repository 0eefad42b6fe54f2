//! Pure maths: intervals, ratings, sequential tests and counting.
//!
//! Logarithms and powers come from `libm`, so that every platform writes the same digits.

mod bradley_terry;
mod distinct;
mod elo;
mod graph;
mod interval;
mod matrix;
mod ratings;
mod shocks;
mod sprt;
#[cfg(test)]
mod tests;

pub(crate) use distinct::Distinct;
pub(crate) use elo::elo_of;
pub(crate) use interval::{Estimate, Interval, Unit};
pub(crate) use ratings::{Meeting, Rating, Remark, rate};
pub(crate) use shocks::Noise;
pub(crate) use sprt::{Model, Sprt, Verdict};
