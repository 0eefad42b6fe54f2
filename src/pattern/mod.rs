//! What a stone on each empty cell would make, kept up to date move by move.
//!
//! A cell has a [`Shape`] for each side and direction. The four shapes of one side make a
//! [`Star`], which has a [`Threat`] class and, for each agent, a weight. [`Patterns`] holds the
//! stars of a board, and running totals over them.

mod board;
mod follower;
mod replies;
mod scanner;
mod scores;
mod shape;
mod star;
mod table;
#[cfg(test)]
mod tests;
mod weights;

pub(crate) use board::Patterns;
pub(crate) use follower::Follower;
pub(crate) use scores::{Blend, Scores};
pub(crate) use shape::Shape;
pub(crate) use star::{STARS, Star, Threat};
pub(crate) use weights::{Sum, Totals, Weights};
