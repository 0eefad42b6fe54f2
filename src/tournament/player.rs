//! One thread's instance of an entrant.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::entrant::{Entrant, Source};
use super::panics;
use crate::agent::{Agent, AgentError, Context, Timer};
use crate::board::{Position, Rules, Stream};
use crate::gomocup::Engine;

pub(crate) struct Player<'a> {
    pub entrant: &'a Entrant,
    body: Body<'a>,
    halt: &'a AtomicBool,
}

enum Body<'a> {
    /// Built when first needed, and again after a panic.
    Local(Option<Box<dyn Agent>>),
    Engine(Box<Engine<'a>>),
}

impl<'a> Player<'a> {
    pub fn new(entrant: &'a Entrant, halt: &'a AtomicBool) -> Self {
        let body = match &entrant.source {
            Source::Engine(settings) => Body::Engine(Box::new(Engine::new(settings, entrant.clock, halt))),
            _ => Body::Local(None),
        };
        Self { entrant, body, halt }
    }

    /// Why the player will not play this board, if it will not. A local agent's other errors are
    /// left to cost it games.
    pub fn refusal(&mut self, rules: Rules, seed: u64) -> Option<AgentError> {
        match &mut self.body {
            Body::Engine(engine) => engine.probe(rules).err(),
            Body::Local(_) => self.new_game(rules, seed).err().filter(|error| error.reason().is_none()),
        }
    }

    pub fn new_game(&mut self, rules: Rules, seed: u64) -> Result<(), AgentError> {
        self.call(|agent| agent.new_game(rules, seed))
    }

    /// Asks for a move, charges it to the clock and plays it. It says how long the move took, if
    /// there is a clock or that is `wanted`.
    #[inline]
    pub fn take_turn(
        &mut self,
        position: &mut Position,
        stream: &mut Stream,
        timer: &mut Timer,
        wanted: bool,
    ) -> Result<Option<Duration>, AgentError> {
        if let Body::Engine(engine) = &self.body {
            engine.settle();
        }
        let began = (wanted || self.entrant.clock.is_set()).then(Instant::now);
        let mut context = Context::limited(stream, self.halt, began.and_then(|now| timer.deadlines(now)));
        let choice = self.call(|agent| agent.choose(position, &mut context));
        // A search that was cut short has not given the move that it would have.
        if context.is_halted() {
            return Err(AgentError::Interrupted);
        }
        let (cell, spent) = (choice?, began.map(|began| began.elapsed()));
        spent.map_or(Ok(()), |spent| timer.charge(spent)).map_err(AgentError::Timeout)?;
        position.play(cell).map_err(|error| AgentError::Illegal(error.to_string()))?;
        Ok(spent)
    }

    /// Ends an engine's transcript of a game, and gives it if it is `wanted`.
    #[inline]
    pub fn take_transcript(&mut self, wanted: bool) -> Option<String> {
        let Body::Engine(engine) = &mut self.body else { return None };
        Some(format!("== {}\n{}", self.entrant.name, engine.take_transcript(wanted)?))
    }

    #[inline]
    fn call<T>(
        &mut self,
        method: impl FnOnce(&mut dyn Agent) -> Result<T, AgentError>,
    ) -> Result<T, AgentError> {
        let slot = match &mut self.body {
            Body::Engine(engine) => return method(engine.as_mut()),
            Body::Local(slot) => slot,
        };
        let result = panics::catch(|| match slot {
            Some(agent) => method(agent.as_mut()),
            None => {
                let agent = self.entrant.build().map_err(|error| AgentError::Fatal(error.to_string()))?;
                method(slot.insert(agent).as_mut())
            }
        });
        result.unwrap_or_else(|message| {
            // Whatever state the panic left it in must not reach the next game.
            let _ = panics::catch(|| *slot = None);
            Err(AgentError::Crash(message))
        })
    }
}
