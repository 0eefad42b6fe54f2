//! The game loop: asks two agents for moves in turn, and referees them.

use super::player::Player;
use super::timing::Timing;
use crate::agent::{AgentError, Timer};
use crate::board::{Outcome, Position, Reason, Stream, mix};
use crate::error::Error;

/// The conditions of one game.
pub(crate) struct Game {
    pub seed: u64,
    pub max_plies: Option<usize>,
    /// Whether to time the moves even if no clock asks for it.
    pub timed: bool,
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

impl Game {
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
            let turn =
                ready.and_then(|()| player.take_turn(position, &mut stream, &mut timers[i], self.timed));
            let error = match turn {
                Ok(spent) => {
                    spent.into_iter().for_each(|spent| timings[i].add(1, spent));
                    continue;
                }
                Err(error) => error,
            };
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
}
