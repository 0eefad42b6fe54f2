use std::fmt;
use std::time::Duration;

use super::clock::{Clock, DEFAULT_MARGIN};
use super::config::AgentConfig;
use super::value::Value;
use crate::agent::{Agent, Blueprint};
use crate::error::Result;
use crate::units::Time;

/// One competitor in an experiment.
#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub blueprint: Blueprint,
    pub clock: Clock,
}

impl Entrant {
    pub fn build(&self) -> Result<Box<dyn Agent>> {
        self.blueprint.build()
    }

    /// Whether it is the built-in `random`.
    pub fn is_uniform(&self) -> bool {
        self.blueprint.kind.uniform
    }

    /// The table that resolves to this entrant.
    pub fn to_config(&self) -> AgentConfig {
        let time = |time: Option<Duration>| time.map(|time| Value::from(&Time(time)));
        AgentConfig {
            name: Some(Value::from(&self.name)),
            spec: Some(self.blueprint.spec.clone()),
            revision: Some(self.blueprint.kind.revision),
            move_time: time(self.clock.move_time),
            game_time: time(self.clock.game_time),
            increment: time(Some(self.clock.increment).filter(|increment| !increment.is_zero())),
            time_margin: time(
                Some(self.clock.margin).filter(|&margin| self.clock.is_set() || margin != DEFAULT_MARGIN),
            ),
        }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.name != self.blueprint.spec {
            write!(f, " = {}", self.blueprint.spec)?;
        }
        write!(f, " (revision {}{})", self.blueprint.kind.revision, self.clock)
    }
}
