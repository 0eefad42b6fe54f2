//! Plays a game out with uniformly random moves, many times faster than move by move.
//!
//! Every kernel gives exactly the game that [`Position::random_move`] gives from the same seed.

mod empty_cells;
mod lanes;
mod timeline;

use super::cell::{Cell, MAX_CELLS, MAX_SIDE};
use super::grid::Grid;
use super::line::{Direction, LINES, bits, has_run};
use super::outcome::{Outcome, Reason};
use super::position::Position;
use super::renju::Ruling;
use super::rules::{Rule, Rules, Side};
use super::simd::vectorised;
use super::stream::Stream;
use empty_cells::EmptyCells;
use timeline::Timeline;

/// The kernel for one board, with its scratch space.
pub(crate) struct Playout {
    kernel: Kernel,
    empty_cells: Box<EmptyCells>,
    moves: Vec<Cell>,
}

enum Kernel {
    Timeline(Box<Timeline>),
    Renju,
    Gravity,
}

/// How a playout ended, and after how many of the moves that it dealt.
type Ending = (Outcome, usize);

impl Playout {
    pub fn new(rules: Rules) -> Self {
        let kernel = match rules.rule() {
            Rule::Freestyle | Rule::Standard | Rule::Caro => Kernel::Timeline(Box::new(Timeline::new(rules))),
            Rule::Renju => Kernel::Renju,
            Rule::Gravity => Kernel::Gravity,
        };
        Self { kernel, empty_cells: Box::new(EmptyCells::new()), moves: vec![Cell::ORIGIN; 2 * MAX_CELLS] }
    }

    /// Finishes the game in `start`, and returns its outcome and all its moves.
    #[inline]
    pub fn play(&mut self, start: &Position, seed: u64) -> (Outcome, &[Cell]) {
        let (outcome, plies) = self.finish(start, seed);
        let (opening, rest) = self.moves.split_at_mut(start.moves().len());
        opening.copy_from_slice(start.moves());
        vectorised(
            #[inline(always)]
            || self.empty_cells.write_moves(rest),
        );
        (outcome, &self.moves[..start.moves().len() + plies])
    }

    /// Who wins the game that [`play`](Self::play) gives.
    #[inline]
    pub fn winner(&mut self, start: &Position, seed: u64) -> Option<Side> {
        self.finish(start, seed).0.winner()
    }

    fn finish(&mut self, start: &Position, seed: u64) -> Ending {
        debug_assert!(start.outcome().is_none());
        let empty_cells = &mut *self.empty_cells;
        let stream = Stream::new(seed);
        empty_cells.load(start);
        match (&mut self.kernel, start.rules().k()) {
            (Kernel::Timeline(timeline), _) => vectorised(
                #[inline(always)]
                || timeline.play(start, empty_cells, stream),
            ),
            (Kernel::Renju, _) => renju_kernel(start, empty_cells, stream),
            (Kernel::Gravity, 4) => gravity_kernel(4, start, empty_cells, stream),
            (Kernel::Gravity, k) => gravity_kernel(k, start, empty_cells, stream),
        }
    }
}

/// It draws a column, and not a cell.
#[inline(always)]
fn gravity_kernel(k: usize, start: &Position, empty_cells: &mut EmptyCells, mut stream: Stream) -> Ending {
    let mut lines = Side::BOTH.map(|side| *start.grid().lines(side));
    // Where each of the `open` columns takes its next stone, from the left.
    let mut landings = [Cell::ORIGIN; MAX_SIDE];
    let mut open = 0;
    for col in bits(start.grid().empty_in_row(0).into()) {
        landings[open] = start.grid().landing(Cell::at(0, col));
        open += 1;
    }
    let mut side = start.to_move();
    while open > 0 {
        let slot = stream.below(open) % MAX_SIDE;
        let cell = landings[slot];
        empty_cells.record(cell);
        if has_run(add_stone(&mut lines[side.index()], cell), k) {
            return (Outcome::line(side), empty_cells.plies());
        } else if cell.row() == 0 {
            landings.copy_within(slot + 1..open, slot);
            open -= 1;
        } else {
            landings[slot] = Cell::at(cell.row() - 1, cell.col());
        }
        side = !side;
    }
    (Outcome::FULL, empty_cells.plies())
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

/// It judges move by move, since a draw that falls on a forbidden cell changes all the later ones.
fn renju_kernel(start: &Position, empty_cells: &mut EmptyCells, stream: Stream) -> Ending {
    let outcome = vectorised(
        #[inline(always)]
        || {
            let mut grid = start.grid().clone();
            let mut stream = stream;
            // Each side has its own copy of the move, which spares a branch on the side.
            loop {
                if grid.to_move() == Side::Black
                    && let Some(end) = renju_move(&mut grid, Side::Black, empty_cells, &mut stream)
                {
                    return end;
                }
                if let Some(end) = renju_move(&mut grid, Side::White, empty_cells, &mut stream) {
                    return end;
                }
            }
        },
    );
    (outcome, empty_cells.plies())
}

#[inline(always)]
fn renju_move(
    grid: &mut Grid,
    side: Side,
    empty_cells: &mut EmptyCells,
    stream: &mut Stream,
) -> Option<Outcome> {
    let mut slot = stream.below(empty_cells.room());
    let mut ruling = grid.renju_ruling(side, empty_cells.get(slot));
    if ruling == Ruling::Foul
        && let Some(allowed) = grid.draw_allowed(empty_cells.cells(), stream)
    {
        slot = allowed;
        ruling = grid.renju_ruling(side, empty_cells.get(slot));
    }
    grid.place(side, empty_cells.deal(slot));
    match ruling {
        Ruling::Quiet => (empty_cells.room() == 0).then_some(Outcome::FULL),
        Ruling::Win => Some(Outcome::line(side)),
        Ruling::Foul => Some(Outcome::forfeit(side, Reason::Forbidden)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::naive::{any_rules, random_game, seeded};

    fn assert_gives_the_general_game(rules: Rules, opening: usize, seed: u64) {
        let mut start = random_game(rules, !seed);
        while start.outcome().is_some() || start.moves().len() > opening {
            start.undo();
        }
        let mut position = start.clone();
        let mut stream = Stream::new(seed);
        while position.outcome().is_none() {
            position.play(position.random_move(&mut stream)).unwrap();
        }
        let expected = (position.outcome().unwrap(), position.moves());
        assert_eq!(Playout::new(rules).play(&start, seed), expected, "{rules}");
    }

    proptest! {
        #![proptest_config(seeded(1500))]

        #[test]
        fn kernels_give_the_general_game(rules in any_rules(32), opening in 0..40usize, seed: u64) {
            assert_gives_the_general_game(rules, opening, seed);
        }
    }

    #[test]
    fn kernels_give_the_general_game_on_every_shape_of_board() {
        for (rows, cols) in (1..=32).flat_map(|rows| (1..=32).map(move |cols| (rows, cols))) {
            for (k, rule) in (1..=7).flat_map(|k| Rule::ALL.map(|rule| (k, rule))) {
                if let Ok(rules) = Rules::new(rows, cols, k, rule) {
                    assert_gives_the_general_game(rules, (rows * cols + k) % 23, rules.key());
                }
            }
        }
    }
}
