//! Pure maths: intervals, ratings, sequential tests and counting.
//!
//! Logarithms and powers come from `libm`, so that every platform writes the same digits.

mod bradley_terry;
mod cycles;
mod distinct;
mod interval;
mod ratings;
mod sprt;
#[cfg(test)]
mod tests;

pub(crate) use bradley_terry::{Edge, Noise, elo_of, fit, score_of};
pub(crate) use cycles::{Payoffs, find_cycle};
pub(crate) use distinct::Distinct;
pub(crate) use interval::{Estimate, Interval, Unit, Z, holm};
pub(crate) use ratings::{Elo, Rating, RatingNote, rate};
pub use sprt::Verdict;
pub(crate) use sprt::{EloModel, Sprt};
