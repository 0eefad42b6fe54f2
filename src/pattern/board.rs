use super::star::{STAR_OF, Star, Threat};
use super::table::{both_shapes, reach, table};
use super::weights::{Totals, Weights};
use crate::board::{Cell, Direction, Grid, LINES, MAX_CELLS, MAX_SIDE, Position, Rules, Side, bits};

/// What is known of one cell. A stone's entry keeps what it held when the stone was played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(8))]
struct Entry {
    /// A nibble for each direction: black's shapes in the low half, white's in the high half.
    shapes: u32,
    stars: [Star; 2],
}

/// What it takes to unmake one move.
#[derive(Clone, Copy)]
struct Frame {
    cell: Cell,
    totals: [Totals; 2],
    journal_len: usize,
}

/// A grid with the stars of its empty cells.
pub(crate) struct Patterns {
    grid: Grid,
    entries: [Entry; MAX_CELLS],
    totals: [Totals; 2],
    frames: Vec<Frame>,
    /// The entries that the moves in `frames` overwrote. Only the first `journal_len` count.
    journal: Vec<(Cell, Entry)>,
    journal_len: usize,
    /// The moves that [`follow`](Self::follow) has seen, which have no frames.
    followed: Vec<Cell>,
    blank: (Grid, Vec<Entry>, [Totals; 2]),
    spans: [u32; LINES],
    reach: usize,
    table: Option<&'static [u8]>,
    star_of: &'static [Star; 1 << 16],
    weights: &'static Weights,
}

/// The most entries that one move overwrites.
const MOST_CHANGED: usize = 4 * MAX_SIDE;

impl Patterns {
    /// The empty board.
    pub fn new(rules: Rules, weights: &'static Weights) -> Self {
        let mut patterns = Self {
            grid: Grid::new(rules),
            entries: [Entry::default(); MAX_CELLS],
            totals: Default::default(),
            frames: Vec::new(),
            journal: Vec::new(),
            journal_len: 0,
            followed: Vec::new(),
            blank: (Grid::new(rules), Vec::new(), Default::default()),
            spans: [0; LINES],
            reach: reach(rules),
            table: table(rules),
            star_of: &STAR_OF,
            weights,
        };
        let mut totals = [Totals::default(); 2];
        for (cell, direction) in
            rules.cells().flat_map(|cell| Direction::ALL.map(|direction| (cell, direction)))
        {
            let span = direction.span(rules, cell);
            patterns.spans[direction.line(cell)] = span;
            let shapes = both_shapes(0, 0, span, direction.bit(cell), rules);
            patterns.set_shapes(cell, direction as usize, shapes, &mut totals);
        }
        patterns.totals = totals;
        patterns.blank = (Grid::new(rules), patterns.entries[..rules.rows() * MAX_SIDE].to_vec(), totals);
        patterns
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub fn weights(&self) -> &'static Weights {
        self.weights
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

    /// Catches up with a game under the same rules: by its latest moves if it continues the last
    /// one seen, and otherwise from the start.
    pub fn follow(&mut self, position: &Position) {
        debug_assert!(self.frames.is_empty() && position.rules() == self.grid.rules());
        if !position.moves().starts_with(&self.followed) {
            let (grid, entries, totals) = &self.blank;
            self.grid.clone_from(grid);
            self.entries[..entries.len()].copy_from_slice(entries);
            self.totals = *totals;
            self.followed.clear();
        }
        for &cell in &position.moves()[self.followed.len()..] {
            self.play::<false>(cell);
            self.followed.push(cell);
        }
    }

    /// Plays the empty `cell` for the side to move.
    #[inline]
    pub fn make(&mut self, cell: Cell) {
        self.frames.push(Frame { cell, totals: self.totals, journal_len: self.journal_len });
        if self.journal.len() < self.journal_len + MOST_CHANGED {
            self.journal.resize(2 * (self.journal_len + MOST_CHANGED), (cell, Entry::default()));
        }
        self.play::<true>(cell);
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

    fn play<const UNDOABLE: bool>(&mut self, cell: Cell) {
        self.grid.make(cell);
        for side in Side::BOTH {
            let lost = self.weights.totals(self.star(side, cell));
            self.totals[side.index()].replace(lost, Totals::default());
        }
        match (self.table, self.reach) {
            (Some(table), 2) => self.look_up_neighbours::<2, UNDOABLE>(cell, table),
            (Some(table), 3) => self.look_up_neighbours::<3, UNDOABLE>(cell, table),
            (Some(table), 4) => self.look_up_neighbours::<4, UNDOABLE>(cell, table),
            (Some(table), 5) => self.look_up_neighbours::<5, UNDOABLE>(cell, table),
            _ => self.work_out_neighbours::<UNDOABLE>(cell),
        }
    }

    /// Refreshes the empty cells within reach of a new stone, from the table.
    #[inline]
    fn look_up_neighbours<const REACH: usize, const UNDOABLE: bool>(&mut self, cell: Cell, table: &[u8]) {
        // For each direction, the cells within twice the reach: black's in the low half of a
        // word and white's in the high half. The empty neighbours go in one mask, 16 bits each.
        let (mut windows, mut neighbours) = ([0; 4], 0);
        for direction in Direction::ALL {
            let around = |word: u32| (u64::from(word) << (2 * REACH) >> direction.bit(cell)) as u32;
            let outside = !around(self.spans[direction.line(cell)]);
            let [black, white] =
                Side::BOTH.map(|side| around(self.grid.line(side, direction, cell)) | outside);
            windows[direction as usize] = u64::from(black) | u64::from(white) << 32;
            neighbours |=
                u64::from(!(black | white) >> REACH & ((2 << (2 * REACH)) - 1)) << (16 * direction as usize);
        }
        let offsets = &const { neighbour_offsets(REACH) };
        let before = ((1 << REACH) - 1) * (1 + (1 << 32));
        let table = &table[..1 << (4 * REACH)];
        let (mut totals, mut journal_len) = (self.totals, self.journal_len);
        for bit in bits(neighbours) {
            let window = windows[bit / 16] >> (bit % 16);
            let around = window & before | window >> 1 & before << REACH;
            let key = (around | around >> (32 - 2 * REACH)) as usize % table.len();
            let neighbour = Cell::from_index(cell.index().wrapping_add_signed(offsets[bit].into()));
            if UNDOABLE {
                self.journal[journal_len] = (neighbour, self.entries[neighbour.index()]);
                journal_len += 1;
            }
            self.set_shapes(neighbour, bit / 16, table[key], &mut totals);
        }
        (self.totals, self.journal_len) = (totals, journal_len);
    }

    /// The same for lines too long to tabulate.
    fn work_out_neighbours<const UNDOABLE: bool>(&mut self, cell: Cell) {
        let mut totals = self.totals;
        for direction in Direction::ALL {
            let [black, white] = Side::BOTH.map(|side| self.grid.line(side, direction, cell));
            let (span, reach) = (self.spans[direction.line(cell)], self.reach);
            for bit in
                bits((span & !black & !white).into()).filter(|bit| bit.abs_diff(direction.bit(cell)) <= reach)
            {
                let neighbour = direction.cell_at(cell, bit);
                if UNDOABLE {
                    self.journal[self.journal_len] = (neighbour, self.entries[neighbour.index()]);
                    self.journal_len += 1;
                }
                let shapes = both_shapes(black, white, span, bit, self.grid.rules());
                self.set_shapes(neighbour, direction as usize, shapes, &mut totals);
            }
        }
        self.totals = totals;
    }

    #[inline]
    fn set_shapes(&mut self, cell: Cell, direction: usize, both: u8, totals: &mut [Totals; 2]) {
        const NIBBLES: u32 = 0x000f_000f;
        let old = self.entries[cell.index()];
        let spread = (u32::from(both) * 0x1001) & NIBBLES;
        let shapes = old.shapes ^ ((old.shapes >> (4 * direction) ^ spread) & NIBBLES) << (4 * direction);
        let stars = [shapes as u16, (shapes >> 16) as u16].map(|nibbles| self.star_of[usize::from(nibbles)]);
        self.entries[cell.index()] = Entry { shapes, stars };
        for side in 0..2 {
            totals[side].replace(self.weights.totals(old.stars[side]), self.weights.totals(stars[side]));
        }
    }
}

/// How far each bit of a neighbour mask lies from the stone, as a difference of cell indices.
const fn neighbour_offsets(reach: usize) -> [i16; 64] {
    let mut offsets = [0; 64];
    let mut bit = 0;
    while bit < offsets.len() {
        offsets[bit] = (((bit % 16) as isize - reach as isize) * Direction::ALL[bit / 16].stride()) as i16;
        bit += 1;
    }
    offsets
}
