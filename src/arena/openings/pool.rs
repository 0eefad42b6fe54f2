//! The openings that `auto` finds for itself: a pool of different ones, each the most even of a few candidates.
//!
//! Any change to what is here would be a new revision of `auto`.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::balanced::WIDTH;
use super::judges::{Balance, Judges};
use super::random::has_win_in_one;
use super::recent::Recent;
use crate::error::Result;
use crate::game::{Position, Rules, Stream, Symmetry, mix};

pub(super) const SIZE: u64 = 100;
/// The most candidates that are judged for one opening. With the judges' nodes, this bounds the work.
const TRIES: usize = 40;
const JUDGES: [(&str, f32); 3] = [
    ("expert:revision=2:nodes=150", 0.7),
    ("expert:revision=2:nodes=1k", 0.5),
    ("expert:revision=2:nodes=8k", 0.45),
];
/// After this many draws, a board that has given too few different candidates gets one more stone.
const DRAWS_OF_A_LENGTH: u32 = 4096;
const MOST_PLIES: usize = 12;

/// The stones of a pool's shortest openings.
pub(super) fn fewest_plies(rules: Rules) -> usize {
    if rules.area() < 25 { 2 } else { 4 }
}

/// Pool after pool, each with its own candidates. An opening is found when it is first wanted.
#[derive(Debug, Default)]
pub(super) struct Pools {
    recent: Recent,
    /// The latest pool's key, and the numbers of the draws that gave its candidates.
    candidates: Mutex<Option<(u64, Arc<[u32]>)>>,
}

impl Pools {
    /// Turns `position` into the opening with this `number`, from 0. The first [`SIZE`] are the first pool.
    pub fn deal(&self, key: u64, number: u64, position: &mut Position) -> Result<()> {
        self.recent.deal(number, position, |position| {
            let key = mix(key, number / SIZE);
            let candidates = self.candidates(key, position);
            // No two openings share a candidate, unless the board has too few to go round.
            let first = (number % SIZE) as usize % candidates.len();
            let mut judges = Judges::new(&JUDGES)?;
            let mut best = (Balance::won_in(0), candidates[first]);
            for &candidate in candidates[first..].iter().step_by(SIZE as usize) {
                draw(key, candidate, position);
                let balance =
                    if has_win_in_one(position) { Balance::won_in(1) } else { judges.balance(position) };
                if balance == Balance::Even {
                    return Ok(());
                } else if balance < best.0 {
                    best = (balance, candidate);
                }
            }
            draw(key, best.1, position);
            Ok(())
        })
    }

    /// Unfinished games, no two of them mirror images or rotations, the shortest first.
    fn candidates(&self, key: u64, position: &mut Position) -> Arc<[u32]> {
        let mut latest = self.candidates.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(kept, _)| *kept != key);
        let find = || {
            let rules = position.rules();
            let lengths = MOST_PLIES.min(rules.area() / 2) + 1 - fewest_plies(rules);
            let mut seen = HashSet::new();
            let new = (0..DRAWS_OF_A_LENGTH * lengths as u32).filter(|&number| {
                draw(key, number, position);
                position.outcome().is_none() && seen.insert(Symmetry::canonical_hash(rules, position.moves()))
            });
            (key, new.take(SIZE as usize * TRIES).collect())
        };
        Arc::clone(&latest.get_or_insert_with(find).1)
    }
}

/// Replaces the stones with random ones from the middle of the board, or under gravity in any columns.
fn draw(key: u64, number: u32, position: &mut Position) {
    let rules = position.rules();
    let plies = fewest_plies(rules) + (number / DRAWS_OF_A_LENGTH) as usize;
    let mut stream = Stream::new(mix(key, number.into()));
    let mut cells = Vec::from_iter(rules.centre(WIDTH));
    while position.undo().is_some() {}
    while position.moves().len() < plies && position.outcome().is_none() && !cells.is_empty() {
        let cell = if rules.drops() {
            position.random_move(&mut stream)
        } else {
            cells.swap_remove(stream.below(cells.len()))
        };
        position.play(cell).expect("the cell is empty and the game goes on");
    }
}
