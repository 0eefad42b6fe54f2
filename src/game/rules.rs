//! The rules of a game: its board, its length of line, its rule and its two sides.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use super::cell::{Cell, MAX_SIDE};
use super::stream::{mix, mix_text};
use crate::units::Size;

/// Which runs of stones win, and where stones may go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A run of k or more wins.
    #[default]
    Freestyle,
    /// A run of exactly k wins; a longer one does nothing.
    Standard,
    /// Black wins with exactly five, and loses by an overline, a double four or a double three.
    /// White wins with five or more.
    Renju,
    /// A run of exactly k wins, unless opposing stones close both its ends.
    Caro,
    /// A run of k or more wins, and a stone falls to the lowest empty cell of its column, as in Connect Four.
    Gravity,
}

impl Rule {
    pub(crate) const ALL: [Self; 5] =
        [Self::Freestyle, Self::Standard, Self::Renju, Self::Caro, Self::Gravity];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Freestyle => "freestyle",
            Self::Standard => "standard",
            Self::Renju => "renju",
            Self::Caro => "caro",
            Self::Gravity => "gravity",
        }
    }

    /// Its number in the Gomocup protocol. Gravity's is part of our extension.
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Freestyle => 0,
            Self::Standard => 1,
            Self::Renju => 4,
            Self::Caro => 9,
            Self::Gravity => 256,
        }
    }

    pub(crate) fn numbered(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|rule| rule.number() == number)
    }

    /// Whether a run longer than k wins for `side`.
    #[inline]
    pub(crate) fn overline_wins(self, side: Side) -> bool {
        matches!((self, side), (Self::Freestyle | Self::Gravity, _) | (Self::Renju, Side::White))
    }

    /// Whether stones fall down their columns.
    #[inline]
    pub(crate) fn drops(self) -> bool {
        self == Self::Gravity
    }

    /// The board of a game that states none: gomoku's, or Connect Four's.
    pub(crate) fn default_size(self) -> Size {
        if self.drops() { Size { rows: 6, cols: 7 } } else { Size { rows: 15, cols: 15 } }
    }

    /// The k of a game that states none: that game's, or the longer side if that is less.
    pub(crate) fn default_k(self, rows: usize, cols: usize) -> usize {
        rows.max(cols).min(if self.drops() { 4 } else { 5 })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        let found = Self::ALL.into_iter().find(|rule| rule.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| RulesError(Problem::UnknownRule(text.to_owned())))
    }
}

/// A board's size, the length of a winning line, and the rule.
///
/// ```
/// use kinarow::{Rule, Rules};
///
/// let gomoku = Rules::new(15, 15, 5, Rule::Freestyle)?;
/// assert_eq!(gomoku.cells().count(), 225);
/// assert!(Rules::new(3, 3, 4, Rule::Freestyle).is_err());
/// # Ok::<(), kinarow::RulesError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rules {
    rows: u8,
    cols: u8,
    k: u8,
    rule: Rule,
}

/// Why a size, k and rule make no game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct RulesError(Problem);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("a {0}x{1} board is out of range: each side must be from 1 to {MAX_SIDE}")]
    Size(usize, usize),
    #[error("k = {k} does not fit a {rows}x{cols} board: use a k from 1 to {}", rows.max(cols))]
    K { rows: usize, cols: usize, k: usize },
    #[error("renju is played with k = 5, not {0}: use k = 5 on a board that it fits, or another rule")]
    Renju(usize),
    #[error("unknown rule {0:?}: use freestyle, standard, renju, caro or gravity")]
    UnknownRule(String),
}

impl Rules {
    /// Checks that the numbers make a game.
    ///
    /// # Errors
    /// If a side is not from 1 to 32, `k` is not from 1 to the longer side, or renju's `k` is not 5.
    pub fn new(rows: usize, cols: usize, k: usize, rule: Rule) -> Result<Self, RulesError> {
        if ![rows, cols].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            Err(RulesError(Problem::Size(rows, cols)))
        } else if !(1..=rows.max(cols)).contains(&k) {
            Err(RulesError(Problem::K { rows, cols, k }))
        } else if rule == Rule::Renju && k != 5 {
            Err(RulesError(Problem::Renju(k)))
        } else {
            Ok(Self { rows: rows as u8, cols: cols as u8, k: k as u8, rule })
        }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(self) -> usize {
        self.rows.into()
    }

    /// The number of columns.
    #[inline]
    pub fn cols(self) -> usize {
        self.cols.into()
    }

    /// The length of a winning line.
    #[inline]
    pub fn k(self) -> usize {
        self.k.into()
    }

    /// Which runs win.
    #[inline]
    pub fn rule(self) -> Rule {
        self.rule
    }

    /// Whether `cell` is on the board.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        cell.row() < self.rows() && cell.col() < self.cols()
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.rows()).flat_map(move |row| (0..self.cols()).map(move |col| Cell::at(row, col)))
    }

    /// Whether stones fall down their columns.
    #[inline]
    pub(crate) fn drops(self) -> bool {
        self.rule.drops()
    }

    #[inline]
    pub(crate) fn area(self) -> usize {
        self.rows() * self.cols()
    }

    /// The middle square of `width` cells a side, cut to the board, and one cell wider where it
    /// could not otherwise be centred.
    pub(crate) fn centre(self, width: usize) -> impl Iterator<Item = Cell> {
        let middle = |side: usize| {
            let margin = side.saturating_sub(width) / 2;
            margin..side - margin
        };
        let cols = middle(self.cols());
        middle(self.rows()).flat_map(move |row| cols.clone().map(move |col| Cell::at(row, col)))
    }

    /// The rules as part of a file name: `15x15-k5-freestyle`.
    pub(crate) fn label(self) -> String {
        format!("{}x{}-k{}-{}", self.rows, self.cols, self.k, self.rule)
    }

    /// The key from which a run with this seed derives its openings and games on this board.
    pub(crate) fn seeded_key(self, seed: u64) -> u64 {
        mix(self.key(), seed)
    }

    /// A number that stands for these rules in seeds and hashes.
    pub(crate) fn key(self) -> u64 {
        let numbers = [self.rows, self.cols, self.k].map(u64::from);
        mix_text(numbers.into_iter().fold(0, mix), self.rule.name())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} k={} {}", self.rows, self.cols, self.k, self.rule)
    }
}

/// A colour. Black moves first; `!side` is the other one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The first player.
    Black,
    /// The second player.
    White,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Black, Self::White];

    /// Who moves once `plies` stones are down.
    #[inline]
    pub(crate) fn after(plies: usize) -> Self {
        if plies.is_multiple_of(2) { Self::Black } else { Self::White }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self as usize
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Black => "black",
            Self::White => "white",
        }
    }
}

impl Not for Side {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A way to turn or mirror a board onto itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symmetry {
    rules: Rules,
    /// Bit 0 flips the rows, bit 1 the columns, and bit 2 then swaps the two.
    steps: u8,
}

impl Symmetry {
    /// The identity first: eight for a square board, four for any other, and only the mirror image if stones fall.
    pub fn all(rules: Rules) -> impl Iterator<Item = Self> + Clone {
        let all: &[u8] = match rules.rows() == rules.cols() {
            _ if rules.drops() => &[0, 2],
            true => &[0, 1, 2, 3, 4, 5, 6, 7],
            false => &[0, 1, 2, 3],
        };
        all.iter().map(move |&steps| Self { rules, steps })
    }

    pub fn apply(self, cell: Cell) -> Cell {
        let row = if self.steps & 1 == 0 { cell.row() } else { self.rules.rows() - 1 - cell.row() };
        let col = if self.steps & 2 == 0 { cell.col() } else { self.rules.cols() - 1 - cell.col() };
        if self.steps & 4 == 0 { Cell::at(row, col) } else { Cell::at(col, row) }
    }

    /// A hash of the stones that `moves` put down, the same under every rotation and reflection.
    pub fn canonical_hash(rules: Rules, moves: &[Cell]) -> u64 {
        let hash = |symmetry: Self| {
            let key = |(ply, &cell): (usize, &Cell)| {
                super::stream::mix(ply as u64 % 2, symmetry.apply(cell).index() as u64)
            };
            moves.iter().enumerate().map(key).fold(0, u64::wrapping_add)
        };
        Self::all(rules).map(hash).min().unwrap_or(0)
    }
}
