//! The agents that a config asks for.

use std::collections::HashSet;
use std::sync::Arc;

use super::remarks::Remarks;
use crate::agent::{Blueprint, Clock, DEFAULT_MARGIN, Registry, check_name};
use crate::error::{Error, Result};
use crate::tournament::agent_config::{AgentConfig, CommandLine};
use crate::tournament::config::Config;
use crate::tournament::entrant::{Entrant, Source};
use crate::tournament::limits::MAX_AGENTS;
use crate::tournament::value::{Value, optional};
use crate::units::Time;

impl Config {
    pub(super) fn entrants(
        &self,
        registry: Option<&Registry>,
        remarks: &mut Remarks,
    ) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        let tables = self.agent_tables()?;
        for table in &tables {
            let clock = self.clock(table)?;
            let sources = match &table.command {
                Some(command) => vec![self.engine(table, command)?],
                None => sources(table, registry, remarks)
                    .map_err(|error| listed_twice(table, &tables).unwrap_or(error))?,
            };
            entrants.extend(sources.into_iter().map(|(name, source)| Entrant { name, source, clock }));
            if entrants.len() > MAX_AGENTS {
                return Err(Error::input(format!("there are more than {MAX_AGENTS} agents: list fewer")));
            }
        }
        match entrants.as_slice() {
            [] => return Err(Error::input("there are no agents: list some, as in --agents pattern,minimax")),
            [alone] => {
                entrants.push(alone.clone());
                remarks.added_a_copy = true;
            }
            _ => {}
        }
        number_copies(&mut entrants);
        Ok(entrants)
    }

    /// An agent's own clock, with the experiment's filling the gaps.
    fn clock(&self, table: &AgentConfig) -> Result<Clock> {
        let time = |flag, own: &Option<Value>, shared: &Option<Value>| {
            Ok::<_, Error>(optional(flag, if own.is_some() { own } else { shared })?.map(|Time(time)| time))
        };
        let clock = Clock {
            move_time: time("--move-time", &table.move_time, &self.move_time)?,
            game_time: time("--game-time", &table.game_time, &self.game_time)?,
            increment: time("--increment", &table.increment, &self.increment)?.unwrap_or_default(),
            margin: time("--time-margin", &table.time_margin, &self.time_margin)?.unwrap_or(DEFAULT_MARGIN),
        };
        if [clock.move_time, clock.game_time].into_iter().flatten().any(|time| time.is_zero()) {
            return Err(Error::input(
                "a clock of 0 leaves no time to move: give a time such as 100ms, or leave it out",
            ));
        }
        if !clock.increment.is_zero() && clock.game_time.is_none() {
            return Err(Error::input("--increment adds to the game's time: give --game-time too"));
        }
        Ok(clock)
    }

    fn engine(&self, table: &AgentConfig, command: &CommandLine) -> Result<(String, Source)> {
        let (Some(Value(name)), None) = (&table.name, &table.spec) else {
            return Err(Error::input(
                "an [[agent]] with a command needs a name and no spec: add name = \"mine\", or remove spec",
            ));
        };
        check_name(name)?;
        let settings = table
            .engine_settings(command, &self.startup_time)
            .map_err(|error| error.at(format_args!("engine {name}")))?;
        Ok((name.clone(), Source::Engine(Arc::new(settings))))
    }

    /// Every agent asked for, as the table that would ask for it.
    fn agent_tables(&self) -> Result<Vec<AgentConfig>> {
        let default = [Value("random,pattern,minimax".to_owned())];
        let names_none = self.agents.is_empty() && self.engine.is_empty() && self.agent.is_empty();
        let locals = AgentConfig::of_lists(if names_none { &default } else { &self.agents });
        let engines = self.engine.iter().map(AgentConfig::of_engine).collect::<Result<_>>()?;
        let [first, second] = if self.engine_first { [engines, locals] } else { [locals, engines] };
        let tables = self.agent.clone();
        Ok(if self.tables_first { [tables, first, second] } else { [first, second, tables] }.concat())
    }
}

/// The error for a spec that is really an engine's name.
fn listed_twice(table: &AgentConfig, all: &[AgentConfig]) -> Option<Error> {
    let spec = table.spec.as_ref()?;
    all.iter()
        .any(|other| other.command.is_some() && other.name == Some(Value::from(spec)))
        .then(|| Error::input(format!("{spec} is an engine, so it plays already: leave it out of --agents")))
}

/// The agents of one table, with their names. Without a registry they are taken as recorded.
fn sources(
    table: &AgentConfig,
    registry: Option<&Registry>,
    remarks: &mut Remarks,
) -> Result<Vec<(String, Source)>> {
    let name = table.name.as_ref().map(|name| name.0.as_str());
    let spec = table.spec.as_deref().ok_or_else(|| {
        Error::input("an [[agent]] has no spec or command: add one, as in spec = \"minimax\"")
    })?;
    if table.has_engine_keys() {
        return Err(Error::input(format!(
            "agent {spec}: dir, env, info, k, memory, pause and startup_time are for engines: remove them"
        )));
    }
    let Some(registry) = registry else {
        return Ok(vec![(
            name.unwrap_or(spec).to_owned(),
            Source::Recorded { spec: spec.to_owned(), revision: table.revision },
        )]);
    };
    let blueprints = registry.expand(spec, name)?;
    for Blueprint { name, kind, .. } in &blueprints {
        if let Some(then) = table.revision.filter(|&then| then != kind.revision) {
            remarks.revised.push(format!("{name} was at revision {then} and is now at {}", kind.revision));
        }
    }
    Ok(blueprints.into_iter().map(|blueprint| (blueprint.name.clone(), Source::Kind(blueprint))).collect())
}

/// Renames the second copy of a name to `NAME#2`, and so on, around any such names in use.
fn number_copies(entrants: &mut [Entrant]) {
    let given: HashSet<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
    let mut used = HashSet::new();
    for Entrant { name, .. } in entrants {
        if used.contains(name) {
            let free = |copy: &String| !used.contains(copy) && !given.contains(copy);
            *name = (2..).map(|copy| format!("{name}#{copy}")).find(free).expect("the numbers never end");
        }
        used.insert(name.clone());
    }
}
