//! Finds the shapes that a new stone changes, from a table where lines are short enough to have one.

use std::sync::OnceLock;

use super::shape::{Line, Shape};
use crate::board::{Cell, Direction, Grid, LINES, Rule, Rules, Side, bits, rays};

/// Both sides' shapes in one direction: black's in the low nibble and white's in the high one.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub cell: Cell,
    direction: usize,
    shapes: u8,
}

/// All eight shapes of a cell: a nibble for each direction, black's in the low half.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shapes(u32);

impl Shapes {
    #[inline]
    pub fn with(self, change: Change) -> Self {
        const NIBBLES: u32 = 0x000f_000f;
        let turned = self.0.rotate_right(4 * change.direction as u32);
        let changed = turned & !NIBBLES | (u32::from(change.shapes) * 0x1001) & NIBBLES;
        Self(changed.rotate_left(4 * change.direction as u32))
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
}

impl Scanner {
    pub fn new(rules: Rules) -> Self {
        let mut spans = [0; LINES];
        for (cell, direction) in rays(rules) {
            spans[direction.line(cell)] = direction.span(rules, cell);
        }
        Self { spans, reach: reach(rules), table: table(rules) }
    }

    /// The shapes of the empty board.
    pub fn blank(rules: Rules) -> impl Iterator<Item = Change> {
        rays(rules).map(move |(cell, direction)| {
            let shapes = both_shapes(0, 0, direction.span(rules, cell), direction.bit(cell), rules);
            Change { cell, direction: direction as usize, shapes }
        })
    }

    /// Visits the empty cells within reach of the new stone on `cell`, with their new shapes.
    #[inline(always)]
    pub fn scan(&self, grid: &Grid, cell: Cell, visit: impl FnMut(Change)) {
        match (self.table, self.reach) {
            (Some(table), 2) => self.look_up::<2>(grid, cell, table, visit),
            (Some(table), 3) => self.look_up::<3>(grid, cell, table, visit),
            (Some(table), 4) => self.look_up::<4>(grid, cell, table, visit),
            (Some(table), 5) => self.look_up::<5>(grid, cell, table, visit),
            _ => self.work_out(grid, cell, visit),
        }
    }

    #[inline(always)]
    fn look_up<const REACH: usize>(
        &self,
        grid: &Grid,
        cell: Cell,
        table: &[u8],
        mut visit: impl FnMut(Change),
    ) {
        // For each direction, the cells within twice the reach: black's in the low half of a word
        // and white's in the high half. The empty neighbours go in one mask, 16 bits to a direction.
        let (mut windows, mut neighbours) = ([0; 4], 0);
        for direction in Direction::ALL {
            let around = |word: u32| (u64::from(word) << (2 * REACH) >> direction.bit(cell)) as u32;
            let outside = !around(self.spans[direction.line(cell)]);
            let [black, white] = Side::BOTH.map(|side| around(grid.line(side, direction, cell)) | outside);
            windows[direction as usize] = u64::from(black) | u64::from(white) << 32;
            neighbours |=
                u64::from(!(black | white) >> REACH & ((2 << (2 * REACH)) - 1)) << (16 * direction as usize);
        }
        let offsets = &const { neighbour_offsets(REACH) };
        let before = ((1 << REACH) - 1) * (1 + (1 << 32));
        let table = &table[..1 << (4 * REACH)];
        // Looking every neighbour up first, stones too, takes no branch and lets the loads overlap.
        let mut shapes = [0; 64];
        for (window, shapes) in windows.into_iter().zip(shapes.as_chunks_mut::<16>().0) {
            for step in 0..REACH {
                for bit in [step, REACH + 1 + step] {
                    let around = window >> bit & before | window >> (bit + 1) & before << REACH;
                    shapes[bit] = table[(around | around >> (32 - 2 * REACH)) as usize % table.len()];
                }
            }
        }
        for bit in bits(neighbours) {
            let cell = Cell::from_index(cell.index().wrapping_add_signed(offsets[bit].into()));
            visit(Change { cell, direction: bit / 16, shapes: shapes[bit] });
        }
    }

    /// For lines too long to tabulate.
    #[inline(always)]
    fn work_out(&self, grid: &Grid, cell: Cell, mut visit: impl FnMut(Change)) {
        for direction in Direction::ALL {
            let [black, white] = Side::BOTH.map(|side| grid.line(side, direction, cell));
            let span = self.spans[direction.line(cell)];
            for bit in bits((span & !black & !white).into()) {
                if bit.abs_diff(direction.bit(cell)) <= self.reach {
                    let shapes = both_shapes(black, white, span, bit, grid.rules());
                    visit(Change {
                        cell: direction.cell_at(cell, bit),
                        direction: direction as usize,
                        shapes,
                    });
                }
            }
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

/// The largest reach that gets a table, which then has a million entries.
pub(super) const MAX_REACH: usize = 5;

/// How many cells on each side of a stone can affect its shape. Rules that care what lies beyond
/// the ends of a line see one more.
pub(super) fn reach(rules: Rules) -> usize {
    rules.k() - usize::from(rules.rule() == Rule::Freestyle)
}

/// Both sides' shapes at `bit`: black's in the low nibble and white's in the high one.
pub(super) fn both_shapes(black: u32, white: u32, span: u32, bit: usize, rules: Rules) -> u8 {
    let shape = |own, foe, side| Shape::of(Line { own, foe, span }, bit, rules.k(), rules.rule(), side) as u8;
    shape(black, white, Side::Black) | shape(white, black, Side::White) << 4
}

/// [`both_shapes`] for every neighbourhood of an empty cell, or `None` if the reach is too long.
///
/// A key has a bit for each neighbour that is black, and above those a bit for each that is
/// white. A neighbour off the board has both.
pub(super) fn table(rules: Rules) -> Option<&'static [u8]> {
    static TABLES: [[OnceLock<Vec<u8>>; MAX_REACH + 1]; Rule::ALL.len()] =
        [const { [const { OnceLock::new() }; MAX_REACH + 1] }; Rule::ALL.len()];
    Some(TABLES[rules.rule() as usize].get(reach(rules))?.get_or_init(|| build(rules)))
}

fn build(rules: Rules) -> Vec<u8> {
    let reach = reach(rules);
    let half = (1u32 << reach) - 1;
    let with_centre = |neighbours: u32| neighbours & half | (neighbours >> reach & half) << (reach + 1);
    let entry = |key: u32| {
        let (black, white) = (with_centre(key), with_centre(key >> (2 * reach)));
        let span = !(black & white) & ((2 << (2 * reach)) - 1);
        // Most keys would put an edge in the middle of the board, and never come up.
        let unbroken = ((span >> span.trailing_zeros()) + 1).is_power_of_two();
        if unbroken { both_shapes(black & span, white & span, span, reach, rules) } else { 0 }
    };
    (0..1 << (4 * reach)).map(entry).collect()
}
