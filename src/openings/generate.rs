//! Generates a book.

use std::collections::HashSet;

use rayon::prelude::*;

use super::book::BookCache;
use super::{OpeningSpec, Openings};
use crate::board::{Cell, Position, Rules, Symmetry};
use crate::error::{Error, Result};
use crate::units::counted;

/// This many repeats in a row mean that there are no more openings to be had.
const PATIENCE: u64 = 2000;

/// Passes on the first `count` openings of a generator that are distinct up to symmetry.
pub(crate) fn write_book(
    rules: Rules,
    spec: &OpeningSpec,
    seed: u64,
    count: u64,
    mut write: impl FnMut(&[Cell]),
) -> Result<()> {
    let openings = Openings::new(spec, None, rules, seed, &mut BookCache::default())?;
    let deal =
        |position: &mut Position, pair| openings.deal(pair, position).map(|()| position.moves().to_vec());
    let (mut seen, mut dealt, mut repeats) = (HashSet::new(), 0, 0);
    loop {
        let wanted = dealt..dealt + (count - seen.len() as u64).clamp(16, 512);
        dealt = wanted.end;
        for moves in wanted.into_par_iter().map_init(|| Position::new(rules), deal).collect::<Vec<_>>() {
            let moves = moves?;
            repeats += 1;
            if seen.insert(Symmetry::canonical_hash(rules, &moves)) {
                write(&moves);
                repeats = 0;
            }
            if seen.len() as u64 == count {
                return Ok(());
            } else if repeats == PATIENCE {
                let found = counted(seen.len() as u64, "distinct opening");
                return Err(Error::input(format!(
                    "found only {found} for {spec} on {rules}: lower --count, or raise --plies"
                )));
            }
        }
    }
}
