//! Plays a game out with uniformly random moves, many times faster than move by move.
//!
//! Every kernel gives exactly the game that [`Position::random_move`] gives from the same seed.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod deck;
mod portable;

use super::cell::Cell;
use super::outcome::Outcome;
use super::position::Position;
use super::rules::{Rule, Rules};
use super::stream::Stream;
#[cfg(target_arch = "x86_64")]
use avx2::kernel as simd_kernel;
use deck::{Deck, Kernel};

/// The best kernel for one board, with its scratch space.
pub(crate) struct Playout {
    kernel: Kernel,
    deck: Box<Deck>,
}

impl Playout {
    pub fn new(rules: Rules) -> Self {
        Self::with_kernel(simd_kernel(rules).unwrap_or_else(|| portable_kernel(rules)))
    }

    fn with_kernel(kernel: Kernel) -> Self {
        Self { kernel, deck: Box::new(Deck::new()) }
    }

    /// Finishes the game in `start`, and returns its outcome and all its moves.
    #[inline]
    pub fn play(&mut self, start: &Position, seed: u64) -> (Outcome, &[Cell]) {
        debug_assert!(start.outcome().is_none());
        self.deck.load(start);
        let outcome = (self.kernel)(start, &mut self.deck, Stream::new(seed));
        (outcome, self.deck.moves())
    }
}

fn portable_kernel(rules: Rules) -> Kernel {
    match (rules.rule(), rules.k()) {
        (Rule::Freestyle, 3) => portable::freestyle::<3>,
        (Rule::Freestyle, 4) => portable::freestyle::<4>,
        (Rule::Freestyle, 5) => portable::freestyle::<5>,
        (Rule::Freestyle, 6) => portable::freestyle::<6>,
        _ => portable::any_rules,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn simd_kernel(_: Rules) -> Option<Kernel> {
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::naive::{any_rules, random_game, seeded};

    fn assert_kernels_agree(rules: Rules, opening: usize, seed: u64) {
        let mut start = random_game(rules, !seed);
        while start.outcome().is_some() || start.moves().len() > opening {
            start.undo();
        }
        let (mut position, mut stream) = (start.clone(), Stream::new(seed));
        while position.outcome().is_none() {
            position.play(position.random_move(&mut stream)).unwrap();
        }
        for mut playout in [Playout::new(rules), Playout::with_kernel(portable_kernel(rules))] {
            assert_eq!(
                playout.play(&start, seed),
                (position.outcome().unwrap(), position.moves()),
                "{rules}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(1500))]

        #[test]
        fn kernels_give_the_general_game(rules in any_rules(32), opening in 0..40usize, seed: u64) {
            assert_kernels_agree(rules, opening, seed);
        }
    }

    #[test]
    fn kernels_give_the_general_game_on_every_board_that_fits_a_register() {
        for (rows, cols) in (1..=17).flat_map(|rows| (1..=17).map(move |cols| (rows, cols))) {
            for rules in (3..=9).filter_map(|k| Rules::new(rows, cols, k, Rule::Freestyle).ok()) {
                for seed in 0..12 {
                    assert_kernels_agree(rules, (seed * seed) as usize % 23, rules.key() ^ seed);
                }
            }
        }
    }
}
