//! What makes two experiments the same.
//!
//! [`Experiment::terms`] is the one definition. A checkpoint must agree with its run on the fixed terms, and
//! shards with each other on all of them. Runs pooled in a report have two weaker conditions: a name must
//! mean [the same agent](agent_identity), and no [games](Experiment::games_identity) may repeat.

use std::sync::Arc;

use super::agent_spec::AgentSpec;
use super::{Experiment, Pairing};
use crate::arena::openings::ShuffledBook;
use crate::arena::referee::Entrant;
use crate::arena::stats::Sprt;
use crate::game::{mix, mix_text};
use crate::records::without_secrets_names;

/// One respect in which experiments may differ.
struct Term {
    name: &'static str,
    /// Whether it is in the digest. The rest may be edited between resumes, or follow from those that are.
    is_fixed: bool,
    words: Vec<u64>,
}

impl Experiment {
    /// The values and order of the fixed terms must never change, since checkpoints store their digest.
    fn terms(&self) -> [Term; 13] {
        let Self { seed, games, boards, entrants, gauntlet, max_plies, retries, sprt, shard, pairings } =
            self;
        let named = |entrant: &Arc<Entrant>| {
            mix_text(mix_text(0, &entrant.name), entrant.spec().map_or("", |(spec, _)| spec))
        };
        let test = sprt.iter().flat_map(|&Sprt { model, elo, alpha, beta }| {
            [elo[0], elo[1], alpha, beta].map(f64::to_bits).into_iter().chain([mix_text(0, model.name())])
        });
        let fixed = |name, words| Term { name, is_fixed: true, words };
        let other = |name, words| Term { name, is_fixed: false, words };
        [
            other("seed", vec![*seed]),
            other("board", boards.iter().map(|board| board.rules.key()).collect()),
            other("gauntlet", gauntlet.iter().map(|name| mix_text(0, name)).collect()),
            other("agent", entrants.iter().map(|entrant| agent_identity(entrant)).collect()),
            fixed("max_plies", vec![max_plies.unwrap_or(0) as u64]),
            fixed("pairings", pairings.iter().map(|pairing| pairing.key).collect()),
            fixed("openings", boards.iter().map(|board| board.openings.digest()).collect()),
            // Order matters: an SPRT tests the first agent against the second.
            fixed("agent", entrants.iter().map(named).collect()),
            fixed("sprt", test.collect()),
            fixed("retries", Vec::from_iter((*retries > 0).then_some(u64::from(*retries)))),
            other("openings_revision", boards.iter().map(|board| board.openings.revision.into()).collect()),
            other("games", vec![*games]),
            other("number of shards", vec![shard.map_or(1, |shard| shard.count.into())]),
        ]
    }

    /// A hash of the fixed terms. A checkpoint with another digest counted different games.
    pub fn digest(&self) -> u64 {
        self.terms()
            .into_iter()
            .filter(|term| term.is_fixed)
            .flat_map(|term| term.words)
            .reduce(mix)
            .unwrap_or(0)
    }

    /// The first thing that keeps two experiments from being shards of one.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let mut terms = self.terms().into_iter().zip(other.terms());
        terms.find(|(own, other)| own.words != other.words).map(|(own, _)| own.name)
    }

    /// Equal for two runs' pairings if they play the same games, pair for pair. Books are compared by their
    /// first openings, so that one with a line changed still counts as a repeat.
    pub fn games_identity(&self, pairing: &Pairing) -> u64 {
        let openings = &self.boards[pairing.board].openings;
        let book = openings.book().map_or(0, ShuffledBook::first_openings);
        mix(mix_text(pairing.seed(book), &openings.to_string()), openings.revision.into())
    }
}

/// A number that is equal for the same agent, with the same clock, on another machine or day. Checkpoints store it.
pub(crate) fn agent_identity(entrant: &Entrant) -> u64 {
    let table = AgentSpec {
        keep_going: None,
        dir: None,
        startup_time: None,
        pause: None,
        time_margin: None,
        ..entrant.into()
    };
    mix_text(0, &without_secrets_names(&toml::to_string(&table).expect("a config holds only what TOML can")))
}
