//! The full view of a board, for searching: patterns, running totals, and moves that can be unmade.

use super::Incremental;
use super::cell_pattern::{CellPattern, PATTERN_OF, PATTERNS, StarWeights, Sum, Threat, Totals};
use super::scanner::{Change, Scanner, Shapes};
use super::shape::Shape;
use crate::game::{Cell, Direction, Grid, MAX_CELLS, MAX_SIDE, Rules, Side, vectorised};

/// What is known of one cell: its shapes in the low half, and then black's pattern and white's. As one word it is
/// quick to compare. A stone's entry keeps what it held when the stone was played.
pub(crate) type CellEntry = u64;

/// Black's and white's.
#[inline(always)]
pub(crate) fn patterns_of(entry: CellEntry) -> [CellPattern; 2] {
    [CellPattern((entry >> 32) as u16), CellPattern((entry >> 48) as u16)]
}

/// What it takes to unmake one move.
#[derive(Clone, Copy)]
struct Frame<S> {
    cell: Cell,
    totals: [S; 2],
    journal_len: usize,
}

/// The most entries that one move overwrites.
const MOST_CHANGED: usize = 4 * MAX_SIDE;

/// What each pattern adds to black's total, and to white's.
type Terms<S> = [&'static [S; PATTERNS]; 2];

/// A grid with the patterns of its empty cells, and each side's total over them.
#[derive(Clone)]
pub(crate) struct Patterns<S: Sum = Totals> {
    grid: Grid,
    entries: [CellEntry; MAX_CELLS],
    totals: [S; 2],
    frames: Vec<Frame<S>>,
    /// The entries that the moves in `frames` overwrote. Only the first `journal_len` count.
    journal: Vec<(Cell, CellEntry)>,
    journal_len: usize,
    scanner: Scanner,
    /// Both tables are built lazily. Holding them here spares each lookup that check.
    pattern_of: &'static [CellPattern; 1 << 16],
    weights: &'static StarWeights,
    terms: Terms<S>,
}

impl Patterns {
    /// The empty board, with the baseline totals.
    pub fn new(rules: Rules) -> Self {
        Self::summing(rules, [StarWeights::baseline().terms(); 2])
    }
}

impl<S: Sum> Patterns<S> {
    /// The empty board, with totals of these terms.
    pub fn summing(rules: Rules, terms: Terms<S>) -> Self {
        let mut entries = [0; MAX_CELLS];
        let mut totals = Default::default();
        for change in Scanner::blank(rules) {
            apply(change, &mut entries[change.cell.index()], &mut totals, &PATTERN_OF, terms);
        }
        Self {
            grid: Grid::new(rules),
            entries,
            totals,
            frames: Vec::new(),
            journal: Vec::new(),
            journal_len: 0,
            scanner: Scanner::new(rules),
            pattern_of: &PATTERN_OF,
            weights: StarWeights::baseline(),
            terms,
        }
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What `side` would make on the empty `cell`.
    #[inline]
    pub fn pattern(&self, side: Side, cell: Cell) -> CellPattern {
        CellPattern((self.entries[cell.index()] >> (32 + 16 * side.index())) as u16)
    }

    #[inline]
    pub fn threat(&self, side: Side, cell: Cell) -> Threat {
        self.weights.threat(self.pattern(side, cell))
    }

    #[inline]
    pub fn score(&self, side: Side, cell: Cell) -> i32 {
        self.weights.score(self.pattern(side, cell))
    }

    #[inline]
    pub fn totals(&self, side: Side) -> &S {
        &self.totals[side.index()]
    }

    /// What `side` would make on the empty `cell` in each direction, a nibble for each.
    #[inline]
    pub fn shapes(&self, side: Side, cell: Cell) -> usize {
        usize::from((self.entries[cell.index()] >> (16 * side.index())) as u16)
    }

    /// By cell index.
    #[inline(always)]
    pub fn entries(&self) -> &[CellEntry; MAX_CELLS] {
        &self.entries
    }

    /// What `side` would make on the empty `cell` in one direction.
    #[inline]
    pub fn shape(&self, side: Side, cell: Cell, direction: Direction) -> Shape {
        Shape::ALL[self.shapes(side, cell) >> (4 * direction as usize) & 15]
    }

    /// The cells that were empty and within reach when a move was made: the last one, or the one
    /// `back` before it. Only moves that can be unmade are known.
    #[inline]
    pub fn touched(&self, back: usize) -> impl Iterator<Item = Cell> {
        let frame = self.frames.len() - 1 - back;
        let end = self.frames.get(frame + 1).map_or(self.journal_len, |next| next.journal_len);
        self.journal[self.frames[frame].journal_len..end].iter().map(|&(cell, _)| cell)
    }

    /// Plays the empty `cell` for the side to move.
    #[inline]
    pub fn make(&mut self, cell: Cell) {
        vectorised(
            #[inline(always)]
            || self.update(cell),
        );
    }

    #[inline(always)]
    fn update(&mut self, cell: Cell) {
        let start = self.journal_len;
        self.frames.push(Frame { cell, totals: self.totals, journal_len: start });
        if self.journal.len() < start + MOST_CHANGED {
            self.journal.resize(2 * (start + MOST_CHANGED), (cell, 0));
        }
        let pattern_of = self.pattern_of;
        let terms = self.terms;
        let mut totals = self.totals_without(cell);
        let journal = &mut self.journal[start..start + MOST_CHANGED];
        let mut changed = 0;
        self.scanner.scan(
            &self.grid,
            (self.grid.to_move(), cell),
            #[inline(always)]
            |change| {
                let entry = &mut self.entries[change.cell.index()];
                journal[changed % MOST_CHANGED] = (change.cell, *entry);
                changed += 1;
                apply(change, entry, &mut totals, pattern_of, terms);
            },
        );
        self.grid.make(cell);
        self.totals = totals;
        self.journal_len = start + changed;
    }

    /// The totals that [`make`](Self::make) would leave, for much less than making and unmaking.
    #[inline(always)]
    pub fn totals_after(&self, cell: Cell) -> [S; 2] {
        let pattern_of = self.pattern_of;
        let terms = self.terms;
        let mut totals = self.totals_without(cell);
        self.scanner.scan(
            &self.grid,
            (self.grid.to_move(), cell),
            #[inline(always)]
            |change| {
                apply(change, &mut { self.entries[change.cell.index()] }, &mut totals, pattern_of, terms)
            },
        );
        totals
    }

    #[inline]
    fn totals_without(&self, cell: Cell) -> [S; 2] {
        let mut totals = self.totals;
        for (side, pattern) in patterns_of(self.entries[cell.index()]).into_iter().enumerate() {
            totals[side].replace(&self.terms[side][pattern.index()], &S::default());
        }
        totals
    }

    /// Takes back the last [`make`](Self::make).
    #[inline]
    pub fn unmake(&mut self) {
        let frame = self.frames.pop().expect("a move was made");
        for &(cell, entry) in &self.journal[frame.journal_len..self.journal_len] {
            self.entries[cell.index()] = entry;
        }
        self.totals = frame.totals;
        self.journal_len = frame.journal_len;
        self.grid.unmake(frame.cell);
    }
}

impl<S: Sum> Incremental for Patterns<S> {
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
fn apply<S: Sum>(
    change: Change,
    entry: &mut CellEntry,
    totals: &mut [S; 2],
    pattern_of: &[CellPattern; 1 << 16],
    terms: Terms<S>,
) {
    let shapes = Shapes(*entry as u32).with(change);
    let old = patterns_of(*entry);
    let patterns = shapes.by_side().map(|nibbles| pattern_of[nibbles]);
    for side in 0..2 {
        totals[side].replace(&terms[side][old[side].index()], &terms[side][patterns[side].index()]);
    }
    *entry = u64::from(shapes.0) | u64::from(patterns[0].0) << 32 | u64::from(patterns[1].0) << 48;
}

impl<S: Sum> Patterns<S> {
    /// Appends the cells near the stones that `wanted` accepts and the side to move may play.
    #[inline(always)]
    pub fn push_moves(&self, moves: &mut Vec<Cell>, wanted: impl Fn(Cell) -> bool) {
        let start = moves.len();
        self.push_near(moves, wanted);
        self.grid.drop_forbidden(moves, start);
    }

    /// The same, with any that are forbidden.
    #[inline(always)]
    pub fn push_near(&self, moves: &mut Vec<Cell>, wanted: impl Fn(Cell) -> bool) {
        let start = moves.len();
        moves.resize(start + self.grid.room(), Cell::ORIGIN);
        let found = self.write_moves(&mut moves[start..], wanted);
        moves.truncate(start + found);
    }

    /// Every cell is written and only the wanted ones kept, since a branch on that could not be predicted.
    #[inline(always)]
    fn write_moves(&self, places: &mut [Cell], wanted: impl Fn(Cell) -> bool) -> usize {
        let mut end = 0;
        self.grid.for_each_near(
            #[inline(always)]
            |cell| {
                places[end] = cell;
                end += usize::from(wanted(cell));
            },
        );
        end
    }

    /// Appends the cells where the side to move wins at once.
    pub fn push_wins(&self, moves: &mut Vec<Cell>) {
        let side = self.grid().to_move();
        self.push_moves(moves, |cell| self.threat(side, cell) == Threat::Five);
    }

    /// Appends the allowed moves that stop a win in one by the opponent.
    pub fn push_blocks(&self, moves: &mut Vec<Cell>) {
        let start = moves.len();
        self.grid().for_each_near(|cell| moves.extend(self.is_foes_win(cell).then_some(cell)));
        self.grid().turn_into_blocks(moves, start);
    }

    /// The same but quicker, where the opponent's last move made all its wins in one.
    #[inline]
    pub fn push_blocks_of_last_move(&self, moves: &mut Vec<Cell>) {
        let start = moves.len();
        moves.extend(self.touched(0).filter(|&cell| self.is_foes_win(cell)));
        self.grid().turn_into_blocks(moves, start);
    }

    #[inline]
    fn is_foes_win(&self, cell: Cell) -> bool {
        self.threat(!self.grid().to_move(), cell) == Threat::Five
    }

    /// Whether the side to move has an open four to make that cannot be stopped, given that the
    /// opponent has no win in one.
    #[inline]
    pub fn has_unstoppable_four(&self) -> bool {
        let grid = self.grid();
        let side = self.grid().to_move();
        if !self.totals(side).has(Threat::OpenFour) {
            return false;
        }
        let mut allowed = !grid.restricts(side);
        if !allowed {
            grid.for_each_near(|cell| {
                allowed |= self.threat(side, cell) == Threat::OpenFour && !grid.forbids(side, cell)
            });
        }
        allowed
    }
}
