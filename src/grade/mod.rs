//! Gives each agent the same test positions, and counts its mistakes.

mod positions;
mod test_position;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::agent::answer_seed;
use crate::board::{Cell, Position, Rules, mix, mix_text};
use crate::error::{Error, Result};
use crate::referee::{BatchPlayer, Conditions, Entrant, Game, Player};
use crate::runner::{TICK, Threads};
use crate::stats::Estimate;
use test_position::{Mistake, Task, TestPosition};

pub(crate) use positions::{PositionSet, draw_positions};

/// One agent's answers to one set of positions.
pub(crate) struct Grade<'a> {
    pub agent: &'a str,
    pub set: &'a PositionSet,
    /// Each with its position and the answer given, the gravest first.
    pub mistakes: Vec<(&'a TestPosition, Option<Cell>, Mistake)>,
    /// The task of each answer that was proved neither to keep its win nor to give it away.
    unsettled: Vec<Task>,
    /// Why it gave no legal answer, for each position that it gave none to.
    pub faults: Vec<String>,
}

impl Grade<'_> {
    pub fn positions(&self) -> u64 {
        self.set.positions.len() as u64
    }

    pub fn blunders(&self) -> Blunders {
        let blunders = self.count(|mistake| mistake.blunder.is_some());
        Blunders { positions: self.positions(), blunders, unsettled: self.unsettled.len() as u64 }
    }

    pub fn blunders_by_task(&self) -> BTreeMap<Task, Blunders> {
        let mut tasks = BTreeMap::<Task, Blunders>::new();
        self.set.positions.iter().for_each(|position| tasks.entry(position.task).or_default().positions += 1);
        for (position, _, mistake) in &self.mistakes {
            tasks.entry(position.task).or_default().blunders += u64::from(mistake.blunder.is_some());
        }
        self.unsettled.iter().for_each(|&task| tasks.entry(task).or_default().unsettled += 1);
        tasks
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
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Blunders {
    pub positions: u64,
    pub blunders: u64,
    pub unsettled: u64,
}

impl Blunders {
    /// Their share of the answers that are settled, if there are any.
    pub fn rate(self) -> Option<Estimate> {
        let positions = (self.positions - self.unsettled) as f64;
        (positions > 0.0).then(|| Estimate::wilson(self.blunders as f64 / positions, positions))
    }
}

/// How many answers are marked between two looks at `progress`.
const MARKED_AT_ONCE: usize = 64;

/// The solver's nodes for all of an agent's answers that threats alone do not settle, and the least and most for one.
const SETTLING_NODES: u64 = 200_000;
const NODES_FOR_ONE: [u64; 2] = [500, 50_000];

/// A move, or the fault that was committed in place of one.
type Attempt = Result<Cell, String>;

/// Has an agent answer every position on `threads`, and then marks the answers in `pool`. `progress` gets the number of new answers several times a second, and says
/// whether to stop.
pub(crate) fn grade_agent<'a>(
    entrant: &'a Arc<Entrant>,
    set: &'a PositionSet,
    (seed, threads, pool): (u64, usize, &ThreadPool),
    progress: &mut dyn FnMut(usize) -> bool,
) -> Result<Grade<'a>> {
    let exam = Exam {
        entrant: Arc::clone(entrant),
        rules: set.rules,
        positions: set.positions.iter().map(|position| position.moves.clone()).collect(),
        key: mix_text(mix(seed, set.rules.key()), &entrant.name),
    };
    let mut answers = match BatchPlayer::new(entrant)? {
        Some(player) => exam.answer_in_batches(player, progress),
        None => exam.answer_on_threads(threads, progress),
    }?;
    answers.sort_by_key(|&(index, _)| index);
    let mark = |(index, answer): &(usize, Attempt)| {
        let (position, cell) = (&set.positions[*index], answer.as_ref().ok().copied());
        Some((position, cell, position.mark(set.rules, cell)?))
    };
    let mut mistakes = Vec::new();
    for answers in answers.chunks(MARKED_AT_ONCE) {
        pool.install(|| mistakes.par_extend(answers.par_iter().filter_map(mark)));
        if progress(0) {
            return Err(interrupted());
        }
    }
    let is_unsettled = |(.., mistake): &(_, _, Mistake)| mistake.is_unsettled;
    let mut doubtful = Vec::from_iter(mistakes.extract_if(.., |marked| is_unsettled(marked)));
    let nodes = (SETTLING_NODES / doubtful.len().max(1) as u64).clamp(NODES_FOR_ONE[0], NODES_FOR_ONE[1]);
    for some in doubtful.chunks_mut((NODES_FOR_ONE[1] / nodes) as usize * pool.current_num_threads()) {
        let settle = |(position, cell, mistake): &mut (&TestPosition, _, _)| {
            position.settle(set.rules, *cell, nodes, mistake)
        };
        pool.install(|| some.par_iter_mut().for_each(settle));
        if progress(0) {
            return Err(interrupted());
        }
    }
    let unsettled =
        doubtful.iter().filter(|marked| is_unsettled(marked)).map(|(position, ..)| position.task).collect();
    mistakes.extend(doubtful.into_iter().filter(|(.., mistake)| mistake.is_one()));
    mistakes
        .sort_by_key(|(position, _, mistake)| (std::cmp::Reverse(mistake.severity()), position.moves.len()));
    let faults = answers.into_iter().filter_map(|(_, answer)| answer.err()).collect();
    Ok(Grade { agent: &entrant.name, set, mistakes, unsettled, faults })
}

/// The positions that one agent is to answer. It owns all that it needs, so that a thread can be left behind with it.
struct Exam {
    entrant: Arc<Entrant>,
    rules: Rules,
    positions: Vec<Vec<Cell>>,
    key: u64,
}

impl Exam {
    /// The game at one position, and the seed of [`Agent::new_game`](crate::Agent::new_game) for it.
    fn game(&self, index: usize) -> (Game, u64) {
        let start =
            Position::set_up(self.rules, &self.positions[index]).expect("a test position's moves are legal");
        let (seed, clocks) = (mix(self.key, index as u64), [self.entrant.clock; 2]);
        (Game::new(start, Conditions { seed, clocks, ..Conditions::default() }), mix(seed, 0))
    }

    fn answer_in_batches(
        &self,
        mut player: BatchPlayer,
        progress: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Vec<(usize, Attempt)>> {
        let mut answers = Vec::new();
        for indices in Vec::from_iter(0..self.positions.len()).chunks(player.batch_size) {
            let mut games = Vec::from_iter(indices.iter().map(|&index| self.game(index)));
            let seeds =
                Vec::from_iter(games.iter().map(|(game, seed)| answer_seed(*seed, game.position(), 0)));
            player.take_turns(&mut Vec::from_iter(games.iter_mut().map(|(game, _)| game)), &seeds)?;
            answers.extend(indices.iter().zip(&games).map(|(&index, (game, _))| (index, answer_of(game))));
            if progress(indices.len()) {
                return Err(interrupted());
            }
        }
        Ok(answers)
    }

    fn answer_on_threads(
        self,
        threads: usize,
        progress: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Vec<(usize, Attempt)>> {
        let (halt, next) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
        let (total, for_threads) = (self.positions.len(), Arc::clone(&halt));
        let threads = Threads::spawn(threads, &[Arc::clone(&self.entrant)], move |_, send| {
            // A player for each thread, since an engine is slow to start.
            let mut player = Player::new(&self.entrant, &for_threads);
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && index < total
            {
                let (mut game, seed) = self.game(index);
                player.take_transcript(false);
                player.take_turn(&mut game, Some(seed)).map_err(|error| self.entrant.failure(&error))?;
                send((index, answer_of(&game)));
            }
            Ok(())
        })?;
        let (mut answers, mut result) = (Vec::new(), Ok(()));
        while answers.len() < total && result.is_ok() {
            let before = answers.len();
            result = threads.receive(TICK, &mut answers).map(drop);
            result = if progress(answers.len() - before) { Err(interrupted()) } else { result };
        }
        halt.store(true, Ordering::Relaxed);
        threads.wind_down();
        result.map(|()| answers)
    }
}

fn answer_of(game: &Game) -> Attempt {
    game.fault()
        .map_or_else(|| Ok(game.position().moves()[game.opening_plies()]), |fault| Err(fault.to_owned()))
}

pub(crate) fn interrupted() -> Error {
    Error::failure("interrupted, so no grades were written")
}
