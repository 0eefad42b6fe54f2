//! `balanced:N`: random openings that are proved to be drawn, or else that a search finds near even.

use std::sync::{Mutex, PoisonError};

use super::random::scatter;
use crate::agent::{Agent, Context, Evaluation, PER_LOGIT, Registry};
use crate::board::{Cell, Position, Rule, Rules, Side, Stream};
use crate::error::{Error, Result};
use crate::formats::replay;
use crate::solver::{Solver, Value};

pub(super) const REVISION: u32 = 2;
/// From revision 2, a small board tries this many candidates for a drawn one before it turns to the judges.
const DRAW_ATTEMPTS: usize = 100;
/// The side of the square that the stones fall on. It is wider than for `random:N`, since it takes some stray
/// stones to cancel the first mover's advantage.
const WIDTH: usize = 11;
/// The agents that judge a candidate in turn, and the largest lead that passes each, in log-odds. A
/// small search spares the large one most candidates. Other judges would be another revision.
const JUDGES: [(&str, f32); 3] = [
    ("expert:revision=1:nodes=200", 0.7),
    ("expert:revision=1:nodes=2k", 0.5),
    ("expert:revision=1:nodes=16k", 0.4),
];
/// After this many candidates, the most even one that no search found to be won will do.
const MAX_FRUITLESS_TRIES: usize = 200;
const ATTEMPTS: usize = 3000;
const CACHED: usize = 256;

/// An opening, and the seed that it came from.
type Cached = Mutex<Option<(u64, Vec<Cell>)>>;

#[derive(Debug)]
pub(crate) struct Balanced {
    pub plies: usize,
    /// Recent openings. Every pairing and thread wants the same ones at about the same time.
    cache: Vec<Cached>,
}

impl Balanced {
    pub(super) fn new(plies: usize) -> Self {
        Self { plies, cache: (0..CACHED).map(|_| Mutex::new(None)).collect() }
    }

    pub(super) fn deal(&self, revision: u32, seed: u64, position: &mut Position) -> Result<()> {
        let mut slot = self.cache[seed as usize % CACHED].lock().unwrap_or_else(PoisonError::into_inner);
        let moves = match slot.take().filter(|(cached, _)| *cached == seed) {
            Some((_, moves)) => moves,
            None if revision >= 2 && self.find_draw(&mut Stream::new(seed), position)? => {
                position.moves().to_vec()
            }
            None => self.generate(&mut Stream::new(seed), position)?,
        };
        replay(&slot.insert((seed, moves)).1, position)
    }

    /// Leaves a drawn opening in `position`, if it finds one. Only exact values decide, so the solver may change.
    fn find_draw(&self, stream: &mut Stream, position: &mut Position) -> Result<bool> {
        if !is_small(position.rules()) {
            return Ok(false);
        }
        let mut solver = Solver::lasting(position.rules());
        for _ in 0..DRAW_ATTEMPTS {
            scatter(self.plies, WIDTH, stream, position)?;
            if solver.value(position, Side::Black, &mut |_| false) == Some(Value::Draw) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn generate(&self, stream: &mut Stream, position: &mut Position) -> Result<Vec<Cell>> {
        let (registry, mut best) = (Registry::default(), None::<(f32, Vec<Cell>)>);
        let mut judges = JUDGES.iter().map(|(spec, _)| registry.build(spec)).collect::<Result<Vec<_>>>()?;
        for attempt in 0..ATTEMPTS {
            scatter(self.plies, WIDTH, stream, position)?;
            match imbalance(&mut judges, position) {
                Some(0.0) => return Ok(position.moves().to_vec()),
                Some(excess) if best.as_ref().is_none_or(|(least, _)| excess < *least) => {
                    best = Some((excess, position.moves().to_vec()));
                }
                _ => {}
            }
            if let Some((_, moves)) = best.take_if(|_| attempt >= MAX_FRUITLESS_TRIES) {
                return Ok(moves);
            }
        }
        let (plies, rules) = (self.plies, position.rules());
        Err(Error::input(format!(
            "every opening of {plies} stones on {rules} is won by force: use other plies, or random openings"
        )))
    }
}

/// Whether any opening can be solved in seconds. Under the other rules the solver has few shortcuts.
fn is_small(rules: Rules) -> bool {
    rules.area() <= if matches!(rules.rule(), Rule::Freestyle | Rule::Gravity) { 36 } else { 20 }
}

/// The lead found by the first judge that rejects a position: 0 if none does, and `None` if it is won.
fn imbalance(judges: &mut [Box<dyn Agent>], position: &Position) -> Option<f32> {
    for (judge, (_, margin)) in judges.iter_mut().zip(JUDGES) {
        let mut stream = Stream::new(0);
        let mut context = Context::new(&mut stream);
        judge.new_game(position.rules(), 0).and_then(|()| judge.choose(position, &mut context)).ok()?;
        let Evaluation::Estimate(value) = context.search_info?.evaluation else { return None };
        let lead = (value as f32 / PER_LOGIT).abs();
        if lead > margin {
            return Some(lead);
        }
    }
    Some(0.0)
}
