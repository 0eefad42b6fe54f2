//! `random:N`: N random stones near the centre, or under gravity in any columns, with no win in one for either side.

use crate::error::{Error, Result};
use crate::game::{Cell, Position, Side, Stream};

pub(super) const REVISION: u32 = 1;
/// The side of the middle square that the stones fall on.
pub(super) const WIDTH: usize = 5;
/// How often the generator starts afresh before it gives up.
const ATTEMPTS: usize = 2000;

/// Replaces the stones with `plies` random ones from the middle of the board: the smallest
/// square, `width` or more a side, that has four cells for each stone. Each dead end widens it.
pub(super) fn scatter(
    plies: usize,
    width: usize,
    stream: &mut Stream,
    position: &mut Position,
) -> Result<()> {
    let rules = position.rules();
    let narrowest = (width..).find(|width| width * width >= 4 * plies).unwrap_or(width);
    let mut cells = Vec::with_capacity((narrowest + 1).pow(2));
    for attempt in 0..ATTEMPTS {
        while position.undo().is_some() {}
        cells.clear();
        rules.centre(narrowest + attempt).for_each(|cell| cells.push(cell));
        if (0..plies).all(|_| add_quiet_stone(&mut cells, stream, position)) {
            return Ok(());
        }
    }
    Err(Error::input(format!(
        "found no opening of {plies} stones on {rules} that leaves neither side a win in one: use fewer plies, or start from the empty board"
    )))
}

/// Plays and removes one of `cells`, chosen among those that leave no win in one.
#[inline]
fn add_quiet_stone(cells: &mut Vec<Cell>, stream: &mut Stream, position: &mut Position) -> bool {
    if position.rules().drops() {
        *cells = position.legal_moves();
    }
    for untried in (1..=cells.len()).rev() {
        let slot = stream.below(untried);
        cells.swap(slot, untried - 1);
        position.play(cells[untried - 1]).expect("the cells are empty and the game goes on");
        if position.outcome().is_none() && !has_win_in_one(position) {
            cells.swap_remove(untried - 1);
            return true;
        }
        position.undo();
    }
    false
}

#[inline]
pub(super) fn has_win_in_one(position: &Position) -> bool {
    let mut found = false;
    if position.moves().len().div_ceil(2) + 1 >= position.rules().k() {
        let grid = position.grid();
        grid.for_each_near(|cell| {
            found |= Side::BOTH.into_iter().any(|side| grid.wins(side, cell) && grid.is_playable(cell))
        });
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::naive::{any_rules, freestyle, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_random_opening_is_quiet_or_refused(rules in any_rules(12), plies in 1..14usize, key: u64) {
            let mut position = Position::new(rules);
            if plies < rules.area() && scatter(plies, WIDTH, &mut Stream::new(key), &mut position).is_ok() {
                prop_assert_eq!((position.moves().len(), position.outcome()), (plies, None));
                prop_assert!(rules.cells().all(|cell| Side::BOTH.iter().all(|&side| !position.would_win(side, cell))));
            } else {
                prop_assert!(rules.k() <= 3 || 2 * plies > rules.area(), "{} plies fit {}", plies, rules);
            }
        }
    }

    #[test]
    fn four_stones_fall_on_the_middle_five_by_five() {
        let mut position = Position::new(freestyle(15, 15, 5));
        let mut seen = std::collections::BTreeSet::new();
        for pair in 0..200 {
            scatter(4, WIDTH, &mut Stream::new(pair), &mut position).unwrap();
            seen.extend(position.moves().iter().map(|cell| (cell.row(), cell.col())));
        }
        assert!(seen.into_iter().eq((5..10).flat_map(|row| (5..10).map(move |col| (row, col)))));
    }
}
