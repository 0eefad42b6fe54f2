//! `balanced:N`: random openings that are proved to be drawn, or else that a search finds near even.

use super::judges::{Balance, Judges};
use super::random::scatter;
use super::recent::Recent;
use crate::agents::solver::{Solver, Value};
use crate::error::{Error, Result};
use crate::game::notation::replay;
use crate::game::{Cell, Position, Rule, Rules, Side, Stream};

pub(super) const REVISION: u32 = 3;
/// A small board tries this many candidates for a drawn one before it turns to the judges.
const DRAW_ATTEMPTS: usize = 100;
/// The side of the square that the stones fall on. It is wider than for `random:N`, since it takes some stray
/// stones to cancel the first mover's advantage.
pub(super) const WIDTH: usize = 11;
/// The largest lead that a long search passes, in log-odds: a score of 60%.
pub(super) const MARGIN: f32 = 0.4;
/// Other judges would be another revision.
const JUDGES: [(&str, f32); 3] = [
    ("expert:revision=1:nodes=200", 0.7),
    ("expert:revision=1:nodes=2k", 0.5),
    ("expert:revision=1:nodes=16k", MARGIN),
];
/// After this many candidates, the most even one that no search found to be won will do.
const MAX_FRUITLESS_TRIES: usize = 200;
const ATTEMPTS: usize = 3000;

#[derive(Debug)]
pub(crate) struct Balanced {
    pub plies: usize,
    recent: Recent,
}

impl Balanced {
    pub(super) fn new(plies: usize) -> Self {
        Self { plies, recent: Recent::default() }
    }

    pub(super) fn deal(&self, revision: u32, seed: u64, position: &mut Position) -> Result<()> {
        self.recent.deal(seed, position, |position| {
            if seeks_draws(position.rules(), revision) && self.find_draw(&mut Stream::new(seed), position)? {
                return Ok(());
            }
            self.find_even(&mut Stream::new(seed), position)
        })
    }

    /// Leaves a drawn opening in `position`, if it finds one.
    fn find_draw(&self, stream: &mut Stream, position: &mut Position) -> Result<bool> {
        for _ in 0..DRAW_ATTEMPTS {
            scatter(self.plies, WIDTH, stream, position)?;
            if is_drawn(position) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn find_even(&self, stream: &mut Stream, position: &mut Position) -> Result<()> {
        let mut judges = Judges::new(&JUDGES)?;
        let mut best: Option<(f32, Vec<Cell>)> = None;
        for attempt in 0..ATTEMPTS {
            scatter(self.plies, WIDTH, stream, position)?;
            match judges.balance(position) {
                Balance::Even => return Ok(()),
                Balance::Lead(lead) if best.as_ref().is_none_or(|(least, _)| lead < *least) => {
                    best = Some((lead, position.moves().to_vec()));
                }
                _ => {}
            }
            if let Some((_, moves)) = best.take_if(|_| attempt >= MAX_FRUITLESS_TRIES) {
                return replay(&moves, position);
            }
        }
        let plies = self.plies;
        let rules = position.rules();
        Err(Error::input(format!(
            "every opening of {plies} stones on {rules} is won by force: use other plies, or auto openings"
        )))
    }
}

pub(super) fn is_drawn(position: &Position) -> bool {
    Solver::lasting(position.rules()).value(position, Side::Black, &mut |_| false) == Some(Value::Draw)
}

/// Whether a board is one of the few on which any opening is solved quickly. The work is bounded by the board and not
/// by a count of nodes, so that only exact values decide and the solver may change.
fn seeks_draws(rules: Rules, revision: u32) -> bool {
    // Under the other rules the solver has few shortcuts.
    let most_cells = if matches!(rules.rule(), Rule::Freestyle | Rule::Gravity) { 36 } else { 20 };
    // A long board takes far longer than a square one of the same area.
    let is_compact = rules.rows().max(rules.cols()) <= 6;
    match revision {
        1 => false,
        2 => rules.area() <= most_cells,
        _ => rules.area() <= most_cells && is_compact,
    }
}
