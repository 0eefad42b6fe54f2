//! Has an agent answer every question, in parallel.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::positions::Paper;
use super::question::{Mistake, Question};
use crate::agent::{AgentError, Timer};
use crate::board::{Cell, Position, Stream, mix, mix_text};
use crate::error::{Error, Result};
use crate::stats::Estimate;
use crate::tournament::{Entrant, Player};

/// One agent's answers to one paper.
pub(crate) struct Grade<'a> {
    pub agent: &'a str,
    pub paper: &'a Paper,
    /// Each with its question and the answer given, the gravest first.
    pub mistakes: Vec<(&'a Question, Option<Cell>, Mistake)>,
    /// Why it gave no legal answer, for each question that it gave none to.
    pub faults: Vec<String>,
}

impl Grade<'_> {
    pub fn positions(&self) -> u64 {
        self.paper.questions.len() as u64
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
        self.paper.solvable.then(|| self.count(|mistake| mistake.blunder.is_some()))
    }
}

/// `progress` is called after each answer.
pub(crate) fn examine<'a>(
    entrant: &'a Entrant,
    paper: &'a Paper,
    seed: u64,
    halt: &AtomicBool,
    progress: &(dyn Fn() + Sync),
) -> Result<Grade<'a>> {
    let (next, key) = (AtomicUsize::new(0), mix_text(mix(seed, paper.rules.key()), &entrant.name));
    // A player for each thread, since an engine is slow to start.
    let sheets = rayon::broadcast(|_| {
        let (mut player, mut answers) = (Player::new(entrant, halt), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(question) = paper.questions.get(index) else { return Ok(answers) };
            match answer(&mut player, paper, question, mix(key, index as u64)) {
                Err(error) if error.reason().is_none() => {
                    return Err(Error::failure(error).at(format_args!("agent {}", entrant.name)));
                }
                answer => answers.push((index, answer)),
            }
            progress();
        }
    });
    let mut answers = sheets.into_iter().collect::<Result<Vec<_>>>()?.concat();
    answers.sort_by_key(|&(index, _)| index);
    let mark = |(index, answer): &(usize, Result<Cell, AgentError>)| {
        let (question, cell) = (&paper.questions[*index], answer.as_ref().ok().copied());
        Some((question, cell, question.mark(cell)?))
    };
    let mut mistakes: Vec<_> = answers.iter().filter_map(mark).collect();
    mistakes
        .sort_by_key(|(question, _, mistake)| (std::cmp::Reverse(mistake.gravity()), question.moves.len()));
    let faults = answers.into_iter().filter_map(|(_, answer)| Some(answer.err()?.to_string())).collect();
    Ok(Grade { agent: &entrant.name, paper, mistakes, faults })
}

fn answer(
    player: &mut Player<'_>,
    paper: &Paper,
    question: &Question,
    seed: u64,
) -> Result<Cell, AgentError> {
    let mut position = Position::set_up(paper.rules, &question.moves).expect("a question's moves are legal");
    player.take_transcript(false);
    player.new_game(paper.rules, mix(seed, 0))?;
    let mut timer = Timer::new(player.entrant.clock);
    player.take_turn(&mut position, &mut Stream::new(seed), &mut timer, false)?;
    Ok(position.moves()[question.moves.len()])
}
