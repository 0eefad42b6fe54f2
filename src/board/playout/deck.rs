use crate::board::cell::{Cell, MAX_CELLS};
use crate::board::outcome::Outcome;
use crate::board::position::Position;
use crate::board::stream::Stream;

/// Plays to the end from an unfinished position, which the deck has been loaded with.
pub(super) type Kernel = fn(&Position, &mut Deck, Stream) -> Outcome;

/// The cells still to be dealt in a playout, and the moves so far.
pub(super) struct Deck {
    /// The first `room` are empty, in the order that [`Position`] would keep them.
    pub empty: [Cell; MAX_CELLS],
    pub room: usize,
    /// The first `plies` have been played.
    pub played: [Cell; MAX_CELLS],
    pub plies: usize,
}

impl Deck {
    pub fn new() -> Self {
        Self { empty: [Cell::ORIGIN; MAX_CELLS], room: 0, played: [Cell::ORIGIN; MAX_CELLS], plies: 0 }
    }

    #[inline]
    pub fn load(&mut self, start: &Position) {
        (self.room, self.plies) = (start.empty_cells().len(), start.moves().len());
        self.empty[..self.room].copy_from_slice(start.empty_cells());
        self.played[..self.plies].copy_from_slice(start.moves());
    }

    /// Plays the empty cell in `slot`.
    #[inline]
    pub fn deal(&mut self, slot: usize) -> Cell {
        let cell = self.empty[slot % MAX_CELLS];
        self.room -= 1;
        self.empty[slot % MAX_CELLS] = self.empty[self.room % MAX_CELLS];
        self.played[self.plies % MAX_CELLS] = cell;
        self.plies += 1;
        cell
    }

    #[inline]
    pub fn moves(&self) -> &[Cell] {
        &self.played[..self.plies]
    }
}
