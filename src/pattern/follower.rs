use super::board::Patterns;
use super::weights::Weights;
use crate::board::{Position, Rules};

/// An agent's patterns, kept in step with whichever game it is shown.
pub(crate) struct Follower {
    weights: &'static Weights,
    /// One for each board seen: a tournament changes board from pair to pair.
    boards: Vec<Patterns>,
}

impl Follower {
    pub fn new(weights: &'static Weights) -> Self {
        Self { weights, boards: Vec::new() }
    }

    /// Builds what a board needs, so that no move is charged for it.
    #[inline]
    pub fn prepare(&mut self, rules: Rules) -> &mut Patterns {
        let known = self.boards.iter().position(|board| board.grid().rules() == rules);
        let index = known.unwrap_or_else(|| self.add(rules));
        &mut self.boards[index]
    }

    #[inline]
    pub fn follow(&mut self, position: &Position) -> &mut Patterns {
        let patterns = self.prepare(position.rules());
        patterns.follow(position);
        patterns
    }

    #[cold]
    fn add(&mut self, rules: Rules) -> usize {
        self.boards.push(Patterns::new(rules, self.weights));
        self.boards.len() - 1
    }
}
