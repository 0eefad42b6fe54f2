//! A competitor: its name, its clock, and where its moves come from.

use std::fmt;
use std::sync::Arc;

use crate::agent::{Agent, AgentFactory, Clock};
use crate::error::{Error, Result};
use crate::gomocup::EngineSettings;

#[derive(Clone, Debug)]
pub(crate) struct Entrant {
    pub name: String,
    pub source: Source,
    pub clock: Clock,
}

/// Where an entrant's moves come from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Kind(AgentFactory),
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
            Source::Kind(factory) => factory.build(),
            _ => Err(Error::failure(format!("{} is no agent of this program", self.name))),
        }
    }

    pub fn is_engine(&self) -> bool {
        matches!(self.source, Source::Engine(_))
    }

    /// Whether it is the built-in `random`.
    pub fn is_uniform(&self) -> bool {
        match &self.source {
            Source::Kind(factory) => factory.kind.uniform,
            Source::Engine(_) => false,
            Source::Recorded { spec, .. } => spec == "random",
        }
    }

    /// The spec and the revision of an agent that is no engine.
    pub fn spec(&self) -> Option<(&str, Option<u32>)> {
        match &self.source {
            Source::Kind(factory) => Some((&factory.spec, Some(factory.kind.revision))),
            Source::Engine(_) => None,
            Source::Recorded { spec, revision } => Some((spec, *revision)),
        }
    }
}

impl From<AgentFactory> for Entrant {
    fn from(factory: AgentFactory) -> Self {
        Self { name: factory.name.clone(), source: Source::Kind(factory), clock: Clock::default() }
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Source::Engine(settings) = &self.source {
            write!(f, " = {}", shell_words::join(&settings.command))?;
        }
        if let Some((spec, revision)) = self.spec() {
            (spec != self.name).then(|| write!(f, " = {spec}")).transpose()?;
            revision.map(|revision| write!(f, ", revision {revision}")).transpose()?;
        }
        self.clock.fmt(f)
    }
}
