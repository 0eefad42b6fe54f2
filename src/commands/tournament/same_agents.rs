//! Makes sure that the agents which go on with a run are those that began it.

use std::sync::atomic::AtomicBool;

use crate::arena::experiment::Experiment;
use crate::arena::folder::Roster;
use crate::arena::runner::{FEWEST_CHANGES, Ledger, Replay, Replayer};
use crate::error::{Error, Result};

const MOST_MOVES: usize = 256;

/// Brings the `roster` up to date. An agent that may be another is refused, unless it is `forced`.
pub(super) fn check(
    experiment: &Experiment,
    ledger: &Ledger,
    roster: &mut Roster,
    is_forced: bool,
    halt: &AtomicBool,
    tick: &mut dyn FnMut(),
) -> Result<()> {
    let now = Roster::of(experiment);
    let games = ledger.reached() - experiment.span().start;
    if games == 0 {
        *roster = now;
        return Ok(());
    }
    for (number, entrant) in experiment.entrants.iter().enumerate() {
        let name = entrant.name.as_str();
        let change = roster.difference(&now, name);
        let mut pairings = experiment.pairings.iter().zip(&ledger.tallies);
        let has_moved = pairings.any(|(pairing, tally)| {
            (0..2).any(|seat| pairing.seats[seat] == number && tally.moves[seat] > 0)
        });
        // A kind in Rust vouches for itself by its revision. An engine may find a file by itself.
        if has_moved && (change.is_some() || entrant.is_engine() || entrant.is_in_memory()) {
            let replayer = Replayer { experiment, tallies: &ledger.tallies, entrant: number, halt };
            match objection(replayer.compare(MOST_MOVES, tick)?, change, now.has_files_of(name)) {
                Some(_) if is_forced => roster.force(name, games),
                Some(why) => {
                    return Err(Error::input(format!(
                        "{name} may not be the agent that played the games so far: {why}. Put it back as it was, \
                         or start a new run; if you know it to be the same, add ⟨force=true⟩"
                    )));
                }
                None => {}
            }
        }
        roster.learn(&now, name);
    }
    Ok(())
}

/// Why an agent cannot be taken for the same, given what has changed of it and whether it `has_files` to go by.
fn objection(replay: Replay, change: Option<String>, has_files: bool) -> Option<String> {
    let looks_the_same = change.is_none() && has_files;
    let change = change.map(|change| format!("its {change} has changed, and "));
    match replay {
        Replay::Same => None,
        Replay::Different { changed, .. } if looks_the_same && changed < FEWEST_CHANGES => None,
        Replay::Different { changed, asked } => Some(format!(
            "{}it now plays {changed} of {asked} recorded moves differently",
            change.unwrap_or_default()
        )),
        Replay::Unknown if looks_the_same => None,
        Replay::Unknown => Some(format!(
            "{}it cannot be checked by its moves, as it does not repeat them",
            change.as_deref().unwrap_or("it has no file to go by, and ")
        )),
    }
}
