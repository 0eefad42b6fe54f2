//! Black's fouls in renju: the overline, the double four and the double three.

use super::cell::Cell;
use super::grid::Grid;
use super::line::{Direction, ends, run_through};
use super::rules::Side;

/// Bits of padding under a line, so that a window may hang off its start.
const PAD: usize = 8;

/// A line as black sees it, with a stone on the cell in question.
struct BlackLine {
    black: u64,
    empty: u64,
    bit: usize,
}

impl BlackLine {
    fn through(grid: &Grid, direction: Direction, cell: Cell) -> Self {
        let black = grid.line_with(Side::Black, direction, cell);
        let empty = direction.span(grid.rules(), cell) & !black & !grid.line(Side::White, direction, cell);
        Self {
            black: u64::from(black) << PAD,
            empty: u64::from(empty) << PAD,
            bit: direction.bit(cell) + PAD,
        }
    }

    /// The windows of `width` cells over the stone that hold one empty cell and black on the rest.
    fn one_short(&self, width: usize) -> impl Iterator<Item = u64> {
        let windows = (0..width).map(move |back| ((1 << width) - 1) << (self.bit - back));
        windows.filter(|window| {
            let gap = window & !self.black;
            gap.is_power_of_two() && gap & self.empty != 0
        })
    }

    /// The number of distinct sets of four stones that one more would turn into exactly five.
    fn fours(&self) -> usize {
        let mut last = 0;
        let exact = self.one_short(5).filter(|&window| ends(window) & self.black == 0);
        exact
            .map(|window| window & self.black)
            .filter(|&stones| std::mem::replace(&mut last, stones) != stones)
            .count()
    }

    /// The bits where a stone would make a straight four: four in a row, with exactly five to be
    /// had at either end.
    fn straight_four_bits(&self) -> impl Iterator<Item = usize> {
        let straight =
            |&window: &u64| ends(window) & !self.empty == 0 && ends(window | ends(window)) & self.black == 0;
        self.one_short(4).filter(straight).map(|window| (window & self.empty).trailing_zeros() as usize - PAD)
    }
}

impl Grid {
    /// A quick test that every foul passes: it takes two stones nearby on each of two lines, or
    /// four on one.
    #[inline]
    pub(super) fn may_be_foul(&self, cell: Cell) -> bool {
        let nearby = Direction::ALL.map(|direction| {
            let line = u64::from(self.line(Side::Black, direction, cell)) << 4;
            (line >> direction.bit(cell) & 0x1ff).count_ones() / 2
        });
        nearby.iter().sum::<u32>() >= 2
    }

    /// Whether a black stone on the empty `cell` is a foul. The stones are left as they were.
    pub(super) fn is_foul(&mut self, cell: Cell) -> bool {
        if self.wins(Side::Black, cell) {
            return false;
        }
        let run = |direction: Direction| {
            run_through(self.line_with(Side::Black, direction, cell), direction.bit(cell))
        };
        if Direction::ALL.into_iter().any(|direction| run(direction).count_ones() > 5) {
            return true;
        }
        let lines = Direction::ALL.map(|direction| BlackLine::through(self, direction, cell));
        let fours = lines.each_ref().map(BlackLine::fours);
        if fours.iter().sum::<usize>() >= 2 {
            return true;
        }
        let threes = || (0..4).filter(|&i| fours[i] == 0 && lines[i].straight_four_bits().next().is_some());
        if threes().count() < 2 {
            return false;
        }
        // A three is true if black could really make its straight four. Each level of this
        // recursion adds a stone, so it ends; cutting it short would misjudge real positions.
        self.place(Side::Black, cell);
        let true_threes = threes().filter(|&i| {
            let mut extensions =
                lines[i].straight_four_bits().map(|bit| Direction::ALL[i].cell_at(cell, bit));
            extensions.any(|next| !self.wins(Side::Black, next) && !self.is_foul(next))
        });
        let foul = true_threes.count() >= 2;
        self.lift(Side::Black, cell);
        foul
    }
}
