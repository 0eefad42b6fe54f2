//! The game itself: rules, cells, positions, judging and random playouts.

mod cell;
mod grid;
mod judge;
mod line;
#[cfg(test)]
pub(crate) mod naive;
mod outcome;
mod playout;
mod position;
mod rules;
mod stream;
#[cfg(test)]
mod tests;

pub use cell::{Cell, CellError};
pub use outcome::{Outcome, Reason};
pub use position::{MoveError, Position};
pub use rules::{Rule, Rules, RulesError, Side};
pub use stream::Stream;

pub(crate) use cell::{MAX_CELLS, MAX_SIDE, fingerprint};
pub(crate) use grid::Grid;
pub(crate) use line::{Direction, LINES, bits, ends, rays};
pub(crate) use playout::Playout;
pub(crate) use rules::Symmetry;
pub(crate) use stream::{entropy, mix, mix_text};
