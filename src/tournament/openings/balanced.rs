//! `balanced:N`: random openings that a search finds near even.

use std::sync::{Mutex, PoisonError};

use super::random::scatter;
use crate::agent::Appraiser;
use crate::board::{Cell, Position, Side, Stream};
use crate::error::{Error, Result};
use crate::record::replay;

/// Wider than for `random:N`: the first mover's edge takes some stray stones to cancel.
const WIDTH: usize = 11;
/// The lead at which black, to move, scores a half in `minimax`'s self-play on 15×15. For white it is 0.
const EVEN_FOR_BLACK: i32 = 110;
/// The depth of each search in turn, and the largest lead that passes it. A shallow search
/// spares the deep one most candidates.
const SEARCHES: [(u8, i32); 2] = [(2, 240), (4, 80)];
/// After this many candidates, the most even one that no search found to be won will do.
const PATIENCE: usize = 200;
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

    pub(super) fn deal(&self, seed: u64, position: &mut Position) -> Result<()> {
        let mut slot = self.cache[seed as usize % CACHED].lock().unwrap_or_else(PoisonError::into_inner);
        let moves = match slot.take().filter(|(cached, _)| *cached == seed) {
            Some((_, moves)) => moves,
            None => self.generate(&mut Stream::new(seed), position)?,
        };
        replay(&slot.insert((seed, moves)).1, position)
    }

    fn generate(&self, stream: &mut Stream, position: &mut Position) -> Result<Vec<Cell>> {
        let (mut appraiser, mut best) = (Appraiser::new(), None::<(i32, Vec<Cell>)>);
        for attempt in 0..ATTEMPTS {
            scatter(self.plies, WIDTH, stream, position)?;
            match imbalance(&mut appraiser, position) {
                Some(0) => return Ok(position.moves().to_vec()),
                Some(excess) if best.as_ref().is_none_or(|(least, _)| excess < *least) => {
                    best = Some((excess, position.moves().to_vec()));
                }
                _ => {}
            }
            if let Some((_, moves)) = best.take_if(|_| attempt >= PATIENCE) {
                return Ok(moves);
            }
        }
        let (plies, rules) = (self.plies, position.rules());
        Err(Error::input(format!(
            "every opening of {plies} stones on {rules} is won by force: use other plies, or --openings random:{plies}"
        )))
    }
}

/// By how much a position fails the first search that it fails: 0 if none, `None` if it is won.
fn imbalance(appraiser: &mut Appraiser, position: &Position) -> Option<i32> {
    let even = if position.to_move() == Side::Black { EVEN_FOR_BLACK } else { 0 };
    for (plies, margin) in SEARCHES {
        let lead = (appraiser.lead(position, plies)? - even).abs();
        if lead > margin {
            return Some(lead);
        }
    }
    Some(0)
}
