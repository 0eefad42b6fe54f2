//! Judges a move on its own four lines: wins under each rule, and black's fouls in renju.

use super::cell::Cell;
use super::grid::Grid;
use super::line::{Direction, bits, ends, has_run, rays, run_starts, run_through};
use super::outcome::{Outcome, Reason};
use super::rules::{Rule, Side};
use super::simd::vectorised;
use super::stream::Stream;

impl Grid {
    /// How the game ends if the side to move plays the empty `cell`, if it does end.
    #[inline]
    pub fn judge(&self, cell: Cell) -> Option<Outcome> {
        let side = self.to_move();
        if self.wins(side, cell) {
            Some(Outcome::line(side))
        } else if self.forbids(side, cell) {
            Some(Outcome::forfeit(side, Reason::Forbidden))
        } else {
            (self.room() == 1).then_some(Outcome::FULL)
        }
    }

    /// Whether `side` would lose by playing the empty `cell`. Only black can, and only in renju.
    #[inline(always)]
    pub fn forbids(&self, side: Side, cell: Cell) -> bool {
        self.restricts(side) && self.may_be_foul(cell) && self.is_foul(cell)
    }

    /// The empty cells that the side to move may play, row by row.
    pub fn allowed_cells(&self) -> impl Iterator<Item = Cell> {
        self.rules().cells().filter(|&cell| self.is_playable(cell) && !self.forbids(self.to_move(), cell))
    }

    /// The index of a uniform choice among those of the `empty` cells that the side to move may play, if there are any.
    pub(super) fn draw_allowed(&self, empty: &[Cell], stream: &mut Stream) -> Option<usize> {
        let mut allowed = Vec::with_capacity(empty.len());
        vectorised(
            #[inline(always)]
            || {
                for (index, &cell) in empty.iter().enumerate() {
                    if !self.forbids(self.to_move(), cell) {
                        allowed.push(index as u16);
                    }
                }
            },
        );
        stream.pick(&allowed).map(|&index| index.into())
    }

    /// Replaces `cells[start..]`, which are all the cells where the opponent would win, with the
    /// allowed moves that stop a win. If nothing stops them all, each of those stops one.
    #[inline]
    pub fn turn_into_blocks(&self, cells: &mut Vec<Cell>, start: usize) {
        let side = self.to_move();
        if self.restricts(side) {
            cells.extract_if(start.., |cell| self.forbids(side, *cell)).for_each(drop);
        } else if self.rules().rule() == Rule::Caro && cells.len() > start {
            // Closing the far end stops a line too, and one stone may stop two lines.
            let first = cells[start];
            let end = cells.len();
            let mut trial = self.clone();
            for cell in self.open_ends(!side, first).chain([first]) {
                trial.place(side, cell);
                if cells[start..end].iter().all(|&win| win == cell || !trial.wins(!side, win)) {
                    cells.push(cell);
                }
                trial.lift(side, cell);
            }
            if cells.len() > end {
                cells.drain(start..end);
            }
        }
    }

    /// The empty cells just beyond the line that a stone of `side` on `cell` wins with.
    fn open_ends(&self, side: Side, cell: Cell) -> impl Iterator<Item = Cell> {
        self.winning_run(side, cell).into_iter().flat_map(move |(direction, run)| {
            let open = direction.span(self.rules(), cell) & !self.line(!side, direction, cell);
            bits((ends(run) & open).into()).map(move |bit| direction.cell_at(cell, bit))
        })
    }

    /// Whether neither side has room left for a line.
    pub fn is_dead(&self) -> bool {
        let rules = self.rules();
        let has_room = |(cell, direction): (Cell, Direction)| {
            let room = |side: Side| direction.span(rules, cell) & !self.line(!side, direction, cell);
            run_starts(Side::BOTH.map(room), rules.k()) != [0; 2]
        };
        !rays(rules).any(has_room)
    }

    /// Whether any cell can be forbidden to `side`.
    #[inline]
    pub fn restricts(&self, side: Side) -> bool {
        self.rules().rule() == Rule::Renju && side == Side::Black
    }
}

impl Grid {
    /// Whether a stone of `side` on `cell` is part of a winning line. It need not be there yet.
    #[inline(always)]
    pub fn wins(&self, side: Side, cell: Cell) -> bool {
        let words = Direction::ALL.map(|direction| self.line_with(side, direction, cell));
        has_run(words, self.rules().k()) && self.winning_run(side, cell).is_some()
    }

    /// The direction and the bits of the line that a stone of `side` on `cell` wins with.
    pub fn winning_run(&self, side: Side, cell: Cell) -> Option<(Direction, u32)> {
        let k = self.rules().k() as u32;
        let rule = self.rules().rule();
        Direction::ALL.into_iter().find_map(|direction| {
            let run = run_through(self.line_with(side, direction, cell), direction.bit(cell));
            let closed_ends = (ends(run) & self.line(!side, direction, cell)).count_ones();
            let long_enough = run.count_ones() == k || (run.count_ones() > k && rule.overline_wins(side));
            (long_enough && !(rule == Rule::Caro && closed_ends == 2)).then_some((direction, run))
        })
    }

    /// `side`'s stones on the line through `cell`, with one on `cell`.
    #[inline]
    fn line_with(&self, side: Side, direction: Direction, cell: Cell) -> u32 {
        self.line(side, direction, cell) | 1 << direction.bit(cell)
    }
}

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
    /// A quick test that every foul passes: it takes a three or a four on each of two lines, or two windows of five
    /// on one that are each at most a stone short. It looks only four cells each way, at all four lines at once.
    #[inline(always)]
    fn may_be_foul(&self, cell: Cell) -> bool {
        let mut usable = [0_u32; 4];
        let mut empty = [0_u32; 4];
        let mut signs = 0;
        for (i, direction) in Direction::ALL.into_iter().enumerate() {
            let nearby = |word: u32| (u64::from(word) << 4 >> direction.bit(cell)) as u32 & 0x1ff;
            usable[i] = nearby(direction.span(self.rules(), cell) & !self.line(Side::White, direction, cell));
            empty[i] = usable[i] & !nearby(self.line_with(Side::Black, direction, cell));
        }
        for (usable, empty) in usable.into_iter().zip(empty) {
            // A bit marks the start of some cells: two that are both or either empty, and four with two gaps or more.
            let both = empty & empty >> 1;
            let either = empty | empty >> 1;
            let pairs = usable & usable >> 1;
            let near_fours = pairs & pairs >> 2 & !(both | both >> 2 | either & either >> 2);
            let near_fives = near_fours & usable >> 4 & !((either | either >> 2) & empty >> 4);
            let threes = near_fours & empty << 1 & empty >> 4;
            signs +=
                u32::from(threes | near_fives != 0) + u32::from(near_fives & near_fives.wrapping_sub(1) != 0);
        }
        signs >= 2
    }

    /// Whether a black stone on the empty `cell` is a foul.
    fn is_foul(&self, cell: Cell) -> bool {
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
        let mut after = self.clone();
        after.place(Side::Black, cell);
        let true_threes = threes().filter(|&i| {
            let mut extensions =
                lines[i].straight_four_bits().map(|bit| Direction::ALL[i].cell_at(cell, bit));
            extensions.any(|next| !after.wins(Side::Black, next) && !after.forbids(Side::Black, next))
        });
        true_threes.count() >= 2
    }
}
