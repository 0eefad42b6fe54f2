//! The agents that a spec asks for.

use std::collections::HashSet;
use std::sync::Arc;

use super::Notices;
use crate::agents::{AgentFactory, Clock, DEFAULT_MARGIN, Registry, check_name};
use crate::arena::experiment::MAX_AGENTS;
use crate::arena::experiment::agent_spec::{AgentSpec, CommandLine};
use crate::arena::experiment::setting::Text;
use crate::arena::experiment::spec::Spec;
use crate::arena::referee::{Entrant, Source};
use crate::error::{Error, Result};
use crate::records::Secrets;
use crate::units::{LONGEST_TIME, Time};

impl Spec {
    pub(super) fn entrants(
        &self,
        registry: Option<&Registry>,
        notices: &mut Notices,
    ) -> Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        let mut secrets = Secrets::of_environment();
        let default = AgentSpec::of_list("random,pattern,minimax");
        let tables = if self.agent.is_empty() { &default } else { &self.agent };
        for table in tables.iter().filter(|&table| *table != AgentSpec::nobody()) {
            let clock = self.clock(table)?;
            let sources = match &table.command {
                Some(command) => vec![self.engine(table, command, &mut secrets)?],
                None => sources(table, registry, notices)
                    .map_err(|error| listed_twice(table, tables).unwrap_or(error))?,
            };
            for (name, source) in sources {
                let entrant = Entrant { name, source, clock };
                if entrant.is_batched() && clock.is_set() {
                    return Err(clock_for_a_batch(&entrant));
                }
                entrants.push(entrant);
            }
            if entrants.len() > MAX_AGENTS {
                return Err(Error::input(format!("there are more than {MAX_AGENTS} agents: list fewer")));
            }
        }
        match entrants.as_slice() {
            [] => return Err(Error::input("there are no agents: list some, as in ⟨agents=pattern,minimax⟩")),
            [alone] => {
                entrants.push(alone.clone());
                notices.added_a_copy = true;
            }
            _ => {}
        }
        number_copies(&mut entrants)?;
        Ok(entrants)
    }

    /// An agent's own clock, with the experiment's filling the gaps.
    fn clock(&self, table: &AgentSpec) -> Result<Clock> {
        let time = |own: Option<Time>, shared| own.or(shared).map(|Time(time)| time);
        let clock = Clock {
            move_time: time(table.move_time, self.move_time),
            game_time: time(table.game_time, self.game_time),
            increment: time(table.increment, self.increment).unwrap_or_default(),
            margin: time(table.time_margin, self.time_margin).unwrap_or(DEFAULT_MARGIN),
        };
        if [clock.move_time, clock.game_time].into_iter().flatten().any(|time| time.is_zero()) {
            return Err(Error::input(
                "a clock of 0 leaves no time to move: give a time such as 100ms, or leave it out",
            ));
        }
        if clock.move_time.max(clock.game_time).max(Some(clock.increment.max(clock.margin)))
            > Some(LONGEST_TIME)
        {
            return Err(Error::input(
                "a clock is over the limit of 1,000 hours: give a shorter time, or leave it out",
            ));
        }
        if !clock.increment.is_zero() && clock.game_time.is_none() {
            return Err(Error::input("⟨increment⟩ adds to the game's time: give ⟨game_time⟩ too"));
        }
        Ok(clock)
    }

    fn engine(
        &self,
        table: &AgentSpec,
        command: &CommandLine,
        secrets: &mut Secrets,
    ) -> Result<(String, Source)> {
        let (Some(Text(name)), None) = (&table.name, &table.spec) else {
            return Err(Error::input(
                "an [[agent]] with a command needs a name and no spec: add name = \"mine\", or remove spec",
            ));
        };
        check_name(name)?;
        let settings = table
            .engine_settings((name, command), self, secrets)
            .map_err(|error| error.at(format_args!("engine {name}")))?;
        Ok((name.clone(), Source::Engine(Arc::new(settings))))
    }
}

/// A batch's time belongs to no one game, so the match would only look like one at equal time.
fn clock_for_a_batch(entrant: &Entrant) -> Error {
    let spec = entrant.spec().map_or("", |(spec, _)| spec);
    Error::input(format!(
        "{0} answers in batches, which no clock can bind: leave the clock out, or give it to the others alone, in a \
         config with an [[agent]] table for each, such as spec = 'expert' with move_time = '10ms', and \
         name = '{0}' with spec = '{spec}'",
        entrant.name
    ))
}

/// The error for a spec that is really an engine's name.
fn listed_twice(table: &AgentSpec, all: &[AgentSpec]) -> Option<Error> {
    let spec = table.spec.as_ref()?;
    all.iter()
        .any(|other| other.is_engine() && other.name == Some(Text(spec.clone())))
        .then(|| Error::input(format!("{spec} is an engine, so it plays already: leave it out of ⟨agents⟩")))
}

/// The agents of one table, with their names. Without a registry they are taken as recorded.
fn sources(
    table: &AgentSpec,
    registry: Option<&Registry>,
    notices: &mut Notices,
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
    let factories = registry.expand(spec, name, table.revision)?;
    notices
        .revised
        .extend(factories.iter().filter_map(|factory| change_of_revision(factory, table.revision)));
    Ok(factories.into_iter().map(|factory| (factory.name.clone(), Source::Kind(factory))).collect())
}

/// What to say if an agent is not at the revision that was `wanted`.
pub(super) fn change_of_revision(
    AgentFactory { name, kind, .. }: &AgentFactory,
    wanted: Option<u32>,
) -> Option<String> {
    let then = wanted.filter(|&then| then != kind.revision)?;
    Some(format!("{name} was at revision {then} and is now at {}", kind.revision))
}

/// Renames the second copy of a name to `NAME#2`, and so on, around any such names in use.
fn number_copies(entrants: &mut [Entrant]) -> Result<()> {
    let given: HashSet<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
    let mut used = HashSet::new();
    for Entrant { name, .. } in entrants {
        if used.contains(name) {
            let free = |copy: &String| !used.contains(copy) && !given.contains(copy);
            *name = (2..).map(|copy| format!("{name}#{copy}")).find(free).expect("the numbers never end");
            check_name(name)?;
        }
        used.insert(name.clone());
    }
    Ok(())
}
