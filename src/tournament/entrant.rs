use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::agent_config::AgentConfig;
use super::value::Value;
use crate::agent::{Agent, Blueprint, Clock, DEFAULT_MARGIN};
use crate::error::{Error, Result};
use crate::gomocup::EngineSettings;
use crate::units::Time;

/// One competitor in an experiment.
#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub source: Source,
    pub clock: Clock,
}

/// Where an entrant's moves come from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Kind(Blueprint),
    Engine(Arc<EngineSettings>),
    /// What a stored run says of an agent. Reading a run needs no more, so it opens whatever has
    /// become of the agent since.
    Recorded {
        spec: String,
        revision: Option<u32>,
    },
}

impl Entrant {
    pub fn build(&self) -> Result<Box<dyn Agent>> {
        match &self.source {
            Source::Kind(blueprint) => blueprint.build(),
            _ => Err(Error::failure(format!("{} is no agent of this program", self.name))),
        }
    }

    pub fn is_engine(&self) -> bool {
        matches!(self.source, Source::Engine(_))
    }

    /// Whether it is the built-in `random`.
    pub fn is_uniform(&self) -> bool {
        match &self.source {
            Source::Kind(blueprint) => blueprint.kind.uniform,
            Source::Engine(_) => false,
            Source::Recorded { spec, .. } => spec == "random",
        }
    }

    /// The table that resolves to this entrant.
    pub fn to_config(&self) -> AgentConfig {
        let time = |time: Option<Duration>| time.map(|time| Value::from(&Time(time)));
        let local = |spec: &String, revision| AgentConfig {
            spec: Some(spec.clone()),
            revision,
            ..AgentConfig::default()
        };
        let source = match &self.source {
            Source::Kind(blueprint) => local(&blueprint.spec, Some(blueprint.kind.revision)),
            Source::Engine(settings) => AgentConfig::of_settings(settings),
            Source::Recorded { spec, revision } => local(spec, *revision),
        };
        AgentConfig {
            name: Some(Value::from(&self.name)),
            move_time: time(self.clock.move_time),
            game_time: time(self.clock.game_time),
            increment: time(Some(self.clock.increment).filter(|increment| !increment.is_zero())),
            time_margin: time(
                Some(self.clock.margin).filter(|&margin| self.clock.is_set() || margin != DEFAULT_MARGIN),
            ),
            ..source
        }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AgentConfig { spec, revision, .. } = self.to_config();
        f.write_str(&self.name)?;
        if let Source::Engine(settings) = &self.source {
            write!(f, " = {}", shell_words::join(&settings.command))?;
        }
        spec.iter().filter(|&spec| *spec != self.name).try_for_each(|spec| write!(f, " = {spec}"))?;
        revision.iter().try_for_each(|revision| write!(f, ", revision {revision}"))?;
        self.clock.fmt(f)
    }
}
