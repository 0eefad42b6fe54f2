//! Finds the shapes that a new stone changes, from a table where k is small enough to have one.

use std::cell::RefCell;
use std::sync::OnceLock;

use super::shape::{Classifier, Line};
use super::simd::Neighbours;
use crate::game::line::centred;
use crate::game::{
    Cell, Direction, Grid, LINES, MAX_CELLS, MAX_SIDE, Rule, Rules, Side, bits, mix, rays, vectorised,
};

/// A cell's new shapes in one direction.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub cell: Cell,
    /// The nibbles of a [`Shapes`] that belong to the direction.
    nibbles: u32,
    /// Black's in the low nibble and white's in the high one.
    shapes: u8,
}

const fn nibbles(direction: Direction) -> u32 {
    0x000f_000f << (4 * direction as u32)
}

/// All eight shapes of a cell: a nibble for each direction, black's in the low half.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shapes(pub u32);

impl Shapes {
    #[inline]
    pub fn with(self, change: Change) -> Self {
        static IN_EVERY_DIRECTION: [u32; 256] = {
            let mut table = [0; 256];
            let mut shapes = 0;
            while shapes < 256 {
                table[shapes] = (shapes as u32 & 15 | (shapes as u32 >> 4) << 16) * 0x1111;
                shapes += 1;
            }
            table
        };
        Self(self.0 & !change.nibbles | IN_EVERY_DIRECTION[usize::from(change.shapes)] & change.nibbles)
    }

    /// Black's four nibbles and white's.
    #[inline]
    pub fn by_side(self) -> [usize; 2] {
        [self.0 as u16, (self.0 >> 16) as u16].map(usize::from)
    }
}

#[derive(Clone)]
pub(super) struct Scanner {
    spans: [u32; LINES],
    reach: usize,
    table: Option<&'static [u8]>,
    neighbours: Neighbours,
    steps: &'static [(i32, u32); 64],
    classifier: Classifier,
}

impl Scanner {
    pub fn new(rules: Rules) -> Self {
        let mut spans = [0; LINES];
        for (cell, direction) in rays(rules) {
            spans[direction.line(cell)] = direction.span(rules, cell);
        }
        static STEPS: [[(i32, u32); 64]; TABULATED.end] =
            [steps(0), steps(1), steps(2), steps(3), steps(4), steps(5)];
        let reach = reach(rules);
        let tabulated = reach.min(TABULATED.end - 1);
        Self {
            spans,
            reach,
            table: table(rules),
            neighbours: Neighbours::new(tabulated as u32),
            steps: &STEPS[tabulated],
            classifier: Classifier::new(rules),
        }
    }

    /// The shapes of the empty board.
    pub fn blank(rules: Rules) -> impl Iterator<Item = Change> {
        let classifier = Classifier::new(rules);
        rays(rules).map(move |(cell, direction)| {
            let shapes = classify(&classifier, Line { stones: [0; 2], span: direction.span(rules, cell) });
            Change { cell, nibbles: nibbles(direction), shapes: shapes[direction.bit(cell)] }
        })
    }

    /// Visits the empty cells within reach of a stone that is about to be played, with their new shapes, in the order
    /// of their directions and bits.
    #[inline(always)]
    pub fn scan(&self, grid: &Grid, stone @ (_, cell): (Side, Cell), mut visit: impl FnMut(Change)) {
        let Some(table) = self.table else { return self.work_out(grid, stone, visit) };
        let around = [
            self.around(grid, Direction::Row, stone),
            self.around(grid, Direction::Column, stone),
            self.around(grid, Direction::Falling, stone),
            self.around(grid, Direction::Rising, stone),
        ];
        let mut keys = [[0; 16]; 4];
        self.neighbours.fill_keys(&around, &mut keys);
        let mut empty = 0;
        for (direction, [black, white]) in around.into_iter().enumerate() {
            empty |=
                u64::from(self.neighbours.without_centre(!(black | white) >> self.reach)) << (16 * direction);
        }
        let steps = self.steps;
        for bit in bits(empty) {
            let (offset, nibbles) = steps[bit];
            let cell = Cell::from_index(cell.index().wrapping_add_signed(offset as isize) % MAX_CELLS);
            visit(Change { cell, nibbles, shapes: table[keys.as_flattened()[bit] as usize] });
        }
    }

    /// The black and the white cells within twice the reach of a stone. What is off the board is both.
    #[inline(always)]
    fn around(&self, grid: &Grid, direction: Direction, stone @ (_, cell): (Side, Cell)) -> [u32; 2] {
        let Line { stones: [black, white], span } = self.line(grid, direction, stone);
        let around = |word: u32| centred(word, direction.bit(cell), 2 * self.reach as u32) as u32;
        [!around(span & !black), !around(span & !white)]
    }

    /// The line through a stone, with the stone on it.
    #[inline(always)]
    fn line(&self, grid: &Grid, direction: Direction, (mover, cell): (Side, Cell)) -> Line {
        let of = |side| grid.line(side, direction, cell) | u32::from(side == mover) << direction.bit(cell);
        let stones = [of(Side::Black), of(Side::White)];
        Line { stones, span: self.spans[direction.line(cell)] }
    }

    /// For a k that is too long to tabulate.
    #[inline(always)]
    fn work_out(&self, grid: &Grid, stone @ (_, cell): (Side, Cell), mut visit: impl FnMut(Change)) {
        let lines = Direction::ALL.map(|direction| self.line(grid, direction, stone));
        let shapes = self.recall(grid.rules(), &lines);
        for (direction, (Line { stones: [black, white], span }, shapes)) in
            Direction::ALL.into_iter().zip(lines.into_iter().zip(&shapes))
        {
            let within_reach =
                (u128::MAX >> (127 - 2 * self.reach) << direction.bit(cell) >> self.reach) as u32;
            for bit in bits((span & !black & !white & within_reach).into()) {
                visit(Change {
                    cell: direction.cell_at(cell, bit),
                    nibbles: nibbles(direction),
                    shapes: shapes[bit % MAX_SIDE],
                });
            }
        }
    }

    /// The shapes of some lines. A search meets the same few lines over and over, so each thread keeps the latest.
    #[inline(never)]
    fn recall(&self, rules: Rules, lines: &[Line; 4]) -> [[u8; MAX_SIDE]; 4] {
        const SLOT_BITS: u32 = 12;
        type Known = (Option<(Line, Rules)>, [u8; MAX_SIDE]);
        thread_local!(static KNOWN: RefCell<Vec<Known>> = RefCell::new(vec![Known::default(); 1 << SLOT_BITS]));
        KNOWN.with_borrow_mut(|known| {
            let mut all = [[0; MAX_SIDE]; 4];
            for (&line, shapes) in lines.iter().zip(&mut all) {
                let stones = u64::from(line.stones[0]) << 32 | u64::from(line.stones[1]);
                let slot = &mut known[(mix(stones, line.span.into()) >> (64 - SLOT_BITS)) as usize];
                if slot.0 != Some((line, rules)) {
                    *slot = (Some((line, rules)), classify(&self.classifier, line));
                }
                *shapes = slot.1;
            }
            all
        })
    }
}

fn classify(classifier: &Classifier, line: Line) -> [u8; MAX_SIDE] {
    vectorised(
        #[inline(always)]
        || classifier.shapes(line),
    )
}

/// For each bit of a mask of neighbours, the difference of cell indices from the stone, and the direction's nibbles.
const fn steps(reach: usize) -> [(i32, u32); 64] {
    let mut steps = [(0, 0); 64];
    let mut bit = 0;
    while bit < steps.len() {
        let direction = Direction::ALL[bit / 16];
        let cells = (bit % 16) as isize - reach as isize;
        steps[bit] = (((cells + (cells >= 0) as isize) * direction.stride()) as i32, nibbles(direction));
        bit += 1;
    }
    steps
}

/// The reaches that get a table. The largest has a million entries.
const TABULATED: std::ops::Range<usize> = 2..6;

/// How many cells on each side of a stone can affect its shape. Rules that care what lies beyond
/// the ends of a line see one more.
fn reach(rules: Rules) -> usize {
    rules.k() - usize::from(rules.rule() == Rule::Freestyle)
}

/// Both sides' shapes for every neighbourhood of an empty cell, or `None` if the reach has no table.
///
/// A key has a bit for each neighbour that is black, and above those a bit for each that is
/// white. A neighbour off the board has both.
fn table(rules: Rules) -> Option<&'static [u8]> {
    static TABLES: [[OnceLock<Vec<u8>>; TABULATED.end]; Rule::ALL.len()] =
        [const { [const { OnceLock::new() }; TABULATED.end] }; Rule::ALL.len()];
    let reach = Some(reach(rules)).filter(|reach| TABULATED.contains(reach))?;
    Some(TABLES[rules.rule() as usize][reach].get_or_init(|| build(rules)))
}

fn build(rules: Rules) -> Vec<u8> {
    let reach = reach(rules);
    let classifier = Classifier::new(rules);
    let half = (1u32 << reach) - 1;
    let with_centre = |neighbours: u32| neighbours & half | (neighbours >> reach & half) << (reach + 1);
    let entry = |key: u32| {
        let (black, white) = (with_centre(key), with_centre(key >> (2 * reach)));
        let span = !(black & white) & ((2 << (2 * reach)) - 1);
        // Most keys would put an edge in the middle of the board, and never come up.
        let unbroken = ((span >> span.trailing_zeros()) + 1).is_power_of_two();
        if unbroken {
            classify(&classifier, Line { stones: [black & span, white & span], span })[reach]
        } else {
            0
        }
    };
    (0..1 << (4 * reach)).map(entry).collect()
}
