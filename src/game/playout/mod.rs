//! Plays a game out with uniformly random moves, many times faster than move by move.
//!
//! Every kernel gives exactly the game that [`Position::random_move`] gives from the same seed.

#[cfg(target_arch = "x86_64")]
mod avx2;

use super::cell::{Cell, MAX_CELLS, MAX_SIDE};
use super::line::{Direction, LINES, bits, has_run};
use super::outcome::{Outcome, Reason};
use super::position::Position;
use super::rules::{Rule, Rules, Side};
use super::simd::vectorised;
use super::stream::Stream;
#[cfg(target_arch = "x86_64")]
use avx2::kernel as simd_kernel;

/// The best kernel for one board, with its scratch space.
pub(crate) struct Playout {
    kernel: Kernel,
    empty_cells: Box<EmptyCells>,
}

impl Playout {
    pub fn new(rules: Rules) -> Self {
        Self::with_kernel(simd_kernel(rules).unwrap_or_else(|| portable_kernel(rules)))
    }

    fn with_kernel(kernel: Kernel) -> Self {
        Self { kernel, empty_cells: Box::new(EmptyCells::new()) }
    }

    /// Finishes the game in `start`, and returns its outcome and all its moves.
    #[inline]
    pub fn play(&mut self, start: &Position, seed: u64) -> (Outcome, &[Cell]) {
        debug_assert!(start.outcome().is_none());
        self.empty_cells.load(start);
        let outcome = (self.kernel)(start, &mut self.empty_cells, Stream::new(seed));
        (outcome, self.empty_cells.moves())
    }
}

fn portable_kernel(rules: Rules) -> Kernel {
    match (rules.rule(), rules.k()) {
        (Rule::Freestyle, 3) => freestyle_kernel::<3>,
        (Rule::Freestyle, 4) => freestyle_kernel::<4>,
        (Rule::Freestyle, 5) => freestyle_kernel::<5>,
        (Rule::Freestyle, 6) => freestyle_kernel::<6>,
        (Rule::Gravity, 4) => |start, empty_cells, stream| gravity_kernel(4, start, empty_cells, stream),
        (Rule::Gravity, _) => {
            |start, empty_cells, stream| gravity_kernel(start.rules().k(), start, empty_cells, stream)
        }
        _ => general_kernel,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn simd_kernel(_: Rules) -> Option<Kernel> {
    None
}

/// Plays to the end from an unfinished position, which the empty_cells has been loaded with.
type Kernel = fn(&Position, &mut EmptyCells, Stream) -> Outcome;

/// The cells that are still empty in a playout, and the moves so far.
struct EmptyCells {
    /// The first `room` are empty, in the order that [`Position`] would keep them.
    pub empty: [Cell; MAX_CELLS],
    pub room: usize,
    /// The first `plies` have been played.
    pub played: [Cell; MAX_CELLS],
    pub plies: usize,
}

impl EmptyCells {
    pub fn new() -> Self {
        Self { empty: [Cell::ORIGIN; MAX_CELLS], room: 0, played: [Cell::ORIGIN; MAX_CELLS], plies: 0 }
    }

    #[inline]
    pub fn load(&mut self, start: &Position) {
        self.room = start.empty_cells().len();
        self.plies = start.moves().len();
        self.empty[..self.room].copy_from_slice(start.empty_cells());
        self.played[..self.plies].copy_from_slice(start.moves());
    }

    /// Plays the empty cell in `slot`.
    #[inline]
    pub fn deal(&mut self, slot: usize) -> Cell {
        let cell = self.empty[slot % MAX_CELLS];
        self.room -= 1;
        self.empty[slot % MAX_CELLS] = self.empty[self.room % MAX_CELLS];
        self.record(cell);
        cell
    }

    #[inline]
    fn record(&mut self, cell: Cell) {
        self.played[self.plies % MAX_CELLS] = cell;
        self.plies += 1;
    }

    #[inline]
    pub fn moves(&self) -> &[Cell] {
        &self.played[..self.plies]
    }
}

/// For any processor: it judges each move on its own four lines.
fn freestyle_kernel<const K: usize>(
    start: &Position,
    empty_cells: &mut EmptyCells,
    mut stream: Stream,
) -> Outcome {
    let mut lines = Side::BOTH.map(|side| *start.grid().lines(side));
    while empty_cells.room > 0 {
        let side = Side::after(empty_cells.plies);
        let cell = empty_cells.deal(stream.below(empty_cells.room));
        if has_run(add_stone(&mut lines[side.index()], cell), K) {
            return Outcome::line(side);
        }
    }
    Outcome::FULL
}

/// It draws a column, and not a cell.
#[inline(always)]
fn gravity_kernel(k: usize, start: &Position, empty_cells: &mut EmptyCells, mut stream: Stream) -> Outcome {
    let mut lines = Side::BOTH.map(|side| *start.grid().lines(side));
    // Where each of the `open` columns takes its next stone, from the left.
    let mut landings = [Cell::ORIGIN; MAX_SIDE];
    let mut open = 0;
    for col in bits(start.grid().empty_in_row(0).into()) {
        landings[open] = start.grid().landing(Cell::at(0, col));
        open += 1;
    }
    while open > 0 {
        let side = Side::after(empty_cells.plies);
        let slot = stream.below(open) % MAX_SIDE;
        let cell = landings[slot];
        empty_cells.record(cell);
        if has_run(add_stone(&mut lines[side.index()], cell), k) {
            return Outcome::line(side);
        } else if cell.row() == 0 {
            landings.copy_within(slot + 1..open, slot);
            open -= 1;
        } else {
            landings[slot] = Cell::at(cell.row() - 1, cell.col());
        }
    }
    Outcome::FULL
}

/// Gives the four lines through the stone.
#[inline(always)]
fn add_stone(lines: &mut [u32; LINES], cell: Cell) -> [u32; 4] {
    Direction::ALL.map(|direction| {
        let word = &mut lines[direction.line(cell)];
        *word |= 1 << direction.bit(cell);
        *word
    })
}

/// For any k, and any rule under which stones stay where they are put.
fn general_kernel(start: &Position, empty_cells: &mut EmptyCells, mut stream: Stream) -> Outcome {
    let mut grid = start.grid().clone();
    vectorised(
        #[inline(always)]
        || {
            while empty_cells.room > 0 {
                let side = grid.to_move();
                let mut slot = stream.below(empty_cells.room);
                if grid.forbids(side, empty_cells.empty[slot]) {
                    let Some(allowed) =
                        grid.draw_allowed(&empty_cells.empty[..empty_cells.room], &mut stream)
                    else {
                        empty_cells.deal(slot);
                        return Outcome::forfeit(side, Reason::Forbidden);
                    };
                    slot = allowed;
                }
                let cell = empty_cells.deal(slot);
                if grid.wins(side, cell) {
                    return Outcome::line(side);
                }
                grid.make(cell);
            }
            Outcome::FULL
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::naive::{any_rules, random_game, seeded};

    fn assert_kernels_agree(rules: Rules, opening: usize, seed: u64) {
        let mut start = random_game(rules, !seed);
        while start.outcome().is_some() || start.moves().len() > opening {
            start.undo();
        }
        let mut position = start.clone();
        let mut stream = Stream::new(seed);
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
