//! How flags take the place of a config file's settings.

use super::agent_config::AgentConfig;
use super::config::{BoardConfig, Config};
use super::value::Value;

impl Config {
    /// This config, with whatever `flags` sets taking the place of its own.
    pub fn overridden_by(mut self, flags: Self) -> Self {
        self.yield_boards(&flags);
        self.share_clocks();
        let stays = |agent: &AgentConfig| {
            if agent.command.is_some() { flags.engine.is_empty() } else { flags.agents.is_empty() }
        };
        // A test is of the first agent, so giving that one a new opponent must leave it first.
        let tables_first = self.agent.first().is_some_and(stays) && !self.agent.iter().all(stays);
        self.agent.retain(stays);
        self.agent.iter_mut().for_each(|agent| agent.yield_clocks(&flags));
        let list = |flag: Vec<Value>, own| if flag.is_empty() { own } else { flag };
        Self {
            size: list(flags.size, self.size),
            k: list(flags.k, self.k),
            rule: list(flags.rule, self.rule),
            agents: list(flags.agents, self.agents),
            engine: list(flags.engine, self.engine),
            engine_first: flags.engine_first,
            tables_first,
            startup_time: flags.startup_time.or(self.startup_time),
            log: flags.log || self.log,
            gauntlet: flags.gauntlet.or(self.gauntlet),
            games: flags.games.or(self.games),
            openings: flags.openings.or(self.openings),
            seed: flags.seed.or(self.seed),
            threads: flags.threads.or(self.threads),
            max_plies: flags.max_plies.or(self.max_plies),
            shard: flags.shard.or(self.shard),
            move_time: flags.move_time.or(self.move_time),
            game_time: flags.game_time.or(self.game_time),
            increment: flags.increment.or(self.increment),
            time_margin: flags.time_margin.or(self.time_margin),
            sprt: flags.sprt.or(self.sprt),
            sprt_model: flags.sprt_model.or(self.sprt_model),
            alpha: flags.alpha.or(self.alpha),
            beta: flags.beta.or(self.beta),
            anchor: flags.anchor.or(self.anchor),
            out: flags.out.or(self.out),
            force: flags.force || self.force,
            no_games: flags.no_games || self.no_games,
            no_report: flags.no_report || self.no_report,
            png: flags.png || self.png,
            quiet: flags.quiet || self.quiet,
            json: flags.json || self.json,
            dry_run: flags.dry_run || self.dry_run,
            ..self
        }
    }

    /// This config, less what bears only on how agents meet each other.
    pub fn without_pairings(self) -> Self {
        Self {
            games: None,
            gauntlet: None,
            shard: None,
            anchor: None,
            sprt: None,
            sprt_model: None,
            alpha: None,
            beta: None,
            ..self
        }
    }

    /// A `run.toml` records each agent's own clock. What all of them share is the experiment's,
    /// and holds for the agents that flags bring in too.
    fn share_clocks(&mut self) {
        let (Some(_), [first, rest @ ..]) = (self.format, &self.agent[..]) else { return };
        let share = |key: &mut Option<Value>, of: fn(&AgentConfig) -> &Option<Value>| {
            if key.is_none() && rest.iter().all(|agent| of(agent) == of(first)) {
                key.clone_from(of(first));
            }
        };
        share(&mut self.move_time, |agent| &agent.move_time);
        share(&mut self.game_time, |agent| &agent.game_time);
        share(&mut self.increment, |agent| &agent.increment);
        share(&mut self.time_margin, |agent| &agent.time_margin);
    }

    /// Takes out of the `[[board]]` tables whatever the flags set. New sizes replace the tables,
    /// and keep only what all of them had in common.
    fn yield_boards(&mut self, flags: &Self) {
        if !flags.size.is_empty() && !self.board.is_empty() {
            let boards = std::mem::take(&mut self.board);
            let shared = |of: fn(&BoardConfig) -> &Option<Value>| {
                of(&boards[0]).clone().filter(|_| boards.iter().all(|board| of(board) == of(&boards[0])))
            };
            self.k = shared(|board| &board.k).map_or(std::mem::take(&mut self.k), |k| vec![k]);
            self.rule = shared(|board| &board.rule).map_or(std::mem::take(&mut self.rule), |rule| vec![rule]);
            self.openings = shared(|board| &board.openings).or(self.openings.take());
        }
        for board in &mut self.board {
            board.k.take_if(|_| !flags.k.is_empty());
            board.rule.take_if(|_| !flags.rule.is_empty());
            board.openings.take_if(|_| flags.openings.is_some());
        }
    }
}

impl AgentConfig {
    /// Takes out of an agent's own clock whatever the flags set.
    fn yield_clocks(&mut self, flags: &Config) {
        self.move_time.take_if(|_| flags.move_time.is_some());
        self.game_time.take_if(|_| flags.game_time.is_some());
        self.increment.take_if(|_| flags.increment.is_some());
        self.time_margin.take_if(|_| flags.time_margin.is_some());
        self.startup_time.take_if(|_| flags.startup_time.is_some());
    }
}
