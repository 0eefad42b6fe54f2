//! Deals a playout's moves: a Fisher-Yates shuffle of the empty cells, a step at a time.

use crate::game::cell::{Cell, MAX_CELLS};
use crate::game::position::Position;
use crate::game::stream::{DRAWS_PER_WORD, Stream};

/// A cell's index. Dealing is mostly stores, and some processors take twice as long over one of under 32 bits.
type WideCell = u32;

/// How many cells are narrowed at once.
const LANES: usize = 16;

/// The cells that are still empty in a playout, and its moves so far.
#[repr(C, align(64))]
pub(super) struct EmptyCells {
    /// The first `room` are empty, in the order that [`Position`] would keep them.
    empty: [Cell; MAX_CELLS],
    /// The first `plies` have been played since the start.
    played: [WideCell; MAX_CELLS],
    room: usize,
    plies: usize,
}

impl EmptyCells {
    pub fn new() -> Self {
        Self { empty: [Cell::ORIGIN; MAX_CELLS], played: [0; MAX_CELLS], room: 0, plies: 0 }
    }

    #[inline(always)]
    pub fn load(&mut self, start: &Position) {
        self.room = start.empty_cells().len();
        self.plies = 0;
        self.empty[..self.room].copy_from_slice(start.empty_cells());
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.room
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Cell {
        self.empty[slot % MAX_CELLS]
    }

    #[inline(always)]
    pub fn cells(&self) -> &[Cell] {
        &self.empty[..self.room]
    }

    /// Plays the empty cell in `slot`.
    #[inline(always)]
    pub fn deal(&mut self, slot: usize) -> Cell {
        let cell = self.get(slot);
        self.room -= 1;
        self.empty[slot % MAX_CELLS] = self.empty[self.room % MAX_CELLS];
        self.record(cell);
        cell
    }

    /// Plays `count` random cells, and shows each with its number, from 0. The stream must have no word in use.
    #[inline(always)]
    pub fn deal_round(&mut self, count: usize, stream: &mut Stream, mut show: impl FnMut(usize, Cell)) {
        // Copies, which stay in registers.
        let mut draws = stream.clone();
        let mut room = self.room;
        let mut dealt = 0;
        for played in self.played[self.plies..][..count].as_chunks_mut::<DRAWS_PER_WORD>().0 {
            assert!((DRAWS_PER_WORD..=MAX_CELLS).contains(&room));
            let slots = draws.four_below(room);
            for draw in 0..DRAWS_PER_WORD {
                let cell = self.empty[slots[draw] % MAX_CELLS];
                self.empty[slots[draw] % MAX_CELLS] = self.empty[room - 1 - draw];
                played[draw] = cell.index() as WideCell;
                show(dealt + draw, cell);
            }
            room -= DRAWS_PER_WORD;
            dealt += DRAWS_PER_WORD;
        }
        self.room = room;
        self.plies += dealt;
        for number in dealt..count {
            show(number, self.deal(draws.below(self.room)));
        }
        *stream = draws;
    }

    /// Plays a cell that was not dealt.
    #[inline(always)]
    pub fn record(&mut self, cell: Cell) {
        self.played[self.plies % MAX_CELLS] = cell.index() as WideCell;
        self.plies += 1;
    }

    #[inline(always)]
    pub fn plies(&self) -> usize {
        self.plies
    }

    /// Writes the moves that were played. It writes a few more, rather than stop within a vector.
    #[inline(always)]
    pub fn write_moves(&self, moves: &mut [Cell]) {
        for (cell, &wide) in moves.iter_mut().zip(&self.played[..self.plies.next_multiple_of(LANES)]) {
            *cell = narrow(wide);
        }
    }
}

#[inline(always)]
fn narrow(cell: WideCell) -> Cell {
    Cell::from_index(cell as usize % MAX_CELLS)
}
