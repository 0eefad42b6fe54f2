//! The game loop: asks two agents for moves in turn, and referees them.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::player::Player;
use super::tally::Timing;
use crate::agent::{AgentError, Context, Timer};
use crate::board::{Outcome, Position, Reason, Stream, mix};
use crate::error::Error;

/// The conditions of one game.
pub(crate) struct Game<'a> {
    pub seed: u64,
    pub max_plies: Option<usize>,
    /// Whether to time the moves even if no clock asks for it.
    pub timed: bool,
    pub halt: &'a AtomicBool,
}

/// How a game went.
pub(crate) struct Played {
    pub outcome: Outcome,
    /// What the loser did wrong, if it forfeited.
    pub fault: Option<String>,
    /// Black's and white's.
    pub timings: [Timing; 2],
}

/// Why a game has no result.
pub(crate) enum Abandoned {
    Halted,
    Failed(Error),
}

impl Game<'_> {
    /// Plays `position` out between black and white.
    pub fn play(&self, players: [&mut Player<'_>; 2], position: &mut Position) -> Result<Played, Abandoned> {
        let mut stream = Stream::new(self.seed);
        let mut timers = [0, 1].map(|side| Timer::new(players[side].entrant.clock));
        let mut timings = [Timing::default(); 2];
        let opening = position.moves().len();
        loop {
            let too_long = self.max_plies.is_some_and(|most| position.moves().len() >= most);
            if let Some(outcome) =
                position.outcome().or(too_long.then_some(Outcome::new(None, Reason::MaxPlies)))
            {
                return Ok(Played { outcome, fault: None, timings });
            }
            let (side, first_turn) = (position.to_move(), position.moves().len() < opening + 2);
            let (player, i) = (&mut *players[side.index()], side.index());
            // Waiting for its turn means that a forfeit always falls on the side to move.
            let ready =
                if first_turn { player.new_game(position.rules(), mix(self.seed, i as u64)) } else { Ok(()) };
            let turn = ready
                .and_then(|()| self.turn(player, position, &mut stream, &mut timers[i], &mut timings[i]));
            let Err(error) = turn else { continue };
            return match error.reason() {
                Some(reason) => Ok(Played {
                    outcome: Outcome::forfeit(side, reason),
                    fault: Some(error.to_string()),
                    timings,
                }),
                None if error == AgentError::Interrupted => Err(Abandoned::Halted),
                None => Err(Abandoned::Failed(
                    Error::failure(error).at(format_args!("agent {}", player.entrant.name)),
                )),
            };
        }
    }

    #[inline]
    fn turn(
        &self,
        player: &mut Player<'_>,
        position: &mut Position,
        stream: &mut Stream,
        timer: &mut Timer,
        timing: &mut Timing,
    ) -> Result<(), AgentError> {
        player.settle();
        let began = (self.timed || player.entrant.clock.is_set()).then(Instant::now);
        let mut context = Context::limited(stream, self.halt, began.and_then(|now| timer.deadlines(now)));
        let choice = player.choose(position, &mut context);
        // A search that was cut short has not given the move that it would have.
        if context.is_halted() {
            return Err(AgentError::Interrupted);
        }
        let cell = choice?;
        if let Some(spent) = began.map(|began| began.elapsed()) {
            timing.add(1, spent);
            timer.charge(spent).map_err(AgentError::Timeout)?;
        }
        position.play(cell).map_err(|error| AgentError::Illegal(error.to_string()))
    }
}
