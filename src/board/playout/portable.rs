//! Kernels for any processor, which judge each move on its own four lines.

use super::Deck;
use crate::board::line::{Direction, has_run};
use crate::board::outcome::Outcome;
use crate::board::position::Position;
use crate::board::rules::Side;
use crate::board::stream::Stream;

pub(super) fn freestyle<const K: usize>(start: &Position, deck: &mut Deck, mut stream: Stream) -> Outcome {
    let mut lines = Side::BOTH.map(|side| *start.grid().lines(side));
    while deck.room > 0 {
        let side = Side::after(deck.plies);
        let cell = deck.deal(stream.below(deck.room));
        let words = Direction::ALL.map(|direction| {
            let word = &mut lines[side.index()][direction.line(cell)];
            *word |= 1 << direction.bit(cell);
            *word
        });
        if has_run(words, K) {
            return Outcome::line(side);
        }
    }
    Outcome::FULL
}

pub(super) fn any_rules(start: &Position, deck: &mut Deck, mut stream: Stream) -> Outcome {
    let mut position = start.clone();
    loop {
        if let Some(outcome) = position.outcome() {
            deck.load(&position);
            return outcome;
        }
        position.play(position.random_move(&mut stream)).expect("a random move is on an empty cell");
    }
}
