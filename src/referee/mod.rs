//! One game: who plays it, whose turn it is, the clocks and the faults.

mod game;
mod player;
mod timer;

use crate::agent::AgentError;
use crate::board::Outcome;
use crate::error::{Error, Result};

pub(crate) use game::{Conditions, Game, State};
pub(crate) use player::{Entrant, Player, Source};
pub(crate) use timer::Timing;

/// Plays a game to its end between black and white. `None` if it was interrupted.
#[inline]
pub(crate) fn play_out(game: &mut Game, players: [&mut Player<'_>; 2]) -> Result<Option<Outcome>> {
    loop {
        let player = match game.state() {
            State::ToMove(side) => &mut *players[side.index()],
            State::Over(outcome) => return Ok(Some(outcome)),
        };
        match player.take_turn(game, game.first_turn_seed()) {
            Ok(()) => {}
            Err(AgentError::Interrupted) => return Ok(None),
            Err(error) => return Err(Error::failure(error).at(format_args!("agent {}", player.entrant.name))),
        }
    }
}
