//! Shapes worked out in advance, for lines short enough to tabulate.

use std::sync::OnceLock;

use super::shape::{Line, Shape};
use crate::board::{Rule, Rules, Side};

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
