//! What a user asks for. Flags, TOML and Rust all fill in a [`Spec`], and
//! [`resolve`](Spec::resolve) checks it and supplies its defaults.

use serde::{Deserialize, Serialize};

use super::agent_spec::AgentSpec;
use super::names::Names;
use super::schedule::Shard;
use super::setting::{Chance, EloBounds, List};
use crate::arena::openings::OpeningSpec;
use crate::arena::stats::EloModel;
use crate::game::{Rule, Rules};
use crate::units::{Count, Size, Time};

settings! {
    /// The games that a user asks for. A field means what the flag of the same name does.
    struct Spec {
        /// For the boards that do not name one. If none does, each generator is at its newest.
        openings_revision: Option<u32>,
        size: Option<List<Size>>,
        k: Option<List<Count>>,
        rule: Option<List<Rule>>,
        gauntlet: Names,
        games: Option<Count>,
        openings: Option<OpeningSpec>,
        seed: Option<Count>,
        threads: Option<Count>,
        max_plies: Option<Count>,
        retries: Option<Count>,
        keep_going: bool,
        shard: Option<Shard>,
        move_time: Option<Time>,
        game_time: Option<Time>,
        increment: Option<Time>,
        time_margin: Option<Time>,
        startup_time: Option<Time>,
        sprt: Option<EloBounds>,
        sprt_model: Option<EloModel>,
        alpha: Option<Chance>,
        beta: Option<Chance>,
        /// In place of `size`.
        board: Vec<BoardSpec>,
        /// Built-ins and engines, in order: an SPRT tests the first against the second.
        agent: Vec<AgentSpec>,
    }
}

/// A [`Spec`]'s clocks, for the requests that have no more of it.
#[derive(Clone, Copy, Default, Deserialize)]
pub(crate) struct Clocks {
    pub move_time: Option<Time>,
    pub game_time: Option<Time>,
    pub increment: Option<Time>,
    pub time_margin: Option<Time>,
    pub startup_time: Option<Time>,
}

impl From<Clocks> for Spec {
    fn from(Clocks { move_time, game_time, increment, time_margin, startup_time }: Clocks) -> Self {
        Self { move_time, game_time, increment, time_margin, startup_time, ..Self::default() }
    }
}

/// A `[[board]]` table. The top-level settings fill its gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoardSpec {
    pub size: List<Size>,
    pub k: Option<List<Count>>,
    pub rule: Option<List<Rule>>,
    pub openings: Option<OpeningSpec>,
    pub openings_revision: Option<u32>,
}

impl BoardSpec {
    pub fn of_sizes(size: List<Size>) -> Self {
        Self { size, k: None, rule: None, openings: None, openings_revision: None }
    }
}

impl From<Rules> for BoardSpec {
    fn from(rules: Rules) -> Self {
        Self {
            k: Some(List(vec![Count(rules.k() as u64)])),
            rule: Some(List(vec![rules.rule()])),
            ..Self::of_sizes(List(vec![Size { rows: rules.rows(), cols: rules.cols() }]))
        }
    }
}

impl Spec {
    /// These settings, with whatever `flags` sets taking their place, in the tables too.
    pub fn overridden_by(mut self, mut flags: Self) -> Self {
        self.clear_board_keys_set_by(&flags);
        // Agents that Python hands in for the config's own replace nothing.
        let is_own = |given: &AgentSpec| {
            given.in_memory_name().is_some()
                && self.agent.iter().any(|own| own.in_memory_name() == given.in_memory_name())
        };
        if flags.agent.iter().all(|agent| agent.is_engine() || is_own(agent)) {
            flags.agent.retain(AgentSpec::is_engine);
        }
        let replaced =
            [false, true].map(|engine| flags.agent.iter().any(|agent| agent.is_engine() == engine));
        let stays = |agent: &AgentSpec| !replaced[usize::from(agent.is_engine())];
        // An SPRT tests the first agent, so giving that one a new opponent must leave it first.
        let stays_first = self.agent.first().is_some_and(stays) && !self.agent.iter().all(stays);
        let kept = self
            .agent
            .drain(..)
            .filter(stays)
            .map(|agent| agent.without_clocks_set_by(&flags))
            .collect::<Vec<_>>();
        let place = if stays_first { 0 } else { flags.agent.len() };
        flags.agent.splice(place..place, kept);
        flags.or(self)
    }

    /// These settings without those that apply only to matches, for `grade`.
    pub fn without_pairings(self) -> Self {
        let (games, gauntlet, shard, sprt, sprt_model, alpha, beta) = Default::default();
        Self { games, gauntlet, shard, sprt, sprt_model, alpha, beta, ..self }
    }

    /// Copies a clock setting that all agents share to the top level, so that later agents get it too.
    pub(super) fn share_clocks(&mut self) {
        self.move_time = self.move_time.or(shared(&self.agent, |agent| &agent.move_time));
        self.game_time = self.game_time.or(shared(&self.agent, |agent| &agent.game_time));
        self.increment = self.increment.or(shared(&self.agent, |agent| &agent.increment));
        self.time_margin = self.time_margin.or(shared(&self.agent, |agent| &agent.time_margin));
    }

    /// Takes out of the `[[board]]` tables whatever the flags set. New sizes replace the tables,
    /// and keep only what all of them had in common. A revision goes with its openings.
    fn clear_board_keys_set_by(&mut self, flags: &Self) {
        if flags.size.is_some() && !self.board.is_empty() {
            let boards = std::mem::take(&mut self.board);
            self.k = shared(&boards, |board| &board.k).or(self.k.take());
            self.rule = shared(&boards, |board| &board.rule).or(self.rule.take());
            self.openings = shared(&boards, |board| &board.openings).or(self.openings.take());
            let revision = shared(&boards, |board| &board.openings_revision).or(self.openings_revision);
            self.openings_revision = revision.filter(|_| self.openings.is_some());
        }
        self.openings_revision.take_if(|_| flags.openings.is_some());
        for board in &mut self.board {
            board.k.take_if(|_| flags.k.is_some());
            board.rule.take_if(|_| flags.rule.is_some());
            board.openings.take_if(|_| flags.openings.is_some());
            board.openings_revision.take_if(|_| flags.openings.is_some());
        }
    }
}

/// The value that every table has for a key, if they agree.
pub(super) fn shared<T, V: Clone + PartialEq>(tables: &[T], key: fn(&T) -> &Option<V>) -> Option<V> {
    key(tables.first()?).clone().filter(|first| tables.iter().all(|table| key(table).as_ref() == Some(first)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::experiment::config::Config;

    fn spec(toml: &str) -> Spec {
        Config::parse(&toml.replace("; ", "\n")).unwrap().spec
    }

    #[track_caller]
    fn assert_merges(file: &str, flags: &str, expected: &str) {
        assert_eq!(spec(file).overridden_by(spec(flags)), spec(expected));
    }

    #[test]
    fn a_flag_replaces_its_own_key_and_no_other() {
        assert_merges(
            "games = 10; seed = 1; k = [3, 4]",
            "seed = 2; k = 5; alpha = 0.1",
            "games = 10; seed = 2; k = 5; alpha = 0.1",
        );
    }

    #[test]
    fn a_flag_reaches_into_the_tables() {
        let boards = "[[board]]; size = 9; k = 4; rule = 'caro'; [[board]]; size = 7; k = 4";
        assert_merges(boards, "k = 5", "k = 5; [[board]]; size = 9; rule = 'caro'; [[board]]; size = 7");
        assert_merges(boards, "size = 11", "size = 11; k = 4");
        assert_merges(
            "[[agent]]; spec = 'mcts'; move_time = '1s'; game_time = '9s'",
            "move_time = '2s'",
            "move_time = '2s'; [[agent]]; spec = 'mcts'; game_time = '9s'",
        );
    }

    #[test]
    fn a_revision_stays_only_with_its_openings() {
        let run = "openings_revision = 1; [[board]]; size = 9; openings = 'balanced:4'";
        assert_merges(run, "size = 7", "size = 7; openings = 'balanced:4'; openings_revision = 1");
        assert_merges(run, "openings = 'random:2'", "openings = 'random:2'; [[board]]; size = 9");
        assert_merges(&format!("{run}; [[board]]; size = 3; openings = 'empty'"), "size = 7", "size = 7");
    }

    #[test]
    fn agents_replace_agents_and_engines_engines_in_their_places() {
        let engine = "[[agent]]; name = 'e'; command = 'x'";
        let agent = "[[agent]]; spec = 'mcts'";
        assert_merges(
            &format!("{engine}; {agent}"),
            "agents = 'random'",
            &format!("{engine}; [[agent]]; spec = 'random'"),
        );
        assert_merges(
            &format!("{agent}; {engine}"),
            "agents = 'random'",
            "agents = 'random'; engine = 'e=x'",
        );
        assert_merges(agent, "engine = 'e=x'", &format!("{engine}; {agent}"));
        assert_merges(&format!("{agent}; {engine}"), "agents = ''", "agents = ''; engine = 'e=x'");
    }
}
