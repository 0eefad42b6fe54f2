//! The full view of a board, for searching: stars, running totals, and moves that can be unmade.

use super::follower::Tracker;
use super::scanner::{Change, Scanner, Shapes};
use super::star::{STAR_OF, Star, Threat};
use super::weights::{Totals, Weights};
use crate::board::{Cell, Grid, MAX_CELLS, MAX_SIDE, Rules, Side};

/// What is known of one cell. A stone's entry keeps what it held when the stone was played.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
struct Entry {
    shapes: Shapes,
    stars: [Star; 2],
}

/// What it takes to unmake one move.
#[derive(Clone, Copy)]
struct Frame {
    cell: Cell,
    totals: [Totals; 2],
    journal_len: usize,
}

/// The most entries that one move overwrites.
const MOST_CHANGED: usize = 4 * MAX_SIDE;

/// A grid with the stars of its empty cells.
#[derive(Clone)]
pub(crate) struct Patterns {
    grid: Grid,
    entries: [Entry; MAX_CELLS],
    totals: [Totals; 2],
    frames: Vec<Frame>,
    /// The entries that the moves in `frames` overwrote. Only the first `journal_len` count.
    journal: Vec<(Cell, Entry)>,
    journal_len: usize,
    scanner: Scanner,
    star_of: &'static [Star; 1 << 16],
    weights: &'static Weights,
}

impl Patterns {
    /// The empty board.
    pub fn new(rules: Rules, weights: &'static Weights) -> Self {
        let (mut entries, mut totals) = ([Entry::default(); MAX_CELLS], Default::default());
        for change in Scanner::blank(rules) {
            apply(change, &mut entries[change.cell.index()], &mut totals, &STAR_OF, weights);
        }
        Self {
            grid: Grid::new(rules),
            entries,
            totals,
            frames: Vec::new(),
            journal: Vec::new(),
            journal_len: 0,
            scanner: Scanner::new(rules),
            star_of: &STAR_OF,
            weights,
        }
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What `side` would make on the empty `cell`.
    #[inline]
    pub fn star(&self, side: Side, cell: Cell) -> Star {
        self.entries[cell.index()].stars[side.index()]
    }

    #[inline]
    pub fn threat(&self, side: Side, cell: Cell) -> Threat {
        self.weights.threat(self.star(side, cell))
    }

    #[inline]
    pub fn score(&self, side: Side, cell: Cell) -> i32 {
        self.weights.score(self.star(side, cell))
    }

    #[inline]
    pub fn totals(&self, side: Side) -> Totals {
        self.totals[side.index()]
    }

    /// Plays the empty `cell` for the side to move.
    pub fn make(&mut self, cell: Cell) {
        let start = self.journal_len;
        self.frames.push(Frame { cell, totals: self.totals, journal_len: start });
        if self.journal.len() < start + MOST_CHANGED {
            self.journal.resize(2 * (start + MOST_CHANGED), (cell, Entry::default()));
        }
        self.grid.make(cell);
        let (star_of, weights, mut totals) = (self.star_of, self.weights, self.totals);
        for (totals, star) in totals.iter_mut().zip(self.entries[cell.index()].stars) {
            totals.replace(weights.totals(star), Totals::default());
        }
        let (journal, mut changed) = (&mut self.journal[start..start + MOST_CHANGED], 0);
        self.scanner.scan(
            &self.grid,
            cell,
            #[inline(always)]
            |change| {
                let entry = &mut self.entries[change.cell.index()];
                journal[changed % MOST_CHANGED] = (change.cell, *entry);
                changed += 1;
                apply(change, entry, &mut totals, star_of, weights);
            },
        );
        (self.totals, self.journal_len) = (totals, start + changed);
    }

    /// Takes back the last [`make`](Self::make).
    #[inline]
    pub fn unmake(&mut self) {
        let frame = self.frames.pop().expect("a move was made");
        for &(cell, entry) in &self.journal[frame.journal_len..self.journal_len] {
            self.entries[cell.index()] = entry;
        }
        (self.totals, self.journal_len) = (frame.totals, frame.journal_len);
        self.grid.unmake(frame.cell);
    }
}

impl Tracker for Patterns {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn play(&mut self, cell: Cell) {
        self.make(cell);
        self.frames.clear();
        self.journal_len = 0;
    }
}

#[inline(always)]
fn apply(
    change: Change,
    entry: &mut Entry,
    totals: &mut [Totals; 2],
    star_of: &[Star; 1 << 16],
    weights: &Weights,
) {
    let shapes = entry.shapes.with(change);
    let stars = shapes.by_side().map(|nibbles| star_of[nibbles]);
    for side in 0..2 {
        totals[side].replace(weights.totals(entry.stars[side]), weights.totals(stars[side]));
    }
    *entry = Entry { shapes, stars };
}
