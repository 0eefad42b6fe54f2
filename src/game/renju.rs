//! Black's fouls in renju: an overline, two fours or two true threes, unless the same stone makes exactly five.

use std::sync::LazyLock;

use super::cell::{Cell, MAX_SIDE};
use super::grid::Grid;
use super::line::{Direction, bits, centred};
use super::rules::{Rule, Side};
use super::simd::vectorised;
use super::stream::Stream;

/// What renju makes of a move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ruling {
    Quiet,
    Win,
    Foul,
}

impl Grid {
    /// Whether any cell can be forbidden to `side`.
    #[inline]
    pub fn restricts(&self, side: Side) -> bool {
        self.rules().rule() == Rule::Renju && side == Side::Black
    }

    /// Whether `side` would lose by playing the empty `cell`. Only black can, and only in renju.
    #[inline(always)]
    pub fn forbids(&self, side: Side, cell: Cell) -> bool {
        self.restricts(side) && self.renju_ruling(Side::Black, cell) == Ruling::Foul
    }

    /// Removes from `cells[start..]` those that are forbidden to the side to move.
    #[inline]
    pub fn drop_forbidden(&self, cells: &mut Vec<Cell>, start: usize) {
        if self.restricts(self.to_move()) {
            cells.extract_if(start.., |cell| self.forbids(Side::Black, *cell)).for_each(drop);
        }
    }

    /// The cells that are forbidden to the side to move, for far less than asking of each.
    pub fn fouls(&self) -> Fouls {
        let mut rows = [0; MAX_SIDE];
        if self.restricts(self.to_move()) {
            vectorised(
                #[inline(always)]
                || {
                    // Two rows make one word, which halves the loops whose ends cannot be predicted.
                    let suspects = suspects(self);
                    for (pair, &[upper, lower]) in
                        suspects.as_chunks().0[..self.rules().rows().div_ceil(2)].iter().enumerate()
                    {
                        for bit in bits(u64::from(upper) | u64::from(lower) << MAX_SIDE) {
                            let cell = Cell::from_index(2 * MAX_SIDE * pair + bit);
                            let is_foul = self.renju_ruling(Side::Black, cell) == Ruling::Foul;
                            rows[cell.row()] |= u32::from(is_foul) << cell.col();
                        }
                    }
                },
            );
        }
        Fouls { rows }
    }

    /// The index of a uniform choice among all the `empty` cells that the side to move may play, if there are any.
    #[inline(always)]
    pub(super) fn draw_allowed(&self, empty: &[Cell], stream: &mut Stream) -> Option<usize> {
        let fouls = self.fouls();
        let allowed = Some(empty.len() - fouls.count()).filter(|&allowed| allowed > 0)?;
        let mut to_pass = stream.below(allowed) + 1;
        empty.iter().position(|&cell| {
            to_pass -= usize::from(!fouls.has(cell));
            to_pass == 0
        })
    }

    /// The ruling on a stone of `side` on the empty `cell`.
    #[inline(always)]
    pub(super) fn renju_ruling(&self, side: Side, cell: Cell) -> Ruling {
        if side == Side::White {
            let white = around(cell, |direction| self.line(side, direction, cell)) | STONE;
            let two_stones = white & white >> 1;
            return if two_stones & two_stones >> 2 & white >> 4 == 0 { Ruling::Quiet } else { Ruling::Win };
        }
        if is_plainly_quiet(self, cell) { Ruling::Quiet } else { self.exact_ruling(cell) }
    }

    #[cold]
    #[inline(never)]
    fn exact_ruling(&self, cell: Cell) -> Ruling {
        let threats = Threats::of(self, cell);
        if threats.fives != 0 {
            Ruling::Win
        } else if threats.overlines != 0 || has_two(threats.fours) || self.has_two_true_threes(cell, threats)
        {
            Ruling::Foul
        } else {
            Ruling::Quiet
        }
    }

    /// Why the forbidden `cell` is so.
    pub(super) fn name_of_foul(&self, cell: Cell) -> &'static str {
        match Threats::of(self, cell) {
            Threats { overlines: 1.., .. } => "an overline",
            Threats { fours, .. } if has_two(fours) => "a double four",
            _ => "a double three",
        }
    }

    /// A three is true if black could really make its straight four. Each level of this recursion adds a stone, so it
    /// ends; cutting it short would misjudge real positions.
    #[inline(always)]
    fn has_two_true_threes(&self, cell: Cell, threats: Threats) -> bool {
        let threes = Direction::ALL.map(|direction| {
            if on_line(threats.fours, direction) == 0 { on_line(threats.threes, direction) } else { 0 }
        });
        if threes.iter().filter(|&&starts| starts != 0).count() < 2 {
            return false;
        }
        let mut after = self.clone();
        after.place(Side::Black, cell);
        let is_true = |&(direction, starts): &(Direction, u64)| {
            let gaps = (starts | starts << 1 | starts << 2 | starts << 3) & on_line(threats.empty, direction);
            let mut extensions =
                bits(gaps).map(|bit| direction.cell_at(cell, direction.bit(cell) + bit - REACH));
            extensions.any(|next| after.renju_ruling(Side::Black, next) == Ruling::Quiet)
        };
        Direction::ALL.into_iter().zip(threes).filter(is_true).nth(1).is_some()
    }
}

/// Some forbidden cells.
pub(crate) struct Fouls {
    rows: [u32; MAX_SIDE],
}

impl Fouls {
    #[inline]
    pub fn has(&self, cell: Cell) -> bool {
        self.rows[cell.row()] >> cell.col() & 1 == 1
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.rows.iter().map(|row| row.count_ones() as usize).sum()
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..MAX_SIDE).flat_map(move |row| bits(self.rows[row].into()).map(move |col| Cell::at(row, col)))
    }
}

/// How far from a stone a cell can bear on what it makes.
const REACH: usize = 5;

/// The cells within [`REACH`] of a stone on all four of its lines, a bit each, with 16 bits to a direction. One
/// operation on it judges the four lines at once.
type FourLines = u64;

/// The cells of the first of the four lines.
const ARM: u64 = (2 << (2 * REACH)) - 1;
/// The stone in the middle.
const STONE: FourLines = on_each_line(1 << REACH);

const fn on_each_line(cells: u64) -> FourLines {
    cells * 0x0001_0001_0001_0001
}

#[inline(always)]
fn on_line(star: FourLines, direction: Direction) -> u64 {
    star >> (16 * direction as u32) & 0xffff
}

#[inline(always)]
fn has_two(star: FourLines) -> bool {
    star & star.wrapping_sub(1) != 0
}

/// The star around `cell`, from the `word` of each of its lines.
#[inline(always)]
fn around(cell: Cell, word: impl Fn(Direction) -> u32) -> FourLines {
    let mut star = 0;
    for direction in Direction::ALL {
        let first = 16 * direction as u32;
        star |= centred(word(direction), direction.bit(cell), first + REACH as u32) & ARM << first;
    }
    star
}

/// What a black stone would make. Except in `empty`, a set bit is the start of a window over the stone.
#[derive(Clone, Copy)]
struct Threats {
    empty: FourLines,
    /// Exactly five stones.
    fives: FourLines,
    /// Six stones.
    overlines: FourLines,
    /// Five cells that one more stone would make exactly five. Of two with the same four stones, only the first.
    fours: FourLines,
    /// Four cells that one more stone would make a straight four, with exactly five to be had at either end.
    threes: FourLines,
}

impl Threats {
    #[inline(always)]
    fn of(grid: &Grid, cell: Cell) -> Self {
        let black = around(cell, |direction| grid.line(Side::Black, direction, cell)) | STONE;
        let usable = |direction: Direction| {
            direction.span(grid.rules(), cell) & !grid.line(Side::White, direction, cell)
        };
        Self::among(black, around(cell, usable) & !black)
    }

    #[inline(always)]
    fn among(black: FourLines, empty: FourLines) -> Self {
        let over_stone = |width: usize| on_each_line(((1 << width) - 1) << (REACH + 1 - width));
        let two_stones = black & black >> 1;
        let stone_and_gap = black & empty >> 1 | empty & black >> 1;
        let four_stones = two_stones & two_stones >> 2;
        let three_and_gap = two_stones & stone_and_gap >> 2 | stone_and_gap & two_stones >> 2;
        let five_stones = four_stones & black >> 4;
        let four_and_gap = three_and_gap & black >> 4 | four_stones & empty >> 4;
        let exactly_five = !(black << 1 | black >> 5) & over_stone(5);
        let fours = four_and_gap & exactly_five;
        Self {
            empty,
            fives: five_stones & exactly_five,
            overlines: five_stones & black >> 5 & over_stone(6),
            fours: fours & !(fours << 1),
            threes: three_and_gap & empty << 1 & empty >> 4 & !(black << 2 | black >> 5) & over_stone(4),
        }
    }
}

/// A quick test that no win or foul of black's passes, and nearly every other move does. It looks four cells each
/// way, and takes what is off the board for empty.
#[inline(always)]
fn is_plainly_quiet(grid: &Grid, cell: Cell) -> bool {
    const WIDTH: u32 = 9;
    /// By the black cells of a line, and above them the white ones: 1 for a three or a four, and 2 for more.
    static SIGNS: LazyLock<Box<[u8; 1 << (2 * WIDTH)]>> = LazyLock::new(|| {
        let signs = |key: u64| {
            let black = (key % (1 << WIDTH)) << 1 | 1 << REACH;
            let threats = Threats::among(black, ARM & !black & !(key >> WIDTH << 1));
            let is_decisive = threats.fives | threats.overlines != 0 || has_two(threats.fours);
            if is_decisive { 2 } else { u8::from(threats.fours | threats.threes != 0) }
        };
        Vec::from_iter((0..1 << (2 * WIDTH)).map(signs)).try_into().expect("there is one entry for each key")
    });
    let signs = &**SIGNS;
    let mut total = 0;
    for direction in Direction::ALL {
        let cells = |side: Side, first: u32| {
            centred(grid.line(side, direction, cell), direction.bit(cell), first + WIDTH / 2)
                & ((1 << WIDTH) - 1) << first
        };
        total += signs[(cells(Side::Black, 0) | cells(Side::White, WIDTH)) as usize];
    }
    total < 2
}

/// Words for the rows of a board, and for some rows off it above and below, which spare the loops their edge cases.
type PaddedRows = [u32; MAX_SIDE + 2 * PAD];
const PAD: usize = 4;

/// For each row, some empty cells that include all the fouls. A foul takes a three or a four on each of two lines, or
/// two windows of five on one line that are each at most a stone short.
#[inline(always)]
fn suspects(grid: &Grid) -> [u32; MAX_SIDE] {
    let rows = grid.rules().rows();
    let on_board = Direction::Row.span(grid.rules(), Cell::ORIGIN);
    let mut black: PaddedRows = [0; _];
    let mut usable: PaddedRows = [0; _];
    for row in 0..MAX_SIDE {
        black[PAD + row] = grid.lines(Side::Black)[row];
        usable[PAD + row] = if row < rows { on_board & !grid.lines(Side::White)[row] } else { 0 };
    }
    let mut suspects = [0; MAX_SIDE];
    for row in 0..rows.next_multiple_of(8).min(MAX_SIDE) {
        let mut signs = AtLeast::default();
        count_signs::<0, 1>(&black, &usable, row, &mut signs);
        count_signs::<1, 0>(&black, &usable, row, &mut signs);
        count_signs::<1, 1>(&black, &usable, row, &mut signs);
        count_signs::<1, -1>(&black, &usable, row, &mut signs);
        suspects[row] = signs.two & usable[PAD + row] & !black[PAD + row];
    }
    suspects
}

/// Counts up to three in each of 32 columns.
#[derive(Default)]
struct AtLeast {
    one: u32,
    two: u32,
    three: u32,
}

impl AtLeast {
    #[inline(always)]
    fn count(&mut self, columns: u32) {
        self.three |= self.two & columns;
        self.two |= self.one & columns;
        self.one |= columns;
    }
}

/// Counts what a black stone might make in one direction, for all the cells of a row.
#[inline(always)]
fn count_signs<const DOWN: isize, const ACROSS: isize>(
    black: &PaddedRows,
    usable: &PaddedRows,
    row: usize,
    signs: &mut AtLeast,
) {
    // Bit n tells of the cell so many steps from the one in column n.
    let at = |words: &PaddedRows, steps: isize| {
        let word = words[(PAD + row).wrapping_add_signed(steps * DOWN)];
        if steps * ACROSS >= 0 { word >> (steps * ACROSS) } else { word << -(steps * ACROSS) }
    };
    let mut fours = AtLeast::default();
    let mut threes = 0;
    for start in -4..1 {
        let mut room = u32::MAX;
        let mut stones = AtLeast::default();
        for steps in start..start + 5 {
            if steps != 0 {
                room &= at(usable, steps);
                stones.count(at(black, steps));
            }
        }
        fours.count(room & stones.three);
        if start < 0 {
            threes |= room & stones.two & !at(black, start) & at(usable, start + 5) & !at(black, start + 5);
        }
    }
    signs.count(fours.one | threes);
    signs.two |= fours.two;
}
