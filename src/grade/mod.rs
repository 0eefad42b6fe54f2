//! Gives each agent the same test positions, and counts its mistakes.

mod positions;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::board::{Cell, Position, Rules, mix, mix_text};
use crate::error::{Error, Result};
use crate::referee::{Conditions, Entrant, Game, Player};
use crate::stats::Estimate;
use positions::{Mistake, TestPosition};

pub(crate) use positions::{PositionSet, draw_positions};

/// One agent's answers to one set of positions.
pub(crate) struct Grade<'a> {
    pub agent: &'a str,
    pub set: &'a PositionSet,
    /// Each with its position and the answer given, the gravest first.
    pub mistakes: Vec<(&'a TestPosition, Option<Cell>, Mistake)>,
    /// Why it gave no legal answer, for each position that it gave none to.
    pub faults: Vec<String>,
}

impl Grade<'_> {
    pub fn positions(&self) -> u64 {
        self.set.positions.len() as u64
    }

    /// A count of mistakes as a share of the positions, if there were any.
    pub fn rate(&self, mistakes: u64) -> Option<Estimate> {
        let positions = self.positions() as f64;
        (positions > 0.0).then(|| Estimate::wilson(mistakes as f64 / positions, positions))
    }

    pub fn missed_wins(&self) -> u64 {
        self.count(|mistake| mistake.missed_win)
    }

    pub fn missed_blocks(&self) -> u64 {
        self.count(|mistake| mistake.missed_block)
    }

    fn count(&self, kind: fn(&Mistake) -> bool) -> u64 {
        self.mistakes.iter().filter(|(.., mistake)| kind(mistake)).count() as u64
    }

    /// `None` on a board that cannot be solved.
    pub fn blunders(&self) -> Option<u64> {
        self.set.solvable.then(|| self.count(|mistake| mistake.blunder.is_some()))
    }
}

/// Has an agent answer every position, on all the threads of the pool. `progress` is called after each answer.
pub(crate) fn grade_agent<'a>(
    entrant: &'a Arc<Entrant>,
    set: &'a PositionSet,
    seed: u64,
    halt: &AtomicBool,
    progress: &(dyn Fn() + Sync),
) -> Result<Grade<'a>> {
    let (next, key) = (AtomicUsize::new(0), mix_text(mix(seed, set.rules.key()), &entrant.name));
    // A player for each thread, since an engine is slow to start.
    let by_thread = rayon::broadcast(|_| {
        let (mut player, mut answers) = (Player::new(entrant, halt), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(position) = set.positions.get(index) else { return Ok(answers) };
            answers.push((index, answer(&mut player, set.rules, &position.moves, mix(key, index as u64))?));
            progress();
        }
    });
    let mut answers = by_thread.into_iter().collect::<Result<Vec<_>>>()?.concat();
    answers.sort_by_key(|&(index, _)| index);
    let mark = |(index, answer): &(usize, Result<Cell, String>)| {
        let (position, cell) = (&set.positions[*index], answer.as_ref().ok().copied());
        Some((position, cell, position.mark(cell)?))
    };
    let mut mistakes: Vec<_> = answers.iter().filter_map(mark).collect();
    mistakes
        .sort_by_key(|(position, _, mistake)| (std::cmp::Reverse(mistake.severity()), position.moves.len()));
    let faults = answers.into_iter().filter_map(|(_, answer)| answer.err()).collect();
    Ok(Grade { agent: &entrant.name, set, mistakes, faults })
}

/// The move that a player gives, or the fault that it commits in place of one.
fn answer(player: &mut Player<'_>, rules: Rules, moves: &[Cell], seed: u64) -> Result<Result<Cell, String>> {
    let start = Position::set_up(rules, moves).expect("a test position's moves are legal");
    let mut game =
        Game::new(start, Conditions { seed, clocks: [player.entrant.clock; 2], ..Conditions::default() });
    player.take_transcript(false);
    let turn = player.take_turn(&mut game, Some(mix(seed, 0)));
    turn.map_err(|error| Error::failure(error).at(format_args!("agent {}", player.entrant.name)))?;
    Ok(game.fault().map_or_else(|| Ok(game.position().moves()[moves.len()]), |fault| Err(fault.to_owned())))
}
