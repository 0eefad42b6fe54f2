//! One game: who plays it, whose turn it is, the clocks and the faults.

mod game;
mod player;
mod timer;

use crate::error::Result;
use crate::game::Outcome;

pub(crate) use game::{Conditions, Game, State};
pub(crate) use player::{BatchPlayer, Entrant, Player, Source};
pub(crate) use timer::Timing;

/// Plays a game to its end between black and white.
#[inline]
pub(crate) fn play_out(game: &mut Game, players: [&mut Player<'_>; 2]) -> Result<Outcome> {
    loop {
        match game.state() {
            State::ToMove(side) => players[side.index()].play_on(game)?,
            State::Over(outcome) => return Ok(outcome),
        }
    }
}
