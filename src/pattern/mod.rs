//! What a stone on each empty cell would make, kept up to date move by move.
//!
//! A cell has a [`Shape`] for each side and direction. The four shapes of one side make a
//! [`Star`], which has a [`Threat`] class and, for each agent, a weight. [`Patterns`] holds the
//! stars of a board, and running totals over them.

mod board;
mod cache;
mod scanner;
mod scores;
mod shape;
mod star;
#[cfg(test)]
mod tests;

pub(crate) use board::Patterns;
pub(crate) use cache::PatternCache;
pub(crate) use scores::{Blend, Scores};
pub(crate) use shape::Shape;
pub(crate) use star::{STARS, Star, StarWeights, Sum, Threat, Totals};
