//! The bitboards that searches make and unmake moves on.

use super::cell::{Cell, MAX_CELLS, MAX_SIDE};
use super::line::{Direction, LINES, bits};
use super::rules::{Rules, Side};
use super::simd::prefetch;
use super::stream::mix;

/// One Zobrist key for each side and cell.
static KEYS: [[u64; MAX_CELLS]; 2] = {
    let mut keys = [[0; MAX_CELLS]; 2];
    let mut i = 0;
    while i < 2 * MAX_CELLS {
        keys[i % 2][i / 2] = mix(0x6b69_6e61_726f_7721, i as u64);
        i += 1;
    }
    keys
};

/// Stones as bitboards, with their hash. It knows no history and checks nothing, which is what a
/// search wants; [`Position`](super::Position) adds both.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Grid {
    rules: Rules,
    stones: usize,
    hash: u64,
    lines: [[u32; LINES]; 2],
}

impl Grid {
    pub fn new(rules: Rules) -> Self {
        Self { rules, lines: [[0; LINES]; 2], stones: 0, hash: rules.key() }
    }

    /// Becomes a copy of a grid with the same rules. On a small board that is a few words of each family of lines.
    #[inline]
    pub fn copy_stones(&mut self, source: &Self) {
        const SMALL: usize = 4;
        debug_assert_eq!(self.rules, source.rules);
        if self.rules.rows().max(self.rules.cols()) > SMALL {
            return self.clone_from(source);
        }
        let corner = Cell::at(0, SMALL - 1);
        let firsts = Direction::ALL.map(|direction| direction.line(Cell::ORIGIN).min(direction.line(corner)));
        for (own, other) in self.lines.iter_mut().zip(&source.lines) {
            firsts.iter().for_each(|&first| {
                own[first..first + 2 * SMALL].copy_from_slice(&other[first..first + 2 * SMALL])
            });
        }
        self.stones = source.stones;
        self.hash = source.hash;
    }

    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    #[inline]
    pub fn stones(&self) -> usize {
        self.stones
    }

    /// The number of empty cells.
    #[inline]
    pub fn room(&self) -> usize {
        self.rules.area() - self.stones
    }

    #[inline]
    pub fn to_move(&self) -> Side {
        Side::after(self.stones)
    }

    /// A hash of the stones and the rules, whatever the order of play.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The hash as it was before `last_moves`, which ended with the latest move.
    #[inline]
    pub fn hash_before(&self, last_moves: &[Cell]) -> u64 {
        let plies = self.stones - last_moves.len()..;
        plies.zip(last_moves).fold(self.hash, |hash, (ply, cell)| hash ^ KEYS[ply % 2][cell.index()])
    }

    #[inline]
    pub fn lines(&self, side: Side) -> &[u32; LINES] {
        &self.lines[side.index()]
    }

    /// `side`'s stones on the line through `cell`.
    #[inline]
    pub fn line(&self, side: Side, direction: Direction, cell: Cell) -> u32 {
        self.lines(side)[direction.line(cell)]
    }

    #[inline]
    pub fn stone(&self, cell: Cell) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.line(side, Direction::Row, cell) >> cell.col() & 1 == 1)
    }

    /// Where a stone that is aimed at `cell` comes to rest. If stones fall, that is the lowest empty cell of its
    /// column, or the top of a full one.
    #[inline]
    pub fn landing(&self, cell: Cell) -> Cell {
        if !self.rules.drops() {
            return cell;
        }
        let [black, white] = Side::BOTH.map(|side| self.line(side, Direction::Column, cell));
        Cell::at(((black | white).trailing_zeros() as usize).clamp(1, self.rules.rows()) - 1, cell.col())
    }

    /// Whether a stone can be put on this cell of the board. It may be forbidden all the same.
    #[inline]
    pub fn is_playable(&self, cell: Cell) -> bool {
        self.stone(cell).is_none() && self.landing(cell) == cell
    }

    /// The empty cells of a row, as bits.
    #[inline]
    pub(super) fn empty_in_row(&self, row: usize) -> u32 {
        Direction::Row.span(self.rules, Cell::ORIGIN) & !self.taken_in_row(row)
    }

    #[inline]
    pub fn taken_in_row(&self, row: usize) -> u32 {
        self.lines[0][row] | self.lines[1][row]
    }

    /// Starts to fetch the words that hold the stones of a board with these rules, which are its own.
    #[inline]
    pub fn prefetch(&self, rules: Rules) {
        const WORDS_IN_CACHE_LINE: usize = 16;
        let last = Cell::at(rules.rows() - 1, rules.cols() - 1);
        let corners = [Cell::ORIGIN, Cell::at(0, last.col()), Cell::at(last.row(), 0), last];
        prefetch(self);
        for direction in Direction::ALL {
            let [first, last] = if direction == Direction::Falling { [1, 2] } else { [0, 3] };
            let [first, last] = [first, last].map(|corner| direction.line(corners[corner]));
            for word in (first..last).step_by(WORDS_IN_CACHE_LINE).chain([last]) {
                self.lines.iter().for_each(|lines| prefetch(&lines[word]));
            }
        }
    }

    /// Puts a stone of the side to move on an empty cell.
    #[inline]
    pub fn make(&mut self, cell: Cell) {
        self.place(self.to_move(), cell);
    }

    /// Takes back the last move, which was `cell`.
    #[inline]
    pub fn unmake(&mut self, cell: Cell) {
        self.lift(!self.to_move(), cell);
    }

    /// Puts a stone on an empty cell, whoever is to move.
    #[inline]
    pub fn place(&mut self, side: Side, cell: Cell) {
        debug_assert!(self.rules.contains(cell) && self.stone(cell).is_none());
        self.toggle(side, cell);
        self.stones += 1;
    }

    /// Removes one of `side`'s stones.
    #[inline]
    pub fn lift(&mut self, side: Side, cell: Cell) {
        debug_assert_eq!(self.stone(cell), Some(side));
        self.toggle(side, cell);
        self.stones -= 1;
    }

    #[inline]
    fn toggle(&mut self, side: Side, cell: Cell) {
        for direction in Direction::ALL {
            self.lines[side.index()][direction.line(cell)] ^= 1 << direction.bit(cell);
        }
        self.hash ^= KEYS[side.index()][cell.index()];
    }

    /// Visits, row by row, the empty cells that lie one or two steps along a line from a stone.
    /// On an empty board it visits the centre, so there is a cell unless the board is full.
    #[inline(always)]
    pub fn for_each_near(&self, mut visit: impl FnMut(Cell)) {
        if self.stones == 0 {
            return self.rules.centre(1).for_each(visit);
        }
        // Two empty rows of padding on each side spare the loop its edge cases.
        let mut taken = [0; MAX_SIDE + 4];
        for row in 0..MAX_SIDE {
            taken[row + 2] = self.lines[0][row] | self.lines[1][row];
        }
        let on_board = Direction::Row.span(self.rules, Cell::ORIGIN);
        let rows = self.rules.rows().min(MAX_SIDE);
        let mut near = [0; MAX_SIDE];
        for row in 0..rows.next_multiple_of(4).min(MAX_SIDE) {
            let here = taken[row + 2];
            let one = here | taken[row + 1] | taken[row + 3];
            let two = here | taken[row] | taken[row + 4];
            near[row] = (one | one << 1 | one >> 1 | two | two << 2 | two >> 2) & !here & on_board;
        }
        near[rows..].fill(0);
        // Two rows make one word, which halves the loops whose ends cannot be predicted.
        for (pair, &[upper, lower]) in near.as_chunks().0[..rows.div_ceil(2)].iter().enumerate() {
            for bit in bits(u64::from(upper) | u64::from(lower) << MAX_SIDE) {
                visit(Cell::from_index(2 * MAX_SIDE * pair + bit));
            }
        }
    }
}
