//! Bitboards for searching under gravity.
//!
//! Each column has a bit for each of its cells, floor first, and a spare one on top that keeps a shifted line from
//! running into the next column.

use super::cell::{Cell, MAX_SIDE};
use super::cells::Cells;
use super::position::Position;
use super::rules::{Rules, Side};

/// The words that hold the largest board.
pub(crate) const MOST_WORDS: usize = (MAX_SIDE * (MAX_SIDE + 1)).div_ceil(64);

/// The `W` of a board's [`GravityMasks`]: 1, 4 or [`MOST_WORDS`]. One word is kept for k = 4, so that its loops unroll.
pub(crate) fn gravity_words(rules: Rules) -> usize {
    match rules.cols() * (rules.rows() + 1) {
        ..=64 if rules.k() == 4 => 1,
        ..=256 => 4,
        _ => MOST_WORDS,
    }
}

/// For each direction, the vertical first, the first cells of some windows of k cells.
pub(crate) type WindowStarts<const W: usize> = [Cells<W>; 4];

/// The geometry of a board.
pub(crate) struct GravityMasks<const W: usize> {
    pub rules: Rules,
    /// From one cell of a line to the next, in each direction.
    steps: [u64; 4],
    floor: Cells<W>,
    spare: Cells<W>,
    pub cells: Cells<W>,
    /// The top row, and every second row below it.
    pub alternate_rows: Cells<W>,
}

/// A position, from the side of whoever is to move.
#[derive(Clone, Copy)]
pub(crate) struct GravityPosition<const W: usize> {
    pub own: Cells<W>,
    pub other: Cells<W>,
    /// The empty cells that would complete a line, whether or not they can be played yet.
    pub own_threats: Cells<W>,
    pub other_threats: Cells<W>,
    pub stones: i32,
}

impl<const W: usize> GravityMasks<W> {
    pub fn new(rules: Rules) -> Self {
        let rows = rules.rows();
        let stride = rules.rows() + 1;
        let at = |is_wanted: &dyn Fn(usize) -> bool| {
            (0..rules.cols() * stride).filter(|bit| is_wanted(bit % stride)).collect()
        };
        Self {
            rules,
            steps: [1, stride, stride - 1, stride + 1].map(|step| step as u64),
            floor: at(&|height| height == 0),
            spare: at(&|height| height == rows),
            cells: at(&|height| height < rows),
            alternate_rows: at(&|height| (rows - height) % 2 == 1),
        }
    }

    #[inline(always)]
    fn k(&self) -> usize {
        if W == 1 { 4 } else { self.rules.k() }
    }

    pub fn bit(&self, cell: Cell) -> usize {
        (cell.col() + 1) * (self.rules.rows() + 1) - 2 - cell.row()
    }

    pub fn cell(&self, bit: usize) -> Cell {
        let stride = self.rules.rows() + 1;
        Cell::at(stride - 2 - bit % stride, bit / stride)
    }

    pub fn bitboards(&self, position: &Position) -> GravityPosition<W> {
        let of = |side: Side| -> Cells<W> {
            position.moves().iter().skip(side.index()).step_by(2).map(|&cell| self.bit(cell)).collect()
        };
        let (own, other) = (of(position.to_move()), of(!position.to_move()));
        let [own_threats, other_threats] = [own, other].map(|stones| self.threats(stones) - own - other);
        GravityPosition { own, other, own_threats, other_threats, stones: position.moves().len() as i32 }
    }

    /// After the side to move plays the playable `bit`.
    #[inline(always)]
    pub fn after(&self, bitboards: &GravityPosition<W>, bit: usize) -> GravityPosition<W> {
        let played = bitboards.own | Cells::only(bit);
        GravityPosition {
            own: bitboards.other,
            other: played,
            own_threats: bitboards.other_threats - played,
            other_threats: self.threats(played) - played - bitboards.other,
            stones: bitboards.stones + 1,
        }
    }

    #[inline(always)]
    pub fn empty(&self, bitboards: &GravityPosition<W>) -> Cells<W> {
        self.cells - bitboards.own - bitboards.other
    }

    /// The bit on top of each column's stones, which in a full column is the spare one.
    #[inline(always)]
    pub fn skyline(&self, bitboards: &GravityPosition<W>) -> Cells<W> {
        let stones = bitboards.own | bitboards.other;
        (stones.raised(1) | self.floor) - stones
    }

    #[inline(always)]
    pub fn playable(&self, bitboards: &GravityPosition<W>) -> Cells<W> {
        self.skyline(bitboards) & self.cells
    }

    /// The moves that win at once.
    #[inline(always)]
    pub fn wins(&self, bitboards: &GravityPosition<W>) -> Cells<W> {
        self.skyline(bitboards) & bitboards.own_threats
    }

    /// The moves that leave the opponent no win in one: they block any playable threat, and are under none.
    #[inline(always)]
    pub fn safe_moves(&self, bitboards: &GravityPosition<W>) -> Cells<W> {
        let playable = self.playable(bitboards);
        let blocks = playable & bitboards.other_threats;
        let moves = if blocks.is_empty() {
            playable
        } else if blocks.has_at_most(1) {
            blocks
        } else {
            Cells::NONE
        };
        moves - bitboards.other_threats.lowered(1)
    }

    /// The cells that have one of `cells` somewhere below them.
    #[inline(always)]
    pub fn above(&self, cells: Cells<W>) -> Cells<W> {
        let marked = cells | self.spare;
        let borrowed = marked.minus(self.floor);
        self.cells - (marked - borrowed) - (borrowed - marked)
    }

    /// The cells of the column that holds `bit`.
    #[inline(always)]
    pub fn column(&self, bit: usize) -> Cells<W> {
        let floor = bit - bit % (self.rules.rows() + 1);
        Cells::only(floor + self.rules.rows()).minus(Cells::only(floor))
    }

    /// Left for right.
    pub fn mirrored(&self, bits: Cells<W>) -> Cells<W> {
        let stride = self.rules.rows() + 1;
        bits.iter().map(|bit| (self.rules.cols() - 1 - bit / stride) * stride + bit % stride).collect()
    }

    /// For each n under `N`, the windows in which at most n cells are not among `cells`. Unless n is 0, some of those
    /// run off the board.
    #[inline(always)]
    pub fn windows_lacking<const N: usize>(&self, cells: Cells<W>) -> [WindowStarts<W>; N] {
        Cells::<W>::outlined(
            #[inline(always)]
            || {
                let mut lacking = [[Cells::ALL; 4]; N];
                let mut next = [cells; 4];
                for _ in 0..self.k() {
                    for n in (0..N).rev() {
                        for i in 0..4 {
                            lacking[n][i] =
                                lacking[n][i] & next[i] | if n > 0 { lacking[n - 1][i] } else { Cells::NONE };
                        }
                    }
                    for (next, &step) in next.iter_mut().zip(&self.steps) {
                        *next = next.lowered(step);
                    }
                }
                lacking
            },
        )
    }

    /// The windows that lie wholly in `cells`.
    #[inline(always)]
    fn windows_in(&self, cells: Cells<W>) -> WindowStarts<W> {
        self.windows_lacking::<1>(cells)[0]
    }

    /// The windows that the side to move could still fill, and those that the other could.
    #[inline(always)]
    pub fn open_windows(&self, bitboards: &GravityPosition<W>) -> [WindowStarts<W>; 2] {
        [self.windows_in(self.cells - bitboards.other), self.windows_in(self.cells - bitboards.own)]
    }

    #[inline(always)]
    pub fn has_line(&self, cells: Cells<W>) -> bool {
        let [a, b, c, d] = self.windows_in(cells);
        !(a | b | c | d).is_empty()
    }

    /// All the cells of some windows.
    #[inline(always)]
    pub fn covered_by(&self, mut windows: WindowStarts<W>) -> Cells<W> {
        for _ in 1..self.k() {
            for (cells, &step) in windows.iter_mut().zip(&self.steps) {
                *cells = *cells | cells.raised(step);
            }
        }
        (windows[0] | windows[1] | windows[2] | windows[3]) & self.cells
    }

    /// Among other cells, which are not empty, those that would complete a line of `stones`.
    #[inline(always)]
    fn threats(&self, stones: Cells<W>) -> Cells<W> {
        Cells::<W>::outlined(
            #[inline(always)]
            || self.covered_by(self.windows_lacking::<2>(stones)[1]),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::naive::{any_gravity, random_game, seeded};

    fn assert_follows<const W: usize>(game: &Position) {
        let masks = GravityMasks::<W>::new(game.rules());
        let mut position = Position::new(game.rules());
        let mut bitboards = masks.bitboards(&position);
        for &cell in game.moves() {
            let side = position.to_move();
            let legal = position.legal_moves();
            let cells = |bits: Cells<W>| Vec::from_iter(bits.iter().map(|bit| masks.cell(bit)));
            let wins = Vec::from_iter(legal.iter().copied().filter(|&cell| position.would_win(side, cell)));
            assert_eq!(
                (cells(masks.playable(&bitboards)), cells(masks.wins(&bitboards))),
                (legal.clone(), wins.clone())
            );
            let is_safe = |&cell: &Cell| {
                let mut next = position.clone();
                next.play(cell).is_ok() && next.winning_cells(!side).is_empty()
            };
            assert_eq!(
                cells(masks.safe_moves(&bitboards)),
                Vec::from_iter(legal.into_iter().filter(is_safe))
            );
            position.play(cell).unwrap();
            bitboards = masks.after(&bitboards, masks.bit(cell));
        }
        assert!(masks.has_line(bitboards.other) == game.outcome().unwrap().winner().is_some());
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn it_follows_the_general_position(rules in prop_oneof![9 => any_gravity(9), 1 => any_gravity(32)], seed: u64) {
            let game = random_game(rules, seed);
            match gravity_words(rules) {
                1 => assert_follows::<1>(&game),
                4 => assert_follows::<4>(&game),
                _ => assert_follows::<MOST_WORDS>(&game),
            }
        }
    }
}
