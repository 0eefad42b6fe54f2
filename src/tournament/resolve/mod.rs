//! Checks a [`Config`] and fills in its defaults.

mod boards;
mod entrants;
mod remarks;
mod sprt;

use super::config::Config;
use super::entrant::Entrant;
use super::experiment::{Board, Experiment, Pairing};
use super::limits::{MAX_GAMES, MAX_PAIRINGS, MAX_THREADS};
use super::openings::OPENINGS_REVISION;
use super::threads::cores;
use super::value::{Value, count, optional};
use crate::agent::Registry;
use crate::board::MAX_CELLS;
use crate::error::{Error, Result, suggest};
use crate::release::VERSION;
use crate::units::{Count, counted, grouped};
pub(crate) use remarks::Remarks;

const DEFAULT_GAMES: u64 = 1000;
const DEFAULT_SPRT_GAMES: u64 = 100_000;

impl Config {
    pub fn resolve(&self, registry: &Registry) -> Result<(Experiment, Remarks)> {
        self.resolve_with(Some(registry))
    }

    /// The experiment of a stored run, whether or not this program has its agents.
    pub fn as_recorded(&self) -> Result<Experiment> {
        if self.seed.is_none() || self.format.is_none() {
            return Err(Error::input(
                "it has no seed or no format, so no run wrote it: give it to `kinarow tournament --config`",
            ));
        }
        Ok(self.resolve_with(None)?.0)
    }

    fn resolve_with(&self, registry: Option<&Registry>) -> Result<(Experiment, Remarks)> {
        let mut remarks = Remarks::default();
        let shard = optional("--shard", &self.shard)?;
        let seed = match optional("--seed", &self.seed)? {
            Some(Count(seed)) => seed,
            None if shard.is_some() => {
                return Err(Error::input("every shard must play the same experiment: give a --seed"));
            }
            None => draw_seed(),
        };
        let boards = self.boards(seed, &mut remarks)?;
        let entrants = self.entrants(registry, &mut remarks)?;
        let gauntlet = known_name("--gauntlet", &self.gauntlet, &entrants)?;
        known_name("--anchor", &self.anchor, &entrants)?;
        let duos =
            if gauntlet.is_some() { entrants.len() - 1 } else { entrants.len() * (entrants.len() - 1) / 2 };
        if duos * boards.len() > MAX_PAIRINGS {
            let (count, most) = (grouped((duos * boards.len()) as u64), grouped(MAX_PAIRINGS as u64));
            return Err(Error::input(format!(
                "{count} pairings are over the limit of {most}: use fewer boards or --gauntlet"
            )));
        }
        let stored = registry.is_none().then_some(self);
        let experiment = Experiment {
            version: stored.and_then(|run| run.version.clone()).unwrap_or_else(|| VERSION.to_owned()),
            openings_revision: stored.and_then(|run| run.openings_revision).unwrap_or(OPENINGS_REVISION),
            seed,
            sprt: self.test(entrants.len(), boards.len())?,
            games: self.games(&boards, &mut remarks)?,
            max_plies: count("--max-plies", &self.max_plies, MAX_CELLS as u64)?.map(|plies| plies as usize),
            pairings: Pairing::all(&boards, &entrants, gauntlet.as_deref()),
            boards,
            entrants,
            gauntlet,
            shard,
        };
        Ok((experiment, remarks))
    }

    pub fn threads(&self) -> Result<usize> {
        Ok(count("--threads", &self.threads, MAX_THREADS)?.map_or_else(cores, |threads| threads as usize))
    }

    /// What a run folder records: the experiment, and which files this config wants of it.
    pub fn recorded(&self, experiment: &Experiment) -> Self {
        let Self { no_games, no_report, png, log, .. } = *self;
        Self { no_games, no_report, png, log, anchor: self.anchor.clone(), ..experiment.to_config() }
    }

    fn games(&self, boards: &[Board], remarks: &mut Remarks) -> Result<u64> {
        let default = if self.sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES };
        let asked = count("--games", &self.games, MAX_GAMES)?.unwrap_or(default);
        let games = asked.next_multiple_of(2);
        if games != asked {
            remarks.notes.push(format!(
                "playing {games} games, not {asked}, so that each opening is played with both colours"
            ));
        }
        let book = boards.iter().filter_map(|board| board.openings.book()).map(|book| book.len()).min();
        let Some(book) = book.filter(|book| 2 * book < games) else { return Ok(games) };
        let then =
            if self.sprt.is_some() { "where the test must stop" } else { "and will then be dealt again" };
        let (openings, lasts) = (counted(book, "opening"), counted(2 * book, "game"));
        remarks.notes.push(format!("the book of {openings} runs out after {lasts}, {then}"));
        Ok(if self.sprt.is_some() { 2 * book } else { games })
    }
}

/// A random seed that is short enough to retype.
pub(crate) fn draw_seed() -> u64 {
    rand::random::<u32>().into()
}

fn known_name(flag: &str, name: &Option<Value>, entrants: &[Entrant]) -> Result<Option<String>> {
    let known =
        |Value(name): &Value| find_name(flag, name, entrants.iter().map(|entrant| entrant.name.as_str()));
    name.as_ref().map(known).transpose()
}

/// Checks that the value of a flag is one of the agents' names.
pub(crate) fn find_name<'a>(
    flag: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<String> {
    match names.clone().any(|other| other == name) {
        true => Ok(name.to_owned()),
        false => Err(Error::input(format!("{flag}: no agent is named {name:?}: {}", suggest(name, names)))),
    }
}
