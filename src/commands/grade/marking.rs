//! Has an agent answer a set of positions, and marks its answers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::positions::PositionSet;
use super::test_position::{Mistake, Task};
use crate::agents::answer_seed;
use crate::arena::referee::{BatchPlayer, Conditions, Entrant, Game, Player};
use crate::arena::runner::{TICK, Threads};
use crate::arena::stats::Estimate;
use crate::commands::polling;
use crate::error::{Error, Result};
use crate::game::{Cell, mix, mix_text};

/// One agent's answers to one set of positions.
pub(crate) struct Grade {
    pub agent: String,
    pub set: Arc<PositionSet>,
    /// Each with the index of its position and the answer given, the gravest first.
    pub mistakes: Vec<(usize, Option<Cell>, Mistake)>,
    /// The task of each answer that was proved neither to keep its win nor to give it away.
    unsettled: Vec<Task>,
    /// Why it gave no legal answer, for each position that it gave none to.
    pub faults: Vec<String>,
}

impl Grade {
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
            tasks.entry(self.set.positions[*position].task).or_default().blunders +=
                u64::from(mistake.blunder.is_some());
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

/// Has an agent answer every position on `threads`, and then marks the answers in `pool`. `progress` gets the number of new
/// answers several times a second, and its error ends the work.
pub(crate) fn grade_agent(
    entrant: &Arc<Entrant>,
    set: &Arc<PositionSet>,
    seed: u64,
    threads: usize,
    pool: &ThreadPool,
    halt: &AtomicBool,
    progress: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<Grade> {
    let key = mix_text(mix(seed, set.rules.key()), &entrant.name);
    let job = GradeJob { entrant: Arc::clone(entrant), set: Arc::clone(set), key };
    let mut answers = match BatchPlayer::new(entrant)? {
        Some(player) => job.answer_in_batches(player, progress),
        None => job.answer_on_threads(threads, progress),
    }?;
    answers.sort_by_key(|&(index, _)| index);
    let mark = |(index, answer): &(usize, Attempt)| {
        let cell = answer.as_ref().ok().copied();
        Some((*index, cell, set.positions[*index].mark(set.rules, cell, halt)?))
    };
    let mut mistakes = Vec::new();
    for answers in answers.chunks(MARKED_AT_ONCE) {
        let work = || pool.install(|| mistakes.par_extend(answers.par_iter().filter_map(mark)));
        polling(|| drop(progress(0)), work);
        progress(0)?;
    }
    let is_unsettled = |(.., mistake): &(_, _, Mistake)| mistake.is_unsettled;
    let mut doubtful = Vec::from_iter(mistakes.extract_if(.., |marked| is_unsettled(marked)));
    let nodes = (SETTLING_NODES / doubtful.len().max(1) as u64).clamp(NODES_FOR_ONE[0], NODES_FOR_ONE[1]);
    for some in doubtful.chunks_mut((NODES_FOR_ONE[1] / nodes) as usize * pool.current_num_threads()) {
        let settle = |(index, cell, mistake): &mut (usize, _, _)| {
            set.positions[*index].settle(set.rules, *cell, nodes, mistake)
        };
        pool.install(|| some.par_iter_mut().for_each(settle));
        progress(0)?;
    }
    let unsettled = doubtful
        .iter()
        .filter(|marked| is_unsettled(marked))
        .map(|&(index, ..)| set.positions[index].task)
        .collect();
    mistakes.extend(doubtful.into_iter().filter(|(.., mistake)| mistake.is_one()));
    mistakes
        .sort_by_key(|(index, _, mistake)| (Reverse(mistake.severity()), set.positions[*index].moves.len()));
    let faults = answers.into_iter().filter_map(|(_, answer)| answer.err()).collect();
    Ok(Grade { agent: entrant.name.clone(), set: Arc::clone(set), mistakes, unsettled, faults })
}

/// The positions that one agent is to answer. It owns all that it needs, so that a thread can be left behind with it.
struct GradeJob {
    entrant: Arc<Entrant>,
    set: Arc<PositionSet>,
    key: u64,
}

impl GradeJob {
    /// The game at one position, and the seed of [`Agent::new_game`](crate::Agent::new_game) for it.
    fn game(&self, index: usize) -> (Game, u64) {
        let start = self.set.positions[index].position(self.set.rules);
        let seed = mix(self.key, index as u64);
        let clocks = [self.entrant.clock; 2];
        (Game::new(start, Conditions { seed, clocks, ..Conditions::default() }), mix(seed, 0))
    }

    fn answer_in_batches(
        &self,
        mut player: BatchPlayer,
        progress: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Vec<(usize, Attempt)>> {
        let mut answers = Vec::new();
        for indices in Vec::from_iter(0..self.set.positions.len()).chunks(player.batch_size) {
            let mut games = Vec::from_iter(indices.iter().map(|&index| self.game(index)));
            let seeds =
                Vec::from_iter(games.iter().map(|(game, seed)| answer_seed(*seed, game.position(), 0)));
            player.take_turns(&mut Vec::from_iter(games.iter_mut().map(|(game, _)| game)), &seeds)?;
            answers.extend(indices.iter().zip(&games).map(|(&index, (game, _))| (index, answer_of(game))));
            progress(indices.len())?;
        }
        Ok(answers)
    }

    fn answer_on_threads(
        self,
        threads: usize,
        progress: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Vec<(usize, Attempt)>> {
        let halt = Arc::new(AtomicBool::new(false));
        let next = AtomicUsize::new(0);
        let total = self.set.positions.len();
        let for_threads = Arc::clone(&halt);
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
        let mut answers = Vec::new();
        let mut result = Ok(());
        while answers.len() < total && result.is_ok() {
            let before = answers.len();
            let received = threads.receive(TICK, &mut answers).map(drop);
            result = progress(answers.len() - before).and(received);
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
