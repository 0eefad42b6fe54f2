//! What a stone on each empty cell would make, kept up to date move by move.
//!
//! A cell has a [`Shape`] for each side and direction. The four shapes of one side make a
//! [`CellPattern`], which has a [`Threat`] class and, for each agent, a weight. [`Patterns`] holds the
//! patterns of a board, and running totals over them. Gravity has its own [`EvalWeights`] instead.

mod board;
mod cell_pattern;
mod gravity;
mod scanner;
mod scores;
mod shape;
mod simd;
#[cfg(test)]
mod tests;

use crate::game::{Cell, Grid, Position, Rules};

pub(crate) use board::{CellEntry, Patterns, patterns_of};
pub(crate) use cell_pattern::{
    CellPattern, PATTERNS, StarWeights, Sum, Threat, Totals, baseline_points, baseline_value,
};
pub(crate) use gravity::EvalWeights;
pub(crate) use scores::Scores;
pub(crate) use shape::Shape;
pub(crate) use simd::Blend;

/// A view of a board that is updated move by move.
pub(crate) trait Incremental: Clone {
    fn grid(&self) -> &Grid;

    /// Plays the empty `cell` for the side to move, for good.
    fn play(&mut self, cell: Cell);
}

/// Keeps an agent's view in step with whichever game it is shown.
pub(crate) struct PatternCache<T> {
    empty_board: Box<dyn Fn(Rules) -> T + Send>,
    /// One for each board seen: a tournament changes board from pair to pair.
    views: Vec<View<T>>,
}

struct View<T> {
    rules: Rules,
    blank: T,
    current: T,
}

impl<T: Incremental> PatternCache<T> {
    pub fn new(empty_board: impl Fn(Rules) -> T + Send + 'static) -> Self {
        Self { empty_board: Box::new(empty_board), views: Vec::new() }
    }

    /// Builds what a board needs, so that no move is charged for it.
    #[inline]
    pub fn prepare(&mut self, rules: Rules) -> usize {
        self.views.iter().position(|view| view.rules == rules).unwrap_or_else(|| self.add(rules))
    }

    /// Catches up with a game: by its latest moves if it continues the last one seen on its
    /// board, and otherwise from the start.
    #[inline]
    pub fn follow(&mut self, position: &Position) -> &mut T {
        let index = self.prepare(position.rules());
        let View { blank, current, .. } = &mut self.views[index];
        let unseen = position.moves().get(current.grid().stones()..);
        let unseen = unseen.filter(|unseen| position.grid().hash_before(unseen) == current.grid().hash());
        let unseen = unseen.unwrap_or_else(|| {
            current.clone_from(blank);
            position.moves()
        });
        unseen.iter().for_each(|&cell| current.play(cell));
        current
    }

    #[cold]
    fn add(&mut self, rules: Rules) -> usize {
        let blank = (self.empty_board)(rules);
        self.views.push(View { rules, current: blank.clone(), blank });
        self.views.len() - 1
    }
}
