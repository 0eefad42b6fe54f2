//! The checks before game 1.

use std::sync::atomic::AtomicBool;

use super::experiment::Experiment;
use super::panics;
use super::player::Player;
use crate::board::Position;
use crate::error::{Error, Result};

/// Checks that every board has openings, and that every agent starts and accepts every board.
pub(crate) fn preflight(experiment: &Experiment, halt: &AtomicBool) -> Result<()> {
    panics::quieten();
    for board in &experiment.boards {
        board.deal(0, &mut Position::new(board.rules))?;
    }
    for entrant in &experiment.entrants {
        if !entrant.is_engine() {
            let built = panics::catch(|| entrant.build().map(drop));
            built.map_err(|panic| {
                Error::input(format!("agent {} could not be built: it {panic}", entrant.name))
            })??;
        }
        let mut player = Player::new(entrant, halt);
        for board in &experiment.boards {
            if let Some(reason) = player.refusal(board.rules, experiment.seed) {
                return Err(Error::input(format!("{} cannot play {}: {reason}", entrant.name, board.rules)));
            }
        }
    }
    Ok(())
}
