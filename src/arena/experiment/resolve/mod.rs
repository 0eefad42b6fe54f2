//! Checks a [`Spec`] and fills in its defaults, which makes it an [`Experiment`].

mod boards;
mod entrants;

use std::sync::Arc;

use super::setting::{Chance, EloBounds};
use super::spec::Spec;
use super::{Board, Experiment, MAX_GAMES, MAX_PAIRINGS, MAX_RETRIES, MAX_THREADS, Pairing};
use crate::agents::{Registry, only};
use crate::arena::referee::{Entrant, Source};
use crate::arena::stats::{EloModel, Sprt};
use crate::error::{Error, Result};
use crate::game::{MAX_CELLS, entropy};
use crate::sorting::distinct;
use crate::units::{Count, counted, grouped};

const DEFAULT_GAMES: u64 = 1000;
const DEFAULT_SPRT_GAMES: u64 = 100_000;
const DEFAULT_ERROR_RATE: f64 = 0.05;

/// What resolving has to tell the user.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    pub notes: Vec<String>,
    /// Whether the last entrant is only a copy of a lone agent, for it to play against.
    pub added_a_copy: bool,
    /// Agents and generators that were asked for at a revision that this program lacks.
    pub revised: Vec<String>,
}

impl Notices {
    /// The entrants that were asked for, without the copy of a lone one.
    pub fn named<'a>(&self, experiment: &'a Experiment) -> &'a [Arc<Entrant>] {
        &experiment.entrants[..experiment.entrants.len() - usize::from(self.added_a_copy)]
    }
}

impl Spec {
    pub fn resolve(&self, registry: &Registry) -> Result<(Experiment, Notices)> {
        let (mut experiment, mut notices) =
            self.with_files_as_engines(registry)?.resolve_with(Some(registry))?;
        notices.notes.extend(experiment.check_max_plies()?);
        for Board { rules, .. } in &experiment.boards {
            notices.notes.extend(experiment.entrants.iter().find_map(|entrant| entrant.caveat(*rules)));
        }
        notices.revised.splice(..0, experiment.make_openings_playable());
        Ok((experiment, notices))
    }

    /// The experiment of a stored run, with agents and generators as it recorded them.
    pub fn resolve_as_recorded(&self) -> Result<Experiment> {
        Ok(self.resolve_with(None)?.0)
    }

    fn resolve_with(&self, registry: Option<&Registry>) -> Result<(Experiment, Notices)> {
        if self.shard.is_some() && self.seed.is_none() {
            return Err(Error::input("every shard must play the same experiment: give a ⟨seed⟩"));
        }
        let seed = seed_or_random(self.seed);
        let mut notices = Notices::default();
        let entrants = self.entrants(registry, &mut notices)?;
        // A stored run has recorded that choice.
        let is_random_alone = registry.is_some() && entrants.iter().all(Entrant::is_uniform);
        let boards = self.boards(seed, is_random_alone, &mut notices)?;
        let names: Vec<&str> = entrants.iter().map(|entrant| entrant.name.as_str()).collect();
        let gauntlet = self.gauntlet.among("gauntlet", &names)?;
        let pairings_of = |agents: usize| agents * agents.saturating_sub(1) / 2;
        let unplayed = if gauntlet.is_empty() { 0 } else { pairings_of(names.len() - gauntlet.len()) };
        let per_board = pairings_of(names.len()) - unplayed;
        if per_board * boards.len() > MAX_PAIRINGS {
            let count = grouped((per_board * boards.len()) as u64);
            let most = grouped(MAX_PAIRINGS as u64);
            return Err(Error::input(format!(
                "{count} pairings are over the limit of {most}: use fewer boards or ⟨gauntlet⟩"
            )));
        }
        let max_plies = self.max_plies.map(|plies| plies.up_to(MAX_CELLS as u64, "max_plies")).transpose()?;
        let retries = self.retries.filter(|&Count(retries)| retries > 0);
        let mut experiment = Experiment {
            retries: retries.map_or(Ok(0), |retries| retries.up_to(MAX_RETRIES, "retries"))? as u32,
            seed,
            sprt: self.test(entrants.len(), boards.len())?,
            games: 0,
            max_plies: max_plies.map(|plies| plies as usize),
            pairings: Pairing::all(&boards, &entrants, &gauntlet, seed),
            boards,
            entrants: entrants.into_iter().map(Arc::new).collect(),
            gauntlet,
            shard: self.shard,
        };
        let default = Count(if self.sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES });
        notices.notes.extend(experiment.set_games(self.games.unwrap_or(default))?);
        Ok((experiment, notices))
    }

    fn test(&self, agents: usize, boards: usize) -> Result<Option<Sprt>> {
        let Some(bounds @ EloBounds(elo)) = self.sprt else {
            return if self.sprt_model.is_some() || self.alpha.or(self.beta).is_some() {
                Err(Error::input(
                    "⟨sprt_model⟩, ⟨alpha⟩ and ⟨beta⟩ belong to a test: add one, as in ⟨sprt=0,10⟩",
                ))
            } else {
                Ok(None)
            };
        };
        let model = self.sprt_model.unwrap_or(EloModel::Logistic);
        let [alpha, beta] =
            [self.alpha, self.beta].map(|rate| rate.map_or(DEFAULT_ERROR_RATE, |Chance(rate)| rate));
        let most = model.largest_bound();
        let problem = if (agents, boards) != (2, 1) {
            let agents = counted(agents as u64, "agent");
            let boards = counted(boards as u64, "board");
            format!(
                "⟨sprt⟩ tests two agents on one board, not {agents} on {boards}: name them, as in ⟨agents=new,old⟩ ⟨size=15⟩"
            )
        } else if self.shard.is_some() {
            "⟨sprt⟩ must see every game in order to know when to stop, so it cannot be sharded: drop ⟨shard⟩"
                .to_owned()
        } else if !(alpha > 0.0 && beta > 0.0 && alpha + beta < 1.0) {
            "⟨alpha⟩ and ⟨beta⟩ must be above 0, and add up to less than 1: use small rates, such as 0.05"
                .to_owned()
        } else if -most <= elo[0] && elo[0] < elo[1] && elo[1] <= most {
            return Ok(Some(Sprt { model, elo, alpha, beta }));
        } else {
            format!(
                "⟨sprt={bounds}⟩ is not valid: write two {model} Elo bounds from -{most} to {most}, the lower first, as in 0,10"
            )
        };
        Err(Error::input(problem))
    }
}

impl Experiment {
    /// Sets the games for each pairing to as near `asked` as pairs and books allow, and gives any notes on that.
    pub fn set_games(&mut self, asked: Count) -> Result<Vec<String>> {
        let games = asked.up_to(MAX_GAMES, "games")?.next_multiple_of(2);
        let mut notes = Vec::from_iter((games != asked.0).then(|| {
            format!("playing {games} games, not {asked}, so that each opening is played with both colours")
        }));
        let book = self.boards.iter().filter_map(|board| board.openings.book()).map(|book| book.len()).min();
        let book = book.filter(|book| 2 * book < games);
        notes.extend(book.map(|book| {
            let then =
                if self.sprt.is_some() { "where the test must stop" } else { "and will then be dealt again" };
            format!(
                "the book of {} runs out after {}, {then}",
                counted(book, "opening"),
                counted(2 * book, "game")
            )
        }));
        self.games = book.filter(|_| self.sprt.is_some()).map_or(games, |book| 2 * book);
        Ok(notes)
    }

    /// The number of threads that was given, or else one for each core. A Python function gets one, since it may
    /// not expect to be called from several.
    pub fn threads(&self, given: Option<Count>) -> Result<usize> {
        threads_or_cores(given.or(self.has_functions().then_some(Count(1))))
    }

    /// Makes a stored experiment playable, and says which agents and generators would not play as they did.
    pub fn bind_agents(&mut self, registry: &Registry) -> Result<Vec<String>> {
        let mut revised = self.make_openings_playable();
        for entrant in &mut self.entrants {
            if let Source::Recorded { spec, revision } = &entrant.source {
                let factory = only(registry.expand(spec, Some(&entrant.name), *revision)?, spec)?;
                revised.extend(entrants::change_of_revision(&factory, *revision));
                *entrant = Arc::new(Entrant { clock: entrant.clock, ..factory.into() });
            }
        }
        Ok(revised)
    }

    /// Refuses a limit on plies that leaves no move to make, and notes one that leaves no line to make.
    fn check_max_plies(&self) -> Result<Option<String>> {
        let Some(most) = self.max_plies else { return Ok(None) };
        if let Some(Board { rules, openings }) =
            self.boards.iter().find(|board| board.openings.fewest_plies() >= most)
        {
            return Err(Error::input(format!(
                "⟨max_plies={most}⟩ would end every game on {rules} in its opening ({openings}), as it counts those stones too: raise it"
            )));
        }
        let unwinnable = self.boards.iter().map(|board| board.rules).find(|rules| most < 2 * rules.k() - 1);
        Ok(unwinnable.map(|rules| format!("within ⟨max_plies={most}⟩ nobody can make a line on {rules}")))
    }

    fn make_openings_playable(&mut self) -> Vec<String> {
        let changes = self.boards.iter_mut().filter_map(|board| board.openings.make_playable());
        distinct(changes)
    }
}

/// The seed that was given, or a random one that is short enough to retype.
pub(crate) fn seed_or_random(seed: Option<Count>) -> u64 {
    seed.map_or_else(|| entropy() >> 32, |Count(seed)| seed)
}

/// The number of threads that was given, or one for each core.
pub(crate) fn threads_or_cores(threads: Option<Count>) -> Result<usize> {
    let cores = || Ok(std::thread::available_parallelism().map_or(1, usize::from));
    threads.map_or_else(cores, |threads| Ok(threads.up_to(MAX_THREADS, "threads")? as usize))
}
